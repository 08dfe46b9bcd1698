//! Builds the graph of one function.

use polyshade_base::{Handle, Order, Span};
use polyshade_ir::{Code, FunctionId, Op, Space, Stage, Value};

use super::Analysis;
use super::graph::{Graph, Label, Node};
use super::rules::{self, Requirement};
use super::summary::{Dependence, Input};
use super::variables::{Join, Mark, Variables};

/// A node that must be uniform.
pub struct Site {
    pub node: Node,
    pub requirement: Requirement,
    /// The call, of the built-in function itself or of a function that leads to it.
    pub span: Span,
    /// Whether the node is an argument, and not the control flow.
    pub is_argument: bool,
}

pub struct Walk<'a> {
    analysis: &'a Analysis<'a>,
    code: &'a Code,
    stage: Option<Stage>,
    workgroup_index: Value,
    pub graph: Graph,
    pub sites: Vec<Site>,
    pub result: Node,
    /// Each pointer parameter into function memory, and what it points to after a return.
    pub outputs: Vec<(usize, Node)>,
    /// The node of each instruction's result.
    values: Vec<Node>,
    /// The variable or parameter that each pointer points into.
    roots: Vec<Value>,
    variables: Variables,
    control: Node,
    regions: Vec<Region>,
    is_terminated: bool,
    /// What the exits of the last region carried.
    carried: Node,
}

struct Region {
    index: usize,
    /// The control flow before it, at the start of its arms, and at their ends.
    outside: Node,
    inside: Node,
    ends: Node,
    /// The variables at the start of its arms.
    mark: Mark,
    after: Join,
    continuing: Option<Join>,
    /// For a loop, the variables before it, and the node at its head for each that it assigns.
    before: Mark,
    heads: Vec<(usize, Node)>,
    /// The position among the regions of the outermost one that an exit from here goes to; `None` for a return.
    farthest_exit: Option<usize>,
    has_else: bool,
}

pub fn callee(code: &Code, call: usize) -> FunctionId {
    FunctionId::new(code.operands_at(call)[0].payload())
}

impl<'a> Walk<'a> {
    pub fn run(analysis: &'a Analysis<'a>, function: FunctionId) -> Self {
        let (code, mut graph) = (&analysis.module.functions[function].code, Graph::default());
        let (start, result) = (graph.add(Label::Start, []), graph.add(Label::Plain, []));
        let entry = analysis.module.entry_points.iter().find(|entry| entry.function == function);
        let mut walk = Self {
            analysis,
            code,
            stage: entry.map(|entry| entry.stage),
            workgroup_index: analysis.source.map_or(Value::NONE, |(_, calls)| calls.nodes[function].workgroup_index),
            graph,
            sites: Vec::new(),
            result,
            outputs: Vec::new(),
            values: Vec::with_capacity(code.len()),
            roots: roots(code),
            variables: Variables::new(code.len()),
            control: start,
            regions: Vec::new(),
            is_terminated: false,
            carried: start,
        };
        for index in 0..code.len() {
            let value = walk.instruction(index);
            walk.values.push(value);
        }
        walk
    }

    fn instruction(&mut self, index: usize) -> Node {
        let (op, operands, span) = (self.code[index].op, self.code.operands_at(index), self.code.span(index));
        match op {
            Op::Parameter => return self.parameter(index),
            Op::Phi => return self.carried,
            Op::Load => return self.load(operands[0], span),
            Op::Call => return self.call(index),
            Op::Variable => {
                let value = self.computed(Label::Assignment(span), operands);
                self.variables.set(index, value);
            }
            Op::Store => {
                let value = self.computed(Label::Assignment(span), operands);
                self.store(operands[0], value);
            }
            Op::If | Op::Switch | Op::Loop => self.open(index),
            Op::Else | Op::Case | Op::Continuing => self.divide(index),
            Op::End => self.close(),
            _ if op.is_terminator() => self.exit(index),
            _ => return self.operation(index),
        }
        self.control
    }

    /// A node that depends on the control flow and on `operands`.
    #[inline]
    fn computed(&mut self, label: Label, operands: &[Value]) -> Node {
        let values = operands.iter().filter_map(|operand| operand.as_local()).map(|index| self.values[index]);
        self.graph.add(label, values.chain([self.control]))
    }

    fn operation(&mut self, index: usize) -> Node {
        let (rules, operands, span) = (&self.analysis.rules, self.code.operands_at(index), self.code.span(index));
        if let Some(requirement) = rules.requirement(self.code, index) {
            self.sites.push(Site { node: self.control, requirement, span, is_argument: false });
            if let Some(position) = rules::uniform_operand(self.code[index].op) {
                let node = self.computed(Label::Plain, &operands[position..=position]);
                self.sites.push(Site { node, requirement, span, is_argument: true });
            }
        }
        let varies = rules.varies(self.code, index) || Value::local(index) == self.workgroup_index;
        self.computed(if varies { Label::Source(span) } else { Label::Plain }, operands)
    }

