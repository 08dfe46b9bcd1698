//! What SPIR-V calls the operations, stages and qualifiers of the IR. The reader and the writer share these tables.

use polyshade_ir::{Op, Qualifiers, Scalar, Stage};
use spirv::{Decoration, ExecutionModel, GlslStd450Op as Glsl, Op as Spv};

/// An instruction that takes an operation's operands as they are.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Spelling {
    None,
    /// An opcode.
    Core(u16),
    /// A number in `GLSL.std.450`.
    Extended(u16),
}

macro_rules! spelling {
    (_) => {
        Spelling::None
    };
    ([$name:ident]) => {
        Spelling::Extended(Glsl::$name as u16)
    };
    ($name:ident) => {
        Spelling::Core(Spv::$name as u16)
    };
}

/// Each row has the spellings for floats, signed integers, unsigned integers and `bool`, as far as they exist.
macro_rules! spellings {
    ($($op:ident ($($name:tt)+))*) => {
        /// The spellings of each operation.
        pub static SPELLINGS: [[Spelling; 4]; Op::ALL.len()] = {
            let mut table = [[Spelling::None; 4]; Op::ALL.len()];
            $(table[Op::$op as usize] = padded(&[$(spelling!($name)),+]);)*
            table
        };
    };
}

const fn padded(given: &[Spelling]) -> [Spelling; 4] {
    let mut row = [Spelling::None; 4];
    row.split_at_mut(given.len()).0.copy_from_slice(given);
    row
}

/// The spelling of `op` for operands of `scalar`.
#[inline]
pub fn spelling_of(op: Op, scalar: Scalar) -> Spelling {
    const COLUMNS: [u8; Scalar::ALL.len()] = [3, 1, 1, 1, 1, 1, 2, 2, 2, 2, 0, 0, 0, 0];
    SPELLINGS[op as usize][usize::from(COLUMNS[scalar as usize] & 3)]
}

/// The operation that a spelling stands for, and the sign that it gives its integer operands, if it has one.
#[derive(Clone, Copy, Debug)]
pub struct Meaning {
    pub op: Op,
    pub is_signed: Option<bool>,
}

/// Extended instructions follow the core ones in the table of meanings.
const CORE_MEANINGS: usize = 384;

/// What `spelling` stands for, unless it is an instruction of an extension.
#[inline]
pub fn meaning_of(spelling: Spelling) -> Option<Meaning> {
    static MEANINGS: [Option<Meaning>; CORE_MEANINGS + 96] = {
        let (mut meanings, mut cell) = ([None; _], 4 * Op::ALL.len());
        while cell > 0 {
            cell -= 1;
            let (row, column) = (&SPELLINGS[cell / 4], cell % 4);
            let has_sign = (column == 1 || column == 2) && position(row[1]) != position(row[2]);
            if position(row[column]) < meanings.len() {
                let is_signed = if has_sign { Some(column == 1) } else { None };
                meanings[position(row[column])] = Some(Meaning { op: Op::ALL[cell / 4], is_signed });
            }
        }
        meanings
    };
    *MEANINGS.get(position(spelling))?
}

const fn position(spelling: Spelling) -> usize {
    match spelling {
        Spelling::Core(opcode) if (opcode as usize) < CORE_MEANINGS => opcode as usize,
        Spelling::Extended(number) => CORE_MEANINGS + number as usize,
        _ => usize::MAX,
    }
}

