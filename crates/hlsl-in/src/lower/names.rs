//! What a name means.

use polyshade_base::{Handle, Name, Span, closest_match};
use polyshade_cfamily::ast::{DeclId, Expr, ExprId};
use polyshade_cfamily::{Failure, Outcome, bail, fail};
use polyshade_ir::Value;

use super::intrinsics::Intrinsic;
use super::overload::SignatureId;
use super::resources::ResourceId;
use super::symbols::{Entity, State};
use super::uniforms::BlockId;
use super::{EntityId, Lowerer, Operand, Repr, ScopeId};
use crate::syntax::{DeclKind, Modifiers};
use crate::types::{Kind, Object, Ty};
use crate::words::{Keyword, Word};

/// How many declarations may wait for each other before all earlier ones are resolved in order.
const WAITING: usize = 12;

#[derive(Clone, Copy)]
pub enum Meaning {
    Value(Operand),
    /// A member of a constant buffer.
    Uniform(Ty, BlockId, u32),
    /// A static resource, whose index in its array is in the variable.
    Indexed(Ty, ResourceId, Value),
    /// A field of the struct, by its index.
    Field(Ty, u32),
    Type(Ty, Modifiers),
    /// A built-in template.
    Object(Object),
    Template(EntityId),
    Namespace(ScopeId),
    /// The functions of this name in a scope.
    Functions(ScopeId, Name),
    /// One function; only an entity means this.
    Signature(SignatureId),
    Intrinsic(Intrinsic),
    /// A variable whose error has been reported.
    Error,
}

#[derive(Clone, Copy)]
pub enum Cached {
    Unknown,
    Number(Ty, Value),
    Intrinsic(Option<Intrinsic>),
}

