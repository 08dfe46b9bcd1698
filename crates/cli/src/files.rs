//! Reading inputs, and writing outputs whole or not at all.

use std::io::{self, Read, Write};
use std::path::Path;

use crate::batch::Failure;

/// Whether `path` stands for standard input or output.
pub fn is_standard_stream(path: &Path) -> bool {
    path.as_os_str() == "-"
}

/// The name that diagnostics show for an input.
pub fn display_name(path: &Path) -> String {
    if is_standard_stream(path) { "<stdin>".to_owned() } else { path.display().to_string() }
}

pub fn read(path: &Path) -> Result<Vec<u8>, Failure> {
    let mut bytes = Vec::new();
    let read =
        if is_standard_stream(path) { io::stdin().read_to_end(&mut bytes).map(|_| bytes) } else { std::fs::read(path) };
    read.map_err(|error| Failure::Io(format!("cannot read `{}`: {error}", display_name(path))))
}

/// The text of a file of settings.
pub fn read_text(path: &Path) -> Result<String, String> {
    let bytes = std::fs::read(path).map_err(|error| format!("cannot read `{}`: {error}", path.display()))?;
    Ok(encoding_rs::UTF_8.decode(&bytes).0.into_owned())
}

pub fn create_folder(path: &Path) -> Result<(), Failure> {
    std::fs::create_dir_all(path).map_err(|error| Failure::Io(format!("cannot create `{}`: {error}", path.display())))
}

pub fn write(path: &Path, bytes: &[u8]) -> Result<(), Failure> {
    let written = if is_standard_stream(path) { print(bytes) } else { replace(path, bytes) };
    written.map_err(|error| Failure::Io(format!("cannot write `{}`: {error}", path.display())))
}

fn print(bytes: &[u8]) -> io::Result<()> {
    let mut stdout = io::stdout().lock();
    match stdout.write_all(bytes).and_then(|()| stdout.flush()) {
        // A reader such as `head` has seen all that it wants.
        Err(error) if error.kind() == io::ErrorKind::BrokenPipe => Ok(()),
        result => result,
    }
}

/// Renames a finished file into place, so that a failure leaves the earlier one as it was.
fn replace(path: &Path, bytes: &[u8]) -> io::Result<()> {
    // A rename would replace a link or a device, where the user means what it leads to.
    let existing = std::fs::metadata(path).ok();
    if existing.as_ref().is_some_and(|existing| !existing.is_file()) {
        return std::fs::write(path, bytes);
    }
    let path = if existing.is_some() { path.canonicalize()? } else { std::path::absolute(path)? };
    let directory = path.parent().unwrap_or(&path);
    // Unlike a temporary file's usual mode, this one follows the umask.
    let mut file = tempfile::Builder::new().make_in(directory, |temporary| std::fs::File::create_new(temporary))?;
    file.write_all(bytes)?;
    if let Some(existing) = existing {
        file.as_file().set_permissions(existing.permissions())?;
    }
    file.persist(&path).map(drop).map_err(|failure| failure.error)
}