    fn parameter(&mut self, index: usize) -> Node {
        let pointer = self.analysis.module.types.as_pointer(self.code[index].ty);
        if pointer.is_some_and(|pointer| pointer.space == Space::Function) {
            let contents = self.graph.add(Label::Input(Input { parameter: index, is_contents: true }), []);
            self.variables.set(index, contents);
            self.outputs.push((index, self.graph.add(Label::Plain, [])));
        }
        self.graph.add(Label::Input(Input { parameter: index, is_contents: false }), [])
    }

    fn root(&self, pointer: Value) -> Value {
        pointer.as_local().map_or(pointer, |index| self.roots[index])
    }

    /// The variable in function memory that `pointer` points into, and its value.
    fn variable(&self, pointer: Value) -> Option<(usize, Node)> {
        let variable = self.root(pointer).as_local()?;
        Some((variable, self.variables.get(variable)?))
    }

    fn load(&mut self, pointer: Value, span: Span) -> Node {
        let Some((_, contents)) = self.variable(pointer) else {
            let varies = self.analysis.rules.memory_varies(self.code, self.root(pointer), self.stage);
            return self.computed(if varies { Label::Source(span) } else { Label::Plain }, &[pointer]);
        };
        let value = self.computed(Label::Plain, &[pointer]);
        self.graph.connect(value, contents);
        value
    }

    fn store(&mut self, pointer: Value, value: Node) {
        let Some((variable, old)) = self.variable(pointer) else { return };
        if pointer != self.root(pointer) {
            self.graph.connect(value, old);
        }
        self.variables.set(variable, value);
    }

    fn call(&mut self, index: usize) -> Node {
        let (summary, span) = (&self.analysis.summaries[callee(self.code, index)], self.code.span(index));
        let arguments = &self.code.operands_at(index)[1..];
        self.sites.extend(summary.control.map(|requirement| Site {
            node: self.control,
            requirement,
            span,
            is_argument: false,
        }));
        for &(input, requirement) in &summary.inputs {
            let node = self.argument(input, arguments, span);
            self.sites.push(Site { node, requirement, span, is_argument: true });
        }
        let shared: Vec<_> =
            summary.shared.iter().map(|it| self.dependent(Label::Plain, it, &[], arguments, span)).collect();
        let mut given = |dependence| self.dependent(Label::Call(span), dependence, &shared, arguments, span);
        let result = given(&summary.result);
        let outputs: Vec<_> = (summary.outputs.iter())
            .map(|(parameter, dependence)| (arguments[*parameter], given(dependence)))
            .collect();
        for (pointer, value) in outputs {
            let place = self.computed(Label::Plain, &[pointer]);
            self.graph.connect(value, place);
            self.store(pointer, value);
        }
        result
    }

    fn argument(&mut self, input: Input, arguments: &[Value], span: Span) -> Node {
        let argument = arguments[input.parameter];
        if input.is_contents { self.load(argument, span) } else { self.computed(Label::Plain, &[argument]) }
    }

    /// A node for something that a call gives.
    fn dependent(
        &mut self,
        label: Label,
        dependence: &Dependence,
        shared: &[Node],
        arguments: &[Value],
        span: Span,
    ) -> Node {
        let source = dependence.source.map(|source| self.graph.add(Label::Source(source), []));
        let shared = dependence.shared.map(|index| shared[index]);
        let node = self.graph.add(label, source.into_iter().chain(shared).chain([self.control]));
        for &input in &dependence.inputs {
            let argument = self.argument(input, arguments, span);
            self.graph.connect(node, argument);
        }
        node
    }

    fn open(&mut self, index: usize) {
        let is_loop = self.code[index].op == Op::Loop;
        let label = if is_loop { Label::Plain } else { Label::Condition(self.code.span(index)) };
        let (outside, inside, before) =
            (self.control, self.computed(label, self.code.operands_at(index)), self.variables.mark());
        self.variables.enter(index);
        let heads = if is_loop { self.heads(index) } else { Vec::new() };
        let (mark, ends) = (self.variables.mark(), self.graph.add(Label::Plain, []));
        let (after, continuing, farthest_exit) =
            (Join::default(), is_loop.then(Join::continuing), Some(self.regions.len()));
        self.regions.push(Region {
            index,
            outside,
            inside,
            ends,
            mark,
            after,
            continuing,
            before,
            heads,
            farthest_exit,
            has_else: false,
        });
        // A loop's head and body are two arms, so that the body's changes can be told from the head's.
        self.variables.enter(if is_loop { self.code.len() + index } else { index });
        (self.control, self.is_terminated) = (inside, self.code[index].op == Op::Switch);
    }

