//! MSL's operations on values and memory.

use polyshade_ir::{
    Flags, Layout, MemorySemantics, Op, Scalar, Scan, Scope, Space, Synchronization, Type, TypeKind, Value,
};

use super::{Printer, interpolants, require, textures, types};
use crate::MslVersion::*;
use crate::print::{Interlock, Level, Node, Spellings, emit};

#[rustfmt::skip]
pub(super) static SPELLINGS: Spellings = {
    use Op::*;
    Spellings::COMMON.with(&[
        (Select, "select($2, $1, $0)"), (Bitcast, "as_type<$T>($0)"), (Rem, "fmod"), (MulHigh, "mulhi"),
        (CountOnes, "popcount"), (LeadingZeros, "clz"), (TrailingZeros, "ctz"), (ReverseBits, "reverse_bits"),
        (ExtractBits, "extract_bits"), (InsertBits, "insert_bits"), (IsNan, "isnan"), (IsInfinite, "isinf"),
        (MinNumber, "fmin"), (MaxNumber, "fmax"), (ClampNumber, "fmin(fmax($0, $1), $2)"), (RoundEven, "rint"),
        (InverseSqrt, "rsqrt"), (Pow, "powr"),
        (PackSnorm4x8, "pack_float_to_snorm4x8"), (PackUnorm4x8, "pack_float_to_unorm4x8"),
        (PackSnorm2x16, "pack_float_to_snorm2x16"), (PackUnorm2x16, "pack_float_to_unorm2x16"),
        (PackHalf2x16, "as_type<uint>(half2($0))"), (UnpackSnorm4x8, "unpack_snorm4x8_to_float"),
        (UnpackUnorm4x8, "unpack_unorm4x8_to_float"), (UnpackSnorm2x16, "unpack_snorm2x16_to_float"),
        (UnpackUnorm2x16, "unpack_unorm2x16_to_float"), (UnpackHalf2x16, "float2(as_type<half2>($0))"),
        (Ddx, "dfdx"), (Ddy, "dfdy"), (DdxCoarse, "dfdx"), (DdyCoarse, "dfdy"), (FwidthCoarse, "fwidth"),
        (DdxFine, "dfdx"), (DdyFine, "dfdy"), (FwidthFine, "fwidth"), (IsHelper, "simd_is_helper_thread"),
        (ImageLayers, "#0.get_array_size()"), (ImageSamples, "#0.get_num_samples()"),
        (SubgroupElect, "simd_is_first"), (SubgroupAll, "simd_all"), (SubgroupAny, "simd_any"),
        (SubgroupBallot, "uint4(as_type<uint2>((simd_vote::vote_t)simd_ballot($0)), 0u, 0u)"),
        (SubgroupBroadcastFirst, "simd_broadcast_first"), (SubgroupBroadcast, "simd_broadcast($0, ushort($1))"),
        (SubgroupShuffle, "simd_shuffle($0, ushort($1))"), (SubgroupShuffleXor, "simd_shuffle_xor($0, ushort($1))"),
        (SubgroupShuffleUp, "simd_shuffle_up($0, ushort($1))"), (SubgroupShuffleDown, "simd_shuffle_down($0, ushort($1))"),
        (QuadBroadcast, "quad_broadcast($0, ushort($1))"),
    ])
};

#[inline]
pub(super) fn expression(p: &mut Printer, it: Node, level: Level) -> bool {
    match it.op {
        Op::Load => return load(p, it),
        Op::Access => return buffer_element(p, it),
        Op::Construct if !it.ty.is_numeric() => {
            let close = p.dialect.open_aggregate(p, it.ty, true);
            p.list(it.operands, |p, &part| emit!(p, part));
            emit!(p, close);
        }
        Op::Add | Op::Sub | Op::Mul | Op::Scale if it.flags.contains(Flags::PRECISE) && is_float(it.ty) => {
            precise(p, it)
        }
        // C++ computes with narrower scalars as `int`, where a product can overflow.
        Op::Mul if it.ty == Type::of(Scalar::U16) => p.template("ushort(uint($0) * #1)", it, level),
        op if (Op::Neg..=Op::ShiftRightMasked).contains(&op) && is_promoted(it.ty) => {
            emit!(p, it.ty, '(');
            p.usual(it, Level::Argument);
            emit!(p, ')');
        }
        Op::QuantizeToF16 => emit!(p, it.ty, '(', it.ty.with_scalar(Scalar::F16), '(', it.operands[0], "))"),
        Op::IsHelper => {
            require(p, V2_3, V2_3, "test for helper invocations");
            return false;
        }
        op if (Op::InterpolateAtCentroid..=Op::InterpolateAtOffset).contains(&op) => interpolants::pull(p, it),
        op if op < Op::Sample => return false,
        op if op <= Op::ImageSize || op == Op::ImageLevels => textures::operation(p, it),
        op if (Op::AtomicLoad..=Op::AtomicXor).contains(&op) => atomic(p, it),
        op if (Op::SubgroupElect..=Op::QuadSwap).contains(&op) => simd(p, it, level),
        _ => return false,
    }
    true
}

