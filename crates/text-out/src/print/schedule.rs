//! Decides which results are written where they are used, and which get a temporary.
//!
//! One walk goes backward, so it meets all uses of a result before the result. By then it knows the statement in
//! which the result would be evaluated, and whether anything that it must not pass lies between.

use polyshade_base::{Arena, Handle, Order};
use polyshade_ir::{Code, Effect, Flags, FunctionId, GlobalId, Module, Op, Space, Type, Value, ValueKind};
use polyshade_passes::handles::is_handle;
use polyshade_passes::root_of;

use super::choices::{self, Choice};
use super::{Dialect, FunctionState, Syntax};

/// Levels of one expression, beyond which a temporary keeps it readable and within every compiler's limit.
const DEPTH: u8 = 32;

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub(super) enum Role {
    #[default]
    Dead,
    /// It is written at each use.
    Inline,
    /// It is written in its own place.
    Statement,
}

bitflags::bitflags! {
    #[derive(Clone, Copy, Default)]
    pub(super) struct Marks: u8 {
        /// It may be used where a condition decides whether it is evaluated.
        const GUARDED = 1;
        /// It lies in a region that is an expression.
        const IN_CHOICE = 1 << 1;
        /// A phi that is such an expression.
        const CHOICE = 1 << 2;
        /// A store that is written as `a += b`.
        const COMPOUND = 1 << 3;
        /// A loop that needs `continue`.
        const CONTINUED = 1 << 4;
        /// A region that is broken from.
        const BROKEN = 1 << 5;
        /// It is declared already, so its statement only assigns.
        const DECLARED = 1 << 6;
    }
}

#[derive(Clone, Copy, Default)]
pub(super) struct Slot {
    pub role: Role,
    pub marks: Marks,
    uses: u8,
    depth: u8,
    user: u32,
    /// The last statement that mentions it.
    pub last_use: u32,
    /// For a marker that opens or divides, the next marker of its region. For a choice, its `If`. For a variable,
    /// while the walk lasts, the next write to it, or zero.
    pub link: u32,
    /// For a marker that opens, the `End`.
    pub end: u32,
}

#[derive(Default)]
pub(super) struct Schedule {
    pub slots: Vec<Slot>,
    /// The globals that the printed code mentions, in order.
    pub globals: Vec<GlobalId>,
    /// Those that dead code does, each maybe more than once.
    pub dead_globals: Vec<GlobalId>,
    /// Whether each global is in `globals`.
    is_mentioned: Vec<bool>,
    pub callees: Vec<FunctionId>,
    /// The `End` and the next marker of each region around the walk.
    open: Vec<(u32, u32)>,
}

/// The nearest instruction of each kind after the walk's position.
struct Next {
    marker: u32,
    loop_start: u32,
    write: u32,
    /// A write to anything but a local variable.
    outer_write: u32,
    read: u32,
    outer_read: u32,
}

struct Walk<'a> {
    module: &'a Module,
    code: &'a Code,
    dialect: &'a dyn Dialect,
    syntax: &'static Syntax,
    functions: &'a Arena<FunctionId, Option<FunctionState>>,
    schedule: &'a mut Schedule,
    next: Next,
    /// What a call of this function does.
    effect: Effect,
}

impl Schedule {
    /// Schedules `code`, and returns the effect of calling it.
    pub fn plan(
        &mut self,
        module: &Module,
        code: &Code,
        dialect: &dyn Dialect,
        functions: &Arena<FunctionId, Option<FunctionState>>,
    ) -> Effect {
        self.slots.clear();
        self.slots.resize(code.len(), Slot::default());
        self.is_mentioned.resize(module.globals.len(), false);
        self.globals.drain(..).for_each(|global| self.is_mentioned[global.index()] = false);
        self.dead_globals.clear();
        self.callees.clear();
        let end = u32::MAX;
        let next = Next { marker: end, loop_start: end, write: end, outer_write: end, read: end, outer_read: end };
        let mut walk = Walk {
            module,
            code,
            dialect,
            syntax: dialect.syntax(),
            functions,
            schedule: self,
            next,
            effect: Effect::Reads,
        };
        let mut names = code.names().iter().rev().peekable();
        for index in (0..code.len()).rev() {
            walk.visit(index, names.next_if(|&&(named, _)| named as usize == index).is_some());
        }
        let effect = walk.effect;
        self.globals.order();
        effect
    }

    pub fn mentions(&self, global: GlobalId) -> bool {
        self.is_mentioned[global.index()]
    }

