//! Warns of HLSL resources that Vulkan sees as one, since it ignores the letter of a register.

use polyshade_base::{Diagnostic, Diagnostics, Order};
use polyshade_ir::{Binding, Global, Module, Reach, TypeKind};

pub(crate) fn warn(module: &Module, diagnostics: &mut Diagnostics) {
    let mut bound: Vec<_> =
        module.globals.entries().filter_map(|(id, global)| Some((global.binding?, global.span.start, id))).collect();
    bound.order();
    if bound.windows(2).all(|pair| pair[0].0 != pair[1].0) {
        return;
    }
    let reached = Reach::of_entry_points(module).globals;
    bound.retain(|(.., id)| reached.binary_search(id).is_ok());
    for pair in bound.windows(2).filter(|pair| pair[0].0 == pair[1].0) {
        let (Binding { set, binding }, [first, second]) =
            (pair[0].0, [pair[0].2, pair[1].2].map(|id| &module.globals[id]));
        if !are_meant_to_share(module, first, second) {
            let message = format!(
                "`{}` and `{}` share binding {binding} of set {set}",
                &module.names[first.name], &module.names[second.name]
            );
            let warning = Diagnostic::warning(second.span, message).note(first.span, "the other is declared here");
            diagnostics.push(
                warning.help(
                    "Vulkan ignores a register's letter; `--shift t=100` or `[[vk::binding(N)]]` keeps them apart",
                ),
            );
        }
    }
}

/// A texture and its sampler are one combined descriptor, and the views of a descriptor heap have one name.
fn are_meant_to_share(module: &Module, first: &Global, second: &Global) -> bool {
    let kind = |global: &Global| {
        module.types.as_pointer(global.ty).map(|pointer| module.types.kind(module.types.innermost(pointer.pointee)))
    };
    use TypeKind::{Image, Sampler};
    first.name == second.name
        || matches!(
            (kind(first), kind(second)),
            (Some(Image(_)), Some(Sampler(_))) | (Some(Sampler(_)), Some(Image(_)))
        )
}
