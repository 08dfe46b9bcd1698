//! Reads the operations on textures.

use polyshade_ir::{Dimension, Flags, Image, ImageOperands, Op, Pointer, Scalar, Space, Type, TypeKind, Value};
use spirv::{ImageOperands as Mask, Op as Spv};

use super::{Definition, Id, Operands, Reader, Result, fault, malformed, mistyped};

impl Reader<'_, '_> {
    fn image_in(&self, ty: Type) -> Result<Image> {
        match self.builder.kind(ty) {
            TypeKind::Image(image) | TypeKind::Combined(image) => Ok(image),
            _ => Err(fault("needs a texture")),
        }
    }

    /// The value of the `OpSampledImage` `id`, which is at `at`.
    pub(super) fn combine(&mut self, id: Id, at: u32) -> Result<Value> {
        let &[_, _, image, sampler] = self.peek(at)?.operands else { return Err(malformed()) };
        self.spend(1)?;
        let operands = [self.value(image)?, self.value(sampler)?];
        let image = self.image_in(self.builder.type_of(operands[0]))?;
        self.builder.flags = self.annotations.flags(id);
        let ty = self.builder.module.types.intern(TypeKind::Combined(image));
        Ok(self.builder.emit(Op::Combine, ty, &operands))
    }

    /// The texture `id` and its sampler, which stay apart where they were bound apart.
    fn texture(&mut self, id: Id) -> Result<(Image, ImageOperands)> {
        let mut operands = ImageOperands::default();
        if let Definition::Pair(at) = self.definition(id)
            && let &[_, _, image, sampler] = self.peek(at)?.operands
        {
            (operands.image, operands.sampler) = (self.value(image)?, self.value(sampler)?);
            if self.annotations.flags(id).contains(Flags::NON_UNIFORM) {
                self.builder.flag(operands.image, Flags::NON_UNIFORM);
            }
        } else {
            operands.image = self.value(id)?;
        }
        Ok((self.image_in(self.builder.type_of(operands.image))?, operands))
    }

    #[inline(never)]
    pub(super) fn image(&mut self, op: Spv, ty: Type, ids: &[Id]) -> Result<Option<Value>> {
        let (&first, rest) = ids.split_first().ok_or_else(malformed)?;
        if op == Spv::ImageTexelPointer {
            return self.texel_pointer(first, rest).map(Some);
        }
        let (image, operands) = self.texture(first)?;
        Ok(Some(match op {
            Spv::Image if operands.sampler.is_some() => operands.image,
            Spv::Image => {
                let ty = self.builder.module.types.intern(TypeKind::Image(image));
                self.builder.emit(Op::ImageOf, ty, &[operands.image])
            }
            Spv::ImageQuerySize | Spv::ImageQuerySizeLod => self.query_size(ty, image, operands.image, rest)?,
            Spv::ImageQueryLevels | Spv::ImageQuerySamples => {
                let op = if op == Spv::ImageQueryLevels { Op::ImageLevels } else { Op::ImageSamples };
                let count = self.builder.emit(op, Type::U32, &[operands.image]);
                self.conclude(count, ty)?
            }
            Spv::ImageQueryFormat | Spv::ImageQueryOrder | Spv::ImageWrite => return Ok(None),
            _ => self.read_texel(op, ty, image, operands, rest)?,
        }))
    }

    fn query_size(&mut self, ty: Type, image: Image, texture: Value, level: &[Id]) -> Result<Value> {
        let mut operands = self.values(level)?;
        operands.insert(0, texture);
        let extents = image.dimension.extents();
        let mut size = self.builder.emit(Op::ImageSize, Type::vector(Scalar::U32, extents), &operands);
        if image.arrayed {
            let layers = self.builder.emit(Op::ImageLayers, Type::U32, &[texture]);
            size = self.builder.emit(Op::Construct, Type::vector(Scalar::U32, extents + 1), &[size, layers]);
        }
        self.conclude(size, ty)
    }

    fn read_texel(
        &mut self,
        op: Spv,
        ty: Type,
        image: Image,
        mut operands: ImageOperands,
        ids: &[Id],
    ) -> Result<Value> {
        use Spv::*;
        let (&position, mut rest) = ids.split_first().ok_or_else(malformed)?;
        let is_projected =
            (ImageSampleProjImplicitLod as u32..=ImageSampleProjDrefExplicitLod as u32).contains(&(op as u32));
        let compares = matches!(op, ImageSampleDrefImplicitLod | ImageSampleDrefExplicitLod | ImageDrefGather)
            || matches!(op, ImageSampleProjDrefImplicitLod | ImageSampleProjDrefExplicitLod);
        if compares || op == ImageGather {
            let &id = rest.split_off_first().ok_or_else(malformed)?;
            *(if compares { &mut operands.reference } else { &mut operands.component }) = self.value(id)?;
        }
        let position = self.value(position)?;
        self.place(
            &mut operands,
            polyshade_ir::Image { arrayed: image.arrayed && op != ImageQueryLod, ..image },
            position,
        )?;
        if is_projected {
            self.project(&mut operands, image, position)?;
        }
        self.read_extras(&mut operands, image, rest)?;
        let (op, texel) = match op {
            ImageQueryLod => (Op::QueryLevel, Type::vector(Scalar::F32, 2)),
            ImageFetch | ImageRead => (Op::ImageLoad, Type::vector(image.scalar, 4)),
            ImageGather | ImageDrefGather => (Op::Gather, Type::vector(image.scalar, 4)),
            _ => (Op::Sample, Type::vector(image.scalar, if compares { 1 } else { 4 })),
        };
        let value = self.builder.image(op, texel, operands);
        let value = self.components(value, 0, ty.rows())?;
        let value = self.convert(value, ty.scalar().ok_or_else(mistyped)?);
        self.conclude(value, ty)
    }

