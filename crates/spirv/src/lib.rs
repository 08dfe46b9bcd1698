//! SPIR-V for Vulkan: [`write()`] turns a module into words.

mod environment;
mod grammar;
mod words;
mod write;

pub use environment::Environment;
pub use write::{Options, write};
