//! Gives textures and samplers the types that a target needs, from how they are used.
//!
//! Each use is traced to its global, and then loads a *variant* of that: a texture or a sampler cut from a combined
//! one, a pair of them joined, or the same with another type. No `Combine` or `ImageOf` is left.

use polyshade_base::{Diagnostic, HashMap};
use polyshade_ir::{
    BuiltIn, Code, Dimension, Flags, Global, GlobalId, Image, ImageClass, ImageOperands, Module, Op, Pointer, Rewriter,
    SamplerKind, Scalar, Source, Space, Type, TypeKind, Value,
};

use crate::Program;
use crate::bindings::Origin;
use crate::workgroup::built_in_input;

/// How a target binds textures and samplers.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Samplers {
    /// Apart.
    Split,
    /// Together.
    Combined,
    /// As the source does.
    Either,
}

/// What a target needs of textures.
#[derive(Clone, Copy, Debug)]
pub struct Rules {
    /// How it binds them.
    pub samplers: Samplers,
    /// Whether it compares only with textures that are declared to hold depth.
    pub has_depth_types: bool,
    /// Whether it has input attachments.
    pub has_subpasses: bool,
    /// Whether it has offsets for loads, and four offsets for a gather.
    pub has_all_offsets: bool,
}

/// The way to a handle: its global, and the index if that is an array.
#[derive(Clone, Copy)]
pub(crate) struct Path {
    pub global: GlobalId,
    index: Value,
    flags: Flags,
}

/// Whether `ty` is a texture, a sampler, an array of them, or a pointer to any of these.
pub fn is_handle(module: &Module, ty: Type) -> bool {
    if ty.is_numeric() {
        return false;
    }
    let ty = module.types.as_pointer(ty).map_or(ty, |pointer| pointer.pointee);
    matches!(
        module.types.kind(module.types.innermost(ty)),
        TypeKind::Image(_) | TypeKind::Combined(_) | TypeKind::Sampler(_)
    )
}

/// The paths to a texture and to its sampler. A combined global is both.
pub(crate) fn trace(code: &Code, image: Value, sampler: Value) -> (Option<Path>, Option<Path>) {
    let (image, joined) = walk(code, image);
    let sampler = sampler.present().or(joined).map_or(image, |sampler| walk(code, sampler).0);
    (image, sampler)
}

/// The path to `value`, and the sampler that it was last combined with.
fn walk(code: &Code, mut value: Value) -> (Option<Path>, Option<Value>) {
    let (mut index, mut flags, mut sampler) = (Value::NONE, Flags::empty(), None);
    while let Some((step, operands)) = code.definition(value) {
        match (step.op, operands) {
            (Op::Access | Op::Index | Op::Extract, &[_, at]) if !index.is_some() => index = at,
            (Op::Combine, &[_, joined]) => sampler = sampler.or(Some(joined)),
            (Op::Access, [_]) | (Op::Load | Op::Copy | Op::ImageOf, _) => {}
            _ => break,
        }
        flags |= step.flags & Flags::NON_UNIFORM;
        value = operands[0];
    }
    (value.as_global().map(|global| Path { global, index, flags }), sampler)
}

fn addresses_texture(op: Op) -> bool {
    (Op::Sample..=Op::ImageSamples).contains(&op)
}

impl Rules {
    /// Whether the program has anything for [`lower`] to change, apart from storage textures.
    pub fn have_work(&self, program: &Program) -> bool {
        let module = &*program.module;
        let is_foreign = |ty| match module.types.kind(ty) {
            TypeKind::Combined(_) => true,
            TypeKind::Image(image) if image.dimension == Dimension::Subpass => !self.has_subpasses,
            TypeKind::Image(image) => {
                self.samplers == Samplers::Combined && !matches!(image.class, ImageClass::Storage(..))
            }
            _ => false,
        };
        let is_misused = |code: &Code, op, operands: &[Value]| {
            let it = ImageOperands::from_operands(operands);
            let kind = |value| module.types.kind(module.type_of(code, value));
            let compares = it.reference.is_some();
            let has_odd_offset =
                it.offset.is_some() && (op == Op::ImageLoad || !module.type_of(code, it.offset).is_numeric());
            has_odd_offset && !self.has_all_offsets
                || it.sampler.is_some() && compares != (kind(it.sampler) == TypeKind::Sampler(SamplerKind::Comparison))
                || compares && !matches!(kind(it.image), TypeKind::Image(Image { class: ImageClass::Depth, .. }))
        };
        let has_misuse = |code: &Code| {
            let uses = code.instructions().iter().filter(|it| (Op::Sample..=Op::QueryLevel).contains(&it.op));
            uses.into_iter().any(|it| is_misused(code, it.op, code.operands(it)))
        };
        module.types.declared().any(is_foreign)
            || program.has(&[Op::Sample, Op::Gather, Op::ImageLoad, Op::QueryLevel])
                && program.functions.iter().any(|&function| has_misuse(&module.functions[function].code))
    }
}

