//! Lowers the functions on numeric values.

use polyshade_ir::{Op, Scalar, Type, Value};
use smallvec::SmallVec;

use super::Call;
use super::overload::Overload;
use crate::Outcome;
use crate::check::types::ResultStruct;
use crate::check::{Checker, Operand};

#[derive(Clone, Copy)]
pub enum Lowering {
    /// One operation on the arguments.
    Direct(Op),
    /// The same, with a literal after them.
    WithLiteral(Op, Value),
    /// One operation on a vector; a scalar is the result itself.
    OfVector(Op),
    /// Packs components after clamping them to the range of a scalar.
    PackClamped(Op, Scalar),
    Abs,
    Frexp,
    Modf,
    Select,
    Transpose,
}

impl Checker<'_> {
    pub(super) fn math(&mut self, overload: Overload, lowering: Lowering, call: Call) -> Outcome<Operand> {
        let (arguments, at) = (self.resolve(overload, call)?, call.at);
        let values: SmallVec<[Value; 4]> = arguments.iter().map(|argument| argument.value).collect();
        let t = arguments.first().map_or(Type::VOID, |first| first.ty);
        match lowering {
            Lowering::OfVector(_) if t.is_scalar() => Ok(arguments[0]),
            Lowering::Direct(op) | Lowering::OfVector(op) => self.apply(op, op.result_type(t), &values, at),
            Lowering::WithLiteral(op, literal) => self.apply(op, t, &[values[0], literal], at),
            Lowering::PackClamped(op, byte) => {
                let bounds = <[i128; 2]>::from(byte.integer_range()).map(|bound| self.ir.integer(t, bound));
                let clamped = self.apply(Op::Clamp, t, &[values[0], bounds[0], bounds[1]], at)?;
                self.apply(op, Type::U32, &[clamped.value], at)
            }
            Lowering::Abs if t.scalar().is_some_and(Scalar::is_unsigned) => Ok(arguments[0]),
            Lowering::Abs => self.apply(Op::Abs, t, &values, at),
            Lowering::Frexp => self.split(ResultStruct::Frexp, [Op::FrexpFraction, Op::FrexpExponent], arguments[0]),
            Lowering::Modf => self.split(ResultStruct::Modf, [Op::ModfFraction, Op::Trunc], arguments[0]),
            Lowering::Select => self.apply(Op::Select, t, &[values[2], values[1], values[0]], at),
            Lowering::Transpose => {
                let transposed = Type::matrix(t.scalar().expect("`T` is numeric"), t.rows(), t.columns());
                self.apply(Op::Transpose, transposed, &values, at)
            }
        }
    }

    /// The struct whose members `ops` compute of `number`.
    fn split(&mut self, kind: ResultStruct, ops: [Op; 2], number: Operand) -> Outcome<Operand> {
        let ty = self.result_struct(kind, number.ty);
        let [first, second] = [0, 1].map(|position| {
            let member = self.ir.module.types.members(ty)[position].ty;
            self.apply(ops[position], member, &[number.value], number.at)
        });
        self.apply(Op::Construct, ty, &[first?.value, second?.value], number.at)
    }
}
