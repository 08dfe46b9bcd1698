//! Development commands, run as `cargo xtask COMMAND`.

mod grammar;

use std::path::PathBuf;
use std::process::ExitCode;

use clap::Parser;

#[derive(Parser)]
#[command(bin_name = "cargo xtask", about = "Development commands for polyshade")]
enum Command {
    /// Regenerate the SPIR-V grammar tables
    Grammar {
        /// Where SPIRV-Headers is installed, such as by `micromamba create -p PREFIX -c conda-forge spirv-headers`
        prefix: PathBuf,
    },
}

fn main() -> anyhow::Result<ExitCode> {
    match Command::parse() {
        Command::Grammar { prefix } => grammar::generate(&prefix).map(|()| ExitCode::SUCCESS),
    }
}
