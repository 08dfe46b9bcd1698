//! Splits local structs and arrays into a variable for each part, where the parts are reached by constant indices.

use polyshade_base::Name;
use polyshade_ir::{Code, Flags, FunctionId, Module, Op, Rewriter, Source, Type, Value};

use super::stream::Operands;

/// The most elements of an array that is split.
const ELEMENTS: u32 = 128;

/// The most parts that one function's variables are split into.
const PARTS: usize = 1 << 16;

/// The most loads and stores that splitting may add to a function.
const GROWTH: usize = 1 << 18;

/// A variable, or a part of one that the code names by constant indices.
struct Part {
    ty: Type,
    /// Where its own parts start, if the code names any.
    first: Option<usize>,
    /// Something needs it in one piece.
    is_pinned: bool,
    variable: Value,
}

struct Parts {
    parts: Vec<Part>,
    /// The part that each pointer points to.
    targets: Vec<Option<usize>>,
}

/// Splits the variables of each type that `is_chosen`.
pub fn run(rewriter: &mut Rewriter, function: FunctionId, is_chosen: impl FnMut(&Module, Type) -> bool) {
    let mut parts = Parts::find(rewriter.module, &rewriter.module.functions[function].code, is_chosen);
    let is_affordable = parts.cost(rewriter.module, &rewriter.module.functions[function].code) <= GROWTH;
    if is_affordable && (0..parts.parts.len()).any(|part| parts.first_of(part).is_some()) {
        rewriter.rewrite(function, |rewriter, source| parts.visit(rewriter, source));
    }
}

impl Parts {
    fn find(module: &Module, code: &Code, mut is_chosen: impl FnMut(&Module, Type) -> bool) -> Self {
        let mut this = Self { parts: Vec::new(), targets: vec![None; code.len()] };
        for (index, instruction) in code.instructions().iter().enumerate() {
            let operands = code.operands(instruction);
            if instruction.op == Op::Variable
                && let Some(pointer) = module.types.as_pointer(instruction.ty)
                && !pointer.pointee.is_numeric()
                && is_chosen(module, pointer.pointee)
            {
                this.targets[index] = Some(this.parts.len());
                this.add(pointer.pointee);
            }
            for (position, &operand) in operands.iter().enumerate() {
                let Some(part) = this.target(operand) else { continue };
                match (instruction.op, position) {
                    (Op::Access | Op::Copy, 0) => {
                        this.targets[index] =
                            operands[1..].iter().try_fold(part, |part, &at| this.enter(module, part, at));
                    }
                    (Op::Load | Op::Store, 0) if !instruction.flags.contains(Flags::VOLATILE) => {}
                    _ => this.parts[part].is_pinned = true,
                }
            }
        }
        this
    }

    fn add(&mut self, ty: Type) {
        self.parts.push(Part { ty, first: None, is_pinned: false, variable: Value::NONE });
    }

    fn target(&self, pointer: Value) -> Option<usize> {
        self.targets[pointer.as_local()?]
    }

    /// The part of `whole` at `index`. If that cannot be a variable of its own, `whole` is pinned.
    fn enter(&mut self, module: &Module, whole: usize, index: Value) -> Option<usize> {
        let Part { ty, first, .. } = self.parts[whole];
        let is_small = |&count: &u32| count <= ELEMENTS || module.types.as_struct(ty).is_some();
        let count = module.types.part_count(ty).filter(is_small).unwrap_or(0) as usize;
        let position = module.integer(index).and_then(|at| usize::try_from(at).ok()).filter(|&at| at < count);
        let Some(position) = position.filter(|_| !ty.is_numeric() && (first.is_some() || self.parts.len() < PARTS))
        else {
            self.parts[whole].is_pinned = true;
            return None;
        };
        if first.is_none() {
            self.parts[whole].first = Some(self.parts.len());
            (0..count).filter_map(|at| module.types.part(ty, at)).for_each(|part| self.add(part));
        }
        Some(self.parts[whole].first? + position)
    }

