//! Several numbers in one word.

use polyshade_ir::{Op, Scalar, Type, Value};

use super::Expander;

pub(super) fn expand(x: &mut Expander, op: Op, ty: Type, operands: &[Value]) -> Option<Value> {
    let first = *operands.first()?;
    Some(match op {
        Op::PackI4x8 | Op::PackU4x8 => pack(x, first),
        Op::UnpackI4x8 | Op::UnpackU4x8 => unpack(x, first, ty),
        Op::DotI4x8 | Op::DotU4x8 => {
            let bytes = Type::vector(ty.scalar()?, 4);
            let (left, right) = (unpack(x, first, bytes), unpack(x, operands[1], bytes));
            x.op(Op::Dot, &[left, right])
        }
        Op::PackSnorm4x8 | Op::PackSnorm2x16 | Op::PackUnorm4x8 | Op::PackUnorm2x16 => {
            let is_signed = matches!(op, Op::PackSnorm4x8 | Op::PackSnorm2x16);
            let (scalar, steps) = normalized(x.type_of(first), is_signed);
            let fractions = x.clamp(first, if is_signed { -1 } else { 0 }, 1);
            let scaled = x.mul(fractions, steps);
            let rounded = x.unary(Op::RoundEven, scaled);
            let integers = x.convert(rounded, scalar);
            pack(x, integers)
        }
        Op::UnpackSnorm4x8 | Op::UnpackSnorm2x16 | Op::UnpackUnorm4x8 | Op::UnpackUnorm2x16 => {
            let is_signed = matches!(op, Op::UnpackSnorm4x8 | Op::UnpackSnorm2x16);
            let (scalar, steps) = normalized(ty, is_signed);
            let integers = unpack(x, first, ty.with_scalar(scalar));
            let scaled = x.convert(integers, Scalar::F32);
            let fractions = x.div(scaled, steps);
            if is_signed { x.max(fractions, -1) } else { fractions }
        }
        _ => return None,
    })
}

/// The integer type of a field of a packed `vector`, and the integer that stands for one.
fn normalized(vector: Type, is_signed: bool) -> (Scalar, i128) {
    let width = 32 / vector.rows();
    if is_signed { (Scalar::I32, (1 << (width - 1)) - 1) } else { (Scalar::U32, (1 << width) - 1) }
}

/// The low bits of each of two or four integers, the first lowest.
fn pack(x: &mut Expander, integers: Value) -> Value {
    let count = x.type_of(integers).rows() as usize;
    let width = 32 / count as i128;
    let bits = x.convert(integers, Scalar::U32);
    let (fields, offsets) = (x.and(bits, (1 << width) - 1), x.vector(Scalar::U32, &[0, width, 16, 24][..count]));
    let moved = x.shift(Op::ShiftLeft, fields, offsets);
    x.reduce(Op::Or, moved)
}

/// The fields of `word` as the integer vector `ty`, sign-extended if that is signed.
fn unpack(x: &mut Expander, word: Value, ty: Type) -> Value {
    let count = ty.rows() as usize;
    let above = x.vector(Scalar::U32, if count == 4 { &[24, 16, 8, 0] } else { &[16, 0] });
    let words = x.splat(word, ty.rows());
    let at_top = x.shift(Op::ShiftLeft, words, above);
    let at_top = x.bitcast(at_top, ty);
    x.shift(Op::ShiftRight, at_top, 32 - 32 / count as i128)
}
