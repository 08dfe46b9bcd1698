//! The intrinsics that work component by component.

use polyshade_cfamily::Outcome;
use polyshade_cfamily::lower::Fold;
use polyshade_ir::{Op, Scalar, Type, Value};

use super::{Call, Domain, Lowerer, Operand, Values};
use crate::types::{Base, Ty};

fn map(this: &mut Lowerer, call: &Call, domain: Domain) -> Outcome<Operand> {
    let (ty, values) = this.unify(call, call.args, domain)?;
    Ok(this.componentwise(call.op, ty, &values))
}

pub fn single(this: &mut Lowerer, call: &Call) -> Outcome<Operand> {
    map(this, call, Domain::Single)
}

pub fn float(this: &mut Lowerer, call: &Call) -> Outcome<Operand> {
    map(this, call, Domain::Float)
}

pub fn integer(this: &mut Lowerer, call: &Call) -> Outcome<Operand> {
    map(this, call, Domain::Integer)
}

pub fn logical(this: &mut Lowerer, call: &Call) -> Outcome<Operand> {
    map(this, call, Domain::Bool)
}

/// `min`, `max` and `clamp`, which in Direct3D prefer a number to NaN.
pub fn bound(this: &mut Lowerer, call: &Call) -> Outcome<Operand> {
    let (ty, values) = this.unify(call, call.args, Domain::Number)?;
    let op = match call.op {
        op if !ty.base().is_float() => op,
        Op::Min => Op::MinNumber,
        Op::Max => Op::MaxNumber,
        _ => Op::ClampNumber,
    };
    Ok(this.componentwise(op, ty, &values))
}

pub fn abs(this: &mut Lowerer, call: &Call) -> Outcome<Operand> {
    let (ty, values) = this.unify(call, call.args, Domain::Number)?;
    Ok(if ty.base().scalar().is_unsigned() {
        Operand::value(ty, values[0])
    } else {
        this.componentwise(Op::Abs, ty, &values)
    })
}

pub fn sign(this: &mut Lowerer, call: &Call) -> Outcome<Operand> {
    let (ty, values) = this.unify(call, call.args, Domain::Number)?;
    let (truth, result) = (ty.with_base(Base::Bool), ty.with_base(Base::Int));
    let (from, value) = match ty.base().scalar().is_unsigned() {
        true => (truth, this.convert_numeric(values[0], ty, truth)),
        false => (ty, this.apply(Op::Sign, ty, &values)),
    };
    Ok(Operand::value(result, this.convert_numeric(value, from, result)))
}

pub fn multiply_add(this: &mut Lowerer, call: &Call) -> Outcome<Operand> {
    let (ty, values) = this.unify(call, call.args, Domain::Number)?;
    if ty.base().is_float() {
        return Ok(this.componentwise(Op::Fma, ty, &values));
    }
    let product = this.apply(Op::Mul, ty, &values[..2]);
    Ok(this.componentwise(Op::Add, ty, &[product, values[2]]))
}

pub fn reciprocal(this: &mut Lowerer, call: &Call) -> Outcome<Operand> {
    let (ty, values) = this.unify(call, call.args, Domain::Float)?;
    let one = this.constant(ty, 1.0);
    Ok(this.componentwise(Op::Div, ty, &[one, values[0]]))
}

pub fn log10(this: &mut Lowerer, call: &Call) -> Outcome<Operand> {
    let (ty, values) = this.unify(call, call.args, Domain::Single)?;
    let factors = [this.apply(Op::Log2, ty, &values), this.constant(ty, std::f64::consts::LOG10_2)];
    Ok(this.componentwise(Op::Mul, ty, &factors))
}

/// The exponent is a float, and need not be whole.
pub fn ldexp(this: &mut Lowerer, call: &Call) -> Outcome<Operand> {
    let (ty, values) = this.unify(call, call.args, Domain::Single)?;
    let power = this.apply(Op::Exp2, ty, &values[1..]);
    Ok(this.componentwise(Op::Mul, ty, &[values[0], power]))
}

pub fn frexp(this: &mut Lowerer, call: &Call) -> Outcome<Operand> {
    let (ty, values) = this.unify(call, &call.args[..1], Domain::Float)?;
    let exponent = this.componentwise(Op::FrexpExponent, ty.with_base(Base::Int), &values);
    this.write_arg(call.args[1], exponent)?;
    Ok(this.componentwise(Op::FrexpFraction, ty, &values))
}

pub fn modf(this: &mut Lowerer, call: &Call) -> Outcome<Operand> {
    let (ty, values) = this.unify(call, &call.args[..1], Domain::Float)?;
    let whole = this.componentwise(Op::Trunc, ty, &values);
    this.write_arg(call.args[1], whole)?;
    Ok(this.componentwise(Op::ModfFraction, ty, &values))
}

