//! Runs the operations that read and write single texels. A texture has one level and one sample.

use polyshade_ir::{Dimension, Image, ImageClass, ImageOperands, Op, Scalar, TexelFormat, Type, TypeKind, Value};

use crate::machine::{Lane, Machine, Step};
use crate::pointers::{Address, Area};
use crate::races::Touch;

/// How a format stores a texel.
struct Encoding {
    /// The width in bits of each channel, the lowest first.
    widths: [u32; 4],
    kind: Kind,
    is_bgra: bool,
}

#[derive(Clone, Copy, PartialEq, Eq)]
enum Kind {
    Integer,
    Float,
    UnsignedFraction,
    SignedFraction,
}

impl Encoding {
    /// The name of a format spells it out.
    fn of(format: TexelFormat) -> Self {
        let name = format.name();
        let width = name.trim_matches(char::is_alphabetic).parse().unwrap_or(0);
        let widths = match format {
            TexelFormat::Rg11b10Ufloat => [11, 11, 10, 0],
            TexelFormat::Rgb10a2Unorm | TexelFormat::Rgb10a2Uint => [10, 10, 10, 2],
            _ => [0, 1, 2, 3].map(|channel| if channel < format.channels() { width } else { 0 }),
        };
        let kinds = [("unorm", Kind::UnsignedFraction), ("snorm", Kind::SignedFraction), ("float", Kind::Float)];
        let kind = kinds.into_iter().find(|kind| name.ends_with(kind.0)).map_or(Kind::Integer, |kind| kind.1);
        Self { widths, kind, is_bgra: format == TexelFormat::Bgra8Unorm }
    }

    fn bytes(&self) -> usize {
        self.widths.iter().sum::<u32>() as usize / 8
    }

    /// The component, the first bit and the width of each channel.
    fn channels(&self) -> impl Iterator<Item = (usize, u32, u32)> {
        let order = if self.is_bgra { [2, 1, 0, 3] } else { [0, 1, 2, 3] };
        (0..4)
            .filter(|&at| self.widths[at] > 0)
            .map(move |at| (order[at], self.widths[..at].iter().sum(), self.widths[at]))
    }

    fn decode(&self, texel: u128, scalar: Scalar) -> [u64; 4] {
        let mut lanes = [0, 0, 0, scalar.lane_from_integer(1)];
        for (component, first, width) in self.channels() {
            let (mask, unsigned) = ((1i128 << width) - 1, (texel >> first) as i128 & ((1 << width) - 1));
            let signed = unsigned << (128 - width) >> (128 - width);
            lanes[component] = match self.kind {
                Kind::Integer => scalar.lane_from_integer(if scalar.is_signed() { signed } else { unsigned }),
                Kind::UnsignedFraction => scalar.lane_from_float(unsigned as f64 / mask as f64),
                Kind::SignedFraction => scalar.lane_from_float((signed as f64 / (mask / 2) as f64).max(-1.0)),
                Kind::Float if width == 32 => scalar.lane_from_float(Scalar::F32.float(unsigned as u64)),
                // The narrower floats are halves with no sign and fewer digits.
                Kind::Float => {
                    scalar.lane_from_float(Scalar::F16.float((unsigned as u64) << 15u32.saturating_sub(width)))
                }
            };
        }
        lanes
    }

    fn encode(&self, lanes: &[Lane], scalar: Scalar) -> u128 {
        let channel = |(component, first, width): (usize, u32, u32)| {
            let (mask, lane) = ((1i128 << width) - 1, lanes[component].bits);
            let number = match self.kind {
                Kind::Integer => scalar.integer(lane),
                Kind::UnsignedFraction => (scalar.float(lane).clamp(0.0, 1.0) * mask as f64).round_ties_even() as i128,
                Kind::SignedFraction => {
                    (scalar.float(lane).clamp(-1.0, 1.0) * (mask / 2) as f64).round_ties_even() as i128
                }
                Kind::Float if width == 32 => Scalar::F32.lane_from_float(scalar.float(lane)).into(),
                Kind::Float if width == 16 => Scalar::F16.lane_from_float(scalar.float(lane)).into(),
                Kind::Float => (Scalar::F16.lane_from_float(scalar.float(lane).max(0.0)) >> (15 - width)).into(),
            };
            ((number & mask) as u128) << first
        };
        self.channels().map(channel).sum()
    }
}

/// A texture that is bound.
struct Texture {
    image: Image,
    address: Address,
    encoding: Encoding,
    size: [u32; 3],
}

