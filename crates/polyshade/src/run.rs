//! Runs compute shaders on the CPU, for tests that need no GPU.

use std::fmt;

use polyshade_base::{Diagnostic, Diagnostics, Span};
use polyshade_interp::{Resource, Resources, Settings, Slot};
use polyshade_ir::{Binding, Reach, Space, Stage, TexelFormat};

use crate::{Language, Module, Options, Report};

/// What a compute shader is run on.
///
/// ```
/// use polyshade::{Dispatch, Module, Options, Source};
///
/// let text = "@group(0) @binding(0) var<storage, read_write> data: array<u32>;
///     @compute @workgroup_size(1) fn main(@builtin(global_invocation_id) id: vec3u) { data[id.x] *= 2; }";
/// let options = Options::default();
/// let dispatch = Dispatch::new([2, 1, 1]).buffer((0, 0), [3u32, 5].map(u32::to_le_bytes).concat());
/// let run = Module::parse(Source::new("double.wgsl", text), &options)?.run(dispatch, &options)?;
/// assert!(run.findings().is_empty());
/// assert_eq!(run.bytes((0, 0)), Some(&[6, 0, 0, 0, 10, 0, 0, 0][..]));
/// assert_eq!(run.to_string(), "0:0 data = [6, 10]\n");
/// # Ok::<(), polyshade::Report>(())
/// ```
#[derive(Clone, Debug)]
pub struct Dispatch {
    workgroups: [u32; 3],
    subgroup_size: u32,
    step_limit: u64,
    resources: Resources,
}

/// Where a resource is bound: `(set, binding)`, or for one of an array, `(set, binding, index)`.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct BindPoint(Slot);

impl BindPoint {
    /// The push constants.
    pub const PUSH_CONSTANTS: Self = Self(Slot::Immediate);
}

impl From<(u32, u32)> for BindPoint {
    fn from((set, binding): (u32, u32)) -> Self {
        (set, binding, 0).into()
    }
}

impl From<(u32, u32, u32)> for BindPoint {
    fn from((set, binding, index): (u32, u32, u32)) -> Self {
        Self(Slot::Bound(Binding { set, binding }, index))
    }
}

impl Dispatch {
    /// The size of a subgroup, unless it is set.
    pub const SUBGROUP_SIZE: u32 = 32;
    /// The step limit, unless it is set.
    pub const STEP_LIMIT: u64 = 200_000_000;

    /// So many workgroups along each axis, with nothing bound.
    pub fn new(workgroups: [u32; 3]) -> Self {
        Self {
            workgroups,
            subgroup_size: Self::SUBGROUP_SIZE,
            step_limit: Self::STEP_LIMIT,
            resources: Resources::new(),
        }
    }

    /// Binds a buffer. A storage texture that states its format can be bound this way too, as one row of texels.
    #[must_use]
    pub fn buffer(mut self, at: impl Into<BindPoint>, bytes: impl Into<Vec<u8>>) -> Self {
        self.resources.insert(at.into().0, Resource { bytes: bytes.into(), format: None, size: None });
        self
    }

    /// Binds a texture of one level, packed row by row. Without a size it is one row, as a texel buffer is.
    #[must_use]
    pub fn texture(
        mut self,
        at: impl Into<BindPoint>,
        format: TexelFormat,
        size: Option<[u32; 3]>,
        bytes: impl Into<Vec<u8>>,
    ) -> Self {
        self.resources.insert(at.into().0, Resource { bytes: bytes.into(), format: Some(format), size });
        self
    }

    /// Sets the size of a subgroup, a power of two from 4 to 128, for a shader that asks for none.
    #[must_use]
    pub fn subgroup_size(self, subgroup_size: u32) -> Self {
        Self { subgroup_size, ..self }
    }

    /// Sets how many instructions all invocations together may run.
    #[must_use]
    pub fn step_limit(self, step_limit: u64) -> Self {
        Self { step_limit, ..self }
    }
}

/// What a run left behind. It displays as what the shader printed, then its writable buffers by their types.
#[derive(Clone, Debug)]
pub struct Run {
    module: Module,
    resources: Resources,
    printed: String,
}

impl Module {
    /// Runs the compute entry point, which `options` must name if there are several.
    ///
    /// The result is an error only if the run could not finish. Ask it for its [`findings`](Run::findings) too.
    pub fn run(mut self, mut dispatch: Dispatch, options: &Options) -> Result<Run, Report> {
        self.ir.overrides.iter_mut().for_each(|declaration| declaration.preserved = false);
        let mut module = self.specialize(&Options { stage: Some(Stage::Compute), ..options.clone() })?;
        if options.optimize {
            polyshade_passes::optimize(&mut polyshade_passes::Program::new(&mut module.ir));
        }
        let [entry] = &*module.ir.entry_points else {
            let error = Diagnostic::error(Span::NONE, "running needs exactly one compute entry point");
            return Err(module.failure(error.help("choose one with `--entry`")));
        };
        let (safety, mut findings) = (crate::back::safety(&module, options), Diagnostics::default());
        let settings = Settings {
            workgroups: dispatch.workgroups,
            subgroup_size: dispatch.subgroup_size,
            step_limit: dispatch.step_limit,
            clamps_indices: safety.clamp_indices,
            flushes_subnormals: module.language == Language::Hlsl,
            zeroes_workgroup_memory: safety.zero_workgroup_memory || module.language == Language::Wgsl,
        };
        let outcome = polyshade_interp::run(&module.ir, entry, &settings, &mut dispatch.resources, &mut findings);
        module.report = module.report.with_all(findings.as_slice().iter().chain(outcome.as_ref().err()).cloned());
        match outcome {
            Ok(printed) => Ok(Run { module, resources: dispatch.resources, printed }),
            Err(_) => Err(module.report),
        }
    }
}

impl Run {
    /// The contents of a resource.
    pub fn bytes(&self, at: impl Into<BindPoint>) -> Option<&[u8]> {
        Some(&self.resources.get(&at.into().0)?.bytes)
    }

    /// What `printf` printed, a line for each call.
    pub fn printed(&self) -> &str {
        &self.printed
    }

    /// The compiler's warnings, and what a GPU would have hidden: accesses out of bounds, uses of uninitialized
    /// memory, data races, and barriers that not every invocation reaches.
    pub fn findings(&self) -> &Report {
        &self.module.report
    }
}

impl fmt::Display for Run {
    fn fmt(&self, formatter: &mut fmt::Formatter) -> fmt::Result {
        let module = &self.module.ir;
        let is_written = |&global: &_| {
            module.pointer_of(global).space == Space::Storage && module.pointer_of(global).access.can_write()
        };
        let written: Vec<_> = Reach::of_entry_points(module).globals.into_iter().filter(is_written).collect();
        formatter.write_str(&self.printed)?;
        for (&slot, resource) in &self.resources {
            let Slot::Bound(at, index) = slot else { continue };
            let Some(&global) = written.iter().find(|&&global| module.globals[global].binding == Some(at)) else {
                continue;
            };
            let (name, contents) = (
                &module.names[module.globals[global].name],
                polyshade_interp::describe_buffer(module, global, &resource.bytes),
            );
            let element = if index == 0 { String::new() } else { format!(":{index}") };
            writeln!(
                formatter,
                "{}:{}{element} {name}{}= {contents}",
                at.set,
                at.binding,
                if name.is_empty() { "" } else { " " }
            )?;
        }
        Ok(())
    }
}
