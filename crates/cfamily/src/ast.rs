//! The flat syntax tree of expressions and statements. Declarations are each language's own.
//!
//! A type is written as an expression, so that the parser need not know what a name means: `float3(x)` is a call,
//! and `T[2]` an index. The expressions of one function body have consecutive handles.

use std::marker::PhantomData;
use std::ops::Index;

use polyshade_base::{Arena, Name, Span, handle};

use crate::TokenKind;

handle! {
    /// An [`Expr`].
    pub struct ExprId
}
handle! {
    /// A [`Stmt`].
    pub struct StmtId
}
handle! {
    /// A declaration, in a table of the language's own.
    pub struct DeclId
}

/// A run of items in one of a tree's pools.
#[derive(Debug, PartialEq, Eq)]
pub struct List<T> {
    start: u32,
    end: u32,
    item: PhantomData<T>,
}

impl<T> Clone for List<T> {
    fn clone(&self) -> Self {
        *self
    }
}

impl<T> Copy for List<T> {}

impl<T> Default for List<T> {
    fn default() -> Self {
        Self { start: 0, end: 0, item: PhantomData }
    }
}

impl<T> List<T> {
    /// Moves `items` to the end of `pool`.
    #[inline]
    pub fn append(pool: &mut Vec<T>, items: impl IntoIterator<Item = T>) -> Self {
        let start = pool.len() as u32;
        pool.extend(items);
        Self { start, end: pool.len() as u32, item: PhantomData }
    }

    /// The items of `pool` from the index `start` on.
    #[inline]
    pub fn since(pool: &[T], start: usize) -> Self {
        Self { start: start as u32, end: pool.len() as u32, item: PhantomData }
    }

    /// The indices of the items in their pool.
    #[inline]
    pub fn range(self) -> std::ops::Range<usize> {
        self.start as usize..self.end as usize
    }

    /// The items, given their pool.
    #[inline]
    pub fn of(self, pool: &[T]) -> &[T] {
        &pool[self.range()]
    }

    /// Whether there are no items.
    #[inline]
    pub fn is_empty(self) -> bool {
        self.start == self.end
    }
}

/// An expression, or a type.
#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Expr {
    /// A name.
    Name(Name),
    /// A number, as it is written.
    Number(Name),
    /// `true` or `false`.
    Bool(bool),
    /// The contents of adjacent strings.
    String(Name),
    /// A character.
    Character(char),
    /// An operator and its operand.
    Unary(UnaryOp, ExprId),
    /// `++` or `--`.
    Step {
        /// `Add` or `Subtract`.
        op: BinaryOp,
        /// Whether the result is the old value.
        is_postfix: bool,
        /// What changes.
        place: ExprId,
    },
    /// An operator and its operands. A long chain leans left, so walk it with [`Ast::left_spine`].
    Binary(BinaryOp, ExprId, ExprId),
    /// `=`, or with an operator, a compound assignment.
    Assign(Option<BinaryOp>, ExprId, ExprId),
    /// `condition ? first : second`
    Conditional(ExprId, ExprId, ExprId),
    /// A function, a method or a type, and its arguments.
    Call(ExprId, List<ExprId>),
    /// `base[index]`
    Index(ExprId, ExprId),
    /// `type[]`
    Unsized(ExprId),
    /// `base.name`
    Member(ExprId, Name),
    /// `{ items }`
    Initializers(List<ExprId>),
    /// HLSL: `scope::name`, or `::name`.
    Scoped(Option<ExprId>, Name),
    /// HLSL: `template<arguments>`
    Instance(ExprId, List<ExprId>),
    /// HLSL: `(type)operand`
    Cast(ExprId, ExprId),
    /// A type with modifiers or a body, in a table of the language's own.
    Type(u32),
}

/// A prefix operator that changes nothing.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum UnaryOp {
    /// `+`
    Plus,
    /// `-`
    Negate,
    /// `!`
    LogicalNot,
    /// `~`
    BitNot,
}

impl UnaryOp {
    /// How it is written.
    pub fn spelling(self) -> &'static str {
        ["+", "-", "!", "~"][self as usize]
    }
}

macro_rules! binary_ops {
    ($($op:ident $token:ident $precedence:literal $($assignment:ident)?,)*) => {
        /// An operator with two operands.
        #[derive(Clone, Copy, Debug, PartialEq, Eq)]
        #[expect(missing_docs, reason = "the names say it all")]
        pub enum BinaryOp {
            $($op,)*
        }

        impl BinaryOp {
            /// The operator that `kind` is, and how tightly it binds.
            #[inline]
            pub fn of(kind: TokenKind) -> Option<(Self, u8)> {
                match kind {
                    $(TokenKind::$token => Some((Self::$op, $precedence)),)*
                    _ => None,
                }
            }

            /// The operator of the compound assignment that `kind` is.
            #[inline]
            pub fn of_assignment(kind: TokenKind) -> Option<Self> {
                match kind {
                    $($(TokenKind::$assignment => Some(Self::$op),)?)*
                    _ => None,
                }
            }

            /// How it is written.
            pub fn spelling(self) -> &'static str {
                [$(TokenKind::$token,)*][self as usize].spelling()
            }
        }
    };
}

