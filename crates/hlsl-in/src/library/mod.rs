//! The built-in declarations that are written in HLSL. A part is parsed only if the source has one of its names.

use polyshade_base::{Diagnostics, Handle, Name, Names, SourceMap, Span};
use polyshade_cfamily::Token;
use polyshade_cfamily::preprocess::{self, Dialect, Input, NoIncludes};

const PARTS: [(u8, &str); 6] = [
    (HELPERS, include_str!("helpers.hlsl")),
    (WAVE, include_str!("wave.hlsl")),
    (RAY, include_str!("ray.hlsl")),
    (QUERY, include_str!("ray_query.hlsl")),
    (PIPELINE, include_str!("ray_pipeline.hlsl")),
    (VULKAN, include_str!("vulkan.hlsl")),
];

const HELPERS: u8 = 1;
const WAVE: u8 = 1 << 1;
const RAY: u8 = 1 << 2;
const QUERY: u8 = 1 << 3;
const PIPELINE: u8 = 1 << 4;
const VULKAN: u8 = 1 << 5;

/// The parts that a source with `name` in it may need.
fn parts_for(name: &str) -> u8 {
    let starts = |prefixes: &[&str]| prefixes.iter().any(|prefix| name.starts_with(prefix));
    match name {
        "Barrier" | "lit" | "dst" | "msad4" | "dot2add" | "D3DCOLORtoUBYTE4" | "AddUint64" | "GetSamplePosition" => {
            HELPERS
        }
        "QuadAny" | "QuadAll" | "WaveMatch" => WAVE,
        "RayDesc" | "RAY_FLAG" => RAY,
        "RayQuery" => RAY | QUERY,
        "TraceRay"
        | "ReportHit"
        | "CallShader"
        | "IgnoreHit"
        | "AcceptHitAndEndSearch"
        | "DispatchRaysIndex"
        | "DispatchRaysDimensions"
        | "WorldRayOrigin"
        | "WorldRayDirection"
        | "ObjectRayOrigin"
        | "ObjectRayDirection"
        | "RayTMin"
        | "RayTCurrent"
        | "RayFlags"
        | "InstanceIndex"
        | "InstanceID"
        | "GeometryIndex"
        | "PrimitiveIndex"
        | "HitKind"
        | "ObjectToWorld"
        | "WorldToObject"
        | "ObjectToWorld3x4"
        | "ObjectToWorld4x3"
        | "WorldToObject3x4"
        | "WorldToObject4x3"
        | "BuiltInTriangleIntersectionAttributes" => RAY | PIPELINE,
        _ if name.len() < 7 => 0,
        _ if starts(&["pack_", "unpack_"]) => HELPERS,
        _ if starts(&["WaveMultiPrefix"]) => WAVE,
        _ if starts(&["RAY_FLAG_", "HIT_KIND_"]) => RAY,
        _ if starts(&["COMMITTED_", "CANDIDATE_", "RAYQUERY_FLAG"]) => RAY | QUERY,
        _ if name == "ReadClock" || name.ends_with("Scope") => VULKAN,
        _ => 0,
    }
}

struct NoMacros;

impl Dialect for NoMacros {
    fn predefined(&self, _: &str) -> Option<i64> {
        None
    }
}

/// Appends the tokens of the parts that the source needs, if any, and an end.
pub fn append(tokens: &mut Vec<Token>, sources: &mut SourceMap, names: &mut Names, diagnostics: &mut Diagnostics) {
    let needed = (0..names.count()).fold(0, |needed, index| needed | parts_for(&names[Name::new(index)]));
    let text: String = PARTS.iter().filter(|part| needed & part.0 != 0).map(|part| part.1).collect();
    if let Some(file) = (needed != 0).then(|| sources.add("<built-in>".to_owned(), text.into(), Span::NONE)).flatten() {
        let input = Input { file, defines: &[], includes: &NoIncludes };
        tokens.extend(preprocess::preprocess(input, &mut NoMacros, sources, names, diagnostics).tokens);
    }
}
