//! Prints statements, branches and exits. A phi is a variable that is declared before its region.

use polyshade_ir::{ConstantKind, Flags, Op, Type, Value};

use super::schedule::{Marks, Role};
use super::{Label, Level, Node, Printer, emit};

/// How deeply statements may nest: in WGSL as Dawn counts, and elsewhere in braces, as clang does.
const NESTING: [usize; 2] = [127, 250];

impl Printer<'_> {
    /// Starts a line.
    #[inline]
    pub fn line(&mut self) {
        const SPACES: &str = "                                                                ";
        if self.sources.is_some() {
            self.mark_line();
        }
        self.out.push_str(&SPACES[..SPACES.len().min(4 * self.indent)]);
    }

    /// Tells the target's compiler where the next line comes from.
    fn mark_line(&mut self) {
        let Some((sources, id)) = self.sources.and_then(|sources| Some((sources, sources.file_of(self.span)?))) else {
            return;
        };
        let (file, line) = (&sources.files[id], sources.files[id].line(self.span.start));
        let before = self.line.replace((id, line));
        emit!(self, "#line ", line);
        if self.syntax.names_files && before.is_none_or(|(before, _)| before != id) {
            // Neither a quote, nor an escape, nor a trigraph for one may get out of the string.
            let name = file.name.replace('\\', "/").replace(|it: char| it.is_control() || matches!(it, '"' | '?'), "_");
            emit!(self, " \"", name, '"');
        }
        emit!(self, '\n');
    }

    /// A whole line.
    pub fn say(&mut self, text: &str) {
        self.line();
        emit!(self, text, '\n');
    }

    /// Prints the statements from `index` up to `end`.
    pub(super) fn arm(&mut self, mut index: usize, end: usize) {
        while index < end {
            index =
                if self.schedule.slots[index].role == Role::Statement { self.statement(index, end) } else { index + 1 };
        }
    }

    /// What `print` appends, one level further in and with a scope of its own.
    pub(super) fn nested(&mut self, print: impl FnOnce(&mut Self)) {
        let (scope, step) = (self.namer.scope(), if self.syntax.is_wgsl { 2 } else { 1 });
        (self.indent, self.nesting) = (self.indent + 1, self.nesting + step);
        let (limit, start) = (NESTING[usize::from(!self.syntax.is_wgsl)], self.out.len());
        if self.nesting <= limit {
            print(self);
        }
        // A statement in the block is one level more.
        if self.nesting + usize::from(self.out.len() > start) > limit {
            self.fail(format!("control flow is nested more deeply than compilers of {} allow", self.syntax.name));
        }
        (self.indent, self.nesting) = (self.indent - 1, self.nesting - step);
        self.namer.release(scope);
    }

    /// Prints the statement at `index` in an arm that stops at `end`, and returns the index after it.
    fn statement(&mut self, index: usize, end: usize) -> usize {
        let it = self.node(index);
        self.locate(index);
        match it.op {
            Op::If => return self.branch(index),
            Op::Switch => return self.switch(it),
            Op::Loop => return self.repetition(index, None),
            Op::Variable if let Some(start) = self.counted_loop(index) => return self.repetition(start, Some(index)),
            Op::Phi if !self.schedule.slots[index].marks.contains(Marks::CHOICE) => {}
            op if op.is_terminator() => self.exit(it, end),
            _ if self.dialect.statement(self, it) => {}
            Op::Demote => self.say(self.syntax.discard),
            Op::Variable if it.operands.is_empty() && self.schedule.slots[index].marks.contains(Marks::DECLARED) => {}
            _ => {
                self.line();
                self.simple(it);
                emit!(self, ";\n");
            }
        }
        index + 1
    }

    pub(super) fn locate(&mut self, index: usize) {
        if self.code.span(index).end != 0 {
            self.span = self.code.span(index);
        }
    }

    /// A declaration, an assignment or a call, without its semicolon.
    pub(super) fn simple(&mut self, it: Node) {
        let slot = self.schedule.slots[it.index];
        match (it.op, it.operands) {
            (Op::Store, &[pointer, value, ..]) => {
                if !self.dialect.target(self, pointer) {
                    self.value(
                        pointer,
                        if slot.marks.contains(Marks::COMPOUND) { Level::Postfix } else { Level::Whole },
                    );
                }
                if slot.marks.contains(Marks::COMPOUND) {
                    self.compound(value)
                } else {
                    emit!(self, " = ", (value, Level::Whole))
                }
            }
            (Op::Variable, operands) => {
                let is_defined = |value: &Value| {
                    value.is_some()
                        && value
                            .as_constant()
                            .is_none_or(|it| self.module.constants.kind(it) != ConstantKind::Undefined)
                };
                let initializer = operands.first().copied().filter(is_defined);
                match initializer.or(operands.first().copied().filter(|_| slot.marks.contains(Marks::DECLARED))) {
                    Some(value) => {
                        self.define(it.index, "var ");
                        self.value(value, Level::Whole);
                    }
                    // HLSL's compilers refuse to store what they can prove undefined.
                    None if self.syntax.refuses_undefined && !self.starts_defined(it.index) => {
                        self.define(it.index, "var ");
                        self.zero(self.held_type(it.index), Level::Whole);
                    }
                    None => self.declare_result(it.index),
                }
            }
            _ => {
                if self.is_wanted(it.index) {
                    self.define(it.index, "let ");
                }
                self.expression(it.index, Level::Whole);
            }
        }
    }

    /// Whether the first write to the variable at `index` fills it. An array is trusted, as zeroing one takes time.
    fn starts_defined(&self, index: usize) -> bool {
        let write = self.schedule.slots[index].link as usize;
        let is_array = matches!(self.module.types.kind(self.held_type(index)), polyshade_ir::TypeKind::Array(..));
        write != 0 && (is_array || self.code.operands_at(write).contains(&Value::local(index)))
    }

    /// Whether the instruction at `index` has a result that needs a variable.
    pub fn is_wanted(&self, index: usize) -> bool {
        self.code[index].ty != Type::VOID
            && (self.schedule.slots[index].last_use != 0 || self.code.name(index).is_some())
    }

    /// The type of the variable that holds the result at `index`.
    fn held_type(&self, index: usize) -> Type {
        let it = &self.code[index];
        self.module.types.as_pointer(it.ty).filter(|_| it.op == Op::Variable).map_or(it.ty, |pointer| pointer.pointee)
    }

    /// Everything up to the value in the definition of the result at `index`. WGSL starts it with `keyword`.
    pub fn define(&mut self, index: usize, keyword: &str) {
        if self.schedule.slots[index].marks.contains(Marks::DECLARED) {
            emit!(self, self.labels[index]);
        } else if self.syntax.is_wgsl {
            emit!(self, keyword, self.label(index));
        } else {
            self.declare_result(index);
        }
        emit!(self, " = ");
    }

    fn declare_result(&mut self, index: usize) {
        let (ty, label) = (self.held_type(index), self.label(index));
        if self.is_handle(ty) || self.module.types.as_pointer(self.plain(ty)).is_some() {
            self.lacks("variable that holds a pointer or a texture");
        }
        let is_precise = self.code[index].flags.contains(Flags::PRECISE) && ty.scalar().is_some_and(|it| it.is_float());
        emit!(
            self,
            self.syntax.is_wgsl.then_some("var "),
            (is_precise && self.dialect.has_precise(self)).then_some("precise ")
        );
        self.dialect.declarator(self, ty, label);
    }

    /// Declares, on a line of its own, a variable for the result at `index`, unless there is one. Returns its label.
    pub fn variable_for(&mut self, index: usize) -> Label {
        if !self.schedule.slots[index].marks.contains(Marks::DECLARED) {
            self.line();
            self.declare_result(index);
            emit!(self, ";\n");
            self.schedule.slots[index].marks |= Marks::DECLARED;
        }
        self.labels[index]
    }

    /// The indices of the phis after `marker`.
    pub(super) fn phis(&self, marker: usize) -> std::ops::Range<usize> {
        let count = self.code.instructions()[marker + 1..].iter().take_while(|next| next.op == Op::Phi).count();
        marker + 1..marker + 1 + count
    }

    pub(super) fn declare_phis(&mut self, marker: usize) {
        self.phis(marker).for_each(|phi| _ = self.variable_for(phi));
    }

    /// Whether the arm from `start` up to `end` prints nothing.
    pub(super) fn is_empty(&self, start: usize, end: usize, region: usize) -> bool {
        let first = self.schedule.next_statement(start);
        first == end || self.code[first].op == Op::Break && self.code.operands_at(first) == [Value::local(region)]
    }

    fn branch(&mut self, first: usize) -> usize {
        let (mut index, nesting) = (first, self.nesting);
        self.declare_phis(self.schedule.slots[first].end as usize);
        self.line();
        loop {
            let slot = self.schedule.slots[index];
            let (divider, end) = (slot.link as usize, slot.end as usize);
            let has_else = divider != end && !self.is_empty(divider + 1, end, index);
            let next = Some(divider + 1).filter(|_| has_else).and_then(|start| self.lone_branch(start, end, index));
            let is_negated = has_else && next.is_none() && self.is_empty(index + 1, divider, index);
            self.dialect.hint(self, self.node(index));
            self.open_test("if", self.code.operands_at(index)[0], is_negated);
            self.nested(|p| if is_negated { p.arm(divider + 1, end) } else { p.arm(index + 1, divider) });
            self.line();
            if !has_else || is_negated {
                break;
            }
            let Some(next) = next else {
                emit!(self, "} else {\n");
                self.nested(|p| p.arm(divider + 1, end));
                self.line();
                break;
            };
            emit!(self, "} else ");
            (index, self.nesting) = (next, self.nesting + usize::from(self.syntax.is_wgsl));
            self.locate(index);
        }
        emit!(self, "}\n");
        self.nesting = nesting;
        self.schedule.slots[first].end as usize + 1
    }

    /// The `If` that is all there is in the arm from `start` up to `end`, so that it can follow `else`.
    fn lone_branch(&self, start: usize, end: usize, region: usize) -> Option<usize> {
        let first = self.schedule.next_statement(start);
        let after = self.schedule.slots[first].end as usize + 1;
        let is_plain = self.code[first].op == Op::If && self.code[first].flags.is_empty();
        (is_plain && self.code[after].op != Op::Phi && self.is_empty(after, end, region)).then_some(first)
    }

    /// `keyword`, a condition and the brace after it.
    pub(super) fn open_test(&mut self, keyword: &str, condition: Value, is_negated: bool) {
        emit!(self, keyword, if self.syntax.is_wgsl { " " } else { " (" });
        self.condition(condition, is_negated, Level::Whole);
        emit!(self, if self.syntax.is_wgsl { " {\n" } else { ") {\n" });
    }

    fn switch(&mut self, it: Node) -> usize {
        let (end, mut case) = (self.schedule.slots[it.index].end as usize, it.index + 1);
        self.declare_phis(end);
        self.line();
        if self.syntax.avoids_lone_case && self.schedule.slots[case].link as usize == end {
            // The selector may hold a call. It cannot stand alone, as `int(x);` would declare `x`.
            if self.inline(it.operands[0]).is_some() {
                let (ty, unused) = (self.type_of(it.operands[0]), self.namer.temporary());
                emit!(self, ty, ' ', unused, " = ", (it.operands[0], Level::Whole), ";\n");
                self.line();
            }
            emit!(self, "do {\n");
            self.nested(|p| p.arm(case + 1, end));
            self.say("} while (false);");
            return end + 1;
        }
        self.dialect.hint(self, it);
        let scalar = self.type_of(it.operands[0]).scalar().unwrap_or(polyshade_ir::Scalar::I32);
        let wide = if scalar.bytes() >= 4 {
            scalar
        } else if scalar.is_signed() {
            polyshade_ir::Scalar::I32
        } else {
            polyshade_ir::Scalar::U32
        };
        if scalar.bytes() > 4 && !self.syntax.has_wide_switch {
            self.lacks("switch on 64 bits");
        }
        emit!(self, "switch (");
        self.converted(it.operands[0], wide);
        emit!(self, ") {\n");
        (self.indent, self.nesting) = (self.indent + 1, self.nesting + 1);
        while case != end {
            let next = self.schedule.slots[case].link as usize;
            self.case_labels(self.code.operands_at(case), wide);
            self.nested(|p| {
                p.arm(case + 1, next);
                let is_left = matches!(p.code[next - 1].op, Op::Return | Op::Continue | Op::Fallthrough);
                if !self.syntax.is_wgsl && !is_left {
                    p.say("break;");
                }
            });
            self.say("}");
            case = next;
        }
        (self.indent, self.nesting) = (self.indent - 1, self.nesting - 1);
        self.say("}");
        end + 1
    }

    fn case_labels(&mut self, values: &[Value], scalar: polyshade_ir::Scalar) {
        self.line();
        if self.syntax.is_wgsl {
            emit!(self, (values != [Value::NONE]).then_some("case "));
            self.list(values, |p, &value| if value.is_some() { emit!(p, value) } else { emit!(p, "default") });
            return emit!(self, ": {\n");
        }
        for &value in values {
            if value.is_some() {
                emit!(self, "case ");
                self.converted(value, scalar);
            } else {
                emit!(self, "default");
            }
            emit!(self, ": ");
        }
        emit!(self, "{\n");
    }

    /// Prints a terminator in an arm that stops at `end`.
    fn exit(&mut self, it: Node, end: usize) {
        let is_last = it.index + 1 == self.code.len();
        match (it.op, it.operands) {
            (Op::Return, &[value]) => {
                self.line();
                emit!(self, "return ", (value, Level::Whole), ";\n");
            }
            (Op::Terminate, _) => {
                self.say(self.syntax.discard);
                if !self.syntax.discard_terminates || is_last {
                    self.leave(is_last);
                }
            }
            (Op::Return, _) => self.leave(is_last),
            (Op::Unreachable, _) if is_last => self.leave(true),
            (Op::Unreachable | Op::Fallthrough, _) => {}
            (Op::Break, &[region, ref values @ ..]) => {
                let target = region.payload();
                let after = self.schedule.slots[target].end as usize;
                self.assign(self.phis(after).zip(values.iter().copied()));
                let ends_case = self.code[target].op == Op::Switch && (end == after || self.code[end].op == Op::Case);
                if self.code[target].op != Op::If && !ends_case {
                    self.say("break;");
                }
            }
            (Op::Continue | Op::Repeat | Op::BreakIf, _) => self.next_lap(it, end),
            _ => self.lacks("instruction for this, which only SPIR-V has"),
        }
    }

    /// Returns, with the outputs or any value.
    fn leave(&mut self, is_last: bool) {
        if self.outputs.is_none() && self.result == Type::VOID {
            return if is_last {
            } else {
                self.say("return;")
            };
        }
        self.line();
        emit!(self, "return ");
        match self.outputs {
            Some(outputs) => emit!(self, outputs),
            None => self.zero(self.result, Level::Whole),
        }
        emit!(self, ";\n");
    }

    /// Gives each phi its value. No value may read a phi that comes before it.
    pub(super) fn assign(&mut self, values: impl Iterator<Item = (usize, Value)>) {
        for (phi, value) in values.filter(|&(phi, value)| value != Value::local(phi)) {
            if value.as_constant().is_none_or(|it| self.module.constants.kind(it) != ConstantKind::Undefined) {
                self.line();
                emit!(self, self.labels[phi], " = ", (value, Level::Whole), ";\n");
            }
        }
    }
}
