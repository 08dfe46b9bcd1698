//! HLSL's operations on textures.

use polyshade_ir::{Dimension, Image, ImageClass, ImageOperands, Op, Scalar, Type, Value};

use super::{Printer, require, types};
use crate::ShaderModel;
use crate::print::{Level, Node, emit};

pub(super) fn operation(p: &mut Printer, it: Node) {
    let (at, image) = (ImageOperands::from_operands(it.operands), p.image_of(it.operands[0]));
    let texture = (at.image, Level::Postfix);
    match it.op {
        Op::Sample => sample(p, at, image),
        Op::Gather => gather(p, at),
        Op::ImageLoad => {
            let is_widened = types::texel(image) != it.ty;
            emit!(p, is_widened.then_some(it.ty), is_widened.then_some('('));
            load(p, at, image);
            emit!(p, is_widened.then_some(", 0, 0, 1)"));
        }
        Op::TexelPointer => load(p, at, image),
        Op::ImageStore => {
            load(p, at, image);
            if types::texel(image).is_scalar() {
                emit!(p, " = ", (at.texel, Level::Postfix), ".x");
            } else {
                emit!(p, " = ", at.texel);
            }
        }
        Op::QueryLevel => {
            emit!(p, "float2(", texture, ".CalculateLevelOfDetail(", at.sampler, ", ", at.coordinate, "), ");
            emit!(p, texture, ".CalculateLevelOfDetailUnclamped(", at.sampler, ", ", at.coordinate, "))");
        }
        _ => query(p, it, image),
    }
}

fn is_storage(image: Image) -> bool {
    matches!(image.class, ImageClass::Storage(..))
}

fn has_levels(image: Image) -> bool {
    !is_storage(image) && !image.multisampled && image.dimension != Dimension::Buffer
}

fn load(p: &mut Printer, at: ImageOperands, image: Image) {
    emit!(p, (at.image, Level::Postfix));
    if is_storage(image) {
        if image.multisampled {
            emit!(p, ".sample[", at.sample, ']');
        }
        emit!(p, '[');
        p.texel_coordinate(Scalar::U32, at);
        return emit!(p, ']');
    }
    emit!(p, ".Load(");
    if has_levels(image) && !at.level.is_some() {
        emit!(
            p,
            Type::vector(Scalar::I32, image.dimension.coordinates() + u32::from(image.arrayed) + 1),
            '(',
            at.coordinate
        );
        p.then(at.layer);
        emit!(p, ", 0)");
    } else {
        p.coordinate(Scalar::I32, &[at.coordinate, at.layer, if has_levels(image) { at.level } else { Value::NONE }]);
    }
    p.then(at.sample);
    p.then(at.offset);
    emit!(p, ')');
}

fn open(p: &mut Printer, at: ImageOperands, method: [&str; 3]) {
    emit!(p, (at.image, Level::Postfix), '.', method[0], method[1], method[2], '(', at.sampler, ", ");
    p.coordinate(Scalar::F32, &[at.coordinate, at.layer]);
    p.then(at.reference);
}

fn sample(p: &mut Printer, at: ImageOperands, image: Image) {
    let compares = at.reference.is_some();
    let is_at_base = compares && (p.is_zero(at.level) || p.is_zero(at.ddx) && p.is_zero(at.ddy));
    let (kind, model) = match () {
        _ if is_at_base => ("LevelZero", ShaderModel::V5_1),
        _ if at.level.is_some() => ("Level", ShaderModel::V6_7),
        _ if at.ddx.is_some() => ("Grad", ShaderModel::V6_8),
        _ if at.bias.is_some() => ("Bias", ShaderModel::V6_8),
        _ => ("", ShaderModel::V5_1),
    };
    if compares {
        require(p, model, "depth comparison at this level");
    }
    if !image.scalar.is_float() {
        require(p, ShaderModel::V6_7, "sampling of integer textures");
    }
    if at.offset.is_some() && at.offset.as_constant().is_none() {
        require(p, ShaderModel::V6_7, "texel offsets that are not constant");
    }
    open(p, at, ["Sample", if compares { "Cmp" } else { "" }, kind]);
    [at.level, at.bias, at.ddx, at.ddy].into_iter().filter(|_| !is_at_base).for_each(|operand| p.then(operand));
    p.then(at.offset);
    if at.min_level.is_some() && !is_at_base {
        emit!(p, (!at.offset.is_some() && image.dimension != Dimension::Cube).then_some(", 0"), ", ", at.min_level);
    }
    emit!(p, ')');
}

fn gather(p: &mut Printer, at: ImageOperands) {
    let component = p.module.integer(at.component).unwrap_or(0) as usize & 3;
    open(
        p,
        at,
        ["Gather", if at.reference.is_some() { "Cmp" } else { "" }, ["Red", "Green", "Blue", "Alpha"][component]],
    );
    if at.offset.is_some() && !p.type_of(at.offset).is_numeric() {
        (0..4_u32).for_each(|index| emit!(p, ", ", (at.offset, Level::Postfix), '[', index, ']'));
    } else {
        p.then(at.offset);
    }
    emit!(p, ')');
}

/// Asks through a function that gives the extents, then the layers, and in `w` the levels or samples.
fn query(p: &mut Printer, it: Node, image: Image) {
    let (ty, extents) = (p.type_of(it.operands[0]), image.dimension.extents() as usize);
    let has_layers = image.arrayed || is_storage(image) && image.dimension == Dimension::Cube;
    let function = p.helper("dimensions", [ty; 2], |p, name| {
        emit!(p, "uint4 ", name, '(', ty, " image, uint level) {\n    uint4 size = uint4(1u, 1u, 1u, 1u);\n");
        emit!(p, "    image.GetDimensions(", has_levels(image).then_some("level, "));
        p.list(&["size.x", "size.y", "size.z"][..extents + usize::from(has_layers)], |p, &part| emit!(p, part));
        emit!(p, (has_levels(image) || image.multisampled).then_some(", size.w"), ");\n    return size;\n}\n");
    });
    let counts_faces = it.op == Op::ImageLayers && is_storage(image) && image.dimension == Dimension::Cube;
    emit!(p, counts_faces.then_some('('), function, '(', it.operands[0], ", ");
    match it.operands.get(1).and_then(|level| level.present()) {
        Some(level) => p.converted(level, Scalar::U32),
        None => emit!(p, "0u"),
    }
    let part = match it.op {
        Op::ImageSize => &"xyz"[..extents],
        Op::ImageLayers => &"xyz"[extents.min(2)..=extents.min(2)],
        _ => "w",
    };
    emit!(p, ").", part, counts_faces.then_some(" / 6u)"));
}