    /// The first instruction from `index` on that is written in its own place.
    #[inline]
    pub fn next_statement(&self, index: usize) -> usize {
        index + self.slots[index..].iter().position(|slot| slot.role == Role::Statement).unwrap_or(0)
    }

    pub fn choice(&self, module: &Module, code: &Code, phi: usize) -> Choice {
        let opener = self.slots[phi].link as usize;
        Choice::of(module, code, opener, self.slots[opener].link as usize, phi)
    }
}

impl Walk<'_> {
    #[inline]
    fn visit(&mut self, index: usize, is_named: bool) {
        let (instruction, slot) = (&self.code[index], self.schedule.slots[index]);
        let (op, operands) = (instruction.op, self.code.operands(instruction));
        let effect = self.effect_of(index);
        if matches!(effect, Effect::Structure | Effect::Terminates) {
            return self.control(index, is_named);
        }
        let is_place = !instruction.ty.is_numeric() && self.is_place(op, instruction.ty);
        let is_kept =
            effect == Effect::Writes && op != Op::Variable || op == Op::Call && !slot.marks.contains(Marks::IN_CHOICE);
        let is_named = is_named && !is_place && !(op == Op::Load && self.is_input(operands[0]));
        let role = match slot.uses {
            0 if !is_kept && !is_named => Role::Dead,
            _ if is_place || slot.marks.contains(Marks::IN_CHOICE) => Role::Inline,
            0 => Role::Statement,
            _ if !is_named && self.can_inline(index, effect, slot) => Role::Inline,
            _ => Role::Statement,
        };
        self.schedule.slots[index].role = role;
        if role == Role::Dead {
            return self.schedule.dead_globals.extend(operands.iter().filter_map(|operand| operand.as_global()));
        }
        if op == Op::Load && role == Role::Inline && self.is_compound(index, slot) {
            self.schedule.slots[index].role = Role::Dead;
        } else {
            let is_guarding = op == Op::Select || matches!(op, Op::And | Op::Or) && instruction.ty == Type::BOOL;
            self.note_uses(index, operands, effect != Effect::Writes, if is_guarding { 1 } else { usize::MAX });
        }
        if effect != Effect::Pure {
            self.note_effect(index, effect);
        }
    }

    /// Whether the result is a pointer or a handle, which no language can keep in every variable.
    fn is_place(&self, op: Op, ty: Type) -> bool {
        let is_pointer = self.module.types.as_pointer(ty).is_some_and(|pointer| pointer.space != Space::Physical);
        op != Op::Variable && op != Op::Call && (is_pointer || is_handle(self.module, ty))
    }

    fn is_input(&self, pointer: Value) -> bool {
        pointer.as_global().is_some_and(|global| self.module.pointer_of(global).space == Space::Input)
    }

    #[inline(always)]
    fn effect_of(&self, index: usize) -> Effect {
        let (instruction, first) = (&self.code[index], || self.code.operands_at(index)[0]);
        match instruction.op {
            Op::Call => {
                self.functions[FunctionId::new(first().payload())].as_ref().map_or(Effect::Writes, |it| it.effect)
            }
            Op::Load if instruction.flags.contains(Flags::VOLATILE) => Effect::Writes,
            Op::Load => {
                match self.module.types.as_pointer(self.module.type_of(self.code, first())).map(|it| it.space) {
                    Some(Space::Uniform | Space::Immediate | Space::Input | Space::Handle) => Effect::Pure,
                    _ => Effect::Reads,
                }
            }
            op => op.effect(),
        }
    }

    /// The index of the local variable that `pointer` leads into.
    #[inline(always)]
    fn variable_of(&self, pointer: Value) -> Option<usize> {
        root_of(self.code, pointer).as_local().filter(|&root| self.code[root].op == Op::Variable)
    }

    #[inline]
    fn can_inline(&self, index: usize, effect: Effect, slot: Slot) -> bool {
        let (instruction, operands, next) = (&self.code[index], self.code.operands_at(index), &self.next);
        let is_near = slot.uses == 1 && slot.last_use <= next.marker && slot.depth < DEPTH;
        match instruction.op {
            Op::Load if effect != Effect::Writes => {
                let write = match (effect, self.variable_of(operands[0])) {
                    (Effect::Pure, _) => u32::MAX,
                    (_, Some(variable)) => self.schedule.slots[variable].link.wrapping_sub(1).saturating_add(1),
                    _ => next.outer_write,
                };
                let stays_out_of_loops = effect == Effect::Pure || slot.last_use <= next.loop_start;
                slot.last_use <= write && (is_near || stays_out_of_loops && self.is_cheap(operands[0]))
            }
            // WGSL would make it a constant again.
            Op::Copy if self.syntax.is_wgsl && operands[0].as_local().is_none() => false,
            op if op == Op::Variable
                || !is_near
                || self.dialect.is_statement(op)
                || self.is_last_precise(index, slot) =>
            {
                false
            }
            _ if effect == Effect::Pure => true,
            _ if effect != Effect::Reads && slot.marks.contains(Marks::GUARDED) || slot.last_use > next.write => false,
            op if effect == Effect::Writes => {
                let passes_variables = op != Op::Call || operands.iter().any(|&it| self.variable_of(it).is_some());
                op != Op::Load && slot.last_use < if passes_variables { next.read } else { next.outer_read }
            }
            _ => true,
        }
    }

    /// Whether it needs a `precise` variable, since it is precise and its user is not.
    #[inline]
    fn is_last_precise(&self, index: usize, slot: Slot) -> bool {
        let is_precise =
            |index: usize| self.code[index].flags.contains(Flags::PRECISE) && self.code[index].ty.is_numeric();
        self.syntax.has_precise && is_precise(index) && !is_precise(slot.user as usize)
    }

    /// Whether `pointer` is no longer to read than a temporary, and only this invocation writes there.
    fn is_cheap(&self, pointer: Value) -> bool {
        let base = match self.code.definition(pointer) {
            Some((step, &[base, index])) if step.op == Op::Access && index.as_constant().is_some() => base,
            _ => pointer,
        };
        let is_whole = self.code.definition(base).is_none_or(|(it, _)| matches!(it.op, Op::Variable | Op::Parameter));
        let space = self.module.types.as_pointer(self.module.type_of(self.code, base)).map(|it| it.space);
        is_whole && matches!(space, Some(Space::Function | Space::Private | Space::Input | Space::Uniform))
    }

    /// Whether the load at `index` is the left side of `a += b`. If so, marks the store.
    fn is_compound(&mut self, index: usize, slot: Slot) -> bool {
        let (operation, pointer) = (slot.user as usize, self.code.operands_at(index)[0]);
        let (op, ty, store) =
            (self.code[operation].op, self.code[operation].ty, self.schedule.slots[operation].user as usize);
        let is_compound =
            slot.uses == 1
                && self.schedule.slots[operation].role == Role::Inline
                && self.code[store].op == Op::Store
                && self.code.operands_at(store)[..2] == [pointer, Value::local(operation)]
                && self.code.operands_at(operation).first() == Some(&Value::local(index))
                && super::expressions::assigns(op, ty)
                && self.dialect.has_operator(op, ty)
                && self.code.definition(pointer).is_none_or(|(step, _)| step.op != Op::View)
                && self.module.types.as_pointer(self.module.type_of(self.code, pointer)).is_some_and(|target| {
                    target.space != Space::Physical && target.layout == polyshade_ir::Layout::NONE
                });
        if is_compound {
            self.schedule.slots[store].marks |= Marks::COMPOUND;
        }
        is_compound
    }

    /// Counts the uses of `operands`. They `move` with the instruction if that is inline, and those from
    /// `first_guarded` on may not be evaluated.
    #[inline(always)]
    fn note_uses(&mut self, index: usize, operands: &[Value], moves: bool, first_guarded: usize) {
        let own = self.schedule.slots[index];
        let is_inline = own.role == Role::Inline;
        let statement = if is_inline && moves { own.last_use } else { index as u32 };
        let times = if self.dialect.repeats_operands(self.code[index].op) {
            2
        } else if is_inline {
            own.uses
        } else {
            1
        };
        let (depth, marks) =
            if is_inline { (own.depth.saturating_add(1), own.marks & Marks::GUARDED) } else { (1, Marks::empty()) };
        for (position, &operand) in operands.iter().enumerate() {
            match operand.kind() {
                ValueKind::Local(earlier) => {
                    let slot = &mut self.schedule.slots[earlier];
                    (slot.uses, slot.user) = (slot.uses.saturating_add(times), index as u32);
                    (slot.depth, slot.last_use) = (slot.depth.max(depth), slot.last_use.max(statement));
                    slot.marks |= if position >= first_guarded { Marks::GUARDED } else { marks };
                }
                ValueKind::Global(global) if !self.schedule.mentions(global) => {
                    self.schedule.is_mentioned[global.index()] = true;
                    self.schedule.globals.push(global);
                }
                ValueKind::Function(callee) => self.schedule.callees.push(callee),
                _ => {}
            }
        }
    }

    #[inline]
    fn note_effect(&mut self, index: usize, effect: Effect) {
        let (op, operands, at) = (self.code[index].op, self.code.operands_at(index), index as u32);
        let variable = if matches!(op, Op::Load | Op::Store) { self.variable_of(operands[0]) } else { None };
        match (effect, variable) {
            _ if op == Op::Variable => {}
            (Effect::Writes, Some(variable)) => (self.schedule.slots[variable].link, self.next.write) = (at, at),
            (Effect::Writes, None) => {
                (self.next.write, self.next.outer_write, self.effect) = (at, at, Effect::Writes);
                for &operand in operands.iter().filter(|_| op != Op::Store) {
                    self.variable_of(operand).into_iter().for_each(|passed| self.schedule.slots[passed].link = at);
                }
            }
            (_, Some(_)) => self.next.read = at,
            _ => {
                (self.next.read, self.next.outer_read) = (at, at);
                if effect == Effect::Convergent && self.effect != Effect::Writes {
                    self.effect = effect;
                }
            }
        }
    }

    fn control(&mut self, index: usize, is_named: bool) {
        let (op, mut operands, at) = (self.code[index].op, self.code.operands_at(index), index as u32);
        let Schedule { slots, open, .. } = &mut *self.schedule;
        match op {
            Op::Phi => return self.phi(index, is_named),
            Op::End => open.push((at, at)),
            Op::Else | Op::Continuing | Op::Case => {
                open.last_mut().into_iter().for_each(|(_, next)| slots[index].link = std::mem::replace(next, at));
            }
            Op::If | Op::Loop | Op::Switch => (slots[index].end, slots[index].link) = open.pop().unwrap_or_default(),
            _ => {}
        }
        if slots[index].marks.contains(Marks::IN_CHOICE) {
            return;
        }
        slots[index].role = Role::Statement;
        match op {
            Op::Loop => {
                let Slot { user: first_continue, link: end_of_body, .. } = slots[index];
                slots[index].marks.set(Marks::CONTINUED, first_continue != 0 && first_continue + 1 != end_of_body);
                self.next.loop_start = at;
            }
            Op::Terminate => self.effect = Effect::Writes,
            Op::Break | Op::Continue | Op::Repeat | Op::BreakIf => {
                let region = operands[0].payload();
                operands = &operands[1..];
                match op {
                    Op::Break | Op::BreakIf => slots[region].marks |= Marks::BROKEN,
                    // Backward, so the first `Continue` is the last to get here.
                    Op::Continue => slots[region].user = at,
                    _ => {}
                }
            }
            _ => {}
        }
        self.next.marker = at;
        self.note_uses(index, operands, false, usize::MAX);
    }

    fn phi(&mut self, index: usize, is_named: bool) {
        let slot = self.schedule.slots[index];
        let is_expression = |inner: usize| {
            let instruction = &self.code[inner];
            let needs_statement = instruction.flags.contains(Flags::PRECISE)
                || self.dialect.is_statement(instruction.op)
                || self.dialect.repeats_operands(instruction.op)
                || (instruction.op == Op::Copy && self.syntax.is_wgsl);
            matches!(self.effect_of(inner), Effect::Pure | Effect::Reads) && !needs_statement
        };
        let found = choices::find(self.module, self.code, index, !self.syntax.is_wgsl, is_expression);
        let Some((opener, divider)) = found else {
            self.schedule.slots[index].role = Role::Statement;
            return;
        };
        let is_near = slot.uses == 1 && slot.last_use <= self.next.marker.min(self.next.write) && slot.depth < DEPTH;
        let role = match slot.uses {
            0 => Role::Dead,
            _ if is_near && !is_named || slot.marks.contains(Marks::IN_CHOICE) => Role::Inline,
            _ => Role::Statement,
        };
        self.schedule.slots[opener..index].iter_mut().for_each(|inner| inner.marks |= Marks::IN_CHOICE);
        self.schedule.slots[index] = Slot { role, link: opener as u32, marks: slot.marks | Marks::CHOICE, ..slot };
        if role != Role::Dead {
            self.note_uses(index, &Choice::of(self.module, self.code, opener, divider, index).operands(), true, 1);
        }
    }
}
