//! Runs a compute shader on the CPU, and reports what a GPU would hide.
//!
//! Each invocation is a state machine over the IR, with arithmetic from the evaluator that the compiler folds with.
//! Workgroups run one after another. Within one, each invocation runs until it must wait for others.
//!
//! A *finding*, such as an index out of bounds or a data race, is reported and the run goes on.

mod compute;
mod control;
mod describe;
mod findings;
mod machine;
mod memory;
mod plan;
mod pointers;
mod races;
mod schedule;
mod subgroups;
mod texels;

use std::collections::BTreeMap;

pub use describe::describe_buffer;
use polyshade_base::{Diagnostic, Diagnostics};
use polyshade_ir::{Binding, EntryPoint, Module, TexelFormat};

/// Where the host puts a resource.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub enum Slot {
    /// At a binding. The number is the position in an array of resources, or zero.
    Bound(Binding, u32),
    /// In the push constants.
    Immediate,
}

/// The memory of a buffer or a texture.
#[derive(Clone, Debug, Default, PartialEq, Eq)]
pub struct Resource {
    /// The contents. Texels are packed row by row, then layer by layer.
    pub bytes: Vec<u8>,
    /// The format of a texture, unless the shader states it.
    pub format: Option<TexelFormat>,
    /// The width, the height, and the depth or layers of a texture. Without it, a texture is one row.
    pub size: Option<[u32; 3]>,
}

/// The resources of a run.
pub type Resources = BTreeMap<Slot, Resource>;

/// How to run.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Settings {
    /// How many workgroups there are along each axis.
    pub workgroups: [u32; 3],
    /// The invocations in a subgroup, unless the shader asks for a size: a power of two from 4 to 128.
    pub subgroup_size: u32,
    /// How many instructions all invocations together may run.
    pub step_limit: u64,
    /// Whether the language keeps indices within bounds. Otherwise a read outside gives zero, and a write is dropped.
    pub clamps_indices: bool,
    /// Whether the language zeroes workgroup memory.
    pub zeroes_workgroup_memory: bool,
    /// Whether arithmetic takes and gives zero in place of a subnormal `f32`, as Direct3D's does.
    pub flushes_subnormals: bool,
}

/// Runs `entry`, a compute entry point of a module that has no deferred values left, and returns what it printed.
///
/// Findings go to `diagnostics`. What stops the run is the error, and leaves `resources` as far as it got.
pub fn run(
    module: &Module,
    entry: &EntryPoint,
    settings: &Settings,
    resources: &mut Resources,
    diagnostics: &mut Diagnostics,
) -> Result<String, Diagnostic> {
    let plan = plan::Plan::new(module, entry, settings, resources)?;
    let mut shared = machine::Shared::new(&plan, resources, diagnostics);
    schedule::dispatch(&plan, &mut shared)?;
    Ok(shared.printed)
}
