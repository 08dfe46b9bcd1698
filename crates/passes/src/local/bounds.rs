//! Keeps indices and buffer views within bounds.

use polyshade_ir::{Code, Flags, Length, Module, Op, Scalar, Source, Type, TypeKind, Value};
use smallvec::SmallVec;

use super::Expander;
use crate::memory::size_of;

/// The type that the first index of an `Access` or `Index` goes into.
#[inline]
fn indexed_type(module: &Module, code: &Code, base: Value) -> Type {
    let ty = module.type_of(code, base);
    module.types.as_pointer(ty).map_or(ty, |pointer| pointer.pointee)
}

/// Whether every index among the `operands` of an `Access` or `Index` is provably in range.
#[inline]
pub(super) fn is_in_range(module: &Module, code: &Code, operands: &[Value]) -> bool {
    let mut ty = indexed_type(module, code, operands[0]);
    operands[1..].iter().all(|&index| {
        let Some(greatest) = greatest(module, code, index) else { return false };
        // A runtime-sized array has at least one element.
        let fits = greatest < module.types.part_count(ty).unwrap_or(1);
        ty = module.types.part(ty, greatest as usize).unwrap_or(ty);
        fits
    })
}

/// A bound on `index`, if it is certainly not negative.
#[inline]
fn greatest(module: &Module, code: &Code, index: Value) -> Option<u32> {
    let number = |value| u32::try_from(module.integer(value)?).ok();
    let Some((instruction, operands)) = code.definition(index) else { return number(index) };
    match instruction.op {
        Op::Copy => number(operands[0]),
        Op::And => number(operands[1]),
        Op::Min if instruction.ty == Type::U32 => number(operands[1]),
        Op::Rem | Op::RemTotal if instruction.ty == Type::U32 => number(operands[1])?.checked_sub(1),
        _ => None,
    }
}

pub(super) fn clamp_indices(x: &mut Expander, source: Source) -> Value {
    let mut operands = SmallVec::<[Value; 8]>::from_slice(source.operands);
    let mut ty = indexed_type(x.module, &x.draft.code, operands[0]);
    for at in 1..operands.len() {
        let index = operands[at];
        let bound = greatest(x.module, &x.draft.code, index);
        let count = x.module.types.part_count(ty);
        if bound.is_none_or(|bound| bound >= count.unwrap_or(1)) {
            let last = match (count, x.kind(ty)) {
                (Some(count), _) => Some(x.u32(count - 1)),
                (
                    None,
                    TypeKind::Array(_, Length::Deferred(length)) | TypeKind::BufferArray(_, Length::Deferred(length)),
                ) => {
                    let length = x.convert(length, Scalar::U32);
                    Some(x.sub(length, 1))
                }
                (None, TypeKind::Array(..)) if x.pointer_of(operands[0]).space != polyshade_ir::Space::Handle => {
                    let array = if at == 1 { operands[0] } else { x.access(operands[0], &operands[1..at]) };
                    let length = x.emit(Op::ArrayLength, Type::U32, &[array]);
                    Some(x.sub(length, 1))
                }
                // No shader can ask how many descriptors are bound.
                _ => None,
            };
            operands[at] = last.map_or(index, |last| at_most(x, index, last));
        }
        ty = x.module.types.part(ty, bound.unwrap_or(0) as usize).unwrap_or(ty);
    }
    let value = x.emit(source.op, source.ty, &operands);
    x.flag(value, source.flags | Flags::SAFE)
}

/// The integer scalar or vector `index`, read as unsigned, or `last` if that is less.
pub(super) fn at_most(x: &mut Expander, index: Value, last: Value) -> Value {
    let unsigned = x.cast(index, Scalar::U32);
    if let (Some(index), Some(last)) = (x.module.integer(unsigned), x.module.integer(last)) {
        return x.integer(Type::U32, index.min(last));
    }
    let varies = x.draft.code.definition(index).map_or(Flags::empty(), |(at, _)| at.flags & Flags::NON_UNIFORM);
    let clamped = x.min(unsigned, last);
    x.flag(clamped, varies)
}

/// A view that does not fit becomes the least one at the start of its buffer.
pub(super) fn clamp_view(x: &mut Expander, source: Source) -> Value {
    let (bytes, offset) = (source.operands[0], source.operands[1]);
    let given_size = source.operands.get(2).and_then(|size| size.present());
    let view = x.module.types.as_pointer(source.ty).expect("a view is a pointer");
    let least = size_of(x.module, view.pointee, view.layout);
    let least = x.u32(least);
    let size = given_size.unwrap_or(least);
    let length = match x.kind(x.pointer_of(bytes).pointee) {
        TypeKind::Bytes(Length::Fixed(length)) => x.u32(length),
        TypeKind::Bytes(Length::Deferred(length)) => x.convert(length, Scalar::U32),
        _ => x.emit(Op::ArrayLength, Type::U32, &[bytes]),
    };
    let mut operands = [bytes, offset, given_size.unwrap_or_default()];
    let numbers = [offset, size, least, length].map(|value| x.module.integer(value));
    if !matches!(numbers, [Some(offset), Some(size), Some(least), Some(length)] if size >= least && offset + size <= length)
    {
        let taken = x.min(size, length);
        let room = x.sub(length, taken);
        let (starts_late, is_long) = (x.binary(Op::Greater, offset, room), x.binary(Op::Greater, size, length));
        let mut is_invalid = x.or(starts_late, is_long);
        if given_size.is_some() {
            let is_short = x.less(size, least);
            is_invalid = x.or(is_invalid, is_short);
            operands[2] = x.select(is_invalid, least, size);
        }
        operands[1] = x.choose(is_invalid, 0, offset);
    }
    let value = x.emit(Op::View, source.ty, &operands);
    x.flag(value, source.flags | Flags::SAFE)
}
