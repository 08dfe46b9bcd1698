//! Statements: sequences and declarations.

mod assignment;
mod control;

use std::ops::Range;

use polyshade_base::{Handle, Span};
use polyshade_ir::{Access, Op, Space, Type, TypeKind, Value};

use super::item::Outputs;
use super::types::space_name;
use super::{Category, Checker, Operand};
use crate::Outcome;
use crate::syntax::ast::{Declaration, DeclarationKind, ExpressionId, List, LocalId, Statement, StatementKind};

bitflags::bitflags! {
    /// The ways in which a statement can end.
    #[derive(Clone, Copy, PartialEq, Eq)]
    pub struct Behavior: u8 {
        const NEXT = 1;
        const BREAK = 1 << 1;
        const CONTINUE = 1 << 2;
        const RETURN = 1 << 3;
    }
}

/// The state of the function that is being checked.
#[derive(Default)]
pub struct Body {
    /// The return type, if there is one. It is `Type::ERROR` if it has an error.
    pub result: Option<Type>,
    /// Where an entry point's result goes.
    pub outputs: Option<Outputs>,
    pub static_uses: Vec<Value>,
    /// The indices of the function's first local, and of the next one to be declared.
    pub first_local: usize,
    pub next_local: usize,
    pub has_errors: bool,
    /// Whether no execution gets here, so that the code will be dropped.
    pub is_dead: bool,
    /// For each `continuing` block around this place, the locals that a `continue` skips, and where that one is.
    pub bypassed: Vec<(Range<usize>, Span)>,
    targets: Vec<control::Target>,
}

