//! Unary and binary operators.

use polyshade_base::{Diagnostic, Span, limits};
use polyshade_ir::{Op, Scalar, Space, Type, Value};

use crate::check::types::{concrete, unify};
use crate::check::{Category, Checker, Operand};
use crate::syntax::ast::{BinaryOperator, ExpressionId, ExpressionKind, UnaryOperator};
use crate::{Outcome, Reported};

impl Checker<'_> {
    #[inline(never)]
    pub(super) fn unary(&mut self, operator: UnaryOperator, inner: ExpressionId, at: ExpressionId) -> Outcome<Operand> {
        let operand = self.expression(inner)?;
        if operator == UnaryOperator::AddressOf {
            return self.address_of(operand, at);
        }
        let operand = self.load(operand)?;
        let op = match (operator, operand.ty.scalar().filter(|_| !operand.ty.is_matrix())) {
            (UnaryOperator::Dereference, _) if self.ir.module.types.as_pointer(operand.ty).is_some() => {
                return Ok(Operand { at, category: Category::Reference, ..operand });
            }
            (UnaryOperator::Negate, Some(scalar)) if scalar.is_signed() || scalar.is_float() => Op::Neg,
            (UnaryOperator::Not, Some(Scalar::Bool)) => Op::Not,
            (UnaryOperator::Complement, Some(scalar)) if scalar.is_integer() => Op::Not,
            _ => {
                let message = format!("cannot apply `{}` to `{}`", operator.symbol(), self.spell(operand.ty));
                return self.error_at(at, message);
            }
        };
        self.apply(op, operand.ty, &[operand.value], at)
    }

    fn address_of(&mut self, operand: Operand, at: ExpressionId) -> Outcome<Operand> {
        let what = match operand.category {
            Category::Value => "a value; only a variable or a part of one has an address",
            Category::Component => "a vector's component",
            Category::Reference if self.ir.pointer_of(operand.value).space == Space::Handle => "a texture or sampler",
            Category::Reference => return Ok(Operand::new(operand.value, operand.ty, at)),
        };
        self.error_at(at, format!("cannot take the address of {what}"))
    }

    /// Evaluates `a + b + c + …` from the left, in a loop.
    #[inline(never)]
    pub(super) fn operator_chain(&mut self, last: ExpressionId) -> Outcome<Operand> {
        let (mark, mut first) = (self.spine.len(), last);
        while let ExpressionKind::Binary(_, left, _) = self.ast.expressions[first].kind {
            self.spine.push(first);
            first = left;
        }
        let mut result = self.value(first);
        while self.spine.len() > mark
            && let Some(at) = self.spine.pop()
            && let ExpressionKind::Binary(operator, _, right) = self.ast.expressions[at].kind
        {
            result = match (result, operator) {
                (Ok(left), BinaryOperator::LogicalAnd) => self.short_circuit(Op::And, left, right, at),
                (Ok(left), BinaryOperator::LogicalOr) => self.short_circuit(Op::Or, left, right, at),
                (Ok(left), _) => self.value(right).and_then(|right| self.binary(operator, left, right, at)),
                (Err(reported), _) => self.value(right).and(Err(reported)),
            };
            if let Ok(operand) = result {
                self.record_type(at, operand.ty);
            }
        }
        result
    }

    #[inline(never)]
    fn short_circuit(&mut self, op: Op, left: Operand, right: ExpressionId, at: ExpressionId) -> Outcome<Operand> {
        let left = self.convert(left, Type::BOOL);
        let condition = left.map_or_else(|_| self.ir.bool(op == Op::And), |left| left.value);
        let (start, uses, outer) = (self.ir.draft.code.len(), self.body.static_uses.len(), self.is_unevaluated);
        self.is_unevaluated |= self.ir.module.integer(condition) == Some((op == Op::Or).into());
        let region = self.open_region(Op::If, condition, self.span(at))?;
        let skipped = self.ir.bool(op == Op::Or);
        if op == Op::Or {
            self.ir.statement(Op::Break, &[region, skipped]);
            self.ir.statement(Op::Else, &[]);
        }
        let inner_start = self.ir.draft.code.len();
        let right = self.value_as(right, Type::BOOL);
        self.is_unevaluated = outer;
        let needs_branch = self.ir.draft.code.len() > inner_start;
        self.ir.span = self.span(at);
        self.ir.statement(Op::Break, &[region, right.map_or(skipped, |right| right.value)]);
        if op == Op::And {
            self.ir.statement(Op::Else, &[]);
            self.ir.statement(Op::Break, &[region, skipped]);
        }
        self.ir.statement(Op::End, &[]);
        let (left, right) = (left?, right?);
        if needs_branch {
            return Ok(Operand::new(self.ir.emit(Op::Phi, Type::BOOL, &[]), Type::BOOL, at));
        }
        self.ir.draft.code.truncate(start);
        if left.value.is_deferred() && right.value.is_deferred() {
            self.leave_to_operator(uses);
        }
        self.apply(op, Type::BOOL, &[left.value, right.value], at)
    }

    /// Drops the static uses from `first` on that a deferred `&&` or `||` evaluates only if it needs them.
    fn leave_to_operator(&mut self, first: usize) {
        let deferred = &self.ir.module.deferred;
        let is_skippable = |value: &mut Value| {
            value.is_deferred() && !matches!(deferred[value.payload()].op, Op::Override | Op::Require)
        };
        self.body.static_uses.extract_if(first.., is_skippable).for_each(drop);
    }

    /// Opens an `If` or a `Switch` on `operand`, or a `Loop` on `NONE`.
    #[inline]
    pub(in crate::check) fn open_region(&mut self, op: Op, operand: Value, span: Span) -> Outcome<Value> {
        if self.ir.depth() >= limits::REGION_DEPTH {
            let limit = limits::REGION_DEPTH;
            return self.error(span, format!("control flow is limited to {limit} levels, and each `else if` is one"));
        }
        self.ir.span = span;
        Ok(self.ir.statement(op, operand.present().as_slice()))
    }

    /// Any operator but `&&` and `||`.
    pub(in crate::check) fn binary(
        &mut self,
        operator: BinaryOperator,
        left: Operand,
        right: Operand,
        at: ExpressionId,
    ) -> Outcome<Operand> {
        use BinaryOperator::*;
        if matches!(operator, ShiftLeft | ShiftRight) {
            return self.shift(operator, left, right, at);
        }
        let Some(scalar) = left.ty.scalar().zip(right.ty.scalar()).and_then(|(left, right)| unify(left, right)) else {
            return Err(self.no_operator(operator, left, right, at));
        };
        let (a, b) = (left.ty.with_scalar(scalar), right.ty.with_scalar(scalar));
        let (is_number, is_float, is_flat) =
            (scalar != Scalar::Bool, scalar.is_float(), !a.is_matrix() && !b.is_matrix());
        let (is_alike, truths) = (a == b && is_flat, a.with_scalar(Scalar::Bool));
        let (is_mixed, wider) = (is_flat && (a == b || a.is_scalar() || b.is_scalar()), a.max(b));
        let (op, ty) = match operator {
            Add if is_number && (is_mixed || a == b) => (Op::Add, wider),
            Subtract if is_number && (is_mixed || a == b) => (Op::Sub, wider),
            Multiply if is_float && a.is_scalar() != b.is_scalar() => (Op::Scale, wider),
            Multiply if is_number && is_mixed => (Op::Mul, wider),
            Multiply if a.is_matrix() && a.columns() == b.rows() => {
                (Op::MatrixProduct, Type::matrix(scalar, b.columns(), a.rows()))
            }
            Multiply if a.is_vector() && b.is_matrix() && a.rows() == b.rows() => {
                (Op::MatrixProduct, Type::vector(scalar, b.columns()))
            }
            Divide if is_number && is_mixed => (if is_float { Op::Div } else { Op::DivTotal }, wider),
            Remainder if is_number && is_mixed => (if is_float { Op::Rem } else { Op::RemTotal }, wider),
            And if is_alike && !is_float => (Op::And, a),
            Or if is_alike && !is_float => (Op::Or, a),
            Xor if is_alike && scalar.is_integer() => (Op::Xor, a),
            Equal if is_alike => (Op::Equal, truths),
            NotEqual if is_alike => (Op::NotEqual, truths),
            Less if is_alike && is_number => (Op::Less, truths),
            LessEqual if is_alike && is_number => (Op::LessEqual, truths),
            Greater if is_alike && is_number => (Op::Greater, truths),
            GreaterEqual if is_alike && is_number => (Op::GreaterEqual, truths),
            _ => return Err(self.no_operator(operator, left, right, at)),
        };
        let (mut left, mut right) = (self.convert_scalars(left, scalar)?, self.convert_scalars(right, scalar)?);
        match op {
            Op::Scale if a.is_scalar() => (left, right) = (right, left),
            Op::Scale | Op::MatrixProduct => {}
            _ if a != b => (left, right) = (self.splat(left, ty.rows())?, self.splat(right, ty.rows())?),
            _ => {}
        }
        self.apply(op, ty, &[left.value, right.value], at)
    }

    fn shift(&mut self, operator: BinaryOperator, left: Operand, right: Operand, at: ExpressionId) -> Outcome<Operand> {
        let count_type = left.ty.with_scalar(Scalar::U32);
        if !left.ty.scalar().is_some_and(Scalar::is_integer) || !self.is_convertible(right.ty, count_type) {
            return Err(self.no_operator(operator, left, right, at));
        }
        let left = if right.is_constant() { left } else { self.concretize(left)? };
        let right = self.convert(right, count_type)?;
        let op = if operator == BinaryOperator::ShiftLeft { Op::ShiftLeftMasked } else { Op::ShiftRightMasked };
        self.apply(op, left.ty, &[left.value, right.value], at)
    }

    #[cold]
    fn no_operator(&mut self, operator: BinaryOperator, left: Operand, right: Operand, at: ExpressionId) -> Reported {
        let (symbol, a, b) = (operator.symbol(), self.spell(left.ty), self.spell(right.ty));
        let error = Diagnostic::error(self.span(at), format!("cannot apply `{symbol}` to `{a}` and `{b}`"));
        let is_shift = matches!(operator, BinaryOperator::ShiftLeft | BinaryOperator::ShiftRight);
        self.report(match left.ty.scalar().zip(right.ty.scalar()) {
            Some(_) if is_shift => error.help("a shift takes an integer, and a count of `u32` in the same shape"),
            Some((first, second)) if unify(first, second).is_none() => {
                let to = self.spell(right.ty.with_scalar(concrete(first)));
                error.help(format!("WGSL does not convert implicitly; write the right side as `{to}(…)`"))
            }
            _ => error,
        })
    }
}