pub fn sincos(this: &mut Lowerer, call: &Call) -> Outcome<Operand> {
    let (ty, values) = this.unify(call, &call.args[..1], Domain::Single)?;
    for (op, &arg) in [Op::Sin, Op::Cos].into_iter().zip(&call.args[1..]) {
        let result = this.componentwise(op, ty, &values);
        this.write_arg(arg, result)?;
    }
    Ok(Operand::void())
}

/// `isnan` and `isinf`; `isfinite`, whose magnitude is less than infinity; and `isnormal`, which is also large enough.
pub fn classify(this: &mut Lowerer, call: &Call) -> Outcome<Operand> {
    let (ty, values) = this.unify(call, call.args, Domain::Float)?;
    let truth = ty.with_base(Base::Bool);
    if matches!(call.op, Op::IsNan | Op::IsInfinite) {
        return Ok(this.componentwise(call.op, truth, &values));
    }
    let tests = [Op::IsNan, Op::IsInfinite].map(|op| this.apply(op, truth, &values));
    let is_special = this.apply(Op::Or, truth, &tests);
    let is_finite = this.apply(Op::Not, truth, &[is_special]);
    if call.op == Op::Less {
        return Ok(Operand::value(truth, is_finite));
    }
    let least = [2f64.powi(-14), f32::MIN_POSITIVE.into(), f64::MIN_POSITIVE][ty.base().scalar().bytes() as usize / 4];
    let operands = [this.apply(Op::Abs, ty, &values), this.constant(ty, least)];
    let is_large = this.apply(Op::GreaterEqual, truth, &operands);
    Ok(this.componentwise(Op::And, truth, &[is_finite, is_large]))
}

/// `all` and `any`.
pub fn reduce_truth(this: &mut Lowerer, call: &Call) -> Outcome<Operand> {
    let (ty, values) = this.unify(call, call.args, Domain::Bool)?;
    let mut value = values[0];
    if ty.has_rows() {
        value = this.builder.part(values[0], 0);
        for index in 1..ty.rows() {
            let row = this.builder.part(values[0], index);
            value = this.apply(call.op, ty.row(), &[value, row]);
        }
    }
    let op = if call.op == Op::And { Op::All } else { Op::Any };
    Ok(Operand::value(Ty::BOOL, if ty.lanes() == 1 { value } else { this.builder.folded(op, Type::BOOL, &[value]) }))
}

pub fn select(this: &mut Lowerer, call: &Call) -> Outcome<Operand> {
    this.select(call.args[0].input(), [call.args[1].input(), call.args[2].input()], call.span)
}

/// The intrinsics that count or find bits, whose result is `uint` whatever they are given.
pub fn count_bits(this: &mut Lowerer, call: &Call) -> Outcome<Operand> {
    let (ty, values) = this.unify(call, call.args, Domain::Integer)?;
    let result = ty.with_base(Base::Uint);
    let value = match ty.base().scalar().bits() {
        64 => return Ok(count_wide_bits(this, call.op, ty, values[0])),
        32 => values[0],
        _ if call.op == Op::HighestBit && ty.base() == Base::Int16 => {
            this.convert_numeric(values[0], ty, ty.with_base(Base::Int))
        }
        _ => {
            let bits = this.convert_numeric(values[0], ty, ty.with_base(Base::Uint16));
            this.convert_numeric(bits, ty.with_base(Base::Uint16), result)
        }
    };
    let held =
        ty.with_base(if call.op == Op::HighestBit && ty.base().scalar().is_signed() { Base::Int } else { Base::Uint });
    let value = this.convert_numeric(value, if ty.base().scalar().bits() == 32 { ty } else { held }, held);
    let counted = this.apply(call.op, held, &[value]);
    Ok(Operand::value(result, this.convert_numeric(counted, held, result)))
}

/// Vulkan counts the bits of 32-bit integers only.
fn count_wide_bits(this: &mut Lowerer, op: Op, ty: Ty, mut value: Value) -> Operand {
    let (result, truth) = (ty.with_base(Base::Uint), ty.with_base(Base::Bool));
    if op == Op::HighestBit && ty.base() == Base::Int64 {
        let last = this.constant(ty, 63.0);
        let signs = this.apply(Op::ShiftRight, ty, &[value, last]);
        value = this.apply(Op::Xor, ty, &[value, signs]);
    }
    let width = this.constant(ty, 32.0);
    let halves =
        [value, this.apply(Op::ShiftRight, ty, &[value, width])].map(|half| this.convert_numeric(half, ty, result));
    let [low, high] = halves.map(|half| this.apply(op, result, &[half]));
    if op == Op::CountOnes {
        return this.componentwise(Op::Add, result, &[low, high]);
    }
    // With no bit set the position is all ones, which this leaves as it is.
    let width = this.constant(result, 32.0);
    let high = this.apply(Op::Or, result, &[high, width]);
    let (decides, choices) = if op == Op::HighestBit { (halves[1], [high, low]) } else { (halves[0], [low, high]) };
    let decides = this.convert_numeric(decides, result, truth);
    this.componentwise(Op::Select, result, &[decides, choices[0], choices[1]])
}

