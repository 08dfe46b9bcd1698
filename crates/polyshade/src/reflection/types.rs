//! The types of data and of textures.

use polyshade_ir::{Dimension, Image, ImageClass, Layout, LayoutKind, Module, Type, TypeKind};
use polyshade_passes::memory::size_of;
use serde::{Deserialize, Serialize};

/// The type of data. Offsets, strides and sizes are in bytes, the same on every target, and only given in buffers.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[serde(tag = "kind", rename_all = "kebab-case")]
#[non_exhaustive]
pub enum DataType {
    /// A scalar, such as `f32`.
    Scalar {
        /// Its type.
        scalar: String,
    },
    /// A vector.
    Vector {
        /// The type of each component.
        scalar: String,
        /// How many there are.
        size: u32,
    },
    /// A matrix. HLSL's rows are its columns.
    Matrix {
        /// The type of each component.
        scalar: String,
        /// How many columns there are.
        columns: u32,
        /// How many rows there are.
        rows: u32,
        /// The distance between columns, or if `row_major`, between rows.
        #[serde(default, skip_serializing_if = "Option::is_none")]
        stride: Option<u32>,
        /// Whether the scalars of a row lie together.
        row_major: bool,
    },
    /// An array.
    Array {
        /// The type of each element.
        element: Box<DataType>,
        /// How many there are, unless the buffer or an override decides.
        #[serde(default, skip_serializing_if = "Option::is_none")]
        length: Option<u32>,
        /// The distance between them.
        #[serde(default, skip_serializing_if = "Option::is_none")]
        stride: Option<u32>,
    },
    /// A struct.
    Struct {
        /// Its name.
        name: String,
        /// Its size, with one element for a runtime-sized array.
        #[serde(default, skip_serializing_if = "Option::is_none")]
        size: Option<u32>,
        /// Its members.
        members: Vec<DataMember>,
    },
    /// Untyped bytes.
    Bytes,
    /// The 64-bit device address of a buffer.
    Address,
    /// Something that only SPIR-V has.
    Opaque,
}

/// A member of a struct.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[non_exhaustive]
pub struct DataMember {
    /// Its name.
    pub name: String,
    /// Its distance from the start of the struct.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub offset: Option<u32>,
    /// Its size.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub size: Option<u32>,
    /// Its type.
    #[serde(rename = "type")]
    pub ty: DataType,
}

impl DataType {
    pub(super) fn of(module: &Module, ty: Type, layout: Layout) -> Self {
        let (stride, row_major, element_layout) = match *module.layouts.kind(layout) {
            LayoutKind::Matrix { stride, row_major } => (Some(stride), row_major, Layout::NONE),
            LayoutKind::Array { stride, element } => (Some(stride), false, element),
            _ => (None, false, Layout::NONE),
        };
        match module.types.kind(ty) {
            TypeKind::Scalar(scalar) | TypeKind::Atomic(scalar) => Self::Scalar { scalar: scalar.name().into() },
            TypeKind::Vector(scalar, size) => Self::Vector { scalar: scalar.name().into(), size },
            TypeKind::Matrix(scalar, columns, rows) => {
                Self::Matrix { scalar: scalar.name().into(), columns, rows, stride, row_major }
            }
            TypeKind::Array(element, _) => {
                let element = Box::new(Self::of(module, element, element_layout));
                Self::Array { element, length: module.types.part_count(ty), stride }
            }
            TypeKind::BufferArray(buffer, _) => Self::of(module, buffer, layout),
            TypeKind::Struct(id) => {
                let (size, places) = match module.layouts.kind(layout) {
                    LayoutKind::Struct { size, members } => (Some(*size), &members[..]),
                    _ => (None, &[][..]),
                };
                let members = module.types.members(ty).iter().enumerate().map(|(index, member)| DataMember {
                    name: module.names[member.name].into(),
                    offset: places.get(index).map(|place| place.offset),
                    size: places.get(index).map(|place| size_of(module, member.ty, place.layout)),
                    ty: Self::of(module, member.ty, places.get(index).map_or(Layout::NONE, |place| place.layout)),
                });
                Self::Struct {
                    name: module.names[module.types.structs[id].name].into(),
                    size,
                    members: members.collect(),
                }
            }
            TypeKind::Bytes(_) => Self::Bytes,
            TypeKind::Pointer(_) => Self::Address,
            _ => Self::Opaque,
        }
    }
}

/// The type of a texture.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[non_exhaustive]
pub struct Texture {
    /// `1d`, `2d`, `3d`, `cube`, `rectangle`, `buffer` or `subpass`.
    pub dimension: String,
    /// Whether it has layers.
    pub arrayed: bool,
    /// Whether it has several samples to a texel.
    pub multisampled: bool,
    /// The scalar that a shader reads from it, or `depth`, or `external`.
    pub sample_type: String,
    /// The format of a storage texture, as WebGPU spells it.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub format: Option<String>,
}

impl Texture {
    pub(super) fn of(image: Image) -> Self {
        const DIMENSIONS: [&str; Dimension::Subpass as usize + 1] =
            ["1d", "2d", "3d", "cube", "rectangle", "buffer", "subpass"];
        let (sample_type, format) = match image.class {
            ImageClass::Sampled => (image.scalar.name(), None),
            ImageClass::Depth => ("depth", None),
            ImageClass::External => ("external", None),
            ImageClass::Storage(format, _) => (image.scalar.name(), Some(format.name().into())),
        };
        let (dimension, Image { arrayed, multisampled, .. }) = (DIMENSIONS[image.dimension as usize].into(), image);
        Self { dimension, arrayed, multisampled, sample_type: sample_type.into(), format }
    }
}
