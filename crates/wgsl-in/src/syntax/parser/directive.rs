//! `enable`, `requires` and `diagnostic`.

use polyshade_base::{Diagnostic, Name, Severity, Span, closest_match};

use super::Parser;
use crate::syntax::ast::{Extensions, Filter, Identifier, Rule};
use crate::syntax::token::{Keyword, TokenKind};
use crate::{Outcome, Reported};

/// The language extensions, which are always on.
const LANGUAGE_EXTENSIONS: &[&str] = &[
    "buffer_view",
    "fragment_depth",
    "immediate_address_space",
    "linear_indexing",
    "packed_4x8_integer_dot_product",
    "pointer_composite_access",
    "readonly_and_readwrite_storage_textures",
    "subgroup_id",
    "subgroup_uniformity",
    "texture_and_sampler_let",
    "texture_formats_tier1",
    "uniform_buffer_standard_layout",
    "unrestricted_pointer_parameters",
];

/// The arguments of a `diagnostic` directive or attribute.
#[derive(Clone, Copy)]
pub struct Control {
    severity: Option<Severity>,
    rule: (Name, Option<Name>),
    span: Span,
}

impl Control {
    pub fn span(&self) -> Span {
        self.span
    }
}

impl Parser<'_> {
    /// Parses the directives, and returns the diagnostic controls among them.
    pub(super) fn directives(&mut self) -> Vec<Control> {
        let mut controls = Vec::new();
        loop {
            let first = self.at;
            let parsed = if self.eat_keyword(Keyword::Enable) {
                self.extension_names(Self::enable)
            } else if self.eat_keyword(Keyword::Requires) {
                self.extension_names(Self::require)
            } else if self.eat_keyword(Keyword::Diagnostic) {
                self.control(&mut controls, true).and_then(|()| self.expect(TokenKind::Semicolon)).map(drop)
            } else {
                return controls;
            };
            if parsed.is_err() {
                self.recover(first);
            }
        }
    }

    fn extension_names(&mut self, each: fn(&mut Self, Identifier)) -> Outcome {
        if self.is_at(TokenKind::Semicolon) {
            return Err(self.unexpected("the name of an extension"));
        }
        self.separated(TokenKind::Semicolon, |parser| parser.identifier().map(|name| each(parser, name)))
    }

    fn enable(&mut self, identifier: Identifier) {
        let known = Extensions::all().iter_names().map(|(name, extension)| (name.to_lowercase(), extension));
        let known: Vec<_> = known.collect();
        match known.iter().find(|(name, _)| *name == self.names[identifier.name]) {
            Some(&(_, Extensions::SUBGROUP_SIZE_CONTROL)) => {
                self.ast.enabled |= Extensions::SUBGROUP_SIZE_CONTROL | Extensions::SUBGROUPS;
            }
            Some(&(_, extension)) => {
                self.ast.enabled |= extension;
                if extension.intersects(Extensions::WGPU_BINDING_ARRAY | Extensions::WGPU_RAY_QUERY) {
                    self.ast.native_enable = Some(identifier);
                }
            }
            None => {
                self.unknown(identifier, "extension", known.iter().map(|(name, _)| name.as_str()));
            }
        }
    }

    fn require(&mut self, identifier: Identifier) {
        if !LANGUAGE_EXTENSIONS.contains(&&self.names[identifier.name]) {
            self.unknown(identifier, "language extension", LANGUAGE_EXTENSIONS.iter().copied());
        }
    }

    #[cold]
    pub(super) fn unknown<'n>(
        &mut self,
        name: Identifier,
        what: &str,
        known: impl Iterator<Item = &'n str>,
    ) -> Reported {
        self.report(crate::unknown_name(name.span, what, &self.names[name.name], known))
    }

    /// Parses `(severity, rule)` into `controls`. Directives may repeat a rule with the same severity.
    pub(super) fn control(&mut self, controls: &mut Vec<Control>, may_repeat: bool) -> Outcome {
        self.expect(TokenKind::ParenOpen)?;
        let severity_name = self.identifier()?;
        let severity = match &self.names[severity_name.name] {
            "error" => Some(Severity::Error),
            "warning" => Some(Severity::Warning),
            "info" => Some(Severity::Info),
            "off" => None,
            _ => return Err(self.unknown(severity_name, "severity", ["error", "warning", "info", "off"].into_iter())),
        };
        self.expect(TokenKind::Comma)?;
        let first = self.identifier()?;
        let second = if self.eat(TokenKind::Dot) { Some(self.identifier()?.name) } else { None };
        let control = Control { severity, rule: (first.name, second), span: self.span_from(first.span.start) };
        self.eat(TokenKind::Comma);
        self.expect(TokenKind::ParenClose)?;

        if second.is_none() && self.rule_of(&control).is_none() {
            let name = &self.names[first.name];
            let mut warning = Diagnostic::warning(first.span, format!("unknown diagnostic rule `{name}`"));
            if let Some(closest) = closest_match(name, Rule::ALL.map(Rule::name)) {
                warning = warning.help(format!("did you mean `{closest}`?"));
            }
            self.report(warning);
        }
        match controls.iter().find(|earlier| earlier.rule == control.rule) {
            Some(earlier) if !may_repeat || earlier.severity != severity => {
                let error = Diagnostic::error(control.span, "this rule already has a severity");
                self.report(error.note(earlier.span, "given here"));
            }
            Some(_) => {}
            None => controls.push(control),
        }
        Ok(())
    }

    fn rule_of(&self, control: &Control) -> Option<Rule> {
        Rule::ALL.into_iter().find(|rule| control.rule.1.is_none() && rule.name() == &self.names[control.rule.0])
    }

    #[inline]
    pub(super) fn apply_filters(&mut self, controls: &[Control], range: Span) {
        for control in controls {
            if let Some(rule) = self.rule_of(control) {
                self.ast.filters.push(Filter { range, rule, severity: control.severity });
            }
        }
    }
}
