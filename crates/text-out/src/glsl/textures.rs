//! GLSL's operations on textures.

use polyshade_ir::{Dimension, Image, ImageClass, ImageOperands, Op, Scalar, Type, TypeKind, Value};

use super::{NEVER, Printer, require, types};
use crate::print::{Node, emit};

pub(super) fn operation(p: &mut Printer, it: Node) {
    let image = p.image_of(it.operands[0]);
    if it.op >= Op::ImageSize {
        return query(p, it, image);
    }
    let at = ImageOperands::from_operands(it.operands);
    match it.op {
        Op::Sample => sample(p, at, image),
        Op::Gather => gather(p, at, image),
        Op::QueryLevel => {
            require(p, 400, NEVER, "way to ask which level would be sampled");
            open(p, "textureQueryLod(", at, image);
            emit!(p, at.coordinate, ')');
        }
        Op::TexelPointer => address(p, at),
        Op::ImageStore => {
            emit!(p, "imageStore(");
            address(p, at);
            emit!(p, ", ", at.texel, ')');
        }
        _ => load(p, at, image),
    }
    // A depth texture that is not compared gives four components here.
    emit!(p, (it.ty.is_scalar() && !at.reference.is_some()).then_some(".x"));
}

fn is_storage(image: Image) -> bool {
    matches!(image.class, ImageClass::Storage(..))
}

fn has_levels(image: Image) -> bool {
    !is_storage(image) && !image.multisampled && !matches!(image.dimension, Dimension::Buffer | Dimension::Rectangle)
}

/// `opening`, the texture with its sampler, and a comma.
fn open(p: &mut Printer, opening: &str, at: ImageOperands, image: Image) {
    emit!(p, opening);
    if !at.sampler.is_some() {
        return emit!(p, at.image, ", ");
    }
    let class = if at.reference.is_some() { ImageClass::Depth } else { ImageClass::Sampled };
    types::texture(p, Image { class, ..image }, true);
    emit!(p, '(', at.image, ", ", at.sampler, "), ");
}

/// A texture that is used without a sampler.
fn alone(p: &mut Printer, texture: Value) {
    let is_separate = p.inline(texture).is_none_or(|(op, _)| op != Op::ImageOf);
    if is_separate && matches!(p.module.types.kind(p.type_of(texture)), TypeKind::Image(image) if !is_storage(image)) {
        p.direct("GL_EXT_samplerless_texture_functions");
    }
    emit!(p, texture);
}

fn integer(p: &mut Printer, value: Value) {
    if value.is_some() {
        emit!(p, ", ");
        p.converted(value, Scalar::I32);
    }
}

fn address(p: &mut Printer, at: ImageOperands) {
    alone(p, at.image);
    emit!(p, ", ");
    p.texel_coordinate(Scalar::I32, at);
    integer(p, at.sample);
}

fn load(p: &mut Printer, at: ImageOperands, image: Image) {
    if image.dimension == Dimension::Subpass {
        emit!(p, "subpassLoad(", at.image);
        integer(p, at.sample);
        return emit!(p, ')');
    }
    emit!(p, if is_storage(image) { "imageLoad" } else { "texelFetch" }, at.offset.present().map(|_| "Offset"), '(');
    address(p, at);
    if has_levels(image) {
        if at.level.is_some() { integer(p, at.level) } else { emit!(p, ", 0") }
    }
    integer(p, at.offset);
    emit!(p, ')');
}

fn sample(p: &mut Printer, at: ImageOperands, image: Image) {
    let (compares, rows) = (at.reference.is_some(), image.dimension.coordinates() + u32::from(image.arrayed));
    // These have no `textureLod` without an extension, but gradients of zero pick the first level as well.
    let lacks_levels = compares && rows >= 3;
    let is_flat = lacks_levels && rows == 3 && p.is_zero(at.level);
    let lacks_offsets = lacks_levels && p.glsl_version().is_es() && at.offset.is_some() && !at.ddx.is_some();
    if lacks_levels && !is_flat && (at.level.is_some() || at.bias.is_some() && image.arrayed || lacks_offsets) {
        p.direct("GL_EXT_texture_shadow_lod");
    }
    if at.offset.is_some() && at.offset.as_constant().is_none() {
        p.lacks("texel offsets in sampling that are not constant");
    }
    if at.min_level.is_some() {
        p.direct("GL_ARB_sparse_texture_clamp");
    }
    let has_level = at.level.is_some() && image.dimension != Dimension::Rectangle;
    let kind = if is_flat || at.ddx.is_some() {
        "Grad"
    } else if has_level {
        "Lod"
    } else {
        ""
    };
    emit!(p, "texture", kind, at.offset.present().map(|_| "Offset"), at.min_level.present().map(|_| "ClampARB"));
    open(p, "(", at, image);
    if compares && rows == 1 {
        emit!(p, "vec3(", at.coordinate, ", 0.0, ", at.reference, ')');
    } else {
        p.coordinate(Scalar::F32, &[at.coordinate, at.layer, if rows < 4 { at.reference } else { Value::NONE }]);
        p.then(if rows < 4 { Value::NONE } else { at.reference });
    }
    if is_flat {
        let gradient = Type::vector(Scalar::F32, image.dimension.coordinates());
        emit!(p, ", ", gradient, "(0.0), ", gradient, "(0.0)");
    } else {
        [if has_level { at.level } else { Value::NONE }, at.ddx, at.ddy]
            .into_iter()
            .for_each(|operand| p.then(operand));
    }
    integer(p, at.offset);
    p.then(at.min_level);
    p.then(at.bias);
    emit!(p, ')');
}

fn gather(p: &mut Printer, at: ImageOperands, image: Image) {
    require(p, 400, 310, "gathering");
    let has_four = at.offset.is_some() && !p.type_of(at.offset).is_numeric();
    if has_four || at.offset.is_some() && at.offset.as_constant().is_none() {
        require(p, 400, 320, "gathering with such offsets");
    }
    emit!(p, "textureGather", at.offset.present().map(|_| "Offset"), has_four.then_some('s'));
    open(p, "(", at, image);
    p.coordinate(Scalar::F32, &[at.coordinate, at.layer]);
    p.then(at.reference);
    if has_four {
        p.then(at.offset)
    } else {
        integer(p, at.offset)
    }
    if !at.reference.is_some() && !p.is_zero(at.component) {
        integer(p, at.component);
    }
    emit!(p, ')');
}

fn query(p: &mut Printer, it: Node, image: Image) {
    let name = match it.op {
        Op::ImageLevels if !has_levels(image) => return emit!(p, "1u"),
        Op::ImageLevels => ("QueryLevels(", 430),
        Op::ImageSamples => ("Samples(", 450),
        _ => ("Size(", 0),
    };
    if name.1 != 0 {
        require(p, name.1, NEVER, "way to count the levels or samples of a texture");
    }
    // The constructor drops the count of layers from a size.
    emit!(p, it.ty, if is_storage(image) { "(image" } else { "(texture" }, name.0);
    alone(p, it.operands[0]);
    if name.1 == 0 && has_levels(image) {
        match it.operands.get(1).and_then(|level| level.present()) {
            Some(level) => integer(p, level),
            None => emit!(p, ", 0"),
        }
    }
    let layers = if image.dimension == Dimension::D1 { ".y" } else { ".z" };
    emit!(p, ')', (it.op == Op::ImageLayers).then_some(layers), ')');
}
