//! Conversions, implicit and explicit.

use polyshade_base::Span;
use polyshade_cfamily::{Outcome, bail};
use polyshade_ir::{Op, Scalar, Type, TypeKind};

use crate::extensions::Features;
use crate::lower::Lowerer;
use crate::lower::operand::{Form, Operand};

/// How good a match an argument is for a parameter, the best first.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
pub enum Rank {
    Exact,
    Promotion,
    Conversion,
    IntegerToFloat,
    IntegerToDouble,
}

impl Lowerer<'_> {
    /// How `from` converts implicitly to `to`, if it does.
    #[inline]
    pub(in crate::lower) fn scalar_rank(&self, from: Scalar, to: Scalar) -> Option<Rank> {
        if from == to {
            return Some(Rank::Exact);
        }
        let is_extended = self.profile.has(Features::CONVERSIONS);
        if from == Scalar::Bool || to == Scalar::Bool || self.profile.is_es && !is_extended {
            return None;
        }
        let takes_unsigned = self.profile.version >= 400 || is_extended || self.profile.has(Features::DESKTOP_4);
        Some(match (from.is_float(), to.is_float()) {
            (true, true) if to.bits() == 2 * from.bits() => Rank::Promotion,
            (true, true) if to.bits() > from.bits() => Rank::Conversion,
            (false, true) if to == Scalar::F64 => Rank::IntegerToDouble,
            (false, true) if to.bits() >= from.bits() => Rank::IntegerToFloat,
            (false, false) if to == Scalar::I32 && from.bits() < 32 => Rank::Promotion,
            (false, false) if to.bits() > from.bits() || takes_unsigned && to == from.unsigned() => Rank::Conversion,
            _ => return None,
        })
    }

    #[inline]
    pub(in crate::lower) fn rank(&self, from: Type, to: Type) -> Option<Rank> {
        match (from.scalar(), to.scalar()) {
            _ if from == to => Some(Rank::Exact),
            (Some(source), Some(target)) if from.with_scalar(target) == to => self.scalar_rank(source, target),
            _ => None,
        }
    }

    /// The scalar that both `a` and `b` convert to.
    #[inline]
    pub(in crate::lower) fn common_scalar(&self, a: Scalar, b: Scalar) -> Option<Scalar> {
        let takes_both = |&to: &Scalar| self.scalar_rank(a, to).and(self.scalar_rank(b, to)).is_some();
        if a == b { Some(a) } else { [a, b, Scalar::F32, Scalar::F64].into_iter().find(takes_both) }
    }

    /// The value `operand`, converted implicitly to `to`.
    #[inline]
    pub(in crate::lower) fn convert(&mut self, operand: Operand, to: Type, span: Span) -> Outcome<Operand> {
        if operand.ty == to && operand.get().is_some() { Ok(operand) } else { self.convert_other(operand, to, span) }
    }

    fn convert_other(&mut self, operand: Operand, to: Type, span: Span) -> Outcome<Operand> {
        match (operand.form, to.scalar()) {
            (Form::Value(_), Some(scalar)) if self.rank(operand.ty, to).is_some() => Ok(self.cast(operand, scalar)),
            (Form::Value(value), None) if let Some(copy) = self.copy_as(value, operand.ty, to) => {
                Ok(Operand::value(copy, to))
            }
            _ if operand.ty == to => bail!(span, "`{}` cannot be used as a value", self.spell(to)),
            _ => Err(self.mismatch(operand, span, &format!("`{}`", self.spell(to)))),
        }
    }

    /// An array whose length was settled late has a type of its own, and is copied element by element.
    fn copy_as(&mut self, value: polyshade_ir::Value, from: Type, to: Type) -> Option<polyshade_ir::Value> {
        let (TypeKind::Array(element, have), TypeKind::Array(wanted, want)) =
            (self.builder.kind(from), self.builder.kind(to))
        else {
            return None;
        };
        let is_late = Self::as_implicit(have).or(Self::as_implicit(want)).is_some();
        let count = self
            .default_length(have)
            .filter(|&count| is_late && element == wanted && Some(count) == self.default_length(want))?;
        let parts: Vec<_> = (0..count).map(|index| self.part(value, index)).collect();
        Some(self.apply(Op::Construct, to, &parts))
    }

    /// The numeric value `operand` in the same shape, made of `scalar`.
    #[inline]
    pub(in crate::lower) fn cast(&mut self, operand: Operand, scalar: Scalar) -> Operand {
        let to = operand.ty.with_scalar(scalar);
        if to == operand.ty { operand } else { self.compute(Op::Convert, to, &[operand.get()], operand.marks) }
    }
}
