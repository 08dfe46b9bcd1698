//! Finds, for a type and its layout, a type that a target lays out the same way by its own rules.
//!
//! Where the rules agree, that is the type itself. Otherwise structs get gaps, elements get a struct around them to
//! stretch their stride, matrices and misaligned vectors become arrays, and row-major matrices are transposed.

use polyshade_base::{Arena, HashMap, HashSet, Span, handle};
use polyshade_ir::{Layout, LayoutKind, Length, Member, MemberLayout, Module, Scalar, Struct, Type, TypeKind};

/// A target's rules for laying out a type.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Packing {
    /// GLSL's `std140`.
    Std140,
    /// GLSL's `std430`, and WGSL's rules outside uniform buffers.
    Std430,
    /// WGSL's rules in uniform buffers, without `uniform_buffer_standard_layout`.
    WgslUniform,
    /// HLSL's rules in constant buffers.
    ConstantBuffer,
    /// Metal's rules. A vector whose layout is [`LayoutKind::Column`] is a packed one.
    Metal,
    /// Metal's rules, with every vector of three packed, since a store to another may write its padding.
    MetalPacked,
    /// None, as the host never sees the memory.
    Unseen,
}

/// Bytes of a struct that its declaration must fill, where its rules would not.
#[derive(Clone, Copy, Debug)]
pub struct Gap {
    /// The index of the member after it, or the number of members.
    pub before: usize,
    /// Its offset.
    pub start: u32,
    /// The offset after it.
    pub end: u32,
}

/// The layout and the gaps of each struct that was made for one layout.
pub type Gaps = HashMap<Type, (Layout, Vec<Gap>)>;

handle! {
    /// A [`Shape`].
    pub(super) struct ShapeId
}

/// How a value lies in its stand-in.
#[derive(Clone, Debug)]
pub(super) enum Form {
    /// It moves at once. A `bool` is converted.
    Whole,
    /// As an atomic.
    Atomic,
    /// Each component, column or element is an element, which may be the only member of a struct.
    Parts { element: ShapeId, is_wrapped: bool },
    /// As a struct of two members: all elements but the last, each in a struct, and then the last.
    Peeled { element: ShapeId, last: u32 },
    /// As the transposed matrix.
    Transposed(ShapeId),
    /// Each member has this index and this shape.
    Members(Box<[(u32, ShapeId)]>),
}

#[derive(Clone, Debug)]
pub(super) struct Shape {
    pub ty: Type,
    pub layout: Layout,
    pub form: Form,
    /// Whether the stand-in is the type itself.
    pub is_plain: bool,
    size: u32,
    align: u32,
    /// Whether it is an aggregate that ends inside a register, where HLSL's compilers disagree on what follows.
    is_ragged: bool,
}

#[derive(Clone, Copy, PartialEq, Eq, Hash)]
pub(super) struct Request {
    pub ty: Type,
    pub layout: Layout,
    pub packing: Packing,
    /// Whether atomic operations act somewhere inside.
    pub is_atomic: bool,
    /// Whether a struct must be a new one, which is never moved whole.
    pub is_block: bool,
    /// Whether to give up wide alignments, after the usual shape did not fit.
    pub is_tight: bool,
    /// The size that a struct must have as an element, or zero.
    pub stride: u32,
    /// The bytes that the source's struct has left for it, if it is the last member, or else zero.
    pub room: u32,
}

#[derive(Default)]
pub(super) struct Shapes {
    pub all: Arena<ShapeId, Shape>,
    pub gaps: Gaps,
    pub atomic_members: HashSet<(Type, usize)>,
    known: HashMap<Request, Option<ShapeId>>,
}

fn round_up(size: u32, align: u32) -> u32 {
    size.div_ceil(align).saturating_mul(align)
}

impl Packing {
    /// The alignment of an array or a struct whose parts have `align`.
    fn of_aggregate(self, align: u32) -> u32 {
        if matches!(self, Self::Std140 | Self::ConstantBuffer) { align.max(16) } else { align }
    }

    /// The first offset from `end` on at which the target would put `shape`.
    fn place(self, end: u32, shape: &Shape) -> u32 {
        let offset = round_up(end, shape.align);
        let straddles = self == Self::ConstantBuffer && offset % 16 + shape.size.min(16) > 16;
        if straddles { round_up(offset, 16) } else { offset }
    }
}

impl Shapes {
    /// The shape, or nothing if the target cannot declare such a layout.
    pub fn of(&mut self, module: &mut Module, request: Request) -> Option<ShapeId> {
        if request.ty.is_scalar() || request.ty.is_vector() {
            return self.numbers(module, request).map(|shape| self.all.push(shape));
        }
        if let Some(&known) = self.known.get(&request) {
            return known;
        }
        let shape = self.composite(module, request).map(|shape| self.all.push(shape));
        self.known.insert(request, shape);
        shape
    }

