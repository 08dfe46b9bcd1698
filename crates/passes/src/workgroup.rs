//! Zeroes workgroup memory at the start of each entry point.
//!
//! A variable is cut into *leaves*: parts with no array or atomic inside. A leaf stands for every element of the arrays
//! around it, and the invocations share those elements out, so the code grows with the type's text and not its size.

use polyshade_base::{Order, Span};
use polyshade_ir::{
    Builder, BuiltIn, Flags, Global, GlobalId, Length, MemorySemantics, Module, Op, Pointer, Reach, Scalar, Scope,
    Space, Synchronization, Type, TypeKind, Value,
};

use crate::Program;
use crate::memory::count_up;

#[derive(Clone, Copy)]
enum Step {
    Member(u32),
    /// Every element of an array of this length.
    Elements(Value),
}

struct Leaf {
    global: GlobalId,
    path: Vec<Step>,
    /// How many times it occurs.
    count: Value,
}

/// Zeroes the workgroup variables that have an initializer, or `all`, and takes their initializers away.
pub fn zero(program: &mut Program, all: bool) {
    let is_zeroed = |module: &Module, id: GlobalId| {
        module.pointer_of(id).space == Space::Workgroup && (all || module.globals[id].initializer.is_some())
    };
    let zeroed: Vec<_> = program.module.globals.handles().filter(|&id| is_zeroed(program.module, id)).collect();
    if zeroed.is_empty() {
        return;
    }
    for index in 0..program.module.entry_points.len() {
        let entry = &program.module.entry_points[index];
        let (function, Some(size)) = (entry.function, entry.workgroup_size) else { continue };
        let used = Reach::of(program.module, [function]).globals;
        let variables: Vec<_> = used.iter().copied().filter(|id| zeroed.binary_search(id).is_ok()).collect();
        if variables.is_empty() {
            continue;
        }
        let invocation = built_in_input(program.module, &used, BuiltIn::LocalInvocationIndex, Type::U32, "local_index");
        program.prepend(function, |builder| zero_variables(builder, &variables, invocation, size));
    }
    for id in zeroed {
        program.module.globals[id].initializer = Value::NONE;
    }
    program.checkpoint("zero workgroup memory");
}

/// The input among `used` that is `built_in`, or else a new one of type `ty`.
pub fn built_in_input(module: &mut Module, used: &[GlobalId], built_in: BuiltIn, ty: Type, name: &str) -> GlobalId {
    let is_wanted = |&id: &GlobalId| {
        module.globals[id].attributes.built_in == Some(built_in) && module.pointer_of(id).space == Space::Input
    };
    used.iter().copied().find(is_wanted).unwrap_or_else(|| {
        let pointer = Pointer { access: polyshade_ir::Access::Read, ..Pointer::plain(ty, Space::Input) };
        let mut global = Global::new(module.names.intern(name), module.types.pointer(pointer), Span::NONE);
        global.attributes.built_in = Some(built_in);
        module.globals.push(global)
    })
}

/// Waits for the workgroup, and orders its memory.
pub(crate) fn barrier(builder: &mut Builder) {
    let semantics = MemorySemantics::ACQUIRE_RELEASE | MemorySemantics::WORKGROUP_MEMORY;
    let synchronization = Synchronization { scope: Scope::Workgroup, semantics };
    builder.statement(Op::ControlBarrier, &[synchronization.to_operand(), Value::literal(Scope::Workgroup as u32)]);
}

