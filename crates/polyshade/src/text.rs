//! The options of the text targets, and the way to their writer.

use polyshade_base::Diagnostic;
use polyshade_passes::bindings;
use polyshade_passes::overrides::Frozen;
use polyshade_text_out::{self as text_out, Prepared, Printed};
pub use polyshade_text_out::{GlslVersion, MslOptions, MslVersion, ShaderModel};

use crate::{Language, Module, Options, Target, back};

/// How to write WGSL, HLSL, GLSL and MSL.
#[derive(Clone, Debug, Default)]
#[non_exhaustive]
pub struct TextOptions {
    /// The shader model that HLSL may use.
    pub shader_model: ShaderModel,
    /// The version of GLSL.
    pub glsl_version: GlslVersion,
    /// The version, the platform and the binding model of MSL.
    pub msl: MslOptions,
    /// Negates the y of the position that the last stage before the rasterizer writes.
    pub flip_y: bool,
    /// Maps that position's depth from 0..1 to -1..1. By default OpenGL gets that, unless the source is GLSL.
    pub widen_depth: Option<bool>,
    /// Adds the base vertex and instance to their indices where the target does not. By default that is done,
    /// unless the source is HLSL, whose indices have none.
    pub base_indices: Option<bool>,
    /// Uses language extensions of WGSL that not every browser has. By default only WGSL source gets them.
    pub wgsl_extensions: Option<bool>,
    /// What may be dropped where the target lacks it, although that can change the picture.
    pub losses: Vec<Loss>,
}

/// Something that a target may lack.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub enum Loss {
    /// Points that are wider than one pixel.
    PointSize,
    /// Depth and stencil tests before a fragment writes to memory.
    EarlyTests,
}

impl Loss {
    /// Every loss.
    pub const ALL: &[Self] = &[Self::PointSize, Self::EarlyTests];

    /// The name on the command line.
    pub fn name(self) -> &'static str {
        ["point-size", "early-tests"][self as usize]
    }
}

/// The writer's options, if `target` is a shading language.
pub(crate) fn options_for(module: &Module, target: Target, options: &Options) -> Option<text_out::Options> {
    let (text, source) = (&options.text, module.language);
    let language = match target {
        Target::Wgsl if cfg!(feature = "wgsl-out") => text_out::Language::Wgsl,
        Target::Hlsl if cfg!(feature = "hlsl-out") => text_out::Language::Hlsl(text.shader_model),
        Target::Glsl if cfg!(feature = "glsl-out") => text_out::Language::Glsl(text.glsl_version),
        Target::Msl if cfg!(feature = "msl-out") => text_out::Language::Msl(text.msl),
        _ => return None,
    };
    let is_opengl = target == Target::Glsl && text.glsl_version != GlslVersion::Vulkan;
    Some(text_out::Options {
        language,
        safety: back::safety(module, options),
        optimize: options.optimize,
        flip_y: text.flip_y,
        widen_depth: text.widen_depth.unwrap_or(is_opengl && source != Language::Glsl),
        add_base_indices: text.base_indices.unwrap_or(source != Language::Hlsl),
        invert_w: source != Language::Hlsl,
        wgsl_extensions: text.wgsl_extensions.unwrap_or(source == Language::Wgsl),
        narrow_access: source != Language::Wgsl,
        lose_point_size: text.losses.contains(&Loss::PointSize),
        lose_early_tests: text.losses.contains(&Loss::EarlyTests),
        lists_resources: false,
        formats: options.bindings.formats(target),
    })
}

type Translation = Result<(Prepared, Printed), Diagnostic>;

/// Runs the passes, plans the bindings and prints.
pub(crate) fn write(module: &mut Module, target: Target, options: &Options, text: &text_out::Options) -> Translation {
    let (prepared, printed) = match target {
        #[cfg(feature = "wgsl-in")]
        Target::Wgsl if (module.language != Language::Wgsl || text.optimize) && has_barriers(&module.ir) => {
            translate_with_uniform_barriers(module, options, text)?
        }
        _ => translate(module, target, options, text)?,
    };
    for &(id, reason) in &prepared.frozen {
        let (name, span) = (&module.ir.names[module.ir.overrides[id].name], module.ir.overrides[id].span);
        let reason = match reason {
            Frozen::GivesSize => "gives a size",
            Frozen::Disagrees => "shares its id with one that has another default",
        };
        let message = format!("the specialization constant `{name}` {reason}, so it keeps its default");
        module.report.diagnostics.push(Diagnostic::warning(span, message).help("choose its value with `--override`"));
    }
    Ok((prepared, printed))
}

fn translate(module: &mut Module, target: Target, options: &Options, text: &text_out::Options) -> Translation {
    let prepared = text_out::prepare(&mut module.ir, text)?;
    bindings::apply(&mut module.ir, &prepared.requests, &options.bindings.choices(target), text.language.numbering())?;
    let printed = prepared.print(&mut module.ir, text, options.debug_info.then(|| module.report.sources()))?;
    Ok((prepared, printed))
}

#[cfg(feature = "wgsl-in")]
fn has_barriers(module: &polyshade_ir::Module) -> bool {
    let mut instructions = module.functions.iter().flat_map(|function| function.code.instructions());
    module.entry_points.iter().any(|entry| entry.stage == crate::Stage::Compute)
        && instructions.any(|instruction| instruction.op == polyshade_ir::Op::ControlBarrier)
}

/// WGSL must be able to prove that all invocations reach each barrier. Optimizing decides whether it can where a
/// condition has gone through a struct or a private variable, so the other choice gets its turn.
#[cfg(feature = "wgsl-in")]
fn translate_with_uniform_barriers(module: &mut Module, options: &Options, text: &text_out::Options) -> Translation {
    let check = |module: &Module, (prepared, printed): (Prepared, Printed)| {
        polyshade_wgsl_in::check_barriers(&module.ir, &prepared.functions, &printed.text).map(|()| (prepared, printed))
    };
    let original = module.ir.clone();
    let first = translate(module, Target::Wgsl, options, text)?;
    check(module, first).or_else(|error| {
        module.ir = original;
        let text = text_out::Options { optimize: !text.optimize, ..text.clone() };
        translate(module, Target::Wgsl, options, &text).and_then(|second| check(module, second)).map_err(|_| error)
    })
}
