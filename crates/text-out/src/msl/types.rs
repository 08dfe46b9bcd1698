//! MSL's types, literals and references.

use polyshade_ir::{
    Access, Dimension, Image, ImageClass, Layout, LayoutKind, Length, Pointer, Scalar, Space, Type, TypeKind,
};

use super::{Printer, require};
use crate::MslVersion;
use crate::print::{Field, emit};

#[inline]
fn scalar(p: &mut Printer, scalar: Scalar) -> &'static str {
    match scalar {
        Scalar::F64 => p.lacks("type `double`"),
        Scalar::I64 | Scalar::U64 => require(p, MslVersion::V2_3, MslVersion::V2_3, "64-bit integers"),
        _ => {}
    }
    ["bool", "char", "short", "int", "long", "", "uchar", "ushort", "uint", "ulong", "half", "float", "", ""]
        [scalar as usize]
}

#[inline]
pub(super) fn literal(p: &mut Printer, of: Scalar, lane: u64) {
    let name = scalar(p, of);
    match of {
        Scalar::Bool => emit!(p, if lane == 0 { "false" } else { "true" }),
        Scalar::I32 => emit!(p, lane),
        Scalar::U32 => emit!(p, lane, 'u'),
        Scalar::I64 => emit!(p, lane, 'l'),
        Scalar::U64 => emit!(p, lane, "ul"),
        _ if !of.is_float() => emit!(p, name, '(', lane, ')'),
        _ if of.float(lane).is_finite() => {
            p.float(of, lane);
            emit!(p, if of == Scalar::F16 { 'h' } else { 'f' });
        }
        _ => emit!(p, name, if of.float(lane).is_nan() { "(NAN)" } else { "(INFINITY)" }),
    }
}

fn element_layout(p: &Printer, layout: Layout) -> Layout {
    if let LayoutKind::Array { element, .. } = *p.module.layouts.kind(layout) { element } else { Layout::NONE }
}

/// `ty`, whose vectors are packed where `layout` says so.
pub(super) fn ty(p: &mut Printer, ty: Type, layout: Layout) {
    match p.module.types.kind(p.plain(ty)) {
        TypeKind::Void => emit!(p, "void"),
        TypeKind::Scalar(of) | TypeKind::Atomic(of) => emit!(p, scalar(p, of)),
        TypeKind::Vector(of, size) => emit!(p, (layout != Layout::NONE).then_some("packed_"), scalar(p, of), size),
        TypeKind::Matrix(of, columns, rows) => emit!(p, scalar(p, of), columns, 'x', rows),
        TypeKind::Array(element, Length::Fixed(count)) if p.is_handle(ty) => {
            emit!(p, "array<", element, ", ", count, '>')
        }
        TypeKind::Array(element, Length::Fixed(count)) => {
            let template = p.helper("Array", [Type::VOID; 2], |p, name| {
                emit!(p, "template <typename T, size_t N>\nstruct ", name, " {\n    T at[N];\n};\n");
            });
            emit!(p, template, '<');
            self::ty(p, element, element_layout(p, layout));
            emit!(p, ", ", count, '>');
        }
        TypeKind::Array(..) | TypeKind::BufferArray(..) => p.lacks("arrays of resources without a size"),
        TypeKind::Struct(id) => emit!(p, p.struct_label(id, ty)),
        TypeKind::Image(image) => texture(p, image),
        TypeKind::Sampler(_) => emit!(p, "sampler"),
        _ => p.lacks("type for this"),
    }
}

fn texture(p: &mut Printer, image: Image) {
    let is_depth = image.class == ImageClass::Depth;
    let shape = match image.dimension {
        Dimension::D1 if !is_depth => "1d",
        Dimension::D2 if image.multisampled => "2d_ms",
        Dimension::D2 => "2d",
        Dimension::D3 if !is_depth => "3d",
        Dimension::Cube => "cube",
        Dimension::Buffer => "_buffer",
        _ => return p.lacks("texture of this shape"),
    };
    emit!(
        p,
        if is_depth { "depth" } else { "texture" },
        shape,
        image.arrayed.then_some("_array"),
        '<',
        scalar(p, image.scalar)
    );
    if let ImageClass::Storage(_, access) = image.class {
        if image.multisampled && access != Access::Read {
            p.lacks("multisampled textures that can be written");
        }
        emit!(p, ", access::", ["read", "write", "read_write"][access as usize]);
    }
    emit!(p, '>');
}

pub(super) fn field(p: &mut Printer, Field { member, place: (_, layout), gap }: Field) {
    if let Some((member, label)) = member {
        emit!(p, "    ");
        if let TypeKind::Array(element, Length::Runtime) = p.module.types.kind(member.ty) {
            ty(p, element, element_layout(p, layout));
            emit!(p, ' ', label, "[1];\n");
        } else {
            ty(p, member.ty, layout);
            emit!(p, ' ', label, ";\n");
        }
    }
    if let Some(gap) = gap {
        emit!(p, "    char _", gap.start, "_unused[", gap.end - gap.start, "];\n");
    }
}

pub(super) fn space(p: &mut Printer, pointer: Pointer) -> &'static str {
    match pointer.space {
        Space::Function | Space::Private | Space::Input | Space::Output => "thread ",
        Space::Workgroup => "threadgroup ",
        Space::Uniform | Space::Immediate => "constant ",
        Space::Storage if pointer.access == Access::Read => "const device ",
        Space::Storage | Space::Physical => "device ",
        _ => {
            p.lacks("address space for this");
            ""
        }
    }
}

/// The type of a parameter for what `pointer` points to: a reference unless it `must_point`, or a handle.
/// A runtime-sized array is a pointer to its first element, and an array of buffers is one of such pointers.
pub(super) fn reference(p: &mut Printer, pointer: Pointer, must_point: bool) {
    match p.module.types.kind(pointer.pointee) {
        _ if pointer.space == Space::Handle => emit!(p, pointer.pointee),
        TypeKind::BufferArray(buffer, Length::Fixed(count)) => {
            emit!(p, "array<");
            reference(p, Pointer { pointee: buffer, ..pointer }, true);
            emit!(p, ", ", count, '>');
        }
        TypeKind::Array(element, Length::Runtime) => {
            emit!(p, space(p, pointer));
            ty(p, element, element_layout(p, pointer.layout));
            emit!(p, '*');
        }
        _ => {
            emit!(p, space(p, pointer));
            ty(p, pointer.pointee, pointer.layout);
            emit!(p, if must_point { '*' } else { '&' });
        }
    }
}

/// Whether a parameter for a `pointee` is a pointer in any case.
pub(super) fn is_pointed_to(p: &Printer, pointee: Type) -> bool {
    matches!(p.module.types.kind(pointee), TypeKind::Array(_, Length::Runtime))
}
