//! Keeps constants from becoming errors in WGSL, which evaluates what it can while compiling.
//!
//! An operation on constants is folded here if it is well defined. Any other gets its constants through a `Copy`,
//! which is a `let` and so a run-time value. That is also the only way to infinity and NaN.

use polyshade_base::Handle;
use polyshade_ir::eval::{self, Status};
use polyshade_ir::{Builder, Code, Constant, ConstantKind, Effect, Instruction, Module, Op, Source, Value, ValueKind};
use smallvec::SmallVec;

use crate::Program;
use crate::program::mark_users;

/// Whether `value` is a constant with an infinity or a NaN in it.
pub fn is_not_finite(module: &Module, value: Value) -> bool {
    let Some(constant) = value.as_constant() else { return false };
    match (module.constants.kind(constant), module.constants.ty(constant).scalar()) {
        (ConstantKind::Numeric(lanes), Some(scalar)) if scalar.is_float() => {
            lanes.iter().any(|&lane| !scalar.float(lane).is_finite())
        }
        (ConstantKind::Aggregate(parts), _) => parts.iter().any(|&part| is_not_finite(module, part.into())),
        _ => false,
    }
}

/// Leaves no operation that WGSL would refuse for its constant operands.
pub fn defer_faults(program: &mut Program) {
    let constants = 0..program.module.constants.count();
    let is_special = |index| is_not_finite(program.module, Constant::new(index).into());
    let has_specials = constants.into_iter().any(is_special);
    for function in program.functions.clone() {
        let (module, code) = (&*program.module, &program.module.functions[function].code);
        let needs_care = |module: &Module, code: &Code, op, operands: &[Value]| {
            is_evaluated(op, operands)
                || is_out_of_domain(module, code, op, operands)
                || has_specials && operands.iter().any(|&operand| is_not_finite(module, operand))
        };
        // Folding one operation can leave the next with only constants.
        let is_pure = |it: &Instruction| it.op.effect() == Effect::Pure;
        let Some(marks) = mark_users(code, |op, operands| needs_care(module, code, op, operands), is_pure) else {
            continue;
        };
        let wants = |index: usize, _| marks[index];
        program.rewrite_some(function, wants, |rewriter, source| {
            needs_care(rewriter.module, &rewriter.draft.code, source.op, source.operands)
                .then(|| rebuild(rewriter, source))
        });
    }
    program.checkpoint("defer faults in constants");
}

#[inline]
fn is_evaluated(op: Op, operands: &[Value]) -> bool {
    let is_fixed = |operand: &Value| matches!(operand.kind(), ValueKind::Constant(_) | ValueKind::Literal(_));
    operands.first().is_some_and(is_fixed)
        && op.effect() == Effect::Pure
        && op != Op::Copy
        && operands.iter().all(is_fixed)
}

#[inline]
fn is_out_of_domain(module: &Module, code: &Code, op: Op, operands: &[Value]) -> bool {
    use Op::*;
    match op {
        SubgroupShuffle | SubgroupShuffleXor | SubgroupShuffleUp | SubgroupShuffleDown => {
            module.integer(operands[1]).is_some_and(|invocation| invocation >= 128)
        }
        Div | Rem | DivTotal | RemTotal | ShiftLeft | ShiftRight | ShiftLeftMasked | ShiftRightMasked | ExtractBits
        | ExtractBitsClamped | InsertBits | InsertBitsClamped | Clamp | ClampTotal | ClampNumber | SmoothStep
        | SmoothStepTotal | Ldexp => {
            eval::check_constant_operands(module, op, module.type_of(code, operands[0]), operands) != Status::Ok
        }
        // The printer keeps constant indices in range.
        _ => false,
    }
}

fn rebuild(builder: &mut polyshade_ir::Rewriter, source: Source) -> Value {
    let is_evaluated = is_evaluated(source.op, source.operands);
    if is_evaluated
        && let Some((constant, Status::Ok)) = eval::fold(builder.module, source.op, source.ty, source.operands)
    {
        let is_named = source.code.name(source.index).is_some();
        return if is_named { at_run_time(builder, constant.into()) } else { constant.into() };
    }
    let defers_all = is_evaluated || is_out_of_domain(builder.module, &builder.draft.code, source.op, source.operands);
    let mut operands = SmallVec::<[Value; 8]>::from_slice(source.operands);
    for operand in operands.iter_mut().filter(|operand| operand.as_constant().is_some()) {
        if defers_all || is_not_finite(builder.module, *operand) {
            *operand = at_run_time(builder, *operand);
        }
    }
    builder.copy(Source { operands: &operands, ..source })
}

fn at_run_time(builder: &mut Builder, value: Value) -> Value {
    let ty = builder.type_of(value);
    let Some(constant) = value.as_constant().filter(|_| is_not_finite(builder.module, value)) else {
        return builder.emit(Op::Copy, ty, &[value]);
    };
    if let (Some(scalar), &[lane]) = (ty.scalar(), builder.module.constants.lanes(constant)) {
        let bits = builder.u32((scalar.float(lane) as f32).to_bits());
        let bits = builder.emit(Op::Copy, polyshade_ir::Type::U32, &[bits]);
        let number = builder.bitcast(bits, polyshade_ir::Type::F32);
        return builder.convert(number, scalar);
    }
    let count = builder.module.types.part_count(ty).unwrap_or(0);
    let part = |index| {
        let part = builder.extract(value, index);
        if is_not_finite(builder.module, part) { at_run_time(builder, part) } else { part }
    };
    let parts: Vec<_> = (0..count).map(part).collect();
    builder.emit(Op::Construct, ty, &parts)
}
