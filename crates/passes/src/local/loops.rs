//! Ends loops that might not end.
//!
//! Compilers downstream assume that a loop ends, and may remove guards from a program whose loop does not. A loop is
//! left alone if a variable steps toward a limit on every lap and nothing else writes to it. Any other gets a 64-bit
//! count of its laps.

use polyshade_base::Order;
use polyshade_ir::{Code, Flags, Module, Op, Rewriter, Scalar, Source, Type, Value};

/// What is known of an open loop.
struct Lap {
    start: usize,
    /// How many regions are open directly inside it.
    depth: usize,
    /// Whether a `Continue` can skip what comes now.
    may_skip: bool,
    /// The variable, and how it must compare with the limit for the loop to go on.
    test: Option<(Value, Op, Value)>,
    /// The variable's only write so far, if that is a step which every lap takes.
    step: Option<i128>,
    /// The index of the instruction that computes the step.
    sum: usize,
    writes: u32,
}

/// What is known of the loops of a function.
#[derive(Default)]
pub(super) struct Loops {
    /// The index of each loop that may not end, and of its last phi.
    pub unbounded: Vec<usize>,
    /// The indices, in order, of the sums that step the other loops. They cannot overflow.
    pub steps: Vec<usize>,
}

pub(super) fn classify(module: &Module, code: &Code) -> Loops {
    let (mut found, mut laps, mut depth) = (Loops::default(), Vec::<Lap>::new(), 0);
    // Writes through another name for a variable would go unseen.
    let is_aliased = |variable: Value| {
        code.instructions().iter().any(|other| other.op == Op::Copy && code.operands(other)[0] == variable)
    };
    let copies_pointers = code.instructions().iter().any(|other| other.op == Op::Copy && !other.ty.is_numeric());
    for (index, instruction) in code.instructions().iter().enumerate() {
        match instruction.op {
            Op::If | Op::Switch | Op::Block => depth += 1,
            Op::Loop => {
                depth += 1;
                let test = exit_test(code, index).filter(|&(variable, ..)| !copies_pointers || !is_aliased(variable));
                laps.push(Lap { start: index, depth, may_skip: false, test, step: None, sum: 0, writes: 0 });
            }
            Op::End => {
                match laps.pop_if(|lap| lap.depth == depth) {
                    Some(lap) if ends(module, code, &lap) => found.steps.push(lap.sum),
                    Some(Lap { start, .. }) if !code[start].flags.contains(Flags::SAFE) => {
                        let phis = code.operands_at(start).len();
                        found.unbounded.extend([start].into_iter().chain((phis > 0).then_some(start + phis)));
                    }
                    _ => {}
                }
                depth -= 1;
            }
            Op::Continuing => laps.last_mut().into_iter().for_each(|lap| lap.may_skip = false),
            Op::Continue => {
                let target = code.operands(instruction)[0].payload();
                laps.iter_mut().filter(|lap| lap.start == target).for_each(|lap| lap.may_skip = true);
            }
            Op::Store | Op::Call | Op::Raw => {
                let operands = code.operands(instruction);
                for lap in &mut laps {
                    if let Some((variable, ..)) = lap.test.filter(|(variable, ..)| operands.contains(variable)) {
                        lap.writes += 1;
                        if instruction.op == Op::Store && lap.depth == depth && !lap.may_skip {
                            lap.step = step_of(module, code, variable, operands[1], lap.start);
                            lap.sum = operands[1].payload();
                        }
                    }
                }
            }
            _ => {}
        }
    }
    found.steps.order();
    found
}

/// The local variable that `value` is a load of, after the instruction at `start`.
fn loaded_variable(code: &Code, value: Value, start: usize) -> Option<Value> {
    let (load, operands) = code.definition(value).filter(|_| value.payload() > start)?;
    let (variable, _) = code.definition(*operands.first()?)?;
    (load.op == Op::Load && variable.op == Op::Variable && operands[0].payload() < start).then(|| operands[0])
}

