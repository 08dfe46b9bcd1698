//! `shaderc_compile_options_t`.

use std::collections::BTreeSet;
use std::ffi::{CStr, c_char, c_int, c_void};
use std::sync::Arc;

use polyshade::shaderc::{Config, UniformKind};
use polyshade::{Environment, Language, Options};

use super::{PROFILES, stages};
use crate::foreign::{self, UserData};
use crate::includes::{File, Provided};

/// `shaderc_include_result`. An empty name means that the contents are an error's message.
#[repr(C)]
struct IncludeResult {
    name: *const c_char,
    name_length: usize,
    contents: *const c_char,
    contents_length: usize,
    user_data: *mut c_void,
}

type Resolve = unsafe extern "C" fn(*mut c_void, *const c_char, c_int, *const c_char, usize) -> *mut IncludeResult;
type Release = unsafe extern "C" fn(*mut c_void, *mut IncludeResult);

#[derive(Clone, Copy)]
struct Includer(Resolve, Option<Release>, UserData);

impl Includer {
    fn ask(self, name: &CStr, includer: &CStr, angled: bool, depth: usize) -> Option<File> {
        let Self(resolve, release, UserData(user_data)) = self;
        // SAFETY: the callbacks keep the contract of shaderc's header.
        unsafe {
            let result = resolve(user_data, name.as_ptr(), angled.into(), includer.as_ptr(), depth).as_mut()?;
            let contents = foreign::bytes(result.contents.cast(), result.contents_length).to_vec();
            let path = foreign::counted_text(result.name, result.name_length);
            release.inspect(|release| release(user_data, result));
            Some(match path.is_empty() {
                true => (name.to_string_lossy().into_owned(), Err(String::from_utf8_lossy(&contents).into_owned())),
                false => (path, Ok(contents)),
            })
        }
    }
}

#[derive(Clone, Default)]
pub(super) struct CompileOptions {
    pub config: Config,
    includer: Option<Includer>,
    /// What has been asked for that would change the output, and that polyshade does not do.
    unsupported: BTreeSet<&'static str>,
}

impl CompileOptions {
    pub fn for_kind(&self, kind: c_int) -> Options {
        let (forced, default) = stages(kind);
        let mut options = self.config.options_for(forced, default);
        options.language.get_or_insert(Language::Glsl);
        if let Some(includer) = self.includer {
            let ask = move |name: &CStr, from: &CStr, angled, depth| includer.ask(name, from, angled, depth);
            options.includes = Some(Arc::new(Provided::new(ask)));
        }
        options
    }

    /// Why nothing can be compiled with these.
    pub fn refusal(&self) -> Option<String> {
        self.unsupported.first().map(|what| format!("polyshade does not support {what}"))
    }

    fn lack(&mut self, what: &'static str, is_wanted: bool) {
        if is_wanted {
            self.unsupported.insert(what)
        } else {
            self.unsupported.remove(what)
        };
    }

    fn add_base(&mut self, stage: Option<polyshade::Stage>, kind: c_int, base: u32) {
        use UniformKind::*;
        let kinds = [Image, Sampler, Texture, Buffer, StorageBuffer, UnorderedAccess];
        self.config.bases.extend(kinds.get(kind as usize).map(|&kind| (kind, stage, base)));
    }

    fn set_environment(&mut self, target: c_int, version: u32) {
        self.lack("a target other than Vulkan", target != 0);
        let name = format!("vulkan1.{}", version >> 12 & 0x3ff);
        self.config.options.environment = Environment::from_name(&name).unwrap_or(Environment::Vulkan1_0);
    }
}

#[unsafe(no_mangle)]
extern "C" fn shaderc_compile_options_initialize() -> *mut CompileOptions {
    foreign::give(CompileOptions::default())
}

#[unsafe(no_mangle)]
unsafe extern "C" fn shaderc_compile_options_clone(options: *const CompileOptions) -> *mut CompileOptions {
    foreign::give(unsafe { options.as_ref() }.cloned().unwrap_or_default())
}

#[unsafe(no_mangle)]
unsafe extern "C" fn shaderc_compile_options_release(options: *mut CompileOptions) {
    unsafe { foreign::free(options) }
}

