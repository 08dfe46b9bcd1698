//! The WGSL front end.

mod diagnostics;
mod dumps;
mod limits;
mod lowering;
mod pipeline;
mod properties;
mod rules;
mod uniformity;

use expect_test::Expect;
use polyshade::{Options, Report, Source, Target};

fn source(text: &str) -> Source<'_> {
    Source::new("a.wgsl", text)
}

/// The short form of a report, without the file's name.
fn lines(report: &Report) -> String {
    crate::short(report, "a.wgsl")
}

/// What checking `text` reports.
fn messages(text: &str, options: &Options) -> String {
    crate::messages("a.wgsl", text, options)
}

#[track_caller]
fn check(text: &str, expected: Expect) {
    expected.assert_eq(&messages(text, &Options::default()));
}

#[track_caller]
fn accepts(text: &str) {
    assert_eq!(messages(text, &Options::default()), "", "in {text}");
}

fn output(text: &str, target: Target, options: &Options) -> String {
    crate::output("a.wgsl", text, target, options)
}
