//! The HLSL front end, through the public API. `tests/cases` has the shaders that are run.

mod diagnostics;
mod interface;
mod limits;
mod lowering;
mod preprocessor;

use expect_test::Expect;
use polyshade::{Format, Options, Source, Stage, Target};

fn source(text: &str) -> Source<'_> {
    Source::new("a.hlsl", text)
}

fn stage(stage: Stage) -> Options {
    let mut options = Options::default();
    options.stage = Some(stage);
    options
}

/// What checking `text` reports, without the file's name.
fn messages(text: &str, options: &Options) -> String {
    let report = polyshade::check(source(text), options).unwrap_or_else(|errors| errors);
    report.render(Format::Short).replace("a.hlsl:", "")
}

/// Checks `text` as a library, whose functions need not be called.
#[track_caller]
fn check(text: &str, expected: Expect) {
    expected.assert_eq(&messages(text, &Options::default()));
}

fn output(text: &str, target: Target, options: &Options) -> String {
    polyshade::compile(source(text), target, options).unwrap().text().unwrap().to_owned()
}

/// The lines of the SPIR-V for `text` that have one of `words`.
fn assembly(text: &str, options: &Options, words: &[&str]) -> String {
    let all = output(text, Target::SpirvAssembly, options);
    let lines = all.lines().filter(|line| words.iter().any(|word| line.contains(word)));
    lines.map(|line| line.trim().to_owned() + "\n").collect()
}
