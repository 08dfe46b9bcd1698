//! Turns regions into SPIR-V's blocks and merge instructions.

use polyshade_ir::{Flags, Instruction, Op, Type, Value};
use smallvec::SmallVec;
use spirv::Op as Spv;

use super::{Id, Operands, Writer};
use crate::words::push_number;

/// The deepest nesting of control flow that SPIR-V allows.
const NESTING: usize = 1023;

/// The state of a function's control flow.
#[derive(Default)]
pub struct Flow {
    /// The label of the current block, or zero after its terminator.
    pub block: Id,
    regions: SmallVec<[Region; 8]>,
    /// How many of the regions are loops.
    pub loop_depth: u32,
}

struct Region {
    op: Op,
    /// The index of the instruction that opened it.
    opener: usize,
    merge: Target,
    /// A loop's continue target. For a switch, the label of the next case.
    next: Target,
    /// A loop's header, and where its first phi is in the body. For an `If`, where its false label is.
    header: Id,
    position: usize,
    /// Whether its `Continuing` has been seen.
    is_divided: bool,
}

/// A block that exits jump to.
#[derive(Default)]
struct Target {
    label: Id,
    /// For each exit that carries values: its block, then the values.
    arrivals: Vec<Id>,
}

/// The words of a phi that has two parents.
const LOOP_PHI_WORDS: usize = 7;

impl<'m> Writer<'m> {
    /// Writes the marker or exit that is next, with the phis that follow it.
    pub(super) fn control(&mut self, op: Op, flags: Flags, operands: &'m [Value]) {
        let opener = self.locals.len();
        self.locals.push(Default::default());
        match op {
            Op::If => self.begin_if(opener, flags, operands[0]),
            Op::Else => self.begin_else(),
            Op::Loop => self.begin_loop(opener, flags, operands),
            Op::Continuing => self.begin_continuing(),
            Op::Switch => self.begin_switch(opener, flags, operands[0]),
            Op::Case => self.begin_case(),
            Op::End => self.end_region(),
            Op::Break | Op::Continue => {
                let label = self.arrive(op, operands[0], &operands[1..]);
                self.terminate(Spv::Branch, &[label]);
            }
            Op::Repeat => {
                let values = self.ids(&operands[1..]);
                self.repeat(&values);
            }
            Op::BreakIf => self.break_if(operands),
            Op::Fallthrough => self.terminate(Spv::Branch, &[self.innermost().next.label]),
            Op::Return => match operands.first().and_then(|value| value.present()) {
                Some(value) => {
                    let value = self.id(value);
                    self.terminate(Spv::ReturnValue, &[value]);
                }
                None => self.terminate(Spv::Return, &[]),
            },
            Op::Unreachable if self.flow.regions.iter().any(|open| open.is_divided) => self.stray(opener),
            Op::Unreachable => self.terminate(Spv::Unreachable, &[]),
            Op::Terminate => self.terminate(if self.version >= 6 { Spv::TerminateInvocation } else { Spv::Kill }, &[]),
            Op::Block => {
                self.unlowered(op);
                self.open(op, opener, 0, 0);
            }
            _ => _ = self.unlowered(op),
        }
    }

    #[inline(always)]
    pub(super) fn terminate(&mut self, op: Spv, operands: &[u32]) {
        self.body.put(op, operands);
        self.flow.block = 0;
    }

    #[inline]
    pub(super) fn begin_block(&mut self, label: Id) {
        self.body.put(Spv::Label, &[label]);
        self.flow.block = label;
    }

    /// Takes the natural exit of an arm, unless it has ended.
    #[inline]
    pub(super) fn end_arm(&mut self, label: Id) {
        if self.flow.block != 0 {
            self.terminate(Spv::Branch, &[label]);
        }
    }

    #[inline]
    fn innermost(&self) -> &Region {
        self.flow.regions.last().expect("a region is open")
    }

    #[inline]
    fn innermost_mut(&mut self) -> &mut Region {
        self.flow.regions.last_mut().expect("a region is open")
    }

    #[inline]
    fn open(&mut self, op: Op, opener: usize, merge: Id, next: Id) -> &mut Region {
        if self.flow.regions.len() == NESTING {
            self.fail(format!("control flow is nested more than the {NESTING} levels that SPIR-V allows"));
        }
        let target = |label| Target { label, arrivals: Vec::new() };
        let (merge, next) = (target(merge), target(next));
        self.flow.regions.push(Region { op, opener, merge, next, header: 0, position: 0, is_divided: false });
        self.innermost_mut()
    }

