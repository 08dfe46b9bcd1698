//! The words that MSL keeps for itself.

use crate::print::{Vocabulary, words};

pub(super) static VOCABULARY: Vocabulary = Vocabulary {
    keywords: words!(
        "CHAR_BIT CHAR_MAX CHAR_MIN FP_ILOGB0 FP_ILOGBNAN HUGE_VAL HUGE_VALF HUGE_VALH INFINITY INT_MAX INT_MIN
        LONG_MAX LONG_MIN MAXFLOAT MAXHALF NAN NULL SCHAR_MAX SCHAR_MIN SHRT_MAX SHRT_MIN UCHAR_MAX UINT_MAX ULONG_MAX
        USHRT_MAX _Alignas _Alignof _Atomic _BitInt _Bool _Complex _Float16 _Generic _Imaginary _Nonnull _Noreturn
        _Nullable _Pragma _Static_assert _Thread_local alignas alignof and and_eq as_type asm assert auto bfloat
        bitand bitor bool break case catch char char16_t char32_t char8_t class co_await co_return co_yield coherent
        compl concept const const_cast constant consteval constexpr constinit continue decltype default defined delete
        device do double dynamic_cast else enum explicit export extern false float for fragment friend goto half if
        inline int int16_t int32_t int64_t int8_t kernel long mutable namespace new noexcept not not_eq nullptr
        object_data operator or or_eq private protected ptrdiff_t public ray_data register reinterpret_cast requires
        restrict return short signed size_t sizeof static static_assert static_cast struct switch template this thread
        thread_local threadgroup threadgroup_imageblock throw true try typedef typeid typename typeof uchar uint
        uint16_t uint32_t uint64_t uint8_t ulong union unsigned ushort using vertex virtual void volatile wchar_t
        while xor xor_eq",
    ),
    library: words!(
        "abs absdiff access acos acosh address addsat all any array array_ref asin asinh atan atan2 atanh atomic
        atomic_bool atomic_compare_exchange_weak_explicit atomic_exchange_explicit atomic_fetch_add_explicit
        atomic_fetch_and_explicit atomic_fetch_max_explicit atomic_fetch_min_explicit atomic_fetch_or_explicit
        atomic_fetch_sub_explicit atomic_fetch_xor_explicit atomic_float atomic_int atomic_load_explicit
        atomic_max_explicit atomic_min_explicit atomic_store_explicit atomic_thread_fence atomic_uint atomic_ulong
        bias border_color ceil clamp clz compare_func component coord copysign cos cosh cospi cross ctz depth2d
        depth2d_array depth2d_ms depth2d_ms_array depthcube depthcube_array determinant dfdx dfdy discard_fragment
        distance distance_squared divide dot exp exp10 exp2 extract_bits fabs faceforward fast fdim filter floor fma
        fmax fmax3 fmedian3 fmin fmin3 fmod fract frexp fwidth get_num_samples get_sample_position gradient2d
        gradient3d gradientcube hadd ilogb imageblock insert_bits interpolant interpolation
        is_function_constant_defined isfinite isinf isnan isnormal isordered isunordered ldexp length length_squared
        level lod_clamp log log10 log2 mad24 madhi madsat mag_filter main matrix max max3 max_anisotropy median3
        mem_flags memory_order memory_order_relaxed memory_order_seq_cst mesh metal min min3 min_filter min_lod_clamp
        mip_filter mix modf mul24 mulhi nextafter normalize numeric_limits pack_float_to_snorm2x16
        pack_float_to_snorm4x8 pack_float_to_unorm2x16 pack_float_to_unorm4x8 packed_vec patch_control_point popcount
        pow powr precise quad quad_broadcast quad_shuffle quad_shuffle_xor quad_vote raytracing reflect refract
        reverse_bits rhadd rint rotate round rsqrt sampler saturate select sign signbit simd simd_all simd_and
        simd_any simd_ballot simd_broadcast simd_broadcast_first simd_is_first simd_is_helper_thread simd_max simd_min
        simd_or simd_prefix_exclusive_product simd_prefix_exclusive_sum simd_prefix_inclusive_product
        simd_prefix_inclusive_sum simd_product simd_shuffle simd_shuffle_down simd_shuffle_up simd_shuffle_xor
        simd_sum simd_vote simd_xor simdgroup_barrier sin sincos sinh sinpi smoothstep sqrt std step subsat tan tanh
        tanpi texture1d texture1d_array texture2d texture2d_array texture2d_ms texture2d_ms_array texture3d
        texture_buffer texturecube texturecube_array thread_scope threadgroup_barrier transpose trunc uniform
        unpack_snorm2x16_to_float unpack_snorm4x8_to_float unpack_unorm2x16_to_float unpack_unorm4x8_to_float vec
        visible",
    ),
    stems: &[
        "bool",
        "char",
        "uchar",
        "short",
        "ushort",
        "int",
        "uint",
        "long",
        "ulong",
        "half",
        "float",
        "bfloat",
        "packed_bool",
        "packed_char",
        "packed_uchar",
        "packed_short",
        "packed_ushort",
        "packed_int",
        "packed_uint",
        "packed_long",
        "packed_ulong",
        "packed_half",
        "packed_float",
        "packed_bfloat",
    ],
    prefixes: &["M_", "FLT_", "HALF_", "DBL_", "METAL_", "TARGET_"],
    is_liberal: false,
};
