//! The C library.

use std::path::Path;
use std::process::Command;

use anyhow::{Context, Result};

use crate::{artifacts, build, copy, in_project, write};

pub fn install(prefix: &Path, profile: &str) -> Result<()> {
    let mut cargo = Command::new(env!("CARGO"));
    cargo.args(["rustc", "--package", "polyshade-capi", "--message-format=json", "--profile", profile]);
    let messages = build(cargo.args(["--", "--print", "native-static-libs"]))?;
    for file in artifacts(&messages) {
        let name = file.file_name().unwrap_or_default().to_string_lossy();
        // An import library has its DLL's name inside.
        let name = if name.contains(".dll") { name.into_owned() } else { name.replace("polyshade_c", "polyshade") };
        copy(file, &prefix.join(if name.ends_with(".dll") { "bin" } else { "lib" }), name)?;
    }
    let mut notes = messages.iter().filter_map(|message| message["message"]["message"].as_str());
    let needed =
        notes.find_map(|note| note.strip_prefix("native-static-libs: ")).context("rustc named no system libraries")?;
    for (name, folder) in [
        ("polyshade.pc", "lib/pkgconfig"),
        ("polyshade-config.cmake", "lib/cmake/polyshade"),
        ("polyshade-config-version.cmake", "lib/cmake/polyshade"),
    ] {
        let template = std::fs::read_to_string(in_project("crates/capi/install").join(name))?;
        let text = template.replace("@VERSION@", env!("CARGO_PKG_VERSION")).replace("@SYSTEM_LIBRARIES@", needed);
        write(&prefix.join(folder).join(name), text)?;
    }
    write(&prefix.join("include/polyshade.h"), header()?)
}

fn header() -> Result<Vec<u8>> {
    let config = cbindgen::Config::from_file(in_project("crates/capi/cbindgen.toml")).map_err(anyhow::Error::msg)?;
    // These files alone, since shaderc's functions have a header of their own.
    let sources =
        ["includes", "options", "result", "compile"].map(|name| in_project(&format!("crates/capi/src/{name}.rs")));
    let builder = sources.iter().fold(cbindgen::Builder::new().with_config(config), cbindgen::Builder::with_src);
    let mut text = Vec::new();
    builder.generate()?.write(&mut text);
    Ok(text)
}
