//! Sizes and strides that follow from a type and its layout.

use polyshade_ir::{Layout, LayoutKind, Length, Module, Type, TypeKind};

/// The bytes from the start of a value to the end of its last stride. A runtime-sized array counts as one element.
pub fn size_of(module: &Module, ty: Type, layout: Layout) -> u32 {
    let count = module.types.part_count(ty).unwrap_or(1);
    match (module.types.kind(ty), module.layouts.kind(layout)) {
        (_, &LayoutKind::Struct { size, .. }) => size,
        (_, &LayoutKind::Matrix { stride, row_major: true }) => stride.saturating_mul(ty.rows()),
        (TypeKind::Scalar(scalar) | TypeKind::Atomic(scalar), _) => scalar.bytes(),
        (TypeKind::Bytes(Length::Fixed(size)), _) => size,
        (TypeKind::Pointer(_), _) => 8,
        _ => part_stride(module, ty, layout).saturating_mul(count),
    }
}

/// The distance between the components, columns or elements of a value.
pub fn part_stride(module: &Module, ty: Type, layout: Layout) -> u32 {
    let scalar_bytes = ty.scalar().map_or(0, |scalar| scalar.bytes());
    match *module.layouts.kind(layout) {
        LayoutKind::Column { stride }
        | LayoutKind::Array { stride, .. }
        | LayoutKind::Matrix { stride, row_major: false } => stride,
        _ => scalar_bytes,
    }
}
