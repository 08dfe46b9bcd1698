//! Modules and their declarations.

use polyshade_base::{Arena, Name, Names, Span, handle};

use crate::{
    BuiltIn, Capability, Code, Constant, Constants, Decoration, ExecutionMode, Flags, Layouts, Op, Pointer, Type,
    TypeKind, Types, Value, ValueKind,
};

handle! {
    /// A [`Global`].
    pub struct GlobalId
}
handle! {
    /// A [`Function`].
    pub struct FunctionId
}
handle! {
    /// An [`Override`].
    pub struct OverrideId
}
handle! {
    /// A [`Raw`] template.
    pub struct RawId
}

/// A shader module. Back ends write what its entry points reach, so passes leave unused declarations in place.
#[derive(Clone, Debug, Default)]
pub struct Module {
    /// The names.
    pub names: Names,
    /// The types.
    pub types: Types,
    /// The layouts.
    pub layouts: Layouts,
    /// The constants.
    pub constants: Constants,
    /// The constants that a pipeline can set.
    pub overrides: Arena<OverrideId, Override>,
    /// Pure instructions on constants and overrides. Their results are [`ValueKind::Deferred`].
    pub deferred: Code,
    /// The global variables.
    pub globals: Arena<GlobalId, Global>,
    /// The functions, in any order. None is recursive.
    pub functions: Arena<FunctionId, Function>,
    /// The entry points.
    pub entry_points: Vec<EntryPoint>,
    /// The templates of instructions and types that only SPIR-V has.
    pub raw: Arena<RawId, Raw>,
    /// What the source asks of SPIR-V, beyond what its writer infers.
    pub requirements: Requirements,
}

impl Module {
    /// The type of `value`, which belongs to `code` if it is local. Operands that have none give [`Type::VOID`].
    #[inline]
    pub fn type_of(&self, code: &Code, value: Value) -> Type {
        match value.kind() {
            ValueKind::Local(index) => code[index].ty,
            ValueKind::Constant(constant) => self.constants.ty(constant),
            ValueKind::Global(global) => self.globals[global].ty,
            ValueKind::Deferred(index) => self.deferred[index].ty,
            ValueKind::Literal(_) | ValueKind::Function(_) | ValueKind::None => Type::VOID,
        }
    }

    /// The pointer type of `global`.
    #[inline]
    pub fn pointer_of(&self, global: GlobalId) -> Pointer {
        self.types.as_pointer(self.globals[global].ty).expect("a global is a pointer")
    }

    /// The pointer to the part at `index` of what `pointer` points to. Only a struct looks at the index.
    #[inline]
    pub fn part_pointer(&mut self, pointer: Pointer, index: usize) -> Option<Pointer> {
        let pointee = self.types.part(pointer.pointee, index)?;
        let layout = match self.types.kind(pointer.pointee) {
            TypeKind::BufferArray(..) => pointer.layout,
            _ => self.layouts.part(pointer.layout, index),
        };
        Some(Pointer { pointee, layout, ..pointer })
    }

    /// The number that `value` is, if it is a constant integer or `bool`.
    #[inline]
    pub fn integer(&self, value: Value) -> Option<i128> {
        self.constants.as_integer(value.as_constant()?)
    }

    /// The part of `constant` at `index`, if it has one there.
    pub fn constant_part(&mut self, constant: Constant, index: usize) -> Option<Constant> {
        self.constants.part(&self.types, constant, index)
    }

    /// Appends a deferred instruction, whose operands are constants, literals and deferred values.
    pub fn defer(&mut self, op: Op, flags: Flags, ty: Type, operands: &[Value], span: Span) -> Value {
        Value::deferred(self.deferred.push(op, flags, ty, operands, span))
    }

    /// Declares an override and returns its value.
    pub fn add_override(&mut self, declaration: Override) -> Value {
        let (ty, span) = (declaration.ty, declaration.span);
        let index = Value::literal(self.overrides.push(declaration).0);
        self.defer(Op::Override, Flags::empty(), ty, &[index], span)
    }
}

