//! Calls: what is called, and with which arguments.

use polyshade_base::{Name, Order, Span};
use polyshade_cfamily::ast::{Expr, ExprId, List};
use polyshade_cfamily::{Outcome, bail};
use polyshade_ir::{Space, Value};
use smallvec::SmallVec;

use super::layout::Rules;
use super::overload::Candidates;
use super::{Lowerer, Meaning, Operand, Repr, ScopeId};
use crate::syntax::Modifiers;
use crate::types::{Traits, Ty};
use crate::words::{Keyword, Word};

/// An argument of a call.
#[derive(Clone, Copy)]
pub struct Arg {
    pub operand: Operand,
    /// Its value from before later arguments were evaluated, if they may have changed it, or `NONE`.
    pub early: Value,
    pub span: Span,
}

impl Arg {
    pub fn new(operand: Operand, span: Span) -> Self {
        Self { operand, early: Value::NONE, span }
    }

    /// What is passed in.
    #[inline]
    pub fn input(self) -> Operand {
        self.early.present().map_or(self.operand, |early| Operand::value(self.operand.ty, early))
    }
}

pub type Args = SmallVec<[Arg; 6]>;

impl Lowerer<'_> {
    pub(super) fn call(&mut self, callee: ExprId, arguments: List<ExprId>, span: Span) -> Outcome<Operand> {
        let (target, written) = match self.ast[callee] {
            Expr::Instance(template, written) => (template, Some(written)),
            _ => (callee, None),
        };
        let meaning = match self.ast[target] {
            Expr::Member(base, name) => return self.method_call(base, name, written, arguments, span),
            Expr::Name(name) if self.words.of(name) == Word::Keyword(Keyword::Sizeof) => {
                return self.size_of(self.ast[arguments][0]);
            }
            Expr::Name(name) => match self.unqualified(name, self.ast.span(target))? {
                Some(meaning) => meaning,
                // The namespaces of the arguments may still have it.
                None => Meaning::Functions(ScopeId::global(), name),
            },
            Expr::Scoped(..) | Expr::Type(_) => self.meaning(target)?,
            _ => Meaning::Value(self.expr(callee)?),
        };
        match meaning {
            Meaning::Intrinsic(intrinsic) => {
                let args = self.arguments(arguments)?;
                self.call_intrinsic(intrinsic, written, &args, span)
            }
            Meaning::Functions(scope, name) => self.function_call(target, (scope, name), written, arguments, span),
            _ => match if written.is_some() { self.meaning(callee)? } else { meaning } {
                meaning @ (Meaning::Type(..) | Meaning::Object(_)) => {
                    let (ty, _) = self.type_of_meaning(meaning, span)?;
                    self.construct(ty, arguments, span)
                }
                meaning => self.object_call(meaning, arguments, span),
            },
        }
    }

    fn object_call(&mut self, meaning: Meaning, arguments: List<ExprId>, span: Span) -> Outcome<Operand> {
        let object = self.operand_of(meaning, span)?;
        let args = self.arguments(arguments)?;
        self.call_operator("()", object, &args, span)
    }

    fn size_of(&mut self, operand: ExprId) -> Outcome<Operand> {
        let ty = match self.as_type(operand)? {
            Some((ty, _)) => ty,
            None => self.unevaluated(|this| this.expr(operand))?.ty,
        };
        self.builder.span = self.ast.span(operand);
        let size = self.shape(ty.concrete(), Rules::SCALAR, false)?.size;
        Ok(Operand::value(Ty::UINT, self.builder.u32(size)))
    }

    /// Evaluates arguments from left to right.
    pub(super) fn arguments(&mut self, arguments: List<ExprId>) -> Outcome<Args> {
        let exprs = &self.ast[arguments];
        let last_write = exprs.iter().rposition(|&expr| self.ast.exprs[expr].may_write).unwrap_or(0);
        let mut args = Args::new();
        for (position, &expr) in exprs.iter().enumerate() {
            let mut arg = Arg::new(self.expr(expr)?, self.ast.span(expr));
            if position < last_write && self.may_change(arg.operand) {
                arg.early = self.load(arg.operand)?;
            }
            args.push(arg);
        }
        Ok(args)
    }

    /// Whether `operand` is memory that an assignment can change, and is small enough to read just in case.
    fn may_change(&self, operand: Operand) -> bool {
        match operand.repr {
            Repr::Place(place) => {
                let pointer = self.builder.pointer_of(place.pointer);
                let is_variable = matches!(pointer.space, Space::Function | Space::Private);
                let is_shared =
                    matches!(pointer.space, Space::Workgroup | Space::Storage) && pointer.access.can_write();
                (is_variable || is_shared && operand.ty.is_numeric())
                    && !self.types.traits(operand.ty).intersects(Traits::ARRAY | Traits::RAY_QUERY)
            }
            Repr::Bits(..) => true,
            Repr::Lanes(whole, _) | Repr::Lane(whole, _) => self.may_change(self.wholes[whole as usize]),
            _ => false,
        }
    }

    fn function_call(
        &mut self,
        callee: ExprId,
        (scope, name): (ScopeId, Name),
        written: Option<List<ExprId>>,
        arguments: List<ExprId>,
        span: Span,
    ) -> Outcome<Operand> {
        let args = self.arguments(arguments)?;
        let (mut candidates, is_member) = (Candidates::new(), self.symbols.scopes[scope].owner.is_some());
        let (is_plain, is_in_template) =
            (matches!(self.ast[callee], Expr::Name(_)), self.symbols.scopes[self.context.scope].is_in_template);
        self.add_candidates(
            scope,
            name,
            if is_in_template && !is_plain { u32::MAX } else { self.context.position },
            &mut candidates,
        );
        if is_plain && !is_member {
            self.add_associated(name, &args, &mut candidates);
        }
        let chosen = self.choose(&candidates, written, &args, span)?;
        // An intrinsic competes with the source's functions of its name, and is exact for all numbers.
        if let Some(intrinsic) =
            self.intrinsic_named(name).filter(|_| is_plain && !is_member || scope == ScopeId::global())
            && chosen.is_none_or(|(_, fit)| {
                fit.cost > 0 && intrinsic.takes(args.len()) && args.iter().all(|arg| arg.operand.ty.is_numeric())
            })
        {
            match self.call_intrinsic(intrinsic, written, &args, span) {
                Err(_) if chosen.is_some() => {}
                result => return result,
            }
        }
        match chosen {
            Some((signature, _)) => self.invoke(signature, self.context.this, &args, span),
            None if candidates.is_empty() => Err(self.undeclared(name, self.ast.span(callee))),
            None => Err(self.no_overload(name, &candidates, &args, span)),
        }
    }

    fn method_call(
        &mut self,
        base: ExprId,
        name: Name,
        written: Option<List<ExprId>>,
        arguments: List<ExprId>,
        span: Span,
    ) -> Outcome<Operand> {
        let object = self.expr(base)?;
        let object = self.through_buffer(object)?;
        let args = self.arguments(arguments)?;
        self.builder.span = span;
        match self.find_member(object.ty, name, span)? {
            Some(Meaning::Functions(scope, _)) => self.call_member(object, (scope, name), written, &args, span),
            Some(Meaning::Field(owner, index)) => {
                let field = self.field(object, owner, index, span)?;
                self.call_operator("()", field, &args, span)
            }
            Some(_) => bail!(span, "`{}` is not a method", self.text(name)),
            None => self.built_in_method(object, name, written, &args, span),
        }
    }

    fn call_member(
        &mut self,
        object: Operand,
        (scope, name): (ScopeId, Name),
        written: Option<List<ExprId>>,
        args: &[Arg],
        span: Span,
    ) -> Outcome<Operand> {
        let mut candidates = Candidates::new();
        self.add_candidates(scope, name, u32::MAX, &mut candidates);
        // Of a method with and without `const`, the first that fits is taken.
        candidates.order_by_key(|&it| {
            self.syntax[self.symbols.entities[it].decl].modifiers.contains(Modifiers::CONST) != object.is_const
        });
        match self.choose(&candidates, written, args, span)? {
            Some((signature, _)) => self.invoke(signature, Some(object), args, span),
            None => Err(self.no_overload(name, &candidates, args, span)),
        }
    }

    /// Calls the method `operator` and then `spelling`.
    pub(super) fn call_operator(
        &mut self,
        spelling: &str,
        object: Operand,
        args: &[Arg],
        span: Span,
    ) -> Outcome<Operand> {
        let name = self.intern(&["operator", spelling].concat());
        match self.find_member(object.ty, name, span)? {
            Some(Meaning::Functions(scope, _)) => self.call_member(object, (scope, name), None, args, span),
            _ => bail!(span, "`{spelling}` cannot be applied to `{}`", self.show(object.ty)),
        }
    }
}
