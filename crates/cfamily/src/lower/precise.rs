//! Spreads `precise` from a variable or a value to every operation that goes into it.
//!
//! The slice ignores order and takes a variable as a whole, so it may flag more than it must, but never less.

use polyshade_base::{HashMap, HashSet};
use polyshade_ir::{Code, Flags, FunctionId, Module, Op, Signature, Value, ValueKind};

/// A value in a function, or a global in none.
type Node = (Option<FunctionId>, Value);

/// Flags the arithmetic that reaches an instruction flagged as precise, or is stored through one.
pub fn propagate_precise(module: &mut Module) {
    let (mut sources, mut pending) = (HashMap::<Node, Vec<Node>>::default(), Vec::new());
    for (id, function) in module.functions.entries() {
        let code = &function.code;
        for (index, instruction) in code.instructions().iter().enumerate() {
            let (own, operands) = (node(id, Value::local(index)), code.operands(instruction));
            let mut flows = |from: Node, to: Node| sources.entry(to).or_default().push(from);
            match (instruction.op, operands) {
                (Op::Store, &[pointer, value, ..]) => flows(node(id, value), node(id, root(code, pointer))),
                (Op::Return, &[value]) => flows(node(id, value), (None, id.into())),
                // Whatever an exit carries may arrive in any `Phi` of the function.
                (Op::Break, [_, values @ ..]) => {
                    values.iter().for_each(|&value| flows(node(id, value), (Some(id), Value::NONE)))
                }
                (Op::Phi, _) => flows((Some(id), Value::NONE), own),
                (Op::Call, [callee, arguments @ ..]) => {
                    let ValueKind::Function(callee) = callee.kind() else { continue };
                    flows((None, callee.into()), own);
                    for (position, &argument) in arguments.iter().enumerate() {
                        let (inner, outer) = (node(callee, Value::local(position)), node(id, root(code, argument)));
                        flows(outer, inner);
                        if module.types.as_pointer(module.type_of(code, argument)).is_some() {
                            flows(inner, outer);
                        }
                    }
                }
                _ => operands.iter().for_each(|&operand| flows(node(id, operand), own)),
            }
            pending.extend(instruction.flags.contains(Flags::PRECISE).then_some(own));
        }
    }
    let mut reached = HashSet::default();
    while let Some(next) = pending.pop() {
        if reached.insert(next) {
            pending.extend(sources.remove(&next).unwrap_or_default());
        }
    }
    for id in module.functions.handles() {
        let code = &mut module.functions[id].code;
        for index in 0..code.len() {
            let instruction = &mut code[index];
            let is_arithmetic = !matches!(instruction.op.signature(), Signature::Custom)
                || matches!(instruction.op, Op::MatrixProduct | Op::OuterProduct);
            let is_float = instruction.ty.scalar().is_some_and(|scalar| scalar.is_float());
            instruction
                .flags
                .set(Flags::PRECISE, is_arithmetic && is_float && reached.contains(&node(id, Value::local(index))));
        }
    }
}

fn node(function: FunctionId, value: Value) -> Node {
    (value.as_local().map(|_| function), value)
}

/// The variable or parameter that `pointer` points into; any other value is its own root.
fn root(code: &Code, mut pointer: Value) -> Value {
    while let Some((_, &[base, ..])) = code.definition(pointer).filter(|(instruction, _)| instruction.op == Op::Access)
    {
        pointer = base;
    }
    pointer
}
