//! Qualified names, template arguments and types, and looking ahead to tell them from expressions.

use polyshade_base::Name;
use polyshade_cfamily::TokenKind::{self, *};
use polyshade_cfamily::ast::{Expr, ExprId, List};
use polyshade_cfamily::{Outcome, parse};
use smallvec::SmallVec;

use super::Hlsl;
use crate::syntax::{Modifiers, Roles};
use crate::types::Object;
use crate::words::{Keyword, Word};

/// How many tokens are searched for the end of template arguments.
const LOOKAHEAD: usize = 2048;

impl Hlsl<'_> {
    /// An operand that starts with a keyword, or may be qualified or have template arguments.
    pub(super) fn unusual_name(&mut self) -> Outcome<ExprId> {
        let token = self.parser.token();
        match self.word_at(self.parser.at) {
            Word::Keyword(Keyword::Sizeof) => {
                self.parser.advance();
                let callee = self.parser.push(Expr::Name(token.name), token.span);
                let operand = if self.parser.kind() == OpenParen && self.starts_modified_type(self.parser.at + 1) {
                    self.parser.advance();
                    let ty = self.type_name()?;
                    self.parser.expect(CloseParen).map(|()| ty)?
                } else if self.parser.eat(OpenParen) {
                    let in_angles = std::mem::take(&mut self.parser.in_angles);
                    let operand = parse::nested(self, parse::expression)?;
                    self.parser.in_angles = in_angles;
                    self.parser.expect(CloseParen).map(|()| operand)?
                } else {
                    parse::nested(self, parse::unary)?
                };
                let arguments = self.parser.list([operand]);
                Ok(self.parser.push(Expr::Call(callee, arguments), token.span))
            }
            Word::Keyword(Keyword::Unsigned | Keyword::Signed | Keyword::Typename) => self.modified_type(),
            _ => self.qualified_name(false),
        }
    }

    /// `a::b<c>::d`. In a type, a `<` always opens arguments.
    pub(super) fn qualified_name(&mut self, is_type: bool) -> Outcome<ExprId> {
        parse::nested(self, |this| {
            let start = this.parser.span();
            let is_global = this.parser.eat(ColonColon);
            let mut scope = None;
            loop {
                let is_template = scope.is_some() && this.eat_keyword(Keyword::Template) || is_type;
                let name = this.simple_name()?;
                let expr = if scope.is_some() || is_global { Expr::Scoped(scope, name) } else { Expr::Name(name) };
                let mut expr = this.parser.push(expr, start);
                if this.parser.kind() == Less && (is_template || this.opens_arguments(this.parser.at, scope.is_some()))
                {
                    let arguments = this.template_arguments()?;
                    expr = this.parser.push(Expr::Instance(expr, arguments), start);
                }
                // In `float3 ::f()`, the name of a built-in type is no scope.
                if matches!(this.words.of(name), Word::Numeric(_)) || !this.parser.eat(ColonColon) {
                    return Ok(expr);
                }
                scope = Some(expr);
                this.parser.deepen()?;
            }
        })
    }

    /// An identifier, or the name of an operator.
    pub(super) fn simple_name(&mut self) -> Outcome<Name> {
        if self.word_at(self.parser.at) != Word::Keyword(Keyword::Operator)
            || self.parser.kind_at(self.parser.at + 1) <= End
        {
            return Ok(self.parser.identifier()?.0);
        }
        self.parser.advance();
        let first = self.parser.advance().kind;
        let close = match first {
            OpenParen => self.parser.expect(CloseParen).map(|()| ")")?,
            OpenBracket => self.parser.expect(CloseBracket).map(|()| "]")?,
            _ => "",
        };
        Ok(self.parser.names.intern(&["operator", first.spelling(), close].concat()))
    }

    /// What follows a `.`.
    pub(super) fn member_name(&mut self, base: ExprId) -> Outcome<ExprId> {
        let start = self.parser.ast.span(base);
        let is_template = self.eat_keyword(Keyword::Template);
        let mut owner = None;
        // `a.Base::b` is `b` of `a` as a `Base`.
        while self.parser.kind_at(self.parser.at + 1) == ColonColon {
            let (name, span) = self.parser.identifier()?;
            owner = Some(self.parser.push(owner.map_or(Expr::Name(name), |_| Expr::Scoped(owner, name)), span));
            self.parser.advance();
        }
        let base = owner.map_or(base, |owner| self.parser.push(Expr::Cast(owner, base), start));
        let name = self.simple_name()?;
        let member = self.parser.push(Expr::Member(base, name), start);
        let at = self.parser.at;
        let is_called = |this: &Self| this.arguments_end(at).is_some_and(|end| this.parser.kind_at(end) == OpenParen);
        if self.parser.kind() == Less && (is_template || self.opens_arguments(at, true) && is_called(self)) {
            let arguments = self.template_arguments()?;
            return Ok(self.parser.push(Expr::Instance(member, arguments), start));
        }
        Ok(member)
    }

    /// Whether the `<` at `at` opens the arguments of the name before it.
    fn opens_arguments(&self, at: usize, is_member: bool) -> bool {
        let name = self.parser.tokens[at - 1].name;
        let is_template = self.roles(name).contains(Roles::TEMPLATE)
            || is_member
                && (self.syntax.roles(name).contains(Roles::TEMPLATE) || is_member_template(&self.parser.names[name]));
        is_template && self.arguments_end(at).is_some()
    }

    /// The index after the `>` that matches the `<` at `open`.
    fn arguments_end(&self, open: usize) -> Option<usize> {
        let (mut angles, mut brackets) = (1u32, 0u32);
        for at in open + 1..open + LOOKAHEAD {
            match self.parser.kind_at(at) {
                OpenParen | OpenBracket => brackets += 1,
                CloseParen | CloseBracket => brackets = brackets.checked_sub(1)?,
                Semicolon | OpenBrace | CloseBrace | End => return None,
                _ if brackets > 0 => {}
                Less if self.may_be_template(at - 1) => angles += 1,
                Greater => angles -= 1,
                GreaterGreater => angles = angles.saturating_sub(2),
                _ => {}
            }
            if angles == 0 {
                return Some(at + 1);
            }
        }
        None
    }

    fn may_be_template(&self, at: usize) -> bool {
        let token = self.parser.tokens[at];
        token.kind == Identifier
            && (self.roles(token.name).contains(Roles::TEMPLATE) || is_member_template(&self.parser.names[token.name]))
    }

    /// `<arguments>`
    pub(super) fn template_arguments(&mut self) -> Outcome<List<ExprId>> {
        self.parser.expect(Less)?;
        let in_angles = std::mem::replace(&mut self.parser.in_angles, true);
        let mut arguments = SmallVec::<[ExprId; 4]>::new();
        while !matches!(self.parser.kind(), Greater | GreaterGreater)
            && (arguments.is_empty() || self.parser.eat(Comma))
        {
            let is_type = self.starts_modified_type(self.parser.at);
            arguments.push(parse::nested(self, if is_type { Self::type_name } else { parse::conditional })?);
        }
        self.parser.in_angles = in_angles;
        self.close_angle()?;
        Ok(self.parser.list(arguments))
    }

    /// Takes a `>`, which may be the first half of a token.
    pub(super) fn close_angle(&mut self) -> Outcome<()> {
        let rest = match self.parser.kind() {
            GreaterGreater => Greater,
            GreaterEqual => Equal,
            _ => return self.parser.expect(Greater),
        };
        self.parser.tokens[self.parser.at].kind = rest;
        Ok(())
    }

    /// The modifier at `at`. Most are also good names for variables, so a name must follow.
    #[inline]
    fn modifier_at(&self, at: usize) -> Option<Modifiers> {
        let Word::Modifier(modifier) = self.word_at(at) else { return None };
        matches!(self.parser.kind_at(at + 1), Identifier | ColonColon | Struct | OpenBracket)
            .then_some(modifier)
            .filter(|_| self.parser.kind_at(at + 1) != OpenBracket || self.parser.kind_at(at + 2) == OpenBracket)
    }

    fn starts_modified_type(&self, at: usize) -> bool {
        self.modifier_at(at).is_some()
            || self.parser.kind_at(at) == Struct
            || matches!(self.word_at(at), Word::Keyword(Keyword::Unsigned | Keyword::Signed))
    }

    pub(super) fn modifiers(&mut self) -> Outcome<Modifiers> {
        let mut modifiers = Modifiers::empty();
        while let Some(modifier) = self.modifier_at(self.parser.at) {
            modifiers |= modifier;
            self.parser.advance();
            self.attributes()?;
        }
        Ok(modifiers)
    }

    /// A type, with any modifiers and lengths.
    pub(super) fn type_name(&mut self) -> Outcome<ExprId> {
        let ty = self.modified_type()?;
        self.lengths(ty)
    }

    fn modified_type(&mut self) -> Outcome<ExprId> {
        let start = self.parser.span();
        let modifiers = self.modifiers()?;
        let ty = self.plain_type()?;
        Ok(if modifiers.is_empty() { ty } else { self.modify(modifiers, ty, start) })
    }

    fn modify(&mut self, modifiers: Modifiers, ty: ExprId, start: polyshade_base::Span) -> ExprId {
        self.syntax.modified_types.push((modifiers, ty));
        self.parser.push(Expr::Type(self.syntax.modified_types.len() as u32 - 1), start)
    }

    /// A type without modifiers or lengths.
    #[inline]
    pub(super) fn plain_type(&mut self) -> Outcome<ExprId> {
        let (token, at) = (self.parser.token(), self.parser.at);
        match self.word_at(at) {
            Word::Numeric(_) => {
                self.parser.advance();
                return Ok(self.parser.push(Expr::Name(token.name), token.span));
            }
            Word::Keyword(sign @ (Keyword::Unsigned | Keyword::Signed)) => {
                self.parser.advance();
                let has_type =
                    matches!(self.word_at(at + 1), Word::Numeric(_) | Word::Object(Object::Vector | Object::Matrix));
                let ty = if has_type {
                    self.qualified_name(true)?
                } else {
                    self.parser.push(Expr::Name(token.name), token.span)
                };
                return Ok(if sign == Keyword::Unsigned {
                    self.modify(Modifiers::UNSIGNED, ty, token.span)
                } else {
                    ty
                });
            }
            Word::Keyword(Keyword::Typename | Keyword::Enum | Keyword::Class) => _ = self.parser.advance(),
            _ if token.kind == Struct => _ = self.parser.advance(),
            _ if !matches!(token.kind, Identifier | ColonColon) => return Err(self.parser.expected("a type")),
            _ => {}
        }
        self.qualified_name(true)
    }

    /// The array lengths after a type or a name.
    #[inline]
    pub(super) fn lengths(&mut self, mut ty: ExprId) -> Outcome<ExprId> {
        let is_at_length =
            |this: &Self| this.parser.kind() == OpenBracket && this.parser.kind_at(this.parser.at + 1) != OpenBracket;
        while is_at_length(self) {
            let start = self.parser.advance().span;
            let expr = match self.parser.kind() {
                CloseBracket => Expr::Unsized(ty),
                _ => Expr::Index(ty, parse::nested(self, parse::expression)?),
            };
            self.parser.expect(CloseBracket)?;
            ty = self.parser.push(expr, start);
        }
        Ok(ty)
    }

    /// The index after the qualified name at `at`, and whether its last part is known as a type.
    fn name_end(&self, mut at: usize) -> Option<(usize, bool)> {
        let mut is_member = self.parser.kind_at(at) == ColonColon;
        at += usize::from(is_member);
        loop {
            let is_template = self.word_at(at) == Word::Keyword(Keyword::Template);
            at += usize::from(is_template);
            let name = self.parser.tokens.get(at).filter(|token| token.kind == Identifier)?.name;
            at += 1;
            if self.parser.kind_at(at) == Less && (is_template || self.opens_arguments(at, is_member)) {
                at = self.arguments_end(at)?;
            }
            if self.parser.kind_at(at) != ColonColon {
                return Some((at, self.roles(name).contains(Roles::TYPE)));
            }
            (at, is_member) = (at + 1, true);
        }
    }

    /// Whether the `(` that is next opens a cast.
    pub(super) fn is_at_cast(&self) -> bool {
        let first = self.parser.at + 1;
        if !matches!(self.parser.kind_at(first), Identifier | ColonColon | Struct) {
            return false;
        }
        if self.starts_modified_type(first) {
            return self.parser.kind_at(first + 1) != OpenParen;
        }
        let is_said = self.word_at(first) == Word::Keyword(Keyword::Typename);
        let Some((mut end, is_type)) = self.name_end(first + usize::from(is_said)) else { return false };
        while is_type && self.parser.kind_at(end) == OpenBracket {
            let length = self.parser.tokens[end..].iter().take(LOOKAHEAD).position(|token| token.kind == CloseBracket);
            end += length.unwrap_or(0) + 1;
        }
        self.parser.kind_at(end) == CloseParen
            && match self.parser.kind_at(end + 1) {
                Identifier | Number | True | False | Bang | Tilde | Character => true,
                OpenParen | Plus | Minus | PlusPlus | MinusMinus | ColonColon => is_type || is_said,
                _ => false,
            }
    }

    /// Whether the statement that is next is a declaration.
    #[inline]
    pub(super) fn is_at_declaration(&self) -> bool {
        let at = self.parser.at;
        match (self.parser.kind(), self.parser.kind_at(at + 1)) {
            (Identifier, Identifier) => self.word_at(at) != Word::Keyword(Keyword::Sizeof),
            (Struct, _) | (Identifier, Struct) => true,
            (Identifier, Less | ColonColon) | (ColonColon, _) => {
                self.modifier_at(at).is_some()
                    || self.name_end(at).is_some_and(|(end, _)| self.parser.kind_at(end) == Identifier)
            }
            _ => matches!(self.word_at(at), Word::Keyword(Keyword::Enum | Keyword::StaticAssert)),
        }
    }

    /// Whether the token at `at` is one of `kinds`.
    pub(super) fn is_any_at(&self, at: usize, kinds: &[TokenKind]) -> bool {
        kinds.contains(&self.parser.kind_at(at))
    }
}

/// Whether `name` is a built-in template that is a member of a buffer or of the namespace `vk`.
fn is_member_template(name: &str) -> bool {
    matches!(
        name,
        "Load" | "Store" | "RawBufferLoad" | "RawBufferStore" | "static_pointer_cast" | "reinterpret_pointer_cast"
    ) || Object::from_vulkan_word(name).is_some()
}
