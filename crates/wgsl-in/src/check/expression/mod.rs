//! Expressions: the dispatch on their kind, names, and the load rule.

mod access;
mod call;
mod construct;
mod operation;
mod operator;
mod requirement;

pub use call::Arguments;
use polyshade_base::{Diagnostic, Handle, Name};
use polyshade_ir::{Op, Scalar, Type};

use super::call_graph::Accesses;
use super::names::Meaning;
use super::types::Traits;
use super::{Category, Checker, Operand};
use crate::syntax::ast::{ExpressionId, ExpressionKind, LocalId};
use crate::{Outcome, Reported};

impl Checker<'_> {
    /// The value of `expression`, which is loaded if it is a reference.
    #[inline]
    pub(super) fn value(&mut self, expression: ExpressionId) -> Outcome<Operand> {
        let operand = self.expression(expression)?;
        self.load(operand)
    }

    /// The value of `expression`, as the type `ty`.
    pub(super) fn value_as(&mut self, expression: ExpressionId, ty: Type) -> Outcome<Operand> {
        let operand = self.value(expression)?;
        self.convert(operand, ty)
    }

    /// The value of `expression`, which must be an `i32` or a `u32`.
    pub(super) fn integer_value(&mut self, expression: ExpressionId) -> Outcome<Operand> {
        let operand = self.value(expression)?;
        self.as_integer(operand)
    }

    /// `operand` as an `i32` or a `u32`.
    pub(super) fn as_integer(&mut self, operand: Operand) -> Outcome<Operand> {
        match operand.ty {
            Type::I32 | Type::U32 => Ok(operand),
            ty if ty == Type::of(Scalar::AbstractInt) => self.concretize(operand),
            _ => self.mismatch(operand, "`i32` or `u32`"),
        }
    }

    /// Checks that `operand`, which is `what`, is a const-expression.
    pub(super) fn constant(&mut self, operand: Operand, what: &str) -> Outcome<Operand> {
        if operand.is_constant() {
            return Ok(operand);
        }
        let reason = if operand.is_early() { "depends on an override" } else { "is known only at run time" };
        self.error_at(operand.at, format!("{what} must be a const-expression, but this {reason}"))
    }

    /// The value or reference that `at` stands for.
    pub(super) fn expression(&mut self, at: ExpressionId) -> Outcome<Operand> {
        let operand = match self.ast.expressions[at].kind {
            ExpressionKind::Literal(scalar, lane) => {
                self.need_scalar(scalar, self.span(at));
                Operand::new(self.ir.module.constants.numeric(Type::of(scalar), &[lane]).into(), Type::of(scalar), at)
            }
            ExpressionKind::Local(local) => self.local(local, at)?,
            ExpressionKind::Named(name, template) => self.global(name, template.is_empty(), at)?,
            ExpressionKind::Call(callee, arguments) => self.call_for_value(callee, arguments, at)?,
            ExpressionKind::Unary(operator, operand) => self.unary(operator, operand, at)?,
            ExpressionKind::Binary(..) => self.operator_chain(at)?,
            ExpressionKind::Index(..) | ExpressionKind::Member(..) => self.access_chain(at)?,
        };
        if !self.expression_types.is_empty() {
            self.record_type(at, self.store_type(operand));
        }
        Ok(operand)
    }

    /// The type of the value that `operand` is or refers to.
    fn store_type(&self, operand: Operand) -> Type {
        let pointer = self.ir.module.types.as_pointer(operand.ty).filter(|_| operand.category != Category::Value);
        pointer.map_or(operand.ty, |pointer| pointer.pointee)
    }

    #[inline]
    fn local(&mut self, local: LocalId, at: ExpressionId) -> Outcome<Operand> {
        if !self.body.bypassed.is_empty() {
            self.check_not_bypassed(local, at)?;
        }
        Ok(Operand { at, ..self.locals[local].ok_or(Reported)? })
    }

    #[cold]
    fn check_not_bypassed(&mut self, local: LocalId, at: ExpressionId) -> Outcome {
        let Some(&(_, jump)) = self.body.bypassed.iter().find(|(skipped, _)| skipped.contains(&local.index())) else {
            return Ok(());
        };
        let declared = self.ast.locals[local];
        let message = format!("this `continue` skips the declaration of `{}`", self.name(declared.name));
        let error = Diagnostic::error(jump, message).note(declared.span, "declared here");
        Err(self.report(error.note(self.span(at), "used here, in the `continuing` block")))
    }

    #[inline]
    fn global(&mut self, name: Name, is_plain: bool, at: ExpressionId) -> Outcome<Operand> {
        match self.meaning(name, at, "a value")? {
            Meaning::Value(value, ty) if is_plain => {
                if value.is_deferred() {
                    self.body.static_uses.push(value);
                }
                Ok(Operand::new(value, ty, at))
            }
            Meaning::Variable(global) if is_plain => {
                self.use_global(global, at);
                let ty = self.ir.module.globals[global].ty;
                Ok(Operand { value: global.into(), ty, at, category: Category::Reference })
            }
            _ => self.misplaced(at, "a value"),
        }
    }

    /// The load rule: a reference becomes the value in its memory.
    #[inline]
    pub(super) fn load(&mut self, operand: Operand) -> Outcome<Operand> {
        if operand.category == Category::Value { Ok(operand) } else { self.load_reference(operand) }
    }

    fn load_reference(&mut self, reference: Operand) -> Outcome<Operand> {
        let ty = self.store_type(reference);
        if !ty.is_numeric() {
            self.check_loadable(ty, reference.at)?;
        }
        self.note_access(reference.value, Accesses::READ);
        self.ir.span = self.span(reference.at);
        Ok(Operand::new(self.ir.emit(Op::Load, ty, &[reference.value]), ty, reference.at))
    }

    fn check_loadable(&mut self, ty: Type, at: ExpressionId) -> Outcome {
        let traits = self.facts(ty).traits;
        if traits.intersects(Traits::CONSTRUCTIBLE | Traits::HANDLE) {
            return self.check_value_size(ty, self.span(at));
        }
        let error = Diagnostic::error(self.span(at), format!("`{}` cannot be used as a value", self.spell(ty)));
        let has_atomics = traits.contains(Traits::PLAIN) && !traits.contains(Traits::WITHOUT_ATOMICS);
        Err(self.report(if has_atomics { error.help("read an atomic with `atomicLoad(&…)`") } else { error }))
    }
}
