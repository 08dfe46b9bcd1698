//! Reads the instructions that compute on numbers.
//!
//! SPIR-V puts the sign of integers in the opcode, and the IR in the type, so operands and results are converted.

use polyshade_ir::{Op, Scalar, Signature, Type, Value, eval};
use spirv::{GlslStd450Op as Glsl, Op as Spv};

use super::{Definition, Id, InstructionSet, Operands, Reader, Result, fault, literal, malformed, mistyped};
use crate::spelling::{Meaning, Spelling, meaning_of};

/// `ty` with its integers given a sign.
#[inline]
pub fn with_sign(ty: Type, is_signed: Option<bool>) -> Type {
    match (ty.scalar(), is_signed) {
        (Some(scalar), Some(true)) if scalar.is_integer() => ty.with_scalar(scalar.signed()),
        (Some(scalar), Some(false)) if scalar.is_integer() => ty.with_scalar(scalar.unsigned()),
        _ => ty,
    }
}

impl Reader<'_, '_> {
    /// `value` with its components converted to `scalar`. What is not numeric is left for the verifier to refuse.
    #[inline]
    pub(super) fn convert(&mut self, value: Value, scalar: Scalar) -> Value {
        let from = self.builder.type_of(value);
        if from.scalar().is_none_or(|from| from == scalar) { value } else { self.convert_other(value, from, scalar) }
    }

    #[inline(never)]
    fn convert_other(&mut self, value: Value, from: Type, scalar: Scalar) -> Value {
        let ty = from.with_scalar(scalar);
        match eval::fold(self.builder.module, Op::Convert, ty, &[value]) {
            Some((constant, eval::Status::Ok)) => constant.into(),
            _ => self.builder.emit(Op::Convert, ty, &[value]),
        }
    }

    /// `value` with the scalars of `ty`, if both are integers.
    #[inline(always)]
    pub(super) fn cast(&mut self, value: Value, ty: Type) -> Value {
        let from = self.builder.type_of(value);
        match ty.scalar() {
            Some(scalar) if from != ty && scalar.is_integer() && from.scalar().is_some_and(Scalar::is_integer) => {
                self.convert(value, scalar)
            }
            _ => value,
        }
    }

    /// The value `id`, with its integers given a sign.
    pub(super) fn signed_value(&mut self, id: Id, is_signed: bool) -> Result<Value> {
        let value = self.value(id)?;
        Ok(self.cast(value, with_sign(self.builder.type_of(value), Some(is_signed))))
    }

    /// Applies an operation that takes the instruction's operands in their order.
    #[inline(always)]
    pub(super) fn spelled(&mut self, meaning: Meaning, ty: Type, ids: &[Id]) -> Result<Value> {
        if let (&[left, right], Signature::Same(..), None) = (ids, meaning.op.signature(), meaning.is_signed) {
            let operands = [self.value(left)?, self.value(right)?].map(|operand| self.cast(operand, ty));
            return Ok(self.builder.emit(meaning.op, ty, &operands));
        }
        self.spelled_with_signs(meaning, ty, ids)
    }

    fn spelled_with_signs(&mut self, Meaning { op, is_signed }: Meaning, ty: Type, ids: &[Id]) -> Result<Value> {
        let mut operands = self.values(ids)?;
        let first = self.builder.type_of(*operands.first().ok_or_else(malformed)?);
        let (alike, result) = match op.signature() {
            Signature::Custom => return Ok(self.builder.emit(op, ty, &operands)),
            Signature::Test(..) => (operands.len(), ty),
            Signature::Reduce(..) | Signature::Fixed(..) => (1, first),
            Signature::First(_) if op != Op::InsertBits => (1, ty),
            _ => (if op == Op::InsertBits { 2 } else { operands.len() }, ty),
        };
        if first.scalar().is_some_and(Scalar::is_integer) {
            let takes_result_sign = is_signed.is_none()
                && op != Op::CountOnes
                && with_sign(result, Some(true)) == with_sign(first, Some(true));
            let working = with_sign(if takes_result_sign { result } else { first }, is_signed);
            for (position, operand) in operands.iter_mut().enumerate() {
                *operand = match op {
                    _ if position < alike => self.cast(*operand, working),
                    Op::ExtractBits | Op::InsertBits => self.cast(*operand, Type::U32),
                    _ => *operand,
                };
            }
        } else if let (Op::Ldexp | Op::Refract, Some(last)) = (op, operands.last_mut()) {
            *last =
                self.convert(*last, if op == Op::Ldexp { Scalar::I32 } else { first.scalar().ok_or_else(mistyped)? });
        }
        let value = self.builder.op(op, &operands);
        self.conclude(value, ty)
    }

