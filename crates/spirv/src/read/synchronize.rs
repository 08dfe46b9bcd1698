//! Reads the operations that involve other invocations: atomics, barriers and subgroup operations.

use polyshade_ir::{MemorySemantics, Op, Scan, Scope, Synchronization, Type, Value};
use spirv::Op as Spv;

use super::arithmetic::with_sign;
use super::{Id, Operands, Reader, Result, fault, literal, malformed};
use crate::spelling::{Meaning, SUBGROUP_SPELLINGS, Spelling, meaning_of};

impl Reader<'_, '_> {
    fn scope(&mut self, id: Id) -> Result<Scope> {
        Scope::from_u32(self.number(id)?).ok_or_else(|| fault("names an unknown scope"))
    }

    fn synchronization(&mut self, scope: Id, semantics: Id) -> Result<Value> {
        let (scope, semantics) = (self.scope(scope)?, MemorySemantics::from_bits_truncate(self.number(semantics)?));
        Ok(Synchronization { scope, semantics }.to_operand())
    }

    pub(super) fn synchronize(&mut self, op: Spv, ids: &[Id]) -> Result {
        let (op, operands) = match (op, ids) {
            (Spv::AtomicStore, _) => return self.atomic(op, ids).map(drop),
            (Spv::MemoryBarrier, &[scope, semantics]) => {
                (Op::MemoryBarrier, [self.synchronization(scope, semantics)?, Value::NONE])
            }
            (Spv::ControlBarrier, &[waiting, scope, semantics]) => (
                Op::ControlBarrier,
                [self.synchronization(scope, semantics)?, Value::literal(self.scope(waiting)? as u32)],
            ),
            _ => return Err(malformed()),
        };
        self.builder.statement(op, &operands[..1 + usize::from(operands[1].is_some())]);
        Ok(())
    }

    pub(super) fn atomic(&mut self, opcode: Spv, ids: &[Id]) -> Result<Value> {
        let &[pointer, scope, semantics, ref rest @ ..] = ids else { return Err(malformed()) };
        let mut operands = Operands::from_slice(&[self.value(pointer)?, self.synchronization(scope, semantics)?]);
        let ty = self.pointer_of(operands[0])?.pointee;
        let plain = |op| Meaning { op, is_signed: None };
        let meaning = match opcode {
            Spv::AtomicIIncrement | Spv::AtomicFAddEXT => plain(Op::AtomicAdd),
            Spv::AtomicIDecrement => plain(Op::AtomicSub),
            Spv::AtomicFMinEXT => plain(Op::AtomicMin),
            Spv::AtomicFMaxEXT => plain(Op::AtomicMax),
            _ => meaning_of(Spelling::Core(opcode as u16)).ok_or_else(|| fault("is not for shaders"))?,
        };
        match opcode {
            Spv::AtomicIIncrement | Spv::AtomicIDecrement if ty.is_scalar() => {
                operands.push(self.builder.integer(ty, 1))
            }
            Spv::AtomicCompareExchange => operands.extend(self.values(rest.get(1..).ok_or_else(malformed)?)?),
            _ => operands.extend(self.values(rest)?),
        }
        Ok(match (meaning.op, with_sign(ty, meaning.is_signed), &*operands) {
            (Op::AtomicMin | Op::AtomicMax, compared, &[pointer, order, value]) if compared != ty => {
                let op = if meaning.op == Op::AtomicMin { Op::Min } else { Op::Max };
                self.exchange_extreme(op, [ty, compared], [pointer, order, value])
            }
            (op, ..) => self.builder.emit(op, if op == Op::AtomicStore { Type::VOID } else { ty }, &operands),
        })
    }

    /// An atomic minimum or maximum that compares with the other sign than its memory has.
    fn exchange_extreme(&mut self, op: Op, [ty, compared]: [Type; 2], [pointer, order, value]: [Value; 3]) -> Value {
        let (guess, value) = (self.builder.zero(ty), self.cast(value, compared));
        let region = self.builder.statement(Op::Loop, &[guess]);
        let expected = self.builder.emit(Op::Phi, ty, &[]);
        let old = self.cast(expected, compared);
        let new = self.builder.op(op, &[old, value]);
        let new = self.cast(new, ty);
        let builder = &mut self.builder;
        let found = builder.emit(Op::AtomicCompareExchange, ty, &[pointer, order, new, expected]);
        builder.statement(Op::Continuing, &[]);
        let is_done = builder.op(Op::Equal, &[found, expected]);
        builder.statement(Op::BreakIf, &[region, is_done, found, found]);
        builder.statement(Op::End, &[]);
        builder.emit(Op::Phi, ty, &[])
    }

    pub(super) fn subgroup(&mut self, opcode: Spv, ty: Type, ids: &[Id]) -> Result<Option<Value>> {
        let (&scope, mut ids) = ids.split_first().ok_or_else(malformed)?;
        let plain =
            SUBGROUP_SPELLINGS.iter().find(|row| row.1 == opcode).map(|row| Meaning { op: row.0, is_signed: None });
        let Some(Meaning { op, is_signed }) = plain.or(meaning_of(Spelling::Core(opcode as u16))) else {
            return Ok(None);
        };
        let scan = match op == Op::SubgroupBallotCount || plain.is_none() {
            true => Some(*ids.split_off_first().ok_or_else(malformed)?),
            false => None,
        };
        if self.scope(scope)? != Scope::Subgroup || scan > Some(Scan::Clustered as u32) {
            return Ok(None);
        }
        let mut operands = self.values(ids)?;
        for (position, operand) in operands.iter_mut().enumerate() {
            let to = if position == 0 { with_sign(self.builder.type_of(*operand), is_signed) } else { Type::U32 };
            *operand = self.cast(*operand, to);
        }
        match (scan, ids) {
            (Some(scan), [_, ..]) => operands.insert(1, Value::literal(scan)),
            (_, &[_, direction]) if op == Op::QuadSwap => operands[1] = literal(self.number(direction)?)?,
            _ => {}
        }
        let value = match op {
            Op::SubgroupAllEqual => self.builder.emit(op, Type::BOOL, &operands),
            Op::SubgroupBallotCount => self.builder.emit(op, Type::U32, &operands),
            _ => self.builder.op(op, &operands),
        };
        self.conclude(value, ty).map(Some)
    }
}
