//! Local declarations, and what else the shared lowering of statements asks of HLSL.

use polyshade_base::{Diagnostics, Span};
use polyshade_cfamily::ast::{Ast, DeclId, Expr, ExprId, StmtId};
use polyshade_cfamily::lower::{Exits, Lowering};
use polyshade_cfamily::{Outcome, bail, fail};
use polyshade_ir::{Builder, Op, Type, Value};

use super::function::Returning;
use super::symbols::State;
use super::{Lowerer, Meaning, Operand, Repr};
use crate::Version;
use crate::syntax::{DeclKind, Modifiers};
use crate::types::{Base, Kind, Traits, Ty};

impl<'a> Lowering<'a> for Lowerer<'a> {
    fn ast(&self) -> &'a Ast {
        self.ast
    }

    fn builder(&mut self) -> &mut Builder<'a> {
        &mut self.builder
    }

    fn exits(&mut self) -> &mut Exits {
        &mut self.context.exits
    }

    fn diagnostics(&mut self) -> &mut Diagnostics {
        self.diagnostics
    }

    #[inline]
    fn scoped<T>(&mut self, lower: impl FnOnce(&mut Self) -> T) -> T {
        let (outer, scope) = (self.locals.open(), self.context.scope);
        let result = lower(self);
        self.locals.close(outer);
        self.context.scope = scope;
        result
    }

    fn effect(&mut self, expr: ExprId) -> Outcome<()> {
        self.expr(expr).map(drop)
    }

    fn condition(&mut self, expr: ExprId) -> Outcome<Value> {
        let operand = self.expr(expr)?;
        if operand.ty.is_numeric() && operand.ty.lanes() > 1 {
            let failure = polyshade_cfamily::Failure::new(
                self.ast.span(expr),
                format!("a condition is a scalar, not `{}`", self.show(operand.ty)),
            );
            return Err(failure.help("`any` and `all` make one of a vector"));
        }
        self.converted(operand, Ty::BOOL, self.ast.span(expr))
    }

    fn selector(&mut self, expr: ExprId) -> Outcome<Value> {
        let operand = self.expr(expr)?;
        let ty = self.types.decayed(operand.ty);
        let base = match ty.base() {
            _ if !ty.is_numeric() || ty.lanes() > 1 => {
                bail!(self.ast.span(expr), "a `switch` needs an integer, not `{}`", self.show(ty))
            }
            base @ (Base::Uint | Base::Int64 | Base::Uint64) => base,
            _ => Base::Int,
        };
        self.converted(operand, Ty::of(base), self.ast.span(expr))
    }

    fn label(&mut self, expr: ExprId, ty: Type) -> Outcome<Value> {
        self.constant_integer(expr).map(|number| self.builder.integer(ty, number))
    }

    fn declare(&mut self, id: DeclId) -> Outcome<()> {
        let decl = &self.syntax[id];
        self.builder.span = decl.span;
        let meaning = match decl.kind {
            DeclKind::Variable { .. } => self.local_variable(id),
            DeclKind::Group(members) => {
                return self.syntax[members].iter().try_for_each(|&member| self.declare(member));
            }
            DeclKind::Struct { exprs, .. } => self.local_struct(id, exprs),
            DeclKind::Function(_) => Ok(self.local_prototype(id)),
            DeclKind::UsingNamespace(target) => {
                let target = self.scope_of(target)?;
                self.context.scope = self.symbols.add_scope(self.context.scope, None);
                self.symbols.scopes[self.context.scope].imports.push(target);
                return Ok(());
            }
            DeclKind::Assertion { .. } => return self.simple_declaration(id).map(drop),
            _ => self.simple_declaration(id),
        };
        if let (DeclKind::Enum { is_scoped: false, enumerators, .. }, &Ok(Meaning::Type(ty, _))) = (decl.kind, &meaning)
            && let Kind::Enum(_, scope, _) = self.types.kind(ty)
        {
            for &enumerator in &self.syntax[enumerators] {
                let entity = self.symbols.last(scope, self.syntax[enumerator].name).expect("the enum declares it");
                let meaning = self.resolve(entity)?;
                self.declare_local(enumerator, meaning)?;
            }
        }
        self.declare_local(id, *meaning.as_ref().unwrap_or(&Meaning::Error))?;
        meaning.map(drop)
    }

    fn hoist(&mut self, id: DeclId) {
        match self.syntax[id].kind {
            DeclKind::Group(members) => self.syntax[members].iter().for_each(|&member| self.hoist(member)),
            DeclKind::Variable { .. } if !self.syntax[id].modifiers.contains(Modifiers::STATIC) => {
                let ty = self
                    .declared_type(id)
                    .map(|(ty, _)| ty)
                    .ok()
                    .filter(|&ty| !self.types.traits(ty).contains(Traits::RESOURCE));
                if let Some(Ok(variable)) = ty.map(|ty| self.temporary(ty, None)) {
                    self.builder.name(variable, self.syntax[id].name);
                    self.hoisted.insert(id, variable);
                }
            }
            _ => {}
        }
    }

    fn return_statement(&mut self, value: Option<ExprId>, span: Span) -> Outcome<()> {
        let ty = self.context.result;
        self.context.has_returned = true;
        let operand = value.map_or(Ok(Operand::void()), |value| self.expr(value))?;
        let value_span = value.map_or(span, |value| self.ast.span(value));
        let value = match (ty == Ty::VOID, operand.ty == Ty::VOID) {
            (true, true) => None,
            (true, false) => return fail(value_span, "this function is `void`, so it cannot return a value"),
            (false, true) => bail!(span, "this must return `{}`", self.show(ty)),
            (false, false) => {
                let operand = if operand.ty == ty { operand } else { self.convert(operand, ty, false, value_span)? };
                self.returned(operand)?
            }
        };
        self.builder.span = span;
        self.builder.statement(Op::Return, value.as_slice());
        Ok(())
    }

    fn discard(&mut self, span: Span) -> Outcome<()> {
        self.note_discard(span);
        self.builder.statement(Op::Demote, &[]);
        Ok(())
    }

    fn folds_branches(&self) -> bool {
        true
    }

    fn has_labels_in_blocks(&self) -> bool {
        true
    }

    fn leaks_loop_variables(&self) -> bool {
        self.options.version < Version::V2021 && !self.options.scope_loop_variables
    }

    fn leak(&mut self, start: StmtId) {
        self.context.may_redeclare = true;
        polyshade_cfamily::lower::statement(self, start);
        self.context.may_redeclare = false;
    }
}

