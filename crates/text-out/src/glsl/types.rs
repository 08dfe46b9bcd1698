//! GLSL's types, literals and resources.

use polyshade_ir::{
    Access, Dimension, GlobalId, Image, ImageClass, Length, Pointer, Qualifiers, SamplerKind, Scalar, Space,
    TexelFormat, Type, TypeKind,
};

use super::{Glsl, NEVER, Printer, is_large, require, require_vulkan};
use crate::print::{Dialect, Level, emit};

/// The name of `scalar`, the prefix of its vectors and matrices, and the suffix of its literals.
#[inline]
fn scalar(p: &mut Printer, scalar: Scalar) -> [&'static str; 3] {
    let (words, extension) = match scalar {
        Scalar::F32 => return ["float", "", ""],
        Scalar::I32 => return ["int", "i", ""],
        Scalar::U32 => return ["uint", "u", "u"],
        Scalar::Bool => return ["bool", "b", ""],
        Scalar::F16 => (["float16_t", "f16", "hf"], "GL_EXT_shader_explicit_arithmetic_types_float16"),
        Scalar::I8 => (["int8_t", "i8", ""], "GL_EXT_shader_explicit_arithmetic_types_int8"),
        Scalar::U8 => (["uint8_t", "u8", ""], "GL_EXT_shader_explicit_arithmetic_types_int8"),
        Scalar::I16 => (["int16_t", "i16", "s"], "GL_EXT_shader_explicit_arithmetic_types_int16"),
        Scalar::U16 => (["uint16_t", "u16", "us"], "GL_EXT_shader_explicit_arithmetic_types_int16"),
        Scalar::I64 => (["int64_t", "i64", "l"], "GL_ARB_gpu_shader_int64"),
        Scalar::U64 => (["uint64_t", "u64", "ul"], "GL_ARB_gpu_shader_int64"),
        _ => {
            require(p, 400, NEVER, "type `double`");
            return ["double", "d", "lf"];
        }
    };
    require(p, 450, NEVER, words[0]);
    p.direct(extension);
    words
}

#[inline]
pub(super) fn literal(p: &mut Printer, of: Scalar, lane: u64) {
    let [name, _, suffix] = scalar(p, of);
    match of {
        Scalar::Bool => emit!(p, if lane == 0 { "false" } else { "true" }),
        Scalar::I8 | Scalar::U8 => emit!(p, name, '(', lane, ')'),
        _ if !of.is_float() => emit!(p, lane, suffix),
        _ if of.float(lane).is_finite() => {
            p.float(of, lane);
            emit!(p, suffix);
        }
        // No other spelling is a constant expression to every compiler.
        _ => emit!(p, '(', if of.float(lane).is_nan() { "0.0" } else { "1.0" }, suffix, " / 0.0", suffix, ')'),
    }
}

pub(super) fn ty(p: &mut Printer, ty: Type) {
    match p.module.types.kind(p.plain(ty)) {
        TypeKind::Void => emit!(p, "void"),
        TypeKind::Scalar(of) | TypeKind::Atomic(of) => emit!(p, scalar(p, of)[0]),
        TypeKind::Vector(of, size) => emit!(p, scalar(p, of)[1], "vec", size),
        TypeKind::Matrix(of, columns, rows) if columns == rows => emit!(p, scalar(p, of)[1], "mat", columns),
        TypeKind::Matrix(of, columns, rows) => emit!(p, scalar(p, of)[1], "mat", columns, 'x', rows),
        TypeKind::Array(..) => {
            emit!(p, p.module.types.innermost(ty));
            extents(p, ty);
        }
        TypeKind::Struct(id) => emit!(p, p.struct_label(id, ty)),
        TypeKind::Image(image) => texture(p, image, false),
        TypeKind::Combined(image) => texture(p, image, true),
        TypeKind::Sampler(SamplerKind::Filtering) => emit!(p, "sampler"),
        TypeKind::Sampler(SamplerKind::Comparison) => emit!(p, "samplerShadow"),
        _ => p.lacks("type for this"),
    }
}

pub(super) fn extents(p: &mut Printer, ty: Type) {
    if !ty.is_numeric() {
        let inner = p.module.types.part(ty, 0).filter(|_| matches!(p.module.types.kind(ty), TypeKind::Array(..)));
        if inner.is_some_and(|inner| matches!(p.module.types.kind(inner), TypeKind::Array(..))) {
            require(p, 430, 310, "arrays of arrays");
        }
        p.extents(ty);
    }
}

