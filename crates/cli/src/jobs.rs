//! Jobs: an input, its options, and the files that are made of it.

use std::collections::{HashMap, HashSet};
use std::path::{Path, PathBuf};
use std::sync::Arc;

use polyshade::{Folders, Module, Options, Report, Source, Target};

use crate::batch::Failure;
use crate::{depfile, files};

pub struct Job {
    pub input: PathBuf,
    pub product: Product,
    pub options: Options,
    pub includes: Arc<Folders>,
    /// The files that the options came from.
    pub settings: Vec<PathBuf>,
}

pub enum Product {
    /// Only diagnostics.
    Nothing,
    Preprocessed(PathBuf),
    Translated(Vec<(Target, PathBuf)>),
}

impl Job {
    pub fn new(input: PathBuf, product: Product, mut options: Options, folders: &[PathBuf]) -> Self {
        let includes = Arc::new(Folders::new(folders));
        options.includes = Some(includes.clone());
        Self { input, product, options, includes, settings: Vec::new() }
    }

    pub fn outputs(&self) -> Vec<&Path> {
        match &self.product {
            Product::Nothing => Vec::new(),
            Product::Preprocessed(path) => vec![path],
            Product::Translated(outputs) => outputs.iter().map(|(_, path)| path.as_path()).collect(),
        }
    }

    /// The files that it reads, apart from those that it includes.
    pub fn inputs(&self) -> Vec<&Path> {
        [&self.input].into_iter().chain(&self.settings).map(PathBuf::as_path).collect()
    }

    /// Writes every output or none, and gives the warnings.
    pub fn run(&self) -> Result<Report, Failure> {
        let (name, bytes, options) = (files::display_name(&self.input), files::read(&self.input)?, &self.options);
        let source = Source::new(&name, &bytes);
        let outputs = match &self.product {
            Product::Nothing => return Ok(polyshade::check(source, options)?),
            Product::Preprocessed(_) => vec![polyshade::preprocess(source, options)?],
            Product::Translated(wanted) => {
                let shared = (wanted.len() > 1).then(|| Module::parse(source, options)).transpose()?;
                let translate = |&(target, _): &(Target, PathBuf)| match &shared {
                    Some(module) if target != Target::Ast => module.clone().write(target, options),
                    _ => polyshade::compile(source, target, options),
                };
                wanted.iter().map(translate).collect::<Result<_, _>>()?
            }
        };
        for (output, path) in outputs.iter().zip(self.outputs()) {
            files::write(path, &output.bytes())?;
        }
        Ok(outputs.first().map(|output| output.warnings().clone()).unwrap_or_default())
    }

    /// Its rule for a depfile, once it has run.
    pub fn rule(&self) -> String {
        let targets: Vec<_> = self.outputs().into_iter().map(depfile::word).collect();
        depfile::rule(&targets, &self.inputs(), &self.includes)
    }
}

/// Fails if two jobs write one file, or if one writes an input.
pub fn refuse_collisions(jobs: &[Job]) -> Result<(), String> {
    let (mut writers, mut inputs) = (HashMap::new(), None);
    for (job, output) in jobs.iter().flat_map(|job| job.outputs().into_iter().map(move |output| (job, output))) {
        if let Some(other) = writers.insert(output, &job.input) {
            let (first, second, output) = (other.display(), job.input.display(), output.display());
            return Err(format!("`{first}` and `{second}` would both be written to `{output}`"));
        }
        if let Ok(existing) = output.canonicalize() {
            let real_inputs =
                || jobs.iter().flat_map(Job::inputs).filter_map(|path| path.canonicalize().ok()).collect();
            let inputs: &HashSet<_> = inputs.get_or_insert_with(real_inputs);
            if existing.is_file() && inputs.contains(&existing) {
                return Err(format!("`{}` is an input, and would be overwritten", output.display()));
            }
        }
    }
    Ok(())
}
