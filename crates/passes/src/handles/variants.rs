//! Declares the variants of textures and samplers, and rebuilds each use on them.

use polyshade_base::{Arena, HashMap, HashSet};
use polyshade_ir::{
    BuiltIn, Dimension, Flags, Global, GlobalId, Image, ImageClass, ImageOperands, Module, Op, Pointer, Rewriter,
    SamplerKind, Scalar, Source, Type, TypeKind, Value, ValueKind,
};

use super::paths::{Path, trace};
use super::{Rules, Samplers};
use crate::Program;
use crate::bindings::Origin;
use crate::usage::{self, Usage};
use crate::workgroup::built_in_input;

/// The most elements that a switch chooses among. WebGPU gives a stage no more textures by default.
const SWITCHED_ELEMENTS: u32 = 16;

#[derive(Clone, Copy, PartialEq, Eq, Hash)]
struct Variant {
    original: GlobalId,
    /// The sampler that is joined to it.
    partner: Option<GlobalId>,
    /// The element that it is, of an array that is taken apart.
    element: Option<u32>,
    kind: TypeKind,
}

pub(super) struct Variants {
    rules: Rules,
    retyped: Vec<(GlobalId, Image)>,
    usages: Arena<GlobalId, Usage>,
    known: HashMap<Variant, GlobalId>,
    /// The originals that have a variant, and those that are one of their own variants.
    varied: HashSet<GlobalId>,
    kept: HashSet<GlobalId>,
    pub origins: Vec<(GlobalId, Origin)>,
}

fn element_kind(module: &Module, global: GlobalId) -> TypeKind {
    module.types.kind(module.types.innermost(module.pointer_of(global).pointee))
}

impl Variants {
    pub fn new(program: &Program, rules: Rules, retyped: Vec<(GlobalId, Image)>) -> Self {
        let (known, varied, kept, origins) = Default::default();
        Self { rules, retyped, usages: usage::of(program.module, &program.functions), known, varied, kept, origins }
    }

    /// Whether the output has no place for `original`.
    pub fn replace(&self, module: &Module, original: GlobalId) -> bool {
        let pointee = module.pointer_of(original).pointee;
        let is_array = module.types.innermost(pointee) != pointee && super::is_handle(module, pointee);
        !self.kept.contains(&original)
            && (self.varied.contains(&original)
                || is_array && !self.rules.has_arrays
                || self.rules.lacks(element_kind(module, original))
                || self.retyped.iter().any(|retyped| retyped.0 == original))
    }

    /// Appends `source` on the variants that it needs.
    pub fn rebuild(&mut self, rewriter: &mut Rewriter, source: Source) -> Option<Value> {
        let old = operands_of(source.op, source.code.operands_at(source.index));
        let (texture, sampler) = trace(source.code, old.image, old.sampler);
        let samples = matches!(source.op, Op::Sample | Op::SampleClampedToEdge | Op::Gather | Op::QueryLevel);
        self.choose(rewriter, source, texture?, if samples { Some(sampler?) } else { None })
    }

