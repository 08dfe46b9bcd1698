//! Declares structs, helpers, overrides and globals when they are first needed.

use polyshade_base::Handle;
use polyshade_ir::{GlobalId, Layout, LayoutKind, Member, OverrideId, StructId, Type};
use polyshade_passes::memory::Gap;

use super::{Label, Printer, emit};

/// A member in the declaration of a struct.
#[derive(Clone, Copy)]
pub(crate) struct Field<'a> {
    /// The member and its label, unless this stands for nothing: the filling of a gap at the start or of no members.
    pub member: Option<(&'a Member, Label)>,
    /// Its offset and layout, if the struct was made for one layout.
    pub place: (u32, Layout),
    /// The gap after it.
    pub gap: Option<Gap>,
}

impl<'a> Printer<'a> {
    /// Adds what `print` appends to the declarations, after anything that it needs itself.
    pub fn declare(&mut self, print: impl FnOnce(&mut Self)) {
        let was_constant = std::mem::take(&mut self.is_constant);
        let text = self.capture(print);
        self.declarations.extend([&text, "\n"]);
        self.is_constant = was_constant;
    }

    /// The label of a function or type that the output brings along. `name` and `types` tell it from others.
    pub fn helper(&mut self, name: &'static str, types: [Type; 2], define: impl FnOnce(&mut Self, Label)) -> Label {
        let key = (name, types[0], types[1]);
        if let Some(&label) = self.helpers.get(&key) {
            return label;
        }
        let label = self.namer.fresh(name);
        self.helpers.insert(key, label);
        self.declare(|p| define(p, label));
        label
    }

    #[inline]
    pub fn struct_label(&mut self, id: StructId, ty: Type) -> Label {
        self.structs[id]
            .filter(|&(label, _)| label != Label::UNSET)
            .map_or_else(|| self.declare_struct(id, ty), |it| it.0)
    }

    #[inline]
    pub fn member_label(&mut self, id: StructId, position: usize) -> Label {
        let first = self.structs[id].map_or_else(|| self.name_members(id), |(_, first)| first);
        self.members[first + position]
    }

    fn name_members(&mut self, id: StructId) -> usize {
        let first = self.members.len();
        self.namer.start_struct();
        let (types, members) = (&self.module.types, &self.module.types.structs[id].members);
        for inner in
            members.iter().filter(|_| !self.syntax.is_wgsl).filter_map(|it| types.as_struct(types.innermost(it.ty)))
        {
            self.namer.withhold(inner.name);
        }
        for (position, member) in members.iter().enumerate() {
            let name = self.namer.or(member.name, "field");
            self.members.push(self.namer.member(name, position));
        }
        self.structs[id] = Some((Label::UNSET, first));
        first
    }

    fn declare_struct(&mut self, id: StructId, ty: Type) -> Label {
        let first = self.structs[id].map_or_else(|| self.name_members(id), |(_, first)| first);
        let name = self.namer.or(self.module.types.structs[id].name, "Struct");
        let label = self.namer.global(name);
        self.structs[id] = Some((label, first));
        self.declare(|p| {
            emit!(p, "struct ", label, " {\n");
            p.fields(id, ty);
            emit!(p, if self.syntax.is_wgsl { "}\n" } else { "};\n" });
        });
        label
    }

    /// The lines of the members of a struct.
    pub fn fields(&mut self, id: StructId, ty: Type) {
        let (module, members) = (self.module, &self.module.types.structs[id].members);
        let (layout, gaps) =
            self.prepared.gaps.get(&ty).map_or((Layout::NONE, &[][..]), |(layout, gaps)| (*layout, gaps));
        let mut gaps = gaps.iter().copied().peekable();
        let empty = members.is_empty().then_some(Gap { before: 0, start: 0, end: 4 });
        if let Some(gap) = gaps.next_if(|gap| gap.before == 0).map(|gap| Gap { start: 0, ..gap }).or(empty) {
            self.dialect.field(self, Field { member: None, place: (0, Layout::NONE), gap: Some(gap) });
        }
        for (position, member) in members.iter().enumerate() {
            let place = match module.layouts.kind(layout) {
                LayoutKind::Struct { members, .. } => (members[position].offset, members[position].layout),
                _ => (0, Layout::NONE),
            };
            let member = Some((member, self.member_label(id, position)));
            self.dialect.field(self, Field { member, place, gap: gaps.next_if(|gap| gap.before == position + 1) });
        }
    }

    /// Lines of members that fill `gap` under any rules: halves, words and `quads`, which is `u32` times four.
    pub fn fill(&mut self, gap: Option<Gap>, half: Type) {
        let Some(Gap { mut start, end, .. }) = gap else { return };
        while start < end {
            let (ty, size) = match (start % 16, end - start) {
                (0, room @ 16..) => (Type::vector(polyshade_ir::Scalar::U32, 4), room / 16 * 16),
                (offset, 4..) if offset % 4 == 0 => (Type::U32, 4),
                (offset, 2..) if offset % 2 == 0 => (half, 2),
                _ => (Type::of(polyshade_ir::Scalar::U8), 1),
            };
            emit!(self, "    ", ty, " _", start, "_unused");
            if size > 16 {
                emit!(self, '[', size / 16, ']');
            }
            emit!(self, ";\n");
            start += size;
        }
    }

    /// `[n]` for each level of arrays in `ty`, as C puts them after a name.
    pub fn extents(&mut self, mut ty: Type) {
        use polyshade_ir::TypeKind::{Array, BufferArray};
        while let Array(element, _) | BufferArray(element, _) = self.module.types.kind(ty) {
            emit!(self, '[', self.module.types.part_count(ty), ']');
            ty = element;
        }
    }

    #[inline]
    pub fn global_label(&mut self, id: GlobalId) -> Label {
        *self.globals[id].label.get_or_insert_with(|| {
            let name = self.namer.or(self.module.globals[id].name, "global");
            self.namer.global(name)
        })
    }

    #[inline]
    pub fn global(&mut self, id: GlobalId) {
        match &self.globals[id].path {
            Some(path) => self.out.push_str(path),
            None => emit!(self, self.global_label(id)),
        }
    }

    /// Spells `id` as what `print` appends, until the end of the entry point.
    pub fn set_path(&mut self, id: GlobalId, print: impl FnOnce(&mut Self)) {
        self.globals[id].path = Some(self.capture(print));
    }

    /// The label of the override that the deferred instruction at `index` reads.
    pub(super) fn override_label(&mut self, index: usize) -> Label {
        if self.module.deferred[index].op != polyshade_ir::Op::Override {
            self.lacks("expression of overrides in this place");
            return Label::UNSET;
        }
        let declaration = &self.module.overrides[OverrideId::new(self.module.deferred.operands_at(index)[0].payload())];
        // SPIR-V may give one id to several constants, which then have one value.
        let key = declaration.id.ok_or(index);
        if let Some(&label) = self.overrides.get(&key) {
            return label;
        }
        let name = self.namer.or(declaration.name, "setting");
        let label = self.namer.global(name);
        self.overrides.insert(key, label);
        self.declare(|p| p.dialect.declare_override(p, declaration, label));
        label
    }
}
