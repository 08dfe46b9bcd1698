//! Builds what Cargo cannot install, run as `cargo dist COMMAND`.

mod c;
mod npm;
mod typescript;

use std::ffi::OsStr;
use std::path::{Path, PathBuf};
use std::process::{Command, Stdio};

use anyhow::{Context, Result, ensure};
use clap::Parser;

#[derive(Parser)]
#[command(bin_name = "cargo dist", about = "Builds the C library and the npm package")]
enum Product {
    /// Install libpolyshade with its header, its pkg-config file and its CMake package
    C {
        /// Where to install, such as /usr/local
        prefix: PathBuf,
        /// Cargo's profile
        #[arg(long, default_value = "c")]
        profile: String,
    },
    /// Put the npm package in a folder, ready for `npm pack`
    Npm {
        /// The folder
        folder: PathBuf,
        /// Where `wasm-opt` and Rust for wasm32-unknown-unknown are installed, if not on the path
        #[arg(long, value_name = "PREFIX")]
        toolchain: Option<PathBuf>,
    },
}

fn main() -> Result<()> {
    match Product::parse() {
        Product::C { prefix, profile } => c::install(&prefix, &profile),
        Product::Npm { folder, toolchain } => npm::assemble(&folder, toolchain.as_deref()),
    }
}

fn in_project(path: &str) -> PathBuf {
    Path::new(env!("CARGO_MANIFEST_DIR")).join("../..").join(path)
}

/// Runs a build, and gives Cargo's messages.
fn build(cargo: &mut Command) -> Result<Vec<serde_json::Value>> {
    let output = cargo.current_dir(in_project("")).stderr(Stdio::inherit()).output().context("cannot run Cargo")?;
    let messages: Vec<serde_json::Value> =
        serde_json::Deserializer::from_slice(&output.stdout).into_iter().collect::<Result<_, _>>()?;
    messages.iter().filter_map(|message| message["message"]["rendered"].as_str()).for_each(|text| eprint!("{text}"));
    ensure!(output.status.success(), "the build failed");
    Ok(messages)
}

/// The files of the last thing that was built.
fn artifacts(messages: &[serde_json::Value]) -> impl Iterator<Item = &Path> {
    let files = messages.iter().rev().find_map(|message| message["filenames"].as_array());
    files.into_iter().flatten().filter_map(|file| file.as_str().map(Path::new))
}

fn write(path: &Path, contents: impl AsRef<[u8]>) -> Result<()> {
    std::fs::create_dir_all(path.parent().unwrap_or(path))?;
    std::fs::write(path, contents).with_context(|| format!("cannot write `{}`", path.display()))
}

/// Copies `file` into `folder` as `name`.
fn copy(file: &Path, folder: &Path, name: impl AsRef<OsStr>) -> Result<()> {
    write(
        &folder.join(name.as_ref()),
        std::fs::read(file).with_context(|| format!("cannot read `{}`", file.display()))?,
    )
}
