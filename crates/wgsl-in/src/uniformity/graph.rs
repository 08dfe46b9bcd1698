//! The graph. An edge says that its start is uniform only if its end is.

use polyshade_base::{Arena, Span, handle};

use super::summary::Input;

handle! {
    pub struct Node
}

/// What a node stands for, as far as a search or an explanation cares.
#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Label {
    Plain,
    /// The control flow at the start of the function.
    Start,
    Input(Input),
    /// The control flow under this condition.
    Condition(Span),
    /// A variable after this assignment.
    Assignment(Span),
    /// What this call gives.
    Call(Span),
    /// A value that may differ between invocations, whatever it is computed from.
    Source(Span),
}

#[derive(Default)]
pub struct Graph {
    nodes: Arena<Node, Entry>,
    /// The end of each edge, and the edge before it from the same start.
    edges: Vec<(Node, Option<u32>)>,
    /// The number of the current stage of the search, and of its first.
    stage: u32,
    first_stage: u32,
    /// Where the current stage stopped, since an earlier one had been there.
    pub met: Vec<Node>,
}

struct Entry {
    label: Label,
    last_edge: Option<u32>,
    /// The last stage that reached it, and the node from which it did.
    reached: (u32, Option<Node>),
}

impl Graph {
    #[inline]
    pub fn add(&mut self, label: Label, ends: impl IntoIterator<Item = Node>) -> Node {
        let node = self.nodes.push(Entry { label, last_edge: None, reached: (0, None) });
        ends.into_iter().for_each(|end| self.connect(node, end));
        node
    }

    #[inline]
    pub fn connect(&mut self, start: Node, end: Node) {
        let last = self.nodes[start].last_edge;
        if last.is_none_or(|last| self.edges[last as usize].0 != end) {
            self.nodes[start].last_edge = Some(self.edges.len() as u32);
            self.edges.push((end, last));
        }
    }

    pub fn label(&self, node: Node) -> Label {
        self.nodes[node].label
    }

    /// Forgets which nodes have been reached.
    pub fn start_search(&mut self) {
        self.start_stage();
        self.first_stage = self.stage;
    }

    /// Goes on with the search, and tells apart what it has reached so far.
    pub fn start_stage(&mut self) {
        self.stage += 1;
        self.met.clear();
    }

    /// Fills `found` with the nodes that `root` reaches and the search has not reached yet, nearest first.
    pub fn reach(&mut self, root: Node, found: &mut Vec<Node>) {
        found.clear();
        self.visit(root, None, found);
        let mut next = 0;
        while let Some(&node) = found.get(next) {
            let mut edge = self.nodes[node].last_edge;
            while let Some((end, before)) = edge.map(|edge| self.edges[edge as usize]) {
                self.visit(end, Some(node), found);
                edge = before;
            }
            next += 1;
        }
    }

    #[inline]
    fn visit(&mut self, node: Node, from: Option<Node>, found: &mut Vec<Node>) {
        let stage = self.nodes[node].reached.0;
        if stage < self.first_stage {
            self.nodes[node].reached = (self.stage, from);
            found.push(node);
        } else if stage != self.stage {
            self.met.push(node);
        }
    }

    /// The labels on the way by which the search reached `node`, from `node` back to the root.
    pub fn path(&self, node: Node) -> impl Iterator<Item = Label> {
        std::iter::successors(Some(node), |&node| self.nodes[node].reached.1).map(|node| self.label(node))
    }
}
