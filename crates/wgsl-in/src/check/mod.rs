//! Checks the syntax tree and lowers it to IR, in one walk.
//!
//! An expression's phase is the kind of its IR value: a constant for a const-expression, a deferred value for an
//! override-expression, and anything else at run time.

mod builtin;
mod call_graph;
mod expression;
mod item;
mod names;
mod predeclared;
mod statement;
mod types;

pub use call_graph::{CallGraph, Scopes};
use polyshade_base::{Arena, Diagnostic, Diagnostics, Handle, Name, Span};
use polyshade_ir::{Builder, Module, Scalar, Type, Value};
pub use types::spell;

use self::names::Meaning;
use crate::syntax::ast::{Ast, ExpressionId, Extensions, LocalId};
use crate::{Options, Outcome, Reported};

/// Fills `module` from `ast`, and `types` with the type of each expression that it has room for.
pub fn check(
    ast: &Ast,
    module: &mut Module,
    options: Options,
    types: &mut [Type],
    diagnostics: &mut Diagnostics,
) -> CallGraph {
    let mut checker = Checker {
        ast,
        diagnostics,
        is_native: options.native,
        meanings: Arena::filled(Meaning::Unknown, module.names.count()),
        locals: Arena::filled(None, ast.locals.len()),
        catalog: types::Catalog::default(),
        items: item::Items::default(),
        graph: CallGraph::new(module.names.find("ptr").is_some()),
        body: statement::Body::default(),
        spine: Vec::with_capacity(16),
        is_unevaluated: false,
        reported_features: Vec::new(),
        expression_types: types,
        ir: Builder::new(module),
    };
    checker.items();
    checker.graph
}

struct Checker<'a> {
    ast: &'a Ast,
    ir: Builder<'a>,
    diagnostics: &'a mut Diagnostics,
    is_native: bool,
    /// What each name means at module scope.
    meanings: Arena<Name, Meaning>,
    /// What each local stands for; `None` until it is declared, or if its declaration has an error.
    locals: Arena<LocalId, Option<Operand>>,
    catalog: types::Catalog,
    items: item::Items,
    graph: CallGraph,
    body: statement::Body,
    /// The operators and accesses that wait for their left operand.
    spine: Vec<ExpressionId>,
    /// Whether this is the right side of a constant `&&` or `||` that skips it, where only types are checked.
    is_unevaluated: bool,
    /// The features whose absence has been reported, which is done once each.
    reported_features: Vec<Feature>,
    expression_types: &'a mut [Type],
}

/// The result of an expression.
#[derive(Clone, Copy)]
struct Operand {
    value: Value,
    /// For a reference, the type of the pointer to the same memory.
    ty: Type,
    at: ExpressionId,
    category: Category,
}

#[derive(Clone, Copy, PartialEq, Eq)]
enum Category {
    Value,
    Reference,
    /// A reference to a vector's component, whose address cannot be taken.
    Component,
}

impl Operand {
    #[inline]
    fn new(value: Value, ty: Type, at: ExpressionId) -> Self {
        Self { value, ty, at, category: Category::Value }
    }

    #[inline]
    fn is_constant(self) -> bool {
        self.value.as_constant().is_some()
    }

    /// Whether it is known before the shader runs.
    #[inline]
    fn is_early(self) -> bool {
        self.is_constant() || self.value.is_deferred()
    }
}

/// Something that a shader may use only after asking for it.
#[derive(Clone, Copy, PartialEq, Eq)]
enum Feature {
    Extension(Extensions),
    Native,
}

impl Checker<'_> {
    #[inline]
    fn span(&self, expression: ExpressionId) -> Span {
        self.ast.expressions[expression].span
    }

    fn name(&self, name: Name) -> &str {
        &self.ir.module.names[name]
    }

    /// `ty` as the user would write it.
    #[cold]
    fn spell(&self, ty: Type) -> String {
        spell(self.ir.module, ty)
    }

    #[inline]
    fn record_type(&mut self, expression: ExpressionId, ty: Type) {
        if let Some(slot) = self.expression_types.get_mut(expression.index()) {
            *slot = ty;
        }
    }

    #[cold]
    fn report(&mut self, diagnostic: Diagnostic) -> Reported {
        self.diagnostics.push(diagnostic);
        Reported
    }

    #[cold]
    fn error<T>(&mut self, span: Span, message: impl Into<String>) -> Outcome<T> {
        Err(self.report(Diagnostic::error(span, message)))
    }

    #[cold]
    fn error_at<T>(&mut self, expression: ExpressionId, message: impl Into<String>) -> Outcome<T> {
        self.error(self.span(expression), message)
    }

    /// Reports that `operand` is not what was `expected`.
    #[cold]
    fn mismatch<T>(&mut self, operand: Operand, expected: &str) -> Outcome<T> {
        self.error_at(operand.at, format!("expected {expected}, found `{}`", self.spell(operand.ty)))
    }

    /// Reports `what`, unless the shader may use `feature`. Checking goes on as if it could.
    #[inline]
    fn need(&mut self, feature: Feature, span: Span, what: &str) {
        let is_on = match feature {
            Feature::Extension(extension) => self.ast.enabled.contains(extension),
            Feature::Native => self.is_native,
        };
        if !is_on {
            self.report_feature(feature, span, what);
        }
    }

    #[cold]
    fn report_feature(&mut self, feature: Feature, span: Span, what: &str) {
        if self.reported_features.contains(&feature) {
            return;
        }
        self.reported_features.push(feature);
        self.report(match feature {
            Feature::Extension(extension) => {
                let name = extension.iter_names().map(|(name, _)| name.to_lowercase()).collect::<String>();
                Diagnostic::error(span, format!("{what} needs the extension `{name}`"))
                    .help(format!("add `enable {name};` at the top of the file"))
            }
            Feature::Native => Diagnostic::error(span, format!("{what} is not part of WebGPU; `--native` allows it")),
        });
    }

    #[inline]
    fn need_scalar(&mut self, scalar: Scalar, span: Span) {
        match scalar {
            Scalar::F16 => self.need(Feature::Extension(Extensions::F16), span, "the type `f16`"),
            Scalar::I64 | Scalar::U64 | Scalar::F64 => self.need(Feature::Native, span, "a 64-bit type"),
            _ => {}
        }
    }
}
