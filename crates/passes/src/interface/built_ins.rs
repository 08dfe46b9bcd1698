//! Makes each built-in value a variable of its own, with the type that the target gives it.
//!
//! A block of them is split, and the members that nothing uses vanish.

use polyshade_base::{Arena, Diagnostic, HashMap};
use polyshade_ir::{
    Builder, BuiltIn, Global, GlobalId, Module, Op, Pointer, Scalar, Source, Space, Stage, Type, TypeKind, Value,
};

use crate::Program;
use crate::memory::{Memory, Relocation, relocate, safe_access};
use crate::overrides::has_built_in_members;

/// What a target needs of built-in values.
#[derive(Clone, Copy, Debug)]
pub struct BuiltIns {
    /// The scalar of a built-in value that is made of integers.
    pub integer: fn(BuiltIn) -> Scalar,
    /// Whether their arrays, the arrays of tessellation and all blocks can be loaded and stored whole.
    pub move_whole: bool,
}

#[derive(Clone, Copy)]
enum Place {
    /// A block, with its vertex if it is one of an array, or the whole array.
    Block { global: GlobalId, vertex: Value, ty: Type },
    /// A pointer to what the source sees as `ty`.
    Native { pointer: Value, ty: Type },
}

struct Splitter {
    rules: BuiltIns,
    roots: Arena<GlobalId, Option<Place>>,
    members: HashMap<(GlobalId, usize), GlobalId>,
}

/// Pointers to inputs and outputs must not be passed to functions.
pub fn split_built_ins(program: &mut Program, rules: BuiltIns) -> Result<(), Diagnostic> {
    let module = &mut *program.module;
    let globals = module.globals.handles();
    let has_patches =
        module.entry_points.iter().any(|it| matches!(it.stage, Stage::TessControl | Stage::TessEvaluation));
    let root = |global| {
        let pointer = module.pointer_of(global);
        let ty = pointer.pointee;
        if !matches!(pointer.space, Space::Input | Space::Output) {
            return None;
        }
        let Some(built_in) = module.globals[global].attributes.built_in else {
            let is_block = module.types.as_struct(module.types.innermost(ty)).is_some_and(|it| it.is_block);
            return match has_built_in_members(module, ty) {
                true => Some(Place::Block { global, vertex: Value::NONE, ty }),
                false => (!rules.move_whole && (is_block || has_patches))
                    .then_some(Place::Native { pointer: global.into(), ty }),
            };
        };
        let pointee = native_type(module, ty, (rules.integer)(built_in));
        if pointee != ty {
            module.globals[global].ty = module.types.pointer(Pointer { pointee, ..pointer });
            module.globals[global].initializer = Value::NONE;
        }
        (pointee != ty || !ty.is_numeric() && !rules.move_whole).then_some(Place::Native { pointer: global.into(), ty })
    };
    let roots: Arena<GlobalId, _> = globals.map(root).collect::<Vec<_>>().into();
    if roots.iter().all(Option::is_none) {
        return Ok(());
    }
    let mut splitter = Splitter { rules, roots, members: HashMap::default() };
    relocate(program, &mut splitter)?;
    let is_block =
        |used: &Value| matches!(used.as_global().and_then(|it| splitter.root(it)), Some(Place::Block { .. }));
    program.module.functions.iter_mut().for_each(|function| function.static_uses.retain(|used| !is_block(used)));
    program.checkpoint("split built-in values");
    Ok(())
}

/// `ty` with its integers replaced by `integer`.
fn native_type(module: &mut Module, ty: Type, integer: Scalar) -> Type {
    match module.types.kind(ty) {
        TypeKind::Array(element, length) => {
            let element = native_type(module, element, integer);
            module.types.intern(TypeKind::Array(element, length))
        }
        _ if ty.scalar().is_some_and(Scalar::is_integer) => ty.with_scalar(integer),
        _ => ty,
    }
}

impl Splitter {
    /// The variable for the member at `index` of `block`, which is `ty` or an array of it.
    fn member(&mut self, module: &mut Module, block: GlobalId, ty: Type, index: usize) -> GlobalId {
        *self.members.entry((block, index)).or_insert_with(|| {
            let (member, pointer) = (module.types.members(ty)[index].clone(), module.pointer_of(block));
            let mut attributes = member.attributes.map(|attributes| *attributes).unwrap_or_default();
            attributes.qualifiers |= module.globals[block].attributes.qualifiers;
            let mut pointee = member.ty;
            if let Some(built_in) = attributes.built_in {
                pointee = native_type(module, pointee, (self.rules.integer)(built_in));
            }
            if let TypeKind::Array(_, vertices) = module.types.kind(pointer.pointee) {
                pointee = module.types.intern(TypeKind::Array(pointee, vertices));
            }
            let ty = module.types.pointer(Pointer { pointee, ..pointer });
            module.globals.push(Global { attributes, ..Global::new(member.name, ty, module.globals[block].span) })
        })
    }

    fn leaf(&self, builder: &Builder, place: Place) -> Option<(Value, Type)> {
        let Place::Native { pointer, ty } = place else { return None };
        (ty.is_numeric() || self.rules.move_whole && builder.pointer_of(pointer).pointee == ty).then_some((pointer, ty))
    }
}

impl Memory for Splitter {
    type Place = Place;

    fn part(&mut self, builder: &mut Builder, place: Place, index: Value) -> Place {
        let (Place::Block { ty: whole, .. } | Place::Native { ty: whole, .. }) = place;
        let position = builder.module.integer(index).unwrap_or(0) as usize;
        let ty = builder.module.types.part(whole, position).expect("the type has that part");
        match place {
            Place::Native { pointer, .. } => Place::Native { pointer: safe_access(builder, pointer, index), ty },
            Place::Block { global, .. } if builder.module.types.as_struct(whole).is_none() => {
                Place::Block { global, vertex: index, ty }
            }
            Place::Block { global, vertex, .. } => {
                let member = self.member(builder.module, global, whole, position).into();
                Place::Native { pointer: vertex.present().map_or(member, |it| safe_access(builder, member, it)), ty }
            }
        }
    }

    fn load(&mut self, builder: &mut Builder, place: Place) -> Option<Value> {
        let (pointer, ty) = self.leaf(builder, place)?;
        let value = builder.load(pointer);
        Some(ty.scalar().map_or(value, |scalar| builder.convert(value, scalar)))
    }

    fn store(&mut self, builder: &mut Builder, place: Place, value: Value) -> bool {
        let Some((pointer, _)) = self.leaf(builder, place) else { return false };
        let value = builder.pointer_of(pointer).pointee.scalar().map_or(value, |scalar| builder.convert(value, scalar));
        builder.store(pointer, value);
        true
    }
}

impl Relocation for Splitter {
    fn root(&self, global: GlobalId) -> Option<Place> {
        self.roots.get(polyshade_base::Handle::index(global)).copied().flatten()
    }

    fn view(&mut self, _: &mut Builder, _: Place, _: Source) -> Option<Place> {
        None
    }

    fn apply(&mut self, builder: &mut Builder, place: Place, source: Source) -> Option<Value> {
        let (pointer, _) = self.leaf(builder, place)?;
        let interpolates = (Op::InterpolateAtCentroid..=Op::InterpolateAtOffset).contains(&source.op);
        interpolates.then(|| builder.emit(source.op, source.ty, &[&[pointer], &source.operands[1..]].concat()))
    }
}
