//! The methods that take a sampler.

use polyshade_cfamily::lower::Fold;
use polyshade_cfamily::{Outcome, bail};
use polyshade_ir::{Dimension, ImageOperands, Op, Scalar, Type, Value};

use super::texel::{coordinates, has_levels};
use super::{Arg, Lowerer, Method, Operand};
use crate::types::{Base, Kind, Object, Texture, Ty};

impl Lowerer<'_> {
    pub(super) fn sampling_method(&mut self, method: &Method, texture: Texture) -> Outcome<Option<Operand>> {
        let split = |prefix| {
            method.name.strip_prefix(prefix).map(|rest| (rest.starts_with("Cmp"), rest.trim_start_matches("Cmp")))
        };
        match (split("Sample"), split("Gather"), method.name) {
            _ if !has_levels(texture) => Ok(None),
            (Some((compares, variant)), ..) => self.sample(method, texture, compares, variant),
            (_, Some((compares, channel)), _) if matches!(texture.dimension, Dimension::D2 | Dimension::Cube) => {
                self.gather_texels(method, texture, compares, channel)
            }
            (.., "CalculateLevelOfDetail" | "CalculateLevelOfDetailUnclamped") => {
                self.check_count(method, 2..=2)?;
                let operands = self.sampled_position(method, Texture { is_arrayed: false, ..texture }, None)?;
                self.need_derivatives(method.span);
                let levels = self.builder.image(Op::QueryLevel, Type::vector(Scalar::F32, 2), operands);
                Ok(Some(Operand::value(
                    Ty::FLOAT,
                    self.builder.extract(levels, method.name.ends_with("Unclamped").into()),
                )))
            }
            _ => Ok(None),
        }
    }

    /// The texture, the sampler, the coordinate and, if the method `compares`, the reference.
    fn sampled_position(
        &mut self,
        method: &Method,
        texture: Texture,
        compares: Option<bool>,
    ) -> Outcome<ImageOperands> {
        let (sampler, span) = (method.args[0].input(), method.args[0].span);
        let is_comparison =
            self.types.object(sampler.ty).is_some_and(|it| it.object == Object::Sampler { compares: true });
        let wanted =
            self.types.intern(Kind::Object(Object::Sampler { compares: compares.unwrap_or(is_comparison) }.into()));
        let sampler = if sampler.ty == wanted { sampler } else { self.convert(sampler, wanted, false, span)? };
        let vector = self.arg_as(method.args[1], Ty::with_size(Base::Float, coordinates(texture)))?;
        let reference = if compares == Some(true) { self.arg_as(method.args[2], Ty::FLOAT)? } else { Value::NONE };
        let position = self.position(texture, vector);
        Ok(ImageOperands { image: self.handle(method.object)?, sampler: self.handle(sampler)?, reference, ..position })
    }

    fn sample(&mut self, method: &Method, texture: Texture, compares: bool, variant: &str) -> Outcome<Option<Operand>> {
        let (extras, clamps) = match variant {
            "" => (0, true),
            "Bias" => (1, true),
            "Grad" => (2, true),
            "Level" => (1, false),
            "LevelZero" if compares => (0, false),
            _ => return Ok(None),
        };
        let (first, has_offset) = (2 + usize::from(compares), texture.dimension != Dimension::Cube);
        self.check_count(method, first + extras..=first + extras + usize::from(has_offset) + usize::from(clamps) + 1)?;
        let mut operands = self.sampled_position(method, texture, Some(compares))?;
        let gradient = Ty::with_size(Base::Float, texture.dimension.coordinates());
        match variant {
            "Bias" => operands.bias = self.arg_as(method.args[first], Ty::FLOAT)?,
            "Grad" => {
                (operands.ddx, operands.ddy) =
                    (self.arg_as(method.args[first], gradient)?, self.arg_as(method.args[first + 1], gradient)?)
            }
            "Level" => operands.level = self.arg_as(method.args[first], Ty::FLOAT)?,
            "LevelZero" => operands.level = self.builder.zero(Type::F32),
            _ => {}
        }
        if matches!(variant, "" | "Bias") {
            self.need_derivatives(method.span);
        }
        let mut rest = method.args[first + extras..].iter().copied();
        if let Some(arg) = has_offset.then(|| rest.next()).flatten() {
            operands.offset = self.offset(texture, arg)?;
        }
        if let Some(arg) = clamps.then(|| rest.next()).flatten() {
            operands.min_level = self.arg_as(arg, Ty::FLOAT)?;
        }
        let (element, base) = (method.instance.element, self.channels(method.instance.element).base());
        let texel =
            self.read_image(Op::Sample, Ty::with_size(base, if compares { 1 } else { 4 }), operands, rest.next())?;
        self.element_of(texel, if compares { Ty::FLOAT } else { element }).map(Some)
    }

    fn gather_texels(
        &mut self,
        method: &Method,
        texture: Texture,
        compares: bool,
        channel: &str,
    ) -> Outcome<Option<Operand>> {
        let Some(component) = ["", "Red", "Green", "Blue", "Alpha"].iter().position(|&known| known == channel) else {
            return Ok(None);
        };
        if compares && component > 1 {
            bail!(method.span, "Vulkan compares with the red channel only");
        }
        let first = 2 + usize::from(compares);
        let offsets = match (method.args.len().checked_sub(first), texture.dimension) {
            (Some(0), _) | (Some(1), Dimension::Cube) => 0,
            (Some(1 | 2), Dimension::D2) => 1,
            (Some(4 | 5), Dimension::D2) => 4,
            _ => return Err(self.wrong_count(method)),
        };
        let mut operands = self.sampled_position(method, texture, Some(compares))?;
        if !compares {
            operands.component = self.builder.integer(Type::I32, component.saturating_sub(1) as i128);
        }
        let (ty, status) =
            (Ty::vector(self.channels(method.instance.element).base(), 4), method.args.get(first + offsets).copied());
        match method.args[first..first + offsets] {
            [] => {}
            [offset] => operands.offset = self.offset(texture, offset)?,
            ref four => return self.gather_apart(ty, operands, four, status).map(Some),
        }
        self.read_image(Op::Gather, ty, operands, status).map(Some)
    }

    /// A gather with an offset for each texel, which Vulkan has only for constants.
    fn gather_apart(
        &mut self,
        ty: Ty,
        operands: ImageOperands,
        offsets: &[Arg],
        status: Option<Arg>,
    ) -> Outcome<Operand> {
        let pair = Ty::vector(Base::Int, 2);
        let offsets: Vec<_> = offsets.iter().map(|&arg| self.arg_as(arg, pair)).collect::<Outcome<_>>()?;
        if offsets.iter().all(|offset| offset.as_constant().is_some()) {
            let list = self.types.intern(Kind::Array(pair, 4));
            let offset = self.compose(list, &offsets)?;
            return self.read_image(Op::Gather, ty, ImageOperands { offset, ..operands }, status);
        }
        let mut texels = Vec::new();
        for (lane, offset) in (0..).zip(offsets) {
            let four = self.read_image(Op::Gather, ty, ImageOperands { offset, ..operands }, status)?;
            texels.push(self.builder.part(four.as_value().unwrap_or_default(), lane));
        }
        Ok(Operand::value(ty, self.vector_of(&texels)))
    }
}
