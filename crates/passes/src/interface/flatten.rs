//! Reduces the inputs and outputs of each entry point to scalars and vectors, which can be its parameters and the
//! members of its result.
//!
//! Any other becomes a private variable, copied from or to its leaves. So does an output that another function uses.

use polyshade_base::{Diagnostic, Order, Span};
use polyshade_ir::{
    Access, Attributes, Builder, BuiltIn, Global, GlobalId, Module, Pointer, Reach, Scalar, Space, Stage, Type,
    TypeKind,
};

use super::make_private;
use crate::Program;

/// The most leaves of one variable. No API has a tenth as many locations.
const LEAVES: usize = 1024;

/// The inputs and outputs of an entry point.
#[derive(Clone, Debug, Default)]
pub struct Interface {
    /// Its inputs.
    pub inputs: Vec<Varying>,
    /// Its outputs.
    pub outputs: Vec<Varying>,
}

/// One scalar or vector that enters or leaves a stage.
#[derive(Clone, Copy, Debug)]
pub struct Varying {
    /// Its variable.
    pub global: GlobalId,
    /// Which leaf of the source's variable it is, counted from the last semantic or built-in value.
    pub element: u32,
    /// The vertex that it belongs to, among the inputs of a geometry shader.
    pub vertex: Option<u32>,
}

struct Leaf {
    varying: Varying,
    whole: GlobalId,
    path: Vec<u32>,
}

/// Returns the interface of each entry point. Built-in arrays are flattened too, but those that the target `keeps`.
pub fn flatten(program: &mut Program, keeps: fn(BuiltIn) -> bool) -> Result<Vec<Interface>, Diagnostic> {
    let used_elsewhere = outputs_used_elsewhere(program);
    let (mut interfaces, mut copies, mut private) = (Vec::new(), Vec::new(), Vec::new());
    for index in 0..program.module.entry_points.len() {
        let (module, mut leaves) = (&mut *program.module, Vec::new());
        let (stage, function) = (module.entry_points[index].stage, module.entry_points[index].function);
        let mut interface = Interface::default();
        for whole in Reach::of(module, [function]).globals {
            let Pointer { pointee, space, .. } = module.pointer_of(whole);
            let list = match space {
                Space::Input => &mut interface.inputs,
                Space::Output => &mut interface.outputs,
                _ => continue,
            };
            let built_in = module.globals[whole].attributes.built_in;
            let twin = list
                .iter()
                .find(|other| built_in.is_some() && module.globals[other.global].attributes.built_in == built_in);
            let is_leaf = pointee.is_scalar() || pointee.is_vector() || built_in.is_some_and(keeps);
            if let Some(&varying) = twin.filter(|_| is_leaf && space == Space::Input) {
                leaves.push(Leaf { varying, whole, path: Vec::new() });
            } else if is_leaf && stage != Stage::Geometry && !used_elsewhere.contains(&whole) {
                list.push(Varying { global: whole, element: 0, vertex: None });
            } else {
                let has_vertices = stage == Stage::Geometry && space == Space::Input && !pointee.is_numeric();
                let first = leaves.len();
                Cutter { module, whole, leaves: &mut leaves, path: Vec::new(), first }
                    .cut_variable(has_vertices, is_leaf)?;
                list.extend(leaves[first..].iter().map(|leaf| leaf.varying));
            }
        }
        private.extend(leaves.iter().map(|leaf| leaf.whole));
        interfaces.push(interface);
        copies.push(leaves);
    }
    private.order();
    private.dedup();
    // An input that is the twin of another in one entry point may be a parameter of a second.
    for (interface, leaves) in interfaces.iter_mut().zip(&mut copies) {
        for varying in interface.inputs.iter_mut().filter(|varying| private.binary_search(&varying.global).is_ok()) {
            let whole = varying.global;
            let twin = program.module.globals[whole].clone();
            varying.global = program.module.globals.push(twin);
            leaves.insert(0, Leaf { varying: *varying, whole, path: Vec::new() });
        }
    }
    make_private(program, &private);
    for (index, leaves) in copies.iter().enumerate() {
        let is_output = |leaf: &&Leaf| program.module.pointer_of(leaf.varying.global).space == Space::Output;
        let (outputs, inputs): (Vec<_>, Vec<_>) = leaves.iter().partition(is_output);
        if !inputs.is_empty() {
            let function = program.module.entry_points[index].function;
            program.prepend(function, |builder| inputs.iter().for_each(|leaf| copy(builder, leaf, Space::Input)));
        }
        if !outputs.is_empty() {
            program.before_output(index, |builder| outputs.iter().for_each(|leaf| copy(builder, leaf, Space::Output)));
        }
    }
    program.checkpoint("flatten the interface");
    Ok(interfaces)
}

