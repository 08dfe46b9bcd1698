//! The syntax tree, in flat arrays. Types are expressions, as in the grammar.

use std::marker::PhantomData;
use std::ops::Index;

use polyshade_base::{Arena, Name, Severity, Span, handle};
use polyshade_ir::{Scalar, Stage};

handle! {
    pub struct ExpressionId
}
handle! {
    /// A parameter or local declaration, numbered in order of appearance in the file.
    pub struct LocalId
}
handle! {
    pub struct ItemId
}

#[derive(Default)]
pub struct Ast {
    pub enabled: Extensions,
    /// An enabled extension that only native wgpu has.
    pub native_enable: Option<Identifier>,
    /// The diagnostic filters. One that lies inside another comes first, and the global ones last.
    pub filters: Vec<Filter>,
    pub items: Arena<ItemId, Item>,
    pub locals: Arena<LocalId, Identifier>,
    pub expressions: Arena<ExpressionId, Expression>,
    /// Whether a syntax error may have hidden the name of an item.
    pub has_lost_item: bool,
    pub arguments: Pool<ExpressionId>,
    pub attributes: Pool<Attribute>,
    pub fields: Pool<Field>,
    pub statements: Pool<Statement>,
    pub branches: Pool<Branch>,
    pub clauses: Pool<Clause>,
    pub mentions: Pool<Identifier>,
}

/// A run of items in a [`Pool`].
pub struct List<T> {
    start: u32,
    end: u32,
    item: PhantomData<T>,
}

impl<T> List<T> {
    pub const EMPTY: Self = Self { start: 0, end: 0, item: PhantomData };

    pub fn is_empty(self) -> bool {
        self.start == self.end
    }
}

impl<T> Clone for List<T> {
    fn clone(&self) -> Self {
        *self
    }
}

impl<T> Copy for List<T> {}

/// Lists of one kind of item. Lists that are still being parsed nest, so they wait on a stack.
pub struct Pool<T> {
    finished: Vec<T>,
    pending: Vec<T>,
}

impl<T: Copy> Pool<T> {
    pub fn reserve(&mut self, count: usize) {
        self.finished.reserve(count);
        self.pending.reserve(count.min(32));
    }

    /// Starts a list, and returns the mark that [`close`](Self::close) takes.
    pub fn open(&self) -> usize {
        self.pending.len()
    }

    pub fn push(&mut self, item: T) {
        self.pending.push(item);
    }

    pub fn close(&mut self, mark: usize) -> List<T> {
        let start = self.finished.len() as u32;
        self.finished.extend_from_slice(&self.pending[mark..]);
        self.pending.truncate(mark);
        List { start, end: self.finished.len() as u32, item: PhantomData }
    }
}

impl<T> Default for Pool<T> {
    fn default() -> Self {
        Self { finished: Vec::new(), pending: Vec::new() }
    }
}

impl<T> Index<List<T>> for Pool<T> {
    type Output = [T];

    fn index(&self, list: List<T>) -> &[T] {
        &self.finished[list.start as usize..list.end as usize]
    }
}

bitflags::bitflags! {
    /// What `enable` directives turn on. Each name is the directive's, in capitals.
    #[derive(Clone, Copy, Default, PartialEq, Eq)]
    pub struct Extensions: u8 {
        const F16 = 1;
        const CLIP_DISTANCES = 1 << 1;
        const DUAL_SOURCE_BLENDING = 1 << 2;
        const SUBGROUPS = 1 << 3;
        const PRIMITIVE_INDEX = 1 << 4;
        const SUBGROUP_SIZE_CONTROL = 1 << 5;
        const WGPU_BINDING_ARRAY = 1 << 6;
        const WGPU_RAY_QUERY = 1 << 7;
    }
}

/// A `diagnostic` directive or attribute for a rule that we check.
#[derive(Clone, Copy)]
pub struct Filter {
    pub range: Span,
    pub rule: Rule,
    /// `None` for `off`.
    pub severity: Option<Severity>,
}

#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Rule {
    DerivativeUniformity,
    SubgroupUniformity,
}

impl Rule {
    pub const ALL: [Self; 2] = [Self::DerivativeUniformity, Self::SubgroupUniformity];

    pub fn name(self) -> &'static str {
        ["derivative_uniformity", "subgroup_uniformity"][self as usize]
    }
}

#[derive(Clone, Copy)]
pub struct Identifier {
    pub name: Name,
    pub span: Span,
}

/// A declaration or assertion at module scope.
pub struct Item {
    pub name: Option<Identifier>,
    pub attributes: List<Attribute>,
    pub kind: ItemKind,
    /// The first mention of each name in it that is not local.
    pub mentions: List<Identifier>,
    pub span: Span,
}

pub enum ItemKind {
    Declaration(Declaration),
    Alias(ExpressionId),
    Struct(List<Field>),
    Function(Function),
    Assert(ExpressionId),
    /// An item whose syntax error has been reported.
    Error,
}

