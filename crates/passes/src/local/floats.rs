//! Float functions, by their defining formulas.

use polyshade_ir::{Op, Scalar, Type, Value};

use super::Expander;

pub(super) fn expand(x: &mut Expander, op: Op, ty: Type, operands: &[Value]) -> Option<Value> {
    Some(match (op, operands) {
        (Op::Saturate, &[value]) => x.clamp(value, 0, 1),
        (Op::SmoothStepTotal, &[low, high, value]) => smooth_step(x, low, high, value),
        (Op::Radians, &[degrees]) => x.mul(degrees, 1f64.to_radians()),
        (Op::Degrees, &[radians]) => x.mul(radians, 1f64.to_degrees()),
        (Op::Fma, &[a, b, c]) => {
            let product = x.mul(a, b);
            x.add(product, c)
        }
        (Op::ModfFraction, &[value]) => {
            let whole = x.unary(Op::Trunc, value);
            x.sub(value, whole)
        }
        (Op::Asinh | Op::Acosh | Op::Atanh, &[value]) => inverse_hyperbolic(x, op, value),
        (Op::IsNan | Op::IsInfinite, &[value]) => {
            let magnitude = magnitude_bits(x, value);
            x.binary(if op == Op::IsNan { Op::Greater } else { Op::Equal }, magnitude, 0x7f80_0000)
        }
        (Op::MinNumber | Op::MaxNumber, &[a, b]) => {
            let extreme = x.binary(if op == Op::MinNumber { Op::Min } else { Op::Max }, a, b);
            [(a, b), (b, a)].into_iter().fold(extreme, |extreme, (tested, other)| {
                let is_nan = x.unary(Op::IsNan, tested);
                x.select(is_nan, other, extreme)
            })
        }
        (Op::ClampNumber, &[value, low, high]) => {
            let raised = x.binary(Op::MaxNumber, value, low);
            x.binary(Op::MinNumber, raised, high)
        }
        (Op::QuantizeToF16, &[value]) => x.by_parts(ty, |x, index| {
            let component = if ty.is_scalar() { value } else { x.extract(value, index) };
            let pair = x.splat(component, 2);
            let packed = x.unary(Op::PackHalf2x16, pair);
            let pair = x.unary(Op::UnpackHalf2x16, packed);
            x.extract(pair, 0)
        }),
        (Op::Ldexp, &[fraction, exponent]) => ldexp(x, fraction, exponent),
        (Op::FrexpFraction | Op::FrexpExponent, &[value]) => frexp(x, op, value)?,
        (Op::Fwidth | Op::FwidthCoarse | Op::FwidthFine, &[value]) => {
            let axes = match op {
                Op::FwidthCoarse => [Op::DdxCoarse, Op::DdyCoarse],
                Op::FwidthFine => [Op::DdxFine, Op::DdyFine],
                _ => [Op::Ddx, Op::Ddy],
            };
            let [along_x, along_y] = axes.map(|derivative| x.unary(derivative, value));
            let (along_x, along_y) = (x.unary(Op::Abs, along_x), x.unary(Op::Abs, along_y));
            x.add(along_x, along_y)
        }
        _ => return scalar_geometry(x, op, operands),
    })
}

/// The geometric functions, for targets that have them for vectors only.
fn scalar_geometry(x: &mut Expander, op: Op, operands: &[Value]) -> Option<Value> {
    Some(match (op, operands) {
        (Op::Length, &[value]) => x.unary(Op::Abs, value),
        (Op::Distance, &[a, b]) => {
            let difference = x.sub(a, b);
            x.unary(Op::Length, difference)
        }
        (Op::Normalize, &[value]) => x.unary(Op::Sign, value),
        (Op::FaceForward | Op::Reflect | Op::Refract, &[first, ..]) => {
            let plane = Type::vector(x.scalar_of(first), 2);
            let zero = x.zero(plane.component());
            let mut operands = operands.to_vec();
            for operand in operands.iter_mut().take(if op == Op::Refract { 2 } else { 3 }) {
                *operand = x.emit(Op::Construct, plane, &[*operand, zero]);
            }
            let result = x.emit(op, plane, &operands);
            x.extract(result, 0)
        }
        _ => return None,
    })
}

