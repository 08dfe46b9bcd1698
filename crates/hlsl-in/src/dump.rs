//! The syntax tree of the declarations, as text. `cfamily` prints their statements and expressions.

use polyshade_base::{SourceMap, Span};
use polyshade_cfamily::ast::{Ast, DeclId, ExprId, List};
use polyshade_cfamily::dump::{self, Language, Node};

use crate::lower::Lowerer;
use crate::syntax::{AttributeKind, DeclKind, Modifiers, Syntax};

struct Hlsl<'t, 'a> {
    syntax: &'t Syntax,
    lowerer: &'t Lowerer<'a>,
}

pub fn tree(syntax: &Syntax, lowerer: &Lowerer, sources: &SourceMap) -> String {
    let roots = syntax[syntax.top_level].iter().map(|&decl| Node::Decl(decl));
    dump::print(&Hlsl { syntax, lowerer }, sources, roots)
}

impl Language for Hlsl<'_, '_> {
    fn ast(&self) -> &Ast {
        &self.syntax.ast
    }

    fn text(&self, name: polyshade_base::Name) -> &str {
        self.lowerer.text(name)
    }

    fn type_of(&self, expr: ExprId) -> Option<String> {
        self.lowerer.type_text(expr)
    }

    fn modified_type(&self, index: u32) -> (String, Vec<Node>) {
        let (modifiers, ty) = self.syntax.modified_types[index as usize];
        (format!("type{}", words(modifiers)), vec![Node::Expr(ty)])
    }

    fn declaration(&self, id: DeclId) -> (String, Span, Vec<Node>) {
        let decl = &self.syntax[id];
        let decls = |list: List<DeclId>| self.syntax[list].iter().map(|&decl| Node::Decl(decl)).collect::<Vec<_>>();
        let exprs = |exprs: &[Option<ExprId>]| exprs.iter().flatten().map(|&expr| Node::Expr(expr)).collect::<Vec<_>>();
        // A type that is known is shown on the declaration's own line.
        let known = |ty| self.type_of(ty).map_or((String::new(), Some(ty)), |text| (format!(": {text}"), None));
        let (kind, (ty, unknown), children) = match decl.kind {
            DeclKind::Variable { ty, value, width } => ("variable", known(ty), exprs(&[width, value])),
            DeclKind::Function(function) => {
                let body = self.ast()[function.body.unwrap_or_default()].iter().map(|&stmt| Node::Stmt(stmt));
                ("function", known(function.result), decls(function.parameters).into_iter().chain(body).collect())
            }
            DeclKind::Alias(ty) => ("typedef", known(ty), Vec::new()),
            DeclKind::Struct { bases, members, .. } => {
                let bases = self.ast()[bases].iter().map(|&base| Node::Expr(base));
                ("struct", Default::default(), bases.chain(decls(members.unwrap_or_default())).collect())
            }
            DeclKind::Enum { base, enumerators, .. } => {
                ("enum", base.map(known).unwrap_or_default(), decls(enumerators))
            }
            DeclKind::Enumerator(value) => ("enumerator", Default::default(), exprs(&[value])),
            DeclKind::TypeParameter(default) => ("typename", Default::default(), exprs(&[default])),
            DeclKind::Namespace(members) => ("namespace", Default::default(), decls(members)),
            DeclKind::Block { is_texture, members } => {
                (if is_texture { "tbuffer" } else { "cbuffer" }, Default::default(), decls(members))
            }
            DeclKind::Using(target) | DeclKind::UsingNamespace(target) => {
                ("using", Default::default(), exprs(&[Some(target)]))
            }
            DeclKind::Assertion { condition, message } => {
                return ("static assertion".to_owned(), decl.span, exprs(&[Some(condition), message]));
            }
            DeclKind::Group(members) => return ("declarations".to_owned(), decl.span, decls(members)),
        };
        let mut line = format!("{kind} {}{ty}{}", self.text(decl.name), words(decl.modifiers));
        for attribute in self.syntax.attributes_of(id) {
            line += &match attribute.kind {
                AttributeKind::Named(attr) => format!(" [{}]", attr.name()),
                AttributeKind::Semantic(name) => format!(" semantic {}", self.text(name)),
                AttributeKind::Register(Some((letter, number)), space) => {
                    format!(" register {letter}{number} space{space}")
                }
                AttributeKind::Register(None, space) => format!(" register space{space}"),
                AttributeKind::PackOffset(offset) => format!(" offset {offset}"),
            };
        }
        (line, decl.span, [decls(decl.template.unwrap_or_default()), exprs(&[unknown]), children].concat())
    }
}

fn words(modifiers: Modifiers) -> String {
    (modifiers - Modifiers::PACKS_ROWS).iter_names().map(|(name, _)| format!(" {}", name.to_lowercase())).collect()
}
