//! Every built-in function, in groups by the versions, extensions and stages that have them.

use polyshade_ir::Scalar::{self, F16, F32, F64, I8, I16, I32, I64, U8, U16, U32, U64};
use polyshade_ir::spirv::{Op as Spv, StorageClass};
use polyshade_ir::{MemorySemantics as Semantics, Op, QuadDirection, Scan, Scope, Stage, Type};

use super::composed::Composed::{self as Steps, *};
use super::generic::Lowering::{self, *};
use super::generic::Parameter::{self, *};
use super::generic::Shape::{self, *};
use super::generic::{Overload, Scalars};
use super::image::Function as Image;
use super::synchronize::{ALL_MEMORY, Barrier};
use super::texture::{Query, Variant};
use super::trace::Parameter::{Committed, Payload, Positions, Query as RayQuery, Scene, Value};
use super::{Builtin, Form, trace};
use crate::extensions::{Features as F, Gate};

macro_rules! builtins {
    ($($gate:expr, $stages:tt { $($name:literal => $form:expr,)* })*) => {
        pub const NAMES: &[&str] = &[$($($name,)*)*];

        pub fn find(name: &str) -> Option<&'static Builtin> {
            Some(match name {
                $($($name => &const { Builtin { form: $form, gate: $gate, stages: stages!$stages } },)*)*
                _ => return None,
            })
        }
    };
}

macro_rules! stages {
    ($($stage:ident)*) => { &[$(Stage::$stage),*] };
}

macro_rules! generic {
    ($($overload:expr),*) => { Form::Generic(&const { [$($overload),*] }) };
}

macro_rules! texture {
    ($($part:ident)*) => { Form::Texture(Variant::empty()$(.union(Variant::$part))*) };
}

