//! Declares types. One IR type has a form for values, and one for each layout that it has in a buffer.

use polyshade_base::{Arena, HashMap, Name, limits};
use polyshade_ir::{
    Attributes, Image, Layout, LayoutKind, Length, MemberLayout, Module, Pointer, Scalar, Space, Type, TypeKind,
};
use smallvec::SmallVec;
use spirv::{Capability, Decoration, Op as Spv, StorageClass};

use super::globals::Target;
use super::{Id, Operands, Writer};
use crate::grammar::Kind;

bitflags::bitflags! {
    /// Which form of a type is meant. The form for values has none of these.
    #[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
    pub struct Style: u8 {
        /// It is shaped for a buffer, where a `bool` is a `u32`.
        const BUFFER = 1;
        /// It is shaped for a uniform buffer, where matrices with a narrow stride are split into columns.
        const UNIFORM = 1 << 1;
        /// It has offsets and strides.
        const EXPLICIT = 1 << 2;
        /// It is a whole buffer. What is not a struct is wrapped in one.
        const BLOCK = 1 << 3;
        /// Its block is a storage buffer as SPIR-V 1.0 spells it.
        const BUFFER_BLOCK = 1 << 4;
        /// It is the physical pointer to that form.
        const ADDRESS = 1 << 5;
    }
}

bitflags::bitflags! {
    /// What a form holds, at any depth.
    #[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
    pub struct Traits: u8 {
        const BITS_8 = 1;
        const BITS_16 = 1 << 1;
        const BITS_32 = 1 << 2;
        const BITS_64 = 1 << 3;
        /// A resource or a logical pointer, which no variable can hold.
        const RESOURCE = 1 << 4;
        /// A `u32` in place of a `bool`.
        const WIDE_BOOL = 1 << 5;
        /// A matrix that is split into columns.
        const SPLIT = 1 << 6;
    }
}

impl Traits {
    /// The size of the largest scalar.
    pub fn alignment(self) -> u32 {
        1 << (self.bits() & 15).max(1).ilog2()
    }

    /// Whether the form differs from that of values by more than its decorations.
    pub fn is_reshaped(self) -> bool {
        self.intersects(Self::WIDE_BOOL | Self::SPLIT)
    }
}

/// A declared type.
#[derive(Clone, Copy, Debug, Default)]
pub struct Form {
    pub id: Id,
    pub traits: Traits,
}

/// A member of a struct, or the whole of what a struct wraps.
#[derive(Clone, Copy)]
pub struct Field<'m> {
    pub ty: Type,
    pub place: MemberLayout,
    name: Option<Name>,
    attributes: Option<&'m Attributes>,
}

/// The types that have been declared.
pub struct TypeIds {
    plain: Arena<Type, Id>,
    traits: Arena<Type, Traits>,
    forms: HashMap<(Type, Layout, Style), Form>,
    pointers: HashMap<(u32, Id), Id>,
    /// Types that distinct IR types can share, and that SPIR-V allows only once: the opcode, then the operands.
    pooled: HashMap<SmallVec<[u32; 8]>, Id>,
    /// Physical pointers that are declared forward, to be defined once no declaration is under way.
    forward: Vec<(Id, Pointer)>,
    depth: usize,
    /// Each sampling needs a combined type, and mostly the same one as the last.
    pub last_combined: Option<(Image, Id)>,
}

impl TypeIds {
    pub fn new(module: &Module) -> Self {
        let count = module.types.count();
        Self {
            plain: Arena::filled(0, count),
            traits: Arena::filled(Traits::empty(), count),
            forms: HashMap::default(),
            pointers: HashMap::with_capacity(module.types.declared().size_hint().0 + 4),
            pooled: HashMap::default(),
            forward: Vec::new(),
            depth: 0,
            last_combined: None,
        }
    }
}

