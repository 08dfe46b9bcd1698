//! Searches a function's graph, for failures and for what its callers need to know.

use std::cmp::Reverse;

use polyshade_base::{Diagnostics, Order, Span};
use polyshade_ir::FunctionId;

use super::Analysis;
use super::graph::{Graph, Label, Node};
use super::rules::Requirement;
use super::walk::Walk;

#[derive(Clone, Default)]
pub struct Summary {
    /// Why it must be called in uniform control flow.
    pub control: Option<Requirement>,
    /// The inputs that must be uniform, and why.
    pub inputs: Vec<(Input, Requirement)>,
    pub result: Dependence,
    /// What each pointer parameter into function memory points to afterwards.
    pub outputs: Vec<(usize, Dependence)>,
}

/// A parameter, or what it points to.
#[derive(Clone, Copy, PartialEq, Eq)]
pub struct Input {
    pub parameter: usize,
    pub is_contents: bool,
}

/// What a value that a function gives depends on.
#[derive(Clone, Default)]
pub struct Dependence {
    /// A value in the function that may differ between invocations.
    pub source: Option<Span>,
    pub inputs: Vec<Input>,
}

impl Analysis<'_> {
    pub(super) fn summarize(&self, function: FunctionId, diagnostics: &mut Diagnostics) -> Summary {
        let Walk { mut graph, mut sites, result, outputs, .. } = Walk::run(self, function);
        let (mut summary, mut found) = (Summary::default(), Vec::new());
        // One search serves all sites, so each cause is reported once, at the highest severity that it has.
        sites.order_by_key(|site| Reverse(site.requirement.severity));
        graph.start_search();
        for site in &sites {
            graph.reach(site.node, &mut found);
            if let Some(&source) = found.iter().find(|&&node| matches!(graph.label(node), Label::Source(_))) {
                diagnostics.push(self.explain(site, graph.path(source)));
            }
            for &node in &found {
                match graph.label(node) {
                    Label::Start => summary.control = Some(site.requirement),
                    Label::Input(input) => summary.inputs.push((input, site.requirement)),
                    _ => {}
                }
            }
        }
        summary.result = dependence(&mut graph, result, &mut found);
        let output = |(parameter, node)| (parameter, dependence(&mut graph, node, &mut found));
        summary.outputs = outputs.into_iter().map(output).collect();
        summary
    }
}

fn dependence(graph: &mut Graph, node: Node, found: &mut Vec<Node>) -> Dependence {
    let mut dependence = Dependence::default();
    graph.start_search();
    graph.reach(node, found);
    for &node in found.iter() {
        match graph.label(node) {
            Label::Source(span) => dependence.source = dependence.source.or(Some(span)),
            Label::Input(input) => dependence.inputs.push(input),
            _ => {}
        }
    }
    dependence
}
