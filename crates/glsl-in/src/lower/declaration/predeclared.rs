//! The tables of built-in variables and constants.

use polyshade_ir::{BuiltIn, Scalar, Stage, Type};

use crate::extensions::{Features, Gate};
use crate::lower::types::Sizing;

#[derive(Clone, Copy)]
pub struct Row {
    pub built_in: BuiltIn,
    pub element: Type,
    /// What gives its length, if it is an array.
    pub length: Option<Sizing>,
    /// The stages that read it, or that write it, as bits by their discriminants.
    pub inputs: u16,
    pub outputs: u16,
    pub gate: Gate,
}

pub const fn stages(list: &[Stage]) -> u16 {
    match list {
        [] => 0,
        [first, rest @ ..] => 1 << *first as u16 | stages(rest),
    }
}

pub const VERTEX: u16 = stages(&[Stage::Vertex]);
const CONTROL: u16 = stages(&[Stage::TessControl]);
pub const EVALUATION: u16 = stages(&[Stage::TessEvaluation]);
const GEOMETRY: u16 = stages(&[Stage::Geometry]);
const FRAGMENT: u16 = stages(&[Stage::Fragment]);
const MESH: u16 = stages(&[Stage::Mesh]);
const BEFORE_RASTER: u16 = VERTEX | EVALUATION | GEOMETRY;
const WORKGROUPS: u16 = stages(&[Stage::Compute, Stage::Task, Stage::Mesh]);
const HITS: u16 = stages(&[Stage::AnyHit, Stage::ClosestHit]);
const OBJECTS: u16 = HITS | stages(&[Stage::Intersection]);
const RAYS: u16 = OBJECTS | stages(&[Stage::Miss]);
const LAUNCHED: u16 = RAYS | stages(&[Stage::RayGeneration, Stage::Callable]);
const ALL: u16 = u16::MAX;

const INT: Type = Type::I32;
const UINT: Type = Type::U32;
const VEC2: Type = Type::vector(Scalar::F32, 2);
const VEC3: Type = Type::vector(Scalar::F32, 3);
pub const VEC4: Type = Type::vector(Scalar::F32, 4);
const UVEC3: Type = Type::vector(Scalar::U32, 3);
const UVEC4: Type = Type::vector(Scalar::U32, 4);
const TRANSFORM: Type = Type::matrix(Scalar::F32, 4, 3);

const fn input(built_in: BuiltIn, element: Type, inputs: u16) -> Row {
    Row { built_in, element, length: None, inputs, outputs: 0, gate: Gate::OPEN }
}

const fn output(built_in: BuiltIn, element: Type, outputs: u16) -> Row {
    Row { outputs, ..input(built_in, element, 0) }
}

impl Row {
    const fn array(self, length: Sizing) -> Self {
        Self { length: Some(length), ..self }
    }

    const fn with(self, features: Features) -> Self {
        Self { gate: Gate::with(features), ..self }
    }

    const fn gated(self, gate: Gate) -> Self {
        Self { gate, ..self }
    }
}

