//! What can be written.

use std::fmt;
use std::str::FromStr;

/// A language or a dump that can be written. Dumps change between releases.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
#[non_exhaustive]
pub enum Target {
    /// A SPIR-V binary for Vulkan.
    Spirv,
    /// The same in the assembly language of SPIRV-Tools.
    SpirvAssembly,
    /// The WebGPU Shading Language.
    Wgsl,
    /// HLSL for Direct3D.
    Hlsl,
    /// GLSL for OpenGL, OpenGL ES or Vulkan.
    Glsl,
    /// The Metal Shading Language.
    Msl,
    /// A dump of the intermediate representation, which can be read back.
    Ir,
    /// A dump of the module's data structures, in RON.
    Ron,
    /// A dump of the syntax tree with lines and types. Only [`compile`](crate::compile) has the tree to write.
    Ast,
}

impl Target {
    /// Every target.
    pub const ALL: &[Self] = {
        use Target::*;
        &[Spirv, SpirvAssembly, Wgsl, Hlsl, Glsl, Msl, Ir, Ron, Ast]
    };

    /// The name on the command line.
    pub fn name(self) -> &'static str {
        ["spv", "spvasm", "wgsl", "hlsl", "glsl", "msl", "ir", "ron", "ast"][self as usize]
    }
}

impl fmt::Display for Target {
    fn fmt(&self, formatter: &mut fmt::Formatter) -> fmt::Result {
        formatter.write_str(self.name())
    }
}

impl FromStr for Target {
    type Err = String;

    /// Takes a [`name`](Self::name), or `metal`.
    fn from_str(name: &str) -> Result<Self, String> {
        let wanted = if name == "metal" { "msl" } else { name };
        let target = Self::ALL.iter().copied().find(|target| target.name() == wanted);
        target.ok_or_else(|| format!("`{name}` is not a target"))
    }
}
