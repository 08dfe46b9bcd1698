//! Types: how they are written, what is known of each, and the automatic conversions between them.

mod conversion;
mod facts;
mod memory;
mod specifier;
mod spelling;

pub use conversion::{concrete, converts, unify};
pub use facts::{Catalog, ResultStruct, Traits};
pub use specifier::Generator;
pub use spelling::{space_name, spell};
