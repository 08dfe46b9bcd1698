//! What can be appended to the text.

use polyshade_ir::{Dimension, ImageOperands, Op, Scalar, Type, Value};

use super::{Label, Level, Printer};

/// Appends each piece in turn.
macro_rules! emit {
    ($printer:expr, $($piece:expr),+ $(,)?) => {{
        $(let piece = $piece; $crate::print::Piece::put(piece, $printer);)+
    }};
}
pub(crate) use emit;

pub(crate) trait Piece {
    fn put(self, p: &mut Printer);
}

impl Piece for &str {
    #[inline(always)]
    fn put(self, p: &mut Printer) {
        p.out.push_str(self);
    }
}

impl Piece for String {
    fn put(self, p: &mut Printer) {
        p.out.push_str(&self);
    }
}

impl Piece for char {
    #[inline(always)]
    fn put(self, p: &mut Printer) {
        p.out.push(self);
    }
}

impl Piece for u32 {
    #[inline]
    fn put(self, p: &mut Printer) {
        push_number(&mut p.out, self.into());
    }
}

impl Piece for u64 {
    #[inline]
    fn put(self, p: &mut Printer) {
        push_number(&mut p.out, self);
    }
}

#[inline(always)]
pub(super) fn push_number(text: &mut String, number: u64) {
    if number >= 10 {
        push_digits(text, number / 10);
    }
    text.push(char::from(b'0' + (number % 10) as u8));
}

fn push_digits(text: &mut String, number: u64) {
    push_number(text, number);
}

impl Piece for Label {
    #[inline]
    fn put(self, p: &mut Printer) {
        p.namer.push(&mut p.out, self);
    }
}

impl Piece for Type {
    #[inline]
    fn put(self, p: &mut Printer) {
        p.dialect.ty(p, self);
    }
}

/// A value, as an argument.
impl Piece for Value {
    #[inline]
    fn put(self, p: &mut Printer) {
        p.value(self, Level::Argument);
    }
}

impl Piece for (Value, Level) {
    #[inline]
    fn put(self, p: &mut Printer) {
        p.value(self.0, self.1);
    }
}

/// A value in a place that does not give a literal its type.
#[derive(Clone, Copy)]
pub(crate) struct Typed(pub Value, pub Level);

impl Piece for Typed {
    #[inline]
    fn put(self, p: &mut Printer) {
        if p.syntax.has_untyped_integers && self.0.as_constant().is_some() && p.type_of(self.0) == Type::I32 {
            return emit!(p, "int(", self.0, ')');
        }
        p.value(self.0, self.1);
    }
}

/// A pointer, as a value.
#[derive(Clone, Copy)]
pub(crate) struct Address(pub Value);

impl Piece for Address {
    fn put(self, p: &mut Printer) {
        match p.code.definition(self.0) {
            Some((it, _)) if it.op == Op::Parameter && p.syntax.is_wgsl => emit!(p, p.labels[self.0.payload()]),
            _ => emit!(p, '&', (self.0, Level::Postfix)),
        }
    }
}

impl<T: Piece> Piece for Option<T> {
    #[inline]
    fn put(self, p: &mut Printer) {
        if let Some(piece) = self {
            piece.put(p);
        }
    }
}

impl Printer<'_> {
    /// Each of `items`, with commas between them.
    #[inline]
    pub fn list<T>(&mut self, items: impl IntoIterator<Item = T>, mut print: impl FnMut(&mut Self, T)) {
        for (position, item) in items.into_iter().enumerate() {
            if position > 0 {
                self.out.push_str(", ");
            }
            print(self, item);
        }
    }

    /// A comma and `value`, if that is present.
    pub fn then(&mut self, value: Value) {
        if value.is_some() {
            emit!(self, ", ", value);
        }
    }

    /// A comma, unless a list has just been opened.
    pub fn separate(&mut self) {
        if !self.out.ends_with('(') {
            self.out.push_str(", ");
        }
    }

    /// One scalar or vector of `scalar` that holds the present ones among `parts`.
    pub fn coordinate(&mut self, scalar: Scalar, parts: &[Value]) {
        let parts: smallvec::SmallVec<[Value; 4]> = parts.iter().filter_map(|part| part.present()).collect();
        if let [only] = parts[..] {
            return self.converted(only, scalar);
        }
        let rows: u32 = parts.iter().map(|&part| self.type_of(part).rows()).sum();
        emit!(self, Type::vector(scalar, rows.min(4)), '(');
        self.list(parts, |p, part| emit!(p, part));
        emit!(self, ')');
    }

    /// The integer coordinate of a texel of a storage texture, in which the faces of all cubes are layers.
    pub fn texel_coordinate(&mut self, scalar: Scalar, at: ImageOperands) {
        if self.image_of(at.image).dimension != Dimension::Cube || !at.layer.is_some() {
            return self.coordinate(scalar, &[at.coordinate, at.layer]);
        }
        let ty = Type::vector(scalar, 3);
        emit!(self, ty, '(', at.coordinate, ") + ", ty, "(0, 0, 6 * int(", at.layer, "))");
    }

    /// `value` converted to `scalar`, if it is another.
    pub fn converted(&mut self, value: Value, scalar: Scalar) {
        let (from, to) = (self.type_of(value), self.type_of(value).with_scalar(scalar));
        match self.module.integer(value) {
            _ if from == to => emit!(self, value),
            Some(number) => self.number(scalar, scalar.lane_from_integer(number), Level::Argument),
            None => emit!(self, to, '(', value, ')'),
        }
    }
}
