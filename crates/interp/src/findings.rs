//! Reports each finding once, however many invocations meet it.

use polyshade_base::{Diagnostic, Diagnostics, HashMap, HashSet, Severity, Span};

pub struct Findings<'r> {
    diagnostics: &'r mut Diagnostics,
    reported: HashSet<(Span, bool)>,
    /// The places where uninitialized memory was read. An origin is one more than an index.
    reads: Vec<Span>,
    origins: HashMap<Span, u32>,
}

impl<'r> Findings<'r> {
    pub fn new(diagnostics: &'r mut Diagnostics) -> Self {
        Self { diagnostics, reported: HashSet::default(), reads: Vec::new(), origins: HashMap::default() }
    }

    /// The origin of the lanes that a read of uninitialized memory at `span` gives.
    pub fn origin(&mut self, span: Span) -> u32 {
        *self.origins.entry(span).or_insert_with(|| {
            self.reads.push(span);
            self.reads.len() as u32
        })
    }

    #[cold]
    pub fn uninitialized(&mut self, span: Span, role: &str, origin: u32) {
        let read = self.reads.get(origin as usize - 1).filter(|&&read| read != span);
        self.error(
            span,
            || format!("{role} comes from uninitialized memory"),
            read.map(|&read| (read, "that is read here")),
        );
    }

    #[cold]
    pub fn error(&mut self, span: Span, message: impl FnOnce() -> String, note: Option<(Span, &str)>) {
        if self.reported.insert((span, true)) {
            let error = Diagnostic::error(span, message());
            self.diagnostics.push(note.into_iter().fold(error, |error, (span, text)| error.note(span, text)));
        }
    }

    #[cold]
    pub fn warning(&mut self, span: Span, message: impl FnOnce() -> String) {
        if self.reported.insert((span, false)) {
            self.diagnostics.push(Diagnostic { severity: Severity::Warning, ..Diagnostic::error(span, message()) });
        }
    }
}