    /// Where the parts of `whole` start, if it is split.
    fn first_of(&self, whole: usize) -> Option<usize> {
        self.parts[whole].first.filter(|_| !self.parts[whole].is_pinned)
    }

    /// The position and the part for each piece of `whole`, which is split.
    fn pieces(&self, module: &Module, whole: usize) -> impl Iterator<Item = (u32, usize)> + use<> {
        (0..module.types.part_count(self.parts[whole].ty).unwrap_or(0)).zip(self.first_of(whole).unwrap_or(0)..)
    }

    /// How many loads and stores the copies of whole structs and arrays become.
    fn cost(&self, module: &Module, code: &Code) -> usize {
        let mut added = vec![0; self.parts.len()];
        for whole in (0..self.parts.len()).rev().filter(|&whole| self.first_of(whole).is_some()) {
            added[whole] = self.pieces(module, whole).map(|(_, piece)| 1 + added[piece]).sum();
        }
        let copies = code.instructions().iter().filter(|copy| matches!(copy.op, Op::Load | Op::Store));
        copies.filter_map(|copy| self.target(code.operands(copy)[0])).map(|part| added[part]).sum()
    }

    /// A pointer to a split part becomes `NONE`, and stays in `targets`.
    fn visit(&mut self, rewriter: &mut Rewriter, source: Source) -> Option<Value> {
        if source.op == Op::Variable {
            let part = self.targets[source.index].filter(|&part| self.first_of(part).is_some())?;
            let initializer = source.operands.first().copied().unwrap_or_default();
            self.declare(rewriter, part, initializer, source.code.name(source.index), source.flags);
            return Some(Value::NONE);
        }
        source.operands.first().filter(|pointer| !pointer.is_some())?;
        let mut part = self.target(source.code.operands_at(source.index)[0])?;
        Some(match source.op {
            Op::Load => self.load(rewriter, part),
            Op::Store => self.store(rewriter, part, source.operands[1]),
            _ => {
                let mut indices = &source.operands[1..];
                while let (Some(first), [index, rest @ ..]) = (self.first_of(part), indices) {
                    (part, indices) = (first + rewriter.module.integer(*index).unwrap_or(0) as usize, rest);
                }
                let variable = self.parts[part].variable;
                if indices.is_empty() { variable } else { rewriter.access(variable, indices) }
            }
        })
    }

    fn declare(&mut self, rewriter: &mut Rewriter, part: usize, initializer: Value, name: Option<Name>, flags: Flags) {
        let ty = self.parts[part].ty;
        if self.first_of(part).is_none() {
            let variable = rewriter.variable(ty, initializer);
            self.parts[part].variable = rewriter.flag(variable, flags);
            name.map(|name| rewriter.name(variable, name));
            return;
        }
        for (position, piece) in self.pieces(rewriter.module, part) {
            let value = initializer.present().map(|whole| rewriter.extract(whole, position)).unwrap_or_default();
            let member = rewriter.module.types.members(ty).get(position as usize).map(|member| member.name);
            self.declare(rewriter, piece, value, member.or(name), flags);
        }
    }

    fn load(&self, rewriter: &mut Rewriter, part: usize) -> Value {
        if self.first_of(part).is_none() {
            return rewriter.load(self.parts[part].variable);
        }
        let pieces: Operands =
            self.pieces(rewriter.module, part).map(|(_, piece)| self.load(rewriter, piece)).collect();
        rewriter.emit(Op::Construct, self.parts[part].ty, &pieces)
    }

    fn store(&self, rewriter: &mut Rewriter, part: usize, value: Value) -> Value {
        if self.first_of(part).is_none() {
            return rewriter.statement(Op::Store, &[self.parts[part].variable, value]);
        }
        for (position, piece) in self.pieces(rewriter.module, part) {
            let value = rewriter.extract(value, position);
            self.store(rewriter, piece, value);
        }
        Value::NONE
    }
}
