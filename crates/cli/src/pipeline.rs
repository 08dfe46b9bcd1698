//! One binding plan for all inputs of a command.

use std::path::PathBuf;

use clap::Args;
use polyshade::{BindingPlan, Module, Options, Source, Target};

use crate::arguments::Inputs;
use crate::batch::Failure;
use crate::files;

#[derive(Args)]
pub struct Pipeline {
    /// Treat the inputs as the stages of one pipeline, which agree on every slot
    #[arg(long)]
    pipeline: bool,
    /// Write the slots of that pipeline to a file that --bindings reads
    #[arg(long, value_name = "FILE", requires = "pipeline")]
    save_bindings: Option<PathBuf>,
}

impl Pipeline {
    pub fn is_on(&self) -> bool {
        self.pipeline
    }

    /// Adds the pipeline's slots to `options`, if there is a pipeline.
    pub fn plan(&self, inputs: &Inputs, targets: &[Target], options: &mut Options) -> Result<(), Failure> {
        if !self.pipeline {
            return Ok(());
        }
        if inputs.files.iter().any(|path| files::is_standard_stream(path)) {
            crate::arguments::usage_error("--pipeline reads each input twice, so none can be standard input");
        }
        let parse =
            |path: &PathBuf| Ok(Module::parse(Source::new(&files::display_name(path), &files::read(path)?), options)?);
        let stages = inputs.files.iter().map(parse).collect::<Result<Vec<_>, Failure>>()?;
        for &target in targets {
            options.bindings = BindingPlan::for_pipeline(&stages, target, options)?;
        }
        self.save_bindings.as_ref().map_or(Ok(()), |path| files::write(path, options.bindings.to_toml().as_bytes()))
    }
}
