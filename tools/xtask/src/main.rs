//! Development commands, run as `cargo xtask COMMAND`.

mod conformance;
mod generate;
mod grammar;
mod metal;
mod peers;
mod render;
mod vulkan;

use std::path::PathBuf;
use std::process::ExitCode;

use clap::Parser;

#[derive(Parser)]
#[command(bin_name = "cargo xtask", about = "Development commands for polyshade")]
enum Command {
    /// Compile cases, validate the output, and run it
    Conformance(conformance::Arguments),
    /// Write random programs whose results are known, as cases
    Generate(generate::Arguments),
    /// Draw a scene from each language and through each target, and compare the pictures
    Render,
    /// Check that the stand-in for Metal's library accepts MSL that Metal does
    CalibrateMsl {
        /// Lines of `{"id", "msl"}`, as `.jsonl.gz`
        file: PathBuf,
    },
    /// Do jobs on Vulkan for the other commands
    #[command(hide = true)]
    Vulkan,
    /// Time each route beside its fastest peer
    #[command(disable_help_flag = true)]
    Bench {
        #[arg(allow_hyphen_values = true)]
        arguments: Vec<std::ffi::OsString>,
    },
    /// Regenerate the SPIR-V grammar tables
    Grammar {
        /// Where SPIRV-Headers is installed, such as by `micromamba create -p PREFIX -c conda-forge spirv-headers`
        prefix: PathBuf,
    },
}

fn main() -> anyhow::Result<ExitCode> {
    let succeeded = match Command::parse() {
        Command::Conformance(arguments) => conformance::run(&arguments)?,
        Command::Generate(arguments) => generate::run(&arguments).map(|()| true)?,
        Command::Render => render::run()?,
        Command::CalibrateMsl { file } => metal::calibrate(&file)?,
        Command::Vulkan => vulkan::serve().map(|()| true)?,
        // A crate of its own, since it needs the release profile and the peers' libraries.
        Command::Bench { arguments } => {
            let mut cargo = std::process::Command::new(env!("CARGO"));
            cargo.args(["run", "--release", "--package", "bench", "--"]).args(arguments).status()?.success()
        }
        Command::Grammar { prefix } => grammar::generate(&prefix).map(|()| true)?,
    };
    Ok(if succeeded { ExitCode::SUCCESS } else { ExitCode::FAILURE })
}
