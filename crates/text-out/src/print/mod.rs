//! The printing core. It walks each function once, and asks a [`Dialect`] for whatever differs between languages.
//!
//! Types, constants, helpers and globals are declared when they are first printed, into a buffer of their own, so
//! the output holds only what it uses and each declaration follows those that it needs.

mod choices;
mod constants;
mod declarations;
mod expressions;
mod functions;
mod interface;
mod loops;
mod names;
mod pieces;
mod schedule;
mod spellings;
mod statements;

pub(crate) use declarations::Field;
pub(crate) use expressions::Level;
pub(crate) use interface::{Interlock, has_mode, mode_operand};
use names::Namer;
pub(crate) use names::{Label, Vocabulary, Words};
pub(crate) use pieces::{Address, Piece, Typed, emit};
use polyshade_base::{Arena, Diagnostic, HashMap, Names, SourceMap, Span};
use polyshade_ir::{
    Code, Constant, Effect, Flags, FunctionId, GlobalId, Module, Op, Pointer, Scalar, Space, Type, Value,
};
use schedule::Schedule;
pub(crate) use spellings::Spellings;

use crate::{Options, Prepared, Printed};

/// What to print.
pub(crate) struct Job<'a> {
    /// The module, without its names.
    pub module: &'a Module,
    pub names: &'a mut Names,
    pub prepared: &'a Prepared,
    pub options: &'a Options,
    pub sources: Option<&'a SourceMap>,
}

/// An instruction that is being printed.
#[derive(Clone, Copy)]
pub(crate) struct Node<'a> {
    pub index: usize,
    pub op: Op,
    pub flags: Flags,
    pub ty: Type,
    pub operands: &'a [Value],
}

/// The differences between languages that the core handles by itself.
pub(crate) struct Syntax {
    /// The language's name in messages.
    pub name: &'static str,
    /// Whether statements and declarations are WGSL's, and not C's.
    pub is_wgsl: bool,
    pub vocabulary: &'static Vocabulary,
    pub spellings: &'static Spellings,
    /// What comes between a fixed-size array and its index.
    pub elements: &'static str,
    /// The statement that discards a fragment.
    pub discard: &'static str,
    /// Whether `discard` also stops the invocation.
    pub discard_terminates: bool,
    /// Whether variables can be declared `precise`.
    pub has_precise: bool,
    /// Whether an integer literal takes its type from its neighbours.
    pub has_untyped_integers: bool,
    /// Whether a switch with one case is written as a loop that runs once.
    pub avoids_lone_case: bool,
    /// Whether a variable that is never written needs a value.
    pub refuses_undefined: bool,
    /// Whether a switch takes 64 bits.
    pub has_wide_switch: bool,
    /// Whether `#line` takes the name of a file.
    pub names_files: bool,
    /// How an index that differs between invocations is marked.
    pub non_uniform: Option<&'static str>,
}

/// A language. Each function appends to the printer's text, and one that returns `false` has left it to the core.
pub(crate) trait Dialect: Sized {
    const SYNTAX: Syntax;

    /// Whether functions get a global in `space` as a parameter.
    fn is_threaded(space: Space) -> bool;

    /// Whether the usual operator for `op` takes operands of type `ty`.
    fn has_operator(&self, op: Op, ty: Type) -> bool;

    /// Whether its spelling of `op` is a statement, which must define the result.
    fn is_statement(op: Op) -> bool;

    /// Whether its spelling of `op` may mention an operand more than once.
    fn repeats_operands(&self, op: Op) -> bool;

    fn ty(p: &mut Printer<Self>, ty: Type);

    /// A name with its type, as in a declaration.
    fn declarator(p: &mut Printer<Self>, ty: Type, label: Label);

    /// One number or truth value, which is not negative.
    fn literal(p: &mut Printer<Self>, scalar: Scalar, lane: u64);

    /// The zero value of a type that is not numeric.
    fn zero(p: &mut Printer<Self>, ty: Type);

    /// Opens a constant array or struct, and returns what closes it.
    fn open_aggregate(p: &mut Printer<Self>, ty: Type, is_outermost: bool) -> &'static str;

    /// What precedes the declarator of a constant at module scope.
    const CONSTANT: &'static str;

    fn expression(p: &mut Printer<Self>, it: Node, level: Level) -> bool;

    /// Whole lines.
    fn statement(p: &mut Printer<Self>, it: Node) -> bool;

    /// The line of one member in a struct's declaration.
    fn field(p: &mut Printer<Self>, field: Field);

