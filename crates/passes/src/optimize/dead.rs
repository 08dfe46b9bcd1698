//! Removes what has no effect: values, phis, variables that are never read, and whole regions.
//!
//! Everything is dead until an effect needs it, so a cycle of phis goes too.

use polyshade_base::Arena;
use polyshade_ir::{Builder, Effect, Flags, FunctionId, Module, Op, Outline, Value};

use super::memory::is_shared;
use super::stream::{Stream, rebuild};
use crate::program::callee_of;

struct Liveness<'a> {
    outline: &'a Outline<'a>,
    is_live: Vec<bool>,
    pending: Vec<usize>,
    /// Linked lists of the instructions that live if another does: a region's exits, and a variable's stores.
    first_follower: Vec<Option<u32>>,
    next_follower: Vec<Option<u32>>,
}

/// Sweeps `function`.
pub fn run(builder: &mut Builder, function: FunctionId, is_pure: &Arena<FunctionId, bool>) {
    rebuild(builder, function, |mut stream| {
        let is_live = Liveness::of(stream.module, stream.outline, is_pure);
        (0..is_live.len()).for_each(|index| copy_if_live(&mut stream, &is_live, index));
    });
}

fn copy_if_live(stream: &mut Stream, is_live: &[bool], index: usize) {
    let (outline, op) = (stream.outline, stream.old[index].op);
    let is_inner_marker = op.divides_region() || op == Op::End;
    if !is_live[if is_inner_marker { outline.region_of(index) } else { index }] {
        return;
    }
    match op {
        Op::End => {
            let last = stream.draft.code.len() - 1;
            if matches!(stream.draft.code[last].op, Op::Else | Op::Continuing) {
                stream.draft.code.truncate(last);
            }
            stream.copy(index);
        }
        Op::Loop | Op::Break | Op::Continue | Op::Repeat | Op::BreakIf => {
            let operands = stream.reroute(index, |_, marker, values, operands| {
                operands.extend(values.iter().zip(&is_live[marker + 1..]).filter(|pair| *pair.1).map(|pair| *pair.0));
            });
            let is_natural = op != Op::Loop
                && operands.len() == 1
                && outline.around(index) == stream.old.operands_at(index)[0].as_local()
                && outline.natural_exit(index + 1) == op;
            if !is_natural {
                stream.copy_with(index, &operands);
            }
        }
        _ => _ = stream.copy(index),
    }
}

impl<'a> Liveness<'a> {
    fn of(module: &Module, outline: &'a Outline<'a>, is_pure: &Arena<FunctionId, bool>) -> Vec<bool> {
        let count = outline.code.len();
        let (first_follower, next_follower) = (vec![None; count], vec![None; count]);
        let mut this =
            Self { outline, is_live: vec![false; count], pending: Vec::new(), first_follower, next_follower };
        this.find_effects(module, is_pure);
        while let Some(index) = this.pending.pop() {
            this.spread(index);
        }
        this.is_live
    }

    fn find_effects(&mut self, module: &Module, is_pure: &Arena<FunctionId, bool>) {
        let (outline, code) = (self.outline, self.outline.code);
        let (mut variables, mut loops) = (vec![None; code.len()], Vec::new());
        for (index, instruction) in code.instructions().iter().enumerate() {
            let first = code.operands(instruction).first().and_then(|operand| operand.as_local());
            let variable = first.and_then(|pointer| variables[pointer]);
            match (instruction.op, variable) {
                (Op::Load | Op::Store, _) if instruction.flags.contains(Flags::VOLATILE) => self.mark(index),
                (Op::Variable, _) => variables[index] = Some(index),
                (Op::Access | Op::Copy, _) => variables[index] = variable,
                (Op::Store, Some(variable)) => self.follow(variable, index),
                (Op::Break | Op::Continue | Op::Repeat | Op::BreakIf, _) => self.follow(first.unwrap_or(0), index),
                (Op::Fallthrough, _) => self.follow(outline.around(index).unwrap_or(0), index),
                (Op::Call, _) if is_pure[callee_of(code.operands(instruction))] => {}
                (Op::Parameter, _) => self.mark(index),
                (Op::Loop, _) => {
                    loops.push(index);
                    // Without a loop that never ends, what must never run would.
                    if code[outline.phis(outline.end(index)).end].op == Op::Unreachable {
                        self.mark(index);
                    }
                }
                (Op::End, _) => _ = loops.pop_if(|innermost| outline.end(*innermost) == index),
                // The loop may be waiting for another invocation.
                (Op::ImageLoad, _) => loops.last().into_iter().for_each(|&innermost| self.mark(innermost)),
                (Op::Load, None) if !loops.is_empty() && is_shared(module, code, code.operands(instruction)[0]) => {
                    self.mark(loops[loops.len() - 1])
                }
                (op, _) if matches!(op.effect(), Effect::Writes | Effect::Terminates) => self.mark(index),
                _ => {}
            }
        }
    }

    fn follow(&mut self, leader: usize, follower: usize) {
        self.next_follower[follower] = self.first_follower[leader].replace(follower as u32);
    }

    #[inline]
    fn mark(&mut self, index: usize) {
        if !std::mem::replace(&mut self.is_live[index], true) {
            self.pending.push(index);
        }
    }

    #[inline]
    fn mark_all(&mut self, values: &[Value]) {
        values.iter().filter_map(|value| value.as_local()).for_each(|index| self.mark(index));
    }

    fn for_each_follower(&mut self, leader: usize, mut visit: impl FnMut(&mut Self, usize)) {
        let mut next = self.first_follower[leader];
        while let Some(follower) = next {
            visit(self, follower as usize);
            next = self.next_follower[follower as usize];
        }
    }

    /// Marks what the live instruction at `index` needs.
    fn spread(&mut self, index: usize) {
        let (outline, code) = (self.outline, self.outline.code);
        outline.around(index).into_iter().for_each(|region| self.mark(region));
        self.for_each_follower(index, Self::mark);
        match code[index].op {
            Op::Phi => {
                let marker = outline.marker_of(index);
                let mark_arrival = |this: &mut Self, exit: usize| {
                    for edge in outline.edges(exit).iter().filter(|edge| edge.marker == marker) {
                        this.mark_all(&[code.operands_at(exit)[edge.operands.start + index - marker - 1]]);
                    }
                };
                let region = outline.region_of(marker);
                self.mark(region);
                mark_arrival(self, region);
                self.for_each_follower(region, mark_arrival);
            }
            Op::Loop | Op::Break | Op::Continue | Op::Repeat => {}
            Op::BreakIf => self.mark_all(&code.operands_at(index)[1..2]),
            _ => self.mark_all(code.operands_at(index)),
        }
    }
}
