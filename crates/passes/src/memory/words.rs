//! Turns buffers into untyped memory, and accesses to them into accesses at byte offsets.
//!
//! This serves buffer views, which no target has, and any layout that a target cannot declare. A storage buffer or
//! workgroup variable becomes an array of `u32`. A uniform buffer becomes an array of `vec4<u32>`, which has a stride
//! that every target allows there.

use polyshade_base::{Arena, Diagnostic};
use polyshade_ir::{
    Builder, Flags, GlobalId, Layout, LayoutKind, Length, Module, Op, Pointer, Scalar, Scope, Source, Space,
    Synchronization, Type, TypeKind, Value,
};

use super::{Memory, Relocation, part_stride, relocate, safe_access, size_of};
use crate::Program;

const QUAD: Type = Type::vector(Scalar::U32, 4);

/// What a buffer becomes.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Form {
    /// An array of words, or of four words.
    Words,
    /// `Bytes`, of which each `View` is one scalar or vector: HLSL's byte-address buffer.
    Bytes,
}

#[derive(Clone, Copy)]
struct Place {
    form: Form,
    /// The pointer to the buffer in its new form.
    buffer: Value,
    /// The part of the offset that is known only at run time, or `NONE`, and a power of two that divides it.
    dynamic: (Value, u32),
    offset: u32,
    ty: Type,
    layout: Layout,
    /// The offset at which a runtime-sized array ends, or `NONE` for the end of the buffer.
    end: Value,
}

struct Untyped {
    roots: Arena<GlobalId, Option<Place>>,
    /// Whether a bitcast has changed the number of components.
    has_resized: bool,
}

/// Turns every `Bytes` variable into words, which leaves no `View`.
pub fn lower_views(program: &mut Program) -> Result<(), Diagnostic> {
    lower(program, |module, global| holds_bytes(module, global).then_some(Form::Words))
}

/// Whether `global` is `Bytes`, or an array of such buffers.
pub fn holds_bytes(module: &Module, global: GlobalId) -> bool {
    matches!(module.types.kind(module.types.innermost(module.pointer_of(global).pointee)), TypeKind::Bytes(_))
}

/// Gives each global the form that `form_of` says, if any. Indices must have been clamped already.
pub fn lower(program: &mut Program, form_of: impl Fn(&Module, GlobalId) -> Option<Form>) -> Result<(), Diagnostic> {
    let module = &mut *program.module;
    if module.globals.handles().all(|global| form_of(module, global).is_none()) {
        return Ok(());
    }
    let mut roots = Arena::default();
    for global in module.globals.handles() {
        roots.push(form_of(module, global).map(|form| retype(module, global, form)).transpose()?);
    }
    let mut untyped = Untyped { roots, has_resized: false };
    relocate(program, &mut untyped)?;
    program.has_leftovers |= untyped.has_resized;
    program.checkpoint("lower buffers to words");
    Ok(())
}

fn retype(module: &mut Module, global: GlobalId, form: Form) -> Result<Place, Diagnostic> {
    let old = module.pointer_of(global);
    let (content, buffers) = match module.types.kind(old.pointee) {
        TypeKind::BufferArray(content, length) => (content, Some(length)),
        _ => (old.pointee, None),
    };
    let (unit, stride) =
        if matches!(old.space, Space::Uniform | Space::Immediate) { (QUAD, 16) } else { (Type::U32, 4) };
    let size = size_of(module, content, old.layout);
    let length = match tail_length(module, content) {
        Some(Length::Runtime) => Length::Runtime,
        Some(Length::Deferred(_)) => {
            let message = "the size of this buffer depends on a specialization constant; set it with `--override`";
            return Err(Diagnostic::error(module.globals[global].span, message));
        }
        _ => Length::Fixed(size.div_ceil(stride).max(1)),
    };
    let (mut pointee, mut layout) = (module.types.intern(TypeKind::Bytes(Length::Runtime)), Layout::NONE);
    if form == Form::Words {
        pointee = module.types.intern(TypeKind::Array(unit, length));
        if old.space.is_host_visible() {
            layout = module.layouts.intern(LayoutKind::Array { stride, element: Layout::NONE });
        }
    }
    if module.globals[global].initializer.is_some() {
        module.globals[global].initializer = module.constants.zero(pointee).into();
    }
    if let Some(length) = buffers {
        pointee = module.types.intern(TypeKind::BufferArray(pointee, length));
    }
    module.globals[global].ty = module.types.pointer(Pointer { pointee, layout, ..old });
    let (buffer, dynamic) = (global.into(), (Value::NONE, 16));
    Ok(Place { form, buffer, dynamic, offset: 0, ty: old.pointee, layout: old.layout, end: Value::NONE })
}

