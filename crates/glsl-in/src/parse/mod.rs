//! Parses declarations. No names are tracked: a declaration shows by its first tokens.

mod qualifiers;

use polyshade_base::{Diagnostics, Names, Span};
use polyshade_cfamily::ast::{DeclId, Expr, ExprId, Hint, List};
use polyshade_cfamily::parse::{self, Grammar, Parser};
use polyshade_cfamily::{Outcome, Token, TokenKind, bail};
use smallvec::SmallVec;

use crate::syntax::{Block, Declaration, Declarator, Field, Function, Qualifiers, Syntax, TypeSyntax};
use crate::words::{Intrinsic, Keywords, Word, Words};

pub fn parse(tokens: &mut [Token], words: &Words, names: &mut Names, diagnostics: &mut Diagnostics) -> Syntax {
    let mut glsl = Glsl { parser: Parser::new(tokens, names, diagnostics), words, syntax: Syntax::default() };
    while glsl.parser.kind() != TokenKind::End {
        let start = glsl.parser.at;
        if glsl.parser.eat(TokenKind::Semicolon) {
            continue;
        }
        match glsl.any_declaration() {
            Ok(declaration) => glsl.syntax.globals.push(declaration),
            Err(failure) => glsl.parser.recover(failure, start),
        }
    }
    Syntax { ast: glsl.parser.ast, ..glsl.syntax }
}

struct Glsl<'a> {
    parser: Parser<'a>,
    words: &'a Words,
    syntax: Syntax,
}

impl<'a> Grammar<'a> for Glsl<'a> {
    #[inline]
    fn parser(&mut self) -> &mut Parser<'a> {
        &mut self.parser
    }

    #[inline]
    fn name(&mut self) -> Outcome<ExprId> {
        let (name, span) = self.parser.identifier()?;
        match self.words.of(name) {
            Word::Cooperative | Word::Intrinsic(Intrinsic::Type) => self.type_with_arguments(),
            _ => Ok(self.parser.push(Expr::Name(name), span)),
        }
    }

    fn statement_attributes(&mut self) -> Outcome<Hint> {
        self.attributes()
    }

    #[inline]
    fn declaration(&mut self) -> Outcome<Option<DeclId>> {
        if self.starts_declaration() { self.any_declaration().map(Some) } else { Ok(None) }
    }

    fn condition_declaration(&mut self) -> Outcome<Option<(DeclId, ExprId)>> {
        if !self.starts_declaration() {
            return Ok(None);
        }
        let (qualifiers, ty, (name, span)) = (self.qualifiers()?, self.ty()?, self.parser.identifier()?);
        self.parser.expect(TokenKind::Equal)?;
        let declarator =
            Declarator { name: Some(name), span, sizes: None, initializer: Some(parse::initializer(self)?) };
        let declarators = List::append(&mut self.syntax.declarators, [declarator]);
        let declaration = self.syntax.declarations.push(Declaration::Variables(qualifiers, ty, declarators));
        Ok(Some((declaration, self.parser.push(Expr::Name(name), span))))
    }
}

