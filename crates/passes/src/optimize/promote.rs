//! Turns local variables into values.
//!
//! Control flow is structured, so no dominators are needed: a marker gets a phi for each variable that its region
//! stores to and that may be read later. Phis that turn out needless are left for the next passes.

use polyshade_base::HashMap;
use polyshade_ir::{Builder, Code, Flags, FunctionId, Module, Op, Outline, Type, Value};
use smallvec::SmallVec;

use super::memory::is_immutable;
use super::stream::{Operands, Stream, rebuild};

/// For each instruction of a function, how many values its exits may carry. Past it, variables stay in memory.
const CARRIED_FACTOR: usize = 16;

struct Variable {
    /// The index of its declaration.
    declared: usize,
    ty: Type,
    /// No read of it follows this index, even by way of a loop.
    last_read: usize,
    last_store: usize,
    stores: usize,
    /// Its only value is a constant or a copy of memory that never changes, so indexing that value costs nothing.
    is_table: bool,
    is_indexed: bool,
    is_pinned: bool,
    current: Value,
}

struct Promotion {
    variables: Vec<Variable>,
    /// The variable that each pointer points into.
    roots: Vec<Option<u32>>,
    /// The variables that get a phi after each marker.
    carried: HashMap<usize, SmallVec<[u32; 6]>>,
    /// The earlier values of variables, to restore when an arm ends, and the length of that list for each open region.
    history: Vec<(u32, Value)>,
    marks: Vec<usize>,
}

/// Promotes the variables of each type that `is_chosen`, and returns whether there were any.
pub fn run(builder: &mut Builder, function: FunctionId, is_chosen: impl FnMut(&Module, Type) -> bool) -> bool {
    let code = &builder.module.functions[function].code;
    if code.instructions().iter().all(|instruction| instruction.op != Op::Variable) {
        return false;
    }
    let (outline, roots) = (Outline::of(code), vec![None; code.len()]);
    let mut promotion =
        Promotion { variables: Vec::new(), roots, carried: HashMap::default(), history: Vec::new(), marks: Vec::new() };
    promotion.find_variables(builder.module, &outline, is_chosen);
    promotion.place_phis(&outline);
    let is_needed = promotion.variables.iter().any(|variable| !variable.is_pinned);
    if is_needed {
        rebuild(builder, function, |mut stream| {
            (0..stream.old.len()).for_each(|index| promotion.visit(&mut stream, index))
        });
    }
    is_needed
}

/// The indices from a variable to `pointer`.
fn path(code: &Code, mut pointer: Value) -> Operands {
    let mut path = Operands::new();
    while let Some((_, operands)) = code.definition(pointer).filter(|(step, _)| step.op != Op::Variable) {
        path.insert_from_slice(0, &operands[1..]);
        pointer = operands[0];
    }
    path
}

/// The position that `index` picks in a value of `ty`, if that is fixed and in range.
fn position(module: &Module, ty: Type, index: Value) -> Option<u32> {
    u32::try_from(module.integer(index)?).ok().filter(|&at| Some(at) < module.types.part_count(ty))
}

impl Promotion {
    fn root(&self, pointer: Value) -> Option<usize> {
        self.roots[pointer.as_local()?].map(|variable| variable as usize)
    }

    fn promoted(&self, pointer: Value) -> Option<usize> {
        self.root(pointer).filter(|&variable| !self.variables[variable].is_pinned)
    }

    /// The variable that the instruction at `index` gives a new value.
    fn stored(&self, code: &Code, index: usize) -> Option<usize> {
        match code[index].op {
            Op::Variable => self.promoted(Value::local(index)),
            Op::Store => self.promoted(code.operands_at(index)[0]),
            _ => None,
        }
    }

    fn find_variables(&mut self, module: &Module, outline: &Outline, mut is_chosen: impl FnMut(&Module, Type) -> bool) {
        let code = outline.code;
        let mut loops = Vec::new();
        for (index, instruction) in code.instructions().iter().enumerate() {
            let operands = code.operands(instruction);
            match instruction.op {
                Op::Variable => {
                    let ty = module.types.as_pointer(instruction.ty).expect("a variable is a pointer").pointee;
                    if is_chosen(module, ty) {
                        self.roots[index] = Some(self.variables.len() as u32);
                        self.variables.push(Variable::new(index, ty));
                        operands.iter().for_each(|&value| self.note_store(module, code, Value::local(index), value));
                    }
                }
                Op::Loop => loops.push(index),
                Op::End => _ = loops.pop_if(|innermost| outline.end(*innermost) == index),
                Op::Fallthrough => self.pin_stores_of_case(outline, index),
                _ => {}
            }
            for (place, &operand) in operands.iter().enumerate() {
                let Some(root) = self.root(operand) else { continue };
                match (instruction.op, place) {
                    (Op::Access | Op::Copy, 0) => self.roots[index] = Some(root as u32),
                    _ if instruction.flags.contains(Flags::VOLATILE) => self.variables[root].is_pinned = true,
                    (Op::Store, 0) => self.note_store(module, code, operand, operands[1]),
                    (Op::Load, 0) => {
                        let variable = &mut self.variables[root];
                        let lapped = loops.get(loops.partition_point(|&region| region < variable.declared));
                        variable.last_read = lapped.map_or(index, |&region| outline.end(region));
                        variable.note_load(module, &path(code, operand));
                    }
                    _ => self.variables[root].is_pinned = true,
                }
            }
        }
        for variable in &mut self.variables {
            variable.is_pinned |= variable.is_indexed && !(variable.is_table && variable.stores == 1);
        }
    }

