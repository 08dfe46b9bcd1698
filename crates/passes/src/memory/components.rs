//! Turns a store to a component or a column that is chosen at run time into a switch, since FXC cannot address one.
//!
//! Storing the whole vector instead would race with invocations that store its other components.

use polyshade_ir::{Builder, Code, Module, Op, Value};
use smallvec::SmallVec;

use super::safe_access;
use crate::Program;

/// Leaves no store through an index into a vector or a matrix that is not a constant.
pub fn lower(program: &mut Program) {
    for function in program.functions.clone() {
        let (module, code) = (&*program.module, &program.module.functions[function].code);
        let mut stores = code.instructions().iter().filter(|it| it.op == Op::Store);
        if stores.any(|store| dynamic_path(module, code, code.operands(store)[0]).is_some()) {
            program.rewrite(function, |rewriter, source| {
                let &[pointer, value, ..] = Some(source.operands).filter(|_| source.op == Op::Store)? else {
                    return None;
                };
                let (base, indices) = dynamic_path(rewriter.module, &rewriter.draft.code, pointer)?;
                store(rewriter, base, &indices, value);
                Some(Value::NONE)
            });
        }
    }
    program.checkpoint("lower stores to components");
}

/// The root of `pointer` and the indices from there, if one of those goes into numbers and is not a constant.
fn dynamic_path(module: &Module, code: &Code, mut pointer: Value) -> Option<(Value, SmallVec<[Value; 8]>)> {
    let mut indices = SmallVec::<[Value; 8]>::new();
    while let Some((_, operands)) =
        code.definition(pointer).filter(|(step, _)| matches!(step.op, Op::Access | Op::Copy))
    {
        indices.insert_from_slice(0, &operands[1..]);
        pointer = operands[0];
    }
    let mut ty = module.types.as_pointer(module.type_of(code, pointer))?.pointee;
    for &index in &indices {
        if ty.is_numeric() && module.integer(index).is_none() {
            return Some((pointer, indices));
        }
        ty = module.types.part(ty, module.integer(index).unwrap_or(0) as usize)?;
    }
    None
}

fn store(builder: &mut Builder, base: Value, indices: &[Value], value: Value) {
    let Some((&index, rest)) = indices.split_first() else { return builder.store(base, value) };
    let whole = builder.pointer_of(base).pointee;
    if !whole.is_numeric() || builder.module.integer(index).is_some() {
        let part = safe_access(builder, base, index);
        return store(builder, part, rest, value);
    }
    let count = builder.module.types.part_count(whole).unwrap_or(1);
    builder.statement(Op::Switch, &[index]);
    for position in 0..count {
        let fixed = builder.integer(builder.type_of(index), position.into());
        builder.statement(Op::Case, &[if position + 1 == count { Value::NONE } else { fixed }]);
        let part = safe_access(builder, base, fixed);
        store(builder, part, rest, value);
    }
    builder.statement(Op::End, &[]);
}
