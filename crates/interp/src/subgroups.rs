//! Runs an operation that the active invocations of a subgroup do together.

use polyshade_ir::eval::{self, Numeric};
use polyshade_ir::{Op, Scalar, Scan, Type, Value};

use crate::machine::{Invocation, Lane, Machine, Shared, State, Step};
use crate::plan::Plan;

/// What one active invocation brings.
struct Share {
    position: usize,
    value: Vec<Lane>,
    /// Its second operand, if that is a number.
    number: usize,
}

/// A ballot as four words.
pub fn words(ballot: u128) -> [u32; 4] {
    [0, 32, 64, 96].map(|shift| (ballot >> shift) as u32)
}

/// Runs the instruction at which the invocations at the positions `active` wait.
pub fn run(plan: &Plan, shared: &mut Shared, subgroup: &mut [Invocation], active: &[usize]) -> Step {
    let mut share = |&position: &usize| {
        let machine = Machine { plan, shared, invocation: &mut subgroup[position] };
        let lanes = |at: usize| machine.current().2.get(at).map_or(&[][..], |&operand| machine.lanes(operand));
        Share { position, value: lanes(0).to_vec(), number: lanes(1).first().map_or(0, |lane| lane.bits as usize) }
    };
    let shares: Vec<_> = active.iter().map(&mut share).collect();
    for own in &shares {
        let mut machine = Machine { plan, shared, invocation: &mut subgroup[own.position] };
        machine.shared.scratch = result(&machine, own, &shares);
        machine.invocation.state = State::Running;
        machine.finish_instruction();
    }
    Ok(())
}

fn result(machine: &Machine, own: &Share, shares: &[Share]) -> Vec<Lane> {
    let (op, ty, operands) = machine.current();
    let one = |number: u64| vec![Lane::of(number)];
    let holds = |share: &Share| share.value[0].bits != 0;
    let from = |position: usize| match shares.iter().find(|share| share.position == position) {
        Some(share) => share.value.clone(),
        None => vec![Lane::UNDEFINED; own.value.len()],
    };
    let within = u128::MAX >> (128 - machine.plan.settings.subgroup_size);
    let ballot = || own.value.iter().rev().fold(0, |ballot, word| ballot << 32 | u128::from(word.bits)) & within;
    match op {
        Op::SubgroupElect => one((own.position == shares[0].position).into()),
        Op::SubgroupAll => one(shares.iter().all(holds).into()),
        Op::SubgroupAny => one(shares.iter().any(holds).into()),
        Op::SubgroupAllEqual => {
            let (from, own) = (machine.type_of(operands[0]), numeric(machine.type_of(operands[0]), &own.value));
            let equal = |share: &Share| {
                eval::apply(Op::Equal, from.with_scalar(Scalar::Bool), &[own, numeric(from, &share.value)])
            };
            one(shares.iter().filter_map(equal).all(|(answers, _)| !answers.lanes().contains(&0)).into())
        }
        Op::SubgroupBallot => {
            let ballot = shares.iter().filter(|share| holds(share)).map(|share| 1 << share.position).sum();
            words(ballot).map(|word| Lane::of(word.into())).to_vec()
        }
        Op::SubgroupInverseBallot => one((ballot() >> own.position & 1) as u64),
        Op::SubgroupBallotBit => one((ballot() >> (own.number % 128) & 1) as u64),
        Op::SubgroupBallotLowest => one(ballot().trailing_zeros().into()),
        Op::SubgroupBallotHighest => one(ballot().checked_ilog2().unwrap_or(u32::MAX).into()),
        Op::SubgroupBallotCount => one((0..128)
            .filter(|&bit| ballot() >> bit & 1 != 0 && is_scanned(machine, operands, own.position, bit))
            .count() as u64),
        Op::SubgroupBroadcastFirst => shares[0].value.clone(),
        Op::SubgroupBroadcast | Op::SubgroupShuffle => from(own.number),
        Op::SubgroupShuffleXor => from(own.position ^ own.number),
        Op::SubgroupShuffleUp => from(own.position.wrapping_sub(own.number)),
        Op::SubgroupShuffleDown => from(own.position + own.number),
        Op::QuadBroadcast => from(own.position & !3 | own.number),
        Op::QuadSwap => from(own.position ^ (operands[1].payload() + 1)),
        _ => reduce(op, ty, shares.iter().filter(|share| is_scanned(machine, operands, own.position, share.position))),
    }
}

fn numeric(ty: Type, lanes: &[Lane]) -> Numeric {
    Numeric::from_fn(ty, |index| lanes[index].bits)
}

/// Whether the result for the invocation at `own` takes in the one at `other`.
fn is_scanned(machine: &Machine, operands: &[Value], own: usize, other: usize) -> bool {
    match Scan::from_operand(operands[1]) {
        Scan::Reduce => true,
        Scan::Inclusive => other <= own,
        Scan::Exclusive => other < own,
        Scan::Clustered => {
            let size = operands.get(2).map_or(1, |&size| machine.lanes(size)[0].bits.max(1)) as usize;
            other / size == own / size
        }
    }
}

fn reduce<'s>(op: Op, ty: Type, shares: impl Iterator<Item = &'s Share>) -> Vec<Lane> {
    let scalar = ty.scalar().expect("the operand is numeric");
    let (op, identity) = match op {
        Op::SubgroupAdd => (Op::Add, 0),
        Op::SubgroupMul => (Op::Mul, scalar.lane_from_integer(1)),
        Op::SubgroupMin => (Op::Min, scalar.lane_from_float(f64::INFINITY)),
        Op::SubgroupMax => (Op::Max, scalar.lane_from_float(f64::NEG_INFINITY)),
        Op::SubgroupAnd => (Op::And, scalar.lane_from_integer(-1)),
        Op::SubgroupOr => (Op::Or, 0),
        _ => (Op::Xor, 0),
    };
    shares.fold(vec![Lane::of(identity); ty.lanes()], |total, share| {
        let (result, _) =
            eval::apply(op, ty, &[numeric(ty, &total), numeric(ty, &share.value)]).expect("the operation is pure");
        let lane =
            |(index, &bits): (usize, &u64)| Lane { bits, origin: total[index].origin.max(share.value[index].origin) };
        result.lanes().iter().enumerate().map(lane).collect()
    })
}
