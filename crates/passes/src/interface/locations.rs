//! Joins the inputs or outputs that share a location into one vector, for a target that has no components.

use polyshade_base::Order;
use polyshade_ir::{Attributes, Builder, Global, GlobalId, Module, Pointer, Scalar, Space, Stage, Type};

use super::{Interface, Varying, make_private};
use crate::Program;

/// One vector of four, and the variables that are parts of it.
struct Joined {
    whole: GlobalId,
    /// Each with its first component.
    parts: Vec<(GlobalId, u32)>,
}

/// Joins varyings in `interfaces`: all, or unless `between_stages`, only vertex attributes and colours.
pub fn join_components(program: &mut Program, interfaces: &mut [Interface], between_stages: bool) {
    let (mut private, mut all) = (Vec::new(), Vec::new());
    for (index, interface) in interfaces.iter_mut().enumerate() {
        let stage = program.module.entry_points[index].stage;
        let mut join_if =
            |joins: bool, list| if joins || between_stages { join(program.module, list) } else { Vec::new() };
        let inputs = join_if(stage == Stage::Vertex, &mut interface.inputs);
        let outputs = join_if(stage == Stage::Fragment, &mut interface.outputs);
        private.extend(inputs.iter().chain(&outputs).flat_map(|joined| &joined.parts).map(|part| part.0));
        all.push((inputs, outputs));
    }
    private.order();
    make_private(program, &private);
    for (index, (inputs, outputs)) in all.iter().enumerate().filter(|_| !private.is_empty()) {
        let function = program.module.entry_points[index].function;
        program.prepend(function, |builder| inputs.iter().for_each(|joined| copy(builder, joined)));
        program.before_output(index, |builder| outputs.iter().for_each(|joined| copy(builder, joined)));
        program.checkpoint("join components");
    }
}

fn join(module: &mut Module, varyings: &mut Vec<Varying>) -> Vec<Joined> {
    let mut found = Vec::new();
    let is_shifted =
        |module: &Module, it: &Varying| module.globals[it.global].attributes.component.is_some_and(|first| first > 0);
    while let Some(shifted) = varyings.iter().copied().find(|it| is_shifted(module, it)) {
        let (model, pointer) = (module.globals[shifted.global].clone(), module.pointer_of(shifted.global));
        let place = |attributes: &Attributes| (attributes.location, attributes.blend_source);
        let shares = |it: &mut Varying| place(&module.globals[it.global].attributes) == place(&model.attributes);
        let parts = varyings
            .extract_if(.., shares)
            .map(|it| (it.global, module.globals[it.global].attributes.component.unwrap_or(0)));
        let (parts, pointee) = (parts.collect(), Type::vector(pointer.pointee.scalar().unwrap_or(Scalar::F32), 4));
        let attributes = Attributes { component: None, ..model.attributes.clone() };
        let whole = Global { ty: module.types.pointer(Pointer { pointee, ..pointer }), attributes, ..model };
        let whole = module.globals.push(whole);
        varyings.push(Varying { global: whole, ..shifted });
        found.push(Joined { whole, parts });
    }
    found
}

fn copy(builder: &mut Builder, Joined { whole, parts }: &Joined) {
    let is_input = builder.module.pointer_of(*whole).space == Space::Input;
    for &(part, first) in parts {
        let ty = builder.module.pointer_of(part).pointee;
        for index in (0..ty.rows()).filter(|index| index.saturating_add(first) < 4) {
            let own = if ty.is_scalar() { part.into() } else { builder.access_at(part.into(), index) };
            let shared = builder.access_at((*whole).into(), first + index);
            let (from, to) = if is_input { (shared, own) } else { (own, shared) };
            let (value, scalar) = (builder.load(from), builder.pointer_of(to).pointee.scalar());
            let value = scalar.map_or(value, |scalar| builder.convert(value, scalar));
            builder.store(to, value);
        }
    }
}
