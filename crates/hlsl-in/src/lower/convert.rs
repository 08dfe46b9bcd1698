//! Conversions between types.

use polyshade_base::Span;
use polyshade_cfamily::lower::{Components, Fold};
use polyshade_cfamily::{Failure, Outcome};
use polyshade_ir::{Op, Scalar, Type, Value};
use smallvec::SmallVec;

use super::{Lowerer, Operand, Repr};
use crate::Version;
use crate::types::{Base, Buffer, Instance, Kind, Object, Traits, Ty};

/// How one type becomes another.
#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Conversion {
    /// Nothing changes but the name of the type.
    Same,
    Numeric,
    ToBase,
    /// A constant buffer becomes the struct that it holds.
    Contents,
    FromHeap,
    /// The scalars of one are dealt out to the other.
    Flat,
}

/// Whether a numeric value can take another shape without a cast.
#[inline]
pub fn can_reshape(from: Ty, to: Ty) -> bool {
    if from.is_matrix() && to.is_matrix() {
        return from.lanes() == 1 || from.rows() >= to.rows() && from.columns() >= to.columns();
    }
    from.lanes() == 1
        || to.lanes() == 1
        || from.lanes() == to.lanes()
        || from.lanes() > to.lanes() && !from.has_rows() && !to.has_rows()
}

