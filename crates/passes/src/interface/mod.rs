//! Passes on the inputs and outputs of a stage.

mod built_ins;
mod conventions;
mod derived;
mod flatten;
mod locations;
mod unread;

pub use built_ins::{BuiltIns, split_built_ins};
pub use conventions::{adjust_position, drop_point_size};
pub use derived::derive_built_ins;
pub(crate) use derived::first_bits;
pub use flatten::{Interface, Varying, flatten};
pub use locations::join_components;
use polyshade_ir::{BuiltIn, GlobalId, Module, Pointer, Space};
pub use unread::{forget_inputs, has_inputs};

/// The built-in value that `global` is, if it lies in `space`.
fn built_in_of(module: &Module, global: GlobalId, space: Space) -> Option<BuiltIn> {
    module.globals[global].attributes.built_in.filter(|_| module.pointer_of(global).space == space)
}

/// Makes an input or output a private variable, for other code to fill or to read.
fn make_private(program: &mut crate::Program, globals: &[GlobalId]) {
    globals.iter().for_each(|&id| program.module.globals[id].attributes = Default::default());
    program.retarget(globals, |pointer| Pointer::plain(pointer.pointee, Space::Private));
}
