//! Writes variables, access chains, loads and stores.

use polyshade_ir::{
    Dimension, Effect, Flags, ImageClass, Module, Op, Pointer, Qualifiers, Scalar, Space, Type, TypeKind, Value,
};
use spirv::{Capability, Decoration, MemoryAccess, Op as Spv, Scope, StorageClass};

use super::entry::is_declared_freely;
use super::function::Use;
use super::reshape::{Direction, Shape};
use super::types::Traits;
use super::{Id, Marks, Operands, Slot, Writer};

/// How invocations come to see each other's writes.
#[derive(Clone, Copy, PartialEq, Eq)]
pub enum MemoryModel {
    /// Variables are decorated as coherent.
    Glsl,
    /// Each access says whether it is coherent. If any resource is, all accesses to resources are taken to be.
    Vulkan { coherent: bool, volatile: bool },
}

impl MemoryModel {
    pub fn of(module: &Module) -> Self {
        if !module.requirements.capabilities.contains(&Capability::VulkanMemoryModel) {
            return Self::Glsl;
        }
        let members = module.types.structs.iter().flat_map(|declaration| &declaration.members);
        let attributes = members.filter_map(|member| member.attributes.as_deref());
        let attributes = attributes.chain(module.globals.iter().map(|global| &global.attributes));
        let qualifiers: Qualifiers = attributes.map(|attributes| attributes.qualifiers).collect();
        let volatile = qualifiers.contains(Qualifiers::VOLATILE);
        let coherent = volatile || qualifiers.intersects(Qualifiers::COHERENT | Qualifiers::RASTERIZER_ORDERED);
        Self::Vulkan { coherent, volatile }
    }

    pub fn is_vulkan(self) -> bool {
        self != Self::Glsl
    }
}