impl Glsl<'_> {
    /// What the next token is, if it is a word.
    #[inline]
    fn word(&self) -> Option<Word> {
        let token = self.parser.token();
        (token.kind == TokenKind::Identifier).then(|| self.words.of(token.name))
    }

    /// Whether a qualifier comes next, or a type and then a name.
    #[inline]
    fn starts_declaration(&self) -> bool {
        let mut next = self.parser.at + 1;
        match self.word() {
            None => return self.parser.kind() == TokenKind::Struct,
            Some(Word::Qualifier(_)) => return self.parser.kind_at(next) != TokenKind::OpenParen,
            Some(Word::Layout | Word::Precision | Word::Intrinsic(_)) => return true,
            Some(Word::Cooperative) => {
                let ends = |&at: &usize| {
                    matches!(self.parser.kind_at(at), TokenKind::Greater | TokenKind::Semicolon | TokenKind::End)
                };
                return (next..).find(ends).is_some_and(|end| self.parser.kind_at(end + 1) != TokenKind::OpenParen);
            }
            Some(_) => {}
        }
        let mut depth = 0usize;
        loop {
            match self.parser.kind_at(next) {
                TokenKind::OpenBracket => depth += 1,
                kind if depth == 0 => return kind == TokenKind::Identifier,
                TokenKind::CloseBracket => depth -= 1,
                TokenKind::End | TokenKind::Semicolon => return false,
                _ => {}
            }
            next += 1;
        }
    }

    fn any_declaration(&mut self) -> Outcome<DeclId> {
        let declaration = self.declaration_syntax()?;
        if !matches!(declaration, Declaration::Function(Function { body: Some(_), .. })) {
            self.parser.expect(TokenKind::Semicolon)?;
        }
        Ok(self.syntax.declarations.push(declaration))
    }

    fn declaration_syntax(&mut self) -> Outcome<Declaration> {
        use TokenKind::{Comma, Identifier, OpenBrace, OpenParen, Semicolon};
        if let Some(Word::Precision) = self.word() {
            self.parser.advance();
            return Ok(Declaration::Precision(self.qualifiers()?, self.ty()?));
        }
        self.attributes()?;
        let start = self.parser.at;
        let qualifiers = self.qualifiers()?;
        let is_plain = matches!(self.word(), Some(Word::Plain | Word::Function(_)));
        match (self.parser.kind(), self.parser.kind_at(self.parser.at + 1)) {
            _ if self.parser.at == start => {}
            (Semicolon, _) => return Ok(Declaration::Defaults(qualifiers)),
            (Identifier, OpenBrace) => return self.block(qualifiers),
            (Identifier, Semicolon) if qualifiers.keywords.contains(Keywords::BUFFER) => return self.block(qualifiers),
            (Identifier, Semicolon | Comma) if is_plain => {
                return Ok(Declaration::Requalify(qualifiers, self.declarators()?));
            }
            _ => {}
        }
        let ty = self.ty()?;
        Ok(match (self.parser.kind(), self.parser.kind_at(self.parser.at + 1)) {
            (Semicolon, _) => Declaration::Variables(qualifiers, ty, List::default()),
            (Identifier, OpenParen) => Declaration::Function(self.function(qualifiers, ty)?),
            _ => Declaration::Variables(qualifiers, ty, self.declarators()?),
        })
    }

    #[inline]
    fn declarators(&mut self) -> Outcome<List<Declarator>> {
        let mut declarators = SmallVec::<[_; 2]>::new();
        while declarators.is_empty() || self.parser.eat(TokenKind::Comma) {
            let mut declarator = self.declarator()?;
            if self.parser.eat(TokenKind::Equal) {
                declarator.initializer = Some(parse::initializer(self)?);
            }
            declarators.push(declarator);
        }
        Ok(List::append(&mut self.syntax.declarators, declarators))
    }

    #[inline]
    fn declarator(&mut self) -> Outcome<Declarator> {
        let (name, span) = self.parser.identifier()?;
        if !matches!(self.words.of(name), Word::Plain | Word::Function(_)) {
            bail!(span, "`{}` is a keyword, and cannot be a name", &self.parser.names[name]);
        }
        let mut sizes = None;
        if self.parser.kind() == TokenKind::OpenBracket {
            let placeholder = self.parser.push(Expr::Name(name), span);
            sizes = Some(self.sizes(placeholder)?);
        }
        Ok(Declarator { name: Some(name), span, sizes, initializer: None })
    }

    /// A type, with its array sizes.
    #[inline]
    fn ty(&mut self) -> Outcome<ExprId> {
        let base = match self.parser.kind() {
            TokenKind::Struct => self.structure()?,
            TokenKind::Identifier => self.name()?,
            _ => return Err(self.parser.expected("a type")),
        };
        if self.parser.kind() == TokenKind::OpenBracket { self.sizes(base) } else { Ok(base) }
    }

    fn sizes(&mut self, base: ExprId) -> Outcome<ExprId> {
        if self.parser.kind_at(self.parser.at + 1) == TokenKind::OpenBracket || !self.parser.eat(TokenKind::OpenBracket)
        {
            return Ok(base);
        }
        parse::nested(self, |this| {
            let size =
                if this.parser.kind() == TokenKind::CloseBracket { None } else { Some(parse::conditional(this)?) };
            this.parser.expect(TokenKind::CloseBracket)?;
            let sized = this
                .parser
                .push(size.map_or(Expr::Unsized(base), |size| Expr::Index(base, size)), this.parser.ast.span(base));
            this.sizes(sized)
        })
    }

    /// `coopmat<…>` or `spirv_type(…)`, after its name.
    #[inline(never)]
    fn type_with_arguments(&mut self) -> Outcome<ExprId> {
        let Token { name, span, .. } = self.parser.tokens[self.parser.at - 1];
        parse::nested(self, |this| {
            if let Word::Intrinsic(kind) = this.words.of(name) {
                let intrinsic = this.intrinsic(kind, span)?;
                return Ok(this.add_type(TypeSyntax::Intrinsic(intrinsic), span));
            }
            this.parser.expect(TokenKind::Less)?;
            let (outer, mut arguments) = (std::mem::replace(&mut this.parser.in_angles, true), Vec::new());
            while arguments.is_empty() || this.parser.eat(TokenKind::Comma) {
                arguments.push(parse::conditional(this)?);
            }
            this.parser.in_angles = outer;
            this.parser.expect(TokenKind::Greater)?;
            let (template, arguments) = (this.parser.push(Expr::Name(name), span), this.parser.list(arguments));
            Ok(this.parser.push(Expr::Instance(template, arguments), span))
        })
    }

    fn add_type(&mut self, ty: TypeSyntax, span: Span) -> ExprId {
        self.syntax.types.push(ty);
        self.parser.push(Expr::Type(self.syntax.types.len() as u32 - 1), span)
    }

    fn structure(&mut self) -> Outcome<ExprId> {
        let mut declarator =
            Declarator { name: None, span: self.parser.advance().span, sizes: None, initializer: None };
        if self.parser.kind() != TokenKind::OpenBrace {
            declarator = self.declarator()?;
        }
        let members = self.members()?;
        let ty = self.add_type(TypeSyntax::Struct(declarator.name, members), declarator.span);
        self.parser.ast.exprs[ty].span = declarator.span;
        Ok(ty)
    }

    fn members(&mut self) -> Outcome<List<Field>> {
        self.parser.expect(TokenKind::OpenBrace)?;
        let first = self.syntax.fields.len();
        while self.syntax.fields.len() == first || !self.parser.eat(TokenKind::CloseBrace) {
            let qualifiers = self.qualifiers()?;
            if self.parser.kind() == TokenKind::Struct {
                bail!(self.parser.span(), "a struct cannot be defined inside a struct or a block");
            }
            let ty = self.ty()?;
            loop {
                let declarator = self.declarator()?;
                self.syntax.fields.push(Field { qualifiers, ty, declarator });
                if !self.parser.eat(TokenKind::Comma) {
                    break;
                }
            }
            self.parser.expect(TokenKind::Semicolon)?;
        }
        Ok(List::since(&self.syntax.fields, first))
    }

    fn block(&mut self, qualifiers: Qualifiers) -> Outcome<Declaration> {
        let (name, span) = self.parser.identifier()?;
        let members = if self.parser.kind() == TokenKind::OpenBrace { Some(self.members()?) } else { None };
        let instance = if self.parser.kind() == TokenKind::Identifier { Some(self.declarator()?) } else { None };
        Ok(Declaration::Block(Block { qualifiers, name, span, members, instance }))
    }

    fn function(&mut self, qualifiers: Qualifiers, result: ExprId) -> Outcome<Function> {
        let (name, span) = (self.parser.token().name, self.declarator()?.span);
        self.parser.expect(TokenKind::OpenParen)?;
        let is_void = matches!(self.word(), Some(Word::Type(polyshade_ir::TypeKind::Void)));
        if is_void && self.parser.kind_at(self.parser.at + 1) == TokenKind::CloseParen {
            self.parser.advance();
        }
        let mut parameters = SmallVec::<[_; 4]>::new();
        while if parameters.is_empty() {
            self.parser.kind() != TokenKind::CloseParen
        } else {
            self.parser.eat(TokenKind::Comma)
        } {
            let (qualifiers, ty) = (self.qualifiers()?, self.ty()?);
            let declarator = match self.parser.kind() {
                TokenKind::Identifier => self.declarator()?,
                _ => Declarator { name: None, span: self.parser.ast.span(ty), sizes: None, initializer: None },
            };
            parameters.push(Field { qualifiers, ty, declarator });
        }
        self.parser.expect(TokenKind::CloseParen)?;
        self.attributes()?;
        let (parameters, start) = (List::append(&mut self.syntax.fields, parameters), self.parser.at);
        let body = match self.parser.kind() {
            TokenKind::OpenBrace => Some((parse::nested_statement(self, parse::block)?, self.parser.at - start)),
            _ => None,
        };
        Ok(Function { qualifiers, result, name, span, parameters, body })
    }
}
