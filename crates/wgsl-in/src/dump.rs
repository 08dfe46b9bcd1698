//! The syntax tree as indented text: a line for each node, with its source line and its type.

use std::fmt::Write;

use polyshade_base::{Handle, SourceFile, Span};
use polyshade_ir::Type;

use crate::Analysis;
use crate::check::spell;
use crate::syntax::ast::{
    Attribute, AttributeKind, Declaration, ExpressionId, ExpressionKind, Field, Identifier, Item, ItemKind, List,
    Statement, StatementKind,
};

/// A chain such as `a + b + …` nests without limit, and would make the dump quadratic.
const DEEPEST_INDENT: usize = 100;

#[derive(Clone)]
enum Node<'a> {
    Item(&'a Item),
    Attribute(&'a Attribute),
    Field(&'static str, &'a Field),
    Statement(&'a Statement),
    Expression(ExpressionId),
    /// A heading, and the nodes under it.
    Group(&'static str, Span, Vec<Node<'a>>),
}

struct Dump<'a> {
    file: &'a SourceFile,
    analysis: &'a Analysis,
    /// The children of the node that is being described.
    children: Vec<Node<'a>>,
}

pub fn dump(file: &SourceFile, analysis: &Analysis) -> String {
    let (mut dump, mut text) = (Dump { file, analysis, children: Vec::new() }, String::new());
    let mut waiting: Vec<_> = analysis.ast.items.iter().rev().map(|item| (0, Node::Item(item))).collect();
    while let Some((depth, node)) = waiting.pop() {
        let (span, label) = dump.describe(node);
        let (line, indent) = (file.line(span.start), 2 * usize::min(depth, DEEPEST_INDENT));
        writeln!(text, "{line:>4}  {:indent$}{label}", "").expect("a string takes any text");
        waiting.extend(dump.children.drain(..).rev().map(|child| (depth + 1, child)));
    }
    text
}

impl<'a> Dump<'a> {
    fn describe(&mut self, node: Node<'a>) -> (Span, String) {
        match node {
            Node::Item(item) => (item.span, self.item(item)),
            Node::Attribute(attribute) => (attribute.span, self.attribute(attribute)),
            Node::Field(role, field) => {
                self.add_attributes(field.attributes);
                (field.name.span, format!("{role} {}{}", self.name(field.name), self.type_of(field.ty)))
            }
            Node::Statement(statement) => (statement.span, self.statement(statement)),
            Node::Expression(id) => (self.span(id), self.expression(id) + &self.type_of(id)),
            Node::Group(heading, span, children) => {
                self.children = children;
                (span, heading.to_owned())
            }
        }
    }

    fn item(&mut self, item: &'a Item) -> String {
        let (ast, name) = (&self.analysis.ast, item.name.map_or("", |name| self.name(name)));
        self.add_attributes(item.attributes);
        match &item.kind {
            ItemKind::Declaration(declaration) => self.declaration(declaration, name),
            ItemKind::Alias(ty) => format!("alias {name}{}", self.type_of(*ty)),
            ItemKind::Struct(fields) => {
                self.children.extend(ast.fields[*fields].iter().map(|field| Node::Field("member", field)));
                format!("struct {name}")
            }
            ItemKind::Function(function) => {
                self.children
                    .extend(ast.fields[function.parameters].iter().map(|field| Node::Field("parameter", field)));
                let attributes = ast.attributes[function.result_attributes].iter().map(Node::Attribute).collect();
                let result = function.result.filter(|_| !function.result_attributes.is_empty());
                self.children.extend(result.map(|ty| Node::Group("result", ast.expressions[ty].span, attributes)));
                self.children.extend(self.block(function.body.unwrap_or(List::EMPTY)));
                format!("fn {name}{}", function.result.map(|ty| self.type_of(ty)).unwrap_or_default())
            }
            ItemKind::Assert(condition) => self.with([*condition], "const_assert"),
            ItemKind::Error => "error".into(),
        }
    }

    fn attribute(&mut self, attribute: &Attribute) -> String {
        use AttributeKind::*;
        let label = format!("@{}", &self.analysis.module.names[attribute.name]);
        match attribute.kind {
            Align(at) | Binding(at) | BlendSrc(at) | Group(at) | Id(at) | Location(at) | Size(at)
            | SubgroupSize(at) => self.with([at], &label),
            WorkgroupSize(sizes) => self.with(self.analysis.ast.arguments[sizes].iter().copied(), &label),
            Builtin(first, None) | Interpolate(first, None) => format!("{label}({})", self.name(first)),
            Builtin(first, Some(second)) | Interpolate(first, Some(second)) => {
                format!("{label}({}, {})", self.name(first), self.name(second))
            }
            Invariant | MustUse | Stage(_) => label,
        }
    }

    fn declaration(&mut self, declaration: &Declaration, name: &str) -> String {
        let mode: Vec<_> = self.analysis.ast.arguments[declaration.template].iter().map(|&at| self.text(at)).collect();
        let mode = if mode.is_empty() { String::new() } else { format!("<{}>", mode.join(", ")) };
        let ty = declaration.ty.map(|ty| self.type_of(ty)).unwrap_or_default();
        self.with(declaration.initializer, &format!("{}{mode} {name}{ty}", declaration.kind.keyword()))
    }

    fn statement(&mut self, statement: &Statement) -> String {
        let (ast, span) = (&self.analysis.ast, statement.span);
        match statement.kind {
            StatementKind::Block(block) => {
                self.children = self.block(block);
                "block".into()
            }
            StatementKind::Declare(local, ref declaration) => {
                self.declaration(declaration, self.name(ast.locals[local]))
            }
            StatementKind::Assign(target, operator, value) => {
                self.with([target, value], &format!("assign {}=", operator.map_or("", |operator| operator.symbol())))
            }
            StatementKind::Phony(value) => self.with([value], "assign to _"),
            StatementKind::Step(target, operator) => self.with([target], &format!("step {0}{0}", operator.symbol())),
            StatementKind::Call(call) => self.expression(call),
            StatementKind::If(branches, otherwise) => {
                for branch in &ast.branches[branches] {
                    self.children.push(Node::Expression(branch.condition));
                    self.add_block("then", branch.body, span);
                }
                self.add_block("else", otherwise, span);
                "if".into()
            }
            StatementKind::Switch(selector, clauses) => {
                self.children.push(Node::Expression(selector));
                for clause in &ast.clauses[clauses] {
                    let values = &ast.arguments[clause.selectors];
                    let at = values.first().map(|&first| self.span(first)).or(clause.default).unwrap_or(span);
                    let default = clause.default.map(|at| Node::Group("default", at, Vec::new()));
                    let mut children: Vec<_> =
                        values.iter().map(|&value| Node::Expression(value)).chain(default).collect();
                    children.push(Node::Group("then", at, self.block(clause.body)));
                    self.children.push(Node::Group("case", at, children));
                }
                "switch".into()
            }
            StatementKind::Loop { condition, body, continuing } => {
                self.children.extend(condition.map(Node::Expression));
                self.add_block("body", body, span);
                self.add_block("continuing", continuing, span);
                if condition.is_some() { "loop while" } else { "loop" }.into()
            }
            StatementKind::Break => "break".into(),
            StatementKind::BreakIf(condition) => self.with([condition], "break if"),
            StatementKind::Continue => "continue".into(),
            StatementKind::Return(value) => self.with(value, "return"),
            StatementKind::Discard => "discard".into(),
            StatementKind::Assert(condition) => self.with([condition], "const_assert"),
        }
    }

    fn expression(&mut self, id: ExpressionId) -> String {
        let Analysis { ast, module, .. } = self.analysis;
        match ast.expressions[id].kind {
            ExpressionKind::Literal(..) | ExpressionKind::Local(_) | ExpressionKind::Named(..) => self.text(id),
            ExpressionKind::Call(callee, arguments) => {
                self.with(ast.arguments[arguments].iter().copied(), &format!("call {}", self.text(callee)))
            }
            ExpressionKind::Unary(operator, operand) => self.with([operand], &format!("unary {}", operator.symbol())),
            ExpressionKind::Binary(operator, left, right) => {
                self.with([left, right], &format!("binary {}", operator.symbol()))
            }
            ExpressionKind::Index(base, index) => self.with([base, index], "index"),
            ExpressionKind::Member(base, name, _) => self.with([base], &format!("member .{}", &module.names[name])),
        }
    }

    fn with(&mut self, operands: impl IntoIterator<Item = ExpressionId>, label: &str) -> String {
        self.children.extend(operands.into_iter().map(Node::Expression));
        label.to_owned()
    }

    fn add_attributes(&mut self, attributes: List<Attribute>) {
        self.children.extend(self.analysis.ast.attributes[attributes].iter().map(Node::Attribute));
    }

    fn add_block(&mut self, heading: &'static str, block: List<Statement>, fallback: Span) {
        let span = self.analysis.ast.statements[block].first().map_or(fallback, |first| first.span);
        if !block.is_empty() || heading == "then" {
            self.children.push(Node::Group(heading, span, self.block(block)));
        }
    }

    fn block(&self, block: List<Statement>) -> Vec<Node<'a>> {
        self.analysis.ast.statements[block].iter().map(Node::Statement).collect()
    }

    fn name(&self, identifier: Identifier) -> &'a str {
        &self.analysis.module.names[identifier.name]
    }

    fn span(&self, id: ExpressionId) -> Span {
        self.analysis.ast.expressions[id].span
    }

    /// The source of an expression, on one line.
    fn text(&self, id: ExpressionId) -> String {
        self.file.text[self.file.range(self.span(id))].split_whitespace().collect::<Vec<_>>().join(" ")
    }

    fn type_of(&self, id: ExpressionId) -> String {
        match self.analysis.types[id.index()] {
            Type::VOID => String::new(),
            ty => format!(": {}", spell(&self.analysis.module, ty)),
        }
    }
}
