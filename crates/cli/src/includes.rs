//! Included files on disk, and the depfile that lists them.

use std::collections::HashMap;
use std::io::Read;
use std::path::{Path, PathBuf};
use std::sync::Mutex;

use polyshade::Includes;

/// Looks for a file beside its includer and then in the `-I` folders, and remembers what it has found.
#[derive(Debug, Default)]
pub struct Folders {
    folders: Vec<PathBuf>,
    found: Mutex<Found>,
}

#[derive(Debug, Default)]
struct Found {
    /// The first path by which each real file was reached.
    paths: HashMap<PathBuf, String>,
    in_order: Vec<String>,
}

impl Folders {
    pub fn new(folders: &[PathBuf]) -> Self {
        Self { folders: folders.to_vec(), found: Mutex::default() }
    }

    /// A rule of Make that `targets` depend on `input` and on the files that it has included.
    pub fn make_rule(&self, targets: &[String], input: &Path) -> String {
        let found = self.found.lock().expect("no holder panics");
        let sources = std::iter::once(input.display().to_string()).chain(found.in_order.iter().cloned());
        format!("{}: {}\n", targets.join(" "), sources.map(|source| make_word(&source)).collect::<Vec<_>>().join(" "))
    }
}

/// `path` as one word of Make or Ninja. A line break cannot be quoted, and becomes a file that is always missing.
pub fn make_word(path: &str) -> String {
    let quote = |character| match character {
        ' ' | '\t' | '#' => format!("\\{character}"),
        ':' if !cfg!(windows) => "\\:".to_owned(),
        '$' => "$$".to_owned(),
        '\n' | '\r' => "?".to_owned(),
        _ => character.to_string(),
    };
    path.chars().map(quote).collect()
}

impl Includes for Folders {
    fn find(&self, name: &str, includer: &str, angled: bool) -> Option<String> {
        let beside = Path::new(includer).with_file_name(name);
        let (first, last) = if angled { (None, Some(beside)) } else { (Some(beside), None) };
        let mut candidates = first.into_iter().chain(self.folders.iter().map(|folder| folder.join(name))).chain(last);
        let path = candidates.find(|path| path.is_file())?;
        let mut found = self.found.lock().expect("no holder panics");
        let Found { paths, in_order } = &mut *found;
        let first_path = paths.entry(path.canonicalize().ok()?).or_insert_with(|| {
            in_order.push(path.display().to_string());
            path.display().to_string()
        });
        Some(first_path.clone())
    }

    fn read(&self, path: &str) -> Result<Vec<u8>, String> {
        const PAST_ANY_LIMIT: u64 = 1 << 29;
        let mut bytes = Vec::new();
        let read = std::fs::File::open(path).and_then(|file| file.take(PAST_ANY_LIMIT).read_to_end(&mut bytes));
        read.map(|_| bytes).map_err(|error| error.to_string())
    }
}
