//! Identities. Those on floats hold for every value, infinities, NaN and the sign of zero included.

use polyshade_ir::{Flags, Op, Scalar, Type, Value};

use super::Simplifier;

impl Simplifier<'_, '_> {
    /// A simpler value that a pure operation equals, if there is one.
    pub(super) fn apply_identities(&mut self, op: Op, flags: Flags, ty: Type, operands: &[Value]) -> Option<Value> {
        match *operands {
            [condition, if_true, if_false] if op == Op::Select => self.select(ty, condition, if_true, if_false),
            [only] => self.unary(op, ty, only),
            [left, right] => self
                .with_constant(op, ty, left, right)
                .or_else(|| commutes(op).then(|| self.with_constant(op, ty, right, left))?)
                .or_else(|| self.binary(op, flags, ty, left, right)),
            _ => None,
        }
    }

    /// The lane that the constant `value` has throughout.
    fn uniform_lane(&self, value: Value) -> Option<u64> {
        let (&first, rest) = self.stream.module.constants.lanes(value.as_constant()?).split_first()?;
        rest.iter().all(|&lane| lane == first).then_some(first)
    }

    fn with_constant(&mut self, op: Op, ty: Type, value: Value, constant: Value) -> Option<Value> {
        let (lane, scalar) = (self.uniform_lane(constant)?, self.stream.type_of(constant).scalar()?);
        let (is_zero, is_one, is_full) =
            (lane == 0, lane == scalar.lane_from_integer(1), lane == scalar.lane_from_integer(-1));
        match op {
            Op::Mul | Op::Scale | Op::Div | Op::DivTotal if is_one => Some(value),
            Op::Sub if is_zero => Some(value),
            _ if scalar.is_float() => None,
            Op::Add | Op::Or | Op::Xor if is_zero => Some(value),
            Op::ShiftLeft | Op::ShiftRight | Op::ShiftLeftMasked | Op::ShiftRightMasked if is_zero => Some(value),
            Op::Mul | Op::And if is_zero => Some(constant),
            Op::And if is_full => Some(value),
            Op::Or if is_full => Some(constant),
            Op::Equal | Op::NotEqual if scalar == Scalar::Bool => {
                Some(if (op == Op::Equal) == is_one { value } else { self.pure(Op::Not, ty, &[value]) })
            }
            Op::Equal | Op::NotEqual => self.compare_choice(op, ty, value, constant),
            Op::Add | Op::Mul | Op::And | Op::Or | Op::Xor => {
                self.drop_guard(op, value, constant).or_else(|| self.merge_constants(op, ty, value, constant))
            }
            _ => self.drop_guard(op, value, constant),
        }
    }

    /// `(x + 1) + 2` is `x + 3`.
    fn merge_constants(&mut self, op: Op, ty: Type, value: Value, constant: Value) -> Option<Value> {
        let (_, inner) = self.definition(value).filter(|(inner, _)| *inner == op)?;
        let at = inner.iter().position(|&operand| self.uniform_lane(operand).is_some())?;
        let merged = self.pure(op, ty, &[inner[at], constant]);
        Some(self.pure(op, ty, &[inner[1 - at], merged]))
    }

    /// Comparing a truth that was turned into a number gives that truth back.
    fn compare_choice(&mut self, op: Op, ty: Type, value: Value, constant: Value) -> Option<Value> {
        let (inner, operands) = self.definition(value)?;
        let from = self.stream.type_of(value);
        let choices = match inner {
            Op::Select => [operands[1], operands[2]],
            Op::Convert => [1, 0].map(|number| self.stream.integer(from, number)),
            _ => return None,
        };
        if self.stream.type_of(operands[0]) != ty || choices.iter().any(|&choice| self.uniform_lane(choice).is_none()) {
            return None;
        }
        let [if_true, if_false] = choices.map(|choice| self.pure(op, ty, &[choice, constant]));
        Some(self.pure(Op::Select, ty, &[operands[0], if_true, if_false]))
    }

