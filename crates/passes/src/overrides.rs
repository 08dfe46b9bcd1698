//! Reduces deferred code to what text targets have: overrides that are read like constants.

use polyshade_base::{Arena, Diagnostic, Diagnostics, Handle, HashMap};
use polyshade_ir::{ConstantKind, GlobalId, Length, Module, Op, Override, OverrideId, Reach, Space, TypeKind, Value};

use crate::Program;
use crate::specialize::substitute_overrides;

/// Why an override that a target could have kept has lost its effect.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Frozen {
    /// It sizes an array, or a workgroup's size is computed from it.
    GivesSize,
    /// Another has its id, and a different default.
    Disagrees,
}

/// Gives overrides their defaults for good: those that a target `keeps` not, those that size an array, those from
/// which a workgroup size is computed, and those that share an id and disagree. Returns all but the first kind,
/// which the user may not expect.
pub fn freeze(module: &mut Module, keeps: impl Fn(&Override) -> bool) -> Result<Vec<(OverrideId, Frozen)>, Diagnostic> {
    if module.overrides.iter().all(|declaration| !declaration.preserved) {
        return Ok(Vec::new());
    }
    let lengths = module.types.declared().filter_map(|ty| match module.types.kind(ty) {
        TypeKind::Array(_, Length::Deferred(length)) | TypeKind::BufferArray(_, Length::Deferred(length)) => {
            Some(length)
        }
        _ => None,
    });
    let sizes = module.entry_points.iter().flat_map(|entry| entry.workgroup_size.iter().flatten().copied());
    let computed_sizes = sizes.filter(|size| size.is_deferred() && module.deferred[size.payload()].op != Op::Override);
    let sizing = needed_by(module, lengths.chain(computed_sizes))
        .into_iter()
        .filter(|&index| module.deferred[index].op == Op::Override)
        .map(|index| OverrideId::new(module.deferred.operands_at(index)[0].payload()));
    let mut reasons = Arena::filled(None, module.overrides.len());
    sizing.for_each(|id| reasons[id] = Some(Frozen::GivesSize));
    disagreeing(module).for_each(|id| reasons[id] = Some(Frozen::Disagrees));
    let mut frozen = Vec::new();
    for id in module.overrides.handles() {
        let declaration = &mut module.overrides[id];
        declaration.preserved &= keeps(declaration);
        if let Some(reason) = reasons[id].filter(|_| declaration.preserved) {
            declaration.preserved = false;
            frozen.push((id, reason));
        }
    }
    let mut diagnostics = Diagnostics::default();
    substitute_overrides(module, &[], &mut diagnostics);
    diagnostics.as_slice().first().map_or(Ok(frozen), |error| Err(error.clone()))
}

/// The constants that share an id but not their default. A text target has one override for each id.
fn disagreeing(module: &Module) -> impl Iterator<Item = OverrideId> {
    let mut defaults = HashMap::default();
    for declaration in module.overrides.iter() {
        let (first, disagree) = defaults.entry(declaration.id).or_insert((declaration.default, false));
        *disagree |= *first != declaration.default;
    }
    module.overrides.entries().filter(move |(_, it)| it.id.is_some() && defaults[&it.id].1).map(|(id, _)| id)
}

/// The indices, in order, of the deferred instructions that compute `values`.
fn needed_by(module: &Module, values: impl Iterator<Item = Value>) -> Vec<usize> {
    let mut is_needed = vec![false; module.deferred.len()];
    values.filter(|value| value.is_deferred()).for_each(|value| is_needed[value.payload()] = true);
    for index in (0..is_needed.len()).rev() {
        if is_needed[index] {
            let operands = module.deferred.operands_at(index).iter().filter(|operand| operand.is_deferred());
            operands.for_each(|operand| is_needed[operand.payload()] = true);
        }
    }
    is_needed.into_iter().enumerate().filter_map(|(index, is_needed)| is_needed.then_some(index)).collect()
}

/// Moves initializers to stores at the start of each entry point: those of outputs, those that are deferred, and
/// those of private variables that the target `lacks` a constant expression for.
pub fn move_initializers(program: &mut Program, lacks: impl Fn(&Module, Value) -> bool) {
    let moves = |module: &Module, id: GlobalId| {
        let (initializer, pointer) = (module.globals[id].initializer, module.pointer_of(id));
        let kind = initializer.as_constant().map(|constant| module.constants.kind(constant));
        match pointer.space {
            _ if !initializer.is_some() || kind == Some(ConstantKind::Undefined) => false,
            Space::Private => initializer.is_deferred() || lacks(module, initializer),
            // Zeroes for a block of built-in values would make the shader use all of them.
            Space::Output => kind != Some(ConstantKind::Zero) || !has_built_in_members(module, pointer.pointee),
            _ => false,
        }
    };
    let moved: Vec<_> = program.module.globals.handles().filter(|&id| moves(program.module, id)).collect();
    if moved.is_empty() {
        return;
    }
    for index in 0..program.module.entry_points.len() {
        let function = program.module.entry_points[index].function;
        let used = Reach::of(program.module, [function]).globals;
        program.prepend(function, |builder| {
            for &id in used.iter().filter(|id| moved.binary_search(id).is_ok()) {
                builder.store(id.into(), builder.module.globals[id].initializer);
            }
        });
    }
    moved.into_iter().for_each(|id| program.module.globals[id].initializer = Value::NONE);
    program.checkpoint("move initializers");
}

pub(crate) fn has_built_in_members(module: &Module, ty: polyshade_ir::Type) -> bool {
    let mut members = module.types.members(module.types.innermost(ty)).iter();
    members.any(|member| member.attributes.as_ref().is_some_and(|attributes| attributes.built_in.is_some()))
}

/// Computes deferred values at the start of each function that uses them. Only a `Copy` then reads an override.
pub fn compute_in_functions(program: &mut Program) {
    if program.module.overrides.iter().all(|declaration| !declaration.preserved) {
        return;
    }
    let mut computed = vec![Value::NONE; program.module.deferred.len()];
    for function in program.functions.clone() {
        let code = &program.module.functions[function].code;
        let operands = code.instructions().iter().flat_map(|instruction| code.operands(instruction));
        let mut needed = needed_by(program.module, operands.copied());
        if needed.is_empty() {
            continue;
        }
        let local = |computed: &[Value], operands: &[Value]| -> Vec<_> {
            operands.iter().map(|&value| if value.is_deferred() { computed[value.payload()] } else { value }).collect()
        };
        program.rewrite(function, |rewriter, source| {
            for index in if source.op == Op::Parameter { Vec::new() } else { std::mem::take(&mut needed) } {
                let (instruction, operands) =
                    (rewriter.module.deferred[index], rewriter.module.deferred.operands_at(index));
                let (op, operands) = match instruction.op {
                    Op::Override => (Op::Copy, vec![Value::deferred(index)]),
                    op => (op, local(&computed, operands)),
                };
                computed[index] = rewriter.emit(op, instruction.ty, &operands);
            }
            let has_deferred = source.operands.iter().any(|operand| operand.is_deferred());
            has_deferred
                .then(|| rewriter.copy(polyshade_ir::Source { operands: &local(&computed, source.operands), ..source }))
        });
    }
    program.checkpoint("compute deferred values");
}
