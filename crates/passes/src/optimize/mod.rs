//! The optimizer, and the legalization that is built from its passes.

mod addresses;
mod dead;
mod inline;
mod legalize;
mod localize;
mod memory;
mod promote;
mod resources;
mod simplify;
mod sink;
mod split;
mod stream;
mod unroll;

pub use legalize::legalize;
use polyshade_base::Arena;
use polyshade_ir::{ExecutionMode, Flags, FunctionId, Module, Outline, Reach, Space, Value};

use self::inline::Inliner;
use self::memory::Epochs;
use crate::Program;

/// The most rounds of passes on one function.
const ROUNDS: usize = 8;

/// A function of this many instructions is always inlined.
const SMALL_FUNCTION: usize = 32;

/// How many instructions the further copies of a larger one may add. Drivers inline the rest, if that pays.
const GROWTH: usize = 256;

/// What the passes keep from one function to the next.
struct Optimizer {
    inliner: Inliner,
    epochs: Epochs,
    is_pure: Arena<FunctionId, bool>,
}

/// Optimizes what the entry points reach. Each keeps its resources, inputs and outputs, used or not.
///
/// It adds no kind of operation that a target may lack, except `Block` and exits of any depth.
pub fn optimize(program: &mut Program) {
    // The evaluator and the identities assume the usual rounding, and that a subnormal may be kept.
    let mut modes = program.module.entry_points.iter().flat_map(|entry| &entry.modes);
    if modes.any(|(mode, _)| matches!(mode, ExecutionMode::RoundingModeRTZ | ExecutionMode::DenormFlushToZero)) {
        return;
    }
    keep_interfaces(program.module);
    let mut optimizer = Optimizer::new(program);
    let module = &*program.module;
    let is_inlined = worth_inlining(program);
    let (mut is_entry, has_entries) = (Arena::filled(false, is_inlined.len()), !module.entry_points.is_empty());
    module.entry_points.iter().for_each(|entry| is_entry[entry.function] = true);
    let mut is_needed = is_entry.clone();
    for function in program.functions.clone().into_iter().rev() {
        if is_needed[function] || !has_entries {
            optimizer.inliner.run(program, function, |callee| has_entries && is_inlined[callee]);
            if is_entry[function] {
                localize::run(program, function, |_, _| true);
            }
            optimizer.improve(program, function);
            program.module.functions[function].code.callees().for_each(|callee| is_needed[callee] = true);
        }
    }
    program.find_functions();
    program.checkpoint("optimize");
}

fn worth_inlining(program: &Program) -> Arena<FunctionId, bool> {
    let functions = &program.module.functions;
    let (mut calls, mut sizes) = (Arena::filled(0usize, functions.len()), Arena::filled(0usize, functions.len()));
    program.functions.iter().flat_map(|&caller| functions[caller].code.callees()).for_each(|callee| calls[callee] += 1);
    let mut is_inlined = Arena::filled(false, functions.len());
    for &id in &program.functions {
        let inlined = functions[id].code.callees().filter(|&callee| is_inlined[callee]).map(|callee| sizes[callee]);
        sizes[id] = inlined.fold(functions[id].code.len(), usize::saturating_add);
        is_inlined[id] = sizes[id] <= SMALL_FUNCTION || sizes[id].saturating_mul(calls[id].max(1) - 1) <= GROWTH;
    }
    is_inlined
}

fn keep_interfaces(module: &mut Module) {
    for entry in module.entry_points.iter().map(|entry| entry.function).collect::<Vec<_>>() {
        let mut globals = Reach::of(module, [entry]).globals;
        globals.retain(|&global| !matches!(module.pointer_of(global).space, Space::Private | Space::Workgroup));
        module.functions[entry].static_uses.extend(globals.into_iter().map(Value::from));
    }
}

impl Optimizer {
    fn new(program: &Program) -> Self {
        Self {
            inliner: Inliner::new(program.module, &program.functions),
            epochs: Epochs::new(program.module),
            is_pure: memory::find_pure_functions(program),
        }
    }

    fn improve(&mut self, program: &mut Program, function: FunctionId) {
        let most_laps = |_: &Module, outline: &Outline, region: usize| {
            if outline.code[region].flags.contains(Flags::FLATTEN) { unroll::LAPS } else { 1 }
        };
        for round in 1..=ROUNDS {
            split::run(program, function, |_, _| true);
            let mut has_progressed = promote::run(program, function, |_, _| true);
            has_progressed |= self.clean(program, function);
            has_progressed |= round < ROUNDS && unroll::run(program, function, &mut self.inliner.allowance, most_laps);
            if !has_progressed {
                break;
            }
        }
    }

    /// Simplifies `function` and sweeps it, and returns whether doing so again may find more.
    fn clean(&mut self, program: &mut Program, function: FunctionId) -> bool {
        let has_progressed = simplify::run(program, function, &mut self.epochs, &self.is_pure);
        dead::run(program, function, &self.is_pure);
        has_progressed
    }
}
