//! Writes the types of textures and the operations on them.

use polyshade_ir::{Dimension, Image, ImageClass, ImageOperands, Op, Scalar, Type, TypeKind, Value};
use spirv::{Capability, Dim, ImageFormat, ImageOperands as Mask, Op as Spv, Scope};

use super::memory::MemoryModel;
use super::{Id, Marks, Operands, Slot, Writer};
use crate::grammar::Kind;

/// The optional operands of an image instruction, which must be added in the order of their bits.
struct Extras {
    mask: Mask,
    ids: Operands,
}

impl Extras {
    fn new() -> Self {
        Self { mask: Mask::empty(), ids: Operands::new() }
    }

    fn add(&mut self, bit: Mask, id: Id) {
        self.mask |= bit;
        self.ids.push(id);
    }

    fn after(self, required: &[Id]) -> Operands {
        let mut words = Operands::from_slice(required);
        if !self.mask.is_empty() {
            words.push(self.mask.bits());
            words.extend_from_slice(&self.ids);
        }
        words
    }
}

/// Vulkan has no texture of narrow scalars, so their texels are converted.
fn texel_type(image: Image) -> Type {
    let scalar = match image.scalar {
        scalar if scalar.is_float() => Scalar::F32,
        Scalar::I8 | Scalar::I16 => Scalar::I32,
        Scalar::U8 | Scalar::U16 | Scalar::Bool => Scalar::U32,
        scalar => scalar,
    };
    Type::vector(scalar, 4)
}

fn format_of(image: Image) -> Option<ImageFormat> {
    match image.class {
        ImageClass::Storage(format, _) if image.dimension != Dimension::Subpass => Some(format.to_spirv()),
        _ => None,
    }
}

fn has_levels(image: Image) -> bool {
    !image.multisampled
        && format_of(image).is_none()
        && !matches!(image.dimension, Dimension::Buffer | Dimension::Subpass)
}

