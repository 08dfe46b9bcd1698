//! WGSL's operations on textures.

use polyshade_ir::{Dimension, Image, ImageClass, ImageOperands, Op, Scalar, Value};

use super::Printer;
use super::operations::allow_derivatives;
use crate::print::{Node, emit};

pub(super) fn operation(p: &mut Printer, it: Node) {
    let (at, image) = (ImageOperands::from_operands(it.operands), p.image_of(it.operands[0]));
    let has_levels = !image.multisampled && matches!(image.class, ImageClass::Sampled | ImageClass::Depth);
    match it.op {
        Op::ImageSize => {
            emit!(p, "textureDimensions(", it.operands[0]);
            it.operands.get(1).into_iter().filter(|_| has_levels).for_each(|&level| p.then(level));
        }
        Op::Sample => sample(p, at, image),
        Op::SampleClampedToEdge => address(p, "textureSampleBaseClampToEdge(", at),
        Op::Gather => {
            emit!(p, if at.reference.is_some() { "textureGatherCompare(" } else { "textureGather(" });
            if image.class != ImageClass::Depth {
                emit!(p, at.component, ", ");
            }
            address(p, "", at);
            p.then(at.reference);
            offset(p, at.offset);
        }
        Op::ImageLoad => {
            address(p, "textureLoad(", at);
            p.then(at.sample);
            match at.level.present() {
                Some(level) if has_levels => p.then(level),
                _ => emit!(p, has_levels.then_some(", 0")),
            }
        }
        Op::ImageStore => {
            address(p, "textureStore(", at);
            p.then(at.texel);
        }
        Op::TexelPointer => p.lacks("atomic operations on textures"),
        _ => p.lacks("way to ask which level would be sampled"),
    }
    emit!(p, ')');
}

fn address(p: &mut Printer, opening: &str, at: ImageOperands) {
    emit!(p, opening, at.image);
    p.then(at.sampler);
    p.then(at.coordinate);
    if p.type_of(at.layer).scalar().is_some_and(Scalar::is_float) {
        emit!(p, ", i32(round(", at.layer, "))");
    } else {
        p.then(at.layer);
    }
}

fn offset(p: &mut Printer, offset: Value) {
    let lanes = offset.as_constant().map(|constant| p.module.constants.lanes(constant));
    if offset.is_some() && !lanes.is_some_and(|lanes| lanes.iter().all(|&lane| (-8..8).contains(&(lane as i32)))) {
        p.lacks("texel offset but a constant from -8 to 7");
    }
    if offset.is_some() && !p.is_zero(offset) {
        emit!(p, ", ");
        p.converted(offset, Scalar::I32);
    }
}

fn sample(p: &mut Printer, at: ImageOperands, image: Image) {
    let is_at_base = p.is_zero(at.level) || p.is_zero(at.ddx) && p.is_zero(at.ddy);
    let (has_level, is_depth) = (at.level.is_some() || at.ddx.is_some(), image.class == ImageClass::Depth);
    let name = match (at.reference.is_some(), has_level) {
        _ if at.min_level.is_some() => return p.lacks("least level in sampling"),
        _ if !image.scalar.is_float() => return p.lacks("sampling of integer textures"),
        _ if (is_depth || image.dimension == Dimension::D1)
            && (at.bias.is_some() || at.ddx.is_some() && !is_at_base) =>
        {
            return p.lacks("bias or gradients for this kind of texture");
        }
        (true, true) if !is_at_base => return p.lacks("depth comparison at another level than the first"),
        (true, true) => "textureSampleCompareLevel(",
        (true, false) => "textureSampleCompare(",
        (false, true) if at.level.is_some() || is_at_base => "textureSampleLevel(",
        (false, true) => "textureSampleGrad(",
        _ if at.bias.is_some() => "textureSampleBias(",
        _ => "textureSample(",
    };
    if !has_level {
        allow_derivatives(p);
    }
    address(p, name, at);
    match at.reference.present() {
        Some(reference) => p.then(reference),
        None if is_at_base => emit!(p, ", 0"),
        None if is_depth && has_level => emit!(p, ", i32(", at.level, ')'),
        None => [at.level, at.bias, at.ddx, at.ddy].into_iter().for_each(|operand| p.then(operand)),
    }
    if image.dimension == Dimension::D1 && at.offset.is_some() {
        p.lacks("texel offset in a 1D texture");
    }
    offset(p, at.offset);
}
