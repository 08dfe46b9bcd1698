//! Where the parts of a value lie in a buffer, by DXC's rules.

use polyshade_base::{HashMap, Order, Span};
use polyshade_cfamily::{Failure, Outcome, bail};
use polyshade_ir::{Decoration, Layout, LayoutKind, MemberLayout};

use super::Lowerer;
use crate::BufferLayout;
use crate::syntax::{Attr, AttributeKind};
use crate::types::{Field, Instance, Kind, Object, Ty};

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub struct Rules {
    /// Whether everything is aligned as its scalars are.
    is_scalar: bool,
    /// Whether arrays, structs and matrices are aligned to 16 bytes.
    is_constant: bool,
    /// Whether a vector needs only its scalar's alignment, unless it would straddle 16 bytes.
    is_relaxed: bool,
    /// Whether the next member may use the padding at the end of an array, a struct or a matrix, as in Direct3D.
    shares_padding: bool,
}

impl Rules {
    /// No padding but what scalars need: what `sizeof` and byte address buffers use.
    pub const SCALAR: Self = Self { is_scalar: true, is_constant: false, is_relaxed: false, shares_padding: false };

    pub fn storage(layout: BufferLayout) -> Self {
        let is_scalar = matches!(layout, BufferLayout::Direct3D | BufferLayout::Scalar);
        Self { is_scalar, is_relaxed: layout == BufferLayout::Relaxed, ..Self::SCALAR }
    }

    /// Whether `ty` is a matrix of one row or column whose scalars each start a register.
    pub fn scatters(self, ty: Ty, is_row_major: bool) -> bool {
        self.shares_padding
            && ty.is_matrix()
            && !ty.has_rows()
            && (if is_row_major { ty.rows() } else { ty.columns() }) > 1
    }

    pub fn constant(layout: BufferLayout) -> Self {
        match layout {
            BufferLayout::Scalar => Self::SCALAR,
            BufferLayout::Direct3D => {
                Self { is_scalar: false, is_constant: true, is_relaxed: true, shares_padding: true }
            }
            _ => Self { is_constant: true, ..Self::storage(layout) },
        }
    }
}

/// A type in a buffer.
#[derive(Clone, Copy, Debug)]
pub struct Shape {
    pub layout: Layout,
    pub size: u32,
    pub alignment: u32,
    /// A bit for each offset, modulo 16, at which a vector in it would straddle 16 bytes, which Vulkan forbids.
    straddles: u16,
}

impl Shape {
    /// `straddles` for something in which this lies at `offset`.
    fn straddles_at(self, offset: u32) -> u16 {
        self.straddles.rotate_right(offset % 16)
    }
}

pub type Layouts = HashMap<(Ty, Rules), Shape>;

