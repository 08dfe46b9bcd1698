//! The texture functions. The type of the texture decides the other parameters, so there is no list of overloads.

use polyshade_ir::{Dimension, Image, ImageClass, ImageOperands, Op, SamplerKind, Scalar, Type, TypeKind, Value};
use smallvec::SmallVec;

use super::Call;
use crate::check::{Checker, Operand};
use crate::{Outcome, Reported};

#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Function {
    Dimensions,
    Gather,
    GatherCompare,
    Layers,
    Levels,
    Load,
    Sample,
    SampleBias,
    SampleClampedToEdge,
    SampleCompare,
    SampleCompareLevel,
    SampleGrad,
    SampleLevel,
    Samples,
    Store,
}

/// What a parameter is for.
#[derive(Clone, Copy, PartialEq, Eq)]
enum Role {
    Component,
    Texture,
    Sampler,
    Coordinate,
    Layer,
    Level,
    Sample,
    Reference,
    Bias,
    Ddx,
    Ddy,
    Texel,
    Offset,
}

#[derive(Clone, Copy)]
enum Kind {
    Exact(Type),
    /// So many integers of either sign.
    Integers(u32),
    Sampler(SamplerKind),
    Texture,
}

/// The parameters of a function for one type of texture.
struct Signature {
    parameters: SmallVec<[(Role, Kind); 8]>,
    /// Whether the last may be left out.
    has_optional: bool,
}

impl Function {
    /// Whether it takes `image`, and if not, what it does take.
    fn accepts(self, image: Image) -> Result<(), &'static str> {
        let is_depth = image.class == ImageClass::Depth && !image.multisampled;
        let is_sampled = image.class == ImageClass::Sampled && !image.multisampled;
        let is_float = is_sampled && image.scalar == Scalar::F32;
        let (is_line, is_cube) = (image.dimension == Dimension::D1, image.dimension == Dimension::Cube);
        let access = if let ImageClass::Storage(_, access) = image.class { Some(access) } else { None };
        let (fits, needed) = match self {
            Self::Dimensions => (true, "any texture"),
            Self::Layers => (image.arrayed, "an array texture"),
            Self::Levels => (is_depth || is_sampled, "a sampled or depth texture that is not multisampled"),
            Self::Samples => (image.multisampled, "a multisampled texture"),
            Self::Load => {
                (!is_cube && access.is_none_or(|access| access.can_read()), "a readable texture that is not a cube")
            }
            Self::Store => (access.is_some_and(|access| access.can_write()), "a writable storage texture"),
            Self::Gather => {
                ((is_depth || is_sampled) && image.dimension.extents() == 2, "a 2D or cube texture, sampled or depth")
            }
            Self::GatherCompare | Self::SampleCompare | Self::SampleCompareLevel => {
                (is_depth, "a depth texture that is not multisampled")
            }
            Self::Sample | Self::SampleLevel => {
                (is_depth || is_float, "a sampled texture of `f32`, or a depth texture")
            }
            Self::SampleBias | Self::SampleGrad => (is_float && !is_line, "a 2D, 3D or cube texture of `f32`"),
            Self::SampleClampedToEdge => {
                let is_plane = is_float && image.dimension == Dimension::D2 && !image.arrayed;
                (is_plane || image.class == ImageClass::External, "`texture_2d<f32>` or `texture_external`")
            }
        };
        if fits { Ok(()) } else { Err(needed) }
    }

    fn compares(self) -> bool {
        matches!(self, Self::GatherCompare | Self::SampleCompare | Self::SampleCompareLevel)
    }

    fn signature(self, image: Image) -> Signature {
        let has_levels = Self::Levels.accepts(image).is_ok();
        let is_query = matches!(self, Self::Dimensions | Self::Layers | Self::Levels | Self::Samples);
        let samples = !is_query && !matches!(self, Self::Load | Self::Store);
        let (size, integer) = (image.dimension.coordinates(), Kind::Integers(1));
        let (float, floats) = (Kind::Exact(Type::F32), Kind::Exact(Type::vector(Scalar::F32, size)));
        let mut parameters = SmallVec::new();
        let mut add = |applies: bool, role, kind| {
            if applies {
                parameters.push((role, kind));
            }
        };
        add(self == Self::Gather && image.class != ImageClass::Depth, Role::Component, integer);
        add(true, Role::Texture, Kind::Texture);
        add(
            samples,
            Role::Sampler,
            Kind::Sampler(if self.compares() { SamplerKind::Comparison } else { SamplerKind::Filtering }),
        );
        add(!is_query, Role::Coordinate, if samples { floats } else { Kind::Integers(size) });
        add(!is_query && image.arrayed, Role::Layer, integer);
        add(matches!(self, Self::Load | Self::Dimensions) && has_levels, Role::Level, integer);
        add(self == Self::Load && image.multisampled, Role::Sample, integer);
        add(self == Self::SampleLevel, Role::Level, if image.class == ImageClass::Depth { integer } else { float });
        add(self.compares(), Role::Reference, float);
        add(self == Self::SampleBias, Role::Bias, float);
        add(self == Self::SampleGrad, Role::Ddx, floats);
        add(self == Self::SampleGrad, Role::Ddy, floats);
        add(self == Self::Store, Role::Texel, Kind::Exact(Type::vector(image.scalar, 4)));
        let has_offset =
            samples && self != Self::SampleClampedToEdge && matches!(image.dimension, Dimension::D2 | Dimension::D3);
        add(has_offset, Role::Offset, Kind::Exact(Type::vector(Scalar::I32, size)));
        Signature { parameters, has_optional: has_offset || (self == Self::Dimensions && has_levels) }
    }
}

