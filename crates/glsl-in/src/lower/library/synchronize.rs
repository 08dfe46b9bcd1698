//! Atomic operations and barriers.

use polyshade_cfamily::{Outcome, bail};
use polyshade_ir::spirv::Op as Spv;
use polyshade_ir::{
    Capability, MemorySemantics as Semantics, Op, Scalar, Scope, Space, Stage, Synchronization, Type, Value,
};

use super::texture::Rest;
use crate::extensions::Features;
use crate::lower::Lowerer;
use crate::lower::expression::Call;
use crate::lower::operand::{Marks, Operand};

#[derive(Clone, Copy)]
pub enum Barrier {
    /// `barrier`
    Plain,
    /// Of this scope and these kinds of memory, unless arguments say otherwise.
    Memory(Scope, Semantics),
    Subgroup,
    /// `controlBarrier`
    Control,
    /// One half of a split barrier, with the order that it has by default.
    Split(Spv, Semantics),
}

pub const ALL_MEMORY: Semantics =
    Semantics::UNIFORM_MEMORY.union(Semantics::WORKGROUP_MEMORY).union(Semantics::IMAGE_MEMORY);

impl Lowerer<'_> {
    pub(super) fn atomic(&mut self, op: Op, call: Call) -> Outcome<Operand> {
        let mut rest = Rest { call, arguments: call.arguments };
        let target = self.next_argument(&mut rest)?;
        let scalar = target
            .operand
            .ty
            .scalar()
            .filter(|_| target.operand.ty.is_scalar())
            .ok_or_else(|| self.no_overload(call))?;
        if op != Op::AtomicLoad {
            self.writable(target.operand, target.span)?;
        }
        let pointer = self.address(target.operand, target.span)?;
        if !matches!(
            self.builder.pointer_of(pointer).space,
            Space::Storage | Space::Workgroup | Space::Physical | Space::Raw(_)
        ) {
            bail!(target.span, "an atomic operation needs a variable in a buffer, or a shared one");
        }
        self.atomic_on(op, pointer, scalar, rest)
    }

    /// An atomic operation on `pointer`, whose other arguments are the `rest`.
    pub(super) fn atomic_on(&mut self, op: Op, pointer: Value, scalar: Scalar, mut rest: Rest) -> Outcome<Operand> {
        let (ty, span, is_texel) =
            (Type::of(scalar), rest.call.span, self.builder.pointer_of(pointer).space == Space::Texel);
        match (scalar, op) {
            (Scalar::I32 | Scalar::U32, _) => {}
            (Scalar::F32, Op::AtomicExchange) if is_texel => {}
            (Scalar::I64 | Scalar::U64, _) => self.need(
                Features::ATOMIC_I64 | Features::IMAGE_I64 | Features::MEMORY_SCOPES,
                span,
                "an atomic operation on 64 bits",
            )?,
            (_, Op::AtomicAnd | Op::AtomicOr | Op::AtomicXor | Op::AtomicCompareExchange) => {
                return Err(self.no_overload(rest.call));
            }
            _ if scalar.is_float() => self.need(Features::ATOMIC_FLOAT, span, "an atomic operation on a float")?,
            _ => return Err(self.no_overload(rest.call)),
        }
        let mut operands = vec![pointer, Synchronization::relaxed(Scope::Device).to_operand()];
        for _ in 0..usize::from(op != Op::AtomicLoad) + usize::from(op == Op::AtomicCompareExchange) {
            // The value to compare with comes first in GLSL, and last in the IR.
            operands.insert(2, self.take(&mut rest, ty)?);
        }
        if !rest.arguments.is_empty() || matches!(op, Op::AtomicLoad | Op::AtomicStore) {
            let order = self.take_synchronization(&mut rest)?;
            let forbidden = match op {
                Op::AtomicLoad => Semantics::RELEASE | Semantics::ACQUIRE_RELEASE,
                Op::AtomicStore => Semantics::ACQUIRE | Semantics::ACQUIRE_RELEASE,
                _ => Semantics::empty(),
            };
            if order.semantics.intersects(forbidden) {
                bail!(span, "a load cannot release, and a store cannot acquire");
            }
            if op == Op::AtomicCompareExchange
                && self.take_semantics(&mut rest)?.intersects(Semantics::RELEASE | Semantics::ACQUIRE_RELEASE)
            {
                bail!(span, "a comparison that fails cannot release");
            }
            operands[1] = order.to_operand();
        } else if self.builder.module.requirements.capabilities.contains(&Capability::VulkanMemoryModel) {
            operands[1] = Synchronization::relaxed(Scope::QueueFamily).to_operand();
        }
        self.end_arguments(rest)?;
        let old = self.builder.emit(op, if op == Op::AtomicStore { Type::VOID } else { ty }, &operands);
        Ok(if op == Op::AtomicStore { Operand::VOID } else { Operand::value(old, ty).marked(Marks::HIGH) })
    }

    fn take_scope(&mut self, rest: &mut Rest) -> Outcome<Scope> {
        self.need(Features::MEMORY_SCOPES, rest.call.span, "a scope as an argument")?;
        let argument = self.next_argument(rest)?;
        match Scope::from_u32(self.fixed_argument(argument)?) {
            Some(Scope::CrossDevice) | None => bail!(argument.span, "this is not a scope"),
            Some(scope) => Ok(scope),
        }
    }

    /// Takes the kinds of memory, then the order.
    fn take_semantics(&mut self, rest: &mut Rest) -> Outcome<Semantics> {
        let (storage, order) = (self.next_argument(rest)?, self.next_argument(rest)?);
        let [memory, ordering] =
            [self.fixed_argument(storage)?, self.fixed_argument(order)?].map(Semantics::from_bits_retain);
        let (orders, transfers) = (
            Semantics::ACQUIRE | Semantics::RELEASE | Semantics::ACQUIRE_RELEASE,
            Semantics::MAKE_AVAILABLE | Semantics::MAKE_VISIBLE,
        );
        let lacks = |transfer, one_way| {
            ordering.contains(transfer) && !ordering.intersects(one_way | Semantics::ACQUIRE_RELEASE)
        };
        let is_known = (ALL_MEMORY | Semantics::OUTPUT_MEMORY).contains(memory)
            && (orders | transfers | Semantics::VOLATILE).contains(ordering);
        if !is_known
            || (ordering & orders).bits().count_ones() > 1
            || lacks(Semantics::MAKE_AVAILABLE, Semantics::RELEASE)
            || lacks(Semantics::MAKE_VISIBLE, Semantics::ACQUIRE)
        {
            bail!(storage.span.to(order.span), "these are no valid memory semantics");
        }
        if (memory | ordering).intersects(transfers | Semantics::VOLATILE | Semantics::OUTPUT_MEMORY) {
            self.use_vulkan_memory_model();
        }
        // Without an order, the kinds of memory mean nothing.
        Ok(if ordering.intersects(orders) { memory | ordering } else { Semantics::empty() })
    }

    fn take_synchronization(&mut self, rest: &mut Rest) -> Outcome<Synchronization> {
        Ok(Synchronization { scope: self.take_scope(rest)?, semantics: self.take_semantics(rest)? })
    }

    pub(super) fn barrier(&mut self, barrier: Barrier, call: Call) -> Outcome<Operand> {
        let mut rest = Rest { call, arguments: call.arguments };
        let ordered = |scope, memory| Synchronization { scope, semantics: memory | Semantics::ACQUIRE_RELEASE };
        let is_vulkan_model = self.builder.module.requirements.capabilities.contains(&Capability::VulkanMemoryModel);
        let (waiting, order) = match (barrier, call.arguments.is_empty()) {
            (Barrier::Plain, _) if self.stage != Stage::TessControl => {
                (Some(Scope::Workgroup), ordered(Scope::Workgroup, Semantics::WORKGROUP_MEMORY))
            }
            (Barrier::Plain, _) if is_vulkan_model => {
                (Some(Scope::Workgroup), ordered(Scope::Workgroup, Semantics::OUTPUT_MEMORY))
            }
            (Barrier::Plain, _) => (Some(Scope::Workgroup), Synchronization::relaxed(Scope::Invocation)),
            (Barrier::Subgroup, _) => (Some(Scope::Subgroup), ordered(Scope::Subgroup, ALL_MEMORY)),
            (Barrier::Memory(Scope::Device, ALL_MEMORY), false) => (None, self.take_synchronization(&mut rest)?),
            (Barrier::Memory(Scope::Device, memory), _) if is_vulkan_model => {
                (None, ordered(Scope::QueueFamily, memory))
            }
            (Barrier::Memory(scope, memory), _) => (None, ordered(scope, memory)),
            (Barrier::Split(_, order), true) => (
                Some(Scope::Workgroup),
                Synchronization { scope: Scope::Workgroup, semantics: order | Semantics::WORKGROUP_MEMORY },
            ),
            (Barrier::Control | Barrier::Split(..), _) => {
                (Some(self.take_scope(&mut rest)?), self.take_synchronization(&mut rest)?)
            }
        };
        self.end_arguments(rest)?;
        if order.semantics.contains(Semantics::VOLATILE) {
            bail!(call.span, "only an atomic operation can be volatile");
        }
        match (barrier, waiting) {
            (Barrier::Split(opcode, own), Some(waiting)) => {
                if order
                    .semantics
                    .intersects((Semantics::ACQUIRE | Semantics::RELEASE | Semantics::ACQUIRE_RELEASE) - own)
                {
                    bail!(call.span, "arriving can only release, and waiting can only acquire");
                }
                if let &[_, _, memory, ordering] = call.arguments
                    && (self.fixed_argument(memory)? == 0) != (self.fixed_argument(ordering)? == 0)
                {
                    bail!(call.span, "an order needs some kind of memory, and a kind of memory needs an order");
                }
                let ids =
                    [waiting as u32, order.scope as u32, order.semantics.bits()].map(|number| self.builder.u32(number));
                let extension = self.builder.module.names.intern("SPV_EXT_split_barrier");
                self.builder.module.requirements.extensions.push(extension);
                self.raw(opcode, Type::VOID, &ids)
            }
            (_, Some(waiting)) => {
                self.builder.statement(Op::ControlBarrier, &[order.to_operand(), Value::literal(waiting as u32)])
            }
            (_, None) => self.builder.statement(Op::MemoryBarrier, &[order.to_operand()]),
        };
        Ok(Operand::VOID)
    }
}