impl<'m> Writer<'m> {
    /// The type of values of `ty`.
    #[inline(always)]
    pub(super) fn type_id(&mut self, ty: Type) -> Id {
        match self.types.plain[ty] {
            0 => self.declare_plain(ty),
            id => id,
        }
    }

    #[inline]
    pub(super) fn plain(&mut self, ty: Type) -> Form {
        Form { id: self.type_id(ty), traits: self.types.traits[ty] }
    }

    #[inline(never)]
    fn declare_plain(&mut self, ty: Type) -> Id {
        let resource = |id| Form { id, traits: Traits::RESOURCE };
        let simple = |id| Form { id, traits: Traits::empty() };
        let form = match self.module.types.kind(ty) {
            TypeKind::Void => simple(self.declare_type(Spv::TypeVoid, &[])),
            TypeKind::Scalar(scalar) => self.declare_scalar(scalar),
            TypeKind::Vector(_, size) => self.declare_repeated(Spv::TypeVector, ty.component(), size),
            TypeKind::Matrix(_, columns, _) => self.declare_repeated(Spv::TypeMatrix, ty.column(), columns),
            TypeKind::Atomic(scalar) => self.plain(Type::of(scalar)),
            TypeKind::Array(..) | TypeKind::BufferArray(..) | TypeKind::Struct(_) => {
                self.declare_aggregate(ty, Layout::NONE, Style::empty())
            }
            TypeKind::Pointer(pointer) => self.declare_pointer(pointer),
            TypeKind::Image(image) => resource(self.image_type(image)),
            TypeKind::Combined(image) => resource(self.combined_type(image)),
            TypeKind::Sampler(_) => resource(self.pooled_type(Spv::TypeSampler as u32, &[])),
            TypeKind::AccelerationStructure => resource(self.ray_type(Spv::TypeAccelerationStructureKHR)),
            TypeKind::RayQuery => simple(self.ray_type(Spv::TypeRayQueryKHR)),
            TypeKind::Raw(template) => simple(self.raw_type(template)),
            TypeKind::Bytes(_) | TypeKind::Error => simple(self.fail("this type must be lowered before SPIR-V")),
        };
        self.types.plain[ty] = form.id;
        self.types.traits[ty] = form.traits;
        self.define_forward_pointers();
        form.id
    }

    #[inline(always)]
    fn declare_type(&mut self, op: Spv, operands: &[u32]) -> Id {
        let id = self.fresh_id();
        self.declarations.put_parts(op as u32, [id], operands);
        id
    }

    /// The one type that has this opcode and these operands.
    pub(super) fn pooled_type(&mut self, opcode: u32, operands: &[u32]) -> Id {
        let mut key = SmallVec::from_slice(operands);
        key.push(opcode);
        *self.types.pooled.entry(key).or_insert_with(|| {
            self.declarations.put_parts(opcode, [self.next_id], operands);
            self.next_id += 1;
            self.next_id - 1
        })
    }

    fn declare_scalar(&mut self, scalar: Scalar) -> Form {
        match scalar {
            Scalar::I8 | Scalar::U8 | Scalar::I16 | Scalar::U16 | Scalar::F16 => self.needs.has_narrow_types = true,
            Scalar::I64 | Scalar::U64 => self.require(Capability::Int64),
            Scalar::F64 => self.require(Capability::Float64),
            Scalar::AbstractInt | Scalar::AbstractFloat => _ = self.fail("an abstract number has no SPIR-V type"),
            Scalar::Bool | Scalar::I32 | Scalar::U32 | Scalar::F32 => {}
        }
        let id = match scalar {
            Scalar::Bool => self.declare_type(Spv::TypeBool, &[]),
            _ if scalar.is_float() => self.declare_type(Spv::TypeFloat, &[scalar.bits()]),
            _ => self.declare_type(Spv::TypeInt, &[scalar.bits(), scalar.is_signed().into()]),
        };
        Form { id, traits: Traits::from_bits_retain(scalar.bytes() as u8) }
    }

