//! The syntax tree of declarations. Expressions, types and statements are in the shared [`Ast`].

use std::ops::{Index, Range};

use polyshade_base::{Arena, Handle, HashMap, Name, Span};
use polyshade_cfamily::ast::{Ast, DeclId, ExprId, List, StmtId};

/// A parsed source.
#[derive(Default)]
pub struct Syntax {
    pub ast: Ast,
    pub decls: Arena<DeclId, Decl>,
    pub decl_lists: Vec<DeclId>,
    pub attributes: Vec<Attribute>,
    /// The types that have modifiers of their own, as `Expr::Type` numbers them.
    pub modified_types: Vec<(Modifiers, ExprId)>,
    /// The declarations of the built-in library that the source needs.
    pub library: List<DeclId>,
    pub top_level: List<DeclId>,
    /// What each name is declared as anywhere, by its index.
    pub roles: Vec<Roles>,
    /// For each function's name, a bit for each argument that some overload may write to. The last bit is for the rest.
    pub written_arguments: HashMap<Name, u64>,
}

bitflags::bitflags! {
    /// What some declaration makes of a name.
    #[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
    pub struct Roles: u8 {
        const TYPE = 1;
        const TEMPLATE = 1 << 1;
        const FUNCTION = 1 << 2;
        /// A function that may write to an argument.
        const WRITES = 1 << 3;
    }
}

bitflags::bitflags! {
    /// The words before a type.
    #[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Hash)]
    pub struct Modifiers: u32 {
        const IN = 1;
        const OUT = 1 << 1;
        const CONST = 1 << 2;
        const STATIC = 1 << 3;
        const UNIFORM = 1 << 4;
        const GROUPSHARED = 1 << 5;
        const PRECISE = 1 << 6;
        const ROW_MAJOR = 1 << 7;
        const COLUMN_MAJOR = 1 << 8;
        /// `#pragma pack_matrix` or an option makes row-major the default here.
        const PACKS_ROWS = 1 << 9;
        const COHERENT = 1 << 10;
        const LINEAR = 1 << 11;
        const CENTROID = 1 << 12;
        const SAMPLE = 1 << 13;
        const FLAT = 1 << 14;
        const NO_PERSPECTIVE = 1 << 15;
        const POINT = 1 << 16;
        const LINE = 1 << 17;
        const TRIANGLE = 1 << 18;
        const ADJACENT = 1 << 19;
        const VERTICES = 1 << 20;
        const INDICES = 1 << 21;
        const PRIMITIVES = 1 << 22;
        const PAYLOAD = 1 << 23;
        const UNSIGNED = 1 << 24;
        const NORMALIZED = 1 << 25;
    }
}

impl Modifiers {
    pub const INTERPOLATION: Self =
        Self::LINEAR.union(Self::CENTROID).union(Self::SAMPLE).union(Self::FLAT).union(Self::NO_PERSPECTIVE);
    pub const PRIMITIVE: Self = Self::POINT.union(Self::LINE).union(Self::TRIANGLE).union(Self::ADJACENT);
    pub const MESH_OUTPUT: Self = Self::VERTICES.union(Self::INDICES).union(Self::PRIMITIVES);

    pub fn is_row_major(self) -> bool {
        self.intersects(Self::ROW_MAJOR | Self::PACKS_ROWS) && !self.contains(Self::COLUMN_MAJOR)
    }
}

/// One declared name.
#[derive(Clone, Copy, Debug)]
pub struct Decl {
    pub kind: DeclKind,
    pub name: Name,
    /// Where its name is.
    pub span: Span,
    /// The index of a token in it. A declaration sees those that are not later.
    pub position: u32,
    pub modifiers: Modifiers,
    pub attributes: List<Attribute>,
    /// The parameters after `template`.
    pub template: Option<List<DeclId>>,
    /// The arguments after the name of a specialization.
    pub specializes: Option<List<ExprId>>,
    /// The struct or namespace that it belongs to, where it is defined outside that.
    pub owner: Option<ExprId>,
}

#[derive(Clone, Copy, Debug)]
pub enum DeclKind {
    /// A variable, a parameter or a field; the value is the default of a parameter.
    Variable {
        ty: ExprId,
        value: Option<ExprId>,
        width: Option<ExprId>,
    },
    Function(Function),
    /// A `typedef` or an alias.
    Alias(ExprId),
    /// A struct, which has no members until it is defined, and the indices of its expressions.
    Struct {
        bases: List<ExprId>,
        members: Option<List<DeclId>>,
        exprs: (u32, u32),
    },
    Enum {
        base: Option<ExprId>,
        is_scoped: bool,
        enumerators: List<DeclId>,
    },
    Enumerator(Option<ExprId>),
    /// A type parameter of a template, and its default.
    TypeParameter(Option<ExprId>),
    Namespace(List<DeclId>),
    /// A `cbuffer`, or a `tbuffer`.
    Block {
        is_texture: bool,
        members: List<DeclId>,
    },
    /// `using name;`
    Using(ExprId),
    UsingNamespace(ExprId),
    Assertion {
        condition: ExprId,
        message: Option<ExprId>,
    },
    /// The declarations of one statement.
    Group(List<DeclId>),
}

