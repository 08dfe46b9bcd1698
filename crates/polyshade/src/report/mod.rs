//! Diagnostics, with the sources that they point into.

mod render;

use std::fmt;
use std::sync::Arc;

use polyshade_base::{Diagnostic, Diagnostics, SourceMap, Span};
pub use render::Format;
use serde::Serialize;

/// The errors and warnings of a compilation. It displays them with excerpts of the source.
#[derive(Clone)]
pub struct Report {
    shared: Arc<Shared>,
    pub(crate) diagnostics: Diagnostics,
}

/// No errors and no warnings.
impl Default for Report {
    fn default() -> Self {
        Self::new("", SourceMap::default(), Diagnostics::default())
    }
}

struct Shared {
    name: String,
    sources: SourceMap,
    /// The words of a binary source, which is disassembled only to show an error.
    binary: Vec<u32>,
}

/// One error, warning or remark.
#[derive(Clone, Debug, PartialEq, Eq, Serialize)]
#[non_exhaustive]
pub struct Message {
    /// How much it matters.
    pub severity: Severity,
    /// What is wrong.
    pub message: String,
    /// Where, unless it is about the whole input.
    pub location: Option<Location>,
    /// Related places and advice.
    pub notes: Vec<Note>,
}

/// How much a [`Message`] matters.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Serialize)]
#[serde(rename_all = "lowercase")]
pub enum Severity {
    /// A remark.
    Info,
    /// The shader compiles, but may not do what was meant.
    Warning,
    /// The shader does not compile.
    Error,
}

impl Severity {
    /// The word that introduces a message.
    pub fn name(self) -> &'static str {
        ["info", "warning", "error"][self as usize]
    }
}

/// A place that is related to a [`Message`], or advice.
#[derive(Clone, Debug, PartialEq, Eq, Serialize)]
#[non_exhaustive]
pub struct Note {
    /// What there is to say.
    pub message: String,
    /// The place. Advice has none.
    pub location: Option<Location>,
}

/// A range of text. Lines and columns count from one, columns count characters, and the end is exclusive.
#[derive(Clone, Debug, PartialEq, Eq, Serialize)]
#[non_exhaustive]
pub struct Location {
    /// The name of the source or of an included file.
    pub file: String,
    /// The first line.
    pub line: u32,
    /// The first column.
    pub column: u32,
    /// The last line.
    pub end_line: u32,
    /// The column after the last.
    pub end_column: u32,
}

impl Report {
    pub(crate) fn new(name: &str, sources: SourceMap, diagnostics: Diagnostics) -> Self {
        Self { shared: Arc::new(Shared { name: name.to_owned(), sources, binary: Vec::new() }), diagnostics }
    }

    pub(crate) fn of_binary(name: &str, binary: Vec<u32>) -> Self {
        let shared = Shared { name: name.to_owned(), sources: SourceMap::default(), binary };
        Self { shared: Arc::new(shared), diagnostics: Diagnostics::default() }
    }

    /// A report of one error that is about no shader, for a program that prints its own errors alike.
    pub fn error(message: impl Into<String>) -> Self {
        Self::new("", SourceMap::default(), Diagnostic::error(Span::NONE, message).into())
    }

    pub(crate) fn with(self, diagnostic: Diagnostic) -> Self {
        self.with_all([diagnostic])
    }

    pub(crate) fn with_all(mut self, diagnostics: impl IntoIterator<Item = Diagnostic>) -> Self {
        let mut diagnostics = diagnostics.into_iter().peekable();
        if !self.shared.binary.is_empty() && diagnostics.peek().is_some() {
            return crate::binary::report(&self.shared.name, &self.shared.binary, diagnostics);
        }
        diagnostics.for_each(|diagnostic| self.diagnostics.push(diagnostic));
        self
    }

    pub(crate) fn sources(&self) -> &SourceMap {
        &self.shared.sources
    }

    /// Whether there is nothing to say.
    pub fn is_empty(&self) -> bool {
        self.diagnostics.as_slice().is_empty()
    }

    /// Whether any message is an error.
    pub fn has_errors(&self) -> bool {
        self.diagnostics.has_errors()
    }

    /// The messages: at most 100 errors, and 100 others.
    pub fn messages(&self) -> impl Iterator<Item = Message> {
        self.diagnostics.as_slice().iter().map(|diagnostic| Message {
            severity: severity(diagnostic),
            message: diagnostic.message.clone(),
            location: self.location(diagnostic.span),
            notes: (self.notes(diagnostic))
                .map(|(span, message)| Note { message: message.to_owned(), location: self.location(span) })
                .collect(),
        })
    }

    /// The notes of `diagnostic`, then the directives that led to its file.
    fn notes<'a>(&'a self, diagnostic: &'a Diagnostic) -> impl Iterator<Item = (Span, &'a str)> {
        let includer = |span: &Span| {
            let directive = self.sources().files[self.sources().file_of(*span)?].included_from;
            (directive != Span::NONE).then_some(directive)
        };
        let includes = std::iter::successors(includer(&diagnostic.span), includer).take(16);
        let notes = diagnostic.notes.iter().map(|note| (note.span, note.message.as_str()));
        notes.chain(includes.map(|directive| (directive, "included from here")))
    }

    fn location(&self, span: Span) -> Option<Location> {
        let file = &self.sources().files[self.sources().file_of(span)?];
        let (start, end) = (file.position(span.start), file.position(span.end.max(span.start)));
        Some(Location {
            file: file.name.clone(),
            line: start.line,
            column: start.column,
            end_line: end.line,
            end_column: end.column,
        })
    }
}

fn severity(diagnostic: &Diagnostic) -> Severity {
    [Severity::Info, Severity::Warning, Severity::Error][diagnostic.severity as usize]
}

impl fmt::Display for Report {
    fn fmt(&self, formatter: &mut fmt::Formatter) -> fmt::Result {
        formatter.write_str(self.render(Format::Plain).trim_end())
    }
}

/// As `Display`, so that `unwrap` and a failing `main` show the messages readably.
impl fmt::Debug for Report {
    fn fmt(&self, formatter: &mut fmt::Formatter) -> fmt::Result {
        fmt::Display::fmt(self, formatter)
    }
}

impl std::error::Error for Report {}
