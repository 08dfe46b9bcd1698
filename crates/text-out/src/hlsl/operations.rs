//! HLSL's operations on values.

use polyshade_ir::{MemorySemantics, Op, Scalar, Scan, Scope, Synchronization};

use super::{Hlsl, Printer, entry, memory, require, textures};
use crate::ShaderModel;
use crate::print::{Dialect, Interlock, Level, Node, Spellings, Typed, emit};

#[rustfmt::skip]
pub(super) static SPELLINGS: Spellings = {
    use Op::*;
    Spellings::COMMON.with(&[
        (Splat, "~($T)#0"), (MatrixProduct, "mul($1, $0)"), (Select, "select"), (And, "and"), (Or, "or"),
        (CountOnes, "$T(countbits($0))"), (HighestBit, "$T(firstbithigh($0))"), (LowestBit, "$T(firstbitlow($0))"),
        (ReverseBits, "$T(reversebits($0))"), (IsNan, "isnan"), (IsInfinite, "isinf"), (Sign, "$T(sign($0))"),
        (Fract, "frac"), (QuantizeToF16, "f16tof32(f32tof16($0))"), (Fma, "mad"), (Mix, "lerp"), (InverseSqrt, "rsqrt"),
        (PackHalf2x16, "~f32tof16(#0.x) | (f32tof16(#0.y) << 16)"), (UnpackHalf2x16, "f16tof32(uint2($0, #0 >> 16))"),
        (Ddx, "ddx"), (Ddy, "ddy"), (DdxCoarse, "ddx_coarse"), (DdyCoarse, "ddy_coarse"), (DdxFine, "ddx_fine"),
        (DdyFine, "ddy_fine"), (InterpolateAtCentroid, "EvaluateAttributeCentroid"),
        (InterpolateAtSample, "EvaluateAttributeAtSample"),
        (InterpolateAtOffset, "EvaluateAttributeSnapped($0, int2(floor(#1 * 16.0f)))"),
        (IsHelper, "IsHelperLane"), (SubgroupElect, "WaveIsFirstLane"), (SubgroupAll, "WaveActiveAllTrue"),
        (SubgroupAny, "WaveActiveAnyTrue"), (SubgroupAllEqual, "all(WaveActiveAllEqual($0))"),
        (SubgroupBallot, "WaveActiveBallot"), (SubgroupBroadcastFirst, "WaveReadLaneFirst"),
        (SubgroupBroadcast, "WaveReadLaneAt"), (SubgroupShuffle, "WaveReadLaneAt"), (QuadBroadcast, "QuadReadLaneAt"),
        (SubgroupAdd, "WaveActiveSum($0)"), (SubgroupMul, "WaveActiveProduct($0)"), (SubgroupMin, "WaveActiveMin($0)"),
        (SubgroupMax, "WaveActiveMax($0)"),
    ])
};

#[inline]
pub(super) fn expression(p: &mut Printer, it: Node, level: Level) -> bool {
    let is_legacy = p.shader_model() == ShaderModel::V5_1;
    match it.op {
        Op::Load => return memory::load(p, it),
        Op::ArrayLength => memory::length(p, it),
        Op::Construct if !it.ty.is_numeric() => construct(p, it),
        Op::Bitcast => bitcast(p, it),
        Op::Select if is_legacy && p.type_of(it.operands[0]).is_vector() => p.template("~#0 ? #1 : #2", it, level),
        Op::And if is_legacy && !p.dialect.has_operator(it.op, it.ty) => p.template("~#0 && #1", it, level),
        Op::Or if is_legacy && !p.dialect.has_operator(it.op, it.ty) => p.template("~#0 || #1", it, level),
        Op::Fma if it.ty.scalar() == Some(Scalar::F64) => p.template("fma", it, level),
        op if narrows_doubles(op) && p.type_of(it.operands[0]).scalar() == Some(Scalar::F64) => {
            p.lacks(format_args!("`{}` operation on doubles", op.name()));
        }
        Op::IsHelper => {
            require(p, ShaderModel::V6_6, "test for helper invocations");
            return false;
        }
        op if op < Op::Combine => return false,
        op if op <= Op::ImageSamples => textures::operation(p, it),
        op if (Op::SubgroupElect..=Op::QuadSwap).contains(&op) => wave(p, it, level),
        _ => return false,
    }
    true
}

/// Whether HLSL would take a double for `op`, only to make a float of it.
fn narrows_doubles(op: Op) -> bool {
    use Op::*;
    (Floor..=Refract).contains(&op) && op != Fma || matches!(op, Determinant | IsInfinite)
}

