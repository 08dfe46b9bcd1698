//! Signatures, and choosing among the functions of one name.

use polyshade_base::{Name, Order, Span, handle};
use polyshade_cfamily::ast::{DeclId, ExprId, List};
use polyshade_cfamily::{Failure, Outcome, bail};
use smallvec::SmallVec;

use super::call::Arg;
use super::convert::Conversion;
use super::deduce::Deduction;
use super::symbols::Entity;
use super::{EntityId, Lowerer, Meaning, ScopeId};
use crate::syntax::{DeclKind, Function, Modifiers};
use crate::types::{Argument, Base, Kind, Ty};

handle! {
    /// A [`Signature`].
    pub struct SignatureId
}

#[derive(Clone, Copy)]
pub struct Signature {
    pub entity: EntityId,
    pub result: Ty,
    pub parameters: List<Parameter>,
    /// How many parameters have no default.
    pub required: usize,
}

#[derive(Clone, Copy)]
pub struct Parameter {
    pub ty: Ty,
    pub modifiers: Modifiers,
    pub decl: DeclId,
}

impl Parameter {
    pub fn is_out(self) -> bool {
        self.modifiers.contains(Modifiers::OUT)
    }

    pub fn is_in(self) -> bool {
        !self.is_out() || self.modifiers.contains(Modifiers::IN)
    }
}

pub type Candidates = SmallVec<[EntityId; 4]>;

/// How well a function fits a call; less is better.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
pub struct Fit {
    /// The sum of the arguments' costs.
    pub cost: u64,
    /// How many literals become another type than `int` or `float`.
    literals: u32,
    is_template: bool,
    generality: std::cmp::Reverse<usize>,
    is_library: bool,
}

/// What a conversion costs, as DXC ranks them: any number of one kind is better than one of the next.
mod cost {
    pub const RESHAPE: u64 = 1;
    pub const SPLAT: u64 = 1 << 8;
    pub const PROMOTION: u64 = 1 << 16;
    pub const TO_SIGNED: u64 = 1 << 24;
    pub const TO_UNSIGNED: u64 = 1 << 32;
    pub const NARROWING: u64 = 1 << 40;
    pub const WIDENING: u64 = 1 << 48;
    pub const TRUNCATION: u64 = 1 << 56;
}