struct Variants {
    rules: Rules,
    /// The types that storage textures get, where those change.
    retyped: Vec<(GlobalId, Image)>,
    usages: polyshade_base::Arena<GlobalId, crate::usage::Usage>,
    known: HashMap<(GlobalId, Option<GlobalId>, TypeKind), GlobalId>,
    origins: Vec<(GlobalId, Origin)>,
}

/// Rebuilds every use of a texture. Handles must not be passed to functions.
pub fn lower(program: &mut Program, rules: Rules, retyped: Vec<(GlobalId, Image)>) -> Result<(), Diagnostic> {
    let (usages, originals) = (crate::usage::of(program.module, &program.functions), program.module.globals.handles());
    let mut variants = Variants { rules, retyped, usages, known: HashMap::default(), origins: Vec::new() };
    program.for_each_function(|rewriter, function| {
        let mut refused = None;
        rewriter.rewrite_some(
            function,
            |_, op| !(Op::Neg..=Op::FwidthFine).contains(&op),
            |rewriter, source| {
                let takes_handle =
                    |&operand: &Value| is_handle(rewriter.module, rewriter.module.type_of(source.code, operand));
                if !source.code.operands_at(source.index).iter().any(takes_handle) {
                    return None;
                }
                let value = match source.op {
                    Op::Load | Op::Access | Op::Copy | Op::Index | Op::Extract | Op::Combine | Op::ImageOf => {
                        Some(Value::NONE)
                    }
                    op if addresses_texture(op) => variants.rebuild(rewriter, source),
                    _ => None,
                };
                refused = refused.or(value.is_none().then_some(rewriter.span));
                value.or_else(|| Some(rewriter.module.constants.undefined(source.ty).into()))
            },
        );
        let message = "the target must know here which texture and sampler are meant";
        refused.map_or(Ok(()), |span| Err(Diagnostic::error(span, message)))
    })?;
    let module = &mut *program.module;
    let mut is_replaced = vec![false; module.globals.len()];
    for id in originals {
        let pointee = module.types.innermost(module.pointer_of(id).pointee);
        let is_unbindable = match module.types.kind(pointee) {
            TypeKind::Combined(_) => rules.samplers == Samplers::Split,
            TypeKind::Image(Image { class: ImageClass::Storage(..), .. }) => {
                variants.retyped.iter().any(|it| it.0 == id)
            }
            TypeKind::Image(image) if image.dimension == Dimension::Subpass => !rules.has_subpasses,
            TypeKind::Image(_) | TypeKind::Sampler(_) => rules.samplers == Samplers::Combined,
            _ => false,
        };
        is_replaced[polyshade_base::Handle::index(id)] = is_unbindable;
    }
    variants.known.keys().for_each(|key| is_replaced[polyshade_base::Handle::index(key.0)] = true);
    variants.known.values().for_each(|&kept| is_replaced[polyshade_base::Handle::index(kept)] = false);
    for (global, _) in module.globals.iter_mut().zip(&is_replaced).filter(|(_, is_replaced)| **is_replaced) {
        global.binding = None;
        global.attributes.qualifiers = Default::default();
    }
    for function in module.functions.iter_mut() {
        function.static_uses.retain(|used| used.as_global().is_none() || !is_replaced[used.payload()]);
    }
    program.origins.append(&mut variants.origins);
    program.checkpoint("lower handles");
    Ok(())
}

