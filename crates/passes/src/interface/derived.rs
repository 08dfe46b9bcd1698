//! Computes the built-in inputs that a target lacks, or gives another meaning, from those that it has.

use polyshade_base::Span;
use polyshade_ir::{
    Builder, BuiltIn, Global, GlobalId, Layout, Op, Pointer, Reach, Scalar, Scope, Space, Synchronization, Type, Value,
};

use super::{built_in_of, make_private};
use crate::Program;
use crate::bindings::{Added, add_uniform};
use crate::workgroup::{barrier, built_in_input};

/// Makes each input among `lacking` a private variable that the entry point fills. Where the target has an input of
/// that name, it is read the way Direct3D means it.
pub fn derive_built_ins(program: &mut Program, lacking: &[BuiltIn]) {
    let module = &*program.module;
    let lacks = |id| Some((id, built_in_of(module, id, Space::Input).filter(|it| lacking.contains(it))?));
    let derived: Vec<_> = module.globals.handles().filter_map(lacks).collect();
    if derived.is_empty() {
        return;
    }
    let declared: Vec<_> = derived.iter().map(|&(id, _)| module.globals[id].clone()).collect();
    make_private(program, &derived.iter().map(|&(id, _)| id).collect::<Vec<_>>());
    for index in 0..program.module.entry_points.len() {
        let function = program.module.entry_points[index].function;
        let used = Reach::of(program.module, [function]).globals;
        let mut filled = Vec::new();
        for (&(id, built_in), declaration) in derived.iter().zip(&declared).filter(|(it, _)| used.contains(&it.0)) {
            let mut uniform = |added, size| add_uniform(program, added, Type::vector(Scalar::U32, size), Layout::NONE);
            let buffer = match built_in {
                BuiltIn::NumWorkgroups => Some(uniform(Added::WorkgroupCount, 3)),
                BuiltIn::VertexIndex | BuiltIn::InstanceIndex | BuiltIn::BaseVertex | BuiltIn::BaseInstance => {
                    Some(uniform(Added::FirstIndex, 2))
                }
                _ => None,
            };
            filled.push((id, built_in, declaration, buffer));
        }
        program.prepend(function, |builder| {
            let mut deriver = Deriver { builder, used: used.clone(), subgroups: None };
            for &(id, built_in, declaration, buffer) in &filled {
                let value = deriver.value(built_in, declaration, buffer);
                let scalar = deriver.builder.module.pointer_of(id).pointee.scalar();
                let value = scalar.map_or(value, |scalar| deriver.builder.convert(value, scalar));
                deriver.builder.store(id.into(), value);
            }
        });
    }
    program.has_leftovers |=
        derived.iter().any(|it| (BuiltIn::SubgroupEqMask..=BuiltIn::SubgroupLtMask).contains(&it.1));
    program.checkpoint("derive built-in values");
}

struct Deriver<'a, 'm> {
    builder: &'a mut Builder<'m>,
    used: Vec<GlobalId>,
    /// This subgroup's number, and how many there are.
    subgroups: Option<(Value, Value)>,
}

impl Deriver<'_, '_> {
    fn value(&mut self, built_in: BuiltIn, declaration: &Global, buffer: Option<GlobalId>) -> Value {
        use BuiltIn::*;
        let added = buffer.map_or(Value::NONE, |buffer| self.builder.load(buffer.into()));
        let native = |builder: &mut Builder| {
            let input = builder.module.globals.push(declaration.clone());
            builder.load(input.into())
        };
        match built_in {
            NumWorkgroups => added,
            BaseVertex | BaseInstance => self.builder.extract(added, u32::from(built_in == BaseInstance)),
            VertexIndex | InstanceIndex => {
                let (index, first) =
                    (native(self.builder), self.builder.extract(added, u32::from(built_in == InstanceIndex)));
                let index = self.builder.convert(index, Scalar::U32);
                self.builder.op(Op::Add, &[index, first])
            }
            FragCoord => {
                let (position, builder) = (native(self.builder), &mut *self.builder);
                let (one, w) = (builder.float(Type::F32, 1.0), builder.extract(position, 3));
                let parts = [builder.swizzle(position, &[0, 1, 2]), builder.op(Op::Div, &[one, w])];
                builder.emit(Op::Construct, builder.type_of(position), &parts)
            }
            HelperInvocation => self.builder.op(Op::IsHelper, &[]),
            SubgroupId => self.subgroups().0,
            NumSubgroups => self.subgroups().1,
            _ => self.mask(built_in),
        }
    }

