//! `polyshade glslc`, and the command when its file is called `glslc`: glslc's flags, file names and messages.

mod arguments;

use std::ffi::OsString;
use std::path::{Path, PathBuf};
use std::sync::Arc;

use polyshade::shaderc::Log;
use polyshade::{Folders, Language, Output, Source, Target};

use self::arguments::{Arguments, Input, Product, Words};
use crate::batch::{self, Failure};
use crate::{depfile, files};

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
    let outcomes = match words.collect::<Result<_, _>>().and_then(Arguments::parse) {
        Ok(Arguments { answer: Some(answer), .. }) => vec![files::write("-".as_ref(), answer.as_bytes())],
        Ok(arguments) => arguments.inputs.iter().map(|input| compile(input, &arguments, &mut log)).collect(),
        Err(message) => vec![Err(Failure::Io(message))],
    };
    batch::print(&log.to_string());
    for outcome in &outcomes {
        if let Err(Failure::Io(message)) = outcome {
            batch::print(&format!("glslc: error: {message}\n"));
        }
    }
    batch::print(&summary(&log));
    outcomes.iter().all(Result::is_ok) && log.errors == 0
}

fn compile(input: &Input, arguments: &Arguments, log: &mut Log) -> Result<(), Failure> {
    let (name, bytes) = (files::display_name(&input.path), files::read(&input.path)?);
    let (source, includes) = (Source::new(&name, &bytes), Arc::new(Folders::new(&arguments.folders)));
    let mut options = arguments.options(input, source.stage());
    options.includes = Some(includes.clone());
    let result = match arguments.product {
        Product::Preprocessed | Product::Dependencies => polyshade::preprocess(source, &options),
        _ if options.language == Some(Language::Hlsl) && options.stage.or(options.default_stage).is_none() => {
            return Err(Failure::Io(format!("'{name}': .hlsl file encountered but no -fshader-stage specified ahead")));
        }
        Product::Assembly => polyshade::compile(source, Target::SpirvAssembly, &options),
        Product::Linked | Product::Binary => polyshade::compile(source, Target::Spirv, &options),
    };
    let errors = log.errors;
    log.add(result.as_ref().map_or_else(|report| report, Output::warnings), &name, &arguments.config);
    let Some(output) = result.ok().filter(|_| log.errors == errors) else { return Ok(()) };
    let object = arguments
        .output
        .clone()
        .filter(|_| arguments.product != Product::Dependencies)
        .unwrap_or_else(|| object_name(input, arguments));
    let target = arguments.rule_target.clone().unwrap_or_else(|| depfile::word(&object));
    let rule = || depfile::rule(&[target], &[&input.path], &includes);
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

/// The line that counts the messages of `log`.
fn summary(log: &Log) -> String {
    let counts = [(log.warnings, "warning"), (log.errors, "error")].into_iter().filter(|count| count.0 > 0);
    let counts: Vec<_> =
        counts.map(|(count, noun)| format!("{count} {noun}{}", if count == 1 { "" } else { "s" })).collect();
    if counts.is_empty() { String::new() } else { format!("{} generated.\n", counts.join(" and ")) }
}