fn is_float(ty: Type) -> bool {
    ty.scalar().is_some_and(Scalar::is_float) && !ty.is_matrix()
}

fn is_promoted(ty: Type) -> bool {
    ty.is_scalar() && ty.scalar().is_some_and(|scalar| scalar.is_integer() && scalar.bytes() < 4)
}

/// Metal's fast math may fuse and reorder any arithmetic that it can see into.
fn precise(p: &mut Printer, it: Node) {
    let (name, symbol) = match it.op {
        Op::Add => ("precise_add", '+'),
        Op::Sub => ("precise_sub", '-'),
        _ => ("precise_mul", '*'),
    };
    let function = p.helper(name, [Type::VOID; 2], |p, name| {
        emit!(
            p,
            "template <typename T, typename U>\n[[clang::optnone]] T ",
            name,
            "(T a, U b) {\n    return a ",
            symbol,
            " b;\n}\n"
        );
    });
    emit!(p, function, '(', it.operands[0], ", ", it.operands[1], ')');
}

fn load(p: &mut Printer, it: Node) -> bool {
    let source = p.pointer_of(it.operands[0]);
    let is_packed = it.ty.is_vector() && (source.layout != Layout::NONE || source.space == Space::Physical);
    if !is_packed {
        return dereference(p, it.operands[0]);
    }
    emit!(p, it.ty, '(');
    if !dereference(p, it.operands[0]) {
        emit!(p, it.operands[0]);
    }
    emit!(p, ')');
    true
}

/// Prints what `pointer` points to, if it is an address.
pub(super) fn dereference(p: &mut Printer, pointer: Value) -> bool {
    let target = p.pointer_of(pointer);
    if target.space != Space::Physical {
        return false;
    }
    require(p, V3_0, V3_0, "buffer addresses");
    let packed = target.pointee.is_vector().then_some("packed_");
    emit!(p, "(*reinterpret_cast<device ", packed, target.pointee, "*>(", pointer, "))");
    true
}

/// Prints `it` if it picks one of an array of buffers, which holds pointers.
fn buffer_element(p: &mut Printer, it: Node) -> bool {
    let buffers = p.pointer_of(it.operands[0]).pointee;
    let TypeKind::BufferArray(buffer, _) = p.module.types.kind(buffers) else { return false };
    let is_dereferenced = !types::is_pointed_to(p, buffer);
    emit!(p, is_dereferenced.then_some("(*"), it.operands[0]);
    p.parts(buffers, &it.operands[1..2], it);
    emit!(p, is_dereferenced.then_some(')'));
    p.parts(buffer, &it.operands[2..], it);
    true
}

fn atomic(p: &mut Printer, it: Node) {
    const NAMES: [&str; 11] = [
        "load",
        "store",
        "exchange",
        "",
        "fetch_add",
        "fetch_sub",
        "fetch_min",
        "fetch_max",
        "fetch_and",
        "fetch_or",
        "fetch_xor",
    ];
    let (pointer, value) = (it.operands[0], it.operands.get(2).copied().unwrap_or_default());
    let (target, ty) = (p.pointer_of(pointer), value.present().map_or(it.ty, |value| p.type_of(value)));
    let mut name = NAMES[it.op as usize - Op::AtomicLoad as usize];
    match (ty, it.op) {
        (Type::I32 | Type::U32, _) => {}
        (Type::F32, op) if op <= Op::AtomicSub && target.space != Space::Workgroup => {
            require(p, V3_0, V3_0, "atomic floats")
        }
        (_, Op::AtomicMin | Op::AtomicMax) if ty == Type::of(Scalar::U64) && !p.is_wanted(it.index) => {
            require(p, V2_4, V2_4, "64-bit atomics");
            name = name.trim_start_matches("fetch_");
        }
        _ => p.lacks("such atomic operation on this type"),
    }
    if target.space == Space::Texel {
        return textures::atomic(p, it, name);
    }
    if it.op == Op::AtomicCompareExchange {
        // Metal's exchange may fail although the values are equal, so it is tried until it does not.
        let function = p.helper("compare_exchange", [Type::VOID; 2], |p, name| {
            emit!(p, "template <typename P, typename T>\nT ", name, "(P place, T expected, T value) {\n    T old = expected;\n");
            emit!(p, "    while (!atomic_compare_exchange_weak_explicit(place, &old, value, memory_order_relaxed, memory_order_relaxed)");
            emit!(p, "\n           && as_type<uint>(old) == as_type<uint>(expected)) {}\n    return old;\n}\n");
        });
        emit!(p, function);
    } else {
        emit!(p, "atomic_", name, "_explicit");
    }
    emit!(p, "((", types::space(p, target), "atomic_", ty, "*)&");
    // A component of a vector has no address of its own.
    let (whole, component) = match p.code.definition(pointer) {
        Some((step, [base, indices @ .., last])) if step.op == Op::Access && is_vector_at(p, *base, indices) => {
            (Some((*base, indices)), *last)
        }
        _ => (None, Value::NONE),
    };
    match whole {
        Some((base, indices)) => {
            emit!(p, (base, Level::Postfix));
            p.parts(p.pointer_of(base).pointee, indices, it);
            emit!(p, " + ", (component, Level::Product));
        }
        None if dereference(p, pointer) => {}
        None => emit!(p, (pointer, Level::Postfix)),
    }
    it.operands.get(3).into_iter().for_each(|&expected| p.then(expected));
    p.then(value);
    emit!(p, (it.op != Op::AtomicCompareExchange).then_some(", memory_order_relaxed"), ')');
}

