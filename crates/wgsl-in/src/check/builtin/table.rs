//! Every built-in function.

use polyshade_ir::{MemorySemantics, Op, QuadDirection, Scalar, Scan, Type};

use super::math::Lowering;
use super::overload::Parameter::{self, *};
use super::overload::{Overload, Scalars, Shape};
use super::ray_query::Function as Ray;
use super::texture::Function as Texture;
use super::{Builtin, Form, Group};

macro_rules! builtins {
    ($($group:ident { $($name:literal => $form:expr,)* })*) => {
        pub const NAMES: &[&str] = &[$($($name,)*)*];

        pub fn find(name: &str) -> Option<&'static Builtin> {
            Some(match name {
                $($($name => &const { Builtin { name: $name, form: $form, group: Group::$group } },)*)*
                _ => return None,
            })
        }
    };
}

builtins! {
    Plain {
        "abs" => lowered(Scalars::NUMBER, Shape::Any, &[T], Lowering::Abs),
        "acos" => float(&[T], Op::Acos),
        "acosh" => float(&[T], Op::Acosh),
        "all" => lowered(Scalars::BOOL, Shape::Any, &[T], Lowering::OfVector(Op::All)),
        "any" => lowered(Scalars::BOOL, Shape::Any, &[T], Lowering::OfVector(Op::Any)),
        "arrayLength" => Form::ArrayLength,
        "asin" => float(&[T], Op::Asin),
        "asinh" => float(&[T], Op::Asinh),
        "atan" => float(&[T], Op::Atan),
        "atan2" => float(&[T, T], Op::Atan2),
        "atanh" => float(&[T], Op::Atanh),
        "bitcast" => Form::Bitcast,
        "bufferArrayView" => Form::BufferView(true),
        "bufferLength" => Form::BufferLength,
        "bufferView" => Form::BufferView(false),
        "ceil" => float(&[T], Op::Ceil),
        "clamp" => math(Scalars::NUMBER, Shape::Any, &[T, T, T], Op::ClampTotal),
        "cos" => float(&[T], Op::Cos),
        "cosh" => float(&[T], Op::Cosh),
        "countLeadingZeros" => bits(&[T], Op::LeadingZeros),
        "countOneBits" => bits(&[T], Op::CountOnes),
        "countTrailingZeros" => bits(&[T], Op::TrailingZeros),
        "cross" => math(Scalars::FLOAT, Shape::Vector3, &[T, T], Op::Cross),
        "degrees" => float(&[T], Op::Degrees),
        "determinant" => math(Scalars::FLOAT, Shape::Square, &[T], Op::Determinant),
        "distance" => float(&[T, T], Op::Distance),
        "dot" => math(Scalars::NUMBER, Shape::Vector, &[T, T], Op::Dot),
        "dot4I8Packed" => fixed(&[U32, U32], Op::DotI4x8),
        "dot4U8Packed" => fixed(&[U32, U32], Op::DotU4x8),
        "exp" => float(&[T], Op::Exp),
        "exp2" => float(&[T], Op::Exp2),
        "extractBits" => bits(&[T, U32, U32], Op::ExtractBitsClamped),
        "faceForward" => math(Scalars::FLOAT, Shape::Vector, &[T, T, T], Op::FaceForward),
        "firstLeadingBit" => bits(&[T], Op::HighestBit),
        "firstTrailingBit" => bits(&[T], Op::LowestBit),
        "floor" => float(&[T], Op::Floor),
        "fma" => float(&[T, T, T], Op::Fma),
        "fract" => float(&[T], Op::Fract),
        "frexp" => lowered(Scalars::FLOAT, Shape::Any, &[T], Lowering::Frexp),
        "insertBits" => bits(&[T, T, U32, U32], Op::InsertBitsClamped),
        "inverseSqrt" => float(&[T], Op::InverseSqrt),
        "ldexp" => float(&[T, Exponent], Op::Ldexp),
        "length" => float(&[T], Op::Length),
        "log" => float(&[T], Op::Log),
        "log2" => float(&[T], Op::Log2),
        "max" => math(Scalars::NUMBER, Shape::Any, &[T, T], Op::Max),
        "min" => math(Scalars::NUMBER, Shape::Any, &[T, T], Op::Min),
        "mix" => float(&[T, T, Factor], Op::Mix),
        "modf" => lowered(Scalars::FLOAT, Shape::Any, &[T], Lowering::Modf),
        "normalize" => math(Scalars::FLOAT, Shape::Vector, &[T], Op::Normalize),
        "pack2x16float" => fixed(&[VEC2F], Op::PackHalf2x16),
        "pack2x16snorm" => fixed(&[VEC2F], Op::PackSnorm2x16),
        "pack2x16unorm" => fixed(&[VEC2F], Op::PackUnorm2x16),
        "pack4x8snorm" => fixed(&[VEC4F], Op::PackSnorm4x8),
        "pack4x8unorm" => fixed(&[VEC4F], Op::PackUnorm4x8),
        "pack4xI8" => fixed(&[VEC4I], Op::PackI4x8),
        "pack4xI8Clamp" => lowered(Scalars::NONE, Shape::Any, &[VEC4I], Lowering::PackClamped(Op::PackI4x8, Scalar::I8)),
        "pack4xU8" => fixed(&[VEC4U], Op::PackU4x8),
        "pack4xU8Clamp" => lowered(Scalars::NONE, Shape::Any, &[VEC4U], Lowering::PackClamped(Op::PackU4x8, Scalar::U8)),
        "pow" => float(&[T, T], Op::Pow),
        "quantizeToF16" => math(Scalars::F32, Shape::Any, &[T], Op::QuantizeToF16),
        "radians" => float(&[T], Op::Radians),
        "reflect" => math(Scalars::FLOAT, Shape::Vector, &[T, T], Op::Reflect),
        "refract" => math(Scalars::FLOAT, Shape::Vector, &[T, T, Component], Op::Refract),
        "reverseBits" => bits(&[T], Op::ReverseBits),
        "round" => float(&[T], Op::RoundEven),
        "saturate" => float(&[T], Op::Saturate),
        "select" => lowered(Scalars::ALL, Shape::Any, &[T, T, Condition], Lowering::Select),
        "sign" => math(Scalars::SIGNED, Shape::Any, &[T], Op::Sign),
        "sin" => float(&[T], Op::Sin),
        "sinh" => float(&[T], Op::Sinh),
        "smoothstep" => float(&[T, T, T], Op::SmoothStepTotal),
        "sqrt" => float(&[T], Op::Sqrt),
        "step" => float(&[T, T], Op::Step),
        "tan" => float(&[T], Op::Tan),
        "tanh" => float(&[T], Op::Tanh),
        "transpose" => lowered(Scalars::FLOAT, Shape::Matrix, &[T], Lowering::Transpose),
        "trunc" => float(&[T], Op::Trunc),
        "unpack2x16float" => fixed(&[U32], Op::UnpackHalf2x16),
        "unpack2x16snorm" => fixed(&[U32], Op::UnpackSnorm2x16),
        "unpack2x16unorm" => fixed(&[U32], Op::UnpackUnorm2x16),
        "unpack4x8snorm" => fixed(&[U32], Op::UnpackSnorm4x8),
        "unpack4x8unorm" => fixed(&[U32], Op::UnpackUnorm4x8),
        "unpack4xI8" => fixed(&[U32], Op::UnpackI4x8),
        "unpack4xU8" => fixed(&[U32], Op::UnpackU4x8),

        "textureDimensions" => Form::Texture(Texture::Dimensions),
        "textureGather" => Form::Texture(Texture::Gather),
        "textureGatherCompare" => Form::Texture(Texture::GatherCompare),
        "textureLoad" => Form::Texture(Texture::Load),
        "textureNumLayers" => Form::Texture(Texture::Layers),
        "textureNumLevels" => Form::Texture(Texture::Levels),
        "textureNumSamples" => Form::Texture(Texture::Samples),
        "textureSampleBaseClampToEdge" => Form::Texture(Texture::SampleClampedToEdge),
        "textureSampleCompareLevel" => Form::Texture(Texture::SampleCompareLevel),
        "textureSampleGrad" => Form::Texture(Texture::SampleGrad),
        "textureSampleLevel" => Form::Texture(Texture::SampleLevel),
        "textureStore" => Form::Texture(Texture::Store),

        "rayQueryConfirmIntersection" => Form::RayQuery(Ray::Confirm),
        "rayQueryGenerateIntersection" => Form::RayQuery(Ray::Generate),
        "rayQueryGetCandidateIntersection" => Form::RayQuery(Ray::Candidate),
        "rayQueryGetCommittedIntersection" => Form::RayQuery(Ray::Committed),
        "rayQueryInitialize" => Form::RayQuery(Ray::Initialize),
        "rayQueryProceed" => Form::RayQuery(Ray::Proceed),
        "rayQueryTerminate" => Form::RayQuery(Ray::Terminate),
    }
    Derivative {
        "dpdx" => derivative(Op::Ddx),
        "dpdxCoarse" => derivative(Op::DdxCoarse),
        "dpdxFine" => derivative(Op::DdxFine),
        "dpdy" => derivative(Op::Ddy),
        "dpdyCoarse" => derivative(Op::DdyCoarse),
        "dpdyFine" => derivative(Op::DdyFine),
        "fwidth" => derivative(Op::Fwidth),
        "fwidthCoarse" => derivative(Op::FwidthCoarse),
        "fwidthFine" => derivative(Op::FwidthFine),
        "textureSample" => Form::Texture(Texture::Sample),
        "textureSampleBias" => Form::Texture(Texture::SampleBias),
        "textureSampleCompare" => Form::Texture(Texture::SampleCompare),
    }
    Atomic {
        "atomicAdd" => Form::Atomic(Op::AtomicAdd),
        "atomicAnd" => Form::Atomic(Op::AtomicAnd),
        "atomicCompareExchangeWeak" => Form::Atomic(Op::AtomicCompareExchange),
        "atomicExchange" => Form::Atomic(Op::AtomicExchange),
        "atomicLoad" => Form::Atomic(Op::AtomicLoad),
        "atomicMax" => Form::Atomic(Op::AtomicMax),
        "atomicMin" => Form::Atomic(Op::AtomicMin),
        "atomicOr" => Form::Atomic(Op::AtomicOr),
        "atomicStore" => Form::Atomic(Op::AtomicStore),
        "atomicSub" => Form::Atomic(Op::AtomicSub),
        "atomicXor" => Form::Atomic(Op::AtomicXor),
    }
    Synchronization {
        "storageBarrier" => Form::Barrier(MemorySemantics::UNIFORM_MEMORY),
        "textureBarrier" => Form::Barrier(MemorySemantics::IMAGE_MEMORY),
        "workgroupBarrier" => Form::Barrier(MemorySemantics::WORKGROUP_MEMORY),
        "workgroupUniformLoad" => Form::UniformLoad,
    }
    Subgroup {
        "quadBroadcast" => exchange(&[T, ConstantInvocation(4)], Op::QuadBroadcast),
        "quadSwapDiagonal" => swap(QuadDirection::Diagonal),
        "quadSwapX" => swap(QuadDirection::Horizontal),
        "quadSwapY" => swap(QuadDirection::Vertical),
        "subgroupAdd" => scan(Scalars::CONCRETE_NUMBER, Op::SubgroupAdd, Scan::Reduce),
        "subgroupAll" => fixed(&[BOOL], Op::SubgroupAll),
        "subgroupAnd" => scan(Scalars::CONCRETE_INTEGER, Op::SubgroupAnd, Scan::Reduce),
        "subgroupAny" => fixed(&[BOOL], Op::SubgroupAny),
        "subgroupBallot" => fixed(&[BOOL], Op::SubgroupBallot),
        "subgroupBroadcast" => exchange(&[T, ConstantInvocation(128)], Op::SubgroupBroadcast),
        "subgroupBroadcastFirst" => exchange(&[T], Op::SubgroupBroadcastFirst),
        "subgroupElect" => fixed(&[], Op::SubgroupElect),
        "subgroupExclusiveAdd" => scan(Scalars::CONCRETE_NUMBER, Op::SubgroupAdd, Scan::Exclusive),
        "subgroupExclusiveMul" => scan(Scalars::CONCRETE_NUMBER, Op::SubgroupMul, Scan::Exclusive),
        "subgroupInclusiveAdd" => scan(Scalars::CONCRETE_NUMBER, Op::SubgroupAdd, Scan::Inclusive),
        "subgroupInclusiveMul" => scan(Scalars::CONCRETE_NUMBER, Op::SubgroupMul, Scan::Inclusive),
        "subgroupMax" => scan(Scalars::CONCRETE_NUMBER, Op::SubgroupMax, Scan::Reduce),
        "subgroupMin" => scan(Scalars::CONCRETE_NUMBER, Op::SubgroupMin, Scan::Reduce),
        "subgroupMul" => scan(Scalars::CONCRETE_NUMBER, Op::SubgroupMul, Scan::Reduce),
        "subgroupOr" => scan(Scalars::CONCRETE_INTEGER, Op::SubgroupOr, Scan::Reduce),
        "subgroupShuffle" => exchange(&[T, Invocation], Op::SubgroupShuffle),
        "subgroupShuffleDown" => exchange(&[T, Distance], Op::SubgroupShuffleDown),
        "subgroupShuffleUp" => exchange(&[T, Distance], Op::SubgroupShuffleUp),
        "subgroupShuffleXor" => exchange(&[T, Distance], Op::SubgroupShuffleXor),
        "subgroupXor" => scan(Scalars::CONCRETE_INTEGER, Op::SubgroupXor, Scan::Reduce),
    }
}

