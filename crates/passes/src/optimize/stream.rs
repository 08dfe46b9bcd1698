//! Rebuilds a function in any order: a pass may skip parts of the old code, or go over them again.

use std::ops::{Deref, DerefMut};

use polyshade_ir::{Builder, Code, FunctionId, Instruction, Outline, Value};
use smallvec::SmallVec;

/// The operands of one instruction.
pub type Operands = SmallVec<[Value; 8]>;

/// A builder that remembers what each old instruction last became.
pub struct Stream<'a, 'm> {
    builder: &'a mut Builder<'m>,
    pub old: &'a Code,
    pub outline: &'a Outline<'a>,
    remap: Vec<Value>,
}

/// Replaces the code of `function` by what `pass` appends to the stream.
pub fn rebuild<'m, T>(builder: &mut Builder<'m>, function: FunctionId, pass: impl FnOnce(Stream<'_, 'm>) -> T) -> T {
    let mut old = std::mem::take(&mut builder.module.functions[function].code);
    builder.draft.code.reserve(old.len());
    let outcome = pass(Stream { builder, old: &old, outline: &Outline::of(&old), remap: vec![Value::NONE; old.len()] });
    builder.module.functions[function].code = builder.finish(builder.module.functions[function].result);
    old.clear();
    builder.draft.code = old;
    outcome
}

impl Stream<'_, '_> {
    /// What `old` has become.
    #[inline]
    pub fn value(&self, old: Value) -> Value {
        old.as_local().map_or(old, |index| self.remap[index])
    }

    /// What each of `old` has become.
    #[inline]
    pub fn values(&self, old: &[Value]) -> Operands {
        old.iter().map(|&operand| self.value(operand)).collect()
    }

    /// Moves to the old instruction at `index`, and returns it with what its operands have become.
    #[inline]
    pub fn visit(&mut self, index: usize) -> (Instruction, Operands) {
        self.builder.span = self.old.span(index);
        (self.old[index], self.values(self.old.operands_at(index)))
    }

    /// Makes `value` stand for the old instruction at `index`.
    #[inline]
    pub fn bind(&mut self, index: usize, value: Value) {
        if let Some(name) = self.old.name(index) {
            self.builder.name(value, name);
        }
        self.remap[index] = value;
    }

    /// Makes `values` stand for the phis after `marker`.
    pub fn bind_phis(&mut self, marker: usize, values: &[Value]) {
        (marker + 1..).zip(values).for_each(|(phi, &value)| self.bind(phi, value));
    }

    /// Appends the old instruction at `index`, with other operands.
    #[inline]
    pub fn copy_with(&mut self, index: usize, operands: &[Value]) -> Value {
        let Instruction { op, flags, ty, .. } = self.old[index];
        self.builder.span = self.old.span(index);
        let value = self.builder.emit(op, ty, operands);
        self.builder.flag(value, flags);
        self.bind(index, value);
        value
    }

    /// Appends the old instruction at `index`.
    #[inline]
    pub fn copy(&mut self, index: usize) -> Value {
        let operands = self.values(self.old.operands_at(index));
        self.copy_with(index, &operands)
    }

    /// The operands of an exit or a `Loop`, with `carry` putting in the values for each marker that it leads to.
    pub fn reroute(
        &mut self,
        index: usize,
        mut carry: impl FnMut(&mut Self, usize, &[Value], &mut Operands),
    ) -> Operands {
        let (all, edges) = (self.visit(index).1, self.outline.edges(index));
        let mut operands = Operands::from_slice(&all[..edges.first().map_or(all.len(), |edge| edge.operands.start)]);
        for edge in edges {
            carry(self, edge.marker, &all[edge.operands], &mut operands);
        }
        operands
    }
}

impl<'m> Deref for Stream<'_, 'm> {
    type Target = Builder<'m>;

    #[inline]
    fn deref(&self) -> &Builder<'m> {
        self.builder
    }
}

impl DerefMut for Stream<'_, '_> {
    #[inline]
    fn deref_mut(&mut self) -> &mut Self::Target {
        self.builder
    }
}
