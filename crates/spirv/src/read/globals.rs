//! Reads the variables outside functions.

use polyshade_ir::{
    Access, Attributes, Binding, Global, Image, ImageClass, Pointer, Qualifiers, Space, Type, TypeKind, Value,
};
use spirv::Decoration;

use super::{Definition, Id, Reader, Result, fault, mistyped};

impl Reader<'_, '_> {
    pub(super) fn declare_global(&mut self, id: Id, type_id: Id, operands: &[u32]) -> Result<Value> {
        let declared = self.ty(type_id)?;
        let mut pointer = self.builder.module.types.as_pointer(declared).ok_or_else(mistyped)?;
        let held = self.innermost(*self.declaration(type_id)?.operands.last().ok_or_else(mistyped)?);
        let mut attributes = Attributes::default();
        for note in self.annotations.of(id).collect::<smallvec::SmallVec<[_; 6]>>() {
            self.apply(note, &mut attributes)?;
        }
        match pointer.space {
            Space::Input | Space::Output => self.describe_varying(id, held, &mut attributes)?,
            Space::Storage | Space::Handle => self.restrict_access(&mut pointer, &mut attributes.qualifiers),
            Space::Workgroup if self.annotations.find(id, Decoration::Aliased).is_some() => {
                return Err(fault("shares workgroup memory with another variable, which is not supported"));
            }
            _ => {}
        }
        let set = self.annotations.find(id, Decoration::DescriptorSet).unwrap_or(0);
        let binding = self.annotations.find(id, Decoration::Binding).map(|binding| Binding { set, binding });
        let initializer = operands.get(1).map(|&initializer| self.value(initializer)).transpose()?.unwrap_or_default();
        let (name, ty) = (self.name(id), self.builder.module.types.pointer(pointer));
        Ok(self
            .builder
            .module
            .globals
            .push(Global { name, ty, initializer, binding, attributes, span: self.builder.span })
            .into())
    }

    /// Marks the struct of an interface block, and keeps the offsets that transform feedback writes to.
    fn describe_varying(&mut self, id: Id, held: Id, attributes: &mut Attributes) -> Result {
        attributes
            .decorations
            .extend(self.annotations.find(id, Decoration::Offset).map(|offset| (Decoration::Offset, vec![offset])));
        let TypeKind::Struct(declared) = self.ty(held).map(|ty| self.builder.kind(ty))? else { return Ok(()) };
        let declaration = &mut self.builder.module.types.structs[declared];
        if self.annotations.find(held, Decoration::Block).is_none()
            || std::mem::replace(&mut declaration.is_block, true)
        {
            return Ok(());
        }
        for note in self.annotations.of(held).filter(|note| note.decoration == Some(Decoration::Offset)) {
            if let Some(member) = note.member.and_then(|member| declaration.members.get_mut(member as usize)) {
                member
                    .attributes
                    .get_or_insert_default()
                    .decorations
                    .push((Decoration::Offset, note.operands.to_vec()));
            }
        }
        Ok(())
    }

    /// Moves into the type of a buffer or a storage texture whether it is only read or only written.
    fn restrict_access(&mut self, pointer: &mut Pointer, qualifiers: &mut Qualifiers) {
        let types = &self.builder.module.types;
        let members = types.members(types.innermost(pointer.pointee)).iter();
        let of_members =
            members.map(|member| member.attributes.as_ref().map_or(Qualifiers::empty(), |it| it.qualifiers));
        let shared = *qualifiers | of_members.reduce(Qualifiers::intersection).unwrap_or_default();
        let access = match shared {
            _ if shared.contains(Qualifiers::READ_ONLY) => Access::Read,
            _ if shared.contains(Qualifiers::WRITE_ONLY) && pointer.space == Space::Handle => Access::Write,
            _ => return,
        };
        *qualifiers -= if access == Access::Read { Qualifiers::READ_ONLY } else { Qualifiers::WRITE_ONLY };
        match pointer.space {
            Space::Handle => pointer.pointee = self.with_access(pointer.pointee, access),
            _ => pointer.access = access,
        }
    }

    fn with_access(&mut self, ty: Type, access: Access) -> Type {
        let kind = match self.builder.kind(ty) {
            TypeKind::Array(element, length) => TypeKind::Array(self.with_access(element, access), length),
            TypeKind::Image(image @ Image { class: ImageClass::Storage(format, _), .. }) => {
                TypeKind::Image(Image { class: ImageClass::Storage(format, access), ..image })
            }
            other => other,
        };
        self.builder.module.types.intern(kind)
    }

    /// Adds what is known only once everything has been read.
    pub(super) fn finish_globals(&mut self) {
        let global = |id: Id| if let Definition::Value(value) = self.definition(id) { value.as_global() } else { None };
        let counters: Vec<_> =
            self.annotations.counters.iter().filter_map(|pair| global(pair.0).zip(global(pair.1))).collect();
        let module = &mut *self.builder.module;
        for (buffer, counter) in counters {
            module.globals[counter].attributes.counter_of = Some(buffer);
        }
        for global in module.globals.handles().filter(|_| self.has_coherent_access) {
            let Pointer { space, pointee, .. } = module.pointer_of(global);
            let kind = module.types.kind(module.types.innermost(pointee));
            // Any buffer may hold the address of the memory that is meant.
            if space.is_host_visible() || matches!(kind, TypeKind::Image(Image { class: ImageClass::Storage(..), .. }))
            {
                module.globals[global].attributes.qualifiers |= Qualifiers::COHERENT;
            }
        }
    }
}
