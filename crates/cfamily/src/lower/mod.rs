//! The lowering that both languages share: scopes, folding, places and control flow.

mod flow;
mod fold;
mod place;
mod precise;
mod scopes;

pub use flow::{Exits, Lowering, short_circuit, statement, statements};
pub use fold::Fold;
pub use place::{Components, Place};
pub use precise::propagate_precise;
pub use scopes::{Outer, Scopes};
