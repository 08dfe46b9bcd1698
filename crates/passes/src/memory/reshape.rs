//! Gives each buffer a type that the target can declare with the same bytes, and rebuilds the accesses to it.
//!
//! A buffer for which there is no such type becomes an array of words.

use polyshade_base::{Arena, Diagnostic};
use polyshade_ir::{
    Builder, GlobalId, Layout, Module, Op, Pointer, Scalar, Scope, Source, Space, Synchronization, Type, TypeKind,
    Value,
};

use super::shapes::{Form, Gaps, Packing, Placed, Request, ShapeId, Shapes};
use super::{Memory, Relocation, atomics, relocate, safe_access, words};
use crate::Program;

/// What a target needs of buffers.
#[derive(Clone, Copy, Debug)]
pub struct Rules {
    /// The rules for laying out what a global points to, unless the target takes any type there.
    pub packing: fn(Pointer) -> Option<Packing>,
    /// Whether atomic operations need atomic types.
    pub has_atomic_types: bool,
    /// Whether an array of buffers must be one of structs.
    pub has_struct_buffers: bool,
    /// Whether a buffer that is a struct is a block, which cannot be loaded or stored whole.
    pub has_blocks: bool,
}

#[derive(Clone, Copy)]
struct Place {
    /// The pointer, or in a uniform buffer, perhaps the numbers themselves.
    pointer: Value,
    /// The shape of what the pointer points to; none where that moves at once.
    shape: Option<ShapeId>,
    /// The type that the source sees.
    ty: Type,
    /// Where this is a column of a transposed matrix, its index. The pointer is then the matrix's.
    column: Value,
}

struct Reshaped {
    shapes: Shapes,
    roots: Arena<GlobalId, Option<Root>>,
}

#[derive(Clone, Copy)]
struct Root {
    ty: Type,
    /// The shape of one buffer, and whether that is the only member of a struct.
    shape: (ShapeId, bool),
}

/// Returns the gaps that the declarations of the new structs must fill. No `View` is left on what has a packing.
pub fn lower(program: &mut Program, rules: Rules) -> Result<Gaps, Diagnostic> {
    let mut shapes = Shapes::default();
    let is_undeclarable = |module: &mut Module, id| {
        let Some(request) = request_for(module, id, rules) else { return false };
        words::holds_bytes(module, id) || request.packing != Packing::Unseen && shapes.of(module, request).is_none()
    };
    let (module, mut is_undeclarable) = (&mut *program.module, is_undeclarable);
    let untyped: Vec<_> = module.globals.handles().filter(|&id| is_undeclarable(module, id)).collect();
    words::lower(program, |_, id| untyped.binary_search(&id).is_ok().then_some(words::Form::Words))?;

    let may_be_atomic = !untyped.is_empty() || program.has(&Op::ALL[Op::AtomicLoad as usize..=Op::AtomicXor as usize]);
    let marks =
        if rules.has_atomic_types && may_be_atomic { atomics::find(program) } else { atomics::Marks::default() };
    shapes.atomic_members = marks.members;
    let moved_whole = if rules.has_blocks { moved_whole(program) } else { Vec::new() };
    let (module, mut roots) = (&mut *program.module, Arena::default());
    for id in module.globals.handles() {
        let request = request_for(module, id, rules).map(|request| Request {
            is_atomic: marks.globals.contains(&id),
            is_block: request.is_block || moved_whole.contains(&id),
            ..request
        });
        let request = request.filter(|request| request.packing != Packing::Unseen || request.is_atomic);
        roots.push(request.map_or(Ok(None), |request| retype(module, &mut shapes, id, request, rules))?);
    }
    let mut reshaped = Reshaped { shapes, roots };
    if reshaped.roots.iter().any(Option::is_some) {
        relocate(program, &mut reshaped)?;
        program.checkpoint("reshape buffers");
    }
    Ok(reshaped.shapes.gaps)
}

fn request_for(module: &Module, id: GlobalId, rules: Rules) -> Option<Request> {
    let pointer @ Pointer { pointee, layout, .. } = module.pointer_of(id);
    let packing = (rules.packing)(pointer)?;
    let (ty, is_block) = match module.types.kind(pointee) {
        TypeKind::BufferArray(buffer, _) => (buffer, rules.has_blocks),
        _ => (pointee, false),
    };
    Some(Request { ty, layout, packing, is_atomic: false, is_block, is_tight: false, stride: 0, room: 0 })
}

