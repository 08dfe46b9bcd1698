//! The GLSL front end.

mod diagnostics;
mod interface;
mod limits;

use polyshade::{Environment, Options};

/// What checking `text` as the file `name` reports, without that name.
fn messages(name: &str, text: &str) -> String {
    crate::messages(name, text, &Options::default())
}

/// The lines of the SPIR-V for `text` that have one of `words`.
fn assembly(name: &str, text: &str, mut options: Options, words: &[&str]) -> String {
    options.environment = Environment::Vulkan1_3;
    crate::assembly(name, text, &options, words)
}
