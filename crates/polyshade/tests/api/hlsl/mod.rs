//! The HLSL front end.

mod diagnostics;
mod interface;
mod limits;
mod lowering;
mod preprocessor;

use expect_test::Expect;
use polyshade::{Options, Source, Stage, Target};

fn source(text: &str) -> Source<'_> {
    Source::new("a.hlsl", text)
}

fn stage(stage: Stage) -> Options {
    crate::with(|options| options.stage = Some(stage))
}

/// What checking `text` reports, without the file's name.
fn messages(text: &str, options: &Options) -> String {
    crate::messages("a.hlsl", text, options)
}

/// Checks `text` as a library, whose functions need not be called.
#[track_caller]
fn check(text: &str, expected: Expect) {
    expected.assert_eq(&messages(text, &Options::default()));
}

fn output(text: &str, target: Target, options: &Options) -> String {
    crate::output("a.hlsl", text, target, options)
}

/// The lines of the SPIR-V for `text` that have one of `words`.
fn assembly(text: &str, options: &Options, words: &[&str]) -> String {
    crate::assembly("a.hlsl", text, options, words)
}
