//! The names that every shader has, apart from the built-in functions. Only those that a shader uses are looked up.

use polyshade_base::{Name, Span};
use polyshade_ir::{Access, Dimension, Image, ImageClass, SamplerKind, Scalar, Space, TexelFormat, Type, TypeKind};

use super::builtin::{self, ray_query};
use super::names::Meaning;
use super::types::Generator;
use super::{Checker, Feature};
use crate::syntax::ast::Extensions;

#[derive(Clone, Copy)]
enum Entry {
    Type(TypeKind),
    Generator(Generator),
    Space(Space),
    Access(Access),
}

macro_rules! table {
    ($($name:literal => $entry:expr,)*) => {
        const NAMES: &[&str] = &[$($name,)*];

        fn find(name: &str) -> Option<Entry> {
            use {Dimension::*, Scalar::*};
            Some(match name {
                $($name => $entry,)*
                _ => return numeric(name),
            })
        }
    };
}

table! {
    "bool" => Entry::Type(TypeKind::Scalar(Bool)),
    "i32" => Entry::Type(TypeKind::Scalar(I32)),
    "u32" => Entry::Type(TypeKind::Scalar(U32)),
    "f32" => Entry::Type(TypeKind::Scalar(F32)),
    "f16" => Entry::Type(TypeKind::Scalar(F16)),
    "i64" => Entry::Type(TypeKind::Scalar(I64)),
    "u64" => Entry::Type(TypeKind::Scalar(U64)),
    "f64" => Entry::Type(TypeKind::Scalar(F64)),
    "array" => Entry::Generator(Generator::Array),
    "atomic" => Entry::Generator(Generator::Atomic),
    "ptr" => Entry::Generator(Generator::Pointer),
    "buffer" => Entry::Generator(Generator::Buffer),
    "binding_array" => Entry::Generator(Generator::BindingArray),
    "acceleration_structure" => Entry::Type(TypeKind::AccelerationStructure),
    "ray_query" => Entry::Type(TypeKind::RayQuery),
    "sampler" => Entry::Type(TypeKind::Sampler(SamplerKind::Filtering)),
    "sampler_comparison" => Entry::Type(TypeKind::Sampler(SamplerKind::Comparison)),
    "texture_1d" => sampled(image(D1)),
    "texture_2d" => sampled(image(D2)),
    "texture_2d_array" => sampled(arrayed(D2)),
    "texture_3d" => sampled(image(D3)),
    "texture_cube" => sampled(image(Cube)),
    "texture_cube_array" => sampled(arrayed(Cube)),
    "texture_multisampled_2d" => sampled(Image { multisampled: true, ..image(D2) }),
    "texture_depth_2d" => depth(image(D2)),
    "texture_depth_2d_array" => depth(arrayed(D2)),
    "texture_depth_cube" => depth(image(Cube)),
    "texture_depth_cube_array" => depth(arrayed(Cube)),
    "texture_depth_multisampled_2d" => depth(Image { multisampled: true, ..image(D2) }),
    "texture_external" => Entry::Type(TypeKind::Image(Image { class: ImageClass::External, ..image(D2) })),
    "texture_storage_1d" => Entry::Generator(Generator::StorageTexture(D1, false)),
    "texture_storage_2d" => Entry::Generator(Generator::StorageTexture(D2, false)),
    "texture_storage_2d_array" => Entry::Generator(Generator::StorageTexture(D2, true)),
    "texture_storage_3d" => Entry::Generator(Generator::StorageTexture(D3, false)),
    "function" => Entry::Space(Space::Function),
    "private" => Entry::Space(Space::Private),
    "workgroup" => Entry::Space(Space::Workgroup),
    "uniform" => Entry::Space(Space::Uniform),
    "storage" => Entry::Space(Space::Storage),
    "immediate" => Entry::Space(Space::Immediate),
    "read" => Entry::Access(Access::Read),
    "write" => Entry::Access(Access::Write),
    "read_write" => Entry::Access(Access::ReadWrite),
}

