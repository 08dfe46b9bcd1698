//! The walk that passes share: stream a function into a second buffer, through a table that remaps values.

use std::ops::{Deref, DerefMut};

use polyshade_base::Name;

use crate::{Builder, Code, Effect, Flags, FunctionId, Module, Op, Type, Value};

/// An instruction that is being rewritten.
#[derive(Clone, Copy, Debug)]
pub struct Source<'a> {
    /// The function as it was.
    pub code: &'a Code,
    /// The instruction's index there.
    pub index: usize,
    /// Its opcode.
    pub op: Op,
    /// Its flags.
    pub flags: Flags,
    /// Its type.
    pub ty: Type,
    /// Its operands, already remapped to the new code.
    pub operands: &'a [Value],
}

/// A [`Builder`] that remembers what each old instruction became. Its buffers serve one function after another.
#[derive(Debug)]
pub struct Rewriter<'m> {
    builder: Builder<'m>,
    remap: Vec<Value>,
}

impl<'m> Rewriter<'m> {
    /// A rewriter for the functions of `module`.
    pub fn new(module: &'m mut Module) -> Self {
        Self { builder: Builder::new(module), remap: Vec::new() }
    }

    /// Rebuilds `function`. For each instruction, `visit` appends what replaces it and returns the new value, or
    /// returns `None` to have it copied. New instructions get the old one's place in the source.
    #[inline]
    pub fn rewrite(&mut self, function: FunctionId, visit: impl FnMut(&mut Self, Source) -> Option<Value>) {
        self.rewrite_some(function, |_, _| true, visit);
    }

    /// [`rewrite`](Self::rewrite) that copies quickly what it `wants` not, by index and opcode. It visits every
    /// marker and terminator in any case.
    #[inline]
    pub fn rewrite_some(
        &mut self,
        function: FunctionId,
        mut wants: impl FnMut(usize, Op) -> bool,
        mut visit: impl FnMut(&mut Self, Source) -> Option<Value>,
    ) {
        let mut old = std::mem::take(&mut self.module.functions[function].code);
        self.draft.code.reserve(old.len() + old.len() / 8);
        self.remap.clear();
        self.remap.reserve(old.len());
        let (mut names, mut operands) = (old.names(), Vec::new());
        for (index, instruction) in old.instructions().iter().enumerate() {
            let (op, flags, ty) = (instruction.op, instruction.flags, instruction.ty);
            if !wants(index, op) && !matches!(op.effect(), Effect::Structure | Effect::Terminates) {
                continue;
            }
            if self.remap.len() < index {
                self.copy_up_to(&old, index, &mut names);
            }
            operands.clear();
            operands.extend(old.operands(instruction).iter().map(|&operand| self.remapped(operand)));
            self.span = old.span(index);
            let source = Source { code: &old, index, op, flags, ty, operands: &operands };
            let value = visit(self, source).unwrap_or_else(|| self.copy(source));
            self.remap.push(value);
            self.carry_names(&mut names);
        }
        self.copy_up_to(&old, old.len(), &mut names);
        let result = self.module.functions[function].result;
        self.module.functions[function].code = self.finish(result);
        old.clear();
        self.draft.code = old;
    }

    /// Copies the instructions before `end` that have been passed over.
    fn copy_up_to(&mut self, old: &Code, end: usize, names: &mut &[(u32, Name)]) {
        let (range, code) = (self.remap.len()..end, &mut self.builder.draft.code);
        self.remap.extend((code.len()..code.len() + range.len()).map(Value::local));
        code.extend_mapped(old, range, |index| self.remap[index]);
        self.carry_names(names);
    }

    /// Takes from `names` those of the instructions that are done, and gives them to what these have become.
    #[inline]
    fn carry_names(&mut self, names: &mut &[(u32, Name)]) {
        while let Some((&(index, name), rest)) = names.split_first()
            && let Some(&value) = self.remap.get(index as usize)
        {
            self.name(value, name);
            *names = rest;
        }
    }

    /// Appends `source` as it is.
    #[inline]
    pub fn copy(&mut self, source: Source) -> Value {
        let value = self.emit(source.op, source.ty, source.operands);
        self.flag(value, source.flags)
    }

    /// What `old`, a value of the function as it was, has become.
    #[inline]
    pub fn remapped(&self, old: Value) -> Value {
        old.as_local().map_or(old, |index| self.remap[index])
    }

    /// Makes later uses of the old instruction at `index` use `value`.
    pub fn redirect(&mut self, index: usize, value: Value) {
        self.remap[index] = value;
    }
}

impl<'m> Deref for Rewriter<'m> {
    type Target = Builder<'m>;

    #[inline]
    fn deref(&self) -> &Builder<'m> {
        &self.builder
    }
}

impl DerefMut for Rewriter<'_> {
    #[inline]
    fn deref_mut(&mut self) -> &mut Self::Target {
        &mut self.builder
    }
}
