//! Rebuilds regions from blocks, guided by their merge instructions.
//!
//! The walk follows branches. A block that an open region leads to, such as a loop's merge block, is an *exit*: a
//! branch to it ends the arm, and the block is read when that region gets there.

use std::ops::Range;

use polyshade_base::{HashMap, limits};
use polyshade_ir::{Flags, Op, Type, Value};
use spirv::Op as Spv;

use super::{Definition, Id, Operands, Reader, Result, fault, malformed, mistyped};

/// The state of the walk through one function.
#[derive(Default)]
pub struct Flow {
    first_block: usize,
    states: Vec<BlockState>,
    /// The header of the innermost selection.
    selection: Option<u32>,
    /// For the header of a selection whose arms meet before its merge block, where they do.
    early_merges: HashMap<u32, u32>,
    is_incomplete: bool,
}

#[derive(Clone, Copy, Default)]
struct BlockState {
    exit: Option<Exit>,
    is_read: bool,
    is_reached: bool,
    /// One more than the last case that was searched through it.
    searched_for: u32,
}

/// What a branch to a block becomes.
#[derive(Clone, Copy)]
struct Exit {
    op: Op,
    region: Value,
    /// How many regions are open where the exit is the natural one of its arm.
    depth: usize,
}

/// A block that cases lead to.
struct Case {
    block: u32,
    values: Operands,
    falls_to: Option<usize>,
    /// It falls through from elsewhere than its end.
    falls_early: bool,
    is_fallen_into: bool,
}

impl Flow {
    pub fn begin_function(&mut self) {
        self.early_merges.clear();
    }

    fn state(&mut self, block: u32) -> &mut BlockState {
        &mut self.states[block as usize - self.first_block]
    }
}

fn hints(control: u32) -> Flags {
    match control & 3 {
        1 => Flags::FLATTEN,
        2 => Flags::KEEP,
        _ => Flags::empty(),
    }
}

impl Reader<'_, '_> {
    /// Reads the blocks of a function. Returns `false` if they must be read again.
    pub(super) fn read_blocks(&mut self, blocks: Range<usize>) -> Result<bool> {
        let flow = &mut self.function.flow;
        (flow.first_block, flow.is_incomplete) = (blocks.start, false);
        flow.states.clear();
        flow.states.resize(blocks.len(), BlockState::default());
        self.walk(blocks.start as u32)?;
        Ok(!self.function.flow.is_incomplete)
    }

    fn state(&mut self, block: u32) -> &mut BlockState {
        self.function.flow.state(block)
    }

    fn block(&self, label: Id) -> Result<u32> {
        let flow = &self.function.flow;
        match self.definition(label) {
            Definition::Block(block) if (block as usize).wrapping_sub(flow.first_block) < flow.states.len() => {
                Ok(block)
            }
            _ => Err(fault(format!("uses %{label}, which is not a block of this function"))),
        }
    }

    /// Reads the rest of an arm, starting with a branch to `block`.
    fn walk(&mut self, block: u32) -> Result {
        let mut next = Some(block);
        while let Some(block) = next {
            next = match self.state(block).exit {
                Some(exit) => return self.leave(block, exit),
                None => self.enter(block)?,
            };
        }
        Ok(())
    }

    fn leave(&mut self, block: u32, Exit { op, region, depth }: Exit) -> Result {
        self.state(block).is_reached = true;
        match op {
            Op::Fallthrough if depth == self.builder.depth() => _ = self.builder.statement(op, &[]),
            _ if depth == self.builder.depth() => {}
            Op::Break | Op::Continue => _ = self.builder.statement(op, &[region]),
            _ => return Err(fault("branches out of its construct in a way that SPIR-V does not allow")),
        }
        Ok(())
    }

