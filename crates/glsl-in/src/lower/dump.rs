//! The syntax tree of the declarations, as text. `cfamily` prints their statements and expressions.

use polyshade_base::{Handle, Name, SourceMap, Span};
use polyshade_cfamily::ast::{Ast, DeclId, ExprId, List};
use polyshade_cfamily::dump::{self, Language, Node};
use polyshade_ir::Type;

use super::Lowerer;
use crate::syntax::{Declaration, Declarator, Field, Qualifiers, TypeSyntax};

struct Glsl<'t, 'a> {
    lowerer: &'t Lowerer<'a>,
    sources: &'t SourceMap,
}

impl Lowerer<'_> {
    pub(super) fn tree(&self, sources: &SourceMap) -> String {
        dump::print(&Glsl { lowerer: self, sources }, sources, self.syntax.globals.iter().map(|&decl| Node::Decl(decl)))
    }
}

impl Glsl<'_, '_> {
    /// The source under `span`, on one line.
    fn source(&self, span: Span) -> String {
        self.sources.text(span).split_whitespace().collect::<Vec<_>>().join(" ")
    }

    fn qualifiers(&self, qualifiers: Qualifiers) -> String {
        let is_empty =
            qualifiers.keywords.is_empty() && qualifiers.layout.is_empty() && qualifiers.intrinsics.is_empty();
        if is_empty { String::new() } else { self.source(qualifiers.span) + " " }
    }

    fn declarator(&self, declarator: &Declarator) -> String {
        self.source(declarator.sizes.map_or(declarator.span, |sizes| self.lowerer.span(sizes)))
    }

    fn declarators(&self, list: List<Declarator>) -> String {
        list.of(&self.lowerer.syntax.declarators)
            .iter()
            .map(|each| self.declarator(each))
            .collect::<Vec<_>>()
            .join(", ")
    }

    fn fields(&self, list: List<Field>) -> String {
        let describe = |field: &Field| {
            let name =
                field.declarator.name.map(|_| format!(" {}", self.declarator(&field.declarator))).unwrap_or_default();
            format!("{}{}{name}", self.qualifiers(field.qualifiers), self.source(self.lowerer.span(field.ty)))
        };
        list.of(&self.lowerer.syntax.fields).iter().map(describe).collect::<Vec<_>>().join(", ")
    }
}

impl Language for Glsl<'_, '_> {
    fn ast(&self) -> &Ast {
        self.lowerer.ast
    }

    fn text(&self, name: Name) -> &str {
        self.lowerer.text(name)
    }

    fn type_of(&self, expr: ExprId) -> Option<String> {
        Some(self.lowerer.expression_types[expr.index()])
            .filter(|&ty| ty != Type::VOID)
            .map(|ty| self.lowerer.spell(ty))
    }

    fn modified_type(&self, index: u32) -> (String, Vec<Node>) {
        let line = match self.lowerer.syntax.types[index as usize] {
            TypeSyntax::Struct(name, fields) => {
                format!("struct {} {{ {} }}", name.map_or("", |name| self.text(name)), self.fields(fields))
            }
            TypeSyntax::Intrinsic(_) => "spirv_type".into(),
        };
        (line, Vec::new())
    }

    fn declaration(&self, decl: DeclId) -> (String, Span, Vec<Node>) {
        let syntax = self.lowerer.syntax;
        let (line, qualifiers, children) = match syntax.declarations[decl] {
            Declaration::Variables(qualifiers, ty, list) => {
                let values = list.of(&syntax.declarators).iter().filter_map(|declarator| declarator.initializer);
                (
                    format!("variable {}", self.declarators(list)),
                    qualifiers,
                    [ty].into_iter().chain(values).map(Node::Expr).collect(),
                )
            }
            Declaration::Requalify(qualifiers, list) => (self.declarators(list), qualifiers, Vec::new()),
            Declaration::Defaults(qualifiers) => ("by default".into(), qualifiers, Vec::new()),
            Declaration::Precision(qualifiers, ty) => ("by default".into(), qualifiers, vec![Node::Expr(ty)]),
            Declaration::Block(block) => {
                let members = block.members.map(|members| self.fields(members)).unwrap_or_default();
                let instance =
                    block.instance.map(|instance| format!(" {}", self.declarator(&instance))).unwrap_or_default();
                (format!("block {} {{ {members} }}{instance}", self.text(block.name)), block.qualifiers, Vec::new())
            }
            Declaration::Function(function) => {
                let (name, result) = (self.text(function.name), self.source(self.lowerer.span(function.result)));
                let body = function.body.iter().flat_map(|&(body, _)| &syntax.ast[body]).map(|&stmt| Node::Stmt(stmt));
                (
                    format!("function {name}({}): {result}", self.fields(function.parameters)),
                    function.qualifiers,
                    body.collect(),
                )
            }
        };
        (self.qualifiers(qualifiers) + &line, qualifiers.span, children)
    }
}
