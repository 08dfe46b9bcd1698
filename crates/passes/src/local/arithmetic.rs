//! Guarded and missing integer arithmetic.

use polyshade_ir::eval::saturation_bounds;
use polyshade_ir::{Op, Type, Value};
use smallvec::SmallVec;

use super::Expander;

/// The form of `op` that is undefined where `op` is not.
pub(super) fn unguarded(op: Op) -> Option<Op> {
    Some(match op {
        Op::DivTotal => Op::Div,
        Op::RemTotal => Op::Rem,
        Op::ShiftLeftMasked => Op::ShiftLeft,
        Op::ShiftRightMasked => Op::ShiftRight,
        Op::ConvertSaturating => Op::Convert,
        Op::ExtractBitsClamped => Op::ExtractBits,
        Op::InsertBitsClamped => Op::InsertBits,
        Op::ClampTotal => Op::Clamp,
        Op::SmoothStepTotal => Op::SmoothStep,
        _ => return None,
    })
}

/// The unguarded operation, if constant operands show that it is defined.
pub(super) fn skip_guard(x: &mut Expander, op: Op, operands: &[Value]) -> Option<Value> {
    let raw = unguarded(op)?;
    let bits = i128::from(x.scalar_of(operands[0]).bits());
    let is_defined = match (op, operands) {
        (Op::DivTotal | Op::RemTotal, &[_, divisor]) => x.holds_throughout(divisor, |by| by != 0 && by != -1),
        (Op::ShiftLeftMasked | Op::ShiftRightMasked, &[_, count]) => {
            x.holds_throughout(count, |count| (0..bits).contains(&count))
        }
        (Op::ExtractBitsClamped | Op::InsertBitsClamped, &[.., offset, count]) => {
            x.module.integer(offset)? + x.module.integer(count)? <= bits
        }
        (Op::ClampTotal, &[_, low, high]) => is_ordered(x, low, high, false),
        (Op::SmoothStepTotal, &[low, high, _]) => is_ordered(x, low, high, true),
        _ => false,
    };
    is_defined.then(|| x.op(raw, operands))
}

/// Whether both are constants, and each component of `low` is below that of `high`, or unless `strictly`, equal.
fn is_ordered(x: &Expander, low: Value, high: Value, strictly: bool) -> bool {
    let scalar = x.scalar_of(low);
    let (low, high) = (x.lanes(low), x.lanes(high));
    let is_below = |(&low, &high): (&u64, &u64)| match scalar.is_float() {
        true => scalar.float(low) < scalar.float(high) || !strictly && scalar.float(low) == scalar.float(high),
        false => scalar.integer(low) <= scalar.integer(high),
    };
    !low.is_empty() && !high.is_empty() && low.iter().zip(high).all(is_below)
}

pub(super) fn expand(x: &mut Expander, op: Op, ty: Type, operands: &[Value]) -> Option<Value> {
    let scalar = ty.scalar()?;
    Some(match (op, operands) {
        (Op::DivTotal | Op::RemTotal, &[dividend, divisor]) => {
            let divisor = safe_divisor(x, dividend, divisor);
            x.binary(unguarded(op)?, dividend, divisor)
        }
        (Op::ShiftLeftMasked | Op::ShiftRightMasked, &[value, count]) => {
            let count = x.and(count, i128::from(scalar.bits() - 1));
            x.shift(unguarded(op)?, value, count)
        }
        (Op::ConvertSaturating, &[value]) => {
            let (least, greatest) = saturation_bounds(x.scalar_of(value), scalar);
            let value = x.clamp(value, least, greatest);
            x.convert(value, scalar)
        }
        (Op::ClampTotal, &[value, low, high]) => {
            let raised = x.max(value, low);
            x.min(raised, high)
        }
        (Op::Rem, &[dividend, divisor]) => {
            let quotient = x.div(dividend, divisor);
            let quotient = if scalar.is_float() { x.unary(Op::Trunc, quotient) } else { quotient };
            let whole = x.mul(divisor, quotient);
            x.sub(dividend, whole)
        }
        (Op::Neg | Op::Add | Op::Sub | Op::Mul | Op::ShiftLeft, _) if scalar.is_signed() => {
            let mut operands = SmallVec::<[Value; 2]>::from_slice(operands);
            for operand in operands.iter_mut().take(if op == Op::ShiftLeft { 1 } else { 2 }) {
                *operand = x.cast(*operand, scalar.unsigned());
            }
            let wrapped = x.op(op, &operands);
            x.convert(wrapped, scalar)
        }
        (Op::Modulo, &[dividend, divisor]) => modulo(x, dividend, divisor),
        (Op::MulHigh, &[left, right]) => mul_high(x, left, right),
        (Op::Dot, &[left, right]) => {
            let products = x.mul(left, right);
            x.reduce(Op::Add, products)
        }
        (Op::Sign, &[value]) if scalar.is_integer() => x.clamp(value, -1, 1),
        (Op::Abs, &[value]) if scalar.is_integer() => {
            let negated = x.unary(Op::Neg, value);
            x.max(value, negated)
        }
        _ => return None,
    })
}

