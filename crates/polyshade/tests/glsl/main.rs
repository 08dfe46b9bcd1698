//! The GLSL front end, through the public API. `tests/cases` has the shaders that are run.

mod diagnostics;
mod interface;
mod limits;

use polyshade::{Environment, Format, Options, Source, Target};

/// What checking `text` as the file `name` reports, without that name.
fn messages(name: &str, text: &str) -> String {
    let report = polyshade::check(Source::new(name, text), &Options::default()).unwrap_or_else(|errors| errors);
    report.render(Format::Short).replace(&format!("{name}:"), "")
}

/// The lines of the SPIR-V for `text` that have one of `words`.
fn assembly(name: &str, text: &str, mut options: Options, words: &[&str]) -> String {
    options.environment = Environment::Vulkan1_3;
    let output = polyshade::compile(Source::new(name, text), Target::SpirvAssembly, &options).unwrap();
    let lines = output.text().unwrap().lines().filter(|line| words.iter().any(|word| line.contains(word)));
    lines.map(|line| line.trim().to_owned() + "\n").collect()
}