impl Lowerer<'_> {
    /// What a name means, which may be qualified or have template arguments.
    pub(super) fn meaning(&mut self, expr: ExprId) -> Outcome<Meaning> {
        let span = self.ast.span(expr);
        match self.ast[expr] {
            Expr::Name(name) => self.unqualified(name, span)?.ok_or_else(|| self.undeclared(name, span)),
            Expr::Scoped(scope, name) => {
                let inner =
                    scope.map_or(Ok(ScopeId::global()), |scope| self.nested(span, |this| this.scope_of(scope)))?;
                let position = if self.symbols.scopes[self.context.scope].is_in_template {
                    u32::MAX
                } else {
                    self.context.position
                };
                match self.symbols.find(inner, name, position) {
                    Some(entity) => self.entity_meaning(entity, inner),
                    None => self.built_in(inner, name).ok_or_else(|| self.undeclared(name, span)),
                }
            }
            Expr::Instance(template, arguments) => {
                self.nested(span, |this| this.instance_meaning(template, arguments, span))
            }
            _ => self.qualified_type(expr).map(|(ty, modifiers)| Meaning::Type(ty, modifiers)),
        }
    }

    #[inline]
    pub(super) fn unqualified(&mut self, name: Name, span: Span) -> Outcome<Option<Meaning>> {
        if let Some(&meaning) = self.locals.find(name) {
            return Ok(Some(meaning));
        }
        if let Word::Numeric(ty) = self.words.of(name)
            && let Some(base) = ty.base().as_enabled(self.options.enable_16bit_types)
        {
            return Ok(Some(Meaning::Type(ty.with_base(base), Modifiers::empty())));
        }
        if let Some((entity, scope)) = self.find_outward(name) {
            return self.entity_meaning(entity, scope).map(Some);
        }
        if let Word::Numeric(_) = self.words.of(name) {
            return Err(Failure::new(span, format!("`{}` needs 16-bit types", self.text(name)))
                .help("`--enable-16bit-types` allows them"));
        }
        let is_intrinsic = self.intrinsic_named(name).is_some();
        match self.context.initializing {
            // A variable can be read in its own initializer, and then holds nothing in particular.
            Some((own, ty)) if own == name && !is_intrinsic => {
                Ok(Some(Meaning::Value(Operand::place(ty, self.temporary(ty, None)?))))
            }
            _ => Ok(self.built_in(ScopeId::global(), name)),
        }
    }

    /// The entity that `name` is in the current scope or one around it, and that scope.
    #[inline]
    pub(super) fn find_outward(&self, name: Name) -> Option<(EntityId, ScopeId)> {
        std::iter::successors(Some(self.context.scope), |&scope| self.symbols.scopes[scope].parent)
            .find_map(|scope| Some((self.symbols.find(scope, name, self.context.position)?, scope)))
    }

    fn built_in(&mut self, scope: ScopeId, name: Name) -> Option<Meaning> {
        if scope == ScopeId::vulkan() {
            let object = Object::from_vulkan_word(self.text(name)).map(Meaning::Object);
            return object.or_else(|| Intrinsic::from_vulkan_name(self.text(name)).map(Meaning::Intrinsic));
        }
        if scope != ScopeId::global() {
            return None;
        }
        if let Some(intrinsic) = self.intrinsic_named(name) {
            return Some(Meaning::Intrinsic(intrinsic));
        }
        Some(match (self.words.of(name), self.text(name)) {
            (Word::Object(object), _) => Meaning::Object(object),
            (Word::Keyword(Keyword::This), _) => Meaning::Value(self.context.this?),
            (Word::Keyword(Keyword::Signed | Keyword::Unsigned), _) => Meaning::Type(Ty::INT, Modifiers::empty()),
            (_, "vk") => Meaning::Namespace(ScopeId::vulkan()),
            (_, heap @ ("ResourceDescriptorHeap" | "SamplerDescriptorHeap")) => {
                let kind = Kind::Heap { is_element: false, has_samplers: heap.starts_with('S') };
                Meaning::Value(Operand::value(self.types.intern(kind), Value::NONE))
            }
            _ => return None,
        })
    }

    #[inline]
    pub(super) fn intrinsic_named(&mut self, name: Name) -> Option<Intrinsic> {
        let cached = self.cache.get_mut(name.index())?;
        if let Cached::Intrinsic(known) = *cached {
            return known;
        }
        let intrinsic = Intrinsic::from_name(&self.builder.module.names[name]);
        *cached = Cached::Intrinsic(intrinsic);
        intrinsic
    }

    #[cold]
    pub(super) fn undeclared(&self, name: Name, span: Span) -> Failure {
        let failure = Failure::new(span, format!("`{}` is not declared", self.text(name)));
        if self.diagnostics.is_full() || self.symbols.scopes[self.context.scope].is_in_template {
            return failure;
        }
        let declared = self.symbols.entities.iter().map(|entity| self.syntax[entity.decl].name);
        let known = self.locals.visible().map(|(name, _)| name).chain(declared);
        match closest_match(self.text(name), known.map(|name| self.text(name))) {
            Some(similar) => failure.help(format!("did you mean `{similar}`?")),
            None => failure,
        }
    }

    /// The scope of the namespace, struct or enum that `expr` names.
    pub(super) fn scope_of(&mut self, expr: ExprId) -> Outcome<ScopeId> {
        let span = self.ast.span(expr);
        match self.meaning(expr)? {
            Meaning::Namespace(scope) => Ok(scope),
            Meaning::Type(ty, _) => match self.types.kind(ty) {
                Kind::Struct(record) => self.open_record(record, span),
                Kind::Enum(_, scope, _) => Ok(scope),
                _ => bail!(span, "`{}` has no members", self.show(ty)),
            },
            _ => fail(span, "this is not a namespace, a struct or an enum"),
        }
    }

    /// What the name of `entity` means, as it was found through `scope`.
    #[inline]
    pub(super) fn entity_meaning(&mut self, entity: EntityId, scope: ScopeId) -> Outcome<Meaning> {
        let Entity { decl, state, .. } = self.symbols.entities[entity];
        match (state, &self.syntax[decl]) {
            (State::Resolved(meaning), _) if !matches!(meaning, Meaning::Signature(_)) => Ok(meaning),
            (_, decl) if matches!(decl.kind, DeclKind::Function(_)) => Ok(Meaning::Functions(scope, decl.name)),
            (_, decl) if decl.template.is_some() => Ok(Meaning::Template(entity)),
            _ => self.resolve(entity),
        }
    }

    /// Looks at the declaration of `entity`, the first time that it is needed.
    pub(super) fn resolve(&mut self, entity: EntityId) -> Outcome<Meaning> {
        if self.symbols.resolving == WAITING {
            self.catch_up(entity);
        }
        let Entity { decl, scope, state, .. } = self.symbols.entities[entity];
        let (name, span, position) = (self.syntax[decl].name, self.syntax[decl].span, self.syntax[decl].position);
        match state {
            State::Resolved(meaning) => return Ok(meaning),
            State::Failed => return Err(Failure::REPORTED),
            State::Resolving => bail!(span, "`{}` depends on itself", self.text(name)),
            State::Declared => self.symbols.entities[entity].state = State::Resolving,
        }
        self.symbols.resolving += 1;
        let result =
            self.nested(span, |this| this.within(scope, position, |this| this.resolve_declaration(entity, decl)));
        self.symbols.resolving -= 1;
        // An error in a template may only rule out one overload, so it is left to whoever asked.
        let is_final = !self.symbols.scopes[scope].is_in_template;
        let state = &mut self.symbols.entities[entity].state;
        match result {
            Ok(meaning) => *state = State::Resolved(meaning),
            Err(failure) if is_final => {
                *state = State::Failed;
                failure.report(self.diagnostics);
                return Err(Failure::REPORTED);
            }
            Err(_) => *state = State::Declared,
        }
        result
    }

    /// Resolves the types and constants before `entity` in order, so that none has to wait for another.
    #[cold]
    fn catch_up(&mut self, entity: EntityId) {
        self.symbols.resolving += 1;
        while self.symbols.caught_up < entity.index() {
            let earlier = EntityId::new(self.symbols.caught_up);
            self.symbols.caught_up += 1;
            let Entity { decl, home, state, .. } = self.symbols.entities[earlier];
            let decl = &self.syntax[decl];
            let is_static =
                decl.modifiers.contains(Modifiers::STATIC) && matches!(decl.kind, DeclKind::Variable { .. });
            let is_plain = decl.template.is_none() && !self.symbols.scopes[home].is_in_template;
            if matches!(state, State::Declared) && is_plain && (is_static || matches!(decl.kind, DeclKind::Alias(_))) {
                _ = self.resolve(earlier);
            }
        }
        self.symbols.resolving -= 1;
    }

    fn resolve_declaration(&mut self, entity: EntityId, id: DeclId) -> Outcome<Meaning> {
        let decl = &self.syntax[id];
        let Entity { home, origin, .. } = self.symbols.entities[entity];
        match decl.kind {
            DeclKind::Variable { .. } => match self.symbols.scopes[home].owner {
                Some(owner) if !decl.modifiers.contains(Modifiers::STATIC) => {
                    self.complete(owner, decl.span)?;
                    match self.symbols.entities[entity].state {
                        State::Resolved(field) => Ok(field),
                        _ => Err(Failure::REPORTED),
                    }
                }
                _ => self.global_variable(entity),
            },
            DeclKind::Function(function) => self.resolve_signature(entity, function).map(Meaning::Signature),
            DeclKind::Struct { .. } => Ok(Meaning::Type(self.add_record(entity), Modifiers::empty())),
            DeclKind::Enumerator(_) => {
                let (owner, _) = origin.expect("an enumerator has an enum");
                let Meaning::Type(ty, _) = self.resolve(owner)? else { return Err(Failure::REPORTED) };
                let Kind::Enum(_, scope, _) = self.types.kind(ty) else { return Err(Failure::REPORTED) };
                let own = self.symbols.last(scope, decl.name).ok_or(Failure::REPORTED)?;
                self.resolve(own)
            }
            _ => self.simple_declaration(id),
        }
    }

    /// The meaning of a declaration that is the same in a function as outside one.
    pub(super) fn simple_declaration(&mut self, id: DeclId) -> Outcome<Meaning> {
        let decl = &self.syntax[id];
        match decl.kind {
            DeclKind::Alias(ty) => {
                self.require_all(id)?;
                let (ty, modifiers) = self.qualified_type(ty)?;
                Ok(Meaning::Type(ty, modifiers | (decl.modifiers - Modifiers::PACKS_ROWS)))
            }
            DeclKind::Enum { base, enumerators, .. } => self.declare_enum(id, base, enumerators),
            DeclKind::Using(target) => self.meaning(target),
            DeclKind::Assertion { condition, message } if self.constant_integer(condition)? == 0 => {
                match message.map(|it| self.ast[it]) {
                    Some(Expr::String(text)) => bail!(decl.span, "this assertion fails: {}", self.text(text)),
                    _ => fail(decl.span, "this assertion fails"),
                }
            }
            DeclKind::Assertion { .. } => Ok(Meaning::Error),
            _ => fail(decl.span, "this cannot be declared here"),
        }
    }

    /// The operand for a name that stands for a value.
    #[inline]
    pub(super) fn operand_of(&mut self, meaning: Meaning, span: Span) -> Outcome<Operand> {
        match meaning {
            Meaning::Value(operand) => Ok(operand),
            Meaning::Uniform(ty, block, member) => self.uniform_member(ty, block, member),
            Meaning::Indexed(ty, resource, variable) => {
                Ok(Operand::new(ty, Repr::Bound(resource, self.builder.load(variable))))
            }
            Meaning::Field(owner, index) => match self.context.this {
                Some(this) => self.field(this, owner, index, span),
                None => fail(span, "a field needs an object, and there is no `this` here"),
            },
            Meaning::Functions(..) | Meaning::Signature(_) | Meaning::Intrinsic(_) => {
                fail(span, "a function can only be called")
            }
            Meaning::Error => Err(Failure::REPORTED),
            Meaning::Type(..) | Meaning::Object(_) => fail(span, "expected a value, found a type"),
            Meaning::Template(_) => fail(span, "this template needs arguments"),
            Meaning::Namespace(_) => fail(span, "expected a value, found a namespace"),
        }
    }
}