/// The variable `gl_name`.
pub fn variable(name: &str) -> Option<Row> {
    use {BuiltIn::*, Features as F, Sizing::*};
    let samples = Gate::since(400, 320);
    let ray = |built_in, ty, stages| input(built_in, ty, stages).with(F::RAY_TRACING);
    let mask = |built_in| input(built_in, UVEC4, ALL).with(F::SUBGROUP_BALLOT.union(F::BALLOT));
    let draw = |built_in, stages| {
        input(built_in, INT, stages).gated(Gate { desktop: 460, ..Gate::with(F::DRAW_PARAMETERS.union(F::MESH)) })
    };
    Some(match name {
        "Position" => output(Position, VEC4, BEFORE_RASTER),
        "PointSize" => output(PointSize, Type::F32, BEFORE_RASTER),
        "ClipDistance" => Row { inputs: FRAGMENT, ..output(ClipDistance, Type::F32, BEFORE_RASTER) }.array(Use),
        "CullDistance" => Row { inputs: FRAGMENT, ..output(CullDistance, Type::F32, BEFORE_RASTER) }.array(Use),
        "VertexIndex" => input(VertexIndex, INT, VERTEX),
        "InstanceIndex" => input(InstanceIndex, INT, VERTEX),
        "BaseVertex" | "BaseVertexARB" => draw(BaseVertex, VERTEX),
        "BaseInstance" | "BaseInstanceARB" => draw(BaseInstance, VERTEX),
        "DrawID" | "DrawIDARB" => draw(DrawIndex, VERTEX | WORKGROUPS & !stages(&[Stage::Compute])),
        "PatchVerticesIn" => input(PatchVertices, INT, CONTROL | EVALUATION),
        "InvocationID" => input(InvocationId, INT, CONTROL | GEOMETRY),
        "PrimitiveID" => {
            Row { outputs: GEOMETRY, ..input(PrimitiveId, INT, CONTROL | EVALUATION | FRAGMENT | OBJECTS) }
        }
        "PrimitiveIDIn" => input(PrimitiveId, INT, GEOMETRY),
        "TessCoord" => input(TessCoord, VEC3, EVALUATION),
        "TessLevelOuter" => {
            Row { inputs: EVALUATION, ..output(TessLevelOuter, Type::F32, CONTROL) }.array(Redeclared(4))
        }
        "TessLevelInner" => {
            Row { inputs: EVALUATION, ..output(TessLevelInner, Type::F32, CONTROL) }.array(Redeclared(2))
        }
        "Layer" => Row { inputs: FRAGMENT, ..output(Layer, INT, BEFORE_RASTER) },
        "ViewportIndex" => Row { inputs: FRAGMENT, ..output(ViewportIndex, INT, BEFORE_RASTER) },
        "FragCoord" => input(FragCoord, VEC4, FRAGMENT),
        "FrontFacing" => input(FrontFacing, Type::BOOL, FRAGMENT),
        "PointCoord" => input(PointCoord, VEC2, FRAGMENT),
        "HelperInvocation" => input(HelperInvocation, Type::BOOL, FRAGMENT),
        "SampleID" => input(SampleId, INT, FRAGMENT).gated(samples),
        "SamplePosition" => input(SamplePosition, VEC2, FRAGMENT).gated(samples),
        "SampleMaskIn" => input(SampleMask, INT, FRAGMENT).array(Redeclared(1)).gated(samples),
        "SampleMask" => output(SampleMask, INT, FRAGMENT).array(Redeclared(1)).gated(samples),
        "FragDepth" | "FragDepthEXT" => output(FragDepth, Type::F32, FRAGMENT),
        "FragStencilRefARB" => output(FragStencilRefEXT, INT, FRAGMENT).with(F::STENCIL_EXPORT),
        "FragSizeEXT" => input(FragSizeEXT, Type::vector(Scalar::I32, 2), FRAGMENT).with(F::DENSITY),
        "FragInvocationCountEXT" => input(FragInvocationCountEXT, INT, FRAGMENT).with(F::DENSITY),
        "BaryCoordEXT" => input(BaryCoordKHR, VEC3, FRAGMENT).with(F::BARYCENTRICS),
        "BaryCoordNoPerspEXT" => input(BaryCoordNoPerspKHR, VEC3, FRAGMENT).with(F::BARYCENTRICS),
        "ShadingRateEXT" => input(ShadingRateKHR, INT, FRAGMENT).with(F::SHADING_RATE),
        "PrimitiveShadingRateEXT" => output(PrimitiveShadingRateKHR, INT, VERTEX | GEOMETRY).with(F::SHADING_RATE),
        "ViewIndex" => input(ViewIndex, INT, ALL).with(F::MULTIVIEW),
        "ViewID_OVR" => input(ViewIndex, UINT, ALL).with(F::MULTIVIEW),
        "DeviceIndex" => input(DeviceIndex, INT, ALL).with(F::DEVICE_GROUP),
        "NumWorkGroups" => input(NumWorkgroups, UVEC3, WORKGROUPS),
        "WorkGroupID" => input(WorkgroupId, UVEC3, WORKGROUPS),
        "LocalInvocationID" => input(LocalInvocationId, UVEC3, WORKGROUPS),
        "GlobalInvocationID" => input(GlobalInvocationId, UVEC3, WORKGROUPS),
        "LocalInvocationIndex" => input(LocalInvocationIndex, UINT, WORKGROUPS),
        "NumSubgroups" => input(NumSubgroups, UINT, WORKGROUPS).with(F::SUBGROUP),
        "SubgroupID" => input(SubgroupId, UINT, WORKGROUPS).with(F::SUBGROUP),
        "SubgroupSize" | "SubGroupSizeARB" => input(SubgroupSize, UINT, ALL).with(F::SUBGROUP.union(F::BALLOT)),
        "SubgroupInvocationID" | "SubGroupInvocationARB" => {
            input(SubgroupLocalInvocationId, UINT, ALL).with(F::SUBGROUP.union(F::BALLOT))
        }
        "SubgroupEqMask" => mask(SubgroupEqMask),
        "SubgroupGeMask" => mask(SubgroupGeMask),
        "SubgroupGtMask" => mask(SubgroupGtMask),
        "SubgroupLeMask" => mask(SubgroupLeMask),
        "SubgroupLtMask" => mask(SubgroupLtMask),
        "CullPrimitiveEXT" => output(CullPrimitiveEXT, Type::BOOL, 0),
        "PrimitivePointIndicesEXT" => output(PrimitivePointIndicesEXT, UINT, MESH).array(Primitives),
        "PrimitiveLineIndicesEXT" => {
            output(PrimitiveLineIndicesEXT, Type::vector(Scalar::U32, 2), MESH).array(Primitives)
        }
        "PrimitiveTriangleIndicesEXT" => output(PrimitiveTriangleIndicesEXT, UVEC3, MESH).array(Primitives),
        "LaunchIDEXT" => ray(LaunchIdKHR, UVEC3, LAUNCHED),
        "LaunchSizeEXT" => ray(LaunchSizeKHR, UVEC3, LAUNCHED),
        "InstanceID" => ray(InstanceId, INT, OBJECTS),
        "InstanceCustomIndexEXT" => ray(InstanceCustomIndexKHR, INT, OBJECTS),
        "GeometryIndexEXT" => ray(RayGeometryIndexKHR, INT, OBJECTS),
        "WorldRayOriginEXT" => ray(WorldRayOriginKHR, VEC3, RAYS),
        "WorldRayDirectionEXT" => ray(WorldRayDirectionKHR, VEC3, RAYS),
        "ObjectRayOriginEXT" => ray(ObjectRayOriginKHR, VEC3, OBJECTS),
        "ObjectRayDirectionEXT" => ray(ObjectRayDirectionKHR, VEC3, OBJECTS),
        "RayTminEXT" => ray(RayTminKHR, Type::F32, RAYS),
        "RayTmaxEXT" => ray(RayTmaxKHR, Type::F32, RAYS),
        "IncomingRayFlagsEXT" => ray(IncomingRayFlagsKHR, UINT, RAYS),
        "HitKindEXT" => ray(HitKindKHR, UINT, HITS),
        "ObjectToWorldEXT" => ray(ObjectToWorldKHR, TRANSFORM, OBJECTS),
        "WorldToObjectEXT" => ray(WorldToObjectKHR, TRANSFORM, OBJECTS),
        "CullMaskEXT" => input(CullMaskKHR, UINT, RAYS).with(F::RAY_MASK),
        "HitTriangleVertexPositionsEXT" => {
            input(HitTriangleVertexPositionsKHR, VEC3, HITS).array(Redeclared(3)).with(F::RAY_POSITIONS)
        }
        _ => return None,
    })
}

