//! Expressions, by precedence climbing.

use super::{Grammar, nested};
use crate::ast::{BinaryOp, Expr, ExprId, List, UnaryOp};
use crate::{Outcome, TokenKind, literal};

/// Parses an expression, commas and all.
pub fn expression<'a>(grammar: &mut impl Grammar<'a>) -> Outcome<ExprId> {
    let mut left = assignment(grammar)?;
    while grammar.parser().eat(TokenKind::Comma) {
        let right = assignment(grammar)?;
        left = extend(grammar, left, Expr::Binary(BinaryOp::Comma, left, right));
    }
    Ok(left)
}

/// Adds an expression that starts where `first` does.
#[inline(always)]
fn extend<'a>(grammar: &mut impl Grammar<'a>, first: ExprId, expr: Expr) -> ExprId {
    let parser = grammar.parser();
    parser.push(expr, parser.ast.span(first))
}

/// Parses an expression that stops at a comma.
pub fn assignment<'a>(grammar: &mut impl Grammar<'a>) -> Outcome<ExprId> {
    // Most arguments and indices are one token, which need not pass through each level of precedence.
    let parser = grammar.parser();
    if matches!(parser.kind(), TokenKind::Identifier | TokenKind::Number)
        && matches!(
            parser.kind_at(parser.at + 1),
            TokenKind::Comma | TokenKind::CloseParen | TokenKind::CloseBracket | TokenKind::Semicolon
        )
    {
        return primary(grammar);
    }
    let place = conditional(grammar)?;
    let kind = grammar.parser().kind();
    let op = BinaryOp::of_assignment(kind);
    if op.is_none() && kind != TokenKind::Equal {
        return Ok(place);
    }
    grammar.parser().advance();
    let value = nested(grammar, assignment)?;
    Ok(extend(grammar, place, Expr::Assign(op, place, value)))
}

/// Parses an expression that stops at a comma or an assignment.
#[inline]
pub fn conditional<'a>(grammar: &mut impl Grammar<'a>) -> Outcome<ExprId> {
    let condition = binary(grammar, 1)?;
    if !grammar.parser().eat(TokenKind::Question) {
        return Ok(condition);
    }
    let first = nested(grammar, expression)?;
    grammar.parser().expect(TokenKind::Colon)?;
    let second = nested(grammar, assignment)?;
    Ok(extend(grammar, condition, Expr::Conditional(condition, first, second)))
}

/// Parses operands joined by operators that bind at least as tightly as `least`.
pub fn binary<'a>(grammar: &mut impl Grammar<'a>, least: u8) -> Outcome<ExprId> {
    let mut left = unary(grammar)?;
    loop {
        let parser = grammar.parser();
        let Some((op, precedence)) = BinaryOp::of(parser.kind()) else { return Ok(left) };
        if precedence < least || parser.in_angles && matches!(op, BinaryOp::Greater | BinaryOp::ShiftRight) {
            return Ok(left);
        }
        parser.advance();
        let right = nested(grammar, |grammar| binary(grammar, precedence + 1))?;
        left = extend(grammar, left, Expr::Binary(op, left, right));
    }
}

/// Parses one operand with its prefix and postfix operators.
pub fn unary<'a>(grammar: &mut impl Grammar<'a>) -> Outcome<ExprId> {
    let token = grammar.parser().token();
    let op = match token.kind {
        TokenKind::Plus | TokenKind::PlusPlus => UnaryOp::Plus,
        TokenKind::Minus | TokenKind::MinusMinus => UnaryOp::Negate,
        TokenKind::Bang => UnaryOp::LogicalNot,
        TokenKind::Tilde => UnaryOp::BitNot,
        kind => {
            if kind == TokenKind::OpenParen
                && let Some(cast) = grammar.cast()?
            {
                return Ok(cast);
            }
            let operand = primary(grammar)?;
            return postfix(grammar, operand);
        }
    };
    grammar.parser().advance();
    let operand = nested(grammar, unary)?;
    let expr = step(token.kind, false, operand).unwrap_or(Expr::Unary(op, operand));
    Ok(grammar.parser().push(expr, token.span))
}

fn step(kind: TokenKind, is_postfix: bool, place: ExprId) -> Option<Expr> {
    match kind {
        TokenKind::PlusPlus => Some(Expr::Step { op: BinaryOp::Add, is_postfix, place }),
        TokenKind::MinusMinus => Some(Expr::Step { op: BinaryOp::Subtract, is_postfix, place }),
        _ => None,
    }
}

