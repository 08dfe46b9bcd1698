//! The names that namespaces, structs and templates declare. Declaring one does not yet look at its declaration.

use polyshade_base::{Arena, Handle, HashMap, Name, Span, handle};
use polyshade_cfamily::ast::{DeclId, List};
use polyshade_cfamily::{Failure, Outcome, bail};
use smallvec::SmallVec;

use super::{Lowerer, Meaning};
use crate::syntax::{Attr, Decl, DeclKind, Modifiers};
use crate::types::{Argument, Ty};

/// Overloads of one name, specializations of one, or namespaces that one scope uses. Each use looks at them all.
const ALTERNATIVES: usize = 1024;

handle! {
    /// A [`Scope`].
    pub struct ScopeId
}
handle! {
    /// An [`Entity`].
    pub struct EntityId
}

impl ScopeId {
    pub(super) fn global() -> Self {
        Self(0)
    }

    /// The namespace `vk`.
    pub(super) fn vulkan() -> Self {
        Self(1)
    }
}

/// A namespace, the members of a struct or an enum, or the parameters of a template's instance.
#[derive(Default)]
pub struct Scope {
    pub parent: Option<ScopeId>,
    /// The bases of a struct, or what `using namespace` names.
    pub imports: Vec<ScopeId>,
    /// The struct or enum whose members these are.
    pub owner: Option<Ty>,
    pub is_in_template: bool,
}

/// A declaration in a scope.
#[derive(Clone, Copy)]
pub struct Entity {
    /// The definition, or the only declaration.
    pub decl: DeclId,
    /// The first declaration, which has the default arguments.
    pub first: DeclId,
    /// The scope that declares it.
    pub home: ScopeId,
    /// The scope of the names in it: its home, or for an instance, the one that holds the arguments.
    pub scope: ScopeId,
    pub visible_from: u32,
    /// The earlier one of the same name and home.
    pub previous: Option<EntityId>,
    /// How many earlier ones there are.
    pub rank: u16,
    /// For an instance, its template and arguments.
    pub origin: Option<(EntityId, List<Argument>)>,
    pub state: State,
}

#[derive(Clone, Copy)]
pub enum State {
    Declared,
    Resolving,
    Resolved(Meaning),
    /// Its error has been reported.
    Failed,
}

pub struct Symbols {
    pub scopes: Arena<ScopeId, Scope>,
    pub entities: Arena<EntityId, Entity>,
    globals: Vec<Option<EntityId>>,
    members: HashMap<(ScopeId, Name), EntityId>,
    /// Specializations, and definitions outside their struct or namespace, with the scopes that they stand in.
    pub extras: HashMap<Name, Vec<(DeclId, ScopeId)>>,
    pub instances: HashMap<(EntityId, SmallVec<[Argument; 2]>), EntityId>,
    pub arguments: Vec<Argument>,
    /// The declarations that matter even if nothing names them, with the `cbuffer` that each is in.
    eager: Vec<(EntityId, Option<DeclId>)>,
    /// The entities before this one have all been tried, to keep a long chain of them from recursing.
    pub caught_up: usize,
    pub resolving: usize,
}

impl Symbols {
    pub fn new(names: usize, decls: usize) -> Self {
        let vulkan = Scope { parent: Some(ScopeId::global()), ..Scope::default() };
        Self {
            scopes: vec![Scope::default(), vulkan].into(),
            entities: Arena::with_capacity(decls / 2),
            globals: vec![None; names],
            members: HashMap::default(),
            extras: HashMap::default(),
            instances: HashMap::default(),
            arguments: Vec::new(),
            eager: Vec::new(),
            caught_up: 0,
            resolving: 0,
        }
    }

    pub fn add_scope(&mut self, parent: ScopeId, owner: Option<Ty>) -> ScopeId {
        let is_in_template = self.scopes[parent].is_in_template;
        self.scopes.push(Scope { parent: Some(parent), imports: Vec::new(), owner, is_in_template })
    }

    /// The last entity that `scope` itself declares as `name`.
    #[inline]
    pub fn last(&self, scope: ScopeId, name: Name) -> Option<EntityId> {
        if scope == ScopeId::global() {
            *self.globals.get(name.index())?
        } else {
            self.members.get(&(scope, name)).copied()
        }
    }

