//! Evaluation on a module's constants, arrays and structs included.

use smallvec::SmallVec;

use super::{Numeric, Status, apply, swizzle};
use crate::{Constant, ConstantKind, Module, Op, Swizzle, Type, Value, ValueKind};

/// The most parts that an `Insert` copies. Past it, folding would cost more than the instruction does.
const LARGEST_REBUILT: u32 = 256;

/// Applies a pure operation, if all its operands are defined constants or literals.
pub fn fold(module: &mut Module, op: Op, ty: Type, operands: &[Value]) -> Option<(Constant, Status)> {
    let first = operands.first()?.as_constant()?;
    let result = match op {
        Op::Copy => first,
        Op::Extract => {
            operands[1..].iter().try_fold(first, |whole, index| module.constant_part(whole, index.payload()))?
        }
        Op::Insert => insert(module, first, operands[1].as_constant()?, &operands[2..])?,
        Op::Index => {
            let index = module.integer(operands[1])?;
            let last = i128::from(module.types.part_count(module.constants.ty(first))?) - 1;
            let part = module.constant_part(first, index.clamp(0, last) as usize)?;
            return Some((part, if (0..=last).contains(&index) { Status::Ok } else { Status::IndexOutOfBounds }));
        }
        Op::Construct if !ty.is_numeric() => {
            let parts: Option<SmallVec<[_; 16]>> = operands.iter().map(|part| part.as_constant()).collect();
            module.constants.aggregate(ty, &parts?)
        }
        Op::Select if !ty.is_numeric() => {
            operands[if module.integer(operands[0])? != 0 { 1 } else { 2 }].as_constant()?
        }
        Op::Swizzle => {
            let picked = swizzle(&numeric(module, operands[0])?, Swizzle::from_operand(operands[1]), ty);
            module.constants.numeric(ty, picked.lanes())
        }
        _ => {
            let mut numerics = SmallVec::<[Numeric; 4]>::new();
            for &operand in operands {
                numerics.push(numeric(module, operand)?);
            }
            let (result, status) = apply(op, ty, &numerics)?;
            return Some((module.constants.numeric(ty, result.lanes()), status));
        }
    };
    Some((result, Status::Ok))
}

#[inline]
pub(super) fn numeric(module: &Module, value: Value) -> Option<Numeric> {
    let ValueKind::Constant(constant) = value.kind() else { return None };
    match module.constants.kind(constant) {
        ConstantKind::Numeric(lanes) => Some(Numeric::new(module.constants.ty(constant), lanes)),
        _ => None,
    }
}

fn insert(module: &mut Module, whole: Constant, part: Constant, path: &[Value]) -> Option<Constant> {
    let Some((index, rest)) = path.split_first() else { return Some(part) };
    let ty = module.constants.ty(whole);
    let count = module.types.part_count(ty).filter(|&count| count <= LARGEST_REBUILT)?;
    let mut parts = SmallVec::<[Value; 16]>::new();
    for position in 0..count as usize {
        let old = module.constant_part(whole, position)?;
        parts.push(if position == index.payload() { insert(module, old, part, rest)? } else { old }.into());
    }
    fold(module, Op::Construct, ty, &parts).map(|(rebuilt, _)| rebuilt)
}
