//! The words that HLSL keeps for itself.

use crate::print::{Vocabulary, words};

pub(super) static VOCABULARY: Vocabulary = Vocabulary {
    keywords: words!(
        "ASM AppendStructuredBuffer Asm BlendState Buffer ByteAddressBuffer CompileShader ComputeShader ConstantBuffer
        ConsumeStructuredBuffer DECL DWORD Decl DepthStencilState DepthStencilView DomainShader FLOAT GeometryShader
        HullShader Hullshader InputPatch LineStream MATRIX Matrix NULL OutputPatch PASS PIXELSHADER Pass PixelShader
        PointStream RWBuffer RWByteAddressBuffer RWStructuredBuffer RWTexture1D RWTexture1DArray RWTexture2D
        RWTexture2DArray RWTexture2DMS RWTexture2DMSArray RWTexture3D RasterizerOrderedBuffer
        RasterizerOrderedByteAddressBuffer RasterizerOrderedStructuredBuffer RasterizerOrderedTexture1D
        RasterizerOrderedTexture1DArray RasterizerOrderedTexture2D RasterizerOrderedTexture2DArray
        RasterizerOrderedTexture3D RasterizerState RenderTargetView STRING SamplerComparisonState SamplerState String
        StructuredBuffer TECHNIQUE TEXTURE Technique Texture Texture1D Texture1DArray Texture2D Texture2DArray
        Texture2DMS Texture2DMSArray Texture3D TextureBuffer TextureCube TextureCubeArray TriangleStream VECTOR
        VERTEXSHADER Vector VertexShader _Alignas _Alignof _Atomic _BitInt _Bool _Complex _Float16 _Generic _Imaginary
        _Nonnull _Noreturn _Nullable _Pragma _Static_assert _Thread_local alignas alignof and and_eq asm asm_fragment
        auto bitand bitor bool break case catch cbuffer centroid char char16_t char32_t char8_t class co_await
        co_return co_yield column_major compile compile_fragment compl concept const const_cast consteval constexpr
        constinit continue decl decltype default defined delete discard do double dword dynamic_cast else enum
        explicit export extern false float float16_t float32_t float64_t for friend fxgroup globallycoherent goto
        groupshared half if in inline inout int int16_t int32_t int64_t int8_t int8_t4_packed interface line lineadj
        linear long matrix min10float min12int min16float min16int min16uint mutable namespace new noexcept
        nointerpolation noperspective not_eq nullptr operator or or_eq out packoffset pass pixelfragment pixelshader
        point precise private protected public register reinterpret_cast reordercoherent requires return row_major
        sample sampler sampler1D sampler2D sampler3D samplerCUBE sampler_state shared short signed sizeof snorm
        stateblock stateblock_state static static_assert static_cast string struct switch tbuffer technique
        technique10 technique11 template texture texture1D texture2D texture3D textureCUBE this thread_local throw
        triangle triangleadj true try typedef typeid typename typeof uint uint16_t uint32_t uint64_t uint8_t
        uint8_t4_packed uniform union unorm unsigned using vector vertexfragment vertexshader virtual void volatile
        wchar_t while xor_eq",
    ),
    library: words!(
        "AllMemoryBarrier AllMemoryBarrierWithGroupSync Barrier BuiltInTriangleIntersectionAttributes CallShader
        DeviceMemoryBarrier DeviceMemoryBarrierWithGroupSync DispatchMesh EvaluateAttributeAtSample
        EvaluateAttributeCentroid EvaluateAttributeSnapped FeedbackTexture2D FeedbackTexture2DArray GeometryIndex
        GetAttributeAtVertex GetRenderTargetSampleCount GetRenderTargetSamplePosition GroupMemoryBarrier
        GroupMemoryBarrierWithGroupSync IgnoreHit InstanceID InstanceIndex InterlockedAdd InterlockedAnd
        InterlockedCompareExchange InterlockedCompareStore InterlockedExchange InterlockedMax InterlockedMin
        InterlockedOr InterlockedXor IsHelperLane NonUniformResourceIndex PrimitiveIndex QuadAll QuadAny
        QuadReadAcrossDiagonal QuadReadAcrossX QuadReadAcrossY QuadReadLaneAt RayDesc RayQuery
        RaytracingAccelerationStructure ReportHit ResourceDescriptorHeap SamplerDescriptorHeap SubpassInput
        SubpassInputMS TraceRay WaveActiveAllEqual WaveActiveAllTrue WaveActiveAnyTrue WaveActiveBallot
        WaveActiveBitAnd WaveActiveBitOr WaveActiveBitXor WaveActiveCountBits WaveActiveMax WaveActiveMin
        WaveActiveProduct WaveActiveSum WaveGetLaneCount WaveGetLaneIndex WaveIsFirstLane WavePrefixCountBits
        WavePrefixProduct WavePrefixSum WaveReadLaneAt WaveReadLaneFirst abort abs acos all any asdouble asfloat
        asfloat16 asin asint asint16 asuint asuint16 atan atan2 ceil center clamp clip cos cosh countbits cross ddx
        ddx_coarse ddx_fine ddy ddy_coarse ddy_fine degrees determinant distance dot dot2add dst dx errorf exp exp2
        f16tof32 f32tof16 faceforward firstbithigh firstbitlow floor fma fmod frac frexp fwidth hlsl indices isfinite
        isinf isnan ldexp length lerp lit log log10 log2 mad max min modf msad4 mul noise normalize payload pow
        primitives printf radians rcp reflect refract reversebits round rsqrt saturate select sign sin sincos sinh
        size_t smoothstep sqrt std step tan tanh tex1D tex2D tex3D texCUBE transpose trunc vertices vk",
    ),
    stems: &[
        "bool",
        "int",
        "uint",
        "dword",
        "half",
        "float",
        "double",
        "min16float",
        "min10float",
        "min16int",
        "min12int",
        "min16uint",
        "int16_t",
        "int32_t",
        "int64_t",
        "uint16_t",
        "uint32_t",
        "uint64_t",
        "float16_t",
        "float32_t",
        "float64_t",
    ],
    prefixes: &["RAY_FLAG_", "HIT_KIND_", "COMMITTED_", "CANDIDATE_"],
    is_liberal: false,
};
