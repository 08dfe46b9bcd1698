//! The node of each local variable's value, and how values meet where control flow does.

use polyshade_base::HashMap;

use super::graph::{Graph, Label, Node};

/// A variable is known by the index of its `Variable` or `Parameter` instruction.
pub struct Variables {
    states: Vec<State>,
    /// What the open arms have overwritten, once for each arm and variable.
    undo: Vec<(usize, State)>,
    /// The arm that is being walked, by the index of its marker.
    arm: usize,
}

#[derive(Clone, Copy)]
struct State {
    value: Option<Node>,
    /// The arm that last assigned it.
    arm: usize,
}

/// A place to come back to.
#[derive(Clone, Copy)]
pub struct Mark {
    undo: usize,
    arm: usize,
}

/// The values that exits bring to one place.
#[derive(Default)]
pub struct Join {
    exits: usize,
    /// Whether variables declared since the mark are still in scope there.
    keeps_declarations: bool,
    /// Each variable that some exit changed, in order, with its node and how many exits changed it.
    changed: Vec<Changed>,
    positions: HashMap<usize, usize>,
}

struct Changed {
    variable: usize,
    node: Node,
    count: usize,
    last_exit: usize,
}

impl Join {
    pub fn continuing() -> Self {
        Self { keeps_declarations: true, ..Self::default() }
    }

    pub fn is_reached(&self) -> bool {
        self.exits > 0
    }
}

impl Variables {
    pub fn new(instructions: usize) -> Self {
        Self { states: vec![State { value: None, arm: 0 }; instructions], undo: Vec::new(), arm: 0 }
    }

    /// The value of `variable`, unless it is not declared yet or is not in function memory.
    #[inline]
    pub fn get(&self, variable: usize) -> Option<Node> {
        self.states[variable].value
    }

    #[inline]
    pub fn set(&mut self, variable: usize, value: Node) {
        let old = std::mem::replace(&mut self.states[variable], State { value: Some(value), arm: self.arm });
        if old.arm != self.arm {
            self.undo.push((variable, old));
        }
    }

    pub fn mark(&self) -> Mark {
        Mark { undo: self.undo.len(), arm: self.arm }
    }

    /// Starts the arm whose marker is at `index`.
    pub fn enter(&mut self, index: usize) {
        self.arm = index + 1;
    }

    /// Gives the variables the values that they had at `mark`.
    pub fn restore(&mut self, mark: Mark) {
        for (variable, state) in self.undo.drain(mark.undo..).rev() {
            self.states[variable] = state;
        }
        self.arm = mark.arm;
    }

    /// Brings what has changed since `mark` to `join`.
    pub fn exit(&self, mark: Mark, join: &mut Join, graph: &mut Graph) {
        join.exits += 1;
        for &(variable, _) in &self.undo[mark.undo..] {
            let position = *join.positions.entry(variable).or_insert_with(|| {
                join.changed.push(Changed { variable, node: graph.add(Label::Plain, []), count: 0, last_exit: 0 });
                join.changed.len() - 1
            });
            let changed = &mut join.changed[position];
            if let Some(value) = self.get(variable).filter(|_| changed.last_exit != join.exits) {
                (changed.count, changed.last_exit) = (changed.count + 1, join.exits);
                graph.connect(changed.node, value);
            }
        }
    }

    /// Takes the values of `join`. The variables must be as they were at its mark.
    pub fn arrive(&mut self, join: Join, graph: &mut Graph) {
        for Changed { variable, node, count, .. } in join.changed {
            if !join.keeps_declarations && self.get(variable).is_none() {
                continue;
            }
            if let Some(unchanged) = self.get(variable).filter(|_| count < join.exits) {
                graph.connect(node, unchanged);
            }
            self.set(variable, node);
        }
    }
}
