//! The commands `compile` and `check`.

use std::io::IsTerminal;
use std::path::{Path, PathBuf};

use polyshade::{Options, Target};

use crate::arguments::{Compile, Inputs, usage_error};
use crate::jobs::{self, Job, Product};
use crate::{files, session};

pub fn check(inputs: &Inputs) -> bool {
    let options = inputs.flags.to_options();
    session::run(&inputs.session, None, &inputs.files, || Ok(jobs_for(inputs, &options, |_| Product::Nothing)))
}

pub fn compile(arguments: &Compile) -> bool {
    let (Compile { inputs, depfile, pipeline, .. }, targets) = (arguments, targets(arguments));
    let product = |input: &Path| match arguments.preprocess {
        true => Product::Preprocessed(destination(arguments, input, targets[0])),
        false => Product::Translated(targets.iter().map(|&it| (it, destination(arguments, input, it))).collect()),
    };
    session::run(&inputs.session, depfile.as_deref(), &inputs.files, || {
        let mut options = inputs.flags.to_options();
        pipeline.plan(inputs, &targets, &mut options)?;
        let mut jobs = jobs_for(inputs, &options, product);
        jobs::refuse_collisions(&jobs).unwrap_or_else(|message| usage_error(message));
        for job in jobs.iter_mut().filter(|_| pipeline.is_on()) {
            job.settings.extend(inputs.files.iter().filter(|&other| *other != job.input).cloned());
        }
        arguments.out_dir.as_deref().map(files::create_folder).transpose()?;
        Ok(jobs)
    })
}

fn jobs_for(inputs: &Inputs, options: &Options, product: impl Fn(&Path) -> Product) -> Vec<Job> {
    let job = |input: &PathBuf| Job::new(input.clone(), product(input), options.clone(), &inputs.flags.include_folders);
    inputs.files.iter().map(job).collect()
}

fn targets(arguments: &Compile) -> Vec<Target> {
    let Compile { inputs, output, out_dir, to, preprocess, .. } = arguments;
    let implied = output.as_ref().and_then(|path| path.extension()?.to_str()?.parse().ok());
    let targets = if to.is_empty() { vec![implied.unwrap_or(Target::Spirv)] } else { to.clone() };
    if out_dir.is_none() && inputs.files.len() * targets.len() > 1 {
        usage_error("several inputs or targets need --out-dir");
    }
    let is_printed = out_dir.is_none() && output.is_none();
    if is_printed && !preprocess && targets == [Target::Spirv] && std::io::stdout().is_terminal() {
        usage_error("SPIR-V is binary: name a file with -o, or ask for text with --to spvasm");
    }
    targets
}

fn destination(arguments: &Compile, input: &Path, target: Target) -> PathBuf {
    let Some(folder) = &arguments.out_dir else { return arguments.output.clone().unwrap_or_else(|| "-".into()) };
    let name = if files::is_standard_stream(input) { Some("stdin".as_ref()) } else { input.file_name() };
    folder.join(name.unwrap_or_default()).with_added_extension(target.name())
}
