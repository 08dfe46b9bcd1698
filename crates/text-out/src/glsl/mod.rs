//! GLSL, for OpenGL, OpenGL ES and Vulkan.

mod entry;
mod operations;
mod textures;
mod types;
mod words;

use polyshade_base::{Name, Order};
use polyshade_ir::{BuiltIn, GlobalId, Module, Op, Override, Pointer, Scalar, Space, Type, Value};
use polyshade_passes::exits::Exits;
use polyshade_passes::handles::{self, Offsets, Samplers};
use polyshade_passes::interface::BuiltIns;
use polyshade_passes::local::{Expansions, When};
use polyshade_passes::memory::{Packing, reshape};

use crate::Language;
use crate::prepare::{Features, Profile};
use crate::print::{Dialect, Field, Label, Level, Node, Printer, Syntax, emit};
use crate::{GlslVersion, Options};

const LATEST: Expansions = {
    use Op::*;
    Expansions::GUARDS
        .with(When::Always, &[Saturate, LeadingZeros, TrailingZeros, WorkgroupUniformLoad, MulHigh, Insert])
        .with(
            When::Always,
            &[ModfFraction, FrexpFraction, FrexpExponent, QuantizeToF16, MinNumber, MaxNumber, ClampNumber],
        )
        .with(When::Always, Expansions::PACKED_BYTES)
        .with(When::Not32Bits, Expansions::BIT_COUNTS)
        .with(When::Not32Bits, &[ExtractBits, InsertBits])
        .with(When::Signed, &[Rem])
        .with(When::Integer, &[Dot, Modulo])
        .with(When::Resized, &[Bitcast])
        .in_helpers()
};

/// For the versions that cannot count the levels of a texture, select integers by `mix`, or take fine derivatives.
const EARLIER: Expansions = LATEST.without_level_counts().with(When::Vector, &[Op::Select]);

/// For OpenGL 3.3 and WebGL 2.
const EARLIEST: Expansions = EARLIER
    .with(When::Always, Expansions::BIT_COUNTS)
    .with(When::Always, Expansions::PACKED_FRACTIONS)
    .with(When::Always, &[Op::ExtractBits, Op::InsertBits, Op::Ldexp]);

/// Leaves of a zero value beyond which a loop fills it.
const LISTED_ZEROS: u32 = 16;

pub(crate) fn profile(options: &Options, version: GlslVersion) -> Profile {
    static TABLES: [Expansions; 3] = [EARLIEST, EARLIER, LATEST];
    let is_vulkan = version == GlslVersion::Vulkan;
    let packing = |pointer: Pointer| match pointer.space {
        Space::Uniform => Some(Packing::Std140),
        Space::Storage | Space::Immediate => Some(Packing::Std430),
        _ => None,
    };
    let integer = |built_in| match built_in {
        BuiltIn::NumWorkgroups | BuiltIn::WorkgroupSize | BuiltIn::WorkgroupId => Scalar::U32,
        BuiltIn::LocalInvocationId | BuiltIn::GlobalInvocationId | BuiltIn::LocalInvocationIndex => Scalar::U32,
        _ if entry::is_of_subgroups(built_in) => Scalar::U32,
        _ => Scalar::I32,
    };
    let mut has = Features::FALLTHROUGH | Features::POINT_SIZE | Features::ARRAY_LENGTHS | Features::PART_ARGUMENTS;
    has |= Features::TEXEL_FORMATS;
    has.set(Features::OVERRIDES | Features::DEMOTE | Features::IMMEDIATES, is_vulkan);
    let samplers = if is_vulkan { Samplers::Either } else { Samplers::Combined };
    Profile {
        expansions: &TABLES[usize::from(version.has(400, 310)) + usize::from(version.has(450, u32::MAX))],
        exits: Exits { break_loop: false, ..Exits::SPIRV },
        handles: handles::Rules {
            samplers,
            has_depth_types: false,
            has_subpasses: is_vulkan,
            offsets: Offsets::All,
            has_arrays: true,
        },
        buffers: reshape::Rules { packing, has_atomic_types: false, has_struct_buffers: true, has_blocks: true },
        built_ins: BuiltIns { integer, move_whole: false },
        derived: Vec::new(),
        lacked_inputs: &[],
        flattens: None,
        lacks_initializer: |module, value| {
            let constant = value.as_constant().filter(|&constant| module.constants.is_zero(constant));
            constant.is_some_and(|constant| is_large(module, module.constants.ty(constant)))
        },
        safety: options.safety,
        has,
    }
}

/// Whether the zero value of `ty` is too long to list.
fn is_large(module: &Module, ty: Type) -> bool {
    fn leaves(module: &Module, ty: Type) -> u32 {
        match (module.types.as_struct(ty), module.types.part(ty, 0)) {
            (Some(declaration), _) => {
                declaration.members.iter().fold(0, |sum, it| sum.saturating_add(leaves(module, it.ty)))
            }
            (_, Some(element)) if !ty.is_numeric() => {
                leaves(module, element).saturating_mul(module.types.part_count(ty).unwrap_or(1))
            }
            _ => 1,
        }
    }
    leaves(module, ty) > LISTED_ZEROS
}

pub(crate) struct Glsl;

impl Printer<'_> {
    fn glsl_version(&self) -> GlslVersion {
        let Language::Glsl(version) = self.options.language else { unreachable!("GLSL is being printed") };
        version
    }

    fn is_vulkan(&self) -> bool {
        self.glsl_version() == GlslVersion::Vulkan
    }
}

