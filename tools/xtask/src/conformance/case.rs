//! Cases: a shader, how to compile it, and what must come of it. `docs/testing.md` describes the format.

use std::collections::BTreeMap;
use std::io::Read;
use std::path::Path;

use anyhow::{Context, Result, anyhow};
use polyshade::{BufferLayout, Environment, HlslVersion, Language, Options, Stage};
use serde::{Deserialize, Serialize};
use serde_json::Value;

use crate::vulkan::{Buffer, Bytes};

#[derive(Clone, Default, Deserialize, Serialize)]
#[serde(default)]
pub struct Case {
    pub id: String,
    pub lang: String,
    pub source: String,
    #[serde(skip_serializing_if = "BTreeMap::is_empty")]
    pub files: BTreeMap<String, String>,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub stage: Option<String>,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub entry: Option<String>,
    #[serde(skip_serializing_if = "BTreeMap::is_empty")]
    pub defines: BTreeMap<String, Value>,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub overrides: Option<BTreeMap<String, Value>>,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub env: Option<String>,
    #[serde(skip_serializing_if = "BTreeMap::is_empty")]
    pub options: BTreeMap<String, Value>,
    pub expect: Verdict,
    pub tags: Vec<String>,
    pub targets: Vec<String>,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub run: Option<Run>,
}

#[derive(Clone, Copy, Default, PartialEq, Eq, Deserialize, Serialize)]
#[serde(rename_all = "lowercase")]
pub enum Verdict {
    #[default]
    Accept,
    Reject,
}

#[derive(Clone, Deserialize, Serialize)]
pub struct Run {
    pub dispatch: [u32; 3],
    pub buffers: Vec<Buffer>,
    pub expect: Vec<Expectation>,
}

/// What a buffer must hold, read from its start as an array of one type.
#[derive(Clone, Deserialize, Serialize)]
pub struct Expectation {
    #[serde(default)]
    pub set: u32,
    pub binding: u32,
    #[serde(rename = "type")]
    pub ty: String,
    pub values: Vec<Value>,
}

/// The cases in a suite, in a shader, or in all the files of a directory.
pub fn load(path: &Path) -> Result<Vec<Case>> {
    if path.is_dir() {
        let mut paths = std::fs::read_dir(path)?.map(|entry| Ok(entry?.path())).collect::<Result<Vec<_>>>()?;
        paths.sort();
        return Ok(paths.iter().map(|path| load(path)).collect::<Result<Vec<_>>>()?.concat());
    }
    load_file(path).with_context(|| format!("cannot load `{}`", path.display()))
}

fn load_file(path: &Path) -> Result<Vec<Case>> {
    let (mut file, mut text) = (std::fs::File::open(path)?, String::new());
    let extension = path.extension().unwrap_or_default().to_string_lossy();
    match &*extension {
        "gz" => flate2::read::GzDecoder::new(file).read_to_string(&mut text)?,
        _ => file.read_to_string(&mut text)?,
    };
    if matches!(&*extension, "gz" | "jsonl") {
        return text.lines().map(|line| Ok(serde_json::from_str(line)?)).collect();
    }
    let header: String = text.lines().filter_map(|line| line.strip_prefix("//!").or(line.strip_prefix(";!"))).collect();
    let id = path.file_name().unwrap_or_default().to_string_lossy().into();
    Ok(vec![Case { id, lang: extension.into(), source: text, ..serde_json::from_str(&header)? }])
}

impl Case {
    pub fn language(&self) -> Result<Language> {
        Language::from_name(&self.lang).ok_or_else(|| anyhow!("`{}` is not a language", self.lang))
    }

    pub fn has_tag(&self, tag: &str) -> bool {
        self.tags.iter().any(|own| own == tag)
    }

    /// Whether its buffers may be laid out more tightly than Vulkan's default rules allow.
    pub fn allows_any_layout(&self) -> bool {
        let is_asked_for =
            ["scalar_block_layout", "buffer_standard_layout"].iter().any(|name| self.source.contains(name));
        is_asked_for
            || self.lang == "spvasm"
            || self.options.contains_key("layout")
            || self.tags.iter().any(|tag| tag.ends_with("-layout"))
    }

    pub fn options(&self) -> Result<Options> {
        let mut options = Options::default();
        options.language = Some(self.language()?);
        options.stage = Stage::ALL.iter().copied().find(|stage| Some(stage.name()) == self.stage.as_deref());
        options.entry = self.entry.clone();
        options.native = self.has_tag("naga-ext");
        options.environment = self.env.as_deref().and_then(Environment::from_name).unwrap_or_default();
        let text = |value: &Value| value.as_str().map_or_else(|| value.to_string(), str::to_owned);
        let option = |name: &str| self.options.get(name).map(text).unwrap_or_default();
        options.defines = self.defines.iter().map(|(name, body)| (name.clone(), text(body))).collect();
        options.includes = Some(std::sync::Arc::new(self.files.clone()));
        options.hlsl_version =
            HlslVersion::ALL.iter().copied().find(|it| it.name() == option("hlsl-version")).unwrap_or_default();
        options.layout = BufferLayout::ALL.iter().copied().find(|it| it.name() == option("layout")).unwrap_or_default();
        options.enable_16bit_types = option("enable-16bit-types") == "true";
        options.row_major = option("row-major") == "true";
        options.auto_map = option("auto-map") == "true";
        for (key, value) in self.overrides.iter().flatten() {
            options.overrides.push((key.clone(), value.to_string().parse()?));
        }
        Ok(options)
    }
}

impl Buffer {
    /// The whole contents: its data, and then zeroes.
    pub fn filled(&self) -> Self {
        let mut bytes = self.data.0.clone();
        bytes.resize(self.size.max(bytes.len()), 0);
        Self { data: Bytes(bytes), ..self.clone() }
    }
}