binary_ops! {
    Comma Comma 0,
    LogicalOr OrOr 1,
    LogicalXor CaretCaret 2,
    LogicalAnd AndAnd 3,
    BitOr Or 4 OrEqual,
    BitXor Caret 5 CaretEqual,
    BitAnd And 6 AndEqual,
    Equal EqualEqual 7,
    NotEqual BangEqual 7,
    Less Less 8,
    LessEqual LessEqual 8,
    Greater Greater 8,
    GreaterEqual GreaterEqual 8,
    ShiftLeft LessLess 9 LessLessEqual,
    ShiftRight GreaterGreater 9 GreaterGreaterEqual,
    Add Plus 10 PlusEqual,
    Subtract Minus 10 MinusEqual,
    Multiply Star 11 StarEqual,
    Divide Slash 11 SlashEqual,
    Remainder Percent 11 PercentEqual,
}

/// What attributes ask of a loop or a branch.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub enum Hint {
    /// Nothing.
    #[default]
    None,
    /// To be unrolled or flattened.
    Flatten,
    /// To be kept.
    Keep,
}

/// What an `if`, a loop or a `switch` tests.
#[derive(Clone, Copy, Debug)]
pub struct Condition {
    /// The variable that it declares, if any; the value then names that.
    pub declaration: Option<DeclId>,
    /// The value.
    pub value: ExprId,
}

/// A statement.
#[derive(Clone, Copy, Debug)]
#[expect(missing_docs, reason = "the fields are named as in the languages' grammars")]
pub enum Stmt {
    /// `;`, or a statement that had a syntax error.
    Empty,
    /// An expression whose value is dropped.
    Expression(ExprId),
    /// A declaration.
    Declaration(DeclId),
    /// `{ statements }`
    Block(List<StmtId>),
    /// `if`. A chain of `else if` leans right, so walk it in a loop.
    If { hint: Hint, condition: Condition, accept: StmtId, reject: Option<StmtId> },
    /// `for`, or with only a condition, `while`.
    For { hint: Hint, start: Option<StmtId>, condition: Option<Condition>, step: Option<ExprId>, body: StmtId },
    /// `do body while (condition);`
    DoWhile { hint: Hint, body: StmtId, condition: ExprId },
    /// `switch`. The labels are statements of the body.
    Switch { hint: Hint, selector: Condition, body: List<StmtId> },
    /// `case value:`, or `default:`.
    Label(Option<ExprId>),
    /// `break;`
    Break,
    /// `continue;`
    Continue,
    /// `discard;`
    Discard,
    /// `return value;`
    Return(Option<ExprId>),
}

/// An expression with what is known of it.
#[derive(Clone, Copy, Debug)]
pub struct ExprNode {
    /// The expression.
    pub expr: Expr,
    /// Where it is.
    pub span: Span,
    /// Whether it holds an assignment, or a call that may make one.
    pub may_write: bool,
    /// Whether it holds an index, a division or a call, which may be wrong to evaluate where the source would not.
    pub may_fault: bool,
}

/// The expressions and statements of a source. Index it with a handle or a [`List`].
#[derive(Debug, Default)]
pub struct Ast {
    /// The expressions. Operands come before what uses them.
    pub exprs: Arena<ExprId, ExprNode>,
    /// The statements, with the spans of their first tokens.
    pub stmts: Arena<StmtId, (Stmt, Span)>,
    pub(crate) expr_lists: Vec<ExprId>,
    pub(crate) stmt_lists: Vec<StmtId>,
}

impl Ast {
    /// Where `expr` is.
    #[inline]
    pub fn span(&self, expr: ExprId) -> Span {
        self.exprs[expr].span
    }

    /// Pushes the binary expressions down the left side of `expr` on `spine`, and gives the leftmost operand.
    #[inline]
    pub fn left_spine(&self, mut expr: ExprId, spine: &mut impl Extend<(ExprId, BinaryOp, ExprId)>) -> ExprId {
        while let Expr::Binary(op, left, right) = self[expr] {
            spine.extend([(expr, op, right)]);
            expr = left;
        }
        expr
    }
}

impl Index<ExprId> for Ast {
    type Output = Expr;

    #[inline]
    fn index(&self, expr: ExprId) -> &Expr {
        &self.exprs[expr].expr
    }
}

impl Index<StmtId> for Ast {
    type Output = Stmt;

    #[inline]
    fn index(&self, stmt: StmtId) -> &Stmt {
        &self.stmts[stmt].0
    }
}

impl Index<List<ExprId>> for Ast {
    type Output = [ExprId];

    #[inline]
    fn index(&self, list: List<ExprId>) -> &[ExprId] {
        list.of(&self.expr_lists)
    }
}

impl Index<List<StmtId>> for Ast {
    type Output = [StmtId];

    #[inline]
    fn index(&self, list: List<StmtId>) -> &[StmtId] {
        list.of(&self.stmt_lists)
    }
}
