//! Runs a job for each input, in parallel, and prints what they have to say in the order of the inputs.

use std::io::Write;
use std::num::NonZeroUsize;

use polyshade::{Format, Report};
use rayon::prelude::*;

use crate::arguments::DiagnosticStyle;
use crate::progress::Progress;

/// Why a job failed.
pub enum Failure {
    Shader(Report),
    Io(String),
}

impl From<Report> for Failure {
    fn from(report: Report) -> Self {
        Self::Shader(report)
    }
}

/// Runs `job`, which gives its warnings. Returns whether it succeeded.
pub fn run(style: DiagnosticStyle, job: impl FnOnce() -> Result<Report, Failure>) -> bool {
    let (succeeded, text) = render(job(), style);
    print(&text);
    succeeded
}

/// Prints `failure`, and returns that there was no success.
pub fn fail(failure: Failure, style: DiagnosticStyle) -> bool {
    run(style, || Err(failure))
}

/// Runs `job`, which gives its warnings, on each of `items`. Returns which succeeded.
pub fn run_each<T: Sync>(
    items: &[T],
    threads: Option<NonZeroUsize>,
    style: DiagnosticStyle,
    job: impl Fn(&T) -> Result<Report, Failure> + Sync,
) -> Vec<bool> {
    // Rendered at once, so that a large batch does not hold every source until its end.
    let finish = |item| render(job(item), style);
    let outcomes: Vec<_> = match items {
        [only] => vec![finish(only)],
        _ => {
            let pool = rayon::ThreadPoolBuilder::new().num_threads(threads.map_or(0, NonZeroUsize::get));
            let progress = Progress::new(items.len());
            let all = || items.par_iter().map(finish).inspect(|_| progress.advance()).collect();
            pool.build().map_or_else(|_| items.iter().map(finish).collect(), |pool| pool.install(all))
        }
    };
    outcomes.iter().for_each(|(_, text)| print(text));
    outcomes.into_iter().map(|(succeeded, _)| succeeded).collect()
}

fn render(outcome: Result<Report, Failure>, style: DiagnosticStyle) -> (bool, String) {
    let format = match style {
        DiagnosticStyle::Full => Format::Colored,
        DiagnosticStyle::Short => Format::Short,
        DiagnosticStyle::Json => Format::Json,
    };
    match outcome {
        Ok(warnings) => (true, warnings.render(format)),
        Err(Failure::Shader(report)) => (false, report.render(format)),
        Err(Failure::Io(message)) => (false, Report::error(message).render(format)),
    }
}

/// Prints to standard error.
pub fn print(text: &str) {
    if !text.is_empty() {
        // There is nowhere left to report that standard error is closed.
        let _ = anstream::stderr().write_all(text.as_bytes());
    }
}
