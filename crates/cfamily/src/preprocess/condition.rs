//! The expressions of `#if` and `#elif`.

use polyshade_base::{Handle, Name, Span, limits};

use super::{Meaning, Preprocessor, marker};
use crate::ast::BinaryOp;
use crate::literal::{self, Number};
use crate::{Outcome, Token, TokenKind, bail, fail};

/// A 64-bit integer of either sign.
#[derive(Clone, Copy)]
struct Integer {
    bits: u64,
    is_unsigned: bool,
}

impl From<bool> for Integer {
    fn from(truth: bool) -> Self {
        Self { bits: truth.into(), is_unsigned: false }
    }
}

/// Evaluates while it expands, so that `defined` works in the body of a macro too.
struct Condition<'p, 'a> {
    preprocessor: &'p mut Preprocessor<'a>,
    token: Token,
    depth: usize,
}

impl Preprocessor<'_> {
    /// Whether the rest of the line is true.
    pub(super) fn condition(&mut self, directive: Span) -> Outcome<bool> {
        let line = self.line();
        let end = marker(TokenKind::End, Name::new(0), directive);
        self.pending.push(end);
        self.pending.extend(line.iter().rev());
        let mut condition = Condition { preprocessor: self, token: end, depth: 0 };
        condition.advance()?;
        let value = condition.conditional(true)?;
        if condition.token.kind != TokenKind::End {
            return fail(condition.token.span, "expected an operator or the end of the line");
        }
        Ok(value.bits != 0)
    }
}

impl Condition<'_, '_> {
    fn advance(&mut self) -> Outcome<()> {
        loop {
            self.token = self.preprocessor.next()?;
            if self.token.kind != TokenKind::Identifier || !self.preprocessor.expand(&mut self.token)? {
                return Ok(());
            }
        }
    }

    fn expect(&mut self, kind: TokenKind) -> Outcome<()> {
        if self.token.kind != kind {
            bail!(self.token.span, "expected `{}`", kind.spelling());
        }
        self.advance()
    }

    fn nested(&mut self, read: impl FnOnce(&mut Self) -> Outcome<Integer>) -> Outcome<Integer> {
        self.depth += 1;
        if self.depth > limits::EXPRESSION_DEPTH {
            bail!(self.token.span, "this expression nests deeper than the limit of {}", limits::EXPRESSION_DEPTH);
        }
        self.advance()?;
        let value = read(self);
        self.depth -= 1;
        value
    }

    /// Where `is_live` is false the value is not used, so dividing by zero is no error.
    fn conditional(&mut self, is_live: bool) -> Outcome<Integer> {
        let condition = self.binary(1, is_live)?;
        if self.token.kind != TokenKind::Question {
            return Ok(condition);
        }
        let holds = condition.bits != 0;
        let first = self.nested(|this| this.conditional(is_live && holds))?;
        if self.token.kind != TokenKind::Colon {
            return fail(self.token.span, "expected `:`");
        }
        let second = self.nested(|this| this.conditional(is_live && !holds))?;
        Ok(Integer {
            bits: if holds { first.bits } else { second.bits },
            is_unsigned: first.is_unsigned || second.is_unsigned,
        })
    }

    fn binary(&mut self, least: u8, is_live: bool) -> Outcome<Integer> {
        let mut left = self.unary(is_live)?;
        while let Some((op, precedence)) = BinaryOp::of(self.token.kind).filter(|&(_, precedence)| precedence >= least)
        {
            let span = self.token.span;
            let is_decided = matches!((op, left.bits), (BinaryOp::LogicalAnd, 0) | (BinaryOp::LogicalOr, 1..));
            let right = self.nested(|this| this.binary(precedence + 1, is_live && !is_decided))?;
            left = match apply(op, left, right) {
                Some(value) => value,
                None if is_live => return fail(span, "the divisor is zero"),
                None => left,
            };
        }
        Ok(left)
    }

