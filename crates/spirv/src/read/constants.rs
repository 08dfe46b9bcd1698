//! Reads constants. Specialization constants become overrides, and what is computed from them deferred code.

use polyshade_ir::eval::{self, Status};
use polyshade_ir::{ConstantKind, Op, Override, Scalar, Type, TypeKind, Value};
use spirv::{Decoration, Op as Spv};

use super::{Id, Operands, Reader, Result, fault, malformed, mistyped};

impl Reader<'_, '_> {
    pub(super) fn declare_constant(&mut self, op: Spv, id: Id, ty: Id, operands: &[u32]) -> Result<Value> {
        let ty = self.ty(ty)?;
        let is_raw = matches!(self.builder.kind(ty), TypeKind::Raw(_));
        Ok(match (op, operands) {
            (Spv::Constant | Spv::ConstantTrue | Spv::ConstantFalse, _) => self.scalar_constant(op, ty, operands)?,
            (Spv::SpecConstant | Spv::SpecConstantTrue | Spv::SpecConstantFalse, _) => {
                self.declare_override(op, id, ty, operands)?
            }
            (Spv::ConstantNull, _) => self.builder.zero(ty),
            (Spv::Undef, _) => self.builder.module.constants.undefined(ty).into(),
            (Spv::ConstantComposite | Spv::SpecConstantComposite, _) if is_raw => {
                self.deferred_operation(Spv::CompositeConstruct, ty, operands)?
            }
            (Spv::ConstantCompositeReplicateEXT | Spv::SpecConstantCompositeReplicateEXT, _) if is_raw => {
                self.deferred_operation(Spv::CompositeConstructReplicateEXT, ty, operands)?
            }
            (Spv::ConstantComposite | Spv::SpecConstantComposite, parts) => self.composite_constant(ty, parts)?,
            (Spv::ConstantCompositeReplicateEXT | Spv::SpecConstantCompositeReplicateEXT, &[part]) => {
                let count = self.builder.module.types.part_count(ty).ok_or_else(mistyped)? as usize;
                self.spend(count)?;
                self.composite_constant(ty, &vec![part; count])?
            }
            (Spv::SpecConstantOp, &[opcode, ref operands @ ..]) => {
                let op = Spv::from_u32(opcode)
                    .filter(|&op| op != Spv::FunctionCall)
                    .ok_or_else(|| fault("has an unknown opcode"))?;
                self.deferred_operation(op, ty, operands)?
            }
            _ => return Err(fault("is not supported outside a function")),
        })
    }

    fn scalar_constant(&mut self, op: Spv, ty: Type, words: &[u32]) -> Result<Value> {
        let lane = match (ty.scalar().filter(|_| ty.is_scalar()).ok_or_else(mistyped)?, words) {
            (Scalar::Bool, []) => matches!(op, Spv::ConstantTrue | Spv::SpecConstantTrue).into(),
            (Scalar::Bool, _) => return Err(mistyped()),
            (scalar, &[word]) if scalar.bits() <= 32 => u64::from(word & u32::MAX >> (32 - scalar.bits())),
            (scalar, &[low, high]) if scalar.bits() == 64 => u64::from(high) << 32 | u64::from(low),
            _ => return Err(malformed()),
        };
        Ok(self.builder.module.constants.numeric(ty, &[lane]).into())
    }

    /// One that has no id can never be set, so it is its default.
    fn declare_override(&mut self, op: Spv, id: Id, ty: Type, words: &[u32]) -> Result<Value> {
        let default = self.scalar_constant(op, ty, words)?;
        let Some(number) = self.annotations.find(id, Decoration::SpecId) else { return Ok(default) };
        let (name, span) = (self.name(id), self.builder.span);
        Ok(self.builder.module.add_override(Override { name, id: Some(number), ty, default, preserved: true, span }))
    }

    fn composite_constant(&mut self, ty: Type, parts: &[Id]) -> Result<Value> {
        let mut parts = self.values(parts)?;
        if self.builder.module.types.part_count(ty) != Some(parts.len() as u32) {
            return Err(malformed());
        }
        for (index, part) in parts.iter_mut().enumerate() {
            let (part_type, module) = (self.builder.type_of(*part), &mut *self.builder.module);
            if module.types.part(ty, index) != Some(part_type) || part.as_constant().is_none() && !part.is_deferred() {
                return Err(mistyped());
            }
            if part.as_constant().is_some_and(|constant| module.constants.kind(constant) == ConstantKind::Undefined) {
                *part = module.constants.zero(part_type).into();
            }
        }
        let module = &mut *self.builder.module;
        Ok(match eval::fold(module, Op::Construct, ty, &parts) {
            Some((constant, _)) => constant.into(),
            None if parts.is_empty() => module.constants.zero(ty).into(),
            None => module.defer(Op::Construct, self.builder.flags, ty, &parts, self.builder.span),
        })
    }

    fn deferred_operation(&mut self, op: Spv, ty: Type, operands: &[u32]) -> Result<Value> {
        let value = match self.expression(op, ty, operands)? {
            Some(value) => value,
            None => self.raw(op, Some(ty), operands)?,
        };
        self.defer(value)
    }

    /// Moves what was just built into deferred code, and returns what `result` is there.
    fn defer(&mut self, result: Value) -> Result<Value> {
        let (code, module) = (std::mem::take(&mut self.builder.draft).code, &mut *self.builder.module);
        let mut moved = Operands::new();
        let remap =
            |moved: &Operands, value: Value| value.as_local().map_or(Some(value), |index| moved.get(index).copied());
        for instruction in code.instructions() {
            let operands = code.operands(instruction).iter().map(|&operand| remap(&moved, operand));
            let operands: Operands = operands.collect::<Option<_>>().ok_or_else(mistyped)?;
            // Only what is known to be well typed may be evaluated before the verifier has seen it.
            let is_alike = operands.iter().all(|&operand| module.type_of(&code, operand) == instruction.ty);
            let is_safe = is_alike
                && operands.len() == 2
                && instruction.ty.is_scalar()
                && (Op::Add..=Op::Rem).contains(&instruction.op);
            moved.push(
                match is_safe.then(|| eval::fold(module, instruction.op, instruction.ty, &operands)).flatten() {
                    Some((constant, Status::Ok)) => constant.into(),
                    _ => module.defer(instruction.op, instruction.flags, instruction.ty, &operands, self.builder.span),
                },
            );
        }
        remap(&moved, result).ok_or_else(mistyped)
    }
}