impl Lowerer<'_> {
    pub(super) fn shape(&mut self, ty: Ty, rules: Rules, is_row_major: bool) -> Outcome<Shape> {
        let plain = |size, alignment| Ok(Shape { layout: Layout::NONE, size, alignment, straddles: 0 });
        match (self.types.kind(ty), self.types.array(ty)) {
            (_, Some((element, length))) => {
                let element = self.shape(element, rules, is_row_major)?;
                self.array_shape(element, length, rules)
            }
            (Kind::Numeric, _) if ty.has_rows() => {
                // A matrix of anything other than floats is an array of rows, whatever its majorness.
                let by_rows = is_row_major || !ty.base().is_float();
                let (count, size) = if by_rows { (ty.rows(), ty.columns()) } else { (ty.columns(), ty.rows()) };
                let vector = self.shape(Ty::vector(ty.base(), size), rules, false)?;
                let mut shape = self.array_shape(vector, count, rules)?;
                if ty.base().is_float() {
                    let stride = stride(vector, rules);
                    shape.layout =
                        self.builder.module.layouts.intern(LayoutKind::Matrix { stride, row_major: !by_rows });
                }
                Ok(shape)
            }
            _ if rules.scatters(ty, is_row_major) => {
                let failure = Failure::new(
                    self.builder.span,
                    format!("in Direct3D's layout, `{}` cannot be inside a struct in a constant buffer", self.show(ty)),
                );
                Err(failure.help("a vector can, or the matrix with the other majorness"))
            }
            (Kind::Numeric | Kind::Enum(..), _) => {
                let ty = self.types.decayed(ty);
                let bytes = ty.base().scalar().bytes();
                let (size, alignment) =
                    (bytes * ty.lanes(), if rules.is_scalar { bytes } else { bytes * ty.lanes().next_power_of_two() });
                let straddles = if rules.is_relaxed { (!0u32 << 17u32.saturating_sub(size).max(1)) as u16 } else { 0 };
                Ok(Shape { layout: Layout::NONE, size, alignment, straddles })
            }
            (Kind::Struct(record), _) => {
                if let Some(&known) = self.layouts.get(&(ty, rules)) {
                    return Ok(known);
                }
                self.complete(ty, self.builder.span)?;
                let shape = self.struct_shape(&self.types.records[record].fields.clone(), rules)?;
                self.layouts.insert((ty, rules), shape);
                Ok(shape)
            }
            (Kind::Spirv(_, size @ 1.., alignment @ 1..), _) => plain(size, alignment),
            (Kind::Object(Instance { object: Object::Pointer, .. }), _) => plain(8, 8),
            _ => bail!(self.builder.span, "`{}` cannot be in a buffer", self.show(ty)),
        }
    }

    pub(super) fn array_shape(&mut self, element: Shape, length: u32, rules: Rules) -> Outcome<Shape> {
        let straddles = |stride: u32| {
            (0..if length == 0 { 16 } else { length.min(16) })
                .fold(0, |all, index| all | element.straddles_at(stride % 16 * index))
        };
        // DXC lets later elements straddle, and then refuses its own output.
        let stride = Some(stride(element, rules))
            .filter(|&stride| straddles(stride) & 1 == 0)
            .unwrap_or(element.size.max(1).next_multiple_of(16));
        let last = if rules.shares_padding { element.size } else { stride };
        let size = self.checked_size(u64::from(stride) * u64::from(length.max(1) - 1) + u64::from(last))?;
        let layout = self.builder.module.layouts.intern(LayoutKind::Array { stride, element: element.layout });
        Ok(Shape {
            layout,
            size,
            alignment: aggregate_alignment(element.alignment, rules),
            straddles: straddles(stride),
        })
    }

    fn checked_size(&self, size: u64) -> Outcome<u32> {
        i32::try_from(size)
            .map(i32::cast_unsigned)
            .map_err(|_| Failure::new(self.builder.span, "this buffer is larger than the limit of 2 GiB"))
    }

    pub(super) fn struct_shape(&mut self, fields: &[Field], rules: Rules) -> Outcome<Shape> {
        let mut members = Vec::<MemberLayout>::with_capacity(fields.len());
        // What `register(c0)` places comes first, and the other globals follow the last of it.
        let mut placed = Vec::new();
        for field in fields {
            if let Some((offset, span, is_register)) = self.stated_offset(field)? {
                let size = self.shape(field.ty, rules, field.modifiers.is_row_major())?.size;
                placed.push((
                    offset,
                    self.checked_size(u64::from(offset) + u64::from(size))?,
                    span,
                    is_register,
                    field.member,
                ));
            }
        }
        let mut next = placed.iter().filter(|it| it.3).map(|it| it.1).max().unwrap_or(0);
        let (mut alignment, mut end, mut straddles, mut stated) = (1, 0, 0, placed.iter().peekable());
        for field in fields {
            if (field.member as usize) < members.len() {
                continue;
            }
            let shape = self.shape(field.ty, rules, field.modifiers.is_row_major())?;
            let place = stated.next_if(|it| it.4 == field.member);
            let offset = place.map_or_else(|| next_offset(next, field.ty, shape, rules), |it| it.0);
            let after = self.checked_size(u64::from(offset) + u64::from(shape.size))?;
            if place.is_none_or(|it| !it.3) {
                next = after;
            }
            (alignment, end) = (alignment.max(shape.alignment), end.max(after));
            straddles |= shape.straddles_at(offset);
            members.push(MemberLayout { offset, layout: shape.layout });
        }
        placed.order_by_key(|it| it.0);
        if let Some(pair) = placed.windows(2).find(|pair| pair[0].1 > pair[1].0) {
            return Err(Failure::new(pair[1].2, "this offset overlaps another member")
                .note(pair[0].2, "that one is placed here"));
        }
        let alignment = aggregate_alignment(alignment, rules);
        let size = if rules.shares_padding { end } else { end.next_multiple_of(alignment) };
        let layout = self.builder.module.layouts.intern(LayoutKind::Struct { size, members: members.into() });
        Ok(Shape { layout, size, alignment, straddles })
    }

    /// The offset that the source gives `field`, where it does so, and whether by a register.
    fn stated_offset(&mut self, field: &Field) -> Outcome<Option<(u32, Span, bool)>> {
        let Some(decl) = field.decl.filter(|&decl| !self.syntax[decl].attributes.is_empty()) else { return Ok(None) };
        if let Some(attribute) = self.syntax.attribute(decl, Attr::Offset) {
            let offset = self.within(super::ScopeId::global(), u32::MAX, |this| this.attribute_number(attribute, 0))?;
            return Ok(Some((offset, attribute.span, false)));
        }
        let decorations = self.within(super::ScopeId::global(), u32::MAX, |this| this.decorations(decl))?;
        if let Some((_, operands)) = decorations.iter().find(|decoration| decoration.0 == Decoration::Offset) {
            return Ok(operands.first().map(|&offset| (offset, self.syntax[decl].span, false)));
        }
        Ok(self.syntax.attributes_of(decl).iter().find_map(|attribute| match attribute.kind {
            AttributeKind::PackOffset(offset) => Some((offset, attribute.span, false)),
            AttributeKind::Register(Some(('c', number)), _) => Some((number.saturating_mul(16), attribute.span, true)),
            _ => None,
        }))
    }
}

fn aggregate_alignment(alignment: u32, rules: Rules) -> u32 {
    match rules {
        Rules { shares_padding: true, .. } => 16,
        Rules { is_constant: true, .. } => alignment.max(16),
        _ => alignment,
    }
}

fn stride(element: Shape, rules: Rules) -> u32 {
    element.size.max(1).next_multiple_of(aggregate_alignment(element.alignment, rules))
}

/// The first offset from `next` on at which a member of `ty` can lie.
fn next_offset(next: u32, ty: Ty, shape: Shape, rules: Rules) -> u32 {
    let bytes = ty.base().scalar().bytes();
    let is_packed = rules.is_relaxed && ty.is_numeric() && !ty.has_rows() && (bytes <= 4 || rules.shares_padding);
    let offset = next.next_multiple_of(if is_packed { bytes } else { shape.alignment });
    if shape.straddles_at(offset) & 1 != 0 { offset.next_multiple_of(16) } else { offset }
}