    /// A pointer parameter, or with `global`, one that stands for that.
    fn reference(p: &mut Printer<Self>, pointer: Pointer, label: Label, global: Option<GlobalId>);

    /// Everything of the entry point at `index` before its first statement, with the brace and any lines after it.
    fn entry_point(p: &mut Printer<Self>, index: usize, label: Label);

    /// Declares a global, unless an entry point does.
    fn global(p: &mut Printer<Self>, global: GlobalId);

    /// Declares an override.
    fn declare_override(p: &mut Printer<Self>, declaration: &polyshade_ir::Override, label: Label);

    /// The label of an entry point.
    fn entry_label(p: &mut Printer<Self>, name: polyshade_base::Name) -> Label {
        p.namer.global(name)
    }

    /// The left side of a store through `pointer`.
    fn target(_: &mut Printer<Self>, _pointer: Value) -> bool {
        false
    }

    /// What precedes a region for the user's wish to keep or flatten it.
    fn hint(_: &mut Printer<Self>, _region: Node) {}

    /// Whether `precise` can be written. Asked where it would be.
    fn has_precise(_: &mut Printer<Self>) -> bool {
        Self::SYNTAX.has_precise
    }

    /// Comes before all functions.
    fn begin(_: &mut Printer<Self>) {}

    /// The result type of a function, in a language that puts it first.
    fn result(p: &mut Printer<Self>, ty: Type) {
        Self::ty(p, ty);
    }

    /// The first lines of the output, once all else is printed.
    fn header(p: &mut Printer<Self>);
}

#[derive(Clone, Default)]
struct GlobalState {
    label: Option<Label>,
    /// How the current entry point spells it, if not by its label.
    path: Option<String>,
}

#[derive(Clone)]
struct FunctionState {
    label: Label,
    effect: Effect,
    /// The globals that it takes as parameters, in order.
    threaded: Vec<GlobalId>,
}

pub(crate) struct Printer<'a, D> {
    pub module: &'a Module,
    pub prepared: &'a Prepared,
    pub options: &'a Options,
    pub dialect: D,
    /// The text that is being written.
    pub out: String,
    pub namer: Namer<'a>,
    /// The place in the source of what is being printed.
    pub span: Span,
    /// The function that is being printed.
    pub code: &'a Code,
    /// What a `Return` in the current entry point gives.
    pub outputs: Option<Label>,
    /// A parameter that every function has: its declaration and its name.
    pub context: Option<(String, Label)>,
    /// Whether only a constant expression can stand here.
    pub is_constant: bool,
    /// The names that hosts find resources by, where those are not their labels.
    pub host_names: Vec<(GlobalId, Label)>,
    sources: Option<&'a SourceMap>,
    declarations: String,
    error: Option<Diagnostic>,
    schedule: Schedule,
    /// The label of each result of the current function that has one.
    labels: Vec<Label>,
    result: Type,
    indent: usize,
    /// How deeply statements are nested, as the target's compiler counts.
    nesting: usize,
    line: Option<(polyshade_base::FileId, u32)>,
    globals: Arena<GlobalId, GlobalState>,
    functions: Arena<FunctionId, Option<FunctionState>>,
    structs: Arena<polyshade_ir::StructId, Option<(Label, usize)>>,
    /// The labels of all declared structs' members.
    members: Vec<Label>,
    constants: HashMap<Constant, Label>,
    overrides: HashMap<Result<u32, usize>, (Label, Type)>,
    helpers: HashMap<(&'static str, Type, Type), Label>,
}

pub(crate) fn print<D: Dialect>(job: Job, dialect: D) -> Result<Printed, Diagnostic> {
    let (module, no_code) = (job.module, Code::default());
    let instructions: usize = job.prepared.functions.iter().map(|&id| module.functions[id].code.len()).sum();
    let mut printer = Printer {
        module,
        prepared: job.prepared,
        options: job.options,
        dialect,
        out: String::with_capacity(instructions * 12 + 1024),
        namer: Namer::new(job.names, D::SYNTAX.vocabulary),
        span: Span::NONE,
        code: &no_code,
        outputs: None,
        context: None,
        is_constant: false,
        host_names: Vec::new(),
        sources: job.sources.filter(|_| !D::SYNTAX.is_wgsl),
        declarations: String::with_capacity(1024),
        error: None,
        schedule: Schedule::default(),
        labels: Vec::new(),
        result: Type::VOID,
        indent: 0,
        nesting: 0,
        line: None,
        globals: Arena::filled(GlobalState::default(), module.globals.len()),
        functions: Arena::filled(None, module.functions.len()),
        structs: Arena::filled(None, module.types.structs.len()),
        members: Vec::new(),
        constants: HashMap::default(),
        overrides: HashMap::default(),
        helpers: HashMap::default(),
    };
    let entry_points = printer.functions();
    printer.finish(&entry_points)
}

