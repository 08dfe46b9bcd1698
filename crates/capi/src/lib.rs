//! `libpolyshade`: polyshade's own C interface, from which its header is generated, and shaderc's.
//!
//! # Safety
//!
//! Every function has the same contract, which the header states: a pointer is null or is valid for what its type and
//! its size say, a string ends in a zero, and a handle has come from this library and has not been freed.

#![expect(unsafe_code, reason = "this is the foreign boundary, with one contract")]

mod compile;
mod foreign;
mod includes;
mod options;
mod result;
mod shaderc;