/// The constant `gl_name`. The limits are those that glslang has by default.
pub fn constant(name: &str) -> Option<(Type, i64)> {
    let position = |prefix: &str, suffix: &str, names: &str| {
        let rest = name.strip_prefix(prefix)?.strip_suffix(suffix)?;
        names.split(' ').position(|known| known == rest).map(|index| index as i64)
    };
    let bit = |prefix, suffix, names| position(prefix, suffix, names).map(|index| 1 << index >> 1);
    let ray_flags = "None Opaque NoOpaque TerminateOnFirstHit SkipClosestHitShader CullBackFacingTriangles CullFrontFacingTriangles \
                     CullOpaque CullNoOpaque SkipTriangles SkipAABB ForceOpacityMicromap2State";
    let unsigned = bit("RayFlags", "EXT", ray_flags)
        .or_else(|| position("HitKind", "FacingTriangleEXT", "Front Back").map(|side| 0xfe + side))
        .or_else(|| position("RayQueryCommittedIntersection", "EXT", "None Triangle Generated"))
        .or_else(|| position("RayQueryCandidateIntersection", "EXT", "Triangle AABB"));
    let signed = position("Scope", "", "- Device Workgroup Subgroup Invocation QueueFamily ShaderCallEXT")
        .or_else(|| {
            bit(
                "Semantics",
                "",
                "Relaxed - Acquire Release AcquireRelease - - - - - - - - - MakeAvailable MakeVisible Volatile",
            )
        })
        .or_else(|| bit("StorageSemantics", "", "None - - - - - - Buffer - Shared - - Image Output"))
        .or_else(|| bit("ShadingRateFlag", "PixelsEXT", "- 2Vertical 4Vertical 2Horizontal 4Horizontal"))
        .or_else(|| position("MatrixUse", "", "A B Accumulator"))
        .or_else(|| position("CooperativeMatrixLayout", "Major", "Row Column"))
        .or_else(|| {
            position("CooperativeMatrixLayout", "BlockedInterleavedARM", "Row Column").map(|order| 4202 + order)
        })
        .or_else(|| position("MatrixOperands", "", "SaturatingAccumulation").map(|_| 0x10))
        .or_else(|| limit(name));
    unsigned.map(|number| (UINT, number)).or(signed.map(|number| (INT, number)))
}

