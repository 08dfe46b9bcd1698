//! The IR's types for HLSL's.

use polyshade_base::{Span, limits};
use polyshade_cfamily::{Outcome, bail, fail};
use polyshade_ir::{Access, Attributes, Decoration, Length, Member, Pointer, Space, Struct, Type, TypeKind};

use super::layout::Rules;
use super::{Lowerer, ScopeId};
use crate::syntax::Attr;
use crate::types::{Field, Instance, Kind, Object, RecordId, Traits, Ty};

impl Lowerer<'_> {
    /// The IR's type for values of `ty`.
    #[inline]
    pub(super) fn lowered(&mut self, ty: Ty) -> Outcome<Type> {
        match ty.direct().or_else(|| self.types.lowered(ty)) {
            Some(lowered) => Ok(lowered),
            None => self.lower_type(ty),
        }
    }

    /// The IR's type for a numeric type.
    #[inline]
    pub(super) fn numeric(&mut self, ty: Ty) -> Type {
        ty.direct().unwrap_or_else(|| {
            self.builder.module.types.array(Type::vector(ty.base().scalar(), ty.columns()), ty.rows())
        })
    }

    /// The IR's type for a variable of `ty`, which must not be too large.
    #[inline]
    pub(super) fn variable_type(&mut self, ty: Ty, span: Span) -> Outcome<Type> {
        if !ty.is_numeric() && self.types.leaves(ty) > limits::VALUE_BYTES / 4 {
            bail!(span, "`{}` is larger than the limit of {} MiB", self.show(ty), limits::VALUE_BYTES >> 20);
        }
        self.lowered(ty)
    }

    fn lower_type(&mut self, ty: Ty) -> Outcome<Type> {
        let span = self.builder.span;
        let lowered = match (self.types.kind(ty), self.types.array(ty)) {
            (Kind::Numeric, _) => return Ok(self.numeric(ty)),
            (_, Some((_, 0))) => bail!(span, "`{}` has no length, so it cannot be a value", self.show(ty)),
            (_, Some((element, length))) => {
                let element = self.lowered(element)?;
                self.builder.module.types.array(element, length)
            }
            (Kind::Struct(record), _) => return self.lower_struct(ty, record),
            (Kind::Enum(_, _, base), _) => Type::of(base.scalar()),
            (Kind::Spirv(raw, ..), _) => self.builder.module.types.intern(TypeKind::Raw(raw)),
            (Kind::Object(instance), _) if self.types.is_resource(ty) => self.resource_value_type(instance)?,
            // An address is an integer until it is used, which lets a struct point to its own type.
            (Kind::Object(Instance { object: Object::Pointer, .. }), _) => Type::of(polyshade_ir::Scalar::U64),
            _ => bail!(span, "`{}` cannot be a value here", self.show(ty)),
        };
        self.types.set_lowered(ty, lowered);
        Ok(lowered)
    }

    fn lower_struct(&mut self, ty: Ty, record: RecordId) -> Outcome<Type> {
        self.complete(ty, self.builder.span)?;
        let decl = self.symbols.entities[self.types.records[record].entity].decl;
        let (name, span) = (self.syntax[decl].name, self.syntax[decl].span);
        let lowered = if self.syntax.attribute(decl, Attr::RayQuery).is_some() {
            self.builder.module.types.intern(TypeKind::RayQuery)
        } else if self.types.records[record].traits.contains(Traits::RAY_QUERY) {
            return fail(span, "SPIR-V cannot keep a ray query in a struct");
        } else {
            let mut members = Vec::with_capacity(self.types.records[record].fields.len());
            for index in 0..self.types.records[record].fields.len() {
                let field = self.types.records[record].fields[index];
                if field.member as usize == members.len() {
                    members.push(self.member(field)?);
                }
            }
            self.builder.module.types.add_struct(Struct { name, members, is_block: false, span })
        };
        self.types.set_lowered(ty, lowered);
        Ok(lowered)
    }

    pub(super) fn member(&mut self, field: Field) -> Outcome<Member> {
        let mut member = Member::new(field.name, self.lowered(field.ty)?);
        if let Some(decl) = field.decl.filter(|&decl| !self.syntax[decl].attributes.is_empty()) {
            let mut decorations = self.within(ScopeId::global(), u32::MAX, |this| this.decorations(decl))?;
            // An offset is part of the layout.
            decorations.retain(|decoration| decoration.0 != Decoration::Offset);
            member.attributes =
                (!decorations.is_empty()).then(|| Box::new(Attributes { decorations, ..Attributes::default() }));
        }
        Ok(member)
    }

    /// The pointer to a `ty` at a device address.
    pub(super) fn physical_pointer(&mut self, ty: Ty) -> Outcome<Type> {
        let pointee = self.lowered(ty)?;
        let layout = self.shape(ty, Rules::storage(self.options.layout), self.options.row_major)?.layout;
        Ok(self.builder.module.types.pointer(Pointer {
            pointee,
            space: Space::Physical,
            access: Access::ReadWrite,
            layout,
        }))
    }

    /// The IR's length for one of HLSL's.
    pub(super) fn length(length: u32) -> Length {
        if length == 0 { Length::Runtime } else { Length::Fixed(length) }
    }
}