impl Checker<'_> {
    pub(super) fn texture(&mut self, function: Function, call: Call) -> Outcome<Operand> {
        let image_of = |argument: &Operand| match self.ir.kind(argument.ty) {
            TypeKind::Image(image) => Some((image, *argument)),
            _ => None,
        };
        let Some((image, texture)) = call.arguments.iter().take(2).find_map(image_of) else {
            return Err(self.no_overload(call, ["(texture, …)"]));
        };
        if let Err(needed) = function.accepts(image) {
            return self.mismatch(texture, needed);
        }
        let signature = function.signature(image);
        let missing = signature.parameters.len().wrapping_sub(call.arguments.len());
        if missing > usize::from(signature.has_optional) {
            return Err(self.no_texture_overload(call, &signature, texture.ty));
        }
        let mut operands = ImageOperands::default();
        for (&(role, kind), &given) in signature.parameters.iter().zip(call.arguments) {
            let ty = match kind {
                Kind::Exact(ty) => ty,
                Kind::Integers(size) if given.ty.scalar() == Some(Scalar::U32) => Type::vector(Scalar::U32, size),
                Kind::Integers(size) => Type::vector(Scalar::I32, size),
                Kind::Sampler(kind) if self.ir.kind(given.ty) == TypeKind::Sampler(kind) => given.ty,
                Kind::Sampler(_) => Type::ERROR,
                Kind::Texture => texture.ty,
            };
            if given.ty != ty && !self.is_convertible(given.ty, ty) {
                return Err(self.no_texture_overload(call, &signature, texture.ty));
            }
            let argument = self.convert(given, ty)?;
            self.place_argument(role, argument, &mut operands)?;
        }
        self.lower_texture(function, image, operands, call)
    }

    fn place_argument(&mut self, role: Role, argument: Operand, operands: &mut ImageOperands) -> Outcome {
        match role {
            Role::Component => self.check_immediate(argument, "the component", 0, 3)?,
            Role::Offset => self.check_immediate(argument, "the offset", -8, 7)?,
            _ => {}
        }
        *match role {
            Role::Component => &mut operands.component,
            Role::Texture => &mut operands.image,
            Role::Sampler => &mut operands.sampler,
            Role::Coordinate => &mut operands.coordinate,
            Role::Layer => &mut operands.layer,
            Role::Level => &mut operands.level,
            Role::Sample => &mut operands.sample,
            Role::Reference => &mut operands.reference,
            Role::Bias => &mut operands.bias,
            Role::Ddx => &mut operands.ddx,
            Role::Ddy => &mut operands.ddy,
            Role::Texel => &mut operands.texel,
            Role::Offset => &mut operands.offset,
        } = argument.value;
        Ok(())
    }

    /// Checks an argument that the instruction itself holds.
    fn check_immediate(&mut self, argument: Operand, what: &str, least: i128, greatest: i128) -> Outcome {
        let constant = self.constant(argument, what)?.value.as_constant().ok_or(Reported)?;
        let (scalar, lanes) = (argument.ty.scalar().ok_or(Reported)?, self.ir.module.constants.lanes(constant));
        if lanes.iter().all(|&lane| (least..=greatest).contains(&scalar.integer(lane))) {
            return Ok(());
        }
        self.error_at(argument.at, format!("{what} must be from {least} to {greatest}"))
    }

    fn lower_texture(
        &mut self,
        function: Function,
        image: Image,
        mut operands: ImageOperands,
        call: Call,
    ) -> Outcome<Operand> {
        let four = Type::vector(image.scalar, 4);
        let texel = if image.class == ImageClass::Depth { Type::F32 } else { four };
        let (op, ty) = match function {
            Function::Dimensions => (Op::ImageSize, Type::vector(Scalar::U32, image.dimension.extents())),
            Function::Layers => (Op::ImageLayers, Type::U32),
            Function::Levels => (Op::ImageLevels, Type::U32),
            Function::Samples => (Op::ImageSamples, Type::U32),
            Function::Gather | Function::GatherCompare => (Op::Gather, four),
            Function::Load => (Op::ImageLoad, texel),
            Function::Store => (Op::ImageStore, Type::VOID),
            Function::SampleClampedToEdge => (Op::SampleClampedToEdge, four),
            _ => (Op::Sample, texel),
        };
        match function {
            Function::Gather if !operands.component.is_some() => operands.component = self.ir.integer(Type::I32, 0),
            Function::Load if image.class == ImageClass::External => operands.level = self.ir.u32(0),
            Function::SampleCompareLevel => operands.level = self.ir.zero(Type::F32),
            Function::SampleLevel => {
                let level = Operand::new(operands.level, self.ir.type_of(operands.level), call.at);
                operands.level = self.cast(level, Scalar::F32, call.at)?.value;
            }
            _ => {}
        }
        self.ir.span = self.span(call.at);
        let value = if operands.coordinate.is_some() {
            self.ir.image(op, ty, operands)
        } else {
            let listed: [Value; 2] = [operands.image, operands.level];
            self.ir.emit(op, ty, &listed[..1 + usize::from(operands.level.is_some())])
        };
        Ok(Operand::new(value, ty, call.at))
    }

    #[cold]
    fn no_texture_overload(&mut self, call: Call, signature: &Signature, texture: Type) -> Reported {
        const NAMES: [&str; 13] = [
            "component",
            "t",
            "s",
            "coords",
            "array_index",
            "level",
            "sample_index",
            "depth_ref",
            "bias",
            "ddx",
            "ddy",
            "value",
            "offset",
        ];
        let describe = |&(role, kind): &(Role, Kind)| {
            let ty = match kind {
                Kind::Exact(ty) => self.spell(ty),
                Kind::Integers(1) => "i32 or u32".into(),
                Kind::Integers(size) => format!("vec{size}<i32 or u32>"),
                Kind::Sampler(SamplerKind::Filtering) => "sampler".into(),
                Kind::Sampler(SamplerKind::Comparison) => "sampler_comparison".into(),
                Kind::Texture => self.spell(texture),
            };
            format!("{}: {ty}", NAMES[role as usize])
        };
        let parameters: Vec<_> = signature.parameters.iter().map(describe).collect();
        let counts = parameters.len() - usize::from(signature.has_optional)..=parameters.len();
        self.no_overload(call, counts.map(|count| format!("({})", parameters[..count].join(", "))))
    }
}