    /// Where the target has no arrays, makes the indices literals, by a switch if need be.
    fn choose(
        &mut self,
        rewriter: &mut Rewriter,
        source: Source,
        texture: Path,
        sampler: Option<Path>,
    ) -> Option<Value> {
        let is_open = |path: &Path| !matches!(path.index.kind(), ValueKind::None | ValueKind::Literal(_));
        let Some(open) =
            [Some(texture), sampler].into_iter().flatten().find(is_open).filter(|_| !self.rules.has_arrays)
        else {
            return self.rebuild_on(rewriter, source, texture, sampler);
        };
        let count = rewriter.module.types.part_count(rewriter.module.pointer_of(open.global).pointee);
        let mut with_element = |rewriter: &mut Rewriter, element: u32| {
            let fixed = |path: Path| match (path.global, path.index) == (open.global, open.index) {
                true => Path { index: Value::literal(element), ..path },
                false => path,
            };
            self.choose(rewriter, source, fixed(texture), sampler.map(fixed))
        };
        let index = rewriter.remapped(open.index);
        if let Some(number) = rewriter.module.integer(index) {
            return with_element(rewriter, number.clamp(0, i128::from(count.unwrap_or(1 << 16) - 1)) as u32);
        }
        let count = count.filter(|&count| count <= SWITCHED_ELEMENTS && source.op != Op::TexelPointer)?;
        let (region, mut is_possible) = (rewriter.statement(Op::Switch, &[index]), true);
        for element in 0..count {
            let ty = rewriter.type_of(index);
            let label = if element + 1 == count { Value::NONE } else { rewriter.integer(ty, element.into()) };
            rewriter.statement(Op::Case, &[label]);
            match with_element(rewriter, element) {
                Some(result) if source.ty != Type::VOID => _ = rewriter.statement(Op::Break, &[region, result]),
                result => is_possible &= result.is_some(),
            }
        }
        let end = rewriter.statement(Op::End, &[]);
        is_possible.then(|| if source.ty == Type::VOID { end } else { rewriter.emit(Op::Phi, source.ty, &[]) })
    }

    fn rebuild_on(
        &mut self,
        rewriter: &mut Rewriter,
        source: Source,
        texture: Path,
        sampler: Option<Path>,
    ) -> Option<Value> {
        let (mut it, declared) =
            (operands_of(source.op, source.operands), element_kind(rewriter.module, texture.global));
        let (TypeKind::Image(mut image) | TypeKind::Combined(mut image)) = declared else { return None };
        if let Some(&(_, retyped)) = self.retyped.iter().find(|retyped| retyped.0 == texture.global) {
            image = retyped;
        }
        if image.dimension == Dimension::Subpass && !self.rules.has_subpasses {
            (image.dimension, it.coordinate) = (Dimension::D2, own_texel(rewriter));
        }
        let (compares, only_asks) = (it.reference.is_some(), source.op >= Op::QueryLevel);
        let is_own = |path: Path| path.global == texture.global;
        let is_joined = match self.rules.samplers {
            Samplers::Split => false,
            Samplers::Combined => !matches!(image.class, ImageClass::Storage(..)),
            Samplers::Either => matches!(declared, TypeKind::Combined(_)) && sampler.is_none_or(is_own),
        };
        if is_joined {
            // A shadow sampler can only compare, or answer questions about its texture.
            let usage = &self.usages[texture.global];
            image.class =
                if compares || only_asks && usage.is_compared { ImageClass::Depth } else { ImageClass::Sampled };
            let partner = match sampler {
                Some(path) if is_own(path) => None,
                Some(path) => Some(Some(path.global).filter(|_| !path.index.is_some())?),
                None => usage.samplers.first().copied(),
            };
            let pointer = self.pointer(rewriter, texture, partner, TypeKind::Combined(image));
            (it.image, it.sampler) = (rewriter.load(pointer), Value::NONE);
        } else {
            if self.rules.has_depth_types && self.usages[texture.global].is_compared {
                image.class = ImageClass::Depth;
            }
            let pointer = self.pointer(rewriter, texture, None, TypeKind::Image(image));
            it.image = if source.op == Op::TexelPointer { pointer } else { rewriter.load(pointer) };
            if let Some(path) = sampler {
                let kind = if compares { SamplerKind::Comparison } else { SamplerKind::Filtering };
                let pointer = self.pointer(rewriter, path, None, TypeKind::Sampler(kind));
                it.sampler = rewriter.load(pointer);
            }
        }
        let value = if source.op >= Op::ImageSize {
            rewriter.emit(source.op, source.ty, &[&[it.image], &source.operands[1..]].concat())
        } else {
            self.address(rewriter, source, it, image)
        };
        Some(rewriter.flag(value, source.flags))
    }

