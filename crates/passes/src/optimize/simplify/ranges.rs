//! What branches and loop counters prove of values, and the guards that this makes needless.

use polyshade_ir::{Op, Type, Value};

use super::Simplifier;
use super::algebra::{keeps_bits, opposite};
use super::known::Key;

/// How many instructions a bound or a condition is traced through.
const STEPS: u32 = 5;

/// Bounds stay below this, so that they mean the same for either sign and no step overflows.
const LIMIT: u64 = i32::MAX as u64;

/// The key of a condition's truth.
fn truth_key(condition: Value) -> Key {
    Key::fact(Op::If, [condition, Value::NONE, Value::NONE])
}

/// The key of a constant that an integer is not above, nor below zero.
fn bound_key(value: Value) -> Key {
    Key::fact(Op::Min, [value, Value::NONE, Value::NONE])
}

fn is_word(ty: Type) -> bool {
    ty == Type::U32 || ty == Type::I32
}

impl Simplifier<'_, '_> {
    /// Whether `condition` holds here, if that is known.
    pub(super) fn truth(&self, condition: Value) -> Option<bool> {
        let constant = self.known.get(&truth_key(condition)).unwrap_or(condition);
        self.stream.module.integer(constant).map(|number| number != 0)
    }

    /// Notes that `condition` has this `truth` for the rest of the arm.
    pub(super) fn assume(&mut self, condition: Value, truth: bool) {
        self.assume_within(condition, truth, STEPS);
    }

    fn assume_within(&mut self, condition: Value, truth: bool, steps: u32) {
        let constant = self.stream.bool(truth);
        self.known.insert(truth_key(condition), constant);
        let Some((op, operands)) = self.definition(condition).filter(|_| steps > 0) else { return };
        match (op, truth) {
            (Op::Not, _) => self.assume_within(operands[0], !truth, steps - 1),
            (Op::And, true) | (Op::Or, false) => {
                operands.iter().for_each(|&part| self.assume_within(part, truth, steps - 1))
            }
            _ => {
                let Some((value, bound)) = self.upper_bound(op, &operands, truth) else { return };
                let known = self.bound(value, STEPS);
                if known.map_or(self.stream.type_of(value) == Type::U32, |known| bound < known) {
                    self.set_bound(value, bound);
                }
            }
        }
    }

    /// The value that a comparison with a constant bounds from above, if it has this `truth`, and that bound.
    fn upper_bound(&self, op: Op, operands: &[Value], truth: bool) -> Option<(Value, u64)> {
        let (value, limit, margin) = match if truth { op } else { opposite(op)? } {
            Op::Less => (operands[0], operands[1], 1),
            Op::LessEqual => (operands[0], operands[1], 0),
            Op::Greater => (operands[1], operands[0], 1),
            Op::GreaterEqual => (operands[1], operands[0], 0),
            _ => return None,
        };
        Some((value, self.small_number(limit)?.checked_sub(margin)?))
    }

    fn small_number(&self, value: Value) -> Option<u64> {
        let number = u64::try_from(self.stream.module.integer(value)?).ok()?;
        (number <= LIMIT && is_word(self.stream.type_of(value))).then_some(number)
    }

    fn set_bound(&mut self, value: Value, bound: u64) {
        let bound = self.stream.u32(bound as u32);
        self.known.insert(bound_key(value), bound);
    }

    /// Bounds the counter of a loop that starts by testing it, and steps it up by a constant.
    pub(super) fn bound_counter(&mut self, region: usize, first_lap: &[Value], next_lap: &[Value]) {
        let Some((position, limit)) = self.tested_counter(region) else { return };
        let (old, phi) = (self.stream.old, Value::local(region + 1 + position));
        let step = match old.definition(next_lap[position]) {
            Some((sum, &[left, right])) if sum.op == Op::Add && left == phi => self.small_number(right),
            _ => None,
        };
        let bound = step.zip(self.bound(first_lap[position], STEPS)).map(|(step, first)| first.max(limit + step));
        if let Some(bound) = bound.filter(|&bound| bound <= LIMIT) {
            self.set_bound(self.stream.value(phi), bound);
        }
    }

    /// Which of a loop's phis is at most what number, in each lap that gets past the loop's first branch.
    fn tested_counter(&self, region: usize) -> Option<(usize, u64)> {
        let (outline, old) = (self.stream.outline, self.stream.old);
        let test =
            outline.arm(region).find(|&index| old[index].op.opens_region()).filter(|&index| old[index].op == Op::If)?;
        let exit = outline.end(test) - 1;
        let stays_if = match exit - test {
            1 => false,
            2 if old[test + 1].op == Op::Else => true,
            _ => return None,
        };
        let leaves = old[exit].op == Op::Break && old.operands_at(exit)[0] == Value::local(region);
        let (comparison, operands) = old.definition(old.operands_at(test)[0]).filter(|_| leaves)?;
        let (counter, limit) = self.upper_bound(comparison.op, operands, stays_if)?;
        Some((outline.phis(region).position(|phi| Value::local(phi) == counter)?, limit))
    }

    /// A number that `value` is not above, if it is certainly not negative.
    fn bound(&self, value: Value, steps: u32) -> Option<u64> {
        let Some((instruction, operands)) = self.stream.draft.code.definition(value) else {
            return self.small_number(value);
        };
        if let Some(bound) = self.known.get(&bound_key(value)) {
            return self.small_number(bound);
        }
        let of = |position: usize| self.bound(operands[position], steps.checked_sub(1)?);
        let either = || [of(0), of(1)].into_iter().flatten().min();
        let bound = match instruction.op {
            _ if !is_word(instruction.ty) => None,
            Op::Copy => of(0),
            Op::Convert | Op::Bitcast
                if keeps_bits(instruction.op, self.stream.type_of(operands[0]), instruction.ty) =>
            {
                of(0)
            }
            Op::Add => Some(of(0)? + of(1)?),
            Op::Mul => Some(of(0)? * of(1)?),
            Op::And => either(),
            Op::Min if instruction.ty == Type::U32 => either(),
            Op::Div | Op::DivTotal => of(0)?.checked_div(self.small_number(operands[1])?),
            Op::Rem | Op::RemTotal if instruction.ty == Type::U32 || of(0).is_some() => {
                self.small_number(operands[1])?.checked_sub(1)
            }
            Op::ShiftRight | Op::ShiftRightMasked => {
                let whole = of(0).or((instruction.ty == Type::U32).then_some(u32::MAX.into()))?;
                Some(whole >> self.small_number(operands[1]).filter(|&count| count < 32)?)
            }
            Op::Select => Some(of(1)?.max(of(2)?)),
            _ => None,
        };
        bound.filter(|&bound| bound <= LIMIT)
    }

    /// What an operation on `value` and a constant gives, where the bound of `value` decides it.
    pub(super) fn drop_guard(&mut self, op: Op, value: Value, constant: Value) -> Option<Value> {
        let number =
            self.small_number(constant).filter(|_| matches!(op, Op::Min | Op::And | Op::Less | Op::GreaterEqual))?;
        let bound = self.bound(value, STEPS)?;
        match op {
            Op::Min if bound <= number => Some(value),
            Op::And if bound <= number && (number + 1).is_power_of_two() => Some(value),
            Op::Less | Op::GreaterEqual if bound < number => Some(self.stream.bool(op == Op::Less)),
            _ => None,
        }
    }
}
