//! Where `#include` finds files.

use std::collections::BTreeMap;
use std::fmt::Debug;
use std::path::{Component, Path, PathBuf};

/// Finds and reads the files that HLSL and GLSL include. A map from paths to texts is one.
pub trait Includes: Debug + Send + Sync {
    /// The path of the file that the file `includer` calls `name`, in angle brackets if `angled`. Slashes in `name`
    /// lean forward. One file should always get one path, or `#pragma once` cannot tell that it is the same.
    fn find(&self, name: &str, includer: &str, angled: bool) -> Option<String>;

    /// The contents at a path that [`find`](Self::find) gave, or why they cannot be read.
    fn read(&self, path: &str) -> Result<Vec<u8>, String>;
}

/// A name is looked for beside its includer, and then as it is.
impl Includes for BTreeMap<String, String> {
    fn find(&self, name: &str, includer: &str, _: bool) -> Option<String> {
        let paths = [Path::new(includer).with_file_name(name), name.into()];
        paths.iter().map(|path| normalized(path)).find(|path| self.contains_key(path))
    }

    fn read(&self, path: &str) -> Result<Vec<u8>, String> {
        self.get(path).map(|text| text.clone().into_bytes()).ok_or_else(|| "there is no such file".to_owned())
    }
}

/// `path` without `.` and `..`, and with forward slashes.
fn normalized(path: &Path) -> String {
    let mut plain = PathBuf::new();
    for component in path.components() {
        match component {
            Component::CurDir => {}
            Component::ParentDir if plain.file_name().is_some() => _ = plain.pop(),
            other => plain.push(other),
        }
    }
    plain.to_string_lossy().replace('\\', "/")
}
