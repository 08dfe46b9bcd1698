//! Prints loops: as `for` or `while` where their shape allows, and otherwise in the way that the language has.

use polyshade_ir::{Op, Type, Value};
use smallvec::SmallVec;

use super::schedule::{Marks, Role};
use super::{Label, Level, Node, Printer, emit};

/// The test with which a loop starts.
#[derive(Clone, Copy)]
struct Test {
    condition: Value,
    /// Whether the loop ends where the condition holds.
    is_negated: bool,
    /// The index after it.
    body: usize,
}

impl Printer<'_> {
    /// The loop that directly follows the variable at `index`, if that can be declared in its `for`.
    pub(super) fn counted_loop(&self, index: usize) -> Option<usize> {
        let start = self.schedule.next_statement(index + 1);
        let (variable, region) = (self.schedule.slots[index], self.schedule.slots[start]);
        let is_counted = self.code[start].op == Op::Loop
            && self.code.operands_at(start).is_empty()
            && self.code.operands_at(index).len() == 1
            && !variable.marks.contains(Marks::DECLARED)
            && (region.link..region.end).contains(&variable.last_use)
            && self.updates(start).is_some_and(|updates| !updates.is_empty());
        is_counted.then_some(start)
    }

    fn test(&self, start: usize) -> Option<Test> {
        let index = self.schedule.next_statement(self.phis(start).end);
        let slot = self.schedule.slots[index];
        let (divider, end) = (slot.link as usize, slot.end as usize);
        if self.code[index].op != Op::If || self.code[end + 1].op == Op::Phi {
            return None;
        }
        let only_leaves = |first| {
            let exit = self.schedule.next_statement(first);
            self.code[exit].op == Op::Break && self.code.operands_at(exit) == [Value::local(start)]
        };
        let is_negated = only_leaves(index + 1);
        let is_test = match is_negated {
            true => divider == end || self.is_empty(divider + 1, end, index),
            false => divider != end && self.is_empty(index + 1, divider, index) && only_leaves(divider + 1),
        };
        is_test.then_some(Test { condition: self.code.operands_at(index)[0], is_negated, body: end + 1 })
    }

    /// The results at the top level of a loop's body that its continuing arm uses.
    fn carried(&self, start: usize) -> impl Iterator<Item = usize> {
        let (slots, divider) = (&self.schedule.slots, self.schedule.slots[start].link as usize);
        let after = |&index: &usize| {
            Some(if self.code[index].op.opens_region() { slots[index].end as usize } else { index } + 1)
        };
        let top_level =
            std::iter::successors(Some(self.phis(start).end), after).take_while(move |&index| index < divider);
        top_level.filter(move |&index| slots[index].role == Role::Statement && slots[index].last_use as usize > divider)
    }

    /// The statements of the continuing arm, if they fit in the head of a `for`.
    fn updates(&self, start: usize) -> Option<SmallVec<[usize; 2]>> {
        let (divider, end) = (self.schedule.slots[start].link as usize, self.schedule.slots[start].end as usize);
        let mut updates = SmallVec::new();
        for index in (self.phis(divider).end..end).filter(|&index| self.schedule.slots[index].role == Role::Statement) {
            match (self.code[index].op, self.code.operands_at(index)) {
                (Op::Repeat, [_]) => {}
                (Op::Repeat, [_, _]) => updates.push(index),
                (Op::Store, [pointer, ..]) if self.inline(*pointer).is_none_or(|(op, _)| op != Op::View) => {
                    updates.push(index)
                }
                (Op::Call, _) if self.code[index].ty == Type::VOID => updates.push(index),
                _ => return None,
            }
        }
        let fits =
            updates.is_empty() || (updates.len() == 1 || !self.syntax.is_wgsl) && self.carried(start).next().is_none();
        fits.then_some(updates)
    }

    /// Prints the loop at `start` with its `counter`, and returns the index after it.
    pub(super) fn repetition(&mut self, start: usize, counter: Option<usize>) -> usize {
        let slot = self.schedule.slots[start];
        let (divider, end) = (slot.link as usize, slot.end as usize);
        self.declare_phis(end);
        self.declare_phis(divider);
        let scope = self.namer.scope();
        for (phi, &value) in self.phis(start).zip(self.code.operands_at(start)) {
            self.line();
            self.define(phi, "var ");
            emit!(self, (value, Level::Whole), ";\n");
        }
        let updates = self.updates(start);
        if updates.is_none() && !self.syntax.is_wgsl && slot.marks.contains(Marks::CONTINUED) {
            self.rotated(start);
            return end + 1;
        }
        let has_continuing = updates.is_none() && self.syntax.is_wgsl;
        let test = self.test(start).filter(|_| !has_continuing);
        self.locate(start);
        self.line();
        self.dialect.hint(self, self.node(start));
        self.head(start, counter, test, updates.as_deref().unwrap_or_default());
        self.nested(|p| {
            if self.syntax.is_wgsl && !slot.marks.contains(Marks::BROKEN) {
                // WGSL refuses a loop that it can prove endless.
                p.say("if false { break; }");
            }
            p.arm(test.map_or(start + 1, |test| test.body), divider);
            if has_continuing {
                p.say("continuing {");
                p.nested(|p| p.arm(divider + 1, end));
                p.say("}");
            } else if updates.is_none() {
                p.arm(divider + 1, end);
            }
        });
        self.say("}");
        if counter.is_some() {
            self.namer.release(scope);
        }
        end + 1
    }

    fn head(&mut self, start: usize, counter: Option<usize>, test: Option<Test>, updates: &[usize]) {
        match (test, updates) {
            (Some(test), []) => return self.open_test("while", test.condition, test.is_negated),
            (None, []) => return emit!(self, if self.syntax.is_wgsl { "loop {\n" } else { "while (true) {\n" }),
            _ => emit!(self, "for ("),
        }
        counter.into_iter().for_each(|counter| self.simple(self.node(counter)));
        emit!(self, "; ");
        test.into_iter().for_each(|test| self.condition(test.condition, test.is_negated, Level::Whole));
        emit!(self, "; ");
        self.list(updates, |p, &index| match p.node(index) {
            Node { op: Op::Repeat, operands, .. } => emit!(p, p.labels[start + 1], " = ", operands[1]),
            it => p.simple(it),
        });
        emit!(self, ") {\n");
    }

    /// A loop whose continuing arm comes first, where each `continue` finds it, and is skipped on the first lap.
    fn rotated(&mut self, start: usize) {
        let (divider, end) = (self.schedule.slots[start].link as usize, self.schedule.slots[start].end as usize);
        self.carried(start).collect::<Vec<_>>().into_iter().for_each(|index| _ = self.variable_for(index));
        let flag = self.namer.fresh_local("has_begun");
        self.line();
        emit!(self, "bool ", flag, " = false;\n");
        self.line();
        self.dialect.hint(self, self.node(start));
        emit!(self, "while (true) {\n");
        self.nested(|p| {
            p.line();
            emit!(p, "if (", flag, ") {\n");
            p.nested(|p| p.arm(divider + 1, end));
            p.say("}");
            p.line();
            emit!(p, flag, " = true;\n");
            p.arm(start + 1, divider);
        });
        self.say("}");
    }

    /// Prints `Continue`, `Repeat` or `BreakIf` in an arm that stops at `end`.
    pub(super) fn next_lap(&mut self, it: Node, end: usize) {
        let start = it.operands[0].payload();
        let (divider, after) = (self.schedule.slots[start].link as usize, self.schedule.slots[start].end as usize);
        let marker = if it.op == Op::Continue && divider != after { divider } else { start };
        let condition = if it.op == Op::BreakIf { it.operands[1] } else { Value::NONE };
        let (next, results) = it.operands[1 + usize::from(condition.is_some())..].split_at(self.phis(marker).len());
        self.assign(self.phis(after).zip(results.iter().copied()));

        // The phis change all at once, so what may read one is saved first.
        let reads_phis =
            |p: &Self, value: Value| p.inline(value).is_some() || p.phis(marker).contains(&value.payload());
        let mut saved = SmallVec::<[Option<Label>; 4]>::new();
        let is_tangled = next.len() + usize::from(condition.is_some()) > 1;
        for (position, &value) in next.iter().chain([&condition]).enumerate() {
            let is_same = value == Value::local(marker + 1 + position);
            let is_saved =
                is_tangled && position > 0 && value.as_local().is_some() && !is_same && reads_phis(self, value);
            saved.push(is_saved.then(|| self.save(value)));
        }
        for ((phi, &value), &saved) in self.phis(marker).zip(next).zip(&saved) {
            match saved {
                Some(label) => {
                    self.line();
                    emit!(self, self.labels[phi], " = ", label, ";\n");
                }
                None => self.assign([(phi, value)].into_iter()),
            }
        }
        if condition.is_some() {
            self.line();
            emit!(self, if self.syntax.is_wgsl { "break if " } else { "if (" });
            match saved[next.len()] {
                Some(label) => emit!(self, label),
                None => self.value(condition, Level::Whole),
            }
            emit!(self, if self.syntax.is_wgsl { ";\n" } else { ") { break; }\n" });
        } else if it.op == Op::Continue && end != divider {
            self.say("continue;");
        }
    }

    fn save(&mut self, value: Value) -> Label {
        let label = self.namer.temporary();
        self.line();
        if self.syntax.is_wgsl {
            emit!(self, "let ", label)
        } else {
            self.dialect.declarator(self, self.type_of(value), label)
        }
        emit!(self, " = ", (value, Level::Whole), ";\n");
        label
    }
}
