//! Checks the declarations that no entry point reaches.

use polyshade_base::{Handle, Span};
use polyshade_cfamily::Outcome;
use polyshade_ir::{Flags, Function, Op, Type};

use super::function::{Passing, Passings};
use super::overload::Signature;
use super::symbols::Entity;
use super::{EntityId, Lowerer, Meaning};
use crate::syntax::{DeclKind, Modifiers};
use crate::types::{Traits, Ty};

impl Lowerer<'_> {
    /// Lowers the functions that nothing calls, for their errors, and then empties them.
    pub(super) fn check_unreached(&mut self) {
        let (reached, mut next) = (self.builder.module.functions.len(), 0);
        self.is_only_checking = true;
        while next < self.symbols.entities.len() && !self.diagnostics.is_full() {
            let id = EntityId::new(next);
            let Entity { decl, scope, .. } = self.symbols.entities[id];
            let (decl, is_generic) = (&self.syntax[decl], self.symbols.scopes[scope].is_in_template);
            if decl.position != 0 && decl.template.is_none() && !is_generic {
                let result = self.check_entity(id);
                self.report(result);
            }
            next += 1;
        }
        for function in self.builder.module.functions.iter_mut().skip(reached) {
            *function = Function::new(function.name, Type::VOID, function.span);
            function.code.push(Op::Return, Flags::empty(), Type::VOID, &[], function.span);
        }
    }

    fn check_entity(&mut self, id: EntityId) -> Outcome<()> {
        let entity = self.symbols.entities[id];
        let decl = &self.syntax[entity.decl];
        self.builder.span = decl.span;
        match (decl.kind, self.resolve(id)?) {
            (DeclKind::Struct { members: Some(_), .. }, Meaning::Type(ty, _)) => self.complete(ty, decl.span),
            (DeclKind::Function(function), Meaning::Signature(signature)) if function.body.is_some() => {
                let signature = self.functions.signatures[signature];
                let is_lowered = self.functions.lowered.contains(&entity.decl);
                if let Some(passings) = self.plain_passings(signature).filter(|_| !is_lowered) {
                    self.instance(signature, passings, Span::NONE)?;
                    self.lower_queued();
                }
                Ok(())
            }
            _ => Ok(()),
        }
    }

    /// How a function is called with arguments of exactly its parameters' types, unless one needs a real argument.
    fn plain_passings(&mut self, signature: Signature) -> Option<Passings> {
        let entity = self.symbols.entities[signature.entity];
        let owner = self.symbols.scopes[entity.home]
            .owner
            .filter(|_| !self.syntax[entity.decl].modifiers.contains(Modifiers::STATIC));
        let parameters: Vec<_> =
            self.parameters(signature).iter().map(|parameter| (parameter.ty, parameter.is_out())).collect();
        let passing = |(ty, is_lent): (Ty, bool)| {
            let lowered = self.lowered(ty).ok()?;
            let pointer =
                self.builder.module.types.pointer(polyshade_ir::Pointer::plain(lowered, polyshade_ir::Space::Function));
            let is_lent = is_lent || self.types.traits(ty).contains(Traits::RAY_QUERY);
            Some(if is_lent { Passing::Reference(ty, pointer) } else { Passing::Value(ty, lowered) })
        };
        owner.map(|owner| (owner, true)).into_iter().chain(parameters).map(passing).collect()
    }
}