/// The buffers that are loaded or stored whole, or may be through a copy of their pointer.
fn moved_whole(program: &Program) -> Vec<GlobalId> {
    let mut found = Vec::new();
    for code in program.functions.iter().map(|&function| &program.module.functions[function].code) {
        for it in code.instructions().iter().filter(|it| matches!(it.op, Op::Load | Op::Store | Op::Copy)) {
            let global = code.operands(it)[0].as_global().filter(|global| !found.contains(global));
            found.extend(global.filter(|&global| program.module.pointer_of(global).space.is_host_visible()));
        }
    }
    found
}

fn retype(
    module: &mut Module,
    shapes: &mut Shapes,
    id: GlobalId,
    request: Request,
    rules: Rules,
) -> Result<Option<Root>, Diagnostic> {
    let (old, span) = (module.pointer_of(id), module.globals[id].span);
    let refusal = || Diagnostic::error(span, "the target cannot declare a buffer with this layout and these atomics");
    let inner = shapes.of(module, request).ok_or_else(refusal)?;
    let mut stored = shapes.all[inner].clone();
    let is_wrapped =
        old.pointee != request.ty && rules.has_struct_buffers && module.types.as_struct(stored.ty).is_none();
    if is_wrapped {
        stored = shapes.wrap(module, inner, 0, request.packing).ok_or_else(refusal)?;
    }
    if stored.is_plain {
        return Ok(None);
    }
    let pointee = match module.types.kind(old.pointee) {
        TypeKind::BufferArray(_, length) => module.types.intern(TypeKind::BufferArray(stored.ty, length)),
        _ => stored.ty,
    };
    let layout = if old.space.is_host_visible() { stored.layout } else { Layout::NONE };
    module.globals[id].ty = module.types.pointer(Pointer { pointee, layout, ..old });
    if module.globals[id].initializer.is_some() {
        module.globals[id].initializer = module.constants.zero(pointee).into();
    }
    Ok(Some(Root { ty: old.pointee, shape: (inner, is_wrapped) }))
}

fn relaxed(builder: &Builder, pointer: Value) -> Value {
    let is_shared = builder.pointer_of(pointer).space == Space::Workgroup;
    Synchronization::relaxed(if is_shared { Scope::Workgroup } else { Scope::Device }).to_operand()
}

impl Reshaped {
    fn form(&self, shape: Option<ShapeId>) -> &Form {
        shape.map_or(&Form::Whole, |shape| &self.shapes.all[shape].form)
    }

    /// The pointer to the part at `index` of what lies in `shape`, and the shape of that part.
    fn step(
        &self,
        builder: &mut Builder,
        base: Value,
        shape: Option<ShapeId>,
        index: Value,
    ) -> (Value, Option<ShapeId>) {
        match *self.form(shape) {
            Form::Parts { element, is_wrapped } => (element_at(builder, base, index, is_wrapped), Some(element)),
            Form::Peeled { element, last } => (peeled_element(builder, base, index, last), Some(element)),
            Form::Members(ref members) => {
                let Placed { position, shape, spread } = members[builder.module.integer(index).unwrap_or(0) as usize];
                if spread == 0 {
                    let position = builder.u32(position);
                    return (safe_access(builder, base, position), Some(shape));
                }
                let load = |position| {
                    let pointer = builder.access_at(base, position);
                    builder.load(pointer)
                };
                let (parts, part): (Vec<_>, _) =
                    ((position..position + spread).map(load).collect(), self.shapes.all[shape].ty);
                let scalar = part.scalar().unwrap_or(Scalar::F32);
                let ty = if part.is_scalar() {
                    Type::vector(scalar, spread)
                } else {
                    Type::matrix(scalar, spread, part.rows())
                };
                (builder.emit(Op::Construct, ty, &parts), None)
            }
            _ if builder.type_of(base).is_numeric() => match builder.module.integer(index) {
                Some(number) => (
                    builder.extract(
                        base,
                        (number as u32).min(builder.module.types.part_count(builder.type_of(base)).unwrap_or(1) - 1),
                    ),
                    None,
                ),
                None => {
                    let ty = builder.module.types.part(builder.type_of(base), 0).expect("the value has parts");
                    (builder.emit(Op::Index, ty, &[base, index]), None)
                }
            },
            _ => (safe_access(builder, base, index), None),
        }
    }
}

fn element_at(builder: &mut Builder, array: Value, index: Value, is_wrapped: bool) -> Value {
    let element = safe_access(builder, array, index);
    if is_wrapped { builder.access_at(element, 0) } else { element }
}