#[derive(Clone, Copy, Debug)]
pub struct Function {
    pub result: ExprId,
    pub parameters: List<DeclId>,
    pub body: Option<List<StmtId>>,
    /// The indices of the body's first expression, and of the one after its last.
    pub exprs: (u32, u32),
}

impl Function {
    pub fn exprs(self) -> Range<usize> {
        self.exprs.0 as usize..self.exprs.1 as usize
    }
}

/// Something in brackets before a declaration, or after a colon.
#[derive(Clone, Copy, Debug)]
pub struct Attribute {
    pub kind: AttributeKind,
    pub arguments: List<ExprId>,
    pub span: Span,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum AttributeKind {
    Named(Attr),
    Semantic(Name),
    /// `register(t3, space1)`: the letter in lower case with the number, and the space.
    Register(Option<(char, u32)>, u32),
    /// `packoffset`, in bytes.
    PackOffset(u32),
}

macro_rules! attributes {
    ($($attr:ident $name:literal,)*) => {
        /// The attributes that have a meaning here.
        #[derive(Clone, Copy, Debug, PartialEq, Eq)]
        pub enum Attr {
            $($attr,)*
        }

        impl Attr {
            /// The attribute that has this name, in lower case.
            pub fn from_name(name: &str) -> Option<Self> {
                match name {
                    $($name => Some(Self::$attr),)*
                    _ => None,
                }
            }

            pub fn name(self) -> &'static str {
                [$($name,)*][self as usize]
            }
        }
    };
}

attributes! {
    Unroll "unroll", Flatten "flatten", Loop "loop", Branch "branch",
    Shader "shader", NumThreads "numthreads", WaveSize "wavesize", EarlyDepthStencil "earlydepthstencil",
    MaxVertexCount "maxvertexcount", Instance "instance", Domain "domain", Partitioning "partitioning",
    OutputTopology "outputtopology", OutputControlPoints "outputcontrolpoints", PatchConstantFunc "patchconstantfunc",
    Binding "vk::binding", CounterBinding "vk::counter_binding", Location "vk::location", Index "vk::index",
    BuiltIn "vk::builtin", Offset "vk::offset", PushConstant "vk::push_constant", ConstantId "vk::constant_id",
    InputAttachmentIndex "vk::input_attachment_index", ImageFormat "vk::image_format",
    ShaderRecord "vk::shader_record_ext", ShaderRecordNv "vk::shader_record_nv",
    PostDepthCoverage "vk::post_depth_coverage", ExecutionMode "vk::spvexecutionmode",
    Instruction "vk::ext_instruction", Reference "vk::ext_reference", Literal "vk::ext_literal",
    Capability "vk::ext_capability", Extension "vk::ext_extension", Decorate "vk::ext_decorate",
    DecorateString "vk::ext_decorate_string", StorageClass "vk::ext_storage_class",
    BuiltInInput "vk::ext_builtin_input", BuiltInOutput "vk::ext_builtin_output", RayQuery "polyshade::ray_query",
}

impl Syntax {
    #[inline]
    pub fn roles(&self, name: Name) -> Roles {
        self.roles.get(name.index()).copied().unwrap_or_default()
    }

    /// The attribute `attr` of `decl`.
    #[inline]
    pub fn attribute(&self, decl: DeclId, attr: Attr) -> Option<&Attribute> {
        self.attributes_of(decl).iter().find(|attribute| attribute.kind == AttributeKind::Named(attr))
    }

    #[inline]
    pub fn attributes_of(&self, decl: DeclId) -> &[Attribute] {
        self[decl].attributes.of(&self.attributes)
    }

    pub fn semantic(&self, decl: DeclId) -> Option<(Name, Span)> {
        self.attributes_of(decl).iter().find_map(|attribute| match attribute.kind {
            AttributeKind::Semantic(name) => Some((name, attribute.span)),
            _ => None,
        })
    }

    pub fn function(&self, decl: DeclId) -> Option<Function> {
        if let DeclKind::Function(function) = self[decl].kind { Some(function) } else { None }
    }

    /// The type and the value of a variable, a parameter or a field.
    #[inline]
    pub fn variable(&self, decl: DeclId) -> (ExprId, Option<ExprId>) {
        match self[decl].kind {
            DeclKind::Variable { ty, value, .. } => (ty, value),
            _ => unreachable!("the declaration is a variable"),
        }
    }
}

impl Index<DeclId> for Syntax {
    type Output = Decl;

    #[inline]
    fn index(&self, decl: DeclId) -> &Decl {
        &self.decls[decl]
    }
}

impl Index<List<DeclId>> for Syntax {
    type Output = [DeclId];

    #[inline]
    fn index(&self, list: List<DeclId>) -> &[DeclId] {
        list.of(&self.decl_lists)
    }
}
