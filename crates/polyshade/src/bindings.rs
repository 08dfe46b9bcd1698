//! The user's part of the binding plan, and plans that span the stages of a pipeline.

use std::fmt;
use std::str::FromStr;

use polyshade_base::{Diagnostic, Order};
use polyshade_ir::Binding;
pub use polyshade_passes::bindings::Kind as ResourceKind;
use polyshade_passes::bindings::{self, Added, Choice, Numbering, Origin, Request};
use serde::{Deserialize, Serialize};

use crate::{Module, Options, Report, Target, TexelFormat, text};

/// Slots and formats that are chosen for resources. Whatever it leaves out is planned automatically.
#[derive(Clone, Debug, Default, PartialEq)]
pub struct BindingPlan {
    /// The rules. Of two for one resource, the later counts.
    pub rules: Vec<BindingRule>,
}

/// What is chosen for one resource. Parse it from `RESOURCE=SLOT` or `RESOURCE=FORMAT`.
///
/// A resource is `SET:BINDING` as the source binds it, `SET:BINDING+SET:BINDING` for a texture with a sampler in
/// OpenGL, `SET:BINDING[N]` for an element of an array in WGSL, or the name of an added buffer such as `push_constants`. `/KIND` after it picks one of the resources at
/// that binding. A slot is `SET:BINDING`, or one number for a target that has no sets.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[serde(deny_unknown_fields)]
pub struct BindingRule {
    #[serde(with = "spelled")]
    resource: Resource,
    #[serde(default, with = "spelled::optional", skip_serializing_if = "Option::is_none")]
    slot: Option<Slot>,
    #[serde(default, with = "spelled::optional", skip_serializing_if = "Option::is_none")]
    format: Option<Format>,
    #[serde(default, with = "spelled::optional", skip_serializing_if = "Option::is_none")]
    target: Option<Target>,
}

#[derive(Serialize, Deserialize)]
#[serde(deny_unknown_fields)]
struct File {
    version: u32,
    #[serde(default)]
    bind: Vec<BindingRule>,
}

impl BindingPlan {
    /// Reads a binding file.
    pub fn from_toml(text: &str) -> Result<Self, String> {
        match toml::from_str(text).map_err(|error| error.to_string())? {
            File { version: 1, bind } => Ok(Self { rules: bind }),
            File { version, .. } => Err(format!("version {version} is newer than this release, which reads version 1")),
        }
    }

    /// The text of a binding file.
    pub fn to_toml(&self) -> String {
        toml::to_string(&File { version: 1, bind: self.rules.clone() }).expect("the rules are tables of strings")
    }

    /// A plan in which the `stages` of one pipeline agree on every slot of `target`. It extends that of `options`.
    pub fn for_pipeline(stages: &[Module], target: Target, options: &Options) -> Result<Self, Report> {
        let (mut requests, mut owners, mut numbering) = (Vec::<Request>::new(), Vec::new(), Numbering::Vulkan);
        for stage in stages {
            let mut module = stage.clone().specialize(options)?;
            let own = match text::options_for(&module, target, options) {
                Some(text) => {
                    numbering = text.language.numbering();
                    polyshade_text_out::prepare(&mut module.ir, &text).map_err(|error| module.failure(error))?.requests
                }
                None => bindings::requests(&module.ir, &[]),
            };
            let used = own.into_iter().filter(|request| request.users != 0);
            requests.extend(used.map(|request| Request { users: u64::MAX, ..request }));
            owners.push((requests.len(), module));
        }
        let slots =
            bindings::plan(&requests, &options.bindings.choices(target), numbering).map_err(|(index, problem)| {
                let (_, module) = &owners[owners.partition_point(|&(end, _)| end <= index)];
                module.failure(Diagnostic::error(module.ir.globals[requests[index].global].span, problem))
            })?;
        let mut planned: Vec<_> = requests.iter().map(|request| request.key).zip(slots).collect();
        planned.order();
        planned.dedup();
        let rules = planned.into_iter().map(|(key, slot)| BindingRule {
            resource: Resource { origin: key.origin, kind: Some(key.kind), copy: key.copy },
            slot: Some(Slot(slot)),
            format: None,
            target: Some(target),
        });
        Ok(Self { rules: options.bindings.rules.iter().cloned().chain(rules).collect() })
    }

    fn rules_for(&self, target: Target) -> impl Iterator<Item = &BindingRule> {
        let target = if target == Target::SpirvAssembly { Target::Spirv } else { target };
        self.rules.iter().filter(move |rule| rule.target.is_none_or(|only| only == target))
    }

    pub(crate) fn choices(&self, target: Target) -> Vec<Choice> {
        let choice = |rule: &BindingRule| {
            let Resource { origin, kind, copy } = rule.resource;
            Some(Choice { origin, kind, copy, slot: rule.slot?.0 })
        };
        self.rules_for(target).filter_map(choice).collect()
    }

    /// The formats, the one that counts first.
    pub(crate) fn formats(&self, target: Target) -> Vec<(Binding, TexelFormat)> {
        let format = |rule: &BindingRule| match rule.resource.origin {
            Origin::Bound(binding) => Some((binding, rule.format?.0)),
            _ => None,
        };
        let mut formats: Vec<_> = self.rules_for(target).filter_map(format).collect();
        formats.reverse();
        formats
    }
}

