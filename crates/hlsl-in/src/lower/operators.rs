//! Unary and binary operators.

use polyshade_base::Span;
use polyshade_cfamily::ast::{BinaryOp, ExprId, UnaryOp};
use polyshade_cfamily::lower::{Fold, short_circuit};
use polyshade_cfamily::{Failure, Outcome, bail};
use polyshade_ir::{Flags, Op, Type, Value};
use smallvec::SmallVec;

use super::call::Arg;
use super::{Lowerer, Operand};
use crate::Version;
use crate::types::{Base, Ty};

/// The shape in which two numeric operands meet: one component widens, and the larger of two is cut.
#[inline]
pub fn common_shape(a: Ty, b: Ty) -> Option<Ty> {
    Some(if b.is_scalar() || b.lanes() == 1 && !a.is_scalar() {
        a
    } else if a.lanes() == 1 {
        b
    } else if a.is_matrix() && b.is_matrix() {
        Ty::matrix(a.base(), a.rows().min(b.rows()), a.columns().min(b.columns()))
    } else if a.lanes() == b.lanes() || !a.has_rows() && !b.has_rows() {
        if b.lanes() < a.lanes() { b } else { a }
    } else {
        return None;
    })
}

impl Lowerer<'_> {
    pub(super) fn unary(&mut self, op: UnaryOp, operand: ExprId, span: Span) -> Outcome<Operand> {
        let operand = self.expr(operand)?;
        self.builder.span = span;
        let from = self.types.decayed(operand.ty);
        if self.types.record(from).is_some() {
            return self.call_operator(op.spelling(), operand, &[], span);
        }
        if !from.is_numeric() || op == UnaryOp::BitNot && from.base().is_float() {
            bail!(span, "`{}` cannot be applied to `{}`", op.spelling(), self.show(from));
        }
        let ty = from.with_base(match op {
            UnaryOp::LogicalNot => Base::Bool,
            _ if from.base() == Base::Bool => Base::Int,
            _ => from.base(),
        });
        let value = self.load(operand)?;
        let value = self.convert_numeric(value, from, ty);
        Ok(match op {
            UnaryOp::Plus => Operand::value(ty, value),
            UnaryOp::Negate => self.componentwise(Op::Neg, ty, &[value]),
            UnaryOp::LogicalNot | UnaryOp::BitNot => self.componentwise(Op::Not, ty, &[value]),
        })
    }

    pub(super) fn binary_chain(&mut self, expr: ExprId) -> Outcome<Operand> {
        let mut spine = SmallVec::<[_; 8]>::new();
        let first = self.ast.left_spine(expr, &mut spine);
        let mut left = self.expr(first)?;
        for &(whole, op, right) in spine.iter().rev() {
            let span = self.ast.span(whole);
            left = match op {
                BinaryOp::Comma => self.expr(right)?,
                _ if self.types.record(left.ty).is_some() => {
                    let argument = Arg::new(self.expr(right)?, self.ast.span(right));
                    self.call_operator(op.spelling(), left, &[argument], span)?
                }
                BinaryOp::LogicalAnd | BinaryOp::LogicalOr if self.options.version >= Version::V2021 => {
                    self.logical(op, left, right, span)?
                }
                _ => {
                    let (left, right) = (self.loaded(left)?, self.expr(right)?);
                    self.builder.span = span;
                    self.binary(op, left, right, span)?
                }
            };
            if let Some(types) = &mut self.expr_types {
                types.insert(whole, left.ty);
            }
        }
        Ok(left)
    }

    /// `&&` or `||`, as HLSL 2021 has them.
    fn logical(&mut self, op: BinaryOp, left: Operand, right: ExprId, span: Span) -> Outcome<Operand> {
        let is_or = op == BinaryOp::LogicalOr;
        let truth = |this: &mut Self, operand: Operand| {
            if operand.ty.is_numeric() && operand.ty.lanes() > 1 {
                let failure =
                    Failure::new(span, format!("`{}` takes scalars, not `{}`", op.spelling(), this.show(operand.ty)));
                return Err(failure.help("`and` and `or` take vectors, as the operators do with `--hlsl-version 2018`"));
            }
            this.converted(operand, Ty::BOOL, span)
        };
        let (left, node) = (truth(self, left)?, &self.ast.exprs[right]);
        let right = |this: &mut Self| this.expr(right).and_then(|operand| truth(this, operand));
        let value = if node.may_write || node.may_fault || left.as_constant().is_some() {
            short_circuit(self, is_or, left, right)?
        } else {
            let right = right(self)?;
            self.builder.folded(if is_or { Op::Or } else { Op::And }, Type::BOOL, &[left, right])
        };
        Ok(Operand::value(Ty::BOOL, value))
    }

    /// Applies an operator to numeric operands.
    pub(super) fn binary(&mut self, op: BinaryOp, left: Operand, right: Operand, span: Span) -> Outcome<Operand> {
        use BinaryOp::*;
        let (a, b) = (self.types.decayed(left.ty), self.types.decayed(right.ty));
        let is_bitwise = matches!(op, BitAnd | BitOr | BitXor | ShiftLeft | ShiftRight);
        let widest = a.base().combined(b.base());
        let shape = common_shape(a, b)
            .filter(|_| a.is_numeric() && b.is_numeric() && !(is_bitwise && widest.is_float()) && op != LogicalXor);
        let Some(shape) = shape else {
            bail!(
                span,
                "`{}` cannot be applied to `{}` and `{}`",
                op.spelling(),
                self.show(left.ty),
                self.show(right.ty)
            );
        };
        if a.lanes().max(b.lanes()) > shape.lanes() {
            self.warn(span, format!("`{}` and `{}` are truncated to one size", self.show(a), self.show(b)));
        }
        let (left, right) = (self.load(left)?, self.load(right)?);
        let is_shift = matches!(op, ShiftLeft | ShiftRight);
        let base = match (op, if is_shift { a.base() } else { widest }) {
            (LogicalAnd | LogicalOr, _) | (Equal | NotEqual, Base::Bool) => Base::Bool,
            (_, Base::Bool) => Base::Int,
            (ShiftLeft | ShiftRight, Base::LiteralInt)
                if b.base() == Base::Uint && self.fitting(Base::LiteralInt, &[left]) != Base::Int64 =>
            {
                Base::Uint
            }
            (_, base) => base,
        };
        let ty = shape.with_base(self.held_as(base, shape, &[left, right]));
        // A float that comes of literals alone still gives way to the next type that it meets.
        let result = if base == Base::LiteralFloat && !shape.has_rows() { shape.with_base(base) } else { ty };
        if op == Multiply && ty.base().is_float() && (a.lanes() == 1) != (b.lanes() == 1) {
            let ((many, many_ty), (one, one_ty)) =
                if b.lanes() == 1 { ((left, a), (right, b)) } else { ((right, b), (left, a)) };
            let operands = [self.convert_numeric(many, many_ty, ty), self.convert_numeric(one, one_ty, ty.component())];
            return Ok(Operand { ty: result, ..self.componentwise(Op::Scale, ty, &operands) });
        }
        let operands = [self.convert_numeric(left, a, ty), self.convert_numeric(right, b, ty)];
        let (op, is_test) = match op {
            Add => (Op::Add, false),
            Subtract => (Op::Sub, false),
            Multiply => (Op::Mul, false),
            Divide => (Op::Div, false),
            Remainder => (Op::Rem, false),
            ShiftLeft => (Op::ShiftLeftMasked, false),
            ShiftRight => (Op::ShiftRightMasked, false),
            BitAnd | LogicalAnd => (Op::And, false),
            BitOr | LogicalOr => (Op::Or, false),
            BitXor => (Op::Xor, false),
            NotEqual | LogicalXor | Comma => (Op::NotEqual, true),
            Equal => (Op::Equal, true),
            Less => (Op::Less, true),
            LessEqual => (Op::LessEqual, true),
            Greater => (Op::Greater, true),
            GreaterEqual => (Op::GreaterEqual, true),
        };
        Ok(match is_test {
            true => self.componentwise(op, ty.with_base(Base::Bool), &operands),
            false => Operand { ty: result, ..self.componentwise(op, ty, &operands) },
        })
    }

    /// The scalar in which an operation on `values` is done: a literal's only if the result is a constant.
    #[inline]
    pub(super) fn held_as(&self, base: Base, shape: Ty, values: &[Value]) -> Base {
        if !base.is_literal() || !shape.has_rows() && values.iter().all(|value| value.as_constant().is_some()) {
            return base;
        }
        self.fitting(base, values)
    }

    /// The first concrete scalar for a literal's that holds the constants among `values`.
    pub(super) fn fitting(&self, base: Base, values: &[Value]) -> Base {
        let numbers = || values.iter().filter_map(|&value| self.builder.module.integer(value));
        match base {
            Base::LiteralInt if numbers().all(|number| i32::try_from(number).is_ok()) => Base::Int,
            Base::LiteralInt if numbers().all(|number| u32::try_from(number).is_ok()) => Base::Uint,
            Base::LiteralInt => Base::Int64,
            _ => base.concrete(),
        }
    }

    /// `operand` with a literal's type made concrete.
    #[inline]
    pub(super) fn concrete(&mut self, operand: Operand) -> Outcome<Operand> {
        if !operand.ty.is_numeric() || !operand.ty.base().is_literal() {
            return Ok(operand);
        }
        let value = self.load(operand)?;
        let ty = operand.ty.with_base(self.fitting(operand.ty.base(), &[value]));
        Ok(Operand::value(ty, self.convert_numeric(value, operand.ty, ty)))
    }

    /// Applies an operation whose result is `ty`, row by row where the IR has none for matrices.
    #[inline]
    pub(super) fn componentwise(&mut self, op: Op, ty: Ty, operands: &[Value]) -> Operand {
        let is_whole = !ty.has_rows()
            || ty.base().is_float() && matches!(op, Op::Neg | Op::Add | Op::Sub | Op::Mul | Op::Div | Op::Scale);
        if !is_whole {
            return self.by_rows(op, ty, operands);
        }
        let is_held = ty.base().is_literal() && operands.iter().any(|operand| operand.as_constant().is_none());
        let lowered = self.numeric(if is_held { ty.concrete() } else { ty });
        let value = self.builder.folded(op, lowered, operands);
        if ty.base().is_relaxed() && value.payload() + 1 == self.builder.draft.code.len() {
            self.builder.flag(value, Flags::RELAXED);
        }
        Operand::value(ty, value)
    }

    fn by_rows(&mut self, op: Op, ty: Ty, operands: &[Value]) -> Operand {
        self.map_rows(ty, operands, |this, rows| this.componentwise(op, ty.row(), rows).as_value().unwrap_or_default())
    }

    /// The `ty` that `row` makes of `operands`, or if they are matrices, of each of their rows. Other operands, such as
    /// a lane's number, are given whole each time.
    pub(super) fn map_rows(
        &mut self,
        ty: Ty,
        operands: &[Value],
        mut row: impl FnMut(&mut Self, &[Value]) -> Value,
    ) -> Operand {
        if !ty.has_rows() {
            return Operand::value(ty, row(self, operands));
        }
        let mut rows = SmallVec::<[Value; 4]>::new();
        for index in 0..ty.rows() {
            let mut part = |&operand: &Value| match self.builder.type_of(operand) {
                whole if whole.is_scalar() || whole == Type::VOID => operand,
                _ => self.builder.part(operand, index),
            };
            let parts: SmallVec<[Value; 3]> = operands.iter().map(&mut part).collect();
            rows.push(row(self, &parts));
        }
        let lowered = self.numeric(ty);
        Operand::value(ty, self.builder.folded(Op::Construct, lowered, &rows))
    }
}
