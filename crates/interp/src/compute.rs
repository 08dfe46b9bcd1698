//! Runs the operations on values. An undefined lane makes undefined what is computed from it, and is reported only
//! where it decides something or leaves the invocation.

use polyshade_ir::eval::{self, Numeric, Status};
use polyshade_ir::{Op, Scalar, Signature, Swizzle, Type, Value};
use smallvec::SmallVec;

use crate::machine::{Lane, Machine, Step};

impl Machine<'_, '_> {
    pub fn compute(&mut self, op: Op, ty: Type, operands: &[Value]) -> Step {
        let count = self.plan.size(ty).lanes;
        match op {
            Op::Copy | Op::Construct => operands.iter().for_each(|&part| self.push(part)),
            Op::Splat => (0..count).for_each(|_| self.push(operands[0])),
            Op::Swizzle => {
                let swizzle = Swizzle::from_operand(operands[1]);
                (0..ty.rows()).for_each(|position| self.push_part(operands[0], swizzle.get(position) as usize, 1));
            }
            Op::Extract => self.push_part(operands[0], self.first_lane(operands[0], &operands[1..]), count),
            Op::Insert => {
                let (first, part) = (self.first_lane(operands[0], &operands[2..]), self.lanes(operands[1]).len());
                self.push_part(operands[0], 0, first);
                self.push(operands[1]);
                self.push_part(operands[0], first + part, count - first - part);
            }
            Op::Index => {
                let length = self.plan.module.types.part_count(self.type_of(operands[0])).unwrap_or(1);
                match self.checked_index(operands[1], length as usize) {
                    Some(index) => self.push_part(operands[0], index * count, count),
                    None => self.shared.scratch.resize(count, Lane::of(0)),
                }
            }
            Op::Select => self.select(count, operands),
            _ => return self.evaluate(op, ty, operands),
        }
        Ok(())
    }

    /// The first lane of the part of `whole` that literal `indices` lead to.
    fn first_lane(&self, whole: Value, indices: &[Value]) -> usize {
        let step = |(ty, first), index: &Value| {
            let (part, before) = self.plan.part(ty, index.payload());
            (part, first + before.lanes)
        };
        indices.iter().fold((self.type_of(whole), 0), step).1
    }

    fn select(&mut self, count: usize, operands: &[Value]) {
        for index in 0..count {
            let conditions = self.lanes(operands[0]);
            let condition = conditions[index % conditions.len()];
            let lane = self.lanes(operands[if condition.bits != 0 { 1 } else { 2 }])[index];
            self.shared.scratch.push(Lane { origin: lane.origin.max(condition.origin), ..lane });
        }
    }

    fn evaluate(&mut self, op: Op, ty: Type, operands: &[Value]) -> Step {
        let flushes =
            self.plan.settings.flushes_subnormals && !matches!(op, Op::Bitcast | Op::Neg | Op::Abs | Op::Transpose);
        let flush = |value: Numeric| if flushes { without_subnormals(value) } else { value };
        let numeric = |&operand: &Value| self.type_of(operand).is_numeric().then(|| flush(self.numeric(operand)));
        let numerics: Option<SmallVec<[Numeric; 4]>> = operands.iter().map(numeric).collect();
        let Some((result, status)) = numerics.and_then(|numerics| eval::apply(op, ty, &numerics)) else {
            return self.stop(format!("the interpreter cannot run this `{}`", op.name()));
        };
        let result = flush(result);
        let is_lanewise = (matches!(op.signature(), Signature::Same(..) | Signature::Test(..) | Signature::First(_))
            || op == Op::Convert)
            && !(Op::Dot..=Op::Refract).contains(&op)
            && op != Op::Inverse;
        for (index, &bits) in result.lanes().iter().enumerate() {
            let origin_in = |lanes: &[Lane]| match lanes.get(index).filter(|_| is_lanewise && lanes.len() == ty.lanes())
            {
                Some(lane) => lane.origin,
                None => lanes.iter().map(|lane| lane.origin).max().unwrap_or(0),
            };
            let origin = operands.iter().map(|&operand| origin_in(self.lanes(operand))).max().unwrap_or(0);
            self.shared.scratch.push(Lane { bits, origin });
        }
        if is_undefined(op, ty, status) && self.shared.scratch.iter().all(|lane| lane.origin == 0) {
            self.shared
                .findings
                .warning(self.span(), || format!("the result is undefined, since {}", status.message()));
        }
        Ok(())
    }
}

/// Whether targets differ on an integer result that has this `status`.
fn is_undefined(op: Op, ty: Type, status: Status) -> bool {
    ty.scalar().is_some_and(|scalar| scalar.is_integer())
        && match op {
            Op::Div | Op::Rem | Op::Modulo | Op::Convert | Op::Clamp | Op::ExtractBits | Op::InsertBits => {
                status != Status::Ok
            }
            Op::ShiftLeft | Op::ShiftRight => status == Status::ShiftTooFar,
            _ => false,
        }
}

fn without_subnormals(value: Numeric) -> Numeric {
    let is_subnormal = |lane: u64| value.scalar() == Scalar::F32 && f32::from_bits(lane as u32).is_subnormal();
    Numeric::from_fn(value.ty, |index| {
        value.lane(index) & if is_subnormal(value.lane(index)) { 1 << 31 } else { u64::MAX }
    })
}
