//! The WebAssembly module behind the npm package. `npm/api.js` gives it the shape that JavaScript expects.

use std::collections::BTreeMap;
use std::sync::Arc;

use polyshade::{Format, Options, Report, Source};
use wasm_bindgen::prelude::wasm_bindgen;

/// One source with its options, and then what has been made of it.
#[wasm_bindgen]
#[derive(Default)]
pub struct Job {
    name: String,
    source: Vec<u8>,
    options: Options,
    files: BTreeMap<String, String>,
    report: Report,
}

#[wasm_bindgen]
impl Job {
    /// A job with the default options.
    #[wasm_bindgen(constructor)]
    pub fn new(name: String, source: Vec<u8>) -> Self {
        Self { name, source, ..Self::default() }
    }

    /// Sets an option, or gives the reason why not.
    pub fn set(&mut self, name: &str, value: &str) -> Option<String> {
        self.options.set(name, value).err()
    }

    /// Adds a file that can be included.
    pub fn add_file(&mut self, path: String, text: String) {
        self.files.insert(path, text);
    }

    /// The output's bytes, unless there is an error.
    pub fn compile(&mut self, target: &str) -> Option<Vec<u8>> {
        self.perform(|source, options| {
            let output = polyshade::compile(source, target.parse().map_err(Report::error)?, options)?;
            Ok((output.bytes().into_owned(), output.warnings().clone()))
        })
    }

    /// The reflection's JSON, unless there is an error.
    pub fn reflect(&mut self, target: &str) -> Option<String> {
        self.perform(|source, options| {
            let (reflection, warnings) = polyshade::reflect(source, target.parse().map_err(Report::error)?, options)?;
            Ok((reflection.to_json(), warnings))
        })
    }

    /// Whether there is no error.
    pub fn check(&mut self) -> bool {
        self.perform(|source, options| Ok(((), polyshade::check(source, options)?))).is_some()
    }

    /// The messages, with excerpts of the source.
    pub fn log(&self) -> String {
        self.report.render(Format::Plain)
    }

    /// A line of JSON for each message.
    pub fn messages(&self) -> String {
        self.report.render(Format::Json)
    }

    fn perform<T>(&mut self, work: impl FnOnce(Source, &Options) -> Result<(T, Report), Report>) -> Option<T> {
        self.options.includes = Some(Arc::new(std::mem::take(&mut self.files)));
        let outcome = work(Source::new(&self.name, &self.source), &self.options);
        let (made, report) = outcome.map_or_else(|report| (None, report), |(made, report)| (Some(made), report));
        self.report = report;
        made
    }
}
