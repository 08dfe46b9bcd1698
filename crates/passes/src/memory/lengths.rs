//! Computes the lengths of runtime-sized arrays from sizes that the host passes, for a target that cannot ask.

use polyshade_base::{Diagnostic, Order};
use polyshade_ir::{GlobalId, Layout, LayoutKind, Op, Type, Value};

use super::part_stride;
use crate::bindings::{Added, add_uniform};
use crate::{Program, root_of};

/// Replaces `ArrayLength`. The added buffer holds, as `u32`, the bytes of each buffer that this returns.
pub fn lower(program: &mut Program) -> Result<Vec<GlobalId>, Diagnostic> {
    let mut measured = Vec::new();
    let asks = |program: &Program, function| {
        let code: &polyshade_ir::Code = &program.module.functions[function].code;
        code.instructions()
            .iter()
            .filter(|it| it.op == Op::ArrayLength)
            .map(|it| root_of(code, code.operands(it)[0]))
            .collect::<Vec<_>>()
    };
    let functions: Vec<_> =
        program.functions.iter().copied().filter(|&function| !asks(program, function).is_empty()).collect();
    for &function in &functions {
        measured.extend(asks(program, function).into_iter().filter_map(Value::as_global));
    }
    if functions.is_empty() {
        return Ok(measured);
    }
    measured.order();
    measured.dedup();
    let ty = program.module.types.array(Type::U32, measured.len().max(1) as u32);
    let layout = program.module.layouts.intern(LayoutKind::Array { stride: 4, element: Layout::NONE });
    let sizes = add_uniform(program, Added::BufferSizes, ty, layout);
    let mut refused = None;
    for function in functions {
        program.rewrite_some(
            function,
            |_, op| op == Op::ArrayLength,
            |rewriter, source| {
                let &array = source.operands.first().filter(|_| source.op == Op::ArrayLength)?;
                let global = root_of(&rewriter.draft.code, array).as_global();
                let position = global.and_then(|global| measured.binary_search(&global).ok());
                let (Some(position), Some(start)) = (position, global.and_then(|it| tail_offset(rewriter.module, it)))
                else {
                    refused = Some(rewriter.span);
                    return None;
                };
                let target = rewriter.pointer_of(array);
                let stride = part_stride(rewriter.module, target.pointee, target.layout);
                let size = rewriter.access_at(sizes.into(), position as u32);
                let (mut bytes, offset, stride) = (rewriter.load(size), rewriter.u32(start), rewriter.u32(stride));
                if start > 0 {
                    bytes = rewriter.op(Op::Sub, &[bytes, offset]);
                }
                Some(rewriter.op(Op::Div, &[bytes, stride]))
            },
        );
    }
    let message = "the target cannot tell the length of an array in an array of buffers";
    refused.map_or(Ok(measured), |span| Err(Diagnostic::error(span, message)))
}

/// The offset of the runtime-sized array of a single buffer.
fn tail_offset(module: &polyshade_ir::Module, buffer: GlobalId) -> Option<u32> {
    let pointer = module.pointer_of(buffer);
    if let polyshade_ir::TypeKind::BufferArray(..) = module.types.kind(pointer.pointee) {
        return None;
    }
    let (mut layout, mut offset) = (pointer.layout, 0_u32);
    while let LayoutKind::Struct { members, .. } = module.layouts.kind(layout) {
        (layout, offset) = members.last().map(|last| (last.layout, offset.saturating_add(last.offset)))?;
    }
    Some(offset)
}
