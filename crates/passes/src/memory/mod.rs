//! Passes that load and store composite values part by part.
//!
//! They share one decomposition. Each describes its [`Memory`]: how to step to a part, and which parts it can move at
//! once. A [`Relocation`] also gives some globals a new type, so that every access to them has to be rebuilt.

pub mod addresses;
mod atomics;
pub mod components;
pub mod lengths;
pub(crate) mod padding;
pub mod reshape;
mod shapes;
mod size;
mod structs;
pub mod words;

use polyshade_base::Diagnostic;
use polyshade_ir::{Builder, Flags, GlobalId, Instruction, Op, Source, Type, TypeKind, Value, ValueKind};
pub use shapes::{Gap, Gaps, Packing};
pub use size::{part_stride, size_of};

use crate::program::mark_users;
use crate::{Program, workgroup};

/// Arrays of up to this many numeric elements are moved without a loop.
const UNROLLED_ELEMENTS: u32 = 4;

/// A way to reach memory.
pub(crate) trait Memory {
    /// Where a value lies.
    type Place: Copy;

    /// The place of the part at `index`, which is a constant for a struct.
    fn part(&mut self, builder: &mut Builder, place: Self::Place, index: Value) -> Self::Place;

    /// Loads the value, unless that has to be done part by part.
    fn load(&mut self, builder: &mut Builder, place: Self::Place) -> Option<Value>;

    /// Stores the value and returns true, unless that has to be done part by part.
    fn store(&mut self, builder: &mut Builder, place: Self::Place, value: Value) -> bool;
}

/// A [`Memory`] that stands in for some globals.
pub(crate) trait Relocation: Memory {
    /// The place of a whole global, if it is one of them.
    fn root(&self, global: GlobalId) -> Option<Self::Place>;

    /// The place that a `View` of `place` gives.
    fn view(&mut self, builder: &mut Builder, place: Self::Place, view: Source) -> Option<Self::Place>;

    /// Rebuilds an `ArrayLength` or an atomic operation on `place`, if it can.
    fn apply(&mut self, builder: &mut Builder, place: Self::Place, source: Source) -> Option<Value>;
}

/// Loads a value of type `ty`.
pub(crate) fn load<M: Memory>(memory: &mut M, builder: &mut Builder, place: M::Place, ty: Type) -> Value {
    if let Some(value) = memory.load(builder, place) {
        return value;
    }
    let count = builder.module.types.part_count(ty).unwrap_or(0);
    let mut load_part = |builder: &mut Builder, index: Value, position: u32| {
        let part = memory.part(builder, place, index);
        let part_type = builder.module.types.part(ty, position as usize).expect("the type has parts");
        load(memory, builder, part, part_type)
    };
    if needs_loop(builder, ty) {
        let array = builder.variable(ty, Value::NONE);
        for_each_element(builder, count, |builder, index| {
            let value = load_part(builder, index, 0);
            let element = safe_access(builder, array, index);
            builder.store(element, value);
        });
        return builder.load(array);
    }
    let load_at = |position| {
        let index = builder.u32(position);
        load_part(builder, index, position)
    };
    let parts: Vec<_> = (0..count).map(load_at).collect();
    builder.emit(Op::Construct, ty, &parts)
}

/// Stores `value`.
pub(crate) fn store<M: Memory>(memory: &mut M, builder: &mut Builder, place: M::Place, value: Value) {
    if memory.store(builder, place, value) {
        return;
    }
    let ty = builder.type_of(value);
    let count = builder.module.types.part_count(ty).unwrap_or(0);
    if needs_loop(builder, ty) {
        let array = builder.variable(ty, value);
        return for_each_element(builder, count, |builder, index| {
            let element = safe_access(builder, array, index);
            let (element, part) = (builder.load(element), memory.part(builder, place, index));
            store(memory, builder, part, element);
        });
    }
    for position in 0..count {
        let index = builder.u32(position);
        let (value, part) = (builder.extract(value, position), memory.part(builder, place, index));
        store(memory, builder, part, value);
    }
}

fn needs_loop(builder: &Builder, ty: Type) -> bool {
    let count = builder.module.types.part_count(ty).unwrap_or(0);
    matches!(builder.kind(ty), TypeKind::Array(element, _)
        if count > 1 && (count > UNROLLED_ELEMENTS || !element.is_numeric()))
}

