//! Everything that can be chosen about a compilation.

use std::str::FromStr;
use std::sync::Arc;

use polyshade_passes::specialize::Number;

use crate::{BindingPlan, Environment, Includes, Language, Safety, Stage, TextOptions};
#[cfg(feature = "hlsl-in")]
use crate::{BufferLayout, HlslVersion, RegisterShift};

/// How to read, specialize and write a shader. Start from [`Options::default`] and set fields, or
/// [set](Self::set) them by name.
///
/// An option that does not concern the language or the target is ignored.
#[derive(Clone, Debug, Default)]
#[non_exhaustive]
pub struct Options {
    /// The language of the source, if its name does not say.
    pub language: Option<Language>,
    /// The stage to compile. Entry points of other stages are left out.
    pub stage: Option<Stage>,
    /// The stage of HLSL or GLSL that does not say its own. By default it is what the name says.
    pub default_stage: Option<Stage>,
    /// The entry point to compile. Without it, WGSL and SPIR-V keep all of theirs.
    pub entry: Option<String>,
    /// Accepts the WGSL that native wgpu programs use beyond WebGPU.
    pub native: bool,

    /// Macros for HLSL and GLSL: a name, with its parameters if it has any, and a body.
    pub defines: Vec<(String, String)>,
    /// Where `#include` finds files. Without it, none are found.
    pub includes: Option<Arc<dyn Includes>>,
    /// Assigns the bindings and locations that GLSL leaves out. HLSL's are always assigned.
    pub auto_map: bool,
    /// Assigns only the bindings that GLSL leaves out.
    pub auto_bind: bool,
    /// Assigns only the locations that GLSL leaves out.
    pub auto_locate: bool,
    /// What is added to GLSL's bindings of samplers, textures, images, uniform blocks and storage blocks.
    pub binding_bases: [u32; 5],
    /// A version of GLSL that overrules `#version`, and whether it is of OpenGL ES.
    pub glsl_source_version: Option<(u16, bool)>,
    /// Negates the `y` of the position that HLSL or GLSL writes, as Vulkan's axis points the other way from Direct3D's.
    pub invert_y: bool,
    /// The version of HLSL.
    #[cfg(feature = "hlsl-in")]
    pub hlsl_version: HlslVersion,
    /// Makes HLSL's `half` 16 bits wide, and allows `float16_t`, `int16_t` and `uint16_t`.
    pub enable_16bit_types: bool,
    /// How HLSL's buffers are laid out.
    #[cfg(feature = "hlsl-in")]
    pub layout: BufferLayout,
    /// Makes HLSL's matrices row-major where the source does not say.
    pub row_major: bool,
    /// What is added to HLSL's registers to make bindings of them. The last that applies counts.
    #[cfg(feature = "hlsl-in")]
    pub register_shifts: Vec<RegisterShift>,
    /// Also checks the HLSL functions that no entry point reaches, as [`check`](crate::check) does.
    pub check_unreached: bool,
    /// Whether HLSL means what it does to glslang, where that differs from DXC.
    pub(crate) is_for_shaderc: bool,

    /// Values for overrides and specialization constants, each keyed by its name or its id.
    pub overrides: Vec<(String, OverrideValue)>,

    /// The version of Vulkan that SPIR-V is written for.
    pub environment: Environment,
    /// The guards to add. By default WGSL gets all, and other languages those that their arithmetic needs.
    pub safety: Option<Safety>,
    /// Optimizes the output.
    pub optimize: bool,
    /// Writes the source and its lines into the output, for debuggers.
    pub debug_info: bool,
    /// Leaves the source's names out of SPIR-V.
    pub strip: bool,
    /// Keeps the resources that no entry point uses, as if each used them.
    pub keep_unused: bool,
    /// How to write WGSL, HLSL, GLSL and MSL.
    pub text: TextOptions,
    /// The slots that are chosen for resources.
    pub bindings: BindingPlan,
}

/// A value for an override: a `bool`, an integer or a float, made with `into` or `parse`. It is an error if the
/// override's type cannot hold it.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct OverrideValue(pub(crate) Number);

macro_rules! override_values {
    ($($kind:ident: $($ty:ty)*;)*) => {$($(
        impl From<$ty> for OverrideValue {
            fn from(value: $ty) -> Self {
                Self(Number::$kind(value.into()))
            }
        }
    )*)*};
}

override_values! {
    Integer: bool i32 u32 i64 u64;
    Float: f32 f64;
}

impl FromStr for OverrideValue {
    type Err = std::num::ParseFloatError;

    fn from_str(text: &str) -> Result<Self, Self::Err> {
        let exact = text.parse::<bool>().map(i128::from).or_else(|_| text.parse());
        exact.map(Number::Integer).or_else(|_| text.parse().map(Number::Float)).map(Self)
    }
}
