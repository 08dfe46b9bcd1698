//! What each function uses and calls, and the rules that follow calls: stages and aliasing.

use std::ops::Range;

use polyshade_base::{Arena, Diagnostic, Handle, HashMap, Order, Span};
use polyshade_ir::{Access, FunctionId, GlobalId, ImageClass, Length, Op, Space, Stage, TypeKind, Value};

use super::{Checker, Operand};
use crate::Outcome;
use crate::syntax::ast::ExpressionId;

bitflags::bitflags! {
    #[derive(Clone, Copy, Default, PartialEq, Eq)]
    pub struct Accesses: u8 {
        const READ = 1;
        const WRITE = 1 << 1;
    }

    /// The groups of invocations that must run an operation together.
    #[derive(Clone, Copy, Default, PartialEq, Eq)]
    pub struct Scopes: u8 {
        /// A workgroup, or a draw.
        const WHOLE = 1;
        const SUBGROUP = 1 << 1;
    }
}

/// The stages of WGSL, in the order of [`Node::obstacles`].
const STAGES: [Stage; 3] = [Stage::Vertex, Stage::Fragment, Stage::Compute];

/// Something that a stage cannot do.
#[derive(Clone, Copy)]
pub struct Obstacle {
    pub span: Span,
    pub what: &'static str,
    /// The call through which the function reaches it, if it does not have it itself.
    pub call: Option<Span>,
    pub native_allows: bool,
}

/// A function. Its callees come before it.
#[derive(Default)]
pub struct Node {
    globals: Range<usize>,
    callees: Range<usize>,
    /// What it does through each parameter; shorter where the last ones are not accessed.
    parameters: Vec<Accesses>,
    obstacles: [Option<Obstacle>; STAGES.len()],
    /// The scopes of the collective operations that it reaches.
    pub collectives: Scopes,
    /// Whether it and all that it calls are free of errors.
    pub is_sound: bool,
    /// Its `workgroup_index`, which the specification does not count as uniform, unlike what it is computed from.
    pub workgroup_index: Value,
    /// The parameters that point to a buffer, each with the size that some view of it needs.
    viewed: Vec<(usize, u64)>,
}

impl Node {
    pub fn obstacle(&self, stage: Stage) -> Option<Obstacle> {
        self.obstacles[STAGES.iter().position(|&known| known == stage)?]
    }
}

pub struct CallGraph {
    pub nodes: Arena<FunctionId, Node>,
    /// The function that is being checked.
    current: Node,
    globals: Vec<(GlobalId, Accesses)>,
    callees: Vec<FunctionId>,
    /// Where each global and function was last put in the lists above.
    last_global: Vec<usize>,
    last_callee: Vec<usize>,
    /// Whether the shader can have pointer parameters, without which nothing aliases.
    tracks_accesses: bool,
    /// What a function does with a global, its callees included, as far as that has been asked.
    reached: HashMap<(FunctionId, GlobalId), Accesses>,
}

impl CallGraph {
    pub fn new(tracks_accesses: bool) -> Self {
        let (nodes, current, globals, callees, last_global, last_callee, reached) = Default::default();
        Self { nodes, current, globals, callees, last_global, last_callee, tracks_accesses, reached }
    }

    pub fn callees(&self, function: FunctionId) -> &[FunctionId] {
        &self.callees[self.nodes[function].callees.clone()]
    }

    /// The globals that `function` itself names.
    pub fn globals(&self, function: FunctionId) -> impl Iterator<Item = GlobalId> {
        self.globals[self.nodes[function].globals.clone()].iter().map(|&(global, _)| global)
    }

    /// The functions that `root` reaches and that are not yet `known`, callees first. Marks them through `enter`,
    /// which says whether a function is new.
    pub fn descendants(&self, root: FunctionId, mut enter: impl FnMut(FunctionId) -> bool) -> Vec<FunctionId> {
        let (mut found, mut next) = (Vec::from_iter(enter(root).then_some(root)), 0);
        while let Some(&function) = found.get(next) {
            found.extend(self.callees(function).iter().filter(|&&callee| enter(callee)));
            next += 1;
        }
        found.order();
        found
    }

