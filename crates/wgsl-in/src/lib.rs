//! The WGSL front end.
//!
//! [`lower`] parses the text to a flat tree, then checks and lowers each declaration in one walk, in order of
//! dependency. The uniformity analysis runs last, on the IR.
//!
//! Whatever has an error is left out, and its uses fail silently, so one run reports each independent mistake once.

mod check;
mod dump;
mod syntax;
mod uniformity;

use polyshade_base::{Diagnostic, Diagnostics, SourceFile, Span, closest_match};
use polyshade_ir::{Module, Type};
pub use uniformity::check_barriers;

/// How to read WGSL.
#[derive(Clone, Copy, Debug, Default)]
pub struct Options {
    /// Accepts what native wgpu programs use beyond WebGPU.
    pub native: bool,
}

/// The module of `file`, unless it has errors.
pub fn lower(file: &SourceFile, options: Options, diagnostics: &mut Diagnostics) -> Option<Module> {
    analyze(file, options, false, diagnostics).map(|analysis| analysis.module)
}

/// The syntax tree of `file` as indented text with lines and types, unless it has errors.
pub fn syntax_tree(file: &SourceFile, options: Options, diagnostics: &mut Diagnostics) -> Option<String> {
    analyze(file, options, true, diagnostics).map(|analysis| dump::dump(file, &analysis))
}

struct Analysis {
    ast: syntax::ast::Ast,
    module: Module,
    /// The type of each expression, if that was asked for.
    types: Vec<Type>,
}

fn analyze(file: &SourceFile, options: Options, keep_types: bool, diagnostics: &mut Diagnostics) -> Option<Analysis> {
    let mut module = Module::default();
    let ast = syntax::parse(file, &mut module.names, diagnostics);
    let mut types = vec![Type::VOID; if keep_types { ast.expressions.len() } else { 0 }];
    let graph = check::check(&ast, &mut module, options, &mut types, diagnostics);
    uniformity::check(file, &module, &ast.filters, &graph, diagnostics);
    diagnostics.sort();
    (!diagnostics.has_errors()).then_some(Analysis { ast, module, types })
}

/// Proof that an error has been reported.
#[derive(Clone, Copy, Debug)]
struct Reported;

type Outcome<T = ()> = Result<T, Reported>;

#[cold]
fn unknown_name<'a>(span: Span, what: &str, name: &str, known: impl IntoIterator<Item = &'a str>) -> Diagnostic {
    let error = Diagnostic::error(span, format!("unknown {what} `{name}`"));
    match closest_match(name, known) {
        Some(close) => error.help(format!("did you mean `{close}`?")),
        None => error,
    }
}
