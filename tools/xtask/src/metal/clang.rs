//! Gives MSL to clang as C++, many shaders to a run.

use std::path::{Path, PathBuf};
use std::process::Command;

use anyhow::{Context, Result, bail};

macro_rules! library {
    ($($name:literal),*) => { [$(($name, include_str!(concat!("library/", $name)))),*] };
}

const LIBRARY: [(&str, &str); 6] =
    library!["metal_stdlib", "vectors.h", "math.h", "threads.h", "textures.h", "harness.h"];

/// What C++ leaves undefined is undefined in MSL too, so a run stops at it.
const FLAGS: &str = "-std=c++20 -fdeclspec -fexcess-precision=16 -ffp-contract=off -fno-strict-aliasing -nostdinc -w \
    -ferror-limit=0 -fno-caret-diagnostics -fbracket-depth=256 -fsanitize-trap=all \
    -fsanitize=signed-integer-overflow,shift-exponent,integer-divide-by-zero,float-cast-overflow,alignment";

/// Writes the `main` of a program that has the shaders with these indices.
type Main<'a> = dyn Fn(&[usize]) -> String + 'a;

/// clang, with the library compiled for it.
pub struct Clang {
    directory: tempfile::TempDir,
}

impl Clang {
    pub fn new() -> Result<Self> {
        let this = Self { directory: tempfile::tempdir()? };
        LIBRARY.iter().try_for_each(|(name, text)| std::fs::write(this.path(name), text))?;
        std::fs::write(this.path("all.h"), "#include \"metal_stdlib\"\n#include \"harness.h\"\n")?;
        let complaints = this.run(&["-xc++-header", "-fpch-instantiate-templates", "all.h", "-o", "all.pch"])?;
        if !complaints.is_empty() {
            bail!("the stand-in for Metal's library does not compile:\n{complaints}");
        }
        Ok(this)
    }

    pub fn path(&self, name: impl AsRef<Path>) -> PathBuf {
        self.directory.path().join(name)
    }

    /// What clang says, which is nothing if it succeeds.
    fn run(&self, arguments: &[&str]) -> Result<String> {
        let program = std::env::var("CLANG").unwrap_or("clang++-19".into());
        let mut command = Command::new(&program);
        command.current_dir(&self.directory).args(FLAGS.split_whitespace()).args(arguments);
        let output = command.output().with_context(|| format!("cannot start `{program}`"))?;
        Ok(if output.status.success() {
            String::new()
        } else {
            String::from_utf8_lossy(&output.stderr).into_owned() + " "
        })
    }

    /// The first error in each of `shaders`, if it has one. With `main`, the rest become the program `name`.
    pub fn compile(&self, name: &str, shaders: &[String], main: Option<&Main>) -> Result<Vec<Option<String>>> {
        let (mut errors, file) = (vec![None; shaders.len()], format!("{name}.cpp"));
        loop {
            let left: Vec<_> = (0..shaders.len()).filter(|&index| errors[index].is_none()).collect();
            let wrap = |&index: &usize| {
                format!("namespace shader{index} {{\n#line 1 \"shader{index}\"\n{}\n}}\n", as_cpp(&shaders[index]))
            };
            let ending = main.map_or(String::new(), |main| format!("#line 1 \"main\"\n{}", main(&left)));
            std::fs::write(self.path(&file), left.iter().map(wrap).collect::<String>() + &ending)?;
            let output: &[&str] = if main.is_some() { &["-o", name, "-lm"] } else { &["-fsyntax-only"] };
            let complaints = self.run(&[&["-include-pch", "all.pch", &file], output].concat())?;
            if complaints.is_empty() {
                std::fs::remove_file(self.path(&file))?;
                return Ok(errors);
            }
            // An error in the library belongs to the shader that its notes name first.
            let mut latest = None;
            for line in complaints.lines() {
                latest = if line.contains(" error: ") { Some(line) } else { latest };
                let shader = line.strip_prefix("shader").and_then(|rest| rest.split_once(':')?.0.parse::<usize>().ok());
                if let Some(index) = shader.filter(|_| latest.is_some()) {
                    errors[index] = errors[index].take().or(latest.take().map(String::from));
                }
            }
            if left.iter().all(|&index| errors[index].is_none()) {
                bail!("clang: {complaints}");
            }
        }
    }
}

/// `msl` without its header and its attributes.
fn as_cpp(msl: &str) -> String {
    let text = msl.replace("#include <metal_stdlib>", "");
    let mut pieces = text.split("[[");
    let first = pieces.next().unwrap_or_default().to_owned();
    pieces.fold(first, |kept, piece| {
        let (attribute, rest) = piece.split_once("]]").unwrap_or(("", piece));
        kept + if attribute.starts_with("function_constant") { "= {}" } else { "" } + rest
    })
}
