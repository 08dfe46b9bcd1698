//! Which names may be assigned. A local that never is needs no memory. This goes by name alone, so it errs toward
//! memory.

use polyshade_base::{Handle, Name};
use polyshade_cfamily::ast::{Ast, Expr, ExprId};

use crate::syntax::{Declaration, Syntax};
use crate::words::{Keywords, Word, Words};

pub struct Writes {
    is_assigned: Vec<bool>,
    takes_places: Vec<bool>,
}

impl Writes {
    pub fn find(syntax: &Syntax, words: &Words, names: usize) -> Self {
        let is_builtin_with_places =
            |index| matches!(words.of(Name::new(index)), Word::Function(builtin) if builtin.takes_places());
        let mut writes =
            Self { is_assigned: vec![false; names], takes_places: (0..names).map(is_builtin_with_places).collect() };
        for declaration in syntax.declarations.iter() {
            if let Declaration::Function(function) = declaration {
                let mut keywords = function.parameters.of(&syntax.fields).iter().map(|field| field.qualifiers.keywords);
                writes.takes_places[function.name.index()] |=
                    keywords.any(|given| given.intersects(Keywords::OUT | Keywords::BY_REFERENCE));
            }
        }
        let ast = &syntax.ast;
        for node in ast.exprs.iter() {
            match node.expr {
                Expr::Assign(_, place, _) | Expr::Step { place, .. } => writes.mark(ast, place),
                Expr::Call(callee, arguments) if matches!(ast[callee], Expr::Name(name) if writes.takes_places(name)) =>
                {
                    ast[arguments].iter().for_each(|&argument| writes.mark(ast, argument));
                }
                _ => {}
            }
        }
        writes
    }

    fn mark(&mut self, ast: &Ast, mut place: ExprId) {
        while let Expr::Index(base, _) | Expr::Member(base, _) = ast[place] {
            place = base;
        }
        if let Expr::Name(name) = ast[place] {
            self.is_assigned[name.index()] = true;
        }
    }

    pub fn is_assigned(&self, name: Name) -> bool {
        self.is_assigned[name.index()]
    }

    /// Whether some function of this name needs an argument's place, and not only its value.
    pub fn takes_places(&self, name: Name) -> bool {
        self.takes_places[name.index()]
    }
}
