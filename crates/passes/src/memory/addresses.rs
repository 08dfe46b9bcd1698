//! Turns physical pointers into arithmetic on addresses, so that a target needs no type for what they point to.

use polyshade_ir::{Builder, Flags, Layout, LayoutKind, Op, Scalar, Space, Type, Value};

use super::{Memory, part_stride};
use crate::Program;

const ADDRESS: Type = Type::of(Scalar::U64);

/// Leaves no `Access` on a physical pointer, and loads and stores through one only for a scalar, a packed vector of
/// numbers, or another pointer.
pub fn lower(program: &mut Program) {
    let types = &program.module.types;
    if !types.declared().any(|ty| types.as_pointer(ty).is_some_and(|pointer| pointer.space == Space::Physical)) {
        return;
    }
    for function in program.functions.clone() {
        program.rewrite(function, |rewriter, source| {
            let &base = source.operands.first().filter(|_| matches!(source.op, Op::Access | Op::Load | Op::Store))?;
            (rewriter.pointer_of(base).space == Space::Physical).then(|| match source.op {
                Op::Access => {
                    source.operands[1..].iter().fold(base, |base, &index| Addresses.part(rewriter, base, index))
                }
                Op::Load => super::load(&mut Addresses, rewriter, base, source.ty),
                _ => {
                    super::store(&mut Addresses, rewriter, base, source.operands[1]);
                    Value::NONE
                }
            })
        });
    }
    program.checkpoint("lower physical pointers");
}

struct Addresses;

/// `pointer` as one to what memory holds, if that moves at once.
fn leaf(builder: &mut Builder, pointer: Value) -> Option<Value> {
    let mut target = builder.pointer_of(pointer);
    if target.layout != Layout::NONE {
        return None;
    }
    if target.pointee.scalar() == Some(Scalar::Bool) {
        target.pointee = target.pointee.with_scalar(Scalar::U32);
    }
    let ty = builder.module.types.pointer(target);
    Some(builder.bitcast(pointer, ty))
}

impl Memory for Addresses {
    type Place = Value;

    fn part(&mut self, builder: &mut Builder, base: Value, index: Value) -> Value {
        let (whole, number) = (builder.pointer_of(base), builder.module.integer(index));
        let stride = i128::from(part_stride(builder.module, whole.pointee, whole.layout));
        let offset = match (builder.module.layouts.kind(whole.layout), number) {
            (LayoutKind::Struct { members, .. }, Some(member)) => Some(members[member as usize].offset.into()),
            _ => number.map(|number| number * stride),
        };
        // Through the address that `base` was made of, if it was made of one here.
        let mut address = match builder.draft.code.definition(base) {
            Some((cast, &[address])) if cast.op == Op::Bitcast && builder.type_of(address) == ADDRESS => address,
            _ => builder.bitcast(base, ADDRESS),
        };
        if offset != Some(0) {
            let mut distance = builder.integer(ADDRESS, offset.unwrap_or(stride));
            if offset.is_none() {
                let index = builder.convert(index, Scalar::U64);
                distance = builder.op(Op::Mul, &[index, distance]);
            }
            address = builder.op(Op::Add, &[address, distance]);
        }
        let part = builder.module.part_pointer(whole, number.unwrap_or(0) as usize).expect("the pointee has that part");
        let ty = builder.module.types.pointer(part);
        let pointer = builder.bitcast(address, ty);
        builder.flag(pointer, Flags::SAFE)
    }

    fn load(&mut self, builder: &mut Builder, pointer: Value) -> Option<Value> {
        let (ty, leaf) = (builder.pointer_of(pointer).pointee, leaf(builder, pointer)?);
        let value = builder.load(leaf);
        Some(ty.scalar().map_or(value, |scalar| builder.convert(value, scalar)))
    }

    fn store(&mut self, builder: &mut Builder, pointer: Value, value: Value) -> bool {
        let Some(leaf) = leaf(builder, pointer) else { return false };
        let value = builder.pointer_of(leaf).pointee.scalar().map_or(value, |scalar| builder.convert(value, scalar));
        builder.store(leaf, value);
        true
    }
}
