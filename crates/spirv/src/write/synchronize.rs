//! Writes the operations that involve other invocations: atomics, barriers and subgroup operations.

use polyshade_ir::{Op, Scalar, Scan, Space, Synchronization, Type, Value};
use spirv::{Capability, MemorySemantics as Semantics, Op as Spv, Scope};

use super::{Id, Operands, Writer};
use crate::spelling::{SUBGROUP_SPELLINGS, Spelling, spelling_of};

impl Writer<'_> {
    pub(super) fn synchronize(&mut self, op: Op, ty: Type, operands: &[Value]) -> Id {
        if op < Op::ControlBarrier {
            return self.atomic(op, ty, operands);
        }
        let synchronization = Synchronization::from_operand(operands[0]);
        let semantics = self.legal_semantics(synchronization, Semantics::ACQUIRE_RELEASE);
        if op == Op::ControlBarrier {
            let waiting = Scope::from_u32(operands[1].payload() as u32).unwrap_or(Scope::Workgroup);
            let ids = [self.scope(waiting), self.scope(synchronization.scope), self.u32_id(semantics.bits())];
            self.body.put(Spv::ControlBarrier, &ids);
        } else if !semantics.is_empty() {
            let ids = [self.scope(synchronization.scope), self.u32_id(semantics.bits())];
            self.body.put(Spv::MemoryBarrier, &ids);
        }
        0
    }

    fn scope(&mut self, mut scope: Scope) -> Id {
        match scope {
            Scope::Subgroup => self.require(Capability::GroupNonUniform),
            Scope::Device if self.memory_model.is_vulkan() => self.require(Capability::VulkanMemoryModelDeviceScope),
            Scope::QueueFamily if !self.memory_model.is_vulkan() => scope = Scope::Device,
            _ => {}
        }
        self.u32_id(scope as u32)
    }

    /// The semantics as Vulkan wants them: an order no stronger than `strongest` and some memory, or neither.
    fn legal_semantics(
        &self,
        Synchronization { scope, semantics }: Synchronization,
        strongest: Semantics,
    ) -> Semantics {
        let mut memories = Semantics::UNIFORM_MEMORY | Semantics::WORKGROUP_MEMORY | Semantics::IMAGE_MEMORY;
        memories.set(Semantics::OUTPUT_MEMORY, self.memory_model.is_vulkan());
        let one_way = semantics & (Semantics::ACQUIRE | Semantics::RELEASE);
        let order = if one_way.bits().count_ones() == 1 { one_way } else { strongest };
        let is_possible = strongest == Semantics::ACQUIRE_RELEASE || order == strongest;
        if !semantics.intersects(memories) || scope == Scope::Invocation || !is_possible {
            return Semantics::empty();
        }
        let mut transfers = Semantics::empty();
        transfers.set(Semantics::MAKE_AVAILABLE, self.memory_model.is_vulkan() && order != Semantics::ACQUIRE);
        transfers.set(Semantics::MAKE_VISIBLE, self.memory_model.is_vulkan() && order != Semantics::RELEASE);
        order | semantics & (memories | transfers)
    }

    fn atomic(&mut self, op: Op, ty: Type, operands: &[Value]) -> Id {
        let value_type = if op == Op::AtomicStore { self.type_of(operands[2]) } else { ty };
        let scalar = value_type.scalar().expect("an atomic value is a scalar");
        let Spelling::Core(opcode) = spelling_of(op, scalar) else {
            return self.fail(format!("SPIR-V has no `{}` for `{}`", op.name(), scalar.name()));
        };
        if !matches!(
            self.pointer_of(operands[0]).space,
            Space::Storage | Space::Workgroup | Space::Physical | Space::Texel | Space::Raw(_)
        ) {
            return self.fail("an atomic operation needs a buffer, a texture or workgroup memory");
        }
        self.require_atomic(op, scalar);
        let synchronization = Synchronization::from_operand(operands[1]);
        let strongest = match op {
            Op::AtomicLoad => Semantics::ACQUIRE,
            Op::AtomicStore => Semantics::RELEASE,
            _ => Semantics::ACQUIRE_RELEASE,
        };
        let semantics = self.legal_semantics(synchronization, strongest);
        let mut ids = Operands::from_slice(&[self.unwrapped_id(operands[0]), self.scope(synchronization.scope)]);
        ids.push(self.u32_id(semantics.bits()));
        if op == Op::AtomicCompareExchange {
            let on_failure = self.legal_semantics(Synchronization { semantics, ..synchronization }, Semantics::ACQUIRE);
            ids.push(self.u32_id(on_failure.bits()));
        }
        ids.extend(self.ids(&operands[2..]));
        if op == Op::AtomicStore {
            self.body.put(Spv::AtomicStore, &ids);
            return 0;
        }
        let ty = self.type_id(ty);
        self.emit_as(opcode.into(), ty, &ids)
    }

    fn require_atomic(&mut self, op: Op, scalar: Scalar) {
        use Capability::*;
        let capability = match (op, scalar) {
            (_, Scalar::I64 | Scalar::U64) => Int64Atomics,
            (Op::AtomicAdd, Scalar::F16) => {
                self.require_extension("SPV_EXT_shader_atomic_float_add");
                AtomicFloat16AddEXT
            }
            (Op::AtomicAdd, Scalar::F32) => AtomicFloat32AddEXT,
            (Op::AtomicAdd, Scalar::F64) => AtomicFloat64AddEXT,
            (Op::AtomicMin | Op::AtomicMax, Scalar::F16) => AtomicFloat16MinMaxEXT,
            (Op::AtomicMin | Op::AtomicMax, Scalar::F32) => AtomicFloat32MinMaxEXT,
            (Op::AtomicMin | Op::AtomicMax, Scalar::F64) => AtomicFloat64MinMaxEXT,
            _ if scalar.is_integer() && scalar.bits() < 32 => {
                self.fail("Vulkan has no atomics this narrow");
                return;
            }
            _ => return,
        };
        self.require(capability);
    }

    pub(super) fn subgroup(&mut self, mut op: Op, ty: Type, operands: &[Value]) -> Id {
        let mut ids = Operands::from_slice(&[self.scope(Scope::Subgroup)]);
        let type_id = self.type_id(ty);
        // Before SPIR-V 1.5, a broadcast takes only a constant.
        let has_variable_source = self.version < 5 && operands.get(1).is_some_and(|source| source.as_local().is_some());
        if op == Op::SubgroupBroadcast && has_variable_source {
            op = Op::SubgroupShuffle;
        }
        let opcode = match spelling_of(op, ty.scalar().unwrap_or(Scalar::U32)) {
            Spelling::Core(opcode) => opcode.into(),
            _ => match SUBGROUP_SPELLINGS.iter().find(|row| row.0 == op) {
                Some(&(_, opcode)) => opcode as u32,
                None => return self.unlowered(op),
            },
        };
        let is_scan = op == Op::SubgroupBallotCount || (Op::SubgroupAdd..=Op::SubgroupXor).contains(&op);
        match op {
            _ if is_scan && Scan::from_operand(operands[1]) == Scan::Clustered => {
                self.require(Capability::GroupNonUniformClustered);
            }
            _ if is_scan && op != Op::SubgroupBallotCount => self.require(Capability::GroupNonUniformArithmetic),
            _ => self.require_opcode(opcode),
        }
        if is_scan {
            ids.extend([operands[1].payload() as u32, self.id(operands[0])]);
            ids.extend(operands.get(2).and_then(|size| size.present()).map(|size| self.id(size)));
        } else if op == Op::QuadSwap {
            ids.extend([self.id(operands[0]), self.u32_id(operands[1].payload() as u32)]);
        } else if op == Op::QuadBroadcast && has_variable_source {
            let value = self.id(operands[0]);
            let all = [0, 1, 2, 3].map(|lane| {
                let lane = self.u32_id(lane);
                self.emit_as(opcode, type_id, &[ids[0], value, lane])
            });
            return self.choose_among(ty, &all, operands[1]);
        } else {
            ids.extend(self.ids(operands));
        }
        self.emit_as(opcode, type_id, &ids)
    }
}