pub fn limit(name: &str) -> Option<i64> {
    Some(match name {
        "MinProgramTexelOffset" => -8,
        "MaxProgramTexelOffset" => 7,
        "MaxSamples" | "MaxTransformFeedbackBuffers" => 4,
        "MaxClipDistances"
        | "MaxCullDistances"
        | "MaxCombinedClipAndCullDistances"
        | "MaxImageUnits"
        | "MaxVaryingVectors" => 8,
        "MaxViewports"
        | "MaxTessEvaluationTextureImageUnits"
        | "MaxTessControlTextureImageUnits"
        | "MaxVertexOutputVectors" => 16,
        "MaxFragmentInputVectors" => 15,
        "MaxDrawBuffers" | "MaxPatchVertices" | "MaxTextureImageUnits" | "MaxVertexTextureImageUnits" => 32,
        "MaxVertexAttribs" | "MaxTessGenLevel" | "MaxVertexOutputComponents" | "MaxGeometryInputComponents" => 64,
        "MaxCombinedTextureImageUnits" => 80,
        "MaxTessPatchComponents" => 120,
        "MaxTessControlInputComponents"
        | "MaxTessControlOutputComponents"
        | "MaxTessEvaluationInputComponents"
        | "MaxTessEvaluationOutputComponents"
        | "MaxGeometryOutputComponents"
        | "MaxFragmentInputComponents"
        | "MaxVertexUniformVectors" => 128,
        "MaxGeometryOutputVertices" => 256,
        "MaxTessControlUniformComponents"
        | "MaxTessEvaluationUniformComponents"
        | "MaxGeometryUniformComponents"
        | "MaxGeometryTotalOutputComponents"
        | "MaxComputeUniformComponents" => 1024,
        "MaxVertexUniformComponents" | "MaxFragmentUniformComponents" | "MaxTessControlTotalOutputComponents" => 4096,
        _ => return None,
    })
}
