//! Finds the shaders to time.

use std::path::{Path, PathBuf};

use anyhow::{Context, Result};
use polyshade::{HlslVersion, Language, Options, Source, Stage};
use serde::Deserialize;

pub struct Input {
    pub path: PathBuf,
    pub name: String,
    pub bytes: Vec<u8>,
    pub language: Language,
    pub stage: Option<Stage>,
    pub entry: Option<String>,
}

impl Input {
    pub fn source(&self) -> Source<'_> {
        Source::new(&self.name, &self.bytes)
    }

    pub fn options(&self) -> Options {
        let mut options = Options::default();
        (options.language, options.stage, options.entry) = (Some(self.language), self.stage, self.entry.clone());
        options.native = true;
        // The peer knows no later HLSL.
        options.hlsl_version = HlslVersion::V2018;
        options
    }
}

#[derive(Deserialize)]
struct Listed {
    file: PathBuf,
    stage: String,
    entry: String,
}

/// The shader at `path`, or those under it, by language and then by size.
pub fn find(path: &Path) -> Result<Vec<Input>> {
    let path = path.canonicalize().with_context(|| format!("cannot open {}", path.display()))?;
    let manifest = path.ancestors().take(3).map(|folder| folder.join("manifest.json")).find(|file| file.exists());
    let listed: Vec<Listed> =
        manifest.map_or(Ok(Vec::new()), |file| anyhow::Ok(serde_json::from_slice(&std::fs::read(file)?)?))?;
    let (mut inputs, mut waiting) = (Vec::new(), vec![path]);
    while let Some(path) = waiting.pop() {
        if path.is_dir() {
            waiting
                .extend(path.read_dir()?.map(|entry| entry.map(|entry| entry.path())).collect::<Result<Vec<_>, _>>()?);
            continue;
        }
        let name = path.file_name().unwrap_or_default().to_string_lossy().into_owned();
        let (source, row) = (Source::new(&name, ""), listed.iter().find(|row| path.ends_with(&row.file)));
        let Some(language) = source.language() else { continue };
        let stage =
            row.and_then(|row| Stage::ALL.iter().copied().find(|stage| stage.name() == row.stage)).or(source.stage());
        inputs.push(Input {
            bytes: std::fs::read(&path)?,
            path,
            name,
            language,
            stage,
            entry: row.map(|row| row.entry.clone()),
        });
    }
    inputs.sort_by_key(|input| (input.language.name(), input.bytes.len()));
    Ok(inputs)
}
