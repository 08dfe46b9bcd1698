//! Which types hold something that no target can keep in a variable.

use polyshade_base::Handle;
use polyshade_ir::{ExecutionMode, Module, Space, Stage, Type, TypeKind};

/// Answers for each type once.
#[derive(Default)]
pub struct Resources {
    known: Vec<Option<bool>>,
    /// Whether no entry point of the module has fragments to discard.
    pub lacks_fragments: bool,
    /// Whether no entry point has neighbours to take a derivative with.
    pub lacks_derivatives: bool,
    /// Whether there is workgroup memory, and no entry point has workgroups.
    pub lacks_workgroups: bool,
}

impl Resources {
    pub fn of(module: &Module) -> Self {
        let groups = [ExecutionMode::DerivativeGroupLinearKHR, ExecutionMode::DerivativeGroupQuadsKHR];
        let entries = || module.entry_points.iter();
        let lacks_fragments = entries().next().is_some() && entries().all(|entry| entry.stage != Stage::Fragment);
        let is_grouped = entries().flat_map(|entry| &entry.modes).any(|mode| groups.contains(&mode.0));
        let lacks_workgroups = entries().next().is_some()
            && entries().all(|entry| entry.workgroup_size.is_none())
            && module.globals.handles().any(|global| module.pointer_of(global).space == Space::Workgroup);
        Self { known: Vec::new(), lacks_workgroups, lacks_fragments, lacks_derivatives: lacks_fragments && !is_grouped }
    }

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