    /// Gives each variable that the loop at `index` may assign a node for its value at the start of any lap.
    fn heads(&mut self, index: usize) -> Vec<(usize, Node)> {
        let (mut assigned, mut depth) = (Vec::new(), 0);
        for instruction in &self.code.instructions()[index..] {
            let pointers = match instruction.op {
                Op::Store => &self.code.operands(instruction)[..1],
                Op::Call => self.code.operands(instruction),
                _ => &[],
            };
            assigned.extend(pointers.iter().filter_map(|&pointer| self.variable(pointer)));
            depth = depth + usize::from(instruction.op.opens_region()) - usize::from(instruction.op == Op::End);
            if depth == 0 {
                break;
            }
        }
        assigned.order();
        assigned.dedup();
        for (variable, value) in &mut assigned {
            *value = self.graph.add(Label::Plain, [*value]);
            self.variables.set(*variable, *value);
        }
        assigned
    }

    /// Ends the current arm of the innermost region, by its natural exit if it has no terminator.
    fn end_arm(&mut self) {
        let region = self.regions.last_mut().expect("a region is open");
        self.graph.connect(region.ends, self.control);
        if !std::mem::take(&mut self.is_terminated) {
            self.variables.exit(region.mark, region.continuing.as_mut().unwrap_or(&mut region.after), &mut self.graph);
        }
        self.variables.restore(region.mark);
    }

    fn divide(&mut self, index: usize) {
        self.end_arm();
        self.variables.enter(index);
        let region = self.regions.last_mut().expect("a region is open");
        region.has_else = true;
        match region.continuing.take() {
            Some(join) => self.variables.arrive(join, &mut self.graph),
            None => self.control = region.inside,
        }
    }

    fn close(&mut self) {
        let position = self.regions.len() - 1;
        let op = self.code[self.regions[position].index].op;
        let repeats = op == Op::Loop && self.close_lap();
        if op != Op::Loop {
            self.end_arm();
        }
        let mut region = self.regions.pop().expect("a region is open");
        if op == Op::If && !region.has_else {
            self.variables.exit(region.mark, &mut region.after, &mut self.graph);
        }
        self.variables.restore(region.before);
        // A variable that no exit changed has its value from the start of the lap.
        region.heads.iter().for_each(|&(variable, head)| self.variables.set(variable, head));
        self.variables.arrive(region.after, &mut self.graph);
        self.carried = region.ends;
        self.control = match op {
            _ if region.farthest_exit >= Some(position) => region.outside,
            Op::Loop if repeats => region.inside,
            Op::Loop => self.control,
            _ => region.ends,
        };
        if let Some(outer) = self.regions.last_mut() {
            outer.farthest_exit = outer.farthest_exit.min(region.farthest_exit);
        }
        self.is_terminated = false;
    }

    /// Ends the innermost loop's lap, and says whether another can follow.
    fn close_lap(&mut self) -> bool {
        if self.regions.last().is_some_and(|region| region.continuing.is_some()) {
            self.end_arm();
            let join = self.regions.last_mut().and_then(|region| region.continuing.take()).unwrap_or_default();
            if !join.is_reached() {
                return false;
            }
            self.variables.arrive(join, &mut self.graph);
        }
        let region = self.regions.last().expect("a region is open");
        self.graph.connect(region.inside, self.control);
        for &(variable, head) in &region.heads {
            self.graph.connect(head, self.variables.get(variable).unwrap_or(head));
        }
        true
    }

    fn exit(&mut self, index: usize) {
        let (op, operands, span) = (self.code[index].op, self.code.operands_at(index), self.code.span(index));
        self.is_terminated = true;
        let target = match op {
            Op::Unreachable | Op::Terminate => return,
            Op::Return => {
                let value = self.computed(Label::Plain, operands);
                self.graph.connect(self.result, value);
                for &(parameter, output) in &self.outputs {
                    self.graph.connect(output, self.variables.get(parameter).unwrap_or(output));
                }
                None
            }
            _ => self.regions.iter().rposition(|region| Value::local(region.index) == operands[0]),
        };
        if let Some(position) = target {
            let label = if op == Op::BreakIf { Label::Condition(span) } else { Label::Plain };
            if operands.len() > 1 {
                self.control = self.computed(label, &operands[1..]);
            }
            let region = &mut self.regions[position];
            let join = region.continuing.as_mut().filter(|_| op == Op::Continue).unwrap_or(&mut region.after);
            self.variables.exit(region.mark, join, &mut self.graph);
        }
        if let Some(innermost) = self.regions.last_mut() {
            innermost.farthest_exit = innermost.farthest_exit.min(target);
        }
    }
}

fn roots(code: &Code) -> Vec<Value> {
    let mut roots: Vec<Value> = Vec::with_capacity(code.len());
    for (index, instruction) in code.instructions().iter().enumerate() {
        roots.push(match instruction.op {
            Op::Access | Op::View => {
                let base = code.operands(instruction)[0];
                base.as_local().map_or(base, |base| roots[base])
            }
            _ => Value::local(index),
        });
    }
    roots
}
