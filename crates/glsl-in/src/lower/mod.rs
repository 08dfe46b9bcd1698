//! Checks the declarations in order and lowers them to IR.
//!
//! A constant expression is one whose value is a constant, or a deferred value where it depends on a specialization
//! constant. At global scope the builder holds the code that initializes global variables.

mod cooperative;
mod declaration;
mod dump;
mod entry;
mod expression;
mod function;
mod intrinsics;
pub mod library;
mod memory_layout;
mod operand;
mod spelling;
mod statement;
mod types;
mod writes;

use polyshade_base::{Diagnostics, Handle, Name, SourceMap, Span, closest_match};
use polyshade_cfamily::ast::{Ast, ExprId};
use polyshade_cfamily::lower::{Exits, Scopes};
use polyshade_cfamily::{Failure, Outcome, bail};
use polyshade_ir::{Builder, Module, Stage, Type, Value};

use self::operand::Operand;
use crate::Options;
use crate::extensions::{Features, Gate};
use crate::profile::Profile;
use crate::syntax::Syntax;
use crate::words::{self, Word, Words};

/// Fills `module`. Gives the syntax tree as text if there are `tree_sources` to take its lines from.
pub fn lower(
    syntax: &Syntax,
    words: &Words,
    profile: &Profile,
    options: &Options,
    module: &mut Module,
    tree_sources: Option<&SourceMap>,
    diagnostics: &mut Diagnostics,
) -> Option<String> {
    let (names, stage) = (module.names.count(), profile.stage.expect("the profile has been checked"));
    let mut lowerer = Lowerer {
        syntax,
        ast: &syntax.ast,
        words,
        profile,
        options,
        stage,
        has_syntax_errors: diagnostics.has_errors(),
        diagnostics,
        scopes: Scopes::new(names),
        predeclared: vec![None; names],
        writes: writes::Writes::find(syntax, words, names),
        exits: Exits::default(),
        result: None,
        precision: declaration::DefaultPrecision::new(profile, stage),
        types: types::Types::default(),
        layouts: memory_layout::Layouts::default(),
        early: expression::Early::default(),
        functions: function::Functions::default(),
        globals: declaration::Globals::default(),
        shader: entry::Shader::default(),
        intrinsics: intrinsics::Intrinsics::default(),

        precise: None,
        expression_types: vec![Type::VOID; if tree_sources.is_some() { syntax.ast.exprs.len() } else { 0 }],
        builder: Builder::new(module),
    };
    lowerer.start();
    for &declaration in &syntax.globals {
        let outcome = lowerer.declaration(declaration);
        lowerer.report(outcome);
        if lowerer.diagnostics.is_full() {
            return None;
        }
    }
    let outcome = lowerer.finish();
    lowerer.report(outcome);
    tree_sources.map(|sources| lowerer.tree(sources))
}

struct Lowerer<'a> {
    syntax: &'a Syntax,
    ast: &'a Ast,
    words: &'a Words,
    profile: &'a Profile,
    options: &'a Options<'a>,
    stage: Stage,
    /// Whether declarations may have been lost, so that an unknown name is no news.
    has_syntax_errors: bool,
    diagnostics: &'a mut Diagnostics,
    builder: Builder<'a>,
    scopes: Scopes<Symbol>,
    /// The built-in variables and the numbers that have been used, by the index of their names.
    predeclared: Vec<Option<Operand>>,
    writes: writes::Writes,
    exits: Exits,
    /// The return type of the function being lowered; `None` at global scope.
    result: Option<Type>,
    precision: declaration::DefaultPrecision,
    types: types::Types,
    layouts: memory_layout::Layouts,
    early: expression::Early,
    functions: function::Functions,
    globals: declaration::Globals,
    shader: entry::Shader,
    intrinsics: intrinsics::Intrinsics,
    /// The names of the members that are `precise`; `None` until something is.
    precise: Option<Vec<Name>>,
    /// The type of each expression, if a dump needs them.
    expression_types: Vec<Type>,
}

/// What a declared name stands for.
#[derive(Clone, Copy)]
enum Symbol {
    Operand(Operand),
    /// A member of a block that has no instance name: the block, and the member's position.
    Member(Operand, u32),
    /// A uniform outside any block, by its position in the block that gathers them.
    Loose(u32),
    Type(Type),
    /// The latest of the overloads.
    Function(function::SignatureId),
    /// Its declaration has an error.
    Failed,
}

impl Lowerer<'_> {
    #[inline]
    fn span(&self, expr: ExprId) -> Span {
        self.ast.span(expr)
    }

    fn text(&self, name: Name) -> &str {
        &self.builder.module.names[name]
    }

    #[inline]
    fn report<T>(&mut self, outcome: Outcome<T>) -> Option<T> {
        outcome.map_err(|failure| failure.report(self.diagnostics)).ok()
    }

    /// Fails unless an enabled extension gives `what`.
    #[inline]
    fn need(&self, features: Features, span: Span, what: &str) -> Outcome<()> {
        self.profile.require(Gate::with(features), span, what)
    }

    /// Fails unless this is one of the `stages` that have `what`.
    #[inline]
    fn need_stage(&self, stages: &[Stage], span: Span, what: &str) -> Outcome<()> {
        if !stages.is_empty() && !stages.contains(&self.stage) {
            bail!(span, "a {} shader has no `{what}`", self.stage.name());
        }
        Ok(())
    }

    /// Declares `name` in the innermost scope.
    #[inline]
    fn bind(&mut self, name: Name, span: Span, symbol: Symbol) -> Outcome<()> {
        if self.text(name).starts_with("gl_") {
            bail!(span, "names that start with `gl_` are reserved");
        }
        if self.scopes.find_innermost(name).is_some_and(|earlier| !matches!(earlier, Symbol::Failed)) {
            bail!(span, "`{}` is already declared in this scope", self.text(name));
        }
        self.scopes.declare(name, symbol);
        Ok(())
    }

    /// The error for a `name` that is not the `role` that was expected.
    #[cold]
    fn unknown(&self, name: Name, span: Span, role: &str) -> Failure {
        let text = self.text(name);
        let what = match (self.scopes.find(name), self.words.of(name)) {
            (Some(Symbol::Failed), _) => return Failure::REPORTED,
            (Some(Symbol::Type(_)), _) | (None, Word::Type(_)) => "a type",
            (Some(Symbol::Function(_)), _) | (None, Word::Function(_)) => "a function",
            (Some(_), _) => "a variable",
            (None, Word::Reserved) => {
                return Failure::new(span, format!("`{text}` is reserved, and Vulkan's GLSL has no use for it"));
            }
            (None, Word::Plain) => return self.undeclared(text, span),
            (None, _) => "a keyword",
        };
        Failure::new(span, format!("expected {role}, but `{text}` is {what}"))
    }

    fn undeclared(&self, text: &str, span: Span) -> Failure {
        const MOST_COMPARED: usize = 2000;
        if let Some((_, gate)) = words::classify(text) {
            return self.profile.unavailable(gate, span, &format!("`{text}`"));
        }
        if self.has_syntax_errors {
            return Failure::REPORTED;
        }
        let failure = Failure::new(span, format!("`{text}` is not declared"));
        let declared = self.scopes.visible().take(MOST_COMPARED).map(|(name, _)| self.text(name));
        match closest_match(text, declared.chain(library::NAMES.iter().copied())) {
            Some(close) => failure.help(format!("did you mean `{close}`?")),
            None => failure,
        }
    }

    /// A number that SPIR-V calls a literal, from a handle.
    fn literal(handle: impl Handle) -> Value {
        Value::literal(handle.index() as u32)
    }
}
