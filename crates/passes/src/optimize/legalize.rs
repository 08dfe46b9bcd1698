//! Legalization: leaves no resource in a variable, a struct, a phi or a result, as HLSL allows and no target does.
//!
//! It also makes constant the texel offsets that must be. Only functions that need it are touched, and with no more
//! effort than they need, so that text output stays close to the source.

use polyshade_base::{Arena, Diagnostic};
use polyshade_ir::{
    Code, Flags, FunctionId, ImageOperands, Instruction, Module, Op, Outline, Space, Type, TypeKind, Value,
};

use super::resources::Resources;
use super::{Optimizer, addresses, localize, promote, sink, split, unroll};
use crate::Program;

/// Rounds at one level of effort. Each can see through one more level of nested structs, loops or choices.
const ROUNDS: usize = 24;

/// After so many levels of calls were rewritten in vain, the rest wait for the entry point, which keeps time linear.
const ATTEMPTS: u32 = 4;

/// How much of a function is rewritten.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
enum Effort {
    /// The calls and variables that hold resources.
    Resources,
    /// Every call and variable, so that constants propagate.
    Everything,
    /// Also the loops that have a fault in them, or that the source asks to unroll.
    SomeLoops,
    /// Also every other loop whose laps can be counted.
    AllLoops,
}

/// What no target accepts, the worst first.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
enum Fault {
    Choice,
    Address,
    Unassigned,
    /// What the stage cannot do is allowed in shared code that turns out to be dead.
    Stage,
    Workgroup,
    /// Some targets accept it, so the others report it themselves.
    Offset,
}

struct Legalizer {
    optimizer: Optimizer,
    resources: Resources,
    statuses: Arena<FunctionId, Status>,
}

/// What a function's callers must know of it.
#[derive(Clone, Copy, Default)]
struct Status {
    /// It can be made legal only inside its callers.
    must_inline: bool,
    /// It, or what it calls, uses a global that holds a resource, which only an entry point can trace.
    uses_static: bool,
    /// How many levels of calls, from it down, were rewritten in vain.
    failures: u32,
    /// Its instructions, with those of the functions that must be inlined into it.
    size: usize,
}

/// Legalizes what the entry points of `module` reach.
pub fn legalize(module: &mut Module) -> Result<(), Diagnostic> {
    let mut resources = Resources::of(module);
    let mut is_legal =
        |id| !has_illegal_signature(module, id, &mut resources) && worst_fault(module, id, &mut resources).is_none();
    if module.functions.handles().all(&mut is_legal) {
        return Ok(());
    }
    let program = &mut Program::new(module);
    let statuses = Arena::filled(Status::default(), program.module.functions.len());
    let mut legalizer = Legalizer { optimizer: Optimizer::new(program), resources, statuses };
    for function in program.functions.clone() {
        legalizer.statuses[function] = legalizer.visit(program, function)?;
    }
    legalizer.retire_inlined(program)?;
    program.checkpoint("legalize");
    Ok(())
}

impl Legalizer {
    /// Makes `function` legal, or leaves that to its callers. Those that it calls have been visited.
    fn visit(&mut self, program: &mut Program, function: FunctionId) -> Result<Status, Diagnostic> {
        let (module, resources) = (&*program.module, &mut self.resources);
        let (code, is_entry) =
            (&module.functions[function].code, module.entry_points.iter().any(|entry| entry.function == function));
        let mut status = Status {
            uses_static: uses_static_resource(module, code, resources),
            size: code.len(),
            ..Status::default()
        };
        for callee in code.callees().map(|callee| self.statuses[callee]).filter(|callee| callee.must_inline) {
            status.uses_static |= callee.uses_static;
            (status.failures, status.size) =
                (status.failures.max(callee.failures), status.size.saturating_add(callee.size));
        }
        if status.size - code.len() > self.optimizer.inliner.allowance {
            return Err(not_inlined(module, function));
        }
        if !is_entry
            && (status.uses_static || status.failures >= ATTEMPTS || has_illegal_signature(module, function, resources))
        {
            return Ok(Status { must_inline: true, ..status });
        }
        let fault = self.repair(program, function, is_entry);
        let code = &program.module.functions[function].code;
        match fault {
            Some((fault, index)) if is_entry && fault != Fault::Offset => Err(fault.explain(code, index)),
            _ => Ok(Status {
                must_inline: fault.is_some() && !is_entry,
                failures: status.failures + 1,
                size: code.len(),
                ..status
            }),
        }
    }