    fn unary(&mut self, is_live: bool) -> Outcome<Integer> {
        let Token { kind, name, span, .. } = self.token;
        let value = match kind {
            TokenKind::Plus | TokenKind::Minus | TokenKind::Tilde | TokenKind::Bang => {
                let operand = self.nested(|this| this.unary(is_live))?;
                return Ok(match kind {
                    TokenKind::Minus => Integer { bits: operand.bits.wrapping_neg(), ..operand },
                    TokenKind::Tilde => Integer { bits: !operand.bits, ..operand },
                    TokenKind::Bang => (operand.bits == 0).into(),
                    _ => operand,
                });
            }
            TokenKind::OpenParen => {
                let value = self.nested(|this| this.conditional(is_live))?;
                return self.expect(TokenKind::CloseParen).map(|()| value);
            }
            TokenKind::Number => match literal::number(&self.preprocessor.names[name]) {
                Ok((Number::Integer(bits), suffix)) if suffix.chars().all(|letter| "uUlL".contains(letter)) => {
                    Integer { bits, is_unsigned: suffix.contains(['u', 'U']) || bits > i64::MAX as u64 }
                }
                _ => return fail(span, "a condition takes only integers"),
            },
            TokenKind::Character => {
                let first = literal::unquote(&self.preprocessor.names[name]).chars().next();
                Integer { bits: first.map_or(0, u64::from), is_unsigned: false }
            }
            TokenKind::Identifier => match &self.preprocessor.names[name] {
                "defined" => self.defined()?.into(),
                "__has_include" => self.has_include()?.into(),
                word => (word == "true").into(),
            },
            _ => return fail(span, "expected a value"),
        };
        self.advance().map(|()| value)
    }

    fn defined(&mut self) -> Outcome<bool> {
        let first = self.preprocessor.next()?;
        let has_parentheses = first.kind == TokenKind::OpenParen;
        let name = if has_parentheses { self.preprocessor.next()? } else { first };
        if name.kind != TokenKind::Identifier
            || has_parentheses && self.preprocessor.next()?.kind != TokenKind::CloseParen
        {
            return fail(name.span, "`defined` takes the name of a macro");
        }
        Ok(self.preprocessor.word(name)?.meaning != Meaning::None)
    }

    fn has_include(&mut self) -> Outcome<bool> {
        let span = self.token.span;
        self.advance()?;
        self.expect(TokenKind::OpenParen)?;
        let mut written = String::new();
        while self.token.kind != TokenKind::CloseParen {
            if self.token.kind == TokenKind::End {
                return fail(span, "expected `)`");
            }
            written += self.token.text(self.preprocessor.names);
            self.token = self.preprocessor.next()?;
        }
        Ok(self.preprocessor.find_file(&written, span)?.is_some())
    }
}

/// Gives `None` for a division by zero.
fn apply(op: BinaryOp, left: Integer, right: Integer) -> Option<Integer> {
    use BinaryOp::*;
    let is_unsigned = left.is_unsigned || right.is_unsigned && !matches!(op, ShiftLeft | ShiftRight);
    let widen = |bits: u64| if is_unsigned { i128::from(bits) } else { i128::from(bits as i64) };
    let (a, b) = (widen(left.bits), widen(right.bits));
    let number = match op {
        Add => a + b,
        Subtract => a - b,
        Multiply => a.wrapping_mul(b),
        Divide => a.checked_div(b)?,
        Remainder => a.checked_rem(b)?,
        ShiftLeft => a << (b & 63),
        ShiftRight => a >> (b & 63),
        BitAnd => a & b,
        BitOr => a | b,
        BitXor => a ^ b,
        Comma => b,
        Less => return Some((a < b).into()),
        LessEqual => return Some((a <= b).into()),
        Greater => return Some((a > b).into()),
        GreaterEqual => return Some((a >= b).into()),
        Equal => return Some((a == b).into()),
        NotEqual => return Some((a != b).into()),
        LogicalAnd => return Some((a != 0 && b != 0).into()),
        LogicalOr => return Some((a != 0 || b != 0).into()),
        LogicalXor => return Some(((a != 0) != (b != 0)).into()),
    };
    Some(Integer { bits: number as u64, is_unsigned })
}
