//! The functions on numbers that take more than one operation.

use polyshade_cfamily::{Outcome, bail};
use polyshade_ir::RawOperand::{Next, Word};
use polyshade_ir::spirv::Op as Spv;
use polyshade_ir::{Capability, Op, Scalar, Scope, Space, Type, Value};

use crate::lower::Lowerer;
use crate::lower::expression::Call;
use crate::lower::operand::{Form, Marks, Operand};

#[derive(Clone, Copy)]
pub enum Composed {
    /// `mix` with a `bool`.
    Select,
    /// `dot`, which GLSL has for scalars too.
    Dot,
    Transpose,
    OuterProduct,
    Modf,
    Frexp,
    AddCarry,
    SubtractBorrow,
    MultiplyExtended,
    /// A ballot in 64 bits.
    NarrowBallot,
    /// A clock of this scope, in this type.
    Clock(Scope, Type),
    Rotate,
}

impl Lowerer<'_> {
    pub(super) fn composed(
        &mut self,
        composed: Composed,
        t: Type,
        values: &[Value],
        marks: Marks,
        call: Call,
    ) -> Outcome<Operand> {
        let (scalar, outputs) = (t.scalar().unwrap_or(Scalar::Bool), &call.arguments[values.len()..]);
        let (op, ty) = match composed {
            Composed::Select => return Ok(self.compute(Op::Select, t, &[values[2], values[1], values[0]], marks)),
            Composed::Dot => (if t.is_scalar() { Op::Mul } else { Op::Dot }, t.component()),
            Composed::Transpose => (Op::Transpose, Type::matrix(scalar, t.rows(), t.columns())),
            Composed::OuterProduct => {
                (Op::OuterProduct, Type::matrix(scalar, self.builder.type_of(values[1]).rows(), t.rows()))
            }
            Composed::Modf => {
                let whole = self.apply(Op::Trunc, t, values);
                self.give(outputs[0], whole).map(|()| (Op::ModfFraction, t))?
            }
            Composed::Frexp => {
                let exponent = self.apply(Op::FrexpExponent, t.with_scalar(Scalar::I32), values);
                return self
                    .give(outputs[0], exponent)
                    .map(|()| self.compute(Op::FrexpFraction, t, values, Marks::HIGH));
            }
            Composed::AddCarry | Composed::SubtractBorrow => {
                let adds = matches!(composed, Composed::AddCarry);
                let result = self.compute(if adds { Op::Add } else { Op::Sub }, t, values, Marks::HIGH);
                let compared = if adds { [result.get(), values[0]] } else { [values[0], values[1]] };
                let wraps = self.compute(Op::Less, t.with_scalar(Scalar::Bool), &compared, Marks::HIGH);
                let carry = self.cast(wraps, scalar).get();
                return self.give(outputs[0], carry).map(|()| result);
            }
            Composed::MultiplyExtended => {
                let [high, low] = [Op::MulHigh, Op::Mul].map(|op| self.apply(op, t, values));
                return self.give(outputs[0], high).and_then(|()| self.give(outputs[1], low)).map(|()| Operand::VOID);
            }
            Composed::NarrowBallot => {
                let ballot = self.builder.op(Op::SubgroupBallot, values);
                return Ok(self.low_half(ballot));
            }
            Composed::Clock(scope, ty) => {
                let scope = self.builder.u32(scope as u32);
                return Ok(Operand::value(self.raw(Spv::ReadClockKHR, ty, &[scope]), ty));
            }
            Composed::Rotate => {
                self.check_collective(Op::SubgroupShuffle, t, &[], call)?;
                let scope = self.builder.u32(Scope::Subgroup as u32);
                return Ok(Operand::value(self.raw(Spv::GroupNonUniformRotateKHR, t, &[&[scope], values].concat()), t));
            }
        };
        Ok(self.compute(op, ty, values, marks))
    }

    /// The first 64 bits of a ballot.
    pub(in crate::lower) fn low_half(&mut self, ballot: Value) -> Operand {
        let (halves, wide) = (self.builder.swizzle(ballot, &[0, 1]), Type::of(Scalar::U64));
        Operand::value(self.builder.bitcast(halves, wide), wide)
    }

    /// The dot product of integers in vectors or in the bytes of words, perhaps added to a third with saturation.
    pub(super) fn integer_dot(&mut self, is_packed: bool, accumulates: bool, call: Call) -> Outcome<Operand> {
        let mut operands: Vec<_> = call.arguments.iter().map(|argument| argument.operand).collect();
        let scalars: Option<Vec<_>> =
            operands.iter().map(|operand| operand.ty.scalar().filter(|scalar| scalar.is_integer())).collect();
        let (Some(&[first, second, ..]), true) = (scalars.as_deref(), operands.len() == 2 + usize::from(accumulates))
        else {
            return Err(self.no_overload(call));
        };
        let ty = operands[0].ty;
        if first.bits() != second.bits()
            || operands[1].ty.with_scalar(first) != ty
            || if is_packed { !ty.is_scalar() || first.bits() != 32 } else { !ty.is_vector() }
        {
            return Err(self.no_overload(call));
        }
        let wide = if first.bits() == 64 { Scalar::I64 } else { Scalar::I32 };
        let (result, opcodes) = match (first.is_signed(), second.is_signed()) {
            (true, true) => (wide, [Spv::SDot, Spv::SDotAccSat]),
            (false, false) => (wide.unsigned(), [Spv::UDot, Spv::UDotAccSat]),
            _ => (wide, [Spv::SUDot, Spv::SUDotAccSat]),
        };
        if !first.is_signed() && second.is_signed() {
            operands.swap(0, 1);
        }
        if let Some(&sum) = call.arguments.get(2) {
            operands[2] = self.argument_as(sum, Type::of(result))?;
        }
        let input = match (is_packed, first.bits(), ty.rows()) {
            (true, ..) => Capability::DotProductInput4x8BitPacked,
            (_, 8, 4) => Capability::DotProductInput4x8Bit,
            _ => Capability::DotProductInputAll,
        };
        let template = self.add_template(
            opcodes[usize::from(accumulates)],
            operands.iter().map(|_| Next).chain(is_packed.then_some(Word(0))).collect(),
        );
        self.builder.module.raw[template].requirements.capabilities.push(input);
        let values: Vec<_> =
            [Self::literal(template)].into_iter().chain(operands.iter().map(|operand| operand.get())).collect();
        Ok(Operand::value(self.builder.emit(Op::Raw, Type::of(result), &values), Type::of(result)))
    }

    pub(super) fn interpolate(&mut self, op: Op, call: Call) -> Outcome<Operand> {
        let second = match op {
            Op::InterpolateAtSample => Some(Type::I32),
            Op::InterpolateAtOffset => Some(Type::vector(Scalar::F32, 2)),
            _ => None,
        };
        let (Some(input), true) = (call.arguments.first(), call.arguments.len() == 1 + second.iter().len()) else {
            return Err(self.no_overload(call));
        };
        let place = match input.operand.form {
            Form::Place(place) if self.builder.pointer_of(place.pointer).space == Space::Input => place,
            _ => bail!(input.span, "only an input, or a part of one, can be interpolated"),
        };
        if place.components.is_some() && self.profile.is_es {
            bail!(input.span, "GLSL ES cannot interpolate a swizzle");
        }
        let ty = self.builder.pointer_of(place.pointer).pointee;
        if ty.is_matrix() || !ty.scalar().is_some_and(Scalar::is_float) {
            return Err(self.no_overload(call));
        }
        let second = second.map(|ty| self.argument_as(call.arguments[1], ty)).transpose()?.map(Operand::get);
        let whole = self.builder.emit(op, ty, &[&[place.pointer], second.as_slice()].concat());
        Ok(Operand::value(
            place.components.map_or(whole, |components| components.pick(&mut self.builder, whole)),
            input.operand.ty,
        ))
    }
}
