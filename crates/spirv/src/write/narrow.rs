//! Finds whether a module computes with 8-bit and 16-bit numbers, or only keeps them in buffers.
//!
//! Many devices have the storage and lack the arithmetic, so a module must not declare more than it needs. The
//! rules are about SPIR-V's own instructions, so this reads what has been written. A literal that happens to equal an
//! id counts as a use, which errs on the safe side.

use polyshade_ir::{Constant, Scalar, Space, Value};
use smallvec::SmallVec;
use spirv::{Capability, Op as Spv, StorageClass};

use super::{Id, Writer};
use crate::words::split_instruction;

const LEAST_NORMAL_HALF: f64 = 1.0 / 16384.0;

bitflags::bitflags! {
    /// The narrow numbers that a type or a value holds.
    #[derive(Clone, Copy, Default)]
    struct Holds: u8 {
        const INT_8 = 1;
        const INT_16 = 1 << 1;
        const FLOAT_16 = 1 << 2;
        /// They are in an array or a struct, which cannot be moved whole.
        const INSIDE = 1 << 3;
    }
}

impl Writer<'_> {
    /// A narrow `constant` that is stored at `address`, made from 32 bits. Declaring it would count as arithmetic.
    pub(super) fn narrow_by_conversion(&mut self, constant: Constant, address: Value) -> Option<Id> {
        let (ty, lanes) = (self.module.constants.ty(constant), self.module.constants.lanes(constant));
        let narrow = ty.scalar()?;
        let (wide, conversion) = match narrow {
            Scalar::F16 => (Scalar::F32, Spv::FConvert),
            Scalar::I8 | Scalar::I16 => (Scalar::I32, Spv::SConvert),
            Scalar::U8 | Scalar::U16 => (Scalar::U32, Spv::UConvert),
            _ => return None,
        };
        let space = self.pointer_of(address).space;
        if lanes.is_empty() || ty.is_matrix() || !space.is_host_visible() && space != Space::Output {
            return None;
        }
        let widen = |&lane: &u64| {
            if !narrow.is_float() {
                return Some(wide.lane_from_integer(narrow.integer(lane)));
            }
            // A conversion may flush a subnormal number, and change a NaN.
            let number = narrow.float(lane);
            (number == 0.0 || number.abs() >= LEAST_NORMAL_HALF).then(|| wide.lane_from_float(number))
        };
        let lanes: SmallVec<[u64; 4]> = lanes.iter().map(widen).collect::<Option<_>>()?;
        let id = self.numeric_id(ty.with_scalar(wide), &lanes);
        Some(self.emit(conversion, ty, &[id]))
    }

    /// Requires `Int8`, `Int16` and `Float16` where the capabilities for storage do not suffice.
    pub(super) fn require_narrow_arithmetic(&mut self) {
        use Capability::*;
        let (declared, computed) = self.narrow_uses();
        let bytes = [StorageBuffer8BitAccess, UniformAndStorageBuffer8BitAccess, StoragePushConstant8];
        let halves =
            [StorageBuffer16BitAccess, UniformAndStorageBuffer16BitAccess, StoragePushConstant16, StorageInputOutput16];
        for (kind, arithmetic, storage) in
            [(Holds::INT_8, Int8, &bytes[..]), (Holds::INT_16, Int16, &halves), (Holds::FLOAT_16, Float16, &halves)]
        {
            if computed.contains(kind)
                || declared.contains(kind) && !storage.iter().any(|&it| self.needs.capabilities.has(it as u32))
            {
                self.require(arithmetic);
            }
        }
    }

    /// The kinds that have a type, and those that are more than loaded, converted and stored.
    fn narrow_uses(&self) -> (Holds, Holds) {
        let mut holds = vec![Holds::empty(); self.next_id as usize];
        let (mut declared, mut computed) = (Holds::empty(), Holds::empty());
        for section in [&self.declarations, &self.definitions, &self.names] {
            let mut rest = &section.0[..];
            while let Some((opcode, operands, after)) = split_instruction(rest) {
                rest = after;
                let of = |ids: &[u32]| ids.iter().filter_map(|&id| holds.get(id as usize).copied()).collect::<Holds>();
                let (id, held) = match (Spv::from_u32(opcode), operands) {
                    (Some(Spv::TypeInt), &[id, 8, _]) => (id, Holds::INT_8),
                    (Some(Spv::TypeInt), &[id, 16, _]) => (id, Holds::INT_16),
                    (Some(Spv::TypeFloat), &[id, 16]) => (id, Holds::FLOAT_16),
                    (Some(Spv::TypeVector | Spv::TypeMatrix), &[id, part, _]) => (id, of(&[part])),
                    (Some(Spv::TypeArray | Spv::TypeRuntimeArray | Spv::TypeStruct), &[id, ref parts @ ..]) => {
                        (id, of(parts) | Holds::INSIDE)
                    }
                    (Some(Spv::TypePointer), &[_, class, _]) if is_storage(class) => continue,
                    (Some(Spv::Load | Spv::FConvert | Spv::UConvert | Spv::SConvert), &[ty, id, ..])
                        if !of(&[ty]).contains(Holds::INSIDE) =>
                    {
                        (id, of(&[ty]))
                    }
                    // `spirv-val` counts naming a value as a use. Only structs are named among the types.
                    (Some(Spv::Name), &[id, ..]) if !of(&[id]).contains(Holds::INSIDE) => {
                        computed |= of(&[id]);
                        continue;
                    }
                    (Some(Spv::Name | Spv::MemberName | Spv::Store | Spv::TypeInt | Spv::TypeFloat | Spv::Line), _) => {
                        continue;
                    }
                    (Some(Spv::Constant | Spv::SpecConstant | Spv::Variable), &[ty, ..]) => {
                        computed |= of(&[ty]);
                        continue;
                    }
                    _ => {
                        computed |= of(operands);
                        continue;
                    }
                };
                declared |= held;
                if let Some(slot) = holds.get_mut(id as usize) {
                    *slot = held;
                }
            }
        }
        (declared, computed)
    }
}

fn is_storage(class: u32) -> bool {
    use StorageClass::*;
    [StorageBuffer, PhysicalStorageBuffer, Uniform, PushConstant, Input, Output].map(|it| it as u32).contains(&class)
}
