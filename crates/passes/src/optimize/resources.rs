//! Which types hold something that no target can keep in a variable.

use polyshade_base::Handle;
use polyshade_ir::{Module, Space, Type, TypeKind};

/// Answers for each type once.
#[derive(Default)]
pub struct Resources {
    known: Vec<Option<bool>>,
}

impl Resources {
    /// Whether `ty` is or holds a texture, a sampler, an acceleration structure or a logical pointer.
    #[inline]
    pub fn are_in(&mut self, module: &Module, ty: Type) -> bool {
        !ty.is_numeric() && self.known.get(ty.index()).copied().flatten().unwrap_or_else(|| self.find(module, ty))
    }

    fn find(&mut self, module: &Module, ty: Type) -> bool {
        let answer = match module.types.kind(ty) {
            TypeKind::Image(_) | TypeKind::Combined(_) | TypeKind::Sampler(_) | TypeKind::AccelerationStructure => true,
            TypeKind::Pointer(pointer) => pointer.space != Space::Physical,
            TypeKind::Array(element, _) => self.are_in(module, element),
            _ => module.types.members(ty).iter().any(|member| self.are_in(module, member.ty)),
        };
        self.known.resize(module.types.count(), None);
        self.known[ty.index()] = Some(answer);
        answer
    }
}
