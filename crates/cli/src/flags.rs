//! The flags that every command takes, and the library's options that they stand for.

use std::path::PathBuf;
use std::sync::Arc;

use clap::{Args, ValueEnum};
use polyshade::{
    BufferLayout, Environment, HlslVersion, Language, Options, OverrideValue, RegisterClass, RegisterShift, Safety,
    Stage,
};

use crate::arguments::one_of;
use crate::includes::Folders;
use crate::targets::TargetFlags;

#[derive(Args)]
pub struct Flags {
    #[command(flatten)]
    input: InputFlags,
    #[command(flatten)]
    hlsl: HlslFlags,
    #[command(flatten)]
    output: OutputFlags,
    #[command(flatten)]
    targets: TargetFlags,
}

#[derive(Args)]
#[command(next_help_heading = "Input")]
struct InputFlags {
    /// The language [default: the file's extension]
    #[arg(long, value_name = "LANGUAGE", value_parser = one_of(Language::ALL, Language::name))]
    from: Option<Language>,
    /// The stage [default: what the source or its name says]
    #[arg(long, value_parser = one_of(Stage::ALL, Stage::name))]
    stage: Option<Stage>,
    /// The entry point [default: all for WGSL and SPIR-V, else `main`]
    #[arg(long, value_name = "NAME")]
    entry: Option<String>,
    /// Set an override or a specialization constant, by its name or id
    #[arg(long = "override", value_name = "KEY=VALUE", value_parser = parse_override)]
    overrides: Vec<(String, OverrideValue)>,
    /// Accept the WGSL that native wgpu programs use beyond WebGPU
    #[arg(long)]
    native: bool,
    /// Define a macro; without a value it is 1
    #[arg(short = 'D', value_name = "NAME[=VALUE]")]
    defines: Vec<String>,
    /// Look for included files in this folder too
    #[arg(short = 'I', value_name = "DIR")]
    include_folders: Vec<PathBuf>,
    /// Assign the bindings and locations that GLSL leaves out
    #[arg(long)]
    auto_map: bool,
}

#[derive(Args)]
#[command(next_help_heading = "HLSL input")]
struct HlslFlags {
    /// The version of the language
    #[arg(long, value_name = "YEAR", default_value = "2021", value_parser = one_of(HlslVersion::ALL, HlslVersion::name))]
    hlsl_version: HlslVersion,
    /// Make `half` 16 bits wide, and allow `float16_t`, `int16_t` and `uint16_t`
    #[arg(long = "enable-16bit-types")]
    enable_16bit_types: bool,
    /// How buffers are laid out
    #[arg(long, default_value = "relaxed", value_parser = one_of(BufferLayout::ALL, BufferLayout::name))]
    layout: BufferLayout,
    /// Make matrices row-major where the source does not say
    #[arg(long)]
    row_major: bool,
    /// Add to the registers of one letter, in one space or all, as in `t=100` or `u,space1=200`
    #[arg(long = "shift", value_name = "LETTER[,spaceN]=AMOUNT", value_parser = parse_shift)]
    shifts: Vec<RegisterShift>,
    /// Negate the y of the position that is written
    #[arg(long)]
    invert_y: bool,
}

#[derive(Args)]
#[command(next_help_heading = "Output")]
struct OutputFlags {
    /// The version of Vulkan that must accept SPIR-V
    #[arg(long, value_name = "ENV", default_value = "vulkan1.1")]
    #[arg(value_parser = one_of(Environment::ALL, Environment::name))]
    target_env: Environment,
    /// Optimize
    #[arg(short = 'O', long)]
    optimize: bool,
    /// Keep the source and its lines, for debuggers
    #[arg(short = 'g', long)]
    debug_info: bool,
    /// Leave the source's names out of SPIR-V
    #[arg(long, conflicts_with = "debug_info")]
    strip: bool,
    /// The safety rules to apply, separated by commas [default: all for WGSL, else arithmetic]
    #[arg(long, value_name = "RULES", value_delimiter = ',')]
    safety: Option<Vec<SafetyRule>>,
}

#[derive(Clone, Copy, PartialEq, ValueEnum)]
enum SafetyRule {
    /// Every rule
    All,
    /// No rule
    None,
    /// Clamp indices
    Indices,
    /// Clamp texel coordinates
    Texels,
    /// Keep the language's results for division by zero, wide shifts and conversions out of range
    Arithmetic,
    /// Zero workgroup memory
    Workgroup,
    /// Bound loops
    Loops,
    /// Leave padding in buffers untouched
    Padding,
}

impl Flags {
    /// A new search for included files.
    pub fn includes(&self) -> Arc<Folders> {
        Arc::new(Folders::new(&self.input.include_folders))
    }

    pub fn to_options(&self) -> Options {
        let Self { input, hlsl, output, targets } = self;
        let mut options = Options::default();
        options.language = input.from;
        options.stage = input.stage;
        options.entry = input.entry.clone();
        options.overrides = input.overrides.clone();
        options.native = input.native;
        options.defines = input.defines.iter().map(|text| split_define(text, "1")).collect();
        options.includes = Some(self.includes());
        options.auto_map = input.auto_map;
        options.hlsl_version = hlsl.hlsl_version;
        options.enable_16bit_types = hlsl.enable_16bit_types;
        options.layout = hlsl.layout;
        options.row_major = hlsl.row_major;
        options.register_shifts = hlsl.shifts.clone();
        options.invert_y = hlsl.invert_y;
        options.environment = output.target_env;
        options.optimize = output.optimize;
        options.debug_info = output.debug_info;
        options.strip = output.strip;
        options.safety = output.safety.as_deref().map(safety);
        targets.apply(&mut options);
        options
    }
}

fn safety(rules: &[SafetyRule]) -> Safety {
    let has = |rule| rules.contains(&rule) || rules.contains(&SafetyRule::All);
    Safety {
        clamp_indices: has(SafetyRule::Indices),
        clamp_texel_coordinates: has(SafetyRule::Texels),
        guard_arithmetic: has(SafetyRule::Arithmetic),
        zero_workgroup_memory: has(SafetyRule::Workgroup),
        bound_loops: has(SafetyRule::Loops),
        keep_padding: has(SafetyRule::Padding),
    }
}

/// The name and the body in `NAME=BODY`, or in `NAME` alone, the name and `default`.
pub fn split_define(text: &str, default: &str) -> (String, String) {
    let (name, body) = text.split_once('=').unwrap_or((text, default));
    (name.to_owned(), body.to_owned())
}

fn parse_shift(text: &str) -> Result<RegisterShift, &'static str> {
    let parse = || {
        let (registers, amount) = text.split_once('=')?;
        let (letter, space) =
            registers.split_once(",space").map_or((registers, None), |(letter, space)| (letter, Some(space)));
        let class = RegisterClass::from_letter(letter.parse().ok()?)?;
        Some(RegisterShift { class, space: space.map(str::parse).transpose().ok()?, amount: amount.parse().ok()? })
    };
    parse().ok_or("expected `b`, `s`, `t` or `u`, perhaps with a space, and an amount, as in `t=100` or `u,space1=200`")
}

fn parse_override(text: &str) -> Result<(String, OverrideValue), &'static str> {
    let (key, value) = text.split_once('=').ok_or("expected KEY=VALUE")?;
    Ok((key.to_owned(), value.parse().map_err(|_| "the value must be a number, `true` or `false`")?))
}
