//! Checks the operations on textures.

use super::operations::{OPERANDS, RESULT, Use, is_in, is_integer};
use super::{Check, require};
use crate::{Class, Dimension, Image, ImageClass, ImageOperands, Op, Scalar, Space, Type, TypeKind, Value};

impl Use<'_> {
    pub(super) fn image(self) -> Check<Type> {
        let types = &self.module.types;
        let mut first = self.types.first().copied().unwrap_or(Type::VOID);
        if self.op == Op::TexelPointer {
            first = types.as_pointer(first).ok_or("it takes a pointer to a texture")?.pointee;
        }
        let kind = types.kind(first);
        let (TypeKind::Image(image) | TypeKind::Combined(image)) = kind else { return Err("it takes a texture") };
        let is_combined = matches!(kind, TypeKind::Combined(_));
        let is_storage = matches!(image.class, ImageClass::Storage(..)) && !is_combined;
        require(is_storage || !matches!(self.op, Op::TexelPointer | Op::ImageStore), "it takes a storage texture")?;
        require(
            image.dimension != Dimension::Subpass || self.op == Op::ImageLoad,
            "an input attachment is only loaded",
        )?;
        match (self.op, &self.types[1..], types.kind(self.ty)) {
            (Op::Combine, &[sampler], TypeKind::Combined(combined)) if !is_combined => {
                require(self.is_sampler(sampler) && is_alike(image, combined), OPERANDS).map(|()| self.ty)
            }
            (Op::ImageOf, [], TypeKind::Image(inner)) if is_combined && is_alike(image, inner) => Ok(self.ty),
            (Op::ImageSize, level, _) if self.are_absent_from(1) || matches!(*level, [ty] if is_integer(ty)) => {
                Ok(Type::vector(Scalar::U32, image.dimension.extents()))
            }
            (Op::ImageLayers, [], _) if image.arrayed => Ok(Type::U32),
            (Op::ImageLevels | Op::ImageSamples, [], _) => Ok(Type::U32),
            (op, ..) if (Op::Sample..=Op::QueryLevel).contains(&op) => {
                self.address(image, is_combined)?;
                let texel = self.texel(image)?;
                let is_sparse =
                    matches!(types.members(self.ty), [status, read] if status.ty == Type::U32 && read.ty == texel);
                Ok(if is_sparse && matches!(op, Op::Sample | Op::Gather | Op::ImageLoad) { self.ty } else { texel })
            }
            _ => Err(OPERANDS),
        }
    }

    fn is_sampler(self, ty: Type) -> bool {
        matches!(self.module.types.kind(ty), TypeKind::Sampler(_))
    }

    fn address(self, image: Image, is_combined: bool) -> Check {
        require(self.operands.len() <= ImageOperands::NAMES.len(), OPERANDS)?;
        let it = ImageOperands::from_operands(self.operands);
        let type_of = |value| self.operands.iter().position(|&known| known == value).map(|at| self.types[at]);
        let optional = |value: Value, fits: &dyn Fn(Type) -> bool| !value.is_some() || type_of(value).is_some_and(fits);
        let shaped = |class, rows: u32| move |ty: Type| is_in(class, ty) && !ty.is_matrix() && ty.rows() == rows;
        let samples = matches!(self.op, Op::Sample | Op::SampleClampedToEdge | Op::Gather | Op::QueryLevel);
        let (class, size) = (if samples { Class::Float } else { Class::Integer }, image.dimension.coordinates());

        let has_sampler = it.sampler.is_some() == (samples && !is_combined);
        require(has_sampler && optional(it.sampler, &|ty| self.is_sampler(ty)), "its sampler is missing or wrong")?;
        let has_coordinate = it.coordinate.is_some() != (image.dimension == Dimension::Subpass);
        require(has_coordinate && optional(it.coordinate, &shaped(class, size)), "its coordinate is missing or wrong")?;
        let is_cube_face = image.dimension == Dimension::Cube && !samples;
        let has_layer = it.layer.is_some() == image.arrayed || self.op == Op::QueryLevel || is_cube_face;
        let layer = shaped(if samples { Class::Number } else { class }, 1);
        require(has_layer && optional(it.layer, &layer), "its layer is missing or wrong")?;
        require(optional(it.level, &shaped(class, 1)), "its level has the wrong type")?;
        let has_sample = it.sample.is_some() == image.multisampled;
        require(has_sample && optional(it.sample, &is_integer), "its sample is missing or wrong")?;
        let texel = |ty| ty == Type::vector(image.scalar, 4);
        require(it.texel.is_some() == (self.op == Op::ImageStore) && optional(it.texel, &texel), "its texel is wrong")?;
        let has_component = it.component.is_some() || it.reference.is_some();
        require(self.op != Op::Gather || has_component, "it needs a component or a reference")?;
        require(optional(it.component, &is_integer), "its component must be an integer")?;
        let offset = |ty| {
            let is_list = self.op == Op::Gather && !Type::is_numeric(ty) && self.module.types.part_count(ty) == Some(4);
            shaped(Class::Integer, size)(if is_list { self.module.types.innermost(ty) } else { ty })
        };
        require(optional(it.offset, &offset), "its offset has the wrong type")?;
        let gradient = shaped(Class::Float, size);
        let has_both = it.ddx.is_some() == it.ddy.is_some();
        require(has_both && optional(it.ddx, &gradient) && optional(it.ddy, &gradient), "its gradients are wrong")?;
        let floats = [it.reference, it.bias, it.min_level];
        require(floats.iter().all(|&value| optional(value, &shaped(Class::Float, 1))), "it takes one float there")?;
        require(samples || floats.iter().chain([&it.ddx]).all(|value| !value.is_some()), "only sampling takes that")?;
        require(!samples || !matches!(image.class, ImageClass::Storage(..)), "a storage texture is not sampled")
    }

    fn texel(self, image: Image) -> Check<Type> {
        let compares = ImageOperands::from_operands(self.operands).reference.is_some();
        Ok(match self.op {
            Op::ImageStore => Type::VOID,
            Op::QueryLevel => Type::vector(Scalar::F32, 2),
            Op::TexelPointer => {
                let texel = self.module.types.as_pointer(self.ty).filter(|texel| texel.space == Space::Texel);
                texel.map(|_| self.ty).ok_or(RESULT)?
            }
            Op::Gather => Type::vector(image.scalar, 4),
            _ => Type::vector(image.scalar, if compares || image.class == ImageClass::Depth { 1 } else { 4 }),
        })
    }
}

/// Whether two textures differ in their class at most, as GLSL's shadow constructors make them.
fn is_alike(image: Image, other: Image) -> bool {
    image == Image { class: image.class, ..other }
}