fn zero_variables(builder: &mut Builder, variables: &[GlobalId], invocation: GlobalId, size: [Value; 3]) {
    let invocation = builder.load(invocation.into());
    let invocation = builder.convert(invocation, Scalar::U32);
    let one = builder.u32(1);
    let invocations = size.into_iter().fold(one, |total, extent| product(builder, total, extent));
    let mut leaves = Vec::new();
    for &global in variables {
        let ty = builder.module.pointer_of(global).pointee;
        find_leaves(builder, &mut Leaf { global, path: Vec::new(), count: one }, ty, &mut leaves);
    }
    leaves.order_by_key(|leaf| (builder.module.integer(leaf.count), leaf.count));
    for group in leaves.chunk_by(|a, b| a.count == b.count) {
        let count = group[0].count;
        let zero_each = |builder: &mut Builder, index| group.iter().for_each(|leaf| zero_leaf(builder, leaf, index));
        match (builder.module.integer(count), builder.module.integer(invocations)) {
            (Some(elements), Some(invocations)) if elements <= invocations => {
                let has_element = builder.op(Op::Less, &[invocation, count]);
                builder.statement(Op::If, &[has_element]);
                zero_each(builder, invocation);
                builder.statement(Op::End, &[]);
            }
            _ => count_up(builder, invocation, count, invocations, zero_each),
        }
    }
    barrier(builder);
}

/// `total`, a `u32`, times an integer of any type.
fn product(builder: &mut Builder, total: Value, factor: Value) -> Value {
    match (builder.module.integer(total), builder.module.integer(factor)) {
        (Some(total), Some(factor)) => builder.integer(Type::U32, total * factor),
        _ => {
            let factor = builder.convert(factor, Scalar::U32);
            builder.op(Op::Mul, &[total, factor])
        }
    }
}

fn find_leaves(builder: &mut Builder, leaf: &mut Leaf, ty: Type, leaves: &mut Vec<Leaf>) {
    let count = leaf.count;
    let is_plain = |module: &Module| module.types.members(ty).iter().all(|member| member.ty.is_numeric());
    match builder.kind(ty) {
        TypeKind::Array(element, length) => {
            let length = match length {
                Length::Fixed(length) => builder.u32(length),
                Length::Deferred(length) => builder.convert(length, Scalar::U32),
                Length::Runtime => return,
            };
            leaf.path.push(Step::Elements(length));
            leaf.count = product(builder, count, length);
            find_leaves(builder, leaf, element, leaves);
            leaf.count = count;
            leaf.path.pop();
        }
        TypeKind::Struct(_) if !is_plain(builder.module) => {
            for index in 0..builder.module.types.members(ty).len() {
                leaf.path.push(Step::Member(index as u32));
                find_leaves(builder, leaf, builder.module.types.members(ty)[index].ty, leaves);
                leaf.path.pop();
            }
        }
        _ => leaves.push(Leaf { global: leaf.global, path: leaf.path.clone(), count }),
    }
}

/// Zeroes occurrence number `index` of `leaf`.
fn zero_leaf(builder: &mut Builder, leaf: &Leaf, mut index: Value) {
    let outermost = leaf.path.iter().position(|step| matches!(step, Step::Elements(_)));
    let mut indices = vec![Value::NONE; leaf.path.len()];
    for (at, &step) in leaf.path.iter().enumerate().rev() {
        indices[at] = match step {
            Step::Member(member) => builder.u32(member),
            Step::Elements(_) if outermost == Some(at) => index,
            Step::Elements(length) => {
                let element = builder.op(Op::Rem, &[index, length]);
                index = builder.op(Op::Div, &[index, length]);
                element
            }
        };
    }
    let pointer = if indices.is_empty() { leaf.global.into() } else { builder.access(leaf.global.into(), &indices) };
    builder.flag(pointer, Flags::SAFE);
    let ty = builder.pointer_of(pointer).pointee;
    if let TypeKind::Atomic(scalar) = builder.kind(ty) {
        let zero = builder.zero(Type::of(scalar));
        builder.statement(Op::AtomicStore, &[pointer, Synchronization::relaxed(Scope::Workgroup).to_operand(), zero]);
    } else {
        let zero = builder.zero(ty);
        builder.store(pointer, zero);
    }
}

/// Loads a value of type `ty`, or an atomic, between two barriers.
pub(crate) fn uniform_load(builder: &mut Builder, ty: Type, pointer: Value) -> Value {
    barrier(builder);
    let value = match builder.kind(builder.pointer_of(pointer).pointee) {
        TypeKind::Atomic(_) => {
            builder.emit(Op::AtomicLoad, ty, &[pointer, Synchronization::relaxed(Scope::Workgroup).to_operand()])
        }
        _ => builder.load(pointer),
    };
    barrier(builder);
    value
}