fn outputs_used_elsewhere(program: &Program) -> Vec<GlobalId> {
    let (module, mut found) = (&*program.module, Vec::new());
    let is_output = |&global: &GlobalId| module.pointer_of(global).space == Space::Output;
    if !module.globals.handles().any(|global| is_output(&global)) {
        return found;
    }
    for &function in
        program.functions.iter().filter(|&&it| module.entry_points.iter().all(|entry| entry.function != it))
    {
        let code = &module.functions[function].code;
        for first in code.instructions().iter().filter_map(|instruction| code.operands(instruction).first()) {
            found.extend(first.as_global().filter(|global| is_output(global) && !found.contains(global)));
        }
    }
    found
}

fn copy(builder: &mut Builder, leaf: &Leaf, direction: Space) {
    let indices: Vec<_> = leaf.path.iter().map(|&index| builder.u32(index)).collect();
    let part = if indices.is_empty() { leaf.whole.into() } else { builder.access(leaf.whole.into(), &indices) };
    builder.flag(part, polyshade_ir::Flags::SAFE);
    let (from, to) =
        if direction == Space::Input { (leaf.varying.global.into(), part) } else { (part, leaf.varying.global.into()) };
    let value = builder.load(from);
    let value = builder.pointer_of(to).pointee.scalar().map_or(value, |scalar| builder.convert(value, scalar));
    builder.store(to, value);
}

struct Cutter<'a> {
    module: &'a mut Module,
    whole: GlobalId,
    leaves: &'a mut Vec<Leaf>,
    path: Vec<u32>,
    /// The index of the variable's first leaf.
    first: usize,
}

/// What the next leaf gets.
#[derive(Clone)]
struct Cursor {
    attributes: Attributes,
    element: u32,
    vertex: Option<u32>,
}

impl Cutter<'_> {
    fn cut_variable(&mut self, has_vertices: bool, is_leaf: bool) -> Result<(), Diagnostic> {
        let Global { name, ref attributes, span, .. } = self.module.globals[self.whole];
        let (name, ty) = (self.module.names[name].to_owned(), self.module.pointer_of(self.whole).pointee);
        let mut cursor = Cursor { attributes: attributes.clone(), element: 0, vertex: None };
        if is_leaf {
            return self.add(ty, &name, &mut cursor, span);
        }
        if !has_vertices {
            return self.cut(ty, &name, &mut cursor, span);
        }
        let one = self.module.types.part(ty, 0).unwrap_or(ty);
        (0..self.module.types.part_count(ty).unwrap_or(0)).try_for_each(|vertex| {
            self.path = vec![vertex];
            self.cut(one, &name, &mut Cursor { vertex: Some(vertex), ..cursor.clone() }, span)
        })
    }

    fn cut(&mut self, ty: Type, name: &str, cursor: &mut Cursor, span: Span) -> Result<(), Diagnostic> {
        if ty.is_scalar() || ty.is_vector() {
            return self.add(ty, name, cursor, span);
        }
        let unsupported = || Diagnostic::error(span, "the target has no input or output of this type");
        for index in 0..self.module.types.part_count(ty).ok_or_else(unsupported)? {
            let (outer, mut name) = (cursor.attributes.qualifiers, format!("{name}_{index}"));
            if let TypeKind::Struct(id) = self.module.types.kind(ty) {
                let member = &self.module.types.structs[id].members[index as usize];
                name = self.module.names[member.name].to_owned();
                if let Some(own) = &member.attributes {
                    cursor.element = if own.semantic.is_some() { 0 } else { cursor.element };
                    let attributes = &mut cursor.attributes;
                    attributes.location = own.location.or(attributes.location);
                    attributes.semantic = own.semantic.or(attributes.semantic);
                    (attributes.component, attributes.qualifiers) = (own.component, outer | own.qualifiers);
                }
            }
            self.path.push(index);
            self.cut(self.module.types.part(ty, index as usize).ok_or_else(unsupported)?, &name, cursor, span)?;
            self.path.pop();
            cursor.attributes.qualifiers = outer;
        }
        Ok(())
    }

    fn add(&mut self, ty: Type, name: &str, cursor: &mut Cursor, span: Span) -> Result<(), Diagnostic> {
        if self.leaves.len() - self.first >= LEAVES {
            return Err(Diagnostic::error(span, "this input or output has too many parts"));
        }
        let module = &mut *self.module;
        let space = module.pointer_of(self.whole).space;
        let is_truth = ty.scalar() == Some(Scalar::Bool) && cursor.attributes.built_in.is_none();
        let pointee = if is_truth { ty.with_scalar(Scalar::U32) } else { ty };
        let access = if space == Space::Input { Access::Read } else { Access::ReadWrite };
        let pointer = module.types.pointer(Pointer { access, ..Pointer::plain(pointee, space) });
        let leaf =
            Global { attributes: cursor.attributes.clone(), ..Global::new(module.names.intern(name), pointer, span) };
        let varying = Varying { global: module.globals.push(leaf), element: cursor.element, vertex: cursor.vertex };
        self.leaves.push(Leaf { varying, whole: self.whole, path: self.path.clone() });
        let is_wide = ty.scalar().is_some_and(|scalar| scalar.bytes() * ty.rows() > 16);
        cursor.attributes.location = cursor.attributes.location.map(|it| it.saturating_add(1 + u32::from(is_wide)));
        cursor.element += 1;
        Ok(())
    }
}
