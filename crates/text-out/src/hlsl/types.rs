//! HLSL's types, literals and declarations.

use polyshade_ir::{
    Access, Dimension, GlobalId, Image, ImageClass, Qualifiers, SamplerKind, Scalar, Space, Type, TypeKind,
};
use polyshade_passes::bindings::{Kind, Numbering};

use super::{Hlsl, Printer, require};
use crate::ShaderModel;
use crate::print::{Dialect, Interlock, Label, emit};

#[inline]
fn scalar(p: &mut Printer, scalar: Scalar) -> &'static str {
    let (name, model) = match scalar {
        Scalar::F32 => return "float",
        Scalar::I32 => return "int",
        Scalar::U32 => return "uint",
        Scalar::Bool => return "bool",
        Scalar::F64 => return "double",
        Scalar::F16 => ("float16_t", ShaderModel::V6_2),
        Scalar::I16 => ("int16_t", ShaderModel::V6_2),
        Scalar::U16 => ("uint16_t", ShaderModel::V6_2),
        Scalar::I64 => ("int64_t", ShaderModel::V6_0),
        Scalar::U64 => ("uint64_t", ShaderModel::V6_0),
        _ => {
            p.lacks(format_args!("type `{}`", scalar.name()));
            return "";
        }
    };
    require(p, model, name);
    name
}

#[inline]
pub(super) fn literal(p: &mut Printer, of: Scalar, lane: u64) {
    match of {
        Scalar::Bool => emit!(p, if lane == 0 { "false" } else { "true" }),
        Scalar::I32 => emit!(p, lane),
        Scalar::U32 => emit!(p, lane, 'u'),
        _ if of.is_float() && of.float(lane).is_finite() => {
            scalar(p, of);
            p.float(of, lane);
            emit!(p, ['h', 'f', 'L'][of.bytes().ilog2() as usize - 1]);
        }
        Scalar::F16 => emit!(p, "asfloat16(uint16_t(", lane, "))"),
        Scalar::F32 => emit!(p, format!("asfloat({lane:#x}u)")),
        Scalar::F64 => emit!(p, format!("asdouble({:#x}u, {:#x}u)", lane as u32, lane >> 32)),
        _ => emit!(p, scalar(p, of), '(', lane, (lane >> 31 != 0).then_some("ull"), ')'),
    }
}

pub(super) fn ty(p: &mut Printer, ty: Type) {
    match p.module.types.kind(ty) {
        TypeKind::Void => emit!(p, "void"),
        TypeKind::Scalar(of) | TypeKind::Atomic(of) => emit!(p, scalar(p, of)),
        TypeKind::Vector(of, size) => emit!(p, scalar(p, of), size),
        TypeKind::Matrix(of, columns, rows) => emit!(p, scalar(p, of), columns, 'x', rows),
        // Only a name can stand for an array in a cast or as a result.
        TypeKind::Array(..) => {
            let name = p.helper("Array", [ty; 2], |p, name| {
                emit!(p, "typedef ");
                Hlsl.declarator(p, ty, name);
                emit!(p, ";\n");
            });
            emit!(p, name);
        }
        TypeKind::Struct(id) => emit!(p, p.struct_label(id, ty)),
        TypeKind::Image(image) => texture(p, image, false),
        TypeKind::Sampler(SamplerKind::Filtering) => emit!(p, "SamplerState"),
        TypeKind::Sampler(SamplerKind::Comparison) => emit!(p, "SamplerComparisonState"),
        TypeKind::Pointer(_) => p.lacks("pointers in memory, nor buffer addresses"),
        _ => p.lacks("type for this"),
    }
}

/// The type of one texel as the texture is declared. Atomic operations need a scalar.
pub(super) fn texel(image: Image) -> Type {
    let is_scalar = match image.class {
        ImageClass::Storage(format, _) => format.channels() == 1,
        class => class == ImageClass::Depth,
    };
    Type::vector(image.scalar, if is_scalar { 1 } else { 4 })
}

