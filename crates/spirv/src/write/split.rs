//! Reads uniform matrices that are stored as a struct member for each column.
//!
//! Vulkan's standard layout wants the columns of a uniform matrix 16 bytes apart, while WGSL packs narrow ones.
//! No SPIR-V pointer leads to such a matrix, or to a column that is chosen at run time, so those pointers exist
//! only here, and a load gathers the columns.

use polyshade_ir::{Layout, Pointer, Scalar, Space, Type, Value};
use spirv::{Op as Spv, StorageClass};

use super::types::Style;
use super::{Id, Marks, Operands, Slot, Writer};

/// A split matrix, or a part of one.
#[derive(Clone, Copy)]
pub struct SplitPlace {
    /// The pointer to the struct that has the columns, and the member that is the first of them.
    holder: Id,
    first: u32,
    matrix: Type,
    /// The index of the column, and of the component in it; either may be `NONE`.
    path: [Value; 2],
}

impl Writer<'_> {
    /// The place of the matrix whose columns start at member `first` of `holder`.
    pub(super) fn split_matrix(&mut self, holder: Id, first: u32, matrix: Type) -> Slot {
        self.split_slot(SplitPlace { holder, first, matrix, path: [Value::NONE; 2] })
    }

    fn split_slot(&mut self, place: SplitPlace) -> Slot {
        self.split_places.push(place);
        Slot { id: self.split_places.len() as Id - 1, marks: Marks::SPLIT }
    }

    /// Follows `indices` from `base`, in a buffer that has split matrices.
    pub(super) fn access_split(&mut self, base: Slot, pointer: Pointer, indices: &[Value]) -> Slot {
        if base.marks.contains(Marks::SPLIT) {
            return self.enter_split(self.split_places[base.id as usize], indices);
        }
        let style = Self::style_of(Space::Uniform);
        let (mut ty, mut layout) = (pointer.pointee, pointer.layout);
        let mut chain = Operands::from_slice(&[base.id]);
        if base.marks.contains(Marks::WRAPPED) {
            if self.splits(ty, layout, style) {
                return self.enter_split(
                    SplitPlace { holder: base.id, first: 0, matrix: ty, path: [Value::NONE; 2] },
                    indices,
                );
            }
            chain.push(self.u32_id(0));
        }
        for (position, &index) in indices.iter().enumerate() {
            let (holder, first) = if self.module.types.as_struct(ty).is_some() {
                let member = self.module.integer(index).unwrap_or(0) as usize;
                let (first, field) = self.locate_member(ty, layout, member);
                let holder = (ty, layout);
                (ty, layout) = field;
                if !self.splits(ty, layout, style) {
                    chain.push(self.u32_id(first));
                    continue;
                }
                (holder, first)
            } else {
                chain.push(self.index_id(index));
                (ty, layout) = (self.module.types.part(ty, 0).unwrap_or(ty), self.element_layout(layout).1);
                if !self.splits(ty, layout, style) {
                    continue;
                }
                ((ty, layout), 0)
            };
            let holder = self.uniform_chain(&chain, holder, style);
            let place = SplitPlace { holder, first, matrix: ty, path: [Value::NONE; 2] };
            return self.enter_split(place, &indices[position + 1..]);
        }
        Slot { id: self.uniform_chain(&chain, (ty, layout), style), marks: Marks::HAS_SPLIT }
    }

    /// The position of a field among the members that a struct has after splitting, and its type and layout.
    fn locate_member(&self, ty: Type, layout: Layout, member: usize) -> (u32, (Type, Layout)) {
        let (mut fields, style) = (self.fields(ty, layout), Self::style_of(Space::Uniform));
        let before = fields.by_ref().take(member);
        let width = |ty: Type, layout| if self.splits(ty, layout, style) { ty.columns() } else { 1 };
        let position = before.map(|field| width(field.ty, field.place.layout)).sum();
        let field = fields.next().expect("the struct has that member");
        (position, (field.ty, field.place.layout))
    }

    fn uniform_chain(&mut self, chain: &[Id], (ty, layout): (Type, Layout), style: Style) -> Id {
        if let [base] = *chain {
            return base;
        }
        let form = self.form(ty, layout, style);
        let pointer = self.pointer_type(StorageClass::Uniform, form.id);
        self.emit_as(Spv::AccessChain as u32, pointer, chain)
    }

    fn enter_split(&mut self, mut place: SplitPlace, indices: &[Value]) -> Slot {
        for (step, &index) in place.path.iter_mut().filter(|step| !step.is_some()).zip(indices) {
            *step = index;
        }
        let Some(column) = self.module.integer(place.path[0]) else { return self.split_slot(place) };
        let member = place.first + (column as u32).min(place.matrix.columns() - 1);
        let mut chain = Operands::from_slice(&[place.holder, self.u32_id(member)]);
        chain.extend(place.path[1].present().map(|component| self.index_id(component)));
        let ty = if chain.len() == 2 { place.matrix.column() } else { place.matrix.component() };
        self.uniform_chain(&chain, (ty, Layout::NONE), Style::empty()).into()
    }

    pub(super) fn load_split(&mut self, slot: Slot) -> Id {
        let SplitPlace { holder, first, matrix, path: [column, component] } = self.split_places[slot.id as usize];
        let column_type = self.type_id(matrix.column());
        let mut columns = Operands::new();
        for member in first..first + matrix.columns() {
            let member = self.u32_id(member);
            let pointer = self.step(StorageClass::Uniform, column_type, holder, member);
            if slot.marks.contains(Marks::NON_UNIFORM) {
                self.non_uniform(pointer.into());
            }
            columns.push(self.emit(Spv::Load, matrix.column(), &[pointer]));
        }
        if !column.is_some() {
            return self.emit(Spv::CompositeConstruct, matrix, &columns);
        }
        let chosen = self.choose_among(matrix.column(), &columns, column);
        match component.present().map(|component| self.index_id(component)) {
            Some(component) => self.emit(Spv::VectorExtractDynamic, matrix.component(), &[chosen, component]),
            None => chosen,
        }
    }

    /// The one of a few scalars or vectors that is at `index`.
    pub(super) fn choose_among(&mut self, ty: Type, choices: &[Id], index: Value) -> Id {
        let (index_type, index) = (self.type_of(index), self.id(index));
        (1..).zip(&choices[1..]).fold(choices[0], |chosen, (position, &choice)| {
            let position = self.splat_id(index_type, position);
            let is_here = self.emit(Spv::IEqual, Type::of(Scalar::Bool), &[index, position]);
            self.select(ty, (Type::BOOL, is_here), choice, chosen)
        })
    }
}