pub(super) fn texture(p: &mut Printer, image: Image, is_combined: bool) {
    let is_storage = matches!(image.class, ImageClass::Storage(..));
    match image.scalar {
        Scalar::F32 | Scalar::I32 | Scalar::U32 => {}
        Scalar::I64 | Scalar::U64 if is_storage => p.direct("GL_EXT_shader_image_int64"),
        other => p.lacks(format_args!("texture of `{}`", other.name())),
    }
    emit!(p, scalar(p, image.scalar)[1]);
    let (shape, desktop, es) = match (image.dimension, image.arrayed, image.multisampled) {
        (Dimension::Subpass, ..) => return emit!(p, "subpassInput", image.multisampled.then_some("MS")),
        (Dimension::D1, ..) => ("1D", 330, NEVER),
        (Dimension::D2, _, false) => ("2D", 330, 300),
        (Dimension::D2, arrayed, true) => ("2DMS", 330, if arrayed { 320 } else { 310 }),
        (Dimension::D3, ..) => ("3D", 330, 300),
        (Dimension::Cube, false, _) => ("Cube", 330, 300),
        (Dimension::Cube, true, _) => ("Cube", 400, 320),
        (Dimension::Rectangle, ..) => ("2DRect", 330, NEVER),
        (Dimension::Buffer, ..) => ("Buffer", 330, 320),
    };
    require(p, desktop, es, "texture of this shape");
    if is_storage {
        require(p, 420, 310, "storage textures");
    }
    let kind = if is_combined {
        "sampler"
    } else if is_storage {
        "image"
    } else {
        "texture"
    };
    let is_shadow = is_combined && image.class == ImageClass::Depth;
    emit!(p, kind, shape, image.arrayed.then_some("Array"), is_shadow.then_some("Shadow"));
}

pub(super) fn zero(p: &mut Printer, ty: Type) {
    let count = p.module.types.part_count(ty).unwrap_or(0);
    let is_array = p.module.types.as_struct(ty).is_none();
    if is_array && !p.is_constant && is_large(p.module, ty) {
        let function = p.helper("zeroes", [ty; 2], |p, name| {
            emit!(
                p,
                ty,
                ' ',
                name,
                "() {\n    ",
                ty,
                " _0;\n    for (uint _1 = 0u; _1 < ",
                count,
                "u; _1++) {\n        _0[_1] = "
            );
            p.zero(p.module.types.part(ty, 0).unwrap_or(ty), Level::Whole);
            emit!(p, ";\n    }\n    return _0;\n}\n");
        });
        return emit!(p, function, "()");
    }
    emit!(p, ty, '(', (count == 0).then_some("0u"));
    p.list(0..count as usize, |p, index| p.zero(p.module.types.part(ty, index).unwrap_or(ty), Level::Argument));
    emit!(p, ')');
}

pub(super) fn global(p: &mut Printer, id: GlobalId) {
    let (global, pointer, label) = (&p.module.globals[id], p.module.pointer_of(id), p.global_label(id));
    match pointer.space {
        Space::Input | Space::Output => return,
        Space::Private | Space::Workgroup => {
            emit!(p, (pointer.space == Space::Workgroup).then_some("shared "));
            Glsl.declarator(p, pointer.pointee, label);
            p.initializer(global.initializer);
        }
        Space::Uniform | Space::Immediate | Space::Storage => buffer(p, id, pointer),
        Space::Handle => handle(p, id, pointer.pointee),
        _ => p.lacks("address space for this"),
    }
    emit!(p, ";\n");
}

/// `layout(...)` with the `first` qualifiers and the binding, unless there is nothing to say.
fn layout(p: &mut Printer, id: GlobalId, first: &str) {
    let global = &p.module.globals[id];
    let binding = global.binding.filter(|_| p.glsl_version().has(420, 310));
    if first.is_empty() && binding.is_none() {
        return;
    }
    emit!(p, "layout(", first);
    if let Some(slot) = binding {
        p.separate();
        if p.is_vulkan() {
            emit!(p, "set = ", slot.set, ", ");
        }
        emit!(p, "binding = ", slot.binding);
    }
    emit!(p, ") ");
    if matches!(p.module.types.kind(p.module.pointer_of(id).pointee), TypeKind::BufferArray(_, Length::Runtime)) {
        require_vulkan(p, "GL_EXT_nonuniform_qualifier", "arrays of resources without a size");
    }
}

