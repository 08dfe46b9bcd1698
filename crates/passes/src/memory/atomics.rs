//! Finds the plain scalars that atomic operations act on, for a target that must declare them atomic.

use polyshade_base::HashSet;
use polyshade_ir::{Code, GlobalId, Op, Type, Value};
use smallvec::SmallVec;

use crate::Program;

/// Where atomic operations act. A mark covers all elements and components below it.
#[derive(Default)]
pub(super) struct Marks {
    /// The globals with such a scalar anywhere inside.
    pub globals: HashSet<GlobalId>,
    /// The members, each a struct and an index, with such a scalar anywhere inside.
    pub members: HashSet<(Type, usize)>,
}

pub(super) fn find(program: &Program) -> Marks {
    let (module, mut marks) = (&*program.module, Marks::default());
    let is_atomic = |op| (Op::AtomicLoad..=Op::AtomicXor).contains(&op);
    for code in program.functions.iter().map(|&function| &module.functions[function].code) {
        for atomic in code.instructions().iter().filter(|instruction| is_atomic(instruction.op)) {
            let pointer = code.operands(atomic)[0];
            let is_plain =
                module.types.as_pointer(module.type_of(code, pointer)).is_some_and(|it| it.pointee.is_scalar());
            let Some((global, indices)) = path(code, pointer).filter(|_| is_plain) else { continue };
            marks.globals.insert(global);
            indices.iter().rev().fold(module.pointer_of(global).pointee, |ty, &index| {
                let position = module.integer(index).unwrap_or(0) as usize;
                if module.types.as_struct(ty).is_some() {
                    marks.members.insert((ty, position));
                }
                module.types.part(ty, position).unwrap_or(ty)
            });
        }
    }
    marks
}

/// The global that `pointer` leads into, and the indices on the way, the last first.
fn path(code: &Code, mut pointer: Value) -> Option<(GlobalId, SmallVec<[Value; 8]>)> {
    let mut indices = SmallVec::new();
    while let Some((_, operands)) =
        code.definition(pointer).filter(|(step, _)| matches!(step.op, Op::Access | Op::Copy))
    {
        indices.extend(operands[1..].iter().rev().copied());
        pointer = operands[0];
    }
    Some((pointer.as_global()?, indices))
}
