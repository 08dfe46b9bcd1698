//! Searches a function's graph, for failures and for what its callers need to know.

use std::cmp::Reverse;

use polyshade_base::{Diagnostics, HashMap, Order, Span};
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
    /// What several of those, or the result, depend on.
    pub shared: Vec<Dependence>,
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
    /// The index in [`Summary::shared`] of what else it depends on.
    pub shared: Option<usize>,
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
        let mut sharing = Sharing { graph, found, meetings: Vec::new(), indices: HashMap::default() };
        sharing.graph.start_search();
        summary.result = sharing.dependence(result);
        summary.outputs = outputs.into_iter().map(|(parameter, node)| (parameter, sharing.dependence(node))).collect();
        summary.shared = sharing.finish();
        summary
    }
}

/// Finds what the values that a function gives depend on. What several have in common is listed once, or else
/// many pointer parameters would cost the square of their number, here and at each call.
struct Sharing {
    graph: Graph,
    found: Vec<Node>,
    /// Each set of nodes at which the search for a value met those for earlier ones.
    meetings: Vec<Vec<Node>>,
    indices: HashMap<Vec<Node>, usize>,
}

impl Sharing {
    fn dependence(&mut self, node: Node) -> Dependence {
        self.graph.start_stage();
        self.graph.reach(node, &mut self.found);
        let mut met = std::mem::take(&mut self.graph.met);
        met.order();
        met.dedup();
        self.found
            .extend(met.extract_if(.., |&mut node| matches!(self.graph.label(node), Label::Input(_) | Label::Start)));
        let shared = (!met.is_empty()).then(|| {
            *self.indices.entry(met.clone()).or_insert_with(|| {
                self.meetings.push(met);
                self.meetings.len() - 1
            })
        });
        let mut dependence = Dependence { shared, ..Dependence::default() };
        dependence.add(&self.graph, &self.found);
        dependence
    }

    fn finish(self) -> Vec<Dependence> {
        let Self { mut graph, mut found, meetings, .. } = self;
        let beyond = |meeting: Vec<Node>| {
            let mut dependence = Dependence::default();
            graph.start_search();
            for node in meeting {
                graph.reach(node, &mut found);
                dependence.add(&graph, &found);
            }
            dependence
        };
        meetings.into_iter().map(beyond).collect()
    }
}

impl Dependence {
    fn add(&mut self, graph: &Graph, nodes: &[Node]) {
        for &node in nodes {
            match graph.label(node) {
                Label::Source(span) => self.source = self.source.or(Some(span)),
                Label::Input(input) => self.inputs.push(input),
                _ => {}
            }
        }
    }
}