    fn declare_repeated(&mut self, op: Spv, part: Type, count: u32) -> Form {
        let part = self.plain(part);
        Form { id: self.declare_type(op, &[part.id, count]), ..part }
    }

    fn ray_type(&mut self, op: Spv) -> Id {
        if op == Spv::TypeRayQueryKHR {
            self.require(Capability::RayQueryKHR);
        }
        self.require_opcode(op as u32);
        self.declare_type(op, &[])
    }

    /// The form that memory in `space` holds.
    #[inline]
    pub(super) fn style_of(space: Space) -> Style {
        match space {
            Space::Uniform => Style::BUFFER | Style::EXPLICIT | Style::UNIFORM,
            _ if space.is_host_visible() => Style::BUFFER | Style::EXPLICIT,
            _ => Style::empty(),
        }
    }

    pub(super) fn class_of(&mut self, space: Space) -> StorageClass {
        match space {
            Space::Function => StorageClass::Function,
            Space::Private => StorageClass::Private,
            Space::Workgroup => StorageClass::Workgroup,
            Space::Uniform => StorageClass::Uniform,
            Space::Storage if self.version < 3 => StorageClass::Uniform,
            Space::Storage => StorageClass::StorageBuffer,
            Space::Immediate => StorageClass::PushConstant,
            Space::Handle => StorageClass::UniformConstant,
            Space::Input => StorageClass::Input,
            Space::Output => StorageClass::Output,
            Space::Physical => StorageClass::PhysicalStorageBuffer,
            Space::Texel => StorageClass::Image,
            Space::Raw(class) => {
                self.require_enumerant(Kind::StorageClass, class as u32);
                class
            }
        }
    }

    pub(super) fn pointer_type(&mut self, class: StorageClass, pointee: Id) -> Id {
        *self.types.pointers.entry((class as u32, pointee)).or_insert_with(|| {
            self.declarations.put(Spv::TypePointer, &[self.next_id, class as u32, pointee]);
            self.next_id += 1;
            self.next_id - 1
        })
    }

    /// The form of what `pointer` points to, unless that is a whole buffer.
    pub(super) fn pointee_form(&mut self, pointer: Pointer) -> Form {
        self.form(pointer.pointee, pointer.layout, Self::style_of(pointer.space))
    }

    fn declare_pointer(&mut self, pointer: Pointer) -> Form {
        let class = self.class_of(pointer.space);
        if pointer.space != Space::Physical {
            let pointee = self.pointee_form(pointer).id;
            return Form { id: self.pointer_type(class, pointee), traits: Traits::RESOURCE };
        }
        self.require(Capability::PhysicalStorageBufferAddresses);
        if self.module.types.as_struct(pointer.pointee).is_none() {
            let pointee = self.pointee_form(pointer);
            self.require_storage(class, pointee.traits);
            return Form { id: self.pointer_type(class, pointee.id), traits: Traits::BITS_64 };
        }
        // The struct may hold this very pointer.
        *self.types.forms.entry((pointer.pointee, pointer.layout, Style::ADDRESS)).or_insert_with(|| {
            let id = self.next_id;
            self.next_id += 1;
            self.declarations.put(Spv::TypeForwardPointer, &[id, class as u32]);
            self.types.forward.push((id, pointer));
            Form { id, traits: Traits::BITS_64 }
        })
    }

    fn define_forward_pointers(&mut self) {
        while self.types.depth == 0
            && let Some((id, pointer)) = self.types.forward.pop()
        {
            self.types.depth += 1;
            let pointee = self.pointee_form(pointer);
            self.types.depth -= 1;
            self.require_storage(StorageClass::PhysicalStorageBuffer, pointee.traits);
            self.declarations.put(Spv::TypePointer, &[id, StorageClass::PhysicalStorageBuffer as u32, pointee.id]);
        }
    }