impl Lowerer<'_> {
    pub(super) fn resolve_signature(&mut self, entity: EntityId, function: Function) -> Outcome<SignatureId> {
        let (mut parameters, mut required) = (SmallVec::<[Parameter; 8]>::new(), 0);
        for &decl in &self.syntax[function.parameters] {
            let (ty, default) = self.syntax.variable(decl);
            let (ty, modifiers) = self.qualified_type(ty)?;
            if ty == Ty::VOID {
                bail!(self.syntax[decl].span, "a parameter cannot be `void`");
            }
            parameters.push(Parameter { ty, modifiers: modifiers | self.syntax[decl].modifiers, decl });
            if default.is_none() {
                required = parameters.len();
            }
        }
        let result = self.resolve_type(function.result)?;
        let parameters = List::append(&mut self.functions.parameters, parameters);
        Ok(self.functions.signatures.push(Signature { entity, result, parameters, required }))
    }

    pub(super) fn signature(&mut self, entity: EntityId) -> Outcome<Signature> {
        match self.resolve(entity)? {
            Meaning::Signature(id) => Ok(self.functions.signatures[id]),
            _ => Err(Failure::REPORTED),
        }
    }

    pub(super) fn parameters(&self, signature: Signature) -> &[Parameter] {
        signature.parameters.of(&self.functions.parameters)
    }

    /// Adds the functions that `name` stands for in `scope`. Those of a struct hide those of its bases.
    pub(super) fn add_candidates(&mut self, scope: ScopeId, name: Name, position: u32, candidates: &mut Candidates) {
        let (start, is_struct) = (candidates.len(), self.symbols.scopes[scope].owner.is_some());
        for scope in std::iter::once(scope).chain(self.symbols.imported(scope)) {
            let mut next = self.symbols.last(scope, name);
            while let Some(id) = next {
                let Entity { decl, visible_from, previous, .. } = self.symbols.entities[id];
                match self.syntax[decl].kind {
                    _ if visible_from > position => {}
                    DeclKind::Function(_) => candidates.push(id),
                    DeclKind::Using(_) => {
                        if let Ok(Meaning::Functions(origin, name)) = self.resolve(id) {
                            self.add_candidates(origin, name, visible_from.wrapping_sub(1), candidates);
                        }
                    }
                    _ => {}
                }
                next = previous;
            }
            if is_struct && candidates.len() > start {
                return;
            }
        }
    }

    /// Adds the functions of `name` from the namespaces of the arguments' types.
    pub(super) fn add_associated(&mut self, name: Name, args: &[Arg], candidates: &mut Candidates) {
        let position =
            if self.symbols.scopes[self.context.scope].is_in_template { u32::MAX } else { self.context.position };
        let mut searched = SmallVec::<[ScopeId; 4]>::new();
        for arg in args {
            let mut scope = match self.types.kind(arg.operand.ty) {
                Kind::Struct(record) => self.symbols.entities[self.types.records[record].entity].home,
                Kind::Enum(_, scope, _) => self.symbols.scopes[scope].parent.unwrap_or(scope),
                _ => continue,
            };
            while let (Some(_), Some(parent)) = (self.symbols.scopes[scope].owner, self.symbols.scopes[scope].parent) {
                scope = parent;
            }
            if !searched.contains(&scope) {
                searched.push(scope);
                self.add_candidates(scope, name, position, candidates);
            }
        }
        if !searched.is_empty() {
            candidates.order_by(|a, b| b.cmp(a));
            candidates.dedup();
        }
    }

    /// The candidate that fits `args` best, if any does. `written` are the template arguments after its name.
    pub(super) fn choose(
        &mut self,
        candidates: &[EntityId],
        written: Option<List<ExprId>>,
        args: &[Arg],
        span: Span,
    ) -> Outcome<Option<(Signature, Fit)>> {
        let written = written.map(|written| self.template_arguments(written, &mut Modifiers::empty())).transpose()?;
        let (mut best, mut rival): (Option<(Signature, Fit)>, Option<Signature>) = (None, None);
        for &candidate in candidates {
            let decl = &self.syntax[self.symbols.entities[candidate].decl];
            let DeclKind::Function(function) = decl.kind else { continue };
            if function.parameters.range().len() < args.len() || written.is_some() && decl.template.is_none() {
                continue;
            }
            let (signature, specificity) = match decl.template {
                None => (self.signature(candidate)?, 0),
                Some(_) => match self.deduce_call(candidate, written.as_deref().unwrap_or_default(), args, span) {
                    Ok(Some(instance)) => instance,
                    Err(failure) if candidates.len() == 1 => return Err(failure),
                    _ => continue,
                },
            };
            let Some((cost, literals)) = self.cost_of_call(signature, args) else { continue };
            let generality = std::cmp::Reverse(specificity);
            let fit = Fit {
                cost,
                literals,
                is_template: decl.template.is_some(),
                generality,
                is_library: decl.position == 0,
            };
            match best {
                Some((_, known)) if known < fit => {}
                Some((known, same)) if same == fit => {
                    if !self.declare_one_function(known, signature) {
                        rival = Some(signature);
                    }
                }
                _ => (best, rival) = (Some((signature, fit)), None),
            }
        }
        match best.zip(rival) {
            Some(((first, _), second)) => {
                let [first, second] = [first, second].map(|it| &self.syntax[self.symbols.entities[it.entity].decl]);
                let failure = Failure::new(span, format!("this call of `{}` is ambiguous", self.text(first.name)));
                Err(failure.note(second.span, "it could mean this function").note(first.span, "or this one"))
            }
            None => Ok(best),
        }
    }

    /// Whether two signatures are a function's prototype and its definition, or a method with and without `const`.
    fn declare_one_function(&self, first: Signature, second: Signature) -> bool {
        let [a, b] = [first, second].map(|it| self.symbols.entities[it.entity].decl);
        let has_body = |decl| self.syntax.function(decl).is_some_and(|function| function.body.is_some());
        let are_both_defined = a != b
            && has_body(a)
            && has_body(b)
            && self.syntax[a].modifiers & Modifiers::CONST == self.syntax[b].modifiers & Modifiers::CONST;
        self.have_same_parameters(first, second) && !are_both_defined
    }

    pub(super) fn have_same_parameters(&self, first: Signature, second: Signature) -> bool {
        let shape = |parameter: &Parameter| (parameter.ty, parameter.is_out());
        self.parameters(first).iter().map(shape).eq(self.parameters(second).iter().map(shape))
    }

    /// The instance of a function template that a call with `args` means, and how specific the template is.
    fn deduce_call(
        &mut self,
        template: EntityId,
        written: &[Argument],
        args: &[Arg],
        span: Span,
    ) -> Outcome<Option<(Signature, usize)>> {
        let Entity { decl: id, scope, .. } = self.symbols.entities[template];
        let (decl, parameters) = (&self.syntax[id], self.syntax.function(id).map(|function| function.parameters));
        let mut deduction = Deduction::new(&self.syntax[decl.template.unwrap_or_default()]);
        if written.len() > deduction.arguments.len() {
            return Ok(None);
        }
        deduction.written = written.len();
        deduction.arguments.iter_mut().zip(written).for_each(|(slot, &argument)| *slot = Some(argument));
        let fits = self.within(scope, decl.position, |this| {
            let mut pairs = this.syntax[parameters.unwrap_or_default()].iter().zip(args);
            pairs.all(|(&parameter, arg)| {
                this.deduce(this.syntax.variable(parameter).0, Argument::Type(arg.operand.ty), &mut deduction)
            })
        });
        if !fits {
            return Ok(None);
        }
        let instance = self.instantiate(template, &deduction.arguments, span)?;
        Ok(Some((self.signature(instance)?, deduction.specificity)))
    }

    fn cost_of_call(&mut self, signature: Signature, args: &[Arg]) -> Option<(u64, u32)> {
        let (mut sum, mut literals) = (0u64, 0);
        if args.len() < signature.required {
            return None;
        }
        for (position, arg) in args.iter().enumerate() {
            let (parameter, from) = (self.parameters(signature)[position], arg.operand.ty);
            if parameter.ty == from {
                continue;
            }
            let inward = if parameter.is_in() { self.cost(from, parameter.ty)? } else { 0 };
            let is_copied = parameter.is_out() && (from.is_numeric() || !parameter.is_in());
            let outward = if is_copied {
                self.cost(parameter.ty, from)
                    .or_else(|| self.cost(from, parameter.ty).filter(|_| !from.is_numeric()))?
            } else {
                0
            };
            sum = sum.saturating_add(inward.max(outward));
            literals += u32::from(
                from.is_numeric() && from.base().is_literal() && parameter.ty.base() != from.base().concrete(),
            );
        }
        Some((sum, literals))
    }

    fn cost(&mut self, from: Ty, to: Ty) -> Option<u64> {
        Some(match self.conversion(from, to, false)? {
            Conversion::Same | Conversion::FromHeap => 0,
            Conversion::Contents => cost::SPLAT,
            Conversion::ToBase => cost::PROMOTION * self.path_to_base(from, to)?.len() as u64,
            Conversion::Flat => cost::WIDENING,
            Conversion::Numeric if !to.is_numeric() => cost::TRUNCATION,
            Conversion::Numeric => {
                let source = self.types.decayed(from);
                let shape = match source.lanes().cmp(&to.lanes()) {
                    std::cmp::Ordering::Greater => cost::TRUNCATION,
                    _ if source == from && source.with_base(to.base()) == to => 0,
                    std::cmp::Ordering::Equal => cost::RESHAPE,
                    std::cmp::Ordering::Less => cost::SPLAT,
                };
                shape + scalar_cost(source.base(), to.base())
            }
        })
    }

    /// The error that no candidate fits.
    #[cold]
    pub(super) fn no_overload(&mut self, name: Name, candidates: &[EntityId], args: &[Arg], span: Span) -> Failure {
        let types: Vec<_> = args.iter().map(|arg| self.show(arg.operand.ty)).collect();
        let failure = Failure::new(span, format!("no function `{}` takes `({})`", self.text(name), types.join(", ")));
        let declared = candidates.iter().rev().map(|&candidate| &self.syntax[self.symbols.entities[candidate].decl]);
        declared
            .filter(|decl| decl.position != 0)
            .take(4)
            .fold(failure, |failure, decl| failure.note(decl.span, "this one does not fit"))
    }
}

/// A scalar becomes the type in which the two meet, and that becomes `to`.
fn scalar_cost(from: Base, to: Base) -> u64 {
    let is_same_kind = |a: Base, b: Base| a.is_float() && b.is_float() || a.is_integer() && b.is_integer();
    let is_same_width = |a: Base, b: Base| a.is_integer() && b.is_integer() && a.unsigned() == b.unsigned();
    let met = from.combined(to);
    let up = match () {
        () if from == met => 0,
        () if from.is_literal() && is_same_kind(from, met) && !met.is_relaxed() => 0,
        () if is_same_width(from, met) => cost::TO_UNSIGNED,
        () if from.is_literal() || from.is_relaxed() && from.scalar().is_signed() && met.scalar().is_unsigned() => {
            cost::WIDENING
        }
        () if is_same_kind(from, met) => cost::PROMOTION,
        () => cost::WIDENING,
    };
    up + match () {
        () if met == to => 0,
        () if is_same_width(met, to) => cost::TO_SIGNED,
        () => cost::NARROWING,
    }
}
