//! What a host needs to know about a shader. `reflection.schema.json` describes the same as JSON.

mod gather;
mod types;

pub(crate) use gather::reflect;
use serde::{Deserialize, Serialize};
pub use types::{DataMember, DataType, Texture};

/// The JSON Schema of a [`Reflection`].
pub const SCHEMA: &str = include_str!("reflection.schema.json");

/// The interface of a module. Later releases add fields, and keep these.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[non_exhaustive]
pub struct Reflection {
    /// The version of this format, which is 1.
    pub version: u32,
    /// The target that the slots and the output's names are for.
    pub target: String,
    /// The entry points.
    pub entry_points: Vec<EntryPoint>,
    /// The resources that the source declares, push constants among them.
    pub resources: Vec<Resource>,
    /// The uniform buffers that the translation added, which the host must fill.
    pub added: Vec<AddedBuffer>,
    /// The overrides and specialization constants.
    pub overrides: Vec<Override>,
}

impl Reflection {
    /// The JSON text.
    pub fn to_json(&self) -> String {
        serde_json::to_string_pretty(self).expect("the data has no map") + "\n"
    }
}

/// An entry point.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[non_exhaustive]
pub struct EntryPoint {
    /// Its name in the source.
    pub name: String,
    /// Its stage.
    pub stage: String,
    /// Its name in the output.
    pub output_name: String,
    /// The size of a workgroup. An extent that depends on an override with no value is absent.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub workgroup_size: Option<[Option<u32>; 3]>,
    /// Its inputs.
    pub inputs: Vec<Varying>,
    /// Its outputs.
    pub outputs: Vec<Varying>,
}

/// An input or an output.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[non_exhaustive]
pub struct Varying {
    /// Its name.
    pub name: String,
    /// Its type.
    #[serde(rename = "type")]
    pub ty: DataType,
    /// The built-in value that it is, as SPIR-V names it.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub built_in: Option<String>,
    /// Its first location.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub location: Option<u32>,
    /// Its first component.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub component: Option<u32>,
    /// Its input to dual-source blending.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub blend_source: Option<u32>,
    /// Its semantic in HLSL source.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub semantic: Option<String>,
    /// Its qualifiers, such as `flat` and `invariant`.
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    pub qualifiers: Vec<String>,
}

/// Where the source binds something.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub struct SourceBinding {
    /// The set or group.
    pub set: u32,
    /// The number in it.
    pub binding: u32,
}

/// A buffer, a texture, a sampler, or the push constants.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[non_exhaustive]
pub struct Resource {
    /// Its name in the source.
    pub name: String,
    /// Its [kind](crate::ResourceKind::name), `combined-texture`, `acceleration-structure` or `push-constants`.
    pub kind: String,
    /// What its declaration allows: `read`, `write` or `read-write`.
    pub access: String,
    /// Where the source binds it.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub source: Option<SourceBinding>,
    /// How many there are at that binding. It is absent for an array without a size.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub count: Option<u32>,
    /// The contents of one buffer.
    #[serde(default, rename = "type", skip_serializing_if = "Option::is_none")]
    pub ty: Option<DataType>,
    /// The type of a texture, as the target declares it.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub texture: Option<Texture>,
    /// The buffer whose hidden counter this is.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub counter_of: Option<String>,
    /// The entry points that use it.
    pub uses: Vec<Use>,
    /// Where the host binds it: several places if the translation split it, and none if the output lacks it.
    pub slots: Vec<Slot>,
}

/// What one entry point does with a resource.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[non_exhaustive]
pub struct Use {
    /// The entry point's name.
    pub entry_point: String,
    /// Its stage.
    pub stage: String,
    /// Whether it reads the contents.
    pub reads: bool,
    /// Whether it writes them.
    pub writes: bool,
    /// Whether it compares depths with the texture or the sampler.
    pub compares: bool,
    /// The names of the samplers that it samples the texture with.
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    pub samplers: Vec<String>,
}

/// A place where the host binds something for the target.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[non_exhaustive]
pub struct Slot {
    /// The name in the output, by which early versions of OpenGL bind it.
    pub name: String,
    /// The [kind](crate::ResourceKind::name) of what is bound.
    pub kind: String,
    /// What `index` counts: `binding`; `b`, `t`, `u` or `s`; `buffer`, `texture`, `sampler` or `id`; or
    /// `uniform-buffer`, `storage-buffer`, `texture-unit` or `image-unit`.
    pub table: String,
    /// The set, group, space or argument buffer, for a target that has those.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub set: Option<u32>,
    /// The first index.
    pub index: u32,
    /// The sampler that OpenGL needs at the same unit.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub sampler: Option<SourceBinding>,
    /// The element that goes there, of an array that the target must take apart.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub element: Option<u32>,
    /// The entry points that need it.
    pub entry_points: Vec<String>,
}

/// A uniform buffer of `u32` values that the source lacks.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[non_exhaustive]
pub struct AddedBuffer {
    /// `workgroup_count`, `first_index` or `buffer_sizes`.
    pub purpose: String,
    /// For `buffer_sizes`, the buffers whose sizes in bytes it holds, in order.
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    pub buffers: Vec<String>,
    /// Where the host binds it.
    pub slot: Slot,
}

/// An override or a specialization constant.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[non_exhaustive]
pub struct Override {
    /// Its name.
    pub name: String,
    /// Its id, if the source gives one.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub id: Option<u32>,
    /// Its scalar type.
    #[serde(rename = "type")]
    pub ty: String,
    /// Whether it has a default.
    pub has_default: bool,
    /// The default, if that is a finite constant. A `bool` is zero or one.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub default: Option<serde_json::Number>,
    /// Whether a pipeline can still set it in the output.
    pub is_kept: bool,
}
