//! Wave and quad operations.

use polyshade_cfamily::Outcome;
use polyshade_ir::{BuiltIn, Op, QuadDirection, Scan, Type, Value};

use super::math::map_lanes;
use super::{Call, Domain, Lowerer, Operand};
use crate::types::{Base, Traits, Ty};

fn scan(call: &Call) -> Value {
    if call.name.starts_with("WavePrefix") { Scan::Exclusive } else { Scan::Reduce }.to_operand()
}

pub fn combine(this: &mut Lowerer, call: &Call) -> Outcome<Operand> {
    let is_bitwise = matches!(call.op, Op::SubgroupAnd | Op::SubgroupOr | Op::SubgroupXor);
    let (ty, values) = this.unify(call, call.args, if is_bitwise { Domain::Integer } else { Domain::Number })?;
    Ok(this.map_rows(ty, &[values[0], scan(call)], |this, operands| this.builder.op(call.op, operands)))
}

/// The intrinsics that give another lane's value, of any type.
pub fn read(this: &mut Lowerer, call: &Call) -> Outcome<Operand> {
    let which = match (call.op, call.name) {
        (Op::SubgroupBroadcastFirst, _) => Value::NONE,
        (_, "QuadReadAcrossX") => QuadDirection::Horizontal.to_operand(),
        (_, "QuadReadAcrossY") => QuadDirection::Vertical.to_operand(),
        (Op::QuadSwap, _) => QuadDirection::Diagonal.to_operand(),
        _ => this.arg_as(call.args[1], Ty::UINT)?,
    };
    let operand = this.concrete(call.args[0].input())?;
    if this.types.traits(operand.ty).contains(Traits::RESOURCE) || this.types.leaves(operand.ty) > 1 << 12 {
        return Err(this.unfit(call));
    }
    let value = this.load(operand)?;
    Ok(Operand::value(operand.ty, read_parts(this, call.op, value, which)))
}

fn read_parts(this: &mut Lowerer, op: Op, value: Value, which: Value) -> Value {
    let ty = this.builder.type_of(value);
    if ty.is_scalar() || ty.is_vector() {
        return this.builder.op(op, &[value, which][..1 + usize::from(which.is_some())]);
    }
    let count = this.builder.module.types.part_count(ty).unwrap_or(0);
    let part = |index| {
        let part = this.builder.extract(value, index);
        read_parts(this, op, part, which)
    };
    let parts: Vec<_> = (0..count).map(part).collect();
    if parts.is_empty() { value } else { this.builder.emit(Op::Construct, ty, &parts) }
}

pub fn all_equal(this: &mut Lowerer, call: &Call) -> Outcome<Operand> {
    let (ty, values) = this.unify(call, call.args, Domain::Any)?;
    Ok(map_lanes(this, ty.with_base(Base::Bool), &values, |this, lane| {
        this.builder.emit(Op::SubgroupAllEqual, Type::BOOL, lane)
    }))
}

pub fn vote(this: &mut Lowerer, call: &Call) -> Outcome<Operand> {
    let truth = call.args.first().map(|&arg| this.arg_as(arg, Ty::BOOL)).transpose()?;
    let ty = if call.op == Op::SubgroupBallot { Ty::vector(Base::Uint, 4) } else { Ty::BOOL };
    Ok(Operand::value(ty, this.builder.op(call.op, truth.as_slice())))
}

pub fn count(this: &mut Lowerer, call: &Call) -> Outcome<Operand> {
    let truth = this.arg_as(call.args[0], Ty::BOOL)?;
    let ballot = this.builder.op(Op::SubgroupBallot, &[truth]);
    Ok(Operand::value(Ty::UINT, this.builder.emit(Op::SubgroupBallotCount, Type::U32, &[ballot, scan(call)])))
}

pub fn lane(this: &mut Lowerer, call: &Call) -> Outcome<Operand> {
    let (built_in, name) = match call.name {
        "WaveGetLaneCount" => (BuiltIn::SubgroupSize, "lane_count"),
        _ => (BuiltIn::SubgroupLocalInvocationId, "lane_index"),
    };
    Ok(Operand::value(Ty::UINT, this.read_built_in(built_in, name)))
}