/// A scalar constant that a pipeline can set.
#[derive(Clone, Debug)]
pub struct Override {
    /// Its name.
    pub name: Name,
    /// The number by which a pipeline sets it, if the source gives one.
    pub id: Option<u32>,
    /// Its type.
    pub ty: Type,
    /// A constant or deferred value for when it is not set, or `NONE`.
    pub default: Value,
    /// Whether it stays settable in output whose language allows that, as a specialization constant does.
    /// Otherwise specialization always replaces it by its value.
    pub preserved: bool,
    /// Where it is declared.
    pub span: Span,
}

/// A variable at module scope.
#[derive(Clone, Debug)]
pub struct Global {
    /// Its name.
    pub name: Name,
    /// The type of the pointer to it. A buffer can hold any type; writers add the block that a target needs.
    pub ty: Type,
    /// A constant or deferred value, or `NONE` for undefined contents. Workgroup memory takes only zero.
    pub initializer: Value,
    /// Where the resource is bound.
    pub binding: Option<Binding>,
    /// Everything else that the source says of it.
    pub attributes: Attributes,
    /// Where it is declared.
    pub span: Span,
}

impl Global {
    /// A global with no initializer, binding or attributes.
    pub fn new(name: Name, ty: Type, span: Span) -> Self {
        Self { name, ty, initializer: Value::NONE, binding: None, attributes: Attributes::default(), span }
    }
}

/// Where a resource is bound.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub struct Binding {
    /// The descriptor set, bind group or register space.
    pub set: u32,
    /// The number within it.
    pub binding: u32,
}

/// What the source says of a global or a member of a block.
#[derive(Clone, Debug, Default, PartialEq)]
pub struct Attributes {
    /// The built-in value that it is, with the type and meaning that Vulkan gives it. Integers have either sign.
    pub built_in: Option<BuiltIn>,
    /// Its first location.
    pub location: Option<u32>,
    /// Its first component within the location.
    pub component: Option<u32>,
    /// Its input to dual-source blending.
    pub blend_source: Option<u32>,
    /// The input attachment that it reads.
    pub input_attachment: Option<u32>,
    /// Its HLSL semantic.
    pub semantic: Option<Name>,
    /// The storage buffer whose hidden counter this buffer is.
    pub counter_of: Option<GlobalId>,
    /// Its qualifiers.
    pub qualifiers: Qualifiers,
    /// Decorations that have no field here, with their literal operands.
    pub decorations: Vec<(Decoration, Vec<u32>)>,
}

bitflags::bitflags! {
    /// The attributes that take no argument.
    #[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Hash)]
    pub struct Qualifiers: u32 {
        /// Not interpolated.
        const FLAT = 1;
        /// Flat, and may come from the first vertex or the last.
        const FLAT_EITHER = 1 << 1;
        /// Interpolated without perspective.
        const LINEAR = 1 << 2;
        /// Interpolated within the covered part of the pixel.
        const CENTROID = 1 << 3;
        /// Interpolated for each sample.
        const SAMPLE = 1 << 4;
        /// Computed alike in every shader that computes it alike.
        const INVARIANT = 1 << 5;
        /// One for a tessellation patch.
        const PATCH = 1 << 6;
        /// One for a mesh primitive.
        const PER_PRIMITIVE = 1 << 7;
        /// One for each vertex of the fragment's primitive.
        const PER_VERTEX = 1 << 8;
        /// Needs only medium precision.
        const RELAXED = 1 << 9;
        /// Barriers order writes to it between invocations.
        const COHERENT = 1 << 10;
        /// May change at any time.
        const VOLATILE = 1 << 11;
        /// No other variable reaches its memory.
        const RESTRICT = 1 << 12;
        /// A member that is only read. For a whole resource, its type says so.
        const READ_ONLY = 1 << 13;
        /// A member that is only written.
        const WRITE_ONLY = 1 << 14;
        /// Fragments of one pixel access it in order of their primitives.
        const RASTERIZER_ORDERED = 1 << 15;
    }
}

/// A function.
#[derive(Clone, Debug)]
pub struct Function {
    /// Its name, which need not be unique.
    pub name: Name,
    /// The type of its result, or [`Type::VOID`].
    pub result: Type,
    /// Its parameters and its body.
    pub code: Code,
    /// Globals, functions and deferred values that count as used even if the code does not mention them: inputs
    /// that are never read, or what the source names in code that was folded away.
    pub static_uses: Vec<Value>,
    /// Where it is declared.
    pub span: Span,
}

