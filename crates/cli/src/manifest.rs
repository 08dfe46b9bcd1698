//! Manifests, which list a project's shaders with their options, permutations and targets.

use std::collections::BTreeMap;
use std::ops::Range;
use std::path::{Path, PathBuf};

use polyshade::{Options, Target};
use serde::Deserialize;
use toml::{Spanned, Value};

use crate::jobs::{Job, Product};
use crate::{files, flags};

/// The most permutations of a manifest.
const PERMUTATIONS: usize = 1 << 18;

type Table = BTreeMap<String, Spanned<Value>>;

/// A place in the manifest, and what is wrong there.
type Fault = (Range<usize>, String);

#[derive(Deserialize)]
#[serde(rename_all = "kebab-case", deny_unknown_fields)]
struct Manifest {
    version: Spanned<u32>,
    out_dir: PathBuf,
    to: Option<Spanned<Value>>,
    #[serde(default)]
    options: Table,
    #[serde(default)]
    shader: Vec<Shader>,
}

#[derive(Deserialize)]
#[serde(deny_unknown_fields)]
struct Shader {
    source: Spanned<PathBuf>,
    name: Option<String>,
    to: Option<Spanned<Value>>,
    #[serde(default)]
    options: Table,
    #[serde(default)]
    permutations: Table,
}

/// Options, with what the library leaves to the command.
#[derive(Clone, Default)]
struct Settings {
    options: Options,
    folders: Vec<PathBuf>,
    files: Vec<PathBuf>,
}

/// The jobs of the manifest at `path`, in its order.
pub fn read(path: &Path, out_dir: Option<&Path>) -> Result<Vec<Job>, String> {
    let text = files::read_text(path)?;
    let parsed = toml::from_str(&text).map_err(|error| (error.span().unwrap_or_default(), error.message().to_owned()));
    parsed.and_then(|manifest| jobs(&manifest, path, out_dir)).map_err(|(span, message)| {
        let line = 1 + text.bytes().take(span.start).filter(|&byte| byte == b'\n').count();
        format!("{}:{line}: {message}", path.display())
    })
}

fn jobs(manifest: &Manifest, path: &Path, out_dir: Option<&Path>) -> Result<Vec<Job>, Fault> {
    if *manifest.version.as_ref() != 1 {
        return Err((manifest.version.span(), "this release reads manifests of version 1".to_owned()));
    }
    let root = path.parent().unwrap_or(path);
    let out_dir = out_dir.map_or_else(|| root.join(&manifest.out_dir), Path::to_owned);
    let common = Settings { files: vec![path.to_owned()], ..Settings::default() }.with(&manifest.options, root)?;
    let mut jobs = Vec::new();
    for shader in &manifest.shader {
        let (settings, source) = (common.clone().with(&shader.options, root)?, shader.source.as_ref());
        let targets = shader.to.as_ref().or(manifest.to.as_ref()).map_or(Ok(vec![Target::Spirv]), targets)?;
        let name = shader.name.clone().unwrap_or_else(|| source.file_name().unwrap_or_default().display().to_string());
        for (name, options) in permutations(shader, (name, settings.options), PERMUTATIONS - jobs.len())? {
            let output = |&target: &Target| (target, out_dir.join(format!("{name}.{}", target.name())));
            let job = Job::new(
                root.join(source),
                Product::Translated(targets.iter().map(output).collect()),
                options,
                &settings.folders,
            );
            jobs.push(Job { settings: settings.files.clone(), ..job });
        }
    }
    Ok(jobs)
}

impl Settings {
    fn with(mut self, table: &Table, root: &Path) -> Result<Self, Fault> {
        for (name, values) in table {
            for text in texts(values)? {
                self.set(name, &text, root).map_err(|message| (values.span(), message))?;
            }
        }
        Ok(self)
    }

    fn set(&mut self, name: &str, text: &str, root: &Path) -> Result<(), String> {
        match name {
            "include" => self.folders.push(root.join(text)),
            "bindings" => {
                // Rules that are given one by one come later, and so overrule the file's.
                self.options.bindings.rules.splice(..0, flags::read_plan(&root.join(text))?.rules);
                self.files.push(root.join(text));
            }
            _ => self.options.set(name, text)?,
        }
        Ok(())
    }
}

/// The name and the options of each combination of macros, if there are at most `room`.
fn permutations(shader: &Shader, plain: (String, Options), room: usize) -> Result<Vec<(String, Options)>, Fault> {
    let axes = shader
        .permutations
        .iter()
        .map(|(name, values)| Ok((name, texts(values)?)))
        .collect::<Result<Vec<_>, Fault>>()?;
    if axes.iter().try_fold(1usize, |count, axis| count.checked_mul(axis.1.len())).is_none_or(|count| count > room) {
        return Err((shader.source.span(), format!("a manifest is limited to {PERMUTATIONS} permutations")));
    }
    let mut all = vec![plain];
    for (name, values) in axes {
        let pairs = all.iter().flat_map(|known| values.iter().map(move |value| (known.clone(), value)));
        all = pairs.map(|(known, value)| with_macro(known, name, value)).collect();
    }
    Ok(all)
}

/// `true` defines a macro as 1, and `false` leaves it undefined, which suits both `#if` and `#ifdef`.
fn with_macro((mut label, mut options): (String, Options), name: &str, value: &str) -> (String, Options) {
    let plain = |text: &str| text.replace(|it: char| !it.is_ascii_alphanumeric() && !"+-.".contains(it), "_");
    if value != "false" {
        label +=
            &if value == "true" { format!(".{}", plain(name)) } else { format!(".{}-{}", plain(name), plain(value)) };
        options.defines.push((name.to_owned(), if value == "true" { "1" } else { value }.to_owned()));
    }
    (label, options)
}

fn targets(names: &Spanned<Value>) -> Result<Vec<Target>, Fault> {
    texts(names)?.iter().map(|name| name.parse().map_err(|message| (names.span(), message))).collect()
}

/// A value, or each in a list, as text.
fn texts(value: &Spanned<Value>) -> Result<Vec<String>, Fault> {
    let text = |item: &Value| match item {
        Value::String(text) => Some(text.clone()),
        Value::Integer(_) | Value::Float(_) | Value::Boolean(_) => Some(item.to_string()),
        _ => None,
    };
    let items = value.as_ref().as_array().map_or(std::slice::from_ref(value.as_ref()), Vec::as_slice);
    let texts = items.iter().map(text).collect::<Option<Vec<_>>>().filter(|texts| !texts.is_empty());
    texts.ok_or_else(|| (value.span(), "expected a string, a number, `true` or `false`, or a list of some".to_owned()))
}
