//! shaderc's defaults, options and messages, for programs that stand in for it or for `glslc`.

use std::fmt;

use crate::{Environment, HlslVersion, Options, RegisterClass, RegisterShift, Report, Severity, Stage};

/// A kind of resource whose bindings can start from a base.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum UniformKind {
    /// Separate samplers, and `s` registers.
    Sampler,
    /// Textures, and `t` registers.
    Texture,
    /// GLSL's storage images.
    Image,
    /// Uniform blocks, and `b` registers.
    Buffer,
    /// GLSL's storage blocks.
    StorageBuffer,
    /// `u` registers.
    UnorderedAccess,
}

/// What shaderc's options choose. Its defaults are Vulkan 1.0 and HLSL 2018.
#[derive(Clone, Debug)]
#[non_exhaustive]
pub struct Config {
    /// The options that mean the same here.
    pub options: Options,
    /// What is added to the bindings of each kind, in one stage or all. The last that applies counts.
    pub bases: Vec<(UniformKind, Option<Stage>, u32)>,
    /// The minor version of SPIR-V, which overrules the environment.
    pub spirv_minor_version: Option<u8>,
    /// Drops warnings.
    pub hides_warnings: bool,
    /// Counts warnings as errors, unless they are hidden.
    pub warnings_are_errors: bool,
}

impl Default for Config {
    fn default() -> Self {
        Self {
            options: Options {
                environment: Environment::Vulkan1_0,
                hlsl_version: HlslVersion::V2018,
                is_for_shaderc: true,
                ..Options::default()
            },
            bases: Vec::new(),
            spirv_minor_version: None,
            hides_warnings: false,
            warnings_are_errors: false,
        }
    }
}

impl Config {
    /// The options for a source of the stage `forced`, or else of what its `#pragma` says, or else of `default`.
    pub fn options_for(&self, forced: Option<Stage>, default: Option<Stage>) -> Options {
        let mut options = Options { stage: forced, default_stage: default, ..self.options.clone() };
        let newest = |minor| Environment::ALL.iter().copied().rfind(|it| it.spirv_minor_version() <= minor);
        options.environment = self.spirv_minor_version.and_then(newest).unwrap_or(options.environment);
        options.strip = options.optimize && !options.debug_info;
        // Engines reflect on the output to lay out their descriptor sets.
        options.keep_unused |= !options.optimize;
        for &(kind, _, amount) in self.bases.iter().filter(|base| base.1.is_none() || base.1 == forced.or(default)) {
            if let Some(base) = options.binding_bases.get_mut(kind as usize) {
                *base = amount;
            }
            let class = match kind {
                UniformKind::Sampler => RegisterClass::Sampler,
                UniformKind::Texture => RegisterClass::Read,
                UniformKind::Buffer => RegisterClass::Constant,
                UniformKind::UnorderedAccess => RegisterClass::Write,
                UniformKind::Image | UniformKind::StorageBuffer => continue,
            };
            options.register_shifts.push(RegisterShift { class, space: None, amount });
        }
        options
    }
}

/// The number in `450core` or `310es`, and the profile after it.
pub fn split_version(text: &str) -> Option<(u16, &str)> {
    let (number, profile) = text.split_at_checked(3)?;
    ["", "core", "compatibility", "es"].contains(&profile).then_some((number.parse().ok()?, profile))
}

/// Messages as shaderc words them. It displays a line for each: `file:line: error: message`.
#[derive(Clone, Debug, Default)]
#[non_exhaustive]
pub struct Log {
    /// How many are errors.
    pub errors: usize,
    /// How many are warnings.
    pub warnings: usize,
    text: String,
}

impl Log {
    /// Adds the messages of `report`, which is about the file `input`.
    pub fn add(&mut self, report: &Report, input: &str, config: &Config) {
        for message in report.messages().filter(|message| message.severity == Severity::Error || !config.hides_warnings)
        {
            let is_error = message.severity == Severity::Error || config.warnings_are_errors;
            let (count, severity) =
                if is_error { (&mut self.errors, "error") } else { (&mut self.warnings, "warning") };
            *count += 1;
            let place = message.location.map_or_else(|| input.to_owned(), |at| format!("{}:{}", at.file, at.line));
            self.text += &format!("{place}: {severity}: {}\n", message.message);
        }
    }
}

impl fmt::Display for Log {
    fn fmt(&self, formatter: &mut fmt::Formatter) -> fmt::Result {
        formatter.write_str(&self.text)
    }
}
