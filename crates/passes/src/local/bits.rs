//! Bit counts and bit fields.

use polyshade_ir::{Op, Scalar, Type, Value};

use super::{Expander, When, arithmetic};

pub(super) fn expand(x: &mut Expander, op: Op, ty: Type, operands: &[Value]) -> Option<Value> {
    let scalar = ty.scalar()?;
    let width = i128::from(scalar.bits());
    // A target that expands these for every width counts zeroes instead, or has nothing but shifts.
    let has_32_bits = x.expansions.when(op) == When::Not32Bits;
    Some(match (op, operands) {
        (Op::CountOnes | Op::HighestBit | Op::LowestBit | Op::ReverseBits, &[value]) if has_32_bits => {
            if width < 32 {
                narrow(x, op, value)
            } else {
                wide(x, op, value)
            }
        }
        (Op::CountOnes | Op::ReverseBits | Op::HighestBit | Op::LowestBit, &[value])
            if x.expansions.when(Op::CountOnes) == When::Always =>
        {
            by_shifts(x, op, value)
        }
        (Op::LeadingZeros, &[value]) => {
            let bits = x.convert(value, scalar.unsigned());
            let highest = x.unary(Op::HighestBit, bits);
            let (highest, last) = (x.convert(highest, scalar), x.integer(ty, width - 1));
            x.sub(last, highest)
        }
        (Op::TrailingZeros, &[value]) => {
            let bits = x.convert(value, scalar.unsigned());
            let lowest = x.unary(Op::LowestBit, bits);
            let zeros = x.min(lowest, width);
            x.convert(zeros, scalar)
        }
        (Op::HighestBit, &[value]) => {
            let magnitude = without_sign(x, value);
            let (last, zeros) = (x.integer(ty, width - 1), x.unary(Op::LeadingZeros, magnitude));
            x.sub(last, zeros)
        }
        (Op::LowestBit, &[value]) => {
            let (is_zero, zeros) = (x.equal(value, 0), x.unary(Op::TrailingZeros, value));
            x.choose(is_zero, -1, zeros)
        }
        (Op::ExtractBitsClamped | Op::InsertBitsClamped, &[ref values @ .., offset, count]) => {
            let (offset, all) = (x.min(offset, width), x.u32(scalar.bits()));
            let room = x.sub(all, offset);
            let field = [offset, x.min(count, room)];
            x.op(arithmetic::unguarded(op)?, &[values, &field].concat())
        }
        (Op::ExtractBits, &[value, offset, count]) => extract(x, value, offset, count),
        (Op::InsertBits, &[value, new, offset, count]) => insert(x, value, new, offset, count),
        _ => return None,
    })
}

/// `value`, complemented if it is negative.
fn without_sign(x: &mut Expander, value: Value) -> Value {
    let scalar = x.scalar_of(value);
    if scalar.is_unsigned() {
        return value;
    }
    let sign = x.shift(Op::ShiftRight, value, i128::from(scalar.bits() - 1));
    x.xor(value, sign)
}

/// Does `op` on 32 bits with nothing but shifts and masks, on fields that double in width.
fn by_shifts(x: &mut Expander, op: Op, value: Value) -> Value {
    const FIELDS: [(i128, i128); 5] =
        [(1, 0x5555_5555), (2, 0x3333_3333), (4, 0x0f0f_0f0f), (8, 0x00ff_00ff), (16, 0xffff)];
    let scalar = x.scalar_of(value);
    let value = if op == Op::HighestBit { without_sign(x, value) } else { value };
    let mut bits = x.convert(value, Scalar::U32);
    if op == Op::LowestBit {
        let below = x.sub(bits, 1);
        let up_to_lowest = x.xor(bits, below);
        let is_zero = x.equal(bits, 0);
        bits = x.choose(is_zero, 0, up_to_lowest);
    }
    for (width, mask) in FIELDS {
        let high = x.shift(Op::ShiftRight, bits, width);
        bits = match op {
            Op::HighestBit | Op::LowestBit => x.or(bits, high),
            _ => {
                let (low, high) = (x.and(bits, mask), x.and(high, mask));
                let low = if op == Op::ReverseBits { x.shift(Op::ShiftLeft, low, width) } else { low };
                x.add(low, high)
            }
        };
    }
    if matches!(op, Op::HighestBit | Op::LowestBit) {
        let count = x.unary(Op::CountOnes, bits);
        bits = x.sub(count, 1);
    }
    x.convert(bits, scalar)
}

