//! Expressions. WGSL orders only some operators; the others need parentheses to be mixed.

use polyshade_base::{Diagnostic, Span, limits};
use polyshade_ir::Scalar;

use super::Parser;
use crate::syntax::ast::{BinaryOperator, Expression, ExpressionId, ExpressionKind, List, UnaryOperator};
use crate::syntax::token::{Keyword, TokenKind};
use crate::{Outcome, Reported};

/// Groups of operators, loosest first.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
enum Level {
    Logical,
    Bitwise,
    Relational,
    Shift,
    Additive,
    Multiplicative,
}

fn level(operator: BinaryOperator) -> Level {
    use BinaryOperator::*;
    match operator {
        LogicalAnd | LogicalOr => Level::Logical,
        And | Or | Xor => Level::Bitwise,
        Equal | NotEqual | Less | LessEqual | Greater | GreaterEqual => Level::Relational,
        ShiftLeft | ShiftRight => Level::Shift,
        Add | Subtract => Level::Additive,
        Multiply | Divide | Remainder => Level::Multiplicative,
    }
}

/// Whether an operand of `outer` may be an `inner` expression with no parentheses.
fn can_hold(outer: BinaryOperator, inner: BinaryOperator) -> bool {
    match level(outer) {
        Level::Logical => inner == outer || level(inner) >= Level::Relational,
        Level::Bitwise => inner == outer,
        Level::Relational => level(inner) >= Level::Shift,
        Level::Shift => false,
        Level::Additive | Level::Multiplicative => level(inner) >= level(outer),
    }
}

