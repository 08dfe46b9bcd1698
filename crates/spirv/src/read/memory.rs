//! Reads loads, stores and the instructions that make pointers.

use polyshade_ir::{Flags, Op, Pointer, Scalar, Space, Type, TypeKind, Value};
use spirv::{Decoration, MemoryAccess};

use super::{Definition, Id, Operands, Reader, Result, fault, literal, malformed, mistyped};

impl Reader<'_, '_> {
    #[inline(always)]
    pub(super) fn pointer_of(&self, value: Value) -> Result<Pointer> {
        self.builder.module.types.as_pointer(self.builder.type_of(value)).ok_or_else(|| fault("needs a pointer"))
    }

    #[inline(always)]
    pub(super) fn load(&mut self, operands: &[u32]) -> Result<Value> {
        let (&pointer, access) = operands.split_first().ok_or_else(malformed)?;
        let pointer = self.value(pointer)?;
        let ty = self.pointer_of(pointer)?.pointee;
        if access.is_empty() {
            Ok(self.builder.emit(Op::Load, ty, &[pointer]))
        } else {
            self.transfer(Op::Load, ty, &[pointer], access)
        }
    }

    #[inline(always)]
    pub(super) fn store(&mut self, operands: &[u32]) -> Result {
        let &[pointer, value, ref access @ ..] = operands else { return Err(malformed()) };
        let operands = [self.value(pointer)?, self.value(value)?];
        if access.is_empty() {
            self.builder.statement(Op::Store, &operands);
        } else {
            self.transfer(Op::Store, Type::VOID, &operands, access)?;
        }
        Ok(())
    }

    /// A load or a store that has memory operands.
    #[inline(never)]
    fn transfer(&mut self, op: Op, ty: Type, operands: &[Value], access: &[u32]) -> Result<Value> {
        let (mask, space) = (
            MemoryAccess::from_bits_truncate(access.first().copied().unwrap_or(0)),
            self.pointer_of(operands[0])?.space,
        );
        self.has_coherent_access |= mask.contains(MemoryAccess::NON_PRIVATE_POINTER) && space != Space::Workgroup;
        let mut operands = Operands::from_slice(operands);
        if mask.contains(MemoryAccess::ALIGNED) && space == Space::Physical {
            operands.push(literal(*access.get(1).ok_or_else(malformed)?)?);
        }
        let value = self.builder.emit(op, ty, &operands);
        Ok(if mask.contains(MemoryAccess::VOLATILE) { self.builder.flag(value, Flags::VOLATILE) } else { value })
    }

    pub(super) fn copy_memory(&mut self, operands: &[u32]) -> Result {
        let &[target, source, ref access @ ..] = operands else { return Err(malformed()) };
        let (target, source) = (self.value(target)?, self.value(source)?);
        // The first operands are the target's, and the source's too unless it has its own.
        let with_operand =
            MemoryAccess::ALIGNED | MemoryAccess::MAKE_POINTER_AVAILABLE | MemoryAccess::MAKE_POINTER_VISIBLE;
        let length = access.first().map_or(0, |mask| 1 + (mask & with_operand.bits()).count_ones() as usize);
        let source_access = access.get(length..).filter(|own| !own.is_empty()).unwrap_or(access);
        let value = self.transfer(Op::Load, self.pointer_of(source)?.pointee, &[source], source_access)?;
        self.transfer(Op::Store, Type::VOID, &[target, value], access).map(drop)
    }

    /// The pointer, unless it leads into a type that only SPIR-V has.
    #[inline(always)]
    pub(super) fn access_chain(&mut self, ids: &[Id]) -> Result<Option<Value>> {
        let operands = self.values(ids)?;
        self.access(&operands)
    }

    #[inline(always)]
    fn access(&mut self, operands: &[Value]) -> Result<Option<Value>> {
        let (&base, indices) = operands.split_first().ok_or_else(malformed)?;
        let (mut pointer, module) = (self.pointer_of(base)?, &mut *self.builder.module);
        for &index in indices {
            pointer = match module.part_pointer(pointer, module.integer(index).unwrap_or(0) as usize) {
                Some(part) => part,
                None if matches!(module.types.kind(pointer.pointee), TypeKind::Raw(_)) => return Ok(None),
                None => return Err(fault("has an index that leads to no part")),
            };
        }
        let ty = module.types.pointer(pointer);
        Ok(Some(if indices.is_empty() { base } else { self.builder.emit(Op::Access, ty, operands) }))
    }

    /// `OpPtrAccessChain`, as arithmetic on the address.
    pub(super) fn offset_pointer(&mut self, ids: &[Id]) -> Result<Value> {
        let &[base_id, element, ref indices @ ..] = ids else { return Err(malformed()) };
        let (mut base, element) = (self.value(base_id)?, self.signed_value(element, true)?);
        if self.builder.module.integer(element) != Some(0) {
            if self.pointer_of(base)?.space != Space::Physical {
                return Err(fault("needs variable pointers, which are not supported"));
            }
            let (ty, wide) = (self.builder.type_of(base), Type::of(Scalar::U64));
            let stride = self.pointer_stride(base_id)?;
            let (stride, element) = (self.builder.integer(wide, stride.into()), self.convert(element, Scalar::U64));
            let (address, offset) = (self.builder.bitcast(base, wide), self.builder.op(Op::Mul, &[element, stride]));
            let address = self.builder.op(Op::Add, &[address, offset]);
            base = self.builder.bitcast(address, ty);
        }
        let mut operands = self.values(indices)?;
        operands.insert(0, base);
        self.access(&operands)?.ok_or_else(mistyped)
    }

    /// The stride that the declared type of the pointer `id` has.
    fn pointer_stride(&mut self, id: Id) -> Result<u32> {
        // Only these instructions need the declared type of a value, so it is searched for and not recorded.
        let body = self.bodies.partition_point(|body| body.start < self.at).checked_sub(1).ok_or_else(mistyped)?;
        let Definition::Value(_) = self.definition(id) else { return Err(mistyped()) };
        let (mut at, end) = (self.bodies[body].start, self.bodies[body].start + self.bodies[body].words);
        self.spend((end - at) as usize / 64)?;
        while at < end {
            let instruction = self.peek(at)?;
            if let [ty, result, ..] = *instruction.operands
                && result == id
                && let Some(stride) = self.annotations.find(ty, Decoration::ArrayStride)
            {
                return Ok(stride);
            }
            at = instruction.end;
        }
        Err(fault("needs the type of its base to have an `ArrayStride`"))
    }

    pub(super) fn array_length(&mut self, ty: Type, operands: &[u32]) -> Result<Value> {
        let &[block, member] = operands else { return Err(malformed()) };
        let operands = [self.value(block)?, self.builder.u32(member)];
        let array = self.access(&operands)?.ok_or_else(mistyped)?;
        let length = self.builder.emit(Op::ArrayLength, Type::U32, &[array]);
        self.conclude(length, ty)
    }
}
