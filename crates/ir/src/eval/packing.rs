//! Vectors packed into the fields of one `u32`, the first component lowest.

use super::convert::convert_lane;
use super::{Numeric, Status, scalar_of};
use crate::{Op, Scalar, Type};

pub(super) fn apply(op: Op, ty: Type, operands: &[Numeric], status: &mut Status) -> Option<Numeric> {
    use Scalar::{F16, F32, I8, I16, U8, U16};
    let value = &operands[0];
    let field = |word: &Numeric, scalar: Scalar, index: usize| {
        word.lane(0) >> (index as u32 * scalar.bits()) & ((1 << scalar.bits()) - 1)
    };
    let pack = |scalar: Scalar, field: &mut dyn FnMut(usize) -> u64| {
        Numeric::new(ty, &[(0..value.ty.lanes()).map(|index| field(index) << (index as u32 * scalar.bits())).sum()])
    };
    let pack_fractions = |scalar: Scalar| {
        let (least, scale) = (if scalar.is_signed() { -1.0 } else { 0.0 }, scalar.integer_range().1 as f64);
        pack(scalar, &mut |index| scalar.lane_from_float((0.5 + scale * value.float(index).clamp(least, 1.0)).floor()))
    };
    let unpack_fractions = |scalar: Scalar| {
        let fraction = |index| scalar.integer(field(value, scalar, index)) as f64 / scalar.integer_range().1 as f64;
        Numeric::from_fn(ty, |index| F32.lane_from_float(fraction(index).max(-1.0)))
    };
    let mut convert = |lane, from, to| {
        let (lane, lane_status) = convert_lane(lane, from, to);
        status.raise_if(true, lane_status);
        lane
    };
    let dot = |scalar: Scalar| {
        let byte = |operand: usize, index| scalar.integer(field(&operands[operand], scalar, index));
        Numeric::new(ty, &[scalar_of(ty).lane_from_integer((0..4).map(|index| byte(0, index) * byte(1, index)).sum())])
    };
    Some(match op {
        Op::PackSnorm4x8 => pack_fractions(I8),
        Op::PackUnorm4x8 => pack_fractions(U8),
        Op::PackSnorm2x16 => pack_fractions(I16),
        Op::PackUnorm2x16 => pack_fractions(U16),
        Op::PackHalf2x16 => pack(F16, &mut |index| convert(value.lane(index), F32, F16)),
        Op::PackI4x8 | Op::PackU4x8 => pack(U8, &mut |index| value.lane(index) & 0xff),
        Op::UnpackSnorm4x8 => unpack_fractions(I8),
        Op::UnpackUnorm4x8 => unpack_fractions(U8),
        Op::UnpackSnorm2x16 => unpack_fractions(I16),
        Op::UnpackUnorm2x16 => unpack_fractions(U16),
        Op::UnpackHalf2x16 => Numeric::from_fn(ty, |index| convert(field(value, F16, index), F16, F32)),
        Op::UnpackI4x8 => Numeric::from_fn(ty, |index| convert(field(value, I8, index), I8, Scalar::I32)),
        Op::UnpackU4x8 => Numeric::from_fn(ty, |index| field(value, U8, index)),
        Op::DotI4x8 => dot(I8),
        Op::DotU4x8 => dot(U8),
        _ => return None,
    })
}
