//! Where the parts of a value lie in a buffer: `std140`, `std430` and `scalar`.

use polyshade_base::{HashMap, Order, Span};
use polyshade_cfamily::{Failure, Outcome, bail};
use polyshade_ir::{Layout, LayoutKind, MemberLayout, Type, TypeKind};

use super::Lowerer;

#[derive(Clone, Copy, PartialEq, Eq, Hash)]
pub enum Packing {
    Std140,
    Std430,
    Scalar,
}

/// How one member is to be placed.
#[derive(Clone, Copy)]
pub struct Placement {
    pub ty: Type,
    pub is_row_major: bool,
    pub offset: Option<u32>,
    pub align: Option<u32>,
    pub span: Span,
}

#[derive(Clone, Copy)]
pub struct Shape {
    pub layout: Layout,
    pub size: u32,
    alignment: u32,
    /// The end of the last member of a struct.
    pub end: u32,
}

/// The shapes of the structs so far, by their packing and whether their matrices are row-major.
#[derive(Default)]
pub struct Layouts(HashMap<(Type, Packing, bool), Shape>);

impl Packing {
    /// The alignment of an array, a matrix or a struct whose parts have `alignment`.
    fn of_aggregate(self, alignment: u32) -> u32 {
        if self == Self::Std140 { alignment.max(16) } else { alignment }
    }
}

impl Lowerer<'_> {
    pub(super) fn shape(&mut self, ty: Type, packing: Packing, is_row_major: bool, span: Span) -> Outcome<Shape> {
        match self.builder.kind(ty) {
            TypeKind::Scalar(scalar) | TypeKind::Vector(scalar, _) => {
                let lanes = if packing == Packing::Scalar { 1 } else { ty.rows().next_power_of_two() };
                Ok(Shape {
                    layout: Layout::NONE,
                    size: scalar.bytes() * ty.rows(),
                    alignment: scalar.bytes() * lanes,
                    end: 0,
                })
            }
            TypeKind::Pointer(_) => Ok(Shape { layout: Layout::NONE, size: 8, alignment: 8, end: 0 }),
            TypeKind::Matrix(scalar, columns, rows) => {
                let (count, size) = if is_row_major { (rows, columns) } else { (columns, rows) };
                let vector = self.shape(Type::vector(scalar, size), packing, false, span)?;
                self.repeated(vector, count, packing, span, |stride| LayoutKind::Matrix {
                    stride,
                    row_major: is_row_major,
                })
            }
            TypeKind::Array(element, length) => {
                let (element, count) = (self.shape(element, packing, is_row_major, span)?, self.default_length(length));
                self.repeated(element, count.unwrap_or(1), packing, span, |stride| LayoutKind::Array {
                    stride,
                    element: element.layout,
                })
            }
            TypeKind::Struct(id) => {
                if let Some(&known) = self.layouts.0.get(&(ty, packing, is_row_major)) {
                    return Ok(known);
                }
                let members = self.builder.module.types.structs[id].members.iter();
                let members: Vec<_> = members
                    .map(|member| Placement { ty: member.ty, is_row_major, offset: None, align: None, span })
                    .collect();
                let shape = self.struct_shape(&members, packing)?;
                self.layouts.0.insert((ty, packing, is_row_major), shape);
                Ok(shape)
            }
            _ => bail!(span, "`{}` cannot be in a buffer", self.spell(ty)),
        }
    }

    fn repeated(
        &mut self,
        part: Shape,
        count: u32,
        packing: Packing,
        span: Span,
        kind: impl FnOnce(u32) -> LayoutKind,
    ) -> Outcome<Shape> {
        let alignment = packing.of_aggregate(part.alignment);
        let stride = part.size.next_multiple_of(alignment);
        let last = if packing == Packing::Scalar { part.size } else { stride };
        let size = checked_size(u64::from(stride) * u64::from(count - 1) + u64::from(last), span)?;
        Ok(Shape { layout: self.builder.module.layouts.intern(kind(stride)), size, alignment, end: 0 })
    }

    pub(super) fn struct_shape(&mut self, members: &[Placement], packing: Packing) -> Outcome<Shape> {
        let (mut next, mut end, mut alignment) = (0, 0, packing.of_aggregate(1));
        let (mut layouts, mut extents) = (Vec::with_capacity(members.len()), Vec::new());
        let is_placed = members.iter().any(|member| member.offset.is_some());
        for member in members {
            let shape = self.shape(member.ty, packing, member.is_row_major, member.span)?;
            let offset = match member.offset {
                Some(offset) if is_aligned(offset, member.ty, shape) => offset,
                Some(_) => bail!(
                    member.span,
                    "the offset of `{}` must be a multiple of {}",
                    self.spell(member.ty),
                    shape.alignment
                ),
                None => u32::next_multiple_of(next, shape.alignment),
            };
            let offset =
                checked_size(u64::from(offset).next_multiple_of(member.align.unwrap_or(1).into()), member.span)?;
            next = checked_size(u64::from(offset) + u64::from(shape.size), member.span)?;
            (end, alignment) = (next.max(end), alignment.max(shape.alignment));
            layouts.push(MemberLayout { offset, layout: shape.layout });
            extents.extend(is_placed.then_some((offset, next, member.span)));
        }
        extents.order();
        if let Some(pair) = extents.windows(2).find(|pair| pair[0].1 > pair[1].0) {
            return Err(Failure::new(pair[1].2, "this member overlaps another").note(pair[0].2, "the other one"));
        }
        let size = if packing == Packing::Scalar { end } else { end.next_multiple_of(alignment) };
        let kind = LayoutKind::Struct { size: end.next_multiple_of(alignment), members: layouts.into() };
        Ok(Shape { layout: self.builder.module.layouts.intern(kind), size, alignment, end })
    }
}

/// Vulkan lets a vector with a stated offset lie wherever it does not straddle 16 bytes.
fn is_aligned(offset: u32, ty: Type, shape: Shape) -> bool {
    let is_relaxed = ty.is_vector() && offset.is_multiple_of(shape.size / ty.rows()) && offset % 16 + shape.size <= 16;
    is_relaxed || offset.is_multiple_of(shape.alignment)
}

fn checked_size(size: u64, span: Span) -> Outcome<u32> {
    if size >= 1 << 31 {
        bail!(span, "a buffer's type is limited to 2 GiB");
    }
    Ok(size as u32)
}
