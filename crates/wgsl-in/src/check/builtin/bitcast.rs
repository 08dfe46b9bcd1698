//! `bitcast`.

use polyshade_ir::{Op, Scalar, Type};

use super::Call;
use crate::Outcome;
use crate::check::types::concrete;
use crate::check::{Checker, Operand};

impl Checker<'_> {
    pub(super) fn bitcast(&mut self, to: Type, call: Call) -> Outcome<Operand> {
        let size = |ty: Type| {
            let scalar = ty.scalar().filter(|&scalar| scalar != Scalar::Bool && !ty.is_matrix())?;
            Some(concrete(scalar).bytes() * ty.rows())
        };
        let operand = match *call.arguments {
            [only] if size(to).is_some() && size(only.ty) == size(to) => only,
            _ => {
                let candidate = "<T>(S) where `S` and `T` are numeric scalars or vectors of one size";
                return Err(self.no_overload(call, [candidate]));
            }
        };
        // An abstract integer that fits only in `u32` may become one; a negative one is an `i32` first.
        let is_unsigned = to.scalar() == Some(Scalar::U32) && operand.ty == to.with_scalar(Scalar::AbstractInt);
        let lanes = operand.value.as_constant().map_or(&[][..], |constant| self.ir.module.constants.lanes(constant));
        if is_unsigned && lanes.iter().all(|&lane| Scalar::AbstractInt.integer(lane) >= 0) {
            return self.convert(operand, to);
        }
        match self.concretize(operand)? {
            operand if operand.ty == to => Ok(operand),
            operand => self.apply(Op::Bitcast, to, &[operand.value], call.at),
        }
    }
}
