//! Hands a module to the passes and the writer for a target.

use polyshade_base::{Diagnostic, Span};
use polyshade_ir::spirv::SourceLanguage;
use polyshade_passes::bindings::{self, Numbering};

use crate::output::Code;
use crate::{Language, Module, Options, Safety, Target, text};

pub(crate) fn write(module: &mut Module, target: Target, options: &Options) -> Result<Code, Diagnostic> {
    if let Some(text) = text::options_for(module, target, options) {
        return text::write(module, target, options, &text).map(|(_, printed)| Code::Text(printed.text));
    }
    if options.optimize && !matches!(target, Target::Spirv | Target::SpirvAssembly) {
        polyshade_passes::optimize(&mut polyshade_passes::Program::new(&mut module.ir));
    }
    match target {
        Target::Spirv if cfg!(feature = "spv-out") => spirv(module, options).map(Code::Words),
        Target::SpirvAssembly if cfg!(feature = "spv-out") => {
            Ok(Code::Text(polyshade_spirv::disassemble_with_names(&spirv(module, options)?)))
        }
        Target::Ir if cfg!(feature = "dumps") => Ok(Code::Text(polyshade_ir::text::print(&module.ir))),
        #[cfg(feature = "dumps")]
        Target::Ron => ron(module).map(Code::Text),
        Target::Ast if cfg!(feature = "dumps") => {
            Err(Diagnostic::error(Span::NONE, "a module no longer has its syntax tree"))
        }
        _ => Err(Diagnostic::error(Span::NONE, format!("this build of polyshade cannot write `{}`", target.name()))),
    }
}

fn spirv(module: &mut Module, options: &Options) -> Result<Vec<u32>, Diagnostic> {
    let (safety, choices) = (safety(module, options), options.bindings.choices(Target::Spirv));
    if !choices.is_empty() {
        let requests = bindings::requests(&module.ir, &[]);
        bindings::apply(&mut module.ir, &requests, &choices, Numbering::Vulkan)?;
    }
    if module.language == Language::Hlsl {
        crate::clashes::warn(&module.ir, &mut module.report.diagnostics);
    }
    polyshade_passes::prepare_for_spirv(&mut module.ir, &safety, options.optimize)?;
    let language = match module.language {
        Language::Wgsl => SourceLanguage::WGSL,
        Language::Hlsl => SourceLanguage::HLSL,
        Language::Glsl => SourceLanguage::GLSL,
        _ => SourceLanguage::Unknown,
    };
    let sources = options.debug_info.then(|| polyshade_spirv::Sources { map: module.report.sources(), language });
    let options = polyshade_spirv::Options { environment: options.environment, strip: options.strip, sources };
    polyshade_spirv::write(&module.ir, &options)
}

#[cfg(feature = "dumps")]
fn ron(module: &Module) -> Result<String, Diagnostic> {
    let style = ron::ser::PrettyConfig::new().depth_limit(4).new_line("\n");
    let text = ron::ser::to_string_pretty(&module.ir, style);
    text.map(|text| text + "\n").map_err(|error| Diagnostic::error(Span::NONE, error.to_string()))
}

pub(crate) fn safety(module: &Module, options: &Options) -> Safety {
    options.safety.unwrap_or(match module.language {
        // IR is read back to be compiled as its source would have been, and guards are never wrong.
        Language::Wgsl | Language::Ir => Safety::ALL,
        _ => Safety::ARITHMETIC,
    })
}
