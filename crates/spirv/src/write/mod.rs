//! Writes a module as SPIR-V, in one walk over the functions that its entry points reach.
//!
//! Types, constants and variables are declared when the walk first meets them. Each section of the output has a
//! buffer of its own, so a declaration can be made in the middle of an instruction.
//!
//! The first error is kept and the walk goes on, with whatever ids it has, since the output is then dropped.

mod arithmetic;
mod composite;
mod constants;
mod control;
mod debug;
mod entry;
mod function;
mod globals;
mod image;
mod memory;
mod narrow;
mod raw;
mod requirements;
mod reshape;
mod split;
mod synchronize;
mod types;

pub use debug::Sources;
use polyshade_base::{Arena, Diagnostic, Name, Span};
use polyshade_ir::{Code, FunctionId, GlobalId, Module, Type, Value};
use smallvec::SmallVec;
use spirv::{Capability, Decoration, Op as Spv};

use crate::Environment;
use crate::words::{ID_BOUND, INSTRUCTION_WORDS, Words};

/// How to write SPIR-V.
#[derive(Clone, Copy, Debug, Default)]
pub struct Options<'m> {
    /// The version of Vulkan that must accept it.
    pub environment: Environment,
    /// Whether to leave out the source's names.
    pub strip: bool,
    /// The sources to write into it for debuggers, with the line of each instruction.
    pub sources: Option<Sources<'m>>,
}

/// Writes what the entry points of `module` reach, or if it has none, all its functions.
///
/// The module must have been through `prepare_for_spirv`. What the environment cannot express is an error.
pub fn write(module: &Module, options: &Options) -> Result<Vec<u32>, Diagnostic> {
    let mut writer = Writer::new(module, options);
    if let Some(sources) = options.sources.filter(|sources| !sources.map.files.is_empty()) {
        writer.begin_debug_info(sources);
    }
    writer.write_functions();
    writer.write_entry_points();
    writer.finish()
}

type Id = u32;
type Operands = SmallVec<[u32; 16]>;

struct Writer<'m> {
    module: &'m Module,
    options: Options<'m>,
    /// The `x` of SPIR-V 1.`x`.
    version: u8,
    next_id: Id,
    error: Option<Diagnostic>,
    /// The place in the source of what is being written.
    span: Span,

    needs: requirements::Needs<'m>,
    memory_model: memory::MemoryModel,
    entry_points: Words,
    modes: Words,
    strings: Words,
    source: Words,
    names: Words,
    decorations: Words,
    declarations: Words,
    definitions: Words,

    types: types::TypeIds,
    constants: constants::ConstantIds,
    globals: Arena<GlobalId, globals::GlobalState>,
    global_count: usize,
    functions: Arena<FunctionId, function::FunctionState>,
    /// The functions that have an id, in the order in which they are written.
    queue: Vec<FunctionId>,
    /// What each function uses, a run for each.
    uses: Vec<function::Use>,
    reshapers: reshape::Reshapers,
    debug: Option<Box<debug::State<'m>>>,

    /// The function that is being written, and its code.
    function: u32,
    code: &'m Code,
    /// Its instructions after the variables, which go straight to `definitions`.
    body: Words,
    locals: Vec<Slot>,
    flow: control::Flow,
    split_places: Vec<split::SplitPlace>,
    has_non_uniform: bool,
}

/// What an IR value became.
#[derive(Clone, Copy, Debug, Default)]
struct Slot {
    id: Id,
    marks: Marks,
}

bitflags::bitflags! {
    /// What a value's IR type does not tell of its SPIR-V form.
    #[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
    struct Marks: u32 {
        /// It points to a whole buffer, whose block has a type of its own.
        const BLOCK = 1;
        /// The block was added, and the pointee is its first member.
        const WRAPPED = 1 << 1;
        /// It points to an array of resources.
        const RESOURCES = 1 << 2;
        /// It points into a uniform buffer that has split matrices.
        const HAS_SPLIT = 1 << 3;
        /// It points to or into a split matrix, and the id is an index of `split_places`.
        const SPLIT = 1 << 4;
        /// It points to an interface block, or an array of them.
        const INTERFACE = 1 << 5;
        /// It is decorated `NonUniform`.
        const NON_UNIFORM = 1 << 6;
        /// It is a `Combine`, which each use repeats since it cannot leave its block. The id is its index.
        const COMBINE = 1 << 7;
    }
}

impl From<Id> for Slot {
    #[inline]
    fn from(id: Id) -> Self {
        Self { id, marks: Marks::empty() }
    }
}