impl Checker<'_> {
    pub(super) fn block(&mut self, statements: List<Statement>) -> Behavior {
        let (mut behavior, was_dead) = (Behavior::NEXT, self.body.is_dead);
        for statement in &self.ast.statements[statements] {
            let next = self.statement(statement);
            if !behavior.contains(Behavior::NEXT) {
                continue;
            }
            behavior = (behavior - Behavior::NEXT) | next;
            if !next.contains(Behavior::NEXT) {
                self.body.is_dead = true;
                if !self.ir.is_terminated() {
                    self.ir.statement(Op::Unreachable, &[]);
                }
            }
        }
        self.body.is_dead = was_dead;
        behavior
    }

    #[inline]
    fn statement(&mut self, statement: &Statement) -> Behavior {
        let span = statement.span;
        let outcome = match statement.kind {
            StatementKind::Declare(local, ref declaration) => self.declare(local, declaration),
            StatementKind::Assign(target, operator, value) => self.assign(target, operator, value, span),
            StatementKind::Phony(value) => self.discard_value(value),
            StatementKind::Step(target, operator) => self.step(target, operator, span),
            StatementKind::Call(call) => self.call_for_effect(call),
            StatementKind::Assert(condition) => self.assertion(condition),
            StatementKind::Discard => self.demote(span),
            StatementKind::Block(block) => return self.block(block),
            StatementKind::If(branches, otherwise) => return self.if_statement(branches, otherwise),
            StatementKind::Switch(selector, clauses) => return self.switch(selector, clauses, span),
            StatementKind::Loop { condition, body, continuing } => {
                return self.repeat(condition, body, continuing, span);
            }
            StatementKind::Break => return self.break_statement(span),
            StatementKind::BreakIf(condition) => return self.break_if(condition, span),
            StatementKind::Continue => return self.continue_statement(span),
            StatementKind::Return(value) => return self.return_statement(value, span),
        };
        // An error in a simple statement does not change how it ends.
        self.tolerate(outcome);
        Behavior::NEXT
    }

    /// Goes on after an error, which leaves the function's code incomplete.
    #[inline]
    pub(super) fn tolerate<T>(&mut self, outcome: Outcome<T>) -> Option<T> {
        self.body.has_errors |= outcome.is_err();
        outcome.ok()
    }

    #[inline(never)]
    fn declare(&mut self, local: LocalId, declaration: &Declaration) -> Outcome {
        let identifier = self.ast.locals[local];
        let operand = match declaration.kind {
            DeclarationKind::Var => self.local_variable(declaration, identifier.span),
            DeclarationKind::Let => self.let_value(declaration),
            _ => self.const_value(declaration),
        };
        self.body.next_local = local.index() + 1;
        let operand = operand?;
        self.ir.name(operand.value, identifier.name);
        self.locals[local] = Some(operand);
        Ok(())
    }

    /// The initializer of `declaration`, converted to the declared type if there is one.
    pub(super) fn initializer(&mut self, declaration: &Declaration, initializer: ExpressionId) -> Outcome<Operand> {
        let (ty, value) = (declaration.ty.map(|ty| self.ty(ty)), self.value(initializer));
        match ty {
            Some(ty) => self.convert(value?, ty?),
            None => value,
        }
    }

    /// The concrete type of a `var` or an `override`, and its initializer.
    pub(super) fn type_and_initializer(
        &mut self,
        declaration: &Declaration,
    ) -> Outcome<(Type, ExpressionId, Option<Operand>)> {
        let Some(at) = declaration.initializer else {
            let at = declaration.ty.expect("the parser requires a type or a value");
            return Ok((self.ty(at)?, at, None));
        };
        let initializer = self.initializer(declaration, at)?;
        let initializer = self.concretize(initializer)?;
        Ok((initializer.ty, declaration.ty.unwrap_or(at), Some(initializer)))
    }

    pub(super) fn const_value(&mut self, declaration: &Declaration) -> Outcome<Operand> {
        let value = self.initializer(declaration, declaration.initializer.expect("the parser requires a value"))?;
        self.constant(value, "the value of a `const`")
    }

    fn let_value(&mut self, declaration: &Declaration) -> Outcome<Operand> {
        let value = self.initializer(declaration, declaration.initializer.expect("the parser requires a value"))?;
        let value = self.concretize(value)?;
        Ok(self.at_run_time(value))
    }

    fn local_variable(&mut self, declaration: &Declaration, span: Span) -> Outcome<Operand> {
        const MODE: (Space, Access) = (Space::Function, Access::ReadWrite);
        if let Some((mode, at)) = self.declared_mode(declaration)?.filter(|&(mode, _)| mode != MODE) {
            let space = space_name(mode.0);
            return self.error_at(at, format!("a `{space}` variable must be at module scope"));
        }
        let (ty, at, initializer) = self.type_and_initializer(declaration)?;
        let pointer = self.variable_type(MODE, ty, self.span(at))?;
        let initializer = match initializer {
            Some(initializer) => Some(initializer.value),
            None => (self.ir.kind(ty) != TypeKind::RayQuery).then(|| self.ir.zero(ty)),
        };
        self.ir.span = span;
        let value = self.ir.emit(Op::Variable, pointer, initializer.as_slice());
        Ok(Operand { value, ty: pointer, at, category: Category::Reference })
    }

    /// The address space and access mode after `var`, and where they are.
    pub(super) fn declared_mode(
        &mut self,
        declaration: &Declaration,
    ) -> Outcome<Option<((Space, Access), ExpressionId)>> {
        match self.ast.arguments[declaration.template] {
            [] => Ok(None),
            [_, _, extra, ..] => self.error_at(extra, "`var` takes only an address space and an access mode"),
            [space, ref access @ ..] => Ok(Some((self.memory_mode(space, access.first().copied())?, space))),
        }
    }

    #[inline(never)]
    fn discard_value(&mut self, value: ExpressionId) -> Outcome {
        self.value(value).map(drop)
    }

    pub(super) fn assertion(&mut self, condition: ExpressionId) -> Outcome {
        let condition = self.value_as(condition, Type::BOOL)?;
        let truth = self.constant(condition, "an assertion")?.value;
        match self.ir.module.integer(truth) {
            Some(0) => self.error_at(condition.at, "this assertion is false"),
            _ => Ok(()),
        }
    }
}