    /// Whether `ty` is a matrix that breaks Vulkan's rule that a uniform one has a stride of a multiple of 16.
    #[inline]
    pub(super) fn splits(&self, ty: Type, layout: Layout, style: Style) -> bool {
        ty.is_matrix()
            && style.contains(Style::UNIFORM)
            && matches!(self.module.layouts.kind(layout), LayoutKind::Matrix { stride, row_major: false } if stride % 16 != 0)
    }

    /// The form of `ty` in `style`.
    pub(super) fn form(&mut self, ty: Type, layout: Layout, style: Style) -> Form {
        let is_aggregate = |kind| matches!(kind, TypeKind::Array(..) | TypeKind::BufferArray(..) | TypeKind::Struct(_));
        if style.is_empty() {
            return self.plain(ty);
        }
        if !style.contains(Style::BLOCK) && !self.splits(ty, layout, style) {
            if ty.scalar() == Some(Scalar::Bool) {
                let wide = self.plain(ty.with_scalar(Scalar::U32));
                return Form { traits: wide.traits | Traits::WIDE_BOOL, ..wide };
            }
            if ty.is_numeric() || !is_aggregate(self.module.types.kind(ty)) {
                return self.plain(ty);
            }
        }
        if let Some(&known) = self.types.forms.get(&(ty, layout, style)) {
            return known;
        }
        let is_plain =
            !style.contains(Style::EXPLICIT) && !self.form(ty, layout, style | Style::EXPLICIT).traits.is_reshaped();
        let form = if is_plain { self.plain(ty) } else { self.declare_aggregate(ty, layout, style) };
        self.types.forms.insert((ty, layout, style), form);
        self.define_forward_pointers();
        form
    }

    fn declare_aggregate(&mut self, ty: Type, layout: Layout, style: Style) -> Form {
        if self.types.depth > limits::TYPE_DEPTH + 2 {
            return Form { id: self.fail("this type is nested too deeply for SPIR-V"), traits: Traits::empty() };
        }
        self.types.depth += 1;
        let form = match self.module.types.kind(ty) {
            TypeKind::BufferArray(element, length) => {
                let element = self.form(element, layout, style);
                self.declare_array(element, length, None)
            }
            TypeKind::Array(element, length) if !style.contains(Style::BLOCK) => {
                let (stride, layout) = self.element_layout(layout);
                let element = self.form(element, layout, style);
                self.declare_array(element, length, style.contains(Style::EXPLICIT).then_some(stride))
            }
            _ => self.declare_struct(ty, layout, style),
        };
        self.types.depth -= 1;
        form
    }

    /// The stride of an array, and the layout of its elements.
    pub(super) fn element_layout(&self, layout: Layout) -> (u32, Layout) {
        match *self.module.layouts.kind(layout) {
            LayoutKind::Array { stride, element } => (stride, element),
            _ => (0, Layout::NONE),
        }
    }

    fn declare_array(&mut self, element: Form, length: Length, stride: Option<u32>) -> Form {
        let id = match self.length_id(length) {
            Some(length) => self.declare_type(Spv::TypeArray, &[element.id, length]),
            None => self.declare_type(Spv::TypeRuntimeArray, &[element.id]),
        };
        match stride {
            Some(stride) => self.decorate(id, Decoration::ArrayStride, &[stride]),
            None if length == Length::Runtime => self.require(Capability::RuntimeDescriptorArray),
            None => {}
        }
        Form { id, ..element }
    }

    pub(super) fn length_id(&mut self, length: Length) -> Option<Id> {
        match length {
            Length::Fixed(count) => Some(self.u32_id(count)),
            Length::Deferred(count) => Some(self.id(count)),
            Length::Runtime => None,
        }
    }

