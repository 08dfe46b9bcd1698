//! Statements, as regions.

use polyshade_base::{Diagnostics, HashSet, Span, limits};
use polyshade_ir::{Builder, Flags, Op, Type, Value};
use smallvec::SmallVec;

use super::Fold;
use crate::ast::{Ast, Condition, DeclId, ExprId, Hint, List, Stmt, StmtId};
use crate::{Outcome, bail, fail};

/// The regions that `break` and `continue` would leave; `NONE` where there is none.
#[derive(Clone, Copy, Debug, Default)]
pub struct Exits {
    breaks: Value,
    continues: Value,
}

/// What a language makes of the parts of a statement.
pub trait Lowering<'a>: Sized {
    /// The tree.
    fn ast(&self) -> &'a Ast;
    /// The function being built.
    fn builder(&mut self) -> &mut Builder<'a>;
    /// State that statement lowering keeps. It is the default at the start of a function.
    fn exits(&mut self) -> &mut Exits;
    /// Where errors go.
    fn diagnostics(&mut self) -> &mut Diagnostics;
    /// Runs `lower` in a new scope.
    fn scoped<T>(&mut self, lower: impl FnOnce(&mut Self) -> T) -> T;
    /// Evaluates `expr` for its effects.
    fn effect(&mut self, expr: ExprId) -> Outcome<()>;
    /// Evaluates `expr` as one `bool`.
    fn condition(&mut self, expr: ExprId) -> Outcome<Value>;
    /// Evaluates `expr` as the integer that a `switch` selects by.
    fn selector(&mut self, expr: ExprId) -> Outcome<Value>;
    /// Evaluates the label `expr` as a value of the selector's type `ty`.
    fn label(&mut self, expr: ExprId, ty: Type) -> Outcome<Value>;
    /// Declares and initializes.
    fn declare(&mut self, declaration: DeclId) -> Outcome<()>;
    /// Creates now the variables that [`declare`](Self::declare) will later only initialize. Later cases of a
    /// `switch` see what an earlier one declares, but would not see its instructions.
    fn hoist(&mut self, declaration: DeclId);
    /// Lowers `return`.
    fn return_statement(&mut self, value: Option<ExprId>, span: Span) -> Outcome<()>;
    /// Lowers `discard`.
    fn discard(&mut self, span: Span) -> Outcome<()>;

    /// Whether the arm of an `if` that a constant rules out is dropped.
    fn folds_branches(&self) -> bool {
        false
    }

    /// Whether the labels of a `switch` may be inside blocks, as in C.
    fn has_labels_in_blocks(&self) -> bool {
        false
    }

    /// Whether the variables of a `for` loop outlive it, as in older HLSL.
    fn leaks_loop_variables(&self) -> bool {
        false
    }

    /// Lowers the first part of such a loop, in the scope around it.
    fn leak(&mut self, start: StmtId) {
        statement(self, start);
    }
}

/// Lowers statements in the current scope, reporting the errors of each.
pub fn statements<'a>(lowering: &mut impl Lowering<'a>, list: List<StmtId>) {
    for &id in &lowering.ast()[list] {
        statement(lowering, id);
    }
}

