//! The intrinsics that belong to particular stages, or speak to the driver.

use polyshade_cfamily::{Failure, Outcome, fail};
use polyshade_ir::spirv::{Op as Spv, StorageClass};
use polyshade_ir::{
    BuiltIn, Flags, Global, MemorySemantics, Op, Pointer, Scalar, Scope, Space, Type, Value, ValueKind,
};

use super::{Call, Domain, Lowerer, Operand, Values, math};
use crate::lower::Repr;
use crate::types::{Base, Ty};

/// Vulkan takes derivatives of 32-bit floats only.
pub fn derivative(this: &mut Lowerer, call: &Call) -> Outcome<Operand> {
    let ty = this.unified_type(call, call.args, Domain::Float)?;
    let wide = if ty.base().scalar() == Scalar::F32 { ty } else { ty.with_base(Base::Float) };
    let value = this.arg_as(call.args[0], wide)?;
    this.need_derivatives(call.span);
    let slope = this.map_rows(wide, &[value], |this, row| this.builder.op(call.op, row));
    this.convert(slope, ty, true, call.span)
}

pub fn clip(this: &mut Lowerer, call: &Call) -> Outcome<Operand> {
    let (ty, values) = this.unify(call, call.args, Domain::Float)?;
    let zero = this.constant(ty, 0.0);
    let is_negative = this.componentwise(Op::Less, ty.with_base(Base::Bool), &[values[0], zero]);
    let args = [crate::lower::call::Arg::new(is_negative, call.span)];
    let any = math::reduce_truth(this, &Call { op: Op::Or, args: &args, ..*call })?;
    this.note_discard(call.span);
    this.builder.statement(Op::If, &[any.as_value().unwrap_or_default()]);
    this.builder.statement(Op::Demote, &[]);
    this.builder.statement(Op::End, &[]);
    Ok(Operand::void())
}

pub fn is_helper(this: &mut Lowerer, _: &Call) -> Outcome<Operand> {
    let has_helpers = this.interface.stage.is_none_or(|stage| stage == polyshade_ir::Stage::Fragment);
    Ok(Operand::value(
        Ty::BOOL,
        if has_helpers { this.builder.op(Op::IsHelper, &[]) } else { this.builder.bool(false) },
    ))
}

pub fn is_resident(this: &mut Lowerer, call: &Call) -> Outcome<Operand> {
    let status = this.arg_as(call.args[0], Ty::UINT)?;
    Ok(Operand::value(Ty::BOOL, this.raw(Spv::ImageSparseTexelsResident, Type::BOOL, &[status])))
}

pub fn non_uniform(this: &mut Lowerer, call: &Call) -> Outcome<Operand> {
    let (ty, values) = this.unify(call, call.args, Domain::Any)?;
    if values[0].as_local().is_none() {
        return Ok(Operand::value(ty, values[0]));
    }
    this.resources.non_uniform_calls += 1;
    this.resources.non_uniform_escapes |= this.resources.open_indices == 0;
    let copy = this.builder.emit(Op::Copy, this.builder.type_of(values[0]), &values);
    Ok(Operand::value(ty, this.builder.flag(copy, Flags::NON_UNIFORM)))
}

pub fn print(this: &mut Lowerer, call: &Call) -> Outcome<Operand> {
    let format = call.args[0].operand.as_value().filter(|value| matches!(value.kind(), ValueKind::Literal(_)));
    let mut operands =
        Values::from_slice(&[format.ok_or_else(|| Failure::new(call.args[0].span, "`printf` starts with a string"))?]);
    for arg in &call.args[1..] {
        operands.extend(this.unify(call, &[*arg], Domain::Number)?.1);
    }
    this.builder.statement(Op::DebugPrint, &operands);
    Ok(Operand::void())
}

