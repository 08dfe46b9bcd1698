//! WGSL's operations.

use polyshade_ir::{MemorySemantics, Op, Scan, Scope, Synchronization, Type};

use super::{Printer, textures};
use crate::print::{Address, Level, Node, Spellings, emit};

#[rustfmt::skip]
pub(super) static SPELLINGS: Spellings = {
    use Op::*;
    Spellings::COMMON.with(&[
        (Select, "select($2, $1, $0)"), (ConvertSaturating, "$T($0)"), (Bitcast, "bitcast<$T>($0)"),
        (CountOnes, "countOneBits"), (LeadingZeros, "countLeadingZeros"), (TrailingZeros, "countTrailingZeros"),
        (HighestBit, "firstLeadingBit"), (LowestBit, "firstTrailingBit"), (ReverseBits, "reverseBits"),
        (ExtractBits, "extractBits"), (ExtractBitsClamped, "extractBits"), (InsertBits, "insertBits"),
        (InsertBitsClamped, "insertBits"), (ClampTotal, "clamp"), (SmoothStepTotal, "smoothstep"),
        (ModfFraction, "modf($0).fract"), (FrexpFraction, "frexp($0).fract"), (FrexpExponent, "frexp($0).exp"),
        (QuantizeToF16, "quantizeToF16"), (InverseSqrt, "inverseSqrt"), (FaceForward, "faceForward"),
        (PackSnorm4x8, "pack4x8snorm"), (PackUnorm4x8, "pack4x8unorm"), (PackSnorm2x16, "pack2x16snorm"),
        (PackUnorm2x16, "pack2x16unorm"), (PackHalf2x16, "pack2x16float"), (PackI4x8, "pack4xI8"),
        (PackU4x8, "pack4xU8"), (UnpackSnorm4x8, "unpack4x8snorm"), (UnpackUnorm4x8, "unpack4x8unorm"),
        (UnpackSnorm2x16, "unpack2x16snorm"), (UnpackUnorm2x16, "unpack2x16unorm"), (UnpackHalf2x16, "unpack2x16float"),
        (UnpackI4x8, "unpack4xI8"), (UnpackU4x8, "unpack4xU8"), (DotI4x8, "dot4I8Packed"), (DotU4x8, "dot4U8Packed"),
        (Ddx, "dpdx"), (Ddy, "dpdy"), (DdxCoarse, "dpdxCoarse"), (DdyCoarse, "dpdyCoarse"), (DdxFine, "dpdxFine"),
        (DdyFine, "dpdyFine"), (FwidthCoarse, "fwidthCoarse"), (FwidthFine, "fwidthFine"),
        (ImageLayers, "textureNumLayers"), (ImageLevels, "textureNumLevels"), (ImageSamples, "textureNumSamples"),
        (SubgroupElect, "subgroupElect"), (SubgroupAll, "subgroupAll"), (SubgroupAny, "subgroupAny"),
        (SubgroupBallot, "subgroupBallot"), (SubgroupBroadcastFirst, "subgroupBroadcastFirst"),
        (SubgroupBroadcast, "subgroupBroadcast"), (SubgroupShuffle, "subgroupShuffle"),
        (SubgroupShuffleXor, "subgroupShuffleXor"), (SubgroupShuffleUp, "subgroupShuffleUp"),
        (SubgroupShuffleDown, "subgroupShuffleDown"), (QuadBroadcast, "quadBroadcast"),
    ])
};

#[inline]
pub(super) fn expression(p: &mut Printer, it: Node, level: Level) -> bool {
    match it.op {
        Op::Neg if it.ty.is_matrix() => p.template("~#0 * -1", it, level),
        Op::Neg if it.ty.scalar().is_some_and(|scalar| scalar.is_unsigned()) => p.template("~0u - #0", it, level),
        Op::Construct if it.operands.is_empty() => emit!(p, it.ty, "()"),
        Op::ArrayLength => emit!(p, "arrayLength(", Address(it.operands[0]), ')'),
        op if op < Op::Ddx => return false,
        op if op <= Op::FwidthFine => derivative(p, it, level),
        op if (Op::Sample..=Op::ImageSize).contains(&op) => textures::operation(p, it),
        op if (Op::AtomicLoad..=Op::WorkgroupUniformLoad).contains(&op) => atomic(p, it),
        op if (Op::SubgroupElect..=Op::QuadSwap).contains(&op) => subgroup(p, it, level),
        _ => return false,
    }
    true
}

/// The source's language has allowed it here, whatever WGSL's analysis would say.
pub(super) fn allow_derivatives(p: &mut Printer) {
    p.direct("diagnostic(off, derivative_uniformity)");
}

