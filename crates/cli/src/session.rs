//! Runs a command's jobs: once, or again whenever what they have read changes.

use std::collections::{HashMap, HashSet};
use std::num::NonZeroUsize;
use std::path::{Path, PathBuf};
use std::time::SystemTime;

use clap::Args;

use crate::arguments::{DiagnosticStyle, usage_error};
use crate::batch::{self, Failure};
use crate::files;
use crate::jobs::Job;
use crate::watch::{self, Watcher};

#[derive(Args)]
pub struct Session {
    /// How many files to work on at once [default: the number of cores]
    #[arg(short, long, value_name = "N")]
    jobs: Option<NonZeroUsize>,
    /// How to print errors and warnings
    #[arg(long, value_name = "STYLE", default_value = "full")]
    pub diagnostics: DiagnosticStyle,
    /// Keep running, and redo whatever a changed file affects
    #[arg(long)]
    watch: bool,
}

/// What is known of a job that has run.
struct Record {
    reads: Vec<PathBuf>,
    rule: String,
    succeeded: bool,
}

struct Tally {
    done: usize,
    failures: usize,
}

/// Runs the jobs that `plan` makes from the files `roots`. Returns whether all succeeded.
pub fn run(
    session: &Session,
    depfile: Option<&Path>,
    roots: &[PathBuf],
    plan: impl Fn() -> Result<Vec<Job>, Failure>,
) -> bool {
    let mut rounds = Rounds { session, depfile, records: HashMap::new() };
    let outcome = match session.watch {
        true => rounds.watch(roots, plan),
        false => plan().and_then(|jobs| rounds.run(&jobs, &HashSet::new())).map(|tally| tally.failures == 0),
    };
    outcome.unwrap_or_else(|failure| batch::fail(failure, session.diagnostics))
}

struct Rounds<'a> {
    session: &'a Session,
    depfile: Option<&'a Path>,
    /// By each job's first output, or else its input.
    records: HashMap<PathBuf, Record>,
}

impl Rounds<'_> {
    /// Runs the jobs that are new, that failed, or that have read a file that has `changed`.
    fn run(&mut self, jobs: &[Job], changed: &HashSet<PathBuf>) -> Result<Tally, Failure> {
        let key = |job: &Job| job.outputs().first().copied().unwrap_or(&job.input).to_owned();
        let is_fresh = |record: &Record| record.succeeded && !record.reads.iter().any(|path| changed.contains(path));
        let stale: Vec<_> = jobs.iter().filter(|job| !self.records.get(&key(job)).is_some_and(is_fresh)).collect();
        let outcomes = batch::run_each(&stale, self.session.jobs, self.session.diagnostics, |job| job.run());
        let failures = outcomes.iter().filter(|&&succeeded| !succeeded).count();
        for (job, succeeded) in stale.iter().zip(outcomes).filter(|_| self.session.watch || self.depfile.is_some()) {
            let reads =
                job.inputs().into_iter().map(Path::to_owned).chain(job.includes.found().into_iter().map(PathBuf::from));
            let reads = reads.filter(|_| self.session.watch).flat_map(|path| watch::spellings(&path)).collect();
            self.records.insert(key(job), Record { reads, rule: job.rule(), succeeded });
        }
        if let Some(path) = self.depfile.filter(|_| failures == 0) {
            files::write(
                path,
                jobs.iter().map(|job| self.records[&key(job)].rule.as_str()).collect::<String>().as_bytes(),
            )?;
        }
        Ok(Tally { done: stale.len() - failures, failures })
    }

    /// Ends only if the files cannot be watched.
    fn watch(&mut self, roots: &[PathBuf], plan: impl Fn() -> Result<Vec<Job>, Failure>) -> Result<bool, Failure> {
        if roots.iter().any(|path| files::is_standard_stream(path)) {
            usage_error("--watch needs files, not standard input");
        }
        let (mut watcher, mut changed) = (Watcher::new()?, HashSet::new());
        loop {
            let start = SystemTime::now();
            let Tally { done, failures } =
                plan().and_then(|jobs| self.run(&jobs, &changed)).unwrap_or_else(|failure| {
                    // After a round that did not start, nothing is known to be fresh.
                    self.records.values_mut().for_each(|record| record.succeeded = false);
                    batch::fail(failure, self.session.diagnostics);
                    Tally { done: 0, failures: 1 }
                });
            let reads = self.records.values().flat_map(|record| record.reads.iter().cloned());
            let missed = watcher.add(roots.iter().flat_map(|path| watch::spellings(path)).chain(reads), start)?;
            if !matches!(self.session.diagnostics, DiagnosticStyle::Json) {
                batch::print(&format!("{done} done, {failures} failed; watching for changes\n"));
            }
            changed = watcher.wait(missed, failures > 0)?;
        }
    }
}