impl<'a, D: Dialect> Printer<'a, D> {
    fn finish(mut self, entry_points: &[Label]) -> Result<Printed, Diagnostic> {
        let body = std::mem::take(&mut self.out);
        if self.module.entry_points.is_empty() {
            let is_declared =
                |&id: &GlobalId| !matches!(self.module.pointer_of(id).space, Space::Input | Space::Output);
            let declared: Vec<_> = self.module.globals.handles().filter(is_declared).collect();
            declared.into_iter().for_each(|id| _ = self.global_label(id));
        }
        for id in self.module.globals.handles() {
            if self.globals[id].label.is_some() {
                self.span = self.module.globals[id].span;
                D::global(&mut self, id);
            }
        }
        let globals = std::mem::take(&mut self.out);
        D::header(&mut self);
        if let Some(error) = self.error {
            return Err(error);
        }
        let mut text = std::mem::take(&mut self.out);
        text.reserve(self.declarations.len() + globals.len() + body.len() + 4);
        for section in [&self.declarations, &globals, &body].map(|it| it.trim_matches('\n')) {
            if !section.is_empty() {
                text.extend([if text.is_empty() { "" } else { "\n" }, section, "\n"]);
            }
        }
        let name_of = |request: &polyshade_passes::bindings::Request| {
            let own = self.host_names.iter().find(|it| it.0 == request.global).map(|it| it.1);
            Some((request.global, self.namer.text(own.or(self.globals[request.global].label)?)))
        };
        let resources =
            self.prepared.requests.iter().filter(|_| self.options.lists_resources).filter_map(name_of).collect();
        Ok(Printed {
            text,
            entry_points: entry_points.iter().map(|&label| self.namer.text(label)).collect(),
            resources,
        })
    }

    /// Records an error at the current place. Printing goes on, and its text is dropped.
    #[cold]
    pub fn fail(&mut self, message: impl Into<String>) {
        self.error.get_or_insert_with(|| Diagnostic::error(self.span, message));
    }

    /// Records that the language has no way to say `what`.
    #[cold]
    pub fn lacks(&mut self, what: impl std::fmt::Display) {
        self.fail(format!("{} has no {what}", D::SYNTAX.name));
    }

    /// Records that `what` needs other options, which `advice` names.
    #[cold]
    pub fn needs(&mut self, what: impl std::fmt::Display, advice: impl std::fmt::Display) {
        let error = Diagnostic::error(self.span, format!("this version of {} has no {what}", D::SYNTAX.name));
        self.error.get_or_insert(error.help(format!("`{advice}` allows it")));
    }

    /// The type of `value`. A physical pointer is its address.
    #[inline]
    pub fn type_of(&self, value: Value) -> Type {
        self.module.type_of(self.code, value)
    }

    /// `ty`, or for a physical pointer, the type of its address.
    pub fn plain(&self, ty: Type) -> Type {
        let is_address = self.module.types.as_pointer(ty).is_some_and(|pointer| pointer.space == Space::Physical);
        if is_address { Type::of(Scalar::U64) } else { ty }
    }

    pub fn pointer_of(&self, pointer: Value) -> Pointer {
        self.module.types.as_pointer(self.type_of(pointer)).expect("the operand is a pointer")
    }

    #[inline]
    pub fn node(&self, index: usize) -> Node<'a> {
        let (instruction, operands) = (&self.code[index], self.code.operands_at(index));
        Node { index, op: instruction.op, flags: instruction.flags, ty: instruction.ty, operands }
    }

    /// The texture type of `value`, or of what it points to.
    pub fn image_of(&self, value: Value) -> polyshade_ir::Image {
        let ty = self.type_of(value);
        match self.module.types.kind(self.module.types.as_pointer(ty).map_or(ty, |pointer| pointer.pointee)) {
            polyshade_ir::TypeKind::Image(image) | polyshade_ir::TypeKind::Combined(image) => image,
            _ => unreachable!("the operand is a texture"),
        }
    }

    /// What `print` appends, as a string of its own.
    pub fn capture(&mut self, print: impl FnOnce(&mut Self)) -> String {
        let outer = std::mem::take(&mut self.out);
        print(self);
        std::mem::replace(&mut self.out, outer)
    }
}
