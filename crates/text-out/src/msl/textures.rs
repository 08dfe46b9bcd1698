//! MSL's operations on textures.

use polyshade_ir::{Access, Dimension, Image, ImageClass, ImageOperands, Op, Scalar, Type, Value};

use super::{Printer, require};
use crate::MslVersion::*;
use crate::print::{Level, Node, emit};

pub(super) fn operation(p: &mut Printer, it: Node) {
    let (image, texture) = (p.image_of(it.operands[0]), (it.operands[0], Level::Postfix));
    match it.op {
        Op::ImageSize => return size(p, it, image),
        Op::ImageLevels if has_levels(image) || image.dimension == Dimension::D1 => {
            return emit!(p, texture, ".get_num_mip_levels()");
        }
        Op::ImageLevels => return emit!(p, "1u"),
        _ => {}
    }
    let at = ImageOperands::from_operands(it.operands);
    match it.op {
        Op::Sample => sample(p, at, image),
        Op::Gather => gather(p, at, image),
        Op::QueryLevel => {
            require(p, V2_2, V2_3, "way to ask which level would be sampled");
            if image.dimension == Dimension::D1 {
                return emit!(p, "float2(0.0f)");
            }
            emit!(p, "float2(", texture, ".calculate_clamped_lod(", at.sampler, ", ", at.coordinate, "), ");
            emit!(p, texture, ".calculate_unclamped_lod(", at.sampler, ", ", at.coordinate, ')');
        }
        _ => {
            emit!(p, texture, ".read(");
            address(p, at, image);
            unsigned(p, at.sample);
            unsigned(p, if has_levels(image) { at.level } else { Value::NONE });
        }
    }
    emit!(p, ')');
}

/// Whether its functions take a level. A 1D texture has only one.
fn has_levels(image: Image) -> bool {
    !image.multisampled && !matches!(image.dimension, Dimension::D1 | Dimension::Buffer)
}

fn unsigned(p: &mut Printer, value: Value) {
    if value.is_some() {
        p.separate();
        p.converted(value, Scalar::U32);
    }
}

fn address(p: &mut Printer, at: ImageOperands, image: Image) {
    if image.dimension == Dimension::Cube {
        let position = (at.coordinate, Level::Postfix);
        p.separate();
        emit!(p, "uint2(", position, ".xy), uint(", position, ".z)");
        if image.arrayed {
            emit!(
                p,
                " % 6u, uint(",
                position,
                ".z) / 6u + uint(",
                at.layer.present().unwrap_or(Value::literal(0)),
                ')'
            );
        }
        return;
    }
    unsigned(p, at.coordinate);
    unsigned(p, at.layer);
}

pub(super) fn store(p: &mut Printer, it: Node) {
    let (at, image) = (ImageOperands::from_operands(it.operands), p.image_of(it.operands[0]));
    p.line();
    emit!(p, (at.image, Level::Postfix), ".write(", at.texel);
    address(p, at, image);
    emit!(p, ");\n");
    // Without a fence, an invocation need not see what it has written itself.
    if matches!(image.class, ImageClass::Storage(_, Access::ReadWrite)) {
        p.line();
        emit!(p, (at.image, Level::Postfix), ".fence();\n");
    }
}