fn smooth_step(x: &mut Expander, low: Value, high: Value, value: Value) -> Value {
    let (progress, range) = (x.sub(value, low), x.sub(high, low));
    let t = x.div(progress, range);
    let t = x.unary(Op::Saturate, t);
    let ty = x.type_of(t);
    let (square, three, double) = (x.mul(t, t), x.integer(ty, 3), x.mul(t, 2));
    let falloff = x.sub(three, double);
    x.mul(square, falloff)
}

fn inverse_hyperbolic(x: &mut Expander, op: Op, value: Value) -> Value {
    if op == Op::Atanh {
        let ty = x.type_of(value);
        let one = x.integer(ty, 1);
        let (above, below) = (x.add(one, value), x.sub(one, value));
        let ratio = x.div(above, below);
        let logarithm = x.unary(Op::Log, ratio);
        return x.mul(logarithm, 0.5);
    }
    // On the magnitude, since the sum would cancel for a negative number.
    let magnitude = if op == Op::Asinh { x.unary(Op::Abs, value) } else { value };
    let square = x.mul(value, value);
    let radicand = x.binary(if op == Op::Asinh { Op::Add } else { Op::Sub }, square, 1);
    let root = x.unary(Op::Sqrt, radicand);
    let sum = x.add(magnitude, root);
    let logarithm = x.unary(Op::Log, sum);
    if op == Op::Acosh {
        return logarithm;
    }
    let sign = x.unary(Op::Sign, value);
    x.mul(sign, logarithm)
}

/// The bits of `value` as `f32`, without the sign.
fn magnitude_bits(x: &mut Expander, value: Value) -> Value {
    let single = x.convert(value, Scalar::F32);
    let ty = x.type_of(single).with_scalar(Scalar::U32);
    let bits = x.bitcast(single, ty);
    x.and(bits, 0x7fff_ffff)
}

/// Scales by normal powers of two. It takes three to get from the greatest number to less than the least.
fn ldexp(x: &mut Expander, fraction: Value, exponent: Value) -> Value {
    let scalar = x.scalar_of(fraction);
    let (wide, integer, bias, place) =
        if scalar == Scalar::F64 { (scalar, Scalar::I64, 1023, 52) } else { (Scalar::F32, Scalar::I32, 127, 23) };
    let (mut scaled, mut rest, mut step) = (x.convert(fraction, wide), exponent, Value::NONE);
    for _ in 0..3 {
        rest = if step.is_some() { x.sub(rest, step) } else { rest };
        step = x.clamp(rest, 1 - bias, bias);
        let field = x.convert(step, integer);
        let field = x.add(field, bias);
        let (bits, ty) = (x.shift(Op::ShiftLeft, field, place), x.type_of(scaled));
        let power = x.bitcast(bits, ty);
        scaled = x.mul(scaled, power);
    }
    x.convert(scaled, scalar)
}

/// Reads the fields of an `f32`, which holds every `f16` as a normal number. A subnormal `f32` counts as zero.
fn frexp(x: &mut Expander, op: Op, value: Value) -> Option<Value> {
    let scalar = Some(x.scalar_of(value)).filter(|&scalar| scalar != Scalar::F64)?;
    let single = x.convert(value, Scalar::F32);
    let ty = x.type_of(single);
    let bits = x.bitcast(single, ty.with_scalar(Scalar::U32));
    let field = x.and(bits, 0x7f80_0000);
    let is_zero = x.equal(field, 0);
    if op == Op::FrexpExponent {
        let biased = x.shift(Op::ShiftRight, field, 23);
        let biased = x.convert(biased, Scalar::I32);
        let exponent = x.sub(biased, 126);
        return Some(x.choose(is_zero, 0, exponent));
    }
    let rest = x.and(bits, 0x807f_ffff);
    let fraction = x.or(rest, 126 << 23);
    let fraction = x.bitcast(fraction, ty);
    let fraction = x.choose(is_zero, 0, fraction);
    Some(x.convert(fraction, scalar))
}