spellings! {
    Neg (FNegate SNegate SNegate)
    Add (FAdd IAdd IAdd)
    Sub (FSub ISub ISub)
    Mul (FMul IMul IMul)
    Div (FDiv SDiv UDiv)
    Rem (FRem _ UMod)
    Modulo (FMod _ UMod)
    OuterProduct (OuterProduct)
    Transpose (Transpose)
    Determinant ([Determinant])
    Inverse ([MatrixInverse])

    Not (_ Not Not LogicalNot)
    And (_ BitwiseAnd BitwiseAnd LogicalAnd)
    Or (_ BitwiseOr BitwiseOr LogicalOr)
    Xor (_ BitwiseXor BitwiseXor)
    ShiftLeft (_ ShiftLeftLogical ShiftLeftLogical)
    ShiftRight (_ ShiftRightArithmetic ShiftRightLogical)
    CountOnes (_ BitCount BitCount)
    HighestBit (_ [FindSMsb] [FindUMsb])
    LowestBit (_ [FindILsb] [FindILsb])
    ReverseBits (_ BitReverse BitReverse)
    ExtractBits (_ BitFieldSExtract BitFieldUExtract)
    InsertBits (_ BitFieldInsert BitFieldInsert)

    Equal (FOrdEqual IEqual IEqual LogicalEqual)
    NotEqual (FUnordNotEqual INotEqual INotEqual LogicalNotEqual)
    Less (FOrdLessThan SLessThan ULessThan)
    LessEqual (FOrdLessThanEqual SLessThanEqual ULessThanEqual)
    Greater (FOrdGreaterThan SGreaterThan UGreaterThan)
    GreaterEqual (FOrdGreaterThanEqual SGreaterThanEqual UGreaterThanEqual)
    IsNan (IsNan)
    IsInfinite (IsInf)
    All (_ _ _ All)
    Any (_ _ _ Any)

    Abs ([FAbs] [SAbs])
    Sign ([FSign] [SSign])
    Min ([FMin] [SMin] [UMin])
    Max ([FMax] [SMax] [UMax])
    Clamp ([FClamp] [SClamp] [UClamp])
    MinNumber ([NMin])
    MaxNumber ([NMax])
    ClampNumber ([NClamp])
    Floor ([Floor])
    Ceil ([Ceil])
    Trunc ([Trunc])
    Round ([Round])
    RoundEven ([RoundEven])
    Fract ([Fract])
    Ldexp ([Ldexp])
    QuantizeToF16 (QuantizeToF16)
    Fma ([Fma])
    Mix ([FMix])
    Step ([Step])
    SmoothStep ([SmoothStep])
    Sqrt ([Sqrt])
    InverseSqrt ([InverseSqrt])
    Pow ([Pow])
    Exp ([Exp])
    Exp2 ([Exp2])
    Log ([Log])
    Log2 ([Log2])
    Radians ([Radians])
    Degrees ([Degrees])
    Sin ([Sin])
    Cos ([Cos])
    Tan ([Tan])
    Asin ([Asin])
    Acos ([Acos])
    Atan ([Atan])
    Atan2 ([Atan2])
    Sinh ([Sinh])
    Cosh ([Cosh])
    Tanh ([Tanh])
    Asinh ([Asinh])
    Acosh ([Acosh])
    Atanh ([Atanh])

    Dot (Dot)
    Length ([Length])
    Distance ([Distance])
    Cross ([Cross])
    Normalize ([Normalize])
    FaceForward ([FaceForward])
    Reflect ([Reflect])
    Refract ([Refract])

    PackSnorm4x8 ([PackSnorm4x8])
    PackUnorm4x8 ([PackUnorm4x8])
    PackSnorm2x16 ([PackSnorm2x16])
    PackUnorm2x16 ([PackUnorm2x16])
    PackHalf2x16 ([PackHalf2x16])
    UnpackSnorm4x8 (_ _ [UnpackSnorm4x8])
    UnpackUnorm4x8 (_ _ [UnpackUnorm4x8])
    UnpackSnorm2x16 (_ _ [UnpackSnorm2x16])
    UnpackUnorm2x16 (_ _ [UnpackUnorm2x16])
    UnpackHalf2x16 (_ _ [UnpackHalf2x16])

    Ddx (DPdx)
    Ddy (DPdy)
    Fwidth (Fwidth)
    DdxCoarse (DPdxCoarse)
    DdyCoarse (DPdyCoarse)
    FwidthCoarse (FwidthCoarse)
    DdxFine (DPdxFine)
    DdyFine (DPdyFine)
    FwidthFine (FwidthFine)
    InterpolateAtCentroid ([InterpolateAtCentroid])
    InterpolateAtSample ([InterpolateAtSample])
    InterpolateAtOffset ([InterpolateAtOffset])

    AtomicLoad (AtomicLoad AtomicLoad AtomicLoad)
    AtomicStore (AtomicStore AtomicStore AtomicStore)
    AtomicExchange (AtomicExchange AtomicExchange AtomicExchange)
    AtomicCompareExchange (_ AtomicCompareExchange AtomicCompareExchange)
    AtomicAdd (AtomicFAddEXT AtomicIAdd AtomicIAdd)
    AtomicSub (_ AtomicISub AtomicISub)
    AtomicMin (AtomicFMinEXT AtomicSMin AtomicUMin)
    AtomicMax (AtomicFMaxEXT AtomicSMax AtomicUMax)
    AtomicAnd (_ AtomicAnd AtomicAnd)
    AtomicOr (_ AtomicOr AtomicOr)
    AtomicXor (_ AtomicXor AtomicXor)

    SubgroupAdd (GroupNonUniformFAdd GroupNonUniformIAdd GroupNonUniformIAdd)
    SubgroupMul (GroupNonUniformFMul GroupNonUniformIMul GroupNonUniformIMul)
    SubgroupMin (GroupNonUniformFMin GroupNonUniformSMin GroupNonUniformUMin)
    SubgroupMax (GroupNonUniformFMax GroupNonUniformSMax GroupNonUniformUMax)
    SubgroupAnd (_ GroupNonUniformBitwiseAnd GroupNonUniformBitwiseAnd GroupNonUniformLogicalAnd)
    SubgroupOr (_ GroupNonUniformBitwiseOr GroupNonUniformBitwiseOr GroupNonUniformLogicalOr)
    SubgroupXor (_ GroupNonUniformBitwiseXor GroupNonUniformBitwiseXor GroupNonUniformLogicalXor)
}