    fn binary(&mut self, op: Op, flags: Flags, ty: Type, left: Value, right: Value) -> Option<Value> {
        let is_float = self.stream.type_of(left).scalar()?.is_float();
        match op {
            Op::And | Op::Or | Op::Min | Op::Max if left == right => Some(left),
            Op::Sub | Op::Xor | Op::NotEqual | Op::Less | Op::Greater if left == right && !is_float => {
                Some(self.stream.zero(ty))
            }
            Op::Equal | Op::LessEqual | Op::GreaterEqual if left == right && !is_float => {
                Some(self.stream.integer(ty, 1))
            }
            Op::Add | Op::Sub => {
                let negated = |value| Some(self.definition(value).filter(|(op, _)| *op == Op::Neg)?.1[0]);
                let (op, operands) = match (op, negated(left), negated(right)) {
                    (Op::Add, _, Some(right)) => (Op::Sub, [left, right]),
                    (Op::Add, Some(left), _) => (Op::Sub, [right, left]),
                    (_, _, Some(right)) => (Op::Add, [left, right]),
                    _ => return None,
                };
                Some(self.compute(op, flags, ty, &operands))
            }
            Op::Mul if is_float && ty.is_vector() => {
                let scalar = |value| Some(self.definition(value).filter(|(op, _)| *op == Op::Splat)?.1[0]);
                let operands = scalar(right).map(|scalar| [left, scalar]).or_else(|| Some([right, scalar(left)?]))?;
                Some(self.compute(Op::Scale, flags, ty, &operands))
            }
            _ => None,
        }
    }

    fn unary(&mut self, op: Op, ty: Type, value: Value) -> Option<Value> {
        let from = self.stream.type_of(value);
        if matches!(op, Op::Convert | Op::Bitcast) && from == ty {
            return Some(value);
        }
        let (inner, operands) = self.definition(value)?;
        let source = operands.first().map_or(Type::VOID, |&first| self.stream.type_of(first));
        match (op, inner) {
            (Op::Not, Op::Not) | (Op::Neg, Op::Neg) | (Op::Transpose, Op::Transpose) => Some(operands[0]),
            (Op::Abs, Op::Abs) | (Op::Saturate, Op::Saturate) | (Op::Floor, Op::Floor) => Some(value),
            (Op::Not, _) => {
                let is_ordered = matches!(inner, Op::Equal | Op::NotEqual) || !source.scalar()?.is_float();
                Some(self.pure(opposite(inner).filter(|_| is_ordered)?, ty, &operands))
            }
            _ if keeps_bits(op, from, ty)
                && keeps_bits(inner, source, from)
                && (source == ty || source.rows() == ty.rows()) =>
            {
                Some(self.pure(Op::Bitcast, ty, &operands))
            }
            (Op::Convert, Op::Convert) if source == ty && ty.scalar() == Some(Scalar::Bool) => Some(operands[0]),
            _ => None,
        }
    }

    fn select(&mut self, ty: Type, condition: Value, if_true: Value, if_false: Value) -> Option<Value> {
        if let Some(truth) = self.truth(condition).or_else(|| self.uniform_lane(condition).map(|lane| lane != 0)) {
            return Some(if truth { if_true } else { if_false });
        }
        if if_true == if_false || self.is_undefined(if_false) {
            return Some(if_true);
        }
        if self.is_undefined(if_true) {
            return Some(if_false);
        }
        if let Some((Op::Not, negated)) = self.definition(condition) {
            return Some(self.pure(Op::Select, ty, &[negated[0], if_false, if_true]));
        }
        match (self.uniform_lane(if_true), self.uniform_lane(if_false)) {
            _ if self.stream.type_of(condition) != ty => None,
            (Some(1), _) => Some(self.pure(Op::Or, ty, &[condition, if_false])),
            (_, Some(0)) => Some(self.pure(Op::And, ty, &[condition, if_true])),
            (Some(0), Some(1)) => Some(self.pure(Op::Not, ty, &[condition])),
            _ => None,
        }
    }
}

pub fn commutes(op: Op) -> bool {
    matches!(op, Op::Add | Op::Mul | Op::And | Op::Or | Op::Xor | Op::Equal | Op::NotEqual | Op::Dot)
}

/// The comparison that holds where `op` does not, given that no operand is NaN.
pub fn opposite(op: Op) -> Option<Op> {
    let pairs = [(Op::Equal, Op::NotEqual), (Op::Less, Op::GreaterEqual), (Op::Greater, Op::LessEqual)];
    pairs.into_iter().flat_map(|(a, b)| [(a, b), (b, a)]).find(|pair| pair.0 == op).map(|pair| pair.1)
}

/// Whether `op` turns one numeric type into another and changes no bit.
pub fn keeps_bits(op: Op, from: Type, to: Type) -> bool {
    let (Some(from), Some(to)) = (from.scalar(), to.scalar()) else { return false };
    op == Op::Bitcast || op == Op::Convert && from.is_integer() && to.is_integer() && from.bits() == to.bits()
}
