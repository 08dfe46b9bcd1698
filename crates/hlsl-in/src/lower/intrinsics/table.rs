//! The name, the lowering and the arguments of each intrinsic.

use polyshade_ir::Op;

use super::{Intrinsic, Row, atomic, linear, math, stage, vulkan, wave};

/// Each row is a name, the function that lowers it with the operation that it is given, how many arguments it takes,
/// and which it writes to.
macro_rules! rows {
    ($word:expr; $($name:literal $lower:path, $($op:ident)? $least:literal $(to $most:literal)? $(writes $written:literal)?;)*) => {
        Some(Intrinsic(match $word {
            $($name => &const {
                Row {
                    name: $name,
                    lower: $lower,
                    op: [$(Op::$op,)? Op::Copy][0],
                    arguments: $least..=[$($most,)? $least][0],
                    written: [$($written,)? 0][0],
                }
            },)*
            _ => return None,
        }))
    };
}

impl Intrinsic {
    pub fn from_name(name: &str) -> Option<Self> {
        rows! { name;
            "abs" math::abs, 1;
            "acos" math::single, Acos 1;
            "all" math::reduce_truth, And 1;
            "and" math::logical, And 2;
            "any" math::reduce_truth, Or 1;
            "asdouble" math::join_double, 2;
            "asfloat" math::reinterpret, 1;
            "asfloat16" math::reinterpret, 1;
            "asin" math::single, Asin 1;
            "asint" math::reinterpret, 1;
            "asint16" math::reinterpret, 1;
            "asuint" math::reinterpret, 1 to 3 writes 0b110;
            "asuint16" math::reinterpret, 1;
            "atan" math::single, Atan 1;
            "atan2" math::single, Atan2 2;
            "ceil" math::float, Ceil 1;
            "clamp" math::bound, ClampTotal 3;
            "clip" stage::clip, 1;
            "cos" math::single, Cos 1;
            "cosh" math::single, Cosh 1;
            "countbits" math::count_bits, CountOnes 1;
            "cross" linear::cross, 2;
            "ddx" stage::derivative, Ddx 1;
            "ddx_coarse" stage::derivative, DdxCoarse 1;
            "ddx_fine" stage::derivative, DdxFine 1;
            "ddy" stage::derivative, Ddy 1;
            "ddy_coarse" stage::derivative, DdyCoarse 1;
            "ddy_fine" stage::derivative, DdyFine 1;
            "degrees" math::single, Degrees 1;
            "determinant" linear::determinant, 1;
            "distance" linear::measure, Distance 2;
            "dot" linear::dot, 2;
            "dot4add_i8packed" linear::packed_dot, DotI4x8 3;
            "dot4add_u8packed" linear::packed_dot, DotU4x8 3;
            "exp" math::single, Exp 1;
            "exp2" math::single, Exp2 1;
            "f16tof32" math::from_half_bits, 1;
            "f32tof16" math::to_half_bits, 1;
            "faceforward" linear::geometric, FaceForward 3;
            "firstbithigh" math::count_bits, HighestBit 1;
            "firstbitlow" math::count_bits, LowestBit 1;
            "floor" math::float, Floor 1;
            "fma" math::float, Fma 3;
            "fmod" math::float, Rem 2;
            "frac" math::float, Fract 1;
            "frexp" math::frexp, 2 writes 0b10;
            "fwidth" stage::derivative, Fwidth 1;
            "isfinite" math::classify, Less 1;
            "isinf" math::classify, IsInfinite 1;
            "isnan" math::classify, IsNan 1;
            "isnormal" math::classify, GreaterEqual 1;
            "ldexp" math::ldexp, 2;
            "length" linear::measure, Length 1;
            "lerp" math::float, Mix 3;
            "log" math::single, Log 1;
            "log10" math::log10, 1;
            "log2" math::single, Log2 1;
            "mad" math::multiply_add, 3;
            "max" math::bound, Max 2;
            "min" math::bound, Min 2;
            "modf" math::modf, 2 writes 0b10;
            "mul" linear::mul, 2;
            "normalize" linear::geometric, Normalize 1;
            "or" math::logical, Or 2;
            "pow" math::single, Pow 2;
            "printf" stage::print, 1 to 255;
            "radians" math::single, Radians 1;
            "rcp" math::reciprocal, 1;
            "reflect" linear::geometric, Reflect 2;
            "refract" linear::refract, 3;
            "reversebits" math::integer, ReverseBits 1;
            "round" math::float, RoundEven 1;
            "rsqrt" math::float, InverseSqrt 1;
            "saturate" math::float, Saturate 1;
            "select" math::select, 3;
            "sign" math::sign, 1;
            "sin" math::single, Sin 1;
            "sincos" math::sincos, 3 writes 0b110;
            "sinh" math::single, Sinh 1;
            "smoothstep" math::float, SmoothStepTotal 3;
            "sqrt" math::float, Sqrt 1;
            "step" math::float, Step 2;
            "tan" math::single, Tan 1;
            "tanh" math::single, Tanh 1;
            "transpose" linear::transpose, 1;
            "trunc" math::float, Trunc 1;

            "AllMemoryBarrier" atomic::barrier, MemoryBarrier 0;
            "AllMemoryBarrierWithGroupSync" atomic::barrier, ControlBarrier 0;
            "Barrier" atomic::flagged_barrier, 2;
            "DeviceMemoryBarrier" atomic::barrier, MemoryBarrier 0;
            "DeviceMemoryBarrierWithGroupSync" atomic::barrier, ControlBarrier 0;
            "GroupMemoryBarrier" atomic::barrier, MemoryBarrier 0;
            "GroupMemoryBarrierWithGroupSync" atomic::barrier, ControlBarrier 0;
            "InterlockedAdd" atomic::interlocked, 2 to 3 writes 0b101;
            "InterlockedAnd" atomic::interlocked, 2 to 3 writes 0b101;
            "InterlockedCompareExchange" atomic::interlocked, 4 writes 0b1001;
            "InterlockedCompareStore" atomic::interlocked, 3 writes 0b1;
            "InterlockedExchange" atomic::interlocked, 3 writes 0b101;
            "InterlockedMax" atomic::interlocked, 2 to 3 writes 0b101;
            "InterlockedMin" atomic::interlocked, 2 to 3 writes 0b101;
            "InterlockedOr" atomic::interlocked, 2 to 3 writes 0b101;
            "InterlockedXor" atomic::interlocked, 2 to 3 writes 0b101;

            "CheckAccessFullyMapped" stage::is_resident, 1;
            "DispatchMesh" stage::dispatch_mesh, 4;
            "EvaluateAttributeAtSample" stage::evaluate, InterpolateAtSample 2;
            "EvaluateAttributeCentroid" stage::evaluate, InterpolateAtCentroid 1;
            "EvaluateAttributeSnapped" stage::evaluate, InterpolateAtOffset 2;
            "GetAttributeAtVertex" stage::evaluate, Load 2;
            "IsHelperLane" stage::is_helper, 0;
            "NonUniformResourceIndex" stage::non_uniform, 1;
            "SetMeshOutputCounts" stage::set_mesh_counts, 2;

            "QuadReadAcrossDiagonal" wave::read, QuadSwap 1;
            "QuadReadAcrossX" wave::read, QuadSwap 1;
            "QuadReadAcrossY" wave::read, QuadSwap 1;
            "QuadReadLaneAt" wave::read, QuadBroadcast 2;
            "WaveActiveAllEqual" wave::all_equal, 1;
            "WaveActiveAllTrue" wave::vote, SubgroupAll 1;
            "WaveActiveAnyTrue" wave::vote, SubgroupAny 1;
            "WaveActiveBallot" wave::vote, SubgroupBallot 1;
            "WaveActiveBitAnd" wave::combine, SubgroupAnd 1;
            "WaveActiveBitOr" wave::combine, SubgroupOr 1;
            "WaveActiveBitXor" wave::combine, SubgroupXor 1;
            "WaveActiveCountBits" wave::count, 1;
            "WaveActiveMax" wave::combine, SubgroupMax 1;
            "WaveActiveMin" wave::combine, SubgroupMin 1;
            "WaveActiveProduct" wave::combine, SubgroupMul 1;
            "WaveActiveSum" wave::combine, SubgroupAdd 1;
            "WaveGetLaneCount" wave::lane, 0;
            "WaveGetLaneIndex" wave::lane, 0;
            "WaveIsFirstLane" wave::vote, SubgroupElect 0;
            "WavePrefixCountBits" wave::count, 1;
            "WavePrefixProduct" wave::combine, SubgroupMul 1;
            "WavePrefixSum" wave::combine, SubgroupAdd 1;
            "WaveReadLaneAt" wave::read, SubgroupShuffle 2;
            "WaveReadLaneFirst" wave::read, SubgroupBroadcastFirst 1;
        }
    }

    /// The intrinsic that `name` is in the namespace `vk`.
    pub fn from_vulkan_name(name: &str) -> Option<Self> {
        rows! { name;
            "RawBufferLoad" vulkan::raw_access, Load 1 to 2;
            "RawBufferStore" vulkan::raw_access, Store 2 to 3;
            "ext_execution_mode" vulkan::execution_mode, 1 to 8;
            "ext_execution_mode_id" vulkan::execution_mode, 1 to 8;
            "reinterpret_pointer_cast" vulkan::pointer_cast, 1;
            "static_pointer_cast" vulkan::pointer_cast, 1;
        }
    }
}