    /// The entities that `scope` itself declares as `name`, the last first.
    pub fn all(&self, scope: ScopeId, name: Name) -> impl Iterator<Item = EntityId> {
        std::iter::successors(self.last(scope, name), |&entity| self.entities[entity].previous)
    }

    /// The entity that `name` is in `scope` or what that imports, as seen from `position`.
    #[inline]
    pub fn find(&self, scope: ScopeId, name: Name, position: u32) -> Option<EntityId> {
        let own = |scope| self.all(scope, name).find(|&entity| self.entities[entity].visible_from <= position);
        own(scope).or_else(|| self.imported(scope).into_iter().find_map(own))
    }

    /// What `scope` imports, directly or not, the nearest first.
    pub fn imported(&self, scope: ScopeId) -> SmallVec<[ScopeId; 4]> {
        let mut found = SmallVec::<[ScopeId; 4]>::from_slice(&self.scopes[scope].imports);
        let mut next = 0;
        while let Some(&import) = found.get(next) {
            for &further in &self.scopes[import].imports {
                if !found.contains(&further) {
                    found.push(further);
                }
            }
            next += 1;
        }
        found
    }

    pub fn add(&mut self, scope: ScopeId, name: Name, decl: DeclId, visible_from: u32, state: State) -> EntityId {
        let previous = self.last(scope, name);
        let rank = previous.map_or(0, |previous| self.entities[previous].rank.saturating_add(1));
        let entity =
            Entity { decl, first: decl, home: scope, scope, visible_from, previous, rank, origin: None, state };
        let entity = self.entities.push(entity);
        if scope == ScopeId::global() {
            self.globals.resize(self.globals.len().max(name.index() + 1), None);
            self.globals[name.index()] = Some(entity);
        } else {
            self.members.insert((scope, name), entity);
        }
        entity
    }
}

fn check_alternatives(count: usize, span: Span) -> Outcome<()> {
    if count >= ALTERNATIVES {
        bail!(span, "this passes the limit of {ALTERNATIVES} declarations of one name, or namespaces in use");
    }
    Ok(())
}