pub(super) fn atomic(p: &mut Printer, it: Node, name: &str) {
    require(p, V3_1, V3_1, "atomic operations on textures");
    let mut pointer = it.operands[0];
    while let Some((_, &[inner])) = p.code.definition(pointer) {
        pointer = inner;
    }
    let at = ImageOperands::from_operands(p.code.definition(pointer).map_or(&[], |(_, operands)| operands));
    let (image, value) = (p.image_of(at.image), it.operands.get(2).copied());
    let texel = Type::vector(image.scalar, 4);
    if it.op == Op::AtomicCompareExchange {
        let function = p.helper("compare_exchange_texel", [Type::VOID; 2], |p, name| {
            emit!(p, "template <typename I, typename T, typename... C>\nT ", name, "(I image, T expected, T value, C... place) {\n");
            emit!(p, "    vec<T, 4> old = vec<T, 4>(expected);\n");
            emit!(p, "    while (!image.atomic_compare_exchange_weak(place..., &old, vec<T, 4>(value)) && old.x == expected) {}\n");
            emit!(p, "    return old.x;\n}\n");
        });
        emit!(p, function, '(', at.image, ", ", it.operands[3], ", ", value);
        address(p, at, image);
        return emit!(p, ')');
    }
    emit!(p, (at.image, Level::Postfix), ".atomic_", name, '(');
    address(p, at, image);
    value.into_iter().for_each(|value| emit!(p, ", ", texel, '(', value, ')'));
    emit!(p, ')', (it.ty != Type::VOID && image.scalar.bytes() == 4).then_some(".x"));
}

fn open(p: &mut Printer, verb: &str, at: ImageOperands) {
    emit!(
        p,
        (at.image, Level::Postfix),
        '.',
        verb,
        at.reference.present().map(|_| "_compare"),
        '(',
        at.sampler,
        ", ",
        at.coordinate
    );
    // The layer is unsigned, and one below zero must become the first.
    match p.type_of(at.layer).scalar() {
        Some(scalar) if scalar.is_float() => emit!(p, ", uint(max(rint(", at.layer, "), 0.0f))"),
        Some(scalar) if scalar.is_signed() && p.module.integer(at.layer).is_none_or(|layer| layer < 0) => {
            emit!(p, ", uint(max(", at.layer, ", 0))");
        }
        _ => unsigned(p, at.layer),
    }
    p.then(at.reference);
}

fn sample(p: &mut Printer, at: ImageOperands, image: Image) {
    open(p, "sample", at);
    if image.dimension == Dimension::D1 {
        return if at.offset.is_some() {
            p.lacks("texel offset in a 1D texture")
        };
    }
    if at.reference.is_some() && (at.bias.is_some() || at.ddx.is_some() || at.level.is_some() && !p.is_zero(at.level)) {
        require(p, V2_3, V2_1, "depth comparison at this level");
    }
    if at.ddx.is_some() {
        let shape = if image.dimension == Dimension::Cube {
            "cube"
        } else if image.dimension == Dimension::D3 {
            "3d"
        } else {
            "2d"
        };
        emit!(p, ", gradient", shape, '(', at.ddx, ", ", at.ddy, ')');
    }
    for (option, value) in [("level", at.level), ("bias", at.bias), ("min_lod_clamp", at.min_level)] {
        if value.is_some() {
            emit!(p, ", ", option, '(', value, ')');
        }
    }
    if at.min_level.is_some() {
        require(p, V2_2, V2_2, "least level in sampling");
    }
    p.then(at.offset);
}

fn gather(p: &mut Printer, at: ImageOperands, image: Image) {
    open(p, "gather", at);
    p.then(at.offset);
    if let (ImageClass::Sampled | ImageClass::External, Some(component @ 1..4)) =
        (image.class, p.module.integer(at.component))
    {
        let needs_offset = !at.offset.is_some() && image.dimension != Dimension::Cube;
        emit!(p, needs_offset.then_some(", int2(0)"), ", component::", ['x', 'y', 'z', 'w'][component as usize]);
    }
}

fn size(p: &mut Printer, it: Node, image: Image) {
    let level = it.operands.get(1).copied().filter(|_| has_levels(image)).unwrap_or_default();
    emit!(p, it.ty, '(');
    p.list(&["width", "height", "depth"][..it.ty.rows() as usize], |p, &extent| {
        emit!(p, (it.operands[0], Level::Postfix), ".get_", extent, '(');
        unsigned(p, level);
        emit!(p, ')');
    });
    emit!(p, ')');
}