    /// Appends the operation on its new texture, and gives its result the shape that it had.
    fn address(&self, rewriter: &mut Rewriter, source: Source, it: ImageOperands, image: Image) -> Value {
        if !matches!(source.op, Op::Sample | Op::SampleClampedToEdge | Op::ImageLoad) || it.reference.is_some() {
            return self.rules.offsets.apply(rewriter, source.op, source.ty, it, image);
        }
        let ty = Type::vector(image.scalar, if image.class == ImageClass::Depth { 1 } else { 4 });
        let texel = self.rules.offsets.apply(rewriter, source.op, ty, it, image);
        match (ty.rows(), source.ty.rows()) {
            (4, 1) => rewriter.extract(texel, 0),
            (1, 4) => {
                let (zero, one) = (rewriter.zero(ty), rewriter.integer(ty, 1));
                rewriter.emit(Op::Construct, source.ty, &[texel, zero, zero, one])
            }
            _ => texel,
        }
    }

    fn pointer(&mut self, rewriter: &mut Rewriter, path: Path, partner: Option<GlobalId>, kind: TypeKind) -> Value {
        let (element, index) = match path.index.kind() {
            ValueKind::Literal(element) if !self.rules.has_arrays => (Some(element), Value::NONE),
            ValueKind::Literal(element) => (None, rewriter.u32(element)),
            _ => (None, rewriter.remapped(path.index)),
        };
        let variant = Variant { original: path.global, partner, element, kind };
        let global = self.known.get(&variant).copied().unwrap_or_else(|| self.declare(rewriter.module, variant));
        self.known.insert(variant, global);
        let Some(index) = index.present() else { return global.into() };
        let pointer = rewriter.access(global.into(), &[index]);
        rewriter.flag(pointer, path.flags | Flags::SAFE)
    }

    fn declare(&mut self, module: &mut Module, Variant { original, partner, element, kind }: Variant) -> GlobalId {
        let (before, pointer) = (element_kind(module, original), module.pointer_of(original));
        if (before, None, None) == (kind, partner, element) {
            self.kept.insert(original);
            return original;
        }
        self.varied.insert(original);
        let mut pointee = module.types.intern(kind);
        if let (TypeKind::Array(_, length), None) = (module.types.kind(pointer.pointee), element) {
            pointee = module.types.intern(TypeKind::Array(pointee, length));
        }
        let global =
            Global { ty: module.types.pointer(Pointer { pointee, ..pointer }), ..module.globals[original].clone() };
        let mut words = vec![module.names[global.name].to_owned()];
        words.extend(partner.map(|partner| module.names[module.globals[partner].name].to_owned()));
        words.extend(matches!((before, kind), (TypeKind::Combined(_), TypeKind::Sampler(_))).then(|| "sampler".into()));
        words.extend(element.map(|element| element.to_string()));
        let origin = global.binding.and_then(|own| match (partner, element) {
            (Some(partner), _) => Some(Origin::Pair(own, module.globals[partner].binding?)),
            (None, element) => element.map(|element| Origin::Element(own, element)),
        });
        let id = module.globals.push(Global { name: module.names.intern(&words.join("_")), ..global });
        self.origins.extend(origin.map(|origin| (id, origin)));
        id
    }
}

/// The operands of `op` that address a texture. A query has only the texture among them.
fn operands_of(op: Op, all: &[Value]) -> ImageOperands {
    ImageOperands::from_operands(if op >= Op::ImageSize { &all[..1] } else { all })
}

/// The integer coordinates of this fragment.
fn own_texel(rewriter: &mut Rewriter) -> Value {
    let (globals, ty) = (rewriter.module.globals.handles().collect::<Vec<_>>(), Type::vector(Scalar::F32, 4));
    let input = built_in_input(rewriter.module, &globals, BuiltIn::FragCoord, ty, "position");
    let position = rewriter.load(input.into());
    let plane = rewriter.swizzle(position, &[0, 1]);
    rewriter.convert(plane, Scalar::I32)
}
