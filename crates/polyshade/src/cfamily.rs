//! Hands HLSL and GLSL to their front ends, which share a preprocessor.

use std::sync::Arc;

use polyshade_base::{Diagnostics, FileId, SourceMap, limits};
use polyshade_cfamily::preprocess::Resolver;
use polyshade_ir::Module;

use crate::{Includes, Language, Options, Source, Stage};

/// A source that is about to be read.
pub(crate) struct Unit<'a> {
    pub source: Source<'a>,
    pub language: Language,
    pub options: &'a Options,
    pub file: FileId,
}

/// Calls a function that both front ends have.
macro_rules! front_end {
    ($unit:ident.$function:ident($sources:ident, $diagnostics:ident)) => {{
        let (file, includes) = ($unit.file, &$unit.resolver());
        match $unit.language {
            #[cfg(feature = "hlsl-in")]
            Language::Hlsl => polyshade_hlsl_in::$function($sources, file, &$unit.hlsl(), includes, $diagnostics),
            #[cfg(feature = "glsl-in")]
            Language::Glsl => polyshade_glsl_in::$function($sources, file, &$unit.glsl(), includes, $diagnostics),
            other => {
                $diagnostics.push(crate::front::unreadable(other));
                None
            }
        }
    }};
}

impl Unit<'_> {
    pub fn lower(&self, sources: &mut SourceMap, diagnostics: &mut Diagnostics) -> Option<Module> {
        let mut module = front_end!(self.lower(sources, diagnostics))?;
        polyshade_passes::legalize(&mut module).map_err(|error| diagnostics.push(error)).ok()?;
        // HLSL's front end does this itself, where it also knows which positions feed the rasterizer.
        if self.options.invert_y && self.language == Language::Glsl {
            polyshade_passes::interface::adjust_position(&mut polyshade_passes::Program::new(&mut module), true, false);
        }
        Some(module)
    }

    pub fn syntax_tree(&self, sources: &mut SourceMap, diagnostics: &mut Diagnostics) -> Option<String> {
        front_end!(self.syntax_tree(sources, diagnostics))
    }

    pub fn preprocessed_text(&self, sources: &mut SourceMap, diagnostics: &mut Diagnostics) -> Option<String> {
        front_end!(self.preprocessed_text(sources, diagnostics))
    }

    fn default_stage(&self) -> Option<Stage> {
        self.options.default_stage.or_else(|| self.source.stage())
    }

    #[cfg(feature = "glsl-in")]
    fn glsl(&self) -> polyshade_glsl_in::Options<'_> {
        let options = self.options;
        polyshade_glsl_in::Options {
            stage: options.stage,
            default_stage: self.default_stage(),
            entry: options.entry.as_deref(),
            defines: &options.defines,
            version: options.glsl_source_version,
            auto_bind: options.auto_bind || options.auto_map,
            auto_locate: options.auto_locate || options.auto_map,
            accept_opengl: options.auto_map,
            binding_bases: options.binding_bases,
        }
    }

    fn resolver(&self) -> Decoder<'_> {
        Decoder(self.options.includes.as_deref())
    }

    #[cfg(feature = "hlsl-in")]
    fn hlsl(&self) -> polyshade_hlsl_in::Options<'_> {
        let options = self.options;
        polyshade_hlsl_in::Options {
            stage: options.stage.or_else(|| self.default_stage()),
            entry: options.entry.as_deref(),
            defines: &options.defines,
            version: options.hlsl_version,
            scope_loop_variables: options.is_for_shaderc,
            enable_16bit_types: options.enable_16bit_types,
            layout: options.layout,
            row_major: options.row_major,
            shifts: &options.register_shifts,
            invert_y: options.invert_y,
            spirv_minor_version: options.environment.spirv_minor_version(),
            check_unreached: options.check_unreached,
        }
    }
}

/// Turns included files into text, as the main file is.
struct Decoder<'a>(Option<&'a dyn Includes>);

impl Resolver for Decoder<'_> {
    fn find(&self, name: &str, includer: &str, angled: bool) -> Option<String> {
        self.0?.find(name, includer, angled)
    }

    fn read(&self, path: &str) -> Result<Arc<str>, String> {
        match self.0.map_or(Ok(Vec::new()), |includes| includes.read(path))? {
            bytes if bytes.len() < limits::SOURCE_BYTES => Ok(crate::source::decode(&bytes).into()),
            _ => Err(crate::front::too_large().message),
        }
    }
}
