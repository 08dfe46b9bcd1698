//! The versions of Vulkan, and the SPIR-V that each accepts.

/// The Vulkan version that a module is for.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub enum Environment {
    /// Vulkan 1.0, with SPIR-V 1.0.
    Vulkan1_0,
    /// Vulkan 1.1, with SPIR-V 1.3.
    #[default]
    Vulkan1_1,
    /// Vulkan 1.1 with `VK_KHR_spirv_1_4`, which ray tracing and mesh shaders need.
    Vulkan1_1Spirv1_4,
    /// Vulkan 1.2, with SPIR-V 1.5.
    Vulkan1_2,
    /// Vulkan 1.3, with SPIR-V 1.6.
    Vulkan1_3,
    /// Vulkan 1.4, with SPIR-V 1.6.
    Vulkan1_4,
}

impl Environment {
    /// Every environment, oldest first.
    pub const ALL: &[Self] =
        &[Self::Vulkan1_0, Self::Vulkan1_1, Self::Vulkan1_1Spirv1_4, Self::Vulkan1_2, Self::Vulkan1_3, Self::Vulkan1_4];

    /// The name on the command line.
    pub fn name(self) -> &'static str {
        ["vulkan1.0", "vulkan1.1", "vulkan1.1spv1.4", "vulkan1.2", "vulkan1.3", "vulkan1.4"][self as usize]
    }

    /// The environment that has this [`name`](Self::name).
    pub fn from_name(name: &str) -> Option<Self> {
        Self::ALL.iter().copied().find(|environment| environment.name() == name)
    }

    /// The `x` of the SPIR-V 1.`x` that is written for it.
    pub fn spirv_minor_version(self) -> u8 {
        [0, 3, 4, 5, 6, 6][self as usize]
    }

    /// The words that open a module whose ids are below `bound`.
    pub(crate) fn header(self, bound: u32) -> [u32; crate::words::HEADER_WORDS] {
        [spirv::MAGIC_NUMBER, 1 << 16 | u32::from(self.spirv_minor_version()) << 8, 0, bound, 0]
    }
}