/// The length of the array or bytes at the very end of `ty`.
fn tail_length(module: &Module, mut ty: Type) -> Option<Length> {
    while let Some(last) = module.types.members(ty).last() {
        ty = last.ty;
    }
    match module.types.kind(ty) {
        TypeKind::Array(_, length) | TypeKind::Bytes(length) => Some(length),
        _ => None,
    }
}

/// `value op number` on `u32`, left out where it changes nothing.
fn with_number(builder: &mut Builder, op: Op, value: Value, number: u32) -> Value {
    let is_neutral = number == u32::from(matches!(op, Op::Mul | Op::Div));
    let number = builder.u32(number);
    if is_neutral { value } else { builder.op(op, &[value, number]) }
}

impl Place {
    /// The place `count * stride` bytes further on.
    fn advanced(self, builder: &mut Builder, count: Value, stride: u32) -> Self {
        if let Some(count) = builder.module.integer(count) {
            return Self { offset: self.offset.wrapping_add((count as u32).wrapping_mul(stride)), ..self };
        }
        let count = builder.convert(count, Scalar::U32);
        let mut sum = with_number(builder, Op::Mul, count, stride);
        if self.dynamic.0.is_some() {
            sum = builder.op(Op::Add, &[self.dynamic.0, sum]);
        }
        Self { dynamic: (sum, self.dynamic.1.min(1 << stride.trailing_zeros().min(4))), ..self }
    }

    /// The offset, in units of so many bytes.
    fn index(self, builder: &mut Builder, unit: u32) -> Value {
        let (dynamic, alignment) = self.dynamic;
        if !dynamic.is_some() {
            builder.u32(self.offset / unit)
        } else if alignment >= unit {
            let units = with_number(builder, Op::Div, dynamic, unit);
            with_number(builder, Op::Add, units, self.offset / unit)
        } else {
            let bytes = with_number(builder, Op::Add, dynamic, self.offset);
            with_number(builder, Op::Div, bytes, unit)
        }
    }

    /// Which of the pieces of `size` bytes in a `unit` this is.
    fn position(self, builder: &mut Builder, size: u32, unit: u32) -> Value {
        if self.dynamic.1 >= unit {
            return builder.u32(self.offset % unit / size);
        }
        let pieces = self.index(builder, size);
        with_number(builder, Op::And, pieces, unit / size - 1)
    }

    fn has_quads(self, builder: &Builder) -> bool {
        builder.module.types.part(builder.pointer_of(self.buffer).pointee, 0) == Some(QUAD)
    }

    fn quad(self, builder: &mut Builder) -> Value {
        let index = self.index(builder, 16);
        safe_access(builder, self.buffer, index)
    }

    /// The pointer to the word in which the place starts.
    fn word(self, builder: &mut Builder) -> Value {
        let (base, index) = match self.has_quads(builder) {
            true => (self.quad(builder), self.position(builder, 4, 16)),
            false => (self.buffer, self.index(builder, 4)),
        };
        safe_access(builder, base, index)
    }

    /// The place as a view of type `ty`.
    fn view(self, builder: &mut Builder, ty: Type) -> Value {
        let pointer = Pointer { pointee: ty, layout: Layout::NONE, ..builder.pointer_of(self.buffer) };
        let (pointer, offset) = (builder.module.types.pointer(pointer), self.index(builder, 1));
        let view = builder.emit(Op::View, pointer, &[self.buffer, offset]);
        builder.flag(view, Flags::SAFE)
    }

    fn next_word(self) -> Self {
        Self { offset: self.offset.wrapping_add(4), ..self }
    }

    /// Whether this is a scalar, or a vector whose components lie together.
    fn is_packed(self) -> bool {
        self.layout == Layout::NONE && (self.ty.is_scalar() || self.ty.is_vector())
    }

    fn load_scalar(self, builder: &mut Builder, bytes: u32) -> Value {
        let word = self.word(builder);
        let mut bits = builder.load(word);
        if bytes == 8 {
            let high = self.next_word().word(builder);
            let high = builder.load(high);
            bits = builder.emit(Op::Construct, Type::vector(Scalar::U32, 2), &[bits, high]);
        } else if let Some(scalar) = self.ty.scalar().filter(|_| bytes < 4) {
            let pieces = builder.bitcast(bits, Type::vector(scalar, 4 / bytes));
            let position = self.position(builder, bytes, 4);
            return match builder.module.integer(position) {
                Some(position) => builder.extract(pieces, position as u32),
                None => builder.emit(Op::Index, self.ty, &[pieces, position]),
            };
        }
        builder.bitcast(bits, self.ty)
    }

