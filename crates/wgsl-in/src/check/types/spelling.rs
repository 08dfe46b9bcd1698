//! Types in WGSL's words, for diagnostics and dumps.

use polyshade_ir::{Access, Dimension, Image, ImageClass, Length, Module, SamplerKind, Scalar, Space, Type, TypeKind};

pub fn spell(module: &Module, ty: Type) -> String {
    let of = |ty| spell(module, ty);
    match module.types.kind(ty) {
        TypeKind::Scalar(scalar) => scalar_name(scalar).to_owned(),
        TypeKind::Vector(scalar, size) => format!("vec{size}<{}>", scalar_name(scalar)),
        TypeKind::Matrix(scalar, columns, rows) => format!("mat{columns}x{rows}<{}>", scalar_name(scalar)),
        TypeKind::Atomic(scalar) => format!("atomic<{}>", scalar_name(scalar)),
        TypeKind::Array(element, length) | TypeKind::BufferArray(element, length) => {
            let is_binding = matches!(module.types.kind(ty), TypeKind::BufferArray(..))
                || matches!(module.types.kind(element), TypeKind::Image(_) | TypeKind::Sampler(_));
            let length = spell_length(length).map(|length| format!(", {length}")).unwrap_or_default();
            format!("{}array<{}{length}>", if is_binding { "binding_" } else { "" }, of(element))
        }
        TypeKind::Bytes(length) => spell_length(length).map_or("buffer".into(), |size| format!("buffer<{size}>")),
        TypeKind::Struct(id) => module.names[module.types.structs[id].name].to_owned(),
        TypeKind::Pointer(pointer) if pointer.space == Space::Storage => {
            format!("ptr<storage, {}, {}>", of(pointer.pointee), access_name(pointer.access))
        }
        TypeKind::Pointer(pointer) => format!("ptr<{}, {}>", space_name(pointer.space), of(pointer.pointee)),
        TypeKind::Image(image) | TypeKind::Combined(image) => spell_image(image),
        TypeKind::Sampler(SamplerKind::Filtering) => "sampler".into(),
        TypeKind::Sampler(SamplerKind::Comparison) => "sampler_comparison".into(),
        TypeKind::AccelerationStructure => "acceleration_structure".into(),
        TypeKind::RayQuery => "ray_query".into(),
        TypeKind::Void | TypeKind::Error | TypeKind::Raw(_) => "no type".into(),
    }
}

fn spell_length(length: Length) -> Option<String> {
    match length {
        Length::Fixed(count) => Some(count.to_string()),
        Length::Deferred(_) => Some("(override)".into()),
        Length::Runtime => None,
    }
}

fn spell_image(image: Image) -> String {
    let samples = if image.multisampled { "multisampled_" } else { "" };
    let dimension = match image.dimension {
        Dimension::D1 => "1d",
        Dimension::D3 => "3d",
        Dimension::Cube => "cube",
        _ => "2d",
    };
    let shape = format!("{samples}{dimension}{}", if image.arrayed { "_array" } else { "" });
    match image.class {
        ImageClass::Sampled => format!("texture_{shape}<{}>", image.scalar.name()),
        ImageClass::Depth => format!("texture_depth_{shape}"),
        ImageClass::External => "texture_external".into(),
        ImageClass::Storage(format, access) => {
            format!("texture_storage_{shape}<{}, {}>", format.name(), access_name(access))
        }
    }
}

fn scalar_name(scalar: Scalar) -> &'static str {
    match scalar {
        Scalar::AbstractInt => "abstract-int",
        Scalar::AbstractFloat => "abstract-float",
        _ => scalar.name(),
    }
}

pub fn space_name(space: Space) -> &'static str {
    match space {
        Space::Function => "function",
        Space::Private => "private",
        Space::Workgroup => "workgroup",
        Space::Uniform => "uniform",
        Space::Storage => "storage",
        Space::Immediate => "immediate",
        _ => "handle",
    }
}

fn access_name(access: Access) -> &'static str {
    match access {
        Access::Read => "read",
        Access::Write => "write",
        Access::ReadWrite => "read_write",
    }
}