impl Parser<'_> {
    #[inline]
    pub(super) fn expression(&mut self) -> Outcome<ExpressionId> {
        self.operand_of(None)
    }

    /// Parses an expression whose operators all bind tighter than `outer`.
    fn operand_of(&mut self, outer: Option<BinaryOperator>) -> Outcome<ExpressionId> {
        let start = self.token.start;
        self.descend()?;
        let mut left = self.unary()?;
        let mut previous = None;
        while let Some(operator) = self.peek_operator() {
            if outer.is_some_and(|outer| level(operator) <= level(outer)) {
                break;
            }
            if let Some(other) = previous.filter(|&previous| !can_hold(operator, previous)) {
                return Err(self.needs_parentheses(other, operator));
            }
            if let Some(other) = outer.filter(|&outer| !can_hold(outer, operator)) {
                return Err(self.needs_parentheses(other, operator));
            }
            self.take_half_or_whole();
            let right = self.operand_of(Some(operator))?;
            left = self.add(ExpressionKind::Binary(operator, left, right), start);
            previous = Some(operator);
        }
        self.expression_depth -= 1;
        Ok(left)
    }

    #[inline]
    fn peek_operator(&self) -> Option<BinaryOperator> {
        match self.token.kind {
            TokenKind::Operator(operator) => Some(operator),
            // `a--b` subtracts a negation.
            TokenKind::MinusMinus => Some(BinaryOperator::Subtract),
            _ => None,
        }
    }

    /// Takes the current token, or of `--`, the first `-`.
    #[inline]
    fn take_half_or_whole(&mut self) {
        if self.is_at(TokenKind::MinusMinus) {
            self.split_token(BinaryOperator::Subtract);
        } else {
            self.advance();
        }
    }

    fn split_token(&mut self, rest: BinaryOperator) {
        self.token.kind = TokenKind::Operator(rest);
        self.token.start += 1;
        self.token.length -= 1;
    }

    #[cold]
    fn needs_parentheses(&mut self, first: BinaryOperator, second: BinaryOperator) -> Reported {
        let message = format!("mixing `{}` and `{}` needs parentheses", first.symbol(), second.symbol());
        self.error(self.token.span(), message)
    }

    #[inline]
    fn descend(&mut self) -> Outcome {
        self.expression_depth += 1;
        if self.expression_depth > limits::EXPRESSION_DEPTH {
            let message = format!("expressions are limited to {} levels of nesting", limits::EXPRESSION_DEPTH);
            return Err(self.error(self.token.span(), message));
        }
        Ok(())
    }

    #[inline]
    fn add(&mut self, kind: ExpressionKind, start: u32) -> ExpressionId {
        let span = self.span_from(start);
        self.ast.expressions.push(Expression { kind, span })
    }

    pub(super) fn unary(&mut self) -> Outcome<ExpressionId> {
        let start = self.token.start;
        let operator = match self.token.kind {
            TokenKind::Operator(BinaryOperator::Subtract) | TokenKind::MinusMinus => UnaryOperator::Negate,
            TokenKind::Operator(BinaryOperator::Multiply) => UnaryOperator::Dereference,
            TokenKind::Operator(BinaryOperator::And) => UnaryOperator::AddressOf,
            TokenKind::Bang => UnaryOperator::Not,
            TokenKind::Tilde => UnaryOperator::Complement,
            _ => return self.singular(),
        };
        self.take_half_or_whole();
        self.descend()?;
        let operand = self.unary()?;
        self.expression_depth -= 1;
        Ok(self.add(ExpressionKind::Unary(operator, operand), start))
    }

    #[inline(always)]
    fn singular(&mut self) -> Outcome<ExpressionId> {
        let start = self.token.start;
        let mut base = self.primary()?;
        loop {
            let kind = if self.eat(TokenKind::Dot) {
                let member = self.identifier()?;
                ExpressionKind::Member(base, member.name, member.span.start)
            } else if self.eat(TokenKind::BracketOpen) {
                let index = self.expression()?;
                self.expect(TokenKind::BracketClose)?;
                ExpressionKind::Index(base, index)
            } else {
                return Ok(base);
            };
            base = self.add(kind, start);
        }
    }

    #[inline(always)]
    fn primary(&mut self) -> Outcome<ExpressionId> {
        let token = self.token;
        let (scalar, lane) = match token.kind {
            TokenKind::Identifier => {
                let named = self.named()?;
                if !self.eat(TokenKind::ParenOpen) {
                    return Ok(named);
                }
                let arguments = self.arguments(TokenKind::ParenClose)?;
                return Ok(self.add(ExpressionKind::Call(named, arguments), token.start));
            }
            TokenKind::ParenOpen => {
                self.advance();
                let inner = self.expression()?;
                self.expect(TokenKind::ParenClose)?;
                return Ok(inner);
            }
            TokenKind::Number => self.tokens.numbers[token.data as usize],
            TokenKind::Keyword(Keyword::True) => (Scalar::Bool, 1),
            TokenKind::Keyword(Keyword::False) => (Scalar::Bool, 0),
            _ => return Err(self.unexpected("an expression")),
        };
        self.advance();
        Ok(self.ast.expressions.push(Expression { kind: ExpressionKind::Literal(scalar, lane), span: token.span() }))
    }

    /// A name and its template list, which is how types are written too.
    #[inline]
    pub(super) fn named(&mut self) -> Outcome<ExpressionId> {
        let identifier = self.identifier()?;
        let local = self.resolve(identifier);
        if !self.is_at(TokenKind::TemplateOpen) {
            let kind = local.map_or(ExpressionKind::Named(identifier.name, List::EMPTY), ExpressionKind::Local);
            return Ok(self.ast.expressions.push(Expression { kind, span: identifier.span }));
        }
        if let Some(local) = local {
            return Err(self.local_with_template(identifier.span, self.ast.locals[local].span));
        }
        let template = self.template_list()?;
        Ok(self.add(ExpressionKind::Named(identifier.name, template), identifier.span.start))
    }

    #[cold]
    fn local_with_template(&mut self, span: Span, declared: Span) -> Reported {
        let error = Diagnostic::error(span, "a local name takes no template arguments").note(declared, "declared here");
        self.report(error.help("`a < b` followed by `>` starts a template list; put a comparison in parentheses"))
    }

    pub(super) fn template_list(&mut self) -> Outcome<List<ExpressionId>> {
        if !self.eat(TokenKind::TemplateOpen) {
            return Ok(List::EMPTY);
        }
        if self.is_at(TokenKind::TemplateClose) {
            return Err(self.unexpected("a template argument"));
        }
        self.arguments(TokenKind::TemplateClose)
    }

    pub(super) fn arguments(&mut self, close: TokenKind) -> Outcome<List<ExpressionId>> {
        let mark = self.ast.arguments.open();
        let parsed = self.separated(close, |parser| parser.expression().map(|next| parser.ast.arguments.push(next)));
        let list = self.ast.arguments.close(mark);
        parsed.map(|()| list)
    }
}
