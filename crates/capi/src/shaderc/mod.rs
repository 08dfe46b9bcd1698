//! The functions of `shaderc/shaderc.h`, which programs keep using. Its enumerations are plain numbers here.

mod options;

use std::ffi::{CString, c_char, c_int, c_uint};
use std::ptr::null;

use polyshade::shaderc::{self, Log};
use polyshade::{Language, Output, Report, Source, Stage, Target};

use self::options::CompileOptions;
use crate::foreign::{self, Buffer};

/// `shaderc_compilation_status`
#[derive(Clone, Copy, PartialEq)]
#[repr(C)]
enum Status {
    Success = 0,
    InvalidStage = 1,
    CompilationError = 2,
    InternalError = 3,
    NullResult = 4,
    InvalidAssembly = 5,
    ConfigurationError = 8,
}

/// The stage that a `shaderc_shader_kind` forces, and the one that it gives where the source says none.
fn stages(kind: c_int) -> (Option<Stage>, Option<Stage>) {
    use Stage::*;
    const CLASSIC: &[Stage] = &[Vertex, Fragment, Compute, Geometry, TessControl, TessEvaluation];
    const RAYS: &[Stage] = &[RayGeneration, AnyHit, ClosestHit, Miss, Intersection, Callable];
    const MESHES: &[Stage] = &[Task, Mesh];
    let find = |starts: [c_int; 3]| {
        let mut groups = [CLASSIC, RAYS, MESHES].into_iter().zip(starts);
        groups.find_map(|(group, start)| group.get(usize::try_from(kind.checked_sub(start)?).ok()?).copied())
    };
    (find([0, 14, 26]), find([7, 20, 28]))
}

