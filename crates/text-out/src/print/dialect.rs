//! What the core asks of a language.

use polyshade_base::HashMap;
use polyshade_ir::{Flags, GlobalId, Op, Pointer, Scalar, Space, Type, Value};

use super::{Field, Label, Level, Printer, Spellings, Vocabulary};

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
    /// What precedes the declarator of a constant at module scope.
    pub constant: &'static str,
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
pub(crate) trait Dialect {
    fn syntax(&self) -> &'static Syntax;

    /// Whether functions get a global in `space` as a parameter.
    fn is_threaded(&self, space: Space) -> bool;

    /// Whether the usual operator for `op` takes operands of type `ty`.
    fn has_operator(&self, op: Op, ty: Type) -> bool;

    /// Whether its spelling of `op` is a statement, which must define the result.
    fn is_statement(&self, op: Op) -> bool;

    /// Whether its spelling of `op` may mention an operand more than once.
    fn repeats_operands(&self, op: Op) -> bool;

    fn ty(&self, p: &mut Printer, ty: Type);

    /// A name with its type, as in a declaration.
    fn declarator(&self, p: &mut Printer, ty: Type, label: Label);

    /// One number or truth value, which is not negative.
    fn literal(&self, p: &mut Printer, scalar: Scalar, lane: u64);

    /// The zero value of a type that is not numeric.
    fn zero(&self, p: &mut Printer, ty: Type);

    /// Opens a constant array or struct, and returns what closes it.
    fn open_aggregate(&self, p: &mut Printer, ty: Type, is_outermost: bool) -> &'static str;

    fn expression(&self, p: &mut Printer, it: Node, level: Level) -> bool;

    /// Whole lines.
    fn statement(&self, p: &mut Printer, it: Node) -> bool;

    /// The line of one member in a struct's declaration.
    fn field(&self, p: &mut Printer, field: Field);

    /// A pointer parameter, or with `global`, one that stands for that.
    fn reference(&self, p: &mut Printer, pointer: Pointer, label: Label, global: Option<GlobalId>);

    /// Everything of the entry point at `index` before its first statement, with the brace and any lines after it.
    fn entry_point(&self, p: &mut Printer, index: usize, label: Label);

    /// Declares a global, unless an entry point does.
    fn global(&self, p: &mut Printer, global: GlobalId);

    /// Declares an override.
    fn declare_override(&self, p: &mut Printer, declaration: &polyshade_ir::Override, label: Label);

    /// The label of an entry point.
    fn entry_label(&self, p: &mut Printer, name: polyshade_base::Name) -> Label {
        p.namer.global(name)
    }

    /// The left side of a store through `pointer`.
    fn target(&self, _: &mut Printer, _pointer: Value) -> bool {
        false
    }

    /// What precedes a region for the user's wish to keep or flatten it.
    fn hint(&self, _: &mut Printer, _region: Node) {}

    /// Whether `precise` can be written. Asked where it would be.
    fn has_precise(&self, _: &mut Printer) -> bool {
        self.syntax().has_precise
    }

    /// Comes before all functions.
    fn begin(&self, _: &mut Printer) {}

    /// The result type of a function, in a language that puts it first.
    fn result(&self, p: &mut Printer, ty: Type) {
        self.ty(p, ty);
    }

    /// The first lines of the output, once all else is printed.
    fn header(&self, p: &mut Printer);
}

/// What single dialects keep track of.
#[derive(Default)]
pub(crate) struct Notes {
    /// HLSL: the variable that holds a geometry shader's next vertex.
    pub vertex: Option<Label>,
    /// GLSL: the space of the input or output block whose members are being declared.
    pub block_space: Option<Space>,
    /// GLSL: whether the next access is the target of a control shader's store.
    pub is_storing: bool,
    /// MSL: the inputs that the shader interpolates itself, each with its spelling in the current entry point.
    pub interpolants: HashMap<GlobalId, String>,
}
