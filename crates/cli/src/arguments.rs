//! The commands and their arguments.

use std::path::PathBuf;

use clap::builder::{PossibleValuesParser, TypedValueParser};
use clap::error::ErrorKind;
use clap::{Args, CommandFactory, Parser, ValueEnum};
use polyshade::Target;

use crate::flags::Flags;

const EXAMPLES: &str = "\
Examples:
  polyshade compile blur.wgsl -o blur.spv
  polyshade compile light.hlsl --stage fragment --entry PSMain --to msl
  polyshade check shaders/*.frag --watch
  polyshade help compile

The exit status is 0 for success, 1 for errors in a shader, and 2 for errors in the command.";

const COMPILE_EXAMPLES: &str = "\
Examples:
  polyshade compile blur.wgsl -O -o blur.spv
  polyshade compile light.hlsl --stage fragment --entry PSMain -D SHADOWS -I common --to msl
  polyshade compile shaders/*.frag --out-dir build --to spv --to wgsl
  polyshade compile sky.vert sky.frag --pipeline --out-dir build --to glsl --glsl-version 300es";

const BUILD_EXAMPLE: &str = "\
A manifest, whose options have the names of the flags of `compile`:
  version = 1
  out-dir = \"build\"
  to = [\"spv\", \"msl\"]

  [[shader]]
  source = \"light.hlsl\"
  options = { stage = \"fragment\", optimize = true }
  permutations = { SHADOWS = [false, true], SAMPLES = [1, 4] }";

/// A shader compiler: WGSL, HLSL, GLSL and SPIR-V in; SPIR-V, MSL, HLSL, GLSL and WGSL out
#[derive(Parser)]
// Describing the flags of every command takes longer than compiling a small shader.
#[command(name = "polyshade", version, after_help = EXAMPLES, defer = true)]
pub enum Command {
    /// Translate shaders
    #[command(after_help = COMPILE_EXAMPLES)]
    Compile(Compile),
    /// Report the errors in shaders, and write nothing
    #[command(after_help = "Example:\n  polyshade check blur.wgsl --entry main --override radius=4")]
    Check(Inputs),
    /// Compile the shaders of a manifest, in every permutation
    #[command(after_help = BUILD_EXAMPLE)]
    Build(crate::build::Build),
    /// Describe the entry points and resources of a shader, as JSON
    #[command(after_help = "Example:\n  polyshade reflect blur.wgsl --to msl")]
    Reflect(crate::reflect::Reflect),
    /// Run a compute shader on the CPU, and print its buffers
    #[command(after_help = "Example:\n  polyshade run double.comp --buffer 0:0=u32:3,5,7 --dispatch 3")]
    Run(crate::run::Run),
    /// Take glslc's command line, as this program does when its file is called `glslc`
    Glslc {
        /// glslc's arguments
        arguments: Vec<std::ffi::OsString>,
    },
    /// Print a script that lets a shell complete this command
    #[command(after_help = "Example:\n  source <(polyshade completions bash)")]
    Completions {
        /// The shell
        shell: clap_complete::Shell,
    },
    /// Write the man pages
    #[command(after_help = "Example:\n  polyshade man ~/.local/share/man/man1")]
    Man {
        /// The folder to write them to
        folder: PathBuf,
    },
}

#[derive(Args)]
pub struct Compile {
    /// Write to this file [default: standard output]
    #[arg(short, long, value_name = "FILE", conflicts_with = "out_dir")]
    pub output: Option<PathBuf>,
    /// Write `a/b.wgsl` to `DIR/b.wgsl.spv`, for each input and target
    #[arg(long, value_name = "DIR")]
    pub out_dir: Option<PathBuf>,
    /// What to write; may be repeated with --out-dir [default: the output's extension, or spv]
    #[arg(long, value_name = "TARGET", value_parser = one_of(Target::ALL, Target::name))]
    pub to: Vec<Target>,
    /// Write HLSL or GLSL as it is after preprocessing
    #[arg(short = 'E', conflicts_with_all = ["to", "out_dir"])]
    pub preprocess: bool,
    /// Write a rule for Make or Ninja that names the included files
    #[arg(long, value_name = "FILE")]
    pub depfile: Option<PathBuf>,
    #[command(flatten)]
    pub pipeline: crate::pipeline::Pipeline,
    #[command(flatten)]
    pub inputs: Inputs,
}

#[derive(Args)]
pub struct Inputs {
    /// The shaders; `-` is standard input
    #[arg(required = true, value_name = "FILE")]
    pub files: Vec<PathBuf>,
    #[command(flatten)]
    pub session: crate::session::Session,
    #[command(flatten)]
    pub flags: Flags,
}

#[derive(Clone, Copy, ValueEnum)]
pub enum DiagnosticStyle {
    /// With excerpts of the source
    Full,
    /// A line each, as file:line:column
    Short,
    /// A line of JSON each
    Json,
}

/// A parser for the names of `all`.
pub fn one_of<T: Copy + Send + Sync + 'static>(
    all: &'static [T],
    name: fn(T) -> &'static str,
) -> impl TypedValueParser<Value = T> {
    PossibleValuesParser::new(all.iter().map(|&value| name(value)))
        .map(move |text| *all.iter().find(|&&value| name(value) == text).expect("clap has checked the name"))
}

/// Exits as clap does for arguments that make no sense together.
pub fn usage_error(message: impl std::fmt::Display) -> ! {
    Command::command().error(ErrorKind::ArgumentConflict, message).exit()
}