fn is_vector_at(p: &Printer, base: Value, indices: &[Value]) -> bool {
    let step = |ty, &index: &Value| p.module.types.part(ty, p.module.integer(index).unwrap_or(0) as usize);
    indices.iter().try_fold(p.pointer_of(base).pointee, step).is_some_and(Type::is_vector)
}

fn simd(p: &mut Printer, it: Node, level: Level) {
    require(p, V2_1, if it.op >= Op::QuadBroadcast { V2_1 } else { V2_3 }, "subgroup operations");
    if it.ty.scalar().is_some_and(|scalar| scalar.bytes() == 8) {
        p.lacks("subgroup operations on 64-bit types");
    }
    match it.op {
        Op::QuadSwap => {
            emit!(p, "quad_shuffle_xor(", it.operands[0], ", ushort(", it.operands[1].payload() as u32 + 1, "))")
        }
        op if (Op::SubgroupAdd..=Op::SubgroupXor).contains(&op) => {
            let scan = match Scan::from_operand(it.operands[1]) {
                Scan::Reduce => "simd_",
                Scan::Inclusive if op <= Op::SubgroupMul => "simd_prefix_inclusive_",
                Scan::Exclusive if op <= Op::SubgroupMul => "simd_prefix_exclusive_",
                Scan::Clustered if p.module.integer(it.operands[2]) == Some(4) => "quad_",
                _ => return p.lacks("such scan over a subgroup"),
            };
            let name = ["sum", "product", "min", "max", "and", "or", "xor"][op as usize - Op::SubgroupAdd as usize];
            emit!(p, scan, name, '(', it.operands[0], ')');
        }
        _ => p.spell(it, level),
    }
}

pub(super) fn statement(p: &mut Printer, it: Node) -> bool {
    match it.op {
        Op::ControlBarrier | Op::MemoryBarrier => barrier(p, it),
        Op::ImageStore => textures::store(p, it),
        // The resources are ordered throughout the shader.
        Op::Raw => return Interlock::of(p.module, it).is_some(),
        _ => return false,
    }
    true
}

fn barrier(p: &mut Printer, it: Node) {
    let Synchronization { scope, semantics } = Synchronization::from_operand(it.operands[0]);
    let kinds = [
        (MemorySemantics::UNIFORM_MEMORY, "mem_flags::mem_device"),
        (MemorySemantics::WORKGROUP_MEMORY, "mem_flags::mem_threadgroup"),
        (MemorySemantics::IMAGE_MEMORY, "mem_flags::mem_texture"),
    ];
    let flags: Vec<_> = kinds.into_iter().filter(|kind| semantics.contains(kind.0)).map(|kind| kind.1).collect();
    let flags = if flags.is_empty() { "mem_flags::mem_none".into() } else { flags.join(" | ") };
    p.line();
    if it.op == Op::ControlBarrier && it.operands[1].payload() == Scope::Subgroup as usize {
        emit!(p, "simdgroup_barrier(", flags, ");\n");
    } else if it.op == Op::ControlBarrier || p.is_beside_control_barrier(it.index) {
        emit!(p, "threadgroup_barrier(", flags, ");\n");
    } else {
        require(p, V3_2, V3_2, "barrier that orders memory without waiting for the workgroup");
        let scope = match scope {
            Scope::Subgroup => "simdgroup",
            Scope::Workgroup => "threadgroup",
            _ => "device",
        };
        emit!(p, "atomic_thread_fence(", flags, ", memory_order_seq_cst, thread_scope_", scope, ");\n");
    }
}
