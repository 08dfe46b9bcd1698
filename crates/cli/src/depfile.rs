//! The rules of Make and Ninja that say what an output was made from.

use std::path::Path;

use polyshade::Folders;

/// A rule that `targets`, which are words already, depend on `inputs` and on the files that they have included.
pub fn rule(targets: &[String], inputs: &[&Path], includes: &Folders) -> String {
    let sources: Vec<_> = inputs.iter().map(word).chain(includes.found().iter().map(word)).collect();
    format!("{}: {}\n", targets.join(" "), sources.join(" "))
}

/// `path` as one word of Make or Ninja. A line break cannot be quoted, and becomes a file that is always missing.
pub fn word(path: impl AsRef<Path>) -> String {
    let quote = |character| match character {
        ' ' | '\t' | '#' => format!("\\{character}"),
        ':' if !cfg!(windows) => "\\:".to_owned(),
        '$' => "$$".to_owned(),
        '\n' | '\r' => "?".to_owned(),
        _ => character.to_string(),
    };
    path.as_ref().to_string_lossy().chars().map(quote).collect()
}