fn derivative(p: &mut Printer, it: Node, level: Level) {
    allow_derivatives(p);
    if it.ty.component() == Type::F32 {
        return p.spell(it, level);
    }
    let wide = it.ty.with_scalar(polyshade_ir::Scalar::F32);
    emit!(p, it.ty, '(', SPELLINGS.of(it.op), '(', wide, '(', it.operands[0], ")))");
}

fn atomic(p: &mut Printer, it: Node) {
    const NAMES: [&str; 11] = ["Load", "Store", "Exchange", "", "Add", "Sub", "Min", "Max", "And", "Or", "Xor"];
    match NAMES.get(it.op as usize - Op::AtomicLoad as usize) {
        Some(name) => emit!(p, "atomic", *name, '(', Address(it.operands[0])),
        None => emit!(p, "workgroupUniformLoad(", Address(it.operands[0])),
    }
    p.then(it.operands.get(2).copied().unwrap_or_default());
    emit!(p, ')');
}

fn subgroup(p: &mut Printer, it: Node, level: Level) {
    p.direct("enable subgroups");
    p.direct("diagnostic(off, subgroup_uniformity)");
    let is_fixed = || it.operands[1].as_constant().is_some();
    match it.op {
        Op::SubgroupBroadcast if !is_fixed() => p.template("subgroupShuffle", it, level),
        Op::QuadBroadcast if !is_fixed() => p.lacks("broadcast in a quad from an index that is not constant"),
        Op::QuadSwap => {
            emit!(p, "quadSwap", ["X", "Y", "Diagonal"][it.operands[1].payload().min(2)], '(', it.operands[0], ')')
        }
        op if (Op::SubgroupAdd..=Op::SubgroupXor).contains(&op) => {
            let scan = match Scan::from_operand(it.operands[1]) {
                Scan::Reduce => "",
                Scan::Inclusive if op <= Op::SubgroupMul => "Inclusive",
                Scan::Exclusive if op <= Op::SubgroupMul => "Exclusive",
                _ => return p.lacks("such scan over a subgroup"),
            };
            let name = ["Add", "Mul", "Min", "Max", "And", "Or", "Xor"][op as usize - Op::SubgroupAdd as usize];
            emit!(p, "subgroup", scan, name, '(', it.operands[0], ')');
        }
        _ => p.spell(it, level),
    }
}

pub(super) fn statement(p: &mut Printer, it: Node) -> bool {
    match it.op {
        Op::ControlBarrier | Op::MemoryBarrier => barrier(p, it),
        Op::AtomicCompareExchange => compare_exchange(p, it),
        Op::AtomicLoad | Op::WorkgroupUniformLoad | Op::Load if !p.is_wanted(it.index) => {
            p.line();
            emit!(p, "_ = ");
            if !expression(p, it, Level::Whole) {
                p.usual(it, Level::Whole);
            }
            emit!(p, ";\n");
        }
        _ => return false,
    }
    true
}

/// Every barrier of WGSL also waits for the workgroup, so a memory barrier joins the control barrier beside it.
fn barrier(p: &mut Printer, it: Node) {
    let semantics = Synchronization::from_operand(it.operands[0]).semantics;
    let waits = it.op == Op::ControlBarrier && it.operands[1].payload() != Scope::Subgroup as usize;
    if !waits && !p.is_beside_control_barrier(it.index) {
        return p.lacks("barrier that orders memory without waiting for the workgroup");
    }
    let barriers =
        [(MemorySemantics::UNIFORM_MEMORY, "storageBarrier();"), (MemorySemantics::IMAGE_MEMORY, "textureBarrier();")];
    let others = barriers.iter().filter(|(memory, _)| semantics.contains(*memory)).map(|(_, call)| p.say(call)).count();
    let is_implied = !waits && p.code[it.index + 1].op == Op::ControlBarrier && {
        let next = Synchronization::from_operand(p.code.operands_at(it.index + 1)[0]).semantics;
        next.contains(MemorySemantics::WORKGROUP_MEMORY)
    };
    if (semantics.contains(MemorySemantics::WORKGROUP_MEMORY) || others == 0) && !is_implied {
        p.say("workgroupBarrier();");
    }
}

/// WGSL's exchange may fail although the values are equal, so it is tried until it does not.
fn compare_exchange(p: &mut Printer, it: Node) {
    let (old, attempt) = (p.variable_for(it.index), p.namer.temporary());
    let (pointer, value, expected) = (Address(it.operands[0]), it.operands[2], it.operands[3]);
    p.say("loop {");
    p.line();
    emit!(p, "    let ", attempt, " = atomicCompareExchangeWeak(", pointer, ", ", expected, ", ", value, ");\n");
    p.line();
    emit!(p, "    ", old, " = ", attempt, ".old_value;\n");
    p.line();
    emit!(p, "    if ", attempt, ".exchanged || ", old, " != ", (expected, Level::Sum), " { break; }\n");
    p.say("}");
}