builtins! {
    Gate::OPEN, [] {
        "radians" => generic![any(NARROW, &[T], Op::Radians)],
        "degrees" => generic![any(NARROW, &[T], Op::Degrees)],
        "sin" => generic![any(NARROW, &[T], Op::Sin)],
        "cos" => generic![any(NARROW, &[T], Op::Cos)],
        "tan" => generic![any(NARROW, &[T], Op::Tan)],
        "asin" => generic![any(NARROW, &[T], Op::Asin)],
        "acos" => generic![any(NARROW, &[T], Op::Acos)],
        "sinh" => generic![any(NARROW, &[T], Op::Sinh)],
        "cosh" => generic![any(NARROW, &[T], Op::Cosh)],
        "tanh" => generic![any(NARROW, &[T], Op::Tanh)],
        "asinh" => generic![any(NARROW, &[T], Op::Asinh)],
        "acosh" => generic![any(NARROW, &[T], Op::Acosh)],
        "atanh" => generic![any(NARROW, &[T], Op::Atanh)],
        "exp" => generic![any(NARROW, &[T], Op::Exp)],
        "log" => generic![any(NARROW, &[T], Op::Log)],
        "exp2" => generic![any(NARROW, &[T], Op::Exp2)],
        "log2" => generic![any(NARROW, &[T], Op::Log2)],
        "atan" => generic![any(NARROW, &[T], Op::Atan), any(NARROW, &[T, T], Op::Atan2)],
        "pow" => generic![any(NARROW, &[T, T], Op::Pow)],
        "sqrt" => generic![any(FLOAT, &[T], Op::Sqrt)],
        "inversesqrt" => generic![any(FLOAT, &[T], Op::InverseSqrt)],
        "floor" => generic![any(FLOAT, &[T], Op::Floor)],
        "trunc" => generic![any(FLOAT, &[T], Op::Trunc)],
        "round" => generic![any(FLOAT, &[T], Op::Round)],
        "roundEven" => generic![any(FLOAT, &[T], Op::RoundEven)],
        "ceil" => generic![any(FLOAT, &[T], Op::Ceil)],
        "fract" => generic![any(FLOAT, &[T], Op::Fract)],
        "isnan" => generic![any(FLOAT, &[T], Op::IsNan)],
        "isinf" => generic![any(FLOAT, &[T], Op::IsInfinite)],
        "length" => generic![any(FLOAT, &[T], Op::Length)],
        "normalize" => generic![any(FLOAT, &[T], Op::Normalize)],
        "abs" => generic![any(SIGNED, &[T], Op::Abs)],
        "sign" => generic![any(SIGNED, &[T], Op::Sign)],
        "mod" => generic![any(FLOAT, &[T, S], Op::Modulo)],
        "modf" => generic![composed(FLOAT, &[T, Out(None)], Modf)],
        "min" => generic![any(NUMBER, &[T, S], Op::Min)],
        "max" => generic![any(NUMBER, &[T, S], Op::Max)],
        "clamp" => generic![any(NUMBER, &[T, S, S], Op::Clamp)],
        "mix" => generic![composed(ALL, &[T, T, Shaped(Scalar::Bool)], Select), any(FLOAT, &[T, T, S], Op::Mix)],
        "step" => generic![any(FLOAT, &[S, T], Op::Step)],
        "smoothstep" => generic![any(FLOAT, &[S, S, T], Op::SmoothStep)],
        "distance" => generic![any(FLOAT, &[T, T], Op::Distance)],
        "dot" => generic![composed(FLOAT, &[T, T], Dot)],
        "cross" => generic![shaped(FLOAT, Size(3), &[T, T], Direct(Op::Cross))],
        "faceforward" => generic![any(FLOAT, &[T, T, T], Op::FaceForward)],
        "reflect" => generic![any(FLOAT, &[T, T], Op::Reflect)],
        "refract" => generic![any(FLOAT, &[T, T, Component], Op::Refract)],
        "matrixCompMult" => generic![shaped(FLOAT, Matrix, &[T, T], Direct(Op::Mul))],
        "outerProduct" => generic![shaped(FLOAT, Vector, &[T, AnyVector], Composed(OuterProduct))],
        "transpose" => generic![shaped(FLOAT, Matrix, &[T], Composed(Transpose))],
        "determinant" => generic![shaped(FLOAT, Square, &[T], Direct(Op::Determinant))],
        "inverse" => generic![shaped(FLOAT, Square, &[T], Direct(Op::Inverse))],
        "lessThan" => generic![shaped(NUMBER, Vector, &[T, T], Direct(Op::Less))],
        "lessThanEqual" => generic![shaped(NUMBER, Vector, &[T, T], Direct(Op::LessEqual))],
        "greaterThan" => generic![shaped(NUMBER, Vector, &[T, T], Direct(Op::Greater))],
        "greaterThanEqual" => generic![shaped(NUMBER, Vector, &[T, T], Direct(Op::GreaterEqual))],
        "equal" => generic![shaped(ALL, Vector, &[T, T], Direct(Op::Equal))],
        "notEqual" => generic![shaped(ALL, Vector, &[T, T], Direct(Op::NotEqual))],
        "any" => generic![shaped(BOOL, Vector, &[T], Direct(Op::Any))],
        "all" => generic![shaped(BOOL, Vector, &[T], Direct(Op::All))],
        "not" => generic![shaped(BOOL, Vector, &[T], Direct(Op::Not))],
        "dFdx" => generic![any(NARROW, &[T], Op::Ddx)],
        "dFdy" => generic![any(NARROW, &[T], Op::Ddy)],
        "fwidth" => generic![any(NARROW, &[T], Op::Fwidth)],
        "texture" => texture![],
        "textureProj" => texture![PROJECT],
        "textureLod" => texture![LOD],
        "textureOffset" => texture![OFFSET],
        "texelFetch" => texture![FETCH],
        "texelFetchOffset" => texture![FETCH OFFSET],
        "textureProjOffset" => texture![PROJECT OFFSET],
        "textureLodOffset" => texture![LOD OFFSET],
        "textureProjLod" => texture![PROJECT LOD],
        "textureProjLodOffset" => texture![PROJECT LOD OFFSET],
        "textureGrad" => texture![GRAD],
        "textureGradOffset" => texture![GRAD OFFSET],
        "textureProjGrad" => texture![PROJECT GRAD],
        "textureProjGradOffset" => texture![PROJECT GRAD OFFSET],
        "textureSize" => Form::Query(Query::Size),
    }
    Gate::since(330, 300), [] {
        "floatBitsToInt" => generic![bits(F32, Any, I32)],
        "floatBitsToUint" => generic![bits(F32, Any, U32)],
        "intBitsToFloat" => generic![bits(I32, Any, F32)],
        "uintBitsToFloat" => generic![bits(U32, Any, F32)],
    }
    Gate::since(400, 300), [] {
        "packUnorm2x16" => generic![fixed(&[VEC2], Op::PackUnorm2x16)],
        "unpackUnorm2x16" => generic![fixed(&[UINT], Op::UnpackUnorm2x16)],
        "packSnorm2x16" => generic![fixed(&[VEC2], Op::PackSnorm2x16)],
        "unpackSnorm2x16" => generic![fixed(&[UINT], Op::UnpackSnorm2x16)],
        "packHalf2x16" => generic![fixed(&[VEC2], Op::PackHalf2x16)],
        "unpackHalf2x16" => generic![fixed(&[UINT], Op::UnpackHalf2x16)],
    }
    Gate::since(400, 310), [] {
        "packUnorm4x8" => generic![fixed(&[VEC4], Op::PackUnorm4x8)],
        "unpackUnorm4x8" => generic![fixed(&[UINT], Op::UnpackUnorm4x8)],
        "packSnorm4x8" => generic![fixed(&[VEC4], Op::PackSnorm4x8)],
        "unpackSnorm4x8" => generic![fixed(&[UINT], Op::UnpackSnorm4x8)],
        "frexp" => generic![composed(FLOAT, &[T, Out(Some(I32))], Frexp)],
        "ldexp" => generic![any(FLOAT, &[T, Shaped(I32)], Op::Ldexp)],
        "uaddCarry" => generic![composed(only(U32), &[T, T, Out(None)], AddCarry)],
        "usubBorrow" => generic![composed(only(U32), &[T, T, Out(None)], SubtractBorrow)],
        "umulExtended" => generic![composed(only(U32), &[T, T, Out(None), Out(None)], MultiplyExtended)],
        "imulExtended" => generic![composed(only(I32), &[T, T, Out(None), Out(None)], MultiplyExtended)],
        "bitfieldExtract" => generic![any(INTEGER, &[T, Index, Index], Op::ExtractBits)],
        "bitfieldInsert" => generic![any(INTEGER, &[T, T, Index, Index], Op::InsertBits)],
        "bitfieldReverse" => generic![any(INTEGER, &[T], Op::ReverseBits)],
        "bitCount" => generic![shaped(INTEGER, Any, &[T], Counting(Op::CountOnes))],
        "findLSB" => generic![shaped(INTEGER, Any, &[T], Counting(Op::LowestBit))],
        "findMSB" => generic![shaped(INTEGER, Any, &[T], Counting(Op::HighestBit))],
        "textureGather" => texture![GATHER],
        "textureGatherOffset" => texture![GATHER OFFSET],
    }
    Gate::since(400, 320), [] {
        "fma" => generic![any(FLOAT, &[T, T, T], Op::Fma)],
        "textureGatherOffsets" => texture![GATHER OFFSETS],
    }
    Gate::since(400, 320), [Fragment] {
        "interpolateAtCentroid" => Form::Interpolate(Op::InterpolateAtCentroid),
        "interpolateAtSample" => Form::Interpolate(Op::InterpolateAtSample),
        "interpolateAtOffset" => Form::Interpolate(Op::InterpolateAtOffset),
    }
    Gate::since(400, Gate::NEVER), [] {
        "packDouble2x32" => generic![bits(U32, Size(2), F64)],
        "unpackDouble2x32" => generic![bits(F64, Size(1), U32)],
        "textureQueryLod" => Form::Query(Query::Lod),
        "textureQueryLOD" => Form::Query(Query::Lod),
        "textureQueryLevels" => Form::Query(Query::Levels),
        "textureSamples" => Form::Query(Query::Samples),
        "imageSamples" => Form::Image(Image::Samples),
        "dFdxFine" => generic![any(NARROW, &[T], Op::DdxFine)],
        "dFdyFine" => generic![any(NARROW, &[T], Op::DdyFine)],
        "fwidthFine" => generic![any(NARROW, &[T], Op::FwidthFine)],
        "dFdxCoarse" => generic![any(NARROW, &[T], Op::DdxCoarse)],
        "dFdyCoarse" => generic![any(NARROW, &[T], Op::DdyCoarse)],
        "fwidthCoarse" => generic![any(NARROW, &[T], Op::FwidthCoarse)],
    }
    Gate::since(420, 310), [] {
        "imageLoad" => Form::Image(Image::Load),
        "imageStore" => Form::Image(Image::Store),
        "imageSize" => Form::Image(Image::Size),
        "imageAtomicAdd" => Form::Image(Image::Atomic(Op::AtomicAdd)),
        "imageAtomicMin" => Form::Image(Image::Atomic(Op::AtomicMin)),
        "imageAtomicMax" => Form::Image(Image::Atomic(Op::AtomicMax)),
        "imageAtomicAnd" => Form::Image(Image::Atomic(Op::AtomicAnd)),
        "imageAtomicOr" => Form::Image(Image::Atomic(Op::AtomicOr)),
        "imageAtomicXor" => Form::Image(Image::Atomic(Op::AtomicXor)),
        "imageAtomicExchange" => Form::Image(Image::Atomic(Op::AtomicExchange)),
        "imageAtomicCompSwap" => Form::Image(Image::Atomic(Op::AtomicCompareExchange)),
        "atomicAdd" => Form::Atomic(Op::AtomicAdd),
        "atomicMin" => Form::Atomic(Op::AtomicMin),
        "atomicMax" => Form::Atomic(Op::AtomicMax),
        "atomicAnd" => Form::Atomic(Op::AtomicAnd),
        "atomicOr" => Form::Atomic(Op::AtomicOr),
        "atomicXor" => Form::Atomic(Op::AtomicXor),
        "atomicExchange" => Form::Atomic(Op::AtomicExchange),
        "atomicCompSwap" => Form::Atomic(Op::AtomicCompareExchange),
        "memoryBarrier" => Form::Barrier(Barrier::Memory(Scope::Device, ALL_MEMORY)),
        "memoryBarrierBuffer" => Form::Barrier(Barrier::Memory(Scope::Device, Semantics::UNIFORM_MEMORY)),
        "memoryBarrierImage" => Form::Barrier(Barrier::Memory(Scope::Device, Semantics::IMAGE_MEMORY)),
    }
    Gate::since(420, 310), [Compute Task Mesh] {
        "memoryBarrierShared" => Form::Barrier(Barrier::Memory(Scope::Device, Semantics::WORKGROUP_MEMORY)),
        "groupMemoryBarrier" => Form::Barrier(Barrier::Memory(Scope::Workgroup, ALL_MEMORY)),
    }
    Gate::OPEN, [TessControl Compute Task Mesh] {
        "barrier" => Form::Barrier(Barrier::Plain),
    }
    Gate::OPEN, [Geometry] {
        "EmitVertex" => generic![fixed(&[], Op::EmitVertex)],
        "EndPrimitive" => generic![fixed(&[], Op::EndPrimitive)],
        "EmitStreamVertex" => generic![fixed(&[Exact(Type::I32)], Op::EmitVertex)],
        "EndStreamPrimitive" => generic![fixed(&[Exact(Type::I32)], Op::EndPrimitive)],
    }
    Gate::OPEN, [Fragment] {
        "subpassLoad" => Form::Image(Image::SubpassLoad),
    }
    Gate::with(F::I64), [] {
        "doubleBitsToInt64" => generic![bits(F64, Any, I64)],
        "doubleBitsToUint64" => generic![bits(F64, Any, U64)],
        "int64BitsToDouble" => generic![bits(I64, Any, F64)],
        "uint64BitsToDouble" => generic![bits(U64, Any, F64)],
        "packInt2x32" => generic![bits(I32, Size(2), I64)],
        "packUint2x32" => generic![bits(U32, Size(2), U64)],
        "unpackInt2x32" => generic![bits(I64, Size(1), I32)],
        "unpackUint2x32" => generic![bits(U64, Size(1), U32)],
    }
    Gate::with(F::CONVERSIONS), [] {
        "float16BitsToInt16" => generic![bits(F16, Any, I16)],
        "float16BitsToUint16" => generic![bits(F16, Any, U16)],
        "halfBitsToInt16" => generic![bits(F16, Any, I16)],
        "halfBitsToUint16" => generic![bits(F16, Any, U16)],
        "int16BitsToFloat16" => generic![bits(I16, Any, F16)],
        "uint16BitsToFloat16" => generic![bits(U16, Any, F16)],
        "int16BitsToHalf" => generic![bits(I16, Any, F16)],
        "uint16BitsToHalf" => generic![bits(U16, Any, F16)],
        "packFloat2x16" => generic![bits(F16, Size(2), U32)],
        "unpackFloat2x16" => generic![bits(U32, Size(1), F16)],
        "packInt2x16" => generic![bits(I16, Size(2), I32)],
        "unpackInt2x16" => generic![bits(I32, Size(1), I16)],
        "packInt4x16" => generic![bits(I16, Size(4), I64)],
        "unpackInt4x16" => generic![bits(I64, Size(1), I16)],
        "packUint2x16" => generic![bits(U16, Size(2), U32)],
        "unpackUint2x16" => generic![bits(U32, Size(1), U16)],
        "packUint4x16" => generic![bits(U16, Size(4), U64)],
        "unpackUint4x16" => generic![bits(U64, Size(1), U16)],
        "pack16" => generic![bits(I8, Size(2), I16), bits(U8, Size(2), U16)],
        "pack32" =>
            generic![bits(I8, Size(4), I32), bits(U8, Size(4), U32), bits(I16, Size(2), I32), bits(U16, Size(2), U32)],
        "pack64" =>
            generic![bits(I16, Size(4), I64),
                bits(U16, Size(4), U64),
                bits(I32, Size(2), I64),
                bits(U32, Size(2), U64)],
        "unpack8" =>
            generic![bits(I16, Size(1), I8), bits(U16, Size(1), U8), bits(I32, Size(1), I8), bits(U32, Size(1), U8)],
        "unpack16" =>
            generic![bits(I32, Size(1), I16),
                bits(U32, Size(1), U16),
                bits(I64, Size(1), I16),
                bits(U64, Size(1), U16)],
        "unpack32" => generic![bits(I64, Size(1), I32), bits(U64, Size(1), U32)],
    }
    Gate::with(F::MEMORY_SCOPES), [] {
        "atomicLoad" => Form::Atomic(Op::AtomicLoad),
        "atomicStore" => Form::Atomic(Op::AtomicStore),
        "imageAtomicLoad" => Form::Image(Image::Atomic(Op::AtomicLoad)),
        "imageAtomicStore" => Form::Image(Image::Atomic(Op::AtomicStore)),
        "controlBarrier" => Form::Barrier(Barrier::Control),
    }
    Gate::with(F::SPLIT_BARRIER), [Compute Task Mesh] {
        "controlBarrierArrive" => Form::Barrier(Barrier::Split(Spv::ControlBarrierArriveINTEL, Semantics::RELEASE)),
        "controlBarrierWait" => Form::Barrier(Barrier::Split(Spv::ControlBarrierWaitINTEL, Semantics::ACQUIRE)),
    }
    Gate::with(F::SUBGROUP), [] {
        "subgroupBarrier" => Form::Barrier(Barrier::Subgroup),
        "subgroupElect" => generic![fixed(&[], Op::SubgroupElect)],
        "subgroupMemoryBarrier" => Form::Barrier(Barrier::Memory(Scope::Subgroup, ALL_MEMORY)),
        "subgroupMemoryBarrierBuffer" => Form::Barrier(Barrier::Memory(Scope::Subgroup, Semantics::UNIFORM_MEMORY)),
        "subgroupMemoryBarrierImage" => Form::Barrier(Barrier::Memory(Scope::Subgroup, Semantics::IMAGE_MEMORY)),
        "subgroupMemoryBarrierShared" => Form::Barrier(Barrier::Memory(Scope::Subgroup, Semantics::WORKGROUP_MEMORY)),
    }
    Gate::with(F::SUBGROUP_VOTE), [] {
        "subgroupAll" => generic![fixed(&[TRUTH], Op::SubgroupAll)],
        "subgroupAny" => generic![fixed(&[TRUTH], Op::SubgroupAny)],
        "subgroupAllEqual" => generic![any(ALL, &[T], Op::SubgroupAllEqual)],
    }
    Gate::since(460, Gate::NEVER), [] {
        "allInvocations" => generic![fixed(&[TRUTH], Op::SubgroupAll)],
        "anyInvocation" => generic![fixed(&[TRUTH], Op::SubgroupAny)],
        "allInvocationsEqual" => generic![shaped(BOOL, Size(1), &[T], Direct(Op::SubgroupAllEqual))],
    }
    Gate::with(F::GROUP_VOTE), [] {
        "allInvocationsARB" => generic![fixed(&[TRUTH], Op::SubgroupAll)],
        "anyInvocationARB" => generic![fixed(&[TRUTH], Op::SubgroupAny)],
        "allInvocationsEqualARB" => generic![shaped(BOOL, Size(1), &[T], Direct(Op::SubgroupAllEqual))],
    }
    Gate::with(F::SUBGROUP_BALLOT), [] {
        "subgroupBroadcast" => generic![any(ALL, &[T, UINT], Op::SubgroupBroadcast)],
        "subgroupBroadcastFirst" => generic![any(ALL, &[T], Op::SubgroupBroadcastFirst)],
        "subgroupBallot" => generic![fixed(&[TRUTH], Op::SubgroupBallot)],
        "subgroupInverseBallot" => generic![fixed(&[UVEC4], Op::SubgroupInverseBallot)],
        "subgroupBallotBitExtract" => generic![fixed(&[UVEC4, UINT], Op::SubgroupBallotBit)],
        "subgroupBallotFindLSB" => generic![fixed(&[UVEC4], Op::SubgroupBallotLowest)],
        "subgroupBallotFindMSB" => generic![fixed(&[UVEC4], Op::SubgroupBallotHighest)],
        "subgroupBallotBitCount" => generic![scan(Scalars::NONE, &[UVEC4], Op::SubgroupBallotCount, Scan::Reduce)],
        "subgroupBallotInclusiveBitCount" =>
            generic![scan(Scalars::NONE, &[UVEC4], Op::SubgroupBallotCount, Scan::Inclusive)],
        "subgroupBallotExclusiveBitCount" =>
            generic![scan(Scalars::NONE, &[UVEC4], Op::SubgroupBallotCount, Scan::Exclusive)],
    }
    Gate::with(F::BALLOT), [] {
        "ballotARB" => generic![composed(Scalars::NONE, &[TRUTH], NarrowBallot)],
        "readInvocationARB" => generic![any(NUMBER, &[T, UINT], Op::SubgroupBroadcast)],
        "readFirstInvocationARB" => generic![any(NUMBER, &[T], Op::SubgroupBroadcastFirst)],
    }
    Gate::with(F::SUBGROUP_SHUFFLE), [] {
        "subgroupShuffle" => generic![any(ALL, &[T, UINT], Op::SubgroupShuffle)],
        "subgroupShuffleXor" => generic![any(ALL, &[T, UINT], Op::SubgroupShuffleXor)],
    }
    Gate::with(F::SUBGROUP_RELATIVE), [] {
        "subgroupShuffleUp" => generic![any(ALL, &[T, UINT], Op::SubgroupShuffleUp)],
        "subgroupShuffleDown" => generic![any(ALL, &[T, UINT], Op::SubgroupShuffleDown)],
    }
    Gate::with(F::SUBGROUP_ARITHMETIC), [] {
        "subgroupAdd" => generic![scan(NUMBER, &[T], Op::SubgroupAdd, Scan::Reduce)],
        "subgroupMul" => generic![scan(NUMBER, &[T], Op::SubgroupMul, Scan::Reduce)],
        "subgroupMin" => generic![scan(NUMBER, &[T], Op::SubgroupMin, Scan::Reduce)],
        "subgroupMax" => generic![scan(NUMBER, &[T], Op::SubgroupMax, Scan::Reduce)],
        "subgroupAnd" => generic![scan(BITS, &[T], Op::SubgroupAnd, Scan::Reduce)],
        "subgroupOr" => generic![scan(BITS, &[T], Op::SubgroupOr, Scan::Reduce)],
        "subgroupXor" => generic![scan(BITS, &[T], Op::SubgroupXor, Scan::Reduce)],
        "subgroupInclusiveAdd" => generic![scan(NUMBER, &[T], Op::SubgroupAdd, Scan::Inclusive)],
        "subgroupInclusiveMul" => generic![scan(NUMBER, &[T], Op::SubgroupMul, Scan::Inclusive)],
        "subgroupInclusiveMin" => generic![scan(NUMBER, &[T], Op::SubgroupMin, Scan::Inclusive)],
        "subgroupInclusiveMax" => generic![scan(NUMBER, &[T], Op::SubgroupMax, Scan::Inclusive)],
        "subgroupInclusiveAnd" => generic![scan(BITS, &[T], Op::SubgroupAnd, Scan::Inclusive)],
        "subgroupInclusiveOr" => generic![scan(BITS, &[T], Op::SubgroupOr, Scan::Inclusive)],
        "subgroupInclusiveXor" => generic![scan(BITS, &[T], Op::SubgroupXor, Scan::Inclusive)],
        "subgroupExclusiveAdd" => generic![scan(NUMBER, &[T], Op::SubgroupAdd, Scan::Exclusive)],
        "subgroupExclusiveMul" => generic![scan(NUMBER, &[T], Op::SubgroupMul, Scan::Exclusive)],
        "subgroupExclusiveMin" => generic![scan(NUMBER, &[T], Op::SubgroupMin, Scan::Exclusive)],
        "subgroupExclusiveMax" => generic![scan(NUMBER, &[T], Op::SubgroupMax, Scan::Exclusive)],
        "subgroupExclusiveAnd" => generic![scan(BITS, &[T], Op::SubgroupAnd, Scan::Exclusive)],
        "subgroupExclusiveOr" => generic![scan(BITS, &[T], Op::SubgroupOr, Scan::Exclusive)],
        "subgroupExclusiveXor" => generic![scan(BITS, &[T], Op::SubgroupXor, Scan::Exclusive)],
    }
    Gate::with(F::SUBGROUP_CLUSTERED), [] {
        "subgroupClusteredAdd" => generic![scan(NUMBER, &[T, UINT], Op::SubgroupAdd, Scan::Clustered)],
        "subgroupClusteredMul" => generic![scan(NUMBER, &[T, UINT], Op::SubgroupMul, Scan::Clustered)],
        "subgroupClusteredMin" => generic![scan(NUMBER, &[T, UINT], Op::SubgroupMin, Scan::Clustered)],
        "subgroupClusteredMax" => generic![scan(NUMBER, &[T, UINT], Op::SubgroupMax, Scan::Clustered)],
        "subgroupClusteredAnd" => generic![scan(BITS, &[T, UINT], Op::SubgroupAnd, Scan::Clustered)],
        "subgroupClusteredOr" => generic![scan(BITS, &[T, UINT], Op::SubgroupOr, Scan::Clustered)],
        "subgroupClusteredXor" => generic![scan(BITS, &[T, UINT], Op::SubgroupXor, Scan::Clustered)],
    }
    Gate::with(F::SUBGROUP_QUAD), [] {
        "subgroupQuadBroadcast" => generic![any(ALL, &[T, UINT], Op::QuadBroadcast)],
        "subgroupQuadSwapHorizontal" => generic![swap(QuadDirection::Horizontal)],
        "subgroupQuadSwapVertical" => generic![swap(QuadDirection::Vertical)],
        "subgroupQuadSwapDiagonal" => generic![swap(QuadDirection::Diagonal)],
    }
    Gate::with(F::SUBGROUP_ROTATE), [] {
        "subgroupRotate" => generic![composed(ALL, &[T, UINT], Rotate)],
        "subgroupClusteredRotate" => generic![composed(ALL, &[T, UINT, UINT], Rotate)],
    }
    Gate::with(F::QUAD_CONTROL), [] {
        "subgroupQuadAll" => raw(Spv::GroupNonUniformQuadAllKHR, &[Value(Type::BOOL)], Type::BOOL),
        "subgroupQuadAny" => raw(Spv::GroupNonUniformQuadAnyKHR, &[Value(Type::BOOL)], Type::BOOL),
    }
    Gate::with(F::CLOCK), [] {
        "clockARB" => generic![composed(Scalars::NONE, &[], Clock(Scope::Subgroup, Type::of(U64)))],
        "clock2x32ARB" => generic![composed(Scalars::NONE, &[], Clock(Scope::Subgroup, Type::vector(U32, 2)))],
    }
    Gate::with(F::REALTIME_CLOCK), [] {
        "clockRealtimeEXT" => generic![composed(Scalars::NONE, &[], Clock(Scope::Device, Type::of(U64)))],
        "clockRealtime2x32EXT" => generic![composed(Scalars::NONE, &[], Clock(Scope::Device, Type::vector(U32, 2)))],
    }
    Gate::with(F::SPARSE), [] {
        "sparseTextureARB" => texture![SPARSE],
        "sparseTextureLodARB" => texture![SPARSE LOD],
        "sparseTextureOffsetARB" => texture![SPARSE OFFSET],
        "sparseTexelFetchARB" => texture![SPARSE FETCH],
        "sparseTexelFetchOffsetARB" => texture![SPARSE FETCH OFFSET],
        "sparseTextureLodOffsetARB" => texture![SPARSE LOD OFFSET],
        "sparseTextureGradARB" => texture![SPARSE GRAD],
        "sparseTextureGradOffsetARB" => texture![SPARSE GRAD OFFSET],
        "sparseTextureGatherARB" => texture![SPARSE GATHER],
        "sparseTextureGatherOffsetARB" => texture![SPARSE GATHER OFFSET],
        "sparseTextureGatherOffsetsARB" => texture![SPARSE GATHER OFFSETS],
        "sparseImageLoadARB" => Form::Image(Image::SparseLoad),
        "sparseTexelsResidentARB" => raw(Spv::ImageSparseTexelsResident, &[Value(Type::I32)], Type::BOOL),
    }
    Gate::with(F::LOD_CLAMP), [] {
        "textureClampARB" => texture![CLAMP],
        "textureOffsetClampARB" => texture![CLAMP OFFSET],
        "textureGradClampARB" => texture![GRAD CLAMP],
        "textureGradOffsetClampARB" => texture![GRAD CLAMP OFFSET],
        "sparseTextureClampARB" => texture![SPARSE CLAMP],
        "sparseTextureOffsetClampARB" => texture![SPARSE CLAMP OFFSET],
        "sparseTextureGradClampARB" => texture![SPARSE GRAD CLAMP],
        "sparseTextureGradOffsetClampARB" => texture![SPARSE GRAD CLAMP OFFSET],
    }
    Gate::with(F::INTERLOCK), [Fragment] {
        "beginInvocationInterlockARB" => raw(Spv::BeginInvocationInterlockEXT, &[], Type::VOID),
        "endInvocationInterlockARB" => raw(Spv::EndInvocationInterlockEXT, &[], Type::VOID),
    }
    Gate::with(F::TILE_IMAGE), [Fragment] {
        "colorAttachmentReadEXT" => Form::Attachment(Spv::ColorAttachmentReadEXT),
        "depthAttachmentReadEXT" => Form::Attachment(Spv::DepthAttachmentReadEXT),
        "stencilAttachmentReadEXT" => Form::Attachment(Spv::StencilAttachmentReadEXT),
    }
    Gate::with(F::DEMOTE), [Fragment] {
        "helperInvocationEXT" => generic![fixed(&[], Op::IsHelper)],
    }
    Gate::with(F::PRINTF), [] {
        "debugPrintfEXT" => Form::Print,
    }
    Gate::with(F::EXPECT), [] {
        "assumeEXT" => raw(Spv::AssumeTrueKHR, &[Value(Type::BOOL)], Type::VOID),
        "expectEXT" => generic![shaped(BITS, Any, &[T, T], Raw(Spv::ExpectKHR))],
    }
    Gate::with(F::INTEGER_DOT), [] {
        "dotEXT" => Form::IntegerDot { is_packed: false, accumulates: false },
        "dotAccSatEXT" => Form::IntegerDot { is_packed: false, accumulates: true },
        "dotPacked4x8EXT" => Form::IntegerDot { is_packed: true, accumulates: false },
        "dotPacked4x8AccSatEXT" => Form::IntegerDot { is_packed: true, accumulates: true },
    }
    Gate::with(F::COOPERATIVE), [] {
        "coopMatLoad" => Form::CooperativeLoad,
        "coopMatStore" => Form::CooperativeStore,
        "coopMatMulAdd" => Form::CooperativeProduct,
    }
    Gate::with(F::MESH), [Task] {
        "EmitMeshTasksEXT" => raw(Spv::EmitMeshTasksEXT, &[WORD, WORD, WORD], Type::VOID),
    }
    Gate::with(F::MESH), [Mesh] {
        "SetMeshOutputsEXT" => raw(Spv::SetMeshOutputsEXT, &[WORD, WORD], Type::VOID),
    }
    Gate::with(F::RAY_TRACING), [RayGeneration ClosestHit Miss] {
        "traceRayEXT" =>
            raw(Spv::TraceRayKHR, &[Scene, WORD, WORD, WORD, WORD, WORD, POINT, REAL, POINT, REAL, PAYLOAD], Type::VOID),
    }
    Gate::with(F::RAY_TRACING), [RayGeneration ClosestHit Miss Callable] {
        "executeCallableEXT" => raw(Spv::ExecuteCallableKHR, &[WORD, CALLABLE_DATA], Type::VOID),
    }
    Gate::with(F::RAY_TRACING), [Intersection] {
        "reportIntersectionEXT" => raw(Spv::ReportIntersectionKHR, &[REAL, WORD], Type::BOOL),
    }
    Gate::with(F::RAY_QUERY), [] {
        "rayQueryInitializeEXT" =>
            raw(Spv::RayQueryInitializeKHR, &[RayQuery, Scene, WORD, WORD, POINT, REAL, POINT, REAL], Type::VOID),
        "rayQueryProceedEXT" => raw(Spv::RayQueryProceedKHR, &[RayQuery], Type::BOOL),
        "rayQueryTerminateEXT" => raw(Spv::RayQueryTerminateKHR, &[RayQuery], Type::VOID),
        "rayQueryGenerateIntersectionEXT" => raw(Spv::RayQueryGenerateIntersectionKHR, &[RayQuery, REAL], Type::VOID),
        "rayQueryConfirmIntersectionEXT" => raw(Spv::RayQueryConfirmIntersectionKHR, &[RayQuery], Type::VOID),
        "rayQueryGetRayTMinEXT" => raw(Spv::RayQueryGetRayTMinKHR, &[RayQuery], Type::F32),
        "rayQueryGetRayFlagsEXT" => raw(Spv::RayQueryGetRayFlagsKHR, &[RayQuery], Type::U32),
        "rayQueryGetWorldRayOriginEXT" => raw(Spv::RayQueryGetWorldRayOriginKHR, &[RayQuery], VECTOR),
        "rayQueryGetWorldRayDirectionEXT" => raw(Spv::RayQueryGetWorldRayDirectionKHR, &[RayQuery], VECTOR),
        "rayQueryGetIntersectionCandidateAABBOpaqueEXT" =>
            raw(Spv::RayQueryGetIntersectionCandidateAABBOpaqueKHR, &[RayQuery], Type::BOOL),
        "rayQueryGetIntersectionTypeEXT" => raw(Spv::RayQueryGetIntersectionTypeKHR, &[RayQuery, Committed], Type::U32),
        "rayQueryGetIntersectionTEXT" => raw(Spv::RayQueryGetIntersectionTKHR, &[RayQuery, Committed], Type::F32),
        "rayQueryGetIntersectionInstanceCustomIndexEXT" =>
            raw(Spv::RayQueryGetIntersectionInstanceCustomIndexKHR, &[RayQuery, Committed], Type::I32),
        "rayQueryGetIntersectionInstanceIdEXT" =>
            raw(Spv::RayQueryGetIntersectionInstanceIdKHR, &[RayQuery, Committed], Type::I32),
        "rayQueryGetIntersectionInstanceShaderBindingTableRecordOffsetEXT" =>
            raw(Spv::RayQueryGetIntersectionInstanceShaderBindingTableRecordOffsetKHR, &[RayQuery, Committed], Type::U32),
        "rayQueryGetIntersectionGeometryIndexEXT" =>
            raw(Spv::RayQueryGetIntersectionGeometryIndexKHR, &[RayQuery, Committed], Type::I32),
        "rayQueryGetIntersectionPrimitiveIndexEXT" =>
            raw(Spv::RayQueryGetIntersectionPrimitiveIndexKHR, &[RayQuery, Committed], Type::I32),
        "rayQueryGetIntersectionBarycentricsEXT" =>
            raw(Spv::RayQueryGetIntersectionBarycentricsKHR, &[RayQuery, Committed], Type::vector(F32, 2)),
        "rayQueryGetIntersectionFrontFaceEXT" =>
            raw(Spv::RayQueryGetIntersectionFrontFaceKHR, &[RayQuery, Committed], Type::BOOL),
        "rayQueryGetIntersectionObjectRayDirectionEXT" =>
            raw(Spv::RayQueryGetIntersectionObjectRayDirectionKHR, &[RayQuery, Committed], VECTOR),
        "rayQueryGetIntersectionObjectRayOriginEXT" =>
            raw(Spv::RayQueryGetIntersectionObjectRayOriginKHR, &[RayQuery, Committed], VECTOR),
        "rayQueryGetIntersectionObjectToWorldEXT" =>
            raw(Spv::RayQueryGetIntersectionObjectToWorldKHR, &[RayQuery, Committed], TRANSFORM),
        "rayQueryGetIntersectionWorldToObjectEXT" =>
            raw(Spv::RayQueryGetIntersectionWorldToObjectKHR, &[RayQuery, Committed], TRANSFORM),
    }
    Gate::with(F::RAY_POSITIONS), [] {
        "rayQueryGetIntersectionTriangleVertexPositionsEXT" =>
            raw(Spv::RayQueryGetIntersectionTriangleVertexPositionsKHR, &[RayQuery, Committed, Positions], Type::VOID),
    }
}

