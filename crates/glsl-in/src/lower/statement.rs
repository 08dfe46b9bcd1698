//! GLSL's part in the shared lowering of statements.

use polyshade_base::{Diagnostics, Span};
use polyshade_cfamily::ast::{Ast, DeclId, Expr, ExprId};
use polyshade_cfamily::lower::{Exits, Lowering};
use polyshade_cfamily::{Outcome, bail};
use polyshade_ir::spirv::Op as Spv;
use polyshade_ir::{Builder, Flags, Op, Scalar, Stage, Type, Value};

use super::Lowerer;
use super::operand::{Marks, Operand};
use crate::extensions::Features;

impl<'a> Lowering<'a> for Lowerer<'a> {
    fn ast(&self) -> &'a Ast {
        self.ast
    }

    fn builder(&mut self) -> &mut Builder<'a> {
        &mut self.builder
    }

    fn exits(&mut self) -> &mut Exits {
        &mut self.exits
    }

    fn diagnostics(&mut self) -> &mut Diagnostics {
        self.diagnostics
    }

    #[inline]
    fn scoped<T>(&mut self, lower: impl FnOnce(&mut Self) -> T) -> T {
        let (outer, precision) = (self.scopes.open(), self.precision);
        let result = lower(self);
        self.scopes.close(outer);
        self.precision = precision;
        result
    }

    #[inline]
    fn effect(&mut self, expr: ExprId) -> Outcome<()> {
        match self.ast[expr] {
            Expr::Name(name) if self.scopes.find(name).is_none() => {
                self.word_statement(expr, self.text(name).to_owned())
            }
            _ => self.expression(expr).map(drop),
        }
    }

    fn condition(&mut self, expr: ExprId) -> Outcome<Value> {
        self.value_as(expr, Type::BOOL)
    }

    fn selector(&mut self, expr: ExprId) -> Outcome<Value> {
        let selector = self.value(expr)?;
        match selector.ty.scalar().filter(|scalar| selector.ty.is_scalar() && scalar.is_integer()) {
            Some(scalar) if scalar.bits() < 32 => Ok(self.cast(selector, Scalar::I32).get()),
            Some(_) => Ok(selector.get()),
            None => Err(self.mismatch(selector, self.span(expr), "an integer")),
        }
    }

    fn label(&mut self, expr: ExprId, ty: Type) -> Outcome<Value> {
        let label = self.early_integer(expr, "a `case`")?;
        let label = Operand::value(label, self.builder.type_of(label));
        Ok(self.cast(label, ty.scalar().unwrap_or(Scalar::I32)).get())
    }

    fn declare(&mut self, declaration: DeclId) -> Outcome<()> {
        self.declaration(declaration)
    }

    fn hoist(&mut self, declaration: DeclId) {
        self.hoist_variables(declaration);
    }

    fn return_statement(&mut self, value: Option<ExprId>, span: Span) -> Outcome<()> {
        let value = match (value, self.result.unwrap_or(Type::VOID)) {
            (None, Type::VOID) => None,
            (Some(_), Type::VOID) => bail!(span, "this function returns nothing"),
            (None, ty) => bail!(span, "this function returns `{}`", self.spell(ty)),
            (Some(value), ty) => Some(self.value_as(value, ty)?),
        };
        self.functions.has_returned = true;
        self.builder.span = span;
        let exit = self.builder.statement(Op::Return, value.as_slice());
        if self.functions.current.is_some_and(|id| self.functions.signatures[id].result_marks.contains(Marks::PRECISE))
        {
            self.builder.flag(exit, Flags::PRECISE);
        }
        Ok(())
    }

    fn discard(&mut self, span: Span) -> Outcome<()> {
        self.need_stage(&[Stage::Fragment], span, "discard")?;
        self.builder.statement(Op::Terminate, &[]);
        Ok(())
    }
}

impl Lowerer<'_> {
    /// The statements of extensions that are one word.
    #[cold]
    fn word_statement(&mut self, expr: ExprId, word: String) -> Outcome<()> {
        let (features, stage, op, raw) = match word.as_str() {
            "demote" => (Features::DEMOTE, Stage::Fragment, Op::Demote, None),
            "terminateInvocation" => (Features::TERMINATE, Stage::Fragment, Op::Terminate, None),
            "ignoreIntersectionEXT" => {
                (Features::RAY_TRACING, Stage::AnyHit, Op::RawTerminator, Some(Spv::IgnoreIntersectionKHR))
            }
            "terminateRayEXT" => (Features::RAY_TRACING, Stage::AnyHit, Op::RawTerminator, Some(Spv::TerminateRayKHR)),
            _ => return self.expression(expr).map(drop),
        };
        self.need(features, self.span(expr), &format!("`{word}`"))?;
        self.need_stage(&[stage], self.span(expr), &word)?;
        let template = raw.map(|opcode| self.template(opcode, 0));
        self.builder.statement(op, template.as_slice());
        Ok(())
    }
}
