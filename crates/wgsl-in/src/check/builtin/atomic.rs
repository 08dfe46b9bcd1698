//! Atomic operations and barriers.

use polyshade_ir::{MemorySemantics, Op, Pointer, Scope, Space, Synchronization, Type, TypeKind, Value};

use super::Call;
use crate::Outcome;
use crate::check::call_graph::Accesses;
use crate::check::types::{ResultStruct, Traits};
use crate::check::{Checker, Operand};

impl Checker<'_> {
    pub(super) fn atomic(&mut self, op: Op, call: Call) -> Outcome<Operand> {
        let (count, accesses) = match op {
            Op::AtomicLoad => (0, Accesses::READ),
            Op::AtomicStore => (1, Accesses::WRITE),
            Op::AtomicCompareExchange => (2, Accesses::all()),
            _ => (1, Accesses::all()),
        };
        let target = self.first_pointer(call).and_then(|pointer| match self.ir.kind(pointer.pointee) {
            TypeKind::Atomic(scalar) if call.arguments.len() == 1 + count => Some((pointer.space, Type::of(scalar))),
            _ => None,
        });
        let Some((space, ty)) = target else {
            let signature =
                format!("(ptr<AS, atomic<T>, read_write>{}) where `T` is `i32` or `u32`", ", T".repeat(count));
            return Err(self.no_overload(call, [signature]));
        };
        let scope = if space == Space::Workgroup { Scope::Workgroup } else { Scope::Device };
        let mut operands =
            [call.arguments[0].value, Synchronization::relaxed(scope).to_operand(), Value::NONE, Value::NONE];
        // The value to store is the last argument, and comes before the one to compare with in the IR.
        for (slot, &argument) in operands[2..].iter_mut().zip(call.arguments[1..].iter().rev()) {
            *slot = self.convert(argument, ty)?.value;
        }
        self.note_access(operands[0], accesses);
        let old =
            self.apply(op, if op == Op::AtomicStore { Type::VOID } else { ty }, &operands[..2 + count], call.at)?;
        if op != Op::AtomicCompareExchange {
            return Ok(old);
        }
        let exchanged = self.ir.op(Op::Equal, &[old.value, operands[3]]);
        let result = self.result_struct(ResultStruct::CompareExchange, ty);
        self.apply(Op::Construct, result, &[old.value, exchanged], call.at)
    }

    pub(super) fn barrier(&mut self, memory: MemorySemantics, call: Call) -> Outcome<Operand> {
        if !call.arguments.is_empty() {
            return Err(self.no_overload(call, ["()"]));
        }
        let order = Synchronization { scope: Scope::Workgroup, semantics: memory | MemorySemantics::ACQUIRE_RELEASE };
        self.apply(
            Op::ControlBarrier,
            Type::VOID,
            &[order.to_operand(), Value::literal(Scope::Workgroup as u32)],
            call.at,
        )
    }

    pub(super) fn uniform_load(&mut self, call: Call) -> Outcome<Operand> {
        let pointer =
            self.first_pointer(call).filter(|pointer| pointer.space == Space::Workgroup && call.arguments.len() == 1);
        let ty = pointer.and_then(|pointer| match self.ir.kind(pointer.pointee) {
            TypeKind::Atomic(scalar) => Some(Type::of(scalar)),
            _ => self.is(pointer.pointee, Traits::CONSTRUCTIBLE).then_some(pointer.pointee),
        });
        let Some(ty) = ty else {
            return Err(self.no_overload(call, ["(ptr<workgroup, T>) where `T` is constructible or an atomic"]));
        };
        self.note_access(call.arguments[0].value, Accesses::READ);
        self.apply(Op::WorkgroupUniformLoad, ty, &[call.arguments[0].value], call.at)
    }

    /// The type of the first argument, if that is a pointer.
    pub(super) fn first_pointer(&self, call: Call) -> Option<Pointer> {
        self.ir.module.types.as_pointer(call.arguments.first()?.ty)
    }
}
