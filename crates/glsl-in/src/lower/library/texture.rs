//! Sampling, fetching and queries. A function's name and the texture's type decide its other parameters.

use polyshade_cfamily::{Outcome, bail};
use polyshade_ir::{
    Dimension, Image, ImageClass, ImageOperands, Length, Member, Op, Scalar, Struct, Type, TypeKind, Value,
};

use crate::extensions::Features;
use crate::lower::Lowerer;
use crate::lower::expression::{Argument, Call};
use crate::lower::operand::{Form, Marks, Operand};

bitflags::bitflags! {
    /// The parts of a function's name.
    #[derive(Clone, Copy, PartialEq, Eq)]
    pub struct Variant: u16 {
        const PROJECT = 1;
        const LOD = 1 << 1;
        const GRAD = 1 << 2;
        const OFFSET = 1 << 3;
        const OFFSETS = 1 << 4;
        const CLAMP = 1 << 5;
        const FETCH = 1 << 6;
        const GATHER = 1 << 7;
        const SPARSE = 1 << 8;
    }
}

#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Query {
    Size,
    Levels,
    Samples,
    Lod,
}

/// The arguments of a call that are yet to be taken.
pub struct Rest<'c> {
    pub call: Call<'c>,
    pub arguments: &'c [Argument],
}

fn has_levels(image: Image) -> bool {
    !image.multisampled && !matches!(image.dimension, Dimension::Buffer | Dimension::Rectangle)
}

