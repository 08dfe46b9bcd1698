//! Variables that outlive a call and that the host does not fill: `static`, `groupshared`, and specialization constants.

use polyshade_base::{Handle, HashMap, HashSet, Order};
use polyshade_cfamily::ast::{DeclId, Expr, ExprId};
use polyshade_cfamily::lower::Place;
use polyshade_cfamily::{Failure, Outcome, fail};
use polyshade_ir::spirv::StorageClass;
use polyshade_ir::{FunctionId, Global, Op, Override, Pointer, Space, Stage, Type, Value, ValueKind};

use super::symbols::Entity;
use super::{EntityId, Lowerer, Meaning, Operand, Repr, ScopeId};
use crate::syntax::{Attr, DeclKind, Modifiers, Roles};
use crate::types::{Object, Traits, Ty};

/// The position of a global; how many were complete before it, which orders the instances of one template; and the
/// function that initializes it.
type Initializer = (u32, usize, FunctionId);

#[derive(Default)]
pub struct Statics {
    /// The function that initializes each global variable.
    initializers: HashMap<Value, Initializer>,
    /// Those that must run even if nothing uses their variable.
    effects: Vec<Initializer>,
    /// The static variables of functions, which all the instances for one scope share.
    locals: HashMap<(DeclId, ScopeId), Meaning>,
    /// The variables that say whether those have been initialized.
    flags: HashMap<(DeclId, ScopeId), Value>,
}

