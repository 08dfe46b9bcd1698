//! Rules on integers that are checked now for a const-expression, at pipeline creation for an override-expression,
//! and not at all for a value that is known only at run time.

use polyshade_base::Handle;
use polyshade_ir::{Flags, Op, Scalar, Type, Value};

use crate::Outcome;
use crate::check::{Checker, Operand};

/// Holds every sum and difference of two 32-bit integers.
const WIDE: Type = Type::of(Scalar::I64);

impl Checker<'_> {
    /// Requires `least <= number <= greatest`.
    pub(in crate::check) fn require_range(
        &mut self,
        number: Operand,
        least: i64,
        greatest: i64,
        message: &str,
    ) -> Outcome<Operand> {
        match self.ir.module.integer(number.value) {
            Some(known) if (least.into()..=greatest.into()).contains(&known) => return Ok(number),
            None if !number.is_early() => return Ok(number),
            _ => {}
        }
        let (wide, at) = (self.widen(number)?, number.at);
        let [least, greatest] = [least, greatest].map(|bound| self.ir.integer(WIDE, bound.into()));
        let clamped = self.apply(Op::Clamp, WIDE, &[wide, least, greatest], at)?;
        let holds = self.apply(Op::Equal, Type::BOOL, &[wide, clamped.value], at)?;
        self.require(number, holds.value, message)
    }

    /// Requires that `number - base` is a multiple of `unit`.
    pub(in crate::check) fn require_multiple(
        &mut self,
        number: Operand,
        base: u32,
        unit: u32,
        message: &str,
    ) -> Outcome<Operand> {
        let [base, unit] = [base, unit].map(|known| self.ir.integer(WIDE, known.into()));
        self.require_that(number, &[(Op::Sub, base), (Op::Rem, unit)], Op::Equal, message)
    }

    /// Applies each of `steps` to `number`, and requires that `test` holds between the result and zero.
    pub(in crate::check) fn require_that(
        &mut self,
        number: Operand,
        steps: &[(Op, Value)],
        test: Op,
        message: &str,
    ) -> Outcome<Operand> {
        let is_late = |value: Value| !Operand { value, ..number }.is_early();
        if is_late(number.value) || steps.iter().any(|&(_, other)| is_late(other)) {
            return Ok(number);
        }
        let mut result = self.widen(number)?;
        for &(op, other) in steps {
            let other = self.widen(Operand { value: other, ..number })?;
            result = self.apply(op, WIDE, &[result, other], number.at)?.value;
        }
        let zero = self.ir.zero(WIDE);
        let holds = self.apply(test, Type::BOOL, &[result, zero], number.at)?;
        self.require(number, holds.value, message)
    }

    fn widen(&mut self, number: Operand) -> Outcome<Value> {
        Ok(self.apply(Op::Convert, WIDE, &[number.value], number.at)?.value)
    }

    /// `number`, which fails with `message` unless `condition` holds.
    fn require(&mut self, number: Operand, condition: Value, message: &str) -> Outcome<Operand> {
        match self.ir.module.integer(condition) {
            _ if self.is_unevaluated => Ok(number),
            Some(0) => self.error_at(number.at, message),
            Some(_) => Ok(number),
            None => {
                let (message, span) = (self.ir.module.names.intern(message), self.span(number.at));
                let operands = [number.value, condition, Value::literal(message.index() as u32)];
                let value = self.ir.module.defer(Op::Require, Flags::empty(), number.ty, &operands, span);
                self.body.static_uses.push(value);
                Ok(Operand { value, ..number })
            }
        }
    }
}
