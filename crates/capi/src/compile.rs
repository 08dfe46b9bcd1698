//! Compiling, reflecting and checking.

use std::ffi::{c_char, c_void};

use polyshade::{Options, Report, Source, Target};

use crate::foreign;
use crate::options::PolyshadeOptions;
use crate::result::PolyshadeResult;

/// The version of the library, such as `0.1.0`.
#[unsafe(no_mangle)]
pub extern "C" fn polyshade_version() -> *const c_char {
    concat!(env!("CARGO_PKG_VERSION"), "\0").as_ptr().cast()
}

/// Translates the `size` bytes of `source` to `target`, which is a name such as `spv` or `msl`.
///
/// `name` is shown in messages, and its extensions give the language and the stage unless the options do. `options`
/// may be null. The result is never null; free it with `polyshade_result_free`.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn polyshade_compile(
    name: *const c_char,
    source: *const c_void,
    size: usize,
    target: *const c_char,
    options: *const PolyshadeOptions,
) -> *mut PolyshadeResult {
    unsafe {
        perform(name, source, size, options, |source, options| {
            let output = polyshade::compile(source, target_named(target)?, options)?;
            Ok(PolyshadeResult::new(Some(&output.bytes()), output.warnings().clone()))
        })
    }
}

/// As `polyshade_compile`, but the result's bytes are JSON that describes the entry points and the resources.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn polyshade_reflect(
    name: *const c_char,
    source: *const c_void,
    size: usize,
    target: *const c_char,
    options: *const PolyshadeOptions,
) -> *mut PolyshadeResult {
    unsafe {
        perform(name, source, size, options, |source, options| {
            let (reflection, warnings) = polyshade::reflect(source, target_named(target)?, options)?;
            Ok(PolyshadeResult::new(Some(reflection.to_json().as_bytes()), warnings))
        })
    }
}

/// As `polyshade_compile`, but the result has only messages.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn polyshade_check(
    name: *const c_char,
    source: *const c_void,
    size: usize,
    options: *const PolyshadeOptions,
) -> *mut PolyshadeResult {
    let check =
        |source: Source, options: &Options| Ok(PolyshadeResult::new(Some(&[]), polyshade::check(source, options)?));
    unsafe { perform(name, source, size, options, check) }
}

unsafe fn target_named(name: *const c_char) -> Result<Target, Report> {
    unsafe { foreign::text(name) }.parse().map_err(Report::error)
}

unsafe fn perform(
    name: *const c_char,
    source: *const c_void,
    size: usize,
    options: *const PolyshadeOptions,
    work: impl FnOnce(Source, &Options) -> Result<PolyshadeResult, Report>,
) -> *mut PolyshadeResult {
    let (name, bytes, options) = unsafe { (foreign::text(name), foreign::bytes(source, size), options.as_ref()) };
    let result = foreign::catch(|| {
        let options = options.map_or_else(|| Ok(Options::default()), PolyshadeOptions::for_one_source)?;
        work(Source::new(&name, bytes), &options)
    });
    foreign::give(result.flatten().unwrap_or_else(|report| PolyshadeResult::new(None, report)))
}
