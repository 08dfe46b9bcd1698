//! Operations on matrices and vectors, part by part.

use polyshade_ir::{Op, Type, Value};
use smallvec::SmallVec;

use super::{Expander, When};
use crate::memory::safe_access;

pub(super) fn expand(x: &mut Expander, op: Op, ty: Type, operands: &[Value]) -> Option<Value> {
    Some(match (op, operands) {
        (Op::OuterProduct, &[column, row]) => x.by_parts(ty, |x, index| {
            let factor = x.extract(row, index);
            x.op(Op::Scale, &[column, factor])
        }),
        (Op::Inverse, &[matrix]) => inverse(x, ty, matrix),
        (Op::Insert, &[composite, part, ref indices @ ..]) => {
            let variable = x.variable(ty, composite);
            let place = indices.iter().fold(variable, |place, index| {
                let index = x.u32(index.payload() as u32);
                safe_access(x, place, index)
            });
            x.store(place, part);
            x.load(variable)
        }
        (Op::Select, &[condition, if_true, if_false]) if x.type_of(condition) == Type::BOOL && !ty.is_vector() => {
            let region = x.statement(Op::If, &[condition]);
            x.statement(Op::Break, &[region, if_true]);
            x.statement(Op::Else, &[]);
            x.statement(Op::Break, &[region, if_false]);
            x.statement(Op::End, &[]);
            x.emit(Op::Phi, ty, &[])
        }
        _ if goes_by_parts(x.expansions.when(op), ty) => x.by_parts(ty, |x, index| {
            let part_type = x.module.types.part(ty, 0).unwrap_or(ty);
            let part_of = |&operand: &Value| match x.type_of(operand) {
                whole if whole.is_numeric() && !whole.is_scalar() => x.extract(operand, index),
                _ => operand,
            };
            let parts: SmallVec<[Value; 3]> = operands.iter().map(part_of).collect();
            x.typed(op, part_type, &parts)
        }),
        _ => return None,
    })
}

fn goes_by_parts(when: When, ty: Type) -> bool {
    matches!(when, When::Matrix | When::Vector) || when == When::SignedIntegerOrMatrix && ty.is_matrix()
}

/// The adjugate over the determinant.
fn inverse(x: &mut Expander, ty: Type, matrix: Value) -> Value {
    let size = ty.rows();
    let columns: Vec<_> = (0..size).map(|column| x.extract(matrix, column)).collect();
    let adjugate = x.by_parts(ty, |x, column| {
        x.by_parts(ty.column(), |x, row| {
            let kept_rows: Vec<_> = (0..size).filter(|&other| other != column).collect();
            let kept_columns = (0..size).filter(|&other| other != row);
            let minor: Vec<_> = kept_columns.map(|other| x.swizzle(columns[other as usize], &kept_rows)).collect();
            let determinant = if let [only] = minor[..] {
                only
            } else {
                let scalar = x.scalar_of(matrix);
                let minor = x.emit(Op::Construct, Type::matrix(scalar, size - 1, size - 1), &minor);
                x.unary(Op::Determinant, minor)
            };
            if (column + row) % 2 == 0 { determinant } else { x.unary(Op::Neg, determinant) }
        })
    });
    let (one, determinant) = (x.integer(ty.component(), 1), x.unary(Op::Determinant, matrix));
    let factor = x.div(one, determinant);
    x.op(Op::Scale, &[adjugate, factor])
}
