//! How functions use each global. Pointers and handles must have been specialized, so that each leads to its global.

use polyshade_base::Arena;
use polyshade_ir::{Code, FunctionId, GlobalId, ImageOperands, Module, Op, Value};

use crate::handles::trace;
use crate::root_of;

/// What is done with one global.
#[derive(Clone, Debug, Default)]
pub struct Usage {
    /// Whether its contents are read.
    pub is_read: bool,
    /// Whether its contents are written.
    pub is_written: bool,
    /// Whether it takes part in a depth comparison.
    pub is_compared: bool,
    /// The samplers that it is sampled with.
    pub samplers: Vec<GlobalId>,
}

/// What `functions` do with each global.
pub fn of(module: &Module, functions: &[FunctionId]) -> Arena<GlobalId, Usage> {
    let mut usages = Arena::filled(Usage::default(), module.globals.len());
    for code in functions.iter().map(|&function| &module.functions[function].code) {
        for instruction in code.instructions() {
            let (op, operands) = (instruction.op, code.operands(instruction));
            if (Op::Sample..=Op::QueryLevel).contains(&op) && op != Op::TexelPointer {
                note_texture(&mut usages, code, op, ImageOperands::from_operands(operands));
                continue;
            }
            let is_atomic = (Op::AtomicLoad..=Op::AtomicXor).contains(&op);
            let loads_handle = op == Op::Load && crate::handles::is_handle(module, instruction.ty);
            if (is_atomic || matches!(op, Op::Load | Op::Store | Op::WorkgroupUniformLoad))
                && !loads_handle
                && let Some(global) = root_of(code, operands[0]).as_global()
            {
                usages[global].is_read |= !matches!(op, Op::Store | Op::AtomicStore);
                usages[global].is_written |= op == Op::Store || is_atomic;
            }
        }
    }
    usages
}

fn note_texture(usages: &mut Arena<GlobalId, Usage>, code: &Code, op: Op, operands: ImageOperands) {
    let (image, sampler) = trace(code, operands.image, operands.sampler);
    for path in [image, sampler].into_iter().flatten() {
        let usage = &mut usages[path.global];
        usage.is_compared |= operands.reference != Value::NONE;
        *(if op == Op::ImageStore { &mut usage.is_written } else { &mut usage.is_read }) = true;
    }
    if let (Some(image), Some(sampler)) = (image, sampler)
        && image.global != sampler.global
        && !usages[image.global].samplers.contains(&sampler.global)
    {
        usages[image.global].samplers.push(sampler.global);
    }
}
