//! Turns the private globals that only an entry point's own function uses into local variables.

use polyshade_base::Arena;
use polyshade_ir::{Code, FunctionId, GlobalId, Module, Op, Pointer, Reach, Rewriter, Source, Space, Value};

/// Moves into the function of an entry point each private global that `is_chosen`, where nothing else needs it.
pub fn run(rewriter: &mut Rewriter, entry: FunctionId, mut is_chosen: impl FnMut(&Module, GlobalId) -> bool) {
    let module = &*rewriter.module;
    let mut is_local = Arena::filled(false, module.globals.len());
    let code = &module.functions[entry].code;
    for global in code.instructions().iter().flat_map(|next| code.operands(next)).filter_map(|used| used.as_global()) {
        is_local[global] = module.pointer_of(global).space == Space::Private && is_chosen(module, global);
    }
    if !is_local.contains(&true) {
        return;
    }
    let shared = Reach::of(module, code.callees()).globals;
    shared.into_iter().chain(escaping(code)).for_each(|global| is_local[global] = false);
    let is_kept = |used: &Value| used.as_global().is_none_or(|global| !is_local[global]);
    rewriter.module.functions[entry].static_uses.retain(is_kept);

    let mut variables = Arena::<GlobalId, _>::filled(Value::NONE, is_local.len());
    rewriter.rewrite(entry, |rewriter, source| {
        if source.index == 0 {
            for global in is_local.handles().filter(|&global| is_local[global]) {
                let declaration = &rewriter.module.globals[global];
                let (name, initializer) = (declaration.name, declaration.initializer);
                let ty = rewriter.module.pointer_of(global).pointee;
                variables[global] = rewriter.variable(ty, initializer);
                rewriter.name(variables[global], name);
            }
        }
        if !matches!(source.op, Op::Access | Op::Copy | Op::Load | Op::Store) {
            return None;
        }
        let mut operands = super::stream::Operands::from_slice(source.operands);
        operands[0] = operands[0].as_global().and_then(|global| variables[global].present()).unwrap_or(operands[0]);
        let ty = match rewriter.module.types.as_pointer(source.ty) {
            Some(pointer) if source.op != Op::Load => {
                let space = rewriter.pointer_of(operands[0]).space;
                rewriter.module.types.pointer(Pointer { space, ..pointer })
            }
            _ => source.ty,
        };
        Some(rewriter.copy(Source { ty, operands: &operands, ..source }))
    });
}

/// The globals that `code` does more with than load and store.
fn escaping(code: &Code) -> Vec<GlobalId> {
    let (mut roots, mut escaping) = (vec![None; code.len()], Vec::new());
    for (index, instruction) in code.instructions().iter().enumerate() {
        for (position, &operand) in code.operands(instruction).iter().enumerate() {
            let root = operand.as_local().map_or(operand.as_global(), |local| roots[local]);
            match (instruction.op, position) {
                (Op::Access | Op::Copy, 0) => roots[index] = root,
                (Op::Load | Op::Store, 0) => {}
                _ => escaping.extend(root),
            }
        }
    }
    escaping
}