impl Lowerer<'_> {
    /// How `from` becomes `to`, if it can without a cast, or if `is_cast`, with one.
    pub(super) fn conversion(&mut self, from: Ty, to: Ty, is_cast: bool) -> Option<Conversion> {
        if from == to {
            return Some(Conversion::Same);
        }
        let (source, target) = (self.types.decayed(from), self.types.decayed(to));
        if source.is_numeric() && target.is_numeric() {
            let is_allowed = target == to || source == from || is_cast;
            let is_flat = is_cast && source.lanes() >= target.lanes() && !(source.is_matrix() && target.is_matrix());
            return (is_allowed && (can_reshape(source, target) || is_flat)).then_some(Conversion::Numeric);
        }
        self.complete(from, Span::NONE).ok()?;
        self.complete(to, Span::NONE).ok()?;
        match (self.types.kind(from), self.types.kind(to)) {
            (Kind::Heap { is_element: true, .. }, _) => {
                return self.types.is_resource(to).then_some(Conversion::FromHeap);
            }
            (Kind::Object(Instance { object: Object::Buffer(Buffer::Constant | Buffer::Texture), element, .. }), _)
                if !self.types.is_resource(to) =>
            {
                return self.conversion(element, to, is_cast).map(|_| Conversion::Contents);
            }
            (Kind::Object(a), Kind::Object(b))
                if a.object == b.object
                    && a.element == b.element
                    && a.is_row_major == b.is_row_major
                    && a.object == Object::Pointer =>
            {
                return Some(Conversion::Same);
            }
            (Kind::Struct(_), Kind::Struct(_)) if self.path_to_base(from, to).is_some() => {
                return Some(Conversion::ToBase);
            }
            (Kind::Object(Instance { object: Object::Pointer, .. }), _) if is_cast && to.is_scalar() => {
                return Some(Conversion::Flat);
            }
            (_, Kind::Object(Instance { object: Object::Pointer, .. })) if is_cast && from.is_scalar() => {
                return Some(Conversion::Flat);
            }
            _ => {}
        }
        let arrays = self.types.array(from).zip(self.types.array(to));
        if arrays.is_some_and(|(a, b)| a.0 == b.0 && (a.1 == b.1 || b.1 == 0)) {
            return Some(Conversion::Same);
        }
        let is_data = |ty| {
            matches!(self.types.kind(ty), Kind::Numeric | Kind::Enum(..) | Kind::Struct(_))
                || self.types.array(ty).is_some_and(|it| it.1 > 0)
        };
        let (has, needs) = (self.types.leaves(from), self.types.leaves(to));
        let is_allowed = match is_cast {
            true => has >= needs || source.is_numeric() && has == 1,
            false => has == needs && self.is_like(from, to),
        };
        (is_data(from) && is_data(to) && is_allowed && !self.types.traits(to).contains(Traits::RAY_QUERY))
            .then_some(Conversion::Flat)
    }

    /// Whether two aggregates with equally many scalars convert without a cast.
    fn is_like(&self, from: Ty, to: Ty) -> bool {
        let (a, b) = (self.types.innermost(from).0, self.types.innermost(to).0);
        let are_structs = self.types.record(a).is_some() && self.types.record(b).is_some();
        a != from && b != to && (a == b || a.is_numeric() && b.is_numeric())
            || are_structs && self.options.version < Version::V2021
    }

    /// The value of `operand` as `to`, without a cast.
    #[inline]
    pub(super) fn converted(&mut self, operand: Operand, to: Ty, span: Span) -> Outcome<Value> {
        let operand = if operand.ty == to { operand } else { self.convert(operand, to, false, span)? };
        self.load(operand)
    }

    /// `operand` as `to`. A place stays one where only part of it is dropped.
    pub(super) fn convert(&mut self, operand: Operand, to: Ty, is_cast: bool, span: Span) -> Outcome<Operand> {
        let from = operand.ty;
        match self.conversion(from, to, is_cast).ok_or_else(|| self.mismatch(from, to, span))? {
            Conversion::Same if self.types.array(to).is_some_and(|(_, length)| length == 0) => Ok(operand),
            Conversion::Same => Ok(Operand { ty: to, ..operand }),
            Conversion::Numeric => {
                let (source, target) = (self.types.decayed(from), self.types.decayed(to));
                if !is_cast && source.lanes() > target.lanes() {
                    self.warn(span, format!("`{}` is truncated to `{}`", self.show(from), self.show(to)));
                }
                if let Repr::Place(place) = operand.repr
                    && from.is_vector()
                    && to.is_numeric()
                    && !to.has_rows()
                    && from.base() == to.base()
                    && from.lanes() > to.lanes()
                {
                    return Ok(operand.part(to, Repr::Place(place.swizzle((0..to.lanes() as u8).collect()))));
                }
                let value = self.load(operand)?;
                Ok(Operand::value(to, self.convert_numeric(value, source, target)))
            }
            Conversion::ToBase => {
                let path = self.path_to_base(from, to).unwrap_or_default();
                path.into_iter().try_fold(operand, |derived, index| self.field(derived, derived.ty, index, span))
            }
            Conversion::Contents => {
                let contents = self.buffer_contents(operand)?;
                self.convert(contents, to, is_cast, span)
            }
            Conversion::FromHeap => self.heap_resource(operand, to),
            Conversion::Flat => self.flat_cast(operand, to, span).map(|value| Operand::value(to, value)),
        }
    }

    #[cold]
    pub(super) fn mismatch(&mut self, from: Ty, to: Ty, span: Span) -> Failure {
        let failure = Failure::new(span, format!("`{}` cannot be converted to `{}`", self.show(from), self.show(to)));
        if self.conversion(from, to, true).is_some() { failure.help("a cast can do it") } else { failure }
    }

    /// A numeric value in another shape and scalar. A literal's scalar stays abstract only in a constant.
    #[inline]
    pub(super) fn convert_numeric(&mut self, value: Value, from: Ty, to: Ty) -> Value {
        if from == to {
            return value;
        }
        if from == Ty::of(Base::LiteralFloat) && to.base() == Base::Double {
            let double = self.literal_as_double(value);
            return self.convert_numeric(double, to.component(), to);
        }
        let scalar = if value.as_constant().is_some() { to.base() } else { to.base().concrete() }.scalar();
        if to.has_rows() || from.has_rows() {
            return self.convert_matrix(value, from, to, scalar);
        }
        let narrowed = match to.lanes() {
            size if size < from.lanes() => (0..size as u8).collect::<Components>().pick(&mut self.builder, value),
            _ => value,
        };
        let converted = self.convert_scalar(narrowed, scalar);
        self.builder.splat(converted, to.lanes())
    }

    fn convert_matrix(&mut self, value: Value, from: Ty, to: Ty, scalar: Scalar) -> Value {
        // Between matrices, rows are cut. Anything else is dealt out in order.
        let stride = if from.is_matrix() && to.is_matrix() { from.columns() } else { to.columns() };
        let lanes = |row: u32| {
            (0..to.columns()).map(move |column| if from.lanes() == 1 { 0 } else { (row * stride + column) as u8 })
        };
        if !to.has_rows() {
            let picked = self.pick_lanes(from, value, (0..to.rows()).flat_map(lanes).collect());
            return self.convert_scalar(picked, scalar);
        }
        let mut rows = SmallVec::<[Value; 4]>::new();
        for row in 0..to.rows() {
            let picked = if from.has_rows() {
                let whole = self.builder.part(value, row);
                (0..to.columns() as u8).collect::<Components>().pick(&mut self.builder, whole)
            } else {
                self.pick_lanes(from, value, lanes(row).collect())
            };
            rows.push(self.convert_scalar(picked, scalar));
        }
        let lowered = self.numeric(to);
        self.builder.folded(Op::Construct, lowered, &rows)
    }

    /// A scalar or a vector with its components converted.
    #[inline]
    pub(super) fn convert_scalar(&mut self, value: Value, scalar: Scalar) -> Value {
        let from = self.builder.type_of(value);
        let to: Type = from.with_scalar(scalar);
        if from == to {
            return value;
        }
        // Nearly every number in a shader comes this way.
        if let (Some(constant), Some(source), true) = (value.as_constant(), from.scalar(), from.is_scalar())
            && let [lane] = *self.builder.module.constants.lanes(constant)
        {
            return self
                .builder
                .module
                .constants
                .numeric(to, &[polyshade_ir::eval::convert_lane(lane, source, scalar).0])
                .into();
        }
        self.builder.folded(Op::Convert, to, &[value])
    }
}
