//! Texel offsets for targets that have only some.

use polyshade_ir::{Builder, Code, Dimension, Image, ImageOperands, Module, Op, Scalar, Type, Value};

/// Which texel offsets a target has.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Offsets {
    /// All.
    All,
    /// One for sampling or gathering.
    Sampling,
    /// Such a one, if it is a constant from -8 to 7.
    SmallConstants,
}

impl Offsets {
    /// Whether the target lacks the offset of `it`.
    pub(super) fn lack(self, module: &Module, code: &Code, op: Op, it: ImageOperands) -> bool {
        if self == Self::All || !it.offset.is_some() {
            return false;
        }
        let lanes = it.offset.as_constant().map_or(&[][..], |constant| module.constants.lanes(constant));
        let is_small = !lanes.is_empty() && lanes.iter().all(|&lane| (-8..8).contains(&(lane as i32)));
        op == Op::ImageLoad
            || !module.type_of(code, it.offset).is_numeric()
            || self == Self::SmallConstants && !is_small
    }

    /// Appends `op` on `image`, with an offset that the target lacks moved into the coordinate. That is exact only
    /// where the level is known, so any other is left for the printer to refuse.
    pub(super) fn apply(self, builder: &mut Builder, op: Op, ty: Type, mut it: ImageOperands, image: Image) -> Value {
        if !self.lack(builder.module, &builder.draft.code, op, it) {
            return builder.image(op, ty, it);
        }
        if !builder.type_of(it.offset).is_numeric() {
            // The last component of a gather is the texel at the offset itself.
            let texels = [0, 1, 2, 3].map(|index| {
                let offset = builder.extract(it.offset, index);
                let texels = self.apply(builder, op, ty, ImageOperands { offset, ..it }, image);
                builder.extract(texels, 3)
            });
            return builder.emit(Op::Construct, ty, &texels);
        }
        let is_at_base = it.level.as_constant().is_some_and(|level| builder.module.constants.is_zero(level));
        if op != Op::Sample || is_at_base {
            let scalar = builder.type_of(it.coordinate).scalar().unwrap_or(Scalar::I32);
            let mut shift = builder.convert(std::mem::take(&mut it.offset), scalar);
            if op != Op::ImageLoad && image.dimension != Dimension::Rectangle {
                let size =
                    builder.emit(Op::ImageSize, Type::vector(Scalar::U32, image.dimension.extents()), &[it.image]);
                let size = builder.convert(size, scalar);
                shift = builder.op(Op::Div, &[shift, size]);
            }
            it.coordinate = builder.op(Op::Add, &[it.coordinate, shift]);
        }
        builder.image(op, ty, it)
    }
}
