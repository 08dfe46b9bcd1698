//! The flags that every command takes, and the library's options that they stand for.

use clap::{Args, ValueEnum};
use polyshade::{Environment, Language, Options, OverrideValue, Safety, Stage};

use crate::arguments::one_of;

#[derive(Args)]
pub struct Flags {
    #[command(flatten)]
    input: InputFlags,
    #[command(flatten)]
    output: OutputFlags,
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
    pub fn to_options(&self) -> Options {
        let Self { input, output } = self;
        let mut options = Options::default();
        options.language = input.from;
        options.stage = input.stage;
        options.entry = input.entry.clone();
        options.overrides = input.overrides.clone();
        options.native = input.native;
        options.environment = output.target_env;
        options.optimize = output.optimize;
        options.debug_info = output.debug_info;
        options.strip = output.strip;
        options.safety = output.safety.as_deref().map(safety);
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

fn parse_override(text: &str) -> Result<(String, OverrideValue), &'static str> {
    let (key, value) = text.split_once('=').ok_or("expected KEY=VALUE")?;
    Ok((key.to_owned(), value.parse().map_err(|_| "the value must be a number, `true` or `false`")?))
}