    /// Reads `block` and any construct that it heads, and returns the block that the arm goes on with.
    fn enter(&mut self, block: u32) -> Result<Option<u32>> {
        if std::mem::replace(&mut self.state(block).is_read, true) {
            return self.meet_early(block).map(|()| None);
        }
        let place = self.blocks[block as usize];
        let merge = self.visit(place.end)?;
        match (merge.op, merge.operands) {
            (Spv::LoopMerge, &[merge, next, control, ..]) => {
                self.repetition(block, self.block(merge)?, self.block(next)?, hints(control))
            }
            (Spv::SelectionMerge, &[merge, control]) => {
                let merge = self.block(merge)?;
                self.read_instructions(block)?;
                self.selection(block, merge, hints(control))
            }
            (Spv::LoopMerge | Spv::SelectionMerge, _) => Err(malformed()),
            _ => self.read_instructions(block).and_then(|()| self.terminator(block)),
        }
    }

    /// Notes that both arms of the innermost selection lead to `block`.
    #[cold]
    fn meet_early(&mut self, block: u32) -> Result {
        let flow = &mut self.function.flow;
        match flow.selection.map(|header| flow.early_merges.insert(header, block)) {
            Some(None) => flow.is_incomplete = true,
            Some(Some(_)) if flow.is_incomplete => {}
            _ => return Err(fault("branches to a block that no merge instruction accounts for")),
        }
        self.builder.statement(Op::Unreachable, &[]);
        Ok(())
    }

    fn open(&mut self, op: Op, flags: Flags, operands: &[Value]) -> Result<Value> {
        if self.builder.depth() > limits::REGION_DEPTH {
            return Err(fault("is nested too deeply"));
        }
        let region = self.builder.statement(op, operands);
        Ok(self.builder.flag(region, flags))
    }

    /// Makes branches to `block` the exit `op` of `region`, and returns its earlier state.
    fn claim(&mut self, block: u32, op: Op, region: Value, is_natural: bool) -> BlockState {
        let exit = Some(Exit { op, region, depth: if is_natural { self.builder.depth() } else { usize::MAX } });
        let earlier = *self.state(block);
        *self.state(block) = BlockState { exit, is_reached: false, ..earlier };
        earlier
    }

    /// Undoes [`claim`](Self::claim), and returns whether anything branched to `block` meanwhile.
    fn release(&mut self, block: u32, earlier: BlockState) -> bool {
        let state = self.state(block);
        state.exit = earlier.exit;
        std::mem::replace(&mut state.is_reached, earlier.is_reached)
    }

    /// Ends the region whose merge block is `merge`, and returns that if it can be reached.
    fn close(&mut self, merge: u32, earlier: BlockState) -> Option<u32> {
        self.builder.statement(Op::End, &[]);
        let is_reached = self.release(merge, earlier);
        if !is_reached {
            self.builder.statement(Op::Unreachable, &[]);
        }
        is_reached.then_some(merge)
    }

    #[inline(never)]
    fn repetition(&mut self, header: u32, merge: u32, next: u32, flags: Flags) -> Result<Option<u32>> {
        let region = self.open(Op::Loop, flags, &[])?;
        let selection = self.function.flow.selection.take();
        let (outer_merge, outer_next) =
            (self.claim(merge, Op::Break, region, false), self.claim(next, Op::Continue, region, true));
        self.read_instructions(header)?;
        if let Some(body) = self.terminator(header)? {
            self.walk(body)?;
        }
        if self.release(next, outer_next) && next != header {
            self.builder.statement(Op::Continuing, &[]);
            let outer_header = self.claim(header, Op::Repeat, region, true);
            self.walk(next)?;
            self.release(header, outer_header);
        }
        self.function.flow.selection = selection;
        Ok(self.close(merge, outer_merge))
    }

    #[inline(never)]
    fn selection(&mut self, header: u32, merge: u32, flags: Flags) -> Result<Option<u32>> {
        let outer = self.function.flow.selection.replace(header);
        let next = match self.function.flow.early_merges.get(&header) {
            Some(&early) => {
                let block = self.open(Op::Block, Flags::empty(), &[])?;
                let earlier = self.claim(merge, Op::Break, block, true);
                if let Some(early) = self.choose(header, early, flags)? {
                    self.walk(early)?;
                }
                self.close(merge, earlier)
            }
            None => self.choose(header, merge, flags)?,
        };
        self.function.flow.selection = outer;
        Ok(next)
    }

