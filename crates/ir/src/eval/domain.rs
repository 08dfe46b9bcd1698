//! Rules that some of an operation's operands can break on their own, whatever the others turn out to be.

use std::cmp::Ordering;

use super::{Numeric, Status, scalar_of};
use crate::{Module, Op, Scalar, Type, Value};

/// Whether [`check_constant_operands`] has a rule for `op`.
#[inline]
pub fn restricts_operands(op: Op) -> bool {
    use Op::*;
    matches!(op, Index | Access | Div | Rem | Modulo | DivTotal | RemTotal | Ldexp)
        || matches!(op, ShiftLeft | ShiftRight | ShiftLeftMasked | ShiftRightMasked)
        || matches!(op, ExtractBits | ExtractBitsClamped | InsertBits | InsertBitsClamped)
        || matches!(op, Clamp | ClampTotal | ClampNumber | SmoothStep | SmoothStepTotal)
}

/// Checks the operands that are constants, where others are not. `first` is the type of the first operand, or for
/// an `Access`, of what it points to.
pub fn check_constant_operands(module: &Module, op: Op, first: Type, operands: &[Value]) -> Status {
    if let (Op::Index | Op::Access, &[_, index]) = (op, operands) {
        let end = module.types.part_count(first).map_or(i128::MAX, i128::from);
        let outside = module.integer(index).is_some_and(|index| !(0..end).contains(&index));
        return if outside { Status::IndexOutOfBounds } else { Status::Ok };
    }
    check(op, first, |position| super::composite::numeric(module, *operands.get(position)?))
}

#[inline]
pub(super) fn check(op: Op, first: Type, operand: impl Fn(usize) -> Option<Numeric>) -> Status {
    let Some(scalar) = first.scalar().filter(|_| restricts_operands(op)) else { return Status::Ok };
    let any = |position, breaks: &dyn Fn(i128) -> bool| {
        operand(position).is_some_and(|value| (0..value.ty.lanes()).any(|index| breaks(value.integer(index))))
    };
    let any_ordered = |left, right, ordering| match (operand(left), operand(right)) {
        (Some(left), Some(right)) => (0..first.lanes()).any(|index| left.compare(&right, index) == Some(ordering)),
        _ => false,
    };
    let width = i128::from(scalar.bits());
    let field_is_too_wide = |offset_at| match (operand(offset_at), operand(offset_at + 1)) {
        (Some(offset), Some(count)) => offset.integer(0) + count.integer(0) > width,
        _ => false,
    };
    let (broken, status) = match op {
        Op::Div | Op::Rem | Op::Modulo | Op::DivTotal | Op::RemTotal if scalar.is_integer() => {
            (any(1, &|divisor| divisor == 0), Status::DivisionByZero)
        }
        Op::ShiftLeft | Op::ShiftRight | Op::ShiftLeftMasked | Op::ShiftRightMasked if !scalar.is_abstract() => {
            (any(1, &|count| !(0..width).contains(&count)), Status::ShiftTooFar)
        }
        Op::ExtractBits | Op::ExtractBitsClamped => (field_is_too_wide(1), Status::FieldTooWide),
        Op::InsertBits | Op::InsertBitsClamped => (field_is_too_wide(2), Status::FieldTooWide),
        Op::Clamp | Op::ClampTotal | Op::ClampNumber => (any_ordered(1, 2, Ordering::Greater), Status::BoundsReversed),
        Op::SmoothStep | Op::SmoothStepTotal => (any_ordered(0, 1, Ordering::Equal), Status::EdgesEqual),
        Op::Ldexp => (any(1, &|exponent| exponent > exponent_bias(scalar_of(first)) + 1), Status::ExponentTooLarge),
        _ => return Status::Ok,
    };
    if broken { status } else { Status::Ok }
}

fn exponent_bias(scalar: Scalar) -> i128 {
    libm::ilogb(scalar.float_max()).into()
}
