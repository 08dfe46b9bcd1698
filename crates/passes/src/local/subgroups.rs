//! Subgroup operations in terms of more common ones.

use polyshade_ir::{BuiltIn, Op, Scalar, Scan, Type, Value};

use super::{Expander, When};
use crate::interface::first_bits;
use crate::workgroup::built_in_input;

pub(super) fn expand(x: &mut Expander, op: Op, ty: Type, operands: &[Value]) -> Option<Value> {
    Some(match (op, operands) {
        (_, &[value, ref others @ ..]) if x.expansions.when(op) == When::Logical => {
            let bits = x.convert(value, Scalar::U32);
            let bits = x.op(op, &[&[bits], others].concat());
            x.not_equal(bits, 0)
        }
        (Op::SubgroupAllEqual, &[value]) => {
            let first = x.unary(Op::SubgroupBroadcastFirst, value);
            let same = x.equal(value, first);
            let is_same = if x.type_of(same).is_scalar() { same } else { x.unary(Op::All, same) };
            x.unary(Op::SubgroupAll, is_same)
        }
        (Op::SubgroupShuffleXor | Op::SubgroupShuffleUp | Op::SubgroupShuffleDown, &[value, distance]) => {
            let step = match op {
                Op::SubgroupShuffleXor => Op::Xor,
                Op::SubgroupShuffleUp => Op::Sub,
                _ => Op::Add,
            };
            let own = invocation(x);
            let other = x.binary(step, own, distance);
            x.op(Op::SubgroupShuffle, &[value, other])
        }
        (Op::SubgroupAdd | Op::SubgroupMul, &[value, scan, ..]) if Scan::from_operand(scan) == Scan::Inclusive => {
            let before = x.emit(op, ty, &[value, Scan::Exclusive.to_operand()]);
            x.binary(if op == Op::SubgroupAdd { Op::Add } else { Op::Mul }, before, value)
        }
        // For a target that leaves the bits beyond the subgroup undefined.
        (Op::SubgroupBallot, _) => {
            let (ballot, size) = (x.emit(op, ty, operands), built_in(x, BuiltIn::SubgroupSize, "subgroup_size"));
            let mask = first_bits(x, size);
            x.and(ballot, mask)
        }
        (Op::SubgroupInverseBallot, &[ballot]) => {
            let own = invocation(x);
            x.op(Op::SubgroupBallotBit, &[ballot, own])
        }
        (Op::SubgroupBallotBit, &[ballot, index]) => {
            let (word, bit) = (x.shift(Op::ShiftRight, index, 5), x.and(index, 31));
            let word = x.and(word, 3);
            let word = x.emit(Op::Index, Type::U32, &[ballot, word]);
            let moved = x.shift(Op::ShiftRight, word, bit);
            let bit = x.and(moved, 1);
            x.not_equal(bit, 0)
        }
        (Op::SubgroupBallotCount, &[ballot, scan]) => {
            let counted = match Scan::from_operand(scan) {
                Scan::Exclusive => invocation(x),
                Scan::Inclusive => {
                    let own = invocation(x);
                    x.add(own, 1)
                }
                _ => built_in(x, BuiltIn::SubgroupSize, "subgroup_size"),
            };
            let mask = first_bits(x, counted);
            let counted = x.and(ballot, mask);
            let counts = x.unary(Op::CountOnes, counted);
            x.reduce(Op::Add, counts)
        }
        (Op::SubgroupBallotLowest | Op::SubgroupBallotHighest, &[ballot]) => {
            // A word with no bit gives all ones: the greatest as unsigned, and the least as signed.
            let is_lowest = op == Op::SubgroupBallotLowest;
            let in_words = x.unary(if is_lowest { Op::LowestBit } else { Op::HighestBit }, ballot);
            let starts = x.vector(Scalar::U32, &[0, 32, 64, 96]);
            let positions = x.or(in_words, starts);
            let positions = x.convert(positions, if is_lowest { Scalar::U32 } else { Scalar::I32 });
            let position = x.reduce(if is_lowest { Op::Min } else { Op::Max }, positions);
            x.convert(position, Scalar::U32)
        }
        _ => return None,
    })
}

fn invocation(x: &mut Expander) -> Value {
    built_in(x, BuiltIn::SubgroupLocalInvocationId, "subgroup_invocation_id")
}

/// Loads a built-in input. The interface pass merges inputs that are the same built-in value.
fn built_in(x: &mut Expander, built_in: BuiltIn, name: &str) -> Value {
    let globals: Vec<_> = x.module.globals.handles().collect();
    let input = built_in_input(x.module, &globals, built_in, Type::U32, name);
    let value = x.load(input.into());
    x.convert(value, Scalar::U32)
}
