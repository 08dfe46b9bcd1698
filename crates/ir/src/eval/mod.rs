//! The one evaluator, for const-expressions, overrides, folding and the interpreter.
//!
//! Evaluation always gives a value, and with it a [`Status`]. The caller decides what is an error: WGSL refuses an
//! overflow that GLSL lets through as an infinity.

mod composite;
mod convert;
mod domain;
mod float;
mod integer;
mod linear;
mod packing;

pub use composite::fold;
pub use convert::{convert_lane, saturation_bounds};
pub use domain::{check_constant_operands, restricts_operands};

use crate::{Op, Scalar, Swizzle, Type};

/// A scalar, a vector or a matrix that is not interned.
#[derive(Clone, Copy, Debug)]
pub struct Numeric {
    /// Its type.
    pub ty: Type,
    storage: [u64; 16],
}

impl Numeric {
    /// The value that has these lanes. See [`Scalar`] for their encoding.
    #[inline]
    pub fn new(ty: Type, lanes: &[u64]) -> Self {
        Self::from_fn(ty, |index| lanes[index])
    }

    /// The value whose lane at each index `lane` gives.
    #[inline]
    pub fn from_fn(ty: Type, mut lane: impl FnMut(usize) -> u64) -> Self {
        let mut storage = [0; 16];
        for (index, slot) in storage[..ty.lanes()].iter_mut().enumerate() {
            *slot = lane(index);
        }
        Self { ty, storage }
    }

    /// The lanes, column by column.
    #[inline]
    pub fn lanes(&self) -> &[u64] {
        &self.storage[..self.ty.lanes()]
    }

    /// The scalar that it is made of.
    #[inline]
    pub fn scalar(&self) -> Scalar {
        scalar_of(self.ty)
    }

    /// The lane at `index`, or the only one of a scalar.
    #[inline]
    pub fn lane(&self, index: usize) -> u64 {
        self.storage[if self.ty.is_scalar() { 0 } else { index }]
    }

    /// The float in [`lane`](Self::lane) `index`.
    #[inline]
    pub fn float(&self, index: usize) -> f64 {
        self.scalar().float(self.lane(index))
    }

    /// The integer in [`lane`](Self::lane) `index`.
    #[inline]
    pub fn integer(&self, index: usize) -> i128 {
        self.scalar().integer(self.lane(index))
    }

    fn compare(&self, other: &Self, index: usize) -> Option<std::cmp::Ordering> {
        if self.scalar().is_float() {
            self.float(index).partial_cmp(&other.float(index))
        } else {
            Some(self.integer(index).cmp(&other.integer(index)))
        }
    }
}

impl PartialEq for Numeric {
    fn eq(&self, other: &Self) -> bool {
        self.ty == other.ty && self.lanes() == other.lanes()
    }
}

/// The first thing that went wrong in an evaluation.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub enum Status {
    /// Nothing. A concrete integer that wraps counts as this.
    #[default]
    Ok,
    /// The result, or a step toward it, is too large for its type.
    Overflow,
    /// The operands are outside the function's domain.
    Domain,
    /// The divisor is zero.
    DivisionByZero,
    /// A shift count is not less than the width.
    ShiftTooFar,
    /// A bit field reaches past the width.
    FieldTooWide,
    /// The low bound of a clamp is above the high one.
    BoundsReversed,
    /// The edges of a smooth step are equal.
    EdgesEqual,
    /// The exponent of `ldexp` is too large for the type.
    ExponentTooLarge,
    /// An index is negative or past the end.
    IndexOutOfBounds,
}

impl Status {
    /// What went wrong, for a diagnostic.
    pub fn message(self) -> &'static str {
        match self {
            Self::Ok => "the value is well defined",
            Self::Overflow => "the result is too large for its type",
            Self::Domain => "the operation is not defined for these values",
            Self::DivisionByZero => "the divisor is zero",
            Self::ShiftTooFar => "the shift count is not less than the width of the value",
            Self::FieldTooWide => "the offset plus the count is more than the width of the value",
            Self::BoundsReversed => "the low bound is greater than the high bound",
            Self::EdgesEqual => "the two edges are equal",
            Self::ExponentTooLarge => "the exponent is too large for the type",
            Self::IndexOutOfBounds => "the index is out of bounds",
        }
    }

    #[inline]
    fn raise_if(&mut self, condition: bool, status: Self) {
        if condition && *self == Self::Ok {
            *self = status;
        }
    }
}

