//! Bitcasts that change the number of components.

use polyshade_ir::{Op, Type, Value};

use super::Expander;

pub(super) fn expand(x: &mut Expander, op: Op, ty: Type, operands: &[Value]) -> Option<Value> {
    let (Op::Bitcast, &[value]) = (op, operands) else { return None };
    let (from, to) = (x.scalar_of(value).unsigned(), ty.scalar()?.unsigned());
    let shape = x.type_of(value).with_scalar(from);
    let bits = x.bitcast(value, shape);
    let component = |x: &mut Expander, index| if shape.is_scalar() { bits } else { x.extract(bits, index) };
    let resized = x.by_parts(ty.with_scalar(to), |x, index| {
        if from.bits() > to.bits() {
            let whole = component(x, index * to.bits() / from.bits());
            let moved = x.shift(Op::ShiftRight, whole, i128::from(index * to.bits() % from.bits()));
            return x.convert(moved, to);
        }
        let count = to.bits() / from.bits();
        let piece = |x: &mut Expander, position| {
            let piece = component(x, index * count + position);
            let widened = x.convert(piece, to);
            x.shift(Op::ShiftLeft, widened, i128::from(position * from.bits()))
        };
        let lowest = piece(x, 0);
        (1..count).fold(lowest, |whole, position| {
            let piece = piece(x, position);
            x.or(whole, piece)
        })
    });
    Some(x.bitcast(resized, ty))
}
