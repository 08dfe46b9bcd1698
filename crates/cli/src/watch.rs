//! Waits for files to change.

use std::collections::HashSet;
use std::path::{Path, PathBuf};
use std::sync::mpsc::{self, Receiver};
use std::time::{Duration, SystemTime};

use notify::event::{CreateKind, EventKind, ModifyKind};
use notify::{Event, RecommendedWatcher, RecursiveMode, Watcher as _};

use crate::batch::Failure;

/// Editors save in several steps, which are one change if they come this close together.
const SETTLING: Duration = Duration::from_millis(30);

/// It watches folders, since editors replace the files in them.
pub struct Watcher {
    system: RecommendedWatcher,
    events: Receiver<notify::Result<Event>>,
    files: HashSet<PathBuf>,
    folders: HashSet<PathBuf>,
}

/// The paths by which events may name `path`: in its real folder, and where a link leads.
pub fn spellings(path: &Path) -> impl Iterator<Item = PathBuf> + use<> {
    let in_folder = || Some(std::path::absolute(path).ok()?.parent()?.canonicalize().ok()?.join(path.file_name()?));
    in_folder().into_iter().chain(path.canonicalize())
}

impl Watcher {
    pub fn new() -> Result<Self, Failure> {
        let (sender, events) = mpsc::channel();
        let system = notify::recommended_watcher(sender).map_err(failure)?;
        Ok(Self { system, events, files: HashSet::new(), folders: HashSet::new() })
    }

    /// Watches `files` too, and gives those of them that changed unwatched, `since` they began to be read.
    pub fn add(
        &mut self,
        files: impl Iterator<Item = PathBuf>,
        since: SystemTime,
    ) -> Result<HashSet<PathBuf>, Failure> {
        let mut missed = HashSet::new();
        for file in files {
            if let Some(folder) = file.parent().filter(|&folder| self.folders.insert(folder.to_owned())) {
                self.system.watch(folder, RecursiveMode::NonRecursive).map_err(failure)?;
            }
            if self.files.insert(file.clone())
                && file.metadata().and_then(|it| it.modified()).is_ok_and(|time| time > since)
            {
                missed.insert(file);
            }
        }
        Ok(missed)
    }

    /// Adds the files that change next to `changed`. With `or_new`, a new file beside them ends the wait too, since it may be one
    /// that was missing.
    pub fn wait(&self, mut changed: HashSet<PathBuf>, or_new: bool) -> Result<HashSet<PathBuf>, Failure> {
        loop {
            let event =
                if changed.is_empty() { self.events.recv().ok() } else { self.events.recv_timeout(SETTLING).ok() };
            let Some(Event { kind, paths, .. }) = event.transpose().map_err(failure)? else { return Ok(changed) };
            let is_new = or_new && kind == EventKind::Create(CreateKind::File);
            if !matches!(kind, EventKind::Access(_) | EventKind::Modify(ModifyKind::Metadata(_))) {
                changed
                    .extend(paths.into_iter().filter(|path| self.files.contains(path) || is_new && !is_hidden(path)));
            }
        }
    }
}

/// Outputs start as hidden files, and must not count as news.
fn is_hidden(path: &Path) -> bool {
    path.file_name().is_some_and(|name| name.as_encoded_bytes().starts_with(b"."))
}

fn failure(error: notify::Error) -> Failure {
    Failure::Io(format!("cannot watch for changes: {error}"))
}
