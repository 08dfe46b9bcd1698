//! The IR's functions: one for each way in which a function of the source is called.

use polyshade_base::{Arena, HashMap, HashSet, Span};
use polyshade_cfamily::ast::DeclId;
use polyshade_cfamily::lower::statements;
use polyshade_cfamily::{Outcome, bail};
use polyshade_ir::{Flags, Function, FunctionId, Op, Type, Value};
use smallvec::SmallVec;

use super::overload::{Parameter, Signature, SignatureId};
use super::resources::ResourceId;
use super::symbols::Entity;
use super::{EntityId, Lowerer, Meaning, Operand, Repr, ScopeId};
use crate::syntax::Modifiers;
use crate::types::{Traits, Ty};

/// Expressions in all the functions of a module together, which templates and resources can multiply.
const LOWERED_EXPRS: usize = 1 << 22;

/// How deep lowering may be for a function that returns a resource to be lowered at once.
const EAGER_DEPTH: usize = 48;

/// How a function gets one argument, or `this`.
#[derive(Clone, Copy, PartialEq, Eq, Hash)]
pub enum Passing {
    Value(Ty, Type),
    /// As a pointer of this type.
    Reference(Ty, Type),
    /// As an index into a declared array of resources.
    Bound(Ty, ResourceId),
    /// Not at all, as the function is made for this one resource or varying.
    Fixed(Operand),
}

pub type Passings = SmallVec<[Passing; 6]>;

/// How a function gives its result.
#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Returning {
    Value,
    /// A resource, of which no `return` has been seen yet.
    Undecided,
    /// Always this declared resource; the function gives the index, if there is one.
    Bound(ResourceId, bool),
}

pub struct Info {
    /// The scope that its code stands in.
    pub scope: ScopeId,
    pub returning: Returning,
    pub callees: Vec<(FunctionId, Span)>,
    /// The first place where it takes a derivative.
    pub derivative: Option<Span>,
    /// The first place where it does what only a fragment shader can.
    pub fragment_only: Option<Span>,
}

struct Job {
    id: FunctionId,
    signature: Signature,
    decl: DeclId,
    passings: Passings,
    called_at: Span,
}

#[derive(Default)]
pub struct Functions {
    pub signatures: Arena<SignatureId, Signature>,
    pub parameters: Vec<Parameter>,
    pub infos: Arena<FunctionId, Info>,
    instances: HashMap<(EntityId, Passings), FunctionId>,
    queue: Vec<Job>,
    /// The definitions that have an instance, if unreached ones are to be checked.
    pub lowered: HashSet<DeclId>,
    lowered_exprs: usize,
    pub has_precise: bool,
}

