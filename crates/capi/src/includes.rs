//! Included files that a callback provides.

use std::collections::HashMap;
use std::ffi::{CStr, c_char, c_void};
use std::fmt;
use std::sync::Mutex;

use polyshade::Includes;

use crate::foreign;

/// Where an include callback puts its answer.
#[derive(Default)]
pub struct PolyshadeInclude {
    pub(crate) file: Option<File>,
}

/// Looks for the file that the file `includer` calls `name`, in angle brackets if `angled`, and calls
/// `polyshade_include_provide` if there is one. It runs on the thread that compiles.
pub type PolyshadeIncludeCallback = Option<
    unsafe extern "C" fn(
        user_data: *mut c_void,
        name: *const c_char,
        includer: *const c_char,
        angled: bool,
        answer: *mut PolyshadeInclude,
    ),
>;

/// Answers an include callback. The path and the contents are copied. One file should always get one path.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn polyshade_include_provide(
    answer: *mut PolyshadeInclude,
    path: *const c_char,
    contents: *const c_void,
    size: usize,
) {
    if let Some(answer) = unsafe { answer.as_mut() } {
        answer.file = Some(unsafe { (foreign::text(path).into_owned(), Ok(foreign::bytes(contents, size).to_vec())) });
    }
}

/// A path, and the contents or why there are none.
pub(crate) type File = (String, Result<Vec<u8>, String>);

/// Asks for a file by its name, its includer, whether it is angled, and how deep it lies.
pub(crate) trait Ask: Fn(&CStr, &CStr, bool, usize) -> Option<File> + Send + Sync {}

impl<F: Fn(&CStr, &CStr, bool, usize) -> Option<File> + Send + Sync> Ask for F {}

/// Callbacks find and read in one step, so this keeps what they give, with its depth.
pub(crate) struct Provided<F> {
    ask: F,
    files: Mutex<HashMap<String, (usize, File)>>,
}

impl<F: Ask> Provided<F> {
    pub fn new(ask: F) -> Self {
        Self { ask, files: Mutex::default() }
    }
}

impl<F> fmt::Debug for Provided<F> {
    fn fmt(&self, formatter: &mut fmt::Formatter) -> fmt::Result {
        formatter.write_str("Provided")
    }
}

impl<F: Ask> Includes for Provided<F> {
    fn find(&self, name: &str, includer: &str, angled: bool) -> Option<String> {
        let mut files = self.files.lock().ok()?;
        let depth = 1 + files.get(includer).map_or(0, |known| known.0);
        let file = (self.ask)(&foreign::c_string(name), &foreign::c_string(includer), angled, depth)?;
        let path = file.0.clone();
        files.insert(path.clone(), (depth, file));
        Some(path)
    }

    fn read(&self, path: &str) -> Result<Vec<u8>, String> {
        let files = self.files.lock().map_err(|error| error.to_string())?;
        files.get(path).ok_or("it was never provided")?.1.1.clone()
    }
}