fn memory_qualifiers(p: &mut Printer, qualifiers: Qualifiers, access: Access) {
    let is_coherent = qualifiers.intersects(Qualifiers::COHERENT | Qualifiers::RASTERIZER_ORDERED);
    if qualifiers.contains(Qualifiers::RASTERIZER_ORDERED) && !crate::print::Interlock::is_used(p.module) {
        p.lacks("resources that fragments access in order");
    }
    emit!(p, is_coherent.then_some("coherent "), qualifiers.contains(Qualifiers::VOLATILE).then_some("volatile "));
    emit!(
        p,
        qualifiers.contains(Qualifiers::RESTRICT).then_some("restrict "),
        ["readonly ", "writeonly ", ""][access as usize]
    );
}

fn buffer(p: &mut Printer, id: GlobalId, pointer: Pointer) {
    let (module, label) = (p.module, p.global_label(id));
    let (content, is_array) = match module.types.kind(pointer.pointee) {
        TypeKind::BufferArray(content, _) => (content, true),
        _ => (pointer.pointee, false),
    };
    if pointer.space == Space::Storage {
        require(p, 430, 310, "storage buffers");
        layout(p, id, "std430");
        let members = module.types.members(content).iter().filter_map(|member| member.attributes.as_ref());
        let shared = members.fold(Qualifiers::empty(), |all, it| all | it.qualifiers)
            & (Qualifiers::COHERENT | Qualifiers::VOLATILE);
        let access = if pointer.access == Access::Read { Access::Read } else { Access::ReadWrite };
        memory_qualifiers(p, module.globals[id].attributes.qualifiers | shared, access);
        emit!(p, "buffer ");
    } else {
        layout(p, id, if pointer.space == Space::Immediate { "push_constant, std430" } else { "std140" });
        emit!(p, "uniform ");
    }
    // A block is named after its variable, so that the stages of a program agree on which block is which.
    let block = p.struct_for(label, "block");
    p.host_names.push((id, block));
    if let TypeKind::Struct(declaration) = module.types.kind(content) {
        emit!(p, block, " {\n");
        p.fields(declaration, content);
        emit!(p, "} ", label);
        if is_array {
            emit!(p, '[', module.types.part_count(pointer.pointee), ']');
        }
    } else {
        emit!(p, block, " { ");
        Glsl.declarator(p, content, label);
        emit!(p, "; }");
    }
}

fn handle(p: &mut Printer, id: GlobalId, ty: Type) {
    let attributes = &p.module.globals[id].attributes;
    match p.module.types.kind(p.module.types.innermost(ty)) {
        TypeKind::Image(Image { class: ImageClass::Storage(format, access), dimension, .. })
            if dimension != Dimension::Subpass =>
        {
            let name = format_name(format);
            if name.is_empty() {
                require(p, 420, NEVER, "storage textures without a format");
                if access != Access::Write {
                    p.direct("GL_EXT_shader_image_load_formatted");
                }
            }
            // OpenGL ES has formats of four channels, and of one with 32 bits, which alone can be both read and written.
            let is_single = name.starts_with("r32");
            if !is_single
                && (!name.starts_with("rgba")
                    || name.starts_with("rgba16_")
                    || name == "rgba16"
                    || access == Access::ReadWrite)
            {
                require(p, 420, NEVER, "storage texture with this format and access");
            }
            layout(p, id, &name);
            memory_qualifiers(p, attributes.qualifiers, access);
        }
        TypeKind::Image(Image { dimension: Dimension::Subpass, .. }) => {
            layout(p, id, &format!("input_attachment_index = {}", attributes.input_attachment.unwrap_or(0)));
        }
        _ => layout(p, id, ""),
    }
    if matches!(p.module.types.kind(ty), TypeKind::Array(_, Length::Runtime)) {
        require_vulkan(p, "GL_EXT_nonuniform_qualifier", "arrays of resources without a size");
    }
    emit!(p, "uniform ", p.glsl_version().is_es().then_some("highp "));
    let label = p.global_label(id);
    Glsl.declarator(p, ty, label);
}

/// GLSL's name for `format`, which is empty where it has none.
fn format_name(format: TexelFormat) -> String {
    let endings = [("ufloat", ""), ("float", "f"), ("unorm", ""), ("snorm", "_snorm"), ("sint", "i"), ("uint", "ui")];
    match format {
        TexelFormat::Unknown | TexelFormat::Bgra8Unorm => String::new(),
        TexelFormat::Rg11b10Ufloat => "r11f_g11f_b10f".into(),
        _ => {
            let respell = |(ours, theirs)| format.name().strip_suffix::<&str>(ours).map(|stem| [stem, theirs].concat());
            endings.into_iter().find_map(respell).unwrap_or_default().replace("10a2", "10_a2")
        }
    }
}
