//! The rewrites that replace one instruction by a few: guards, and operations that a target lacks.
//!
//! They share one walk. A scan lists the instructions that need work, by the target's [`Expansions`] and by
//! [`Safety`], and a function that has none is left alone.

mod arithmetic;
mod bits;
mod bounds;
mod casts;
mod expander;
mod floats;
mod images;
mod loops;
mod matrices;
mod packing;
mod subgroups;
mod table;

use expander::{Expander, Helpers};
use polyshade_base::Order;
use polyshade_ir::{Code, Flags, Module, Op, Rewriter, Source, Space, Value};
pub use table::{Expansions, When};

use crate::memory::padding;
use crate::{Program, Safety};

/// What to do with an instruction.
#[derive(Clone, Copy, PartialEq, Eq)]
enum Task {
    Expand,
    Unguard(Op),
    ClampIndices,
    ClampView,
    ClampTexel,
    KeepPadding,
    /// Counts the laps of this loop.
    BoundLoop,
}

/// Expands what `expansions` lists, and adds the guards that `safety` asks for.
pub fn rewrite(program: &mut Program, expansions: &Expansions, safety: &Safety) {
    let mut helpers = Helpers::default();
    let mut tasks = Vec::new();
    for &function in &program.functions {
        let rewriter = &mut program.rewriter;
        let code = &rewriter.module.functions[function].code;
        find_tasks(rewriter.module, code, expansions, safety, &mut tasks);
        if tasks.is_empty() {
            continue;
        }
        let (mut wanted, mut tasks) = (tasks.iter().peekable(), tasks.iter().copied().peekable());
        let wants = |index, _| wanted.next_if(|&&(at, _)| at == index).is_some();
        rewriter.rewrite_some(function, wants, |rewriter, source| {
            let (_, task) = tasks.next_if(|&(index, _)| index == source.index)?;
            Some(run(task, rewriter, source, expansions, &mut helpers))
        });
    }
    // Helpers call only helpers that were finished before them.
    program.functions.splice(0..0, helpers.finished);
    program.checkpoint("rewrite instructions");
}

/// Expands what passes have added since [`rewrite`].
pub fn rewrite_leftovers(program: &mut Program, expansions: &Expansions, is_optimized: bool) {
    if std::mem::take(&mut program.has_leftovers) || is_optimized {
        rewrite(program, expansions, &Safety::ARITHMETIC);
    }
}

fn find_tasks(module: &Module, code: &Code, expansions: &Expansions, safety: &Safety, tasks: &mut Vec<(usize, Task)>) {
    tasks.clear();
    let mut has_loop = false;
    for (index, instruction) in code.instructions().iter().enumerate() {
        let when = expansions.when(instruction.op);
        if when == When::Never {
            continue;
        }
        let operands = code.operands(instruction);
        let is_exposed = !instruction.flags.contains(Flags::SAFE);
        let task = match instruction.op {
            op if when != When::Unsafe => match arithmetic::unguarded(op) {
                Some(raw) if !safety.guard_arithmetic => Some(Task::Unguard(raw)),
                _ => when.holds(instruction.ty, || module.type_of(code, operands[0])).then_some(Task::Expand),
            },
            Op::Access | Op::Index => {
                let is_needed = safety.clamp_indices && is_exposed && !bounds::is_in_range(module, code, operands);
                is_needed.then_some(Task::ClampIndices)
            }
            Op::View => (safety.clamp_indices && is_exposed).then_some(Task::ClampView),
            Op::Store => {
                let is_needed = safety.keep_padding
                    && module.types.as_pointer(module.type_of(code, operands[0])).is_some_and(|pointer| {
                        pointer.space == Space::Storage && padding::has_padding(module, pointer.pointee, pointer.layout)
                    });
                is_needed.then_some(Task::KeepPadding)
            }
            Op::Loop => {
                has_loop |= is_exposed;
                None
            }
            _ => (safety.clamp_texel_coordinates && is_exposed).then_some(Task::ClampTexel),
        };
        if let Some(task) = task {
            tasks.push((index, task));
        }
    }
    if has_loop && (safety.bound_loops || expansions.when(Op::Add) == When::SignedInteger) {
        let loops = loops::classify(module, code);
        tasks.retain(|(index, _)| loops.steps.binary_search(index).is_err());
        if safety.bound_loops && !loops.unbounded.is_empty() {
            tasks.extend(loops.unbounded.into_iter().map(|index| (index, Task::BoundLoop)));
            tasks.order_by_key(|&(index, _)| index);
        }
    }
}

#[inline(never)]
fn run(task: Task, rewriter: &mut Rewriter, source: Source, expansions: &Expansions, helpers: &mut Helpers) -> Value {
    if task == Task::BoundLoop {
        return loops::bound(rewriter, source, &mut helpers.lap_counter);
    }
    rewriter.flags = source.flags & (Flags::PRECISE | Flags::VOLATILE);
    let expander = &mut Expander { builder: rewriter, expansions, helpers };
    let value = match task {
        Task::Unguard(raw) => expander.typed(raw, source.ty, source.operands),
        Task::ClampIndices => bounds::clamp_indices(expander, source),
        Task::ClampView => bounds::clamp_view(expander, source),
        Task::ClampTexel => images::clamp_texel(expander, source),
        Task::KeepPadding => {
            padding::store(expander, source.operands[0], source.operands[1]);
            Value::NONE
        }
        Task::Expand | Task::BoundLoop => expander.typed(source.op, source.ty, source.operands),
    };
    rewriter.flags = Flags::empty();
    rewriter.flag(value, source.flags & (Flags::NON_UNIFORM | Flags::RELAXED))
}

/// What `value` is a copy of, or itself. A named constant is a copy.
#[inline]
fn uncopied(code: &Code, value: Value) -> Value {
    code.definition(value).filter(|(copy, _)| copy.op == Op::Copy).map_or(value, |(_, operands)| operands[0])
}
