//! Options.

use std::ffi::{CStr, c_char, c_void};
use std::sync::Arc;

use polyshade::{BindingPlan, Folders, Options, Report};

use crate::foreign::{self, UserData};
use crate::includes::{PolyshadeInclude, PolyshadeIncludeCallback, Provided};

/// Options. Several threads can compile with the same ones, while none changes them.
#[derive(Default)]
pub struct PolyshadeOptions {
    options: Options,
    folders: Vec<String>,
    callback: Option<(PolyshadeIncludeCallback, UserData)>,
    /// The first setting that was refused.
    error: Option<String>,
}

impl PolyshadeOptions {
    pub(crate) fn for_one_source(&self) -> Result<Options, Report> {
        let mut options =
            self.error.clone().map_or_else(|| Ok(self.options.clone()), |error| Err(Report::error(error)))?;
        if let Some((Some(callback), user_data)) = self.callback {
            options.includes = Some(Arc::new(Provided::new(move |name: &CStr, includer: &CStr, angled, _| {
                let (mut answer, user_data) = (PolyshadeInclude::default(), &user_data);
                unsafe { callback(user_data.0, name.as_ptr(), includer.as_ptr(), angled, &mut answer) };
                answer.file
            })));
        } else if !self.folders.is_empty() {
            options.includes = Some(Arc::new(Folders::new(&self.folders)));
        }
        Ok(options)
    }

    fn set(&mut self, name: &str, value: &str) -> Result<(), String> {
        match name {
            "include" => self.folders.push(value.to_owned()),
            "bindings" => self.options.bindings.rules.extend(BindingPlan::from_toml(value)?.rules),
            _ => self.options.set(name, value)?,
        }
        Ok(())
    }
}

/// The default options. Free them with `polyshade_options_free`.
#[unsafe(no_mangle)]
pub extern "C" fn polyshade_options_new() -> *mut PolyshadeOptions {
    foreign::give(PolyshadeOptions::default())
}

/// Frees options. Results that were made with them stay valid.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn polyshade_options_free(options: *mut PolyshadeOptions) {
    unsafe { foreign::free(options) }
}

/// Sets the option that the command line calls `--name`. A switch takes `true` or `false`, and `bindings` takes the
/// text of a binding file. Files on disk are included only after `include` has named a folder.
///
/// It returns false for a wrong name or value, and every compilation with these options then fails with the reason.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn polyshade_options_set(
    options: *mut PolyshadeOptions,
    name: *const c_char,
    value: *const c_char,
) -> bool {
    let Some(options) = (unsafe { options.as_mut() }) else { return false };
    let (name, value) = unsafe { (foreign::text(name), foreign::text(value)) };
    let outcome = foreign::catch(|| options.set(&name, &value)).map_err(|report| report.to_string()).flatten();
    outcome.map_err(|error| options.error.get_or_insert(error)).is_ok()
}

/// Lets `callback` provide the included files, in place of any folders.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn polyshade_options_set_include_callback(
    options: *mut PolyshadeOptions,
    callback: PolyshadeIncludeCallback,
    user_data: *mut c_void,
) {
    if let Some(options) = unsafe { options.as_mut() } {
        options.callback = Some((callback, UserData(user_data)));
    }
}