    /// `value` as the result type `ty`, from which it may differ only in the sign or width of its integers.
    #[inline(always)]
    pub(super) fn conclude(&mut self, value: Value, ty: Type) -> Result<Value> {
        let value = self.cast(value, ty);
        if self.builder.type_of(value) == ty { Ok(value) } else { Err(mistyped()) }
    }

    /// The instructions that the table of spellings lacks.
    #[inline(never)]
    pub(super) fn arithmetic(&mut self, op: Spv, ty: Type, ids: &[Id]) -> Result<Option<Value>> {
        let plain = |reader: &mut Self, op| reader.values(ids).map(|operands| reader.builder.emit(op, ty, &operands));
        let signed = |op| Meaning { op, is_signed: Some(true) };
        Ok(Some(match (op, ids) {
            (Spv::VectorTimesScalar | Spv::MatrixTimesScalar, _) => plain(self, Op::Scale)?,
            (Spv::VectorTimesMatrix | Spv::MatrixTimesVector | Spv::MatrixTimesMatrix, _) => {
                plain(self, Op::MatrixProduct)?
            }
            (Spv::Select, _) => plain(self, Op::Select)?,
            (Spv::SRem, _) => self.spelled(signed(Op::Rem), ty, ids)?,
            (Spv::SMod, _) => self.spelled(signed(Op::Modulo), ty, ids)?,
            (Spv::ConvertFToS | Spv::ConvertFToU | Spv::FConvert, &[id]) => {
                let (value, to) = (self.value(id)?, with_sign(ty, Some(op == Spv::ConvertFToS)));
                let value = self.convert(value, to.scalar().ok_or_else(mistyped)?);
                self.conclude(value, ty)?
            }
            (Spv::ConvertSToF | Spv::ConvertUToF | Spv::SConvert | Spv::UConvert, &[id]) => {
                let value = self.signed_value(id, matches!(op, Spv::ConvertSToF | Spv::SConvert))?;
                let value = self.convert(value, ty.scalar().ok_or_else(mistyped)?);
                self.conclude(value, ty)?
            }
            (Spv::Bitcast, &[id]) => self.value(id).map(|value| self.builder.bitcast(value, ty))?,
            (Spv::ConvertUToPtr, &[id]) => {
                let address = self.signed_value(id, false).map(|address| self.convert(address, Scalar::U64))?;
                self.builder.bitcast(address, ty)
            }
            (Spv::ConvertPtrToU, &[id]) => {
                let address = self.value(id).map(|pointer| self.builder.bitcast(pointer, Type::of(Scalar::U64)))?;
                self.conclude(address, ty)?
            }
            (Spv::IAddCarry | Spv::ISubBorrow | Spv::UMulExtended | Spv::SMulExtended, &[left, right]) => {
                self.wide_arithmetic(op, ty, left, right)?
            }
            (Spv::SDot | Spv::UDot, &[left, right, _]) if ty.scalar().is_some_and(|scalar| scalar.bits() == 32) => {
                let operands = [self.signed_value(left, false)?, self.signed_value(right, false)?];
                let product = self.builder.op(if op == Spv::SDot { Op::DotI4x8 } else { Op::DotU4x8 }, &operands);
                self.conclude(product, ty)?
            }
            (Spv::SDot | Spv::UDot | Spv::SUDot, &[left, right]) => {
                let scalar = ty.scalar().ok_or_else(mistyped)?;
                let operands = [self.signed_value(left, op != Spv::UDot)?, self.signed_value(right, op == Spv::SDot)?];
                let operands = operands.map(|vector| self.convert(vector, scalar));
                self.builder.emit(Op::Dot, ty, &operands)
            }
            _ => return self.float_comparison(op, ids),
        }))
    }