/// The test of the first `If` of the loop at `start`, where that does nothing but leave the loop.
fn exit_test(code: &Code, start: usize) -> Option<(Value, Op, Value)> {
    let is_control = |op: Op| op.opens_region() || op.divides_region() || op.is_terminator() || op == Op::End;
    let at = start + 1 + code.instructions()[start + 1..].iter().position(|next| is_control(next.op))?;
    let mut goes_on_if = code[at + 1].op == Op::Else;
    let exit = at + 1 + usize::from(goes_on_if);
    if code[at].op != Op::If || code[exit].op != Op::Break || code.operands_at(exit)[0] != Value::local(start) {
        return None;
    }
    let (mut test, mut operands) = code.definition(code.operands_at(at)[0])?;
    if test.op == Op::Not {
        (test, operands) = code.definition(operands[0])?;
        goes_on_if = !goes_on_if;
    }
    let op = match (test.op, goes_on_if) {
        (Op::Less, true) | (Op::GreaterEqual, false) => Op::Less,
        (Op::LessEqual, true) | (Op::Greater, false) => Op::LessEqual,
        (Op::Greater, true) | (Op::LessEqual, false) => Op::Greater,
        (Op::GreaterEqual, true) | (Op::Less, false) => Op::GreaterEqual,
        _ => return None,
    };
    Some((loaded_variable(code, operands[0], start)?, op, super::uncopied(code, operands[1])))
}

/// By how much `value` exceeds `variable`.
fn step_of(module: &Module, code: &Code, variable: Value, value: Value, start: usize) -> Option<i128> {
    let (sum, operands) = code.definition(value).filter(|(sum, _)| matches!(sum.op, Op::Add | Op::Sub))?;
    let step = module.integer(operands[1]).filter(|_| loaded_variable(code, operands[0], start) == Some(variable))?;
    Some(if sum.op == Op::Add { step } else { -step })
}

/// Whether the variable moves toward its limit, and cannot wrap around on the way.
fn ends(module: &Module, code: &Code, lap: &Lap) -> bool {
    let (Some((_, op, limit)), Some(step), 1) = (lap.test, lap.step, lap.writes) else { return false };
    let Some(scalar) = module.type_of(code, limit).scalar().filter(|scalar| scalar.is_integer()) else { return false };
    let (least, greatest) = scalar.integer_range();
    let is_strict = i128::from(matches!(op, Op::Less | Op::Greater));
    match op {
        Op::Less | Op::LessEqual => {
            step > 0 && module.integer(limit).unwrap_or(greatest) - is_strict + step <= greatest
        }
        _ => step < 0 && module.integer(limit).unwrap_or(least) + is_strict + step >= least,
    }
}

/// Copies a `Loop` or its last phi. The count is declared before the one, and tested after whichever comes last.
pub(super) fn bound(rewriter: &mut Rewriter, source: Source, waiting: &mut (Value, Value)) -> Value {
    let halves = Type::vector(Scalar::U32, 2);
    if source.op == Op::Loop {
        let (all, name) = (rewriter.integer(halves, -1), rewriter.module.names.intern("laps_left"));
        let counter = rewriter.variable(halves, all);
        waiting.1 = rewriter.name(counter, name);
    }
    let value = rewriter.copy(source);
    if source.op == Op::Loop {
        waiting.0 = value;
        if !source.operands.is_empty() {
            return value;
        }
    }
    let (region, counter) = *waiting;
    let (left, none) = (rewriter.load(counter), rewriter.zero(halves));
    let are_spent = rewriter.op(Op::Equal, &[left, none]);
    let is_spent = rewriter.op(Op::All, &[are_spent]);
    rewriter.statement(Op::If, &[is_spent]);
    let mut exit = vec![region];
    exit.extend(result_types(source.code, source.index).map(|ty| rewriter.zero(ty)));
    rewriter.statement(Op::Break, &exit);
    rewriter.statement(Op::End, &[]);
    let borrows = rewriter.extract(are_spent, 0);
    let (one, borrow) = (rewriter.u32(1), rewriter.convert(borrows, Scalar::U32));
    let decrement = rewriter.emit(Op::Construct, halves, &[one, borrow]);
    let left = rewriter.op(Op::Sub, &[left, decrement]);
    rewriter.store(counter, left);
    value
}

/// The types of the phis after the region that is open just after `index`.
fn result_types(code: &Code, index: usize) -> impl Iterator<Item = Type> {
    let mut depth = 1;
    let inside = code.instructions()[index + 1..].iter().skip_while(move |next| {
        depth += i32::from(next.op.opens_region()) - i32::from(next.op == Op::End);
        depth > 0
    });
    inside.skip(1).take_while(|next| next.op == Op::Phi).map(|phi| phi.ty)
}