/// Each setter's first parameter is the options, which are `$it` unless they are null.
macro_rules! setters {
    ($it:ident; $($function:ident($($parameter:tt: $ty:ty),*) => $body:expr;)*) => {$(
        #[unsafe(no_mangle)]
        unsafe extern "C" fn $function(options: *mut CompileOptions, $($parameter: $ty),*) {
            if let Some($it) = unsafe { options.as_mut() } {
                $body;
            }
        }
    )*};
}

type Text = *const c_char;

setters! {
    it;
    shaderc_compile_options_add_macro_definition(name: Text, name_size: usize, body: Text, body_size: usize) => {
        let texts = unsafe { (foreign::counted_text(name, name_size), foreign::counted_text(body, body_size)) };
        it.config.options.defines.retain(|known| known.0 != texts.0);
        it.config.options.defines.push(texts)
    };
    shaderc_compile_options_set_source_language(language: c_int) =>
        it.config.options.language = Some(if language == 1 { Language::Hlsl } else { Language::Glsl });
    shaderc_compile_options_set_generate_debug_info() => it.config.options.debug_info = true;
    shaderc_compile_options_set_optimization_level(level: c_int) => it.config.options.optimize = level != 0;
    shaderc_compile_options_set_forced_version_profile(version: c_int, profile: c_int) =>
        it.config.options.glsl_source_version = Some((version as u16, PROFILES.get(profile as usize) == Some(&"es")));
    shaderc_compile_options_set_include_callbacks(resolve: Option<Resolve>, free: Option<Release>, data: *mut c_void) =>
        it.includer = resolve.map(|resolve| Includer(resolve, free, UserData(data)));
    shaderc_compile_options_set_suppress_warnings() => it.config.hides_warnings = true;
    shaderc_compile_options_set_warnings_as_errors() => it.config.warnings_are_errors = true;
    shaderc_compile_options_set_target_env(target: c_int, version: u32) => it.set_environment(target, version);
    shaderc_compile_options_set_target_spirv(version: u32) => it.config.spirv_minor_version = Some((version >> 8) as u8);
    shaderc_compile_options_set_auto_bind_uniforms(is_on: bool) => it.config.options.auto_bind = is_on;
    shaderc_compile_options_set_auto_map_locations(is_on: bool) => it.config.options.auto_locate = is_on;
    shaderc_compile_options_set_vulkan_rules_relaxed(is_on: bool) => it.config.options.auto_map = is_on;
    shaderc_compile_options_set_preserve_bindings(is_on: bool) => it.config.options.keep_unused = is_on;
    shaderc_compile_options_set_hlsl_16bit_types(is_on: bool) => it.config.options.enable_16bit_types = is_on;
    shaderc_compile_options_set_invert_y(is_on: bool) => it.config.options.invert_y = is_on;
    shaderc_compile_options_set_binding_base(kind: c_int, base: u32) => it.add_base(None, kind, base);
    shaderc_compile_options_set_binding_base_for_stage(stage: c_int, kind: c_int, base: u32) =>
        it.add_base(stages(stage).0.or(stages(stage).1), kind, base);

    shaderc_compile_options_set_auto_combined_image_sampler(is_on: bool) => it.lack("combining samplers", is_on);
    shaderc_compile_options_set_nan_clamp(is_on: bool) => it.lack("`nan_clamp`", is_on);
    shaderc_compile_options_set_hlsl_register_set_and_binding(_: Text, _: Text, _: Text) =>
        it.lack("a binding for a single register", true);
    shaderc_compile_options_set_hlsl_register_set_and_binding_for_stage(_: c_int, _: Text, _: Text, _: Text) =>
        it.lack("a binding for a single register", true);
}

// HLSL is always read with its registers and offsets. The others only relax checks or add notes.
setters! {
    _ignored;
    shaderc_compile_options_set_hlsl_io_mapping(_: bool) => {};
    shaderc_compile_options_set_hlsl_offsets(_: bool) => {};
    shaderc_compile_options_set_hlsl_functionality1(_: bool) => {};
    shaderc_compile_options_set_limit(_: c_int, _: c_int) => {};
    shaderc_compile_options_set_max_id_bound(_: u32) => {};
}
