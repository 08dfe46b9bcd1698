//! The command `build`.

use std::collections::HashSet;
use std::path::{Path, PathBuf};

use clap::Args;

use crate::batch::{self, Failure};
use crate::jobs::{self, Job};
use crate::session::{self, Session};
use crate::{files, manifest};

#[derive(Args)]
pub struct Build {
    /// The manifest
    #[arg(value_name = "FILE", default_value = "polyshade.toml")]
    manifest: PathBuf,
    /// Write to this folder, and not to the manifest's `out-dir`
    #[arg(long, value_name = "DIR")]
    out_dir: Option<PathBuf>,
    /// Print the outputs of each permutation on a line, and build nothing
    #[arg(long, conflicts_with_all = ["watch", "depfile"])]
    list: bool,
    /// Build only the permutation that has this output; may be repeated
    #[arg(long, value_name = "OUTPUT")]
    only: Vec<PathBuf>,
    /// Write rules for Make or Ninja that name what each output was made from
    #[arg(long, value_name = "FILE")]
    depfile: Option<PathBuf>,
    #[command(flatten)]
    session: Session,
}

pub fn build(arguments: &Build) -> bool {
    if arguments.list {
        return list(arguments).map_or_else(|failure| batch::fail(failure, arguments.session.diagnostics), |()| true);
    }
    session::run(&arguments.session, arguments.depfile.as_deref(), std::slice::from_ref(&arguments.manifest), || {
        let jobs = plan(arguments)?;
        let folders: HashSet<_> = jobs.iter().flat_map(Job::outputs).filter_map(Path::parent).collect();
        folders.into_iter().try_for_each(files::create_folder)?;
        Ok(jobs)
    })
}

fn list(arguments: &Build) -> Result<(), Failure> {
    let line =
        |job: &Job| job.outputs().iter().map(|path| path.to_string_lossy()).collect::<Vec<_>>().join("\t") + "\n";
    files::write("-".as_ref(), plan(arguments)?.iter().map(line).collect::<String>().as_bytes())
}

fn plan(arguments: &Build) -> Result<Vec<Job>, Failure> {
    let mut jobs = manifest::read(&arguments.manifest, arguments.out_dir.as_deref()).map_err(Failure::Io)?;
    jobs::refuse_collisions(&jobs).map_err(Failure::Io)?;
    let (wanted, made): (HashSet<_>, HashSet<_>) =
        (arguments.only.iter().map(PathBuf::as_path).collect(), jobs.iter().flat_map(Job::outputs).collect());
    if let Some(unknown) = wanted.difference(&made).min() {
        return Err(Failure::Io(format!(
            "the manifest makes no `{}`; `--list` shows what it makes",
            unknown.display()
        )));
    }
    jobs.retain(|job| wanted.is_empty() || job.outputs().iter().any(|path| wanted.contains(path)));
    Ok(jobs)
}