    fn input(&mut self, built_in: BuiltIn, name: &str) -> Value {
        let input = built_in_input(self.builder.module, &self.used, built_in, Type::U32, name);
        self.used.push(input);
        let value = self.builder.load(input.into());
        self.builder.convert(value, Scalar::U32)
    }

    fn mask(&mut self, built_in: BuiltIn) -> Value {
        let own = self.input(BuiltIn::SubgroupLocalInvocationId, "subgroup_invocation_id");
        let (one, zero) = (self.builder.u32(1), self.builder.u32(0));
        let next = self.builder.op(Op::Add, &[own, one]);
        let (start, end) = match built_in {
            BuiltIn::SubgroupEqMask => (own, next),
            BuiltIn::SubgroupLtMask => (zero, own),
            BuiltIn::SubgroupLeMask => (zero, next),
            BuiltIn::SubgroupGtMask => (next, self.input(BuiltIn::SubgroupSize, "subgroup_size")),
            _ => (own, self.input(BuiltIn::SubgroupSize, "subgroup_size")),
        };
        let masks = [first_bits(self.builder, start), first_bits(self.builder, end)];
        self.builder.op(Op::Xor, &masks)
    }

    /// Each subgroup draws a number from a counter, since nothing says which invocations form one.
    fn subgroups(&mut self) -> (Value, Value) {
        if let Some(known) = self.subgroups {
            return known;
        }
        let builder = &mut *self.builder;
        let ty = builder.module.types.pointer(Pointer::plain(Type::U32, Space::Workgroup));
        let counter = Global::new(builder.module.names.intern("subgroups_counted"), ty, Span::NONE);
        let counter = Value::from(builder.module.globals.push(counter));
        let (relaxed, zero) = (Synchronization::relaxed(Scope::Workgroup).to_operand(), builder.u32(0));
        builder.statement(Op::AtomicStore, &[counter, relaxed, zero]);
        barrier(builder);
        let is_first = builder.op(Op::SubgroupElect, &[]);
        let step = builder.convert(is_first, Scalar::U32);
        let drawn = builder.emit(Op::AtomicAdd, Type::U32, &[counter, relaxed, step]);
        let number = builder.op(Op::SubgroupBroadcastFirst, &[drawn]);
        barrier(builder);
        *self.subgroups.insert((number, builder.load(counter)))
    }
}

/// The ballot in which the lowest `count` bits are set.
pub(crate) fn first_bits(builder: &mut Builder, count: Value) -> Value {
    let ty = Type::vector(Scalar::U32, 4);
    let starts = builder.module.constants.numeric(ty, &[0, 32, 64, 96]).into();
    let count = builder.splat(count, 4);
    let raised = builder.op(Op::Max, &[count, starts]);
    let in_words = builder.op(Op::Sub, &[raised, starts]);
    let [ones, last, all] = [1, 31, -1].map(|number| builder.integer(ty, number));
    let (is_full, partly) = (builder.op(Op::Greater, &[in_words, last]), builder.op(Op::Min, &[in_words, last]));
    let powers = builder.op(Op::ShiftLeft, &[ones, partly]);
    let masks = builder.op(Op::Sub, &[powers, ones]);
    builder.select(is_full, all, masks)
}
