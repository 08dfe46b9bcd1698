//! Attributes, semantics, registers and annotations.

use polyshade_base::{Diagnostic, Span};
use polyshade_cfamily::TokenKind::*;
use polyshade_cfamily::ast::List;
use polyshade_cfamily::{Outcome, fail, parse};

use super::Hlsl;
use crate::syntax::{Attr, Attribute, AttributeKind};

/// Attributes that change nothing in SPIR-V.
const IGNORED: &[&str] = &[
    "allow_uav_condition",
    "call",
    "clipplanes",
    "fastopt",
    "forcecase",
    "maxtessfactor",
    "noinline",
    "raypayload",
    "rootsignature",
    "waveopsincludehelperlanes",
    "vk::combinedimagesampler",
    "vk::aliased_pointer",
];

impl Hlsl<'_> {
    /// Adds `[a]` and `[[b, c]]` to the pool.
    #[inline]
    pub(super) fn attributes(&mut self) -> Outcome<()> {
        while self.parser.eat(OpenBracket) {
            let is_double = self.parser.eat(OpenBracket);
            while self.parser.kind() != CloseBracket {
                self.attribute()?;
                if !self.parser.eat(Comma) {
                    break;
                }
            }
            self.parser.expect(CloseBracket)?;
            if is_double {
                self.parser.expect(CloseBracket)?;
            }
        }
        Ok(())
    }

    fn attribute(&mut self) -> Outcome<()> {
        let (first, start) = self.parser.identifier()?;
        let mut name = self.parser.names[first].to_ascii_lowercase();
        if self.parser.eat(ColonColon) {
            let (second, _) = self.parser.identifier()?;
            name = format!("{name}::{}", self.parser.names[second].to_ascii_lowercase());
        }
        let span = self.parser.span_from(start);
        let Some(attr) = Attr::from_name(&name) else {
            if !IGNORED.contains(&name.as_str()) {
                self.parser
                    .diagnostics
                    .push(Diagnostic::warning(span, format!("the unknown attribute `{name}` is ignored")));
            }
            return if self.parser.kind() == OpenParen { self.parser.skip_group() } else { Ok(()) };
        };
        let arguments =
            if self.parser.eat(OpenParen) { parse::nested(self, parse::arguments)? } else { List::default() };
        self.syntax.attributes.push(Attribute { kind: AttributeKind::Named(attr), arguments, span });
        Ok(())
    }

    /// Adds what follows colons after a name to the pool, and skips annotations. It stops at a bit field's width.
    #[inline]
    pub(super) fn bindings(&mut self, may_have_width: bool) -> Outcome<()> {
        loop {
            let at = self.parser.at;
            match self.parser.kind() {
                Colon if self.parser.kind_at(at + 1) == Identifier && !(may_have_width && self.is_width(at + 1)) => {
                    self.binding()?
                }
                Less => self.skip_annotations()?,
                _ => return Ok(()),
            }
        }
    }

    /// Whether the name at `at`, after a field's colon, starts an expression. One name alone is left to lowering.
    fn is_width(&self, at: usize) -> bool {
        let is_binding =
            matches!(&self.parser.names[self.parser.tokens[at].name], "register" | "packoffset" | "read" | "write");
        !is_binding && !self.is_any_at(at + 1, &[Semicolon, Comma, Colon, Equal])
    }

    fn binding(&mut self) -> Outcome<()> {
        self.parser.advance();
        let (name, span) = self.parser.identifier()?;
        let kind = match self.parser.names[name].to_owned().as_str() {
            _ if self.parser.kind() != OpenParen => AttributeKind::Semantic(name),
            "register" => self.register()?,
            "packoffset" => self.pack_offset(span)?,
            // The stages that use a field of a ray payload.
            _ => return self.parser.skip_group(),
        };
        self.syntax.attributes.push(Attribute { kind, arguments: List::default(), span });
        Ok(())
    }

    fn register(&mut self) -> Outcome<AttributeKind> {
        let (mut register, mut space) = (None, 0);
        self.parser.advance();
        loop {
            let (name, span) = self.parser.identifier()?;
            let text = &self.parser.names[name];
            let is_profile = text.contains('_') || matches!(text, "vs" | "ps" | "gs" | "hs" | "ds" | "cs");
            match (text.strip_prefix("space").map(str::parse), text[1..].parse::<u32>()) {
                (Some(Ok(number)), _) => space = number,
                (_, Ok(number)) => register = Some((text.as_bytes()[0].to_ascii_lowercase().into(), number)),
                _ if is_profile => {}
                _ => return fail(span, "expected a register such as `t0`, or a space such as `space1`"),
            }
            if self.parser.eat(OpenBracket) {
                let offset = self.parser.advance();
                let (Some((_, number)), Ok(offset)) = (&mut register, offset.text(self.parser.names).parse()) else {
                    return fail(offset.span, "expected a number to add to the register");
                };
                *number = number.saturating_add(offset);
                self.parser.expect(CloseBracket)?;
            }
            if !self.parser.eat(Comma) {
                return self.parser.expect(CloseParen).map(|()| AttributeKind::Register(register, space));
            }
        }
    }

    fn pack_offset(&mut self, span: Span) -> Outcome<AttributeKind> {
        self.parser.advance();
        let (register, _) = self.parser.identifier()?;
        let component = if self.parser.eat(Dot) { Some(self.parser.identifier()?.0) } else { None };
        self.parser.expect(CloseParen)?;
        let register = match self.parser.names[register].strip_prefix(['c', 'C']) {
            Some("") => Some(0),
            digits => digits.and_then(|digits| digits.parse::<u16>().ok()),
        };
        let letter = component.map_or("x", |name| &self.parser.names[name]);
        match (register, "xyzwrgba".find(letter).filter(|_| letter.len() == 1)) {
            (Some(register), Some(component)) => {
                Ok(AttributeKind::PackOffset(u32::from(register) * 16 + component as u32 % 4 * 4))
            }
            _ => fail(span, "expected an offset such as `c1.y`"),
        }
    }

    /// Skips `< string name = "value"; >`, which only the effects framework reads.
    fn skip_annotations(&mut self) -> Outcome<()> {
        let start = self.parser.advance().span;
        let mut previous = Semicolon;
        while previous != Semicolon || !matches!(self.parser.kind(), Greater | GreaterEqual) {
            previous = self.parser.advance().kind;
            if previous == End {
                return fail(start, "these annotations have no `>`");
            }
        }
        self.close_angle()
    }
}