    pub(super) fn start_function(&mut self) {
        let (globals, callees) = (self.globals.len(), self.callees.len());
        self.current = Node { globals: globals..globals, callees: callees..callees, is_sound: true, ..Node::default() };
    }

    pub(super) fn finish_function(&mut self, is_sound: bool) {
        let mut node = std::mem::take(&mut self.current);
        (node.globals.end, node.callees.end) = (self.globals.len(), self.callees.len());
        node.is_sound &= is_sound;
        self.nodes.push(node);
    }

    /// Notes that the current function does `what`, which only the `allowed` stages can.
    pub(super) fn restrict(&mut self, allowed: &[Stage], span: Span, what: &'static str) {
        for (obstacle, _) in self.current.obstacles.iter_mut().zip(STAGES).filter(|(_, stage)| !allowed.contains(stage))
        {
            if obstacle.is_none_or(|known| known.native_allows) {
                *obstacle = Some(Obstacle { span, what, call: None, native_allows: false });
            }
        }
    }

    pub(super) fn note_workgroup_index(&mut self, value: Value) {
        self.current.workgroup_index = value;
    }

    pub(super) fn note_collective(&mut self, scope: Scopes) {
        self.current.collectives |= scope;
    }

    /// What `function` and its callees do with `global`.
    fn accesses(&mut self, function: FunctionId, global: GlobalId) -> Accesses {
        let mut reached = std::mem::take(&mut self.reached);
        let is_new = |next| {
            !reached.contains_key(&(next, global)) && reached.insert((next, global), Accesses::empty()).is_none()
        };
        for next in self.descendants(function, is_new) {
            let own = self.globals[self.nodes[next].globals.clone()].iter().filter(|used| used.0 == global);
            let called = self.callees(next).iter().map(|&callee| reached[&(callee, global)]);
            let all = own.map(|used| used.1).chain(called).collect();
            reached.insert((next, global), all);
        }
        self.reached = reached;
        self.reached[&(function, global)]
    }
}

/// Records that the item at `index` is at `position` of a list, unless it is in the part from `first` on already.
#[inline]
fn is_first_use(last: &mut Vec<usize>, index: usize, first: usize, position: usize) -> bool {
    if last.len() <= index {
        last.resize(index + 1, usize::MAX);
    }
    let is_first = !(first..position).contains(&last[index]);
    if is_first {
        last[index] = position;
    }
    is_first
}