    fn composite(&mut self, module: &mut Module, request: Request) -> Option<Shape> {
        let Request { ty, layout, .. } = request;
        let whole =
            |size| Some(Shape { ty, layout, form: Form::Whole, is_plain: true, size, align: size, is_ragged: false });
        match (module.types.kind(ty), module.layouts.kind(layout)) {
            (TypeKind::Struct(_), _) => self.members(module, request),
            (TypeKind::Array(_, length), &LayoutKind::Array { stride, element }) => {
                self.parts(module, Request { layout: element, stride, ..request }, length)
            }
            (TypeKind::Array(_, length), _) => self.parts(module, Request { stride: 0, ..request }, length),
            (TypeKind::Matrix(scalar, columns, rows), &LayoutKind::Matrix { stride, row_major: true }) => {
                let layout = module.layouts.intern(LayoutKind::Matrix { stride, row_major: false });
                let inner = self.of(module, Request { ty: Type::matrix(scalar, rows, columns), layout, ..request })?;
                Some(Shape { form: Form::Transposed(inner), is_plain: false, ..self.all[inner].clone() })
            }
            (TypeKind::Matrix(..), &LayoutKind::Matrix { stride, .. }) => self.matrix(module, request, stride),
            (TypeKind::Atomic(scalar), _) => whole(scalar.bytes()),
            _ => whole(8),
        }
    }

    fn numbers(&mut self, module: &mut Module, request: Request) -> Option<Shape> {
        let Request { packing, is_tight, .. } = request;
        let holds_bool = request.ty.scalar()? == Scalar::Bool && packing != Packing::Unseen;
        let mut ty = if holds_bool { request.ty.with_scalar(Scalar::U32) } else { request.ty };
        let (scalar, rows) = (ty.scalar()?, ty.rows());
        let is_metal = matches!(packing, Packing::Metal | Packing::MetalPacked);
        if rows > 1 && (request.is_atomic || is_tight && packing == Packing::Std430) {
            let stride = if packing == Packing::Unseen { 0 } else { scalar.bytes() };
            return self.parts(module, Request { stride, ..request }, Length::Fixed(rows));
        }
        let (mut form, mut layout) = (Form::Whole, Layout::NONE);
        let (mut size, mut align) = (rows * scalar.bytes(), rows.next_power_of_two() * scalar.bytes());
        if request.is_atomic {
            (form, ty) = (Form::Atomic, module.types.intern(TypeKind::Atomic(scalar)));
        } else if rows > 1 && (is_metal && is_tight || rows == 3 && packing == Packing::MetalPacked) {
            (layout, align) = (module.layouts.intern(LayoutKind::Column { stride: scalar.bytes() }), scalar.bytes());
        } else if is_metal {
            size = align;
        } else if packing == Packing::ConstantBuffer {
            align = scalar.bytes();
        }
        Some(Shape {
            ty,
            layout,
            form,
            is_plain: ty == request.ty && layout == Layout::NONE,
            size,
            align,
            is_ragged: false,
        })
    }

    fn matrix(&mut self, module: &mut Module, request: Request, stride: u32) -> Option<Shape> {
        let Request { ty, layout, packing, .. } = request;
        let column = self.numbers(module, Request { ty: ty.column(), layout: Layout::NONE, ..request })?;
        let align = packing.of_aggregate(column.align);
        if column.is_plain && round_up(column.size, align) == stride && !request.is_tight {
            let is_ragged = packing == Packing::ConstantBuffer && column.size % 16 != 0;
            let size = stride.saturating_mul(ty.columns());
            return Some(Shape { ty, layout, form: Form::Whole, is_plain: true, size, align, is_ragged });
        }
        self.parts(module, Request { layout: Layout::NONE, stride, ..request }, Length::Fixed(ty.columns()))
    }

