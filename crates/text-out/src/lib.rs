//! Writes WGSL, HLSL, GLSL and MSL.
//!
//! [`prepare`] runs the passes that a target lists in its profile, which leave only what it can spell. Then the
//! bindings are planned, and [`Prepared::print`] hands the module to one printing core. The core decides what becomes
//! a temporary, recovers loops and names things; a dialect adds its types, its spellings and its entry points.

mod glsl;
mod hlsl;
mod msl;
mod options;
mod prepare;
mod print;
mod wgsl;

pub use options::{GlslVersion, Language, MslOptions, MslVersion, Options, ShaderModel};
use polyshade_base::{Diagnostic, Names, SourceMap, Span};
use polyshade_ir::{FunctionId, GlobalId, Module, OverrideId};
use polyshade_passes::bindings::Request;
use polyshade_passes::interface::Interface;
use polyshade_passes::memory::Gaps;
use polyshade_passes::overrides::Frozen;
pub use prepare::prepare;

/// What the passes have found out about a module, and added to it.
#[derive(Debug, Default)]
pub struct Prepared {
    /// The resources that need slots.
    pub requests: Vec<Request>,
    /// The overrides that lost their effect, and why.
    pub frozen: Vec<(OverrideId, Frozen)>,
    /// The buffers whose sizes the host must pass, in order.
    pub measured: Vec<GlobalId>,
    /// The functions to print, each after those that it calls.
    pub functions: Vec<FunctionId>,
    interfaces: Vec<Interface>,
    gaps: Gaps,
    /// Whether some operation involves other invocations.
    is_convergent: bool,
}

/// A shader as text.
#[derive(Debug)]
pub struct Printed {
    /// The text.
    pub text: String,
    /// The name of each entry point there.
    pub entry_points: Vec<String>,
    /// The name by which a host finds each resource that is declared there.
    pub resources: Vec<(GlobalId, String)>,
}

impl Prepared {
    /// Prints `module`, whose bindings have been planned. With `sources`, the text refers to their lines.
    pub fn print(
        &self,
        module: &mut Module,
        options: &Options,
        sources: Option<&SourceMap>,
    ) -> Result<Printed, Diagnostic> {
        let mut names: Names = std::mem::take(&mut module.names);
        let job = print::Job { module, names: &mut names, prepared: self, options, sources };
        let printed = match options.language {
            Language::Wgsl if cfg!(feature = "wgsl") => print::print(job, &wgsl::Wgsl),
            Language::Hlsl(_) if cfg!(feature = "hlsl") => print::print(job, &hlsl::Hlsl),
            Language::Glsl(_) if cfg!(feature = "glsl") => print::print(job, &glsl::Glsl),
            Language::Msl(_) if cfg!(feature = "msl") => print::print(job, &msl::Msl::new(module)),
            _ => Err(Diagnostic::error(Span::NONE, "this build of polyshade has no such printer")),
        };
        module.names = names;
        printed
    }
}
