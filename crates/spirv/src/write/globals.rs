//! Declares global variables, and decorates them and the members of blocks.

use polyshade_ir::{
    Access, Attributes, ConstantKind, Global, GlobalId, Image, ImageClass, Pointer, Qualifiers, Space, TypeKind, Value,
};
use spirv::{Capability, Decoration, Op as Spv, StorageClass};

use super::function::Use;
use super::types::{Style, Traits};
use super::{Id, Marks, Slot, Writer};
use crate::grammar::Kind;
use crate::spelling::{INTERFACE, INTERPOLATION, MEMORY};

/// The most variables that SPIR-V allows outside functions.
const GLOBAL_VARIABLES: usize = 65_535;

/// What is known of a global.
#[derive(Clone, Copy, Default)]
pub struct GlobalState {
    pub slot: Slot,
    /// The number of the last function or entry point that listed it.
    pub listed_by: u32,
    /// Whether it has the decorations that depend on its stage.
    pub has_stage: bool,
}

/// What a decoration applies to.
#[derive(Clone, Copy)]
pub enum Target {
    Whole(Id),
    Member(Id, u32),
}

impl<'m> Writer<'m> {
    /// The variable for `global`, which the current function uses.
    pub(super) fn use_global(&mut self, global: GlobalId) -> Slot {
        if self.globals[global].listed_by != self.function {
            self.globals[global].listed_by = self.function;
            self.uses.push(Use::Global(global));
            if self.globals[global].slot.id == 0 {
                let declaration = &self.module.globals[global];
                let span = std::mem::replace(&mut self.span, declaration.span);
                self.globals[global].slot = self.declare_global(declaration, self.module.pointer_of(global));
                self.span = span;
            }
        }
        self.globals[global].slot
    }

    /// The form of a whole variable in `space`.
    pub(super) fn block_style(&self, space: Space) -> Style {
        match Self::style_of(space) {
            style if space == Space::Storage && self.version < 3 => style | Style::BLOCK | Style::BUFFER_BLOCK,
            style if space.is_host_visible() => style | Style::BLOCK,
            style => style,
        }
    }

    fn declare_global(&mut self, global: &'m Global, pointer: Pointer) -> Slot {
        let class = self.class_of(pointer.space);
        let form = self.form(pointer.pointee, pointer.layout, self.block_style(pointer.space));
        self.require_storage(class, form.traits);
        if form.traits.contains(Traits::RESOURCE) && pointer.space != Space::Handle {
            self.fail("SPIR-V cannot keep a resource in a variable");
        }
        let can_initialize = matches!(pointer.space, Space::Private | Space::Output | Space::Workgroup);
        let initializer = if can_initialize { self.initializer(global.initializer) } else { None };
        let id = self.declare_variable(class, form.id, initializer);
        self.name(id, global.name);
        if self.debug.is_some() {
            self.debug_global(global, id);
        }
        if let Some(binding) = global.binding {
            self.decorate(id, Decoration::DescriptorSet, &[binding.set]);
            self.decorate(id, Decoration::Binding, &[binding.binding]);
        }
        if matches!(pointer.space, Space::Input | Space::Output) {
            self.decorate_interface(Target::Whole(id), &global.attributes);
        } else {
            self.decorate_resource(id, pointer, &global.attributes);
        }
        let mut marks = self.marks_of(pointer);
        marks.set(Marks::HAS_SPLIT, form.traits.contains(Traits::SPLIT));
        Slot { id, marks }
    }

    fn marks_of(&mut self, pointer: Pointer) -> Marks {
        let types = &self.module.types;
        let (mut marks, one) = match types.kind(pointer.pointee) {
            TypeKind::BufferArray(element, _) => (Marks::RESOURCES, element),
            TypeKind::Array(element, _) if pointer.space == Space::Handle => (Marks::RESOURCES, element),
            _ => (Marks::empty(), pointer.pointee),
        };
        if pointer.space.is_host_visible() {
            marks |= if types.as_struct(one).is_some() { Marks::BLOCK } else { Marks::BLOCK | Marks::WRAPPED };
        } else if types.as_struct(types.innermost(one)).is_some_and(|declaration| declaration.is_block) {
            marks |= Marks::INTERFACE;
        }
        match types.kind(one) {
            TypeKind::Array(..) | TypeKind::Struct(_) if pointer.space == Space::Handle => {
                self.fail("Vulkan can bind an array of resources, but not an array of arrays or a struct of them");
            }
            TypeKind::BufferArray(..) => _ = self.fail("Vulkan cannot bind an array of arrays of buffers"),
            _ => {}
        }
        marks
    }

    pub(super) fn declare_variable(&mut self, class: StorageClass, pointee: Id, initializer: Option<Id>) -> Id {
        self.global_count += 1;
        if self.global_count > GLOBAL_VARIABLES {
            self.fail(format!("the module needs more than the {GLOBAL_VARIABLES} global variables of SPIR-V"));
        }
        let ty = self.pointer_type(class, pointee);
        match initializer {
            Some(initializer) => self.declare(Spv::Variable, ty, &[class as u32, initializer]),
            None => self.declare(Spv::Variable, ty, &[class as u32]),
        }
    }

    /// The id of a variable's first value, unless it is absent or undefined.
    #[inline]
    pub(super) fn initializer(&mut self, value: Value) -> Option<Id> {
        let kind = value.as_constant().map(|constant| self.module.constants.kind(constant));
        (value.is_some() && !matches!(kind, Some(ConstantKind::Undefined))).then(|| self.id(value))
    }