    /// An array of the parts of `whole.ty`, whose layout and stride `whole` gives.
    fn parts(&mut self, module: &mut Module, whole: Request, length: Length) -> Option<Shape> {
        let Request { packing, stride, .. } = whole;
        let request = Request { ty: module.types.part(whole.ty, 0)?, is_block: false, room: 0, ..whole };
        let natural_stride = |shape: &Shape| round_up(shape.size, packing.of_aggregate(shape.align));
        let fits = |shape: &Shape| {
            let is_aligned = stride % packing.of_aggregate(shape.align) == 0;
            let is_allowed = packing != Packing::WgslUniform || stride % 16 == 0;
            packing == Packing::Unseen || is_aligned && is_allowed && natural_stride(shape) <= stride
        };
        let element = self.first_fit(module, request, fits)?;
        let mut stored = self.all[element].clone();
        let is_ragged = packing == Packing::ConstantBuffer && (stored.is_ragged || stored.size % 16 != 0);
        let is_wrapped =
            packing != Packing::Unseen && (natural_stride(&stored) < stride || is_ragged && whole.is_tight);
        if is_wrapped {
            stored = self.wrap(module, element, stride, packing)?;
        }
        if let (Packing::WgslUniform, true, Length::Fixed(count @ 2..)) =
            (packing, is_wrapped && (request.ty.is_scalar() || request.ty.is_vector()), length)
            && (1..stride.saturating_mul(count)).contains(&whole.room)
            && matches!(self.all[element].form, Form::Whole)
        {
            return Some(self.peel(module, element, &stored, count - 1));
        }
        let is_plain = stored.is_plain && !whole.ty.is_numeric();
        let layout = LayoutKind::Array { stride, element: stored.layout };
        Some(Shape {
            ty: if is_plain { whole.ty } else { module.types.intern(TypeKind::Array(stored.ty, length)) },
            layout: if packing == Packing::Unseen { Layout::NONE } else { module.layouts.intern(layout) },
            form: if is_plain { Form::Whole } else { Form::Parts { element, is_wrapped } },
            is_plain,
            size: stride.saturating_mul(if let Length::Fixed(count) = length { count } else { 1 }),
            align: packing.of_aggregate(stored.align),
            is_ragged: is_ragged && !is_wrapped,
        })
    }

    /// An array without the padding of its `last` element. WebGPU refuses a buffer that is shorter than its type, and
    /// Direct3D's layout ends with the last number.
    fn peel(&mut self, module: &mut Module, element: ShapeId, wrapped: &Shape, last: u32) -> Shape {
        let (bare, offset) = (&self.all[element], wrapped.size * last);
        let leading = module.layouts.intern(LayoutKind::Array { stride: wrapped.size, element: wrapped.layout });
        let places = [MemberLayout { offset: 0, layout: leading }, MemberLayout { offset, layout: bare.layout }];
        let members = [("leading", module.types.array(wrapped.ty, last)), ("last", bare.ty)];
        let members = members.map(|(name, ty)| Member::new(module.names.intern(name), ty)).into();
        let ty = module.types.add_struct(Struct {
            name: module.names.intern("Elements"),
            members,
            is_block: false,
            span: Span::NONE,
        });
        let size = round_up(offset + bare.size, bare.align);
        let layout = module.layouts.intern(LayoutKind::Struct { size, members: places.into() });
        Shape {
            ty,
            layout,
            form: Form::Peeled { element, last },
            is_plain: false,
            size,
            align: bare.align,
            is_ragged: false,
        }
    }

    /// The usual shape if it `fits`, or else the tight one if that does.
    fn first_fit(&mut self, module: &mut Module, request: Request, fits: impl Fn(&Shape) -> bool) -> Option<ShapeId> {
        let mut attempt = |is_tight| self.of(module, Request { is_tight, ..request }).filter(|&id| fits(&self.all[id]));
        attempt(request.is_tight).or_else(|| attempt(true))
    }

    /// A struct of at least `size` bytes around `inner`.
    pub fn wrap(&mut self, module: &mut Module, inner: ShapeId, size: u32, packing: Packing) -> Option<Shape> {
        let shape = self.all[inner].clone();
        let gaps = Vec::from_iter((shape.size < size).then_some(Gap { before: 1, start: shape.size, end: size }));
        if shape.is_ragged && !gaps.is_empty() {
            return None;
        }
        let (name, member) = (module.names.intern("Element"), Member::new(module.names.intern("value"), shape.ty));
        let ty = module.types.add_struct(Struct { name, members: vec![member], is_block: false, span: Span::NONE });
        let (size, members) = (size.max(shape.size), [MemberLayout { offset: 0, layout: shape.layout }].into());
        let layout = module.layouts.intern(LayoutKind::Struct { size, members });
        self.gaps.insert(ty, (layout, gaps));
        let (form, align) = (Form::Members([(0, inner)].into()), packing.of_aggregate(shape.align));
        Some(Shape { ty, layout, form, is_plain: false, size, align, is_ragged: shape.is_ragged })
    }