impl<'m> Writer<'m> {
    fn new(module: &'m Module, options: &Options<'m>) -> Self {
        let sizes = module.functions.iter().map(|function| function.code.len());
        let (total, largest) = sizes.fold((0, 0), |(total, largest), size| (total + size, size.max(largest)));
        let declared = module.types.declared().size_hint().0 + module.globals.len() + module.constants.count();
        Self {
            module,
            options: *options,
            version: options.environment.spirv_minor_version(),
            next_id: 1,
            error: None,
            span: Span::NONE,
            needs: requirements::Needs::default(),
            memory_model: memory::MemoryModel::of(module),
            entry_points: Words::default(),
            modes: Words::default(),
            strings: Words::default(),
            source: Words::default(),
            names: Words::with_capacity(if options.strip { 0 } else { 64 + 6 * declared + total }),
            decorations: Words::with_capacity(256),
            declarations: Words::with_capacity(64 + 6 * declared),
            definitions: Words::with_capacity(64 + 6 * total),
            types: types::TypeIds::new(module),
            constants: constants::ConstantIds::new(module),
            globals: Arena::filled(Default::default(), module.globals.len()),
            global_count: 0,
            functions: Arena::filled(Default::default(), module.functions.len()),
            queue: Vec::with_capacity(module.functions.len()),
            uses: Vec::with_capacity(2 * module.globals.len() + module.functions.len()),
            reshapers: reshape::Reshapers::default(),
            debug: None,
            function: 0,
            code: &module.deferred,
            body: Words::with_capacity(16 + 6 * largest),
            locals: Vec::with_capacity(largest),
            flow: control::Flow::default(),
            split_places: Vec::new(),
            has_non_uniform: false,
        }
    }

    fn finish(mut self) -> Result<Vec<u32>, Diagnostic> {
        if self.module.entry_points.is_empty() {
            self.require(Capability::Linkage);
        }
        if self.needs.has_narrow_types {
            self.require_narrow_arithmetic();
        }
        if self.next_id > ID_BOUND {
            self.fail(format!("the module needs more than the {ID_BOUND} ids that SPIR-V allows"));
        }
        let sections = [
            &self.entry_points,
            &self.modes,
            &self.strings,
            &self.source,
            &self.names,
            &self.decorations,
            &self.declarations,
            &self.definitions,
        ];
        let mut output = Words::with_capacity(64 + sections.iter().map(|section| section.0.len()).sum::<usize>());
        output.0.extend(self.options.environment.header(self.next_id));
        let stated = self.write_requirements(&mut output);
        if let Some(error) = self.error.take().or(stated.err()) {
            return Err(error);
        }
        sections.iter().for_each(|section| output.0.extend_from_slice(&section.0));
        Ok(output.0)
    }

    /// Records an error at the current place, and returns an id to go on with.
    #[cold]
    fn fail(&mut self, message: impl Into<String>) -> Id {
        self.error.get_or_insert_with(|| Diagnostic::error(self.span, message));
        0
    }

    #[inline]
    fn fresh_id(&mut self) -> Id {
        self.next_id += 1;
        self.next_id - 1
    }

    /// Records an error unless an instruction can have so many operands.
    #[inline]
    fn check_length(&mut self, operands: usize) {
        if operands >= INSTRUCTION_WORDS {
            self.fail(format!("this needs a SPIR-V instruction of more than {INSTRUCTION_WORDS} words"));
        }
    }

    /// Appends an instruction that has a result to the function.
    #[inline(always)]
    fn emit(&mut self, op: Spv, ty: Type, operands: &[u32]) -> Id {
        let ty = self.type_id(ty);
        self.emit_as(op as u32, ty, operands)
    }

    #[inline(always)]
    fn emit_as(&mut self, opcode: u32, ty: Id, operands: &[u32]) -> Id {
        self.check_length(2 + operands.len());
        let id = self.fresh_id();
        self.body.put_parts(opcode, [ty, id], operands);
        id
    }

    /// Appends an instruction that has a result to the declarations.
    #[inline(always)]
    fn declare(&mut self, op: Spv, ty: Id, operands: &[u32]) -> Id {
        self.check_length(2 + operands.len());
        let id = self.fresh_id();
        self.declarations.put_parts(op as u32, [ty, id], operands);
        id
    }

    #[inline(always)]
    fn decorate(&mut self, id: Id, decoration: Decoration, operands: &[u32]) {
        self.decorations.put_parts(Spv::Decorate as u32, [id, decoration as u32], operands);
    }

    fn name(&mut self, id: Id, name: Name) {
        let text = &self.module.names[name];
        if !self.options.strip && !text.is_empty() {
            self.check_length(2 + text.len() / 4);
            self.names.put_text(Spv::Name, [id], text);
        }
    }

    #[inline]
    fn type_of(&self, value: Value) -> Type {
        self.module.type_of(self.code, value)
    }

    #[inline(always)]
    fn slot(&mut self, value: Value) -> Slot {
        match value.as_local() {
            Some(index) => self.locals[index],
            None => self.module_slot(value),
        }
    }

    #[inline(always)]
    fn id(&mut self, value: Value) -> Id {
        self.slot(value).id
    }

    #[inline]
    fn ids(&mut self, values: &[Value]) -> Operands {
        let mut ids = Operands::new();
        for &value in values {
            ids.push(self.id(value));
        }
        ids
    }
}
