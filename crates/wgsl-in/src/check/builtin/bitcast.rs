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
        // Abstract integers become `u32` directly, so each may be anything that an `i32` or a `u32` holds.
        let lanes = operand.value.as_constant().map_or(&[][..], |constant| self.ir.module.constants.lanes(constant));
        let fits = |&lane: &u64| (i32::MIN.into()..=u32::MAX.into()).contains(&(lane as i64));
        if to.scalar() == Some(Scalar::U32)
            && operand.ty == to.with_scalar(Scalar::AbstractInt)
            && lanes.iter().all(fits)
        {
            let bits: Vec<_> = lanes.iter().map(|&lane| u64::from(lane as u32)).collect();
            return Ok(Operand::new(self.ir.module.constants.numeric(to, &bits).into(), to, call.at));
        }
        match self.concretize(operand)? {
            operand if operand.ty == to => Ok(operand),
            operand => self.apply(Op::Bitcast, to, &[operand.value], call.at),
        }
    }
}