    fn note_store(&mut self, module: &Module, code: &Code, pointer: Value, value: Value) {
        let Some(root) = self.root(pointer).filter(|_| value.is_some()) else { return };
        let (variable, path) = (&mut self.variables[root], path(code, pointer));
        variable.stores += 1;
        variable.is_table = path.is_empty()
            && code
                .definition(value)
                .is_none_or(|(load, from)| load.op == Op::Load && is_immutable(module, code, from[0]));
        // A struct or an array that was not split is too large to copy for each store.
        let part = path.iter().try_fold(variable.ty, |ty, &index| {
            module.types.part(ty, position(module, ty, index).filter(|_| ty.is_numeric())? as usize)
        });
        variable.is_pinned |= part.is_none();
    }

    /// No phi can follow a `Case`, so what a case passes to the next stays in memory.
    fn pin_stores_of_case(&mut self, outline: &Outline, fallthrough: usize) {
        let (code, switch) = (outline.code, outline.around(fallthrough));
        let is_own_case = |&index: &usize| code[index].op == Op::Case && outline.around(index) == switch;
        for index in (0..fallthrough).rev().take_while(|index| !is_own_case(index)) {
            if let Some(variable) = self.stored(code, index).filter(|&at| Some(self.variables[at].declared) < switch) {
                self.variables[variable].is_pinned = true;
            }
        }
    }

    fn place_phis(&mut self, outline: &Outline) {
        let code = outline.code;
        let (mut exits, mut allowance) = (vec![2; code.len()], CARRIED_FACTOR * code.len() + (1 << 16));
        for instruction in code.instructions().iter().filter(|next| matches!(next.op, Op::Break | Op::Continue)) {
            exits[code.operands(instruction)[0].payload()] += 1;
            allowance = allowance.saturating_sub(code.operands(instruction).len());
        }
        (0..code.len()).filter(|&at| code[at].op == Op::Case).for_each(|case| exits[outline.region_of(case)] += 1);
        for index in 0..code.len() {
            let Some(number) = self.stored(code, index) else { continue };
            let variable = &mut self.variables[number];
            let previous = std::mem::replace(&mut variable.last_store, index);
            // A region around the previous store has its phis already.
            let regions = std::iter::successors(outline.around(index), |&region| outline.around(region));
            for region in regions.take_while(|&region| region >= previous) {
                let (is_loop, is_outer) = (code[region].op == Op::Loop, variable.declared < region);
                let continuing = outline.divider(region).filter(|&marker| is_loop && index < marker);
                let markers =
                    [(is_loop && is_outer).then_some(region), continuing, is_outer.then(|| outline.end(region))];
                for marker in markers.into_iter().flatten().filter(|&marker| marker < variable.last_read) {
                    self.carried.entry(marker).or_default().push(number as u32);
                    allowance = allowance.saturating_sub(exits[region]);
                    variable.is_pinned |= allowance == 0;
                }
                if !is_outer || variable.is_pinned {
                    break;
                }
            }
        }
        self.carried.values_mut().for_each(|list| list.retain(|number| !self.variables[*number as usize].is_pinned));
    }

    fn carried(&self, marker: usize) -> &[u32] {
        self.carried.get(&marker).map_or(&[], |list| list)
    }

    fn current_values(&self, marker: usize) -> impl Iterator<Item = Value> {
        self.carried(marker).iter().map(|&number| self.variables[number as usize].current)
    }

    fn assign(&mut self, stream: &mut Stream, number: usize, value: Value) {
        let variable = &mut self.variables[number];
        stream.old.name(variable.declared).map(|name| stream.name(value, name));
        self.history.push((number as u32, std::mem::replace(&mut variable.current, value)));
    }

