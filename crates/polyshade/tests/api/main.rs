//! The library through its public API: text in, text out. `tests/cases` at the root has the shaders that are run.

mod glsl;
mod hlsl;
mod optimize;
mod run;
mod text;
mod wgsl;

use polyshade::{Format, Options, Report, Source, Target};

/// The default options, after `change`.
fn with(change: impl FnOnce(&mut Options)) -> Options {
    let mut options = Options::default();
    change(&mut options);
    options
}

/// The short form of `report`, without the `name` of its file.
fn short(report: &Report, name: &str) -> String {
    report.render(Format::Short).replace(&format!("{name}: "), "").replace(&format!("{name}:"), "")
}

/// What checking `text` as the file `name` reports.
fn messages(name: &str, text: &str, options: &Options) -> String {
    short(&polyshade::check(Source::new(name, text), options).unwrap_or_else(|errors| errors), name)
}

#[track_caller]
fn output(name: &str, text: &str, target: Target, options: &Options) -> String {
    polyshade::compile(Source::new(name, text), target, options).unwrap().text().unwrap().to_owned()
}

/// The lines of the SPIR-V for `text` that have one of `words`.
#[track_caller]
fn assembly(name: &str, text: &str, options: &Options, words: &[&str]) -> String {
    let all = output(name, text, Target::SpirvAssembly, options);
    let lines = all.lines().filter(|line| words.iter().any(|word| line.contains(word)));
    lines.map(|line| line.trim().to_owned() + "\n").collect()
}
