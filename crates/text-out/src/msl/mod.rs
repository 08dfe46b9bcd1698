//! The Metal Shading Language.
//!
//! It has no variables at module scope, so each function takes those that it needs as parameters, under their own
//! names. An array is a struct around a C array, so that it can be copied.

mod entry;
mod interpolants;
mod operations;
mod textures;
mod types;
mod words;

use polyshade_ir::{
    BuiltIn, Dimension, GlobalId, Image, ImageClass, Op, Override, Pointer, Scalar, Space, Type, TypeKind, Value,
};
use polyshade_passes::Safety;
use polyshade_passes::exits::Exits;
use polyshade_passes::handles::{self, Offsets, Samplers};
use polyshade_passes::interface::BuiltIns;
use polyshade_passes::local::{Expansions, When};
use polyshade_passes::memory::{Packing, reshape};

use crate::Language;
use crate::prepare::{Features, Profile};
use crate::print::{Dialect, Field, Label, Level, Node, Printer, Syntax, emit};
use crate::{MslOptions, MslVersion, Options};

static EXPANSIONS: Expansions = {
    use Op::*;
    Expansions::GUARDS
        .with(When::Always, &[Modulo, OuterProduct, Inverse, Insert, HighestBit, LowestBit, Radians, Degrees])
        .with(
            When::Always,
            &[ModfFraction, FrexpFraction, FrexpExponent, WorkgroupUniformLoad, SubgroupAllEqual, SubgroupBallot],
        )
        .with(When::Always, Expansions::PACKED_BYTES)
        .with(When::Always, Expansions::BALLOTS)
        .with(When::Scalar, Expansions::GEOMETRY)
        .with(When::Integer, &[Dot, Sign])
        .with(When::SignedInteger, &[Add, Sub, ShiftLeft, Abs])
        .with(When::SignedIntegerOrMatrix, &[Neg, Mul])
        .with(When::Matrix, &[Div])
        .with(When::Logical, Expansions::SUBGROUP_VALUES)
        .in_helpers()
};

pub(crate) fn profile(options: &Options, msl: MslOptions) -> Profile {
    use BuiltIn::*;
    let packing = |pointer: Pointer| match pointer.space {
        Space::Storage if pointer.access.can_write() => Some(Packing::MetalPacked),
        space => space.is_host_visible().then_some(Packing::Metal),
    };
    let mut has = Features::OVERRIDES | Features::FALLTHROUGH | Features::POINT_SIZE | Features::HANDLE_ARGUMENTS;
    has |= Features::TEXEL_FORMATS;
    has.set(Features::DEMOTE, msl.version >= MslVersion::V2_3);
    Profile {
        expansions: &EXPANSIONS,
        exits: Exits { break_loop: false, ..Exits::SPIRV },
        handles: handles::Rules {
            samplers: Samplers::Split,
            has_depth_types: true,
            has_subpasses: false,
            offsets: Offsets::Sampling,
            has_arrays: true,
        },
        buffers: reshape::Rules { packing, has_atomic_types: false, has_struct_buffers: false, has_blocks: false },
        built_ins: BuiltIns { integer: |_| Scalar::U32, move_whole: true },
        derived: vec![HelperInvocation, SubgroupEqMask, SubgroupGeMask, SubgroupGtMask, SubgroupLeMask, SubgroupLtMask],
        lacked_inputs: &[ClipDistance, CullDistance],
        flattens: Some(|_| false),
        lacks_initializer: |_, _| false,
        // C++ copies padding along with a struct, which no driver of the other APIs does.
        safety: Safety { keep_padding: true, ..options.safety },
        has,
    }
}

pub(crate) struct Msl {
    /// Whether the texels of some cube are addressed, whose coordinate is mentioned twice.
    has_cube_texels: bool,
}

impl Msl {
    pub fn new(module: &polyshade_ir::Module) -> Self {
        let is_cube = |kind| {
            matches!(kind, TypeKind::Image(Image { dimension: Dimension::Cube, class: ImageClass::Storage(..), .. }))
        };
        Self { has_cube_texels: module.types.declared().any(|ty| is_cube(module.types.kind(ty))) }
    }
}