impl Lowerer<'_> {
    /// What a function returns for `operand`.
    fn returned(&mut self, operand: Operand) -> Outcome<Option<Value>> {
        let id = self.context.function.expect("a statement is in a function");
        let returning = &mut self.functions.infos[id].returning;
        if let Repr::Bound(resource, index) = operand.repr
            && [Returning::Undecided, Returning::Bound(resource, index.is_some())].contains(returning)
        {
            *returning = Returning::Bound(resource, index.is_some());
            return Ok(index.present());
        }
        *returning = Returning::Value;
        let value = self.load(operand)?;
        if !operand.ty.is_numeric() {
            self.check_held(Some(self.builder.module.functions[id].result), value)?;
        }
        if self.context.is_precise {
            self.mark_precise(value);
        }
        Ok(Some(value))
    }

    pub(super) fn declare_local(&mut self, id: DeclId, meaning: Meaning) -> Outcome<()> {
        let decl = &self.syntax[id];
        let is_variable = matches!(decl.kind, DeclKind::Variable { .. });
        if is_variable
            && matches!(self.locals.find_innermost(decl.name), Some(Meaning::Value(_)))
            && !self.context.may_redeclare
        {
            bail!(decl.span, "`{}` is declared already in this scope", self.text(decl.name));
        }
        self.locals.declare(decl.name, meaning);
        Ok(())
    }

    fn local_variable(&mut self, id: DeclId) -> Outcome<Meaning> {
        let (ty, modifiers) = self.declared_type(id)?;
        if modifiers.contains(Modifiers::STATIC) {
            return self.local_static(id, ty, modifiers);
        }
        self.ignore_decorations(id);
        if modifiers.contains(Modifiers::GROUPSHARED) {
            return fail(self.syntax[id].span, "only a global variable can be `groupshared`");
        }
        self.context.initializing = Some((self.syntax[id].name, ty));
        let value = self.syntax.variable(id).1.map(|value| self.initializer(ty, value)).transpose();
        self.context.initializing = None;
        let value = value?;
        self.builder.span = self.syntax[id].span;
        self.local(id, value.map_or(ty, |value| value.ty), modifiers, value).map(Meaning::Value)
    }

    /// The operand for a local variable or a parameter. It gets memory only if it may change, or be indexed.
    pub(super) fn local(
        &mut self,
        id: DeclId,
        ty: Ty,
        modifiers: Modifiers,
        value: Option<Operand>,
    ) -> Outcome<Operand> {
        let (name, traits, is_const) =
            (self.syntax[id].name, self.types.traits(ty), modifiers.contains(Modifiers::CONST));
        let hoisted = if self.hoisted.is_empty() { None } else { self.hoisted.remove(&id) };
        let is_precise = modifiers.contains(Modifiers::PRECISE);
        if let Some(value) = value {
            let is_fixed = is_const || !self.is_written(name, ty);
            let is_lent = value.as_pointer().is_some_and(|pointer| {
                let is_parameter =
                    self.builder.draft.code.definition(pointer).is_some_and(|it| it.0.op == Op::Parameter);
                traits.contains(Traits::RAY_QUERY)
                    || is_parameter && is_fixed && !self.builder.pointer_of(pointer).access.can_write()
            });
            if is_lent {
                return Ok(value);
            }
            let value = self.settled(value)?;
            let (is_value, is_constant) =
                (value.as_value().is_some(), value.as_value().is_some_and(|value| value.as_constant().is_some()));
            let is_direct = match () {
                () if is_constant && is_const => true,
                () if !is_value => hoisted.is_none() && !(traits.contains(Traits::METHODS) && self.changes_itself(ty)),
                () => {
                    hoisted.is_none()
                        && !traits.contains(Traits::METHODS)
                        && (is_constant || !traits.contains(Traits::ARRAY))
                }
            };
            if is_fixed && is_direct {
                if let Some(value) = value.as_value() {
                    self.builder.name(value, name);
                    if is_precise {
                        self.mark_precise(value);
                    }
                }
                return Ok(Operand { is_const, ..value });
            }
            if let Some(variable) = hoisted {
                let value = self.load(value)?;
                self.builder.store(variable, value);
            }
            let variable = hoisted.map_or_else(|| self.temporary(ty, Some(value)), Ok)?;
            return Ok(self.named_variable(id, ty, modifiers, variable));
        }
        let variable = hoisted.map_or_else(|| self.temporary(ty, None), Ok)?;
        Ok(self.named_variable(id, ty, modifiers, variable))
    }

    fn named_variable(&mut self, id: DeclId, ty: Ty, modifiers: Modifiers, variable: Value) -> Operand {
        self.builder.name(variable, self.syntax[id].name);
        if modifiers.contains(Modifiers::PRECISE) {
            self.mark_precise(variable);
        }
        Operand { is_const: modifiers.contains(Modifiers::CONST), ..Operand::place(ty, variable) }
    }

    /// A prototype in a function names a function of the namespace around it.
    fn local_prototype(&mut self, id: DeclId) -> Meaning {
        let (name, scope) = (self.syntax[id].name, self.symbols.add_scope(self.context.scope, None));
        let entity = self.symbols.add(scope, name, id, 0, State::Declared);
        let mut around = std::iter::successors(Some(self.context.scope), |&scope| self.symbols.scopes[scope].parent);
        let home = around
            .find(|&scope| self.symbols.scopes[scope].owner.is_none() && self.symbols.last(scope, name).is_some());
        self.symbols.entities[entity].home = home.unwrap_or(scope);
        Meaning::Functions(scope, name)
    }

    /// Declares a struct in a scope that has the function's types and constants, as its methods are lowered later.
    fn local_struct(&mut self, id: DeclId, exprs: (u32, u32)) -> Outcome<Meaning> {
        let scope = self.symbols.add_scope(self.context.scope, None);
        for node in &(*self.ast.exprs)[exprs.0 as usize..exprs.1 as usize] {
            if let Expr::Name(name) = node.expr
                && let Some(&meaning) = self.locals.find(name)
                && !matches!(meaning, Meaning::Value(operand) if operand.as_value().and_then(Value::as_constant).is_none())
            {
                self.symbols.add(scope, name, id, 0, State::Resolved(meaning));
            }
        }
        let entity = self.symbols.add(scope, self.syntax[id].name, id, 0, State::Declared);
        self.entity_meaning(entity, scope)
    }
}
