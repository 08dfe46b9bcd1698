//! The opcode table: the one source of each operation's name, effect and signature.
//!
//! Arithmetic is component by component, and its operands have one type: front ends widen scalars and convert.
//! The operands' scalar decides between the float, signed and unsigned forms. Integers wrap.

use crate::{Scalar, Type};

/// What an operation does besides giving its result.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Effect {
    /// Nothing: the result depends on the operands alone.
    Pure,
    /// The result also depends on memory.
    Reads,
    /// The result also depends on which other invocations run it, so it must stay in its control flow.
    Convergent,
    /// It may change memory or be seen from outside, so it must stay even where its result is unused.
    Writes,
    /// It opens, divides or closes a region, or receives a value there.
    Structure,
    /// It ends its arm.
    Terminates,
}

/// A set of scalar types.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Class {
    /// Floats.
    Float,
    /// Integers.
    Integer,
    /// Floats and integers.
    Number,
    /// Integers and `bool`.
    Bits,
    /// `bool`.
    Logical,
    /// All.
    Any,
}

impl Class {
    /// Whether `scalar` is in the set.
    pub fn contains(self, scalar: Scalar) -> bool {
        match self {
            Self::Float => scalar.is_float(),
            Self::Integer => scalar.is_integer(),
            Self::Number => scalar != Scalar::Bool,
            Self::Bits => !scalar.is_float(),
            Self::Logical => scalar == Scalar::Bool,
            Self::Any => true,
        }
    }
}

/// The types of an operation's operands and result.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Signature {
    /// So many operands of one numeric type, which is also the result's.
    Same(u8, Class),
    /// So many operands of one type; the result is `bool` in the same shape.
    Test(u8, Class),
    /// So many operands of one type; the result is one scalar of it.
    Reduce(u8, Class),
    /// The result has the type of the first operand. The opcode documents the others.
    First(Class),
    /// Exactly these operands and this result.
    Fixed(&'static [Type], Type),
    /// The opcode documents its operands, and has no result.
    Statement,
    /// The opcode documents its operands and its result.
    Custom,
}

