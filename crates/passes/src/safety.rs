//! The switches for WebGPU's safety rules.

/// Which guards the output gets. Each is left out where a constant proves it needless.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Safety {
    /// Keeps every index and buffer view within bounds.
    pub clamp_indices: bool,
    /// Keeps the coordinates, level, layer and sample of each texel load and store within the texture.
    pub clamp_texel_coordinates: bool,
    /// Keeps the result that the source language defines for division by zero, oversized shifts and bit fields,
    /// conversions out of range and reversed bounds. Without it, those are as undefined as the target leaves them.
    pub guard_arithmetic: bool,
    /// Zeroes all workgroup memory. A variable that has an initializer is zeroed in any case.
    pub zero_workgroup_memory: bool,
    /// Ends every loop after 2^64 laps, since drivers assume that loops end and drop guards on that ground.
    pub bound_loops: bool,
    /// Stores to buffers part by part where that leaves padding untouched.
    pub keep_padding: bool,
}

impl Safety {
    /// What WebGPU requires.
    pub const ALL: Self = Self {
        clamp_indices: true,
        clamp_texel_coordinates: true,
        guard_arithmetic: true,
        zero_workgroup_memory: true,
        bound_loops: true,
        keep_padding: true,
    };

    /// No guard at all.
    pub const NONE: Self = Self {
        clamp_indices: false,
        clamp_texel_coordinates: false,
        guard_arithmetic: false,
        zero_workgroup_memory: false,
        bound_loops: false,
        keep_padding: false,
    };

    /// Only what the source's arithmetic means, such as HLSL's masked shifts.
    pub const ARITHMETIC: Self = Self { guard_arithmetic: true, ..Self::NONE };
}
