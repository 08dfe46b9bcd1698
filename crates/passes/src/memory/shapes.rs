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
    /// Each member in a place of its own.
    Members(Box<[Placed]>),
}

/// Where a member lies in the stand-in for its struct.
#[derive(Clone, Copy, Debug)]
pub(super) struct Placed {
    pub position: u32,
    pub shape: ShapeId,
    /// Unless it is zero: over how many members of that shape its parts are spread.
    pub spread: u32,
}

#[derive(Clone, Debug)]
pub(super) struct Shape {
    pub ty: Type,
    pub layout: Layout,
    pub form: Form,
    /// Whether the stand-in is the type itself.
    pub is_plain: bool,
    pub size: u32,
    pub align: u32,
    /// Whether it is an aggregate that ends inside a register, where HLSL's compilers disagree on what follows.
    pub is_ragged: bool,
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
    /// The struct around each element, by the element, its own layout and the size inside.
    pub wrappers: HashMap<(Type, Layout, u32), Type>,
    known: HashMap<Request, Option<ShapeId>>,
}

pub(super) fn round_up(size: u32, align: u32) -> u32 {
    size.div_ceil(align).saturating_mul(align)
}

impl Packing {
    /// The alignment of an array or a struct whose parts have `align`.
    pub(super) fn of_aggregate(self, align: u32) -> u32 {
        if matches!(self, Self::Std140 | Self::ConstantBuffer) { align.max(16) } else { align }
    }

    /// The first offset from `end` on at which the target would put `shape`.
    pub(super) fn place(self, end: u32, shape: &Shape) -> u32 {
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
        let is_ragged = packing == Packing::ConstantBuffer && (stored.is_ragged || !stored.size.is_multiple_of(16));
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
    pub fn first_fit(
        &mut self,
        module: &mut Module,
        request: Request,
        fits: impl Fn(&Shape) -> bool,
    ) -> Option<ShapeId> {
        let mut attempt = |is_tight| self.of(module, Request { is_tight, ..request }).filter(|&id| fits(&self.all[id]));
        attempt(request.is_tight).or_else(|| attempt(true))
    }
}