impl Writer<'_> {
    #[inline]
    pub(super) fn pointer_of(&self, value: Value) -> Pointer {
        self.module.types.as_pointer(self.type_of(value)).expect("the operand is a pointer")
    }

    pub(super) fn variable(&mut self, ty: Type, operands: &[Value]) -> Id {
        let pointee = self.module.types.as_pointer(ty).expect("a variable is a pointer").pointee;
        let (type_id, value) = (self.type_id(ty), operands.first().copied().unwrap_or_default());
        let (initializer, id) = (self.initializer(value), self.fresh_id());
        let class = StorageClass::Function as u32;
        // The initializer of `OpVariable` runs once for each call, and not for each lap of a loop.
        match initializer {
            Some(constant) if value.as_local().is_none() && self.flow.loop_depth == 0 => {
                self.definitions.put(Spv::Variable, &[type_id, id, class, constant]);
            }
            _ => {
                self.definitions.put(Spv::Variable, &[type_id, id, class]);
                initializer.into_iter().for_each(|value| self.body.put(Spv::Store, &[id, value]));
            }
        }
        if !pointee.is_numeric() {
            self.allow_aliasing(id, self.module.types.innermost(pointee), Decoration::AliasedPointer);
            if self.plain(pointee).traits.contains(Traits::RESOURCE) {
                self.fail("SPIR-V cannot keep a resource in a variable");
            }
        }
        id
    }

    /// A new variable of the current function.
    pub(super) fn temporary(&mut self, pointee: Id) -> Id {
        let (ty, id) = (self.pointer_type(StorageClass::Function, pointee), self.fresh_id());
        self.definitions.put(Spv::Variable, &[ty, id, StorageClass::Function as u32]);
        id
    }

    /// The pointer to the part at `index` of `base`, in which the part has the type `part`.
    pub(super) fn step(&mut self, class: StorageClass, part: Id, base: Id, index: Id) -> Id {
        let ty = self.pointer_type(class, part);
        self.emit_as(Spv::AccessChain as u32, ty, &[base, index])
    }

    /// The id of an index. SPIR-V reads every index as signed, so a narrow unsigned one is widened.
    #[inline]
    pub(super) fn index_id(&mut self, index: Value) -> Id {
        let (id, ty) = (self.id(index), self.type_of(index));
        let is_narrow = ty == Type::of(Scalar::U16) || ty == Type::of(Scalar::U8);
        if is_narrow { self.emit(Spv::UConvert, Type::U32, &[id]) } else { id }
    }

    #[inline]
    pub(super) fn access(&mut self, flags: Flags, ty: Type, operands: &[Value]) -> Slot {
        let base = self.slot(operands[0]);
        match *operands {
            [_] => base,
            [_, index] if (base.marks - Marks::BLOCK).is_empty() => {
                let index = self.index_id(index);
                self.emit(Spv::AccessChain, ty, &[base.id, index]).into()
            }
            _ => self.access_marked(flags, ty, base, operands),
        }
    }

    #[inline(never)]
    fn access_marked(&mut self, flags: Flags, ty: Type, mut base: Slot, operands: &[Value]) -> Slot {
        let (mut pointer, mut indices) = (self.pointer_of(operands[0]), &operands[1..]);
        if base.marks.contains(Marks::INTERFACE) {
            self.note_built_ins(pointer.pointee, indices);
        }
        if base.marks.contains(Marks::RESOURCES) {
            pointer.pointee = self.module.types.part(pointer.pointee, 0).expect("resources are in an array");
            base = self.choose_resource(flags, base, pointer, indices[0]);
            indices = &indices[1..];
            if indices.is_empty() {
                return base;
            }
        }
        let mut slot = if base.marks.intersects(Marks::HAS_SPLIT | Marks::SPLIT) {
            self.access_split(base, pointer, indices)
        } else {
            let mut chain = Operands::from_slice(&[base.id]);
            if base.marks.contains(Marks::WRAPPED) {
                chain.push(self.u32_id(0));
            }
            indices.iter().for_each(|&index| chain.push(self.index_id(index)));
            Slot { id: self.emit(Spv::AccessChain, ty, &chain), marks: base.marks & Marks::INTERFACE }
        };
        if base.marks.contains(Marks::NON_UNIFORM) {
            slot = self.inherit_non_uniform(slot);
        }
        slot
    }

    /// Marks a pointer that is derived from a non-uniform one.
    pub(super) fn inherit_non_uniform(&mut self, slot: Slot) -> Slot {
        match slot.marks.contains(Marks::SPLIT) {
            true => Slot { marks: slot.marks | Marks::NON_UNIFORM, ..slot },
            false => self.non_uniform(slot),
        }
    }

    /// Notes the members of an interface block whose capability is needed only where they are used.
    fn note_built_ins(&mut self, mut ty: Type, indices: &[Value]) {
        for &index in indices {
            let position = self.module.integer(index).unwrap_or(0) as usize;
            let member = self.module.types.members(ty).get(position);
            let built_in = member.and_then(|member| member.attributes.as_ref()?.built_in);
            self.uses.extend(built_in.filter(|&built_in| is_declared_freely(built_in)).map(Use::BuiltIn));
            ty = self.module.types.part(ty, position).unwrap_or(Type::VOID);
        }
    }

    /// The pointer, of the type `one`, to the resource at `index` of `array`.
    fn choose_resource(&mut self, flags: Flags, array: Slot, one: Pointer, index: Value) -> Slot {
        let (class, form) = (self.class_of(one.space), self.form(one.pointee, one.layout, self.block_style(one.space)));
        let index_id = self.index_id(index);
        let slot = Slot { id: self.step(class, form.id, array.id, index_id), marks: array.marks - Marks::RESOURCES };
        if index.as_local().is_none() {
            return slot;
        }
        let is_non_uniform = flags.contains(Flags::NON_UNIFORM) || self.has_non_uniform && self.may_diverge(index, 4);
        if let Some([dynamic, non_uniform]) = self.indexing_capabilities(one) {
            self.require(dynamic);
            if is_non_uniform {
                self.require(non_uniform);
            }
        }
        if is_non_uniform { self.non_uniform(slot) } else { slot }
    }

    /// Whether `value` is computed from a non-uniform one, in at most `steps` steps.
    fn may_diverge(&self, value: Value, steps: u32) -> bool {
        let Some((instruction, operands)) = self.code.definition(value) else { return false };
        instruction.flags.contains(Flags::NON_UNIFORM)
            || steps > 0
                && instruction.op.effect() == Effect::Pure
                && operands.iter().take(4).any(|&operand| self.may_diverge(operand, steps - 1))
    }

    /// The capabilities to index an array of such resources: with a uniform index, and with any.
    fn indexing_capabilities(&self, one: Pointer) -> Option<[Capability; 2]> {
        use Capability::*;
        let sampled = [SampledImageArrayDynamicIndexing, SampledImageArrayNonUniformIndexing];
        Some(match (one.space, self.module.types.kind(one.pointee)) {
            (Space::Uniform, _) => [UniformBufferArrayDynamicIndexing, UniformBufferArrayNonUniformIndexing],
            (Space::Storage, _) => [StorageBufferArrayDynamicIndexing, StorageBufferArrayNonUniformIndexing],
            (_, TypeKind::Sampler(_)) => sampled,
            (_, TypeKind::Image(image) | TypeKind::Combined(image)) => {
                match (image.dimension, matches!(image.class, ImageClass::Storage(..))) {
                    (Dimension::Subpass, _) => {
                        [InputAttachmentArrayDynamicIndexing, InputAttachmentArrayNonUniformIndexing]
                    }
                    (Dimension::Buffer, true) => {
                        [StorageTexelBufferArrayDynamicIndexing, StorageTexelBufferArrayNonUniformIndexing]
                    }
                    (Dimension::Buffer, false) => {
                        [UniformTexelBufferArrayDynamicIndexing, UniformTexelBufferArrayNonUniformIndexing]
                    }
                    (_, true) => [StorageImageArrayDynamicIndexing, StorageImageArrayNonUniformIndexing],
                    (_, false) => sampled,
                }
            }
            _ => return None,
        })
    }

    /// The pointer to what `slot` stands for, inside the block that may wrap it.
    fn unwrap(&mut self, slot: Slot, pointer: Pointer) -> Slot {
        if !slot.marks.contains(Marks::WRAPPED) {
            return slot;
        }
        let inner = if self.splits(pointer.pointee, pointer.layout, Self::style_of(pointer.space)) {
            self.split_matrix(slot.id, 0, pointer.pointee)
        } else {
            let (class, form, zero) = (self.class_of(pointer.space), self.pointee_form(pointer), self.u32_id(0));
            self.step(class, form.id, slot.id, zero).into()
        };
        if slot.marks.contains(Marks::NON_UNIFORM) { self.inherit_non_uniform(inner) } else { inner }
    }

    /// The id of a pointer, for an instruction other than a load.
    pub(super) fn unwrapped_id(&mut self, value: Value) -> Id {
        let slot = self.slot(value);
        match self.unwrap(slot, self.pointer_of(value)) {
            slot if slot.marks.contains(Marks::SPLIT) => self.fail("SPIR-V has no pointer to this uniform matrix"),
            slot => slot.id,
        }
    }

    /// Whether an access to a value of `ty` needs no operands and no conversion.
    #[inline]
    fn is_direct(&self, flags: Flags, ty: Type, slot: Slot, address: Value) -> bool {
        if !slot.marks.is_empty() || flags.contains(Flags::VOLATILE) {
            return false;
        }
        match self.pointer_of(address).space {
            Space::Function | Space::Private | Space::Handle => true,
            Space::Physical => false,
            _ => ty.scalar().is_some_and(|scalar| scalar != Scalar::Bool) && !self.memory_model.is_vulkan(),
        }
    }

    #[inline]
    pub(super) fn load(&mut self, flags: Flags, ty: Type, operands: &[Value]) -> Slot {
        let slot = self.slot(operands[0]);
        match self.is_direct(flags, ty, slot, operands[0]) {
            true => self.emit(Spv::Load, ty, &[slot.id]).into(),
            false => self.load_indirectly(flags, slot, operands),
        }
    }

    #[inline(never)]
    fn load_indirectly(&mut self, flags: Flags, slot: Slot, operands: &[Value]) -> Slot {
        let pointer = self.pointer_of(operands[0]);
        let slot = self.unwrap(slot, pointer);
        if slot.marks.contains(Marks::SPLIT) {
            return self.load_split(slot).into();
        }
        let shape = self.shape_of(slot, pointer);
        let form = self.form(shape.ty, shape.layout, shape.style);
        let mut words = Operands::from_slice(&[slot.id]);
        self.push_access(&mut words, Direction::Load, flags, pointer, operands.get(1));
        let stored = self.emit_as(Spv::Load as u32, form.id, &words);
        if pointer.space == Space::Handle && slot.marks.contains(Marks::NON_UNIFORM) {
            return self.non_uniform(stored.into());
        }
        self.reshape(Direction::Load, shape, stored).into()
    }

    #[inline]
    pub(super) fn store(&mut self, flags: Flags, operands: &[Value]) -> Id {
        let (slot, ty) = (self.slot(operands[0]), self.type_of(operands[1]));
        let converted = operands[1].as_constant().and_then(|constant| self.narrow_by_conversion(constant, operands[0]));
        let value = converted.unwrap_or_else(|| self.id(operands[1]));
        if self.is_direct(flags, ty, slot, operands[0]) {
            self.body.put(Spv::Store, &[slot.id, value]);
        } else {
            self.store_indirectly(flags, slot, value, operands);
        }
        0
    }

    #[inline(never)]
    fn store_indirectly(&mut self, flags: Flags, slot: Slot, value: Id, operands: &[Value]) {
        let pointer = self.pointer_of(operands[0]);
        let slot = self.unwrap(slot, pointer);
        let value = self.reshape(Direction::Store, self.shape_of(slot, pointer), value);
        let mut words = Operands::from_slice(&[slot.id, value]);
        self.push_access(&mut words, Direction::Store, flags, pointer, operands.get(2));
        self.body.put(Spv::Store, &words);
    }

    fn shape_of(&self, slot: Slot, pointer: Pointer) -> Shape {
        let is_block = slot.marks.contains(Marks::BLOCK);
        let style = if is_block { self.block_style(pointer.space) } else { Self::style_of(pointer.space) };
        Shape { ty: pointer.pointee, layout: pointer.layout, style }
    }

    /// Appends the memory operands of a load or a store.
    fn push_access(
        &mut self,
        words: &mut Operands,
        way: Direction,
        flags: Flags,
        pointer: Pointer,
        stated: Option<&Value>,
    ) {
        let mut mask = MemoryAccess::empty();
        let at = words.len();
        words.push(0);
        mask.set(MemoryAccess::VOLATILE, flags.contains(Flags::VOLATILE));
        if pointer.space == Space::Physical {
            let least = self.pointee_form(pointer).traits.alignment();
            words.push(stated.and_then(|value| value.present()).map_or(0, |value| value.payload() as u32).max(least));
            mask |= MemoryAccess::ALIGNED;
        }
        if let MemoryModel::Vulkan { coherent, volatile } = self.memory_model {
            let scope = match pointer.space {
                Space::Workgroup => Some(Scope::Workgroup),
                Space::Storage | Space::Physical if coherent => Some(Scope::QueueFamily),
                _ => None,
            };
            if let Some(scope) = scope {
                words.push(self.u32_id(scope as u32));
                mask |= MemoryAccess::NON_PRIVATE_POINTER;
                mask |= match way {
                    Direction::Load => MemoryAccess::MAKE_POINTER_VISIBLE,
                    Direction::Store => MemoryAccess::MAKE_POINTER_AVAILABLE,
                };
            }
            // Some built-in inputs can change while a shader runs.
            if pointer.space == Space::Input || volatile && scope == Some(Scope::QueueFamily) {
                mask |= MemoryAccess::VOLATILE;
            }
        }
        match mask.bits() {
            0 => words.truncate(at),
            bits => words[at] = bits,
        }
    }

    /// SPIR-V asks for the length of a block's last member, so this finds the block that `array` came from.
    pub(super) fn array_length(&mut self, array: Value) -> Id {
        let mut value = array;
        let (block, member) = loop {
            let slot = self.slot(value);
            if slot.marks.contains(Marks::WRAPPED) {
                break (slot.id, 0);
            }
            match self.code.definition(value).map(|(instruction, operands)| (instruction.op, operands)) {
                Some((Op::Copy | Op::Access, &[same])) => value = same,
                Some((Op::Access, &[base, ref path @ .., member])) if self.pointer_of(base).space == Space::Storage => {
                    let block = self.access(Flags::empty(), Type::VOID, &[&[base], path].concat());
                    break (block.id, self.module.integer(member).unwrap_or(0) as u32);
                }
                _ => return self.fail("SPIR-V knows the length only of an array that ends a storage buffer"),
            }
        };
        self.emit(Spv::ArrayLength, Type::U32, &[block, member])
    }
}
