//! Words a failure, with the chain from the call back to the value that differs.

use polyshade_base::{Diagnostic, SourceFile, Span};

use super::Analysis;
use super::graph::Label;
use super::walk::Site;

/// The steps that are shown from each end of a long chain.
const STEPS_AT_EACH_END: usize = 3;

impl Analysis<'_> {
    /// `path` leads from the value that differs to `site`.
    #[cold]
    pub(super) fn explain(&self, site: &Site, path: impl Iterator<Item = Label>) -> Diagnostic {
        let mut failure = match self.source {
            Some((file, _)) => headline(file, site),
            None => Diagnostic::error(site.requirement.span, "WGSL allows a barrier only in uniform control flow"),
        };
        let mut steps: Vec<_> = path.filter_map(step).filter(|step| step.0 != Span::NONE).collect();
        steps.dedup_by_key(|step| step.0);
        if steps.len() > 2 * STEPS_AT_EACH_END {
            steps.drain(STEPS_AT_EACH_END..steps.len() - STEPS_AT_EACH_END);
        }
        failure = steps.into_iter().rev().fold(failure, |failure, (span, note)| failure.note(span, note));
        match site.requirement.rule {
            Some(rule) => failure.help(format!("to accept undefined results, add `diagnostic(off, {});`", rule.name())),
            None => failure,
        }
    }
}

fn headline(file: &SourceFile, site: &Site) -> Diagnostic {
    let [name, builtin] = [site.span, site.requirement.span].map(|call| {
        file.text[file.range(call)].split(|next| !unicode_ident::is_xid_continue(next)).next().unwrap_or_default()
    });
    let message = match site.is_argument {
        true => format!("`{name}` needs an argument that is uniform"),
        false => format!("`{name}` must be called in uniform control flow"),
    };
    let failure = Diagnostic { severity: site.requirement.severity, ..Diagnostic::error(site.span, message) };
    match site.span == site.requirement.span {
        true => failure,
        false => failure.note(site.requirement.span, format!("it leads to this call of `{builtin}`")),
    }
}

fn step(label: Label) -> Option<(Span, &'static str)> {
    match label {
        Label::Condition(span) => Some((span, "control flow depends on this")),
        Label::Assignment(span) => Some((span, "which depends on this assignment")),
        Label::Call(span) => Some((span, "which depends on this call")),
        Label::Source(span) => Some((span, "this may differ between invocations")),
        Label::Plain | Label::Start | Label::Input(_) => None,
    }
}
