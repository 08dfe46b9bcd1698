//! Results and their messages.

use std::ffi::{CString, c_char, c_void};
use std::ptr::null;

use polyshade::{Format, Report, Severity};

use crate::foreign::{self, Buffer};

/// What a compilation gives. Every pointer into it is valid until it is freed.
pub struct PolyshadeResult {
    output: Option<Buffer>,
    log: CString,
    messages: Vec<PolyshadeMessage>,
    /// What the messages point to.
    _texts: Vec<CString>,
}

/// How much a message matters.
#[derive(Clone, Copy)]
#[repr(C)]
pub enum PolyshadeSeverity {
    /// A place or advice that belongs to the message before it.
    Note,
    /// A remark.
    Info,
    /// The shader compiles, but may not do what was meant.
    Warning,
    /// The shader does not compile.
    Error,
}

/// An error, a warning or a note. Lines and columns count from one, and are zero if it has no place. Columns count
/// characters, and the end is exclusive.
#[repr(C)]
pub struct PolyshadeMessage {
    /// How much it matters.
    pub severity: PolyshadeSeverity,
    /// What there is to say.
    pub text: *const c_char,
    /// The source or an included file; empty if it has no place.
    pub file: *const c_char,
    /// The first line.
    pub line: u32,
    /// The first column.
    pub column: u32,
    /// The last line.
    pub end_line: u32,
    /// The column after the last.
    pub end_column: u32,
}

impl PolyshadeResult {
    pub(crate) fn new(output: Option<&[u8]>, report: Report) -> Self {
        let (mut messages, mut texts) = (Vec::new(), Vec::new());
        let mut keep = |text: &str| texts.push_mut(foreign::c_string(text)).as_ptr();
        for message in report.messages() {
            let severity = match message.severity {
                Severity::Info => PolyshadeSeverity::Info,
                Severity::Warning => PolyshadeSeverity::Warning,
                Severity::Error => PolyshadeSeverity::Error,
            };
            let notes = message.notes.into_iter().map(|note| (PolyshadeSeverity::Note, note.message, note.location));
            for (severity, text, at) in [(severity, message.message, message.location)].into_iter().chain(notes) {
                let (text, file) = (keep(&text), keep(at.as_ref().map_or("", |at| &at.file)));
                let [line, column, end_line, end_column] =
                    at.map_or([0; 4], |at| [at.line, at.column, at.end_line, at.end_column]);
                messages.push(PolyshadeMessage { severity, text, file, line, column, end_line, end_column });
            }
        }
        Self {
            output: output.map(Buffer::new),
            log: foreign::c_string(&report.render(Format::Plain)),
            messages,
            _texts: texts,
        }
    }
}

/// The output, or null after an error. It is aligned for `uint32_t`, and a zero byte follows it.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn polyshade_result_bytes(result: *const PolyshadeResult) -> *const c_void {
    unsafe { result.as_ref() }.and_then(|result| result.output.as_ref()).map_or(null(), Buffer::start)
}

/// How many bytes the output has.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn polyshade_result_size(result: *const PolyshadeResult) -> usize {
    unsafe { result.as_ref() }.and_then(|result| result.output.as_ref()).map_or(0, |output| output.size)
}

/// The messages as text, with excerpts of the source.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn polyshade_result_log(result: *const PolyshadeResult) -> *const c_char {
    unsafe { result.as_ref() }.map_or(c"", |result| &result.log).as_ptr()
}

/// The message at `index`, or null past the last.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn polyshade_result_message(
    result: *const PolyshadeResult,
    index: usize,
) -> *const PolyshadeMessage {
    unsafe { result.as_ref() }.and_then(|result| result.messages.get(index)).map_or(null(), std::ptr::from_ref)
}

/// Frees a result.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn polyshade_result_free(result: *mut PolyshadeResult) {
    unsafe { foreign::free(result) }
}
