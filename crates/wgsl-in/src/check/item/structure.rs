//! Struct declarations.

use polyshade_base::{Diagnostic, Order, limits};
use polyshade_ir::{Length, Member, Struct, Type, TypeKind};

use super::io::Io;
use crate::Outcome;
use crate::check::Checker;
use crate::check::types::Traits;
use crate::syntax::ast::{AttributeKind, Field, Identifier, List};

impl Checker<'_> {
    pub(super) fn structure(&mut self, name: Identifier, fields: List<Field>) -> Outcome<Type> {
        let fields = &self.ast.fields[fields];
        if !(1..=limits::STRUCT_MEMBERS).contains(&fields.len()) {
            return self.error(name.span, format!("a struct must have from 1 to {} members", limits::STRUCT_MEMBERS));
        }
        let mut outcome = self.check_member_names(fields);
        let (mut members, mut extents, mut ios) =
            (Vec::with_capacity(fields.len()), Vec::with_capacity(fields.len()), Vec::new());
        for (position, field) in fields.iter().enumerate() {
            let checked = self.member_type(field, position + 1 == fields.len()).and_then(|ty| {
                members.push(Member::new(field.name.name, ty));
                extents.push(self.member_extent(field, ty)?);
                if !field.attributes.is_empty() {
                    ios.resize(position, Io::default());
                    ios.push(self.io(field.attributes, ty, true)?);
                }
                Ok(())
            });
            outcome = outcome.and(checked);
        }
        outcome?;
        self.check_member_locations(&ios, &members)?;
        let ty = self
            .struct_type(Struct { name: name.name, members, is_block: false, span: name.span }, |at, _| extents[at])?;
        if let (TypeKind::Struct(id), false) = (self.ir.kind(ty), ios.is_empty()) {
            self.items.struct_io.insert(id, ios);
        }
        Ok(ty)
    }

    fn check_member_names(&mut self, fields: &[Field]) -> Outcome {
        let mut names: smallvec::SmallVec<[_; 16]> = fields.iter().map(|field| field.name).collect();
        names.order_by_key(|member| (member.name, member.span.start));
        let Some(pair) = names.windows(2).find(|pair| pair[0].name == pair[1].name) else { return Ok(()) };
        let error = Diagnostic::error(pair[1].span, format!("there is already a member `{}`", self.name(pair[1].name)));
        Err(self.report(error.note(pair[0].span, "declared here")))
    }

    fn member_type(&mut self, field: &Field, is_last: bool) -> Outcome<Type> {
        let ty = self.ty(field.ty)?;
        match self.ir.kind(ty) {
            TypeKind::Array(_, Length::Runtime) if is_last => {
                self.check_part(ty, field.ty, "a member", Traits::empty())
            }
            TypeKind::Array(_, Length::Runtime) => {
                self.error_at(field.ty, "only the last member can be a runtime-sized array")
            }
            _ => self.check_part(ty, field.ty, "a member", Traits::CREATION_FIXED),
        }
    }

    /// The alignment and size of a member.
    fn member_extent(&mut self, field: &Field, ty: Type) -> Outcome<(u32, u32)> {
        let natural = self.facts(ty);
        let (mut align, mut size) = (natural.align, natural.size);
        for attribute in &self.ast.attributes[field.attributes] {
            match attribute.kind {
                AttributeKind::Align(at) => {
                    align = self.attribute_number(at, 1)?;
                    if !align.is_power_of_two() {
                        return self.error_at(at, "an alignment must be a power of two");
                    }
                    if align < natural.align {
                        return self.error_at(
                            at,
                            format!("`{}` needs an alignment of at least {}", self.spell(ty), natural.align),
                        );
                    }
                }
                AttributeKind::Size(_) if !natural.traits.contains(Traits::CREATION_FIXED) => {
                    return self.misplaced_attribute(attribute, "a runtime-sized array");
                }
                AttributeKind::Size(at) => {
                    size = self.attribute_number(at, 1)?;
                    if size < natural.size {
                        return self
                            .error_at(at, format!("`{}` needs a size of at least {}", self.spell(ty), natural.size));
                    }
                }
                _ => {}
            }
        }
        Ok((align, size))
    }
}
