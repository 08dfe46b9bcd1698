//! Finds the body of a function: after a prototype, outside its struct, or in a specialization.

use polyshade_base::Span;
use polyshade_cfamily::ast::{DeclId, Expr};
use polyshade_cfamily::{Failure, Outcome};
use smallvec::SmallVec;

use super::deduce::Deduction;
use super::overload::Signature;
use super::{Lowerer, ScopeId};
use crate::syntax::{DeclKind, Modifiers};
use crate::types::Argument;

impl Lowerer<'_> {
    /// The declaration that has the body of a function, and the scope of its names.
    pub(super) fn definition(&mut self, signature: Signature, span: Span) -> Outcome<(DeclId, ScopeId)> {
        let entity = self.symbols.entities[signature.entity];
        let name = self.syntax[entity.decl].name;
        let has_body = |this: &Self, decl| this.syntax.function(decl).is_some_and(|function| function.body.is_some());
        let extras = if entity.origin.is_some() || !has_body(self, entity.decl) {
            self.symbols.extras.get(&name).cloned()
        } else {
            None
        };
        for (decl, outer) in extras.into_iter().flatten() {
            if let Some(scope) = has_body(self, decl).then(|| self.defines(decl, outer, signature)).flatten() {
                return Ok((decl, scope));
            }
        }
        if has_body(self, entity.decl) {
            return Ok((entity.decl, entity.scope));
        }
        for other in self.symbols.all(entity.home, name).collect::<SmallVec<[_; 4]>>() {
            let decl = self.symbols.entities[other].decl;
            if let Some(scope) = has_body(self, decl).then(|| self.defines(decl, entity.home, signature)).flatten() {
                return Ok((decl, scope));
            }
        }
        let failure = Failure::new(span, format!("`{}` is declared but never defined", self.text(name)));
        Err(failure.note(self.syntax[entity.decl].span, "it is declared here"))
    }

    /// The scope for the body of `id`, which stands in `outer`, if it defines or specializes `signature`.
    fn defines(&mut self, id: DeclId, outer: ScopeId, signature: Signature) -> Option<ScopeId> {
        let (decl, entity) = (&self.syntax[id], self.symbols.entities[signature.entity]);
        let own = entity.origin.map_or(&[][..], |(_, arguments)| arguments.of(&self.symbols.arguments)).to_vec();
        let head = &self.syntax[decl.template.unwrap_or_default()];
        let scope = match (decl.owner, self.symbols.scopes[entity.home].owner) {
            (Some(owner), Some(ty))
                if matches!(self.ast[owner], Expr::Instance(..)) && !head.is_empty() && own.is_empty() =>
            {
                let mut deduction = Deduction::new(head);
                self.within(outer, u32::MAX, |this| this.deduce(owner, Argument::Type(ty), &mut deduction))
                    .then_some(())?;
                self.bind(id, entity.home, &deduction.arguments, decl.span).ok()?.0
            }
            _ if decl.template.is_some_and(|head| head.is_empty()) => entity.home,
            _ if head.len() != own.len() => return None,
            _ if head.is_empty() => entity.home,
            _ => self.bind_all(id, entity.home, &own, decl.span).ok()?,
        };
        let DeclKind::Function(function) = decl.kind else { return None };
        self.within(scope, decl.position, |this| {
            (decl.owner.map_or(Ok(outer), |owner| this.scope_of(owner)).ok()? == entity.home).then_some(())?;
            let written =
                this.template_arguments(decl.specializes.unwrap_or_default(), &mut Modifiers::empty()).ok()?;
            let other = this.resolve_signature(signature.entity, function).ok()?;
            let other = this.functions.signatures[other];
            (own.starts_with(&written)
                && this.have_same_parameters(signature, other)
                && other.result == signature.result)
                .then_some(scope)
        })
    }
}
