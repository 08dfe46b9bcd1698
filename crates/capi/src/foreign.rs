//! What crosses the boundary: strings, buffers, handles and panics.

use std::borrow::Cow;
use std::ffi::{CStr, CString, c_char, c_void};
use std::panic::{AssertUnwindSafe, catch_unwind};

use polyshade::Report;

/// Null counts as empty.
pub unsafe fn text<'a>(pointer: *const c_char) -> Cow<'a, str> {
    if pointer.is_null() { "".into() } else { unsafe { CStr::from_ptr(pointer) }.to_string_lossy() }
}

/// Null counts as empty.
pub unsafe fn bytes<'a>(pointer: *const c_void, size: usize) -> &'a [u8] {
    if pointer.is_null() { &[] } else { unsafe { std::slice::from_raw_parts(pointer.cast(), size) } }
}

pub unsafe fn counted_text(pointer: *const c_char, size: usize) -> String {
    String::from_utf8_lossy(unsafe { bytes(pointer.cast(), size) }).into_owned()
}

pub fn c_string(text: &str) -> CString {
    CString::new(text.replace('\0', "\u{fffd}")).expect("the zeros are gone")
}

pub fn give<T>(value: T) -> *mut T {
    Box::into_raw(Box::new(value))
}

pub unsafe fn free<T>(handle: *mut T) {
    if !handle.is_null() {
        drop(unsafe { Box::from_raw(handle) });
    }
}

/// Turns a panic, which would be a bug here, into an error.
pub fn catch<T>(work: impl FnOnce() -> T) -> Result<T, Report> {
    catch_unwind(AssertUnwindSafe(work)).map_err(|_| Report::error("internal error in polyshade; please report it"))
}

/// Bytes that can be read as words or as a string.
pub struct Buffer {
    words: Vec<u32>,
    pub size: usize,
}

impl Buffer {
    pub fn new(bytes: &[u8]) -> Self {
        let ((whole, rest), mut last) = (bytes.as_chunks(), [0; 4]);
        last[..rest.len()].copy_from_slice(rest);
        Self { words: whole.iter().copied().chain([last]).map(u32::from_ne_bytes).collect(), size: bytes.len() }
    }

    pub fn start(&self) -> *const c_void {
        self.words.as_ptr().cast()
    }
}

/// The pointer that a caller wants back in its callbacks.
#[derive(Clone, Copy, Debug)]
pub struct UserData(pub *mut c_void);

// SAFETY: it is only handed back, on the thread that asked for the compilation.
unsafe impl Send for UserData {}
unsafe impl Sync for UserData {}