/// A version that no GLSL has.
const NEVER: u32 = u32::MAX;

/// Reports `what` unless the version is at least `desktop`, or for OpenGL ES, `es`.
fn require(p: &mut Printer, desktop: u32, es: u32, what: &str) {
    match p.glsl_version() {
        version if version.has(desktop, es) => {}
        version if version.is_es() && es != NEVER => p.needs(what, format_args!("--glsl-version {es}es")),
        _ => p.needs(what, format_args!("--glsl-version {desktop}")),
    }
}

/// Uses `extension` for `what`, which only Vulkan has.
fn require_vulkan(p: &mut Printer, extension: &'static str, what: &str) {
    if !p.is_vulkan() {
        p.needs(what, "--glsl-version vulkan");
    }
    p.direct(extension);
}

impl Dialect for Glsl {
    fn syntax(&self) -> &'static Syntax {
        const SYNTAX: Syntax = Syntax {
            name: "GLSL",
            is_wgsl: false,
            vocabulary: &words::VOCABULARY,
            spellings: &operations::SPELLINGS,
            constant: "const ",
            elements: "",
            discard: "discard;",
            discard_terminates: true,
            has_precise: true,
            has_untyped_integers: false,
            avoids_lone_case: false,
            refuses_undefined: false,
            has_wide_switch: false,
            names_files: false,
            non_uniform: Some("nonuniformEXT"),
        };
        &SYNTAX
    }

    fn is_threaded(&self, _: Space) -> bool {
        false
    }

    fn has_operator(&self, op: Op, ty: Type) -> bool {
        match op {
            Op::Mul => !ty.is_matrix(),
            Op::Not | Op::And | Op::Or => ty.is_scalar() || ty.component() != Type::BOOL,
            _ => ty.is_scalar() || !(Op::Equal..=Op::GreaterEqual).contains(&op),
        }
    }

    fn is_statement(&self, _: Op) -> bool {
        false
    }

    fn repeats_operands(&self, _: Op) -> bool {
        false
    }

    fn ty(&self, p: &mut Printer, ty: Type) {
        types::ty(p, ty);
    }

    fn declarator(&self, p: &mut Printer, ty: Type, label: Label) {
        emit!(p, p.module.types.innermost(ty), ' ', label);
        types::extents(p, ty);
    }

    fn literal(&self, p: &mut Printer, scalar: Scalar, lane: u64) {
        types::literal(p, scalar, lane);
    }

    fn zero(&self, p: &mut Printer, ty: Type) {
        types::zero(p, ty);
    }

    fn open_aggregate(&self, p: &mut Printer, ty: Type, _: bool) -> &'static str {
        emit!(p, ty, '(');
        ")"
    }

    fn expression(&self, p: &mut Printer, it: Node, level: Level) -> bool {
        operations::expression(p, it, level)
    }

    fn statement(&self, p: &mut Printer, it: Node) -> bool {
        operations::statement(p, it)
    }

    fn target(&self, p: &mut Printer, pointer: Value) -> bool {
        if p.module.entry_points.first().is_some_and(|entry| entry.stage == polyshade_ir::Stage::TessControl) {
            p.notes.is_storing = p.pointer_of(pointer).space == Space::Output;
            emit!(p, pointer);
            p.notes.is_storing = false;
            return true;
        }
        operations::dereference(p, pointer)
    }

    fn field(&self, p: &mut Printer, Field { member, gap, .. }: Field) {
        if let Some((member, label)) = member {
            emit!(p, "    ");
            if let (Some(attributes), Some(space)) = (&member.attributes, p.notes.block_space) {
                entry::qualifiers(p, attributes, member.ty, space, true);
            }
            let outer = p.notes.block_space.take();
            self.declarator(p, member.ty, label);
            p.notes.block_space = outer;
            emit!(p, ";\n");
        }
        p.fill(gap, Type::of(Scalar::F16));
    }

    fn reference(&self, p: &mut Printer, pointer: Pointer, label: Label, _: Option<GlobalId>) {
        emit!(p, "inout ");
        self.declarator(p, pointer.pointee, label);
    }

    fn entry_label(&self, p: &mut Printer, _: Name) -> Label {
        p.namer.verbatim("main")
    }

    fn entry_point(&self, p: &mut Printer, _: usize, _: Label) {
        emit!(p, "void main() {\n");
    }

    fn global(&self, p: &mut Printer, global: GlobalId) {
        types::global(p, global);
    }

    fn declare_override(&self, p: &mut Printer, declaration: &Override, label: Label) {
        emit!(p, "layout(constant_id = ", declaration.id, ") const ", declaration.ty, ' ', label, " = ");
        match declaration.default.present() {
            Some(default) => emit!(p, default),
            None => p.zero(declaration.ty, Level::Whole),
        }
        emit!(p, ";\n");
    }

    fn has_precise(&self, p: &mut Printer) -> bool {
        p.glsl_version().has(400, 320)
    }

    fn begin(&self, p: &mut Printer) {
        entry::declare_interface(p);
    }

    fn header(&self, p: &mut Printer) {
        let version = p.glsl_version();
        emit!(p, "#version ", version.number(), version.is_es().then_some(" es"), '\n');
        p.directives.order();
        std::mem::take(&mut p.directives).into_iter().for_each(|name| emit!(p, "#extension ", name, " : require\n"));
        emit!(p, version.is_es().then_some("precision highp float;\nprecision highp int;\n"));
    }
}