const ALL: Scalars = Scalars::ALL;
const BITS: Scalars = Scalars::BITS;
const BOOL: Scalars = Scalars::BOOL;
const FLOAT: Scalars = Scalars::FLOAT;
const INTEGER: Scalars = Scalars::INTEGER;
const NARROW: Scalars = Scalars::NARROW;
const NUMBER: Scalars = Scalars::NUMBER;
const SIGNED: Scalars = Scalars::SIGNED;

const TRUTH: Parameter = Exact(Type::BOOL);
const UINT: Parameter = Exact(Type::U32);
const UVEC4: Parameter = Exact(Type::vector(U32, 4));
const VEC2: Parameter = Exact(Type::vector(F32, 2));
const VEC4: Parameter = Exact(Type::vector(F32, 4));

const VECTOR: Type = Type::vector(F32, 3);
const TRANSFORM: Type = Type::matrix(F32, 4, 3);
const WORD: trace::Parameter = Value(Type::U32);
const REAL: trace::Parameter = Value(Type::F32);
const POINT: trace::Parameter = Value(VECTOR);
const PAYLOAD: trace::Parameter = Payload(StorageClass::RayPayloadKHR);
const CALLABLE_DATA: trace::Parameter = Payload(StorageClass::CallableDataKHR);

type Parameters = &'static [Parameter];

