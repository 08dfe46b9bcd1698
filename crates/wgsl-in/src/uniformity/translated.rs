//! Holds a translation into WGSL to the rule for barriers, which other languages leave to the programmer.

use polyshade_base::{Arena, Diagnostic, Diagnostics, SourceMap, Span};
use polyshade_ir::{FunctionId, Module};

use super::Analysis;
use super::rules::Rules;
use super::summary::Summary;
use crate::Options;
use crate::check::Scopes;
use crate::syntax::ast::{Filter, Rule};

/// Checks the barriers of `text`, which spells these `functions` of `module`, callees first. An error is located in
/// the module's own source.
pub fn check_barriers(module: &Module, functions: &[FunctionId], text: &str) -> Result<(), Diagnostic> {
    let filters =
        [Filter { range: Span { start: 0, end: u32::MAX }, rule: Rule::DerivativeUniformity, severity: None }];
    let rules = Rules { module, filters: &filters, scope: Scopes::WHOLE };
    let summaries = Arena::filled(Summary::default(), module.functions.len());
    let (mut analysis, mut suspicions) = (Analysis { source: None, module, rules, summaries }, Diagnostics::default());
    for &function in functions {
        let Some(summary) = analysis.summarize_plain(function) else {
            functions.iter().for_each(|&id| analysis.summaries[id] = analysis.summarize(id, &mut suspicions));
            break;
        };
        analysis.summaries[function] = summary;
    }
    // The analysis lumps the phis of a loop together, so the text has the last word.
    match suspicions.as_slice().first() {
        Some(suspicion) if !is_valid(text) => Err(suspicion.clone().help(
            "a condition around a barrier may depend on the workgroup's id, on constants, and on buffers that are \
             declared read-only, but on no other global variable",
        )),
        _ => Ok(()),
    }
}

fn is_valid(text: &str) -> bool {
    let (mut sources, options) = (SourceMap::default(), Options { native: true });
    let file = sources.add(String::new(), text.into(), Span::NONE);
    file.is_none_or(|file| crate::lower(&sources.files[file], options, &mut Diagnostics::default()).is_some())
}
