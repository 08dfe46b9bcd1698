//! What can be written.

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

    /// The target that has this [`name`](Self::name), or `metal`.
    pub fn from_name(name: &str) -> Option<Self> {
        let name = if name == "metal" { "msl" } else { name };
        Self::ALL.iter().copied().find(|target| target.name() == name)
    }
}
