//! SPIR-V for Vulkan: [`write()`] turns a module into words.

mod environment;
mod grammar;
mod text;
mod words;
mod write;

pub use environment::Environment;
pub use text::{Assembly, assemble, disassemble, disassemble_with_names};
pub use write::{Options, write};
