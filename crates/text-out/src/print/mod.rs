//! The printing core. It walks each function once, and asks a [`Dialect`] for whatever differs between languages.
//!
//! Types, constants, helpers and globals are declared when they are first printed, into a buffer of their own, so
//! the output holds only what it uses and each declaration follows those that it needs.

mod choices;
mod constants;
mod declarations;
mod dialect;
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
pub(crate) use dialect::{Dialect, Node, Notes, Syntax};
pub(crate) use expressions::Level;
pub(crate) use interface::{Interlock, has_mode, mode_operand};
use names::Namer;
pub(crate) use names::{Label, Vocabulary, Words, words};
pub(crate) use pieces::{Address, Piece, Typed, emit};
use polyshade_base::{Arena, Diagnostic, HashMap, Names, SourceMap, Span};
use polyshade_ir::{Code, Constant, Effect, FunctionId, GlobalId, Module, Pointer, Scalar, Space, Type, Value};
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

pub(crate) struct Printer<'a> {
    pub module: &'a Module,
    pub prepared: &'a Prepared,
    pub options: &'a Options,
    pub dialect: &'a dyn Dialect,
    syntax: &'static Syntax,
    /// The extensions that the header must turn on.
    pub directives: Vec<&'static str>,
    pub notes: Notes,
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
    overrides: HashMap<Result<u32, usize>, Label>,
    helpers: HashMap<(&'static str, Type, Type), Label>,
}

pub(crate) fn print(job: Job, dialect: &dyn Dialect) -> Result<Printed, Diagnostic> {
    let (module, no_code, syntax) = (job.module, Code::default(), dialect.syntax());
    let instructions: usize = job.prepared.functions.iter().map(|&id| module.functions[id].code.len()).sum();
    let mut printer = Printer {
        module,
        prepared: job.prepared,
        options: job.options,
        dialect,
        syntax,
        directives: Vec::new(),
        notes: Notes::default(),
        out: String::with_capacity(instructions * 12 + 1024),
        namer: Namer::new(job.names, syntax.vocabulary),
        span: Span::NONE,
        code: &no_code,
        outputs: None,
        context: None,
        is_constant: false,
        host_names: Vec::new(),
        sources: job.sources.filter(|_| !syntax.is_wgsl),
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

impl<'a> Printer<'a> {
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
                self.dialect.global(&mut self, id);
            }
        }
        let globals = std::mem::take(&mut self.out);
        self.dialect.header(&mut self);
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

    /// Has the header turn on `directive`.
    pub fn direct(&mut self, directive: &'static str) {
        if !self.directives.contains(&directive) {
            self.directives.push(directive);
        }
    }

    /// Records an error at the current place. Printing goes on, and its text is dropped.
    #[cold]
    pub fn fail(&mut self, message: impl Into<String>) {
        self.error.get_or_insert_with(|| Diagnostic::error(self.span, message));
    }

    /// Records that the language has no way to say `what`.
    #[cold]
    pub fn lacks(&mut self, what: impl std::fmt::Display) {
        self.fail(format!("{} has no {what}", self.syntax.name));
    }

    /// Records that `what` needs other options, which `advice` names.
    #[cold]
    pub fn needs(&mut self, what: impl std::fmt::Display, advice: impl std::fmt::Display) {
        let error = Diagnostic::error(self.span, format!("this version of {} has no {what}", self.syntax.name));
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
