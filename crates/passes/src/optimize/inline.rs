//! Replaces calls by the code that they call, at any depth, in one walk.

use polyshade_base::{Arena, Order, limits};
use polyshade_ir::{Builder, FunctionId, Module, Op, Type, Value};

use super::stream::Operands;
use crate::program::callee_of;

/// Instructions that inlining and unrolling may add to a module. Calls can multiply at each level.
pub const GROWTH: usize = 1 << 21;

/// Inlining stops at this depth of regions, which leaves room to lower the exits from them.
const DEPTH: usize = limits::REGION_DEPTH / 4;

/// What matters of a function to its callers.
#[derive(Clone, Copy, Default)]
struct Summary {
    /// It returns from elsewhere than its end.
    returns_early: bool,
    /// It, or a function that it calls, ends the invocation, which no continuing arm may do in place.
    terminates: bool,
    depth: usize,
}

/// Inlines into one function after another, within one allowance.
pub struct Inliner {
    summaries: Arena<FunctionId, Summary>,
    /// How many instructions may still be added.
    pub allowance: usize,
}

/// A function that is being copied.
struct Frame {
    function: FunctionId,
    at: usize,
    /// Where its values start in the table of what each became.
    base: usize,
    next_name: usize,
    /// The block that an early return breaks from, or `NONE`.
    block: Value,
}

impl Inliner {
    /// An inliner for `functions`, of which each comes after those that it calls.
    pub fn new(module: &Module, functions: &[FunctionId]) -> Self {
        let mut inliner =
            Self { summaries: Arena::filled(Summary::default(), module.functions.len()), allowance: GROWTH };
        functions.iter().for_each(|&function| inliner.summarize(module, function));
        inliner
    }

    /// Takes note of the code that `function` now has.
    pub fn summarize(&mut self, module: &Module, function: FunctionId) {
        let code = &module.functions[function].code;
        let (mut summary, mut depth) = (Summary::default(), 0);
        for instruction in code.instructions() {
            match instruction.op {
                op if op.opens_region() => {
                    depth += 1;
                    summary.depth = summary.depth.max(depth);
                }
                Op::End => depth -= 1,
                Op::Return => summary.returns_early |= depth > 0,
                Op::Terminate | Op::RawTerminator => summary.terminates = true,
                Op::Call => summary.terminates |= self.summaries[callee_of(code.operands(instruction))].terminates,
                _ => {}
            }
        }
        self.summaries[function] = summary;
    }

    /// Inlines into `root` the calls of each function that `is_chosen`, and returns whether there were any.
    pub fn run(&mut self, builder: &mut Builder, root: FunctionId, is_chosen: impl Fn(FunctionId) -> bool) -> bool {
        if !builder.module.functions[root].code.callees().any(&is_chosen) {
            return false;
        }
        let mut frames = vec![Frame { function: root, at: 0, base: 0, next_name: 0, block: Value::NONE }];
        let (mut remap, mut static_uses) = (Vec::<Value>::new(), Vec::new());
        // The depth of the outermost continuing arm that is open.
        let mut continuing = None;
        let mut returned = Value::NONE;
        while let (is_root, Some(frame)) = (frames.len() == 1, frames.last_mut()) {
            let function = &builder.module.functions[frame.function];
            let Some(&instruction) = function.code.instructions().get(frame.at) else {
                let (result, base, block) = (function.result, frame.base, frame.block);
                frames.pop();
                remap.truncate(base);
                remap.push(finish_call(builder, result, block, std::mem::take(&mut returned)));
                continue;
            };
            let remapped = |&operand: &Value| operand.as_local().map_or(operand, |index| remap[frame.base + index]);
            let operands: Operands = function.code.operands_at(frame.at).iter().map(remapped).collect();
            let name = function.code.names().get(frame.next_name).filter(|name| name.0 as usize == frame.at).copied();
            builder.span = function.code.span(frame.at);
            frame.next_name += usize::from(name.is_some());
            frame.at += 1;
            let value = match instruction.op {
                Op::Parameter if !is_root => continue,
                Op::Call
                    if is_chosen(callee_of(&operands)) && self.admits(builder, &operands, continuing.is_some()) =>
                {
                    let callee = callee_of(&operands);
                    static_uses.extend_from_slice(&builder.module.functions[callee].static_uses);
                    let block = self.summaries[callee].returns_early.then(|| builder.statement(Op::Block, &[]));
                    let block = block.unwrap_or_default();
                    frames.push(Frame { function: callee, at: 0, base: remap.len(), next_name: 0, block });
                    remap.extend_from_slice(&operands[1..]);
                    continue;
                }
                Op::Return if !is_root => {
                    let result = operands.first().copied().unwrap_or_default();
                    match frame.block.present() {
                        Some(block) => {
                            _ = builder.statement(Op::Break, &[block, result][..1 + usize::from(result.is_some())])
                        }
                        None => returned = result,
                    }
                    Value::NONE
                }
                op => {
                    match op {
                        Op::Continuing => _ = continuing.get_or_insert(builder.depth()),
                        Op::End => _ = continuing.take_if(|depth| *depth == builder.depth()),
                        _ => {}
                    }
                    let value = builder.emit(op, instruction.ty, &operands);
                    builder.flag(value, instruction.flags)
                }
            };
            name.map(|(_, name)| builder.name(value, name));
            remap.push(value);
        }
        let code = builder.finish(builder.module.functions[root].result);
        let function = &mut builder.module.functions[root];
        function.code = code;
        static_uses.order();
        static_uses.dedup();
        function.static_uses.append(&mut static_uses);
        true
    }

    /// Whether the call with these operands can be inlined here. If so, it is charged to the allowance.
    fn admits(&mut self, builder: &Builder, call: &[Value], is_continuing: bool) -> bool {
        let callee = callee_of(call);
        let (summary, size) = (self.summaries[callee], builder.module.functions[callee].code.len());
        let is_too_deep = summary.depth > 0 && builder.depth() + summary.depth >= DEPTH;
        let fits = size <= self.allowance && !is_too_deep && !(is_continuing && summary.terminates);
        self.allowance -= if fits { size } else { 0 };
        fits
    }
}

/// Closes an inlined function, and returns its result.
fn finish_call(builder: &mut Builder, ty: Type, block: Value, returned: Value) -> Value {
    if block.is_some() {
        builder.statement(Op::End, &[]);
    }
    match returned.present() {
        _ if ty == Type::VOID => Value::NONE,
        _ if block.is_some() => builder.emit(Op::Phi, ty, &[]),
        Some(value) => value,
        None => builder.module.constants.undefined(ty).into(),
    }
}