fn texture(p: &mut Printer, image: Image, is_ordered: bool) {
    let format = if let ImageClass::Storage(format, _) = image.class { Some(format) } else { None };
    let shape = match image.dimension {
        Dimension::D1 => "Texture1D",
        Dimension::D2 if image.multisampled => "Texture2DMS",
        Dimension::D2 => "Texture2D",
        Dimension::D3 => "Texture3D",
        Dimension::Cube if format.is_none() => "TextureCube",
        Dimension::Cube => {
            if image.arrayed {
                "Texture2D"
            } else {
                "Texture2DArray"
            }
        }
        Dimension::Buffer => "Buffer",
        _ => return p.lacks("texture of this shape"),
    };
    if format.is_some() && image.multisampled {
        require(p, ShaderModel::V6_7, "multisampled storage textures");
    }
    let range =
        ["unorm", "snorm"].into_iter().find(|range| format.is_some_and(|format| format.name().ends_with(range)));
    let kind = format.map(|_| if is_ordered { "RasterizerOrdered" } else { "RW" });
    emit!(p, kind, shape, image.arrayed.then_some("Array"), '<', range, range.map(|_| ' '), texel(image), '>');
}

/// A declarator for something that may lie in a constant buffer.
pub(super) fn stored(p: &mut Printer, ty: Type, label: Label) {
    emit!(p, p.module.types.innermost(ty).is_matrix().then_some("row_major "));
    Hlsl.declarator(p, ty, label);
}

/// The type of a storage buffer.
pub(super) fn byte_buffer(access: Access, is_ordered: bool) -> &'static str {
    match access {
        Access::Read => "ByteAddressBuffer",
        _ if is_ordered => "RasterizerOrderedByteAddressBuffer",
        _ => "RWByteAddressBuffer",
    }
}

pub(super) fn is_ordered(p: &Printer, id: GlobalId) -> bool {
    p.module.globals[id].attributes.qualifiers.contains(Qualifiers::RASTERIZER_ORDERED) || Interlock::is_used(p.module)
}

pub(super) fn global(p: &mut Printer, id: GlobalId) {
    let (global, pointer, label) = (&p.module.globals[id], p.module.pointer_of(id), p.global_label(id));
    let (ty, innermost) = (pointer.pointee, p.module.types.innermost(pointer.pointee));
    let Some((kind, _)) = Kind::of(p.module, id) else {
        match pointer.space {
            Space::Input | Space::Output => return,
            Space::Private => emit!(p, "static "),
            Space::Workgroup => emit!(p, "groupshared "),
            _ => p.lacks("address space for this"),
        }
        Hlsl.declarator(p, ty, label);
        if pointer.space == Space::Private && !p.is_zero(global.initializer) {
            p.initializer(global.initializer);
        }
        return emit!(p, ";\n");
    };
    let register = |p: &mut Printer| {
        if let Some(slot) = global.binding {
            emit!(p, " : register(", Numbering::Direct3d.table(kind), slot.binding, ", space", slot.set, ')');
        }
    };
    let is_ordered = is_ordered(p, id);
    let is_shared = global.attributes.qualifiers.intersects(Qualifiers::COHERENT | Qualifiers::VOLATILE);
    if is_shared && matches!(kind, Kind::StorageBuffer | Kind::StorageTexture) && !is_ordered {
        emit!(p, "globallycoherent ");
    }
    match (kind, p.module.types.kind(ty), p.module.types.kind(innermost)) {
        (Kind::UniformBuffer, TypeKind::BufferArray(buffer, _), _) => emit!(p, "ConstantBuffer<", buffer, '>'),
        (Kind::UniformBuffer, ..) => {
            emit!(p, "cbuffer ", p.struct_for(label, "buffer"));
            register(p);
            emit!(p, " { ");
            stored(p, ty, label);
            return emit!(p, "; };\n");
        }
        (Kind::ReadOnlyBuffer | Kind::StorageBuffer, ..) => emit!(p, byte_buffer(pointer.access, is_ordered)),
        (_, _, TypeKind::Image(image)) => texture(p, image, is_ordered),
        _ => emit!(p, innermost),
    }
    emit!(p, ' ', label);
    if ty != innermost {
        emit!(p, '[', p.module.types.part_count(ty), ']');
    }
    register(p);
    emit!(p, ";\n");
}
