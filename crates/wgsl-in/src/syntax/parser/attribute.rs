//! Attributes. Where each may stand is for the checker to say, except for `@diagnostic`.

use std::mem::discriminant;

use polyshade_base::Diagnostic;
use polyshade_ir::Stage;
use smallvec::SmallVec;

use super::Parser;
use super::directive::Control;
use crate::Outcome;
use crate::syntax::ast::{Attribute, AttributeKind, ExpressionId, Identifier, List};
use crate::syntax::token::{Keyword, TokenKind};

const NAMES: &str = "align binding blend_src builtin compute diagnostic fragment group id interpolate invariant \
                     location must_use size subgroup_size vertex workgroup_size";

impl Parser<'_> {
    /// Parses attributes where `@diagnostic` may not stand.
    #[inline]
    pub(super) fn plain_attributes(&mut self) -> Outcome<List<Attribute>> {
        if !self.is_at(TokenKind::At) {
            return Ok(List::EMPTY);
        }
        let (attributes, controls) = self.attributes()?;
        self.refuse_controls(&controls);
        Ok(attributes)
    }

    pub(super) fn refuse_controls(&mut self, controls: &[Control]) {
        if let Some(control) = controls.first() {
            self.error(control.span(), "`@diagnostic` applies only to functions, blocks and control flow");
        }
    }

    /// Runs `parse` after any `@diagnostic` attributes, which then apply to all that it takes.
    #[inline]
    pub(super) fn filtered<T>(&mut self, parse: impl FnOnce(&mut Self) -> Outcome<T>) -> Outcome<T> {
        let start = self.token.start;
        let controls = if self.is_at(TokenKind::At) { self.controls()? } else { Vec::new() };
        let parsed = parse(self)?;
        self.apply_filters(&controls, self.span_from(start));
        Ok(parsed)
    }

    fn controls(&mut self) -> Outcome<Vec<Control>> {
        let (attributes, controls) = self.attributes()?;
        if let Some(&Attribute { span, name, .. }) = self.ast.attributes[attributes].first() {
            self.error(span, format!("`@{}` does not apply to a statement", &self.names[name]));
        }
        Ok(controls)
    }

    pub(super) fn attributes(&mut self) -> Outcome<(List<Attribute>, Vec<Control>)> {
        let (mut attributes, mut controls) = (SmallVec::<[Attribute; 4]>::new(), Vec::new());
        while self.eat(TokenKind::At) {
            if self.eat_keyword(Keyword::Diagnostic) {
                self.control(&mut controls, false)?;
                continue;
            }
            if self.is_at(TokenKind::Keyword(Keyword::Const)) {
                return Err(self.error(self.token.span(), "`@const` is only for built-in functions"));
            }
            let identifier = self.identifier()?;
            let attribute =
                Attribute { kind: self.attribute(identifier)?, span: identifier.span, name: identifier.name };
            match attributes.iter().find(|earlier| discriminant(&earlier.kind) == discriminant(&attribute.kind)) {
                None => attributes.push(attribute),
                Some(earlier) => {
                    let message = match attribute.kind {
                        AttributeKind::Stage(_) => "a function has only one stage".into(),
                        _ => format!("`@{}` is given twice", &self.names[attribute.name]),
                    };
                    self.report(Diagnostic::error(attribute.span, message).note(earlier.span, "first given here"));
                }
            }
        }
        let mark = self.ast.attributes.open();
        attributes.into_iter().for_each(|attribute| self.ast.attributes.push(attribute));
        Ok((self.ast.attributes.close(mark), controls))
    }

    fn attribute(&mut self, identifier: Identifier) -> Outcome<AttributeKind> {
        use AttributeKind::*;
        Ok(match &self.names[identifier.name] {
            "location" => Location(self.one_argument()?),
            "binding" => Binding(self.one_argument()?),
            "group" => Group(self.one_argument()?),
            "align" => Align(self.one_argument()?),
            "blend_src" => BlendSrc(self.one_argument()?),
            "id" => Id(self.one_argument()?),
            "size" => Size(self.one_argument()?),
            "subgroup_size" => SubgroupSize(self.one_argument()?),
            "builtin" => self.one_or_two_names().map(|(value, mode)| Builtin(value, mode))?,
            "interpolate" => self.one_or_two_names().map(|(kind, sampling)| Interpolate(kind, sampling))?,
            "invariant" => Invariant,
            "must_use" => MustUse,
            "vertex" => AttributeKind::Stage(self::Stage::Vertex),
            "fragment" => AttributeKind::Stage(self::Stage::Fragment),
            "compute" => AttributeKind::Stage(self::Stage::Compute),
            "workgroup_size" => {
                self.expect(TokenKind::ParenOpen)?;
                let sizes = self.arguments(TokenKind::ParenClose)?;
                if !(1..=3).contains(&self.ast.arguments[sizes].len()) {
                    return Err(self.error(identifier.span, "`@workgroup_size` takes one to three arguments"));
                }
                WorkgroupSize(sizes)
            }
            _ => return Err(self.unknown(identifier, "attribute", NAMES.split(' '))),
        })
    }

    fn one_argument(&mut self) -> Outcome<ExpressionId> {
        self.expect(TokenKind::ParenOpen)?;
        let argument = self.expression()?;
        self.eat(TokenKind::Comma);
        self.expect(TokenKind::ParenClose)?;
        Ok(argument)
    }

    fn one_or_two_names(&mut self) -> Outcome<(Identifier, Option<Identifier>)> {
        self.expect(TokenKind::ParenOpen)?;
        let (first, mut second) = (self.identifier()?, None);
        if self.eat(TokenKind::Comma) && !self.is_at(TokenKind::ParenClose) {
            second = Some(self.identifier()?);
            self.eat(TokenKind::Comma);
        }
        self.expect(TokenKind::ParenClose)?;
        Ok((first, second))
    }
}