fn element_kind(module: &Module, global: GlobalId) -> TypeKind {
    module.types.kind(module.types.innermost(module.pointer_of(global).pointee))
}

impl Variants {
    fn rebuild(&mut self, rewriter: &mut Rewriter, source: Source) -> Option<Value> {
        let is_query = source.op >= Op::ImageSize;
        let operands_of = |all: &[Value]| ImageOperands::from_operands(&all[..if is_query { 1 } else { all.len() }]);
        let (old, mut it) = (operands_of(source.code.operands_at(source.index)), operands_of(source.operands));
        let (texture, sampler) = trace(source.code, old.image, old.sampler);
        let samples = matches!(source.op, Op::Sample | Op::SampleClampedToEdge | Op::Gather | Op::QueryLevel);
        let (texture, sampler) = (texture?, if samples { Some(sampler?) } else { None });
        let declared = element_kind(rewriter.module, texture.global);
        let (TypeKind::Image(mut image) | TypeKind::Combined(mut image)) = declared else { return None };
        let compares = it.reference.is_some();
        if let Some(&(_, retyped)) = self.retyped.iter().find(|retyped| retyped.0 == texture.global) {
            image = retyped;
        }
        if image.dimension == Dimension::Subpass && !self.rules.has_subpasses {
            image.dimension = Dimension::D2;
            it.coordinate = own_texel(rewriter);
        }
        let is_storage = matches!(image.class, ImageClass::Storage(..)) || image.dimension == Dimension::Subpass;
        let stays_joined =
            matches!(declared, TypeKind::Combined(_)) && sampler.is_none_or(|it| it.global == texture.global);
        let is_joined = match self.rules.samplers {
            Samplers::Split => false,
            Samplers::Combined => !is_storage,
            Samplers::Either => stays_joined,
        };
        if is_joined {
            // A shadow sampler can only compare, or answer questions about its texture.
            let is_shadow =
                compares || (is_query || source.op == Op::QueryLevel) && self.usages[texture.global].is_compared;
            image.class = if is_shadow { ImageClass::Depth } else { ImageClass::Sampled };
            let partner = sampler.map(|path| path.global).or(self.usages[texture.global].samplers.first().copied());
            if sampler.is_some_and(|path| path.global != texture.global && path.index.is_some()) {
                return None;
            }
            let partner = partner.filter(|&partner| partner != texture.global);
            (it.image, it.sampler) = (self.load(rewriter, texture, partner, TypeKind::Combined(image)), Value::NONE);
        } else {
            if self.rules.has_depth_types && self.usages[texture.global].is_compared {
                image.class = ImageClass::Depth;
            }
            it.image = self.pointer(rewriter, texture, None, TypeKind::Image(image));
            if source.op != Op::TexelPointer {
                it.image = rewriter.load(it.image);
            }
            if let Some(path) = sampler {
                let only_asks = source.op == Op::QueryLevel && self.rules.samplers == Samplers::Either;
                let is_comparison = compares || only_asks && self.usages[path.global].is_compared;
                let kind = if is_comparison { SamplerKind::Comparison } else { SamplerKind::Filtering };
                it.sampler = self.load(rewriter, path, None, TypeKind::Sampler(kind));
            }
        }
        let value = if is_query {
            rewriter.emit(source.op, source.ty, &[&[it.image], &source.operands[1..]].concat())
        } else {
            self.address(rewriter, source, it, image)
        };
        Some(rewriter.flag(value, source.flags))
    }

