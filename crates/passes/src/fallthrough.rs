//! Lowers `Fallthrough`, without copying code.
//!
//! Cases that fall into one another become one case. In it, each but the last is an `If` on whether the selector
//! entered there or earlier.

use polyshade_base::HashMap;
use polyshade_ir::{Builder, Code, Op, Value};

use crate::Program;

/// Cases that fall into one another.
struct Chain {
    switch: usize,
    cases: Vec<usize>,
    /// Whether the selector has entered at a case so far.
    has_entered: Value,
}

/// Leaves no `Fallthrough`.
pub fn lower(program: &mut Program) {
    if !program.has(&[Op::Fallthrough]) {
        return;
    }
    for function in program.functions.clone() {
        let (mut chains, places) = find_chains(&program.module.functions[function].code);
        if chains.is_empty() {
            continue;
        }
        program.rewrite(function, |rewriter, source| {
            if source.op == Op::Fallthrough {
                return Some(rewriter.statement(Op::End, &[]));
            }
            let &(chain, position) = places.get(&source.index)?;
            let Chain { switch, cases, has_entered } = &mut chains[chain];
            let values_of = |cases: &[usize]| -> Vec<_> {
                cases.iter().flat_map(|&case| source.code.operands_at(case)).copied().collect()
            };
            if position == 0 {
                rewriter.statement(Op::Case, &values_of(cases));
            }
            if position + 1 < cases.len() {
                let selector = rewriter.remapped(source.code.operands_at(*switch)[0]);
                *has_entered = if source.operands.contains(&Value::NONE) {
                    let enters_later = is_among(rewriter, selector, &values_of(&cases[position + 1..]), Value::NONE);
                    rewriter.op(Op::Not, &[enters_later])
                } else {
                    is_among(rewriter, selector, source.operands, *has_entered)
                };
                rewriter.statement(Op::If, &[*has_entered]);
            }
            Some(Value::NONE)
        });
    }
    program.checkpoint("lower fallthrough");
}

/// The chains, and for each `Case` in one, that chain and its position there.
fn find_chains(code: &Code) -> (Vec<Chain>, HashMap<usize, (usize, usize)>) {
    let (mut chains, mut places) = (Vec::<Chain>::new(), HashMap::<usize, (usize, usize)>::default());
    // Each open region, and its latest case.
    let mut open = Vec::new();
    for (index, instruction) in code.instructions().iter().enumerate() {
        match (instruction.op, open.last_mut()) {
            (op, _) if op.opens_region() => open.push((index, index)),
            (Op::End, _) => drop(open.pop()),
            (Op::Case, Some((_, case))) => *case = index,
            (Op::Fallthrough, Some(&mut (switch, case))) => {
                let &mut (chain, position) = places.entry(case).or_insert_with(|| {
                    chains.push(Chain { switch, cases: vec![case], has_entered: Value::NONE });
                    (chains.len() - 1, 0)
                });
                chains[chain].cases.push(index + 1);
                places.insert(index + 1, (chain, position + 1));
            }
            _ => {}
        }
    }
    (chains, places)
}

/// Whether `selector` is one of `values`, or `already` holds, if that is present.
fn is_among(builder: &mut Builder, selector: Value, values: &[Value], already: Value) -> Value {
    values.iter().fold(already, |already, &value| {
        let is_equal = builder.op(Op::Equal, &[selector, value]);
        if already.is_some() { builder.op(Op::Or, &[already, is_equal]) } else { is_equal }
    })
}
