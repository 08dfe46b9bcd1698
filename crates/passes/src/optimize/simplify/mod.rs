//! Folds constants, numbers values, forwards loads and simplifies branches, in one walk.
//!
//! Whatever this makes unused is left in place for [`dead`](super::dead).

mod algebra;
mod composites;
mod control;
mod known;
mod ranges;

use std::ops::Range;

use polyshade_base::Arena;
use polyshade_ir::eval::{self, Status};
use polyshade_ir::{Builder, ConstantKind, Effect, Flags, FunctionId, Op, Type, Value};

use self::known::{Key, Known};
use super::memory::Epochs;
use super::stream::{Operands, Stream, rebuild};
use crate::program::callee_of;

struct Simplifier<'a, 'm> {
    stream: Stream<'a, 'm>,
    known: Known,
    epochs: &'a mut Epochs,
    is_pure: &'a Arena<FunctionId, bool>,
    regions: Vec<control::Region>,
    /// Whether control flow or a phi became simpler, so that another run may find more.
    has_progressed: bool,
}

/// Simplifies `function`, and returns whether another run is worth it.
pub fn run(
    builder: &mut Builder,
    function: FunctionId,
    epochs: &mut Epochs,
    is_pure: &Arena<FunctionId, bool>,
) -> bool {
    rebuild(builder, function, |stream| {
        let (count, regions) = (stream.old.len(), Vec::new());
        let mut simplifier =
            Simplifier { stream, known: Known::with_capacity(count), epochs, is_pure, regions, has_progressed: false };
        simplifier.run(0..count);
        simplifier.has_progressed
    })
}

impl Simplifier<'_, '_> {
    /// Simplifies old instructions, up to the first that ends the arm.
    fn run(&mut self, range: Range<usize>) {
        let (outline, mut index) = (self.stream.outline, range.start);
        while index < range.end && !self.stream.is_terminated() {
            let op = outline.code[index].op;
            match op {
                Op::If => self.branch(index),
                Op::Loop => self.repetition(index),
                Op::Switch => self.switch(index),
                Op::Block => self.only_arm(index, &[index]),
                _ => self.instruction(index),
            }
            index = if op.opens_region() { outline.phis(outline.end(index)).end } else { index + 1 };
        }
    }

    #[inline(never)]
    fn instruction(&mut self, index: usize) {
        let (instruction, operands) = self.stream.visit(index);
        let (op, flags, ty) = (instruction.op, instruction.flags, instruction.ty);
        let value = match op.effect() {
            Effect::Pure => self.compute(op, flags, ty, &operands),
            Effect::Terminates => return self.exit(index, operands),
            Effect::Reads if op == Op::Load => self.load(flags, ty, &operands),
            Effect::Writes if op == Op::Store => return self.store(index, flags, &operands),
            Effect::Writes if op == Op::Call && self.is_pure[callee_of(&operands)] => {
                self.append_once(Key::of(op, flags, ty, &operands), op, flags, ty, &operands)
            }
            effect => {
                if effect == Effect::Writes && op != Op::Variable {
                    self.epochs.write_all();
                }
                self.append(op, flags, ty, &operands)
            }
        };
        self.stream.bind(index, value);
    }

    fn append(&mut self, op: Op, flags: Flags, ty: Type, operands: &[Value]) -> Value {
        let value = self.stream.emit(op, ty, operands);
        self.stream.flag(value, flags)
    }

    /// Appends an instruction, unless one with the same key is visible.
    fn append_once(&mut self, key: Option<Key>, op: Op, flags: Flags, ty: Type, operands: &[Value]) -> Value {
        if let Some(value) = key.and_then(|key| self.known.get(&key)) {
            return value;
        }
        let value = self.append(op, flags, ty, operands);
        key.into_iter().for_each(|key| self.known.insert(key, value));
        value
    }

    /// The simplest value that a pure operation equals.
    fn compute(&mut self, op: Op, flags: Flags, ty: Type, operands: &[Value]) -> Value {
        if let Some((constant, Status::Ok)) = eval::fold(self.stream.module, op, ty, operands) {
            return constant.into();
        }
        let simpler = match op {
            _ if flags.contains(Flags::NON_UNIFORM) => None,
            Op::Copy => Some(operands[0]),
            Op::Access | Op::Construct | Op::Extract | Op::Index | Op::Insert | Op::Swizzle => {
                self.rearrange(op, flags, ty, operands)
            }
            _ => self.apply_identities(op, flags, ty, operands),
        };
        simpler.unwrap_or_else(|| self.append_once(Key::of(op, flags, ty, operands), op, flags, ty, operands))
    }

    fn pure(&mut self, op: Op, ty: Type, operands: &[Value]) -> Value {
        self.compute(op, Flags::empty(), ty, operands)
    }

    fn load_key(&self, flags: Flags, pointer: Value) -> Option<Key> {
        let epoch = self.epochs.of(self.stream.module, &self.stream.draft.code, pointer)?;
        (!flags.contains(Flags::VOLATILE)).then(|| {
            Key::fact(
                Op::Load,
                [pointer, Value::literal(epoch), Value::literal((flags & Flags::NON_UNIFORM).bits().into())],
            )
        })
    }

    fn load(&mut self, flags: Flags, ty: Type, operands: &[Value]) -> Value {
        self.append_once(self.load_key(flags, operands[0]), Op::Load, flags, ty, operands)
    }

    fn store(&mut self, index: usize, flags: Flags, operands: &[Value]) {
        self.stream.copy_with(index, operands);
        self.epochs.write(self.stream.pointer_of(operands[0]).space);
        self.load_key(flags, operands[0]).into_iter().for_each(|key| self.known.insert(key, operands[1]));
    }

    /// The opcode and operands of `value` in the new code, unless its flags say more than those do.
    fn definition(&self, value: Value) -> Option<(Op, Operands)> {
        let (instruction, operands) = self.stream.draft.code.definition(value)?;
        (!instruction.flags.intersects(Flags::NON_UNIFORM | Flags::VOLATILE)).then(|| (instruction.op, operands.into()))
    }

    fn is_undefined(&self, value: Value) -> bool {
        value
            .as_constant()
            .is_some_and(|constant| self.stream.module.constants.kind(constant) == ConstantKind::Undefined)
    }
}