/// `asfloat` and its kin.
pub fn reinterpret(this: &mut Lowerer, call: &Call) -> Outcome<Operand> {
    if call.args.len() > 1 {
        return split_double(this, call);
    }
    let target = match call.name {
        "asfloat" => Base::Float,
        "asint" => Base::Int,
        "asuint" => Base::Uint,
        "asfloat16" => Base::Float16,
        "asint16" => Base::Int16,
        _ => Base::Uint16,
    };
    let given = this.unified_type(call, call.args, Domain::Number)?;
    let source = match (target.scalar().bits(), given.base()) {
        (16, base) if base.is_float() => Base::Float16,
        (16, _) => Base::Uint16,
        (_, base) if base.is_float() => Base::Float,
        (_, base) if base.scalar().is_signed() => Base::Int,
        _ => Base::Uint,
    };
    let (value, ty) = (this.arg_as(call.args[0], given.with_base(source))?, given.with_base(target));
    Ok(if source == target { Operand::value(ty, value) } else { this.componentwise(Op::Bitcast, ty, &[value]) })
}

/// The `ty` whose every scalar `lane` makes of those of `operands`, which are shaped alike.
pub fn map_lanes(
    this: &mut Lowerer,
    ty: Ty,
    operands: &[Value],
    mut lane: impl FnMut(&mut Lowerer, &[Value]) -> Value,
) -> Operand {
    let row = if ty.has_rows() { ty.row() } else { ty };
    this.map_rows(ty, operands, |this, rows| {
        let mut results = Values::new();
        for index in 0..row.lanes() {
            let scalars: Values = rows.iter().map(|&value| this.lane(row, value, index)).collect();
            results.push(lane(this, &scalars));
        }
        this.vector_of(&results)
    })
}

fn split_double(this: &mut Lowerer, call: &Call) -> Outcome<Operand> {
    let &[double, low, high] = call.args else { return Err(this.unfit(call)) };
    let ty = this.unified_type(call, &[double], Domain::Float)?;
    let value = this.arg_as(double, ty.with_base(Base::Double))?;
    for (half, arg) in [(0, low), (1, high)] {
        let words = map_lanes(this, ty.with_base(Base::Uint), &[value], |this, lane| {
            let both = this.builder.folded(Op::Bitcast, Type::vector(Scalar::U32, 2), lane);
            this.builder.part(both, half)
        });
        this.write_arg(arg, words)?;
    }
    Ok(Operand::void())
}

pub fn join_double(this: &mut Lowerer, call: &Call) -> Outcome<Operand> {
    let ty = this.unified_type(call, call.args, Domain::Integer)?.with_base(Base::Uint);
    let values = [this.arg_as(call.args[0], ty)?, this.arg_as(call.args[1], ty)?];
    Ok(map_lanes(this, ty.with_base(Base::Double), &values, |this, halves| {
        let both = this.vector_of(halves);
        this.builder.folded(Op::Bitcast, Type::of(Scalar::F64), &[both])
    }))
}

pub fn from_half_bits(this: &mut Lowerer, call: &Call) -> Outcome<Operand> {
    let ty = this.unified_type(call, call.args, Domain::Any)?;
    let value = this.arg_as(call.args[0], ty.with_base(Base::Uint))?;
    Ok(map_lanes(this, ty.with_base(Base::Float), &[value], |this, lane| {
        let both = this.builder.folded(Op::UnpackHalf2x16, Type::vector(Scalar::F32, 2), lane);
        this.builder.part(both, 0)
    }))
}

pub fn to_half_bits(this: &mut Lowerer, call: &Call) -> Outcome<Operand> {
    let ty = this.unified_type(call, call.args, Domain::Any)?;
    let (value, zero) = (this.arg_as(call.args[0], ty.with_base(Base::Float))?, this.builder.zero(Type::F32));
    Ok(map_lanes(this, ty.with_base(Base::Uint), &[value], |this, lane| {
        let both = this.vector_of(&[lane[0], zero]);
        this.builder.folded(Op::PackHalf2x16, Type::U32, &[both])
    }))
}