/// The pointer to an element of a [`Form::Peeled`] array, which is only read, or else the element itself.
fn peeled_element(builder: &mut Builder, array: Value, index: Value, last: u32) -> Value {
    let [leading, bare] = [0, 1].map(|member| builder.access_at(array, member));
    if let Some(number) = builder.module.integer(index) {
        return if number < last.into() { element_at(builder, leading, index, true) } else { bare };
    }
    let (index, before_last) = (builder.convert(index, Scalar::U32), builder.u32(last - 1));
    let (is_last, within) =
        (builder.op(Op::Greater, &[index, before_last]), builder.op(Op::Min, &[index, before_last]));
    let earlier = element_at(builder, leading, within, true);
    let [bare, earlier] = [bare, earlier].map(|pointer| builder.load(pointer));
    builder.select(is_last, bare, earlier)
}

fn transpose(builder: &mut Builder, matrix: Value) -> Value {
    let ty = transposed(builder.type_of(matrix));
    builder.emit(Op::Transpose, ty, &[matrix])
}

fn transposed(matrix: Type) -> Type {
    Type::matrix(matrix.scalar().unwrap_or(Scalar::F32), matrix.rows(), matrix.columns())
}

impl Memory for Reshaped {
    type Place = Place;

    fn part(&mut self, builder: &mut Builder, place: Place, index: Value) -> Place {
        let position = builder.module.integer(index).unwrap_or(0) as usize;
        let ty = builder.module.types.part(place.ty, position).expect("the type has that part");
        let root = place.pointer.as_global().and_then(|global| self.roots[global]);
        let (pointer, shape) = match (self.form(place.shape), builder.kind(place.ty), root) {
            (_, TypeKind::BufferArray(..), Some(Root { shape: (shape, is_wrapped), .. })) => {
                (element_at(builder, place.pointer, index, is_wrapped), Some(shape))
            }
            _ if place.column.is_some() => {
                let (row, shape) = self.step(builder, place.pointer, place.shape, index);
                self.step(builder, row, shape, place.column)
            }
            (&Form::Transposed(rows), ..) => return Place { shape: Some(rows), ty, column: index, ..place },
            _ => self.step(builder, place.pointer, place.shape, index),
        };
        Place { pointer, shape, ty, column: Value::NONE }
    }

    fn load(&mut self, builder: &mut Builder, place: Place) -> Option<Value> {
        let value = match *self.form(place.shape) {
            _ if place.column.is_some() => return None,
            Form::Whole if builder.type_of(place.pointer).is_numeric() => place.pointer,
            Form::Whole => builder.load(place.pointer),
            Form::Atomic => builder.emit(Op::AtomicLoad, place.ty, &[place.pointer, relaxed(builder, place.pointer)]),
            Form::Transposed(rows) => {
                let ty = transposed(place.ty);
                let rows = super::load(self, builder, Place { shape: Some(rows), ty, ..place }, ty);
                transpose(builder, rows)
            }
            _ => return None,
        };
        Some(place.ty.scalar().map_or(value, |scalar| builder.convert(value, scalar)))
    }

    fn store(&mut self, builder: &mut Builder, place: Place, value: Value) -> bool {
        match *self.form(place.shape) {
            _ if place.column.is_some() => return false,
            Form::Whole => {
                let scalar = builder.pointer_of(place.pointer).pointee.scalar();
                let value = scalar.map_or(value, |scalar| builder.convert(value, scalar));
                builder.store(place.pointer, value);
            }
            Form::Atomic => {
                _ = builder.statement(Op::AtomicStore, &[place.pointer, relaxed(builder, place.pointer), value])
            }
            Form::Transposed(rows) => {
                let value = transpose(builder, value);
                super::store(self, builder, Place { shape: Some(rows), ty: transposed(place.ty), ..place }, value);
            }
            _ => return false,
        }
        true
    }
}

impl Relocation for Reshaped {
    fn root(&self, global: GlobalId) -> Option<Place> {
        let root = self.roots[global]?;
        Some(Place { pointer: global.into(), shape: Some(root.shape.0), ty: root.ty, column: Value::NONE })
    }

    fn view(&mut self, _: &mut Builder, _: Place, _: Source) -> Option<Place> {
        None
    }

    fn apply(&mut self, builder: &mut Builder, place: Place, source: Source) -> Option<Value> {
        let is_known = source.op == Op::ArrayLength || (Op::AtomicLoad..=Op::AtomicXor).contains(&source.op);
        is_known.then(|| builder.emit(source.op, source.ty, &[&[place.pointer], &source.operands[1..]].concat()))
    }
}
