//! Structs and enums. A struct's members are declared when one is first named, and its fields are resolved when it
//! is first used as a value.

use polyshade_base::{Span, limits};
use polyshade_cfamily::ast::{DeclId, ExprId, List};
use polyshade_cfamily::{Outcome, bail, fail};

use super::symbols::{Entity, State};
use super::{EntityId, Lowerer, Meaning, Operand, ScopeId};
use crate::syntax::{Attr, DeclKind, Modifiers};
use crate::types::{Base, Field, Kind, Object, Record, RecordId, Traits, Ty};

impl Lowerer<'_> {
    pub(super) fn add_record(&mut self, entity: EntityId) -> Ty {
        let Entity { decl, origin, .. } = self.symbols.entities[entity];
        let record = self.types.records.push(Record {
            name: self.syntax[decl].name,
            entity,
            arguments: origin.map_or(&[][..], |(_, arguments)| arguments.of(&self.symbols.arguments)).into(),
            scope: None,
            fields: Vec::new(),
            is_complete: false,
            is_completing: false,
            traits: Traits::empty(),
            leaves: 0,
            members: 0,
            depth: 1,
        });
        self.types.intern(Kind::Struct(record))
    }

    /// The scope of a struct's members.
    #[inline]
    pub(super) fn open_record(&mut self, record: RecordId, span: Span) -> Outcome<ScopeId> {
        match self.types.records[record].scope {
            Some(scope) => Ok(scope),
            None => self.nested(span, |this| this.declare_members(record, span)),
        }
    }

    fn declare_members(&mut self, record: RecordId, span: Span) -> Outcome<ScopeId> {
        let ty = self.types.intern(Kind::Struct(record));
        let Entity { decl: id, scope: outer, origin, .. } = self.symbols.entities[self.types.records[record].entity];
        let decl = &self.syntax[id];
        let DeclKind::Struct { bases, members: Some(members), .. } = decl.kind else {
            bail!(span, "`{}` is declared but never defined", self.show(ty));
        };
        let (mut fields, mut imports) = (Vec::with_capacity(members.range().len()), Vec::new());
        for &base in &self.ast[bases] {
            let (ty, span) = (self.within(outer, decl.position, |this| this.resolve_type(base))?, self.ast.span(base));
            let Some(inherited) = self.types.record(ty) else { bail!(span, "`{}` is not a struct", self.show(ty)) };
            imports.push(self.open_record(inherited, span)?);
            let (name, member) = (self.types.records[inherited].name, fields.len() as u32);
            fields.push(Field { name, ty, member, bits: None, decl: None, modifiers: Modifiers::empty() });
        }
        // Inside a template, its own name is the instance.
        let outer = if origin.is_some() {
            let own = self.symbols.add_scope(outer, None);
            self.symbols.add(own, decl.name, id, 0, State::Resolved(Meaning::Type(ty, Modifiers::empty())));
            own
        } else {
            outer
        };
        let scope = self.symbols.add_scope(outer, Some(ty));
        self.symbols.scopes[scope].imports = imports;
        (self.types.records[record].scope, self.types.records[record].fields) = (Some(scope), fields);
        self.declare_all(members, scope);
        Ok(scope)
    }

    /// Resolves the fields of the struct that `ty` is or has elements of.
    #[inline]
    pub(super) fn complete(&mut self, ty: Ty, span: Span) -> Outcome<()> {
        match self.types.record(self.types.innermost(ty).0) {
            Some(record) if !self.types.records[record].is_complete => self.complete_record(record, span),
            _ => Ok(()),
        }
    }

    fn complete_record(&mut self, record: RecordId, span: Span) -> Outcome<()> {
        let scope = self.open_record(record, span)?;
        if std::mem::replace(&mut self.types.records[record].is_completing, true) {
            bail!(span, "`{}` holds itself", self.text(self.types.records[record].name));
        }
        let result = self.nested(span, |this| this.resolve_fields(record, scope));
        let record = &mut self.types.records[record];
        (record.is_completing, record.is_complete) = (false, result.is_ok());
        result
    }

    /// What `ty` comes to through arrays, buffers and the like. Only a pointer may lead back to its own struct.
    fn held_by(&self, ty: Ty) -> Ty {
        let mut held = self.types.innermost(ty).0;
        while let Some(instance) =
            self.types.object(held).filter(|it| it.object != Object::Pointer && it.element != Ty::VOID)
        {
            held = self.types.innermost(instance.element).0;
        }
        held
    }

    fn resolve_fields(&mut self, record: RecordId, scope: ScopeId) -> Outcome<()> {
        let (ty, id) =
            (self.types.intern(Kind::Struct(record)), self.symbols.entities[self.types.records[record].entity].decl);
        let span = self.syntax[id].span;
        let DeclKind::Struct { members: Some(members), .. } = self.syntax[id].kind else { return Ok(()) };
        let mut fields = Vec::with_capacity(members.range().len());
        fields.extend_from_slice(&self.types.records[record].fields);
        for base in &fields {
            self.complete(base.ty, span)?;
        }
        let mut traits =
            if self.syntax.attribute(id, Attr::RayQuery).is_some() { Traits::RAY_QUERY } else { Traits::empty() };
        for &member in &self.syntax[members] {
            let decl = &self.syntax[member];
            match decl.kind {
                DeclKind::Variable { .. } | DeclKind::Function(_) if decl.modifiers.contains(Modifiers::STATIC) => {}
                DeclKind::Variable { value: Some(value), .. } => {
                    return fail(self.ast.span(value), "a field cannot have an initializer");
                }
                DeclKind::Variable { width, .. } => {
                    let field =
                        self.within(scope, decl.position, |this| this.resolve_field(member, width, fields.last()))?;
                    if let Some(entity) = self.symbols.last(scope, decl.name) {
                        self.symbols.entities[entity].state = State::Resolved(Meaning::Field(ty, fields.len() as u32));
                    }
                    fields.push(field);
                }
                DeclKind::Function(_) => traits |= Traits::METHODS,
                DeclKind::Assertion { .. } => {
                    _ = self.within(scope, decl.position, |this| this.simple_declaration(member))?
                }
                _ => {}
            }
        }
        let mut depth = 1;
        for field in &fields {
            let held = self.held_by(field.ty);
            self.complete(held, span)?;
            depth = depth.max(1 + self.types.depth(field.ty).max(self.types.depth(held)));
        }
        if depth as usize > limits::TYPE_DEPTH || fields.len() > limits::STRUCT_MEMBERS {
            bail!(
                span,
                "this struct passes the limit of {} levels or {} members",
                limits::TYPE_DEPTH,
                limits::STRUCT_MEMBERS
            );
        }
        let traits = fields.iter().fold(traits, |traits, field| traits | self.types.traits(field.ty));
        let leaves = fields.iter().fold(0u32, |sum, field| sum.saturating_add(self.types.leaves(field.ty)));
        let members = fields.iter().fold(0u32, |sum, field| sum.saturating_add(1 + self.types.members(field.ty)));
        if members > limits::TYPE_MEMBERS {
            bail!(span, "this struct and those in it pass the limit of {} members", limits::TYPE_MEMBERS);
        }
        let record = &mut self.types.records[record];
        (record.fields, record.traits, record.leaves, record.members, record.depth) =
            (fields, traits, leaves, members, depth);
        Ok(())
    }

    fn resolve_field(&mut self, id: DeclId, width: Option<ExprId>, previous: Option<&Field>) -> Outcome<Field> {
        let decl = &self.syntax[id];
        let (ty, modifiers) = self.declared_type(id)?;
        if self.types.innermost(ty).1 == 0 && !self.types.traits(ty).contains(Traits::RESOURCE) {
            return fail(decl.span, "an array in a struct needs a length");
        }
        let member = previous.map_or(0, |previous| previous.member + 1);
        let mut field = Field { name: decl.name, ty, member, bits: None, decl: Some(id), modifiers };
        let Some(width) = self.field_width(id, width)? else { return Ok(field) };
        let holder = self.types.decayed(ty);
        let bits = holder.base().scalar().bits();
        if !holder.is_scalar() || !holder.base().is_integer() || !(1..=bits.into()).contains(&width) {
            bail!(decl.span, "`{}` cannot be a bit field of {width} bits", self.show(ty));
        }
        field.bits = Some((0, width as u8));
        if let Some(&Field { ty, member, bits: Some((offset, taken)), .. }) = previous
            && self.types.decayed(ty).base().scalar().bits() == bits
            && i128::from(offset + taken) + width <= bits.into()
        {
            (field.member, field.bits) = (member, Some((offset + taken, width as u8)));
        }
        Ok(field)
    }

    /// The width of a bit field. In `uint a : N`, the name is a semantic unless it is a constant.
    fn field_width(&mut self, id: DeclId, width: Option<ExprId>) -> Outcome<Option<i128>> {
        if let Some(width) = width {
            return self.constant_integer(width).map(Some);
        }
        let Some((name, span)) = self.syntax.semantic(id) else { return Ok(None) };
        // A field, or a global that the host fills, is no constant, and may not be resolved yet.
        let is_constant = |entity: EntityId| {
            let Entity { decl, state, .. } = self.symbols.entities[entity];
            matches!(state, State::Resolved(_))
                || self.syntax[decl].modifiers.contains(Modifiers::STATIC)
                || matches!(self.syntax[decl].kind, DeclKind::Enumerator(_))
        };
        if !self.find_outward(name).is_some_and(|(entity, _)| is_constant(entity)) {
            return Ok(None);
        }
        Ok(match self.unqualified(name, span) {
            Ok(Some(Meaning::Value(operand))) if self.options.version >= crate::Version::V2021 => {
                operand.as_value().and_then(|value| self.builder.module.integer(value))
            }
            _ => None,
        })
    }

    pub(super) fn declare_enum(
        &mut self,
        id: DeclId,
        base: Option<ExprId>,
        enumerators: List<DeclId>,
    ) -> Outcome<Meaning> {
        let decl = &self.syntax[id];
        let holder = base.map_or(Ok(Ty::INT), |base| self.resolve_type(base))?;
        if !holder.is_scalar() || holder.base().is_float() {
            bail!(decl.span, "an enum is held in an integer, not in `{}`", self.show(holder));
        }
        let base: Base = holder.base();
        let scope = self.symbols.add_scope(self.context.scope, None);
        let ty = self.types.intern(Kind::Enum(decl.name, scope, base));
        let outer = std::mem::replace(&mut self.context.scope, scope);
        let mut next = 0;
        let result = self.syntax[enumerators].iter().try_for_each(|&enumerator| {
            if let DeclKind::Enumerator(Some(value)) = self.syntax[enumerator].kind {
                next = self.constant_integer(value)?;
            }
            let value = self.builder.module.constants.integer(base.scalar(), next).into();
            let meaning = Meaning::Value(Operand::value(ty, value));
            self.symbols.add(scope, self.syntax[enumerator].name, enumerator, 0, State::Resolved(meaning));
            next += 1;
            Ok(())
        });
        self.context.scope = outer;
        result.map(|()| Meaning::Type(ty, Modifiers::empty()))
    }

    /// The indices of the fields that lead from the struct `from` to its base `to`.
    pub(super) fn path_to_base(&self, from: Ty, to: Ty) -> Option<Vec<u32>> {
        if from == to {
            return Some(Vec::new());
        }
        let bases = self.types.records[self.types.record(from)?].fields.iter().take_while(|field| field.decl.is_none());
        bases.zip(0..).find_map(|(base, index)| {
            let mut path = self.path_to_base(base.ty, to)?;
            path.insert(0, index);
            Some(path)
        })
    }
}