/// Does `op` on 8 or 16 bits by way of 32.
fn narrow(x: &mut Expander, op: Op, value: Value) -> Value {
    let scalar = x.scalar_of(value);
    let value = if op == Op::HighestBit { without_sign(x, value) } else { value };
    let bits = x.convert(value, scalar.unsigned());
    let word = x.convert(bits, Scalar::U32);
    let mut result = x.unary(op, word);
    if op == Op::ReverseBits {
        result = x.shift(Op::ShiftRight, result, i128::from(32 - scalar.bits()));
    }
    x.convert(result, scalar)
}

/// Does `op` on 64 bits by way of both halves.
fn wide(x: &mut Expander, op: Op, value: Value) -> Value {
    let scalar = x.scalar_of(value);
    let value = if op == Op::HighestBit { without_sign(x, value) } else { value };
    let upper = x.shift(Op::ShiftRight, value, 32);
    let (low, high) = (x.convert(value, Scalar::U32), x.convert(upper, Scalar::U32));
    let (of_low, of_high) = (x.unary(op, low), x.unary(op, high));
    let result = match op {
        Op::CountOnes => x.add(of_low, of_high),
        Op::ReverseBits => {
            let (upper, lower) = (x.convert(of_low, scalar), x.convert(of_high, scalar));
            let upper = x.shift(Op::ShiftLeft, upper, 32);
            return x.or(upper, lower);
        }
        // All ones, for none, survives the `or`.
        _ => {
            let in_high = x.or(of_high, 32);
            let is_in_high = if op == Op::HighestBit { x.not_equal(high, 0) } else { x.equal(low, 0) };
            x.select(is_in_high, in_high, of_low)
        }
    };
    let result = x.convert(result, Scalar::I32);
    x.convert(result, scalar)
}

/// A shift by a scalar `count`, taken modulo the width so that an empty field at the very end stays defined.
fn shift_by(x: &mut Expander, op: Op, value: Value, count: Value) -> Value {
    let ty = x.type_of(value);
    let count = x.and(count, i128::from(x.scalar_of(value).bits() - 1));
    let count = x.splat(count, ty.rows());
    x.shift(op, value, count)
}

fn extract(x: &mut Expander, value: Value, offset: Value, count: Value) -> Value {
    let width = x.scalar_of(value).bits();
    let width = x.u32(width);
    let unused = x.sub(width, count);
    let above = x.sub(unused, offset);
    let at_top = shift_by(x, Op::ShiftLeft, value, above);
    let (field, is_empty) = (shift_by(x, Op::ShiftRight, at_top, unused), x.equal(count, 0));
    x.choose(is_empty, 0, field)
}

fn insert(x: &mut Expander, value: Value, new: Value, offset: Value, count: Value) -> Value {
    let (ty, scalar) = (x.type_of(value), x.scalar_of(value));
    let (width, ones) = (x.u32(scalar.bits()), x.integer(ty.with_scalar(scalar.unsigned()), -1));
    let unused = x.sub(width, count);
    let mask = shift_by(x, Op::ShiftRight, ones, unused);
    let mask = shift_by(x, Op::ShiftLeft, mask, offset);
    let (mask, moved) = (x.convert(mask, scalar), shift_by(x, Op::ShiftLeft, new, offset));
    let changes = x.xor(value, moved);
    let changes = x.and(changes, mask);
    let (changed, is_empty) = (x.xor(value, changes), x.equal(count, 0));
    x.select(is_empty, value, changed)
}
