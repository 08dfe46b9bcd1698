//! Moves the making of a resource below the phis and selections that choose it, so that they choose only numbers.
//!
//! `phi(textures[i], textures[j])` becomes `textures[phi(i, j)]`. Choices that feed one another form a *web*, which is
//! rewritten as a whole if one operation makes all that enters it. Each run peels off one operation.

use polyshade_base::HashMap;
use polyshade_ir::{Builder, Code, Flags, FunctionId, Module, Op, Outline, Type, Value};

use super::memory::is_immutable;
use super::resources::Resources;
use super::stream::{Operands, Stream, rebuild};

/// How the values that enter a web are made.
#[derive(Clone)]
struct Recipe {
    op: Op,
    flags: Flags,
    /// Each operand that is the same everywhere, or `NONE`, and its type.
    operands: Vec<(Value, Type)>,
}

/// Sinks what it can, and returns whether that was anything.
pub fn run(builder: &mut Builder, function: FunctionId, resources: &mut Resources) -> bool {
    let recipes = find_recipes(builder.module, &builder.module.functions[function].code, resources);
    if !recipes.is_empty() {
        rebuild(builder, function, |mut stream| {
            (0..stream.old.len()).for_each(|index| visit(&mut stream, &recipes, index))
        });
    }
    !recipes.is_empty()
}

/// The recipe for each phi and selection that can be rewritten.
fn find_recipes(module: &Module, code: &Code, resources: &mut Resources) -> HashMap<usize, Recipe> {
    let outline = Outline::of(code);
    let mut arrivals = Vec::new();
    for (index, instruction) in code.instructions().iter().enumerate() {
        let operands = code.operands(instruction);
        for edge in outline.edges(index) {
            arrivals.extend((edge.marker + 1..).zip(operands[edge.operands].iter().copied()));
        }
        if instruction.op == Op::Select {
            arrivals.extend([(index, operands[1]), (index, operands[2])]);
        }
    }
    arrivals.retain(|&(choice, _)| resources.are_in(module, code[choice].ty));

    let is_choice = |value: Value| value.as_local().filter(|&index| matches!(code[index].op, Op::Phi | Op::Select));
    let mut leaders: Vec<usize> = (0..code.len()).collect();
    for &(choice, value) in &arrivals {
        if let Some(other) = is_choice(value) {
            let (first, second) = (leader(&mut leaders, choice), leader(&mut leaders, other));
            leaders[first.max(second)] = first.min(second);
        }
    }
    let mut webs = HashMap::<usize, Option<Recipe>>::default();
    // A constant resource is one that was never assigned, so it agrees with any recipe.
    for &(choice, value) in
        arrivals.iter().filter(|arrival| is_choice(arrival.1).is_none() && arrival.1.as_constant().is_none())
    {
        let (web, recipe) = (leader(&mut leaders, choice), Recipe::of(module, code, value));
        let known = webs.entry(web).or_insert_with(|| Some(recipe.clone()));
        *known = known.take().and_then(|known| known.unify(module, &recipe));
    }
    let recipe_of = |&(choice, _): &(usize, Value)| Some((choice, webs.get(&leader(&mut leaders, choice))?.clone()?));
    arrivals.iter().filter_map(recipe_of).collect()
}

fn leader(leaders: &mut [usize], mut member: usize) -> usize {
    while leaders[member] != member {
        leaders[member] = leaders[leaders[member]];
        member = leaders[member];
    }
    member
}

impl Recipe {
    /// How `value` is made. What cannot be made again is an `Unreachable` of itself, which agrees with nothing else.
    fn of(module: &Module, code: &Code, value: Value) -> Self {
        let (op, mut flags, operands) = match code.definition(value) {
            Some((instruction, operands)) if can_repeat(module, code, instruction.op, operands) => {
                (instruction.op, instruction.flags, operands)
            }
            _ => (Op::Unreachable, Flags::empty(), std::slice::from_ref(&value)),
        };
        let mut describe = |&operand: &Value| {
            let definition = code.definition(operand).map(|(instruction, _)| instruction);
            if op != Op::Construct {
                flags |= definition.map_or(Flags::empty(), |instruction| instruction.flags & Flags::NON_UNIFORM);
            }
            // The members of a constant struct are constants too, so no member can be taken as fixed.
            let is_fixed = op != Op::Construct && definition.is_none_or(|instruction| instruction.op == Op::Parameter);
            (if is_fixed { operand } else { Value::NONE }, module.type_of(code, operand))
        };
        let operands = operands.iter().map(&mut describe).collect();
        Self { op, flags, operands }
    }

