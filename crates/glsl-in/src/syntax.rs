//! GLSL's declarations. Expressions and statements are in the shared tree.

use polyshade_base::{Arena, Name, Span};
use polyshade_cfamily::ast::{Ast, DeclId, ExprId, List, StmtId};

use crate::words::{Intrinsic, Keywords};

#[derive(Default)]
pub struct Syntax {
    pub ast: Ast,
    pub declarations: Arena<DeclId, Declaration>,
    /// The declarations at global scope.
    pub globals: Vec<DeclId>,
    /// What [`Expr::Type`](polyshade_cfamily::ast::Expr::Type) indexes.
    pub types: Vec<TypeSyntax>,
    pub declarators: Vec<Declarator>,
    pub fields: Vec<Field>,
    pub arguments: Vec<Argument>,
    pub intrinsics: Vec<IntrinsicSyntax>,
    /// Each use of a feature that only an extension has, where the lowering would not see it.
    pub attributes: Vec<(Name, Span)>,
}

#[derive(Clone, Copy)]
pub enum Declaration {
    /// Variables, or with no declarator, a struct alone.
    Variables(Qualifiers, ExprId, List<Declarator>),
    /// More qualifiers for variables that exist, as in `invariant gl_Position;`.
    Requalify(Qualifiers, List<Declarator>),
    /// Qualifiers alone, as in `layout(local_size_x = 8) in;`.
    Defaults(Qualifiers),
    Precision(Qualifiers, ExprId),
    Block(Block),
    Function(Function),
}

#[derive(Clone, Copy, Default)]
pub struct Qualifiers {
    pub keywords: Keywords,
    pub layout: List<Argument>,
    pub intrinsics: List<IntrinsicSyntax>,
    pub span: Span,
}

/// `name`, `name = value` or `value`, in the parentheses after `layout` or an intrinsic. A list in brackets becomes
/// one argument for each item.
#[derive(Clone, Copy)]
pub struct Argument {
    pub name: Option<Name>,
    pub value: Option<ExprId>,
    pub span: Span,
}

#[derive(Clone, Copy)]
pub struct IntrinsicSyntax {
    pub kind: Intrinsic,
    pub arguments: List<Argument>,
    pub span: Span,
}

#[derive(Clone, Copy)]
pub struct Declarator {
    /// `None` for a parameter with no name.
    pub name: Option<Name>,
    pub span: Span,
    /// The array sizes after the name, as indices into an expression that is only a placeholder.
    pub sizes: Option<ExprId>,
    pub initializer: Option<ExprId>,
}

/// A member or a parameter.
#[derive(Clone, Copy)]
pub struct Field {
    pub qualifiers: Qualifiers,
    pub ty: ExprId,
    pub declarator: Declarator,
}

#[derive(Clone, Copy)]
pub struct Block {
    pub qualifiers: Qualifiers,
    pub name: Name,
    pub span: Span,
    /// `None` where a reference type is only declared ahead.
    pub members: Option<List<Field>>,
    pub instance: Option<Declarator>,
}

#[derive(Clone, Copy)]
pub struct Function {
    pub qualifiers: Qualifiers,
    pub result: ExprId,
    pub name: Name,
    pub span: Span,
    pub parameters: List<Field>,
    /// The statements, and how many tokens they have.
    pub body: Option<(List<StmtId>, usize)>,
}

#[derive(Clone, Copy)]
pub enum TypeSyntax {
    Struct(Option<Name>, List<Field>),
    Intrinsic(IntrinsicSyntax),
}