impl FromStr for BindingRule {
    type Err = String;

    fn from_str(text: &str) -> Result<Self, String> {
        let (resource, choice) = text.split_once('=').ok_or("expected RESOURCE=SLOT or RESOURCE=FORMAT")?;
        let is_slot = choice.starts_with(|first: char| first.is_ascii_digit());
        let (slot, format) = if is_slot { (Some(choice.parse()?), None) } else { (None, Some(choice.parse()?)) };
        Ok(Self { resource: resource.parse()?, slot, format, target: None })
    }
}

#[derive(Clone, Copy, Debug, PartialEq)]
struct Resource {
    origin: Origin,
    kind: Option<ResourceKind>,
    copy: u32,
}

#[derive(Clone, Copy, Debug, PartialEq)]
struct Slot(Binding);

#[derive(Clone, Copy, Debug, PartialEq)]
struct Format(TexelFormat);

impl FromStr for Slot {
    type Err = String;

    fn from_str(text: &str) -> Result<Self, String> {
        let (set, binding) = text.split_once(':').unwrap_or(("0", text));
        let numbers = set.parse().ok().zip(binding.parse().ok());
        numbers
            .map(|(set, binding)| Self(Binding { set, binding }))
            .ok_or_else(|| format!("`{text}` is not SET:BINDING"))
    }
}

impl fmt::Display for Slot {
    fn fmt(&self, formatter: &mut fmt::Formatter) -> fmt::Result {
        write!(formatter, "{}:{}", self.0.set, self.0.binding)
    }
}

fn number(text: &str) -> Result<u32, String> {
    text.parse().map_err(|_| format!("`{text}` is not a number"))
}

impl FromStr for Resource {
    type Err = String;

    fn from_str(text: &str) -> Result<Self, String> {
        let mut parts = text.splitn(3, '/');
        let place = parts.next().unwrap_or_default();
        let origin = match (Added::ALL.iter().find(|added| added.name() == place), place.split_once('+')) {
            (Some(&added), _) => Origin::Added(added),
            (_, Some((texture, sampler))) => Origin::Pair(texture.parse::<Slot>()?.0, sampler.parse::<Slot>()?.0),
            _ => match place.strip_suffix(']').and_then(|place| place.split_once('[')) {
                Some((array, index)) => Origin::Element(array.parse::<Slot>()?.0, number(index)?),
                None => Origin::Bound(place.parse::<Slot>()?.0),
            },
        };
        let kind_named = |name| {
            let known = || ResourceKind::ALL.iter().map(|kind| kind.name()).collect::<Vec<_>>().join(", ");
            let kind = ResourceKind::ALL.iter().copied().find(|kind| kind.name() == name);
            kind.ok_or_else(|| format!("`{name}` is not a kind of resource; those are {}", known()))
        };
        let kind = parts.next().map(kind_named).transpose()?;
        let copy = parts.next().map_or(Ok(0), number)?;
        Ok(Self { origin, kind, copy })
    }
}

impl fmt::Display for Resource {
    fn fmt(&self, formatter: &mut fmt::Formatter) -> fmt::Result {
        match self.origin {
            Origin::Bound(binding) => write!(formatter, "{}", Slot(binding))?,
            Origin::Element(array, index) => write!(formatter, "{}[{index}]", Slot(array))?,
            Origin::Pair(texture, sampler) => write!(formatter, "{}+{}", Slot(texture), Slot(sampler))?,
            Origin::Added(added) => formatter.write_str(added.name())?,
        }
        self.kind.map_or(Ok(()), |kind| write!(formatter, "/{}", kind.name()))?;
        if self.copy == 0 { Ok(()) } else { write!(formatter, "/{}", self.copy) }
    }
}

impl FromStr for Format {
    type Err = String;

    fn from_str(name: &str) -> Result<Self, String> {
        TexelFormat::from_name(name)
            .map(Self)
            .ok_or_else(|| format!("`{name}` is not a texel format such as `rgba8unorm`"))
    }
}

impl fmt::Display for Format {
    fn fmt(&self, formatter: &mut fmt::Formatter) -> fmt::Result {
        formatter.write_str(self.0.name())
    }
}

/// Values that a file holds as they are spelled on the command line.
mod spelled {
    use serde::{Deserialize, Deserializer, Serializer, de};

    pub fn serialize<S: Serializer>(value: &impl std::fmt::Display, serializer: S) -> Result<S::Ok, S::Error> {
        serializer.collect_str(value)
    }

    pub fn deserialize<'de, D: Deserializer<'de>, T: std::str::FromStr<Err = String>>(from: D) -> Result<T, D::Error> {
        String::deserialize(from)?.parse().map_err(de::Error::custom)
    }

    pub mod optional {
        use serde::{Deserializer, Serializer};

        pub fn serialize<S: Serializer>(
            value: &Option<impl std::fmt::Display>,
            serializer: S,
        ) -> Result<S::Ok, S::Error> {
            match value {
                Some(value) => super::serialize(value, serializer),
                None => serializer.serialize_none(),
            }
        }

        pub fn deserialize<'de, D, T>(from: D) -> Result<Option<T>, D::Error>
        where
            D: Deserializer<'de>,
            T: std::str::FromStr<Err = String>,
        {
            super::deserialize(from).map(Some)
        }
    }
}
