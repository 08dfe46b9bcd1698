//! Expressions: the dispatch on their kind, names, literals and assignments.

mod access;
mod call;
mod conditional;
mod construct;
mod convert;
mod early;
mod operator;
mod overload;

pub use call::{Argument, Call};
pub use convert::Rank;
pub use early::Early;
use polyshade_base::{Handle, Name, Span};
use polyshade_cfamily::ast::{BinaryOp, Expr, ExprId};
use polyshade_cfamily::literal::{self, Number};
use polyshade_cfamily::{Failure, Outcome, bail};
use polyshade_ir::{Scalar, Type, Value};

use super::operand::{Marks, Operand};
use super::{Lowerer, Symbol};
use crate::extensions::{Features, Gate};

impl Lowerer<'_> {
    /// The value of `expr`.
    #[inline]
    pub(super) fn value(&mut self, expr: ExprId) -> Outcome<Operand> {
        let operand = self.expression(expr)?;
        self.read(operand, self.span(expr))
    }

    /// The value of `expr`, converted implicitly to `ty`.
    pub(super) fn value_as(&mut self, expr: ExprId, ty: Type) -> Outcome<Value> {
        let operand = self.value(expr)?;
        Ok(self.convert(operand, ty, self.span(expr))?.get())
    }

    /// The value or the place that `expr` stands for.
    pub(super) fn expression(&mut self, expr: ExprId) -> Outcome<Operand> {
        let span = self.span(expr);
        let operand = match self.ast[expr] {
            Expr::Name(name) => self.variable(name, span),
            Expr::Number(text) => self.predeclared[text.index()].map_or_else(|| self.number(text, span), Ok),
            Expr::Bool(truth) => Ok(Operand::value(self.builder.bool(truth), Type::BOOL)),
            Expr::Member(base, name) => self.member(base, name, span),
            Expr::Index(base, index) => self.index(base, index, span),
            Expr::Binary(..) => self.operator_chain(expr),
            Expr::Unary(op, operand) => self.unary(op, operand, span),
            Expr::Assign(op, target, value) => self.assign(op, target, value, span),
            Expr::Step { op, is_postfix, place } => self.step(op, is_postfix, place, span),
            Expr::Conditional(condition, first, second) => self.conditional(condition, [first, second], expr),
            Expr::Call(callee, arguments) => self.call(callee, arguments, span),
            _ => polyshade_cfamily::fail(span, "expected a value"),
        }?;
        if let Some(slot) = self.expression_types.get_mut(expr.index()) {
            *slot = operand.ty;
        }
        Ok(operand)
    }

    #[inline]
    pub(super) fn variable(&mut self, name: Name, span: Span) -> Outcome<Operand> {
        match self.scopes.find(name) {
            Some(&Symbol::Operand(operand)) => Ok(self.viewed(operand)),
            Some(&Symbol::Member(block, position)) => {
                let block = self.viewed(block);
                Ok(self.struct_member(block, position, span))
            }
            Some(&Symbol::Loose(position)) => Ok(self.loose_uniform(position, span)),
            None => self.predeclared[name.index()].map_or_else(|| self.built_in_variable(name, span), Ok),
            Some(_) => Err(self.unknown(name, span, "a value")),
        }
    }

    #[inline(never)]
    fn number(&mut self, text: Name, span: Span) -> Outcome<Operand> {
        let (number, suffix) = literal::number(self.text(text)).map_err(|message| Failure::new(span, message))?;
        let (scalar, gate) = match (number, suffix) {
            (Number::Integer(_), "") => (Scalar::I32, Gate::OPEN),
            (Number::Integer(_), "u" | "U") => (Scalar::U32, Gate::OPEN),
            (Number::Integer(_), "l" | "L") => (Scalar::I64, Gate::with(Features::I64)),
            (Number::Integer(_), "ul" | "UL" | "uL" | "Ul") => (Scalar::U64, Gate::with(Features::I64)),
            (Number::Integer(_), "s" | "S") => (Scalar::I16, Gate::with(Features::I16)),
            (Number::Integer(_), "us" | "US" | "uS" | "Us") => (Scalar::U16, Gate::with(Features::I16)),
            (Number::Float(..), "" | "f" | "F") => (Scalar::F32, Gate::OPEN),
            (Number::Float(..), "lf" | "LF" | "lF" | "Lf") => {
                (Scalar::F64, Gate { desktop: 400, ..Gate::with(Features::F64) })
            }
            (Number::Float(..), "hf" | "HF" | "hF" | "Hf") => (Scalar::F16, Gate::with(Features::F16)),
            _ => bail!(span, "this number cannot end in `{suffix}`"),
        };
        self.profile.require(gate, span, "a number of this type")?;
        let lane = match number {
            Number::Integer(bits) if scalar.bits() < 64 && bits >> scalar.bits() != 0 => {
                bail!(span, "this number needs more than {} bits", scalar.bits());
            }
            Number::Integer(bits) => bits,
            Number::Float(_, narrow) if scalar == Scalar::F32 => narrow.to_bits().into(),
            Number::Float(wide, _) => scalar.lane_from_float(wide),
        };
        let constant = self.builder.module.constants.numeric(Type::of(scalar), &[lane]);
        Ok(*self.predeclared[text.index()].insert(Operand::value(constant.into(), Type::of(scalar))))
    }

    #[inline(never)]
    fn assign(&mut self, op: Option<BinaryOp>, target: ExprId, source: ExprId, span: Span) -> Outcome<Operand> {
        let (mut place, mut value) = (self.expression(target)?, self.value(source)?);
        if let Some(op) = op {
            if place.marks.contains(Marks::WRITE_ONLY) {
                self.let_be_read(&mut place);
            }
            let old = self.read(place, self.span(target))?;
            value = self.binary(op, old, value, span)?;
        }
        self.writable(place, self.span(target))?;
        let value = self.convert(value, place.ty, self.span(source))?;
        self.write(place, value.get(), span)?;
        Ok(Operand::value(value.get(), place.ty).marked(place.marks))
    }

    #[inline(never)]
    fn step(&mut self, op: BinaryOp, is_postfix: bool, target: ExprId, span: Span) -> Outcome<Operand> {
        let place = self.expression(target)?;
        let old = self.read(place, span)?;
        let is_reference = self.builder.module.types.as_pointer(old.ty).is_some();
        let unit = match old.ty.scalar() {
            Some(Scalar::Bool) | None if !is_reference => return Err(self.mismatch(old, span, "a number")),
            scalar => Type::of(scalar.unwrap_or(Scalar::I32)),
        };
        let one = Operand::value(self.builder.integer(unit, 1), unit);
        let new = self.binary(op, old, one, span)?;
        self.write(place, new.get(), span)?;
        Ok(if is_postfix { old } else { new })
    }

    #[cold]
    pub(super) fn mismatch(&self, operand: Operand, span: Span, expected: &str) -> Failure {
        Failure::new(span, format!("expected {expected}, found `{}`", self.spell(operand.ty)))
    }
}
