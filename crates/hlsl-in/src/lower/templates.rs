//! Instances of templates. One is the template's declaration, or a specialization's, seen through a scope in which
//! the parameters mean the arguments.

use polyshade_base::Span;
use polyshade_cfamily::ast::{DeclId, Expr, ExprId, List};
use polyshade_cfamily::{Failure, Outcome, bail, fail};
use smallvec::SmallVec;

use super::deduce::Deduction;
use super::symbols::{Entity, State};
use super::{EntityId, Lowerer, Meaning, Operand, ScopeId};
use crate::syntax::{DeclKind, Modifiers};
use crate::types::{Argument, Ty};

/// Instances in one compilation. Each can name several new ones, so their number can double at each level.
const INSTANCES: usize = 1 << 16;

pub type Arguments = SmallVec<[Argument; 2]>;

impl Lowerer<'_> {
    /// What `template<written>` means.
    pub(super) fn instance_meaning(&mut self, template: ExprId, written: List<ExprId>, span: Span) -> Outcome<Meaning> {
        let template = match self.meaning(template)? {
            Meaning::Object(object) => {
                let mut modifiers = if self.options.row_major { Modifiers::PACKS_ROWS } else { Modifiers::empty() };
                let arguments = self.template_arguments(written, &mut modifiers)?;
                return Ok(Meaning::Type(self.object_type(object, &arguments, modifiers, span)?, Modifiers::empty()));
            }
            meaning => self.template_of(meaning).ok_or_else(|| Failure::new(span, "this is not a template"))?,
        };
        let arguments = self.template_arguments(written, &mut Modifiers::empty())?;
        let given: SmallVec<[_; 4]> = arguments.into_iter().map(Some).collect();
        let instance = self.instantiate(template, &given, span)?;
        self.resolve(instance)
    }

    /// The template that a name means, or inside a struct template, that its own name stands for.
    pub(super) fn template_of(&self, meaning: Meaning) -> Option<EntityId> {
        match meaning {
            Meaning::Template(template) => Some(template),
            Meaning::Type(ty, _) => {
                Some(self.symbols.entities[self.types.records[self.types.record(ty)?].entity].origin?.0)
            }
            _ => None,
        }
    }

    /// Evaluates arguments, and adds the modifiers of those that are types to `modifiers`.
    pub(super) fn template_arguments(
        &mut self,
        written: List<ExprId>,
        modifiers: &mut Modifiers,
    ) -> Outcome<Arguments> {
        self.ast[written].iter().map(|&expr| self.template_argument(expr, modifiers)).collect()
    }

    pub(super) fn template_argument(&mut self, expr: ExprId, modifiers: &mut Modifiers) -> Outcome<Argument> {
        let (ty, more) = match self.as_type(expr)? {
            Some(qualified) => qualified,
            None => return self.constant_integer(expr).map(|number| Argument::Integer(number as i64)),
        };
        *modifiers |= more;
        Ok(Argument::Type(ty))
    }

    /// The type that `expr` names, unless it is a value.
    pub(super) fn as_type(&mut self, expr: ExprId) -> Outcome<Option<(Ty, Modifiers)>> {
        let mut root = expr;
        while let Expr::Index(inner, _) | Expr::Unsized(inner) = self.ast[root] {
            root = inner;
        }
        match self.ast[root] {
            Expr::Name(_) | Expr::Scoped(..) | Expr::Instance(..) => match self.meaning(root)? {
                meaning @ (Meaning::Type(..) | Meaning::Object(_)) if root == expr => {
                    self.type_of_meaning(meaning, self.ast.span(expr)).map(Some)
                }
                Meaning::Type(..) | Meaning::Object(_) => self.qualified_type(expr).map(Some),
                _ => Ok(None),
            },
            Expr::Type(_) => self.qualified_type(expr).map(Some),
            _ => Ok(None),
        }
    }

    /// The instance of `template` for the arguments that are given; the others take their defaults.
    pub(super) fn instantiate(
        &mut self,
        template: EntityId,
        given: &[Option<Argument>],
        span: Span,
    ) -> Outcome<EntityId> {
        let entity = self.symbols.entities[template];
        let parameters = &self.syntax[self.syntax[entity.first].template.unwrap_or_default()];
        if given.len() > parameters.len() {
            bail!(
                span,
                "`{}` takes at most {} template arguments",
                self.text(self.syntax[entity.decl].name),
                parameters.len()
            );
        }
        let known: Arguments = given.iter().map_while(|&argument| argument).collect();
        let is_prefix = given[known.len()..].iter().all(Option::is_none);
        let key = (template, known);
        if let Some(&instance) = self.symbols.instances.get(&key).filter(|_| is_prefix) {
            return Ok(instance);
        }
        if self.symbols.instances.len() >= INSTANCES {
            bail!(span, "templates have more than the limit of {INSTANCES} instances");
        }
        let (scope, arguments) = self.bind(entity.first, entity.scope, given, span)?;
        let instance = match self.symbols.instances.get(&(template, arguments.clone())) {
            Some(&instance) => instance,
            None => self.new_instance(template, scope, arguments, span)?,
        };
        if is_prefix {
            self.symbols.instances.insert(key, instance);
        }
        Ok(instance)
    }

    fn new_instance(
        &mut self,
        template: EntityId,
        scope: ScopeId,
        arguments: Arguments,
        span: Span,
    ) -> Outcome<EntityId> {
        let entity = self.symbols.entities[template];
        let (decl, scope) = match self.specialization(entity, &arguments, span) {
            Some(specialized) => specialized,
            None if entity.decl == entity.first => (entity.decl, scope),
            None => (entity.decl, self.bind_all(entity.decl, entity.scope, &arguments, span)?),
        };
        let origin = Some((template, List::append(&mut self.symbols.arguments, arguments.iter().copied())));
        let instance = self.symbols.entities.push(Entity {
            decl,
            scope,
            origin,
            previous: None,
            state: State::Declared,
            ..entity
        });
        self.symbols.instances.insert((template, arguments), instance);
        Ok(instance)
    }

    pub(super) fn bind_all(
        &mut self,
        decl: DeclId,
        outer: ScopeId,
        arguments: &[Argument],
        span: Span,
    ) -> Outcome<ScopeId> {
        let given: SmallVec<[_; 4]> = arguments.iter().copied().map(Some).collect();
        self.bind(decl, outer, &given, span).map(|(scope, _)| scope)
    }

    /// A scope inside `outer` in which the template parameters of `decl` have their arguments, and all those arguments.
    pub(super) fn bind(
        &mut self,
        decl: DeclId,
        outer: ScopeId,
        given: &[Option<Argument>],
        span: Span,
    ) -> Outcome<(ScopeId, Arguments)> {
        let scope = self.symbols.add_scope(outer, None);
        self.symbols.scopes[scope].is_in_template = true;
        let mut arguments = Arguments::new();
        for (position, &id) in self.syntax[self.syntax[decl].template.unwrap_or_default()].iter().enumerate() {
            let given = given.get(position).copied().flatten();
            let (argument, meaning) =
                self.within(scope, self.syntax[decl].position, |this| this.bind_one(id, given, span))?;
            self.symbols.add(scope, self.syntax[id].name, id, 0, State::Resolved(meaning));
            arguments.push(argument);
        }
        Ok((scope, arguments))
    }

    fn bind_one(&mut self, id: DeclId, given: Option<Argument>, span: Span) -> Outcome<(Argument, Meaning)> {
        let parameter = &self.syntax[id];
        let argument = match (given, parameter.kind) {
            (Some(argument), _) => argument,
            (None, DeclKind::TypeParameter(Some(default)) | DeclKind::Variable { value: Some(default), .. }) => {
                self.template_argument(default, &mut Modifiers::empty())?
            }
            _ => bail!(span, "the template parameter `{}` has no argument", self.text(parameter.name)),
        };
        match (argument, parameter.kind) {
            (Argument::Type(ty), DeclKind::TypeParameter(_)) => Ok((argument, Meaning::Type(ty, Modifiers::empty()))),
            (Argument::Integer(number), DeclKind::Variable { ty, .. }) => {
                let ty = self.resolve_type(ty)?;
                let holder = self.types.decayed(ty);
                if !holder.is_scalar() || holder.base().is_float() {
                    return fail(parameter.span, "a template parameter is a type, an integer or an enum");
                }
                let value = self.builder.module.constants.integer(holder.base().scalar(), number.into()).into();
                let wrapped = self.builder.module.integer(value).unwrap_or(0) as i64;
                Ok((Argument::Integer(wrapped), Meaning::Value(Operand::value(ty, value))))
            }
            (Argument::Type(_), _) => {
                bail!(span, "the template parameter `{}` needs a value", self.text(parameter.name))
            }
            (Argument::Integer(_), _) => {
                bail!(span, "the template parameter `{}` needs a type", self.text(parameter.name))
            }
        }
    }

    /// The most specific specialization of a struct or a variable that fits `arguments`, and its scope.
    fn specialization(&mut self, template: Entity, arguments: &[Argument], span: Span) -> Option<(DeclId, ScopeId)> {
        let primary = &self.syntax[template.decl];
        let candidates =
            self.symbols.extras.get(&primary.name).filter(|_| self.syntax.function(template.decl).is_none())?.clone();
        let mut best: Option<((bool, usize), DeclId, ScopeId)> = None;
        for (id, outer) in candidates {
            let decl = &self.syntax[id];
            let Some(patterns) = decl.specializes else { continue };
            let owner = decl.owner.map_or(Ok(outer), |owner| self.within(outer, u32::MAX, |this| this.scope_of(owner)));
            if owner.ok() != Some(template.home) {
                continue;
            }
            let mut deduction = Deduction::new(&self.syntax[decl.template.unwrap_or_default()]);
            let fits = self.within(outer, decl.position, |this| {
                this.ast[patterns]
                    .iter()
                    .zip(arguments)
                    .all(|(&pattern, &argument)| this.deduce(pattern, argument, &mut deduction))
            });
            let rank = (deduction.arguments.is_empty(), deduction.specificity);
            if fits
                && best.is_none_or(|best| best.0 < rank)
                && let Ok(scope) = if rank.0 {
                    Ok(template.home)
                } else {
                    self.bind(id, template.home, &deduction.arguments, span).map(|it| it.0)
                }
                && self.spells(scope, id, template, arguments, span)
            {
                best = Some((rank, id, scope));
            }
        }
        best.map(|(_, id, scope)| (id, scope))
    }

    /// Whether the arguments after the name of the specialization `id`, with the template's defaults, are `arguments`.
    fn spells(&mut self, scope: ScopeId, id: DeclId, template: Entity, arguments: &[Argument], span: Span) -> bool {
        let decl = &self.syntax[id];
        let written = self.within(scope, decl.position, |this| {
            this.template_arguments(decl.specializes.unwrap_or_default(), &mut Modifiers::empty())
        });
        written.is_ok_and(|written| {
            let given: SmallVec<[_; 4]> = written.iter().copied().map(Some).collect();
            *written == *arguments
                || written.len() < arguments.len()
                    && self.bind(template.first, template.scope, &given, span).is_ok_and(|(_, all)| *all == *arguments)
        })
    }
}
