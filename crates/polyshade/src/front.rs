//! Hands a source to the front end for its language.

use polyshade_base::{Diagnostic, Diagnostics, FileId, SourceMap, Span, limits};
use polyshade_ir::Module;

use crate::output::Code;
use crate::{Language, Options, Output, Report, Source};

pub(crate) fn language(source: Source, options: &Options) -> Result<Language, Report> {
    options.language.or_else(|| source.language()).ok_or_else(|| {
        let error = Diagnostic::error(Span::NONE, "the file's name does not say what language it is in");
        Report::new(source.name, SourceMap::default(), error.help("name the language with `--from`").into())
    })
}

/// The module of `source`, and its warnings.
pub(crate) fn read(source: Source, language: Language, options: &Options) -> Result<(Module, Report), Report> {
    if language == Language::Spirv {
        return crate::binary::read(source);
    }
    run(source, |sources, diagnostics| {
        let file = add_text(source, sources, diagnostics)?;
        if language == Language::SpirvAssembly {
            let assembly =
                polyshade_spirv::assemble(&sources.files[file].text, sources.files[file].start, options.environment);
            let module = assembly.and_then(|assembly| polyshade_spirv::read(&assembly.words, &assembly.spans));
            return module.map_err(|error| diagnostics.push(error)).ok();
        }
        if language == Language::Ir {
            let module = polyshade_ir::text::parse(&sources.files[file].text, sources.files[file].start);
            let verified = module.and_then(|module| polyshade_ir::verify(&module).map(|()| module));
            return verified.map_err(|error| diagnostics.push(error)).ok();
        }
        diagnostics.push(Diagnostic::error(Span::NONE, format!("this build cannot read `{}`", language.name())));
        None
    })
}

pub(crate) fn syntax_tree(source: Source, options: &Options) -> Result<Output, Report> {
    let language = language(source, options)?;
    let (text, warnings) = run(source, |sources, diagnostics| {
        let _file = add_text(source, sources, diagnostics)?;
        diagnostics.push(Diagnostic::error(Span::NONE, format!("`{}` has no syntax tree", language.name())));
        None
    })?;
    Ok(Output { code: Code::Text(text), warnings })
}

/// Runs a front end, which gives nothing only after reporting an error.
fn run<T>(
    source: Source,
    front_end: impl FnOnce(&mut SourceMap, &mut Diagnostics) -> Option<T>,
) -> Result<(T, Report), Report> {
    let (mut sources, mut diagnostics) = Default::default();
    let result = front_end(&mut sources, &mut diagnostics);
    let report = Report::new(source.name, sources, diagnostics);
    match result {
        Some(result) if !report.has_errors() => Ok((result, report)),
        _ => Err(report),
    }
}

fn add_text(source: Source, sources: &mut SourceMap, diagnostics: &mut Diagnostics) -> Option<FileId> {
    let fits = source.bytes.len() < limits::SOURCE_BYTES;
    let text = fits.then(|| encoding_rs::UTF_8.decode(source.bytes).0);
    let file = text.and_then(|text| sources.add(source.name.to_owned(), text.into(), Span::NONE));
    if file.is_none() {
        diagnostics.push(too_large());
    }
    file
}

pub(crate) fn too_large() -> Diagnostic {
    Diagnostic::error(Span::NONE, format!("the source is larger than the limit of {} MiB", limits::SOURCE_BYTES >> 20))
}