impl Lowerer<'_> {
    pub(super) fn declare_all(&mut self, decls: List<DeclId>, scope: ScopeId) {
        for &decl in &self.syntax[decls] {
            let result = self.declare_in(scope, decl, None);
            self.report(result);
        }
    }

    /// Declares `id` in `scope`, and in the `cbuffer` that `block` is.
    pub(super) fn declare_in(&mut self, scope: ScopeId, id: DeclId, block: Option<DeclId>) -> Outcome<()> {
        let decl = &self.syntax[id];
        if decl.owner.is_some() || decl.specializes.is_some() || decl.template.is_some_and(List::is_empty) {
            let extras = self.symbols.extras.entry(decl.name).or_default();
            check_alternatives(extras.len(), decl.span)?;
            extras.push((id, scope));
            return Ok(());
        }
        let is_member = self.symbols.scopes[scope].owner.is_some();
        let visible_from = if is_member { 0 } else { decl.position };
        match decl.kind {
            DeclKind::Namespace(members) => {
                let inner = self.namespace(scope, id)?;
                self.declare_all(members, inner);
            }
            DeclKind::Block { members, .. } => {
                for &member in &self.syntax[members] {
                    let result = self.declare_in(scope, member, Some(id));
                    self.report(result);
                }
            }
            DeclKind::UsingNamespace(target) => {
                let target = self.within(scope, decl.position, |this| this.scope_of(target))?;
                let imports = &mut self.symbols.scopes[scope].imports;
                if !imports.contains(&target) {
                    check_alternatives(imports.len(), decl.span)?;
                    imports.push(target);
                }
            }
            DeclKind::Assertion { .. } if is_member => {}
            DeclKind::Assertion { .. } => {
                let name = self.intern("static assertion");
                let entity = self.symbols.add(scope, name, id, visible_from, State::Declared);
                self.symbols.eager.push((entity, None));
            }
            _ => self.declare_entity(scope, id, visible_from, block)?,
        }
        Ok(())
    }

    fn declare_entity(&mut self, scope: ScopeId, id: DeclId, visible_from: u32, block: Option<DeclId>) -> Outcome<()> {
        let decl = &self.syntax[id];
        if let Some(earlier) = self.symbols.last(scope, decl.name)
            && self.redeclare(earlier, id)?
        {
            return Ok(());
        }
        check_alternatives(
            self.symbols.last(scope, decl.name).map_or(0, |last| usize::from(self.symbols.entities[last].rank) + 1),
            decl.span,
        )?;
        let entity = self.symbols.add(scope, decl.name, id, visible_from, State::Declared);
        match decl.kind {
            DeclKind::Variable { .. } if self.symbols.scopes[scope].owner.is_none() && decl.template.is_none() => {
                self.symbols.eager.push((entity, block));
            }
            // The enumerators of a plain enum are also names in the scope around it.
            DeclKind::Enum { is_scoped: false, enumerators, .. } => {
                for &enumerator in &self.syntax[enumerators] {
                    let id = self.symbols.add(
                        scope,
                        self.syntax[enumerator].name,
                        enumerator,
                        visible_from,
                        State::Declared,
                    );
                    self.symbols.entities[id].origin = Some((entity, List::default()));
                }
            }
            _ => {}
        }
        Ok(())
    }

    /// Checks a second declaration of a name, and says whether it declares the same thing.
    fn redeclare(&mut self, earlier: EntityId, id: DeclId) -> Outcome<bool> {
        let (old, new) = (&self.syntax[self.symbols.entities[earlier].decl], &self.syntax[id]);
        match (old.kind, new.kind) {
            _ if old.position == 0 && new.position != 0 => Ok(false),
            (DeclKind::Struct { .. }, DeclKind::Struct { members: None, .. }) => Ok(true),
            (DeclKind::Struct { members: None, .. }, DeclKind::Struct { .. }) => {
                self.symbols.entities[earlier].decl = id;
                Ok(true)
            }
            (DeclKind::Struct { .. }, DeclKind::Struct { .. })
            | (DeclKind::Variable { .. }, DeclKind::Variable { .. }) => {
                let message = format!("`{}` is defined twice", self.text(new.name));
                Err(Failure::new(new.span, message).note(old.span, "it is first defined here"))
            }
            _ => Ok(false),
        }
    }

    fn namespace(&mut self, scope: ScopeId, id: DeclId) -> Outcome<ScopeId> {
        let Decl { name, span, position, .. } = self.syntax[id];
        match self.symbols.last(scope, name).map(|entity| self.symbols.entities[entity].state) {
            Some(State::Resolved(Meaning::Namespace(inner))) => Ok(inner),
            Some(_) => bail!(span, "`{}` is declared already, and is not a namespace", self.text(name)),
            None => {
                let is_vulkan = scope == ScopeId::global() && self.text(name) == "vk";
                let inner = if is_vulkan { ScopeId::vulkan() } else { self.symbols.add_scope(scope, None) };
                self.symbols.add(scope, name, id, position, State::Resolved(Meaning::Namespace(inner)));
                Ok(inner)
            }
        }
    }

    /// Resolves what takes a binding or has an effect whether or not anything names it. What the host fills comes
    /// first, as a block of constants must be whole before any code uses it.
    pub(super) fn check_declarations(&mut self) {
        let mut eager = std::mem::take(&mut self.symbols.eager);
        eager.retain(|&(entity, block)| {
            let Entity { decl, scope, .. } = self.symbols.entities[entity];
            let is_uniform = self.is_uniform(decl);
            if is_uniform {
                let meaning = self.within(scope, self.syntax[decl].position, |this| this.declare_uniform(decl, block));
                self.symbols.entities[entity].state = self.report(meaning).map_or(State::Failed, State::Resolved);
            }
            !is_uniform
        });
        for (entity, _) in eager {
            let id = self.symbols.entities[entity].decl;
            let decl = &self.syntax[id];
            if matches!(decl.kind, DeclKind::Assertion { .. })
                || decl.position != 0 && (!decl.attributes.is_empty() || self.has_effects(id))
            {
                let meaning = self.resolve(entity);
                self.report(meaning);
            }
        }
    }

    fn is_uniform(&self, id: DeclId) -> bool {
        matches!(self.syntax[id].kind, DeclKind::Variable { .. })
            && !self.syntax[id].modifiers.intersects(Modifiers::STATIC | Modifiers::GROUPSHARED)
            && [Attr::ConstantId, Attr::BuiltInInput, Attr::BuiltInOutput]
                .iter()
                .all(|&attr| self.syntax.attribute(id, attr).is_none())
    }
}
