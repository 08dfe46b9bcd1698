//! The npm package.

use std::path::Path;
use std::process::Command;

use anyhow::{Context, Result};
use wasm_bindgen_cli_support::Bindgen;

use crate::{artifacts, build, copy, in_project, typescript, write};

pub fn assemble(folder: &Path, toolchain: Option<&Path>) -> Result<()> {
    let mut cargo = Command::new(toolchain.map_or(env!("CARGO").into(), |prefix| prefix.join("bin/cargo")));
    cargo.envs(toolchain.map(|prefix| ("RUSTC", prefix.join("bin/rustc"))));
    cargo.args(["build", "--package", "polyshade-wasm", "--message-format=json"]);
    let messages = build(cargo.args(["--profile", "wasm", "--target", "wasm32-unknown-unknown"]))?;
    let module = artifacts(&messages).next().context("Cargo made no module")?;
    let mut bindgen = Bindgen::new();
    bindgen.input_path(module).out_name("polyshade").web(true)?.omit_default_module_path(false);
    bindgen.remove_name_section(true).remove_producers_section(true).generate(folder)?;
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