/// There is no state to keep, but a handle must not be null.
struct Compiler(#[expect(dead_code, reason = "it gives each handle an address of its own")] u8);

struct CompilationResult {
    status: Status,
    output: Buffer,
    messages: CString,
    errors: usize,
    warnings: usize,
}

impl CompilationResult {
    fn new(status: Status, output: Option<&Output>, log: &Log) -> Self {
        let output = Buffer::new(&output.filter(|_| status == Status::Success).map(Output::bytes).unwrap_or_default());
        Self {
            status,
            output,
            messages: foreign::c_string(&log.to_string()),
            errors: log.errors,
            warnings: log.warnings,
        }
    }
}

/// Compiles `source` to `target`, or only preprocesses it.
fn compile(
    source: Source,
    name: &str,
    kind: c_int,
    entry: &str,
    given: &CompileOptions,
    target: Option<Target>,
) -> CompilationResult {
    let mut options = given.for_kind(kind);
    options.entry = Some(entry.to_owned()).filter(|entry| !entry.is_empty());
    let work = || {
        target.map_or_else(|| polyshade::preprocess(source, &options), |it| polyshade::compile(source, it, &options))
    };
    let outcome = match given.refusal() {
        Some(reason) => Err((Status::ConfigurationError, Report::error(reason))),
        None => foreign::catch(work)
            .map_err(|report| (Status::InternalError, report))
            .and_then(|outcome| outcome.map_err(|report| (failure_status(&report, &options), report))),
    };
    let mut log = Log::default();
    log.add(outcome.as_ref().map_or_else(|failure| &failure.1, Output::warnings), name, &given.config);
    match outcome {
        Ok(output) if log.errors == 0 => CompilationResult::new(Status::Success, Some(&output), &log),
        Ok(_) => CompilationResult::new(Status::CompilationError, None, &log),
        Err((status, _)) => CompilationResult::new(status, None, &log),
    }
}

fn failure_status(report: &Report, options: &polyshade::Options) -> Status {
    let lacks_stage = options.stage.or(options.default_stage).is_none()
        && report.messages().all(|message| message.location.is_none());
    match options.language {
        Some(Language::SpirvAssembly) => Status::InvalidAssembly,
        _ if lacks_stage => Status::InvalidStage,
        _ => Status::CompilationError,
    }
}

macro_rules! compilers {
    ($($function:ident => $target:expr,)*) => {$(
        #[unsafe(no_mangle)]
        unsafe extern "C" fn $function(
            _: *const Compiler,
            text: *const c_char,
            size: usize,
            kind: c_int,
            name: *const c_char,
            entry: *const c_char,
            options: *const CompileOptions,
        ) -> *mut CompilationResult {
            let (bytes, name, entry) = unsafe { (foreign::bytes(text.cast(), size), foreign::text(name), foreign::text(entry)) };
            let default = CompileOptions::default();
            let options = unsafe { options.as_ref() }.unwrap_or(&default);
            foreign::give(compile(Source::new(&name, bytes), &name, kind, &entry, options, $target))
        }
    )*};
}

compilers! {
    shaderc_compile_into_spv => Some(Target::Spirv),
    shaderc_compile_into_spv_assembly => Some(Target::SpirvAssembly),
    shaderc_compile_into_preprocessed_text => None,
}

#[unsafe(no_mangle)]
unsafe extern "C" fn shaderc_assemble_into_spv(
    _: *const Compiler,
    text: *const c_char,
    size: usize,
    options: *const CompileOptions,
) -> *mut CompilationResult {
    let (bytes, mut options) =
        unsafe { (foreign::bytes(text.cast(), size), options.as_ref().cloned().unwrap_or_default()) };
    options.config.options.language = Some(Language::SpirvAssembly);
    foreign::give(compile(Source::new("input", bytes), "input", -1, "", &options, Some(Target::Spirv)))
}

#[unsafe(no_mangle)]
extern "C" fn shaderc_compiler_initialize() -> *mut Compiler {
    foreign::give(Compiler(0))
}

#[unsafe(no_mangle)]
unsafe extern "C" fn shaderc_compiler_release(compiler: *mut Compiler) {
    unsafe { foreign::free(compiler) }
}

#[unsafe(no_mangle)]
unsafe extern "C" fn shaderc_result_release(result: *mut CompilationResult) {
    unsafe { foreign::free(result) }
}

/// Each getter has a value for a null result.
macro_rules! getters {
    ($($function:ident -> $ty:ty: $get:expr, $default:expr;)*) => {$(
        #[unsafe(no_mangle)]
        unsafe extern "C" fn $function(result: *const CompilationResult) -> $ty {
            unsafe { result.as_ref() }.map_or($default, $get)
        }
    )*};
}

getters! {
    shaderc_result_get_length -> usize: |result| result.output.size, 0;
    shaderc_result_get_num_warnings -> usize: |result| result.warnings, 0;
    shaderc_result_get_num_errors -> usize: |result| result.errors, 0;
    shaderc_result_get_compilation_status -> Status: |result| result.status, Status::NullResult;
    shaderc_result_get_bytes -> *const c_char: |result| result.output.start().cast(), null();
    shaderc_result_get_error_message -> *const c_char: |result| result.messages.as_ptr(), null();
}

#[unsafe(no_mangle)]
unsafe extern "C" fn shaderc_get_spv_version(version: *mut c_uint, revision: *mut c_uint) {
    if let Some((version, revision)) = unsafe { version.as_mut().zip(revision.as_mut()) } {
        (*version, *revision) = (0x0001_0600, 1);
    }
}

/// The names of `shaderc_profile`.
const PROFILES: [&str; 4] = ["", "core", "compatibility", "es"];

#[unsafe(no_mangle)]
unsafe extern "C" fn shaderc_parse_version_profile(
    text: *const c_char,
    version: *mut c_int,
    profile: *mut c_int,
) -> bool {
    let (text, outputs) = unsafe { (foreign::text(text), version.as_mut().zip(profile.as_mut())) };
    let Some(((number, name), (version, profile))) = shaderc::split_version(&text).zip(outputs) else { return false };
    (*version, *profile) =
        (number.into(), (0..).zip(PROFILES).find(|known| known.1 == name).map_or(0, |known| known.0));
    true
}
