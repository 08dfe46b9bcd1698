//! GLSL's operations on values and memory.

use polyshade_base::{Handle, Name};
use polyshade_ir::{Flags, MemorySemantics, Op, Scalar, Scan, Scope, Space, Synchronization, Type, Value};

use super::{NEVER, Printer, entry, require, require_vulkan, textures};
use crate::print::{Interlock, Level, Node, Spellings, emit};

#[rustfmt::skip]
pub(super) static SPELLINGS: Spellings = {
    use Op::*;
    Spellings::COMMON.with(&[
        (ArrayLength, "uint(#0.length())"), (Select, "mix($2, $1, $0)"), (Mul, "matrixCompMult"), (Modulo, "mod"),
        (OuterProduct, "outerProduct"), (Inverse, "inverse"), (Not, "not"), (Equal, "equal"), (NotEqual, "notEqual"),
        (Less, "lessThan"), (LessEqual, "lessThanEqual"), (Greater, "greaterThan"), (GreaterEqual, "greaterThanEqual"),
        (CountOnes, "$T(bitCount($0))"), (HighestBit, "$T(findMSB($0))"), (LowestBit, "$T(findLSB($0))"),
        (ReverseBits, "bitfieldReverse"), (ExtractBits, "bitfieldExtract($0, int($1), int($2))"),
        (InsertBits, "bitfieldInsert($0, $1, int($2), int($3))"), (IsNan, "isnan"), (IsInfinite, "isinf"),
        (RoundEven, "roundEven"), (InverseSqrt, "inversesqrt"), (Atan2, "atan"),
        (PackSnorm4x8, "packSnorm4x8"), (PackUnorm4x8, "packUnorm4x8"), (PackSnorm2x16, "packSnorm2x16"),
        (PackUnorm2x16, "packUnorm2x16"), (PackHalf2x16, "packHalf2x16"), (UnpackSnorm4x8, "unpackSnorm4x8"),
        (UnpackUnorm4x8, "unpackUnorm4x8"), (UnpackSnorm2x16, "unpackSnorm2x16"), (UnpackUnorm2x16, "unpackUnorm2x16"),
        (UnpackHalf2x16, "unpackHalf2x16"), (Ddx, "dFdx"), (Ddy, "dFdy"), (DdxCoarse, "dFdxCoarse"),
        (DdyCoarse, "dFdyCoarse"), (FwidthCoarse, "fwidthCoarse"), (DdxFine, "dFdxFine"), (DdyFine, "dFdyFine"),
        (FwidthFine, "fwidthFine"), (InterpolateAtCentroid, "interpolateAtCentroid"),
        (InterpolateAtSample, "interpolateAtSample($0, int($1))"), (InterpolateAtOffset, "interpolateAtOffset"),
        (SubgroupElect, "subgroupElect"), (SubgroupAll, "subgroupAll"), (SubgroupAny, "subgroupAny"),
        (SubgroupAllEqual, "subgroupAllEqual"), (SubgroupBallot, "subgroupBallot"),
        (SubgroupInverseBallot, "subgroupInverseBallot"), (SubgroupBallotBit, "subgroupBallotBitExtract"),
        (SubgroupBallotLowest, "subgroupBallotFindLSB"), (SubgroupBallotHighest, "subgroupBallotFindMSB"),
        (SubgroupBroadcastFirst, "subgroupBroadcastFirst"), (SubgroupBroadcast, "subgroupBroadcast"),
        (SubgroupShuffle, "subgroupShuffle"), (SubgroupShuffleXor, "subgroupShuffleXor"),
        (SubgroupShuffleUp, "subgroupShuffleUp"), (SubgroupShuffleDown, "subgroupShuffleDown"),
        (QuadBroadcast, "subgroupQuadBroadcast"),
    ])
};

