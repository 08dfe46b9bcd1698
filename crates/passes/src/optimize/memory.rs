//! What is known of memory: which never changes, when the rest may have, and which functions leave it alone.

use polyshade_base::Arena;
use polyshade_ir::{
    Access, Attributes, BuiltIn, Code, Decoration, Effect, FunctionId, Instruction, Module, Op, Qualifiers, Space,
    Value,
};

use crate::Program;
use crate::program::callee_of;

/// Whether a load through `pointer` gives the same value throughout an invocation.
pub fn is_immutable(module: &Module, code: &Code, mut pointer: Value) -> bool {
    let Some(target) = module.types.as_pointer(module.type_of(code, pointer)) else { return false };
    match target.space {
        Space::Uniform | Space::Immediate | Space::Handle => return true,
        Space::Input => {}
        Space::Storage if target.access == Access::Read => {}
        _ => return false,
    }
    while let Some((_, operands)) =
        code.definition(pointer).filter(|(step, _)| matches!(step.op, Op::Access | Op::Copy))
    {
        pointer = operands[0];
    }
    pointer.as_global().is_some_and(|global| !may_change(&module.globals[global].attributes))
}

/// Whether other invocations can write what `pointer` points to.
pub fn is_shared(module: &Module, code: &Code, pointer: Value) -> bool {
    let target = module.types.as_pointer(module.type_of(code, pointer));
    target.is_some_and(|target| matches!(target.space, Space::Workgroup | Space::Storage | Space::Physical))
        && !is_immutable(module, code, pointer)
}

/// Whether a variable that the shader cannot write may change all the same.
fn may_change(attributes: &Attributes) -> bool {
    use BuiltIn::*;
    let is_volatile = |built_in| {
        matches!(built_in, HelperInvocation | RayTmaxKHR | SMIDNV | WarpIDNV | SubgroupSize | SubgroupLocalInvocationId)
            || (SubgroupEqMask as u32..=SubgroupLtMask as u32).contains(&(built_in as u32))
    };
    attributes.qualifiers.intersects(Qualifiers::VOLATILE | Qualifiers::COHERENT)
        || attributes.built_in.is_some_and(is_volatile)
        || attributes.decorations.iter().any(|(decoration, _)| *decoration == Decoration::Aliased)
}

/// For each function, whether its result depends on its arguments alone, and it does nothing else.
pub fn find_pure_functions(program: &Program) -> Arena<FunctionId, bool> {
    let module = &*program.module;
    let mut is_pure = Arena::filled(false, module.functions.len());
    for &id in &program.functions {
        let (function, code) = (&module.functions[id], &module.functions[id].code);
        let is_own = |pointer| {
            module.types.as_pointer(module.type_of(code, pointer)).is_some_and(|to| to.space == Space::Function)
        };
        let keeps_to_itself = |instruction: &Instruction| match (instruction.op, code.operands(instruction)) {
            (Op::Load, &[pointer, ..]) => is_own(pointer) || is_immutable(module, code, pointer),
            (Op::Store, &[pointer, ..]) => is_own(pointer),
            (Op::Call, call) => is_pure[callee_of(call)],
            (Op::Terminate | Op::RawTerminator, _) => false,
            (op, _) => {
                op == Op::Variable || matches!(op.effect(), Effect::Pure | Effect::Structure | Effect::Terminates)
            }
        };
        let takes_pointer = function.parameters().any(|ty| module.types.as_pointer(ty).is_some());
        is_pure[id] = !takes_pointer && code.instructions().iter().all(keeps_to_itself);
    }
    is_pure
}

/// For each kind of memory, a number that changes whenever that memory may.
pub struct Epochs {
    of_kind: [u32; 5],
    clock: u32,
    /// Whether the source calls some memory volatile, which is taken for all that is shared.
    has_volatile: bool,
}

impl Epochs {
    pub fn new(module: &Module) -> Self {
        let members = module.types.structs.iter().flat_map(|declaration| &declaration.members);
        let mut attributes = members
            .filter_map(|member| member.attributes.as_deref())
            .chain(module.globals.iter().map(|global| &global.attributes));
        let has_volatile = attributes.any(|attributes| attributes.qualifiers.contains(Qualifiers::VOLATILE));
        Self { of_kind: [1; 5], clock: 1, has_volatile }
    }

    fn kind(space: Space) -> Option<usize> {
        Some(match space {
            Space::Function => 0,
            Space::Private => 1,
            Space::Output => 2,
            Space::Workgroup => 3,
            Space::Storage | Space::Physical | Space::Texel => 4,
            _ => return None,
        })
    }

    /// The epoch of what `pointer` points to, unless each load of it must be kept.
    pub fn of(&self, module: &Module, code: &Code, pointer: Value) -> Option<u32> {
        let space = module.types.as_pointer(module.type_of(code, pointer))?.space;
        if self.has_volatile && matches!(space, Space::Workgroup | Space::Storage | Space::Physical) {
            return None;
        }
        if is_immutable(module, code, pointer) { Some(0) } else { Some(self.of_kind[Self::kind(space)?]) }
    }

    /// Notes a store to `space`.
    pub fn write(&mut self, space: Space) {
        self.clock += 1;
        Self::kind(space).into_iter().for_each(|kind| self.of_kind[kind] = self.clock);
    }

    /// Notes that any memory may have changed.
    pub fn write_all(&mut self) {
        self.clock += 1;
        self.of_kind.fill(self.clock);
    }
}
