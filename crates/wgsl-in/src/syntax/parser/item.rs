//! Declarations at module scope.

use super::Parser;
use crate::Outcome;
use crate::syntax::ast::{Declaration, DeclarationKind, Field, Function, Identifier, Item, ItemKind, List};
use crate::syntax::token::{Keyword, TokenKind};

impl Parser<'_> {
    pub(super) fn items(&mut self) {
        while !self.is_at(TokenKind::End) && !self.diagnostics.is_full() {
            if self.eat(TokenKind::Semicolon) {
                continue;
            }
            let (first, span, mark) = (self.at, self.token.span(), self.ast.mentions.open());
            let mut item =
                Item { name: None, attributes: List::EMPTY, kind: ItemKind::Error, mentions: List::EMPTY, span };
            if self.item(&mut item).is_err() {
                self.ast.has_lost_item |= item.name.is_none();
                self.recover(first);
                while self.eat(TokenKind::BraceClose) {}
            }
            item.mentions = self.ast.mentions.close(mark);
            item.span = self.span_from(span.start);
            self.ast.items.push(item);
        }
    }

    /// Fills in `item` as far as its syntax is right.
    fn item(&mut self, item: &mut Item) -> Outcome {
        let (attributes, controls) = self.attributes()?;
        item.attributes = attributes;
        if self.eat_keyword(Keyword::Fn) {
            item.name = Some(self.identifier()?);
            item.kind = ItemKind::Function(self.scoped(Self::function)?);
            self.apply_filters(&controls, self.span_from(item.span.start));
            return Ok(());
        }
        self.refuse_controls(&controls);
        if self.eat_keyword(Keyword::Struct) {
            item.name = Some(self.identifier()?);
            self.expect(TokenKind::BraceOpen)?;
            item.kind = ItemKind::Struct(self.fields(TokenKind::BraceClose)?);
            return Ok(());
        }
        item.kind = match self.token.kind {
            TokenKind::Keyword(Keyword::Var) => {
                ItemKind::Declaration(self.declaration(DeclarationKind::Var, &mut item.name)?)
            }
            TokenKind::Keyword(Keyword::Const) => {
                ItemKind::Declaration(self.declaration(DeclarationKind::Const, &mut item.name)?)
            }
            TokenKind::Keyword(Keyword::Override) => {
                ItemKind::Declaration(self.declaration(DeclarationKind::Override, &mut item.name)?)
            }
            TokenKind::Keyword(Keyword::Alias) => {
                self.advance();
                item.name = Some(self.identifier()?);
                self.expect(TokenKind::Equals)?;
                ItemKind::Alias(self.named()?)
            }
            TokenKind::Keyword(Keyword::ConstAssert) => {
                self.advance();
                ItemKind::Assert(self.expression()?)
            }
            TokenKind::Keyword(Keyword::Let) => {
                return Err(self.error(self.token.span(), "`let` is only for functions; use `const` at module scope"));
            }
            TokenKind::Keyword(Keyword::Enable | Keyword::Requires | Keyword::Diagnostic) => {
                return Err(self.error(self.token.span(), "directives come before all declarations"));
            }
            _ => return Err(self.unexpected("a declaration")),
        };
        self.end_with_semicolon()
    }

    /// Takes a `;`. Where a keyword shows that it was only forgotten, parsing goes on as if it were there.
    #[inline]
    pub(super) fn end_with_semicolon(&mut self) -> Outcome {
        match self.expect(TokenKind::Semicolon) {
            Err(reported) if !matches!(self.token.kind, TokenKind::Keyword(_) | TokenKind::At) => Err(reported),
            _ => Ok(()),
        }
    }

    /// Parses a declaration from its keyword on, and sets `name` as soon as that is known.
    #[inline]
    pub(super) fn declaration(&mut self, kind: DeclarationKind, name: &mut Option<Identifier>) -> Outcome<Declaration> {
        self.advance();
        let template = if kind == DeclarationKind::Var { self.template_list()? } else { List::EMPTY };
        *name = Some(self.identifier()?);
        let ty = if self.eat(TokenKind::Colon) { Some(self.named()?) } else { None };
        let initializer = if self.eat(TokenKind::Equals) {
            Some(self.expression()?)
        } else if matches!(kind, DeclarationKind::Let | DeclarationKind::Const) {
            return Err(self.unexpected("`=` and a value"));
        } else if ty.is_none() {
            return Err(self.unexpected("`:` and a type, or `=` and a value"));
        } else {
            None
        };
        Ok(Declaration { kind, template, ty, initializer })
    }

    fn fields(&mut self, close: TokenKind) -> Outcome<List<Field>> {
        let mark = self.ast.fields.open();
        let parsed = self.separated(close, |parser| {
            let (attributes, name) = (parser.plain_attributes()?, parser.identifier()?);
            parser.expect(TokenKind::Colon)?;
            let ty = parser.named()?;
            parser.ast.fields.push(Field { attributes, name, ty });
            Ok(())
        });
        let fields = self.ast.fields.close(mark);
        parsed.map(|()| fields)
    }

    fn function(&mut self) -> Outcome<Function> {
        self.expect(TokenKind::ParenOpen)?;
        let parameters = self.fields(TokenKind::ParenClose)?;
        let (result_attributes, result) = if self.eat(TokenKind::Arrow) {
            (self.plain_attributes()?, Some(self.named()?))
        } else {
            (List::EMPTY, None)
        };
        // Parameters share the scope of the body, and are not visible in the header.
        let first_local = self.ast.locals.len();
        for position in 0..self.ast.fields[parameters].len() {
            self.declare(self.ast.fields[parameters][position].name);
        }
        let (first, errors) = (self.at, self.syntax_errors);
        let body = self.filtered(Self::braced_statements)?;
        let body = (self.syntax_errors == errors).then_some(body);
        let locals = first_local..self.ast.locals.len();
        Ok(Function { parameters, locals, result, result_attributes, body, size: self.at - first })
    }
}
