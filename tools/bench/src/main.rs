//! Times each route beside its fastest peer, in one process. `docs/performance.md` has the method.

mod input;
mod measure;
mod naga;
mod shaderc;
mod spirv_opt;

use std::path::PathBuf;
use std::time::Duration;

use anyhow::{Context, Result};
use clap::{Parser, ValueEnum};
use polyshade::{Language, Target};

use crate::input::Input;

/// Times each route beside its fastest peer
#[derive(Parser)]
#[command(bin_name = "cargo xtask bench")]
struct Arguments {
    /// A folder of shaders. A `manifest.json` in it or above it gives stages and entry points
    path: PathBuf,
    /// The targets [default: spv, or for SPIR-V input, the text targets]
    #[arg(long, value_delimiter = ',')]
    to: Vec<Target>,
    /// Optimize, on both sides
    #[arg(short = 'O')]
    optimize: bool,
    /// Milliseconds to spend on each file and target
    #[arg(long, default_value = "400")]
    time: u64,
    /// Compile so many times with one side only, then print the memory that it took. For profilers
    #[arg(long, value_name = "SIDE", requires = "to")]
    only: Option<Side>,
    #[arg(long, default_value = "1", requires = "only")]
    repeat: usize,
}

#[derive(Clone, Copy, ValueEnum)]
enum Side {
    Polyshade,
    Peer,
}

/// Compiles one input from its bytes, and gives the size of the output.
type Compile<'a> = Box<dyn Fn() -> Result<usize> + 'a>;

fn compiler<'a>(side: Side, input: &'a Input, target: Target, optimize: bool) -> Result<Compile<'a>> {
    Ok(match (side, input.language) {
        (Side::Polyshade, _) => {
            let mut options = input.options();
            options.optimize = optimize;
            Box::new(move || {
                let output = polyshade::compile(input.source(), target, &options)?;
                Ok(output.words().map_or_else(|| output.bytes().len(), size_of_val))
            })
        }
        (Side::Peer, Language::Wgsl | Language::Spirv) => {
            let optimizer = (optimize && target == Target::Spirv).then(spirv_opt::SpirvOpt::load).transpose()?;
            Box::new(move || naga::compile(input, target, optimizer.as_ref()))
        }
        (Side::Peer, _) => {
            anyhow::ensure!(target == Target::Spirv, "shaderc writes only SPIR-V");
            let shaderc = shaderc::Shaderc::load(input, optimize)?;
            Box::new(move || shaderc.compile(input))
        }
    })
}

fn main() -> Result<()> {
    let arguments = Arguments::parse();
    let inputs = input::find(&arguments.path)?;
    if let Some(side) = arguments.only {
        let compile =
            compiler(side, inputs.first().context("there is no shader")?, arguments.to[0], arguments.optimize)?;
        return measure::print_memory(|| (0..arguments.repeat).try_for_each(|_| compile().map(drop)));
    }
    for group in inputs.chunk_by(|a, b| a.language == b.language) {
        let defaults: &[_] = match group[0].language {
            Language::Spirv => &[Target::Wgsl, Target::Hlsl, Target::Glsl, Target::Msl],
            _ => &[Target::Spirv],
        };
        for &target in if arguments.to.is_empty() { defaults } else { &arguments.to } {
            route(group, target, &arguments)?;
        }
    }
    Ok(())
}

/// Prints the table for inputs of one language.
fn route(inputs: &[Input], target: Target, arguments: &Arguments) -> Result<()> {
    let language = inputs[0].language;
    let peer = if matches!(language, Language::Wgsl | Language::Spirv) { "naga" } else { "shaderc" };
    println!("\n{} to {}, beside {peer}", language.name(), target.name());
    println!(
        "{:32} {:>8} {:>11} {:>11} {:>7} {:>9} {:>9}",
        "file", "bytes", "ours, us", "peer, us", "ratio", "ours, KiB", "peer, KiB"
    );
    let mut ratios = Vec::new();
    for input in inputs {
        let sides = [Side::Polyshade, Side::Peer].map(|side| {
            let compile = compiler(side, input, target, arguments.optimize)?;
            compile().map(|_| compile)
        });
        let (ours, theirs) = match sides {
            [Ok(ours), Ok(theirs)] => (ours, theirs),
            [ours, theirs] => {
                let (who, error) = ours
                    .err()
                    .map(|error| ("polyshade", error))
                    .or(theirs.err().map(|error| (peer, error)))
                    .context("one failed")?;
                println!("{:32} {who} fails: {}", input.name, error.to_string().lines().next().unwrap_or_default());
                continue;
            }
        };
        let [ours, theirs] = measure::times([&ours, &theirs], Duration::from_millis(arguments.time));
        let [our_memory, their_memory] =
            ["polyshade", "peer"].map(|side| measure::memory(side, input, target, arguments.optimize));
        let (name, bytes, ratio) = (&input.name, input.bytes.len(), theirs / ours);
        println!(
            "{name:32} {bytes:>8} {:>11.1} {:>11.1} {ratio:>6.1}x {:>9} {:>9}",
            ours * 1e6,
            theirs * 1e6,
            our_memory?,
            their_memory?
        );
        ratios.push(ratio);
    }
    if let Some(least) = ratios.iter().copied().reduce(f64::min) {
        let mean = (ratios.iter().map(|ratio| ratio.ln()).sum::<f64>() / ratios.len() as f64).exp();
        println!("geometric mean {mean:.1}x, least {least:.1}x, on {} of {} files", ratios.len(), inputs.len());
    }
    Ok(())
}
