//! Which semantics are built-in values, and where.

use polyshade_ir::Stage::{self, *};
use polyshade_ir::{BuiltIn, ExecutionMode};

use crate::types::{Base, Ty};

/// How Vulkan holds a built-in value.
#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Holder {
    /// As this type, of which the source may take the first components.
    Plain(Ty),
    /// As an array of so many scalars.
    Array(Base, u32),
    /// As one array of floats for all the semantics of its name.
    Shared,
}

pub enum System {
    /// An input or output with a location.
    User,
    Target,
    BuiltIn(BuiltIn, Holder),
    /// It cannot be an input or an output of this stage.
    Misplaced,
}

/// A semantic's name and index: `TEXCOORD3` is `TEXCOORD` and 3.
pub fn split(semantic: &str) -> (&str, u32) {
    let name = semantic.trim_end_matches(|character: char| character.is_ascii_digit());
    (name, semantic[name.len()..].parse().unwrap_or(0))
}

/// What the semantic `name`, in upper case, is in a stage.
pub fn system_value(name: &str, stage: Stage, is_output: bool) -> System {
    let Some(name) = name.strip_prefix("SV_") else { return System::User };
    let plain = |built_in, ty| System::BuiltIn(built_in, Holder::Plain(ty));
    let (float4, uint3) = (Ty::vector(Base::Float, 4), Ty::vector(Base::Uint, 3));
    let (has_threads, is_last) =
        (matches!(stage, Compute | Task | Mesh), matches!(stage, Vertex | TessEvaluation | Geometry | Mesh));
    match (name, stage, is_output) {
        ("POSITION" | "CLIPDISTANCE" | "CULLDISTANCE", Vertex, false) => System::User,
        ("POSITION", Fragment, false) => plain(BuiltIn::FragCoord, float4),
        ("POSITION" | "CLIPDISTANCE" | "CULLDISTANCE", Fragment, true) => System::Misplaced,
        ("POSITION", ..) => plain(BuiltIn::Position, float4),
        ("CLIPDISTANCE", ..) => System::BuiltIn(BuiltIn::ClipDistance, Holder::Shared),
        ("CULLDISTANCE", ..) => System::BuiltIn(BuiltIn::CullDistance, Holder::Shared),
        ("TARGET", Fragment, true) => System::Target,
        ("VERTEXID", Vertex, false) => plain(BuiltIn::VertexIndex, Ty::UINT),
        ("INSTANCEID", Vertex, false) => plain(BuiltIn::InstanceIndex, Ty::UINT),
        ("STARTVERTEXLOCATION", Vertex, false) => plain(BuiltIn::BaseVertex, Ty::INT),
        ("STARTINSTANCELOCATION", Vertex, false) => plain(BuiltIn::BaseInstance, Ty::UINT),
        ("DEPTH" | "DEPTHGREATEREQUAL" | "DEPTHLESSEQUAL", Fragment, true) => plain(BuiltIn::FragDepth, Ty::FLOAT),
        ("STENCILREF", Fragment, true) => plain(BuiltIn::FragStencilRefEXT, Ty::UINT),
        ("COVERAGE", Fragment, _) => System::BuiltIn(BuiltIn::SampleMask, Holder::Array(Base::Uint, 1)),
        ("INNERCOVERAGE", Fragment, false) => plain(BuiltIn::FullyCoveredEXT, Ty::BOOL),
        ("ISFRONTFACE", Fragment, false) => plain(BuiltIn::FrontFacing, Ty::BOOL),
        ("SAMPLEINDEX", Fragment, false) => plain(BuiltIn::SampleId, Ty::UINT),
        ("BARYCENTRICS", Fragment, false) => plain(BuiltIn::BaryCoordKHR, Ty::vector(Base::Float, 3)),
        ("SHADINGRATE", Fragment, false) => plain(BuiltIn::ShadingRateKHR, Ty::UINT),
        ("SHADINGRATE", Vertex | Geometry | Mesh, true) => plain(BuiltIn::PrimitiveShadingRateKHR, Ty::UINT),
        ("DISPATCHTHREADID", _, false) if has_threads => plain(BuiltIn::GlobalInvocationId, uint3),
        ("GROUPID", _, false) if has_threads => plain(BuiltIn::WorkgroupId, uint3),
        ("GROUPTHREADID", _, false) if has_threads => plain(BuiltIn::LocalInvocationId, uint3),
        ("GROUPINDEX", _, false) if has_threads => plain(BuiltIn::LocalInvocationIndex, Ty::UINT),
        ("OUTPUTCONTROLPOINTID", TessControl, false) | ("GSINSTANCEID", Geometry, false) => {
            plain(BuiltIn::InvocationId, Ty::UINT)
        }
        ("DOMAINLOCATION", TessEvaluation, false) => plain(BuiltIn::TessCoord, Ty::vector(Base::Float, 3)),
        ("TESSFACTOR", TessControl, true) | ("TESSFACTOR", TessEvaluation, false) => {
            System::BuiltIn(BuiltIn::TessLevelOuter, Holder::Array(Base::Float, 4))
        }
        ("INSIDETESSFACTOR", TessControl, true) | ("INSIDETESSFACTOR", TessEvaluation, false) => {
            System::BuiltIn(BuiltIn::TessLevelInner, Holder::Array(Base::Float, 2))
        }
        ("PRIMITIVEID", TessControl | TessEvaluation | Fragment, false)
        | ("PRIMITIVEID", Geometry, _)
        | ("PRIMITIVEID", Mesh, true) => plain(BuiltIn::PrimitiveId, Ty::UINT),
        ("RENDERTARGETARRAYINDEX", ..) if if is_output { is_last } else { stage == Fragment } => {
            plain(BuiltIn::Layer, Ty::UINT)
        }
        ("VIEWPORTARRAYINDEX", ..) if if is_output { is_last } else { stage == Fragment } => {
            plain(BuiltIn::ViewportIndex, Ty::UINT)
        }
        ("VIEWID", _, false) if stage != Compute => plain(BuiltIn::ViewIndex, Ty::UINT),
        ("CULLPRIMITIVE", Mesh, true) => plain(BuiltIn::CullPrimitiveEXT, Ty::BOOL),
        (
            "VERTEXID"
            | "INSTANCEID"
            | "ISFRONTFACE"
            | "RENDERTARGETARRAYINDEX"
            | "VIEWPORTARRAYINDEX"
            | "SHADINGRATE"
            | "PRIMITIVEID",
            ..,
        ) => System::User,
        _ => System::Misplaced,
    }
}