/// Only a declaration can take a list of parts, so a function does it.
fn construct(p: &mut Printer, it: Node) {
    if it.operands.is_empty() {
        return Hlsl.zero(p, it.ty);
    }
    let function = p.helper("make", [it.ty; 2], |p, name| {
        let labels: Vec<_> = (0..it.operands.len()).map(|position| p.namer.verbatim(&format!("_{position}"))).collect();
        emit!(p, it.ty, ' ', name, '(');
        p.list(it.operands.iter().zip(&labels), |p, (&part, &label)| Hlsl.declarator(p, p.type_of(part), label));
        emit!(p, ") {\n    ", it.ty, " _0_whole = {");
        p.list(labels, |p, label| emit!(p, label));
        emit!(p, "};\n    return _0_whole;\n}\n");
    });
    emit!(p, function, '(');
    p.list(it.operands, |p, &part| emit!(p, part));
    emit!(p, ')');
}

/// The function that gives the same bits as `scalar`, from 16 or 32 of any type.
pub(super) fn reinterpreter(scalar: Scalar) -> &'static str {
    match scalar {
        Scalar::F16 => "asfloat16",
        Scalar::I16 => "asint16",
        Scalar::U16 => "asuint16",
        Scalar::F32 => "asfloat",
        Scalar::I32 => "asint",
        _ => "asuint",
    }
}

fn bitcast(p: &mut Printer, it: Node) {
    let (value, from) = (it.operands[0], p.type_of(it.operands[0]));
    match (from.scalar(), it.ty.scalar()) {
        (Some(from), Some(to)) if from.is_integer() && to.is_integer() || from == to => emit!(p, it.ty),
        (Some(_), Some(to)) if to.bytes() < 8 => emit!(p, reinterpreter(to)),
        (Some(_), Some(to)) => {
            let halves = from.with_scalar(Scalar::U32);
            let function = p.helper("same_bits", [from, it.ty], |p, name| {
                emit!(p, it.ty, ' ', name, '(', from, " value) {\n    ");
                if to.is_float() {
                    return emit!(p, "return asdouble(", halves, "(value), ", halves, "(value >> 32));\n}\n");
                }
                emit!(p, halves, " low, high;\n    asuint(value, low, high);\n");
                emit!(p, "    return ", it.ty, "(low) | (", it.ty, "(high) << 32);\n}\n");
            });
            emit!(p, function);
        }
        _ => p.lacks("buffer addresses"),
    }
    emit!(p, '(', Typed(value, Level::Argument), ')');
}

fn wave(p: &mut Printer, it: Node, level: Level) {
    require(p, ShaderModel::V6_0, "wave operations");
    let scan = it.operands.get(1).filter(|_| it.op >= Op::SubgroupAdd).map(|&scan| Scan::from_operand(scan));
    match (it.op, scan) {
        (Op::QuadBroadcast, _) => p.spell(it, level),
        (Op::QuadSwap, _) => {
            let direction = ["X", "Y", "Diagonal"][it.operands[1].payload().min(2)];
            emit!(p, "QuadReadAcross", direction, '(', Typed(it.operands[0], Level::Argument), ')');
        }
        (Op::SubgroupAdd, Some(Scan::Exclusive)) => p.template("WavePrefixSum($0)", it, level),
        (Op::SubgroupMul, Some(Scan::Exclusive)) => p.template("WavePrefixProduct($0)", it, level),
        (Op::SubgroupAnd | Op::SubgroupOr | Op::SubgroupXor, Some(Scan::Reduce)) => {
            let name = ["And", "Or", "Xor"][it.op as usize - Op::SubgroupAnd as usize];
            emit!(p, it.ty, "(WaveActiveBit", name, '(');
            p.converted(it.operands[0], it.ty.scalar().map_or(Scalar::U32, Scalar::unsigned));
            emit!(p, "))");
        }
        (_, None | Some(Scan::Reduce)) => p.spell(it, level),
        _ => p.lacks("such scan over a wave"),
    }
}

pub(super) fn statement(p: &mut Printer, it: Node) -> bool {
    match it.op {
        Op::Store => return memory::store(p, it),
        Op::ControlBarrier | Op::MemoryBarrier => barrier(p, it),
        Op::EmitVertex | Op::EndPrimitive => entry::emit_vertex(p, it),
        // The resources are ordered throughout the shader.
        Op::Raw => return Interlock::of(p.module, it).is_some(),
        op if Hlsl.is_statement(op) => memory::atomic(p, it),
        _ => return false,
    }
    true
}

fn barrier(p: &mut Printer, it: Node) {
    let semantics = Synchronization::from_operand(it.operands[0]).semantics;
    let memory = match (
        semantics.intersects(MemorySemantics::UNIFORM_MEMORY | MemorySemantics::IMAGE_MEMORY),
        semantics.contains(MemorySemantics::WORKGROUP_MEMORY),
    ) {
        (true, true) if p.module.entry_points.iter().all(|entry| entry.workgroup_size.is_some()) => "All",
        (true, _) => "Device",
        _ => "Group",
    };
    let waits = it.op == Op::ControlBarrier && it.operands[1].payload() != Scope::Subgroup as usize;
    p.line();
    emit!(p, memory, "MemoryBarrier", waits.then_some("WithGroupSync"), "();\n");
}
