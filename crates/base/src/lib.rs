//! What every stage of the compiler needs: handles, names, source locations, diagnostics and limits.

mod arena;
mod diagnostic;
pub mod limits;
mod names;
mod order;
mod source;
mod suggest;

pub use arena::{Arena, Handle};
pub use diagnostic::{Diagnostic, Diagnostics, Note, Severity};
pub use names::{Name, Names};
pub use order::Order;
pub use source::{FileId, Position, SourceFile, SourceMap, Span};
pub use suggest::closest_match;

/// A hash map with a fast hasher. Its iteration order varies between runs, so it must never reach the output.
pub type HashMap<K, V> = hashbrown::HashMap<K, V>;

/// A hash set with a fast hasher. Its iteration order varies between runs, so it must never reach the output.
pub type HashSet<T> = hashbrown::HashSet<T>;