    fn choose(&mut self, header: u32, merge: u32, flags: Flags) -> Result<Option<u32>> {
        let terminator = self.visit(self.blocks[header as usize].terminator)?;
        let (condition, if_true, if_false) = match (terminator.op, terminator.operands) {
            (Spv::Switch, &[selector, default, ref cases @ ..]) => {
                return self.switch(merge, flags, selector, default, cases);
            }
            (Spv::BranchConditional, &[condition, yes, no, ..]) => {
                (self.value(condition)?, self.block(yes)?, self.block(no)?)
            }
            _ => return Err(fault("cannot follow `OpSelectionMerge`")),
        };
        let region = if if_true == if_false {
            self.open(Op::Block, Flags::empty(), &[])
        } else {
            self.open(Op::If, flags, &[condition])
        }?;
        let earlier = self.claim(merge, Op::Break, region, true);
        self.walk(if_true)?;
        if if_false != if_true {
            if if_false != merge {
                self.builder.statement(Op::Else, &[]);
            }
            self.walk(if_false)?;
        }
        Ok(self.close(merge, earlier))
    }

    /// Reads the terminator of a block that heads no selection, and returns the block that the arm goes on with.
    #[inline(never)]
    fn terminator(&mut self, block: u32) -> Result<Option<u32>> {
        let terminator = self.visit(self.blocks[block as usize].terminator)?;
        let (op, operands) = match (terminator.op, terminator.operands) {
            (Spv::Branch, &[target]) => return self.block(target).map(Some),
            (Spv::BranchConditional, &[condition, yes, no, ..]) => {
                let condition = self.value(condition)?;
                return self.conditional_exit(condition, self.block(yes)?, self.block(no)?);
            }
            (Spv::Return | Spv::ReturnValue, result) => (Op::Return, self.values(result)?),
            (Spv::Kill | Spv::TerminateInvocation, _) => (Op::Terminate, Operands::new()),
            (Spv::Unreachable, _) => (Op::Unreachable, Operands::new()),
            (Spv::Switch, _) => return Err(fault("has no `OpSelectionMerge`")),
            (Spv::Branch | Spv::BranchConditional, _) => return Err(malformed()),
            (op, words) => (Op::RawTerminator, self.raw_operands(op, words)?),
        };
        self.builder.statement(op, &operands);
        Ok(None)
    }

    /// A branch that has no merge block of its own, so that one of its targets must be an exit.
    fn conditional_exit(&mut self, condition: Value, if_true: u32, if_false: u32) -> Result<Option<u32>> {
        let depth = self.builder.depth();
        // The target that is left for the arm's own end is a plain block if there is one, or else a natural exit.
        let [true_rank, false_rank] =
            [if_true, if_false].map(|block| self.state(block).exit.map_or(2, |exit| u8::from(exit.depth == depth)));
        let leaves_if = true_rank <= false_rank;
        let (exit, stay) = if leaves_if { (if_true, if_false) } else { (if_false, if_true) };
        match (self.state(exit).exit, self.state(stay).exit) {
            _ if exit == stay => {}
            (Some(Exit { op: Op::Break, region, .. }), Some(back))
                if back.op == Op::Repeat && back.region == region =>
            {
                let breaks = if leaves_if { condition } else { self.builder.emit(Op::Not, Type::BOOL, &[condition]) };
                self.builder.statement(Op::BreakIf, &[region, breaks]);
                self.state(exit).is_reached = true;
                return Ok(None);
            }
            _ => {
                self.open(Op::If, Flags::empty(), &[condition])?;
                if !leaves_if {
                    self.builder.statement(Op::Else, &[]);
                }
                self.walk(exit)?;
                self.builder.statement(Op::End, &[]);
            }
        }
        Ok(Some(stay))
    }