fn for_each_element(builder: &mut Builder, count: u32, body: impl FnOnce(&mut Builder, Value)) {
    let [start, end, step] = [0, count, 1].map(|number| builder.u32(number));
    count_up(builder, start, end, step, body);
}

/// Appends `for (i = start; i < end; i += step) body(i)`, over `u32`.
pub(crate) fn count_up(
    builder: &mut Builder,
    start: Value,
    end: Value,
    step: Value,
    body: impl FnOnce(&mut Builder, Value),
) {
    let (counter, name) = (builder.variable(Type::U32, start), builder.module.names.intern("i"));
    builder.name(counter, name);
    let region = builder.statement(Op::Loop, &[]);
    builder.flag(region, Flags::SAFE);
    let index = builder.load(counter);
    let goes_on = builder.op(Op::Less, &[index, end]);
    builder.statement(Op::If, &[goes_on]);
    builder.statement(Op::Else, &[]);
    builder.statement(Op::Break, &[region]);
    builder.statement(Op::End, &[]);
    let index = builder.load(counter);
    body(builder, index);
    builder.statement(Op::Continuing, &[]);
    let index = builder.load(counter);
    let next = builder.op(Op::Add, &[index, step]);
    builder.store(counter, next);
    builder.statement(Op::End, &[]);
}

/// The pointer to a part whose `index` is known to be in range.
pub(crate) fn safe_access(builder: &mut Builder, base: Value, index: Value) -> Value {
    let pointer = builder.access(base, &[index]);
    builder.flag(pointer, Flags::SAFE)
}

/// Rebuilds every access to the globals of `memory`. Pointers into them must not be passed to functions.
///
/// While a function is rewritten, a pointer into one of them stands as a literal: the index of its place.
pub(crate) fn relocate<M: Relocation>(program: &mut Program, memory: &mut M) -> Result<(), Diagnostic> {
    let mut places = Vec::new();
    program.for_each_function(|rewriter, function| {
        let code = &rewriter.module.functions[function].code;
        let is_root = |value: &Value| value.as_global().is_some_and(|global| memory.root(global).is_some());
        let gives_place = |it: &Instruction| matches!(it.op, Op::Copy | Op::Access | Op::View);
        let Some(takes_place) = mark_users(code, |_, operands| operands.iter().any(is_root), gives_place) else {
            return Ok(());
        };
        let mut refused = None;
        places.clear();
        let wants = |index: usize, _| takes_place[index];
        rewriter.rewrite_some(function, wants, |rewriter, source| {
            let old_operands = source.code.operands_at(source.index);
            let place_at = |position: usize| match source.operands[position].kind() {
                ValueKind::Global(global) => memory.root(global),
                ValueKind::Literal(index) if old_operands[position].as_local().is_some() => {
                    Some(places[index as usize])
                }
                _ => None,
            };
            let (position, place) = (0..source.operands.len()).find_map(|at| Some((at, place_at(at)?)))?;
            rewriter.flags = source.flags & (Flags::NON_UNIFORM | Flags::VOLATILE);
            let value = if position == 0 { access(memory, rewriter, place, source, &mut places) } else { None };
            rewriter.flags = Flags::empty();
            Some(value.unwrap_or_else(|| {
                refused.get_or_insert((rewriter.span, source.op));
                rewriter.module.constants.undefined(source.ty).into()
            }))
        });
        refused.map_or(Ok(()), |(span, op)| {
            let message = format!("the target cannot do this `{}` on a buffer of this type or layout", op.name());
            Err(Diagnostic::error(span, message))
        })
    })
}

fn access<M: Relocation>(
    memory: &mut M,
    builder: &mut Builder,
    place: M::Place,
    source: Source,
    places: &mut Vec<M::Place>,
) -> Option<Value> {
    let place = match source.op {
        Op::Copy => place,
        Op::Access => source.operands[1..].iter().fold(place, |place, &index| memory.part(builder, place, index)),
        Op::View => memory.view(builder, place, source)?,
        Op::Load => return Some(load(memory, builder, place, source.ty)),
        Op::Store => {
            store(memory, builder, place, source.operands[1]);
            return Some(Value::NONE);
        }
        Op::WorkgroupUniformLoad => {
            workgroup::barrier(builder);
            let value = load(memory, builder, place, source.ty);
            workgroup::barrier(builder);
            return Some(value);
        }
        _ => return memory.apply(builder, place, source),
    };
    places.push(place);
    Some(Value::literal(places.len() as u32 - 1))
}
