//! Float arithmetic, component by component. Each step is done in `f64` and rounded to the operands' type, and
//! `libm` makes the result the same on every host.

use super::{Numeric, Status, scalar_of};
use crate::{Op, Scalar, Type};

pub(super) fn apply(op: Op, ty: Type, operands: &[Numeric], status: &mut Status) -> Option<Numeric> {
    let first = &operands[0];
    let mut floats = Floats { scalar: first.scalar(), status };
    let mut lanes = [0; 16];
    for (index, lane) in lanes[..ty.lanes()].iter_mut().enumerate() {
        let result = match op {
            Op::FrexpExponent => libm::frexp(first.float(index)).1.into(),
            Op::Ldexp => libm::ldexp(first.float(index), operands[1].integer(index).clamp(-4096, 4096) as i32),
            _ => {
                let numbers = std::array::from_fn(|position| operands.get(position).map_or(0.0, |x| x.float(index)));
                elementary(op, numbers[0]).or_else(|| floats.formula(op, numbers))?
            }
        };
        *lane = scalar_of(ty).lane_from_float(floats.round(result));
    }
    Some(Numeric::new(ty, &lanes))
}

fn elementary(op: Op, x: f64) -> Option<f64> {
    Some(match op {
        Op::Neg => -x,
        Op::Abs => x.abs(),
        Op::Sign if x == 0.0 => 0.0,
        Op::Sign => x.signum(),
        Op::Saturate => x.clamp(0.0, 1.0),
        Op::Floor => x.floor(),
        Op::Ceil => x.ceil(),
        Op::Trunc => x.trunc(),
        Op::Round | Op::RoundEven => x.round_ties_even(),
        Op::Fract => x - x.floor(),
        Op::ModfFraction => libm::modf(x).0,
        Op::FrexpFraction => libm::frexp(x).0,
        Op::Sqrt => x.sqrt(),
        Op::InverseSqrt => 1.0 / x.sqrt(),
        Op::Exp => libm::exp(x),
        Op::Exp2 => libm::exp2(x),
        Op::Log => libm::log(x),
        Op::Log2 => libm::log2(x),
        Op::Radians => x.to_radians(),
        Op::Degrees => x.to_degrees(),
        Op::Sin => libm::sin(x),
        Op::Cos => libm::cos(x),
        Op::Tan => libm::tan(x),
        Op::Asin => libm::asin(x),
        Op::Acos => libm::acos(x),
        Op::Atan => libm::atan(x),
        Op::Sinh => libm::sinh(x),
        Op::Cosh => libm::cosh(x),
        Op::Tanh => libm::tanh(x),
        Op::Asinh => libm::asinh(x),
        // `libm` gives a number for some large negative operands.
        Op::Acosh if x < 1.0 => f64::NAN,
        Op::Acosh => libm::acosh(x),
        Op::Atanh => libm::atanh(x),
        _ => return None,
    })
}

/// Arithmetic in one float type, which notes the first step that leaves the finite numbers.
pub(super) struct Floats<'a> {
    pub scalar: Scalar,
    pub status: &'a mut Status,
}

impl Floats<'_> {
    #[inline]
    pub fn round(&mut self, exact: f64) -> f64 {
        let rounded = self.scalar.float(self.scalar.lane_from_float(exact));
        self.status.raise_if(!rounded.is_finite(), if rounded.is_nan() { Status::Domain } else { Status::Overflow });
        rounded
    }

    /// The result, not yet rounded, of an operation that has several operands or steps.
    fn formula(&mut self, op: Op, [a, b, c]: [f64; 3]) -> Option<f64> {
        Some(match op {
            Op::Add => a + b,
            Op::Sub => a - b,
            Op::Mul | Op::Scale => a * b,
            Op::Div => {
                self.status.raise_if(b == 0.0, Status::DivisionByZero);
                a / b
            }
            Op::Rem | Op::Modulo => {
                self.status.raise_if(b == 0.0, Status::DivisionByZero);
                let quotient = self.scalar.float(self.scalar.lane_from_float(a / b));
                let whole = if op == Op::Rem { quotient.trunc() } else { quotient.floor() };
                let product = self.scalar.float(self.scalar.lane_from_float(b * whole));
                if product.is_finite() { a - product } else { libm::fmod(a, b) }
            }
            Op::Min | Op::MinNumber => a.min(b),
            Op::Max | Op::MaxNumber => a.max(b),
            Op::Clamp | Op::ClampTotal | Op::ClampNumber => a.max(b).min(c),
            Op::Step => f64::from(a <= b),
            Op::Atan2 => libm::atan2(a, b),
            Op::Pow => {
                self.status.raise_if(a < 0.0 || (a == 0.0 && b <= 0.0), Status::Domain);
                libm::pow(a, b)
            }
            Op::Fma => self.round(a * b) + c,
            Op::Mix => {
                let weight = self.round(1.0 - c);
                self.round(a * weight) + self.round(b * c)
            }
            Op::SmoothStep | Op::SmoothStepTotal => {
                let (offset, span) = (self.round(c - a), self.round(b - a));
                // With both edges at `x` this is NaN, which a GPU saturates to zero.
                let t = self.round(offset / span).max(0.0).clamp(0.0, 1.0);
                t * t * (3.0 - 2.0 * t)
            }
            Op::QuantizeToF16 => {
                self.status.raise_if(a.abs() > Scalar::F16.float_max(), Status::Overflow);
                Scalar::F16.float(Scalar::F16.lane_from_float(a))
            }
            _ => return None,
        })
    }
}
