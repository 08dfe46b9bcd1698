//! What a set of functions reaches through calls.

use polyshade_base::Arena;

use crate::{FunctionId, GlobalId, Module, ValueKind};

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
        let (mut functions, mut steps) = (Vec::new(), Vec::with_capacity(16));
        steps.extend(roots.into_iter().map(Step::Enter));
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
            let function = &module.functions[id];
            function.code.globals().for_each(|global| used[global] = true);
            steps.extend(function.code.callees().filter(|&callee| !entered[callee]).map(Step::Enter));
            for value in &function.static_uses {
                match value.kind() {
                    ValueKind::Global(global) => used[global] = true,
                    ValueKind::Function(callee) => steps.push(Step::Enter(callee)),
                    _ => {}
                }
            }
            steps[first_callee..].reverse();
        }
        let mut globals = Vec::with_capacity(used.len());
        globals.extend(used.handles().filter(|&global| used[global]));
        Self { functions, globals }
    }
}
