//! The built-in inputs and outputs.

use polyshade_ir::{BuiltIn, Scalar, Stage, Type};

use crate::syntax::ast::Extensions;

pub struct BuiltInValue {
    pub name: &'static str,
    /// The Vulkan built-in that it is, or for a linear index, that it is computed from.
    pub built_in: BuiltIn,
    /// `Type::VOID` for the array of clip distances.
    pub ty: Type,
    pub input_of: &'static [Stage],
    pub output_of: &'static [Stage],
    pub extension: Extensions,
}

impl BuiltInValue {
    /// Whether it numbers in one dimension what [`built_in`](Self::built_in) does in three.
    pub fn is_linear_index(&self) -> bool {
        self.ty == Type::U32 && matches!(self.built_in, BuiltIn::GlobalInvocationId | BuiltIn::WorkgroupId)
    }
}

const fn input(name: &'static str, built_in: BuiltIn, ty: Type, input_of: &'static [Stage]) -> BuiltInValue {
    BuiltInValue { name, built_in, ty, input_of, output_of: &[], extension: Extensions::empty() }
}

const fn subgroup(name: &'static str, built_in: BuiltIn, input_of: &'static [Stage]) -> BuiltInValue {
    BuiltInValue { extension: Extensions::SUBGROUPS, ..input(name, built_in, Type::U32, input_of) }
}

pub const VEC3U: Type = Type::vector(Scalar::U32, 3);
const VERTEX: &[Stage] = &[Stage::Vertex];
const FRAGMENT: &[Stage] = &[Stage::Fragment];
const COMPUTE: &[Stage] = &[Stage::Compute];

pub static BUILT_IN_VALUES: [BuiltInValue; 20] = [
    BuiltInValue { output_of: VERTEX, ..input("position", BuiltIn::Position, Type::vector(Scalar::F32, 4), FRAGMENT) },
    input("vertex_index", BuiltIn::VertexIndex, Type::U32, VERTEX),
    input("instance_index", BuiltIn::InstanceIndex, Type::U32, VERTEX),
    BuiltInValue {
        output_of: VERTEX,
        extension: Extensions::CLIP_DISTANCES,
        ..input("clip_distances", BuiltIn::ClipDistance, Type::VOID, &[])
    },
    input("front_facing", BuiltIn::FrontFacing, Type::BOOL, FRAGMENT),
    BuiltInValue { output_of: FRAGMENT, ..input("frag_depth", BuiltIn::FragDepth, Type::F32, &[]) },
    BuiltInValue {
        extension: Extensions::PRIMITIVE_INDEX,
        ..input("primitive_index", BuiltIn::PrimitiveId, Type::U32, FRAGMENT)
    },
    input("sample_index", BuiltIn::SampleId, Type::U32, FRAGMENT),
    BuiltInValue { output_of: FRAGMENT, ..input("sample_mask", BuiltIn::SampleMask, Type::U32, FRAGMENT) },
    input("local_invocation_id", BuiltIn::LocalInvocationId, VEC3U, COMPUTE),
    input("local_invocation_index", BuiltIn::LocalInvocationIndex, Type::U32, COMPUTE),
    input("global_invocation_id", BuiltIn::GlobalInvocationId, VEC3U, COMPUTE),
    input("global_invocation_index", BuiltIn::GlobalInvocationId, Type::U32, COMPUTE),
    input("workgroup_id", BuiltIn::WorkgroupId, VEC3U, COMPUTE),
    input("workgroup_index", BuiltIn::WorkgroupId, Type::U32, COMPUTE),
    input("num_workgroups", BuiltIn::NumWorkgroups, VEC3U, COMPUTE),
    subgroup("subgroup_invocation_id", BuiltIn::SubgroupLocalInvocationId, &[Stage::Fragment, Stage::Compute]),
    subgroup("subgroup_size", BuiltIn::SubgroupSize, &[Stage::Fragment, Stage::Compute]),
    subgroup("subgroup_id", BuiltIn::SubgroupId, COMPUTE),
    subgroup("num_subgroups", BuiltIn::NumSubgroups, COMPUTE),
];
