//! The other compilers and validators, which are found on `PATH` or under `$PEERS`.

use std::io::Write;
use std::path::PathBuf;
use std::process::{Command, Stdio};

use anyhow::{Context, Result, bail};
use polyshade::{Environment, Language, Stage};

/// The conda prefix that has SPIRV-Tools, glslang and lavapipe, if they are not installed for the whole system.
pub fn conda_prefix() -> Option<PathBuf> {
    let cache = || Some(std::env::home_dir()?.join(".cache/polyshade-peers"));
    Some(std::env::var_os("PEERS").map(PathBuf::from).or_else(cache)?.join("conda")).filter(|prefix| prefix.is_dir())
}

/// Runs `program` with `input`. A refusal is an error with all that the program said.
fn run(program: &str, arguments: &[&str], input: &[u8]) -> Result<Vec<u8>> {
    let installed = conda_prefix().map(|prefix| prefix.join("bin").join(program)).filter(|path| path.is_file());
    let mut command = Command::new(installed.unwrap_or_else(|| program.into()));
    command.args(arguments).stdin(Stdio::piped()).stdout(Stdio::piped()).stderr(Stdio::piped());
    let mut child = command.spawn().with_context(|| format!("cannot start `{program}`"))?;
    // One that stops reading early says why in its output.
    _ = child.stdin.take().expect("the input is a pipe").write_all(input);
    let output = child.wait_with_output()?;
    if !output.status.success() {
        bail!("{program}: {}", String::from_utf8_lossy(&[output.stdout, output.stderr].concat()).trim());
    }
    Ok(output.stdout)
}

/// Checks SPIR-V with `spirv-val`.
pub fn validate(module: &[u8], environment: Environment, allows_any_layout: bool) -> Result<()> {
    let layout: &[&str] = if allows_any_layout { &["--scalar-block-layout"] } else { &[] };
    run("spirv-val", &[&["--target-env", environment.name(), "-"], layout].concat(), module).map(drop)
}

/// SPIR-V from an independent compiler: naga for WGSL, and glslang for GLSL and HLSL.
pub fn compile(source: &str, language: Language, stage: Stage, entry: &str) -> Result<Vec<u8>> {
    let directory = tempfile::tempdir()?;
    let [input, output] =
        [language.name(), "spv"].map(|extension| directory.path().join("shader").with_extension(extension));
    std::fs::write(&input, source)?;
    let (input, path) = (&*input.to_string_lossy(), &*output.to_string_lossy());
    let stage = match stage {
        Stage::Vertex => "vert",
        Stage::Fragment => "frag",
        _ => "comp",
    };
    let glslang = ["-V", "--target-env", "vulkan1.1", "-S", stage, "-e", entry, "-o", path, input];
    match language {
        Language::Wgsl => run("naga", &["--keep-coordinate-space", input, path], &[]),
        Language::Hlsl => run("glslang", &[&["-D"], &glslang[..]].concat(), &[]),
        _ => run("glslang", &glslang, &[]),
    }?;
    Ok(std::fs::read(output)?)
}