    /// The members of a struct. Any other type is the one member of the struct that wraps it.
    pub(super) fn fields(&self, ty: Type, layout: Layout) -> impl Iterator<Item = Field<'m>> + use<'m> {
        let declaration = self.module.types.as_struct(ty);
        let places: &[MemberLayout] = match self.module.layouts.kind(layout) {
            LayoutKind::Struct { members, .. } => members,
            _ => &[],
        };
        let whole = Field { ty, place: MemberLayout { offset: 0, layout }, name: None, attributes: None };
        (0..declaration.map_or(1, |declaration| declaration.members.len())).map(move |index| {
            declaration.map_or(whole, |declaration| {
                let member = &declaration.members[index];
                let place = places.get(index).copied().unwrap_or(MemberLayout { offset: 0, layout: Layout::NONE });
                Field { ty: member.ty, place, name: Some(member.name), attributes: member.attributes.as_deref() }
            })
        })
    }

    fn declare_struct(&mut self, ty: Type, layout: Layout, style: Style) -> Form {
        let inner = style - Style::BLOCK - Style::BUFFER_BLOCK;
        let id = self.fresh_id();
        let (mut members, mut traits, mut is_unsized) = (Operands::new(), Traits::empty(), false);
        for field in self.fields(ty, layout) {
            let splits = self.splits(field.ty, field.place.layout, style);
            let (part, count) = if splits { (field.ty.column(), field.ty.columns()) } else { (field.ty, 1) };
            let form = self.form(part, field.place.layout, inner);
            traits |= if splits { form.traits | Traits::SPLIT } else { form.traits };
            is_unsized = matches!(self.module.types.kind(field.ty), TypeKind::Array(_, Length::Runtime));
            for column in 0..count {
                self.describe_member(id, members.len() as u32, field, splits.then_some(column), style);
                members.push(form.id);
            }
        }
        if members.len() > limits::STRUCT_MEMBERS {
            self.fail(format!("this needs a struct of more than the {} members of SPIR-V", limits::STRUCT_MEMBERS));
        }
        self.declarations.put_parts(Spv::TypeStruct as u32, [id], &members);
        let declaration = self.module.types.as_struct(ty);
        if let Some(declaration) = declaration {
            self.name(id, declaration.name);
        }
        let is_interface = style.is_empty() && declaration.is_some_and(|declaration| declaration.is_block);
        if style.contains(Style::BUFFER_BLOCK) {
            self.decorate(id, Decoration::BufferBlock, &[]);
        } else if style.contains(Style::BLOCK) || is_unsized || is_interface {
            self.decorate(id, Decoration::Block, &[]);
        }
        Form { id, traits }
    }

    /// Names and decorates a member, which is a whole field or one column of it.
    fn describe_member(&mut self, id: Id, member: u32, field: Field<'m>, column: Option<u32>, style: Style) {
        let target = Target::Member(id, member);
        if let Some(name) = field.name.filter(|_| !self.options.strip) {
            let name = &self.module.names[name];
            self.check_length(4 + name.len() / 4);
            match column {
                Some(column) => self.names.put_text(Spv::MemberName, [id, member], &format!("{name}_{column}")),
                None => self.names.put_text(Spv::MemberName, [id, member], name),
            }
        }
        if style.contains(Style::EXPLICIT) {
            let mut layout = field.place.layout;
            while let LayoutKind::Array { element, .. } = *self.module.layouts.kind(layout) {
                layout = element;
            }
            let mut offset = field.place.offset;
            if let LayoutKind::Matrix { stride, row_major } = *self.module.layouts.kind(layout) {
                offset += stride * column.unwrap_or(0);
                if !self.splits(self.module.types.innermost(field.ty), layout, style) {
                    self.annotate(target, if row_major { Decoration::RowMajor } else { Decoration::ColMajor }, &[]);
                    self.annotate(target, Decoration::MatrixStride, &[stride]);
                }
            }
            self.annotate(target, Decoration::Offset, &[offset]);
        }
        match field.attributes {
            Some(attributes) if style.contains(Style::EXPLICIT) => self.decorate_memory(target, attributes),
            Some(attributes) if style.is_empty() => self.decorate_interface_member(target, attributes),
            _ => {}
        }
    }
}
