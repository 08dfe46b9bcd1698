//! SPIR-V for Vulkan: [`write()`] turns a module into words, and [`read()`] turns words into a module.

mod environment;
mod grammar;
mod read;
mod spelling;
mod text;
mod words;
mod write;

pub use environment::Environment;
pub use read::{decode, read};
pub use text::{Assembly, Listing, assemble, disassemble, disassemble_with_names};
pub use write::{Options, Sources, write};
