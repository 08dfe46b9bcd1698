//! Traces a texture or a sampler back to its global.

use polyshade_ir::{Code, Flags, GlobalId, Module, Op, Type, TypeKind, Value};

/// The way to a handle: its global, and the index if that is an array.
#[derive(Clone, Copy)]
pub(crate) struct Path {
    pub global: GlobalId,
    /// A value of the code that was traced, a literal, or `NONE`.
    pub(super) index: Value,
    pub(super) flags: Flags,
}

/// Whether `ty` is a texture, a sampler, an array of them, or a pointer to any of these.
pub fn is_handle(module: &Module, ty: Type) -> bool {
    if ty.is_numeric() {
        return false;
    }
    let ty = module.types.as_pointer(ty).map_or(ty, |pointer| pointer.pointee);
    matches!(
        module.types.kind(module.types.innermost(ty)),
        TypeKind::Image(_) | TypeKind::Combined(_) | TypeKind::Sampler(_)
    )
}

/// The paths to a texture and to its sampler. A combined global is both.
pub(crate) fn trace(code: &Code, image: Value, sampler: Value) -> (Option<Path>, Option<Path>) {
    let (image, joined) = walk(code, image);
    let sampler = sampler.present().or(joined).map_or(image, |sampler| walk(code, sampler).0);
    (image, sampler)
}

/// The path to `value`, and the sampler that it was last combined with.
fn walk(code: &Code, mut value: Value) -> (Option<Path>, Option<Value>) {
    let (mut index, mut flags, mut sampler) = (Value::NONE, Flags::empty(), None);
    while let Some((step, operands)) = code.definition(value) {
        match (step.op, operands) {
            (Op::Access | Op::Index | Op::Extract, &[_, at]) if !index.is_some() => index = at,
            (Op::Combine, &[_, joined]) => sampler = sampler.or(Some(joined)),
            (Op::Access, [_]) | (Op::Load | Op::Copy | Op::ImageOf, _) => {}
            _ => break,
        }
        flags |= step.flags & Flags::NON_UNIFORM;
        value = operands[0];
    }
    (value.as_global().map(|global| Path { global, index, flags }), sampler)
}