impl Machine<'_, '_> {
    pub fn image(&mut self, op: Op, ty: Type, operands: &[Value]) -> Step {
        if matches!(op, Op::Combine | Op::ImageOf) {
            self.push(operands[0]);
            return Ok(());
        }
        let (texture, named) = (self.texture(operands[0])?, ImageOperands::from_operands(operands));
        let (dimension, [width, height, depth]) = (texture.image.dimension, texture.size);
        let numbers = match op {
            Op::ImageSize => texture.size,
            Op::ImageLayers if dimension == Dimension::Cube => [depth / 6; 3],
            Op::ImageLayers => [if dimension == Dimension::D1 { height.max(depth) } else { depth }; 3],
            Op::ImageLevels | Op::ImageSamples => [1; 3],
            Op::ImageLoad | Op::ImageStore | Op::TexelPointer => {
                let address = self.locate(&texture, &named, [width, height, depth]);
                self.transfer(op, ty, &texture, address, named.texel);
                return Ok(());
            }
            _ => return self.stop("the interpreter loads and stores texels, but cannot sample"),
        };
        self.shared.scratch.extend(numbers[..ty.lanes()].iter().map(|&number| Lane::of(number.into())));
        Ok(())
    }

    fn texture(&self, value: Value) -> Step<Texture> {
        let types = &self.plan.module.types;
        let (ty, area) = match types.as_pointer(self.type_of(value)) {
            Some(pointer) => (pointer.pointee, self.address(value)?.0.area),
            None => (self.type_of(value), Area::from_lane(self.lanes(value)[0])),
        };
        let (TypeKind::Image(image) | TypeKind::Combined(image)) = types.kind(ty) else {
            unreachable!("the operand is a texture")
        };
        let Area::Resource(index) = area else { return self.stop("no texture is bound here") };
        let resource = &self.shared.resources[index].1;
        let stated = if let ImageClass::Storage(format, _) = image.class { Some(format) } else { None };
        let Some(format) = resource.format.or(stated).filter(|&format| format != TexelFormat::Unknown) else {
            return self.stop("the shader does not state the format of this texture, so its resource must");
        };
        if format.scalar().is_float() != image.scalar.is_float() {
            return self.stop(format!(
                "this texture of `{}` cannot have the format `{}`",
                image.scalar.name(),
                format.name()
            ));
        }
        let (encoding, end) = (Encoding::of(format), resource.bytes.len());
        let size = resource.size.unwrap_or([(end / encoding.bytes()) as u32, 1, 1]);
        Ok(Texture { image, address: Address { area, offset: 0, end }, encoding, size })
    }

    fn locate(&mut self, texture: &Texture, operands: &ImageOperands, size: [u32; 3]) -> Address {
        let mut position = [0; 3];
        for operand in [operands.coordinate, operands.offset].into_iter().filter(|operand| operand.is_some()) {
            self.require_defined(operand, "this coordinate");
            let numbers = self.numeric(operand);
            (0..numbers.ty.lanes()).for_each(|axis| position[axis] += numbers.integer(axis));
        }
        if operands.layer.is_some() {
            position[2] += self.decisive(operands.layer, "this layer")
                * if texture.image.dimension == Dimension::Cube { 6 } else { 1 };
        }
        let level = operands.level.present().map_or(0, |level| self.decisive(level, "this level"));
        if level != 0 || (0..3).any(|axis| !(0..size[axis].into()).contains(&position[axis])) {
            self.out_of_bounds(|| {
                format!("the texel {position:?} at level {level} is outside a texture of {size:?} with one level")
            });
            return Address::NOWHERE;
        }
        let index = (position[2] * i128::from(size[1]) + position[1]) * i128::from(size[0]) + position[0];
        let offset = usize::try_from(index * texture.encoding.bytes() as i128).unwrap_or(texture.address.end);
        Address { offset: offset.min(texture.address.end), ..texture.address }
    }

    fn transfer(
        &mut self,
        op: Op,
        ty: Type,
        Texture { image, encoding, .. }: &Texture,
        address: Address,
        value: Value,
    ) {
        let bytes = (0..encoding.bytes()).map(|at| (8 * at, address.offset + at..address.offset + at + 1));
        match op {
            Op::ImageLoad => {
                let texel = bytes
                    .map(|(shift, byte)| u128::from(self.read_lane(address, byte, Touch::Read).bits) << shift)
                    .sum();
                self.shared
                    .scratch
                    .extend(encoding.decode(texel, image.scalar)[..ty.lanes()].iter().map(|&bits| Lane::of(bits)));
            }
            Op::ImageStore => {
                let texel = encoding.encode(self.lanes(value), image.scalar);
                bytes.for_each(|(shift, byte)| {
                    self.write_lane(address, byte, Lane::of((texel >> shift) as u64), Touch::Write)
                });
            }
            _ => self.shared.scratch.extend(address.to_lanes()),
        }
    }
}
