//! The intrinsics of the namespace `vk`.

use polyshade_cfamily::{Outcome, fail};
use polyshade_ir::{ExecutionMode, Op, Value};

use super::{Call, Lowerer, Operand};
use crate::syntax::Modifiers;
use crate::types::{Argument, Base, Object, Ty};

/// `RawBufferLoad` and `RawBufferStore`.
pub fn raw_access(this: &mut Lowerer, call: &Call) -> Outcome<Operand> {
    let stores = call.op == Op::Store;
    let ty = match call.templates {
        [Argument::Type(ty)] => *ty,
        [] if stores => call.args[1].operand.ty.concrete(),
        [] => Ty::UINT,
        _ => return Err(this.unfit(call)),
    };
    let alignment = match call.args.get(1 + usize::from(stores)) {
        None => 4,
        Some(arg) => match this.load(arg.input()).map(|value| this.builder.module.integer(value))? {
            Some(alignment @ 1..0x1000_0000) if alignment.count_ones() == 1 => alignment as u32,
            _ => return fail(arg.span, "an alignment is a constant power of two"),
        },
    };
    let (address, pointer) = (this.arg_as(call.args[0], Ty::of(Base::Uint64))?, this.physical_pointer(ty)?);
    let pointer = this.builder.bitcast(address, pointer);
    if stores {
        let value = this.arg_as(call.args[1], ty)?;
        this.builder.statement(Op::Store, &[pointer, value, Value::literal(alignment)]);
        return Ok(Operand::void());
    }
    let lowered = this.lowered(ty)?;
    Ok(Operand::value(ty, this.builder.emit(Op::Load, lowered, &[pointer, Value::literal(alignment)])))
}

pub fn pointer_cast(this: &mut Lowerer, call: &Call) -> Outcome<Operand> {
    let pointer = call.args[0].input();
    if this.types.object(pointer.ty).is_none_or(|instance| instance.object != Object::Pointer) {
        return Err(this.unfit(call));
    }
    let ty = this.object_type(Object::Pointer, call.templates, Modifiers::empty(), call.span)?;
    Ok(Operand::value(ty, this.load(pointer)?))
}

pub fn execution_mode(this: &mut Lowerer, call: &Call) -> Outcome<Operand> {
    let values: Vec<_> = call.args.iter().map(|&arg| this.arg_as(arg, Ty::UINT)).collect::<Outcome<_>>()?;
    let mode = this.builder.module.integer(values[0]).and_then(|number| ExecutionMode::from_u32(number as u32));
    match mode.filter(|_| values.iter().all(|value| value.as_local().is_none())) {
        Some(mode) => this.interface.modes.push((mode, values[1..].to_vec())),
        None => return fail(call.span, "an execution mode and its operands are constants that SPIR-V knows"),
    }
    Ok(Operand::void())
}
