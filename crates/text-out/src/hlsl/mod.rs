//! HLSL, for FXC and for DXC.
//!
//! The IR's columns are HLSL's rows, so `mul` takes its operands the other way round, and matrices in memory are
//! `row_major`. Storage buffers are byte-address buffers.

mod entry;
mod memory;
mod operations;
mod textures;
mod types;
mod words;

use polyshade_ir::{BuiltIn, Flags, GlobalId, Op, Override, Pointer, Scalar, Space, Type};
use polyshade_passes::Safety;
use polyshade_passes::exits::Exits;
use polyshade_passes::handles::{self, Offsets, Samplers};
use polyshade_passes::interface::BuiltIns;
use polyshade_passes::local::{Expansions, When};
use polyshade_passes::memory::{Packing, reshape};

use crate::Language;
use crate::prepare::{Features, Profile};
use crate::print::{Dialect, Field, Label, Level, Node, Printer, Syntax, emit};
use crate::{Options, ShaderModel};

static EXPANSIONS: Expansions = {
    use Op::*;
    Expansions::GUARDS
        .with(When::Never, &[ShiftLeftMasked, ShiftRightMasked])
        .with(When::Always, &[Modulo, MulHigh, OuterProduct, Inverse, Insert, LeadingZeros, TrailingZeros])
        .with(When::Always, &[ExtractBits, InsertBits, Asinh, Acosh, Atanh, Ldexp, FrexpFraction, FrexpExponent])
        .with(When::Always, &[ModfFraction, FwidthCoarse, FwidthFine, WorkgroupUniformLoad, SubgroupAdd, SubgroupMul])
        .with(When::Always, &[SubgroupShuffleXor, SubgroupShuffleUp, SubgroupShuffleDown])
        .with(When::Always, Expansions::PACKED_BYTES)
        .with(When::Always, Expansions::PACKED_FRACTIONS)
        .with(When::Always, Expansions::BALLOTS)
        .with(When::Not32Bits, Expansions::BIT_COUNTS)
        .with(When::Scalar, Expansions::GEOMETRY)
        .with(When::Signed, &[Rem])
        .with(When::SignedInteger, &[Neg, Add, Sub, Mul])
        .with(When::Integer, &[Dot])
        .with(When::Logical, &[SubgroupAnd, SubgroupOr, SubgroupXor])
        .with(When::Aggregate, &[Select])
        .with(When::Resized, &[Bitcast])
        .in_helpers()
};

pub(crate) fn profile(options: &Options) -> Profile {
    use BuiltIn::*;
    let packing = |pointer: Pointer| {
        matches!(pointer.space, Space::Uniform | Space::Immediate).then_some(Packing::ConstantBuffer)
    };
    let mut derived = vec![NumWorkgroups, BaseVertex, BaseInstance, HelperInvocation, SubgroupId, NumSubgroups];
    derived.extend([SubgroupEqMask, SubgroupGeMask, SubgroupGtMask, SubgroupLeMask, SubgroupLtMask]);
    derived.extend([VertexIndex, InstanceIndex].into_iter().filter(|_| options.add_base_indices));
    derived.extend(options.invert_w.then_some(FragCoord));
    Profile {
        expansions: &EXPANSIONS,
        // FXC refuses `continue` in a switch.
        exits: Exits { break_loop: false, continue_loop: false, continue_to_test: false },
        handles: handles::Rules {
            samplers: Samplers::Split,
            has_depth_types: false,
            has_subpasses: false,
            offsets: Offsets::All,
            has_arrays: true,
        },
        buffers: reshape::Rules { packing, has_atomic_types: false, has_struct_buffers: true, has_blocks: false },
        built_ins: BuiltIns { integer: |_| Scalar::U32, move_whole: true },
        derived,
        lacked_inputs: &[],
        flattens: Some(|_| false),
        lacks_initializer: |_, _| false,
        // A byte-address buffer is written scalar by scalar in any case.
        safety: Safety { keep_padding: false, ..options.safety },
        has: Features::DEMOTE
            | Features::ARRAY_LENGTHS
            | Features::PART_ARGUMENTS
            | Features::HANDLE_ARGUMENTS
            | Features::BYTE_BUFFERS,
    }
}

pub(crate) struct Hlsl;