/// Lowers one statement in the current scope, and reports its errors.
pub fn statement<'a>(lowering: &mut impl Lowering<'a>, id: StmtId) {
    let (ref stmt, span) = lowering.ast().stmts[id];
    lowering.builder().span = span;
    let exits = *lowering.exits();
    let result = match *stmt {
        Stmt::Empty => Ok(()),
        Stmt::Expression(expr) => lowering.effect(expr),
        Stmt::Declaration(declaration) => lowering.declare(declaration),
        Stmt::Block(list) => {
            lowering.scoped(|lowering| statements(lowering, list));
            Ok(())
        }
        Stmt::If { .. } => lowering.scoped(|lowering| if_chain(lowering, id)),
        Stmt::For { hint, start, condition, step, body } => {
            let is_leaky = lowering.leaks_loop_variables();
            start.filter(|_| is_leaky).inspect(|&start| lowering.leak(start));
            lowering.scoped(|lowering| {
                start.filter(|_| !is_leaky).inspect(|&start| statement(lowering, start));
                for_loop(lowering, hint, condition, step, body)
            })
        }
        Stmt::DoWhile { hint, body, condition } => do_while(lowering, hint, body, condition),
        Stmt::Switch { hint, selector, body } => lowering.scoped(|lowering| switch(lowering, hint, selector, body)),
        Stmt::Label(_) => fail(span, "a label must be directly inside a `switch`"),
        Stmt::Break => exit(lowering, Op::Break, exits.breaks, "`break` is not in a loop or a `switch`"),
        Stmt::Continue => exit(lowering, Op::Continue, exits.continues, "`continue` is not in a loop"),
        Stmt::Discard => lowering.discard(span),
        Stmt::Return(value) => lowering.return_statement(value, span),
    };
    *lowering.exits() = exits;
    recover(lowering, result);
}

#[inline]
fn recover<'a, T>(lowering: &mut impl Lowering<'a>, result: Outcome<T>) -> Option<T> {
    result.map_err(|failure| failure.report(lowering.diagnostics())).ok()
}

fn exit<'a>(lowering: &mut impl Lowering<'a>, op: Op, region: Value, misplaced: &str) -> Outcome<()> {
    let builder = lowering.builder();
    builder.statement(op, &[region.present().ok_or_else(|| crate::Failure::new(builder.span, misplaced))?]);
    Ok(())
}

fn open<'a>(lowering: &mut impl Lowering<'a>, op: Op, operands: &[Value], hint: Hint) -> Outcome<Value> {
    let builder = lowering.builder();
    if builder.depth() >= limits::REGION_DEPTH {
        bail!(builder.span, "control flow nests deeper than the limit of {}", limits::REGION_DEPTH);
    }
    let region = builder.statement(op, operands);
    Ok(match hint {
        Hint::None => region,
        Hint::Flatten => builder.flag(region, Flags::FLATTEN),
        Hint::Keep => builder.flag(region, Flags::KEEP),
    })
}

/// The value of a condition; after an error, a stand-in, so that the body is still checked.
fn test<'a>(lowering: &mut impl Lowering<'a>, condition: Condition) -> Value {
    let declared = condition.declaration.map_or(Ok(()), |declaration| lowering.declare(declaration));
    let value = declared.and_then(|()| lowering.condition(condition.value));
    recover(lowering, value).unwrap_or_else(|| lowering.builder().bool(false))
}

fn arm<'a>(lowering: &mut impl Lowering<'a>, id: StmtId) {
    lowering.scoped(|lowering| match lowering.ast()[id] {
        Stmt::Block(list) => statements(lowering, list),
        _ => statement(lowering, id),
    });
}

fn if_chain<'a>(lowering: &mut impl Lowering<'a>, first: StmtId) -> Outcome<()> {
    let (mut next, mut depth) = (Some(first), 0);
    while let Some(id) = next {
        let (Stmt::If { hint, condition, accept, reject }, span) = lowering.ast().stmts[id] else {
            arm(lowering, id);
            break;
        };
        let value = test(lowering, condition);
        lowering.builder().span = span;
        if let Some(truth) = lowering.builder().module.integer(value).filter(|_| lowering.folds_branches()) {
            next = known_branch(lowering, truth != 0, accept, reject)?;
            continue;
        }
        open(lowering, Op::If, &[value], hint)?;
        depth += 1;
        arm(lowering, accept);
        next = reject.inspect(|_| _ = lowering.builder().statement(Op::Else, &[]));
    }
    for _ in 0..depth {
        lowering.builder().statement(Op::End, &[]);
    }
    Ok(())
}

