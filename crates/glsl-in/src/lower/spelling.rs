//! Types in GLSL's words, for diagnostics and dumps.

use polyshade_ir::{Dimension, Image, ImageClass, Length, SamplerKind, Scalar, Type, TypeKind};

use super::Lowerer;

impl Lowerer<'_> {
    #[cold]
    pub(super) fn spell(&self, mut ty: Type) -> String {
        let mut sizes = String::new();
        while let TypeKind::Array(element, length) | TypeKind::BufferArray(element, length) = self.builder.kind(ty) {
            sizes += &match length {
                Length::Fixed(count) => format!("[{count}]"),
                Length::Deferred(value) if value.is_deferred() => "[specialized]".into(),
                _ => "[]".into(),
            };
            ty = element;
        }
        self.spell_element(ty) + &sizes
    }

    fn spell_element(&self, ty: Type) -> String {
        match self.builder.kind(ty) {
            TypeKind::Scalar(scalar) => names_of(scalar).0.into(),
            TypeKind::Vector(scalar, size) => format!("{}vec{size}", names_of(scalar).1),
            TypeKind::Matrix(scalar, columns, rows) if columns == rows => format!("{}mat{rows}", names_of(scalar).1),
            TypeKind::Matrix(scalar, columns, rows) => format!("{}mat{columns}x{rows}", names_of(scalar).1),
            TypeKind::Struct(id) => self.text(self.builder.module.types.structs[id].name).into(),
            TypeKind::Pointer(pointer) => self.spell(pointer.pointee),
            TypeKind::Combined(image) => spell_image("sampler", image),
            TypeKind::Image(image @ Image { class: ImageClass::Storage(..), .. }) => spell_image("image", image),
            TypeKind::Image(image @ Image { dimension: Dimension::Subpass, .. }) => spell_image("subpassInput", image),
            TypeKind::Image(image) => spell_image("texture", image),
            TypeKind::Sampler(SamplerKind::Filtering) => "sampler".into(),
            TypeKind::Sampler(SamplerKind::Comparison) => "samplerShadow".into(),
            TypeKind::AccelerationStructure => "accelerationStructureEXT".into(),
            TypeKind::RayQuery => "rayQueryEXT".into(),
            TypeKind::Raw(_) => match self.cooperative(ty) {
                Some(matrix) => format!("coopmat<{}, …>", self.spell(matrix.component)),
                None => "spirv_type".into(),
            },
            _ => "void".into(),
        }
    }

    /// A list of types, in parentheses and backticks.
    #[cold]
    pub(super) fn spell_all(&self, types: impl IntoIterator<Item = Type>) -> String {
        format!("`({})`", types.into_iter().take(16).map(|ty| self.spell(ty)).collect::<Vec<_>>().join(", "))
    }
}

/// The name of a scalar, and the prefix of its vectors and textures.
fn names_of(scalar: Scalar) -> (&'static str, &'static str) {
    match scalar {
        Scalar::Bool => ("bool", "b"),
        Scalar::I8 => ("int8_t", "i8"),
        Scalar::I16 => ("int16_t", "i16"),
        Scalar::I32 | Scalar::AbstractInt => ("int", "i"),
        Scalar::I64 => ("int64_t", "i64"),
        Scalar::U8 => ("uint8_t", "u8"),
        Scalar::U16 => ("uint16_t", "u16"),
        Scalar::U32 => ("uint", "u"),
        Scalar::U64 => ("uint64_t", "u64"),
        Scalar::F16 => ("float16_t", "f16"),
        Scalar::F32 | Scalar::AbstractFloat => ("float", ""),
        Scalar::F64 => ("double", "d"),
    }
}

fn spell_image(family: &str, image: Image) -> String {
    let dimension = ["1D", "2D", "3D", "Cube", "2DRect", "Buffer", ""][image.dimension as usize];
    let suffixes = [(image.multisampled, "MS"), (image.arrayed, "Array"), (image.class == ImageClass::Depth, "Shadow")];
    let suffixes: String = suffixes.iter().filter(|suffix| suffix.0).map(|suffix| suffix.1).collect();
    format!("{}{family}{dimension}{suffixes}", names_of(image.scalar).1)
}