    /// Rewrites `function` until it is legal, or returns the fault that remains.
    fn repair(&mut self, program: &mut Program, function: FunctionId, is_entry: bool) -> Option<(Fault, usize)> {
        let has_inlined = self.optimizer.inliner.run(program, function, |callee| self.statuses[callee].must_inline);
        let mut fault = worst_fault(program.module, function, &mut self.resources);
        if !has_inlined && fault.is_none() {
            return None;
        }
        for effort in [Effort::Resources, Effort::Everything, Effort::SomeLoops, Effort::AllLoops] {
            if effort == Effort::Everything {
                self.optimizer.inliner.run(program, function, |_| true);
            }
            for _ in 0..if fault.is_some() { ROUNDS } else { 0 } {
                let has_progressed = self.round(program, function, is_entry, effort);
                fault = worst_fault(program.module, function, &mut self.resources);
                if fault.is_none() || !has_progressed {
                    break;
                }
            }
            if fault.is_none() {
                if effort > Effort::Resources {
                    self.optimizer.clean(program, function);
                }
                break;
            }
        }
        self.optimizer.inliner.summarize(program.module, function);
        fault
    }

    fn round(&mut self, program: &mut Program, function: FunctionId, is_entry: bool, effort: Effort) -> bool {
        let resources = &mut self.resources;
        let most_laps = |module: &Module, outline: &Outline, region: usize| {
            let code = outline.code;
            let is_wanted = effort == Effort::AllLoops
                || code[region].flags.contains(Flags::FLATTEN)
                || code.instructions()[region..outline.end(region)]
                    .iter()
                    .any(|next| fault_of(module, code, next, resources).is_some());
            if is_wanted { unroll::LAPS } else { 0 }
        };
        let mut has_progressed = effort >= Effort::SomeLoops
            && unroll::run(program, function, &mut self.optimizer.inliner.allowance, most_laps);
        has_progressed |= sink::run(program, function, resources);
        addresses::resolve(program, function);
        let mut is_chosen = |module: &Module, ty| effort > Effort::Resources || resources.are_in(module, ty);
        if is_entry {
            localize::run(program, function, |module, global| is_chosen(module, module.pointer_of(global).pointee));
        }
        split::run(program, function, &mut is_chosen);
        has_progressed |= promote::run(program, function, is_chosen);
        has_progressed |= self.optimizer.clean(program, function);
        addresses::resolve(program, function);
        has_progressed
    }

    /// Empties the functions that were inlined, or reports a call that could not be.
    fn retire_inlined(&mut self, program: &mut Program) -> Result<(), Diagnostic> {
        if !program.module.entry_points.is_empty() {
            program.find_functions();
        }
        let mut is_reached = Arena::filled(false, program.module.functions.len());
        program.functions.iter().for_each(|&function| is_reached[function] = true);
        for function in program.module.functions.handles() {
            let module = &*program.module;
            let is_illegal = has_illegal_signature(module, function, &mut self.resources)
                || worst_fault(module, function, &mut self.resources).is_some_and(|(fault, _)| fault != Fault::Offset);
            if is_illegal && !module.entry_points.is_empty() && is_reached[function] {
                return Err(not_inlined(module, function));
            }
            // What is no longer reached may call a function that is emptied here.
            let is_dead = if module.entry_points.is_empty() {
                self.statuses[function].must_inline
            } else {
                !is_reached[function]
            };
            if is_illegal || is_dead {
                program.retire(function);
            }
        }
        Ok(())
    }
}

fn not_inlined(module: &Module, function: FunctionId) -> Diagnostic {
    let (name, span) = (&module.names[module.functions[function].name], module.functions[function].span);
    let error = Diagnostic::error(
        span,
        format!("the resources that `{name}` handles need inlining, which is not possible here"),
    );
    error.help("the calls are too many or too deep, or one that discards is in the step of a loop")
}

/// Whether `ty` points to a variable that holds a resource.
fn points_to_resource(module: &Module, ty: Type, resources: &mut Resources) -> bool {
    module
        .types
        .as_pointer(ty)
        .is_some_and(|pointer| pointer.space != Space::Handle && resources.are_in(module, pointer.pointee))
}

