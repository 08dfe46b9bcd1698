//! The WGSL front end, through the public API.

mod diagnostics;
mod dumps;
mod limits;
mod lowering;
mod pipeline;
mod properties;
mod rules;
mod uniformity;

use expect_test::Expect;
use polyshade::{Format, Options, Report, Source, Target};

fn source(text: &str) -> Source<'_> {
    Source::new("a.wgsl", text)
}

/// The short form of a report, without the file's name.
fn lines(report: &Report) -> String {
    report.render(Format::Short).replace("a.wgsl:", "")
}

/// What checking `text` reports.
fn messages(text: &str, options: &Options) -> String {
    lines(&polyshade::check(source(text), options).unwrap_or_else(|errors| errors))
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
    polyshade::compile(source(text), target, options).unwrap().text().unwrap().to_owned()
}
