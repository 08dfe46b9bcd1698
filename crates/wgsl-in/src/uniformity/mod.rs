//! The uniformity analysis: proves that derivatives, barriers and subgroup operations run in uniform control flow.
//!
//! It builds the specification's graph from the IR, whose regions and exits are the source's statements with the
//! unreachable ones left out. A function is looked at only if it reaches such an operation, or is called by one
//! that does, and most of those need no graph.

mod explain;
mod graph;
mod rules;
mod summary;
mod translated;
mod variables;
mod walk;

use polyshade_base::{Arena, Diagnostics, SourceFile};
use polyshade_ir::{FunctionId, Module, Op};

use self::rules::Rules;
use self::summary::Summary;
pub use self::translated::check_barriers;
use crate::check::{CallGraph, Scopes};
use crate::syntax::ast::Filter;

pub fn check(file: &SourceFile, module: &Module, filters: &[Filter], calls: &CallGraph, diagnostics: &mut Diagnostics) {
    for scope in [Scopes::WHOLE, Scopes::SUBGROUP] {
        let mut roots =
            calls.nodes.entries().filter(|(_, node)| node.is_sound && node.collectives.contains(scope)).peekable();
        if roots.peek().is_none() {
            continue;
        }
        let summaries = Arena::filled(Summary::default(), module.functions.len());
        let mut analysis =
            Analysis { source: Some((file, calls)), module, rules: Rules { module, filters, scope }, summaries };
        let mut is_complete = Arena::filled(false, module.functions.len());
        for (root, _) in roots {
            if let Some(summary) = analysis.summarize_plain(root) {
                analysis.summaries[root] = summary;
                continue;
            }
            for function in calls.descendants(root, |next| !std::mem::replace(&mut is_complete[next], true)) {
                analysis.summaries[function] = analysis.summarize(function, diagnostics);
            }
        }
    }
}

struct Analysis<'a> {
    /// What the module was made from, unless that is another language.
    source: Option<(&'a SourceFile, &'a CallGraph)>,
    module: &'a Module,
    rules: Rules<'a>,
    summaries: Arena<FunctionId, Summary>,
}

impl Analysis<'_> {
    /// What `function` asks of its callers, if it is only that they call it in uniform control flow: that is, if all
    /// its requirements are on control flow that no condition decides.
    fn summarize_plain(&self, function: FunctionId) -> Option<Summary> {
        let code = &self.module.functions[function].code;
        let (mut depth, mut may_have_returned, mut summary) = (0, false, Summary::default());
        for (index, instruction) in code.instructions().iter().enumerate() {
            let requirement = match instruction.op {
                Op::If | Op::Loop | Op::Switch => {
                    depth += 1;
                    continue;
                }
                Op::End => {
                    depth -= 1;
                    continue;
                }
                Op::Return => {
                    may_have_returned = true;
                    continue;
                }
                Op::Call => match &self.summaries[walk::callee(code, index)] {
                    callee if callee.inputs.is_empty() => callee.control,
                    _ => return None,
                },
                op if rules::uniform_operand(op).is_some() => return None,
                _ => self.rules.requirement(code, index),
            };
            if requirement.is_some() && (depth > 0 || may_have_returned) {
                return None;
            }
            summary.control = summary.control.into_iter().chain(requirement).rev().max_by_key(|most| most.severity);
        }
        Some(summary)
    }
}
