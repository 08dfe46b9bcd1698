//! WGSL, as WebGPU has it without native extensions.

mod entry;
mod operations;
mod textures;
mod types;
mod words;

use polyshade_base::Order;
use polyshade_ir::{BuiltIn, GlobalId, Op, Override, Pointer, Scalar, Space, Type};
use polyshade_passes::exits::Exits;
use polyshade_passes::handles::{self, Offsets, Samplers};
use polyshade_passes::interface::BuiltIns;
use polyshade_passes::local::{Expansions, When};
use polyshade_passes::memory::{Packing, reshape};
use polyshade_passes::{Safety, constants};

use crate::Options;
use crate::prepare::{Features, Profile};
use crate::print::{Dialect, Field, Label, Level, Node, Printer, Syntax, emit};

static EXPANSIONS: Expansions = {
    use Op::*;
    Expansions::NONE
        .with(When::Always, &[Modulo, MulHigh, OuterProduct, Inverse, IsNan, IsInfinite, Insert, SubgroupAllEqual])
        .with(When::Always, Expansions::BALLOTS)
        .with(When::Matrix, &[Mul, Div])
        .with(When::Scalar, &[Normalize, FaceForward, Reflect, Refract])
        .with(When::Aggregate, &[Select])
        .with(When::Logical, Expansions::SUBGROUP_VALUES)
        .in_helpers()
};

pub(crate) fn profile(options: &Options) -> Profile {
    use BuiltIn::*;
    let packing = |pointer: Pointer| match pointer.space {
        Space::Uniform => Some(Packing::WgslUniform),
        Space::Storage | Space::Immediate => Some(Packing::Std430),
        Space::Workgroup => Some(Packing::Unseen),
        _ => None,
    };
    let mut has = Features::OVERRIDES | Features::DEMOTE | Features::ARRAY_LENGTHS | Features::HANDLE_ARGUMENTS;
    has |= Features::TEXEL_FORMATS | Features::WEBGPU_RULES;
    has.set(Features::IMMEDIATES, options.wgsl_extensions);
    Profile {
        expansions: &EXPANSIONS,
        exits: Exits { break_loop: false, ..Exits::SPIRV },
        handles: handles::Rules {
            samplers: Samplers::Split,
            has_depth_types: true,
            has_subpasses: false,
            offsets: Offsets::SmallConstants,
            has_arrays: false,
        },
        buffers: reshape::Rules { packing, has_atomic_types: true, has_struct_buffers: false, has_blocks: false },
        built_ins: BuiltIns { integer: |_| Scalar::U32, move_whole: true },
        derived: vec![SubgroupEqMask, SubgroupGeMask, SubgroupGtMask, SubgroupLeMask, SubgroupLtMask],
        lacked_inputs: &[ClipDistance, CullDistance, Layer, ViewportIndex],
        flattens: Some(|built_in| built_in == ClipDistance),
        lacks_initializer: constants::is_not_finite,
        safety: Safety::ARITHMETIC,
        has,
    }
}

/// The directives that the output needs.
pub(crate) struct Wgsl;

impl Dialect for Wgsl {
    fn syntax(&self) -> &'static Syntax {
        const SYNTAX: Syntax = Syntax {
            name: "WGSL",
            is_wgsl: true,
            vocabulary: &words::VOCABULARY,
            spellings: &operations::SPELLINGS,
            constant: "const ",
            elements: "",
            discard: "discard;",
            discard_terminates: false,
            has_precise: false,
            has_untyped_integers: false,
            avoids_lone_case: false,
            refuses_undefined: false,
            has_wide_switch: false,
            names_files: false,
            non_uniform: None,
        };
        &SYNTAX
    }

    fn is_threaded(&self, space: Space) -> bool {
        space == Space::Input
    }

    fn has_operator(&self, op: Op, ty: Type) -> bool {
        op != Op::Neg || !ty.is_matrix() && !ty.scalar().is_some_and(Scalar::is_unsigned)
    }

    fn is_statement(&self, op: Op) -> bool {
        op == Op::AtomicCompareExchange
    }

    fn repeats_operands(&self, op: Op) -> bool {
        op == Op::AtomicCompareExchange
    }

    fn ty(&self, p: &mut Printer, ty: Type) {
        types::ty(p, ty);
    }

    fn declarator(&self, p: &mut Printer, ty: Type, label: Label) {
        emit!(p, label, ": ", ty);
    }

    fn literal(&self, p: &mut Printer, scalar: Scalar, lane: u64) {
        types::literal(p, scalar, lane);
    }

    fn zero(&self, p: &mut Printer, ty: Type) {
        emit!(p, ty, "()");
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

    fn field(&self, p: &mut Printer, field: Field) {
        types::field(p, field);
    }

    fn reference(&self, p: &mut Printer, pointer: Pointer, label: Label, _: Option<GlobalId>) {
        let (space, access) = types::space(p, pointer);
        emit!(p, label, ": ptr<", space, ", ", pointer.pointee, access, '>');
    }

    fn entry_point(&self, p: &mut Printer, index: usize, label: Label) {
        entry::entry_point(p, index, label);
    }

    fn global(&self, p: &mut Printer, global: GlobalId) {
        types::global(p, global);
    }

    fn declare_override(&self, p: &mut Printer, declaration: &Override, label: Label) {
        if let Some(id) = declaration.id {
            if id > u32::from(u16::MAX) {
                p.lacks("override with an id above 65535");
            }
            emit!(p, "@id(", id, ") ");
        }
        emit!(p, "override ", label, ": ", declaration.ty);
        p.initializer(declaration.default);
        emit!(p, ";\n");
    }

    fn header(&self, p: &mut Printer) {
        let mut directives = std::mem::take(&mut p.directives);
        directives.order_by_key(|directive| (directive.starts_with('d'), *directive));
        directives.into_iter().for_each(|directive| emit!(p, directive, ";\n"));
    }
}