impl Checker<'_> {
    #[inline]
    pub(super) fn use_global(&mut self, global: GlobalId, at: ExpressionId) {
        let graph = &mut self.graph;
        if is_first_use(&mut graph.last_global, global.index(), graph.current.globals.start, graph.globals.len()) {
            self.add_global(global, self.span(at));
        }
    }

    fn add_global(&mut self, global: GlobalId, span: Span) {
        self.graph.globals.push((global, Accesses::empty()));
        self.body.static_uses.push(global.into());
        let pointer = self.ir.module.pointer_of(global);
        let what = match (pointer.space, self.ir.kind(self.ir.module.types.innermost(pointer.pointee))) {
            (Space::Workgroup, _) => return self.graph.restrict(&[Stage::Compute], span, "workgroup memory"),
            _ if self.is_native => return,
            (Space::Storage, _) if pointer.access == Access::ReadWrite => "a writable storage buffer",
            (_, TypeKind::Image(image)) if matches!(image.class, ImageClass::Storage(_, mode) if mode.can_write()) => {
                "a writable storage texture"
            }
            _ => return,
        };
        self.graph.current.obstacles[0].get_or_insert(Obstacle { span, what, call: None, native_allows: true });
    }

    /// Notes a read or write through `pointer`.
    #[inline]
    pub(super) fn note_access(&mut self, pointer: Value, accesses: Accesses) {
        if self.graph.tracks_accesses {
            self.note_root_access(self.root(pointer), accesses);
        }
    }

    fn note_root_access(&mut self, root: Value, accesses: Accesses) {
        let graph = &mut self.graph;
        if let Some(global) = root.as_global() {
            graph.globals[graph.last_global[global.index()]].1 |= accesses;
        } else if let Some(index) = root.as_local().filter(|&index| self.ir.draft.code[index].op == Op::Parameter) {
            let parameters = &mut graph.current.parameters;
            parameters.resize(parameters.len().max(index + 1), Accesses::empty());
            parameters[index] |= accesses;
        }
    }

    /// The variable or parameter that `pointer` points into.
    fn root(&self, mut pointer: Value) -> Value {
        while let Some((instruction, operands)) = self.ir.draft.code.definition(pointer)
            && matches!(instruction.op, Op::Access | Op::View)
        {
            pointer = operands[0];
        }
        pointer
    }

    pub(super) fn note_call(&mut self, callee: FunctionId, arguments: &[Operand], at: ExpressionId) -> Outcome {
        let (graph, span) = (&mut self.graph, self.ast.expressions[at].span);
        if is_first_use(&mut graph.last_callee, callee.index(), graph.current.callees.start, graph.callees.len()) {
            graph.callees.push(callee);
            let (current, node) = (&mut graph.current, &graph.nodes[callee]);
            current.collectives |= node.collectives;
            current.is_sound &= node.is_sound;
            for (own, theirs) in current.obstacles.iter_mut().zip(node.obstacles) {
                *own = own.or(theirs.map(|obstacle| Obstacle { call: Some(span), ..obstacle }));
            }
        }
        if self.body.is_dead {
            self.body.static_uses.push(callee.into());
        }
        for index in 0..self.graph.nodes[callee].viewed.len() {
            let (parameter, size) = self.graph.nodes[callee].viewed[index];
            self.note_view(arguments[parameter], size)?;
        }
        if self.graph.nodes[callee].parameters.is_empty() { Ok(()) } else { self.check_aliases(callee, arguments) }
    }

    /// Notes that a view needs `size` bytes of the buffer that `pointer` points to, here or in a callee.
    pub(super) fn note_view(&mut self, pointer: Operand, size: u64) -> Outcome {
        match self.ir.kind(self.ir.pointer_of(pointer.value).pointee) {
            TypeKind::Bytes(Length::Fixed(bytes)) if size > bytes.into() => {
                self.error_at(pointer.at, format!("this buffer has {bytes} bytes, and a view of it needs {size}"))
            }
            TypeKind::Bytes(Length::Runtime) if let Some(parameter) = pointer.value.as_local() => {
                let viewed = &mut self.graph.current.viewed;
                match viewed.iter_mut().find(|known| known.0 == parameter) {
                    Some(known) => known.1 = size.max(known.1),
                    None => viewed.push((parameter, size)),
                }
                Ok(())
            }
            _ => Ok(()),
        }
    }

    /// Two pointers to one variable may not meet in a call if either is written through.
    fn check_aliases(&mut self, callee: FunctionId, arguments: &[Operand]) -> Outcome {
        let conflict = |a: Accesses, b: Accesses| !a.is_empty() && !b.is_empty() && (a | b).contains(Accesses::WRITE);
        let mut earlier: Vec<(Value, Accesses, ExpressionId)> = Vec::new();
        for (position, argument) in arguments.iter().enumerate() {
            let accesses = self.graph.nodes[callee].parameters.get(position).copied().unwrap_or_default();
            if accesses.is_empty() {
                continue;
            }
            let root = self.root(argument.value);
            self.note_root_access(root, accesses);
            if let Some(&(.., other)) = earlier.iter().find(|known| known.0 == root && conflict(known.1, accesses)) {
                let message = "two arguments point into one variable, and the function writes through one of them";
                let error = Diagnostic::error(self.span(argument.at), message);
                return Err(self.report(error.note(self.span(other), "the other argument")));
            }
            if let Some(global) =
                root.as_global().filter(|&global| conflict(self.graph.accesses(callee, global), accesses))
            {
                let (function, variable) = (&self.ir.module.functions[callee], self.ir.module.globals[global].name);
                let (name, variable) = (self.name(function.name), self.name(variable));
                let message = format!(
                    "this points into `{variable}`, which `{name}` also uses directly, and one of the two writes"
                );
                let error = Diagnostic::error(self.span(argument.at), message);
                return Err(self.report(error.note(function.span, "declared here")));
            }
            earlier.push((root, accesses, argument.at));
        }
        Ok(())
    }
}