impl Lowerer<'_> {
    /// The next argument, as it is.
    pub(super) fn next_argument(&self, rest: &mut Rest) -> Outcome<Argument> {
        rest.arguments.split_off_first().copied().ok_or_else(|| self.no_overload(rest.call))
    }

    /// The next argument, as the type `ty`.
    pub(super) fn take(&mut self, rest: &mut Rest, ty: Type) -> Outcome<Value> {
        let argument = self.next_argument(rest)?;
        if self.rank(argument.operand.ty, ty).is_none() {
            return Err(self.no_overload(rest.call).note(argument.span, format!("this must be `{}`", self.spell(ty))));
        }
        Ok(self.argument_as(argument, ty)?.get())
    }

    pub(super) fn end_arguments(&mut self, rest: Rest) -> Outcome<()> {
        self.builder.span = rest.call.span;
        if rest.arguments.is_empty() { Ok(()) } else { Err(self.no_overload(rest.call)) }
    }

    /// Takes the first argument, which must be a texture, and a combined one if it is to be `sampled`.
    fn take_texture(&mut self, rest: &mut Rest, sampled: bool) -> Outcome<(Image, ImageOperands)> {
        let Argument { operand, span, .. } = self.next_argument(rest)?;
        let image = match self.builder.kind(operand.ty) {
            TypeKind::Combined(image) => image,
            TypeKind::Image(image)
                if !sampled && image.class == ImageClass::Sampled && image.dimension != Dimension::Subpass =>
            {
                if image.dimension != Dimension::Buffer {
                    self.need(Features::SAMPLERLESS, span, "a texture without a sampler")?;
                }
                image
            }
            _ => return Err(self.no_overload(rest.call)),
        };
        let sampler = if let (Form::Pair(_, sampler), true) = (operand.form, sampled) { sampler } else { Value::NONE };
        Ok((image, ImageOperands { image: self.handle(operand), sampler, ..ImageOperands::default() }))
    }

    pub(super) fn texture(&mut self, variant: Variant, call: Call) -> Outcome<Operand> {
        let mut rest = Rest { call, arguments: call.arguments };
        let (image, mut operands) = self.take_texture(&mut rest, !variant.contains(Variant::FETCH))?;
        let (compares, size) = (image.class == ImageClass::Depth, image.dimension.coordinates());
        self.check_variant(variant, image, call)?;
        if variant.contains(Variant::FETCH) {
            let position = self.take(&mut rest, Type::vector(Scalar::I32, size + u32::from(image.arrayed)))?;
            self.split_position(position, size, image.arrayed, &mut operands);
            operands.level = if has_levels(image) { self.take(&mut rest, Type::I32)? } else { Value::NONE };
            operands.sample = if image.multisampled { self.take(&mut rest, Type::I32)? } else { Value::NONE };
        } else {
            self.take_coordinates(variant, image, &mut rest, &mut operands)?;
        }
        self.take_modifiers(variant, size, &mut rest, &mut operands)?;
        let texel = variant.contains(Variant::SPARSE).then(|| self.next_argument(&mut rest)).transpose()?;
        let op = self.take_last(variant, image, &mut rest, &mut operands)?;
        self.end_arguments(rest)?;
        let ty = if compares && op == Op::Sample { Type::F32 } else { Type::vector(image.scalar, 4) };
        self.read_texel(op, ty, operands, texel)
    }

    fn check_variant(&self, variant: Variant, image: Image, call: Call) -> Outcome<()> {
        use Dimension::{Buffer, Cube, D2};
        let (compares, is_cube) = (image.class == ImageClass::Depth, image.dimension == Cube);
        let is_refused = match () {
            () if variant.contains(Variant::FETCH) => {
                compares || is_cube || variant.contains(Variant::OFFSET) && !has_levels(image)
            }
            () if image.multisampled || image.dimension == Buffer => true,
            () if variant.contains(Variant::PROJECT) && (is_cube || image.arrayed) => true,
            () if variant.contains(Variant::GATHER) && !is_cube && image.dimension != D2 => true,
            () => {
                is_cube
                    && (variant.intersects(Variant::OFFSET | Variant::OFFSETS)
                        || compares && image.arrayed && variant.contains(Variant::GRAD))
            }
        };
        if is_refused {
            return Err(self.no_overload(call));
        }
        if compares && variant.contains(Variant::LOD) && (is_cube || image.arrayed && image.dimension == D2) {
            self.need(Features::SHADOW_LOD, call.span, "a level for this shadow sampler")?;
        }
        Ok(())
    }

    /// Divides a vector into its first `size` components and the layer after them.
    pub(super) fn split_position(&mut self, position: Value, size: u32, arrayed: bool, operands: &mut ImageOperands) {
        let is_whole = self.builder.type_of(position).rows() == size;
        operands.coordinate = if is_whole { position } else { self.first_components(position, size) };
        operands.layer = if arrayed { self.part(position, size) } else { Value::NONE };
    }

    fn first_components(&mut self, vector: Value, count: u32) -> Value {
        let made = self
            .builder
            .draft
            .code
            .definition(vector)
            .filter(|(made, _)| made.op == Op::Construct)
            .map(|(_, parts)| parts[0]);
        made.filter(|&first| self.builder.type_of(first).rows() == count)
            .unwrap_or_else(|| self.builder.swizzle(vector, &[0, 1, 2][..count as usize]))
    }

    /// Takes the position, with the layer, the depth to compare with and the divisor that it may hold.
    fn take_coordinates(
        &mut self,
        variant: Variant,
        image: Image,
        rest: &mut Rest,
        operands: &mut ImageOperands,
    ) -> Outcome<()> {
        let (compares, size) = (image.class == ImageClass::Depth, image.dimension.coordinates());
        let used = size + u32::from(image.arrayed);
        let holds_reference = compares && used < 4 && !variant.contains(Variant::GATHER);
        let mut count = if holds_reference { used.max(2) + 1 } else { used };
        if variant.contains(Variant::PROJECT) {
            count = if rest.arguments.first().is_some_and(|next| next.operand.ty.rows() == 4) { 4 } else { count + 1 };
        }
        let ty = Type::vector(Scalar::F32, count);
        let mut position = self.take(rest, ty)?;
        if variant.contains(Variant::PROJECT) {
            let divisor = Operand::value(self.part(position, count - 1), Type::F32);
            let divisor = self.widen(divisor, ty).get();
            position = self.apply(Op::Div, ty, &[position, divisor]);
        }
        self.split_position(position, size, image.arrayed, operands);
        if compares {
            operands.reference =
                if holds_reference { self.part(position, used.max(2)) } else { self.take(rest, Type::F32)? };
        }
        Ok(())
    }

    fn take_modifiers(
        &mut self,
        variant: Variant,
        size: u32,
        rest: &mut Rest,
        operands: &mut ImageOperands,
    ) -> Outcome<()> {
        let (gradient, offset) = (Type::vector(Scalar::F32, size), Type::vector(Scalar::I32, size));
        if variant.contains(Variant::LOD) {
            operands.level = self.take(rest, Type::F32)?;
        }
        if variant.contains(Variant::GRAD) {
            (operands.ddx, operands.ddy) = (self.take(rest, gradient)?, self.take(rest, gradient)?);
        }
        if variant.intersects(Variant::OFFSET | Variant::OFFSETS) {
            let ty = if variant.contains(Variant::OFFSETS) {
                self.builder.module.types.intern(TypeKind::Array(offset, Length::Fixed(4)))
            } else {
                offset
            };
            operands.offset = self.take(rest, ty)?;
            if operands.offset.as_local().is_some() && variant - Variant::SPARSE != Variant::GATHER | Variant::OFFSET {
                bail!(rest.call.span, "a texel offset must be a constant expression");
            }
        }
        if variant.contains(Variant::CLAMP) {
            operands.min_level = self.take(rest, Type::F32)?;
        }
        Ok(())
    }

    /// Takes the optional bias or component, and gives the operation.
    fn take_last(
        &mut self,
        variant: Variant,
        image: Image,
        rest: &mut Rest,
        operands: &mut ImageOperands,
    ) -> Outcome<Op> {
        let (compares, has_more) = (image.class == ImageClass::Depth, !rest.arguments.is_empty());
        if variant.contains(Variant::FETCH) {
            return Ok(Op::ImageLoad);
        }
        if variant.contains(Variant::GATHER) {
            if !compares {
                operands.component = if has_more { self.take(rest, Type::I32)? } else { self.builder.zero(Type::I32) };
                if !self.default_of(operands.component).is_some_and(|component| (0..4).contains(&component)) {
                    bail!(rest.call.span, "the component must be a constant from 0 to 3");
                }
            }
            return Ok(Op::Gather);
        }
        if !variant.intersects(Variant::LOD | Variant::GRAD) {
            if has_more {
                self.need_derivatives(rest.call)?;
                if compares && image.arrayed && image.dimension != Dimension::D1 {
                    self.need(Features::SHADOW_LOD, rest.call.span, "a bias for this shadow sampler")?;
                }
                operands.bias = self.take(rest, Type::F32)?;
            } else if !self.has_derivatives() {
                operands.level = self.builder.zero(Type::F32);
            }
        }
        Ok(Op::Sample)
    }

    /// The texel, or where that goes to an `out` argument, the code that says whether it is resident.
    pub(super) fn read_texel(
        &mut self,
        op: Op,
        ty: Type,
        operands: ImageOperands,
        out: Option<Argument>,
    ) -> Outcome<Operand> {
        let Some(out) = out else {
            return Ok(Operand::value(self.builder.image(op, ty, operands), ty).marked(Marks::HIGH));
        };
        let [name, code, texel] = ["Sparse", "code", "texel"].map(|text| self.builder.module.names.intern(text));
        let members = vec![Member::new(code, Type::U32), Member::new(texel, ty)];
        let result = self.builder.module.types.add_struct(Struct { name, members, is_block: false, span: out.span });
        let both = self.builder.image(op, result, operands);
        let [code, texel] = [0, 1].map(|position| self.builder.extract(both, position));
        self.give(out, texel).map(|()| self.cast(Operand::value(code, Type::U32), Scalar::I32))
    }

    pub(super) fn query(&mut self, query: Query, call: Call) -> Outcome<Operand> {
        let mut rest = Rest { call, arguments: call.arguments };
        let (image, mut operands) = self.take_texture(&mut rest, query == Query::Lod)?;
        let result = match query {
            Query::Size => {
                let level = if has_levels(image) { self.take(&mut rest, Type::I32)? } else { Value::NONE };
                self.image_size(image, operands.image, level)
            }
            Query::Levels if has_levels(image) => self.image_count(Op::ImageLevels, operands.image),
            Query::Samples if image.multisampled => self.image_count(Op::ImageSamples, operands.image),
            Query::Lod if has_levels(image) => {
                self.need_derivatives(call)?;
                let ty = Type::vector(Scalar::F32, 2);
                operands.coordinate = self.take(&mut rest, Type::vector(Scalar::F32, image.dimension.coordinates()))?;
                Operand::value(self.builder.image(Op::QueryLevel, ty, operands), ty)
            }
            _ => return Err(self.no_overload(call)),
        };
        self.end_arguments(rest).map(|()| result.marked(Marks::HIGH))
    }

    pub(super) fn image_count(&mut self, op: Op, image: Value) -> Operand {
        let count = self.builder.emit(op, Type::U32, &[image]);
        self.cast(Operand::value(count, Type::U32), Scalar::I32)
    }

    /// The extents and then the layers, as `int`.
    pub(super) fn image_size(&mut self, image: Image, handle: Value, level: Value) -> Operand {
        let mut ty = Type::vector(Scalar::U32, image.dimension.extents());
        let mut size = self.builder.emit(Op::ImageSize, ty, &[handle, level][..1 + usize::from(level.is_some())]);
        if image.arrayed {
            let layers = self.builder.emit(Op::ImageLayers, Type::U32, &[handle]);
            ty = Type::vector(Scalar::U32, ty.rows() + 1);
            size = self.builder.emit(Op::Construct, ty, &[size, layers]);
        }
        self.cast(Operand::value(size, ty), Scalar::I32)
    }
}