    /// Requires what narrow scalars need in memory that others see.
    pub(super) fn require_storage(&mut self, class: StorageClass, traits: Traits) {
        use Capability::*;
        let (bytes, halves) = match class {
            StorageClass::Uniform => (Some(UniformAndStorageBuffer8BitAccess), UniformAndStorageBuffer16BitAccess),
            StorageClass::PushConstant => (Some(StoragePushConstant8), StoragePushConstant16),
            StorageClass::Input | StorageClass::Output => (None, StorageInputOutput16),
            StorageClass::StorageBuffer | StorageClass::PhysicalStorageBuffer | StorageClass::ShaderRecordBufferKHR => {
                (Some(StorageBuffer8BitAccess), StorageBuffer16BitAccess)
            }
            _ => return,
        };
        if traits.contains(Traits::BITS_16) {
            self.require(halves);
        }
        match bytes {
            _ if !traits.contains(Traits::BITS_8) => {}
            Some(capability) => self.require(capability),
            None => _ = self.fail("Vulkan has no 8-bit inputs or outputs"),
        }
    }

    #[inline(always)]
    pub(super) fn annotate(&mut self, target: Target, decoration: Decoration, operands: &[u32]) {
        match target {
            Target::Whole(id) => self.decorate(id, decoration, operands),
            Target::Member(id, member) => {
                self.decorations.put_parts(Spv::MemberDecorate as u32, [id, member, decoration as u32], operands);
            }
        }
    }

    /// Applies a decoration that may need a capability.
    fn annotate_checked(&mut self, target: Target, decoration: Decoration, operands: &[u32]) {
        if !matches!(decoration, Decoration::Flat | Decoration::Location | Decoration::NonWritable) {
            self.require_enumerant(Kind::Decoration, decoration as u32);
        }
        self.check_length(3 + operands.len());
        self.annotate(target, decoration, operands);
    }

    #[inline]
    fn annotate_qualifiers(&mut self, target: Target, qualifiers: Qualifiers, table: &[(Qualifiers, Decoration)]) {
        for &(_, decoration) in table.iter().filter(|row| qualifiers.intersects(row.0)) {
            self.annotate_checked(target, decoration, &[]);
        }
    }

    fn annotate_others(&mut self, target: Target, attributes: &Attributes) {
        for (decoration, operands) in &attributes.decorations {
            self.annotate_checked(target, *decoration, operands);
        }
    }

    fn decorate_resource(&mut self, id: Id, pointer: Pointer, attributes: &Attributes) {
        let (mut qualifiers, innermost) = (attributes.qualifiers, self.module.types.innermost(pointer.pointee));
        let access = match self.module.types.kind(innermost) {
            TypeKind::Image(Image { class: ImageClass::Storage(_, access), .. }) => access,
            _ if pointer.space == Space::Storage => pointer.access,
            _ => {
                qualifiers &= Qualifiers::RELAXED;
                Access::ReadWrite
            }
        };
        qualifiers.set(Qualifiers::READ_ONLY, !access.can_write() || qualifiers.contains(Qualifiers::READ_ONLY));
        qualifiers.set(Qualifiers::WRITE_ONLY, !access.can_read() || qualifiers.contains(Qualifiers::WRITE_ONLY));
        self.decorate_qualified(Target::Whole(id), qualifiers, attributes);
        if let Some(index) = attributes.input_attachment {
            self.annotate_checked(Target::Whole(id), Decoration::InputAttachmentIndex, &[index]);
        }
        if let (Some(location), Space::Raw(_)) = (attributes.location, pointer.space) {
            self.decorate(id, Decoration::Location, &[location]);
        }
        self.allow_aliasing(id, innermost, Decoration::AliasedPointer);
    }

    /// Decorates a member of a buffer.
    pub(super) fn decorate_memory(&mut self, target: Target, attributes: &Attributes) {
        self.decorate_qualified(target, attributes.qualifiers, attributes);
    }

    fn decorate_qualified(&mut self, target: Target, mut qualifiers: Qualifiers, attributes: &Attributes) {
        if self.memory_model.is_vulkan() {
            qualifiers -= Qualifiers::COHERENT | Qualifiers::RASTERIZER_ORDERED | Qualifiers::VOLATILE;
        }
        self.annotate_qualifiers(target, qualifiers, &MEMORY);
        self.annotate_others(target, attributes);
    }

    fn decorate_interface(&mut self, target: Target, attributes: &Attributes) {
        let numbered = [
            (attributes.built_in.map(|built_in| built_in as u32), Decoration::BuiltIn),
            (attributes.location, Decoration::Location),
            (attributes.component, Decoration::Component),
            (attributes.blend_source, Decoration::Index),
        ];
        for (number, decoration) in numbered {
            if let Some(number) = number {
                self.annotate(target, decoration, &[number]);
            }
        }
        self.annotate_qualifiers(target, attributes.qualifiers, &INTERFACE);
        self.annotate_qualifiers(target, attributes.qualifiers & Qualifiers::RELAXED, &MEMORY);
        self.annotate_others(target, attributes);
    }

    pub(super) fn decorate_interpolation(&mut self, target: Target, qualifiers: Qualifiers) {
        self.annotate_qualifiers(target, qualifiers, &INTERPOLATION);
    }

    pub(super) fn decorate_interface_member(&mut self, target: Target, attributes: &Attributes) {
        self.decorate_interface(target, attributes);
        self.decorate_interpolation(target, attributes.qualifiers);
    }
}