    fn begin_if(&mut self, opener: usize, flags: Flags, condition: Value) {
        let condition = self.id(condition);
        if hint(flags) == 0 && self.conditional_exit(opener, condition) {
            return;
        }
        let (then, merge) = (self.fresh_id(), self.fresh_id());
        self.body.put(Spv::SelectionMerge, &[merge, hint(flags)]);
        self.body.put(Spv::BranchConditional, &[condition, then, merge]);
        self.open(Op::If, opener, merge, 0).position = self.body.0.len() - 1;
        self.begin_block(then);
    }

    /// Writes an `If` that only leaves or continues a loop as one branch, which needs no merge block.
    fn conditional_exit(&mut self, opener: usize, condition: Id) -> bool {
        let code = self.code;
        let is_negated = code[opener + 1].op == Op::Else;
        let at = opener + 1 + usize::from(is_negated);
        let (op, operands) = (code[at].op, code.operands_at(at));
        if !matches!(op, Op::Break | Op::Continue) || code[at + 1].op != Op::End {
            return false;
        }
        if code[operands[0].payload()].op != Op::Loop {
            return false;
        }
        let (exit, stay) = (self.arrive(op, operands[0], &operands[1..]), self.fresh_id());
        let [if_true, if_false] = if is_negated { [stay, exit] } else { [exit, stay] };
        self.body.put(Spv::BranchConditional, &[condition, if_true, if_false]);
        self.begin_block(stay);
        self.locals.resize(at + 2, Default::default());
        true
    }

    fn begin_else(&mut self) {
        let label = self.fresh_id();
        let (merge, position) = (self.innermost().merge.label, self.innermost().position);
        self.body.0[position] = label;
        self.end_arm(merge);
        self.begin_block(label);
    }

    fn begin_loop(&mut self, opener: usize, flags: Flags, first_lap: &[Value]) {
        let [header, body, next, merge] = [(); 4].map(|()| self.fresh_id());
        let entry = self.flow.block;
        self.terminate(Spv::Branch, &[header]);
        self.begin_block(header);
        let position = self.body.0.len();
        for (phi, &value) in self.phis().iter().zip(first_lap) {
            let value = self.id(value);
            self.write_phi(phi, &[value, entry, 0, 0]);
        }
        self.body.put(Spv::LoopMerge, &[merge, next, hint(flags)]);
        self.terminate(Spv::Branch, &[body]);
        self.begin_block(body);
        let region = self.open(Op::Loop, opener, merge, next);
        (region.header, region.position) = (header, position);
        self.flow.loop_depth += 1;
    }

    fn begin_continuing(&mut self) {
        self.innermost_mut().is_divided = true;
        let next = std::mem::take(&mut self.innermost_mut().next);
        self.end_arm(next.label);
        self.join(&next);
    }

    /// How many values the innermost loop carries from one lap to the next.
    fn carried_count(&self) -> usize {
        self.code.operands_at(self.innermost().opener).len()
    }

    /// Completes the phis of the innermost loop's header with what the current block brings, and returns its label.
    fn carry(&mut self, values: &[Id]) -> Id {
        let (header, position) = (self.innermost().header, self.innermost().position);
        for (phi, &value) in self.body.0[position..].chunks_exact_mut(LOOP_PHI_WORDS).zip(values) {
            phi[LOOP_PHI_WORDS - 2..].copy_from_slice(&[value, self.flow.block]);
        }
        header
    }

    fn repeat(&mut self, values: &[Id]) {
        let header = self.carry(values);
        self.terminate(Spv::Branch, &[header]);
    }

    /// Every path through a continue construct must lead to its end, even one that is never taken. So the
    /// `Unreachable` at `index` leaves its region with undefined values.
    #[cold]
    fn stray(&mut self, index: usize) {
        let (code, opener, repeats) = (self.code, self.innermost().opener, self.innermost().is_divided);
        let mut depth = 0;
        let mut closes = |next: &Instruction| {
            depth += i32::from(next.op.opens_region()) - i32::from(next.op == Op::End);
            depth < 0
        };
        let marker = if repeats {
            opener
        } else {
            index + code.instructions()[index..].iter().take_while(|next| !closes(next)).count()
        };
        let phis = code.instructions()[marker + 1..].iter().take_while(|next| next.op == Op::Phi);
        let values: Operands = phis.map(|phi| self.undefined(phi.ty)).collect();
        if repeats {
            return self.repeat(&values);
        }
        let label = self.arrive_with(Op::Break, opener, &values);
        self.terminate(Spv::Branch, &[label]);
    }

    fn undefined(&mut self, ty: Type) -> Id {
        let ty = self.type_id(ty);
        self.declare(Spv::Undef, ty, &[])
    }

    fn break_if(&mut self, operands: &[Value]) {
        let (next_lap, after) = operands[2..].split_at(self.carried_count());
        let (condition, values) = (self.id(operands[1]), self.ids(next_lap));
        let (header, merge) = (self.carry(&values), self.arrive(Op::Break, operands[0], after));
        self.terminate(Spv::BranchConditional, &[condition, merge, header]);
    }

