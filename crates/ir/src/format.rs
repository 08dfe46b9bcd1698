//! Texel formats of storage textures.

use spirv::ImageFormat;

use crate::Scalar;

macro_rules! formats {
    ($($format:ident $name:literal $spirv:ident $scalar:ident $channels:literal,)*) => {
        /// How the texels of a storage texture are stored.
        #[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
        pub enum TexelFormat {
            $(#[doc = concat!("`", $name, "`.")] $format,)*
        }

        impl TexelFormat {
            /// Every format.
            pub const ALL: &[Self] = &[$(Self::$format,)*];

            const ROWS: &[(&str, ImageFormat, Scalar, u32)] =
                &[$(($name, ImageFormat::$spirv, Scalar::$scalar, $channels),)*];
        }
    };
}

formats! {
    Unknown "unknown" Unknown F32 4,
    Rgba32Float "rgba32float" Rgba32f F32 4,
    Rgba16Float "rgba16float" Rgba16f F32 4,
    Rg32Float "rg32float" Rg32f F32 2,
    Rg16Float "rg16float" Rg16f F32 2,
    R32Float "r32float" R32f F32 1,
    R16Float "r16float" R16f F32 1,
    Rg11b10Ufloat "rg11b10ufloat" R11fG11fB10f F32 3,
    Rgba16Unorm "rgba16unorm" Rgba16 F32 4,
    Rgba8Unorm "rgba8unorm" Rgba8 F32 4,
    Bgra8Unorm "bgra8unorm" Unknown F32 4,
    Rgb10a2Unorm "rgb10a2unorm" Rgb10A2 F32 4,
    Rg16Unorm "rg16unorm" Rg16 F32 2,
    Rg8Unorm "rg8unorm" Rg8 F32 2,
    R16Unorm "r16unorm" R16 F32 1,
    R8Unorm "r8unorm" R8 F32 1,
    Rgba16Snorm "rgba16snorm" Rgba16Snorm F32 4,
    Rgba8Snorm "rgba8snorm" Rgba8Snorm F32 4,
    Rg16Snorm "rg16snorm" Rg16Snorm F32 2,
    Rg8Snorm "rg8snorm" Rg8Snorm F32 2,
    R16Snorm "r16snorm" R16Snorm F32 1,
    R8Snorm "r8snorm" R8Snorm F32 1,
    Rgba32Sint "rgba32sint" Rgba32i I32 4,
    Rgba16Sint "rgba16sint" Rgba16i I32 4,
    Rgba8Sint "rgba8sint" Rgba8i I32 4,
    Rg32Sint "rg32sint" Rg32i I32 2,
    Rg16Sint "rg16sint" Rg16i I32 2,
    Rg8Sint "rg8sint" Rg8i I32 2,
    R32Sint "r32sint" R32i I32 1,
    R16Sint "r16sint" R16i I32 1,
    R8Sint "r8sint" R8i I32 1,
    Rgba32Uint "rgba32uint" Rgba32ui U32 4,
    Rgba16Uint "rgba16uint" Rgba16ui U32 4,
    Rgba8Uint "rgba8uint" Rgba8ui U32 4,
    Rg32Uint "rg32uint" Rg32ui U32 2,
    Rg16Uint "rg16uint" Rg16ui U32 2,
    Rg8Uint "rg8uint" Rg8ui U32 2,
    R32Uint "r32uint" R32ui U32 1,
    R16Uint "r16uint" R16ui U32 1,
    R8Uint "r8uint" R8ui U32 1,
    Rgb10a2Uint "rgb10a2uint" Rgb10a2ui U32 4,
    R64Sint "r64sint" R64i I64 1,
    R64Uint "r64uint" R64ui U64 1,
}

impl TexelFormat {
    /// The name, as WebGPU spells it.
    pub fn name(self) -> &'static str {
        Self::ROWS[self as usize].0
    }

    /// The format in SPIR-V, which has none for BGRA.
    pub fn to_spirv(self) -> ImageFormat {
        Self::ROWS[self as usize].1
    }

    /// The scalar that a shader reads from a channel.
    pub fn scalar(self) -> Scalar {
        Self::ROWS[self as usize].2
    }

    /// How many channels a texel has.
    pub fn channels(self) -> u32 {
        Self::ROWS[self as usize].3
    }

    /// The format that has this [`name`](Self::name).
    pub fn from_name(name: &str) -> Option<Self> {
        Self::ALL.iter().copied().find(|format| format.name() == name)
    }

    /// The format that SPIR-V calls `format`.
    pub fn from_spirv(format: ImageFormat) -> Self {
        Self::ALL.iter().copied().find(|ours| ours.to_spirv() == format).unwrap_or(Self::Unknown)
    }
}