const BOOL: Parameter = Exact(Type::BOOL);
const U32: Parameter = Exact(Type::U32);
const VEC2F: Parameter = Exact(Type::vector(Scalar::F32, 2));
const VEC4F: Parameter = Exact(Type::vector(Scalar::F32, 4));
const VEC4I: Parameter = Exact(Type::vector(Scalar::I32, 4));
const VEC4U: Parameter = Exact(Type::vector(Scalar::U32, 4));

type Parameters = &'static [Parameter];

const fn lowered(scalars: Scalars, shape: Shape, parameters: Parameters, lowering: Lowering) -> Form {
    Form::Math(Overload { scalars, shape, parameters }, lowering)
}

const fn math(scalars: Scalars, shape: Shape, parameters: Parameters, op: Op) -> Form {
    lowered(scalars, shape, parameters, Lowering::Direct(op))
}

const fn float(parameters: Parameters, op: Op) -> Form {
    math(Scalars::FLOAT, Shape::Any, parameters, op)
}

const fn bits(parameters: Parameters, op: Op) -> Form {
    math(Scalars::CONCRETE_INTEGER, Shape::Any, parameters, op)
}

const fn fixed(parameters: Parameters, op: Op) -> Form {
    math(Scalars::NONE, Shape::Any, parameters, op)
}

const fn derivative(op: Op) -> Form {
    math(Scalars::F32, Shape::Any, &[T], op)
}

const fn exchange(parameters: Parameters, op: Op) -> Form {
    math(Scalars::CONCRETE_NUMBER, Shape::Any, parameters, op)
}

const fn scan(scalars: Scalars, op: Op, scan: Scan) -> Form {
    lowered(scalars, Shape::Any, &[T], Lowering::WithLiteral(op, scan.to_operand()))
}

const fn swap(direction: QuadDirection) -> Form {
    lowered(Scalars::CONCRETE_NUMBER, Shape::Any, &[T], Lowering::WithLiteral(Op::QuadSwap, direction.to_operand()))
}
