//! Stores to buffers that leave padding untouched. A driver may write a composite as one block of bytes.

use polyshade_ir::{Builder, Layout, LayoutKind, Module, Type, Value};

use super::{Memory, safe_access, size_of};

/// Whether some bytes within the size of the value belong to none of its scalars.
pub(crate) fn has_padding(module: &Module, ty: Type, layout: Layout) -> bool {
    match *module.layouts.kind(layout) {
        LayoutKind::None | LayoutKind::Column { .. } => false,
        LayoutKind::Matrix { stride, row_major } => {
            let together = if row_major { ty.columns() } else { ty.rows() };
            stride != together * size_of(module, ty.component(), Layout::NONE)
        }
        LayoutKind::Array { stride, element } => module.types.part(ty, 0).is_some_and(|element_type| {
            stride != size_of(module, element_type, element) || has_padding(module, element_type, element)
        }),
        LayoutKind::Struct { size, ref members } => {
            let members = || module.types.members(ty).iter().zip(members).map(|(member, at)| (member.ty, at.layout));
            members().map(|(ty, layout)| u64::from(size_of(module, ty, layout))).sum::<u64>() != u64::from(size)
                || members().any(|(ty, layout)| has_padding(module, ty, layout))
        }
    }
}

/// Stores `value` in the largest parts that have no padding.
pub(crate) fn store(builder: &mut Builder, pointer: Value, value: Value) {
    super::store(&mut Unpadded, builder, pointer, value);
}

struct Unpadded;

impl Memory for Unpadded {
    type Place = Value;

    fn part(&mut self, builder: &mut Builder, pointer: Value, index: Value) -> Value {
        safe_access(builder, pointer, index)
    }

    fn load(&mut self, builder: &mut Builder, pointer: Value) -> Option<Value> {
        Some(builder.load(pointer))
    }

    fn store(&mut self, builder: &mut Builder, pointer: Value, value: Value) -> bool {
        let target = builder.pointer_of(pointer);
        let is_solid = !has_padding(builder.module, target.pointee, target.layout);
        if is_solid {
            builder.store(pointer, value);
        }
        is_solid
    }
}