    fn visit(&mut self, stream: &mut Stream, index: usize) {
        let (old, op) = (stream.old, stream.old[index].op);
        let pointer = if op == Op::Variable { Some(&Value::local(index)) } else { old.operands_at(index).first() };
        match (op, pointer.and_then(|&pointer| self.promoted(pointer))) {
            (Op::Variable | Op::Store, Some(number)) => self.store(stream, index, number),
            (Op::Load, Some(number)) => self.load(stream, index, number),
            (_, Some(_)) | (Op::Phi, _) => {}
            (Op::Else | Op::Continuing | Op::Case | Op::End, _) => {
                self.end_arm(stream, index);
                stream.copy(index);
            }
            (Op::Loop | Op::Break | Op::Continue | Op::Repeat | Op::BreakIf, _) => {
                let operands = stream.reroute(index, |_, marker, values, operands| {
                    operands.extend(values.iter().copied().chain(self.current_values(marker)));
                });
                stream.copy_with(index, &operands);
            }
            _ => _ = stream.copy(index),
        }
        if op.precedes_phis() {
            stream.outline.phis(index).for_each(|phi| _ = stream.copy(phi));
            for number in SmallVec::<[u32; 16]>::from_slice(self.carried(index)) {
                let phi = stream.emit(Op::Phi, self.variables[number as usize].ty, &[]);
                self.assign(stream, number as usize, phi);
            }
        }
        if op.opens_region() {
            self.marks.push(self.history.len());
        }
    }

    /// Spells out the exits of the arm before `marker` that now carry values, and forgets what that arm stored.
    fn end_arm(&mut self, stream: &mut Stream, marker: usize) {
        let (outline, is_last) = (stream.outline, stream.old[marker].op == Op::End);
        let (region, exit) = (outline.region_of(marker), outline.natural_exit(marker));
        let destination = outline.destination(exit, region);
        let leave = |this: &Self, stream: &mut Stream| {
            if !stream.is_terminated() && !this.carried(destination).is_empty() {
                let operands: Operands =
                    [stream.value(Value::local(region))].into_iter().chain(this.current_values(destination)).collect();
                stream.statement(exit, &operands);
            }
        };
        if stream.old[marker - 1].op != Op::Switch {
            leave(self, stream);
        }
        let mark = if is_last { self.marks.pop() } else { self.marks.last().copied() };
        for (number, earlier) in self.history.drain(mark.expect("a region is open")..).rev() {
            self.variables[number as usize].current = earlier;
        }
        let lacks_else = stream.old[region].op == Op::If && outline.divider(region).is_none();
        if lacks_else && !self.carried(destination).is_empty() {
            stream.statement(Op::Else, &[]);
            leave(self, stream);
        }
    }

    fn store(&mut self, stream: &mut Stream, index: usize, number: usize) {
        let (old, Variable { ty, current, .. }) = (stream.old, &self.variables[number]);
        let (instruction, operands) = stream.visit(index);
        let (value, path) = match instruction.op {
            Op::Store => (operands[1], path(old, old.operands_at(index)[0])),
            _ => (operands.first().copied().unwrap_or_default(), Operands::new()),
        };
        let value = if !value.is_some() {
            stream.module.constants.undefined(*ty).into()
        } else if path.is_empty() {
            value
        } else {
            let literals = path.iter().map(|&at| Value::literal(stream.module.integer(at).unwrap_or(0) as u32));
            let operands: Operands = [*current, value].into_iter().chain(literals).collect();
            stream.emit(Op::Insert, *ty, &operands)
        };
        self.assign(stream, number, value);
    }

    fn load(&self, stream: &mut Stream, index: usize, number: usize) {
        stream.span = stream.old.span(index);
        let mut value = self.variables[number].current;
        for step in stream.values(&path(stream.old, stream.old.operands_at(index)[0])) {
            let whole = stream.type_of(value);
            value = match position(stream.module, whole, step) {
                Some(position) => stream.extract(value, position),
                None => {
                    let part = stream.module.types.part(whole, 0).expect("the value can be indexed");
                    stream.emit(Op::Index, part, &[value, step])
                }
            };
        }
        if stream.old[index].flags.contains(Flags::NON_UNIFORM) {
            let ty = stream.old[index].ty;
            value = stream.emit(Op::Copy, ty, &[value]);
            stream.flag(value, Flags::NON_UNIFORM);
        }
        stream.bind(index, value);
    }
}

impl Variable {
    fn new(declared: usize, ty: Type) -> Self {
        let (last_read, last_store, stores, current) = (0, 0, 0, Value::NONE);
        Self {
            declared,
            ty,
            last_read,
            last_store,
            stores,
            is_table: false,
            is_indexed: false,
            is_pinned: false,
            current,
        }
    }

    fn note_load(&mut self, module: &Module, path: &[Value]) {
        let mut ty = self.ty;
        for &index in path {
            let position = position(module, ty, index);
            self.is_indexed |= position.is_none() && !ty.is_vector();
            ty = module.types.part(ty, position.unwrap_or(0) as usize).unwrap_or(ty);
        }
    }
}