    /// The comparisons whose answer for NaN is not the usual one.
    fn float_comparison(&mut self, op: Spv, ids: &[Id]) -> Result<Option<Value>> {
        let (tests, is_negated): (&[Op], _) = match op {
            Spv::FOrdNotEqual => (&[Op::Less, Op::Greater], false),
            Spv::FUnordEqual => (&[Op::Less, Op::Greater], true),
            Spv::FUnordLessThan => (&[Op::GreaterEqual], true),
            Spv::FUnordLessThanEqual => (&[Op::Greater], true),
            Spv::FUnordGreaterThan => (&[Op::LessEqual], true),
            Spv::FUnordGreaterThanEqual => (&[Op::Less], true),
            _ => return Ok(None),
        };
        let operands = self.values(ids)?;
        let answers: Operands = tests.iter().map(|&test| self.builder.op(test, &operands)).collect();
        let any = if answers.len() == 1 { answers[0] } else { self.builder.op(Op::Or, &answers) };
        Ok(Some(if is_negated { self.builder.op(Op::Not, &[any]) } else { any }))
    }

    /// The instructions that give a struct of a low half and what overflowed it.
    fn wide_arithmetic(&mut self, op: Spv, ty: Type, left: Id, right: Id) -> Result<Value> {
        let is_signed = op == Spv::SMulExtended;
        let operands @ [left, right] = [self.signed_value(left, is_signed)?, self.signed_value(right, is_signed)?];
        let builder = &mut self.builder;
        let halves = match op {
            Spv::IAddCarry => {
                let sum = builder.op(Op::Add, &operands);
                [sum, builder.op(Op::Less, &[sum, left])]
            }
            Spv::ISubBorrow => [builder.op(Op::Sub, &operands), builder.op(Op::Less, &[left, right])],
            _ => [builder.op(Op::Mul, &operands), builder.op(Op::MulHigh, &operands)],
        };
        self.pair(ty, halves)
    }

    /// The struct `ty` of two values, which are converted to fit.
    fn pair(&mut self, ty: Type, mut parts: [Value; 2]) -> Result<Value> {
        for (index, part) in parts.iter_mut().enumerate() {
            let member = self.builder.module.types.part(ty, index).and_then(Type::scalar);
            *part = self.convert(*part, member.ok_or_else(mistyped)?);
        }
        Ok(self.builder.emit(Op::Construct, ty, &parts))
    }

    #[inline(never)]
    pub(super) fn extended(&mut self, ty: Type, operands: &[u32]) -> Result<Value> {
        let &[set, number, ref ids @ ..] = operands else { return Err(malformed()) };
        match (self.definition(set), ids) {
            (Definition::Set(InstructionSet::Glsl), _) if self.has_raw_type(ty, ids) => {
                let name = self.builder.module.names.intern("GLSL.std.450");
                self.raw_extended(name, number, ty, ids)
            }
            (Definition::Set(InstructionSet::Glsl), _) => {
                match u16::try_from(number).ok().and_then(|number| meaning_of(Spelling::Extended(number))) {
                    Some(meaning) => self.spelled(meaning, ty, ids),
                    None => self.unspelled_glsl(number, ty, ids),
                }
            }
            (Definition::Set(InstructionSet::DebugPrintf), &[format, ref arguments @ ..]) => {
                let mut operands = self.values(arguments)?;
                operands.insert(0, literal(polyshade_base::Handle::index(self.string(format)?) as u32)?);
                Ok(self.builder.statement(Op::DebugPrint, &operands))
            }
            (Definition::Set(InstructionSet::Other(name)), _) => self.raw_extended(name, number, ty, ids),
            _ => Err(fault(format!("uses %{set}, which is not an instruction set"))),
        }
    }

    fn unspelled_glsl(&mut self, number: u32, ty: Type, ids: &[Id]) -> Result<Value> {
        let (op, operands) = (Glsl::from_u32(number), self.values(ids)?);
        let &first = operands.first().ok_or_else(malformed)?;
        let builder = &mut self.builder;
        let parts = match op {
            Some(Glsl::PackDouble2x32 | Glsl::UnpackDouble2x32) => return Ok(builder.bitcast(first, ty)),
            Some(Glsl::Modf | Glsl::ModfStruct) => {
                [builder.op(Op::ModfFraction, &[first]), builder.op(Op::Trunc, &[first])]
            }
            Some(Glsl::Frexp | Glsl::FrexpStruct) => {
                let exponent = builder.type_of(first).with_scalar(Scalar::I32);
                [builder.op(Op::FrexpFraction, &[first]), builder.emit(Op::FrexpExponent, exponent, &[first])]
            }
            _ => return Err(fault(format!("names the unknown instruction {number} of `GLSL.std.450`"))),
        };
        let Some(&pointer) = operands.get(1) else { return self.pair(ty, parts) };
        let second = self.cast(parts[1], self.pointer_of(pointer)?.pointee);
        self.builder.store(pointer, second);
        Ok(parts[0])
    }
}
