//! Address spaces: which access modes and store types each allows.

use polyshade_base::Span;
use polyshade_ir::{Access, Layout, Pointer, Space, Type, TypeKind};

use super::{Traits, space_name};
use crate::Outcome;
use crate::check::Checker;
use crate::syntax::ast::ExpressionId;

impl Checker<'_> {
    /// The address space and access mode that template arguments give.
    pub(in crate::check) fn memory_mode(
        &mut self,
        space: ExpressionId,
        access: Option<ExpressionId>,
    ) -> Outcome<(Space, Access)> {
        let space = self.address_space(space)?;
        let Some(at) = access else {
            let is_writable = matches!(space, Space::Function | Space::Private | Space::Workgroup);
            return Ok((space, if is_writable { Access::ReadWrite } else { Access::Read }));
        };
        match self.access_mode(at)? {
            _ if space != Space::Storage => self.error_at(at, "only the `storage` address space takes an access mode"),
            Access::Write => self.error_at(at, "a storage buffer is `read` or `read_write`"),
            access => Ok((space, access)),
        }
    }

    /// The type `ptr<space, pointee, access>`.
    pub(in crate::check) fn pointer_type(
        &mut self,
        (space, access): (Space, Access),
        pointee: Type,
        span: Span,
    ) -> Outcome<Type> {
        let (traits, kind) = (self.facts(pointee).traits, self.ir.kind(pointee));
        let innermost = match kind {
            TypeKind::BufferArray(element, _) if matches!(space, Space::Uniform | Space::Storage) => element,
            _ => pointee,
        };
        let traits = if innermost == pointee { traits } else { self.facts(innermost).traits };
        let is_buffer = matches!(kind, TypeKind::Bytes(_));
        let fault = match space {
            Space::Function if kind == TypeKind::RayQuery => None,
            _ if !traits.contains(Traits::PLAIN) && !is_buffer => Some("it is not a plain type"),
            _ if space.is_host_visible() && !traits.contains(Traits::HOST_SHAREABLE) => {
                Some("it is not host-shareable")
            }
            Space::Workgroup => None,
            _ if traits.contains(Traits::FIXED) && !traits.contains(Traits::CREATION_FIXED) => {
                Some("only workgroup memory can be sized by an override")
            }
            Space::Storage if access == Access::ReadWrite => None,
            _ if !traits.contains(Traits::WITHOUT_ATOMICS) => Some("atomics need `workgroup` or `storage, read_write`"),
            Space::Storage | Space::Uniform => None,
            _ if !traits.contains(Traits::CONSTRUCTIBLE) => Some("it is not constructible"),
            Space::Immediate if !traits.contains(Traits::WITHOUT_ARRAYS) => Some("immediate data has no arrays"),
            _ => None,
        };
        if let Some(reason) = fault {
            return self.not_storable(pointee, space, span, reason);
        }
        let layout = if space.is_host_visible() { self.layout(innermost) } else { Layout::NONE };
        Ok(self.ir.module.types.pointer(Pointer { pointee, space, access, layout }))
    }

    /// The type of the pointer to a variable. Unlike a view of a buffer, it has a fixed size outside storage buffers.
    pub(in crate::check) fn variable_type(&mut self, mode: (Space, Access), ty: Type, span: Span) -> Outcome<Type> {
        let pointer = self.pointer_type(mode, ty, span)?;
        let sized = match self.ir.kind(ty) {
            TypeKind::RayQuery => return Ok(pointer),
            TypeKind::BufferArray(element, _) => element,
            _ => ty,
        };
        if mode.0 != Space::Storage && !self.is(sized, Traits::FIXED) {
            return self.not_storable(ty, mode.0, span, "only a storage buffer can be runtime-sized");
        }
        if !mode.0.is_host_visible() {
            self.check_value_size(ty, span)?;
        }
        Ok(pointer)
    }

    #[cold]
    fn not_storable(&mut self, ty: Type, space: Space, span: Span, reason: &str) -> Outcome<Type> {
        let (ty, space) = (self.spell(ty), space_name(space));
        self.error(span, format!("`{ty}` cannot be in the `{space}` address space: {reason}"))
    }
}
