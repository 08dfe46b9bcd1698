//! Included files on disk.

use std::collections::HashMap;
use std::io::Read;
use std::path::{Path, PathBuf};
use std::sync::Mutex;

use crate::Includes;

/// Finds included files on disk, beside their includer and then in some folders. It remembers what it has found, so
/// use one for each source.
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
    /// A search that also looks in `folders`, as `-I` does.
    pub fn new(folders: impl IntoIterator<Item = impl Into<PathBuf>>) -> Self {
        Self { folders: folders.into_iter().map(Into::into).collect(), found: Mutex::default() }
    }

    /// The files that have been included so far, each once.
    pub fn found(&self) -> Vec<String> {
        self.found.lock().expect("no holder panics").in_order.clone()
    }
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
