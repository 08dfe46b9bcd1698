//! The built-in functions. A row of the [table](table) says how each is checked and lowered.

mod composed;
mod generic;
mod image;
mod synchronize;
mod table;
mod texture;
mod tile;
mod trace;

use polyshade_cfamily::ast::{Expr, ExprId};
use polyshade_cfamily::{Failure, Outcome, bail};
use polyshade_ir::{Op, Stage};
pub use table::{NAMES, find};

use super::Lowerer;
use super::expression::{Argument, Call};
use super::operand::Operand;
use crate::extensions::Gate;

pub struct Builtin {
    form: Form,
    pub gate: Gate,
    /// The stages that have it; all if this is empty.
    stages: &'static [Stage],
}

#[derive(Clone, Copy)]
enum Form {
    /// The first of these that fits the first argument exactly, or else the first that fits.
    Generic(&'static [generic::Overload]),
    Texture(texture::Variant),
    Query(texture::Query),
    Image(image::Function),
    Atomic(Op),
    Barrier(synchronize::Barrier),
    Interpolate(Op),
    Trace(trace::Function),
    IntegerDot {
        is_packed: bool,
        accumulates: bool,
    },
    Attachment(polyshade_ir::spirv::Op),
    CooperativeLoad,
    CooperativeStore,
    CooperativeProduct,
    Print,
}

impl Builtin {
    /// Whether it needs the place of some argument, and not only its value.
    pub fn takes_places(&self) -> bool {
        match self.form {
            Form::Generic(overloads) => overloads.iter().any(generic::Overload::has_outputs),
            Form::Texture(variant) => variant.contains(texture::Variant::SPARSE),
            Form::Image(function) => function == image::Function::SparseLoad,
            Form::Trace(function) => function.takes_places(),
            Form::Atomic(_) | Form::Interpolate(_) | Form::CooperativeLoad | Form::CooperativeStore => true,
            Form::Query(_)
            | Form::Attachment(_)
            | Form::Barrier(_)
            | Form::IntegerDot { .. }
            | Form::CooperativeProduct
            | Form::Print => false,
        }
    }

    pub fn takes_text(&self) -> bool {
        matches!(self.form, Form::Print)
    }
}

impl Lowerer<'_> {
    pub(super) fn call_builtin(&mut self, builtin: &Builtin, call: Call) -> Outcome<Operand> {
        if !builtin.stages.is_empty() {
            self.need_stage(builtin.stages, call.span, self.text(call.name))?;
        }
        match builtin.form {
            Form::Generic(overloads) => self.generic(overloads, call),
            Form::Texture(variant) => self.texture(variant, call),
            Form::Query(query) => self.query(query, call),
            Form::Image(function) => self.image(function, call),
            Form::Atomic(op) => self.atomic(op, call),
            Form::Barrier(barrier) => self.barrier(barrier, call),
            Form::Interpolate(op) => self.interpolate(op, call),
            Form::Trace(function) => self.trace(function, call),
            Form::IntegerDot { is_packed, accumulates } => self.integer_dot(is_packed, accumulates, call),
            Form::Attachment(opcode) => self.read_attachment(opcode, call),
            Form::CooperativeLoad => self.cooperative_transfer(true, call),
            Form::CooperativeStore => self.cooperative_transfer(false, call),
            Form::CooperativeProduct => self.cooperative_product(call),
            Form::Print => Err(self.no_overload(call)),
        }
    }

    /// `debugPrintfEXT`
    pub(super) fn print(&mut self, exprs: &[ExprId], span: polyshade_base::Span) -> Outcome<Operand> {
        let Some(&Expr::String(format)) = exprs.first().map(|&first| &self.ast[first]) else {
            bail!(span, "the first argument must be a string");
        };
        if self.text(format).contains('\0') {
            bail!(self.span(exprs[0]), "this string has a null character, or an escape with no digits");
        }
        let mut operands = vec![Self::literal(format)];
        for &expr in &exprs[1..] {
            let value = self.value(expr)?;
            if !value.ty.is_numeric() && self.builder.module.types.as_pointer(value.ty).is_none() {
                return Err(self.mismatch(value, self.span(expr), "a number or a vector"));
            }
            operands.push(value.get());
        }
        self.builder.span = span;
        self.builder.statement(Op::DebugPrint, &operands);
        Ok(Operand::VOID)
    }

    /// The number that `argument` is, which must be a constant.
    pub(super) fn fixed_argument(&mut self, argument: Argument) -> Outcome<u32> {
        let value = self.argument_value(argument)?.get();
        let number = self.builder.module.integer(value).and_then(|number| u32::try_from(number).ok());
        number.ok_or_else(|| Failure::new(argument.span, "this must be a constant integer that is not negative"))
    }

    /// Whether this stage can take derivatives.
    fn has_derivatives(&self) -> bool {
        self.stage == Stage::Fragment || self.shader.has_derivative_groups()
    }

    fn need_derivatives(&self, call: Call) -> Outcome<()> {
        if !self.has_derivatives() {
            bail!(call.span, "this takes derivatives, which a {} shader lacks", self.stage.name());
        }
        Ok(())
    }
}