/// A `var`, `let`, `const` or `override`, without its name.
#[derive(Clone, Copy)]
pub struct Declaration {
    pub kind: DeclarationKind,
    /// The address space and access mode of a `var`.
    pub template: List<ExpressionId>,
    pub ty: Option<ExpressionId>,
    pub initializer: Option<ExpressionId>,
}

#[derive(Clone, Copy, PartialEq, Eq)]
pub enum DeclarationKind {
    Var,
    Let,
    Const,
    Override,
}

impl DeclarationKind {
    pub fn keyword(self) -> &'static str {
        ["var", "let", "const", "override"][self as usize]
    }
}

/// A struct member or a parameter.
#[derive(Clone, Copy)]
pub struct Field {
    pub attributes: List<Attribute>,
    pub name: Identifier,
    pub ty: ExpressionId,
}

pub struct Function {
    pub parameters: List<Field>,
    /// The indices of its locals, parameters first.
    pub locals: std::ops::Range<usize>,
    pub result: Option<ExpressionId>,
    pub result_attributes: List<Attribute>,
    /// `None` where the body has a syntax error.
    pub body: Option<List<Statement>>,
    /// How many tokens the body has, which predicts the size of its code.
    pub size: usize,
}

#[derive(Clone, Copy)]
pub struct Attribute {
    pub kind: AttributeKind,
    /// The span of its name.
    pub span: Span,
    pub name: Name,
}

#[derive(Clone, Copy)]
pub enum AttributeKind {
    Align(ExpressionId),
    Binding(ExpressionId),
    BlendSrc(ExpressionId),
    Builtin(Identifier, Option<Identifier>),
    Group(ExpressionId),
    Id(ExpressionId),
    Interpolate(Identifier, Option<Identifier>),
    Invariant,
    Location(ExpressionId),
    MustUse,
    Size(ExpressionId),
    Stage(Stage),
    SubgroupSize(ExpressionId),
    WorkgroupSize(List<ExpressionId>),
}

#[derive(Clone, Copy)]
pub struct Statement {
    pub kind: StatementKind,
    pub span: Span,
}

#[derive(Clone, Copy)]
pub enum StatementKind {
    Block(List<Statement>),
    Declare(LocalId, Declaration),
    /// The target, the operator of a compound assignment, and the value.
    Assign(ExpressionId, Option<BinaryOperator>, ExpressionId),
    /// `_ = value`.
    Phony(ExpressionId),
    /// `++` or `--`, as the operator that it applies.
    Step(ExpressionId, BinaryOperator),
    Call(ExpressionId),
    /// The `if` and each `else if`, then the `else`.
    If(List<Branch>, List<Statement>),
    Switch(ExpressionId, List<Clause>),
    /// Any loop. A `for` is a block of its initializer and a loop.
    Loop {
        condition: Option<ExpressionId>,
        body: List<Statement>,
        continuing: List<Statement>,
    },
    Break,
    /// Only at the end of `continuing`.
    BreakIf(ExpressionId),
    Continue,
    Return(Option<ExpressionId>),
    Discard,
    Assert(ExpressionId),
}

#[derive(Clone, Copy)]
pub struct Branch {
    pub condition: ExpressionId,
    pub body: List<Statement>,
}

#[derive(Clone, Copy)]
pub struct Clause {
    pub selectors: List<ExpressionId>,
    /// Where it says `default`, if it does.
    pub default: Option<Span>,
    pub body: List<Statement>,
}

#[derive(Clone, Copy)]
pub struct Expression {
    pub kind: ExpressionKind,
    pub span: Span,
}

#[derive(Clone, Copy)]
pub enum ExpressionKind {
    Literal(Scalar, u64),
    Local(LocalId),
    /// A name at module scope or a predeclared one, and its template arguments.
    Named(Name, List<ExpressionId>),
    /// The callee, which is a name, and the arguments.
    Call(ExpressionId, List<ExpressionId>),
    Unary(UnaryOperator, ExpressionId),
    Binary(BinaryOperator, ExpressionId, ExpressionId),
    Index(ExpressionId, ExpressionId),
    /// The base, the member's name, and the offset at which that starts.
    Member(ExpressionId, Name, u32),
}

#[derive(Clone, Copy, PartialEq, Eq)]
pub enum UnaryOperator {
    Negate,
    Not,
    Complement,
    AddressOf,
    Dereference,
}

impl UnaryOperator {
    pub fn symbol(self) -> &'static str {
        ["-", "!", "~", "&", "*"][self as usize]
    }
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum BinaryOperator {
    Add,
    Subtract,
    Multiply,
    Divide,
    Remainder,
    And,
    Or,
    Xor,
    ShiftLeft,
    ShiftRight,
    Equal,
    NotEqual,
    Less,
    LessEqual,
    Greater,
    GreaterEqual,
    LogicalAnd,
    LogicalOr,
}

impl BinaryOperator {
    pub fn symbol(self) -> &'static str {
        const SYMBOLS: [&str; 18] =
            ["+", "-", "*", "/", "%", "&", "|", "^", "<<", ">>", "==", "!=", "<", "<=", ">", ">=", "&&", "||"];
        SYMBOLS[self as usize]
    }
}
