//! `cargo xtask conformance`: compiles cases in this process, validates the output, and runs it.

pub mod case;
pub mod compare;
pub mod route;

use std::num::NonZeroUsize;
use std::panic::{AssertUnwindSafe, catch_unwind};
use std::path::PathBuf;
use std::sync::atomic::{AtomicUsize, Ordering};

use anyhow::{Result, anyhow};
use clap::Args;

use self::case::Case;
use self::route::Route;
use crate::vulkan::Driver;

#[derive(Args)]
pub struct Arguments {
    /// Suites as `.jsonl` or `.jsonl.gz`, shaders with a case in their `//!` lines, or directories of either
    #[arg(required = true, value_name = "FILE")]
    files: Vec<PathBuf>,
    #[command(flatten)]
    route: Route,
    /// Take only the cases whose id contains this
    #[arg(long = "match", value_name = "TEXT", default_value = "")]
    pattern: String,
    /// Leave out the cases that have any of these tags
    #[arg(long, value_name = "TAGS", value_delimiter = ',')]
    skip_tags: Vec<String>,
    /// Take at most so many cases of each file, evenly spread
    #[arg(long, value_name = "N")]
    sample: Option<NonZeroUsize>,
    /// Succeed if this share of the cases passes
    #[arg(long, value_name = "PERCENT", default_value_t = 100.0)]
    min: f64,
    /// Write the source of each failing case into this directory
    #[arg(long, value_name = "DIR")]
    failures: Option<PathBuf>,
    /// How many cases to work on at once [default: the number of cores]
    #[arg(short, long, value_name = "N")]
    jobs: Option<NonZeroUsize>,
}

/// Whether enough cases pass in every file.
pub fn run(arguments: &Arguments) -> Result<bool> {
    let (mut succeeded, jobs) = (true, arguments.jobs.map_or_else(std::thread::available_parallelism, Ok)?);
    for file in &arguments.files {
        let mut cases = case::load(file)?;
        cases.retain(|case| {
            arguments.route.takes(case)
                && case.id.contains(&arguments.pattern)
                && !arguments.skip_tags.iter().any(|tag| case.has_tag(tag))
        });
        let step = arguments.sample.map_or(1, |most| cases.len().div_ceil(most.get()).max(1));
        let cases: Vec<_> = cases.into_iter().step_by(step).collect();
        let failures = match arguments.route.to {
            Some(polyshade::Target::Msl) => crate::metal::judge_all(&cases, arguments.route, jobs)?,
            _ => judge_all(&cases, arguments.route, jobs),
        };
        for (case, reason) in &failures {
            println!("{}: {}", case.id, format!("{reason:#}").trim_end());
            if let Some(directory) = &arguments.failures {
                let name: String = case
                    .id
                    .chars()
                    .map(|letter| if letter.is_alphanumeric() { letter } else { '_' })
                    .take(200)
                    .collect();
                std::fs::create_dir_all(directory)?;
                std::fs::write(directory.join(name).with_extension(&case.lang), &case.source)?;
            }
        }
        let (passed, total) = (cases.len() - failures.len(), cases.len());
        let share = 100.0 * passed as f64 / total as f64;
        println!("{}: {passed}/{total} {share:.2}%", file.display());
        succeeded &= share >= arguments.min;
    }
    Ok(succeeded)
}

/// The cases that fail, in order, and why.
pub fn judge_all(cases: &[Case], route: Route, jobs: NonZeroUsize) -> Vec<(&Case, anyhow::Error)> {
    let next = AtomicUsize::new(0);
    let work = || {
        let (mut driver, mut failures) = (Driver::default(), Vec::new());
        for index in
            std::iter::repeat_with(|| next.fetch_add(1, Ordering::Relaxed)).take_while(|&index| index < cases.len())
        {
            let verdict = catch_unwind(AssertUnwindSafe(|| route.judge(&cases[index], &mut driver)));
            failures.extend(verdict.unwrap_or_else(|_| Err(anyhow!("panic"))).err().map(|reason| (index, reason)));
        }
        failures
    };
    let mut failures: Vec<_> = std::thread::scope(|scope| {
        let workers: Vec<_> = (0..jobs.get()).map(|_| scope.spawn(work)).collect();
        workers.into_iter().flat_map(|worker| worker.join().expect("a worker catches panics")).collect()
    });
    failures.sort_by_key(|failure| failure.0);
    failures.into_iter().map(|(index, reason)| (&cases[index], reason)).collect()
}

#[cfg(test)]
pub mod tests {
    use polyshade::Target;

    use super::*;

    /// Asserts that `cases` pass on the interpreter: as they are, optimized, and read back from each language.
    pub fn assert_interpreted(cases: &[Case]) {
        assert!(!cases.is_empty());
        for (to, optimize) in [None, Some(Target::Spirv), Some(Target::Wgsl), Some(Target::Hlsl), Some(Target::Glsl)]
            .into_iter()
            .flat_map(|to| [(to, false), (to, true)])
        {
            let route = Route { to, optimize, interpret: true, ..Route::default() };
            let taken: Vec<_> = cases.iter().filter(|case| route.takes(case)).cloned().collect();
            let failures = judge_all(&taken, route, NonZeroUsize::MIN);
            let reasons: Vec<_> = failures.iter().map(|(case, reason)| format!("{}: {reason:#}", case.id)).collect();
            assert!(reasons.is_empty(), "through {to:?}, optimized: {optimize}\n{}", reasons.join("\n"));
        }
    }

    #[test]
    fn the_projects_cases_give_their_values_on_the_interpreter() {
        assert_interpreted(&case::load(concat!(env!("CARGO_MANIFEST_DIR"), "/../../tests/cases").as_ref()).unwrap());
    }
}
