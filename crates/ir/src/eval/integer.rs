//! Integer and logical arithmetic, done exactly in 128 bits and then wrapped.

use super::{Numeric, Status, scalar_of};
use crate::{Op, Scalar, Type};

pub(super) fn apply(op: Op, ty: Type, operands: &[Numeric], status: &mut Status) -> Option<Numeric> {
    let scalar = scalar_of(ty);
    let mut integers = Integers { scalar, status };
    if let (Op::Dot, [left, right]) = (op, operands) {
        let sum = (0..left.ty.lanes()).fold(0, |sum: i128, index| {
            let product = integers.exact(left.integer(index).wrapping_mul(right.integer(index)));
            integers.exact(sum.wrapping_add(product))
        });
        return Some(Numeric::new(ty, &[scalar.lane_from_integer(sum)]));
    }
    let mut lanes = [0; 4];
    for (index, lane) in lanes.get_mut(..ty.lanes())?.iter_mut().enumerate() {
        let numbers =
            std::array::from_fn(|position| operands.get(position).map_or(0, |operand| operand.integer(index)));
        *lane = scalar.lane_from_integer(integers.arithmetic(op, numbers).or_else(|| integers.bits(op, numbers))?);
    }
    Some(Numeric::new(ty, &lanes))
}

struct Integers<'a> {
    scalar: Scalar,
    status: &'a mut Status,
}

impl Integers<'_> {
    fn arithmetic(&mut self, op: Op, [a, b, c, _]: [i128; 4]) -> Option<i128> {
        Some(match op {
            Op::Neg => -a,
            Op::Add => self.exact(a + b),
            Op::Sub => self.exact(a - b),
            Op::Mul => self.exact(a.wrapping_mul(b)),
            Op::MulHigh => a.wrapping_mul(b) >> self.scalar.bits(),
            Op::Div | Op::DivTotal => self.quotient(a, b).unwrap_or(a),
            Op::Rem | Op::RemTotal => self.quotient(a, b).map_or(0, |quotient| a - quotient * b),
            Op::Modulo => self.quotient(a, b).map_or(0, |_| (a % b + b) % b),
            Op::Abs => a.abs(),
            Op::Sign => a.signum(),
            Op::Min => a.min(b),
            Op::Max => a.max(b),
            Op::Clamp | Op::ClampTotal => a.max(b).min(c),
            _ => return None,
        })
    }

    fn bits(&mut self, op: Op, [a, b, c, d]: [i128; 4]) -> Option<i128> {
        let width = self.scalar.bits();
        let pattern = self.scalar.lane_from_integer(a);
        Some(match op {
            Op::Not if self.scalar == Scalar::Bool => a ^ 1,
            Op::Not => !a,
            Op::And => a & b,
            Op::Or => a | b,
            Op::Xor => a ^ b,
            Op::ShiftLeft | Op::ShiftLeftMasked => {
                let shifted = a << self.shift_count(b);
                self.status.raise_if(!self.fits(shifted), Status::Overflow);
                shifted
            }
            Op::ShiftRight | Op::ShiftRightMasked => a >> self.shift_count(b),
            Op::CountOnes => pattern.count_ones().into(),
            Op::LeadingZeros => (pattern.leading_zeros() - (64 - width)).into(),
            Op::TrailingZeros => pattern.trailing_zeros().min(width).into(),
            Op::HighestBit => a.max(!a).checked_ilog2().map_or(-1, i128::from),
            Op::LowestBit if a == 0 => -1,
            Op::LowestBit => pattern.trailing_zeros().into(),
            Op::ReverseBits => (pattern.reverse_bits() >> (64 - width)).into(),
            Op::ExtractBits | Op::ExtractBitsClamped => {
                let (offset, count) = self.field(b, c);
                let field = (a >> offset) & ((1 << count) - 1);
                let is_negative = self.scalar.is_signed() && count > 0 && field >> (count - 1) != 0;
                if is_negative { field - (1 << count) } else { field }
            }
            Op::InsertBits | Op::InsertBitsClamped => {
                let (offset, count) = self.field(c, d);
                let mask = ((1 << count) - 1) << offset;
                a & !mask | (b << offset) & mask
            }
            _ => return None,
        })
    }

    fn fits(&self, number: i128) -> bool {
        let (least, greatest) = self.scalar.integer_range();
        (least..=greatest).contains(&number)
    }

    /// An abstract integer does not wrap.
    fn exact(&mut self, number: i128) -> i128 {
        self.status.raise_if(self.scalar.is_abstract() && !self.fits(number), Status::Overflow);
        number
    }

    fn quotient(&mut self, dividend: i128, divisor: i128) -> Option<i128> {
        let quotient = dividend.checked_div(divisor)?;
        self.status.raise_if(!self.fits(quotient), Status::Overflow);
        self.fits(quotient).then_some(quotient)
    }

    fn shift_count(&self, count: i128) -> u32 {
        if self.scalar.is_abstract() { count.clamp(0, 64) as u32 } else { count as u32 % self.scalar.bits() }
    }

    /// The offset and count of a bit field, cut to the width.
    fn field(&self, offset: i128, count: i128) -> (u32, u32) {
        let width = i128::from(self.scalar.bits());
        let offset = offset.clamp(0, width);
        (offset as u32, count.clamp(0, width - offset) as u32)
    }
}