    fn store_scalar(self, builder: &mut Builder, value: Value, bytes: u32) {
        let word = self.word(builder);
        if bytes == 4 {
            let bits = builder.bitcast(value, Type::U32);
            return builder.store(word, bits);
        }
        if bytes == 8 {
            let bits = builder.bitcast(value, Type::vector(Scalar::U32, 2));
            for (half, word) in [(0, word), (1, self.next_word().word(builder))] {
                let half = builder.extract(bits, half);
                builder.store(word, half);
            }
            return;
        }
        // Another invocation may be storing the rest of the word.
        let everywhere = builder.splat(value, 4 / bytes);
        let everywhere = builder.bitcast(everywhere, Type::U32);
        let position = self.position(builder, bytes, 4);
        let ones = (1 << (8 * bytes)) - 1;
        let (field, rest) = if let Some(position) = builder.module.integer(position) {
            let field = ones << (8 * bytes * position as u32);
            (builder.u32(field), builder.u32(!field))
        } else {
            let (ones, shift) = (builder.u32(ones), with_number(builder, Op::Mul, position, 8 * bytes));
            let field = builder.op(Op::ShiftLeft, &[ones, shift]);
            (field, builder.op(Op::Not, &[field]))
        };
        let bits = builder.op(Op::And, &[everywhere, field]);
        let scope = if builder.pointer_of(word).space == Space::Workgroup { Scope::Workgroup } else { Scope::Device };
        let relaxed = Synchronization::relaxed(scope).to_operand();
        builder.emit(Op::AtomicAnd, Type::U32, &[word, relaxed, rest]);
        builder.emit(Op::AtomicOr, Type::U32, &[word, relaxed, bits]);
    }

    fn length(self, builder: &mut Builder) -> Value {
        let stride = match builder.kind(self.ty) {
            TypeKind::BufferArray(..) => return builder.emit(Op::ArrayLength, Type::U32, &[self.buffer]),
            TypeKind::Bytes(_) => 1,
            _ => part_stride(builder.module, self.ty, self.layout),
        };
        let end = self.end.present().unwrap_or_else(|| {
            let content = builder.pointer_of(self.buffer);
            let unit = part_stride(builder.module, content.pointee, content.layout);
            let units = match builder.module.types.part_count(content.pointee) {
                Some(count) => builder.u32(count),
                None => builder.emit(Op::ArrayLength, Type::U32, &[self.buffer]),
            };
            with_number(builder, Op::Mul, units, if self.form == Form::Bytes { 1 } else { unit.max(4) })
        });
        let start = self.index(builder, 1);
        let bytes = if builder.module.integer(start) == Some(0) { end } else { builder.op(Op::Sub, &[end, start]) };
        with_number(builder, Op::Div, bytes, stride)
    }

    fn atomic(self, builder: &mut Builder, source: Source) -> Option<Value> {
        let scalar = match builder.kind(self.ty) {
            TypeKind::Atomic(scalar) | TypeKind::Scalar(scalar) => scalar,
            _ => return None,
        };
        let mut operands = source.operands.to_vec();
        if self.form == Form::Bytes {
            operands[0] = self.view(builder, Type::of(scalar));
            return Some(builder.emit(source.op, source.ty, &operands));
        }
        if scalar.bytes() != 4 {
            return None;
        }
        operands[0] = self.word(builder);
        let old = match source.op {
            Op::AtomicMin if scalar != Scalar::U32 => update_word(builder, &operands, Op::Min),
            Op::AtomicMax if scalar != Scalar::U32 => update_word(builder, &operands, Op::Max),
            Op::AtomicAdd if scalar.is_float() => update_word(builder, &operands, Op::Add),
            op => {
                operands[2..].iter_mut().for_each(|operand| *operand = builder.bitcast(*operand, Type::U32));
                builder.emit(op, if op == Op::AtomicStore { Type::VOID } else { Type::U32 }, &operands)
            }
        };
        Some(if source.op == Op::AtomicStore { old } else { builder.bitcast(old, source.ty) })
    }
}

/// Does an atomic `op` that words lack, by exchanging until nobody came between. Returns the old bits.
fn update_word(builder: &mut Builder, atomic: &[Value], op: Op) -> Value {
    let (word, synchronization, operand) = (atomic[0], atomic[1], atomic[2]);
    let guess = builder.u32(0);
    let seen = builder.variable(Type::U32, guess);
    let region = builder.statement(Op::Loop, &[]);
    let expected = builder.load(seen);
    let current = builder.bitcast(expected, builder.type_of(operand));
    let wanted = builder.op(op, &[current, operand]);
    let wanted = builder.bitcast(wanted, Type::U32);
    let found = builder.emit(Op::AtomicCompareExchange, Type::U32, &[word, synchronization, wanted, expected]);
    let is_done = builder.op(Op::Equal, &[found, expected]);
    builder.statement(Op::If, &[is_done]);
    builder.statement(Op::Break, &[region]);
    builder.statement(Op::End, &[]);
    builder.store(seen, found);
    builder.statement(Op::End, &[]);
    builder.load(seen)
}

