//! Recognizes the `If` regions that are `&&`, `||` or `?:`.

use polyshade_ir::{Code, Module, Op, Type, Value};

/// The most instructions in such a region.
pub(super) const LONGEST: usize = 64;

/// An expression that evaluates its other operands only as its condition says.
#[derive(Clone, Copy)]
pub(super) enum Choice {
    /// `&&` or `||`: the operation, whether the condition is negated, the condition and the other operand.
    Logical(Op, bool, Value, Value),
    Ternary(Value, Value, Value),
}

impl Choice {
    /// The choice that the phi at `phi` receives from the `If` at `opener`, whose `Else` is at `divider`.
    pub fn of(module: &Module, code: &Code, opener: usize, divider: usize, phi: usize) -> Self {
        let condition = code.operands_at(opener)[0];
        let (if_true, if_false) = (code.operands_at(divider - 1)[1], code.operands_at(phi - 2)[1]);
        let negated = code.definition(condition).filter(|(it, _)| it.op == Op::Not).map(|(_, operands)| operands[0]);
        let known = |value: Value, holds: bool| match module.integer(value) {
            _ if code[phi].ty != Type::BOOL => None,
            Some(truth) => Some(truth != 0),
            None if value == condition => Some(holds),
            None => (negated == Some(value)).then_some(!holds),
        };
        let logical = |op, is_negated, other| match negated {
            Some(inner) if is_negated => Self::Logical(op, false, inner, other),
            _ => Self::Logical(op, is_negated, condition, other),
        };
        match (known(if_true, true), known(if_false, false)) {
            (_, Some(false)) => logical(Op::And, false, if_true),
            (Some(true), _) => logical(Op::Or, false, if_false),
            (Some(false), _) => logical(Op::And, true, if_false),
            (_, Some(true)) => logical(Op::Or, true, if_true),
            _ => Self::Ternary(condition, if_true, if_false),
        }
    }

    /// The condition, then the operands that depend on it.
    pub fn operands(self) -> [Value; 3] {
        match self {
            Self::Logical(_, _, condition, other) => [condition, other, Value::NONE],
            Self::Ternary(condition, if_true, if_false) => [condition, if_true, if_false],
        }
    }
}

/// The `If` and the `Else` of the region before `phi`, if each arm is one expression.
///
/// `is_expression` says whether an instruction that is no marker can be part of one.
pub(super) fn find(
    module: &Module,
    code: &Code,
    phi: usize,
    has_ternary: bool,
    is_expression: impl Fn(usize) -> bool,
) -> Option<(usize, usize)> {
    // Each open region's phi and `Else`, and a bit for each instruction before `phi` that has a use.
    let (mut open, mut used) = (smallvec::SmallVec::<[(usize, usize); 4]>::new(), 0_u64);
    let mut note_uses = |operands: &[Value]| {
        let distances = operands.iter().filter_map(|operand| phi.checked_sub(operand.as_local()?));
        distances.filter(|&distance| distance < LONGEST).fold(0, |repeated, distance| {
            let again = used & 1 << distance;
            used |= 1 << distance;
            repeated | again
        })
    };
    let mut repeated = 0;
    for index in (phi.saturating_sub(LONGEST - 1)..=phi).rev() {
        let gives_value = |exit: usize| code[exit].op == Op::Break && code.operands_at(exit).len() == 2;
        match code[index].op {
            Op::Phi if index >= 2 && code[index - 1].op == Op::End && gives_value(index - 2) => {
                let is_simple = code[index].ty.is_scalar() || code[index].ty.is_vector();
                (is_simple && code[index + 1].op != Op::Phi && (index == phi || code.name(index).is_none()))
                    .then_some(())?;
                open.push((index, 0));
            }
            Op::End if code[index + 1].op == Op::Phi => {}
            Op::Else if gives_value(index - 1) => open.last_mut()?.1 = index,
            Op::Break => {}
            Op::If => {
                let (end, divider) = open.pop().filter(|&(_, divider)| divider != 0)?;
                let is_own = |exit: usize| code.operands_at(exit)[0] == Value::local(index);
                (is_own(divider - 1) && is_own(end - 2) && code[index].flags.is_empty()).then_some(())?;
                let choice = Choice::of(module, code, index, divider, end);
                (has_ternary || matches!(choice, Choice::Logical(..))).then_some(())?;
                repeated |= note_uses(&choice.operands());
                if open.is_empty() {
                    return (repeated & ((1 << (phi - index)) - 1) == 0).then_some((index, divider));
                }
            }
            _ if is_expression(index) && code.name(index).is_none() => repeated |= note_uses(code.operands_at(index)),
            _ => return None,
        }
    }
    None
}
