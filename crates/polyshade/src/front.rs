//! Hands a source to the front end for its language.

use polyshade_base::{Diagnostic, Diagnostics, FileId, SourceMap, Span, limits};
use polyshade_ir::Module;

#[cfg(any(feature = "hlsl-in", feature = "glsl-in"))]
use crate::cfamily::Unit;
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
    if cfg!(feature = "spv-in") && language == Language::Spirv {
        return crate::binary::read(source);
    }
    run(source, |sources, diagnostics| {
        let file = add_text(source, language, sources, diagnostics)?;
        let (text, start) = (&sources.files[file].text, sources.files[file].start);
        let module = match language {
            #[cfg(feature = "wgsl-in")]
            Language::Wgsl => checked(polyshade_wgsl_in::lower(&sources.files[file], wgsl(options), diagnostics)?),
            #[cfg(any(feature = "hlsl-in", feature = "glsl-in"))]
            Language::Hlsl | Language::Glsl => {
                checked(Unit { source, language, options, file }.lower(sources, diagnostics)?)
            }
            Language::SpirvAssembly if cfg!(feature = "spv-in") => {
                polyshade_spirv::assemble(text, start, options.environment)
                    .and_then(|assembly| polyshade_spirv::read(&assembly.words, &assembly.spans))
            }
            Language::Ir if cfg!(feature = "dumps") => polyshade_ir::text::parse(text, start).and_then(verified),
            _ => Err(unreadable(language)),
        };
        module.map_err(|error| diagnostics.push(error)).ok()
    })
}

pub(crate) fn syntax_tree(source: Source, options: &Options) -> Result<Output, Report> {
    let language = language(source, options)?;
    let (text, warnings) = run(source, |sources, diagnostics| {
        let file = add_text(source, language, sources, diagnostics)?;
        match language {
            #[cfg(feature = "wgsl-in")]
            Language::Wgsl => polyshade_wgsl_in::syntax_tree(&sources.files[file], wgsl(options), diagnostics),
            #[cfg(any(feature = "hlsl-in", feature = "glsl-in"))]
            Language::Hlsl | Language::Glsl => {
                Unit { source, language, options, file }.syntax_tree(sources, diagnostics)
            }
            _ => {
                diagnostics.push(Diagnostic::error(Span::NONE, format!("`{}` has no syntax tree", language.name())));
                None
            }
        }
    })?;
    Ok(Output { code: Code::Text(text), warnings })
}

pub(crate) fn preprocessed_text(source: Source, options: &Options) -> Result<Output, Report> {
    let language = language(source, options)?;
    let (text, warnings) = run(source, |sources, diagnostics| {
        let file = add_text(source, language, sources, diagnostics)?;
        match language {
            #[cfg(any(feature = "hlsl-in", feature = "glsl-in"))]
            Language::Hlsl | Language::Glsl => {
                Unit { source, language, options, file }.preprocessed_text(sources, diagnostics)
            }
            _ => {
                diagnostics.push(Diagnostic::error(Span::NONE, format!("`{}` has no preprocessor", language.name())));
                None
            }
        }
    })?;
    Ok(Output { code: Code::Text(text), warnings })
}

#[cfg(feature = "wgsl-in")]
fn wgsl(options: &Options) -> polyshade_wgsl_in::Options {
    polyshade_wgsl_in::Options { native: options.native }
}

fn verified(module: Module) -> Result<Module, Diagnostic> {
    polyshade_ir::verify(&module).map(|()| module)
}

/// What a front end has made, which a debug build does not trust.
fn checked(module: Module) -> Result<Module, Diagnostic> {
    if cfg!(debug_assertions) { verified(module) } else { Ok(module) }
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

fn add_text(
    source: Source,
    language: Language,
    sources: &mut SourceMap,
    diagnostics: &mut Diagnostics,
) -> Option<FileId> {
    let fits = source.bytes.len() < limits::SOURCE_BYTES;
    let text = fits.then(|| match language {
        // WGSL forbids a byte-order mark, and browsers refuse one.
        #[cfg(feature = "utf16")]
        Language::Wgsl => encoding_rs::UTF_8.decode_without_bom_handling(source.bytes).0,
        #[cfg(not(feature = "utf16"))]
        Language::Wgsl => String::from_utf8_lossy(source.bytes),
        _ => crate::source::decode(source.bytes),
    });
    let file = text.and_then(|text| sources.add(source.name.to_owned(), text.into(), Span::NONE));
    if file.is_none() {
        diagnostics.push(too_large());
    }
    file
}

/// The error for a language whose cargo feature is off.
pub(crate) fn unreadable(language: Language) -> Diagnostic {
    Diagnostic::error(Span::NONE, format!("this build of polyshade cannot read `{}`", language.name()))
}

pub(crate) fn too_large() -> Diagnostic {
    Diagnostic::error(Span::NONE, format!("the source is larger than the limit of {} MiB", limits::SOURCE_BYTES >> 20))
}