#[inline]
pub(super) fn expression(p: &mut Printer, it: Node, level: Level) -> bool {
    match it.op {
        Op::Load => return dereference(p, it.operands[0]),
        Op::Access => return access(p, it),
        Op::Construct if it.operands.is_empty() => p.zero(it.ty, level),
        Op::Bitcast => bitcast(p, it, level),
        Op::ImageOf => p.value(it.operands[0], level),
        Op::And | Op::Or if it.ty.is_vector() && it.ty.component() == Type::BOOL => {
            let (bits, symbol) = (it.ty.with_scalar(Scalar::U32), if it.op == Op::And { ") & " } else { ") | " });
            emit!(p, it.ty, '(', bits, '(', it.operands[0], symbol, bits, '(', it.operands[1], "))");
        }
        Op::Fma if !p.glsl_version().has(400, 320) => p.template("~#0 * #1 + #2", it, level),
        Op::IsHelper if p.is_vulkan() => {
            p.direct("GL_EXT_demote_to_helper_invocation");
            emit!(p, "helperInvocationEXT()");
        }
        Op::IsHelper => {
            require(p, 450, 310, "test for helper invocations");
            emit!(p, "gl_HelperInvocation");
        }
        op if op < Op::PackSnorm4x8 => return false,
        op if op < Op::Combine => return versioned(p, it, level),
        op if op <= Op::ImageSamples => textures::operation(p, it),
        op if op <= Op::AtomicXor => atomic(p, it),
        op if (Op::SubgroupElect..=Op::QuadSwap).contains(&op) => subgroup(p, it, level),
        _ => return false,
    }
    true
}

/// Checks the version for an operation that early ones lack. Those may choose how exact a derivative is.
fn versioned(p: &mut Printer, it: Node, level: Level) -> bool {
    match it.op {
        Op::PackHalf2x16 | Op::UnpackHalf2x16 | Op::PackSnorm2x16 | Op::UnpackSnorm2x16
            if !p.glsl_version().has(420, 300) =>
        {
            p.direct("GL_ARB_shading_language_packing");
        }
        Op::DdxCoarse | Op::DdyCoarse | Op::FwidthCoarse if !p.glsl_version().has(450, NEVER) => {
            p.template(SPELLINGS.of(it.op).trim_end_matches("Coarse"), it, level);
            return true;
        }
        Op::DdxFine | Op::DdyFine | Op::FwidthFine => require(p, 450, NEVER, "fine derivatives"),
        op if op >= Op::InterpolateAtCentroid => require(p, 400, 320, "interpolation functions"),
        _ => {}
    }
    false
}

fn access(p: &mut Printer, it: Node) -> bool {
    let is_marked =
        |&index: &Value| p.code.definition(index).is_some_and(|(it, _)| it.flags.contains(Flags::NON_UNIFORM));
    let Some(global) = it.operands[0].as_global() else { return false };
    if p.module.globals[global].binding.is_some()
        && (it.flags.contains(Flags::NON_UNIFORM) || it.operands.iter().any(is_marked))
    {
        require_vulkan(p, "GL_EXT_nonuniform_qualifier", "resource indices that differ between invocations");
    }
    entry::per_vertex(p, global, it)
}

/// Prints what `pointer` points to, if it is an address.
pub(super) fn dereference(p: &mut Printer, pointer: Value) -> bool {
    let target = p.pointer_of(pointer);
    if target.space != Space::Physical {
        return false;
    }
    require_vulkan(p, "GL_EXT_buffer_reference", "buffer addresses");
    p.direct("GL_EXT_scalar_block_layout");
    p.direct("GL_ARB_gpu_shader_int64");
    let ty = p.plain(target.pointee);
    let reference = p.helper("Reference", [ty; 2], |p, name| {
        let align = ty.scalar().map_or(4, Scalar::bytes);
        emit!(p, "layout(buffer_reference, scalar, buffer_reference_align = ", align, ") coherent buffer ", name);
        emit!(p, " { ", ty, " value; };\n");
    });
    emit!(p, reference, '(', pointer, ").value");
    true
}