fn image(dimension: Dimension) -> Image {
    Image { dimension, arrayed: false, multisampled: false, scalar: Scalar::F32, class: ImageClass::Sampled }
}

fn arrayed(dimension: Dimension) -> Image {
    Image { arrayed: true, ..image(dimension) }
}

fn sampled(image: Image) -> Entry {
    Entry::Generator(Generator::SampledTexture(image))
}

fn depth(image: Image) -> Entry {
    Entry::Type(TypeKind::Image(Image { class: ImageClass::Depth, ..image }))
}

/// `vecN` and `matCxR`, and their aliases such as `vec3f`.
fn numeric(name: &str) -> Option<Entry> {
    let (columns, rows, suffix) = match *name.as_bytes() {
        [b'v', b'e', b'c', rows @ b'2'..=b'4', ref suffix @ ..] => (b'1', rows, suffix),
        [b'm', b'a', b't', columns @ b'2'..=b'4', b'x', rows @ b'2'..=b'4', ref suffix @ ..] => (columns, rows, suffix),
        _ => return None,
    };
    let (columns, rows) = (u32::from(columns - b'0'), u32::from(rows - b'0'));
    let scalar = match (suffix, columns) {
        (b"", _) => return Some(Entry::Generator(Generator::Numeric(Type::matrix(Scalar::F32, columns, rows)))),
        (b"f", _) => Scalar::F32,
        (b"h", _) => Scalar::F16,
        (b"i", 1) => Scalar::I32,
        (b"u", 1) => Scalar::U32,
        _ => return None,
    };
    Some(Entry::Type(TypeKind::Matrix(scalar, columns, rows)))
}

/// The names to offer for a misspelt one.
pub fn names() -> impl Iterator<Item = &'static str> {
    let numeric = "vec2 vec3 vec4 vec2f vec3f vec4f vec2i vec3i vec4i vec2u vec3u vec4u mat3x3 mat4x4 mat3x3f mat4x4f";
    let formats = TexelFormat::ALL.iter().map(|format| format.name());
    NAMES.iter().chain(builtin::NAMES).copied().chain(numeric.split(' ')).chain(formats)
}

impl Checker<'_> {
    /// The predeclared meaning of `name`, which is first used at `span`.
    pub(super) fn predeclared(&mut self, name: Name, span: Span) -> Option<Meaning> {
        let text = self.name(name);
        let Some(entry) = find(text) else {
            if let Some(builtin) = builtin::find(text) {
                return Some(Meaning::Builtin(builtin));
            }
            if let Some(format) = TexelFormat::from_name(text).filter(|&format| format != TexelFormat::Unknown) {
                self.need_scalar(format.scalar(), span);
                return Some(Meaning::Format(format));
            }
            let meaning = ray_query::predeclared(self, name)?;
            self.need_native_extension(Extensions::WGPU_RAY_QUERY, span, "a ray query");
            return Some(meaning);
        };
        match entry {
            Entry::Type(TypeKind::Scalar(scalar) | TypeKind::Matrix(scalar, ..)) => self.need_scalar(scalar, span),
            Entry::Type(TypeKind::AccelerationStructure | TypeKind::RayQuery) => {
                self.need_native_extension(Extensions::WGPU_RAY_QUERY, span, "a ray query");
            }
            Entry::Generator(Generator::BindingArray) => {
                self.need_native_extension(Extensions::WGPU_BINDING_ARRAY, span, "a binding array");
            }
            _ => {}
        }
        Some(match entry {
            Entry::Type(kind) => Meaning::Type(self.leaf_type(kind)),
            Entry::Generator(generator) => Meaning::Generator(generator),
            Entry::Space(space) => Meaning::Space(space),
            Entry::Access(access) => Meaning::Access(access),
        })
    }

    /// Older wgpu programs lack the `enable` directive, so `--native` is enough.
    pub(super) fn need_native_extension(&mut self, extension: Extensions, span: Span, what: &str) {
        if !self.ast.enabled.contains(extension) {
            self.need(Feature::Native, span, what);
        }
    }
}
