//! The IR as text, for people and for tests. The form is unstable; `docs/ir.md` describes it.
//!
//! ```text
//! layout #1 = array(4, _)
//! global @counts: ptr<storage, array<u32>, #1> binding(0, 0)
//!
//! fn @main {
//!   %0: ptr<storage, u32> = access @counts, 3u
//!   store %0, 1u
//!   return
//! }
//!
//! entry "main" compute @main workgroup_size(1u, 1u, 1u)
//! ```

mod parse;
mod parse_code;
mod parse_types;
mod print;
mod print_code;
mod spelling;
mod tokens;

pub use parse::parse;
#[cfg(feature = "serde")]
pub(crate) use print::Printer;
pub use print::print;
