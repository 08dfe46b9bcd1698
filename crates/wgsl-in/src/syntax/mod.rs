//! From text to a syntax tree in which local names are already resolved.

pub mod ast;
mod keywords;
mod lexer;
mod number;
mod parser;
mod token;

use polyshade_base::{Diagnostics, Names, SourceFile};

/// Parses `file`. The tree is well formed even where there are errors.
pub fn parse(file: &SourceFile, names: &mut Names, diagnostics: &mut Diagnostics) -> ast::Ast {
    let tokens = lexer::tokenize(file, names, diagnostics);
    parser::parse(&tokens, names, diagnostics)
}