macro_rules! opcodes {
    ($($(#[doc = $doc:literal])+ $op:ident $name:literal $effect:ident $signature:expr;)*) => {
        /// An operation. Operands are listed in brackets; one marked `?` may be [`NONE`](crate::Value::NONE), or
        /// left off at the end.
        #[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
        #[repr(u16)]
        pub enum Op {
            $($(#[doc = $doc])+ $op,)*
        }

        impl Op {
            /// Every operation, in the order of their discriminants.
            pub const ALL: &[Self] = &[$(Self::$op,)*];

            /// The name in the IR's text form.
            pub fn name(self) -> &'static str {
                const NAMES: &[&str] = &[$($name,)*];
                NAMES[self as usize]
            }

            /// What it does besides giving its result.
            #[inline]
            pub fn effect(self) -> Effect {
                const EFFECTS: &[Effect] = &[$(Effect::$effect,)*];
                EFFECTS[self as usize]
            }

            /// The types of its operands and result.
            #[inline]
            pub fn signature(self) -> Signature {
                use {Class::*, Signature::*};
                static SIGNATURES: &[Signature] = &[$($signature,)*];
                SIGNATURES[self as usize]
            }
        }
    };
}

const BOOL: Type = Type::BOOL;
const I32: Type = Type::I32;
const U32: Type = Type::U32;
const VEC2F: Type = Type::vector(Scalar::F32, 2);
const VEC4F: Type = Type::vector(Scalar::F32, 4);
const VEC4I: Type = Type::vector(Scalar::I32, 4);
const VEC4U: Type = Type::vector(Scalar::U32, 4);

opcodes! {
    /// `[]` The next parameter. Parameters are the first instructions of a function.
    Parameter "parameter" Structure Custom;
    /// `[]` The next of the values that exits carry to the marker before it.
    Phi "phi" Structure Custom;
    /// `[condition]`
    If "if" Structure Statement;
    /// `[]`
    Else "else" Structure Statement;
    /// `[values for the first lap...]`
    Loop "loop" Structure Statement;
    /// `[]`
    Continuing "continuing" Structure Statement;
    /// `[integer selector]` A `Case` follows at once, and exactly one of the cases is the default.
    Switch "switch" Structure Statement;
    /// `[constants...]` `NONE` among them makes this the default.
    Case "case" Structure Statement;
    /// `[]` A region that exists to be broken from.
    Block "block" Structure Statement;
    /// `[]` Closes the innermost region.
    End "end" Structure Statement;
    /// `[region, values...]`
    Break "break" Terminates Statement;
    /// `[loop, values...]`
    Continue "continue" Terminates Statement;
    /// `[loop, values...]` Ends a continuing arm.
    Repeat "repeat" Terminates Statement;
    /// `[loop, condition, values for the next lap..., values for after the loop...]` Ends a continuing arm.
    BreakIf "break_if" Terminates Statement;
    /// `[]` Ends a case, at its top level, by going on with the next.
    Fallthrough "fallthrough" Terminates Statement;
    /// `[value?]`
    Return "return" Terminates Statement;
    /// `[]` Never runs.
    Unreachable "unreachable" Terminates Statement;
    /// `[]` Discards the fragment and stops the invocation.
    Terminate "terminate" Terminates Statement;
    /// `[]` Discards the fragment. The invocation goes on as a helper, and its writes to buffers are dropped.
    Demote "demote" Writes Statement;
    /// `[]` Whether the invocation is a helper by now.
    IsHelper "is_helper" Reads Fixed(&[], BOOL);
    /// `[function, arguments...]`
    Call "call" Writes Custom;

    /// `[initializer?]` A pointer to a local variable, which each run of this instruction initializes anew.
    Variable "variable" Writes Custom;
    /// `[pointer, indices...]` A pointer to a part. Indices are integers, and constants for a struct.
    Access "access" Pure Custom;
    /// `[pointer, literal alignment?]` The alignment is for physical pointers.
    Load "load" Reads Custom;
    /// `[pointer, value, literal alignment?]`
    Store "store" Writes Statement;
    /// `[pointer]` The `u32` length of a runtime-sized array, or of runtime-sized bytes.
    ArrayLength "array_length" Pure Custom;
    /// `[pointer to bytes, u32 offset, u32 size]` A pointer, with any pointee and layout, to `size` bytes at
    /// `offset`. The size, which gives a runtime-sized array its length, may be `NONE` for any other pointee.
    View "view" Pure Custom;

    /// `[value]` The same value, to bear a flag or a name.
    Copy "copy" Pure Custom;
    /// `[parts...]` A composite. A vector takes scalars and vectors; a matrix takes columns.
    Construct "construct" Pure Custom;
    /// `[scalar]` A vector with it throughout.
    Splat "splat" Pure Custom;
    /// `[composite, literal indices...]`
    Extract "extract" Pure Custom;
    /// `[vector, matrix or array, integer index]`
    Index "index" Pure Custom;
    /// `[composite, part, literal indices...]` The composite with one part replaced.
    Insert "insert" Pure Custom;
    /// `[vector, literal swizzle]` Two to four components; see [`Swizzle`](crate::Swizzle).
    Swizzle "swizzle" Pure Custom;
    /// `[condition, if true, if false]` The condition is one `bool`, or a vector as wide as the others.
    Select "select" Pure Custom;
    /// `[value]` The nearest value of another scalar type, in the same shape. Integers wrap. A float is truncated
    /// to an integer, which is undefined out of range.
    Convert "convert" Pure Custom;
    /// `[float]` The truncated integer, clamped to the integers of its type that the float type holds exactly.
    ConvertSaturating "convert_saturating" Pure Custom;
    /// `[value]` The same bits as another scalar, vector or physical pointer of the same size, low bits first.
    Bitcast "bitcast" Pure Custom;

    /// Negation, of matrices too.
    Neg "neg" Pure Same(1, Number);
    /// Sum, of matrices too.
    Add "add" Pure Same(2, Number);
    /// Difference, of matrices too.
    Sub "sub" Pure Same(2, Number);
    /// Product, component by component, of matrices too.
    Mul "mul" Pure Same(2, Number);
    /// Quotient, of matrices too. For integers it truncates, and is undefined for zero and on overflow.
    Div "div" Pure Same(2, Number);
    /// Remainder with the sign of the dividend, undefined where `Div` is.
    Rem "rem" Pure Same(2, Number);
    /// Remainder with the sign of the divisor.
    Modulo "modulo" Pure Same(2, Number);
    /// `Div` that gives the dividend where that is undefined.
    DivTotal "div_total" Pure Same(2, Integer);
    /// `Rem` that gives zero where that is undefined.
    RemTotal "rem_total" Pure Same(2, Integer);
    /// The upper half of the full product.
    MulHigh "mul_high" Pure Same(2, Integer);
    /// `[float vector or matrix, scalar]` Product.
    Scale "scale" Pure First(Float);
    /// `[left, right]` The linear-algebra product of two matrices, or of a matrix and a vector in either order.
    MatrixProduct "matrix_product" Pure Custom;
    /// `[column, row]` The matrix of the products of their components.
    OuterProduct "outer_product" Pure Custom;
    /// `[matrix]`
    Transpose "transpose" Pure Custom;
    /// Of a square matrix.
    Determinant "determinant" Pure Reduce(1, Float);
    /// Of a square matrix.
    Inverse "inverse" Pure Same(1, Float);

    /// Bitwise or logical complement.
    Not "not" Pure Same(1, Bits);
    /// Bitwise or logical. In deferred code, a scalar `false` on the left excuses errors on the right.
    And "and" Pure Same(2, Bits);
    /// Bitwise or logical. In deferred code, a scalar `true` on the left excuses errors on the right.
    Or "or" Pure Same(2, Bits);
    /// Bitwise.
    Xor "xor" Pure Same(2, Integer);
    /// `[value, count]` The count is any integer type of the same shape; one of the width or more is undefined.
    ShiftLeft "shift_left" Pure First(Integer);
    /// `[value, count]` As `ShiftLeft`; arithmetic where the value is signed.
    ShiftRight "shift_right" Pure First(Integer);
    /// `[value, count]` `ShiftLeft` by the count modulo the width.
    ShiftLeftMasked "shift_left_masked" Pure First(Integer);
    /// `[value, count]` `ShiftRight` by the count modulo the width.
    ShiftRightMasked "shift_right_masked" Pure First(Integer);
    /// How many bits are set.
    CountOnes "count_ones" Pure Same(1, Integer);
    /// How many zeroes precede the highest set bit.
    LeadingZeros "leading_zeros" Pure Same(1, Integer);
    /// How many zeroes follow the lowest set bit.
    TrailingZeros "trailing_zeros" Pure Same(1, Integer);
    /// The position of the highest set bit, or for a negative number the highest clear one; all ones for none.
    HighestBit "highest_bit" Pure Same(1, Integer);
    /// The position of the lowest set bit; all ones for none.
    LowestBit "lowest_bit" Pure Same(1, Integer);
    /// The bits in reverse order.
    ReverseBits "reverse_bits" Pure Same(1, Integer);
    /// `[value, u32 offset, u32 count]` Sign-extended where signed; undefined past the width.
    ExtractBits "extract_bits" Pure First(Integer);
    /// `[value, new bits, u32 offset, u32 count]` Undefined past the width.
    InsertBits "insert_bits" Pure First(Integer);
    /// `ExtractBits` with the field cut to the width.
    ExtractBitsClamped "extract_bits_clamped" Pure First(Integer);
    /// `InsertBits` with the field cut to the width.
    InsertBitsClamped "insert_bits_clamped" Pure First(Integer);

    /// False for NaN.
    Equal "equal" Pure Test(2, Any);
    /// True for NaN.
    NotEqual "not_equal" Pure Test(2, Any);
    /// False for NaN.
    Less "less" Pure Test(2, Number);
    /// False for NaN.
    LessEqual "less_equal" Pure Test(2, Number);
    /// False for NaN.
    Greater "greater" Pure Test(2, Number);
    /// False for NaN.
    GreaterEqual "greater_equal" Pure Test(2, Number);
    /// Whether it is NaN.
    IsNan "is_nan" Pure Test(1, Float);
    /// Whether it is infinite.
    IsInfinite "is_infinite" Pure Test(1, Float);
    /// Whether all components of a vector are true.
    All "all" Pure Reduce(1, Logical);
    /// Whether any component of a vector is true.
    Any "any" Pure Reduce(1, Logical);

    /// Magnitude, of a float or a signed integer.
    Abs "abs" Pure Same(1, Number);
    /// -1, 0 or 1, of a float or a signed integer.
    Sign "sign" Pure Same(1, Number);
    /// The lesser; either, if one is NaN.
    Min "min" Pure Same(2, Number);
    /// The greater; either, if one is NaN.
    Max "max" Pure Same(2, Number);
    /// `[value, low, high]` Undefined where `low > high`.
    Clamp "clamp" Pure Same(3, Number);
    /// `[value, low, high]` `min(max(value, low), high)`, whatever the order of the bounds.
    ClampTotal "clamp_total" Pure Same(3, Number);
    /// `Min` that prefers a number to NaN.
    MinNumber "min_number" Pure Same(2, Float);
    /// `Max` that prefers a number to NaN.
    MaxNumber "max_number" Pure Same(2, Float);
    /// `Clamp` that prefers a number to NaN.
    ClampNumber "clamp_number" Pure Same(3, Float);
    /// Clamps from zero to one.
    Saturate "saturate" Pure Same(1, Float);
    /// Rounds down.
    Floor "floor" Pure Same(1, Float);
    /// Rounds up.
    Ceil "ceil" Pure Same(1, Float);
    /// Rounds toward zero.
    Trunc "trunc" Pure Same(1, Float);
    /// Rounds to nearest, a tie either way.
    Round "round" Pure Same(1, Float);
    /// Rounds to nearest, a tie to even.
    RoundEven "round_even" Pure Same(1, Float);
    /// `x - floor(x)`.
    Fract "fract" Pure Same(1, Float);
    /// The fraction of `modf`, with the sign of the operand. The whole part is `Trunc`.
    ModfFraction "modf_fraction" Pure Same(1, Float);
    /// The fraction of `frexp`.
    FrexpFraction "frexp_fraction" Pure Same(1, Float);
    /// `[float]` The exponent of `frexp`, as `i32` in the same shape.
    FrexpExponent "frexp_exponent" Pure Custom;
    /// `[fraction, i32 exponent of the same shape]`
    Ldexp "ldexp" Pure First(Float);
    /// Rounds an `f32` to a value that `f16` holds.
    QuantizeToF16 "quantize_to_f16" Pure Same(1, Float);
    /// `a * b + c`.
    Fma "fma" Pure Same(3, Float);
    /// `[a, b, t]` `a * (1 - t) + b * t`.
    Mix "mix" Pure Same(3, Float);
    /// `[edge, x]` One where `edge <= x`, or else zero.
    Step "step" Pure Same(2, Float);
    /// `[low, high, x]` Undefined unless `low < high`.
    SmoothStep "smooth_step" Pure Same(3, Float);
    /// `SmoothStep` that follows its formula for `low > high` too.
    SmoothStepTotal "smooth_step_total" Pure Same(3, Float);
    /// Square root.
    Sqrt "sqrt" Pure Same(1, Float);
    /// `1 / sqrt(x)`.
    InverseSqrt "inverse_sqrt" Pure Same(1, Float);
    /// `[base, exponent]`
    Pow "pow" Pure Same(2, Float);
    /// `e^x`.
    Exp "exp" Pure Same(1, Float);
    /// `2^x`.
    Exp2 "exp2" Pure Same(1, Float);
    /// Natural logarithm.
    Log "log" Pure Same(1, Float);
    /// Binary logarithm.
    Log2 "log2" Pure Same(1, Float);
    /// Degrees to radians.
    Radians "radians" Pure Same(1, Float);
    /// Radians to degrees.
    Degrees "degrees" Pure Same(1, Float);
    /// Sine.
    Sin "sin" Pure Same(1, Float);
    /// Cosine.
    Cos "cos" Pure Same(1, Float);
    /// Tangent.
    Tan "tan" Pure Same(1, Float);
    /// Inverse sine.
    Asin "asin" Pure Same(1, Float);
    /// Inverse cosine.
    Acos "acos" Pure Same(1, Float);
    /// Inverse tangent.
    Atan "atan" Pure Same(1, Float);
    /// `[y, x]` The angle of a point.
    Atan2 "atan2" Pure Same(2, Float);
    /// Hyperbolic sine.
    Sinh "sinh" Pure Same(1, Float);
    /// Hyperbolic cosine.
    Cosh "cosh" Pure Same(1, Float);
    /// Hyperbolic tangent.
    Tanh "tanh" Pure Same(1, Float);
    /// Inverse hyperbolic sine.
    Asinh "asinh" Pure Same(1, Float);
    /// Inverse hyperbolic cosine.
    Acosh "acosh" Pure Same(1, Float);
    /// Inverse hyperbolic tangent.
    Atanh "atanh" Pure Same(1, Float);

    /// Of two vectors.
    Dot "dot" Pure Reduce(2, Number);
    /// Of a scalar or a vector.
    Length "length" Pure Reduce(1, Float);
    /// Between two scalars or vectors.
    Distance "distance" Pure Reduce(2, Float);
    /// Of two vectors of three.
    Cross "cross" Pure Same(2, Float);
    /// The scalar or vector divided by its length.
    Normalize "normalize" Pure Same(1, Float);
    /// `[normal, incident, reference]`
    FaceForward "face_forward" Pure Same(3, Float);
    /// `[incident, normal]`
    Reflect "reflect" Pure Same(2, Float);
    /// `[incident, normal, scalar ratio]`
    Refract "refract" Pure First(Float);

    /// Four signed fractions in bytes, the first lowest.
    PackSnorm4x8 "pack_snorm_4x8" Pure Fixed(&[VEC4F], U32);
    /// Four unsigned fractions in bytes.
    PackUnorm4x8 "pack_unorm_4x8" Pure Fixed(&[VEC4F], U32);
    /// Two signed fractions in halves.
    PackSnorm2x16 "pack_snorm_2x16" Pure Fixed(&[VEC2F], U32);
    /// Two unsigned fractions in halves.
    PackUnorm2x16 "pack_unorm_2x16" Pure Fixed(&[VEC2F], U32);
    /// Two `f16` values.
    PackHalf2x16 "pack_half_2x16" Pure Fixed(&[VEC2F], U32);
    /// The low byte of each of four signed integers.
    PackI4x8 "pack_i_4x8" Pure Fixed(&[VEC4I], U32);
    /// The low byte of each of four unsigned integers.
    PackU4x8 "pack_u_4x8" Pure Fixed(&[VEC4U], U32);
    /// Undoes `PackSnorm4x8`.
    UnpackSnorm4x8 "unpack_snorm_4x8" Pure Fixed(&[U32], VEC4F);
    /// Undoes `PackUnorm4x8`.
    UnpackUnorm4x8 "unpack_unorm_4x8" Pure Fixed(&[U32], VEC4F);
    /// Undoes `PackSnorm2x16`.
    UnpackSnorm2x16 "unpack_snorm_2x16" Pure Fixed(&[U32], VEC2F);
    /// Undoes `PackUnorm2x16`.
    UnpackUnorm2x16 "unpack_unorm_2x16" Pure Fixed(&[U32], VEC2F);
    /// Undoes `PackHalf2x16`.
    UnpackHalf2x16 "unpack_half_2x16" Pure Fixed(&[U32], VEC2F);
    /// Four bytes, sign-extended.
    UnpackI4x8 "unpack_i_4x8" Pure Fixed(&[U32], VEC4I);
    /// Four bytes, zero-extended.
    UnpackU4x8 "unpack_u_4x8" Pure Fixed(&[U32], VEC4U);
    /// The dot product of signed bytes.
    DotI4x8 "dot_i_4x8" Pure Fixed(&[U32, U32], I32);
    /// The dot product of unsigned bytes.
    DotU4x8 "dot_u_4x8" Pure Fixed(&[U32, U32], U32);

    /// The derivative along x.
    Ddx "ddx" Convergent Same(1, Float);
    /// The derivative along y.
    Ddy "ddy" Convergent Same(1, Float);
    /// The sum of both derivatives' magnitudes.
    Fwidth "fwidth" Convergent Same(1, Float);
    /// `Ddx`, once for a quad.
    DdxCoarse "ddx_coarse" Convergent Same(1, Float);
    /// `Ddy`, once for a quad.
    DdyCoarse "ddy_coarse" Convergent Same(1, Float);
    /// `Fwidth`, once for a quad.
    FwidthCoarse "fwidth_coarse" Convergent Same(1, Float);
    /// `Ddx`, for each row of a quad.
    DdxFine "ddx_fine" Convergent Same(1, Float);
    /// `Ddy`, for each column of a quad.
    DdyFine "ddy_fine" Convergent Same(1, Float);
    /// `Fwidth`, for each fragment of a quad.
    FwidthFine "fwidth_fine" Convergent Same(1, Float);
    /// `[pointer to an input]`
    InterpolateAtCentroid "interpolate_at_centroid" Convergent Custom;
    /// `[pointer to an input, integer sample]`
    InterpolateAtSample "interpolate_at_sample" Convergent Custom;
    /// `[pointer to an input, vec2<f32> offset]`
    InterpolateAtOffset "interpolate_at_offset" Convergent Custom;

    /// `[image, sampler]` The two as one value of a combined type.
    Combine "combine" Pure Custom;
    /// `[combined]` Its image.
    ImageOf "image_of" Pure Custom;
    /// [`ImageOperands`](crate::ImageOperands). One float for a depth texture or a comparison, or else four
    /// components. Without a level or gradients it takes derivatives, so it is for stages that have them.
    /// This, `Gather` and `ImageLoad` may instead give a struct of a `u32` residency code and that result.
    Sample "sample" Convergent Custom;
    /// [`ImageOperands`](crate::ImageOperands). `Sample` at level zero, at least half a texel from each edge.
    SampleClampedToEdge "sample_clamped_to_edge" Pure Custom;
    /// [`ImageOperands`](crate::ImageOperands). One component, or the comparison, of each of four texels.
    Gather "gather" Convergent Custom;
    /// [`ImageOperands`](crate::ImageOperands). A texel: one float for a depth texture, or else four components.
    ImageLoad "image_load" Reads Custom;
    /// [`ImageOperands`](crate::ImageOperands), with a texel of four components.
    ImageStore "image_store" Writes Statement;
    /// [`ImageOperands`](crate::ImageOperands), whose image is a pointer to one. A pointer for atomic operations.
    TexelPointer "texel_pointer" Pure Custom;
    /// [`ImageOperands`](crate::ImageOperands). The level that `Sample` would use, clamped and not, as `vec2<f32>`.
    QueryLevel "query_level" Convergent Custom;
    /// `[image, integer level?]` The extents without the layers, as `u32`.
    ImageSize "image_size" Pure Custom;
    /// `[image]` How many layers, as `u32`.
    ImageLayers "image_layers" Pure Custom;
    /// `[image]` How many levels, as `u32`.
    ImageLevels "image_levels" Pure Custom;
    /// `[image]` How many samples, as `u32`.
    ImageSamples "image_samples" Pure Custom;

    /// `[pointer, synchronization]` See [`Synchronization`](crate::Synchronization).
    AtomicLoad "atomic_load" Writes Custom;
    /// `[pointer, synchronization, value]`
    AtomicStore "atomic_store" Writes Statement;
    /// `[pointer, synchronization, value]` Gives the old value, as do those below.
    AtomicExchange "atomic_exchange" Writes Custom;
    /// `[pointer, synchronization, value, expected]` Never fails spuriously.
    AtomicCompareExchange "atomic_compare_exchange" Writes Custom;
    /// `[pointer, synchronization, value]` Of floats too.
    AtomicAdd "atomic_add" Writes Custom;
    /// `[pointer, synchronization, value]`
    AtomicSub "atomic_sub" Writes Custom;
    /// `[pointer, synchronization, value]` Of floats too.
    AtomicMin "atomic_min" Writes Custom;
    /// `[pointer, synchronization, value]` Of floats too.
    AtomicMax "atomic_max" Writes Custom;
    /// `[pointer, synchronization, value]`
    AtomicAnd "atomic_and" Writes Custom;
    /// `[pointer, synchronization, value]`
    AtomicOr "atomic_or" Writes Custom;
    /// `[pointer, synchronization, value]`
    AtomicXor "atomic_xor" Writes Custom;
    /// `[synchronization, literal scope of the invocations that wait]`
    ControlBarrier "control_barrier" Writes Statement;
    /// `[synchronization]`
    MemoryBarrier "memory_barrier" Writes Statement;
    /// `[pointer]` A load of workgroup memory, or of an atomic there, between two workgroup barriers.
    WorkgroupUniformLoad "workgroup_uniform_load" Writes Custom;

    /// Whether this is the lowest active invocation.
    SubgroupElect "subgroup_elect" Convergent Fixed(&[], BOOL);
    /// Whether it holds in all active invocations.
    SubgroupAll "subgroup_all" Convergent Fixed(&[BOOL], BOOL);
    /// Whether it holds in any active invocation.
    SubgroupAny "subgroup_any" Convergent Fixed(&[BOOL], BOOL);
    /// `[value]` One `bool`: whether all active invocations have the same.
    SubgroupAllEqual "subgroup_all_equal" Convergent Custom;
    /// A bit for each invocation in which it holds.
    SubgroupBallot "subgroup_ballot" Convergent Fixed(&[BOOL], VEC4U);
    /// This invocation's bit of a ballot.
    SubgroupInverseBallot "subgroup_inverse_ballot" Convergent Fixed(&[VEC4U], BOOL);
    /// One bit of a ballot.
    SubgroupBallotBit "subgroup_ballot_bit" Convergent Fixed(&[VEC4U, U32], BOOL);
    /// `[ballot, scan]` How many bits are set, as `u32`.
    SubgroupBallotCount "subgroup_ballot_count" Convergent Custom;
    /// The lowest set bit of a ballot.
    SubgroupBallotLowest "subgroup_ballot_lowest" Convergent Fixed(&[VEC4U], U32);
    /// The highest set bit of a ballot.
    SubgroupBallotHighest "subgroup_ballot_highest" Convergent Fixed(&[VEC4U], U32);
    /// The value of the lowest active invocation.
    SubgroupBroadcastFirst "subgroup_broadcast_first" Convergent Same(1, Any);
    /// `[value, uniform u32 invocation]`
    SubgroupBroadcast "subgroup_broadcast" Convergent First(Any);
    /// `[value, u32 invocation]`
    SubgroupShuffle "subgroup_shuffle" Convergent First(Any);
    /// `[value, u32 mask]`
    SubgroupShuffleXor "subgroup_shuffle_xor" Convergent First(Any);
    /// `[value, u32 delta]`
    SubgroupShuffleUp "subgroup_shuffle_up" Convergent First(Any);
    /// `[value, u32 delta]`
    SubgroupShuffleDown "subgroup_shuffle_down" Convergent First(Any);
    /// `[value, scan, constant u32 cluster size?]` See [`Scan`](crate::Scan).
    SubgroupAdd "subgroup_add" Convergent First(Number);
    /// As `SubgroupAdd`.
    SubgroupMul "subgroup_mul" Convergent First(Number);
    /// As `SubgroupAdd`.
    SubgroupMin "subgroup_min" Convergent First(Number);
    /// As `SubgroupAdd`.
    SubgroupMax "subgroup_max" Convergent First(Number);
    /// As `SubgroupAdd`.
    SubgroupAnd "subgroup_and" Convergent First(Bits);
    /// As `SubgroupAdd`.
    SubgroupOr "subgroup_or" Convergent First(Bits);
    /// As `SubgroupAdd`.
    SubgroupXor "subgroup_xor" Convergent First(Bits);
    /// `[value, u32 index in the quad]`
    QuadBroadcast "quad_broadcast" Convergent First(Any);
    /// `[value, direction]` See [`QuadDirection`](crate::QuadDirection).
    QuadSwap "quad_swap" Convergent First(Any);

    /// `[constant stream?]` Emits the outputs as a vertex of a geometry shader.
    EmitVertex "emit_vertex" Writes Statement;
    /// `[constant stream?]` Ends a geometry shader's strip.
    EndPrimitive "end_primitive" Writes Statement;
    /// `[literal index of the format's name, arguments...]` Prints for a debugger.
    DebugPrint "debug_print" Writes Statement;
    /// `[literal index of an override]` Its value. Occurs once for each, in deferred code.
    Override "override" Pure Custom;
    /// `[value, condition, literal index of a message's name]` The value, in deferred code. Specialization reports
    /// the message where the condition is false.
    Require "require" Pure Custom;
    /// `[literal index of a template, operands...]` An instruction that only SPIR-V has; see [`Raw`](crate::Raw).
    Raw "raw" Writes Custom;
    /// A `Raw` instruction that ends its arm, such as `OpIgnoreIntersectionKHR`.
    RawTerminator "raw_terminator" Terminates Statement;
}

impl Op {
    /// The type of its result where its first operand has the type `first`. Its signature must not be `Custom`.
    #[inline]
    pub fn result_type(self, first: Type) -> Type {
        match self.signature() {
            Signature::Same(..) | Signature::First(_) => first,
            Signature::Test(..) => first.with_scalar(Scalar::Bool),
            Signature::Reduce(..) => first.component(),
            Signature::Fixed(_, result) => result,
            Signature::Statement => Type::VOID,
            Signature::Custom => unreachable!("`{}` needs its type given", self.name()),
        }
    }

    /// Whether it opens a region, which an `End` closes.
    #[inline]
    pub fn opens_region(self) -> bool {
        matches!(self, Self::If | Self::Loop | Self::Switch | Self::Block)
    }

    /// Whether it ends one arm of a region and starts the next.
    #[inline]
    pub fn divides_region(self) -> bool {
        matches!(self, Self::Else | Self::Continuing | Self::Case)
    }

    /// Whether it is a marker that phis can follow.
    #[inline]
    pub fn precedes_phis(self) -> bool {
        matches!(self, Self::Loop | Self::Continuing | Self::End)
    }

    /// Whether it ends its arm.
    #[inline]
    pub fn is_terminator(self) -> bool {
        self.effect() == Effect::Terminates
    }
}
