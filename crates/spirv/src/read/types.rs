//! Reads the declarations of types.

use polyshade_ir::{
    Access, Attributes, Dimension, Image, ImageClass, Layout, Length, Member, Pointer, SamplerKind, Scalar, Space,
    Struct, TexelFormat, Type, TypeKind,
};
use spirv::{Decoration, Dim, ImageFormat, Op as Spv, StorageClass};

use super::scan::{is_common_value, is_core_type};
use super::{Definition, Id, Instruction, Reader, Result, fault, malformed, mistyped};
use crate::grammar::Table;
use crate::text::{float_type, integer_type};

impl<'w> Reader<'w, '_> {
    /// Reads the declaration of `id`, unless that has been done.
    pub(super) fn declare(&mut self, id: Id) -> Result {
        let Instruction { op, operands, .. } = self.visit(self.declared_at[id as usize])?;
        if op == Spv::TypeStruct {
            return self.declare_members(id, &operands[1..]);
        }
        if !matches!(self.definition(id), Definition::Pending) {
            return Ok(());
        }
        self.define(id, Definition::None)?;
        let is_type = is_core_type(op)
            || !is_common_value(op) && Table::instructions().get(op as u32).is_some_and(|row| !row.has_type());
        let definition = match operands {
            [_, rest @ ..] if is_type => Definition::Type(self.read_type(op, rest)?),
            &[ty, _, ref rest @ ..] if op == Spv::Variable => Definition::Value(self.declare_global(id, ty, rest)?),
            &[ty, _, ref rest @ ..] => Definition::Value(self.declare_constant(op, id, ty, rest)?),
            _ => return Err(malformed()),
        };
        self.define(id, definition)
    }

    /// The instruction that declares `id`.
    pub(super) fn declaration(&self, id: Id) -> Result<Instruction<'w>> {
        match self.declared_at.get(id as usize) {
            None | Some(0) => Err(fault(format!("uses %{id}, which is not declared"))),
            Some(&at) => self.peek(at),
        }
    }

    #[inline]
    pub(super) fn ty(&mut self, id: Id) -> Result<Type> {
        match self.definition(id) {
            Definition::Type(ty) => Ok(ty),
            other => self.later_type(id, other),
        }
    }

    #[inline]
    pub(super) fn is_type(&self, id: Id) -> bool {
        match self.definition(id) {
            Definition::Pending => self.declaration(id).is_ok_and(|declaration| declaration.op == Spv::TypePointer),
            definition => matches!(definition, Definition::Type(_)),
        }
    }

    /// A type ahead of its turn, as a forward pointer needs. A struct gets its members when its turn comes.
    #[inline(never)]
    fn later_type(&mut self, id: Id, definition: Definition) -> Result<Type> {
        let Definition::Pending = definition else { return Err(fault(format!("uses %{id}, which is not a type"))) };
        if self.declaration(id)?.op == Spv::TypeStruct {
            let declaration =
                Struct { name: self.name(id), members: Vec::new(), is_block: false, span: self.builder.span };
            let ty = self.builder.module.types.add_struct(declaration);
            self.define(id, Definition::Type(ty))?;
        } else {
            self.nested(|reader| reader.declare(id))?;
        }
        self.ty(id)
    }

    fn declare_members(&mut self, id: Id, types: &[Id]) -> Result {
        let no_name = self.no_name;
        let mut members = types.iter().map(|&ty| Ok(Member::new(no_name, self.ty(ty)?))).collect::<Result<Vec<_>>>()?;
        for note in self.annotations.of(id).collect::<Vec<_>>() {
            let Some(index) = note.member else { continue };
            match (members.get_mut(index as usize), note.decoration) {
                (Some(member), None) => member.name = self.name_in(note.operands),
                (None, None) | (Some(_), Some(Decoration::Offset)) => {}
                (Some(member), Some(_)) => {
                    let mut attributes = member.attributes.take().map_or_else(Attributes::default, |boxed| *boxed);
                    self.apply(note, &mut attributes)?;
                    member.attributes = (attributes != Attributes::default()).then(|| Box::new(attributes));
                }
                (None, Some(_)) => return Err(fault(format!("has no member {index}, which is decorated"))),
            }
        }
        let ty = self.ty(id)?;
        let TypeKind::Struct(declared) = self.builder.kind(ty) else { return Err(mistyped()) };
        let declaration = &mut self.builder.module.types.structs[declared];
        (declaration.members, declaration.span) = (members, self.builder.span);
        Ok(())
    }

    fn read_type(&mut self, op: Spv, operands: &[u32]) -> Result<Type> {
        let unsupported = || fault("declares a kind of number that is not supported");
        let kind = match (op, operands) {
            (Spv::TypeVoid, _) => TypeKind::Void,
            (Spv::TypeBool, _) => TypeKind::Scalar(Scalar::Bool),
            (Spv::TypeInt, &[bits, sign]) => TypeKind::Scalar(integer_type(bits, sign != 0).ok_or_else(unsupported)?),
            (Spv::TypeFloat, &[bits]) => TypeKind::Scalar(float_type(bits).ok_or_else(unsupported)?),
            (Spv::TypeFloat, _) => return Err(unsupported()),
            (Spv::TypeVector | Spv::TypeMatrix, &[part, count]) => {
                match (op, self.ty(part).map(|part| self.builder.kind(part))?) {
                    _ if !(2..=4).contains(&count) => return Err(fault("must have two to four parts")),
                    (Spv::TypeVector, TypeKind::Scalar(scalar)) => TypeKind::Vector(scalar, count),
                    (Spv::TypeMatrix, TypeKind::Vector(scalar, rows)) if scalar.is_float() => {
                        TypeKind::Matrix(scalar, count, rows)
                    }
                    _ => return Err(mistyped()),
                }
            }
            (Spv::TypeArray, &[element, length]) => TypeKind::Array(self.element(element)?, self.length(length)?),
            (Spv::TypeRuntimeArray, &[element]) => TypeKind::Array(self.element(element)?, Length::Runtime),
            (Spv::TypePointer, &[class, pointee]) => TypeKind::Pointer(self.pointer(class, pointee)?),
            (Spv::TypeImage, _) => TypeKind::Image(self.image_type(operands)?),
            (Spv::TypeSampledImage, &[image]) => match self.ty(image).map(|image| self.builder.kind(image))? {
                TypeKind::Image(image) => TypeKind::Combined(image),
                _ => return Err(mistyped()),
            },
            (Spv::TypeSampler, _) => TypeKind::Sampler(SamplerKind::Filtering),
            (Spv::TypeAccelerationStructureKHR, _) => TypeKind::AccelerationStructure,
            (Spv::TypeRayQueryKHR, _) => TypeKind::RayQuery,
            (Spv::TypeUntypedPointerKHR, _) => {
                return Err(fault("declares an untyped pointer, which is not supported"));
            }
            _ if is_core_type(op) => return Err(malformed()),
            _ => TypeKind::Raw(self.raw_type(op, operands)?),
        };
        Ok(self.builder.module.types.intern(kind))
    }

    /// The element of an array, whose depth this bounds so that walking through it stays cheap.
    fn element(&mut self, id: Id) -> Result<Type> {
        let (ty, types) = (self.ty(id)?, &self.builder.module.types);
        let inner = |&ty: &Type| if let TypeKind::Array(inner, _) = types.kind(ty) { Some(inner) } else { None };
        match std::iter::successors(Some(ty), inner).nth(polyshade_base::limits::TYPE_DEPTH) {
            Some(_) => Err(fault("is nested too deeply")),
            None => Ok(ty),
        }
    }

    pub(super) fn length(&mut self, id: Id) -> Result<Length> {
        let value = self.value(id)?;
        match self.builder.module.integer(value).map(u32::try_from) {
            Some(Ok(count @ 1..)) => Ok(Length::Fixed(count)),
            None if value.is_deferred() => Ok(Length::Deferred(value)),
            _ => Err(fault("needs a length that is a positive integer")),
        }
    }

    /// Vulkan ignores whether a type says that its texture holds depth, so that is inferred from use where needed.
    fn image_type(&mut self, operands: &[u32]) -> Result<Image> {
        let &[scalar, dimension, _, arrayed, multisampled, sampled, format, ..] = operands else {
            return Err(malformed());
        };
        let dimension = match Dim::from_u32(dimension) {
            Some(Dim::Dim1D) => Dimension::D1,
            Some(Dim::Dim2D) => Dimension::D2,
            Some(Dim::Dim3D) => Dimension::D3,
            Some(Dim::DimCube) => Dimension::Cube,
            Some(Dim::DimRect) => Dimension::Rectangle,
            Some(Dim::DimBuffer) => Dimension::Buffer,
            Some(Dim::DimSubpassData) => Dimension::Subpass,
            _ => return Err(fault("has a dimension that is not supported")),
        };
        let format =
            TexelFormat::from_spirv(ImageFormat::from_u32(format).ok_or_else(|| fault("has an unknown format"))?);
        let is_storage = sampled == 2 && dimension != Dimension::Subpass;
        let class = if is_storage { ImageClass::Storage(format, Access::ReadWrite) } else { ImageClass::Sampled };
        let scalar = self.ty(scalar)?.scalar().ok_or_else(mistyped)?;
        Ok(Image { dimension, arrayed: arrayed != 0, multisampled: multisampled != 0, scalar, class })
    }

    /// The type inside all the arrays of the type `id`.
    pub(super) fn innermost(&self, mut id: Id) -> Id {
        while let Ok(Instruction { op: Spv::TypeArray | Spv::TypeRuntimeArray, operands: &[_, element, ..], .. }) =
            self.declaration(id)
        {
            id = element;
        }
        id
    }

    fn pointer(&mut self, class: u32, pointee: Id) -> Result<Pointer> {
        let (mut ty, innermost) = (self.ty(pointee)?, self.innermost(pointee));
        let has = |decoration| self.annotations.find(innermost, decoration).is_some();
        let (is_block, is_buffer_block) = (has(Decoration::Block), has(Decoration::BufferBlock));
        let space = match StorageClass::from_u32(class).ok_or_else(|| fault("has an unknown storage class"))? {
            StorageClass::Function => Space::Function,
            StorageClass::Private => Space::Private,
            StorageClass::Workgroup => Space::Workgroup,
            StorageClass::Uniform if !is_buffer_block => Space::Uniform,
            StorageClass::Uniform | StorageClass::StorageBuffer => Space::Storage,
            StorageClass::PushConstant => Space::Immediate,
            StorageClass::UniformConstant => Space::Handle,
            StorageClass::Input => Space::Input,
            StorageClass::Output => Space::Output,
            StorageClass::PhysicalStorageBuffer => Space::Physical,
            StorageClass::Image => Space::Texel,
            class => Space::Raw(class),
        };
        let mut laid_out = pointee;
        if let (Space::Uniform | Space::Storage, TypeKind::Array(buffer, length)) = (space, self.builder.kind(ty))
            && (is_block || is_buffer_block)
            && self.builder.module.types.as_struct(buffer).is_some()
        {
            (ty, laid_out) = (self.builder.module.types.intern(TypeKind::BufferArray(buffer, length)), innermost);
        }
        let layout = if space.is_host_visible() { self.layout(laid_out, None)?.layout } else { Layout::NONE };
        let is_read_only = matches!(space, Space::Uniform | Space::Immediate | Space::Handle | Space::Input);
        Ok(Pointer { pointee: ty, space, access: if is_read_only { Access::Read } else { Access::ReadWrite }, layout })
    }
}