    pub(super) fn write_texel(&mut self, ids: &[Id]) -> Result {
        let &[texture, position, texel, ref rest @ ..] = ids else { return Err(malformed()) };
        let ((image, mut operands), position) = (self.texture(texture)?, self.value(position)?);
        self.place(&mut operands, image, position)?;
        self.read_extras(&mut operands, image, rest)?;
        operands.texel = self.value(texel).map(|texel| self.convert(texel, image.scalar))?;
        let missing = 4 - self.builder.type_of(operands.texel).rows();
        if missing > 0 {
            let parts = [operands.texel, self.builder.zero(Type::vector(image.scalar, missing))];
            operands.texel = self.builder.emit(Op::Construct, Type::vector(image.scalar, 4), &parts);
        }
        self.builder.image(Op::ImageStore, Type::VOID, operands);
        Ok(())
    }

    fn texel_pointer(&mut self, texture: Id, ids: &[Id]) -> Result<Value> {
        let (pointer, &[position, sample]) = (self.value(texture)?, &*self.values(ids)?) else {
            return Err(malformed());
        };
        let image = self.image_in(self.pointer_of(pointer)?.pointee)?;
        let mut operands = ImageOperands { image: pointer, ..ImageOperands::default() };
        self.place(&mut operands, image, position)?;
        operands.sample = if image.multisampled { sample } else { Value::NONE };
        let ty = self.builder.module.types.pointer(Pointer::plain(Type::of(image.scalar), Space::Texel));
        Ok(self.builder.image(Op::TexelPointer, ty, operands))
    }

    /// The `count` components of `value` from `first` on.
    fn components(&mut self, value: Value, first: u32, count: u32) -> Result<Value> {
        let ty = self.builder.type_of(value);
        if !ty.is_numeric() || ty.is_matrix() || first + count > ty.rows() {
            return Err(mistyped());
        }
        let picked = &[0, 1, 2, 3][first as usize..][..count as usize];
        Ok(if count == ty.rows() { value } else { self.builder.swizzle(value, picked) })
    }

    /// Splits `position` into the coordinate and the layer. It may have components to spare.
    fn place(&mut self, operands: &mut ImageOperands, image: Image, position: Value) -> Result {
        let (size, is_float) =
            (image.dimension.coordinates(), self.builder.type_of(position).scalar().is_some_and(Scalar::is_float));
        if image.dimension != Dimension::Subpass {
            operands.coordinate = self.components(position, 0, size)?;
        }
        // The faces of all the cubes in a storage texture are the layers of one array.
        if image.arrayed && (is_float || image.dimension != Dimension::Cube) {
            operands.layer = self.components(position, size, 1)?;
        }
        Ok(())
    }

    fn project(&mut self, operands: &mut ImageOperands, image: Image, position: Value) -> Result {
        let size = image.dimension.coordinates();
        let divisor = self.components(position, size, 1)?;
        let divisors = self.builder.splat(divisor, size);
        operands.coordinate = self.builder.op(Op::Div, &[operands.coordinate, divisors]);
        if operands.reference.is_some() {
            operands.reference = self.builder.op(Op::Div, &[operands.reference, divisor]);
        }
        Ok(())
    }

    fn read_extras(&mut self, operands: &mut ImageOperands, image: Image, words: &[u32]) -> Result {
        let Some((&mask, ids)) = words.split_first() else { return Ok(()) };
        let mask = Mask::from_bits(mask).ok_or_else(|| fault("has an unknown image operand"))?;
        let values: Operands = self.values(ids)?;
        let mut values = values.into_iter();
        let mut next = || values.next().ok_or_else(malformed);
        for bit in mask.iter() {
            match bit {
                Mask::BIAS => operands.bias = next()?,
                Mask::LOD => operands.level = next()?,
                Mask::GRAD => (operands.ddx, operands.ddy) = (next()?, next()?),
                Mask::CONST_OFFSET | Mask::OFFSET | Mask::CONST_OFFSETS | Mask::OFFSETS => {
                    operands.offset = self.cast(next()?, Type::I32)
                }
                Mask::SAMPLE => operands.sample = next()?,
                Mask::MIN_LOD => operands.min_level = next()?,
                Mask::MAKE_TEXEL_AVAILABLE | Mask::MAKE_TEXEL_VISIBLE => self.has_coherent_access |= next()?.is_some(),
                Mask::SIGN_EXTEND | Mask::ZERO_EXTEND if image.scalar.is_signed() != (bit == Mask::SIGN_EXTEND) => {
                    return Err(fault("gives its texel the other sign than its texture has, which is not supported"));
                }
                Mask::VOLATILE_TEXEL => self.has_coherent_access = true,
                _ => {}
            }
        }
        Ok(())
    }
}