    #[inline(never)]
    fn switch(&mut self, merge: u32, flags: Flags, selector: Id, default: Id, targets: &[u32]) -> Result<Option<u32>> {
        let selector = self.value(selector)?;
        let region = self.open(Op::Switch, flags, &[selector])?;
        let earlier = self.claim(merge, Op::Break, region, true);
        let cases = self.find_cases(self.builder.type_of(selector), default, targets)?;
        let mut unread = cases.len();
        for first in (0..cases.len()).filter(|&case| !cases[case].is_fallen_into) {
            for case in std::iter::successors(Some(&cases[first]), |case| cases.get(case.falls_to?)) {
                self.builder.statement(Op::Case, &case.values);
                unread -= 1;
                match case.falls_to {
                    Some(next) => self.falling_case(case, cases[next].block)?,
                    None => self.walk(case.block)?,
                }
            }
        }
        if unread > 0 {
            return Err(fault("has cases that fall through to each other"));
        }
        Ok(self.close(merge, earlier))
    }

    fn falling_case(&mut self, case: &Case, next: u32) -> Result {
        let block = case.falls_early.then(|| self.open(Op::Block, Flags::empty(), &[])).transpose()?;
        let earlier = self.claim(next, block.map_or(Op::Fallthrough, |_| Op::Break), block.unwrap_or_default(), true);
        self.walk(case.block)?;
        if block.is_none() {
            self.release(next, earlier);
        } else if self.close(next, earlier).is_some() {
            self.builder.statement(Op::Fallthrough, &[]);
        }
        Ok(())
    }

    #[inline(never)]
    fn find_cases(&mut self, ty: Type, default: Id, targets: &[u32]) -> Result<Vec<Case>> {
        let scalar = ty.scalar().filter(|scalar| ty.is_scalar() && scalar.is_integer()).ok_or_else(mistyped)?;
        let (mut cases, mut positions) = (Vec::<Case>::new(), HashMap::default());
        let width = 1 + scalar.bits().div_ceil(32) as usize;
        for (&label, number) in targets.chunks_exact(width).filter_map(<[u32]>::split_last).chain([(&default, &[][..])])
        {
            let (block, lane) =
                (self.block(label)?, number.iter().rev().fold(0, |lane, &word| lane << 32 | i128::from(word)));
            let value = if number.is_empty() { Value::NONE } else { self.builder.integer(ty, lane) };
            let position = *positions.entry(block).or_insert(cases.len());
            if position == cases.len() {
                cases.push(Case {
                    block,
                    values: Operands::new(),
                    falls_to: None,
                    falls_early: false,
                    is_fallen_into: false,
                });
            }
            cases[position].values.push(value);
        }
        positions.retain(|&block, _| self.state(block).exit.is_none());
        for case in 0..cases.len() {
            let Some((next, is_early)) = self.find_fallthrough(cases[case].block, &positions)? else { continue };
            (cases[case].falls_to, cases[case].falls_early) = (Some(next), is_early);
            if std::mem::replace(&mut cases[next].is_fallen_into, true) {
                return Err(fault("has two cases that fall through to the same one"));
            }
        }
        Ok(cases)
    }

    /// Which of `cases` the case at `start` falls through to, and whether it may do so before its end.
    fn find_fallthrough(&mut self, start: u32, cases: &HashMap<u32, usize>) -> Result<Option<(usize, bool)>> {
        let (mut pending, mut found) = (smallvec::SmallVec::<[u32; 4]>::from_slice(&[start]), None);
        while let Some(block) = pending.pop() {
            let state = self.state(block);
            if state.exit.is_some() || std::mem::replace(&mut state.searched_for, start + 1) == start + 1 {
                continue;
            }
            self.spend(1)?;
            let last = self.peek(self.blocks[block as usize].end)?;
            let labels = match (last.op, last.operands) {
                (Spv::Branch | Spv::SelectionMerge | Spv::LoopMerge, operands) => operands.get(..1),
                (Spv::BranchConditional, operands) => operands.get(1..3),
                _ => None,
            };
            for &label in labels.unwrap_or_default() {
                let target = self.block(label)?;
                match cases.get(&target).filter(|_| target != start) {
                    Some(&next) => found = Some((next, found.is_some() || last.op != Spv::Branch)),
                    None => pending.push(target),
                }
            }
        }
        Ok(found)
    }
}
