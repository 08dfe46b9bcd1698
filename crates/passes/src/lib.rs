//! Passes from IR to IR. A back end is a short list of them, then a writer that decides nothing.
//!
//! Each pass is written once, and takes what differs between targets as data. It runs on a [`Program`]: the
//! functions that the entry points reach. A pass first scans for work, and rebuilds only the functions that have some.

pub mod bindings;
pub mod constants;
pub mod demote;
pub mod exits;
pub mod fallthrough;
pub mod handles;
pub mod interface;
pub mod interlock;
pub mod local;
pub mod memory;
mod optimize;
pub mod overrides;
pub mod pointers;
mod program;
mod safety;
pub mod specialize;
mod spirv;
pub mod usage;
pub mod workgroup;

pub use optimize::{legalize, optimize};
pub use program::{Program, root_of};
pub use safety::Safety;
pub use spirv::prepare_for_spirv;
