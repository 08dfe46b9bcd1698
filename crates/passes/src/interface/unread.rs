//! Drops built-in inputs that a target lacks and a shader never reads.
//!
//! HLSL's pixel shaders usually take the vertex shader's whole struct, with its clip distances and its layer. Only
//! after optimizing is it known that nothing reads those.

use polyshade_ir::{BuiltIn, GlobalId, Module, Reach, Space};

use super::built_in_of;

fn is_among(module: &Module, global: GlobalId, built_ins: &[BuiltIn]) -> bool {
    built_in_of(module, global, Space::Input).is_some_and(|built_in| built_ins.contains(&built_in))
}

/// Whether an entry point takes one of `built_ins`.
pub fn has_inputs(module: &Module, built_ins: &[BuiltIn]) -> bool {
    let is_wanted = |global| is_among(module, global, built_ins);
    module.globals.handles().any(is_wanted) && Reach::of_entry_points(module).globals.into_iter().any(is_wanted)
}

/// Leaves `built_ins` as inputs only where code reads them.
pub fn forget_inputs(module: &mut Module, built_ins: &[BuiltIn]) {
    let inputs: Vec<_> = module.globals.handles().filter(|&global| is_among(module, global, built_ins)).collect();
    for function in module.functions.iter_mut() {
        function.static_uses.retain(|used| used.as_global().is_none_or(|global| !inputs.contains(&global)));
    }
}
