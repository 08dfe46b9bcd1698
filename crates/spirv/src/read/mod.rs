//! Reads SPIR-V for Vulkan, which may be damaged.
//!
//! One scan finds the annotations, declarations and blocks. The declarations are then read in order, and the
//! functions as the entry points reach them. The reader checks what it needs to go on, and the IR's verifier the rest.

mod annotations;
mod arithmetic;
mod composite;
mod constants;
mod entry;
mod escapes;
mod function;
mod globals;
mod image;
mod layout;
mod memory;
mod raw;
mod scan;
mod structure;
mod synchronize;
mod types;

use std::borrow::Cow;

use polyshade_base::{Diagnostic, HashMap, Name, Span};
use polyshade_ir::{Builder, Module, Type, Value};
use spirv::Op as Spv;

use crate::grammar::Table;
use crate::words::{HEADER_WORDS, ID_BOUND, split_instruction};

/// The words of a binary in either byte order.
pub fn decode(bytes: &[u8]) -> Result<Vec<u32>, Diagnostic> {
    let (words, rest) = bytes.as_chunks::<4>();
    let is_magic =
        |convert: fn([u8; 4]) -> u32| words.first().is_some_and(|&first| convert(first) == spirv::MAGIC_NUMBER);
    if !is_magic(u32::from_le_bytes) && !is_magic(u32::from_be_bytes) {
        let error = Diagnostic::error(Span::NONE, "this is not a SPIR-V binary: it lacks the magic number");
        return Err(error.help("assembly text is read with `--from spvasm`"));
    }
    if !rest.is_empty() {
        return Err(Diagnostic::error(Span::NONE, "the binary is cut short: its size is not a multiple of four bytes"));
    }
    let mut words: Vec<_> = words.iter().map(|&word| u32::from_le_bytes(word)).collect();
    if words[0] != spirv::MAGIC_NUMBER {
        words.iter_mut().for_each(|word| *word = word.swap_bytes());
    }
    Ok(words)
}

/// The verified module that `words` encode.
///
/// `spans` has the place of each word in an assembly text. If it is empty, the place of an instruction starts at one
/// more than the index of its first word.
pub fn read(words: &[u32], spans: &[Span]) -> Result<Module, Diagnostic> {
    let &[_, version, _, bound, _] = words.first_chunk::<HEADER_WORDS>().ok_or_else(|| header("is cut short"))?;
    if !(0x0001_0000..=0x0001_0600).contains(&version) {
        return Err(header("names a version other than 1.0 to 1.6"));
    }
    if bound > ID_BOUND {
        return Err(header(&format!("allows more than the {ID_BOUND} ids that SPIR-V does")));
    }
    let mut module = Module::default();
    let mut reader = Reader::new(&mut module, words, spans, bound as usize);
    reader.module().map_err(|fault| reader.explain(&fault))?;
    polyshade_ir::verify(&module)?;
    Ok(module)
}

fn header(problem: &str) -> Diagnostic {
    Diagnostic::error(Span::NONE, format!("the SPIR-V header {problem}"))
}

type Id = u32;
type Operands = smallvec::SmallVec<[Value; 8]>;

/// What is wrong with the current instruction, as the rest of a sentence about it.
struct Fault(Box<Cow<'static, str>>);

type Result<T = (), E = Fault> = std::result::Result<T, E>;

#[cold]
fn fault(problem: impl Into<Cow<'static, str>>) -> Fault {
    Fault(Box::new(problem.into()))
}

#[cold]
fn malformed() -> Fault {
    fault("has the wrong number of operands")
}

#[cold]
fn mistyped() -> Fault {
    fault("has an operand or a result of the wrong type")
}

/// What an id stands for. A `u32` is the index of the first word of its instruction, unless noted.
#[derive(Clone, Copy, Default)]
enum Definition {
    #[default]
    None,
    /// A declaration whose turn has not come.
    Pending,
    Type(Type),
    Value(Value),
    /// An `OpSampledImage`, which becomes a value only where its two parts will not do.
    Pair(u32),
    /// An index of [`Reader::blocks`].
    Block(u32),
    /// An index of [`Reader::bodies`].
    Function(u32),
    Text(u32),
    Set(InstructionSet),
}

#[derive(Clone, Copy, PartialEq, Eq)]
enum InstructionSet {
    Glsl,
    DebugPrintf,
    /// It has no effect on what the shader does.
    Ignored,
    Other(Name),
}

#[derive(Clone, Copy)]
struct Instruction<'w> {
    op: Spv,
    operands: &'w [u32],
    /// The index of the word after it.
    end: u32,
}

