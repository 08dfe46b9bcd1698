//! Development commands, run as `cargo xtask COMMAND`.

mod grammar;

use std::path::PathBuf;
use std::process::ExitCode;

use clap::Parser;

#[derive(Parser)]
#[command(bin_name = "cargo xtask", about = "Development commands for polyshade")]
enum Command {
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
    match Command::parse() {
        // A crate of its own, since it needs the release profile and the peers' libraries.
        Command::Bench { arguments } => {
            let mut cargo = std::process::Command::new(env!("CARGO"));
            let status = cargo.args(["run", "--release", "--package", "bench", "--"]).args(arguments).status()?;
            Ok(if status.success() { ExitCode::SUCCESS } else { ExitCode::FAILURE })
        }
        Command::Grammar { prefix } => grammar::generate(&prefix).map(|()| ExitCode::SUCCESS),
    }
}
