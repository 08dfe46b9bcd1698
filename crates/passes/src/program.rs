//! The functions that passes work on.

use std::ops::{Deref, DerefMut};

use polyshade_base::{Arena, Diagnostic, Handle, Span};
use polyshade_ir::{
    Builder, Code, EntryPoint, Flags, Function, FunctionId, GlobalId, Instruction, Module, Op, Pointer, Reach,
    Rewriter, Stage, Type, Value, ValueKind,
};

use crate::bindings::Origin;

/// A module, the functions that its entry points reach, and one [`Rewriter`] for all passes.
#[derive(Debug)]
pub struct Program<'m> {
    /// The rewriter, which holds the module.
    pub rewriter: Rewriter<'m>,
    /// The functions that the entry points call, or all if there is none. Each comes after those that it calls.
    pub functions: Vec<FunctionId>,
    /// What the resources that passes have added stand for.
    pub origins: Vec<(GlobalId, Origin)>,
    /// Whether a pass has added operations that a target may lack.
    pub(crate) has_leftovers: bool,
    /// Whether each operation occurred when the functions were last found.
    ops: [bool; Op::ALL.len()],
}

impl<'m> Program<'m> {
    /// Finds the functions. One that is only a static use is replaced by the globals that it uses.
    pub fn new(module: &'m mut Module) -> Self {
        flatten_static_uses(module);
        let mut program = Self {
            rewriter: Rewriter::new(module),
            functions: Vec::new(),
            origins: Vec::new(),
            has_leftovers: false,
            ops: [false; _],
        };
        program.find_functions();
        program
    }

    /// Finds the functions anew, after a pass has changed who calls whom.
    pub fn find_functions(&mut self) {
        let module = &*self.rewriter.module;
        let mut roots: Vec<_> = module.entry_points.iter().map(|entry| entry.function).collect();
        if roots.is_empty() {
            roots.extend(module.functions.handles().filter(|&id| !is_retired(&module.functions[id])));
        }
        self.functions.clear();
        let mut entered = Arena::filled(false, module.functions.len());
        let mut stack = Vec::new();
        for root in roots {
            if !std::mem::replace(&mut entered[root], true) {
                stack.push((root, 0));
            }
            while let Some((caller, from)) = stack.pop() {
                let code = &module.functions[caller].code;
                let is_call = |next: &Instruction| {
                    self.ops[next.op as usize] = true;
                    next.op == Op::Call
                };
                let Some(skipped) = code.instructions()[from..].iter().position(is_call) else {
                    self.functions.push(caller);
                    continue;
                };
                stack.push((caller, from + skipped + 1));
                let callee = callee_of(code.operands_at(from + skipped));
                if !std::mem::replace(&mut entered[callee], true) {
                    stack.push((callee, 0));
                }
            }
        }
    }

    /// Whether the source has any of `ops`, so that a pass can skip its scan.
    pub fn has(&self, ops: &[Op]) -> bool {
        ops.iter().any(|&op| self.ops[op as usize])
    }

    /// Whether the source has an operation that involves other invocations.
    pub fn is_convergent(&self) -> bool {
        let (derivatives, subgroups) =
            (Op::Ddx as usize..=Op::InterpolateAtOffset as usize, Op::SubgroupElect as usize..=Op::QuadSwap as usize);
        self.ops[derivatives].contains(&true)
            || self.ops[subgroups].contains(&true)
            || self.has(&[Op::Sample, Op::QueryLevel])
    }

    /// Puts what `build` appends at the start of `function`, which has no parameters.
    pub(crate) fn prepend(&mut self, function: FunctionId, build: impl FnOnce(&mut Builder)) {
        let builder = &mut *self.rewriter;
        builder.span = builder.module.functions[function].code.span(0);
        build(builder);
        let code = &mut builder.module.functions[function].code;
        builder.draft.code.append(code);
        std::mem::swap(&mut builder.draft.code, code);
        builder.draft.code.clear();
    }

    /// Puts what `build` appends wherever the entry point at `index` hands on its outputs.
    pub(crate) fn before_output(&mut self, index: usize, mut build: impl FnMut(&mut Builder)) {
        let EntryPoint { stage, function, .. } = self.module.entry_points[index];
        let (op, functions) = match stage {
            Stage::Geometry => (Op::EmitVertex, Reach::of(self.module, [function]).functions),
            _ => (Op::Return, vec![function]),
        };
        for function in functions {
            let builder = &mut *self.rewriter;
            let code = &mut builder.module.functions[function].code;
            let last = code.len() - 1;
            // Most functions return only at their end, and need no copying.
            if op == Op::Return && code.instructions().iter().position(|it| it.op == op) == Some(last) {
                builder.span = code.span(last);
                code.truncate(last);
                builder.draft.code = std::mem::take(code);
                build(builder);
                builder.module.functions[function].code = builder.finish(Type::VOID);
                continue;
            }
            let visit = |rewriter: &mut Rewriter, source: polyshade_ir::Source| {
                if source.op == op {
                    build(rewriter);
                }
                None
            };
            self.rewrite_some(function, |_, other| other == op, visit);
        }
    }

