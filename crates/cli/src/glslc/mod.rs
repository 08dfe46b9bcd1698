//! `polyshade glslc`, and the command when its file is called `glslc`: glslc's flags, file names and messages.

mod arguments;

use std::ffi::OsString;
use std::io::Write;
use std::path::{Path, PathBuf};
use std::sync::Arc;

use polyshade::{Language, Output, Report, Severity, Source, Target};

use self::arguments::{Arguments, Input, Product, Words};
use crate::batch::Failure;
use crate::files;
use crate::includes::{Folders, make_word};

/// The arguments for glslc, if this process is meant to be it.
pub fn requested() -> Option<Vec<OsString>> {
    let mut words = std::env::args_os();
    let is_glslc = Path::new(&words.next()?).file_stem().is_some_and(|name| name == "glslc");
    (is_glslc || words.next()? == "glslc").then(|| words.collect())
}

/// Whether everything compiles.
pub fn run(words: Vec<OsString>) -> bool {
    let mut log = Log::default();
    let words =
        words.into_iter().map(|word| word.into_string().map_err(|word| format!("'{}' is not UTF-8", word.display())));
    match words.collect::<Result<_, _>>().and_then(Arguments::parse) {
        Ok(Arguments { answer: Some(answer), .. }) => log.outcome(files::write("-".as_ref(), answer.as_bytes())),
        Ok(arguments) => {
            for input in &arguments.inputs {
                let outcome = compile(input, &arguments, &mut log);
                log.outcome(outcome);
            }
        }
        Err(message) => log.outcome(Err(Failure::Io(message))),
    }
    log.finish()
}

fn compile(input: &Input, arguments: &Arguments, log: &mut Log) -> Result<(), Failure> {
    let (name, bytes) = (files::display_name(&input.path), files::read(&input.path)?);
    let (source, includes) = (Source::new(&name, &bytes), Arc::new(Folders::new(&arguments.folders)));
    let mut options = arguments.options(input, source.stage());
    options.includes = Some(includes.clone());
    let result = match arguments.product {
        Product::Preprocessed | Product::Dependencies => polyshade::preprocess(source, &options),
        _ if options.language == Some(Language::Hlsl) && options.stage.is_none() => {
            return Err(Failure::Io(format!("'{name}': .hlsl file encountered but no -fshader-stage specified ahead")));
        }
        Product::Assembly => polyshade::compile(source, Target::SpirvAssembly, &options),
        Product::Linked | Product::Binary => polyshade::compile(source, Target::Spirv, &options),
    };
    let errors = log.errors;
    log.report(result.as_ref().map_or_else(|report| report, Output::warnings), &name, arguments);
    let Some(output) = result.ok().filter(|_| log.errors == errors) else { return Ok(()) };
    let object = arguments
        .output
        .clone()
        .filter(|_| arguments.product != Product::Dependencies)
        .unwrap_or_else(|| object_name(input, arguments));
    let rule = || {
        includes.make_rule(
            &[arguments.rule_target.clone().unwrap_or_else(|| make_word(&object.display().to_string()))],
            &input.path,
        )
    };
    let destination = match (arguments.product, &arguments.output) {
        (Product::Dependencies, output) => {
            return files::write(
                arguments.depfile.as_ref().or(output.as_ref()).map_or("-".as_ref(), |path| path),
                rule().as_bytes(),
            );
        }
        (_, Some(output)) => output,
        (Product::Linked, None) => Path::new("a.spv"),
        (Product::Preprocessed, None) => Path::new("-"),
        (_, None) => &object,
    };
    match output.words().filter(|_| arguments.words != Words::Binary) {
        Some(words) => files::write(destination, spell(words, arguments.words).as_bytes())?,
        None => files::write(destination, &output.bytes())?,
    }
    if arguments.writes_depfile {
        files::write(
            &arguments.depfile.clone().unwrap_or_else(|| object.with_added_extension("d")),
            rule().as_bytes(),
        )?;
    }
    Ok(())
}

/// `dir/a.vert` gives `a.vert.spv`, and `dir/a.glsl` gives `a.spv`.
fn object_name(input: &Input, arguments: &Arguments) -> PathBuf {
    let (name, extension) = (
        Path::new(input.path.file_name().unwrap_or_default()),
        if arguments.product == Product::Assembly { "spvasm" } else { "spv" },
    );
    let ending = format!("a.{}", name.extension().unwrap_or_default().display());
    if Source::new(&ending, "").stage().is_some() {
        name.with_added_extension(extension)
    } else {
        name.with_extension(extension)
    }
}

fn spell(words: &[u32], format: Words) -> String {
    let line = |words: &[u32]| words.iter().map(|word| format!("{word:#010x}")).collect::<Vec<_>>().join(",");
    let list = words.chunks(4).map(line).collect::<Vec<_>>().join(",\n");
    if format == Words::Initializer { format!("{{{list}}}\n") } else { list + "\n" }
}

/// The messages so far, as glslc words them.
#[derive(Default)]
struct Log {
    text: String,
    errors: usize,
    warnings: usize,
    has_failed: bool,
}

impl Log {
    fn report(&mut self, report: &Report, input: &str, arguments: &Arguments) {
        for message in report.messages() {
            let is_error =
                message.severity == Severity::Error || arguments.warnings_are_errors && !arguments.hides_warnings;
            if !is_error && arguments.hides_warnings {
                continue;
            }
            let (count, severity) =
                if is_error { (&mut self.errors, "error") } else { (&mut self.warnings, "warning") };
            *count += 1;
            let place = message
                .location
                .map_or_else(|| input.to_owned(), |location| format!("{}:{}", location.file, location.line));
            self.text += &format!("{place}: {severity}: {}\n", message.message);
        }
    }

    fn outcome(&mut self, outcome: Result<(), Failure>) {
        self.has_failed |= outcome.is_err();
        if let Err(Failure::Io(message)) = outcome {
            self.text += &format!("glslc: error: {message}\n");
        }
    }

    /// Prints the messages, and says whether there was no error.
    fn finish(mut self) -> bool {
        let counts = [(self.warnings, "warning"), (self.errors, "error")].into_iter().filter(|count| count.0 > 0);
        let counts: Vec<_> =
            counts.map(|(count, noun)| format!("{count} {noun}{}", if count == 1 { "" } else { "s" })).collect();
        if !counts.is_empty() {
            self.text += &format!("{} generated.\n", counts.join(" and "));
        }
        // There is nowhere left to report that standard error is closed.
        let _ = std::io::stderr().write_all(self.text.as_bytes());
        !self.has_failed && self.errors == 0
    }
}