impl Lowerer<'_> {
    /// Whether initializing the global `id` may change something else.
    pub(super) fn has_effects(&self, id: DeclId) -> bool {
        let is_effect = |expr: ExprId| match self.ast[expr] {
            Expr::Call(callee, _) => self.callee_name(callee).is_some_and(|name| {
                self.syntax.roles(name).contains(Roles::FUNCTION) || self.text(name).ends_with("Counter")
            }),
            other => matches!(other, Expr::Assign(..) | Expr::Step { .. }),
        };
        let (ty, Some(value)) = self.syntax.variable(id) else { return false };
        !self.syntax[id].modifiers.contains(Modifiers::CONST)
            && (ty.index()..=value.index()).map(ExprId::new).any(is_effect)
    }

    pub(super) fn global_variable(&mut self, entity: EntityId) -> Outcome<Meaning> {
        let id = self.symbols.entities[entity].decl;
        let (ty, modifiers) = self.declared_type(id)?;
        let (decl, value) = (&self.syntax[id], self.syntax.variable(id).1.or_else(|| self.outside_initializer(entity)));
        self.builder.span = decl.span;
        if let Some(attribute) = self.syntax.attribute(id, Attr::ConstantId) {
            let number = self.attribute_number(attribute, 0)?;
            return self.specialization_constant(id, ty, number);
        }
        if let Some(operand) = self.built_in_variable(id, ty, modifiers)? {
            return Ok(Meaning::Value(operand));
        }
        if self.syntax.attribute(id, Attr::InputAttachmentIndex).is_some()
            || self.syntax.attribute(id, Attr::Binding).is_some()
        {
            return fail(decl.span, "a `static` variable is not bound to anything");
        }
        let Some(value) = value.filter(|_| !modifiers.contains(Modifiers::GROUPSHARED)) else {
            return self.static_variable(id, ty, modifiers, Value::NONE).map(Meaning::Value);
        };
        let function = self.add_function(id, self.context.scope, Type::VOID);
        let (mut meaning, mut runs) = (Meaning::Error, false);
        let is_built = self.build(function, |this| {
            (meaning, runs) = this.initialize_static(id, ty, modifiers, value)?;
            Ok(())
        });
        let initializer =
            (self.context.position, self.statics.initializers.len() + self.statics.effects.len(), function);
        match meaning {
            _ if !runs => {}
            _ if self.has_effects(id) => self.statics.effects.push(initializer),
            Meaning::Indexed(_, _, variable)
            | Meaning::Value(Operand { repr: Repr::Place(Place { pointer: variable, .. }), .. }) => {
                self.statics.initializers.insert(variable, initializer);
            }
            _ => self.statics.effects.push(initializer),
        }
        if is_built { Ok(meaning) } else { Err(Failure::REPORTED) }
    }

    /// The functions that must run before `root`, in order.
    pub(super) fn initializers_for(&self, root: FunctionId) -> Vec<FunctionId> {
        let mut needed = self.statics.effects.clone();
        let mut pending: Vec<_> =
            needed.iter().map(|it| it.2).chain([root]).filter(|_| !self.statics.initializers.is_empty()).collect();
        let mut seen = HashSet::default();
        while let Some(function) = pending.pop() {
            let code = &self.builder.module.functions[function].code;
            for &operand in code.instructions().iter().flat_map(|instruction| code.operands(instruction)) {
                match (operand.kind(), operand.as_global().and_then(|_| self.statics.initializers.get(&operand))) {
                    (ValueKind::Function(callee), _) if seen.insert(operand) => pending.push(callee),
                    (_, Some(&initializer)) if seen.insert(operand) => {
                        needed.push(initializer);
                        pending.push(initializer.2);
                    }
                    _ => {}
                }
            }
        }
        needed.order();
        needed.into_iter().map(|(.., function)| function).collect()
    }

    /// The value that a static member gets in its definition outside its struct.
    fn outside_initializer(&mut self, entity: EntityId) -> Option<ExprId> {
        let Entity { decl, home, .. } = self.symbols.entities[entity];
        let template = self.symbols.scopes[home]
            .owner
            .and_then(|owner| self.template_of(Meaning::Type(owner, Modifiers::empty())));
        self.symbols.extras.get(&self.syntax[decl].name)?.clone().into_iter().find_map(|(other, outer)| {
            let DeclKind::Variable { value, .. } = self.syntax[other].kind else { return None };
            let owner = self.syntax[other].owner?;
            let is_ours = self.within(outer, u32::MAX, |this| match this.ast[owner] {
                Expr::Instance(name, _) if this.syntax[other].template.is_some_and(|head| !head.is_empty()) => {
                    this.meaning(name).is_ok_and(|meaning| this.template_of(meaning) == template)
                }
                _ => this.scope_of(owner).is_ok_and(|scope| scope == home),
            });
            if is_ours {
                self.context.position = self.syntax[other].position;
            }
            value.filter(|_| is_ours)
        })
    }

    /// Evaluates the initializer of a static variable, and says whether the instructions for that must run.
    fn initialize_static(
        &mut self,
        id: DeclId,
        ty: Ty,
        modifiers: Modifiers,
        value: ExprId,
    ) -> Outcome<(Meaning, bool)> {
        let (start, marked) = (self.builder.draft.code.len(), self.resources.non_uniform_calls);
        let operand = self.initializer(ty, value)?;
        let (operand, name) = (self.settled(operand)?, self.syntax[id].name);
        let (ty, is_const) = (operand.ty, modifiers.contains(Modifiers::CONST));
        let has_effects =
            self.builder.draft.code.instructions()[start..].iter().any(|it| matches!(it.op, Op::Call | Op::Store));
        self.builder.span = self.syntax[id].span;
        match operand.repr {
            Repr::Value(value) if value.as_local().is_none() && is_const => {
                Ok((Meaning::Value(Operand { is_const, ..operand }), has_effects))
            }
            Repr::Value(value) if value.as_constant().is_some() => {
                Ok((Meaning::Value(self.static_variable(id, ty, modifiers, value)?), has_effects))
            }
            Repr::Bundle(_) if is_const => Ok((Meaning::Value(operand), has_effects)),
            Repr::Bound(resource, index)
                if is_const || self.types.is_resource(ty) && !self.is_assigned_anywhere(name) =>
            {
                if index.as_local().is_none() {
                    return Ok((Meaning::Value(operand), has_effects));
                }
                let variable =
                    self.static_variable(id, Ty::UINT, modifiers, Value::NONE)?.as_pointer().unwrap_or_default();
                self.builder.store(variable, index);
                self.resources.non_uniform_escapes |= self.resources.non_uniform_calls != marked;
                Ok((Meaning::Indexed(ty, resource, variable), true))
            }
            _ => {
                let (variable, value) = (self.static_variable(id, ty, modifiers, Value::NONE)?, self.load(operand)?);
                self.store(Operand { is_const: false, ..variable }, value, self.builder.span)?;
                Ok((Meaning::Value(variable), true))
            }
        }
    }

    fn static_variable(&mut self, id: DeclId, ty: Ty, modifiers: Modifiers, initializer: Value) -> Outcome<Operand> {
        let decl = &self.syntax[id];
        if self.types.object(ty).is_some_and(|instance| instance.object == Object::String) {
            return Ok(Operand::value(ty, Value::NONE));
        }
        let space = match self.syntax.attribute(id, Attr::StorageClass) {
            Some(attribute) => self.storage_class(attribute)?,
            None if !modifiers.contains(Modifiers::GROUPSHARED) => Space::Private,
            None if self.is_mesh_payload(id) => Space::Raw(StorageClass::TaskPayloadWorkgroupEXT),
            None => Space::Workgroup,
        };
        let lowered = self.variable_type(ty, decl.span)?;
        let starts_as_zero =
            space == Space::Private && !self.types.traits(ty).intersects(Traits::RESOURCE | Traits::RAY_QUERY);
        let mut global =
            Global::new(decl.name, self.builder.module.types.pointer(Pointer::plain(lowered, space)), decl.span);
        global.initializer =
            if starts_as_zero && !initializer.is_some() { self.builder.zero(lowered) } else { initializer };
        global.attributes.decorations = self.decorations(id)?;
        let pointer = self.builder.module.globals.push(global).into();
        Ok(Operand { is_const: modifiers.contains(Modifiers::CONST), ..Operand::place(ty, pointer) })
    }

    /// Whether an amplification shader gives the `groupshared` variable `id` to `DispatchMesh`.
    fn is_mesh_payload(&self, id: DeclId) -> bool {
        let Some(dispatch) =
            self.builder.module.names.find("DispatchMesh").filter(|_| self.interface.stage == Some(Stage::Task))
        else {
            return false;
        };
        self.ast.exprs.iter().any(|node| match node.expr {
            Expr::Call(callee, arguments) => {
                self.callee_name(callee) == Some(dispatch)
                    && self.ast[arguments]
                        .last()
                        .is_some_and(|&last| self.ast[last] == Expr::Name(self.syntax[id].name))
            }
            _ => false,
        })
    }

    /// A static variable of a function, which is initialized when its declaration is first reached.
    pub(super) fn local_static(&mut self, id: DeclId, ty: Ty, modifiers: Modifiers) -> Outcome<Meaning> {
        let key = (id, self.current().map_or(ScopeId::global(), |function| function.scope));
        let known = self.statics.locals.get(&key).copied();
        let Some(value) = self.syntax.variable(id).1 else {
            let meaning =
                known.map_or_else(|| self.static_variable(id, ty, modifiers, Value::NONE).map(Meaning::Value), Ok)?;
            self.statics.locals.insert(key, meaning);
            return Ok(meaning);
        };
        let operand = self.unevaluated(|this| this.initializer(ty, value).and_then(|operand| this.settled(operand)))?;
        let is_fixed = match operand.repr {
            Repr::Value(value) => value.as_local().is_none(),
            Repr::Bound(_, index) => index.as_local().is_none() && !self.is_written(self.syntax[id].name, ty),
            _ => false,
        };
        if is_fixed {
            let meaning = known.map_or_else(|| self.initialize_static(id, ty, modifiers, value).map(|it| it.0), Ok)?;
            self.statics.locals.insert(key, meaning);
            return Ok(meaning);
        }
        let target = match known {
            Some(Meaning::Value(known)) => known,
            _ => self.static_variable(id, operand.ty, Modifiers::empty(), Value::NONE)?,
        };
        self.statics.locals.insert(key, Meaning::Value(target));
        let flag = match self.statics.flags.get(&key) {
            Some(&flag) => flag,
            None => {
                self.static_variable(id, Ty::BOOL, Modifiers::empty(), Value::NONE)?.as_pointer().unwrap_or_default()
            }
        };
        self.statics.flags.insert(key, flag);
        // A resource cannot wait in memory behind a flag, and is the same each time.
        let is_done = if self.types.traits(ty).contains(Traits::RESOURCE) {
            self.builder.bool(false)
        } else {
            self.builder.load(flag)
        };
        self.builder.statement(Op::If, &[is_done]);
        self.builder.statement(Op::Else, &[]);
        let (operand, done) = (self.initializer(ty, value)?, self.builder.bool(true));
        let value = self.load(operand)?;
        self.store(target, value, self.syntax[id].span)?;
        self.builder.store(flag, done);
        self.builder.statement(Op::End, &[]);
        Ok(Meaning::Value(Operand { is_const: modifiers.contains(Modifiers::CONST), ..target }))
    }

    fn specialization_constant(&mut self, id: DeclId, ty: Ty, number: u32) -> Outcome<Meaning> {
        let decl = &self.syntax[id];
        let (Some(value), true) = (
            self.syntax.variable(id).1,
            self.types.decayed(ty).is_scalar() && !decl.modifiers.contains(Modifiers::STATIC),
        ) else {
            return fail(
                decl.span,
                "a specialization constant is a scalar that has a default value and is not `static`",
            );
        };
        let default = self.unevaluated(|this| this.value_as(value, ty))?;
        if default.as_constant().is_none() {
            return fail(self.ast.span(value), "the default of a specialization constant must be a constant");
        }
        let declaration = Override {
            name: decl.name,
            id: Some(number),
            ty: self.lowered(ty)?,
            default,
            preserved: true,
            span: decl.span,
        };
        Ok(Meaning::Value(Operand {
            is_const: true,
            ..Operand::value(ty, self.builder.module.add_override(declaration))
        }))
    }
}
