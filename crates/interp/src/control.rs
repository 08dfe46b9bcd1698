//! Runs regions, exits and calls.

use polyshade_base::Handle;
use polyshade_ir::{FunctionId, Op, Value};

use crate::machine::{Lane, Machine, Place, State, Step};

impl Machine<'_, '_> {
    pub fn control(&mut self, op: Op, operands: &[Value]) -> Step {
        let (outline, at) = (&self.function().outline, self.invocation.place.at);
        let marker = match op {
            Op::If if self.decisive(operands[0], "this condition") == 0 => outline.next(at),
            Op::Switch => self.taken_case(operands[0]),
            Op::Else | Op::Case => outline.end(outline.region_of(at)),
            Op::End if outline.code[outline.region_of(at)].op == Op::Loop => self.next_lap(outline.region_of(at)),
            Op::Fallthrough => at + 1,
            Op::Loop | Op::Break | Op::Continue | Op::Repeat | Op::BreakIf => self.exit(op, operands),
            Op::Call | Op::Return => {
                if op == Op::Call {
                    self.call(operands)
                } else {
                    self.leave(operands)
                }
                return Ok(());
            }
            Op::Unreachable => {
                return self.stop(
                    "the run reached code that must never run, such as the end of a function that owes a result",
                );
            }
            Op::Terminate | Op::RawTerminator => return self.stop("a compute shader cannot end this way"),
            _ => at,
        };
        self.invocation.place.at = marker + 1;
        Ok(())
    }

    fn taken_case(&mut self, selector: Value) -> usize {
        let (outline, selected) = (&self.function().outline, self.decisive(selector, "this selector"));
        let (code, module) = (outline.code, self.plan.module);
        let first = self.invocation.place.at + 1;
        let cases = std::iter::successors(Some(first), |&case| {
            Some(outline.next(case)).filter(|&next| code[next].op == Op::Case)
        });
        let with = |wanted| {
            cases.clone().find(|&case| code.operands_at(case).iter().any(|&value| module.integer(value) == wanted))
        };
        with(Some(selected)).or_else(|| with(None)).expect("a switch has a default")
    }

    /// The register in which the loop `region` counts its laps.
    fn laps(&mut self, region: usize) -> &mut Lane {
        let register = self.function().registers[region] as usize;
        &mut self.invocation.registers[register]
    }

    fn next_lap(&mut self, region: usize) -> usize {
        self.laps(region).bits += 1;
        region
    }

    /// Carries values to the phis after the marker that an exit, or the start of a loop, leads to. Returns that marker.
    fn exit(&mut self, op: Op, operands: &[Value]) -> usize {
        let (outline, at) = (&self.function().outline, self.invocation.place.at);
        let leaves = op == Op::BreakIf && self.decisive(operands[1], "this condition") != 0;
        let edge = outline.edges(at).swap_remove(usize::from(leaves));
        operands[edge.operands].iter().for_each(|&value| self.push(value));
        self.deliver(edge.marker + 1);
        match outline.code[edge.marker].op {
            Op::Loop if op == Op::Loop => *self.laps(at) = Lane::of(0),
            Op::Loop => _ = self.next_lap(edge.marker),
            _ => {}
        }
        edge.marker
    }

    fn call(&mut self, operands: &[Value]) {
        operands[1..].iter().for_each(|&argument| self.push(argument));
        let callee = Place { function: FunctionId::new(operands[0].payload()), at: 0 };
        self.invocation.callers.push(std::mem::replace(&mut self.invocation.place, callee));
        self.deliver(0);
    }

    fn leave(&mut self, result: &[Value]) {
        result.iter().for_each(|&value| self.push(value));
        match self.invocation.callers.pop() {
            Some(caller) => {
                self.invocation.place = caller;
                self.finish_instruction();
            }
            None => self.invocation.state = State::Finished,
        }
    }

    /// How far the invocation has come. Those that are at the same point of the same laps of the same calls have
    /// equal lists, and one that is behind has a lesser list.
    pub fn progress(&self) -> Vec<u64> {
        let mut progress = Vec::new();
        for place in self.invocation.callers.iter().chain([&self.invocation.place]) {
            let (function, start) = (self.plan.function(place.function), progress.len());
            progress.push(place.at as u64);
            let regions =
                std::iter::successors(function.outline.around(place.at), |&region| function.outline.around(region));
            for region in regions.filter(|&region| function.outline.code[region].op == Op::Loop) {
                progress.extend([self.invocation.registers[function.registers[region] as usize].bits, region as u64]);
            }
            progress[start..].reverse();
        }
        progress
    }
}
