//! What can be chosen about reading HLSL.

use polyshade_ir::Stage;

/// How to read a source.
#[derive(Clone, Copy, Debug, Default)]
pub struct Options<'a> {
    /// The stage, where the entry point has no `[shader]` attribute.
    pub stage: Option<Stage>,
    /// The entry point. With a stage alone it is `main`; with neither, the source is a library.
    pub entry: Option<&'a str>,
    /// Macros: a name, with parameters if it has any, and a body.
    pub defines: &'a [(String, String)],
    /// The version of the language.
    pub version: Version,
    /// Ends the variables of a `for` loop with it in every version, as glslang does.
    pub scope_loop_variables: bool,
    /// Makes `half` 16 bits wide, and allows `float16_t`, `int16_t` and `uint16_t`.
    pub enable_16bit_types: bool,
    /// How buffers are laid out.
    pub layout: BufferLayout,
    /// Makes matrices row-major where the source does not say.
    pub row_major: bool,
    /// What is added to register numbers.
    pub shifts: &'a [RegisterShift],
    /// Negates the `y` of the position that the last stage before rasterization writes.
    pub invert_y: bool,
    /// The minor version of SPIR-V that `__SPIRV_MINOR_VERSION__` gives.
    pub spirv_minor_version: u8,
    /// Also checks the functions that no entry point reaches.
    pub check_unreached: bool,
}

/// A version of HLSL.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, PartialOrd, Ord)]
pub enum Version {
    /// HLSL 2016, in which the variables of a `for` loop outlive it.
    V2016 = 2016,
    /// HLSL 2018, in which `&&`, `||` and `?:` evaluate all their operands.
    V2018 = 2018,
    /// HLSL 2021.
    #[default]
    V2021 = 2021,
}

impl Version {
    /// Every version.
    pub const ALL: &[Self] = &[Self::V2016, Self::V2018, Self::V2021];

    /// The year.
    pub fn name(self) -> &'static str {
        match self {
            Self::V2016 => "2016",
            Self::V2018 => "2018",
            Self::V2021 => "2021",
        }
    }
}

/// The rules by which buffers are laid out.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub enum BufferLayout {
    /// As `Std430`, but a vector needs only its scalar's alignment unless it would straddle 16 bytes.
    #[default]
    Relaxed,
    /// As Direct3D does. Vulkan then needs `scalarBlockLayout`.
    Direct3D,
    /// Everything is aligned as its scalars are. Vulkan then needs `scalarBlockLayout`.
    Scalar,
    /// OpenGL's std140 for constant buffers, and std430 for the others.
    Std430,
}

impl BufferLayout {
    /// Every layout.
    pub const ALL: &[Self] = &[Self::Relaxed, Self::Direct3D, Self::Scalar, Self::Std430];

    /// The name on the command line.
    pub fn name(self) -> &'static str {
        ["relaxed", "dx", "scalar", "std430"][self as usize]
    }
}

/// The letter of a register.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum RegisterClass {
    /// `b`: constant buffers.
    Constant,
    /// `s`: samplers.
    Sampler,
    /// `t`: resources that are only read.
    Read,
    /// `u`: resources that can be written.
    Write,
}

impl RegisterClass {
    /// The class that has this letter, in either case.
    pub fn from_letter(letter: char) -> Option<Self> {
        let position = "bstu".find(letter.to_ascii_lowercase())?;
        Some([Self::Constant, Self::Sampler, Self::Read, Self::Write][position])
    }
}

/// An amount to add to the numbers of some registers, which keeps `t0` and `b0` from sharing a binding.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct RegisterShift {
    /// The registers' letter.
    pub class: RegisterClass,
    /// Their space, or `None` for all.
    pub space: Option<u32>,
    /// The amount.
    pub amount: u32,
}