    fn begin_switch(&mut self, opener: usize, flags: Flags, selector: Value) {
        let (code, scalar) = (self.code, self.type_of(selector).scalar().expect("a selector is an integer"));
        let mut operands = Operands::from_slice(&[self.id(selector), 0]);
        let merge = self.fresh_id();
        // Nothing else takes an id meanwhile, so each case has the label after that of the case before.
        let (first_case, mut depth) = (self.next_id, 0);
        for instruction in &code.instructions()[opener + 1..] {
            match instruction.op {
                Op::End if depth == 0 => break,
                Op::End => depth -= 1,
                Op::Case if depth == 0 => {
                    let label = self.fresh_id();
                    for value in code.operands(instruction) {
                        match value.as_constant().map(|constant| self.module.constants.lanes(constant)[0]) {
                            Some(lane) => {
                                push_number(&mut operands, scalar, lane);
                                operands.push(label);
                            }
                            None => operands[1] = label,
                        }
                    }
                }
                op => depth += u32::from(op.opens_region()),
            }
        }
        self.check_length(operands.len());
        self.body.put(Spv::SelectionMerge, &[merge, hint(flags)]);
        self.terminate(Spv::Switch, &operands);
        self.open(Op::Switch, opener, merge, first_case);
    }

    fn begin_case(&mut self) {
        let (merge, label) = (self.innermost().merge.label, self.innermost().next.label);
        self.innermost_mut().next.label += 1;
        self.end_arm(merge);
        self.begin_block(label);
    }

    fn end_region(&mut self) {
        if self.innermost().op == Op::Loop {
            self.end_loop();
        }
        let merge = self.flow.regions.pop().expect("a region is open").merge;
        self.end_arm(merge.label);
        self.join(&merge);
    }

    fn end_loop(&mut self) {
        self.flow.loop_depth -= 1;
        let mut values = Operands::new();
        if !self.innermost().is_divided {
            let next = std::mem::take(&mut self.innermost_mut().next);
            self.end_arm(next.label);
            self.begin_block(next.label);
            let (first, count) = (self.innermost().opener + 1, self.carried_count());
            for (position, phi) in self.code.instructions()[first..][..count].iter().enumerate() {
                values.push(self.merge_values(phi.ty, &next.arrivals, position, count));
            }
        }
        if self.flow.block != 0 {
            self.repeat(&values);
        }
    }

    /// Records that the current block takes an exit with `values`, and returns the label that it jumps to.
    fn arrive(&mut self, exit: Op, region: Value, values: &[Value]) -> Id {
        let values = self.ids(values);
        self.arrive_with(exit, region.payload(), &values)
    }

    fn arrive_with(&mut self, exit: Op, region: usize, values: &[Id]) -> Id {
        let mut regions = self.flow.regions.iter_mut().rev();
        let region = regions.find(|open| open.opener == region).expect("an exit names an open region");
        let target = if exit == Op::Break { &mut region.merge } else { &mut region.next };
        if !values.is_empty() {
            target.arrivals.push(self.flow.block);
            target.arrivals.extend_from_slice(values);
        }
        target.label
    }

    /// The run of phis that is next.
    #[inline]
    fn phis(&self) -> &'m [Instruction] {
        let rest = &self.code.instructions()[self.locals.len()..];
        &rest[..rest.iter().take_while(|next| next.op == Op::Phi).count()]
    }

    /// Begins the block of `target`, with the phis that are next.
    #[inline]
    fn join(&mut self, target: &Target) {
        self.begin_block(target.label);
        let phis = self.phis();
        for (position, phi) in phis.iter().enumerate() {
            self.span = self.code.span(self.locals.len());
            let id = self.merge_values(phi.ty, &target.arrivals, position, phis.len());
            self.locals.push(id.into());
        }
    }

    fn write_phi(&mut self, phi: &Instruction, parents: &[Id]) {
        self.check_choice(phi.ty);
        let id = self.emit(Spv::Phi, phi.ty, parents);
        self.locals.push(id.into());
    }

    /// The value at `position`, of `count`, that `arrivals` bring to the current block.
    fn merge_values(&mut self, ty: Type, arrivals: &[Id], position: usize, count: usize) -> Id {
        let parents: Operands =
            arrivals.chunks_exact(count + 1).flat_map(|exit| [exit[position + 1], exit[0]]).collect();
        self.check_choice(ty);
        match *parents {
            [] => self.undefined(ty),
            [only, _] => only,
            _ => self.emit(Spv::Phi, ty, &parents),
        }
    }
}

/// The selection or loop control for `flags`; both masks have the same two bits.
fn hint(flags: Flags) -> u32 {
    if flags.contains(Flags::FLATTEN) { 1 } else { 2 * u32::from(flags.contains(Flags::KEEP)) }
}
