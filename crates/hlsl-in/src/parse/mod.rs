//! Parses HLSL. Names are not resolved here, but `(a) - b` and `a < b > c` need to know which are types or templates.

mod attribute;
mod declaration;
mod declarator;
mod name;

use polyshade_base::{Diagnostics, Handle, Name, Names};
use polyshade_cfamily::ast::{DeclId, Expr, ExprId, Hint, List};
use polyshade_cfamily::lower::Scopes;
use polyshade_cfamily::parse::{self, Grammar, Parser};
use polyshade_cfamily::{Outcome, Token, TokenKind};

use crate::syntax::{Attr, Attribute, AttributeKind, Roles, Syntax};
use crate::words::{Keyword, Word, Words};

/// The tokens of a source.
pub struct Input<'a> {
    /// The source's own tokens and their end, and then those of the library.
    pub tokens: &'a mut [Token],
    pub library_start: usize,
    /// From which token on matrices are row-major or not, in order.
    pub packing: &'a [(usize, bool)],
    pub words: &'a Words,
}

pub fn parse(input: Input, names: &mut Names, diagnostics: &mut Diagnostics) -> Syntax {
    let Input { tokens, library_start, packing, words } = input;
    let mut syntax = Syntax { roles: vec![Roles::empty(); names.count()], ..Syntax::default() };
    syntax.decls = polyshade_base::Arena::with_capacity(tokens.len() / 16);
    syntax.decl_lists.reserve(tokens.len() / 16);
    let mut hlsl = Hlsl {
        shadows: Scopes::new(names.count()),
        parser: Parser::new(tokens, names, diagnostics),
        syntax,
        words,
        packing,
        library_start,
        open_decls: Vec::with_capacity(64),
        statement_attributes: List::default(),
    };
    if library_start < hlsl.parser.tokens.len() {
        hlsl.parser.at = library_start;
        hlsl.syntax.library = hlsl.file();
        hlsl.parser.at = 0;
    }
    hlsl.syntax.top_level = hlsl.file();
    Syntax { ast: hlsl.parser.ast, ..hlsl.syntax }
}

struct Hlsl<'a> {
    parser: Parser<'a>,
    syntax: Syntax,
    words: &'a Words,
    packing: &'a [(usize, bool)],
    library_start: usize,
    /// The names whose roles differ, in the open scopes, from what they are elsewhere.
    shadows: Scopes<Roles>,
    open_decls: Vec<DeclId>,
    /// The attributes before the current statement.
    statement_attributes: List<Attribute>,
}

impl Hlsl<'_> {
    #[inline]
    fn word_at(&self, index: usize) -> Word {
        match self.parser.tokens.get(index) {
            Some(token) if token.kind == TokenKind::Identifier => self.words.of(token.name),
            _ => Word::Plain,
        }
    }

    fn eat_keyword(&mut self, keyword: Keyword) -> bool {
        if self.word_at(self.parser.at) == Word::Keyword(keyword) {
            self.parser.advance();
            return true;
        }
        false
    }

    fn next_is(&self, text: &str) -> bool {
        self.parser.kind() == TokenKind::Identifier && &self.parser.names[self.parser.token().name] == text
    }

    #[inline]
    fn roles(&self, name: Name) -> Roles {
        if let Some(&roles) = self.shadows.find(name) {
            return roles;
        }
        match self.words.of(name) {
            Word::Object(object) if object.is_template() => Roles::TYPE | Roles::TEMPLATE,
            Word::Numeric(_) | Word::Object(_) => Roles::TYPE,
            _ => self.syntax.roles(name),
        }
    }

    fn add_roles(&mut self, name: Name, roles: Roles) {
        if name.index() >= self.syntax.roles.len() {
            self.syntax.roles.resize(name.index() + 1, Roles::empty());
        }
        self.syntax.roles[name.index()] |= roles;
        if self.shadows.find(name).is_some() {
            self.shadows.declare(name, roles);
        }
    }
}

impl<'a> Grammar<'a> for Hlsl<'a> {
    #[inline]
    fn parser(&mut self) -> &mut Parser<'a> {
        &mut self.parser
    }

    #[inline]
    fn name(&mut self) -> Outcome<ExprId> {
        let token = self.parser.token();
        let goes_on = matches!(self.parser.kind_at(self.parser.at + 1), TokenKind::Less | TokenKind::ColonColon);
        if goes_on || token.kind != TokenKind::Identifier || matches!(self.words.of(token.name), Word::Keyword(_)) {
            return self.unusual_name();
        }
        self.parser.advance();
        Ok(self.parser.push(Expr::Name(token.name), token.span))
    }

    fn member(&mut self, base: ExprId) -> Outcome<ExprId> {
        self.member_name(base)
    }

    fn cast(&mut self) -> Outcome<Option<ExprId>> {
        if !self.is_at_cast() {
            return Ok(None);
        }
        let start = self.parser.advance().span;
        let in_angles = std::mem::take(&mut self.parser.in_angles);
        let ty = self.type_name()?;
        self.parser.in_angles = in_angles;
        self.parser.expect(TokenKind::CloseParen)?;
        let operand = parse::nested(self, parse::unary)?;
        Ok(Some(self.parser.push(Expr::Cast(ty, operand), start)))
    }

    fn statement_attributes(&mut self) -> Outcome<Hint> {
        let start = self.syntax.attributes.len();
        self.attributes()?;
        let hint = self.syntax.attributes[start..].iter().find_map(|attribute| match attribute.kind {
            AttributeKind::Named(Attr::Unroll | Attr::Flatten) => Some(Hint::Flatten),
            AttributeKind::Named(Attr::Loop | Attr::Branch) => Some(Hint::Keep),
            _ => None,
        });
        if self.parser.kind() == TokenKind::Identifier {
            self.statement_attributes = List::since(&self.syntax.attributes, start);
        }
        Ok(hint.unwrap_or_default())
    }

    #[inline]
    fn declaration(&mut self) -> Outcome<Option<DeclId>> {
        let attributes = std::mem::take(&mut self.statement_attributes);
        if self.is_at_declaration() { self.local_declaration(attributes).map(Some) } else { Ok(None) }
    }

    fn condition_declaration(&mut self) -> Outcome<Option<(DeclId, ExprId)>> {
        if !self.is_at_declaration() {
            return Ok(None);
        }
        let decl = self.parameter()?;
        Ok(Some((decl, self.parser.push(Expr::Name(self.syntax[decl].name), self.syntax[decl].span))))
    }

    #[inline]
    fn scoped<T>(&mut self, parse: impl FnOnce(&mut Self) -> T) -> T {
        let outer = self.shadows.open();
        let result = parse(self);
        self.shadows.close(outer);
        result
    }
}
