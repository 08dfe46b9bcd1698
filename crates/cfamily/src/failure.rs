//! Errors on their way to the place that reports them.

use polyshade_base::{Diagnostic, Diagnostics, Span};

/// The result of a step that stops at its first error.
pub type Outcome<T> = Result<T, Failure>;

/// An error that has not been reported yet, so that a caller who was only trying can drop it.
#[derive(Clone, Debug)]
pub struct Failure(Option<Box<Diagnostic>>);

impl Failure {
    /// The consequence of an error that has been reported already.
    pub const REPORTED: Self = Self(None);

    /// An error at `span`.
    #[cold]
    pub fn new(span: Span, message: impl Into<String>) -> Self {
        Diagnostic::error(span, message).into()
    }

    /// Adds a related place.
    #[must_use]
    pub fn note(self, span: Span, message: impl Into<String>) -> Self {
        self.0.map_or(Self::REPORTED, |diagnostic| diagnostic.note(span, message).into())
    }

    /// Adds advice that has no place.
    #[must_use]
    pub fn help(self, message: impl Into<String>) -> Self {
        self.note(Span::NONE, message)
    }

    /// Records the error.
    #[cold]
    pub fn report(self, diagnostics: &mut Diagnostics) {
        if let Some(diagnostic) = self.0 {
            diagnostics.push(*diagnostic);
        }
    }
}

impl From<Diagnostic> for Failure {
    #[cold]
    fn from(diagnostic: Diagnostic) -> Self {
        Self(Some(Box::new(diagnostic)))
    }
}

/// Fails with an error at `span`.
#[inline]
pub fn fail<T>(span: Span, message: impl Into<String>) -> Outcome<T> {
    Err(Failure::new(span, message))
}

/// Returns from the function with a formatted error at a span.
#[macro_export]
macro_rules! bail {
    ($span:expr, $($message:tt)+) => {
        return Err($crate::Failure::new($span, format!($($message)+)))
    };
}
