//! What a set of functions reaches through calls.

use polyshade_base::Arena;

use crate::{FunctionId, GlobalId, Module, Value, ValueKind};

/// The functions and globals that some roots use, directly or not.
#[derive(Clone, Debug, Default)]
pub struct Reach {
    /// The functions, each after those that it calls.
    pub functions: Vec<FunctionId>,
    /// The globals, in order of declaration.
    pub globals: Vec<GlobalId>,
}

impl Reach {
    /// What the entry points of `module` reach.
    pub fn of_entry_points(module: &Module) -> Self {
        Self::of(module, module.entry_points.iter().map(|entry| entry.function))
    }

    /// What `roots` reach, themselves and their static uses included.
    pub fn of(module: &Module, roots: impl IntoIterator<Item = FunctionId>) -> Self {
        enum Step {
            Enter(FunctionId),
            Leave(FunctionId),
        }
        let mut entered = Arena::filled(false, module.functions.len());
        let mut used = Arena::<GlobalId, _>::filled(false, module.globals.len());
        let mut functions = Vec::new();
        let mut steps: Vec<_> = roots.into_iter().map(Step::Enter).collect();
        steps.reverse();
        while let Some(step) = steps.pop() {
            let id = match step {
                Step::Enter(id) if !entered[id] => id,
                Step::Enter(_) => continue,
                Step::Leave(id) => {
                    functions.push(id);
                    continue;
                }
            };
            entered[id] = true;
            steps.push(Step::Leave(id));
            let first_callee = steps.len();
            let mut visit = |value: &Value| match value.kind() {
                ValueKind::Global(global) => used[global] = true,
                ValueKind::Function(callee) if !entered[callee] => steps.push(Step::Enter(callee)),
                _ => {}
            };
            let function = &module.functions[id];
            for instruction in function.code.instructions() {
                function.code.operands(instruction).iter().for_each(&mut visit);
            }
            function.static_uses.iter().for_each(visit);
            steps[first_callee..].reverse();
        }
        Self { functions, globals: used.handles().filter(|&global| used[global]).collect() }
    }
}