/// The intrinsics that read an input of a fragment at another place, or at one vertex.
pub fn evaluate(this: &mut Lowerer, call: &Call) -> Outcome<Operand> {
    let (input, span) = (call.args[0].operand, call.args[0].span);
    let (whole, lanes) = match input.repr {
        Repr::Lanes(whole, lanes) => (this.wholes[whole as usize], Some(lanes)),
        _ => (input, None),
    };
    let place = match call.op {
        Op::InterpolateAtCentroid => None,
        Op::InterpolateAtOffset => {
            // The offset is the low four bits, with their sign, in sixteenths of a pixel.
            let (ty, offset) = (Ty::vector(Base::Int, 2), Ty::vector(Base::Float, 2));
            let operands = [this.arg_as(call.args[1], ty)?, this.builder.u32(0), this.builder.u32(4)];
            let steps = this.apply(Op::ExtractBits, ty, &operands);
            let factors = [this.convert_numeric(steps, ty, offset), this.constant(offset, 1.0 / 16.0)];
            Some(this.apply(Op::Mul, offset, &factors))
        }
        _ => Some(this.arg_as(call.args[1], Ty::UINT)?),
    };
    this.need_fragment_stage(call.span);
    let pointer = match whole.repr {
        _ if this.is_only_checking => return this.loaded(input),
        Repr::Varying(varying, _) => this.fragment_input(varying, call.op == Op::Load),
        _ => None,
    };
    let value = match (pointer, call.op) {
        (Some(pointer), Op::Load) => {
            let pointer = this.builder.access(pointer, place.as_slice());
            this.builder.load(pointer)
        }
        (None, Op::Load) => {
            return fail(span, "this must be a `nointerpolation` input of a pixel shader, and not `bool`");
        }
        (Some(pointer), op) if whole.ty.is_numeric() && whole.ty.base().is_float() => {
            let lowered = this.numeric(whole.ty);
            this.builder.emit(op, lowered, &[pointer, place.unwrap_or_default()][..1 + usize::from(place.is_some())])
        }
        (Some(_), _) => this.load(whole)?,
        (None, op) if whole.ty.is_numeric() && whole.ty.base().is_float() => {
            // Legalization traces a copy back to the input.
            let (lowered, copy) = (this.numeric(whole.ty), this.load(whole)?);
            this.builder.emit(op, lowered, &[copy, place.unwrap_or_default()][..1 + usize::from(place.is_some())])
        }
        (None, _) => return fail(span, "this must be an input of a pixel shader"),
    };
    Ok(Operand::value(input.ty, lanes.map_or(value, |lanes| this.pick_lanes(whole.ty, value, lanes))))
}

pub fn set_mesh_counts(this: &mut Lowerer, call: &Call) -> Outcome<Operand> {
    let counts = [this.arg_as(call.args[0], Ty::UINT)?, this.arg_as(call.args[1], Ty::UINT)?];
    this.raw(Spv::SetMeshOutputsEXT, Type::VOID, &counts);
    Ok(Operand::void())
}

pub fn dispatch_mesh(this: &mut Lowerer, call: &Call) -> Outcome<Operand> {
    let mut operands: Values = call.args[..3].iter().map(|&arg| this.arg_as(arg, Ty::UINT)).collect::<Outcome<_>>()?;
    let (payload, space) = (this.concrete(call.args[3].input())?, Space::Raw(StorageClass::TaskPayloadWorkgroupEXT));
    let declared = payload
        .as_pointer()
        .filter(|&pointer| pointer.as_global().is_some() && this.builder.pointer_of(pointer).space == space);
    this.barrier(Op::ControlBarrier, Scope::Workgroup, MemorySemantics::WORKGROUP_MEMORY);
    operands.push(declared.map_or_else(|| copy_payload(this, payload, space), Ok)?);
    this.raw(Spv::EmitMeshTasksEXT, Type::VOID, &operands);
    Ok(Operand::void())
}

/// The first invocation copies a payload that is not a whole `groupshared` variable into one.
fn copy_payload(this: &mut Lowerer, payload: Operand, space: Space) -> Outcome<Value> {
    let variable = match this.interface.payload {
        Some((ty, variable)) if ty == payload.ty => variable,
        _ => {
            let (name, pointer) = (this.intern("payload"), Pointer::plain(this.lowered(payload.ty)?, space));
            let global = Global::new(name, this.builder.module.types.pointer(pointer), this.builder.span);
            this.builder.module.globals.push(global).into()
        }
    };
    this.interface.payload = Some((payload.ty, variable));
    let operands = [this.read_built_in(BuiltIn::LocalInvocationIndex, "group_index"), this.builder.u32(0)];
    let is_first = this.builder.op(Op::Equal, &operands);
    this.builder.statement(Op::If, &[is_first]);
    let value = this.load(payload)?;
    this.builder.store(variable, value);
    this.builder.statement(Op::End, &[]);
    this.barrier(Op::ControlBarrier, Scope::Workgroup, MemorySemantics::WORKGROUP_MEMORY);
    Ok(variable)
}
