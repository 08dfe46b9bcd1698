//! The intrinsics of vectors and matrices as wholes. HLSL's rows are the IR's columns, so products swap operands.

use polyshade_cfamily::Outcome;
use polyshade_cfamily::ast::BinaryOp;
use polyshade_cfamily::lower::{Components, Fold};
use polyshade_ir::{Op, Value};

use super::{Call, Domain, Lowerer, Operand, Values};
use crate::lower::call::Arg;
use crate::types::{Base, Ty};

fn vectors(this: &mut Lowerer, call: &Call, args: &[Arg], domain: Domain) -> Outcome<(Ty, Values)> {
    let (ty, values) = this.unify(call, args, domain)?;
    if ty.has_rows() { Err(this.unfit(call)) } else { Ok((ty, values)) }
}

pub fn geometric(this: &mut Lowerer, call: &Call) -> Outcome<Operand> {
    let (ty, values) = vectors(this, call, call.args, Domain::Float)?;
    Ok(this.componentwise(call.op, ty, &values))
}

pub fn measure(this: &mut Lowerer, call: &Call) -> Outcome<Operand> {
    let (ty, values) = vectors(this, call, call.args, Domain::Float)?;
    Ok(this.componentwise(call.op, ty.component(), &values))
}

pub fn refract(this: &mut Lowerer, call: &Call) -> Outcome<Operand> {
    let (ty, mut values) = vectors(this, call, &call.args[..2], Domain::Float)?;
    values.push(this.arg_as(call.args[2], ty.component())?);
    Ok(this.componentwise(Op::Refract, ty, &values))
}

pub fn cross(this: &mut Lowerer, call: &Call) -> Outcome<Operand> {
    let ty = Ty::vector(this.unified_type(call, call.args, Domain::Float)?.base(), 3);
    let values = [this.arg_as(call.args[0], ty)?, this.arg_as(call.args[1], ty)?];
    Ok(this.componentwise(Op::Cross, ty, &values))
}

pub fn dot(this: &mut Lowerer, call: &Call) -> Outcome<Operand> {
    let (ty, values) = vectors(this, call, call.args, Domain::Number)?;
    Ok(Operand::value(ty.component(), inner_product(this, ty, values[0], values[1])))
}

fn inner_product(this: &mut Lowerer, ty: Ty, left: Value, right: Value) -> Value {
    this.apply(if ty.lanes() == 1 { Op::Mul } else { Op::Dot }, ty.component(), &[left, right])
}

pub fn packed_dot(this: &mut Lowerer, call: &Call) -> Outcome<Operand> {
    let ty = if call.op == Op::DotI4x8 { Ty::INT } else { Ty::UINT };
    let words = [this.arg_as(call.args[0], Ty::UINT)?, this.arg_as(call.args[1], Ty::UINT)?];
    let terms = [this.apply(call.op, ty, &words), this.arg_as(call.args[2], ty)?];
    Ok(this.componentwise(Op::Add, ty, &terms))
}

pub fn determinant(this: &mut Lowerer, call: &Call) -> Outcome<Operand> {
    let (ty, values) = this.unify(call, call.args, Domain::Float)?;
    match ty.lanes() {
        _ if ty.rows() != ty.columns() => Err(this.unfit(call)),
        1 => Ok(Operand::value(ty.component(), values[0])),
        _ => Ok(this.componentwise(Op::Determinant, ty.component(), &values)),
    }
}

pub fn transpose(this: &mut Lowerer, call: &Call) -> Outcome<Operand> {
    let (ty, values) = this.unify(call, call.args, Domain::Any)?;
    Ok(this.transpose(ty, values[0]))
}

impl Lowerer<'_> {
    pub(in crate::lower) fn transpose(&mut self, ty: Ty, value: Value) -> Operand {
        let result = Ty::matrix(ty.base(), ty.columns(), ty.rows());
        let lowered = self.numeric(result);
        let transposed = if !ty.has_rows() {
            value
        } else if ty.base().is_float() {
            self.builder.folded(Op::Transpose, lowered, &[value])
        } else {
            let rows: Values = (0..ty.columns()).map(|index| column(self, ty, value, index)).collect();
            self.builder.folded(Op::Construct, lowered, &rows)
        };
        Operand::value(result, transposed)
    }
}

fn column(this: &mut Lowerer, ty: Ty, matrix: Value, index: u32) -> Value {
    this.pick_lanes(ty, matrix, (0..ty.rows()).map(|row| (row * ty.columns() + index) as u8).collect::<Components>())
}

fn row(this: &mut Lowerer, ty: Ty, matrix: Value, index: u32) -> Value {
    if ty.rows() == 1 { matrix } else { this.builder.part(matrix, index) }
}

pub fn mul(this: &mut Lowerer, call: &Call) -> Outcome<Operand> {
    let [a, b] = [0, 1].map(|position| this.types.decayed(call.args[position].operand.ty));
    if !a.is_numeric() || !b.is_numeric() {
        return Err(this.unfit(call));
    }
    if a.is_scalar() || b.is_scalar() {
        return this.binary(BinaryOp::Multiply, call.args[0].input(), call.args[1].input(), call.span);
    }
    if a.is_vector() && b.is_vector() {
        return dot(this, call);
    }
    // A vector is a row on the left and a column on the right. The longer side of the inner size is cut.
    let base = a.base().combined(b.base()).max(Base::LiteralInt).concrete();
    let (inner, columns) = if b.is_vector() { (b.columns(), 1) } else { (b.rows(), b.columns()) };
    let (rows, inner) = (a.rows(), inner.min(a.columns()));
    let (left, right) = (Ty::matrix(base, rows, inner), Ty::matrix(base, inner, columns));
    let mut values = [Value::NONE; 2];
    for (position, (given, wanted)) in [(a, left), (b, right)].into_iter().enumerate() {
        values[position] =
            this.arg_as(call.args[position], if given.is_vector() { Ty::vector(base, inner) } else { wanted })?;
    }
    let ty =
        if a.is_vector() || b.is_vector() { Ty::vector(base, rows * columns) } else { Ty::matrix(base, rows, columns) };
    let lowered = this.numeric(ty);
    if base.is_float() && inner > 1 && ty.lanes() > 1 {
        return Ok(Operand::value(ty, this.builder.folded(Op::MatrixProduct, lowered, &[values[1], values[0]])));
    }
    let right_columns: Values = (0..columns).map(|index| column(this, right, values[1], index)).collect();
    let mut result = Values::new();
    for index in 0..rows {
        let left_row = row(this, left, values[0], index);
        let products: Values =
            right_columns.iter().map(|&column| inner_product(this, left.row(), left_row, column)).collect();
        result.push(this.vector_of(&products));
    }
    Ok(Operand::value(ty, if rows == 1 { result[0] } else { this.builder.folded(Op::Construct, lowered, &result) }))
}
