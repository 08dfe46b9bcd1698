//! Declarations of variables, functions and `typedef` names.

use polyshade_base::{Name, limits};
use polyshade_cfamily::TokenKind::*;
use polyshade_cfamily::ast::{DeclId, Expr, ExprId, List};
use polyshade_cfamily::parse::{self, Grammar};
use polyshade_cfamily::{Outcome, bail, fail};

use super::Hlsl;
use super::declaration::{Head, Site};
use crate::syntax::{Attr, Attribute, Decl, DeclKind, Function, Modifiers, Roles};
use crate::types::Object;
use crate::words::Word;

impl Hlsl<'_> {
    /// A type and the names that follow it.
    pub(super) fn typed(&mut self, mut head: Head, is_typedef: bool) -> Outcome<()> {
        let ty = self.specifier(&mut head)?;
        head.modifiers |= self.modifiers()?;
        if self.parser.eat(Semicolon) {
            return Ok(());
        }
        loop {
            let mut decl = self.declared_name(head)?;
            if self.parser.kind() == OpenParen && !is_typedef {
                return self.function(decl, ty, head.site);
            }
            let ty = self.lengths(ty)?;
            if is_typedef {
                self.add_type(decl.name, head);
                decl.kind = DeclKind::Alias(ty);
            } else {
                self.variable(&mut decl, ty, head.site)?;
            }
            self.add(decl);
            if !self.parser.eat(Comma) {
                return self.parser.expect(Semicolon);
            }
        }
    }

    #[inline]
    fn declared_name(&mut self, head: Head) -> Outcome<Decl> {
        let (token, at) = (self.parser.token(), self.parser.at);
        let mut decl = self.new_decl(DeclKind::Group(List::default()), token.name, token.span, head);
        if head.template.is_none() && self.parser.kind_at(at + 1) != ColonColon {
            decl.name = self.simple_name()?;
            return Ok(decl);
        }
        let mut written = self.qualified_name(true)?;
        if let Expr::Instance(template, arguments) = self.parser.ast[written] {
            (written, decl.specializes) = (template, Some(arguments));
        }
        match self.parser.ast[written] {
            Expr::Name(name) => decl.name = name,
            Expr::Scoped(owner, name) => (decl.owner, decl.name) = (owner, name),
            _ => {}
        }
        if head.template.is_some() && decl.owner.is_none() {
            self.add_roles(decl.name, Roles::TEMPLATE);
        }
        Ok(decl)
    }

    /// `attributes` and then those that follow a name, as one list.
    #[inline]
    pub(super) fn with_bindings(
        &mut self,
        attributes: List<Attribute>,
        may_have_width: bool,
    ) -> Outcome<List<Attribute>> {
        if !matches!(self.parser.kind(), Colon | Less | OpenBracket) {
            return Ok(attributes);
        }
        let start = self.syntax.attributes.len();
        self.syntax.attributes.extend_from_within(attributes.range());
        self.attributes()?;
        self.bindings(may_have_width)?;
        Ok(List::since(&self.syntax.attributes, start))
    }

    fn variable(&mut self, decl: &mut Decl, ty: ExprId, site: Site) -> Outcome<()> {
        decl.attributes = self.with_bindings(decl.attributes, site == Site::Member)?;
        let width = if site == Site::Member && self.parser.eat(Colon) { Some(parse::conditional(self)?) } else { None };
        if decl.template.is_none() {
            self.hide(decl.name);
        }
        let has_states = self.parser.kind() == OpenBrace
            || self.parser.kind_at(self.parser.at + 2) == OpenBrace
                && self.parser.kind() == Equal
                && self.parser.kind_at(self.parser.at + 1) == Identifier;
        let mut value = None;
        if has_states && site == Site::Global {
            // The states of a sampler, which only the effects framework reads.
            self.parser.at += if self.parser.kind() == Equal { 2 } else { 0 };
            self.parser.skip_group()?;
        } else if self.parser.eat(Equal) {
            value = Some(parse::initializer(self)?);
        }
        decl.kind = DeclKind::Variable { ty, value, width };
        Ok(())
    }

    /// Notes that a variable hides any type or template of its name.
    #[inline]
    fn hide(&mut self, name: Name) {
        if self.roles(name).intersects(Roles::TYPE | Roles::TEMPLATE) {
            self.shadows.declare(name, Roles::empty());
        }
    }

    pub(super) fn parameter(&mut self) -> Outcome<DeclId> {
        let start = self.syntax.attributes.len();
        self.attributes()?;
        let mut modifiers = self.modifiers()?;
        let attributes = List::since(&self.syntax.attributes, start);
        let ty = self.plain_type()?;
        modifiers |= self.modifiers()?;
        let (name, span) = if self.parser.kind() == Identifier { self.parser.identifier()? } else { self.unnamed() };
        let ty = self.lengths(ty)?;
        let mut attributes = if self.parser.in_angles { attributes } else { self.with_bindings(attributes, false)? };
        self.hide(name);
        let value = if self.parser.eat(Equal) { Some(parse::initializer(self)?) } else { None };
        if self.parser.kind() == Colon {
            attributes = self.with_bindings(attributes, false)?;
        }
        let head = Head { modifiers, attributes, ..Head::new(Site::Local) };
        Ok(self.syntax.decls.push(self.new_decl(DeclKind::Variable { ty, value, width: None }, name, span, head)))
    }

    fn function(&mut self, mut decl: Decl, result: ExprId, site: Site) -> Outcome<()> {
        self.add_roles(decl.name, Roles::FUNCTION);
        let function = self.scoped(|this| -> Outcome<Function> {
            let parameters = this.parameters()?;
            let writes = |&parameter: &DeclId| {
                this.syntax[parameter].modifiers.intersects(Modifiers::OUT | Modifiers::MESH_OUTPUT)
                    || this.syntax.attribute(parameter, Attr::Reference).is_some()
            };
            let positions = this.syntax[parameters].iter().enumerate().filter(|(_, parameter)| writes(parameter));
            let mask = positions.fold(0, |mask, (position, _)| mask | 1 << position.min(63));
            if mask != 0 {
                *this.syntax.written_arguments.entry(decl.name).or_default() |= mask;
                this.add_roles(decl.name, Roles::WRITES);
            }
            let result = this.lengths(result)?;
            if this.word_at(this.parser.at) == Word::Modifier(Modifiers::CONST) {
                this.parser.advance();
                decl.modifiers |= Modifiers::CONST;
            }
            decl.attributes = this.with_bindings(decl.attributes, false)?;
            if site == Site::Local && this.parser.kind() != Semicolon {
                return fail(decl.span, "a function cannot be defined inside another");
            }
            let first = this.parser.ast.exprs.len() as u32;
            let body = if this.parser.eat(Semicolon) { None } else { Some(parse::block(this)?) };
            Ok(Function { result, parameters, body, exprs: (first, this.parser.ast.exprs.len() as u32) })
        })?;
        self.add(Decl { kind: DeclKind::Function(function), ..decl });
        Ok(())
    }

    fn parameters(&mut self) -> Outcome<List<DeclId>> {
        let (open, floor) = (self.parser.advance().span, self.open_decls.len());
        if self.word_at(self.parser.at) == Word::Object(Object::Void)
            && self.parser.kind_at(self.parser.at + 1) == CloseParen
        {
            self.parser.advance();
        }
        while self.parser.kind() != CloseParen && (self.open_decls.len() == floor || self.parser.eat(Comma)) {
            let parameter = self.parameter()?;
            self.open_decls.push(parameter);
        }
        // One more may be needed for `this`.
        if self.open_decls.len() - floor >= limits::PARAMETERS {
            bail!(open, "this function has more than the limit of {} parameters", limits::PARAMETERS - 1);
        }
        self.parser.expect(CloseParen)?;
        Ok(self.close_list(floor))
    }
}
