//! Unrolls the loops whose laps can be counted. The copies keep their tests, which simplification then folds.

use polyshade_base::HashMap;
use polyshade_ir::eval::{self, Status};
use polyshade_ir::{Builder, Effect, FunctionId, Module, Op, Outline, Type, Value};

use super::stream::{Operands, Stream, rebuild};

/// The most laps that are unrolled.
pub const LAPS: usize = 1024;

/// Unrolls each outermost loop that runs no more laps than `most_laps` gives for it, and returns whether any did.
pub fn run(
    builder: &mut Builder,
    function: FunctionId,
    allowance: &mut usize,
    mut most_laps: impl FnMut(&Module, &Outline, usize) -> usize,
) -> bool {
    if builder.module.functions[function].code.instructions().iter().all(|instruction| instruction.op != Op::Loop) {
        return false;
    }
    rebuild(builder, function, |mut stream| {
        let (outline, mut index, mut has_unrolled) = (stream.outline, 0, false);
        while index < stream.old.len() {
            if stream.old[index].op == Op::Loop {
                let size = outline.end(index) - index;
                let limit = most_laps(stream.module, outline, index).min(*allowance / size);
                if let Some(laps) = count_laps(stream.module, outline, index, limit) {
                    unroll(&mut stream, index, laps);
                    (index, *allowance, has_unrolled) = (outline.end(index), *allowance - laps * size, true);
                }
            }
            stream.copy(index);
            index += 1;
        }
        has_unrolled
    })
}

/// Runs the top level of a loop on the values that are constant, to find a lap in which it certainly ends.
fn count_laps(module: &mut Module, outline: &Outline, region: usize, limit: usize) -> Option<usize> {
    let code = outline.code;
    let mut known = HashMap::<usize, Value>::default();
    let mut carried = Operands::from_slice(code.operands_at(region));
    for lap in 1..=limit {
        known.clear();
        known.extend(outline.phis(region).zip(std::mem::take(&mut carried)));
        let (mut at, mut has_known_test) = (outline.phis(region).end, false);
        while at < outline.end(region) {
            let instruction = code[at];
            let value =
                |&operand: &Value| operand.as_local().and_then(|index| known.get(&index).copied()).unwrap_or(operand);
            let operands: Operands = code.operands_at(at).iter().map(value).collect();
            match instruction.op {
                Op::Continue if operands[0] == Value::local(region) => match outline.divider(region) {
                    Some(continuing) => known.extend(outline.phis(continuing).zip(operands[1..].iter().copied())),
                    None => carried = operands[1..].into(),
                },
                Op::Repeat => carried = operands[1..].into(),
                Op::BreakIf if module.integer(operands[1]) != Some(1) => {
                    has_known_test |= module.integer(operands[1]).is_some();
                    carried = operands[outline.edges(at)[0].operands.clone()].into();
                }
                op if op.is_terminator() => return Some(lap),
                // From here on, a lap may skip the rest of the body.
                _ if outline.first_continue(region) == Some(at) => at = outline.divider(region)?,
                Op::If if let Some(truth) = module.integer(operands[0]).map(|number| number != 0) => {
                    if leaves(outline, at, truth, region) {
                        return Some(lap);
                    }
                    has_known_test |= leaves(outline, at, !truth, region);
                    at = outline.end(at);
                }
                op if op.opens_region() => at = outline.end(at),
                // A second reason to stop does not hide the first.
                op @ (Op::And | Op::Or) if instruction.ty == Type::BOOL => {
                    let decides = |&operand: &Value| module.integer(operand) == Some((op == Op::Or).into());
                    let is_known = |operand: &Value| operand.as_constant().is_some();
                    known.extend(
                        operands
                            .iter()
                            .copied()
                            .find(decides)
                            .or(operands.iter().all(is_known).then_some(operands[0]))
                            .map(|value| (at, value)),
                    );
                    has_known_test |= operands.iter().any(is_known);
                }
                op if op.effect() == Effect::Pure => {
                    if let Some((constant, Status::Ok)) = eval::fold(module, op, instruction.ty, &operands) {
                        known.insert(at, constant.into());
                    }
                }
                _ => {}
            }
            at += 1;
        }
        carried.iter().find(|value| has_known_test && value.as_constant().is_some())?;
    }
    None
}

/// Whether the arm that `branch` takes for `truth` leaves the loop `region`, which nothing in the branch continues.
fn leaves(outline: &Outline, branch: usize, truth: bool, region: usize) -> bool {
    let arm = if truth { Some(branch) } else { outline.divider(branch) };
    let Some(exit) = arm.and_then(|arm| outline.terminator(arm)) else { return false };
    let stays = outline.code[exit].op == Op::Break && outline.code.operands_at(exit)[0].payload() > region;
    !stays && !outline.is_left_from_within(branch)
}

/// Appends a block with `laps` copies of a loop in it, up to its `End`.
fn unroll(stream: &mut Stream, region: usize, laps: usize) {
    let (outline, mut carried) = (stream.outline, stream.visit(region).1);
    let block = stream.statement(Op::Block, &[]);
    stream.bind(region, block);
    for _ in 0..laps {
        stream.bind_phis(region, &carried);
        carried = copy_body(stream, region);
        let Some(continuing) = outline.divider(region) else { continue };
        stream.bind_phis(continuing, &carried);
        for index in outline.arm(continuing) {
            let (instruction, operands) = stream.visit(index);
            if !matches!(instruction.op, Op::Repeat | Op::BreakIf) || operands[0] != block {
                stream.copy_with(index, &operands);
                continue;
            }
            let edges = outline.edges(index);
            carried = operands[edges[0].operands.clone()].into();
            if let Some(after) = edges.get(1) {
                stream.statement(Op::If, &[operands[1]]);
                stream.statement(Op::Break, &[&[block], &operands[after.operands.clone()]].concat());
                stream.statement(Op::End, &[]);
            }
        }
    }
    stream.statement(Op::Unreachable, &[]);
}

/// Appends the body of a loop, and returns the values that it continues with.
fn copy_body(stream: &mut Stream, region: usize) -> Operands {
    let outline = stream.outline;
    let mut rest = Value::NONE;
    for index in outline.arm(region) {
        // What comes before this block stays visible to the continuing arm.
        if outline.first_continue(region) == Some(index) {
            rest = stream.statement(Op::Block, &[]);
        }
        let (instruction, mut operands) = stream.visit(index);
        if instruction.op == Op::Continue && stream.old.operands_at(index)[0] == Value::local(region) {
            operands[0] = rest;
            stream.statement(Op::Break, &operands);
        } else {
            stream.copy_with(index, &operands);
        }
    }
    if rest.is_some() {
        stream.statement(Op::End, &[]);
    }
    let types = outline.phis(outline.destination(Op::Continue, region)).map(|phi| outline.code[phi].ty);
    let arrival = |ty: Type| match rest.present() {
        Some(_) => stream.emit(Op::Phi, ty, &[]),
        None => stream.module.constants.undefined(ty).into(),
    };
    types.map(arrival).collect()
}