impl Lowerer<'_> {
    pub(super) fn add_function(&mut self, decl: DeclId, scope: ScopeId, result: Type) -> FunctionId {
        self.functions.infos.push(Info {
            scope,
            returning: Returning::Value,
            callees: Vec::new(),
            derivative: None,
            fragment_only: None,
        });
        self.builder.module.functions.push(Function::new(self.syntax[decl].name, result, self.syntax[decl].span))
    }

    /// What is known of the function that is being lowered.
    pub(super) fn current(&mut self) -> Option<&mut Info> {
        self.context.function.map(|id| &mut self.functions.infos[id])
    }

    /// The function to call for `signature` with arguments that are passed so.
    pub(super) fn instance(&mut self, signature: Signature, passings: Passings, span: Span) -> Outcome<FunctionId> {
        let (decl, scope) = self.definition(signature, span)?;
        // A prototype and its definition are two entities, and must be one function.
        let key = (self.defining_entity(signature.entity, decl), passings);
        let id = match self.functions.instances.get(&key) {
            Some(&id) => id,
            None => {
                self.functions.lowered_exprs +=
                    16 + self.syntax.function(decl).map_or(0, |function| function.exprs().len());
                if self.functions.lowered_exprs > LOWERED_EXPRS + 8 * self.ast.exprs.len() {
                    self.functions.queue.clear();
                    bail!(span, "templates and resource arguments make too many copies of functions");
                }
                let result = self.variable_type(signature.result, span)?;
                let id = self.add_function(decl, scope, result);
                let job = Job { id, signature, decl, passings: key.1.clone(), called_at: span };
                self.functions.instances.insert(key, id);
                self.functions.lowered.extend(self.options.check_unreached.then_some(decl));
                if self.types.is_resource(signature.result) && self.depth < EAGER_DEPTH {
                    self.lower_resource_getter(&job);
                } else {
                    self.functions.queue.push(job);
                }
                id
            }
        };
        if let Some(caller) = self.current() {
            caller.callees.push((id, span));
        }
        Ok(id)
    }

    fn defining_entity(&self, entity: EntityId, decl: DeclId) -> EntityId {
        let Entity { decl: own, home, origin, .. } = self.symbols.entities[entity];
        if own == decl || origin.is_some() {
            return entity;
        }
        self.symbols
            .all(home, self.syntax[decl].name)
            .find(|&other| self.symbols.entities[other].decl == decl)
            .unwrap_or(entity)
    }

    /// The operand for what a call of `callee` gave.
    pub(super) fn result_of(&self, callee: FunctionId, ty: Ty, value: Value) -> Operand {
        match self.functions.infos[callee].returning {
            Returning::Bound(resource, has_index) => {
                Operand::new(ty, Repr::Bound(resource, if has_index { value } else { Value::NONE }))
            }
            _ if ty == Ty::VOID => Operand::void(),
            _ => Operand::value(ty, value),
        }
    }

    /// Lowers a function that returns a resource at once, since its callers need only an index if it always returns
    /// the same declared one, as the getters of bindless engines do.
    fn lower_resource_getter(&mut self, job: &Job) {
        let errors = self.diagnostics.error_count();
        self.functions.infos[job.id].returning = Returning::Undecided;
        self.depth += 8;
        self.lower_body(job);
        match self.functions.infos[job.id].returning {
            Returning::Bound(_, has_index) => {
                self.builder.module.functions[job.id].result = if has_index { Type::U32 } else { Type::VOID }
            }
            _ if self.diagnostics.error_count() > errors => {}
            _ => {
                self.functions.infos[job.id].returning = Returning::Value;
                self.lower_body(job);
            }
        }
        self.depth -= 8;
    }

    /// Lowers the functions that have been called, and those that they call.
    pub(super) fn lower_queued(&mut self) {
        while let Some(job) = self.functions.queue.pop().filter(|_| !self.diagnostics.is_full()) {
            let errors = self.diagnostics.error_count();
            self.lower_body(&job);
            let is_instance = self.symbols.scopes[self.functions.infos[job.id].scope].is_in_template;
            if is_instance && self.diagnostics.error_count() > errors && job.called_at != Span::NONE {
                self.diagnostics.note_last(job.called_at, "in the instance of a template that is called here");
            }
        }
    }

    /// Runs `lower` to fill the function `id`.
    pub(super) fn build(&mut self, id: FunctionId, lower: impl FnOnce(&mut Self) -> Outcome<()>) -> bool {
        let (outer, errors) = (std::mem::take(&mut self.builder.draft), self.diagnostics.error_count());
        let caller = self.context.function.replace(id);
        let result = lower(self);
        let is_built =
            self.report(result).is_some() && self.diagnostics.error_count() == errors && self.builder.depth() == 0;
        if is_built {
            self.builder.module.functions[id].code = self.builder.finish(self.builder.module.functions[id].result);
        }
        self.builder.draft = outer;
        self.context.function = caller;
        is_built
    }

    fn lower_body(&mut self, job: &Job) {
        let (decl, function) = (&self.syntax[job.decl], self.syntax.function(job.decl).expect("it is a function"));
        let (scope, open_indices) =
            (self.functions.infos[job.id].scope, std::mem::take(&mut self.resources.open_indices));
        self.within(scope, decl.position, |this| {
            this.context.result = job.signature.result;
            this.context.is_precise = decl.modifiers.contains(Modifiers::PRECISE);
            this.builder.span = decl.span;
            this.with_writes(function, |this| {
                this.build(job.id, |this| {
                    this.builder.draft.code.reserve(function.exprs().len() + 8);
                    this.require_all(job.decl)?;
                    this.ignore_decorations(job.decl);
                    this.bind_parameters(job, &this.syntax[function.parameters])?;
                    statements(this, function.body.unwrap_or_default());
                    this.end_body(job)
                })
            })
        });
        self.resources.open_indices = open_indices;
    }

    fn end_body(&mut self, job: &Job) -> Outcome<()> {
        let (decl, result) = (&self.syntax[job.decl], self.builder.module.functions[job.id].result);
        if job.signature.result == Ty::VOID || self.builder.is_terminated() {
            return Ok(());
        }
        if !self.context.has_returned {
            bail!(decl.span, "`{}` must return `{}`", self.text(decl.name), self.show(job.signature.result));
        }
        // Paths that seem to reach the end are common, and must not be left to the driver to remove.
        let value = match self.functions.infos[job.id].returning {
            Returning::Bound(_, has_index) => has_index.then(|| self.builder.u32(0)),
            _ if self.types.traits(job.signature.result).contains(Traits::RESOURCE) => {
                Some(self.builder.module.constants.undefined(result).into())
            }
            _ => Some(self.builder.zero(result)),
        };
        self.builder.statement(Op::Return, value.as_slice());
        Ok(())
    }

    fn bind_parameters(&mut self, job: &Job, decls: &[DeclId]) -> Outcome<()> {
        let mut operands = SmallVec::<[Operand; 8]>::new();
        let named = job.passings.len() - decls.len();
        for (position, &passing) in job.passings.iter().enumerate() {
            let name = position
                .checked_sub(named)
                .map(|position| self.syntax[decls[position]].name)
                .unwrap_or_else(|| self.intern("self"));
            let mut parameter = |ty| {
                let value = self.builder.emit(Op::Parameter, ty, &[]);
                self.builder.name(value, name)
            };
            operands.push(match passing {
                Passing::Value(ty, lowered) => Operand::value(ty, parameter(lowered)),
                Passing::Reference(ty, pointer) => Operand::place(ty, parameter(pointer)),
                Passing::Bound(ty, resource) => Operand::new(ty, Repr::Bound(resource, parameter(Type::U32))),
                Passing::Fixed(operand) => operand,
            });
        }
        self.context.this = operands[..named].first().copied();
        for (position, (&id, &operand)) in decls.iter().zip(&operands[named..]).enumerate() {
            let (decl, parameter) = (&self.syntax[id], self.parameters(job.signature)[position]);
            let is_output = match operand.repr {
                Repr::Varying(varying, _) => self.is_output(varying),
                Repr::Place(_) => parameter.is_out(),
                _ => false,
            };
            if is_output && decl.modifiers.contains(Modifiers::PRECISE) {
                self.mark_precise(operand.as_pointer().unwrap_or_default());
            }
            let operand = if is_output { operand } else { self.local(id, operand.ty, decl.modifiers, Some(operand))? };
            self.declare_local(id, Meaning::Value(operand))?;
        }
        Ok(())
    }

    /// Asks that `value`, or what is stored through it, and all that goes into that, be computed as it is written.
    pub(super) fn mark_precise(&mut self, value: Value) {
        self.functions.has_precise = true;
        self.builder.flag(value, Flags::PRECISE);
    }

    /// The functions that `root` reaches, or the call by which one reaches itself.
    pub(super) fn reached_from(&self, root: FunctionId) -> Result<Vec<FunctionId>, Span> {
        let mut is_open: HashMap<FunctionId, bool> = [(root, true)].into_iter().collect();
        let (mut path, mut reached) = (vec![(root, 0)], Vec::new());
        while let Some((id, next)) = path.last_mut() {
            let Some(&(callee, span)) = self.functions.infos[*id].callees.get(*next) else {
                is_open.insert(*id, false);
                reached.extend(path.pop().map(|(id, _)| id));
                continue;
            };
            *next += 1;
            match is_open.get(&callee) {
                Some(true) => return Err(span),
                Some(false) => {}
                None => {
                    is_open.insert(callee, true);
                    path.push((callee, 0));
                }
            }
        }
        Ok(reached)
    }
}