/// Parses the members, indices, calls and steps that follow `base`.
#[inline]
pub fn postfix<'a>(grammar: &mut impl Grammar<'a>, mut base: ExprId) -> Outcome<ExprId> {
    use TokenKind::{CloseBracket, Dot, MinusMinus, OpenBracket, OpenParen, PlusPlus};
    let continues = |kind| matches!(kind, Dot | OpenBracket | OpenParen | PlusPlus | MinusMinus);
    if !continues(grammar.parser().kind()) {
        return Ok(base);
    }
    // Each link is a level, since whoever walks the tree recurses into the base.
    nested(grammar, |grammar| {
        loop {
            let kind = grammar.parser().advance().kind;
            base = match step(kind, true, base) {
                Some(step) => extend(grammar, base, step),
                None if kind == Dot => grammar.member(base)?,
                None if kind == OpenParen => {
                    let arguments = arguments(grammar)?;
                    extend(grammar, base, Expr::Call(base, arguments))
                }
                None if grammar.parser().eat(CloseBracket) => extend(grammar, base, Expr::Unsized(base)),
                None => {
                    let index = enclosed(grammar, CloseBracket, expression)?;
                    extend(grammar, base, Expr::Index(base, index))
                }
            };
            if !continues(grammar.parser().kind()) {
                return Ok(base);
            }
            grammar.parser().deepen()?;
        }
    })
}

/// Parses what lies before the closing bracket `close`, where `>` is an operator again.
#[inline]
fn enclosed<'a, G: Grammar<'a>, T>(
    grammar: &mut G,
    close: TokenKind,
    parse: impl FnOnce(&mut G) -> Outcome<T>,
) -> Outcome<T> {
    let in_angles = std::mem::take(&mut grammar.parser().in_angles);
    let contents = parse(grammar)?;
    grammar.parser().in_angles = in_angles;
    grammar.parser().expect(close).map(|()| contents)
}

/// Parses arguments after their `(`, and the `)`.
pub fn arguments<'a>(grammar: &mut impl Grammar<'a>) -> Outcome<List<ExprId>> {
    items(grammar, TokenKind::CloseParen, assignment)
}

/// Parses the value of a variable: an expression, or a list in braces.
pub fn initializer<'a>(grammar: &mut impl Grammar<'a>) -> Outcome<ExprId> {
    let start = grammar.parser().span();
    if !grammar.parser().eat(TokenKind::OpenBrace) {
        return assignment(grammar);
    }
    let items = nested(grammar, |grammar| items(grammar, TokenKind::CloseBrace, initializer))?;
    Ok(grammar.parser().push(Expr::Initializers(items), start))
}

#[inline]
fn items<'a, G: Grammar<'a>>(
    grammar: &mut G,
    close: TokenKind,
    item: impl Fn(&mut G) -> Outcome<ExprId>,
) -> Outcome<List<ExprId>> {
    let floor = grammar.parser().open_exprs.len();
    enclosed(grammar, close, |grammar| {
        let mut goes_on = grammar.parser().kind() != close;
        while goes_on {
            let item = item(grammar)?;
            let parser = grammar.parser();
            parser.open_exprs.push(item);
            goes_on = parser.eat(TokenKind::Comma) && (close, parser.kind()) != (TokenKind::CloseBrace, close);
        }
        Ok(())
    })?;
    let parser = grammar.parser();
    Ok(List::append(&mut parser.ast.expr_lists, parser.open_exprs.drain(floor..)))
}

#[inline]
fn primary<'a>(grammar: &mut impl Grammar<'a>) -> Outcome<ExprId> {
    let parser = grammar.parser();
    let token = parser.token();
    let expr = match token.kind {
        TokenKind::Identifier | TokenKind::ColonColon => return grammar.name(),
        TokenKind::OpenParen => {
            parser.advance();
            return nested(grammar, |grammar| enclosed(grammar, TokenKind::CloseParen, expression));
        }
        TokenKind::Number => Expr::Number(token.name),
        TokenKind::True | TokenKind::False => Expr::Bool(token.kind == TokenKind::True),
        TokenKind::Character => {
            Expr::Character(literal::unquote(&parser.names[token.name]).chars().next().unwrap_or('\0'))
        }
        TokenKind::String => {
            let mut contents = literal::unquote(&parser.names[token.name]);
            while parser.kind_at(parser.at + 1) == TokenKind::String {
                parser.advance();
                contents += &literal::unquote(&parser.names[parser.token().name]);
            }
            Expr::String(parser.names.intern(&contents))
        }
        _ => return Err(parser.expected("an expression")),
    };
    parser.advance();
    Ok(parser.push(expr, token.span))
}
