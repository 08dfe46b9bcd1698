//! The steps of a compilation, one by one.

use polyshade_base::Diagnostic;
use polyshade_ir::{Space, Value};
use polyshade_passes::specialize;

use crate::reflection::{self, Reflection};
use crate::{Language, Options, Output, Report, Source, Target, back, front};

/// A shader that has been read and checked. Clone it to use it more than once.
#[derive(Clone, Debug)]
pub struct Module {
    pub(crate) ir: polyshade_ir::Module,
    pub(crate) language: Language,
    /// The sources, and the warnings so far.
    pub(crate) report: Report,
    is_specialized: bool,
}

impl Module {
    /// Reads and checks `source`.
    pub fn parse(source: Source, options: &Options) -> Result<Self, Report> {
        let language = front::language(source, options)?;
        let (mut ir, report) = front::read(source, language, options)?;
        if options.keep_unused {
            keep_resources(&mut ir);
        }
        Ok(Self { ir, language, report, is_specialized: false })
    }

    /// The language that it was read from.
    pub fn language(&self) -> Language {
        self.language
    }

    /// The warnings so far.
    pub fn warnings(&self) -> &Report {
        &self.report
    }

    /// Keeps the entry point that `options` name, and gives the overrides their values. This reports the errors
    /// that WebGPU reports when a pipeline is created.
    pub fn specialize(mut self, options: &Options) -> Result<Self, Report> {
        self.select_entry(options)?;
        let values: Vec<_> = options.overrides.iter().map(|(key, value)| (key.clone(), value.0)).collect();
        specialize::substitute_overrides(&mut self.ir, &values, &mut self.report.diagnostics);
        if self.report.has_errors() {
            return Err(self.report);
        }
        Ok(Self { is_specialized: true, ..self })
    }

    pub(crate) fn select_entry(&mut self, options: &Options) -> Result<(), Report> {
        // The other front ends read only the entry point that was asked for.
        if !matches!(self.language, Language::Hlsl | Language::Glsl) {
            let selected = specialize::select_entry(&mut self.ir, options.entry.as_deref(), options.stage);
            selected.map_err(|error| self.failure(error))?;
        }
        Ok(())
    }

    /// Its entry points and resources, with the slots and names that they get when it is written as `target`.
    pub fn reflect(&self, target: Target, options: &Options) -> Result<Reflection, Report> {
        reflection::reflect(self.clone(), target, options).map(|(reflection, _)| reflection)
    }

    /// Writes it as `target`, after [specializing](Self::specialize) it if that has not been done. A dump keeps
    /// the overrides, unless `options` name an entry point or an override.
    pub fn write(self, target: Target, options: &Options) -> Result<Output, Report> {
        let is_dump = matches!(target, Target::Ir | Target::Ron);
        let stays_whole = is_dump && options.entry.is_none() && options.overrides.is_empty();
        let mut module = if self.is_specialized || stays_whole { self } else { self.specialize(options)? };
        let code = back::write(&mut module, target, options).map_err(|error| module.failure(error))?;
        Ok(Output { code, warnings: module.report })
    }

    /// The warnings so far, and `error`.
    pub(crate) fn failure(&self, error: Diagnostic) -> Report {
        self.report.clone().with(error)
    }
}

/// Makes each entry point use every resource.
fn keep_resources(ir: &mut polyshade_ir::Module) {
    let is_resource = |&id: &_| ir.globals[id].binding.is_some() || ir.pointer_of(id).space == Space::Immediate;
    let resources: Vec<_> = ir.globals.handles().filter(is_resource).map(Value::from).collect();
    for entry in &ir.entry_points {
        ir.functions[entry.function].static_uses.extend(&resources);
    }
}