const fn only(scalar: Scalar) -> Scalars {
    Scalars::of(&[scalar])
}

const fn shaped(scalars: Scalars, shape: Shape, parameters: Parameters, lowering: Lowering) -> Overload {
    Overload { scalars, shape, parameters, lowering }
}

const fn any(scalars: Scalars, parameters: Parameters, op: Op) -> Overload {
    shaped(scalars, Any, parameters, Direct(op))
}

const fn fixed(parameters: Parameters, op: Op) -> Overload {
    any(Scalars::NONE, parameters, op)
}

const fn composed(scalars: Scalars, parameters: Parameters, steps: Steps) -> Overload {
    shaped(scalars, Any, parameters, Composed(steps))
}

const fn bits(from: Scalar, shape: Shape, to: Scalar) -> Overload {
    shaped(only(from), shape, &[T], Reinterpret(to))
}

const fn scan(scalars: Scalars, parameters: Parameters, op: Op, scan: Scan) -> Overload {
    shaped(scalars, Any, parameters, WithLiteral(op, scan.to_operand()))
}

const fn swap(direction: QuadDirection) -> Overload {
    shaped(ALL, Any, &[T], WithLiteral(Op::QuadSwap, direction.to_operand()))
}

const fn raw(opcode: Spv, parameters: &'static [trace::Parameter], result: Type) -> Form {
    Form::Trace(trace::Function { opcode, parameters, result })
}
