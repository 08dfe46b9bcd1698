//! The npm package.

use std::path::Path;
use std::process::Command;

use anyhow::{Context, Result, ensure};
use wasm_bindgen_cli_support::Bindgen;

use crate::{artifacts, build, copy, in_project, typescript, write};

pub fn assemble(folder: &Path, toolchain: Option<&Path>) -> Result<()> {
    let tool = |name: &str| toolchain.map_or(name.into(), |prefix| prefix.join("bin").join(name));
    let mut cargo = Command::new(tool("cargo"));
    cargo.env("RUSTC", tool("rustc"));
    cargo.args(["build", "--package", "polyshade-wasm", "--message-format=json"]);
    let messages = build(cargo.args(["--profile", "wasm", "--target", "wasm32-unknown-unknown"]))?;
    let module = artifacts(&messages).next().context("Cargo made no module")?;
    let mut bindgen = Bindgen::new();
    bindgen.input_path(module).out_name("polyshade").web(true)?.omit_default_module_path(false);
    bindgen.generate(folder)?;
    // With like functions side by side, the module compresses better.
    let (mut optimizer, module) = (Command::new(tool("wasm-opt")), folder.join("polyshade_bg.wasm"));
    optimizer.args(["-O2", "--skip-pass=inlining-optimizing", "--skip-pass=merge-similar-functions"]);
    optimizer
        .args(["--reorder-functions-by-name", "--strip-debug", "--strip-producers"])
        .arg(&module)
        .arg("-o")
        .arg(&module);
    ensure!(optimizer.status().context("cannot run Binaryen's `wasm-opt`")?.success(), "`wasm-opt` failed");
    for entry in in_project("crates/wasm/npm").read_dir()? {
        let entry = entry?;
        copy(&entry.path(), folder, entry.file_name())?;
    }
    for licence in ["LICENSE-APACHE", "LICENSE-MIT"] {
        copy(&in_project(licence), folder, licence)?;
    }
    write(&folder.join("settings.d.ts"), typescript::settings())?;
    write(&folder.join("reflection.d.ts"), typescript::reflection()?)
}