/// The subgroup operations that have one instruction for every type.
pub const SUBGROUP_SPELLINGS: [(Op, Spv); 18] = [
    (Op::SubgroupElect, Spv::GroupNonUniformElect),
    (Op::SubgroupAll, Spv::GroupNonUniformAll),
    (Op::SubgroupAny, Spv::GroupNonUniformAny),
    (Op::SubgroupAllEqual, Spv::GroupNonUniformAllEqual),
    (Op::SubgroupBallot, Spv::GroupNonUniformBallot),
    (Op::SubgroupInverseBallot, Spv::GroupNonUniformInverseBallot),
    (Op::SubgroupBallotBit, Spv::GroupNonUniformBallotBitExtract),
    (Op::SubgroupBallotCount, Spv::GroupNonUniformBallotBitCount),
    (Op::SubgroupBallotLowest, Spv::GroupNonUniformBallotFindLSB),
    (Op::SubgroupBallotHighest, Spv::GroupNonUniformBallotFindMSB),
    (Op::SubgroupBroadcastFirst, Spv::GroupNonUniformBroadcastFirst),
    (Op::SubgroupBroadcast, Spv::GroupNonUniformBroadcast),
    (Op::SubgroupShuffle, Spv::GroupNonUniformShuffle),
    (Op::SubgroupShuffleXor, Spv::GroupNonUniformShuffleXor),
    (Op::SubgroupShuffleUp, Spv::GroupNonUniformShuffleUp),
    (Op::SubgroupShuffleDown, Spv::GroupNonUniformShuffleDown),
    (Op::QuadBroadcast, Spv::GroupNonUniformQuadBroadcast),
    (Op::QuadSwap, Spv::GroupNonUniformQuadSwap),
];

/// The execution model of each [`Stage`], in order.
pub const MODELS: [ExecutionModel; Stage::ALL.len()] = {
    use ExecutionModel::*;
    [
        Vertex,
        TessellationControl,
        TessellationEvaluation,
        Geometry,
        Fragment,
        GLCompute,
        TaskEXT,
        MeshEXT,
        RayGenerationKHR,
        IntersectionKHR,
        AnyHitKHR,
        ClosestHitKHR,
        MissKHR,
        CallableKHR,
    ]
};

/// The decorations for how an input is interpolated. Each stands for the first of its qualifiers.
pub const INTERPOLATION: [(Qualifiers, Decoration); 4] = [
    (Qualifiers::FLAT.union(Qualifiers::FLAT_EITHER), Decoration::Flat),
    (Qualifiers::LINEAR, Decoration::NoPerspective),
    (Qualifiers::CENTROID, Decoration::Centroid),
    (Qualifiers::SAMPLE, Decoration::Sample),
];

/// The other decorations of inputs and outputs.
pub const INTERFACE: [(Qualifiers, Decoration); 4] = [
    (Qualifiers::INVARIANT, Decoration::Invariant),
    (Qualifiers::PATCH, Decoration::Patch),
    (Qualifiers::PER_PRIMITIVE, Decoration::PerPrimitiveEXT),
    (Qualifiers::PER_VERTEX, Decoration::PerVertexKHR),
];

/// The decorations of resources.
pub const MEMORY: [(Qualifiers, Decoration); 6] = [
    (Qualifiers::RELAXED, Decoration::RelaxedPrecision),
    (Qualifiers::COHERENT.union(Qualifiers::RASTERIZER_ORDERED), Decoration::Coherent),
    (Qualifiers::VOLATILE, Decoration::Volatile),
    (Qualifiers::RESTRICT, Decoration::Restrict),
    (Qualifiers::READ_ONLY, Decoration::NonWritable),
    (Qualifiers::WRITE_ONLY, Decoration::NonReadable),
];