/// Lowers the arm of an `if` that a constant takes, checks the other, and gives the `else` if that is still to do.
fn known_branch<'a>(
    lowering: &mut impl Lowering<'a>,
    holds: bool,
    accept: StmtId,
    mut reject: Option<StmtId>,
) -> Outcome<Option<StmtId>> {
    if !holds {
        return dead_arm(lowering, accept).map(|()| reject);
    }
    arm(lowering, accept);
    while let Some(id) = reject.take() {
        let Stmt::If { condition, accept, reject: rest, .. } = lowering.ast()[id] else {
            return dead_arm(lowering, id).map(|()| None);
        };
        dead(lowering, |lowering| {
            test(lowering, condition);
            arm(lowering, accept);
        })?;
        reject = rest;
    }
    Ok(None)
}

fn dead_arm<'a>(lowering: &mut impl Lowering<'a>, id: StmtId) -> Outcome<()> {
    dead(lowering, |lowering| arm(lowering, id))
}

/// Runs `lower` for its errors alone.
fn dead<'a, L: Lowering<'a>>(lowering: &mut L, lower: impl FnOnce(&mut L)) -> Outcome<()> {
    let region = open(lowering, Op::Block, &[], Hint::None)?;
    lower(lowering);
    lowering.builder().statement(Op::End, &[]);
    lowering.builder().draft.code.truncate(region.payload());
    Ok(())
}

fn for_loop<'a>(
    lowering: &mut impl Lowering<'a>,
    hint: Hint,
    condition: Option<Condition>,
    step: Option<ExprId>,
    body: StmtId,
) -> Outcome<()> {
    let region = open(lowering, Op::Loop, &[], hint)?;
    *lowering.exits() = Exits { breaks: region, continues: region };
    if let Some(condition) = condition {
        let goes_on = test(lowering, condition);
        let builder = lowering.builder();
        if builder.module.integer(goes_on) != Some(1) {
            builder.statement(Op::If, &[goes_on]);
            builder.statement(Op::Else, &[]);
            builder.statement(Op::Break, &[region]);
            builder.statement(Op::End, &[]);
        }
    }
    arm(lowering, body);
    if let Some(step) = step {
        lowering.builder().statement(Op::Continuing, &[]);
        let result = lowering.effect(step);
        recover(lowering, result);
    }
    lowering.builder().statement(Op::End, &[]);
    Ok(())
}

fn do_while<'a>(lowering: &mut impl Lowering<'a>, hint: Hint, body: StmtId, condition: ExprId) -> Outcome<()> {
    let region = open(lowering, Op::Loop, &[], hint)?;
    *lowering.exits() = Exits { breaks: region, continues: region };
    arm(lowering, body);
    lowering.builder().statement(Op::Continuing, &[]);
    let goes_on = test(lowering, Condition { declaration: None, value: condition });
    let builder = lowering.builder();
    let stops = builder.folded(Op::Not, Type::BOOL, &[goes_on]);
    builder.statement(Op::BreakIf, &[region, stops]);
    builder.statement(Op::End, &[]);
    Ok(())
}

