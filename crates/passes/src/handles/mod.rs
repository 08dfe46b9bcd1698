//! Gives textures and samplers the types that a target needs, from how they are used.
//!
//! Each use is traced to its global, and then loads a *variant* of that: a texture or a sampler cut from a combined
//! one, a pair of them joined, one element of an array, or the same with another type. No `Combine` is left.

mod offsets;
mod paths;
mod variants;

pub use offsets::Offsets;
pub use paths::is_handle;
pub(crate) use paths::trace;
use polyshade_base::{Diagnostic, Handle};
use polyshade_ir::{
    Code, Dimension, GlobalId, Image, ImageClass, ImageOperands, Instruction, Module, Op, SamplerKind, TypeKind, Value,
};
use variants::Variants;

use crate::Program;

/// How a target binds textures and samplers.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Samplers {
    /// Apart.
    Split,
    /// Together.
    Combined,
    /// As the source does.
    Either,
}

/// What a target needs of textures.
#[derive(Clone, Copy, Debug)]
pub struct Rules {
    /// How it binds them.
    pub samplers: Samplers,
    /// Which texel offsets it has.
    pub offsets: Offsets,
    /// Whether it compares only with textures that are declared to hold depth.
    pub has_depth_types: bool,
    /// Whether it has input attachments.
    pub has_subpasses: bool,
    /// Whether it has arrays of textures and samplers.
    pub has_arrays: bool,
}

impl Rules {
    /// Whether the program has anything for [`lower`] to change, apart from storage textures.
    pub fn have_work(&self, program: &Program) -> bool {
        let module = &*program.module;
        let has_misuse = |code: &Code| {
            let mut uses = code.instructions().iter().filter(|it| (Op::Sample..=Op::QueryLevel).contains(&it.op));
            uses.any(|it| self.is_misused(module, code, it.op, ImageOperands::from_operands(code.operands(it))))
        };
        module.types.declared().any(|ty| match module.types.kind(ty) {
            TypeKind::Combined(_) => true,
            TypeKind::Array(..) => !self.has_arrays && is_handle(module, ty),
            kind @ TypeKind::Image(_) => self.lacks(kind),
            _ => false,
        }) || program.has(&[Op::Sample, Op::Gather, Op::ImageLoad, Op::QueryLevel])
            && program.functions.iter().any(|&function| has_misuse(&module.functions[function].code))
    }

    /// Whether the target cannot bind a handle of this `kind`.
    fn lacks(&self, kind: TypeKind) -> bool {
        match kind {
            TypeKind::Combined(_) => self.samplers == Samplers::Split,
            TypeKind::Image(Image { dimension: Dimension::Subpass, .. }) => !self.has_subpasses,
            TypeKind::Image(Image { class: ImageClass::Storage(..), .. }) => false,
            TypeKind::Image(_) | TypeKind::Sampler(_) => self.samplers == Samplers::Combined,
            _ => false,
        }
    }

    fn is_misused(&self, module: &Module, code: &Code, op: Op, it: ImageOperands) -> bool {
        let (kind, compares) = (|value| module.types.kind(module.type_of(code, value)), it.reference.is_some());
        self.offsets.lack(module, code, op, it)
            || it.sampler.is_some() && compares != (kind(it.sampler) == TypeKind::Sampler(SamplerKind::Comparison))
            || compares && !matches!(kind(it.image), TypeKind::Image(Image { class: ImageClass::Depth, .. }))
    }
}

/// Rebuilds every use of a texture, and gives the storage textures in `retyped` their new types. Handles must not be
/// passed to functions.
pub fn lower(program: &mut Program, rules: Rules, retyped: Vec<(GlobalId, Image)>) -> Result<(), Diagnostic> {
    let originals = program.module.globals.handles();
    let mut variants = Variants::new(program, rules, retyped);
    let mut is_handle_type = vec![false; program.module.types.count()];
    program.module.types.declared().for_each(|ty| is_handle_type[ty.index()] = is_handle(program.module, ty));
    program.for_each_function(|rewriter, function| {
        let (module, mut refused) = (&*rewriter.module, None);
        let code = &module.functions[function].code;
        let takes_handle =
            |it: &Instruction| code.operands(it).iter().any(|&it| is_handle_type[module.type_of(code, it).index()]);
        let takes_handle: Vec<_> = code.instructions().iter().map(takes_handle).collect();
        rewriter.rewrite_some(
            function,
            |index, _| takes_handle[index],
            |rewriter, source| {
                if !takes_handle[source.index] {
                    return None;
                }
                let value = match source.op {
                    Op::Load | Op::Access | Op::Copy | Op::Index | Op::Extract | Op::Combine | Op::ImageOf => {
                        Some(Value::NONE)
                    }
                    op if (Op::Sample..=Op::ImageSamples).contains(&op) => variants.rebuild(rewriter, source),
                    _ => None,
                };
                refused = refused.or(value.is_none().then_some(rewriter.span));
                value.or_else(|| Some(rewriter.module.constants.undefined(source.ty).into()))
            },
        );
        let message = "the target cannot choose among these textures or samplers at run time";
        refused.map_or(Ok(()), |span| Err(Diagnostic::error(span, message)))
    })?;
    let module = &mut *program.module;
    let replaced: Vec<_> = originals.filter(|&id| variants.replace(module, id)).collect();
    replaced.iter().for_each(|&id| module.globals[id].binding = None);
    for function in module.functions.iter_mut() {
        function.static_uses.retain(|used| used.as_global().is_none_or(|id| replaced.binary_search(&id).is_err()));
    }
    program.origins.append(&mut variants.origins);
    program.checkpoint("lower handles");
    Ok(())
}
