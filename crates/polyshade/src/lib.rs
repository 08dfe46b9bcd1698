//! A shader compiler: WGSL, HLSL, GLSL and SPIR-V in; SPIR-V, MSL, HLSL, GLSL and WGSL out.
//!
//! [`compile`] does everything in one call:
//!
//! ```
//! use polyshade::{Options, Source, Target};
//!
//! let source = Source::new("red.wgsl", "@fragment fn main() -> @location(0) vec4f { return vec4f(1, 0, 0, 1); }");
//! let output = polyshade::compile(source, Target::Spirv, &Options::default())?;
//! assert_eq!(output.words().unwrap()[0], 0x0723_0203);
//! # Ok::<(), polyshade::Report>(())
//! ```
//!
//! To make several pipelines or targets of one source, [parse](Module::parse) it once, then
//! [specialize](Module::specialize) and [write](Module::write) clones of the [`Module`].
//!
//! The library reads no files unless it is given [`Folders`], keeps no state between calls, and needs at most 1 MiB of
//! stack. Bad input gives a [`Report`], never a panic.
//!
//! ```
//! use std::collections::BTreeMap;
//! use std::sync::Arc;
//!
//! use polyshade::{Module, Options, Source, Target};
//!
//! let header = ("tint.hlsli".to_owned(), "cbuffer Material { float4 tint; }".to_owned());
//! let mut options = Options::default();
//! options.includes = Some(Arc::new(BTreeMap::from([header])));
//! let text = "#include \"tint.hlsli\"\nfloat4 main() : SV_Target { return tint; }";
//! let module = Module::parse(Source::new("tint.frag.hlsl", text), &options)?;
//!
//! assert_eq!(module.reflect(Target::Msl, &options)?.resources.len(), 1);
//! for target in [Target::Msl, Target::Wgsl] {
//!     println!("{}", module.clone().write(target, &options)?.text().unwrap());
//! }
//! # Ok::<(), polyshade::Report>(())
//! ```
//!
//! # Features
//!
//! All are on by default: `wgsl-in`, `hlsl-in`, `glsl-in` and `spv-in` read a language; `spv-out`, `wgsl-out`,
//! `hlsl-out`, `glsl-out` and `msl-out` write one; `run` is the interpreter; `dumps` has syntax trees, and the IR as
//! text and RON; and `utf16` reads sources in that encoding. A language whose feature is off gives an error.

// What only some languages use is idle without them.
#![cfg_attr(not(feature = "default"), allow(unused))]

mod back;
mod binary;
mod bindings;
#[cfg(any(feature = "hlsl-in", feature = "glsl-in"))]
mod cfamily;
mod clashes;
mod folders;
mod front;
mod includes;
mod module;
#[cfg(feature = "run")]
mod numbers;
mod options;
mod output;
pub mod reflection;
mod report;
#[cfg(feature = "run")]
mod run;
mod settings;
#[cfg(feature = "hlsl-in")]
pub mod shaderc;
mod source;
mod target;
mod text;

pub use bindings::{BindingPlan, BindingRule, ResourceKind};
pub use folders::Folders;
pub use includes::Includes;
pub use module::Module;
#[cfg(feature = "run")]
pub use numbers::encode_numbers;
pub use options::{Options, OverrideValue};
pub use output::Output;
#[cfg(feature = "hlsl-in")]
pub use polyshade_hlsl_in::{BufferLayout, RegisterClass, RegisterShift, Version as HlslVersion};
pub use polyshade_ir::{Stage, TexelFormat};
pub use polyshade_passes::Safety;
pub use polyshade_spirv::Environment;
pub use report::{Format, Location, Message, Note, Report, Severity};
#[cfg(feature = "run")]
pub use run::{BindPoint, Dispatch, Run};
pub use settings::Setting;
pub use source::{Language, Source};
pub use target::Target;
pub use text::{GlslVersion, Loss, MslOptions, MslVersion, ShaderModel, TextOptions};

const _: () = {
    const fn can_be_shared<T: Send + Sync>() {}
    can_be_shared::<(Module, Options, Output, Report)>();
};

/// Parses, checks, specializes and writes one shader.
pub fn compile(source: Source, target: Target, options: &Options) -> Result<Output, Report> {
    match target {
        Target::Ast if cfg!(feature = "dumps") => front::syntax_tree(source, options),
        _ => Module::parse(source, options)?.write(target, options),
    }
}

/// Parses one shader and [reflects](Module::reflect) on it. The report holds the warnings.
pub fn reflect(source: Source, target: Target, options: &Options) -> Result<(reflection::Reflection, Report), Report> {
    reflection::reflect(Module::parse(source, options)?, target, options)
}

/// The text of HLSL or GLSL after preprocessing.
pub fn preprocess(source: Source, options: &Options) -> Result<Output, Report> {
    front::preprocessed_text(source, options)
}

/// Reports every error in a shader, or gives its warnings.
///
/// WGSL gets the checks of pipeline creation only if the options name an entry point or an override.
pub fn check(source: Source, options: &Options) -> Result<Report, Report> {
    let module = Module::parse(source, &Options { check_unreached: true, ..options.clone() })?;
    match module.language() {
        Language::Wgsl if options.entry.is_none() && options.overrides.is_empty() => Ok(module.warnings().clone()),
        Language::Wgsl => Ok(module.specialize(options)?.warnings().clone()),
        _ if !cfg!(feature = "spv-out") => Ok(module.warnings().clone()),
        _ => Ok(module.write(Target::Spirv, options)?.warnings().clone()),
    }
}
