//! Runs a job for each input, in parallel, and prints what they have to say in the order of the inputs.

use std::io::Write;
use std::num::NonZeroUsize;

use indicatif::ProgressBar;
use polyshade::{Format, Report};
use rayon::prelude::*;

use crate::arguments::DiagnosticStyle;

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

/// Runs `job`, which gives its warnings, on each of `items`. Returns whether all succeeded.
pub fn run<T: Sync>(
    items: &[T],
    threads: Option<NonZeroUsize>,
    style: DiagnosticStyle,
    job: impl Fn(&T) -> Result<Report, Failure> + Sync,
) -> bool {
    let format = match style {
        DiagnosticStyle::Full => Format::Colored,
        DiagnosticStyle::Short => Format::Short,
        DiagnosticStyle::Json => Format::Json,
    };
    // Rendered at once, so that a large batch does not hold every source until its end.
    let finish = |item| match job(item) {
        Ok(warnings) => (true, warnings.render(format)),
        Err(Failure::Shader(report)) => (false, report.render(format)),
        Err(Failure::Io(message)) => (false, Report::error(message).render(format)),
    };
    let outcomes: Vec<_> = match items {
        [only] => vec![finish(only)],
        _ => {
            let pool = rayon::ThreadPoolBuilder::new().num_threads(threads.map_or(0, NonZeroUsize::get));
            // Drawn only on a terminal.
            let progress = ProgressBar::new(items.len() as u64);
            let all = || items.par_iter().map(finish).inspect(|_| progress.inc(1)).collect();
            let outcomes = pool.build().map_or_else(|_| items.iter().map(finish).collect(), |pool| pool.install(all));
            progress.finish_and_clear();
            outcomes
        }
    };
    for (_, text) in outcomes.iter().filter(|(_, text)| !text.is_empty()) {
        // There is nowhere left to report that standard error is closed.
        let _ = anstream::stderr().write_all(text.as_bytes());
    }
    outcomes.iter().all(|&(succeeded, _)| succeeded)
}