    /// Appends the operation on its new texture, and gives its result the shape that it had.
    fn address(&self, rewriter: &mut Rewriter, source: Source, mut it: ImageOperands, image: Image) -> Value {
        if it.offset.is_some() && !self.rules.has_all_offsets {
            if source.op == Op::ImageLoad {
                let scalar = rewriter.type_of(it.coordinate).scalar().unwrap_or(Scalar::I32);
                let offset = rewriter.convert(std::mem::take(&mut it.offset), scalar);
                it.coordinate = rewriter.op(Op::Add, &[it.coordinate, offset]);
            } else if !rewriter.type_of(it.offset).is_numeric() {
                // The last component of a gather is the texel at the offset itself.
                let texels = [0, 1, 2, 3].map(|index| {
                    let offset = rewriter.extract(it.offset, index);
                    let texels = rewriter.image(Op::Gather, source.ty, ImageOperands { offset, ..it });
                    rewriter.extract(texels, 3)
                });
                return rewriter.emit(Op::Construct, source.ty, &texels);
            }
        }
        if !matches!(source.op, Op::Sample | Op::SampleClampedToEdge | Op::ImageLoad) || it.reference.is_some() {
            return rewriter.image(source.op, source.ty, it);
        }
        let ty = Type::vector(image.scalar, if image.class == ImageClass::Depth { 1 } else { 4 });
        let texel = rewriter.image(source.op, ty, it);
        match (ty.rows(), source.ty.rows()) {
            (4, 1) => rewriter.extract(texel, 0),
            (1, 4) => {
                let (zero, one) = (rewriter.zero(ty), rewriter.integer(ty, 1));
                rewriter.emit(Op::Construct, source.ty, &[texel, zero, zero, one])
            }
            _ => texel,
        }
    }

    fn load(&mut self, rewriter: &mut Rewriter, path: Path, partner: Option<GlobalId>, kind: TypeKind) -> Value {
        let pointer = self.pointer(rewriter, path, partner, kind);
        rewriter.load(pointer)
    }

    fn pointer(&mut self, rewriter: &mut Rewriter, path: Path, partner: Option<GlobalId>, kind: TypeKind) -> Value {
        let Self { known, origins, .. } = self;
        let variant = *known.entry((path.global, partner, kind)).or_insert_with(|| {
            let variant = declare(rewriter.module, path.global, partner, kind);
            let bindings = partner.and_then(|partner| rewriter.module.globals[partner].binding);
            let bindings = rewriter.module.globals[path.global].binding.zip(bindings);
            origins.extend(bindings.map(|(texture, sampler)| (variant, Origin::Pair(texture, sampler))));
            variant
        });
        let index = match path.index.kind() {
            polyshade_ir::ValueKind::None => return variant.into(),
            polyshade_ir::ValueKind::Literal(index) => rewriter.u32(index),
            _ => rewriter.remapped(path.index),
        };
        let pointer = rewriter.access(variant.into(), &[index]);
        rewriter.flag(pointer, path.flags | Flags::SAFE)
    }
}

/// A global like `original` whose elements are `kind`.
fn declare(module: &mut Module, original: GlobalId, partner: Option<GlobalId>, kind: TypeKind) -> GlobalId {
    let (before, pointer) = (element_kind(module, original), module.pointer_of(original));
    if before == kind && partner.is_none() {
        return original;
    }
    let mut pointee = module.types.intern(kind);
    if let TypeKind::Array(_, length) = module.types.kind(pointer.pointee) {
        pointee = module.types.intern(TypeKind::Array(pointee, length));
    }
    let mut variant =
        Global { ty: module.types.pointer(Pointer { pointee, ..pointer }), ..module.globals[original].clone() };
    let suffix = match (partner, before, kind) {
        (Some(partner), ..) => Some(&module.names[module.globals[partner].name]),
        (None, TypeKind::Combined(_), TypeKind::Sampler(_)) => Some("sampler"),
        _ => None,
    };
    if let Some(name) = suffix.map(|suffix| format!("{}_{suffix}", &module.names[variant.name])) {
        variant.name = module.names.intern(&name);
    }
    module.globals.push(variant)
}

/// The integer coordinates of this fragment.
fn own_texel(rewriter: &mut Rewriter) -> Value {
    let (globals, ty) = (rewriter.module.globals.handles().collect::<Vec<_>>(), Type::vector(Scalar::F32, 4));
    let input = built_in_input(rewriter.module, &globals, BuiltIn::FragCoord, ty, "position");
    debug_assert!(rewriter.module.pointer_of(input).space == Space::Input);
    let position = rewriter.load(input.into());
    let plane = rewriter.swizzle(position, &[0, 1]);
    rewriter.convert(plane, Scalar::I32)
}
