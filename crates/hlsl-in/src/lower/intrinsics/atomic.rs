//! Atomic operations and barriers.

use polyshade_base::Span;
use polyshade_cfamily::{Outcome, bail, fail};
use polyshade_ir::{MemorySemantics, Op, Scope, Space, Synchronization, Value};

use super::{Call, Lowerer, Operand};
use crate::lower::Repr;
use crate::lower::call::Arg;
use crate::types::Ty;

/// The operation of `Interlocked` and then `name`, how many values it takes, and whether it must give the old one.
pub fn operation(name: &str) -> Option<(Op, usize, bool)> {
    Some(match name {
        "Add" => (Op::AtomicAdd, 1, false),
        "And" => (Op::AtomicAnd, 1, false),
        "Or" => (Op::AtomicOr, 1, false),
        "Xor" => (Op::AtomicXor, 1, false),
        "Min" => (Op::AtomicMin, 1, false),
        "Max" => (Op::AtomicMax, 1, false),
        "Exchange" => (Op::AtomicExchange, 1, true),
        "CompareStore" => (Op::AtomicCompareExchange, 2, false),
        "CompareExchange" => (Op::AtomicCompareExchange, 2, true),
        _ => return None,
    })
}

pub fn interlocked(this: &mut Lowerer, call: &Call) -> Outcome<Operand> {
    let (op, ..) = operation(&call.name["Interlocked".len()..]).expect("the table has only such names");
    let Arg { operand: target, span, .. } = call.args[0];
    let ty = this.types.decayed(target.ty);
    if !ty.is_numeric()
        || ty.lanes() > 1
        || ty.base().scalar().bits() < 32
        || !(ty.base().is_integer() || op == Op::AtomicExchange && ty.base().is_float())
    {
        bail!(span, "`{}` works on a 32-bit or 64-bit integer, not on `{}`", call.name, this.show(target.ty));
    }
    this.check_writable(target, span)?;
    let pointer = match target.repr {
        Repr::Place(place) => place.to_pointer(&mut this.builder),
        Repr::Texel(texel) => Some(this.texel_pointer(this.texels[texel as usize])?),
        Repr::Lanes(whole, _) => match this.wholes[whole as usize] {
            Operand { repr: Repr::Texel(texel), ty, .. } if ty.lanes() == 1 => {
                Some(this.texel_pointer(this.texels[texel as usize])?)
            }
            _ => None,
        },
        _ => None,
    };
    // A function that nothing calls is checked with a local variable for each `inout` parameter.
    let is_shared = |pointer: &Value| {
        !matches!(this.builder.pointer_of(*pointer).space, Space::Function | Space::Private | Space::Output)
            || this.is_only_checking
    };
    match pointer.filter(is_shared) {
        Some(pointer) => this.atomic(op, pointer, ty.component(), &call.args[1..], call.span),
        None => fail(span, "an atomic operation needs `groupshared` memory or a resource that can be written"),
    }
}

impl Lowerer<'_> {
    /// Applies `op` to the `ty` at `pointer`. `args` are what to compare with, the value, and where to put the old one.
    pub(in crate::lower) fn atomic(
        &mut self,
        op: Op,
        pointer: Value,
        ty: Ty,
        args: &[Arg],
        span: Span,
    ) -> Outcome<Operand> {
        let count = if op == Op::AtomicCompareExchange { 2 } else { 1 };
        let value = self.arg_as(args[count - 1], ty)?;
        let expected = if count == 2 { self.arg_as(args[0], ty)? } else { Value::NONE };
        self.builder.span = span;
        let old = self.emit_atomic(op, pointer, &[value, expected][..count]);
        if let Some(&original) = args.get(count) {
            self.write_arg(original, Operand::value(ty, old))?;
        }
        Ok(Operand::void())
    }

    pub(in crate::lower) fn emit_atomic(&mut self, op: Op, pointer: Value, values: &[Value]) -> Value {
        let target = self.builder.pointer_of(pointer);
        let scope =
            if matches!(target.space, Space::Workgroup | Space::Raw(_)) { Scope::Workgroup } else { Scope::Device };
        let mut operands = super::Values::from_slice(&[pointer, Synchronization::relaxed(scope).to_operand()]);
        operands.extend_from_slice(values);
        self.builder.emit(op, target.pointee, &operands)
    }

    /// Orders `memory` within `scope`, and with `Op::ControlBarrier`, waits for the group.
    pub(in crate::lower) fn barrier(&mut self, op: Op, scope: Scope, memory: MemorySemantics) {
        let semantics = if memory.is_empty() { memory } else { memory | MemorySemantics::ACQUIRE_RELEASE };
        let operands = [Synchronization { scope, semantics }.to_operand(), Value::literal(Scope::Workgroup as u32)];
        self.builder.statement(op, &operands[..1 + usize::from(op == Op::ControlBarrier)]);
    }
}

pub fn barrier(this: &mut Lowerer, call: &Call) -> Outcome<Operand> {
    let (group, device) =
        (MemorySemantics::WORKGROUP_MEMORY, MemorySemantics::UNIFORM_MEMORY | MemorySemantics::IMAGE_MEMORY);
    match call.name.as_bytes()[0] {
        b'G' => this.barrier(call.op, Scope::Workgroup, group),
        b'D' => this.barrier(call.op, Scope::Device, device),
        _ => this.barrier(call.op, Scope::Device, group | device),
    }
    Ok(Operand::void())
}

/// `Barrier`, whose flags `helpers.hlsl` names. A resource stands for all that can be written.
pub fn flagged_barrier(this: &mut Lowerer, call: &Call) -> Outcome<Operand> {
    let mut flags = [1; 2];
    for (flags, &arg) in flags.iter_mut().zip(call.args) {
        if !this.types.is_resource(arg.operand.ty) {
            let value = this.arg_as(arg, Ty::UINT)?;
            let Some(number) = this.builder.module.integer(value) else {
                return fail(arg.span, "these flags must be constant");
            };
            *flags = number;
        }
    }
    let ([kinds, semantics], mut memory) = (flags, MemorySemantics::empty());
    memory.set(MemorySemantics::UNIFORM_MEMORY | MemorySemantics::IMAGE_MEMORY, kinds & 1 != 0);
    memory.set(MemorySemantics::WORKGROUP_MEMORY, kinds & 2 != 0);
    let scope = if semantics & 4 != 0 { Scope::Device } else { Scope::Workgroup };
    if semantics & 1 != 0 {
        this.barrier(Op::ControlBarrier, scope, memory);
    } else if !memory.is_empty() {
        this.barrier(Op::MemoryBarrier, scope, memory);
    }
    Ok(Operand::void())
}
