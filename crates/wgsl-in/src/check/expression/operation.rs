//! Applies an operation in the earliest phase that its operands allow: now, at pipeline creation, or at run time.

use polyshade_ir::eval::{self, Status};
use polyshade_ir::{Effect, Flags, Op, Type, Value, ValueKind};

use crate::Outcome;
use crate::check::{Checker, Operand};
use crate::syntax::ast::ExpressionId;

impl Checker<'_> {
    /// The result of `op`, which has the type `ty` and stands at `at`.
    #[inline]
    pub(in crate::check) fn apply(
        &mut self,
        op: Op,
        ty: Type,
        operands: &[Value],
        at: ExpressionId,
    ) -> Outcome<Operand> {
        self.ir.span = self.span(at);
        let is_late = operands.iter().any(|operand| operand.as_local().is_some());
        let value = match is_late && !eval::restricts_operands(op) {
            true => self.ir.emit(op, ty, operands),
            false => self.apply_with_checks(op, ty, operands)?,
        };
        Ok(Operand::new(value, ty, at))
    }

    fn apply_with_checks(&mut self, op: Op, ty: Type, operands: &[Value]) -> Outcome<Value> {
        let (mut is_late, mut is_deferred) = (op.effect() != Effect::Pure, false);
        for operand in operands {
            match operand.kind() {
                ValueKind::Local(_) | ValueKind::Global(_) => is_late = true,
                ValueKind::Deferred(_) => is_deferred = true,
                _ => {}
            }
        }
        if !is_late && !is_deferred {
            let (constant, status) = eval::fold(self.ir.module, op, ty, operands).expect("const-functions fold");
            return self.check_status(status).map(|()| constant.into());
        }
        let is_restricted = eval::restricts_operands(op);
        if is_restricted {
            let first = self.ir.type_of(operands[0]);
            self.check_status(eval::check_constant_operands(self.ir.module, op, first, operands))?;
        }
        if is_late {
            let value = self.ir.emit(op, ty, operands);
            let waits = is_restricted && is_deferred && !self.is_unevaluated;
            return Ok(self.ir.flag(value, if waits { Flags::CHECKED } else { Flags::empty() }));
        }
        let flags = if self.is_unevaluated { Flags::empty() } else { Flags::CHECKED };
        let value = self.ir.module.defer(op, flags, ty, operands, self.ir.span);
        // It is evaluated, and may fail, even if the code that has it is dropped.
        self.body.static_uses.push(value);
        Ok(value)
    }

    /// Reports a fault in what is being evaluated at the builder's span.
    #[inline]
    pub(in crate::check) fn check_status(&mut self, status: Status) -> Outcome {
        if status == Status::Ok || self.is_unevaluated { Ok(()) } else { self.error(self.ir.span, status.message()) }
    }

    /// A scalar `operand` widened to `size` components; a vector as it is.
    #[inline]
    pub(in crate::check) fn splat(&mut self, operand: Operand, size: u32) -> Outcome<Operand> {
        let Some(scalar) = operand.ty.scalar().filter(|_| size > 1 && operand.ty.is_scalar()) else {
            return Ok(operand);
        };
        let ty = Type::vector(scalar, size);
        if operand.is_constant() {
            return Ok(Operand::new(self.ir.splat(operand.value, size), ty, operand.at));
        }
        self.apply(Op::Splat, ty, &[operand.value], operand.at)
    }

    /// `operand` as a value that is known only at run time, as a `let` makes it.
    #[inline]
    pub(in crate::check) fn at_run_time(&mut self, operand: Operand) -> Operand {
        if !operand.is_early() {
            return operand;
        }
        self.ir.span = self.span(operand.at);
        Operand { value: self.ir.emit(Op::Copy, operand.ty, &[operand.value]), ..operand }
    }
}
