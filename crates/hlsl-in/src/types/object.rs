//! The built-in types that are not numeric.

use polyshade_ir::Dimension;

/// What a shader may do with a texture or a buffer.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Usage {
    Read,
    Write,
    /// Written by fragments in the order of their primitives.
    Ordered,
}

/// A kind of texture, or of typed buffer.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub struct Texture {
    pub dimension: Dimension,
    pub is_arrayed: bool,
    pub is_multisampled: bool,
    pub usage: Usage,
}

/// A kind of buffer.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Buffer {
    Constant,
    /// `TextureBuffer`: a constant buffer that is bound as storage.
    Texture,
    Structured(Usage),
    Append,
    Consume,
    Bytes(Usage),
}

impl Buffer {
    pub fn usage(self) -> Usage {
        match self {
            Self::Constant | Self::Texture => Usage::Read,
            Self::Append | Self::Consume => Usage::Write,
            Self::Structured(usage) | Self::Bytes(usage) => usage,
        }
    }
}

/// The primitives that a geometry shader emits.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Topology {
    Points,
    Lines,
    Triangles,
}

/// A built-in type or template, without its arguments.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Object {
    Void,
    String,
    Vector,
    Matrix,
    Texture(Texture),
    Sampler {
        compares: bool,
    },
    Buffer(Buffer),
    Stream(Topology),
    Patch {
        is_output: bool,
    },
    AccelerationStructure,
    /// `vk::BufferPointer`
    Pointer,
    /// `vk::SpirvType`, which has a size, and `vk::SpirvOpaqueType`.
    Spirv {
        has_size: bool,
    },
    /// `vk::integral_constant`
    Constant,
    /// `vk::Literal`
    Literal,
    /// `vk::ext_result_id`, which is its argument.
    ResultId,
}

const fn texture(dimension: Dimension, is_arrayed: bool, is_multisampled: bool, usage: Usage) -> Object {
    Object::Texture(Texture { dimension, is_arrayed, is_multisampled, usage })
}

impl Object {
    /// The object that `word` names at global scope.
    pub fn from_word(word: &str) -> Option<Self> {
        let (usage, stem) = match (word.strip_prefix("RW"), word.strip_prefix("RasterizerOrdered")) {
            (Some(stem), _) => (Usage::Write, stem),
            (_, Some(stem)) => (Usage::Ordered, stem),
            _ => (Usage::Read, word),
        };
        Some(match stem {
            "Buffer" => texture(Dimension::Buffer, false, false, usage),
            "Texture1D" => texture(Dimension::D1, false, false, usage),
            "Texture1DArray" => texture(Dimension::D1, true, false, usage),
            "Texture2D" => texture(Dimension::D2, false, false, usage),
            "Texture2DArray" => texture(Dimension::D2, true, false, usage),
            "Texture2DMS" => texture(Dimension::D2, false, true, usage),
            "Texture2DMSArray" => texture(Dimension::D2, true, true, usage),
            "Texture3D" => texture(Dimension::D3, false, false, usage),
            "StructuredBuffer" => Self::Buffer(Buffer::Structured(usage)),
            "ByteAddressBuffer" => Self::Buffer(Buffer::Bytes(usage)),
            _ if usage != Usage::Read => return None,
            "TextureCube" => texture(Dimension::Cube, false, false, usage),
            "TextureCubeArray" => texture(Dimension::Cube, true, false, usage),
            "SubpassInput" => texture(Dimension::Subpass, false, false, usage),
            "SubpassInputMS" => texture(Dimension::Subpass, false, true, usage),
            "AppendStructuredBuffer" => Self::Buffer(Buffer::Append),
            "ConsumeStructuredBuffer" => Self::Buffer(Buffer::Consume),
            "ConstantBuffer" => Self::Buffer(Buffer::Constant),
            "TextureBuffer" => Self::Buffer(Buffer::Texture),
            "SamplerState" | "sampler" => Self::Sampler { compares: false },
            "SamplerComparisonState" => Self::Sampler { compares: true },
            "PointStream" => Self::Stream(Topology::Points),
            "LineStream" => Self::Stream(Topology::Lines),
            "TriangleStream" => Self::Stream(Topology::Triangles),
            "InputPatch" => Self::Patch { is_output: false },
            "OutputPatch" => Self::Patch { is_output: true },
            "RaytracingAccelerationStructure" => Self::AccelerationStructure,
            "void" => Self::Void,
            "string" => Self::String,
            "vector" => Self::Vector,
            "matrix" => Self::Matrix,
            _ => return None,
        })
    }

    /// The object that `word` names in the namespace `vk`.
    pub fn from_vulkan_word(word: &str) -> Option<Self> {
        Some(match word {
            "BufferPointer" => Self::Pointer,
            "SpirvType" => Self::Spirv { has_size: true },
            "SpirvOpaqueType" => Self::Spirv { has_size: false },
            "integral_constant" => Self::Constant,
            "Literal" => Self::Literal,
            "ext_result_id" => Self::ResultId,
            _ => return None,
        })
    }

    /// Whether arguments may follow its name.
    pub fn is_template(self) -> bool {
        use Object::{AccelerationStructure, Sampler, String, Void};
        !matches!(self, Void | String | Sampler { .. } | AccelerationStructure | Self::Buffer(Buffer::Bytes(_)))
    }

    /// Its name, for diagnostics.
    pub fn name(self) -> String {
        let prefix = |usage| ["", "RW", "RasterizerOrdered"][usage as usize];
        match self {
            Self::Texture(Texture { dimension, is_arrayed, is_multisampled, usage }) => {
                let stem = match dimension {
                    Dimension::D1 => "Texture1D",
                    Dimension::D2 | Dimension::Rectangle => "Texture2D",
                    Dimension::D3 => "Texture3D",
                    Dimension::Cube => "TextureCube",
                    Dimension::Buffer => "Buffer",
                    Dimension::Subpass => "SubpassInput",
                };
                [prefix(usage), stem, if is_multisampled { "MS" } else { "" }, if is_arrayed { "Array" } else { "" }]
                    .concat()
            }
            Self::Buffer(Buffer::Structured(usage)) => format!("{}StructuredBuffer", prefix(usage)),
            Self::Buffer(Buffer::Bytes(usage)) => format!("{}ByteAddressBuffer", prefix(usage)),
            Self::Buffer(kind @ (Buffer::Append | Buffer::Consume)) => format!("{kind:?}StructuredBuffer"),
            Self::Buffer(kind) => format!("{kind:?}Buffer"),
            Self::Sampler { compares } => format!("Sampler{}State", if compares { "Comparison" } else { "" }),
            Self::Stream(topology) => format!("{}Stream", format!("{topology:?}").trim_end_matches('s')),
            Self::Patch { is_output } => format!("{}Patch", if is_output { "Output" } else { "Input" }),
            Self::AccelerationStructure => "RaytracingAccelerationStructure".to_owned(),
            Self::Pointer => "vk::BufferPointer".to_owned(),
            Self::Spirv { .. } => "vk::SpirvType".to_owned(),
            Self::Constant => "vk::integral_constant".to_owned(),
            Self::Literal => "vk::Literal".to_owned(),
            Self::Void | Self::String | Self::Vector | Self::Matrix | Self::ResultId => {
                format!("{self:?}").to_lowercase()
            }
        }
    }
}
