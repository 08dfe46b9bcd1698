//! Checks and lowers in one walk, on demand: a declaration is resolved when something names it, and a function is
//! lowered, from a queue, once for each way in which it is called.
//!
//! An expression gives an [`Operand`], which may be a place or a resource that has no instructions yet. Resources
//! stay symbolic through local variables and calls wherever they can. Where one must be a value, it is a pointer,
//! which legalization later removes.

mod access;
mod aggregate;
mod assign;
mod bindings;
mod call;
mod conditional;
mod convert;
mod deduce;
mod definition;
mod entry;
mod expression;
mod function;
mod inline_spirv;
mod intrinsics;
mod invoke;
mod layout;
mod lowered;
mod methods;
mod names;
mod operand;
mod operators;
mod overload;
mod records;
mod resolve;
mod resources;
mod statement;
mod statics;
mod symbols;
mod templates;
mod uniforms;
mod unreached;
mod writes;

use polyshade_base::{Diagnostic, Diagnostics, HashMap, Name, Span};
use polyshade_cfamily::ast::{Ast, DeclId, ExprId};
use polyshade_cfamily::lower::{Exits, Scopes};
use polyshade_cfamily::{Failure, Outcome};
use polyshade_ir::{Builder, FunctionId, Module, Value};

use self::names::Meaning;
use self::operand::{Operand, Repr};
pub use self::symbols::{EntityId, ScopeId};
use crate::Options;
use crate::syntax::Syntax;
use crate::types::{Ty, Types};
use crate::words::Words;

/// Levels of expressions, types and declarations that are being resolved inside one another.
const DEPTH: usize = 320;

pub struct Lowerer<'a> {
    syntax: &'a Syntax,
    ast: &'a Ast,
    words: &'a Words,
    options: &'a Options<'a>,
    diagnostics: &'a mut Diagnostics,
    builder: Builder<'a>,
    types: Types,
    symbols: symbols::Symbols,
    locals: Scopes<Meaning>,
    context: Context,
    functions: function::Functions,
    resources: resources::Resources,
    uniforms: uniforms::Uniforms,
    statics: statics::Statics,
    interface: entry::Interface,
    layouts: layout::Layouts,
    writes: writes::Writes,
    /// What the operands that are too large for a [`Repr`] refer to.
    wholes: Vec<Operand>,
    texels: Vec<methods::Texel>,
    /// What each name is as a number or an intrinsic, once that has been asked.
    cache: Vec<names::Cached>,
    /// The type that each `?:` had when it was last lowered, where that was not its first branch's.
    conditional_types: HashMap<ExprId, Ty>,
    /// The condition and the operands of each `?:` between floats that are literals.
    literal_choices: HashMap<(Option<FunctionId>, Value), [Value; 3]>,
    /// The variables that a `switch` made before its cases.
    hoisted: HashMap<DeclId, Value>,
    depth: usize,
    /// Whether the functions being lowered are reached by nothing, and will be dropped.
    is_only_checking: bool,
    /// The type of each expression, if a syntax tree is to show them.
    expr_types: Option<HashMap<ExprId, Ty>>,
}

/// Where the code that is being lowered stands.
#[derive(Clone, Copy)]
struct Context {
    scope: ScopeId,
    /// Declarations after this token are not visible.
    position: u32,
    function: Option<FunctionId>,
    this: Option<Operand>,
    result: Ty,
    /// The local variable whose initializer this is.
    initializing: Option<(Name, Ty)>,
    has_returned: bool,
    /// Whether a variable may hide another of the same scope, as that of a loop may before HLSL 2021.
    may_redeclare: bool,
    /// Whether the function's result is `precise`.
    is_precise: bool,
    exits: Exits,
}

impl Context {
    fn new(scope: ScopeId, position: u32) -> Self {
        Self {
            scope,
            position,
            function: None,
            this: None,
            result: Ty::VOID,
            initializing: None,
            has_returned: false,
            may_redeclare: false,
            is_precise: false,
            exits: Exits::default(),
        }
    }
}

impl<'a> Lowerer<'a> {
    pub fn new(
        syntax: &'a Syntax,
        words: &'a Words,
        options: &'a Options<'a>,
        module: &'a mut Module,
        diagnostics: &'a mut Diagnostics,
        records_types: bool,
    ) -> Self {
        let names = module.names.count();
        Self {
            syntax,
            ast: &syntax.ast,
            words,
            options,
            diagnostics,
            types: Types::new(),
            symbols: symbols::Symbols::new(names, syntax.decls.len()),
            locals: Scopes::new(names),
            context: Context::new(ScopeId::global(), u32::MAX),
            functions: Default::default(),
            resources: resources::Resources::new(&module.names),
            uniforms: Default::default(),
            statics: Default::default(),
            interface: Default::default(),
            layouts: Default::default(),
            writes: writes::Writes::new(names),
            wholes: Vec::new(),
            texels: Vec::new(),
            cache: vec![names::Cached::Unknown; names],
            conditional_types: HashMap::default(),
            literal_choices: HashMap::default(),
            hoisted: HashMap::default(),
            depth: 0,
            is_only_checking: false,
            expr_types: records_types.then(HashMap::default),
            builder: Builder::new(module),
        }
    }

    /// Fills the module, or reports errors.
    pub fn run(&mut self) {
        self.declare_all(self.syntax.library, ScopeId::global());
        self.declare_all(self.syntax.top_level, ScopeId::global());
        self.check_declarations();
        self.lower_entry_points();
        self.assign_bindings();
        if self.options.check_unreached {
            self.check_unreached();
        }
        if !self.diagnostics.has_errors() {
            self.mark_non_uniform();
            if self.functions.has_precise {
                polyshade_cfamily::lower::propagate_precise(self.builder.module);
            }
        }
    }

    /// The type that `expr` was found to have, as text.
    pub fn type_text(&self, expr: ExprId) -> Option<String> {
        self.expr_types.as_ref()?.get(&expr).map(|&ty| self.show(ty))
    }

    pub fn text(&self, name: Name) -> &str {
        &self.builder.module.names[name]
    }

    fn intern(&mut self, text: &str) -> Name {
        self.builder.module.names.intern(text)
    }

    fn show(&self, ty: Ty) -> String {
        self.types.show(ty, &self.builder.module.names)
    }

    fn report<T>(&mut self, result: Outcome<T>) -> Option<T> {
        result.map_err(|failure| failure.report(self.diagnostics)).ok()
    }

    fn warn(&mut self, span: Span, message: impl Into<String>) {
        self.diagnostics.push(Diagnostic::warning(span, message));
    }

    /// Runs `lower` as code in `scope` at `position`, from which the current function's names cannot be seen.
    fn within<T>(&mut self, scope: ScopeId, position: u32, lower: impl FnOnce(&mut Self) -> T) -> T {
        let (context, span) = (std::mem::replace(&mut self.context, Context::new(scope, position)), self.builder.span);
        let outer = self.locals.isolate();
        let result = lower(self);
        self.locals.close(outer);
        (self.context, self.builder.span) = (context, span);
        result
    }

    /// Runs `lower` one level deeper.
    #[inline]
    fn nested<T>(&mut self, span: Span, lower: impl FnOnce(&mut Self) -> Outcome<T>) -> Outcome<T> {
        if self.depth >= DEPTH {
            return Err(too_deep(span));
        }
        self.depth += 1;
        let result = lower(self);
        self.depth -= 1;
        result
    }
}

#[cold]
fn too_deep(span: Span) -> Failure {
    Failure::new(
        span,
        format!("expressions, types and templates depend on each other past the limit of {DEPTH} levels"),
    )
}
