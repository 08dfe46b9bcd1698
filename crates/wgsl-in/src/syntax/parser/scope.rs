//! Resolves local names while parsing, so that what an item needs from module scope is known before it is checked.

use polyshade_base::{Arena, Diagnostic, Handle, Name};

use super::Parser;
use crate::syntax::ast::{Identifier, LocalId};

pub struct Scopes {
    meanings: Arena<Name, Meaning>,
    /// What each declaration in an open scope hides.
    hidden: Vec<(Name, Option<LocalId>)>,
    /// The index of the first local of the innermost scope.
    first_local: usize,
}

#[derive(Clone, Copy)]
struct Meaning {
    local: Option<LocalId>,
    /// The index of the last item that mentioned the name as a non-local one.
    mentioned_by: u32,
}

/// What closing a scope restores.
#[derive(Clone, Copy)]
struct OuterScope {
    hidden: usize,
    first_local: usize,
}

impl Scopes {
    pub fn new(name_count: usize) -> Self {
        let meanings = Arena::filled(Meaning { local: None, mentioned_by: u32::MAX }, name_count);
        Self { meanings, hidden: Vec::with_capacity(name_count / 2), first_local: 0 }
    }
}

impl Parser<'_> {
    /// Runs `parse` in a scope of its own.
    #[inline]
    pub(super) fn scoped<T>(&mut self, parse: impl FnOnce(&mut Self) -> T) -> T {
        let outer = OuterScope { hidden: self.scopes.hidden.len(), first_local: self.scopes.first_local };
        self.scopes.first_local = self.ast.locals.len();
        let result = parse(self);
        for (name, hidden) in self.scopes.hidden.drain(outer.hidden..).rev() {
            self.scopes.meanings[name].local = hidden;
        }
        self.scopes.first_local = outer.first_local;
        result
    }

    #[inline]
    pub(super) fn declare(&mut self, identifier: Identifier) -> LocalId {
        let local = self.ast.locals.push(identifier);
        let hidden = self.scopes.meanings[identifier.name].local.replace(local);
        self.scopes.hidden.push((identifier.name, hidden));
        if let Some(earlier) = hidden.filter(|hidden| hidden.index() >= self.scopes.first_local) {
            let message = format!("`{}` is already declared in this scope", &self.names[identifier.name]);
            self.report(
                Diagnostic::error(identifier.span, message).note(self.ast.locals[earlier].span, "declared here"),
            );
        }
        local
    }

    /// The local that `identifier` names. If there is none, the current item depends on the name.
    #[inline]
    pub(super) fn resolve(&mut self, identifier: Identifier) -> Option<LocalId> {
        let (meaning, item) = (&mut self.scopes.meanings[identifier.name], self.ast.items.len() as u32);
        if meaning.local.is_none() && meaning.mentioned_by != item {
            meaning.mentioned_by = item;
            self.ast.mentions.push(identifier);
        }
        meaning.local
    }
}
