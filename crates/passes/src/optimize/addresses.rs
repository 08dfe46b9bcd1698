//! Finds the variables behind the copies that interpolation and texture atomics are given.
//!
//! Those operations take a pointer to an input or a texture, but HLSL applies them to any copy of one.

use polyshade_ir::{Code, FunctionId, Module, Op, Rewriter, Source, Space, Type, Value};

use super::stream::Operands;

/// Whether the instruction needs a pointer to an input or a texture, and has something else.
pub fn lacks_address(module: &Module, code: &Code, op: Op, operands: &[Value]) -> bool {
    let needs_address = op == Op::TexelPointer || (Op::InterpolateAtCentroid..=Op::InterpolateAtOffset).contains(&op);
    needs_address && !is_address(module, module.type_of(code, operands[0]))
}

fn is_address(module: &Module, ty: Type) -> bool {
    module.types.as_pointer(ty).is_some_and(|pointer| matches!(pointer.space, Space::Input | Space::Handle))
}

/// Gives each such instruction the pointer that its operand was loaded from. Until that shows, it gets the value,
/// which lets the variable that held the copy be promoted.
pub fn resolve(rewriter: &mut Rewriter, function: FunctionId) {
    let (module, code) = (&*rewriter.module, &rewriter.module.functions[function].code);
    if !code.instructions().iter().any(|next| lacks_address(module, code, next.op, code.operands(next))) {
        return;
    }
    rewriter.rewrite(function, |rewriter, source| {
        if !lacks_address(rewriter.module, &rewriter.draft.code, source.op, source.operands) {
            return None;
        }
        let mut operands = Operands::from_slice(source.operands);
        if rewriter.module.types.as_pointer(rewriter.type_of(operands[0])).is_some() {
            operands[0] = rewriter.load(operands[0]);
        }
        Some(apply(rewriter, Source { operands: &operands, ..source }, 8))
    });
}

/// Applies the instruction to what its first operand is made from, in at most `steps` steps.
fn apply(rewriter: &mut Rewriter, source: Source, steps: u32) -> Value {
    let Some((&made, parts)) = rewriter.draft.code.definition(source.operands[0]) else { return rewriter.copy(source) };
    let (mut parts, mut operands) = (Operands::from_slice(parts), Operands::from_slice(source.operands));
    match made.op {
        Op::Load if is_address(rewriter.module, rewriter.type_of(parts[0])) => {
            operands[0] = parts[0];
            rewriter.copy(Source { operands: &operands, ..source })
        }
        Op::Copy if steps > 0 => {
            operands[0] = parts[0];
            apply(rewriter, Source { operands: &operands, flags: source.flags | made.flags, ..source }, steps - 1)
        }
        // Interpolation works component by component, so it commutes with whatever only moves or widens them.
        Op::Construct | Op::Splat | Op::Extract | Op::Swizzle | Op::Convert
            if steps > 0 && source.op != Op::TexelPointer =>
        {
            for part in parts.iter_mut().filter(|part| part.as_local().is_some()) {
                operands[0] = *part;
                let ty = rewriter.type_of(*part);
                *part = apply(rewriter, Source { operands: &operands, ty, ..source }, steps - 1);
            }
            rewriter.emit(made.op, made.ty, &parts)
        }
        _ => rewriter.copy(source),
    }
}