    fn unify(mut self, module: &Module, other: &Self) -> Option<Self> {
        if self.op != other.op || self.operands.len() != other.operands.len() {
            return None;
        }
        self.flags = (self.flags | other.flags) - (Flags::SAFE - (self.flags & other.flags));
        let mut indexed =
            module.types.as_pointer(self.operands[0].1).filter(|_| self.op == Op::Access).map(|to| to.pointee);
        for (position, (ours, theirs)) in self.operands.iter_mut().zip(&other.operands).enumerate() {
            let picks_member = position > 0 && indexed.is_some_and(|ty| module.types.as_struct(ty).is_some());
            if position > 0 {
                indexed = indexed.and_then(|ty| module.types.part(ty, module.integer(ours.0).unwrap_or(0) as usize));
            }
            let is_index = self.op == Op::Access && position > 0;
            if ours.1 != theirs.1 && !is_index || ours.0 != theirs.0 && (picks_member || ours.1 == Type::VOID) {
                return None;
            }
            if ours.0 != theirs.0 {
                ours.0 = Value::NONE;
            }
        }
        (self.op != Op::Unreachable || self.operands[0].0.is_some()).then_some(self)
    }

    fn varying_types(&self) -> impl Iterator<Item = (usize, Type)> {
        let varying =
            self.operands.iter().enumerate().filter(|(_, operand)| !operand.0.is_some() && operand.1 != Type::VOID);
        varying.map(|(position, operand)| (position, operand.1))
    }

    /// The operands of `value`, in the new code, that differ within the web.
    fn take_apart(&self, builder: &mut Builder, value: Value) -> Operands {
        let made_from = builder.draft.code.definition(value).map(|(_, operands)| Operands::from_slice(operands));
        let operand = |(position, ty): (usize, Type)| match (&made_from, ty.scalar()) {
            (Some(operands), Some(scalar)) => builder.convert(operands[position], scalar),
            (Some(operands), None) => operands[position],
            (None, _) if self.op == Op::Construct => builder.extract(value, position as u32),
            (None, _) => builder.module.constants.undefined(ty).into(),
        };
        self.varying_types().map(operand).collect()
    }

    fn make(&self, builder: &mut Builder, ty: Type, varying: &[Value]) -> Value {
        let mut operands: Operands = self.operands.iter().map(|operand| operand.0).collect();
        if self.op == Op::Unreachable {
            return operands[0];
        }
        self.varying_types().zip(varying).for_each(|((position, _), &value)| operands[position] = value);
        let value = builder.emit(self.op, ty, &operands);
        builder.flag(value, self.flags)
    }
}

fn can_repeat(module: &Module, code: &Code, op: Op, operands: &[Value]) -> bool {
    matches!(op, Op::Construct | Op::Access | Op::View | Op::Combine | Op::ImageOf | Op::Copy)
        || op == Op::Load && is_immutable(module, code, operands[0])
}

fn visit(stream: &mut Stream, recipes: &HashMap<usize, Recipe>, index: usize) {
    let instruction = stream.old[index];
    if instruction.op == Op::Phi {
        return;
    }
    let operands = stream.reroute(index, |stream, marker, values, operands| {
        for (phi, &value) in (marker + 1..).zip(values) {
            match recipes.get(&phi) {
                Some(recipe) => operands.extend(recipe.take_apart(stream, value)),
                None => operands.push(value),
            }
        }
    });
    match recipes.get(&index) {
        Some(recipe) => {
            let [if_true, if_false] = [1, 2].map(|position| recipe.take_apart(stream, operands[position]));
            let chosen: Operands =
                if_true.iter().zip(if_false).map(|(&a, b)| stream.select(operands[0], a, b)).collect();
            let value = recipe.make(stream, instruction.ty, &chosen);
            stream.bind(index, value);
        }
        None => _ = stream.copy_with(index, &operands),
    }
    if instruction.op.precedes_phis() {
        let mut unmade = Vec::new();
        for phi in stream.outline.phis(index) {
            match recipes.get(&phi) {
                Some(recipe) => {
                    let parts: Operands = recipe.varying_types().map(|(_, ty)| stream.emit(Op::Phi, ty, &[])).collect();
                    unmade.push((phi, recipe, parts));
                }
                None => _ = stream.copy(phi),
            }
        }
        for (phi, recipe, parts) in unmade {
            let ty = stream.old[phi].ty;
            let value = recipe.make(stream, ty, &parts);
            stream.bind(phi, value);
        }
    }
}
