//! The `polyshade` command.

mod arguments;
mod batch;
mod build;
mod compile;
mod depfile;
mod files;
mod flags;
mod glslc;
mod jobs;
mod manifest;
mod manual;
mod pipeline;
mod progress;
mod reflect;
mod run;
mod session;
mod watch;

use std::process::ExitCode;

use crate::arguments::Command;

fn main() -> ExitCode {
    let succeeded = match glslc::requested().map_or_else(flags::parse, |arguments| Command::Glslc { arguments }) {
        Command::Glslc { arguments } => glslc::run(arguments),
        Command::Compile(arguments) => compile::compile(&arguments),
        Command::Check(arguments) => compile::check(&arguments),
        Command::Build(arguments) => build::build(&arguments),
        Command::Completions { shell } => manual::completions(shell),
        Command::Man { folder } => manual::man(&folder),
        Command::Reflect(arguments) => reflect::reflect(&arguments),
        Command::Run(arguments) => run::run(&arguments),
    };
    if succeeded { ExitCode::SUCCESS } else { ExitCode::FAILURE }
}