    fn members(&mut self, module: &mut Module, request: Request) -> Option<Shape> {
        let Request { ty, packing, stride, .. } = request;
        let count = module.types.members(ty).len();
        let places = match module.layouts.kind(request.layout) {
            LayoutKind::Struct { members, .. } => members.to_vec(),
            _ => vec![MemberLayout { offset: 0, layout: Layout::NONE }; count],
        };
        let mut order: Vec<_> = (0..count).collect();
        order.sort_by_key(|&index| places[index].offset);
        let (mut chosen, mut gaps) = (Vec::with_capacity(count), Vec::new());
        let (mut end, mut align, mut is_ragged) = (if count == 0 { 4 } else { 0 }, 1, false);
        for (position, &index) in order.iter().enumerate() {
            let MemberLayout { offset, layout } = places[index];
            let is_atomic = request.is_atomic && self.atomic_members.contains(&(ty, index));
            let part = module.types.members(ty)[index].ty;
            let next = order.get(position + 1).map(|&next| (places[next].offset, module.types.members(ty)[next].ty));
            let slot = Slot { packing, offset, next, stride, is_struct: module.types.as_struct(part).is_some() };
            let room = if next.is_none() && stride == 0 {
                super::size_of(module, ty, request.layout).saturating_sub(offset)
            } else {
                0
            };
            let room = if packing == Packing::WgslUniform && module.types.as_struct(part).is_none() { room } else { 0 };
            let part = Request { ty: part, layout, is_atomic, is_block: false, stride: 0, room, ..request };
            let id = self.first_fit(module, part, |shape| slot.fits(shape))?;
            let shape = &self.all[id];
            if packing != Packing::Unseen && packing.place(end, shape) != offset {
                gaps.push(Gap { before: position, start: end, end: offset });
            }
            (end, align, is_ragged) = (offset.saturating_add(shape.size), align.max(shape.align), shape.is_ragged);
            chosen.push(id);
        }
        let align = packing.of_aggregate(if count == 0 { 4 } else { align });
        let size = round_up(end, align).max(stride);
        let fills_register = packing == Packing::ConstantBuffer && request.is_tight && end < size;
        if size > round_up(end, align) || fills_register {
            gaps.push(Gap { before: count, start: end, end: size });
            end = Some(size).filter(|_| !is_ragged)?;
        }
        let is_ragged = packing == Packing::ConstantBuffer && (is_ragged || end % 16 != 0);
        let is_plain = gaps.is_empty() && order.is_sorted() && chosen.iter().all(|&id| self.all[id].is_plain);
        let plain = Shape { ty, layout: request.layout, form: Form::Whole, is_plain: true, size, align, is_ragged };
        if is_plain && !request.is_block {
            return Some(plain);
        }
        let mut fork = module.types.as_struct(ty)?.clone();
        let (mut members, mut layouts) = (vec![(0, chosen.first().copied()); count], Vec::new());
        for (position, (&index, &id)) in order.iter().zip(&chosen).enumerate() {
            fork.members[position] = Member { ty: self.all[id].ty, ..module.types.members(ty)[index].clone() };
            layouts.push(MemberLayout { offset: places[index].offset, layout: self.all[id].layout });
            members[index] = (position as u32, Some(id));
        }
        let (ty, layout) = (module.types.add_struct(fork), LayoutKind::Struct { size, members: layouts.into() });
        let layout = if packing == Packing::Unseen { Layout::NONE } else { module.layouts.intern(layout) };
        self.gaps.insert(ty, (layout, gaps));
        let form = Form::Members(members.into_iter().filter_map(|(position, id)| Some((position, id?))).collect());
        Some(Shape { ty, layout, form, is_plain: false, ..plain })
    }
}

/// The room for one member.
struct Slot {
    packing: Packing,
    offset: u32,
    /// The offset and the type of the next member.
    next: Option<(u32, Type)>,
    /// The size that the struct must have, or zero.
    stride: u32,
    is_struct: bool,
}

impl Slot {
    fn fits(&self, shape: &Shape) -> bool {
        let Self { packing, offset, next, stride, .. } = *self;
        let limit = next.map_or(if stride == 0 { u32::MAX } else { stride }, |(offset, _)| offset);
        let end = offset.saturating_add(shape.size);
        let is_allowed = match (packing, next) {
            (Packing::Unseen, _) => return true,
            (Packing::WgslUniform, _) if !shape.ty.is_numeric() => {
                offset % 16 == 0 && (!self.is_struct || next.is_none() || round_up(end, 16) <= limit)
            }
            (Packing::ConstantBuffer, Some((_, next))) if shape.is_ragged => {
                let is_small = next.scalar().is_some_and(|it| !next.is_matrix() && it.bytes() * next.rows() < 16);
                end == limit && !is_small
            }
            _ => true,
        };
        is_allowed && packing.place(offset, shape) == offset && end <= limit && stride % shape.align == 0
    }
}