fn switch<'a>(lowering: &mut impl Lowering<'a>, hint: Hint, selector: Condition, body: List<StmtId>) -> Outcome<()> {
    let ast = lowering.ast();
    selector.declaration.map_or(Ok(()), |declaration| lowering.declare(declaration))?;
    let selector = lowering.selector(selector.value)?;
    let ty = lowering.builder().type_of(selector);
    let is_label = |id: &StmtId| matches!(ast[*id], Stmt::Label(_));
    let mut flat = Vec::new();
    let body =
        if lowering.has_labels_in_blocks() && open_blocks(ast, body, &mut flat) { &flat[..] } else { &ast[body] };
    for &id in &body[..body.iter().rposition(is_label).unwrap_or(0)] {
        let id = match ast[id] {
            Stmt::For { start: Some(start), .. } if lowering.leaks_loop_variables() => start,
            _ => id,
        };
        if let Stmt::Declaration(declaration) = ast[id] {
            lowering.hoist(declaration);
        }
    }
    let (unreached, mut rest) = body.split_at(body.iter().position(is_label).unwrap_or(body.len()));
    if !unreached.is_empty() {
        let never = lowering.builder().bool(false);
        lowering.exits().breaks = open(lowering, Op::If, &[never], Hint::None)?;
        unreached.iter().for_each(|&id| statement(lowering, id));
        lowering.builder().statement(Op::End, &[]);
    }
    lowering.exits().breaks = open(lowering, Op::Switch, &[selector], hint)?;
    let mut seen = HashSet::default();
    while !rest.is_empty() {
        let (labels, after) = rest.split_at(rest.iter().position(|id| !is_label(id)).unwrap_or(rest.len()));
        let values: SmallVec<[Value; 4]> = labels
            .iter()
            .filter_map(|&id| {
                let value = label(lowering, id, ty, &mut seen);
                recover(lowering, value)
            })
            .collect();
        lowering.builder().statement(Op::Case, &values);
        let statements;
        (statements, rest) = after.split_at(after.iter().position(is_label).unwrap_or(after.len()));
        statements.iter().for_each(|&id| statement(lowering, id));
        if !rest.is_empty() {
            lowering.builder().statement(Op::Fallthrough, &[]);
        }
    }
    if !seen.contains(&Value::NONE) {
        lowering.builder().statement(Op::Case, &[Value::NONE]);
    }
    lowering.builder().statement(Op::End, &[]);
    Ok(())
}

/// Appends `list` to `flat` without the braces of the blocks that hold labels, and says whether there are any labels.
fn open_blocks(ast: &Ast, list: List<StmtId>, flat: &mut Vec<StmtId>) -> bool {
    let mut has_labels = false;
    for &id in &ast[list] {
        let start = flat.len();
        match ast[id] {
            Stmt::Block(inner) if open_blocks(ast, inner, flat) => has_labels = true,
            other => {
                has_labels |= matches!(other, Stmt::Label(_));
                flat.truncate(start);
                flat.push(id);
            }
        }
    }
    has_labels
}

fn label<'a>(lowering: &mut impl Lowering<'a>, id: StmtId, ty: Type, seen: &mut HashSet<Value>) -> Outcome<Value> {
    let (stmt, span) = lowering.ast().stmts[id];
    let value = if let Stmt::Label(Some(expr)) = stmt { lowering.label(expr, ty)? } else { Value::NONE };
    if value.is_some() && value.as_constant().is_none() {
        return fail(span, "a `case` needs a constant");
    }
    if !seen.insert(value) {
        return fail(span, "this `switch` has that label already");
    }
    if seen.len() > limits::CASE_SELECTORS {
        bail!(span, "this `switch` has more than the limit of {} labels", limits::CASE_SELECTORS);
    }
    Ok(value)
}

/// `left && right`, or if `is_or`, `left || right`, which evaluates the right side only where it matters.
pub fn short_circuit<'a, L: Lowering<'a>>(
    lowering: &mut L,
    is_or: bool,
    left: Value,
    right: impl FnOnce(&mut L) -> Outcome<Value>,
) -> Outcome<Value> {
    let builder = lowering.builder();
    let (known, start) = (builder.module.integer(left).map(|number| number != 0), builder.draft.code.len());
    if known == Some(!is_or) {
        return right(lowering);
    }
    let region = open(lowering, Op::If, &[left], Hint::None)?;
    let decided = lowering.builder().bool(is_or);
    if is_or {
        lowering.builder().statement(Op::Break, &[region, decided]);
        lowering.builder().statement(Op::Else, &[]);
    }
    let right = right(lowering)?;
    let builder = lowering.builder();
    builder.statement(Op::Break, &[region, right]);
    if !is_or {
        builder.statement(Op::Else, &[]);
        builder.statement(Op::Break, &[region, decided]);
    }
    builder.statement(Op::End, &[]);
    if known.is_some() {
        builder.draft.code.truncate(start);
        return Ok(decided);
    }
    Ok(builder.emit(Op::Phi, Type::BOOL, &[]))
}
