//! Statements.

use polyshade_base::limits;

use super::Parser;
use crate::syntax::ast::{
    BinaryOperator, Branch, Clause, DeclarationKind, ExpressionKind, List, Statement, StatementKind,
};
use crate::syntax::token::{Keyword, TokenKind};
use crate::{Outcome, Reported};

type Block = List<Statement>;

impl Parser<'_> {
    /// A compound statement with its attributes and its own scope.
    fn block(&mut self) -> Outcome<Block> {
        self.scoped(|parser| parser.filtered(Self::braced_statements))
    }

    pub(super) fn braced_statements(&mut self) -> Outcome<Block> {
        self.braced(|_| Ok(()))
    }

    /// Parses `{`, statements, whatever `ending` takes, and `}`.
    fn braced(&mut self, ending: impl FnOnce(&mut Self) -> Outcome) -> Outcome<Block> {
        if self.statement_depth >= limits::STATEMENT_DEPTH {
            let message = format!("statements are limited to {} levels of nesting", limits::STATEMENT_DEPTH);
            return Err(self.error(self.token.span(), message));
        }
        self.expect(TokenKind::BraceOpen)?;
        self.statement_depth += 1;
        let mark = self.ast.statements.open();
        let parsed = self.statements().and_then(|()| ending(self));
        let block = self.ast.statements.close(mark);
        self.statement_depth -= 1;
        parsed?;
        let message = match self.token.kind {
            TokenKind::Keyword(Keyword::Continuing) => "`continuing` stands only at the end of a `loop`",
            _ if self.is_at_break_if() => "`break if` stands only at the end of a `continuing` block",
            _ => return self.expect(TokenKind::BraceClose).map(|_| block),
        };
        Err(self.error(self.token.span(), message))
    }

    /// Parses statements up to whatever can end a block.
    fn statements(&mut self) -> Outcome {
        loop {
            match self.token.kind {
                TokenKind::BraceClose | TokenKind::End | TokenKind::Keyword(Keyword::Continuing) => return Ok(()),
                TokenKind::Keyword(Keyword::Fn | Keyword::Struct) if self.starts_item() => return Ok(()),
                TokenKind::Keyword(Keyword::Break) if self.is_at_break_if() => return Ok(()),
                TokenKind::Semicolon => {
                    self.advance();
                }
                _ => {
                    let first = self.at;
                    if self.push_statement(Self::statement).is_err() {
                        self.recover(first);
                        // One unclosed block is one mistake, however many are open around it.
                        if self.is_at(TokenKind::End) || self.starts_item() || self.diagnostics.is_full() {
                            return Err(Reported);
                        }
                    }
                }
            }
        }
    }

    fn is_at_break_if(&self) -> bool {
        self.is_at(TokenKind::Keyword(Keyword::Break))
            && self.tokens.list[self.at + 1].kind == TokenKind::Keyword(Keyword::If)
    }

    #[inline]
    fn push_statement(&mut self, parse: impl FnOnce(&mut Self) -> Outcome<StatementKind>) -> Outcome {
        let start = self.token.start;
        let kind = parse(self)?;
        let span = self.span_from(start);
        self.ast.statements.push(Statement { kind, span });
        Ok(())
    }

    #[inline]
    fn statement(&mut self) -> Outcome<StatementKind> {
        let kind = match self.token.kind {
            TokenKind::At
            | TokenKind::BraceOpen
            | TokenKind::Keyword(Keyword::If | Keyword::Switch | Keyword::Loop | Keyword::For | Keyword::While) => {
                return self.filtered(Self::compound_statement);
            }
            TokenKind::Keyword(
                keyword @ (Keyword::Return
                | Keyword::Break
                | Keyword::Continue
                | Keyword::Discard
                | Keyword::ConstAssert),
            ) => {
                self.advance();
                match keyword {
                    Keyword::Return if self.is_at(TokenKind::Semicolon) => StatementKind::Return(None),
                    Keyword::Return => StatementKind::Return(Some(self.expression()?)),
                    Keyword::Break => StatementKind::Break,
                    Keyword::Continue => StatementKind::Continue,
                    Keyword::Discard => StatementKind::Discard,
                    _ => StatementKind::Assert(self.expression()?),
                }
            }
            _ => self.declaration_or_update()?,
        };
        self.end_with_semicolon().map(|()| kind)
    }

    fn declaration_or_update(&mut self) -> Outcome<StatementKind> {
        let kind = match self.token.kind {
            TokenKind::Keyword(Keyword::Let) => DeclarationKind::Let,
            TokenKind::Keyword(Keyword::Var) => DeclarationKind::Var,
            TokenKind::Keyword(Keyword::Const) => DeclarationKind::Const,
            TokenKind::Keyword(Keyword::Override) => {
                return Err(self.error(self.token.span(), "`override` is only for module scope"));
            }
            _ => return self.update(),
        };
        let mut name = None;
        let declaration = self.declaration(kind, &mut name)?;
        Ok(StatementKind::Declare(self.declare(name.ok_or(Reported)?), declaration))
    }

    /// An assignment, an increment, a decrement or a call.
    fn update(&mut self) -> Outcome<StatementKind> {
        use BinaryOperator::{Add, And, Multiply, Subtract};
        let first = self.token.kind;
        match first {
            TokenKind::Underscore => {
                self.advance();
                self.expect(TokenKind::Equals)?;
                return Ok(StatementKind::Phony(self.expression()?));
            }
            TokenKind::Identifier | TokenKind::ParenOpen | TokenKind::Operator(Multiply | And) => {}
            _ => return Err(self.unexpected("a statement")),
        }
        let target = self.unary()?;
        let is_call = matches!(self.ast.expressions[target].kind, ExpressionKind::Call(..));
        let operator = match self.token.kind {
            TokenKind::Equals => None,
            TokenKind::Compound(operator) => Some(operator),
            TokenKind::PlusPlus | TokenKind::MinusMinus => {
                let operator = if self.advance().kind == TokenKind::PlusPlus { Add } else { Subtract };
                return Ok(StatementKind::Step(target, operator));
            }
            _ if is_call && first == TokenKind::Identifier => return Ok(StatementKind::Call(target)),
            _ => return Err(self.unexpected("an assignment or a call")),
        };
        self.advance();
        Ok(StatementKind::Assign(target, operator, self.expression()?))
    }

    fn compound_statement(&mut self) -> Outcome<StatementKind> {
        match self.token.kind {
            TokenKind::BraceOpen => self.block().map(StatementKind::Block),
            TokenKind::Keyword(Keyword::If) => self.if_statement(),
            TokenKind::Keyword(Keyword::Switch) => self.switch_statement(),
            TokenKind::Keyword(Keyword::Loop) => self.scoped(Self::loop_statement),
            TokenKind::Keyword(Keyword::For) => self.scoped(Self::for_statement),
            TokenKind::Keyword(Keyword::While) => {
                self.advance();
                let condition = Some(self.expression()?);
                Ok(StatementKind::Loop { condition, body: self.block()?, continuing: List::EMPTY })
            }
            _ => Err(self.unexpected("a block or control flow after the attribute")),
        }
    }

    fn if_statement(&mut self) -> Outcome<StatementKind> {
        let mark = self.ast.branches.open();
        let otherwise = self.branches();
        let branches = self.ast.branches.close(mark);
        Ok(StatementKind::If(branches, otherwise?))
    }

    /// Parses a chain of `if` and `else if`, and returns the last `else`.
    fn branches(&mut self) -> Outcome<Block> {
        while self.eat_keyword(Keyword::If) {
            let branch = Branch { condition: self.expression()?, body: self.block()? };
            self.ast.branches.push(branch);
            if !self.eat_keyword(Keyword::Else) {
                return Ok(List::EMPTY);
            }
        }
        self.block()
    }

    fn switch_statement(&mut self) -> Outcome<StatementKind> {
        self.advance();
        let selector = self.expression()?;
        let mark = self.ast.clauses.open();
        let parsed = self.filtered(|parser| {
            parser.expect(TokenKind::BraceOpen)?;
            while !parser.eat(TokenKind::BraceClose) {
                let clause = parser.clause()?;
                parser.ast.clauses.push(clause);
            }
            Ok(())
        });
        let clauses = self.ast.clauses.close(mark);
        parsed.map(|()| StatementKind::Switch(selector, clauses))
    }

    fn clause(&mut self) -> Outcome<Clause> {
        const DEFAULT: TokenKind = TokenKind::Keyword(Keyword::Default);
        let (mark, mut default) = (self.ast.arguments.open(), None);
        if self.is_at(DEFAULT) {
            default = Some(self.advance().span());
        } else if self.eat_keyword(Keyword::Case) {
            loop {
                if !self.is_at(DEFAULT) {
                    let selector = self.expression()?;
                    self.ast.arguments.push(selector);
                } else if default.replace(self.advance().span()).is_some() {
                    self.error(default.unwrap_or_default(), "a `switch` has only one `default`");
                }
                if !self.eat(TokenKind::Comma)
                    || matches!(self.token.kind, TokenKind::Colon | TokenKind::BraceOpen | TokenKind::At)
                {
                    break;
                }
            }
        } else {
            return Err(self.unexpected("`case`, `default` or `}`"));
        }
        let selectors = self.ast.arguments.close(mark);
        self.eat(TokenKind::Colon);
        Ok(Clause { selectors, default, body: self.block()? })
    }

    fn loop_statement(&mut self) -> Outcome<StatementKind> {
        self.advance();
        let mut continuing = List::EMPTY;
        let body = self.filtered(|parser| {
            parser.braced(|parser| {
                if parser.eat_keyword(Keyword::Continuing) {
                    continuing = parser.scoped(|parser| parser.filtered(|parser| parser.braced(Self::break_if)))?;
                }
                Ok(())
            })
        })?;
        Ok(StatementKind::Loop { condition: None, body, continuing })
    }

    fn break_if(&mut self) -> Outcome {
        if !self.is_at_break_if() {
            return Ok(());
        }
        self.push_statement(|parser| {
            parser.advance();
            parser.advance();
            let condition = parser.expression()?;
            parser.expect(TokenKind::Semicolon).map(|_| StatementKind::BreakIf(condition))
        })
    }

    fn for_statement(&mut self) -> Outcome<StatementKind> {
        let start = self.advance().start;
        self.expect(TokenKind::ParenOpen)?;
        self.collect(|parser| {
            if !parser.is_at(TokenKind::Semicolon) {
                parser.push_statement(Self::declaration_or_update)?;
            }
            parser.expect(TokenKind::Semicolon)?;
            let condition = if parser.is_at(TokenKind::Semicolon) { None } else { Some(parser.expression()?) };
            parser.expect(TokenKind::Semicolon)?;
            let continuing = if parser.is_at(TokenKind::ParenClose) {
                List::EMPTY
            } else {
                parser.collect(|parser| parser.push_statement(Self::update))?
            };
            parser.expect(TokenKind::ParenClose)?;
            let kind = StatementKind::Loop { condition, body: parser.block()?, continuing };
            let span = parser.span_from(start);
            parser.ast.statements.push(Statement { kind, span });
            Ok(())
        })
        .map(StatementKind::Block)
    }

    /// The statements that `parse` pushes.
    fn collect(&mut self, parse: impl FnOnce(&mut Self) -> Outcome) -> Outcome<Block> {
        let mark = self.ast.statements.open();
        let parsed = parse(self);
        let block = self.ast.statements.close(mark);
        parsed.map(|()| block)
    }
}