/// `divisor`, or one where the quotient would be undefined.
fn safe_divisor(x: &mut Expander, dividend: Value, divisor: Value) -> Value {
    let scalar = x.scalar_of(divisor);
    if scalar.is_unsigned() {
        return x.max(divisor, 1);
    }
    let (is_least, negates) = (x.equal(dividend, scalar.integer_range().0), x.equal(divisor, -1));
    let (is_zero, overflows) = (x.equal(divisor, 0), x.and(is_least, negates));
    let is_undefined = x.or(is_zero, overflows);
    x.choose(is_undefined, 1, divisor)
}

fn modulo(x: &mut Expander, dividend: Value, divisor: Value) -> Value {
    let scalar = x.scalar_of(dividend);
    if scalar.is_float() {
        let quotient = x.div(dividend, divisor);
        let quotient = x.unary(Op::Floor, quotient);
        let whole = x.mul(divisor, quotient);
        return x.sub(dividend, whole);
    }
    let remainder = x.binary(Op::Rem, dividend, divisor);
    if scalar.is_unsigned() {
        return remainder;
    }
    let signs = x.xor(remainder, divisor);
    let (signs_differ, is_left) = (x.less(signs, 0), x.not_equal(remainder, 0));
    let (wraps, wrapped) = (x.and(signs_differ, is_left), x.add(remainder, divisor));
    x.select(wraps, wrapped, remainder)
}

/// Long multiplication in halves. A negative factor counts 2^n too much as unsigned, which is taken off at the end.
fn mul_high(x: &mut Expander, left: Value, right: Value) -> Value {
    let scalar = x.scalar_of(left);
    let half = i128::from(scalar.bits() / 2);
    let [(left_low, left_high), (right_low, right_high)] = [left, right].map(|factor| {
        let factor = x.convert(factor, scalar.unsigned());
        (x.and(factor, (1 << half) - 1), x.shift(Op::ShiftRight, factor, half))
    });
    let mut add_product = |total: Option<Value>, a, b| {
        let product = x.mul(a, b);
        let total = total.map_or(product, |total| x.add(product, total));
        (x.and(total, (1 << half) - 1), x.shift(Op::ShiftRight, total, half), total)
    };
    let (_, carry, _) = add_product(None, left_low, right_low);
    let (middle, first_carry, _) = add_product(Some(carry), left_high, right_low);
    let (_, second_carry, _) = add_product(Some(middle), left_low, right_high);
    let (.., high) = add_product(Some(first_carry), left_high, right_high);
    let high = x.add(high, second_carry);
    let high = x.convert(high, scalar);
    if scalar.is_unsigned() {
        return high;
    }
    [(left, right), (right, left)].into_iter().fold(high, |high, (factor, other)| {
        let sign = x.shift(Op::ShiftRight, factor, 2 * half - 1);
        let excess = x.and(sign, other);
        x.sub(high, excess)
    })
}
