//! `spirv-opt -O`, through its C interface, to follow a peer that has no optimizer.
#![expect(unsafe_code, reason = "a foreign library")]

use std::ffi::{c_int, c_void};

use anyhow::{Context, Result, ensure};
use libloading::Library;

type Handle = *mut c_void;

/// `spv_binary_t`.
#[repr(C)]
struct Binary {
    words: *const u32,
    count: usize,
}

pub struct SpirvOpt(Library);

impl SpirvOpt {
    /// Loads the library that `$SPIRV_OPT_LIBRARY` names, or else the system's.
    pub fn load() -> Result<Self> {
        let path = std::env::var_os("SPIRV_OPT_LIBRARY").unwrap_or("libSPIRV-Tools-opt.so".into());
        // SAFETY: loading it runs only the C++ library's own initializers.
        Ok(Self(unsafe { Library::new(&path) }.context("set SPIRV_OPT_LIBRARY to SPIRV-Tools' optimizer library")?))
    }

    /// Optimizes `words`, and gives the size of the result. An optimizer serves one module only.
    pub fn run(&self, words: &[u32]) -> Result<usize> {
        const VULKAN_1_1: c_int = 18;
        type Run = unsafe extern "C" fn(Handle, *const u32, usize, *mut *mut Binary, Handle) -> c_int;
        // SAFETY: the types are those of `libspirv.h`, and each handle is destroyed once, after its last use.
        unsafe {
            let with = |name: &str, handle| self.0.get::<unsafe extern "C" fn(Handle)>(name).map(|call| call(handle));
            let optimizer = self.0.get::<unsafe extern "C" fn(c_int) -> Handle>("spvOptimizerCreate")?(VULKAN_1_1);
            let options = self.0.get::<unsafe extern "C" fn() -> Handle>("spvOptimizerOptionsCreate")?();
            with("spvOptimizerRegisterPerformancePasses", optimizer)?;
            let mut binary = std::ptr::null_mut();
            let status =
                self.0.get::<Run>("spvOptimizerRun")?(optimizer, words.as_ptr(), words.len(), &mut binary, options);
            with("spvOptimizerDestroy", optimizer)?;
            with("spvOptimizerOptionsDestroy", options)?;
            ensure!(status == 0, "spirv-opt refuses the module");
            let size = 4 * (*binary).count;
            with("spvBinaryDestroy", binary.cast())?;
            Ok(size)
        }
    }
}