struct Reader<'w, 'm> {
    builder: Builder<'m>,
    words: &'w [u32],
    spans: &'w [Span],
    /// The index of the current instruction's first word.
    at: u32,
    /// How deeply declarations are being read ahead of their turn, or types taken apart.
    depth: usize,
    /// How many more instructions may be read again, or added by copying.
    allowance: usize,
    no_name: Name,
    /// The string that is being read.
    bytes: Vec<u8>,

    definitions: Vec<Definition>,
    /// For each declaration, the index of its first word.
    declared_at: Vec<u32>,
    annotations: annotations::Annotations<'w>,
    struct_layouts: HashMap<Id, layout::Placed>,
    /// Whether some access to memory makes it coherent, as the Vulkan memory model says that.
    has_coherent_access: bool,

    bodies: Vec<scan::Body>,
    blocks: Vec<scan::Block>,
    phis: Vec<u32>,
    function: function::State,
}

impl<'w, 'm> Reader<'w, 'm> {
    fn new(module: &'m mut Module, words: &'w [u32], spans: &'w [Span], bound: usize) -> Self {
        module.names.reserve(16 + words.len() / 64);
        let no_name = module.names.intern("");
        Self {
            builder: Builder::new(module),
            words,
            spans,
            at: 0,
            depth: 0,
            allowance: 8 * words.len() + (1 << 20),
            no_name,
            bytes: Vec::with_capacity(64),
            definitions: vec![Definition::None; bound],
            declared_at: vec![0; bound],
            annotations: annotations::Annotations::new(bound),
            struct_layouts: HashMap::default(),
            has_coherent_access: false,
            bodies: Vec::new(),
            blocks: Vec::with_capacity(words.len() / 64),
            phis: Vec::new(),
            function: function::State::default(),
        }
    }

    fn module(&mut self) -> Result {
        let outline = self.scan()?;
        for &id in &outline.declarations {
            self.declare(id)?;
        }
        self.read_entry_points(&outline)?;
        self.read_functions()?;
        self.finish_globals();
        Ok(())
    }

    fn explain(&self, fault: &Fault) -> Diagnostic {
        let row = self.words.get(self.at as usize).and_then(|head| Table::instructions().get(head & 0xffff));
        match row {
            _ if self.at == 0 => Diagnostic::error(Span::NONE, format!("the module {}", fault.0)),
            Some(row) => Diagnostic::error(self.builder.span, format!("this `{}` {}", row.name(), fault.0)),
            None => Diagnostic::error(self.builder.span, format!("this instruction {}", fault.0)),
        }
    }

