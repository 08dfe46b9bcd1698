//! The functions that passes work on.

use std::ops::{Deref, DerefMut};

use polyshade_base::{Arena, Diagnostic, Handle, Span};
use polyshade_ir::{Code, Flags, Function, FunctionId, Module, Op, Reach, Rewriter, Type, Value, ValueKind};

/// A module, the functions that its entry points reach, and one [`Rewriter`] for all passes.
#[derive(Debug)]
pub struct Program<'m> {
    /// The rewriter, which holds the module.
    pub rewriter: Rewriter<'m>,
    /// The functions that the entry points call, or all if there is none. Each comes after those that it calls.
    pub functions: Vec<FunctionId>,
}

impl<'m> Program<'m> {
    /// Finds the functions. One that is only a static use is replaced by the globals that it uses.
    pub fn new(module: &'m mut Module) -> Self {
        flatten_static_uses(module);
        let mut program = Self { rewriter: Rewriter::new(module), functions: Vec::new() };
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
                let Some(skipped) = code.instructions()[from..].iter().position(|next| next.op == Op::Call) else {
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