impl Printer<'_> {
    fn shader_model(&self) -> ShaderModel {
        let Language::Hlsl(model) = self.options.language else { unreachable!("HLSL is being printed") };
        model
    }
}

/// Reports `what` unless the shader model is at least `model`.
fn require(p: &mut Printer, model: ShaderModel, what: &str) {
    if p.shader_model() < model {
        p.needs(what, format_args!("--shader-model {}", model.name()));
    }
}

impl Dialect for Hlsl {
    fn syntax(&self) -> &'static Syntax {
        const SYNTAX: Syntax = Syntax {
            name: "HLSL",
            is_wgsl: false,
            vocabulary: &words::VOCABULARY,
            spellings: &operations::SPELLINGS,
            constant: "static const ",
            elements: "",
            discard: "discard;",
            discard_terminates: false,
            has_precise: true,
            has_untyped_integers: true,
            avoids_lone_case: true,
            refuses_undefined: true,
            has_wide_switch: true,
            names_files: true,
            non_uniform: Some("NonUniformResourceIndex"),
        };
        &SYNTAX
    }

    fn is_threaded(&self, space: Space) -> bool {
        space == Space::Input
    }

    fn has_operator(&self, op: Op, ty: Type) -> bool {
        let is_logical = matches!(op, Op::And | Op::Or) && ty.is_vector() && ty.component() == Type::BOOL;
        op != Op::MatrixProduct && !is_logical
    }

    fn is_statement(&self, op: Op) -> bool {
        (Op::AtomicLoad..=Op::AtomicXor).contains(&op)
    }

    fn repeats_operands(&self, op: Op) -> bool {
        matches!(op, Op::PackHalf2x16 | Op::UnpackHalf2x16 | Op::QueryLevel)
    }

    fn ty(&self, p: &mut Printer, ty: Type) {
        types::ty(p, ty);
    }

    fn declarator(&self, p: &mut Printer, ty: Type, label: Label) {
        emit!(p, p.module.types.innermost(ty), ' ', label);
        p.extents(ty);
    }

    fn literal(&self, p: &mut Printer, scalar: Scalar, lane: u64) {
        types::literal(p, scalar, lane);
    }

    fn zero(&self, p: &mut Printer, ty: Type) {
        emit!(p, "((", ty, ")0)");
    }

    fn open_aggregate(&self, p: &mut Printer, _: Type, _: bool) -> &'static str {
        emit!(p, '{');
        "}"
    }

    fn expression(&self, p: &mut Printer, it: Node, level: Level) -> bool {
        operations::expression(p, it, level)
    }

    fn statement(&self, p: &mut Printer, it: Node) -> bool {
        operations::statement(p, it)
    }

    fn field(&self, p: &mut Printer, Field { member, gap, .. }: Field) {
        if let Some((member, label)) = member {
            emit!(p, "    ");
            types::stored(p, member.ty, label);
            emit!(p, ";\n");
        }
        p.fill(gap, Type::of(Scalar::U16));
    }

    fn reference(&self, p: &mut Printer, pointer: Pointer, label: Label, _: Option<GlobalId>) {
        emit!(p, "inout ");
        self.declarator(p, pointer.pointee, label);
    }

    fn entry_point(&self, p: &mut Printer, index: usize, label: Label) {
        entry::entry_point(p, index, label);
    }

    fn global(&self, p: &mut Printer, global: GlobalId) {
        types::global(p, global);
    }

    fn declare_override(&self, p: &mut Printer, _: &Override, _: Label) {
        p.lacks("overrides");
    }

    fn hint(&self, p: &mut Printer, region: Node) {
        let words = if region.op == Op::Loop { ["[unroll] ", "[loop] "] } else { ["[flatten] ", "[branch] "] };
        let wishes = [Flags::FLATTEN, Flags::KEEP].into_iter().zip(words);
        // `[unroll]` is an error where the count is not known, and only a wish in the source's language.
        let mut granted = wishes.filter(|&(flag, word)| region.flags.contains(flag) && word != "[unroll] ");
        emit!(p, granted.next().map(|(_, word)| word));
    }

    fn begin(&self, p: &mut Printer) {
        entry::begin_geometry(p);
    }

    fn header(&self, _: &mut Printer) {}
}
