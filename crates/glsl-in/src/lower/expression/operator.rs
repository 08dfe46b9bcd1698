//! Unary and binary operators.

use polyshade_base::{Handle, Span};
use polyshade_cfamily::ast::{BinaryOp, ExprId, UnaryOp};
use polyshade_cfamily::{Failure, Outcome, bail};
use polyshade_ir::{LayoutKind, Op, Scalar, Type, TypeKind, Value};
use smallvec::SmallVec;

use crate::extensions::Features;
use crate::lower::Lowerer;
use crate::lower::operand::Operand;

/// The most bytes that `==` compares, since it does so part by part with no loop.
const COMPARED_BYTES: u64 = 1 << 16;

impl Lowerer<'_> {
    #[inline(never)]
    pub(super) fn unary(&mut self, operator: UnaryOp, inner: ExprId, span: Span) -> Outcome<Operand> {
        let operand = self.value(inner)?;
        self.builder.span = span;
        let op = match (operator, operand.ty.scalar()) {
            (UnaryOp::LogicalNot, _) if operand.ty == Type::BOOL => Op::Not,
            (UnaryOp::BitNot, Some(scalar)) if scalar.is_integer() => Op::Not,
            (UnaryOp::Plus, Some(scalar)) if scalar != Scalar::Bool => return Ok(operand),
            (UnaryOp::Negate, Some(scalar)) if scalar != Scalar::Bool => Op::Neg,
            (UnaryOp::Negate, None) if let Some(negated) = self.negate_cooperative(operand) => return Ok(negated),
            _ => bail!(span, "cannot apply `{}` to `{}`", operator.spelling(), self.spell(operand.ty)),
        };
        self.check_arithmetic(operand.ty, span)?;
        Ok(self.compute(op, operand.ty, &[operand.get()], operand.marks))
    }

    /// Evaluates `a + b + c + …` from the left, in a loop.
    #[inline(never)]
    pub(super) fn operator_chain(&mut self, last: ExprId) -> Outcome<Operand> {
        let mut spine = SmallVec::<[_; 4]>::new();
        let mut left = self.value(self.ast.left_spine(last, &mut spine))?;
        while let Some((expr, op, right)) = spine.pop() {
            left = match op {
                BinaryOp::LogicalAnd | BinaryOp::LogicalOr => {
                    self.logical(op == BinaryOp::LogicalOr, left, right, self.span(expr))?
                }
                BinaryOp::Comma => self.value(right)?,
                _ => {
                    let right = self.value(right)?;
                    self.binary(op, left, right, self.span(expr))?
                }
            };
            if let Some(slot) = self.expression_types.get_mut(expr.index()) {
                *slot = left.ty;
            }
        }
        Ok(left)
    }

    /// Any operator but `&&`, `||` and the comma.
    pub(super) fn binary(&mut self, operator: BinaryOp, left: Operand, right: Operand, span: Span) -> Outcome<Operand> {
        use BinaryOp::*;
        self.builder.span = span;
        let marks = left.marks | right.marks;
        let (Some(first), Some(second)) = (left.ty.scalar(), right.ty.scalar()) else {
            return self.binary_on_others(operator, left, right, span);
        };
        if matches!(operator, ShiftLeft | ShiftRight) {
            if !first.is_integer() || !second.is_integer() || !right.ty.is_scalar() && right.ty.rows() != left.ty.rows()
            {
                return Err(self.no_operator(operator, left, right, span));
            }
            let (count, op) =
                (self.widen(right, left.ty), if operator == ShiftLeft { Op::ShiftLeft } else { Op::ShiftRight });
            return Ok(self.compute(op, left.ty, &[left.get(), count.get()], left.marks));
        }
        let scalar = self.common_scalar(first, second).ok_or_else(|| self.no_operator(operator, left, right, span))?;
        let (a, b) = (left.ty.with_scalar(scalar), right.ty.with_scalar(scalar));
        let (is_number, is_integer, wider) = (scalar != Scalar::Bool, scalar.is_integer(), a.max(b));
        let (is_mixed, is_ordered) = (a == b || a.is_scalar() || b.is_scalar(), is_number && wider.is_scalar());
        let (op, ty) = match operator {
            Add if is_number && is_mixed => (Op::Add, wider),
            Subtract if is_number && is_mixed => (Op::Sub, wider),
            Multiply if scalar.is_float() && a.is_scalar() != b.is_scalar() => (Op::Scale, wider),
            Multiply if a.is_matrix() && a.columns() == b.rows() => {
                (Op::MatrixProduct, Type::matrix(scalar, b.columns(), a.rows()))
            }
            Multiply if a.is_vector() && b.is_matrix() && a.rows() == b.rows() => {
                (Op::MatrixProduct, Type::vector(scalar, b.columns()))
            }
            Multiply if is_number && is_mixed && !wider.is_matrix() => (Op::Mul, wider),
            Divide if is_number && is_mixed => (Op::Div, wider),
            // GLSL leaves negative operands undefined; this is what glslang makes of them.
            Remainder if is_integer && is_mixed => (if scalar.is_signed() { Op::Modulo } else { Op::Rem }, wider),
            BitAnd if is_integer && is_mixed => (Op::And, wider),
            BitOr if is_integer && is_mixed => (Op::Or, wider),
            BitXor if is_integer && is_mixed => (Op::Xor, wider),
            LogicalXor if wider == Type::BOOL => (Op::NotEqual, Type::BOOL),
            Equal if a == b => (Op::Equal, Type::BOOL),
            NotEqual if a == b => (Op::NotEqual, Type::BOOL),
            Less if is_ordered => (Op::Less, Type::BOOL),
            LessEqual if is_ordered => (Op::LessEqual, Type::BOOL),
            Greater if is_ordered => (Op::Greater, Type::BOOL),
            GreaterEqual if is_ordered => (Op::GreaterEqual, Type::BOOL),
            _ => return Err(self.no_operator(operator, left, right, span)),
        };
        self.check_arithmetic(left.ty.min(right.ty), span)?;
        let (mut left, mut right) = (self.cast(left, scalar), self.cast(right, scalar));
        match op {
            Op::Equal | Op::NotEqual if !a.is_scalar() => {
                return Ok(Operand::value(self.compare(op, a, left.get(), right.get()), Type::BOOL));
            }
            Op::Scale if a.is_scalar() => (left, right) = (right, left),
            Op::Scale | Op::MatrixProduct => {}
            _ if a != b => (left, right) = (self.widen(left, wider), self.widen(right, wider)),
            _ => {}
        }
        Ok(self.compute(op, ty, &[left.get(), right.get()], marks))
    }

    /// The extensions for storage alone give types that can only be copied and converted.
    #[inline]
    pub(in crate::lower) fn check_arithmetic(&self, ty: Type, span: Span) -> Outcome<()> {
        let features = match ty.scalar() {
            Some(Scalar::I8 | Scalar::U8) => Features::I8,
            Some(Scalar::I16 | Scalar::U16) => Features::I16,
            Some(Scalar::F16) => Features::F16,
            _ => return Ok(()),
        };
        self.need(features, span, "computing with this type")
    }

    #[inline(never)]
    fn binary_on_others(&mut self, operator: BinaryOp, left: Operand, right: Operand, span: Span) -> Outcome<Operand> {
        let is_reference = |operand: Operand| self.builder.module.types.as_pointer(operand.ty).is_some();
        let is_integer =
            |operand: Operand| operand.ty.is_scalar() && operand.ty.scalar().is_some_and(Scalar::is_integer);
        match operator {
            BinaryOp::Add | BinaryOp::Subtract if is_reference(left) && is_integer(right) => {
                self.offset_reference(left, right, operator == BinaryOp::Subtract, span)
            }
            BinaryOp::Add if is_integer(left) && is_reference(right) => self.offset_reference(right, left, false, span),
            BinaryOp::Subtract if is_reference(left) && left.ty == right.ty => {
                let (size, wide) = (self.referent_size(left.ty, span)?, Type::of(Scalar::I64));
                let addresses = [left, right].map(|reference| self.builder.bitcast(reference.get(), wide));
                let (bytes, size) = (self.apply(Op::Sub, wide, &addresses), self.builder.integer(wide, size.into()));
                Ok(Operand::value(self.apply(Op::Div, wide, &[bytes, size]), wide))
            }
            BinaryOp::Equal | BinaryOp::NotEqual
                if left.ty == right.ty && left.get().is_some() && self.is_comparable(left.ty) =>
            {
                if self.data_bytes(left.ty) > COMPARED_BYTES {
                    bail!(span, "a comparison is limited to values of {} KiB", COMPARED_BYTES >> 10);
                }
                let op = if operator == BinaryOp::Equal { Op::Equal } else { Op::NotEqual };
                Ok(Operand::value(self.compare(op, left.ty, left.get(), right.get()), Type::BOOL))
            }
            _ => self
                .cooperative_binary(operator, left, right)
                .ok_or_else(|| self.no_operator(operator, left, right, span)),
        }
    }

    fn is_comparable(&self, ty: Type) -> bool {
        match self.builder.kind(ty) {
            TypeKind::Array(element, polyshade_ir::Length::Fixed(_)) => self.is_comparable(element),
            TypeKind::Struct(_) => {
                self.builder.module.types.members(ty).iter().all(|member| self.is_comparable(member.ty))
            }
            kind => ty.is_numeric() || matches!(kind, TypeKind::Pointer(_)),
        }
    }

    /// Whether all parts are `Equal`, or any is `NotEqual`.
    fn compare(&mut self, op: Op, ty: Type, left: Value, right: Value) -> Value {
        let (reduce, join) = if op == Op::Equal { (Op::All, Op::And) } else { (Op::Any, Op::Or) };
        let Some(count) = self.builder.module.types.part_count(ty) else {
            let ty = if ty.is_numeric() { ty } else { Type::of(Scalar::U64) };
            let operands = [left, right].map(|value| self.builder.bitcast(value, ty));
            return self.apply(op, Type::BOOL, &operands);
        };
        if ty.is_vector() && !left.is_deferred() && !right.is_deferred() {
            let each = self.apply(op, ty.with_scalar(Scalar::Bool), &[left, right]);
            return self.apply(reduce, Type::BOOL, &[each]);
        }
        (0..count).fold(Value::NONE, |so_far, index| {
            let (left, right) = (self.part(left, index), self.part(right, index));
            let next = self.compare(op, self.builder.type_of(left), left, right);
            if so_far.is_some() { self.apply(join, Type::BOOL, &[so_far, next]) } else { next }
        })
    }

    /// `reference`, moved by `count` referents.
    pub(super) fn offset_reference(
        &mut self,
        reference: Operand,
        count: Operand,
        is_back: bool,
        span: Span,
    ) -> Outcome<Operand> {
        let (size, wide) = (self.referent_size(reference.ty, span)?, Type::of(Scalar::U64));
        let (count, size) = (self.cast(count, Scalar::U64).get(), self.builder.integer(wide, size.into()));
        let (address, bytes) = (self.builder.bitcast(reference.get(), wide), self.apply(Op::Mul, wide, &[count, size]));
        let moved = self.apply(if is_back { Op::Sub } else { Op::Add }, wide, &[address, bytes]);
        Ok(Operand::value(self.builder.bitcast(moved, reference.ty), reference.ty))
    }

    /// The end of the last member, rounded up to the reference's alignment.
    fn referent_size(&mut self, reference: Type, span: Span) -> Outcome<u32> {
        self.need(Features::REFERENCE_ARITHMETIC, span, "arithmetic on references")?;
        let pointer = self.builder.module.types.as_pointer(reference).expect("the type is a reference");
        let is_laid_out = matches!(self.builder.module.layouts.kind(pointer.layout), LayoutKind::Struct { .. });
        match self.globals.references.get(&pointer.pointee) {
            Some(referent)
                if is_laid_out && !self.contents(pointer.pointee).contains(crate::lower::types::Contents::UNSIZED) =>
            {
                Ok(referent.end.next_multiple_of(referent.alignment))
            }
            _ => bail!(span, "`{}` has no fixed size", self.spell(reference)),
        }
    }

    #[cold]
    fn no_operator(&self, operator: BinaryOp, left: Operand, right: Operand, span: Span) -> Failure {
        let (a, b) = (self.spell(left.ty), self.spell(right.ty));
        let failure = Failure::new(span, format!("cannot apply `{}` to `{a}` and `{b}`", operator.spelling()));
        match left.ty.scalar().zip(right.ty.scalar()) {
            Some((first, second)) if first != second && self.profile.is_es => {
                failure.help("GLSL ES has no implicit conversions")
            }
            _ => failure,
        }
    }
}
