//! WGSL's types, literals and declarations.

use polyshade_ir::{
    Access, Dimension, GlobalId, Image, ImageClass, Length, Pointer, SamplerKind, Scalar, Space, TexelFormat, Type,
    TypeKind,
};

use super::Printer;
use crate::print::{Field, emit};

/// The name of `scalar`, and the suffix of its literals.
#[inline]
fn scalar(p: &mut Printer, scalar: Scalar) -> (&'static str, char) {
    match scalar {
        Scalar::F32 => ("f32", 'f'),
        Scalar::I32 => ("i32", 'i'),
        Scalar::U32 => ("u32", 'u'),
        Scalar::Bool => ("bool", ' '),
        Scalar::F16 => {
            p.direct("enable f16");
            ("f16", 'h')
        }
        _ => {
            p.lacks(format_args!("type `{}`", scalar.name()));
            ("", ' ')
        }
    }
}

#[inline]
pub(super) fn literal(p: &mut Printer, of: Scalar, lane: u64) {
    match of {
        Scalar::Bool => return emit!(p, if lane == 0 { "false" } else { "true" }),
        Scalar::F32 if lane == f32::MAX.to_bits().into() => emit!(p, "0x1.fffffep127"),
        _ if of.is_float() && !of.float(lane).is_finite() => p.lacks("constant that is not finite"),
        _ if of.is_float() => p.float(of, lane),
        _ => emit!(p, lane),
    }
    emit!(p, scalar(p, of).1);
}

pub(super) fn ty(p: &mut Printer, ty: Type) {
    match p.module.types.kind(ty) {
        TypeKind::Scalar(of) => emit!(p, scalar(p, of).0),
        TypeKind::Vector(Scalar::Bool, size) => emit!(p, "vec", size, "<bool>"),
        TypeKind::Vector(of, size) => emit!(p, "vec", size, scalar(p, of).1),
        TypeKind::Matrix(of, columns, rows) => emit!(p, "mat", columns, 'x', rows, scalar(p, of).1),
        TypeKind::Atomic(of @ (Scalar::I32 | Scalar::U32)) => emit!(p, "atomic<", of.name(), '>'),
        TypeKind::Atomic(of) => p.lacks(format_args!("atomic operations on `{}`", of.name())),
        TypeKind::Array(..) if p.is_handle(ty) => p.lacks("arrays of textures or samplers"),
        TypeKind::Array(element, Length::Fixed(count)) => emit!(p, "array<", element, ", ", count, '>'),
        TypeKind::Array(element, _) => emit!(p, "array<", element, '>'),
        TypeKind::Struct(id) => emit!(p, p.struct_label(id, ty)),
        TypeKind::Image(image) => texture(p, image),
        TypeKind::Sampler(SamplerKind::Filtering) => emit!(p, "sampler"),
        TypeKind::Sampler(SamplerKind::Comparison) => emit!(p, "sampler_comparison"),
        TypeKind::BufferArray(..) => p.lacks("arrays of buffers"),
        TypeKind::Pointer(_) => p.lacks("pointers in memory, nor buffer addresses"),
        _ => p.lacks("type for this"),
    }
}

fn texture(p: &mut Printer, image: Image) {
    let is_storage = matches!(image.class, ImageClass::Storage(..));
    let shape = match (image.dimension, image.arrayed, image.multisampled) {
        (Dimension::D1, false, false) if image.class != ImageClass::Depth => "1d",
        (Dimension::D2, false, false) => "2d",
        (Dimension::D2, true, false) => "2d_array",
        (Dimension::D2, false, true) if !is_storage => "multisampled_2d",
        (Dimension::D3, false, false) if image.class != ImageClass::Depth => "3d",
        (Dimension::Cube, false, false) if !is_storage => "cube",
        (Dimension::Cube, true, false) if !is_storage => "cube_array",
        (Dimension::Buffer, ..) => return p.lacks("texel buffers"),
        _ => return p.lacks("texture of this shape"),
    };
    if image.scalar.bytes() != 4 {
        return p.lacks(format_args!("texture of `{}`", image.scalar.name()));
    }
    match image.class {
        ImageClass::Sampled => emit!(p, "texture_", shape, '<', image.scalar.name(), '>'),
        ImageClass::Depth => emit!(p, "texture_depth_", shape),
        ImageClass::External => emit!(p, "texture_external"),
        ImageClass::Storage(format, _) if format == TexelFormat::Unknown || format.scalar() != image.scalar => {
            p.fail(format!("the format `{}` does not hold `{}`", format.name(), image.scalar.name()));
        }
        ImageClass::Storage(format, access) => {
            let access = ["read", "write", "read_write"][access as usize];
            emit!(p, "texture_storage_", shape, '<', format.name(), ", ", access, '>');
        }
    }
}

pub(super) fn field(p: &mut Printer, Field { member, place, gap }: Field) {
    emit!(p, "    ");
    if let Some(gap) = gap {
        emit!(p, "@size(", gap.end - place.0, ") ");
    }
    match member {
        Some((member, label)) => emit!(p, label, ": ", member.ty, ",\n"),
        None if gap.is_some_and(|gap| gap.end < 4) => emit!(p, "_0_unused: ", Type::of(Scalar::F16), ",\n"),
        None => emit!(p, "_0_unused: u32,\n"),
    }
}

/// The address space of `pointer`, and its access mode with a comma where that must be said.
pub(super) fn space(p: &mut Printer, pointer: Pointer) -> (&'static str, &'static str) {
    match pointer.space {
        Space::Function => ("function", ""),
        Space::Private => ("private", ""),
        Space::Workgroup => ("workgroup", ""),
        Space::Immediate if p.options.wgsl_extensions => ("immediate", ""),
        Space::Uniform | Space::Immediate => ("uniform", ""),
        Space::Storage if pointer.access == Access::Read => ("storage", ", read"),
        Space::Storage => ("storage", ", read_write"),
        _ => {
            p.lacks("address space for this");
            ("", "")
        }
    }
}

pub(super) fn global(p: &mut Printer, id: GlobalId) {
    let (global, pointer) = (&p.module.globals[id], p.module.pointer_of(id));
    if matches!(pointer.space, Space::Input | Space::Output) {
        return;
    }
    if global.attributes.qualifiers.contains(polyshade_ir::Qualifiers::RASTERIZER_ORDERED) {
        p.lacks("resources that fragments access in order");
    }
    if let Some(binding) = global.binding {
        emit!(p, "@group(", binding.set, ") @binding(", binding.binding, ") ");
    }
    emit!(p, "var");
    if pointer.space != Space::Handle {
        let (space, access) = space(p, pointer);
        emit!(p, '<', space, access, '>');
    }
    emit!(p, ' ', p.global_label(id), ": ", pointer.pointee);
    if pointer.space == Space::Private && !p.is_zero(global.initializer) {
        p.initializer(global.initializer);
    }
    emit!(p, ";\n");
}
