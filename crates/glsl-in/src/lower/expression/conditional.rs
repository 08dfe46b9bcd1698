//! `?:`, `&&` and `||`, which branch only around what has effects or could fault.

use polyshade_base::{Span, limits};
use polyshade_cfamily::ast::ExprId;
use polyshade_cfamily::lower::short_circuit;
use polyshade_cfamily::{Outcome, bail};
use polyshade_ir::{Op, Type, Value};

use crate::lower::Lowerer;
use crate::lower::operand::{Marks, Operand};

impl Lowerer<'_> {
    fn is_harmless(&self, expr: ExprId) -> bool {
        let node = &self.ast.exprs[expr];
        // A member may lie behind a null reference.
        !node.may_write && !node.may_fault && self.globals.references.is_empty()
    }

    #[inline(never)]
    pub(super) fn logical(&mut self, is_or: bool, left: Operand, right: ExprId, span: Span) -> Outcome<Operand> {
        let (left, op) = (self.convert(left, Type::BOOL, span)?.get(), if is_or { Op::Or } else { Op::And });
        let (start, mut free) = (self.builder.draft.code.len(), None);
        let value = if self.is_harmless(right) {
            free = Some(self.value_as(right, Type::BOOL)?);
            Value::NONE
        } else {
            short_circuit(self, is_or, left, |this| {
                let before = this.builder.draft.code.len();
                let value = this.value_as(right, Type::BOOL)?;
                free = (this.builder.draft.code.len() == before).then_some(value);
                Ok(value)
            })?
        };
        let Some(right) = free else { return Ok(Operand::value(value, Type::BOOL)) };
        if value.is_some() {
            self.builder.draft.code.truncate(start);
        }
        Ok(Operand::value(self.apply(op, Type::BOOL, &[left, right]), Type::BOOL))
    }

    #[inline(never)]
    pub(super) fn conditional(&mut self, condition: ExprId, arms: [ExprId; 2], expr: ExprId) -> Outcome<Operand> {
        let (condition, span) = (self.value_as(condition, Type::BOOL)?, self.span(expr));
        let known = self.builder.module.integer(condition).map(|truth| usize::from(truth == 0));
        let operands = match known {
            Some(taken) => [self.arm_if(taken == 0, arms[0])?, self.arm_if(taken == 1, arms[1])?],
            None if arms.iter().all(|&arm| self.is_harmless(arm)) => [self.value(arms[0])?, self.value(arms[1])?],
            None => return self.branch(condition, arms, expr),
        };
        let ty = self.common_type(operands, span)?;
        match known {
            Some(taken) if ty == Type::VOID => Ok(operands[taken]),
            Some(taken) => self.convert(operands[taken], ty, span),
            None => self.select(condition, operands, ty, span),
        }
    }

    /// Checks `arm`, and keeps its code only if it `is_taken`.
    fn arm_if(&mut self, is_taken: bool, arm: ExprId) -> Outcome<Operand> {
        let start = self.builder.draft.code.len();
        let operand = self.value(arm)?;
        if !is_taken {
            self.builder.draft.code.truncate(start);
        }
        Ok(operand)
    }

    fn select(&mut self, condition: Value, [first, second]: [Operand; 2], ty: Type, span: Span) -> Outcome<Operand> {
        let (first, second) = (self.convert(first, ty, span)?, self.convert(second, ty, span)?);
        self.builder.span = span;
        let mut condition = Operand::value(condition, Type::BOOL);
        if ty.is_vector() && condition.is_early() {
            condition = self.widen(condition, ty);
        }
        Ok(self.compute(Op::Select, ty, &[condition.get(), first.get(), second.get()], first.marks | second.marks))
    }

    fn branch(&mut self, condition: Value, arms: [ExprId; 2], expr: ExprId) -> Outcome<Operand> {
        let (start, span) = (self.builder.draft.code.len(), self.span(expr));
        if self.builder.depth() >= limits::REGION_DEPTH {
            bail!(span, "control flow nests deeper than the limit of {}", limits::REGION_DEPTH);
        }
        let (region, mut operands, mut has_code) =
            (self.builder.statement(Op::If, &[condition]), [Operand::VOID; 2], false);
        let mut ty = self.early.conditionals.get(&expr).copied();
        for (position, arm) in arms.into_iter().enumerate() {
            let before = self.builder.draft.code.len();
            operands[position] = self.value(arm)?;
            if position == 1 {
                ty = Some(self.common_type(operands, span)?);
            }
            if let Some(ty) = ty.filter(|&ty| ty != Type::VOID) {
                operands[position] = self.convert(operands[position], ty, span)?;
            }
            has_code |= self.builder.draft.code.len() > before;
            let exit = [region, operands[position].get()];
            self.builder.statement(Op::Break, &exit[..1 + usize::from(exit[1].is_some())]);
            self.builder.statement([Op::Else, Op::End][position], &[]);
        }
        let ty = operands[1].ty;
        if has_code && operands[0].ty == ty {
            let marks = (operands[0].marks | operands[1].marks) & Marks::OF_VALUES;
            return Ok(if ty == Type::VOID {
                Operand::VOID
            } else {
                Operand::value(self.builder.emit(Op::Phi, ty, &[]), ty).marked(marks)
            });
        }
        self.builder.draft.code.truncate(start);
        if !has_code {
            return self.select(condition, operands, ty, span);
        }
        // The first arm needs a conversion, which only the second showed.
        self.early.conditionals.insert(expr, ty);
        self.branch(condition, arms, expr)
    }

    fn common_type(&self, [first, second]: [Operand; 2], span: Span) -> Outcome<Type> {
        let scalar = first.ty.scalar().zip(second.ty.scalar()).and_then(|(a, b)| self.common_scalar(a, b));
        match scalar
            .map(|scalar| (first.ty.with_scalar(scalar), second.ty.with_scalar(scalar)))
            .unwrap_or((first.ty, second.ty))
        {
            (a, b) if a == b => Ok(a),
            _ => {
                bail!(span, "the two results have the types `{}` and `{}`", self.spell(first.ty), self.spell(second.ty))
            }
        }
    }
}
