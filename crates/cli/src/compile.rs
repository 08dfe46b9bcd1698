//! The commands `compile` and `check`.

use std::collections::HashMap;
use std::io::IsTerminal;
use std::path::{Path, PathBuf};
use std::sync::Arc;

use polyshade::{Module, Options, Report, Source, Target};

use crate::arguments::{Compile, Inputs, usage_error};
use crate::batch::{self, Failure};
use crate::files;
use crate::includes::{Folders, make_word};

/// One input and the files that are made of it.
struct Job<'a> {
    input: &'a Path,
    outputs: Vec<(Target, PathBuf)>,
    includes: Arc<Folders>,
}

pub fn check(inputs: &Inputs) -> bool {
    let options = inputs.flags.to_options();
    batch::run(&inputs.files, inputs.jobs, inputs.diagnostics, |path| {
        Ok(polyshade::check(Source::new(&files::display_name(path), &files::read(path)?), &options)?)
    })
}

pub fn compile(arguments: &Compile) -> bool {
    let Compile { inputs, depfile, .. } = arguments;
    let (mut options, jobs) = (inputs.flags.to_options(), plan(arguments));
    let targets: Vec<_> = jobs[0].outputs.iter().map(|&(target, _)| target).collect();
    arguments.pipeline.plan(inputs, &targets, &mut options)
        && batch::run(&jobs, inputs.jobs, inputs.diagnostics, |job| run(job, arguments, options.clone()))
        && batch::run(depfile.as_slice(), inputs.jobs, inputs.diagnostics, |path| write_depfile(path, &jobs))
}

fn write_depfile(path: &Path, jobs: &[Job]) -> Result<Report, Failure> {
    let rule = |job: &Job| {
        let targets: Vec<_> = job.outputs.iter().map(|(_, output)| make_word(&output.display().to_string())).collect();
        job.includes.make_rule(&targets, job.input)
    };
    files::write(path, jobs.iter().map(rule).collect::<String>().as_bytes()).map(|()| Report::default())
}

fn plan(arguments: &Compile) -> Vec<Job<'_>> {
    let Compile { inputs, output, out_dir, to, preprocess, .. } = arguments;
    let implied = output.as_ref().and_then(|path| Target::from_name(path.extension()?.to_str()?));
    let targets = if to.is_empty() { &[implied.unwrap_or(Target::Spirv)][..] } else { to };
    if out_dir.is_none() && inputs.files.len() * targets.len() > 1 {
        usage_error("several inputs or targets need --out-dir");
    }
    if out_dir.is_none()
        && output.is_none()
        && !preprocess
        && targets == [Target::Spirv]
        && std::io::stdout().is_terminal()
    {
        usage_error("SPIR-V is binary: name a file with -o, or ask for text with --to spvasm");
    }
    let destination = |input: &Path, target: Target| match out_dir {
        Some(directory) => {
            let name = if files::is_standard_stream(input) { Some("stdin".as_ref()) } else { input.file_name() };
            directory.join(name.unwrap_or_default()).with_added_extension(target.name())
        }
        None => output.clone().unwrap_or_else(|| "-".into()),
    };
    let outputs_of = |input| targets.iter().map(|&target| (target, destination(input, target))).collect();
    let jobs: Vec<_> = inputs
        .files
        .iter()
        .map(|input| Job { input, outputs: outputs_of(input), includes: inputs.flags.includes() })
        .collect();
    refuse_collisions(&jobs);
    jobs
}

fn refuse_collisions(jobs: &[Job]) {
    let mut writers = HashMap::new();
    let mut inputs = None;
    for (job, output) in jobs.iter().flat_map(|job| job.outputs.iter().map(move |(_, output)| (job, output))) {
        if let Some(other) = writers.insert(output, job.input) {
            let (first, second, output) = (other.display(), job.input.display(), output.display());
            usage_error(format!("`{first}` and `{second}` would both be written to `{output}`"));
        }
        if let Ok(existing) = output.canonicalize() {
            let real_inputs = || jobs.iter().filter_map(|job| job.input.canonicalize().ok()).collect();
            let inputs: &std::collections::HashSet<_> = inputs.get_or_insert_with(real_inputs);
            if existing.is_file() && inputs.contains(&existing) {
                usage_error(format!("`{}` is an input, and would be overwritten", output.display()));
            }
        }
    }
}

fn run(job: &Job, arguments: &Compile, mut options: Options) -> Result<Report, Failure> {
    options.includes = Some(job.includes.clone());
    let options = &options;
    let (name, bytes) = (files::display_name(job.input), files::read(job.input)?);
    let source = Source::new(&name, &bytes);
    let shared = if job.outputs.len() > 1 { Some(Module::parse(source, options)?) } else { None };
    let translate = |&(target, _): &(Target, PathBuf)| match &shared {
        Some(module) if target != Target::Ast => module.clone().write(target, options),
        _ if arguments.preprocess => polyshade::preprocess(source, options),
        _ => polyshade::compile(source, target, options),
    };
    let outputs = job.outputs.iter().map(translate).collect::<Result<Vec<_>, _>>()?;
    if let Some(directory) = &arguments.out_dir {
        std::fs::create_dir_all(directory)
            .map_err(|error| Failure::Io(format!("cannot create `{}`: {error}", directory.display())))?;
    }
    for (output, (_, path)) in outputs.iter().zip(&job.outputs) {
        files::write(path, &output.bytes())?;
    }
    Ok(outputs[0].warnings().clone())
}
