//! Prints a syntax tree: a node to a line, after the number of its line in the source.

use std::fmt::Write;

use polyshade_base::{Name, SourceMap, Span};

use crate::ast::{Ast, Condition, DeclId, Expr, ExprId, Stmt, StmtId};

/// Nodes deeper than this are indented no further, so that a long chain prints in linear space.
const INDENTS: usize = 64;

/// A node of a tree.
#[derive(Clone, Copy, Debug)]
#[expect(missing_docs, reason = "the names say it all")]
pub enum Node {
    Decl(DeclId),
    Stmt(StmtId),
    Expr(ExprId),
}

/// What a language knows of its tree.
pub trait Language {
    /// The expressions and statements.
    fn ast(&self) -> &Ast;
    /// The text of a name.
    fn text(&self, name: Name) -> &str;
    /// The type of an expression, if it has been checked.
    fn type_of(&self, expr: ExprId) -> Option<String>;
    /// The line and the children for [`Expr::Type`].
    fn modified_type(&self, index: u32) -> (String, Vec<Node>);
    /// The line, the place and the children for a declaration.
    fn declaration(&self, decl: DeclId) -> (String, Span, Vec<Node>);
}

/// The text of the trees under `roots`.
pub fn print(language: &dyn Language, sources: &SourceMap, roots: impl DoubleEndedIterator<Item = Node>) -> String {
    let mut pending: Vec<_> = roots.rev().map(|root| (root, 0)).collect();
    let (mut text, mut current) = (String::new(), None);
    while let Some((node, depth)) = pending.pop() {
        let (line, span, children) = match node {
            Node::Decl(decl) => language.declaration(decl),
            Node::Stmt(stmt) => match statement(language.ast(), stmt) {
                ("", only) => {
                    pending.extend(only.into_iter().map(|child| (child, depth)));
                    continue;
                }
                (line, children) => (line.to_owned(), language.ast().stmts[stmt].1, children),
            },
            Node::Expr(expr) => {
                let (line, children) = expression(language, expr);
                (
                    language.type_of(expr).into_iter().fold(line, |line, ty| format!("{line}: {ty}")),
                    language.ast().span(expr),
                    children,
                )
            }
        };
        let file = sources.file_of(span);
        if let Some(file) = file.filter(|_| std::mem::replace(&mut current, file) != file) {
            _ = writeln!(text, "{}:", sources.files[file].name);
        }
        let number = file.map_or(0, |file| sources.files[file].line(span.start));
        _ = writeln!(text, "{number:4} {:indent$}{line}", "", indent = 2 * depth.min(INDENTS));
        pending.extend(children.into_iter().rev().map(|child| (child, depth + 1)));
    }
    text
}

/// The line for a statement, which is empty if it is only its child.
fn statement(ast: &Ast, stmt: StmtId) -> (&'static str, Vec<Node>) {
    let test = |condition: Condition| condition.declaration.map_or(Node::Expr(condition.value), Node::Decl);
    let all = |list| ast[list as crate::ast::List<StmtId>].iter().map(|&stmt| Node::Stmt(stmt));
    let present = |nodes: &[Option<Node>]| nodes.iter().flatten().copied().collect();
    match ast[stmt] {
        Stmt::Empty => ("", Vec::new()),
        Stmt::Expression(expr) => ("", vec![Node::Expr(expr)]),
        Stmt::Declaration(decl) => ("", vec![Node::Decl(decl)]),
        Stmt::Block(list) => ("block", all(list).collect()),
        Stmt::If { condition, accept, reject, .. } => {
            ("if", present(&[Some(test(condition)), Some(Node::Stmt(accept)), reject.map(Node::Stmt)]))
        }
        Stmt::For { start, condition, step, body, .. } => (
            "loop",
            present(&[start.map(Node::Stmt), condition.map(test), step.map(Node::Expr), Some(Node::Stmt(body))]),
        ),
        Stmt::DoWhile { body, condition, .. } => ("do", vec![Node::Stmt(body), Node::Expr(condition)]),
        Stmt::Switch { selector, body, .. } => ("switch", std::iter::once(test(selector)).chain(all(body)).collect()),
        Stmt::Label(value) => (if value.is_some() { "case" } else { "default" }, present(&[value.map(Node::Expr)])),
        Stmt::Break => ("break", Vec::new()),
        Stmt::Continue => ("continue", Vec::new()),
        Stmt::Discard => ("discard", Vec::new()),
        Stmt::Return(value) => ("return", present(&[value.map(Node::Expr)])),
    }
}

fn expression(language: &dyn Language, expr: ExprId) -> (String, Vec<Node>) {
    let (ast, text) = (language.ast(), |name| language.text(name));
    let (line, children): (String, Vec<ExprId>) = match ast[expr] {
        Expr::Name(name) | Expr::Number(name) => (text(name).to_owned(), Vec::new()),
        Expr::Bool(truth) => (truth.to_string(), Vec::new()),
        Expr::String(contents) => (format!("{:?}", text(contents)), Vec::new()),
        Expr::Character(character) => (format!("{character:?}"), Vec::new()),
        Expr::Unary(op, operand) => (format!("unary {}", op.spelling()), vec![operand]),
        Expr::Step { op, is_postfix, place } => {
            (format!("{} {}", if is_postfix { "postfix" } else { "prefix" }, op.spelling().repeat(2)), vec![place])
        }
        Expr::Binary(op, left, right) => (format!("binary {}", op.spelling()), vec![left, right]),
        Expr::Assign(op, place, value) => {
            (format!("assign {}=", op.map_or("", |op| op.spelling())), vec![place, value])
        }
        Expr::Conditional(condition, first, second) => ("conditional".to_owned(), vec![condition, first, second]),
        Expr::Call(callee, arguments) => ("call".to_owned(), [&[callee], &ast[arguments]].concat()),
        Expr::Index(base, index) => ("index".to_owned(), vec![base, index]),
        Expr::Unsized(element) => ("array".to_owned(), vec![element]),
        Expr::Member(base, name) => (format!("member {}", text(name)), vec![base]),
        Expr::Initializers(items) => ("list".to_owned(), ast[items].to_vec()),
        Expr::Scoped(scope, name) => (format!("scoped {}", text(name)), scope.into_iter().collect()),
        Expr::Instance(template, arguments) => ("instance".to_owned(), [&[template], &ast[arguments]].concat()),
        Expr::Cast(ty, operand) => ("cast".to_owned(), vec![ty, operand]),
        Expr::Type(index) => return language.modified_type(index),
    };
    (line, children.into_iter().map(Node::Expr).collect())
}
