//! Turns offsets and strides into layouts. This reads the declarations themselves, since a pointer needs the layout
//! of a struct that may hold that very pointer.

use polyshade_ir::{Layout, LayoutKind, Length, MemberLayout, Type};
use spirv::{Decoration, Op as Spv};

use super::{Id, Reader, Result};

/// A layout, and the bytes up to the end of its last part.
#[derive(Clone, Copy)]
pub struct Placed {
    pub layout: Layout,
    size: u32,
}

/// What a member says of the matrices in it.
#[derive(Clone, Copy, Default)]
pub struct Matrices {
    stride: u32,
    row_major: bool,
}

impl Reader<'_, '_> {
    /// The layout of the type `id`. What lacks an offset or a stride has none, which the verifier refuses if it is used.
    pub(super) fn layout(&mut self, id: Id, matrices: Option<Matrices>) -> Result<Placed> {
        let declaration = self.declaration(id)?;
        let (kind, size) = match (declaration.op, declaration.operands) {
            (Spv::TypeStruct, &[_, ref members @ ..]) => return self.struct_layout(id, members),
            (Spv::TypeArray | Spv::TypeRuntimeArray, &[_, element, ref length @ ..]) => {
                let element = self.nested(|reader| reader.layout(element, matrices))?.layout;
                let count = match length.first().map(|&length| self.length(length)).transpose()? {
                    Some(Length::Fixed(count)) => count,
                    _ => 1,
                };
                match self.annotations.find(id, Decoration::ArrayStride) {
                    Some(stride) => (LayoutKind::Array { stride, element }, stride.saturating_mul(count)),
                    None => (LayoutKind::None, 0),
                }
            }
            (Spv::TypePointer, _) => (LayoutKind::None, 8),
            _ => numeric_layout(self.ty(id)?, matrices),
        };
        Ok(Placed { layout: self.builder.module.layouts.intern(kind), size })
    }

    fn struct_layout(&mut self, id: Id, types: &[Id]) -> Result<Placed> {
        if let Some(&known) = self.struct_layouts.get(&id) {
            return Ok(known);
        }
        let mut places = vec![(None, Matrices::default()); types.len()];
        for note in self.annotations.of(id) {
            let Some((offset, matrices)) = note.member.and_then(|member| places.get_mut(member as usize)) else {
                continue;
            };
            match (note.decoration, note.operands) {
                (Some(Decoration::Offset), &[number]) => *offset = Some(number),
                (Some(Decoration::MatrixStride), &[stride]) => matrices.stride = stride,
                (Some(Decoration::RowMajor), _) => matrices.row_major = true,
                _ => {}
            }
        }
        let (mut members, mut size) = (Vec::with_capacity(types.len()), 0);
        for (&ty, (offset, matrices)) in types.iter().zip(places) {
            let Some(offset) = offset else { break };
            let member = self.nested(|reader| reader.layout(ty, Some(matrices)))?;
            members.push(MemberLayout { offset, layout: member.layout });
            size = offset.saturating_add(member.size).max(size);
        }
        let kind = if members.len() == types.len() {
            LayoutKind::Struct { size, members: members.into() }
        } else {
            LayoutKind::None
        };
        let placed = Placed { layout: self.builder.module.layouts.intern(kind), size };
        self.struct_layouts.insert(id, placed);
        Ok(placed)
    }
}

fn numeric_layout(ty: Type, matrices: Option<Matrices>) -> (LayoutKind, u32) {
    let bytes = ty.scalar().map_or(0, |scalar| scalar.bytes());
    if !ty.is_matrix() {
        return (LayoutKind::None, bytes * ty.rows());
    }
    // A matrix that a physical pointer leads straight to has no member to say its stride.
    let Matrices { stride, row_major } =
        matrices.unwrap_or(Matrices { stride: bytes * ty.rows().next_power_of_two(), row_major: false });
    (LayoutKind::Matrix { stride, row_major }, stride.saturating_mul(if row_major { ty.rows() } else { ty.columns() }))
}