/// The execution mode that writing the semantic `name` implies.
pub fn implied_mode(name: &str) -> Option<ExecutionMode> {
    match name {
        "SV_DEPTHGREATEREQUAL" => Some(ExecutionMode::DepthGreater),
        "SV_DEPTHLESSEQUAL" => Some(ExecutionMode::DepthLess),
        _ => None,
    }
}

/// What `[[vk::builtin(name)]]` is in a stage.
pub fn named_built_in(name: &str, stage: Stage, is_output: bool) -> Option<System> {
    let (built_in, ty, is_allowed) = match name {
        "PointSize" => (BuiltIn::PointSize, Ty::FLOAT, stage != Fragment && (is_output || stage != Vertex)),
        "HelperInvocation" => (BuiltIn::HelperInvocation, Ty::BOOL, stage == Fragment && !is_output),
        "BaseVertex" => (BuiltIn::BaseVertex, Ty::INT, stage == Vertex && !is_output),
        "BaseInstance" => (BuiltIn::BaseInstance, Ty::INT, stage == Vertex && !is_output),
        "DrawIndex" => (BuiltIn::DrawIndex, Ty::INT, matches!(stage, Vertex | Task | Mesh) && !is_output),
        "DeviceIndex" => (BuiltIn::DeviceIndex, Ty::INT, !is_output),
        _ => return None,
    };
    Some(if is_allowed { System::BuiltIn(built_in, Holder::Plain(ty)) } else { System::Misplaced })
}
