//! A recursive-descent parser that recovers at statements and items.

mod attribute;
mod directive;
mod expression;
mod item;
mod scope;
mod statement;

use polyshade_base::{Diagnostic, Diagnostics, Names, Span};

use super::ast::{Ast, Identifier};
use super::token::{Keyword, Token, TokenKind, Tokens};
use crate::{Outcome, Reported};

pub fn parse(tokens: &Tokens, names: &Names, diagnostics: &mut Diagnostics) -> Ast {
    let mut ast = Ast::default();
    let count = tokens.list.len();
    ast.expressions = polyshade_base::Arena::with_capacity(count / 2);
    ast.locals = polyshade_base::Arena::with_capacity(count / 16);
    ast.items = polyshade_base::Arena::with_capacity((count / 32).min(64));
    ast.arguments.reserve(count / 8);
    ast.statements.reserve(count / 10);
    ast.mentions.reserve((count / 8).min(512));
    ast.attributes.reserve((count / 16).min(128));
    ast.fields.reserve((count / 16).min(128));
    let mut parser = Parser {
        tokens,
        at: 0,
        token: tokens.list[0],
        ast,
        scopes: scope::Scopes::new(names.count()),
        expression_depth: 0,
        statement_depth: 0,
        syntax_errors: 0,
        names,
        diagnostics,
    };
    let global_filters = parser.directives();
    parser.items();
    parser.apply_filters(&global_filters, Span { start: 0, end: u32::MAX });
    parser.ast
}

struct Parser<'a> {
    tokens: &'a Tokens,
    at: usize,
    /// The token at `at`.
    token: Token,
    ast: Ast,
    scopes: scope::Scopes,
    expression_depth: usize,
    statement_depth: usize,
    /// How many times the parser has skipped tokens.
    syntax_errors: usize,
    names: &'a Names,
    diagnostics: &'a mut Diagnostics,
}

impl Parser<'_> {
    /// Returns the current token, and moves on unless that is the last.
    #[inline]
    fn advance(&mut self) -> Token {
        let current = self.token;
        if let Some(&next) = self.tokens.list.get(self.at + 1) {
            self.at += 1;
            self.token = next;
        }
        current
    }

    #[inline]
    fn is_at(&self, kind: TokenKind) -> bool {
        self.token.kind == kind
    }

    #[inline]
    fn eat(&mut self, kind: TokenKind) -> bool {
        if self.is_at(kind) {
            self.advance();
            return true;
        }
        false
    }

    #[inline]
    fn eat_keyword(&mut self, keyword: Keyword) -> bool {
        self.eat(TokenKind::Keyword(keyword))
    }

    #[inline]
    fn expect(&mut self, kind: TokenKind) -> Outcome<Token> {
        if self.is_at(kind) { Ok(self.advance()) } else { Err(self.missing(kind)) }
    }

    #[inline]
    fn identifier(&mut self) -> Outcome<Identifier> {
        self.expect(TokenKind::Identifier).map(|token| Identifier { name: token.name(), span: token.span() })
    }

    /// The span from `start` to the end of the last token that was taken.
    #[inline]
    fn span_from(&self, start: u32) -> Span {
        Span { start, end: self.tokens.list[self.at.saturating_sub(1)].span().end }
    }

    /// Parses `item`s that commas separate and may follow, up to and including `close`.
    #[inline]
    fn separated(&mut self, close: TokenKind, mut item: impl FnMut(&mut Self) -> Outcome) -> Outcome {
        while !self.eat(close) {
            item(self)?;
            if !self.eat(TokenKind::Comma) && !self.is_at(close) {
                return Err(self.unexpected(&format!("`,` or {}", close.describe())));
            }
        }
        Ok(())
    }

    #[cold]
    fn report(&mut self, diagnostic: Diagnostic) -> Reported {
        self.diagnostics.push(diagnostic);
        Reported
    }

    #[cold]
    fn error(&mut self, span: Span, message: impl Into<String>) -> Reported {
        self.report(Diagnostic::error(span, message))
    }

    #[cold]
    fn missing(&mut self, kind: TokenKind) -> Reported {
        if kind == TokenKind::Semicolon && !self.is_at(TokenKind::Error) {
            let end = self.span_from(0).end;
            let found = self.describe_token();
            return self.error(Span { start: end, end }, format!("expected `;`, found {found}"));
        }
        self.unexpected(&kind.describe())
    }

    #[cold]
    fn unexpected(&mut self, expected: &str) -> Reported {
        let message = match self.token.kind {
            TokenKind::Error => return Reported,
            TokenKind::Reserved => match &self.names[self.token.name()] {
                word if word.starts_with("__") => "a name cannot start with two underscores".into(),
                word => format!("`{word}` is a reserved word"),
            },
            _ => format!("expected {expected}, found {}", self.describe_token()),
        };
        self.error(self.token.span(), message)
    }

    fn describe_token(&self) -> String {
        match self.token.kind {
            TokenKind::Identifier | TokenKind::Reserved => format!("`{}`", &self.names[self.token.name()]),
            TokenKind::Keyword(_) => format!("the keyword `{}`", &self.names[self.token.name()]),
            kind => kind.describe(),
        }
    }

    /// Skips the rest of the statement or item that starts at the token `first` and has an error: through its `;`,
    /// through its outermost `}`, or up to the `}` of the block around it.
    #[cold]
    fn recover(&mut self, first: usize) {
        use TokenKind::*;
        self.syntax_errors += 1;
        self.expression_depth = 0;
        let taken = &self.tokens.list[first..self.at];
        let count = |kind| taken.iter().filter(|token| token.kind == kind).count();
        let mut braces = count(BraceOpen).saturating_sub(count(BraceClose));
        // The header of a `for` has semicolons of its own.
        let needs_block = self.tokens.list[first].kind == Keyword(self::Keyword::For);
        loop {
            match self.token.kind {
                End => return,
                Keyword(self::Keyword::Fn | self::Keyword::Struct) if self.at > first && self.starts_item() => return,
                BraceClose if braces == 0 => return,
                BraceOpen => braces += 1,
                BraceClose => braces -= 1,
                _ => {}
            }
            let ends = match self.advance().kind {
                Semicolon => !needs_block,
                BraceClose => !self.is_at(Keyword(self::Keyword::Else)),
                _ => false,
            };
            if ends && braces == 0 {
                return;
            }
        }
    }

    /// Whether a function or a struct starts here, which no block can hold.
    fn starts_item(&self) -> bool {
        matches!(self.token.kind, TokenKind::Keyword(Keyword::Fn | Keyword::Struct))
            && self.tokens.list[self.at + 1].kind == TokenKind::Identifier
    }
}