    /// Changes the type of `globals`, which are in order, and of every pointer into them.
    pub fn retarget(&mut self, globals: &[GlobalId], change: impl Fn(Pointer) -> Pointer) {
        let module = &mut *self.rewriter.module;
        for &id in globals {
            module.globals[id].ty = module.types.pointer(change(module.pointer_of(id)));
        }
        for &function in self.functions.iter().filter(|_| !globals.is_empty()) {
            let code = &mut module.functions[function].code;
            for index in 0..code.len() {
                if let Some(pointer) = module.types.as_pointer(code[index].ty)
                    && root_of(code, Value::local(index))
                        .as_global()
                        .is_some_and(|it| globals.binary_search(&it).is_ok())
                {
                    code[index].ty = module.types.pointer(change(pointer));
                }
            }
        }
    }

    /// Runs `pass` on each function, until one fails.
    pub fn for_each_function(
        &mut self,
        mut pass: impl FnMut(&mut Rewriter<'m>, FunctionId) -> Result<(), Diagnostic>,
    ) -> Result<(), Diagnostic> {
        self.functions.iter().try_for_each(|&function| pass(&mut self.rewriter, function))
    }

    /// Empties a function that nothing calls and no target could write.
    pub(crate) fn retire(&mut self, id: FunctionId) {
        let mut code = Code::default();
        code.push(Op::Return, Flags::empty(), Type::VOID, &[], Span::NONE);
        let function = &mut self.module.functions[id];
        *function = Function { code, ..Function::new(function.name, Type::VOID, Span::NONE) };
    }

    /// In a debug build, checks that the pass called `name` left valid IR.
    #[inline]
    pub fn checkpoint(&self, name: &str) {
        if cfg!(debug_assertions)
            && let Err(error) = polyshade_ir::verify_reached(self.module)
        {
            panic!("after the pass \"{name}\", {}\n{}", error.message, polyshade_ir::text::print(self.module));
        }
    }
}

fn is_retired(function: &Function) -> bool {
    function.span == Span::NONE && function.code.len() == 1 && function.result == Type::VOID
}

/// The function that a `Call` with these operands calls.
#[inline]
pub(crate) fn callee_of(operands: &[Value]) -> FunctionId {
    FunctionId::new(operands[0].payload())
}

/// The variable, parameter or other pointer from which `pointer` is derived.
#[inline]
pub fn root_of(code: &Code, mut pointer: Value) -> Value {
    while let Some((step, operands)) = code.definition(pointer)
        && matches!(step.op, Op::Access | Op::View | Op::Copy | Op::TexelPointer)
    {
        pointer = operands[0];
    }
    pointer
}

/// For each instruction, whether it `is_start`, or takes the result of a marked one that `hands_on` the mark.
/// None if no instruction is.
#[inline]
pub(crate) fn mark_users(
    code: &Code,
    is_start: impl Fn(Op, &[Value]) -> bool,
    hands_on: impl Fn(&Instruction) -> bool,
) -> Option<Vec<bool>> {
    let first = code.instructions().iter().position(|it| is_start(it.op, code.operands(it)))?;
    let mut marks = vec![false; code.len()];
    for (index, instruction) in code.instructions().iter().enumerate().skip(first) {
        let operands = code.operands(instruction);
        let is_marked = |operand: &Value| operand.as_local().is_some_and(|at| marks[at] && hands_on(&code[at]));
        marks[index] = operands.iter().any(is_marked) || is_start(instruction.op, operands);
    }
    Some(marks)
}

fn flatten_static_uses(module: &mut Module) {
    let as_function = |value: &Value| match value.kind() {
        ValueKind::Function(function) => Some(function),
        _ => None,
    };
    if !module.functions.iter().flat_map(|function| &function.static_uses).any(|value| as_function(value).is_some()) {
        return;
    }
    for root in module.entry_points.iter().map(|entry| entry.function).collect::<Vec<_>>() {
        let globals = Reach::of(module, [root]).globals;
        module.functions[root].static_uses.extend(globals.into_iter().map(Value::from));
    }
    for function in module.functions.iter_mut() {
        function.static_uses.retain(|value| as_function(value).is_none());
    }
}

impl<'m> Deref for Program<'m> {
    type Target = Rewriter<'m>;

    #[inline]
    fn deref(&self) -> &Rewriter<'m> {
        &self.rewriter
    }
}

impl DerefMut for Program<'_> {
    #[inline]
    fn deref_mut(&mut self) -> &mut Self::Target {
        &mut self.rewriter
    }
}