impl Writer<'_> {
    pub(super) fn image_type(&mut self, image: Image) -> Id {
        use Capability::*;
        let format = format_of(image);
        let either = |sampled, storage| Some(if format.is_some() { storage } else { sampled });
        let (dimension, capability) = match image.dimension {
            Dimension::D1 => (Dim::Dim1D, either(Sampled1D, Image1D)),
            Dimension::D2 => (Dim::Dim2D, None),
            Dimension::D3 => (Dim::Dim3D, None),
            Dimension::Cube => (Dim::DimCube, either(SampledCubeArray, ImageCubeArray).filter(|_| image.arrayed)),
            Dimension::Buffer => (Dim::DimBuffer, either(SampledBuffer, ImageBuffer)),
            Dimension::Subpass => (Dim::DimSubpassData, Some(InputAttachment)),
            Dimension::Rectangle => return self.fail("Vulkan has no rectangle textures"),
        };
        let is_multisampled_storage = format.is_some() && image.multisampled;
        let capabilities = [
            capability,
            is_multisampled_storage.then_some(StorageImageMultisample),
            (is_multisampled_storage && image.arrayed).then_some(ImageMSArray),
            matches!(image.scalar, Scalar::I64 | Scalar::U64).then_some(Int64ImageEXT),
        ];
        capabilities.into_iter().flatten().for_each(|capability| self.require(capability));
        if let Some(format) = format {
            self.require_enumerant(Kind::ImageFormat, format as u32);
        }
        let operands = [
            self.type_id(texel_type(image).component()),
            dimension as u32,
            (image.class == ImageClass::Depth).into(),
            image.arrayed.into(),
            image.multisampled.into(),
            if format.is_some() || image.dimension == Dimension::Subpass { 2 } else { 1 },
            format.unwrap_or(ImageFormat::Unknown) as u32,
        ];
        self.pooled_type(Spv::TypeImage as u32, &operands)
    }

    /// A texel buffer takes no sampler, and SPIR-V 1.6 does not let it be combined with one.
    pub(super) fn combined_type(&mut self, image: Image) -> Id {
        if let Some(&(_, known)) = self.types.last_combined.as_ref().filter(|last| last.0 == image) {
            return known;
        }
        let mut id = self.image_type(image);
        if image.dimension != Dimension::Buffer {
            id = self.pooled_type(Spv::TypeSampledImage as u32, &[id]);
        }
        self.types.last_combined = Some((image, id));
        id
    }

    /// The texture that `ty` is or holds, and whether it is combined with a sampler.
    fn image_in(&self, ty: Type) -> (Image, bool) {
        match self.module.types.kind(ty) {
            TypeKind::Image(image) => (image, false),
            TypeKind::Combined(image) => (image, true),
            _ => unreachable!("the operand is a texture"),
        }
    }

    /// The texture of `value`, without any sampler.
    pub(super) fn image_alone(&mut self, value: Value) -> (Image, Slot) {
        let ((image, is_combined), slot) = (self.image_in(self.type_of(value)), self.slot(value));
        if slot.marks.contains(Marks::COMBINE) {
            return (image, self.slot(self.code.operands_at(slot.id as usize)[0]));
        }
        if !is_combined || image.dimension == Dimension::Buffer {
            return (image, slot);
        }
        let ty = self.image_type(image);
        let alone = self.emit_as(Spv::Image as u32, ty, &[slot.id]).into();
        (image, if slot.marks.contains(Marks::NON_UNIFORM) { self.non_uniform(alone) } else { alone })
    }

    /// `texture` combined with `sampler`, or as it is if it has one.
    pub(super) fn sampled_image(&mut self, texture: Value, sampler: Value) -> (Image, Id) {
        let (image, slot) = (self.image_in(self.type_of(texture)).0, self.slot(texture));
        let (texture, sampler, mut marks) = if slot.marks.contains(Marks::COMBINE) {
            let (instruction, parts) = (self.code[slot.id as usize], self.code.operands_at(slot.id as usize));
            let is_flagged = instruction.flags.contains(polyshade_ir::Flags::NON_UNIFORM);
            (self.slot(parts[0]), self.slot(parts[1]), if is_flagged { Marks::NON_UNIFORM } else { slot.marks })
        } else if sampler.is_some() {
            (slot, self.slot(sampler), Marks::empty())
        } else {
            return (image, slot.id);
        };
        if image.dimension == Dimension::Buffer {
            return (image, texture.id);
        }
        let ty = self.combined_type(image);
        let id = self.emit_as(Spv::SampledImage as u32, ty, &[texture.id, sampler.id]);
        marks |= texture.marks | sampler.marks;
        if marks.contains(Marks::NON_UNIFORM) {
            self.non_uniform(id.into());
        }
        (image, id)
    }

    pub(super) fn image(&mut self, op: Op, ty: Type, operands: &[Value]) -> Id {
        let named = ImageOperands::from_operands(operands);
        match op {
            Op::Sample | Op::Gather => self.sample(op, ty, &named),
            Op::ImageLoad | Op::ImageStore => self.transfer_texel(op, ty, &named),
            Op::QueryLevel => {
                self.require(Capability::ImageQuery);
                let operands = [self.sampled_image(named.image, named.sampler).1, self.id(named.coordinate)];
                self.emit(Spv::ImageQueryLod, ty, &operands)
            }
            Op::ImageSize | Op::ImageLayers | Op::ImageLevels | Op::ImageSamples => self.query(op, ty, operands),
            _ => self.unlowered(op),
        }
    }

    /// The id of `value`, with its components converted to `scalar`.
    fn id_as(&mut self, value: Value, scalar: Scalar) -> Id {
        let (ty, id) = (self.type_of(value), self.id(value));
        self.convert(ty, ty.with_scalar(scalar), id)
    }

    /// The coordinate with the layer as its last component.
    fn position(&mut self, image: Image, operands: &ImageOperands, offset: Value) -> Id {
        if !operands.coordinate.is_some() {
            return self.splat_id(Type::vector(Scalar::I32, 2), 0);
        }
        let given = self.type_of(operands.coordinate);
        let scalar = match given.scalar() {
            Some(scalar) if scalar.is_float() => Scalar::F32,
            Some(Scalar::U32) => Scalar::U32,
            _ => Scalar::I32,
        };
        let (ty, mut coordinate) = (given.with_scalar(scalar), self.id_as(operands.coordinate, scalar));
        if offset.is_some() {
            let offset = self.id(offset);
            coordinate = self.emit(Spv::IAdd, ty, &[coordinate, offset]);
        }
        if !operands.layer.is_some() {
            return coordinate;
        }
        let layer = self.id_as(operands.layer, scalar);
        if image.dimension == Dimension::Cube && scalar != Scalar::F32 {
            // The faces of all the cubes are the layers of one array.
            let (six, face) = (self.splat_id(ty.component(), 6), self.components(scalar, coordinate, 2, 1));
            let first_face = self.emit(Spv::IMul, ty.component(), &[layer, six]);
            let face = self.emit(Spv::IAdd, ty.component(), &[first_face, face]);
            return self.emit(Spv::CompositeInsert, ty, &[face, coordinate, 2]);
        }
        self.emit(Spv::CompositeConstruct, Type::vector(scalar, ty.rows() + 1), &[coordinate, layer])
    }

    fn sample(&mut self, op: Op, ty: Type, operands: &ImageOperands) -> Id {
        let (image, sampled) = self.sampled_image(operands.image, operands.sampler);
        let mut required = Operands::from_slice(&[sampled, self.position(image, operands, Value::NONE)]);
        let compares = operands.reference.is_some();
        if compares {
            if image.dimension == Dimension::D3 {
                self.fail("Vulkan cannot compare with a 3D texture");
            }
            required.push(self.id_as(operands.reference, Scalar::F32));
        } else if op == Op::Gather {
            required.push(if operands.component.is_some() { self.id(operands.component) } else { self.u32_id(0) });
        }
        let extras = self.sampling_extras(op, operands);
        let opcode = match (op, compares, extras.mask.intersects(Mask::LOD | Mask::GRAD)) {
            (Op::Gather, false, _) => Spv::ImageGather,
            (Op::Gather, true, _) => Spv::ImageDrefGather,
            (_, false, false) => Spv::ImageSampleImplicitLod,
            (_, false, true) => Spv::ImageSampleExplicitLod,
            (_, true, false) => Spv::ImageSampleDrefImplicitLod,
            (_, true, true) => Spv::ImageSampleDrefExplicitLod,
        };
        let texel = if compares && op == Op::Sample { texel_type(image).component() } else { texel_type(image) };
        self.read_texel(opcode, texel, ty, &extras.after(&required))
    }

    /// Writes an instruction that gives `texel`, or if `ty` is a struct, its sparse form.
    fn read_texel(&mut self, opcode: Spv, texel: Type, ty: Type, operands: &[Id]) -> Id {
        let Some(wanted) = self.module.types.members(ty).get(1).map(|member| member.ty) else {
            let id = self.emit(opcode, texel, operands);
            return self.narrow_texel(texel, ty, id);
        };
        self.require(Capability::SparseResidency);
        let sparse = match opcode {
            Spv::ImageSampleImplicitLod => Spv::ImageSparseSampleImplicitLod,
            Spv::ImageSampleExplicitLod => Spv::ImageSparseSampleExplicitLod,
            Spv::ImageSampleDrefImplicitLod => Spv::ImageSparseSampleDrefImplicitLod,
            Spv::ImageSampleDrefExplicitLod => Spv::ImageSparseSampleDrefExplicitLod,
            Spv::ImageGather => Spv::ImageSparseGather,
            Spv::ImageDrefGather => Spv::ImageSparseDrefGather,
            Spv::ImageFetch => Spv::ImageSparseFetch,
            _ => Spv::ImageSparseRead,
        };
        let members = [self.type_id(Type::U32), self.type_id(texel)];
        let both = self.pooled_type(Spv::TypeStruct as u32, &members);
        let both = self.emit_as(sparse as u32, both, operands);
        let status = self.emit(Spv::CompositeExtract, Type::U32, &[both, 0]);
        let read = self.emit(Spv::CompositeExtract, texel, &[both, 1]);
        let read = self.narrow_texel(texel, wanted, read);
        self.emit(Spv::CompositeConstruct, ty, &[status, read])
    }

    fn sampling_extras(&mut self, op: Op, operands: &ImageOperands) -> Extras {
        let mut extras = Extras::new();
        let floats = [
            (Mask::BIAS, operands.bias),
            (Mask::LOD, operands.level),
            (Mask::GRAD, operands.ddx),
            (Mask::GRAD, operands.ddy),
        ];
        for (bit, value) in floats.into_iter().filter(|operand| operand.1.is_some()) {
            extras.add(bit, self.id_as(value, Scalar::F32));
        }
        if op == Op::Gather && !extras.mask.is_empty() {
            self.require(Capability::ImageGatherBiasLodAMD);
        }
        if let Some(offset) = operands.offset.present() {
            let bit = match (self.type_of(offset).is_numeric(), offset.as_local()) {
                (true, None) => Mask::CONST_OFFSET,
                (true, Some(_)) if op == Op::Gather => Mask::OFFSET,
                (false, None) => Mask::CONST_OFFSETS,
                _ => {
                    self.fail("Vulkan needs this texel offset to be a constant");
                    Mask::OFFSET
                }
            };
            if bit != Mask::CONST_OFFSET {
                self.require(Capability::ImageGatherExtended);
            }
            extras.add(bit, self.id(offset));
        }
        if operands.min_level.is_some() {
            self.require(Capability::MinLod);
            extras.add(Mask::MIN_LOD, self.id_as(operands.min_level, Scalar::F32));
        }
        extras
    }

    /// The part of a texel that the IR asks for.
    fn narrow_texel(&mut self, texel: Type, ty: Type, mut id: Id) -> Id {
        let scalar = texel.scalar().expect("a texel is numeric");
        if ty.rows() < texel.rows() {
            id = self.components(scalar, id, 0, ty.rows());
        }
        self.convert(ty.with_scalar(scalar), ty, id)
    }

    fn transfer_texel(&mut self, op: Op, ty: Type, operands: &ImageOperands) -> Id {
        let (image, slot) = self.image_alone(operands.image);
        let (texel, format) = (texel_type(image), format_of(image));
        let is_fetched = format.is_none() && image.dimension != Dimension::Subpass;
        let is_offset_constant = is_fetched && operands.offset.is_some() && operands.offset.as_local().is_none();
        let position = self.position(image, operands, if is_offset_constant { Value::NONE } else { operands.offset });
        let mut extras = Extras::new();
        if has_levels(image) {
            extras.add(Mask::LOD, self.level(operands.level));
        } else if format.is_some() && operands.level.is_some() {
            self.require(Capability::ImageReadWriteLodAMD);
            extras.add(Mask::LOD, self.level(operands.level));
        }
        if is_offset_constant {
            extras.add(Mask::CONST_OFFSET, self.id(operands.offset));
        }
        if operands.sample.is_some() {
            extras.add(Mask::SAMPLE, self.level(operands.sample));
        }
        if let (MemoryModel::Vulkan { coherent: true, volatile }, Some(_)) = (self.memory_model, format) {
            let bit = if op == Op::ImageLoad { Mask::MAKE_TEXEL_VISIBLE } else { Mask::MAKE_TEXEL_AVAILABLE };
            extras.add(bit | Mask::NON_PRIVATE_TEXEL, self.u32_id(Scope::QueueFamily as u32));
            extras.mask.set(Mask::VOLATILE_TEXEL, volatile);
        }
        if format == Some(ImageFormat::Unknown) {
            self.require(match op {
                Op::ImageLoad => Capability::StorageImageReadWithoutFormat,
                _ => Capability::StorageImageWriteWithoutFormat,
            });
        }
        if op == Op::ImageStore {
            let value = self.id_as(operands.texel, texel.scalar().expect("a texel is numeric"));
            self.body.put(Spv::ImageWrite, &extras.after(&[slot.id, position, value]));
            return 0;
        }
        let opcode = if is_fetched { Spv::ImageFetch } else { Spv::ImageRead };
        self.read_texel(opcode, texel, ty, &extras.after(&[slot.id, position]))
    }

    /// A level or a sample as a 32-bit integer; zero if it is absent.
    fn level(&mut self, value: Value) -> Id {
        match self.type_of(value) {
            Type::VOID => self.u32_id(0),
            Type::U32 => self.id(value),
            _ => self.id_as(value, Scalar::I32),
        }
    }

    pub(super) fn texel_pointer(&mut self, ty: Type, operands: &[Value]) -> Slot {
        let operands = ImageOperands::from_operands(operands);
        let (image, variable) = (self.image_in(self.pointer_of(operands.image).pointee).0, self.slot(operands.image));
        if format_of(image).is_none_or(|format| format == ImageFormat::Unknown) {
            self.fail("an atomic operation needs a texture with a stated format");
        }
        let ids = [variable.id, self.position(image, &operands, Value::NONE), self.level(operands.sample)];
        let slot = self.emit(Spv::ImageTexelPointer, ty, &ids).into();
        if variable.marks.contains(Marks::NON_UNIFORM) { self.non_uniform(slot) } else { slot }
    }

    fn query(&mut self, op: Op, ty: Type, operands: &[Value]) -> Id {
        self.require(Capability::ImageQuery);
        let (image, slot) = self.image_alone(operands[0]);
        match op {
            Op::ImageLevels if has_levels(image) => return self.emit(Spv::ImageQueryLevels, ty, &[slot.id]),
            Op::ImageSamples if image.multisampled => return self.emit(Spv::ImageQuerySamples, ty, &[slot.id]),
            Op::ImageLevels | Op::ImageSamples => return self.u32_id(1),
            Op::ImageLayers if !image.arrayed => return self.u32_id(1),
            _ => {}
        }
        let extents = image.dimension.extents();
        let whole = Type::vector(Scalar::U32, extents + u32::from(image.arrayed));
        let size = if has_levels(image) {
            let level = self.level(operands.get(1).copied().unwrap_or_default());
            self.emit(Spv::ImageQuerySizeLod, whole, &[slot.id, level])
        } else {
            self.emit(Spv::ImageQuerySize, whole, &[slot.id])
        };
        match op {
            Op::ImageLayers => self.components(Scalar::U32, size, extents, 1),
            _ if image.arrayed => self.components(Scalar::U32, size, 0, extents),
            _ => size,
        }
    }
}
