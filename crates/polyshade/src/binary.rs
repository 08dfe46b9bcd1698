//! Reads SPIR-V binaries, and shows their errors in their disassembly.

use polyshade_base::{Diagnostic, Diagnostics, SourceMap, Span, limits};
use polyshade_ir::Module;
use polyshade_spirv::Listing;

use crate::{Report, Source};

pub(crate) fn read(source: Source) -> Result<(Module, Report), Report> {
    let words = match source.bytes.len() < limits::SOURCE_BYTES {
        true => polyshade_spirv::decode(source.bytes),
        false => Err(crate::front::too_large()),
    };
    let words = words.map_err(|error| Report::new(source.name, SourceMap::default(), error.into()))?;
    match polyshade_spirv::read(&words, &[]) {
        Ok(module) => Ok((module, Report::of_binary(source.name, words))),
        Err(error) => Err(report(source.name, &words, [error])),
    }
}

/// A report of `diagnostics`, whose places are those of instructions in `words`.
pub(crate) fn report(name: &str, words: &[u32], diagnostics: impl IntoIterator<Item = Diagnostic>) -> Report {
    let (listing, mut sources, mut located) = (Listing::of(words), SourceMap::default(), Diagnostics::default());
    let file = sources.add(name.to_owned(), listing.text.as_str().into(), Span::NONE);
    for mut diagnostic in diagnostics {
        for span in diagnostic.notes.iter_mut().map(|note| &mut note.span).chain([&mut diagnostic.span]) {
            *span = file.map_or(Span::NONE, |file| listing.locate(*span, sources.files[file].start));
        }
        located.push(diagnostic);
    }
    Report::new(name, sources, located)
}