/// Applies a pure operation on numeric values, whose result has the type `ty`. Gives `None` for any other, and for
/// those that take literals. A scalar operand stands for itself in every lane.
pub fn apply(op: Op, ty: Type, operands: &[Numeric]) -> Option<(Numeric, Status)> {
    let first = operands.first().filter(|_| ty.is_numeric())?;
    let mut status = domain::check(op, first.ty, |position| operands.get(position).copied());
    let status_ref = &mut status;
    let result = rearrange(op, ty, operands, status_ref)
        .or_else(|| test(op, ty, operands))
        .or_else(|| convert::apply(op, ty, first, status_ref))
        .or_else(|| packing::apply(op, ty, operands, status_ref))
        .or_else(|| {
            if first.scalar().is_float() {
                float::apply(op, ty, operands, status_ref).or_else(|| linear::apply(op, ty, operands, status_ref))
            } else {
                integer::apply(op, ty, operands, status_ref)
            }
        })?;
    Some((result, status))
}

/// The components of `vector` that `swizzle` picks, as the type `ty`.
pub fn swizzle(vector: &Numeric, swizzle: Swizzle, ty: Type) -> Numeric {
    Numeric::from_fn(ty, |position| vector.lane(swizzle.get(position as u32) as usize))
}

/// The operations that move lanes and do not look at them.
fn rearrange(op: Op, ty: Type, operands: &[Numeric], status: &mut Status) -> Option<Numeric> {
    Some(match (op, operands) {
        (Op::Copy | Op::Splat, [value]) => Numeric::from_fn(ty, |index| value.lane(index)),
        (Op::Construct, parts) => {
            let mut lanes = parts.iter().flat_map(Numeric::lanes);
            Numeric::from_fn(ty, |_| lanes.next().copied().unwrap_or(0))
        }
        (Op::Select, [condition, if_true, if_false]) => {
            Numeric::from_fn(ty, |index| if condition.lane(index) != 0 { if_true } else { if_false }.lane(index))
        }
        (Op::Index, [whole, index]) => {
            let (index, last) = (index.integer(0), (whole.ty.lanes() / ty.lanes()) as i128 - 1);
            status.raise_if(!(0..=last).contains(&index), Status::IndexOutOfBounds);
            Numeric::new(ty, &whole.lanes()[index.clamp(0, last) as usize * ty.lanes()..])
        }
        (Op::Transpose, [matrix]) => {
            let (rows, columns) = (ty.rows() as usize, ty.columns() as usize);
            Numeric::from_fn(ty, |index| matrix.lane(index % rows * columns + index / rows))
        }
        _ => return None,
    })
}

/// The operations that give truth values.
fn test(op: Op, ty: Type, operands: &[Numeric]) -> Option<Numeric> {
    use std::cmp::Ordering::{Equal, Greater, Less};
    let holds: fn(&[Numeric], usize) -> bool = match op {
        Op::Equal => |x, i| x[0].compare(&x[1], i) == Some(Equal),
        Op::NotEqual => |x, i| x[0].compare(&x[1], i) != Some(Equal),
        Op::Less => |x, i| x[0].compare(&x[1], i) == Some(Less),
        Op::LessEqual => |x, i| matches!(x[0].compare(&x[1], i), Some(Less | Equal)),
        Op::Greater => |x, i| x[0].compare(&x[1], i) == Some(Greater),
        Op::GreaterEqual => |x, i| matches!(x[0].compare(&x[1], i), Some(Greater | Equal)),
        Op::IsNan => |x, i| x[0].float(i).is_nan(),
        Op::IsInfinite => |x, i| x[0].float(i).is_infinite(),
        Op::All => |x, _| x[0].lanes().iter().all(|&lane| lane != 0),
        Op::Any => |x, _| x[0].lanes().iter().any(|&lane| lane != 0),
        _ => return None,
    };
    Some(Numeric::from_fn(ty, |index| holds(operands, index).into()))
}

#[inline]
fn scalar_of(ty: Type) -> Scalar {
    ty.scalar().expect("the type is numeric")
}