    /// The instruction at `at`, without moving there.
    #[inline(always)]
    fn peek(&self, at: u32) -> Result<Instruction<'w>> {
        let words = self.words;
        let (opcode, operands, _) =
            words.get(at as usize..).and_then(split_instruction).ok_or_else(|| fault("is cut short"))?;
        let op = COMMON.get(opcode as usize).copied().flatten().map_or_else(|| uncommon(opcode), Ok)?;
        Ok(Instruction { op, operands, end: at + 1 + operands.len() as u32 })
    }

    /// Makes the instruction at `at` the current one.
    #[inline(always)]
    fn visit(&mut self, at: u32) -> Result<Instruction<'w>> {
        self.at = at;
        self.builder.span = self.spans.get(at as usize).copied().unwrap_or(Span { start: at + 1, end: at + 2 });
        self.peek(at)
    }

    /// Runs `read` one level deeper, and comes back to the current instruction unless it fails.
    fn nested<T>(&mut self, read: impl FnOnce(&mut Self) -> Result<T>) -> Result<T> {
        if self.depth > polyshade_base::limits::TYPE_DEPTH {
            return Err(fault("depends on itself, or is nested too deeply"));
        }
        let place = (self.at, self.builder.span, self.builder.flags);
        self.depth += 1;
        let outcome = read(self)?;
        self.depth -= 1;
        (self.at, self.builder.span, self.builder.flags) = place;
        Ok(outcome)
    }

    /// Charges work that the size of the input does not bound.
    fn spend(&mut self, amount: usize) -> Result {
        self.allowance = self.allowance.checked_sub(amount).ok_or_else(|| fault("expands to too much code"))?;
        Ok(())
    }

    #[inline]
    fn definition(&self, id: Id) -> Definition {
        self.definitions.get(id as usize).copied().unwrap_or_default()
    }

    #[inline]
    fn define(&mut self, id: Id, definition: Definition) -> Result {
        *self.definitions.get_mut(id as usize).ok_or_else(|| out_of_bounds(id))? = definition;
        Ok(())
    }

    #[inline(always)]
    fn value(&mut self, id: Id) -> Result<Value> {
        match self.definition(id) {
            Definition::Value(value) => Ok(value),
            other => self.unusual_value(id, other),
        }
    }

    #[cold]
    fn unusual_value(&mut self, id: Id, definition: Definition) -> Result<Value> {
        match definition {
            Definition::Pair(at) => self.nested(|reader| reader.combine(id, at)),
            Definition::Pending => self.nested(|reader| reader.declare(id)).and_then(|()| self.value(id)),
            _ => Err(fault(format!("uses %{id}, which is not a value here"))),
        }
    }

    #[inline(always)]
    fn values(&mut self, ids: &[Id]) -> Result<Operands> {
        let mut values = Operands::new();
        for &id in ids {
            values.push(self.value(id)?);
        }
        Ok(values)
    }

    /// The number that the constant `id` is.
    fn number(&mut self, id: Id) -> Result<u32> {
        let value = self.value(id)?;
        self.builder
            .module
            .integer(value)
            .map(|number| number as u32)
            .ok_or_else(|| fault(format!("needs %{id} to be a fixed integer")))
    }
}

/// The opcodes that make up most of any module, by number. Converting a number the general way is a search.
static COMMON: [Option<Spv>; 256] = {
    use Spv::*;
    let common = [
        Name,
        MemberName,
        Line,
        ExtInst,
        TypeVector,
        TypeStruct,
        TypePointer,
        TypeArray,
        Constant,
        ConstantComposite,
        FunctionParameter,
        FunctionCall,
        Variable,
        Load,
        Store,
        AccessChain,
        Decorate,
        MemberDecorate,
        VectorShuffle,
        CompositeConstruct,
        CompositeExtract,
        CompositeInsert,
        SampledImage,
        Bitcast,
        FNegate,
        IAdd,
        FAdd,
        ISub,
        FSub,
        IMul,
        FMul,
        FDiv,
        VectorTimesScalar,
        Dot,
        Select,
        IEqual,
        ShiftRightLogical,
        ShiftLeftLogical,
        BitwiseOr,
        BitwiseAnd,
        Phi,
        LoopMerge,
        SelectionMerge,
        Label,
        Branch,
        BranchConditional,
    ];
    let (mut table, mut index) = ([None; _], 0);
    while index < common.len() {
        table[common[index] as usize] = Some(common[index]);
        index += 1;
    }
    table
};

#[inline(never)]
fn uncommon(opcode: u32) -> Result<Spv> {
    Spv::from_u32(opcode).ok_or_else(|| fault(format!("has the unknown opcode {opcode}")))
}

#[cold]
fn out_of_bounds(id: Id) -> Fault {
    fault(format!("names %{id}, which is beyond the bound in the header"))
}

/// An immediate operand.
#[inline]
fn literal(word: u32) -> Result<Value> {
    if word < 1 << 29 {
        Ok(Value::literal(word))
    } else {
        Err(fault(format!("has the number {word}, which is too large")))
    }
}