impl Memory for Untyped {
    type Place = Place;

    fn part(&mut self, builder: &mut Builder, place: Place, index: Value) -> Place {
        let position = builder.module.integer(index).unwrap_or(0) as usize;
        let ty = builder.module.types.part(place.ty, position).expect("the type has that part");
        if let TypeKind::BufferArray(..) = builder.kind(place.ty) {
            return Place { buffer: safe_access(builder, place.buffer, index), ty, ..place };
        }
        let moved = match builder.module.layouts.kind(place.layout) {
            LayoutKind::Struct { members, .. } => {
                Place { offset: place.offset.wrapping_add(members[position].offset), ..place }
            }
            _ => place.advanced(builder, index, part_stride(builder.module, place.ty, place.layout)),
        };
        Place { ty, layout: builder.module.layouts.part(place.layout, position), ..moved }
    }

    fn load(&mut self, builder: &mut Builder, place: Place) -> Option<Value> {
        if builder.module.types.as_pointer(place.ty).is_some() {
            let address = self.load(builder, Place { ty: Type::of(Scalar::U64), ..place })?;
            return Some(builder.bitcast(address, place.ty));
        }
        let scalar = place.ty.scalar().filter(|_| place.is_packed())?;
        if scalar == Scalar::Bool {
            let bits = self.load(builder, Place { ty: place.ty.with_scalar(Scalar::U32), ..place })?;
            return Some(builder.convert(bits, Scalar::Bool));
        }
        if place.form == Form::Bytes {
            let view = place.view(builder, place.ty);
            return Some(builder.load(view));
        }
        let (first, rows) = (place.offset % 16 / 4, place.ty.rows());
        if rows > 1 && scalar.bytes() == 4 && place.dynamic.1 == 16 && first + rows <= 4 && place.has_quads(builder) {
            let quad = place.quad(builder);
            let quad = builder.load(quad);
            let bits =
                if rows == 4 { quad } else { builder.swizzle(quad, &[first, first + 1, first + 2][..rows as usize]) };
            return Some(builder.bitcast(bits, place.ty));
        }
        self.has_resized |= scalar.bytes() != 4;
        (rows == 1).then(|| place.load_scalar(builder, scalar.bytes()))
    }

    fn store(&mut self, builder: &mut Builder, place: Place, value: Value) -> bool {
        if builder.module.types.as_pointer(place.ty).is_some() {
            let address = builder.bitcast(value, Type::of(Scalar::U64));
            return self.store(builder, Place { ty: Type::of(Scalar::U64), ..place }, address);
        }
        let Some(scalar) = place.ty.scalar().filter(|_| place.is_packed()) else { return false };
        if scalar == Scalar::Bool {
            let bits = builder.convert(value, Scalar::U32);
            return self.store(builder, Place { ty: place.ty.with_scalar(Scalar::U32), ..place }, bits);
        }
        self.has_resized |= scalar.bytes() != 4;
        match place.form {
            Form::Bytes => {
                let view = place.view(builder, place.ty);
                builder.store(view, value);
            }
            Form::Words if place.ty.is_scalar() => place.store_scalar(builder, value, scalar.bytes()),
            Form::Words => return false,
        }
        true
    }
}

impl Relocation for Untyped {
    fn root(&self, global: GlobalId) -> Option<Place> {
        self.roots[global]
    }

    fn view(&mut self, builder: &mut Builder, place: Place, view: Source) -> Option<Place> {
        let pointer = builder.module.types.as_pointer(view.ty)?;
        let mut moved = place.advanced(builder, view.operands[1], 1);
        if let Some(size) = view.operands.get(2).and_then(|size| size.present()) {
            let start = moved.index(builder, 1);
            moved.end = builder.op(Op::Add, &[start, size]);
        }
        Some(Place { ty: pointer.pointee, layout: pointer.layout, ..moved })
    }

    fn apply(&mut self, builder: &mut Builder, place: Place, source: Source) -> Option<Value> {
        match source.op {
            Op::ArrayLength => Some(place.length(builder)),
            op if (Op::AtomicLoad..=Op::AtomicXor).contains(&op) => place.atomic(builder, source),
            _ => None,
        }
    }
}
