//! The words that GLSL keeps for itself.

use crate::print::{Vocabulary, words};

pub(super) static VOCABULARY: Vocabulary = Vocabulary {
    keywords: words!(
        "VULKAN accelerationStructureEXT active asm atomic_uint attribute bool break buffer case cast centroid class
        coherent common const continue default defined demote devicecoherent discard do double else enum extern
        external false filter fixed flat float float16_t float32_t float64_t for goto half highp if iimage1D
        iimage1DArray iimage2D iimage2DArray iimage2DMS iimage2DMSArray iimage2DRect iimage3D iimageBuffer iimageCube
        iimageCubeArray image1D image1DArray image2D image2DArray image2DMS image2DMSArray image2DRect image3D
        imageBuffer imageCube imageCubeArray in inline inout input int int16_t int32_t int64_t int8_t interface
        invariant isampler1D isampler1DArray isampler2D isampler2DArray isampler2DMS isampler2DMSArray isampler2DRect
        isampler3D isamplerBuffer isamplerCube isamplerCubeArray isubpassInput isubpassInputMS itexture1D
        itexture1DArray itexture2D itexture2DArray itexture2DMS itexture2DMSArray itexture2DRect itexture3D
        itextureBuffer itextureCube itextureCubeArray layout long lowp mediump namespace noinline nonprivate
        nontemporal nonuniformEXT noperspective out output packed partition patch perprimitiveEXT pervertexEXT precise
        precision public queuefamilycoherent rayQueryEXT readonly resource restrict return sample sampler sampler1D
        sampler1DArray sampler1DArrayShadow sampler1DShadow sampler2D sampler2DArray sampler2DArrayShadow sampler2DMS
        sampler2DMSArray sampler2DRect sampler2DRectShadow sampler2DShadow sampler3D sampler3DRect samplerBuffer
        samplerCube samplerCubeArray samplerCubeArrayShadow samplerCubeShadow samplerExternalOES samplerShadow
        shadercallcoherent shared short sizeof smooth static struct subgroupcoherent subpassInput subpassInputMS
        subroutine superp switch taskPayloadSharedEXT template terminateInvocation texture1D texture1DArray texture2D
        texture2DArray texture2DMS texture2DMSArray texture2DRect texture3D textureBuffer textureCube textureCubeArray
        this true typedef uimage1D uimage1DArray uimage2D uimage2DArray uimage2DMS uimage2DMSArray uimage2DRect
        uimage3D uimageBuffer uimageCube uimageCubeArray uint uint16_t uint32_t uint64_t uint8_t uniform union
        unsigned usampler1D usampler1DArray usampler2D usampler2DArray usampler2DMS usampler2DMSArray usampler2DRect
        usampler3D usamplerBuffer usamplerCube usamplerCubeArray using usubpassInput usubpassInputMS utexture1D
        utexture1DArray utexture2D utexture2DArray utexture2DMS utexture2DMSArray utexture2DRect utexture3D
        utextureBuffer utextureCube utextureCubeArray varying void volatile while workgroupcoherent writeonly",
    ),
    library: words!(
        "EmitStreamVertex EmitVertex EndPrimitive EndStreamPrimitive abs absoluteDifference addSaturate allInvocations
        allInvocationsEqual anyInvocation atomicLoad atomicStore average barrier beginInvocationInterlockARB
        bitfieldExtract bitfieldInsert controlBarrier countLeadingZeros countTrailingZeros dFdx dFdxCoarse dFdxFine
        dFdy dFdyCoarse dFdyFine debugPrintfEXT dot doubleBitsToInt64 doubleBitsToUint64 endInvocationInterlockARB
        float16BitsToInt16 float16BitsToUint16 floor fma frexp ftransform gl groupMemoryBarrier halfBitsToUint16
        helperInvocationEXT int16BitsToFloat16 int64BitsToDouble interpolateAtOffset interpolateAtSample ldexp length
        main max max3 memoryBarrier memoryBarrierAtomicCounter memoryBarrierBuffer memoryBarrierImage
        memoryBarrierShared mid3 min min3 mix mod pack16 pack32 pack64 packFloat2x16 packInt2x32 packUint2x32 round
        roundEven shadow1D shadow2D subgroupAdd subgroupAll subgroupAllEqual subgroupAnd subgroupAny subgroupBallot
        subgroupBallotBitCount subgroupBallotBitExtract subgroupBallotExclusiveBitCount subgroupBallotFindLSB
        subgroupBallotFindMSB subgroupBallotInclusiveBitCount subgroupBarrier subgroupBroadcast subgroupBroadcastFirst
        subgroupClusteredAdd subgroupClusteredAnd subgroupClusteredMax subgroupClusteredMin subgroupClusteredMul
        subgroupClusteredOr subgroupClusteredXor subgroupElect subgroupExclusiveAdd subgroupExclusiveAnd
        subgroupExclusiveMax subgroupExclusiveMin subgroupExclusiveMul subgroupExclusiveOr subgroupExclusiveXor
        subgroupInclusiveAdd subgroupInclusiveAnd subgroupInclusiveMax subgroupInclusiveMin subgroupInclusiveMul
        subgroupInclusiveOr subgroupInclusiveXor subgroupInverseBallot subgroupMax subgroupMemoryBarrier subgroupMin
        subgroupMul subgroupOr subgroupQuadBroadcast subgroupQuadSwapDiagonal subgroupQuadSwapHorizontal
        subgroupQuadSwapVertical subgroupRotate subgroupShuffle subgroupShuffleDown subgroupShuffleUp
        subgroupShuffleXor subgroupXor subpassLoad subtractSaturate texture1DLod texture2DLod texture2DProj
        texture3DLod textureClampARB textureCubeLod textureGradClampARB textureGradOffsetClampARB
        textureOffsetClampARB uint16BitsToFloat16 uint64BitsToDouble unpack16 unpack32 unpack8 unpackFloat2x16
        unpackInt2x32 unpackUint2x32",
    ),
    stems: &[
        "vec", "ivec", "uvec", "bvec", "dvec", "hvec", "fvec", "mat", "dmat", "f16vec", "f32vec", "f64vec", "f16mat",
        "f32mat", "f64mat", "i8vec", "i16vec", "i32vec", "i64vec", "u8vec", "u16vec", "u32vec", "u64vec",
    ],
    prefixes: &["gl_", "GL_", "webgl_", "_webgl_"],
    is_liberal: false,
};
