//! shaderc, through its C interface. The compiler and its options are made once, outside the timed part.
#![expect(unsafe_code, reason = "a foreign library")]

use std::ffi::{CStr, CString, c_char, c_int, c_void};

use anyhow::{Context, Result, bail};
use libloading::Library;
use polyshade::{Language, Stage};

use crate::input::Input;

type Handle = *mut c_void;

pub struct Shaderc {
    compiler: Handle,
    options: Handle,
    kind: c_int,
    entry: CString,
    compile: unsafe extern "C" fn(Handle, *const u8, usize, c_int, *const c_char, *const c_char, Handle) -> Handle,
    length: unsafe extern "C" fn(Handle) -> usize,
    message: unsafe extern "C" fn(Handle) -> *const c_char,
    release: unsafe extern "C" fn(Handle),
}

impl Shaderc {
    /// Loads the library that `$SHADERC_LIBRARY` names, or else the system's.
    pub fn load(input: &Input, optimize: bool) -> Result<Self> {
        const VULKAN_1_1: u32 = 1 << 22 | 1 << 12;
        const FOR_PERFORMANCE: c_int = 2;
        use Stage::*;
        let kinds = [Vertex, Fragment, Compute, Geometry, TessControl, TessEvaluation];
        let kind =
            kinds.iter().position(|&stage| Some(stage) == input.stage).context("the stage is not known")? as c_int;
        let entry = CString::new(input.entry.as_deref().unwrap_or("main"))?;
        let path = std::env::var_os("SHADERC_LIBRARY").unwrap_or("libshaderc.so.1".into());
        // SAFETY: the types are those of `shaderc.h`, and the library is never unloaded.
        unsafe {
            let library =
                &*Box::leak(Box::new(Library::new(&path).context("set SHADERC_LIBRARY to shaderc's library")?));
            let make = |name: &str| library.get::<unsafe extern "C" fn() -> Handle>(name).map(|make| make());
            let (compiler, options) =
                (make("shaderc_compiler_initialize")?, make("shaderc_compile_options_initialize")?);
            let set = |name: &str, value: c_int| {
                let name = format!("shaderc_compile_options_set_{name}");
                library.get::<unsafe extern "C" fn(Handle, c_int)>(name.as_str()).map(|set| set(options, value))
            };
            set("source_language", (input.language == Language::Hlsl).into())?;
            set("optimization_level", if optimize { FOR_PERFORMANCE } else { 0 })?;
            library.get::<unsafe extern "C" fn(Handle, c_int, u32)>("shaderc_compile_options_set_target_env")?(
                options, 0, VULKAN_1_1,
            );
            for name in
                ["shaderc_compile_options_set_auto_bind_uniforms", "shaderc_compile_options_set_auto_map_locations"]
            {
                library.get::<unsafe extern "C" fn(Handle, bool)>(name)?(options, input.language == Language::Hlsl);
            }
            Ok(Self {
                compiler,
                options,
                kind,
                entry,
                compile: *library.get("shaderc_compile_into_spv")?,
                length: *library.get("shaderc_result_get_length")?,
                message: *library.get("shaderc_result_get_error_message")?,
                release: *library.get("shaderc_result_release")?,
            })
        }
    }

    pub fn compile(&self, input: &Input) -> Result<usize> {
        let (text, name, entry) = (&input.bytes, c"shader".as_ptr(), self.entry.as_ptr());
        // SAFETY: the handles are live, and the message is copied before its result is released.
        let (length, message) = unsafe {
            let result = (self.compile)(self.compiler, text.as_ptr(), text.len(), self.kind, name, entry, self.options);
            let length = (self.length)(result);
            let message = (length == 0).then(|| CStr::from_ptr((self.message)(result)).to_string_lossy().into_owned());
            (self.release)(result);
            (length, message)
        };
        if let Some(message) = message {
            bail!(message);
        }
        Ok(length)
    }
}
