//! Control flow, and the behavior analysis that goes with it.

use polyshade_base::{Diagnostic, HashMap, Span, limits};
use polyshade_ir::{Op, Stage, Type, Value};

use super::Behavior;
use crate::Outcome;
use crate::check::types::unify;
use crate::check::{Checker, Operand};
use crate::syntax::ast::{Branch, Clause, ExpressionId, List, Statement};

/// A loop or a switch around the current statement.
pub struct Target {
    region: Value,
    kind: TargetKind,
    /// The first `continue` of a loop, and the index of the next local at that place.
    first_continue: Option<(usize, Span)>,
}

#[derive(Clone, Copy, PartialEq, Eq)]
enum TargetKind {
    Switch,
    Loop,
    Continuing,
}

impl Checker<'_> {
    /// The value of a condition, or if it has an error, some `bool`.
    #[inline(never)]
    fn condition(&mut self, expression: ExpressionId) -> Value {
        let condition = self.value_as(expression, Type::BOOL);
        self.tolerate(condition).map_or_else(|| self.ir.bool(true), |condition| condition.value)
    }

    #[inline(never)]
    pub(super) fn if_statement(&mut self, branches: List<Branch>, otherwise: List<Statement>) -> Behavior {
        let (mut behavior, depth) = (Behavior::empty(), self.ir.depth());
        let branches = &self.ast.branches[branches];
        for (position, branch) in branches.iter().enumerate() {
            let condition = self.condition(branch.condition);
            let opened = self.open_region(Op::If, condition, self.span(branch.condition));
            if self.tolerate(opened).is_none() {
                break;
            }
            behavior |= self.block(branch.body);
            if position + 1 < branches.len() || !otherwise.is_empty() {
                self.ir.statement(Op::Else, &[]);
            }
        }
        behavior |= self.block(otherwise);
        while self.ir.depth() > depth {
            self.ir.statement(Op::End, &[]);
        }
        behavior
    }

    #[inline(never)]
    pub(super) fn switch(&mut self, selector: ExpressionId, clauses: List<Clause>, span: Span) -> Behavior {
        let clauses = &self.ast.clauses[clauses];
        let selectors = self.selectors(selector, clauses, span);
        let (selector, values) = self.tolerate(selectors).unwrap_or_else(|| (self.ir.u32(0), Vec::new()));
        let opened = self.open_region(Op::Switch, selector, span);
        let Some(region) = self.tolerate(opened) else { return Behavior::NEXT };
        self.body.targets.push(Target { region, kind: TargetKind::Switch, first_continue: None });
        let (mut behavior, mut rest) = (Behavior::empty(), &values[..]);
        for clause in clauses {
            let count = self.ast.arguments[clause.selectors].len() + usize::from(clause.default.is_some());
            self.ir.statement(Op::Case, rest.split_off(..count).unwrap_or_default());
            behavior |= self.block(clause.body);
        }
        self.body.targets.pop();
        self.ir.statement(Op::End, &[]);
        if behavior.contains(Behavior::BREAK) || clauses.is_empty() {
            (behavior - Behavior::BREAK) | Behavior::NEXT
        } else {
            behavior
        }
    }

    /// The selector, and the operands of all cases in a row.
    #[inline(never)]
    fn selectors(&mut self, selector: ExpressionId, clauses: &[Clause], span: Span) -> Outcome<(Value, Vec<Value>)> {
        let ast = self.ast;
        let cases = || clauses.iter().flat_map(|clause| &ast.arguments[clause.selectors]);
        if cases().count() > limits::CASE_SELECTORS {
            return self.error(span, format!("a `switch` is limited to {} case values", limits::CASE_SELECTORS));
        }
        let mut operands: Vec<_> = [&selector].into_iter().chain(cases()).map(|&at| self.value(at)).collect();
        let scalars = operands.iter().flatten().filter_map(|operand| operand.ty.scalar());
        let common = scalars.reduce(|common, next| unify(common, next).unwrap_or(common));
        let ty = if common == Type::U32.scalar() { Type::U32 } else { Type::I32 };
        operands[0] = operands[0].and_then(|selector| match selector.is_constant() {
            true => self.convert(selector, ty),
            false => self.as_integer(selector),
        });
        let mut seen = HashMap::default();
        for case in &mut operands[1..] {
            *case = case.and_then(|case| self.case_value(case, ty, &mut seen));
        }
        self.check_default(clauses, span)?;
        let (selector, mut cases, mut values) = (operands[0]?.value, operands[1..].iter(), Vec::new());
        for clause in clauses {
            for case in cases.by_ref().take(ast.arguments[clause.selectors].len()) {
                values.push((*case)?.value);
            }
            values.extend(clause.default.map(|_| Value::NONE));
        }
        Ok((selector, values))
    }

    fn case_value(&mut self, case: Operand, ty: Type, seen: &mut HashMap<Value, ExpressionId>) -> Outcome<Operand> {
        let case = self.constant(case, "a case value").and_then(|case| self.convert(case, ty))?;
        let Some(earlier) = seen.insert(case.value, case.at) else { return Ok(case) };
        let error = Diagnostic::error(self.span(case.at), "this value already has a case");
        Err(self.report(error.note(self.span(earlier), "the earlier case")))
    }

    fn check_default(&mut self, clauses: &[Clause], span: Span) -> Outcome {
        let mut defaults = clauses.iter().filter_map(|clause| clause.default);
        match (defaults.next(), defaults.next()) {
            (Some(_), None) => Ok(()),
            (Some(first), Some(second)) => Err(self
                .report(Diagnostic::error(second, "a `switch` has only one `default`").note(first, "the first one"))),
            (None, _) => self.error(span, "this `switch` has no `default`"),
        }
    }

    #[inline(never)]
    pub(super) fn repeat(
        &mut self,
        condition: Option<ExpressionId>,
        body: List<Statement>,
        continuing: List<Statement>,
        span: Span,
    ) -> Behavior {
        let opened = self.open_region(Op::Loop, Value::NONE, span);
        let Some(region) = self.tolerate(opened) else { return Behavior::NEXT };
        self.body.targets.push(Target { region, kind: TargetKind::Loop, first_continue: None });
        let mut behavior = Behavior::empty();
        if let Some(at) = condition {
            let condition = self.condition(at);
            self.ir.span = self.span(at);
            for (op, operands) in [(Op::If, &[condition][..]), (Op::Else, &[]), (Op::Break, &[region]), (Op::End, &[])]
            {
                self.ir.statement(op, operands);
            }
            behavior = Behavior::BREAK;
        }
        behavior |= self.block(body);
        if !continuing.is_empty() {
            let last = self.continuing(continuing, behavior.intersects(Behavior::NEXT | Behavior::CONTINUE));
            if behavior != Behavior::RETURN {
                behavior |= last & Behavior::BREAK;
            }
        }
        self.body.targets.pop();
        self.ir.statement(Op::End, &[]);
        match behavior & (Behavior::BREAK | Behavior::RETURN) {
            exits if exits.contains(Behavior::BREAK) => (exits - Behavior::BREAK) | Behavior::NEXT,
            Behavior::RETURN => Behavior::RETURN,
            _ => self.misplaced_exit(span, "this loop never ends"),
        }
    }

    fn continuing(&mut self, statements: List<Statement>, is_reached: bool) -> Behavior {
        let target = self.body.targets.last_mut().expect("this is in a loop");
        target.kind = TargetKind::Continuing;
        let (bypassed, was_dead) = (self.body.bypassed.len(), self.body.is_dead);
        self.body.bypassed.extend(target.first_continue.map(|(first, jump)| (first..self.body.next_local, jump)));
        // Without its marker, the block follows the body's terminator and is dropped.
        if is_reached {
            self.ir.statement(Op::Continuing, &[]);
        }
        self.body.is_dead |= !is_reached;
        let behavior = self.block(statements);
        self.body.is_dead = was_dead;
        self.body.bypassed.truncate(bypassed);
        behavior
    }

    #[cold]
    fn misplaced_exit(&mut self, span: Span, message: &str) -> Behavior {
        let failed = self.error::<()>(span, message);
        self.tolerate(failed);
        Behavior::NEXT
    }

    fn exit(&mut self, op: Op, operands: &[Value], span: Span, behavior: Behavior) -> Behavior {
        self.ir.span = span;
        self.ir.statement(op, operands);
        behavior
    }

    pub(super) fn break_statement(&mut self, span: Span) -> Behavior {
        match self.body.targets.last() {
            None => self.misplaced_exit(span, "`break` must be in a loop or a `switch`"),
            Some(Target { kind: TargetKind::Continuing, .. }) => {
                self.misplaced_exit(span, "`break` cannot leave a `continuing` block; end it with `break if`")
            }
            Some(&Target { region, .. }) => self.exit(Op::Break, &[region], span, Behavior::BREAK),
        }
    }

    pub(super) fn break_if(&mut self, condition: ExpressionId, span: Span) -> Behavior {
        let (condition, region) =
            (self.condition(condition), self.body.targets.last().expect("this is in a loop").region);
        self.exit(Op::BreakIf, &[region, condition], span, Behavior::BREAK | Behavior::NEXT)
    }

    pub(super) fn continue_statement(&mut self, span: Span) -> Behavior {
        match self.body.targets.iter_mut().rfind(|target| target.kind != TargetKind::Switch) {
            None => self.misplaced_exit(span, "`continue` must be in a loop"),
            Some(Target { kind: TargetKind::Continuing, .. }) => {
                self.misplaced_exit(span, "`continue` cannot be in a `continuing` block")
            }
            Some(&mut Target { region, ref mut first_continue, .. }) => {
                first_continue.get_or_insert((self.body.next_local, span));
                self.exit(Op::Continue, &[region], span, Behavior::CONTINUE)
            }
        }
    }

    #[inline(never)]
    pub(super) fn return_statement(&mut self, value: Option<ExpressionId>, span: Span) -> Behavior {
        if self.body.targets.iter().any(|target| target.kind == TargetKind::Continuing) {
            return self.misplaced_exit(span, "`return` cannot be in a `continuing` block");
        }
        let result = match (value, self.body.result) {
            (None, None | Some(Type::ERROR)) => Ok(None),
            (Some(value), Some(Type::ERROR)) => self.value(value).map(|_| None),
            (Some(value), Some(ty)) => self.value_as(value, ty).map(Some),
            (Some(value), None) => self.error_at(value, "this function has no return type"),
            (None, Some(ty)) => {
                self.error(span, format!("expected a value of the type `{}` after `return`", self.spell(ty)))
            }
        };
        self.ir.span = span;
        let value = self.tolerate(result).flatten().and_then(|result| self.deliver(result));
        self.exit(Op::Return, value.as_slice(), span, Behavior::RETURN)
    }

    pub(super) fn demote(&mut self, span: Span) -> Outcome {
        self.graph.restrict(&[Stage::Fragment], span, "`discard`");
        self.ir.span = span;
        self.ir.statement(Op::Demote, &[]);
        Ok(())
    }
}