fn bitcast(p: &mut Printer, it: Node, level: Level) {
    let (value, to) = (it.operands[0], p.plain(it.ty));
    let from = p.plain(p.type_of(value));
    let word = |scalar: Scalar, words: [&'static str; 3]| words[scalar.bytes().ilog2().max(1) as usize - 1];
    match (from.scalar(), to.scalar()) {
        _ if from == to => return p.value(value, level),
        // Only an address comes here with another number of components.
        _ if from.rows() < to.rows() => return emit!(p, to, "(unpackUint2x32(", value, "))"),
        _ if from.rows() > to.rows() => return emit!(p, "packUint2x32(uvec2(", value, "))"),
        (Some(from), Some(to)) if from.is_float() => {
            let integer = if to.is_signed() { "Int" } else { "Uint" };
            emit!(p, word(from, ["float16", "float", "double"]), "BitsTo", integer, word(to, ["16", "", "64"]));
        }
        (Some(from), Some(to)) if to.is_float() => {
            let integer = if from.is_signed() { "int" } else { "uint" };
            emit!(p, integer, word(from, ["16", "", "64"]), "BitsTo", word(to, ["Float16", "Float", "Double"]));
        }
        _ => emit!(p, to),
    }
    // The types' names enable the extensions that have these functions.
    p.capture(|p| emit!(p, from, to));
    emit!(p, '(', value, ')');
}

fn atomic(p: &mut Printer, it: Node) {
    const NAMES: [&str; 11] =
        ["Add", "Exchange", "Exchange", "CompSwap", "Add", "Add", "Min", "Max", "And", "Or", "Xor"];
    let (pointer, value) = (it.operands[0], it.operands.get(2).copied());
    let (name, ty) = (NAMES[it.op as usize - Op::AtomicLoad as usize], value.map_or(it.ty, |value| p.type_of(value)));
    match ty.scalar() {
        Some(Scalar::I64 | Scalar::U64) => p.direct("GL_EXT_shader_atomic_int64"),
        Some(Scalar::I32 | Scalar::U32) => {}
        _ if matches!(it.op, Op::AtomicMin | Op::AtomicMax) => p.direct("GL_EXT_shader_atomic_float2"),
        _ => p.direct("GL_EXT_shader_atomic_float"),
    }
    let is_texel = p.pointer_of(pointer).space == Space::Texel;
    if is_texel {
        require(p, 420, 320, "atomic operations on textures");
    }
    emit!(p, if is_texel { "imageAtomic" } else { "atomic" }, name, '(');
    if !dereference(p, pointer) {
        emit!(p, pointer);
    }
    it.operands.get(3).into_iter().for_each(|&expected| p.then(expected));
    emit!(p, ", ");
    match value {
        Some(value) if it.op == Op::AtomicSub => emit!(p, '-', (value, Level::Postfix)),
        Some(value) => emit!(p, value),
        None => p.zero(ty, Level::Argument),
    }
    emit!(p, ')');
}

fn subgroup(p: &mut Printer, it: Node, level: Level) {
    use Op::*;
    require(p, 430, 310, "subgroup operations");
    let scan = || Scan::from_operand(it.operands[1]);
    let is_shuffle = it.op == SubgroupShuffle || it.op == SubgroupBroadcast && it.operands[1].as_constant().is_none();
    p.direct(match it.op {
        SubgroupElect => "GL_KHR_shader_subgroup_basic",
        SubgroupAll | SubgroupAny | SubgroupAllEqual => "GL_KHR_shader_subgroup_vote",
        _ if is_shuffle || it.op == SubgroupShuffleXor => "GL_KHR_shader_subgroup_shuffle",
        SubgroupShuffleUp | SubgroupShuffleDown => "GL_KHR_shader_subgroup_shuffle_relative",
        QuadBroadcast | QuadSwap => "GL_KHR_shader_subgroup_quad",
        op if op < SubgroupAdd => "GL_KHR_shader_subgroup_ballot",
        _ if scan() == Scan::Clustered => "GL_KHR_shader_subgroup_clustered",
        _ => "GL_KHR_shader_subgroup_arithmetic",
    });
    match it.operands.first().and_then(|&value| p.type_of(value).scalar()) {
        Some(Scalar::I8 | Scalar::U8) => p.direct("GL_EXT_shader_subgroup_extended_types_int8"),
        Some(Scalar::I16 | Scalar::U16) => p.direct("GL_EXT_shader_subgroup_extended_types_int16"),
        Some(Scalar::I64 | Scalar::U64) => p.direct("GL_EXT_shader_subgroup_extended_types_int64"),
        Some(Scalar::F16) => p.direct("GL_EXT_shader_subgroup_extended_types_float16"),
        _ => {}
    }
    let kind = || ["", "Inclusive", "Exclusive", "Clustered"][scan() as usize];
    match it.op {
        _ if is_shuffle => p.template("subgroupShuffle", it, level),
        SubgroupBallotCount => emit!(p, "subgroupBallot", kind(), "BitCount(", it.operands[0], ')'),
        QuadSwap => {
            let direction = ["Horizontal", "Vertical", "Diagonal"][it.operands[1].payload().min(2)];
            emit!(p, "subgroupQuadSwap", direction, '(', it.operands[0], ')');
        }
        op if (SubgroupAdd..=SubgroupXor).contains(&op) => {
            let name = ["Add", "Mul", "Min", "Max", "And", "Or", "Xor"][op as usize - SubgroupAdd as usize];
            emit!(p, "subgroup", kind(), name, '(', it.operands[0]);
            p.then(it.operands.get(2).copied().unwrap_or_default());
            emit!(p, ')');
        }
        _ => p.spell(it, level),
    }
}

pub(super) fn statement(p: &mut Printer, it: Node) -> bool {
    match it.op {
        Op::Demote => {
            p.direct("GL_EXT_demote_to_helper_invocation");
            p.say("demote;");
        }
        Op::ControlBarrier | Op::MemoryBarrier => barrier(p, it),
        Op::EmitVertex | Op::EndPrimitive => {
            let [verb, noun] = if it.op == Op::EmitVertex { ["Emit", "Vertex("] } else { ["End", "Primitive("] };
            let stream = it.operands.first().and_then(|&stream| p.module.integer(stream)).filter(|&stream| stream != 0);
            p.line();
            emit!(p, verb, stream.map(|_| "Stream"), noun, stream.map(|stream| stream as u32), ");\n");
        }
        Op::DebugPrint => {
            require_vulkan(p, "GL_EXT_debug_printf", "printing");
            let format = p.namer.names[Name::new(it.operands[0].payload())]
                .replace(|it: char| it.is_control() && it != '\n', " ");
            p.line();
            emit!(p, "debugPrintfEXT(\"", format.replace('\\', "\\\\").replace('"', "\\\"").replace('\n', "\\n"), '"');
            it.operands[1..].iter().for_each(|&argument| p.then(argument));
            emit!(p, ");\n");
        }
        Op::Raw => match Interlock::of(p.module, it) {
            Some(Interlock::Begin) => p.say("beginInvocationInterlockARB();"),
            Some(Interlock::End) => p.say("endInvocationInterlockARB();"),
            None => return false,
        },
        _ => return false,
    }
    true
}

fn barrier(p: &mut Printer, it: Node) {
    let Synchronization { scope, semantics } = Synchronization::from_operand(it.operands[0]);
    let waits = it.op == Op::ControlBarrier;
    if scope == Scope::Subgroup || waits && it.operands[1].payload() == Scope::Subgroup as usize {
        p.direct("GL_KHR_shader_subgroup_basic");
    }
    let has_workgroups = p.module.entry_points.iter().all(|entry| entry.workgroup_size.is_some());
    // `barrier` orders shared memory by itself.
    let orders_shared = has_workgroups && !waits && semantics.contains(MemorySemantics::WORKGROUP_MEMORY);
    let calls = [
        (semantics.contains(MemorySemantics::UNIFORM_MEMORY), "memoryBarrierBuffer();"),
        (semantics.contains(MemorySemantics::IMAGE_MEMORY), "memoryBarrierImage();"),
        (orders_shared, "memoryBarrierShared();"),
    ];
    calls.into_iter().filter(|call| call.0).for_each(|call| p.say(call.1));
    if waits {
        p.say(if it.operands[1].payload() == Scope::Subgroup as usize { "subgroupBarrier();" } else { "barrier();" });
    }
}
