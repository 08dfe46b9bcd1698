//! The intermediate representation: typed SSA with structured control flow.
//!
//! A [`Module`] holds interned [`Types`] and [`Constants`], globals, functions and entry points. A function's
//! [`Code`] is one flat list of 16-byte [`Instruction`]s, executed in order. An operand is a [`Value`]: an earlier
//! instruction, or something at module scope. Immediates are values too, so a pass can copy any instruction
//! without knowing its opcode. [`Op`] documents the operands of each.
//!
//! # Control flow
//!
//! Marker instructions open, divide and close *regions*. The parts between markers are *arms*.
//!
//! ```text
//! If condition  ..  [Else ..]        End
//! Loop          ..  [Continuing ..]  End
//! Switch selector  (Case values ..)+ End
//! Block         ..                   End
//! ```
//!
//! An exit names its region by the value of the instruction that opened it, and may carry values. They arrive in
//! the run of `Phi` instructions that directly follows the marker it jumps to:
//!
//! | exit | jumps to |
//! | --- | --- |
//! | `Break` | after the `End` of any enclosing region |
//! | `Continue` | after `Continuing`, or if there is none, after `Loop` |
//! | `Repeat`, `BreakIf` | after `Loop`, whose own operands are the values for the first lap |
//!
//! An arm that does not end in a terminator takes its natural exit, with no values: a loop's body continues, its
//! continuing arm repeats, and any other arm breaks from its own region. Nothing follows a terminator in its arm,
//! and a function ends in one. A continuing arm is left only at its end. A value is visible until the end of its
//! arm, except that a continuing arm also sees what the body defines at its top level before any `Continue`.
//!
//! # Memory
//!
//! Variables are pointers, read by `Load` and written by `Store`; that includes textures and samplers, and shader
//! inputs and outputs. Value types have no layout. A pointer into a buffer has a [`Layout`], so one struct type
//! serves buffers of different layouts and local variables.
//!
//! # Languages
//!
//! Where languages differ, there are two opcodes, such as `Div` and `DivTotal`. Nothing here or downstream asks
//! which language a module came from. SPIR-V's enumerations name what has no neutral name, such as built-in values.

mod builder;
mod code;
mod constant;
#[cfg(feature = "serde")]
mod dump;
pub mod eval;
mod format;
mod layout;
mod module;
mod op;
mod operands;
mod outline;
mod reach;
mod rewrite;
mod scalar;
pub mod text;
mod types;
mod value;
mod verify;

pub use builder::{Builder, Draft};
pub use code::{Code, Flags, Instruction};
pub use constant::{Constant, ConstantKind, Constants};
pub use format::TexelFormat;
pub use layout::{Layout, LayoutKind, Layouts, MemberLayout};
pub use module::*;
pub use op::{Class, Effect, Op, Signature};
pub use operands::{ImageOperands, QuadDirection, Scan, Swizzle, Synchronization};
pub use outline::{Edge, Outline};
pub use reach::Reach;
pub use rewrite::{Rewriter, Source};
pub use scalar::Scalar;
pub use spirv::{self, BuiltIn, Capability, Decoration, ExecutionMode, MemorySemantics, Scope};
pub use types::*;
pub use value::{Value, ValueKind};
pub use verify::{built_in_fits, verify, verify_reached};