impl Function {
    /// A function with no code yet.
    pub fn new(name: Name, result: Type, span: Span) -> Self {
        Self { name, result, code: Code::default(), static_uses: Vec::new(), span }
    }

    /// The types of its parameters.
    pub fn parameters(&self) -> impl Iterator<Item = Type> {
        self.code.instructions().iter().take_while(|first| first.op == Op::Parameter).map(|parameter| parameter.ty)
    }
}

/// Where a pipeline stage starts.
#[derive(Clone, Debug)]
pub struct EntryPoint {
    /// The name by which a pipeline selects it.
    pub name: Name,
    /// Its stage.
    pub stage: Stage,
    /// Its function, which has no parameters and no result, and which nothing calls.
    pub function: FunctionId,
    /// Three constant or deferred integers, for stages that have workgroups.
    pub workgroup_size: Option<[Value; 3]>,
    /// A constant or deferred integer, where the source asks for one size of subgroup; the pipeline must set it.
    pub subgroup_size: Option<Value>,
    /// Further modes, with operands that are literals or constants. Writers add those that follow from the stage
    /// and the interface: the fragment origin, and that depth is replaced.
    pub modes: Vec<(ExecutionMode, Vec<Value>)>,
}

macro_rules! stages {
    ($($stage:ident $name:literal,)*) => {
        /// A stage of a pipeline.
        #[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
        pub enum Stage {
            $(#[doc = concat!("`", $name, "`.")] $stage,)*
        }

        impl Stage {
            /// Every stage.
            pub const ALL: &[Self] = &[$(Self::$stage,)*];

            /// The name on the command line and in reflection.
            pub fn name(self) -> &'static str {
                [$($name,)*][self as usize]
            }
        }
    };
}

stages! {
    Vertex "vertex",
    TessControl "tess-control",
    TessEvaluation "tess-evaluation",
    Geometry "geometry",
    Fragment "fragment",
    Compute "compute",
    Task "task",
    Mesh "mesh",
    RayGeneration "ray-generation",
    Intersection "intersection",
    AnyHit "any-hit",
    ClosestHit "closest-hit",
    Miss "miss",
    Callable "callable",
}

/// The template of a SPIR-V instruction or type that has no counterpart here. Text targets refuse it.
#[derive(Clone, Debug, PartialEq)]
pub struct Raw {
    /// The opcode, or the number within the instruction set.
    pub opcode: u32,
    /// The extended instruction set, if it is in one.
    pub instruction_set: Option<Name>,
    /// The operands after the result.
    pub operands: Vec<RawOperand>,
    /// What a module that uses it must declare.
    pub requirements: Requirements,
}

/// An operand of a [`Raw`] template.
#[derive(Clone, Copy, Debug, PartialEq)]
pub enum RawOperand {
    /// The id of the instruction's next operand.
    Next,
    /// The id of a constant or deferred value.
    Value(Value),
    /// The id of a type.
    Type(Type),
    /// One literal word.
    Word(u32),
    /// A literal string.
    Text(Name),
}

/// SPIR-V capabilities and extensions.
#[derive(Clone, Debug, Default, PartialEq)]
pub struct Requirements {
    /// The capabilities. `VulkanMemoryModel` also selects that memory model.
    pub capabilities: Vec<Capability>,
    /// The extensions.
    pub extensions: Vec<Name>,
    /// The capabilities that a source names by number, and that are newer than [`Capability`].
    pub newer_capabilities: Vec<u32>,
}

impl Requirements {
    /// Just `capability`.
    pub fn of(capability: Capability) -> Self {
        Self { capabilities: vec![capability], ..Self::default() }
    }

    /// Adds the capability with this number.
    pub fn add_number(&mut self, number: u32) {
        match Capability::from_u32(number) {
            Some(known) => self.capabilities.push(known),
            None => self.newer_capabilities.push(number),
        }
    }

    /// Adds all of `other`.
    pub fn add(&mut self, other: Self) {
        self.capabilities.extend(other.capabilities);
        self.extensions.extend(other.extensions);
        self.newer_capabilities.extend(other.newer_capabilities);
    }
}