fn has_illegal_signature(module: &Module, function: FunctionId, resources: &mut Resources) -> bool {
    let function = &module.functions[function];
    resources.are_in(module, function.result)
        || function.parameters().any(|ty| match module.types.kind(ty) {
            TypeKind::Array(..) | TypeKind::Struct(_) => resources.are_in(module, ty),
            _ => points_to_resource(module, ty, resources),
        })
}

fn uses_static_resource(module: &Module, code: &Code, resources: &mut Resources) -> bool {
    let mut globals =
        code.instructions().iter().flat_map(|next| code.operands(next)).filter_map(|used| used.as_global());
    globals.any(|global| points_to_resource(module, module.globals[global].ty, resources))
}

/// The worst fault in `function`, and the index of the last instruction that has it.
fn worst_fault(module: &Module, function: FunctionId, resources: &mut Resources) -> Option<(Fault, usize)> {
    let code = &module.functions[function].code;
    let faults = code.instructions().iter().enumerate().rev();
    faults
        .filter_map(|(index, next)| Some((fault_of(module, code, next, resources)?, index)))
        .min_by_key(|found| found.0)
}

#[inline]
fn fault_of(module: &Module, code: &Code, instruction: &Instruction, resources: &mut Resources) -> Option<Fault> {
    let (op, ty) = (instruction.op, instruction.ty);
    if ty.is_numeric() && (Op::Copy..Op::Ddx).contains(&op) {
        return None;
    }
    let operands = code.operands(instruction);
    let is_unassigned = |value: &Value, resources: &mut Resources| {
        value.as_constant().is_some_and(|constant| resources.are_in(module, module.constants.ty(constant)))
    };
    let is_shared =
        |value: &Value| value.as_global().is_some_and(|global| module.pointer_of(global).space == Space::Workgroup);
    match op {
        _ if resources.lacks_workgroups && operands.iter().any(is_shared) => Some(Fault::Workgroup),
        Op::Phi | Op::Select | Op::Construct | Op::Insert | Op::Extract | Op::Index => {
            resources.are_in(module, ty).then_some(Fault::Choice)
        }
        Op::Variable => points_to_resource(module, ty, resources).then_some(Fault::Choice),
        Op::Load if ty.is_numeric() && operands[0].as_constant().is_none() => None,
        Op::Load | Op::Store if points_to_resource(module, module.type_of(code, operands[0]), resources) => {
            Some(Fault::Choice)
        }
        Op::Demote if resources.lacks_fragments => Some(Fault::Stage),
        _ if resources.lacks_derivatives && takes_derivative(op, operands) => Some(Fault::Stage),
        _ if (Op::Splat..=Op::FwidthFine).contains(&op) => None,
        _ if addresses::lacks_address(module, code, op, operands) => Some(Fault::Address),
        _ if operands.iter().any(|operand| is_unassigned(operand, resources)) => Some(Fault::Unassigned),
        Op::Sample | Op::Gather => {
            let ImageOperands { offset, component, .. } = ImageOperands::from_operands(operands);
            let must_be_constant = op == Op::Sample || !module.type_of(code, offset).is_numeric();
            (must_be_constant && offset.as_local().is_some() || component.as_local().is_some()).then_some(Fault::Offset)
        }
        _ => None,
    }
}

fn takes_derivative(op: Op, operands: &[Value]) -> bool {
    let is_implicit = |operands: ImageOperands| !operands.level.is_some() && !operands.ddx.is_some();
    (Op::Ddx..=Op::FwidthFine).contains(&op)
        || op == Op::QueryLevel
        || op == Op::Sample && is_implicit(ImageOperands::from_operands(operands))
}

impl Fault {
    fn explain(self, code: &Code, index: usize) -> Diagnostic {
        let error = |message: &str| Diagnostic::error(code.span(index), message);
        match self {
            Self::Address if code[index].op != Op::TexelPointer => {
                error("only an unchanged input of the shader can be interpolated")
            }
            Self::Stage if code[index].op == Op::Demote => error("only a fragment shader can discard"),
            Self::Stage => error("this takes a derivative, which this stage has none of")
                .help("sample at a stated level; a compute shader has derivatives if its threads form quads"),
            Self::Workgroup => error("this uses shared memory, and this stage has no workgroups"),
            Self::Unassigned => error("this uses a resource variable that was never assigned a resource"),
            _ => error("this chooses between different resources while the shader runs")
                .help("make the choice constant, or index one array of resources"),
        }
    }
}