impl Printer<'_> {
    fn msl_options(&self) -> MslOptions {
        let Language::Msl(options) = self.options.language else { unreachable!("MSL is being printed") };
        options
    }
}

/// Reports `what` unless the version is at least `macos`, or for iOS, `ios`.
fn require(p: &mut Printer, macos: MslVersion, ios: MslVersion, what: &str) {
    let least = if p.msl_options().is_ios { ios } else { macos };
    if p.msl_options().version < least {
        p.needs(what, format_args!("--msl-version {}", least.name()));
    }
}

impl Dialect for Msl {
    fn syntax(&self) -> &'static Syntax {
        const SYNTAX: Syntax = Syntax {
            name: "MSL",
            is_wgsl: false,
            vocabulary: &words::VOCABULARY,
            spellings: &operations::SPELLINGS,
            constant: "constant ",
            elements: ".at",
            discard: "discard_fragment();",
            discard_terminates: false,
            has_precise: false,
            has_untyped_integers: false,
            avoids_lone_case: false,
            refuses_undefined: false,
            has_wide_switch: true,
            names_files: true,
            non_uniform: None,
        };
        &SYNTAX
    }

    fn is_threaded(&self, space: Space) -> bool {
        space != Space::Output
    }

    fn has_operator(&self, op: Op, ty: Type) -> bool {
        op != Op::Rem || !ty.scalar().is_some_and(Scalar::is_float)
    }

    fn is_statement(&self, _: Op) -> bool {
        false
    }

    fn repeats_operands(&self, op: Op) -> bool {
        matches!(op, Op::ImageSize | Op::QueryLevel)
            || self.has_cube_texels && (Op::ImageLoad..=Op::TexelPointer).contains(&op)
    }

    fn ty(&self, p: &mut Printer, ty: Type) {
        types::ty(p, ty, polyshade_ir::Layout::NONE);
    }

    fn declarator(&self, p: &mut Printer, ty: Type, label: Label) {
        emit!(p, ty, ' ', label);
    }

    fn literal(&self, p: &mut Printer, scalar: Scalar, lane: u64) {
        types::literal(p, scalar, lane);
    }

    fn zero(&self, p: &mut Printer, ty: Type) {
        emit!(p, ty, "{}");
    }

    fn open_aggregate(&self, p: &mut Printer, ty: Type, _: bool) -> &'static str {
        let is_array = p.module.types.as_struct(ty).is_none();
        emit!(p, ty, if is_array { "{{" } else { "{" });
        if is_array { "}}" } else { "}" }
    }

    fn expression(&self, p: &mut Printer, it: Node, level: Level) -> bool {
        operations::expression(p, it, level)
    }

    fn statement(&self, p: &mut Printer, it: Node) -> bool {
        operations::statement(p, it)
    }

    fn target(&self, p: &mut Printer, pointer: Value) -> bool {
        operations::dereference(p, pointer)
    }

    fn field(&self, p: &mut Printer, field: Field) {
        types::field(p, field);
    }

    fn reference(&self, p: &mut Printer, pointer: Pointer, label: Label, _: Option<GlobalId>) {
        types::reference(p, pointer, false);
        emit!(p, ' ', label);
    }

    fn entry_point(&self, p: &mut Printer, index: usize, label: Label) {
        entry::entry_point(p, index, label);
    }

    fn global(&self, _: &mut Printer, _: GlobalId) {}

    fn declare_override(&self, p: &mut Printer, declaration: &Override, label: Label) {
        let (given, ty) = (p.struct_for(label, "given"), declaration.ty);
        emit!(p, "constant ", ty, ' ', given, " [[function_constant(", declaration.id, ")]];\n");
        emit!(p, "constant ", ty, ' ', label, " = ");
        if declaration.default.is_some() {
            emit!(p, "!is_function_constant_defined(", given, ") ? ", declaration.default, " : ");
        }
        emit!(p, given, ";\n");
    }

    fn begin(&self, p: &mut Printer) {
        interpolants::find(p);
    }

    fn header(&self, p: &mut Printer) {
        emit!(p, "#include <metal_stdlib>\nusing namespace metal;\n");
    }
}
