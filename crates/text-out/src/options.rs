//! What can be chosen about text output.

use polyshade_ir::{Binding, TexelFormat};
use polyshade_passes::Safety;
use polyshade_passes::bindings::Numbering;

macro_rules! versions {
    ($(#[doc = $doc:literal])+ $name:ident { $($(#[$default:meta])? $version:ident $text:literal,)* }) => {
        $(#[doc = $doc])+
        #[derive(Clone, Copy, Debug, Default, PartialEq, Eq, PartialOrd, Ord, Hash)]
        pub enum $name {
            $(#[doc = concat!("`", $text, "`.")] $(#[$default])? $version,)*
        }

        impl $name {
            /// Every version.
            pub const ALL: &[Self] = &[$(Self::$version,)*];

            /// The name on the command line.
            pub fn name(self) -> &'static str {
                [$($text,)*][self as usize]
            }
        }
    };
}

versions! {
    /// A shader model of Direct3D. 5.1 is for FXC, and the others are HLSL 2021 for DXC.
    ShaderModel {
        V5_1 "5.1", V6_0 "6.0", V6_1 "6.1", V6_2 "6.2", V6_3 "6.3", V6_4 "6.4", V6_5 "6.5", #[default] V6_6 "6.6",
        V6_7 "6.7", V6_8 "6.8",
    }
}

versions! {
    /// A version of GLSL: for OpenGL ES, for OpenGL, or 4.60 for Vulkan.
    GlslVersion {
        Es300 "300es", Es310 "310es", Es320 "320es", V330 "330", V400 "400", V410 "410", V420 "420", V430 "430",
        V440 "440", V450 "450", #[default] V460 "460", Vulkan "vulkan",
    }
}

versions! {
    /// A version of the Metal Shading Language.
    MslVersion { V2_1 "2.1", V2_2 "2.2", V2_3 "2.3", V2_4 "2.4", V3_0 "3.0", V3_1 "3.1", #[default] V3_2 "3.2", }
}

impl GlslVersion {
    /// Whether it is for OpenGL ES.
    pub fn is_es(self) -> bool {
        self <= Self::Es320
    }

    pub(crate) fn number(self) -> u32 {
        [300, 310, 320, 330, 400, 410, 420, 430, 440, 450, 460, 460][self as usize]
    }

    /// Whether it is at least the version `desktop` of OpenGL or `es` of OpenGL ES.
    pub(crate) fn has(self, desktop: u32, es: u32) -> bool {
        self.number() >= if self.is_es() { es } else { desktop }
    }
}

/// What can be chosen about MSL.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub struct MslOptions {
    /// The newest version whose features may be used.
    pub version: MslVersion,
    /// Whether it is for iOS, where some features came later than on macOS.
    pub is_ios: bool,
    /// Whether each set of resources is one argument buffer.
    pub argument_buffers: bool,
}

/// A language and its version.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Language {
    /// WGSL.
    Wgsl,
    /// HLSL.
    Hlsl(ShaderModel),
    /// GLSL.
    Glsl(GlslVersion),
    /// MSL.
    Msl(MslOptions),
}

impl Language {
    /// How it numbers resources.
    pub fn numbering(self) -> Numbering {
        match self {
            Self::Wgsl => Numbering::WebGpu,
            Self::Hlsl(_) => Numbering::Direct3d,
            Self::Glsl(GlslVersion::Vulkan) => Numbering::Vulkan,
            Self::Glsl(_) => Numbering::OpenGl,
            Self::Msl(MslOptions { argument_buffers: true, .. }) => Numbering::MetalArguments,
            Self::Msl(_) => Numbering::Metal,
        }
    }
}

/// How to write a module as text.
#[derive(Clone, Debug)]
pub struct Options {
    /// The language.
    pub language: Language,
    /// The guards to add. WGSL gets none that its own compiler adds.
    pub safety: Safety,
    /// Optimizes the module.
    pub optimize: bool,
    /// Negates the y of positions.
    pub flip_y: bool,
    /// Maps the depth of positions from 0..1 to -1..1.
    pub widen_depth: bool,
    /// Makes vertex and instance indices include their bases where the target's do not.
    pub add_base_indices: bool,
    /// Gives HLSL's `SV_Position.w` the meaning that it has everywhere else: one over the clip-space w.
    pub invert_w: bool,
    /// Uses the language extensions of WGSL that not every browser has: immediates, and bounds on depth.
    pub wgsl_extensions: bool,
    /// Gives storage textures in WGSL and MSL only the access that the shader uses.
    pub narrow_access: bool,
    /// Accepts that points are drawn one pixel wide.
    pub lose_point_size: bool,
    /// Accepts that depth and stencil are tested after a fragment has written to memory.
    pub lose_early_tests: bool,
    /// Lists the names of the resources.
    pub lists_resources: bool,
    /// The formats of the storage textures at these bindings.
    pub formats: Vec<(Binding, TexelFormat)>,
}
