//! Errors and warnings, as data. The `polyshade` crate renders them.

use crate::{Order, Span, limits};

/// How much a [`Diagnostic`] matters.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub enum Severity {
    /// A remark.
    Info,
    /// The input compiles, but may not do what was meant.
    Warning,
    /// The input does not compile.
    Error,
}

/// A related place, or with [`Span::NONE`], advice.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Note {
    /// The related place.
    pub span: Span,
    /// What to say of it.
    pub message: String,
}

/// One message about the input. Messages start in lower case, quote code in backticks and have no full stop.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Diagnostic {
    /// How much it matters.
    pub severity: Severity,
    /// What it is about.
    pub span: Span,
    /// What is wrong, in the user's terms.
    pub message: String,
    /// Related places and advice.
    pub notes: Vec<Note>,
}

impl Diagnostic {
    /// An error at `span`.
    #[cold]
    pub fn error(span: Span, message: impl Into<String>) -> Self {
        Self { severity: Severity::Error, span, message: message.into(), notes: Vec::new() }
    }

    /// A warning at `span`.
    #[cold]
    pub fn warning(span: Span, message: impl Into<String>) -> Self {
        Self { severity: Severity::Warning, ..Self::error(span, message) }
    }

    /// Adds a related place.
    #[must_use]
    pub fn note(mut self, span: Span, message: impl Into<String>) -> Self {
        self.notes.push(Note { span, message: message.into() });
        self
    }

    /// Adds advice that has no place.
    #[must_use]
    pub fn help(self, message: impl Into<String>) -> Self {
        self.note(Span::NONE, message)
    }
}

/// The diagnostics of one run. Past [`limits::DIAGNOSTICS`] errors or warnings, they are only counted.
#[derive(Clone, Debug, Default)]
pub struct Diagnostics {
    kept: Vec<Diagnostic>,
    errors: usize,
    others: usize,
}

impl Diagnostics {
    /// Records `diagnostic`.
    #[cold]
    pub fn push(&mut self, diagnostic: Diagnostic) {
        let count = if diagnostic.severity == Severity::Error { &mut self.errors } else { &mut self.others };
        *count += 1;
        if *count <= limits::DIAGNOSTICS {
            self.kept.push(diagnostic);
        }
    }

    /// Adds a related place to the last diagnostic.
    pub fn note_last(&mut self, span: Span, message: &str) {
        if let Some(last) = self.kept.last_mut() {
            last.notes.push(Note { span, message: message.to_owned() });
        }
    }

    /// How many errors were recorded, kept or not.
    pub fn error_count(&self) -> usize {
        self.errors
    }

    /// Whether any error was recorded.
    pub fn has_errors(&self) -> bool {
        self.errors > 0
    }

    /// Whether further errors would be dropped, so that costly explanations can be skipped.
    pub fn is_full(&self) -> bool {
        self.errors >= limits::DIAGNOSTICS
    }

    /// Puts the diagnostics in source order.
    pub fn sort(&mut self) {
        self.kept.order_by_key(|diagnostic| diagnostic.span.start);
    }

    /// The diagnostics that were kept.
    pub fn as_slice(&self) -> &[Diagnostic] {
        &self.kept
    }
}

impl From<Diagnostic> for Diagnostics {
    fn from(diagnostic: Diagnostic) -> Self {
        let mut diagnostics = Self::default();
        diagnostics.push(diagnostic);
        diagnostics
    }
}
