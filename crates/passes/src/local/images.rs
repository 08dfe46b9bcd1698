//! Keeps texel addresses within their texture.

use polyshade_ir::{Dimension, Flags, ImageClass, ImageOperands, Op, Scalar, Source, Type, TypeKind, Value};

use super::Expander;
use super::bounds::at_most;

/// WGSL lets an access out of range go to any texel of the texture, so stores are clamped as loads are.
pub(super) fn clamp_texel(x: &mut Expander, source: Source) -> Value {
    let mut operands = ImageOperands::from_operands(source.operands);
    let mut texture = if source.op == Op::TexelPointer { x.load(operands.image) } else { operands.image };
    if let TypeKind::Combined(image) = x.kind(x.type_of(texture)) {
        let ty = x.module.types.intern(TypeKind::Image(image));
        texture = x.emit(Op::ImageOf, ty, &[texture]);
    }
    if let TypeKind::Image(image) = x.kind(x.type_of(texture))
        && !matches!(image.dimension, Dimension::Subpass | Dimension::Cube)
    {
        if x.expansions.counts_levels {
            let has_levels = matches!(image.class, ImageClass::Sampled | ImageClass::Depth);
            if has_levels {
                operands.level = clamp_to(x, operands.level, Op::ImageLevels, &[texture]);
            }
            operands.sample = clamp_to(x, operands.sample, Op::ImageSamples, &[texture]);
        }
        operands.layer = clamp_to(x, operands.layer, Op::ImageLayers, &[texture]);
        if let Some(offset) = std::mem::take(&mut operands.offset).present() {
            let scalar = x.scalar_of(operands.coordinate);
            let offset = x.convert(offset, scalar);
            operands.coordinate = x.add(operands.coordinate, offset);
        }
        let size_operands = [texture, operands.level];
        let size_operands = &size_operands[..1 + usize::from(operands.level.is_some())];
        operands.coordinate = clamp_to(x, operands.coordinate, Op::ImageSize, size_operands);
    }
    let value = x.image(source.op, source.ty, operands);
    x.flag(value, source.flags | Flags::SAFE)
}

/// `index`, if it is present, kept below the answer to `query`.
fn clamp_to(x: &mut Expander, index: Value, query: Op, operands: &[Value]) -> Value {
    if !index.is_some() || x.holds_throughout(index, |number| number == 0) {
        return index;
    }
    let ty = x.type_of(index).with_scalar(Scalar::U32);
    let count = x.emit(query, ty, operands);
    let last = x.sub(count, 1);
    at_most(x, index, last)
}

pub(super) fn expand(x: &mut Expander, op: Op, ty: Type, operands: &[Value]) -> Option<Value> {
    if op != Op::SampleClampedToEdge {
        return None;
    }
    let mut operands = ImageOperands::from_operands(operands);
    let plane = Type::vector(Scalar::F32, 2);
    let size = x.emit(Op::ImageSize, plane.with_scalar(Scalar::U32), &[operands.image]);
    let (half, one, size) = (x.float(plane, 0.5), x.float(plane, 1.0), x.convert(size, Scalar::F32));
    let low = x.div(half, size);
    let high = x.sub(one, low);
    operands.coordinate = x.clamp(operands.coordinate, low, high);
    operands.level = x.zero(Type::F32);
    Some(x.image(Op::Sample, ty, operands))
}
