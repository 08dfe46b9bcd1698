//! Declarations of namespaces, blocks, types and templates.

use polyshade_base::{Name, Span};
use polyshade_cfamily::TokenKind::*;
use polyshade_cfamily::ast::{DeclId, Expr, ExprId, List};
use polyshade_cfamily::parse::{self, Grammar};
use polyshade_cfamily::{Outcome, fail};
use smallvec::SmallVec;

use super::Hlsl;
use crate::syntax::{Attribute, Decl, DeclKind, Modifiers, Roles};
use crate::words::{Keyword, Word};

/// Where a declaration stands.
#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Site {
    Global,
    Member,
    Local,
}

/// What the names of one declaration share.
#[derive(Clone, Copy)]
pub struct Head {
    pub site: Site,
    pub modifiers: Modifiers,
    pub attributes: List<Attribute>,
    pub template: Option<List<DeclId>>,
}

impl Head {
    pub fn new(site: Site) -> Self {
        Self { site, modifiers: Modifiers::empty(), attributes: List::default(), template: None }
    }
}

impl Hlsl<'_> {
    pub(super) fn file(&mut self) -> List<DeclId> {
        let floor = self.open_decls.len();
        loop {
            self.declarations(Site::Global);
            if self.parser.kind() == End {
                return self.close_list(floor);
            }
            let failure = self.parser.expected("a declaration");
            self.parser.recover(failure, self.parser.at);
        }
    }

    fn declarations(&mut self, site: Site) {
        while !matches!(self.parser.kind(), CloseBrace | End) {
            let (start, floor) = (self.parser.at, self.open_decls.len());
            if let Err(failure) = self.declare(Head::new(site)) {
                self.open_decls.truncate(floor);
                self.parser.recover(failure, start);
            }
        }
    }

    fn braced(&mut self, site: Site) -> Outcome<List<DeclId>> {
        parse::nested_statement(self, |this| {
            this.parser.expect(OpenBrace)?;
            let floor = this.open_decls.len();
            this.declarations(site);
            let members = this.close_list(floor);
            this.parser.close_brace().map(|()| members)
        })
    }

    pub(super) fn close_list(&mut self, floor: usize) -> List<DeclId> {
        List::append(&mut self.syntax.decl_lists, self.open_decls.drain(floor..))
    }

    pub(super) fn local_declaration(&mut self, attributes: List<Attribute>) -> Outcome<DeclId> {
        let (floor, token) = (self.open_decls.len(), self.parser.token());
        let result = self.declare(Head { attributes, ..Head::new(Site::Local) });
        if result.is_ok() && self.open_decls.len() == floor + 1 {
            return Ok(self.open_decls.swap_remove(floor));
        }
        let group = self.new_decl(DeclKind::Group(List::default()), token.name, token.span, Head::new(Site::Local));
        let kind = DeclKind::Group(self.close_list(floor));
        result.map(|()| self.syntax.decls.push(Decl { kind, ..group }))
    }

    pub(super) fn new_decl(&self, kind: DeclKind, name: Name, span: Span, head: Head) -> Decl {
        let Head { modifiers, attributes, template, .. } = head;
        let position = if self.parser.at >= self.library_start { 0 } else { self.parser.at as u32 };
        Decl { kind, name, span, position, modifiers, attributes, template, specializes: None, owner: None }
    }

    pub(super) fn add(&mut self, decl: Decl) {
        self.open_decls.push(self.syntax.decls.push(decl));
    }

    /// Parses one declaration, and adds each name that it declares to the open list.
    fn declare(&mut self, mut head: Head) -> Outcome<()> {
        let start = self.syntax.attributes.len();
        self.attributes()?;
        if self.word_at(self.parser.at) == Word::Keyword(Keyword::Template) {
            return self.template(head);
        }
        head.modifiers |= self.modifiers()?;
        if self.syntax.attributes.len() > start {
            head.attributes = List::since(&self.syntax.attributes, start);
        }
        let packing = self.packing.partition_point(|&(from, _)| from <= self.parser.at);
        head.modifiers.set(Modifiers::PACKS_ROWS, packing > 0 && self.packing[packing - 1].1);
        let Word::Keyword(keyword) = self.word_at(self.parser.at) else {
            return if self.parser.eat(Semicolon) || self.skip_access_label(head.site) {
                Ok(())
            } else {
                self.typed(head, false)
            };
        };
        let parse: fn(&mut Self, Head) -> Outcome<()> = match keyword {
            Keyword::Typedef => |this, head| {
                this.modifiers().and_then(|more| this.typed(Head { modifiers: head.modifiers | more, ..head }, true))
            },
            Keyword::Namespace => Self::namespace,
            Keyword::Cbuffer => |this, head| this.block(head, false),
            Keyword::Tbuffer => |this, head| this.block(head, true),
            Keyword::Using => Self::using,
            Keyword::StaticAssert => Self::assertion,
            Keyword::Technique => Self::skip_technique,
            _ => return self.typed(head, false),
        };
        self.parser.advance();
        parse(self, head)
    }

    fn skip_access_label(&mut self, site: Site) -> bool {
        let is_label =
            site == Site::Member && self.parser.kind_at(self.parser.at + 1) == Colon && self.next_is("public");
        if is_label {
            self.parser.at += 2;
        }
        is_label
    }

    fn skip_technique(&mut self, _: Head) -> Outcome<()> {
        self.parser.eat(Identifier);
        self.bindings(false)?;
        self.parser.skip_group()
    }

    fn template(&mut self, head: Head) -> Outcome<()> {
        self.parser.advance();
        if self.parser.kind() != Less {
            // An explicit instantiation changes nothing, as templates are instantiated where they are used.
            while !matches!(self.parser.advance().kind, Semicolon | End) {}
            return Ok(());
        }
        parse::nested_statement(self, |this| {
            this.scoped(|this| {
                this.parser.advance();
                let floor = this.open_decls.len();
                while this.parser.kind() != Greater && (this.open_decls.len() == floor || this.parser.eat(Comma)) {
                    this.parser.in_angles = true;
                    let parameter = this.template_parameter()?;
                    this.open_decls.push(parameter);
                }
                this.parser.in_angles = false;
                this.close_angle()?;
                let template = Some(this.close_list(floor));
                this.declare(Head { template, ..head })
            })
        })
    }

    fn template_parameter(&mut self) -> Outcome<DeclId> {
        let at = self.parser.at;
        let is_type = matches!(self.word_at(at), Word::Keyword(Keyword::Typename | Keyword::Class));
        let is_named = self.parser.kind_at(at + 1) == Identifier;
        if !is_type || !self.is_any_at(at + 1 + usize::from(is_named), &[Comma, Greater, GreaterGreater, Equal]) {
            return self.parameter();
        }
        self.parser.advance();
        let (name, span) = if is_named { self.parser.identifier()? } else { self.unnamed() };
        self.shadows.declare(name, Roles::TYPE);
        let default = if self.parser.eat(Equal) { Some(self.type_name()?) } else { None };
        let decl = self.new_decl(DeclKind::TypeParameter(default), name, span, Head::new(Site::Local));
        Ok(self.syntax.decls.push(decl))
    }

    /// A name that nothing else has.
    pub(super) fn unnamed(&mut self) -> (Name, Span) {
        (self.parser.names.intern(&format!("unnamed.{}", self.parser.at)), self.parser.span())
    }

    fn namespace(&mut self, head: Head) -> Outcome<()> {
        if self.parser.kind() == OpenBrace {
            let members = self.braced(Site::Global)?;
            self.open_decls.extend_from_slice(&self.syntax[members]);
            return Ok(());
        }
        let (name, span) = self.parser.identifier()?;
        let mut decl = self.new_decl(DeclKind::Namespace(List::default()), name, span, head);
        decl.kind = if self.parser.eat(Equal) {
            let target = self.qualified_name(false)?;
            self.parser.expect(Semicolon).map(|()| DeclKind::Using(target))?
        } else if self.parser.eat(ColonColon) {
            let floor = self.open_decls.len();
            parse::nested_statement(self, |this| this.namespace(head))?;
            DeclKind::Namespace(self.close_list(floor))
        } else {
            DeclKind::Namespace(self.braced(Site::Global)?)
        };
        self.add(decl);
        Ok(())
    }

    fn block(&mut self, head: Head, is_texture: bool) -> Outcome<()> {
        let (name, span) = if self.parser.kind() == Identifier { self.parser.identifier()? } else { self.unnamed() };
        let attributes = self.with_bindings(head.attributes, false)?;
        let decl = self.new_decl(DeclKind::Group(List::default()), name, span, Head { attributes, ..head });
        let members = self.braced(Site::Global)?;
        self.add(Decl { kind: DeclKind::Block { is_texture, members }, ..decl });
        Ok(())
    }

    fn using(&mut self, mut head: Head) -> Outcome<()> {
        let token = self.parser.token();
        let (mut name, at) = (token.name, self.parser.at);
        let kind = if self.eat_keyword(Keyword::Namespace) {
            DeclKind::UsingNamespace(self.qualified_name(false)?)
        } else if self.is_any_at(at + 1, &[Equal, OpenBracket]) {
            self.parser.identifier()?;
            head.attributes = self.with_bindings(head.attributes, false)?;
            self.parser.expect(Equal)?;
            let ty = self.type_name()?;
            self.add_type(name, head);
            DeclKind::Alias(ty)
        } else {
            self.eat_keyword(Keyword::Typename);
            let target = self.qualified_name(false)?;
            let Expr::Scoped(_, last) = self.parser.ast[target] else {
                return fail(token.span, "expected a qualified name");
            };
            name = last;
            DeclKind::Using(target)
        };
        self.add(self.new_decl(kind, name, token.span, head));
        self.parser.expect(Semicolon)
    }

    fn assertion(&mut self, head: Head) -> Outcome<()> {
        let token = self.parser.token();
        self.parser.expect(OpenParen)?;
        let condition = parse::assignment(self)?;
        let message = if self.parser.eat(Comma) { Some(parse::assignment(self)?) } else { None };
        self.parser.expect(CloseParen)?;
        self.add(self.new_decl(
            DeclKind::Assertion { condition, message },
            token.name,
            self.parser.ast.span(condition),
            head,
        ));
        self.parser.expect(Semicolon)
    }

    pub(super) fn add_type(&mut self, name: Name, head: Head) {
        self.add_roles(name, if head.template.is_some() { Roles::TYPE | Roles::TEMPLATE } else { Roles::TYPE });
    }

    /// The type that starts a declaration, which may define a struct or an enum.
    pub(super) fn specifier(&mut self, head: &mut Head) -> Outcome<ExprId> {
        let (at, word) = (self.parser.at, self.word_at(self.parser.at));
        let is_struct = self.parser.kind() == Struct || word == Word::Keyword(Keyword::Class);
        let is_scoped = self.parser.kind_at(at + 1) == Struct || self.word_at(at + 1) == Word::Keyword(Keyword::Class);
        // In `struct S s;` the keyword is only part of the type's name.
        let is_mention =
            !is_scoped && self.parser.kind_at(at + 1) == Identifier && self.parser.kind_at(at + 2) == Identifier;
        if is_mention || !is_struct && word != Word::Keyword(Keyword::Enum) {
            return self.plain_type();
        }
        self.parser.at += if is_scoped && !is_struct { 2 } else { 1 };
        let start = self.syntax.attributes.len();
        self.attributes()?;
        let own =
            Head { attributes: List::since(&self.syntax.attributes, start), modifiers: Modifiers::empty(), ..*head };
        let (name, span) = if self.parser.kind() == Identifier { self.parser.identifier()? } else { self.unnamed() };
        self.add_type(name, own);
        let mut decl = self.new_decl(DeclKind::Group(List::default()), name, span, own);
        if self.parser.kind() == Less {
            decl.specializes = Some(self.template_arguments()?);
        }
        decl.kind = if is_struct { self.struct_body()? } else { self.enum_body(is_scoped)? };
        self.add(decl);
        head.template = None;
        Ok(self.parser.push(Expr::Name(name), span))
    }

    fn struct_body(&mut self) -> Outcome<DeclKind> {
        let (mut bases, first) = (SmallVec::<[ExprId; 2]>::new(), self.parser.ast.exprs.len() as u32);
        while self.parser.eat(if bases.is_empty() { Colon } else { Comma }) {
            if self.next_is("public") {
                self.parser.advance();
            }
            bases.push(self.plain_type()?);
        }
        let bases = self.parser.list(bases);
        let members =
            if self.parser.kind() == OpenBrace { Some(self.scoped(|this| this.braced(Site::Member))?) } else { None };
        Ok(DeclKind::Struct { bases, members, exprs: (first, self.parser.ast.exprs.len() as u32) })
    }

    fn enum_body(&mut self, is_scoped: bool) -> Outcome<DeclKind> {
        let base = if self.parser.eat(Colon) { Some(self.plain_type()?) } else { None };
        let floor = self.open_decls.len();
        if self.parser.eat(OpenBrace) {
            while self.parser.kind() != CloseBrace {
                let (name, span) = self.parser.identifier()?;
                let value = if self.parser.eat(Equal) { Some(parse::conditional(self)?) } else { None };
                self.add(self.new_decl(DeclKind::Enumerator(value), name, span, Head::new(Site::Member)));
                if !self.parser.eat(Comma) {
                    break;
                }
            }
            self.parser.expect(CloseBrace)?;
        }
        Ok(DeclKind::Enum { base, is_scoped, enumerators: self.close_list(floor) })
    }
}
