//! Types. Two types are the same exactly when their handles are equal.

mod handle;
mod kind;
mod table;

pub use handle::Type;
pub use kind::*;
pub use table::Types;
