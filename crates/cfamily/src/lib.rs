//! What the HLSL and GLSL front ends share. A front end runs the three parts in turn, and supplies what is its own
//! through one trait for each.
//!
//! | step | gives | the language supplies |
//! | --- | --- | --- |
//! | [`preprocess`](preprocess::preprocess) | one array of [`Token`]s | [`preprocess::Dialect`]: macros, directives |
//! | [`parse`] | a flat [`Ast`](ast::Ast) | [`parse::Grammar`]: declarations, types, attributes |
//! | [`lower`] | IR | [`lower::Lowering`]: the meaning of expressions and declarations |
//!
//! Every step fails with a [`Failure`], which the enclosing statement or declaration reports before it goes on.

pub mod ast;
pub mod dump;
mod failure;
mod lexer;
pub mod literal;
pub mod lower;
pub mod parse;
pub mod preprocess;
mod token;

pub use failure::{Failure, Outcome, fail};
pub use token::{Token, TokenKind};
