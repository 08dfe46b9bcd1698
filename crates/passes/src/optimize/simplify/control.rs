//! Simplifies regions: keeps only the arms that can run, and drops the phis that choose nothing.

use std::ops::Range;

use polyshade_ir::{Effect, Flags, Op, Type, Value};
use smallvec::SmallVec;

use super::Simplifier;
use crate::optimize::stream::Operands;

/// The most instructions, its selections included, that a branch may run whatever its condition.
const SPECULATED: usize = 8;

/// A region that is open in the new code.
pub struct Region {
    /// The index of its opener, in the old code and in the new.
    old: usize,
    new: usize,
    /// What was known when it opened.
    mark: usize,
    after: Arrivals,
    continuing: Arrivals,
    /// The index in the new code, and what was known, before the first `Continue` of this loop.
    before_continue: Option<(usize, usize)>,
}

/// What the exits to one marker carry: for each phi the one value, or `NONE` if there are several.
type Arrivals = Option<Vec<Value>>;

impl<'a> Simplifier<'a, '_> {
    #[inline(never)]
    pub(super) fn branch(&mut self, region: usize) {
        let outline = self.stream.outline;
        let (condition, otherwise) = (self.stream.value(outline.code.operands_at(region)[0]), outline.divider(region));
        if let Some(truth) = self.truth(condition) {
            return self.only_arm(region, if truth { Some(region) } else { otherwise }.as_slice());
        }
        if self.select_instead(region, condition) {
            return;
        }
        let leaves = |marker: usize| !outline.is_left_from_within(region) && self.own_exit(marker).1.is_none();
        // Where one arm never comes back, the other can follow the branch.
        let (then_leaves, else_leaves) = (leaves(region), otherwise.is_some_and(leaves));
        self.open(region, Op::If, &[condition]);
        if then_leaves || !else_leaves {
            self.conditional_arm(Some(region), condition, true);
        }
        if !then_leaves {
            self.stream.statement(Op::Else, &[]);
            self.conditional_arm(otherwise, condition, false);
        }
        if !then_leaves && !else_leaves {
            return self.close();
        }
        self.regions.pop();
        self.stream.statement(Op::End, &[]);
        self.assume(condition, !then_leaves);
        let staying = if then_leaves { otherwise } else { Some(region) };
        self.has_progressed |= staying.is_some_and(|marker| !outline.arm(marker).is_empty());
        self.dissolve(region, staying.as_slice());
    }

    fn conditional_arm(&mut self, marker: Option<usize>, condition: Value, truth: bool) {
        let mark = self.known.mark();
        self.assume(condition, truth);
        self.run(marker.map_or(0..0, |marker| self.stream.outline.arm(marker)));
        self.end_arm(mark);
    }

    /// Runs both arms of a short branch and selects among their values, if that is safe.
    #[inline(never)]
    fn select_instead(&mut self, region: usize, condition: Value) -> bool {
        let (outline, code) = (self.stream.outline, self.stream.old);
        let (Some(otherwise), phis) = (outline.divider(region), outline.phis(outline.end(region))) else {
            return false;
        };
        let ((first, Some(if_true)), (second, Some(if_false))) = (self.own_exit(region), self.own_exit(otherwise))
        else {
            return false;
        };
        let is_cheap = !phis.is_empty()
            && first.len() + second.len() + phis.len() <= SPECULATED
            && !code[region].flags.contains(Flags::KEEP)
            && phis.clone().all(|phi| code[phi].ty.is_scalar() || code[phi].ty.is_vector())
            && first.clone().chain(second.clone()).all(|index| can_speculate(code[index].op));
        if is_cheap {
            first.chain(second).for_each(|index| self.instruction(index));
            for (phi, (&if_true, &if_false)) in phis.zip(if_true.iter().zip(if_false)) {
                let operands = [condition, self.stream.value(if_true), self.stream.value(if_false)];
                let value = self.pure(Op::Select, code[phi].ty, &operands);
                self.stream.bind(phi, value);
            }
            self.has_progressed = true;
        }
        is_cheap
    }

    #[inline(never)]
    pub(super) fn switch(&mut self, region: usize) {
        let (outline, code) = (self.stream.outline, self.stream.old);
        let selector = self.stream.value(code.operands_at(region)[0]);
        let cases = std::iter::successors(Some(region + 1), |&case| {
            Some(outline.next(case)).filter(|&next| code[next].op == Op::Case)
        });
        if let Some(taken) = self.taken_cases(selector, cases.clone()) {
            return self.only_arm(region, &taken);
        }
        self.open(region, Op::Switch, &[selector]);
        for case in cases {
            let mark = self.known.mark();
            self.stream.copy(case);
            self.run(outline.arm(case));
            self.end_arm(mark);
        }
        self.close();
    }

    /// The cases that run, one falling through to the next, if that is certain.
    #[inline(never)]
    fn taken_cases(&self, selector: Value, cases: impl Iterator<Item = usize> + Clone) -> Option<SmallVec<[usize; 2]>> {
        let (outline, code, module) = (self.stream.outline, self.stream.old, &*self.stream.module);
        let number = module.integer(selector);
        let with = |wanted| {
            cases.clone().find(|&case| code.operands_at(case).iter().any(|&value| module.integer(value) == wanted))
        };
        let first = with(number).or_else(|| with(None)).filter(|_| number.is_some() || cases.clone().nth(1).is_none());
        let falls = |case: usize| outline.terminator(case).is_some_and(|last| code[last].op == Op::Fallthrough);
        Some(std::iter::successors(Some(first?), |&case| falls(case).then(|| outline.next(case))).collect())
    }

    /// Replaces a region by the arms that certainly run, in a block if something must break from them.
    pub(super) fn only_arm(&mut self, region: usize, markers: &[usize]) {
        let needs_block = self.stream.outline.is_left_from_within(region) && !markers.is_empty();
        self.has_progressed |= !needs_block || self.stream.old[region].op != Op::Block;
        if !needs_block {
            return self.dissolve(region, markers);
        }
        let mark = self.known.mark();
        self.open(region, Op::Block, &[]);
        for &marker in markers {
            let (range, values) = self.own_exit(marker);
            self.run(if values.is_some_and(|values| !values.is_empty()) {
                self.stream.outline.arm(marker)
            } else {
                range
            });
        }
        self.end_arm(mark);
        self.close();
    }

    /// Runs arms of `region` in the arm around it.
    fn dissolve(&mut self, region: usize, markers: &[usize]) {
        for &marker in markers {
            let (range, values) = self.own_exit(marker);
            self.run(range);
            for (phi, &value) in (self.stream.outline.end(region) + 1..).zip(values.unwrap_or_default()) {
                let value = self.stream.value(value);
                self.stream.bind(phi, value);
            }
        }
    }

    /// An arm without the exit that keeps to its region, and that exit's values. They are `None` if it goes elsewhere.
    fn own_exit(&self, marker: usize) -> (Range<usize>, Option<&'a [Value]>) {
        let (outline, code) = (self.stream.outline, self.stream.old);
        let (arm, region) = (outline.arm(marker), Value::local(outline.region_of(marker)));
        match outline.terminator(marker).map(|last| (code[last].op, code.operands_at(last))) {
            None => (arm, Some(&[])),
            Some((Op::Fallthrough, _)) => (arm.start..arm.end - 1, Some(&[])),
            Some((Op::Break, [target, values @ ..])) if *target == region => (arm.start..arm.end - 1, Some(values)),
            Some(_) => (arm, None),
        }
    }

    #[inline(never)]
    pub(super) fn repetition(&mut self, region: usize) {
        let (outline, mark) = (self.stream.outline, self.known.mark());
        self.open_loop(region);
        self.run(outline.arm(region));
        if !self.stream.is_terminated() {
            self.arrive(Op::Continue, region, &[]);
        }
        let innermost = self.regions.last_mut().expect("the loop is open");
        if let (Some(continuing), Some((visible, mark))) = (outline.divider(region), innermost.before_continue) {
            let arrivals = innermost.continuing.take();
            self.known.forget_since(mark);
            self.join(continuing, arrivals, visible);
            self.run(outline.arm(continuing));
        }
        self.known.forget_since(mark);
        self.close();
    }

    #[inline(never)]
    fn open_loop(&mut self, region: usize) {
        let (outline, first_lap) = (self.stream.outline, self.stream.visit(region).1);
        self.open(region, Op::Loop, &first_lap);
        self.epochs.write_all();
        let next_lap = self.next_lap(region);
        for (position, phi) in outline.phis(region).enumerate() {
            self.stream.copy(phi);
            let stays = |next: Value| next == Value::local(phi) || next == outline.code.operands_at(region)[position];
            if next_lap.is_some_and(|next_lap| stays(next_lap[position])) {
                self.stream.bind(phi, first_lap[position]);
                self.has_progressed = true;
            }
        }
        next_lap.into_iter().for_each(|next_lap| self.bound_counter(region, &first_lap, next_lap));
    }

    /// The old values that a loop carries to its next lap, if only one exit does that.
    fn next_lap(&self, region: usize) -> Option<&'a [Value]> {
        let outline = self.stream.outline;
        let last = outline.terminator(outline.divider(region).unwrap_or(region))?;
        let is_alone = outline.divider(region).is_some() || outline.first_continue(region) == Some(last);
        let edge = outline.edges(last).into_iter().find(|edge| is_alone && edge.marker == region)?;
        Some(&outline.code.operands_at(last)[edge.operands])
    }

    fn open(&mut self, old: usize, op: Op, operands: &[Value]) {
        self.stream.span = self.stream.old.span(old);
        let flags = if op == Op::Block { Flags::empty() } else { self.stream.old[old].flags };
        let opener = self.append(op, flags, Type::VOID, operands);
        self.stream.bind(old, opener);
        let (new, mark) = (opener.payload(), self.known.mark());
        self.regions.push(Region { old, new, mark, after: None, continuing: None, before_continue: None });
    }

    fn end_arm(&mut self, mark: usize) {
        if !self.stream.is_terminated() {
            self.arrive(Op::Break, self.regions.last().expect("a region is open").old, &[]);
        }
        self.known.forget_since(mark);
    }

    #[inline(never)]
    fn close(&mut self) {
        let region = self.regions.pop().expect("a region is open");
        self.join(self.stream.outline.end(region.old), region.after, region.new);
    }

    /// Appends `marker` and its phis. Values from before the index `visible` can stand in for those.
    #[inline(never)]
    fn join(&mut self, marker: usize, arrivals: Arrivals, visible: usize) {
        self.stream.copy(marker);
        let Some(arrivals) = arrivals else {
            self.has_progressed |= self.stream.old[marker + 1].op != Op::Unreachable;
            self.stream.statement(Op::Unreachable, &[]);
            return;
        };
        for (phi, only) in self.stream.outline.phis(marker).zip(arrivals) {
            self.stream.copy(phi);
            if only.is_some() && only.as_local().is_none_or(|index| index < visible) {
                self.stream.bind(phi, only);
                self.has_progressed = true;
            }
        }
    }

    pub(super) fn exit(&mut self, index: usize, mut operands: Operands) {
        let (op, old) = (self.stream.old[index].op, self.stream.old.operands_at(index));
        match op {
            Op::Break | Op::Continue => self.arrive(op, old[0].payload(), &operands[1..]),
            Op::BreakIf => {
                let after = self.stream.outline.edges(index)[1].operands.start;
                if self.truth(operands[1]) == Some(false) {
                    operands.truncate(after);
                    operands.remove(1);
                    self.stream.statement(Op::Repeat, &operands);
                    return;
                }
                self.arrive(Op::Break, old[0].payload(), &operands[after..]);
            }
            _ => {}
        }
        self.stream.copy_with(index, &operands);
    }

    /// Notes that an exit from the old region `target` carries `values`.
    fn arrive(&mut self, exit: Op, target: usize, values: &[Value]) {
        let depth = self.regions.iter().rposition(|region| region.old == target).expect("the region is open");
        let here = (self.stream.draft.code.len(), self.known.mark());
        let top_level = self.regions.get(depth + 1).map_or(here, |inner| (inner.new, inner.mark));
        let region = &mut self.regions[depth];
        if exit == Op::Continue {
            region.before_continue.get_or_insert(top_level);
        }
        let slot = if exit == Op::Break { &mut region.after } else { &mut region.continuing };
        let mut met = slot.take().unwrap_or_else(|| values.to_vec());
        for (known, &value) in met.iter_mut().zip(values) {
            if *known != value && !self.is_undefined(value) {
                *known = if self.is_undefined(*known) { value } else { Value::NONE };
            }
        }
        let region = &mut self.regions[depth];
        *(if exit == Op::Break { &mut region.after } else { &mut region.continuing }) = Some(met);
    }
}

/// Whether `op` is cheap, and harmless whatever its operands are.
fn can_speculate(op: Op) -> bool {
    let is_cheap =
        (Op::Copy..=Op::Mul).contains(&op) || (Op::Not..=Op::Xor).contains(&op) || (Op::Equal..=Op::Max).contains(&op);
    op.effect() == Effect::Pure
        && (is_cheap || matches!(op, Op::Scale | Op::Dot))
        && !matches!(op, Op::Index | Op::Convert)
}
