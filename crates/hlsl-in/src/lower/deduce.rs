//! Deduces the arguments of a template by matching types against the way that they are written.

use polyshade_cfamily::ast::{DeclId, Expr, ExprId, List};
use smallvec::SmallVec;

use super::{Lowerer, Meaning};
use crate::syntax::DeclKind;
use crate::types::{Argument, Object, Ty};

/// What is known of a template's arguments.
pub struct Deduction<'a> {
    parameters: &'a [DeclId],
    pub arguments: SmallVec<[Option<Argument>; 4]>,
    /// How many of the first arguments were written, and so are not deduced.
    pub written: usize,
    /// How much the patterns asked of the types, which ranks one template above another.
    pub specificity: usize,
    /// Whether each argument came from a literal, and so gives way to any other.
    is_weak: SmallVec<[bool; 4]>,
}

impl<'a> Deduction<'a> {
    pub fn new(parameters: &'a [DeclId]) -> Self {
        let count = parameters.len();
        Self {
            parameters,
            arguments: smallvec::smallvec![None; count],
            written: 0,
            specificity: 0,
            is_weak: smallvec::smallvec![false; count],
        }
    }

    fn set(&mut self, position: usize, argument: Argument) -> bool {
        let (argument, is_weak) = match argument {
            Argument::Type(ty) => (Argument::Type(ty.concrete()), ty.concrete() != ty),
            Argument::Integer(_) => (argument, false),
        };
        let Some(known) = self.arguments[position].filter(|_| !self.is_weak[position] || is_weak) else {
            (self.arguments[position], self.is_weak[position]) = (Some(argument), is_weak);
            return true;
        };
        self.specificity += 1;
        position < self.written || is_weak || known == argument
    }
}

impl Lowerer<'_> {
    /// Learns what it can from `pattern` standing for `argument`, and says whether that is possible. What does not
    /// mention a parameter directly is not checked here.
    pub(super) fn deduce(&mut self, pattern: ExprId, argument: Argument, deduction: &mut Deduction) -> bool {
        if let Expr::Name(name) = self.ast[pattern]
            && let Some(position) =
                deduction.parameters.iter().position(|&parameter| self.syntax[parameter].name == name)
        {
            return deduction.set(position, argument);
        }
        deduction.specificity += 1;
        let Argument::Type(ty) = argument else { return true };
        match self.ast[pattern] {
            Expr::Type(index) => self.deduce(self.syntax.modified_types[index as usize].1, argument, deduction),
            Expr::Index(..) | Expr::Unsized(_) => self.deduce_array(pattern, ty, deduction).is_some(),
            Expr::Instance(template, patterns) if self.is_open(pattern, deduction) => {
                let span = self.ast.span(pattern);
                self.nested(span, |this| Ok(this.deduce_instance(template, patterns, ty, deduction))).unwrap_or(false)
            }
            _ => true,
        }
    }

    /// Whether `pattern` mentions a parameter that is to be deduced.
    fn is_open(&self, pattern: ExprId, deduction: &Deduction) -> bool {
        match self.ast[pattern] {
            Expr::Name(name) => {
                deduction.parameters[deduction.written..].iter().any(|&parameter| self.syntax[parameter].name == name)
            }
            Expr::Instance(_, patterns) => self.ast[patterns].iter().any(|&inner| self.is_open(inner, deduction)),
            Expr::Type(index) => self.is_open(self.syntax.modified_types[index as usize].1, deduction),
            Expr::Index(element, length) => self.is_open(element, deduction) || self.is_open(length, deduction),
            _ => false,
        }
    }

    fn deduce_array(&mut self, mut pattern: ExprId, mut ty: Ty, deduction: &mut Deduction) -> Option<()> {
        let mut lengths = SmallVec::<[Option<ExprId>; 4]>::new();
        while let Expr::Index(inner, _) | Expr::Unsized(inner) = self.ast[pattern] {
            lengths.push(if let Expr::Index(_, length) = self.ast[pattern] { Some(length) } else { None });
            pattern = inner;
        }
        for written in lengths.into_iter().rev() {
            let length;
            (ty, length) = self.types.array(ty)?;
            written
                .is_none_or(|written| self.deduce(written, Argument::Integer(length.into()), deduction))
                .then_some(())?;
        }
        self.deduce(pattern, Argument::Type(ty), deduction).then_some(())
    }

    fn deduce_instance(&mut self, template: ExprId, patterns: List<ExprId>, ty: Ty, deduction: &mut Deduction) -> bool {
        use Argument::{Integer, Type};
        // A template that is a member of a parameter says nothing.
        let Ok(meaning) = self.meaning(template) else { return true };
        let arguments: SmallVec<[Argument; 4]> = match meaning {
            Meaning::Object(Object::Vector) if ty.is_vector() => {
                [Type(ty.component()), Integer(ty.columns().into())][..].into()
            }
            Meaning::Object(Object::Matrix) if ty.is_matrix() => {
                [Type(ty.component()), Integer(ty.rows().into()), Integer(ty.columns().into())][..].into()
            }
            Meaning::Object(object) => match self.types.object(ty).filter(|instance| instance.object == object) {
                Some(instance) => [Type(instance.element), Integer(instance.number.into())][..].into(),
                None => return false,
            },
            _ => {
                let Some(template) = self.template_of(meaning) else { return true };
                if let DeclKind::Alias(aliased) = self.syntax[self.symbols.entities[template].decl].kind {
                    return self.deduce_alias(template, aliased, patterns, ty, deduction);
                }
                match self.arguments_as(ty, template) {
                    Some(arguments) => arguments,
                    None => return false,
                }
            }
        };
        self.ast[patterns].iter().zip(arguments).all(|(&pattern, argument)| self.deduce(pattern, argument, deduction))
    }

    /// Deduces the alias's own parameters, and then ours from those.
    fn deduce_alias(
        &mut self,
        alias: super::EntityId,
        aliased: ExprId,
        patterns: List<ExprId>,
        ty: Ty,
        deduction: &mut Deduction,
    ) -> bool {
        let entity = self.symbols.entities[alias];
        let decl = &self.syntax[entity.decl];
        let mut inner = Deduction::new(&self.syntax[decl.template.unwrap_or_default()]);
        self.within(entity.scope, decl.position, |this| this.deduce(aliased, Argument::Type(ty), &mut inner))
            && (self.ast[patterns].iter().zip(inner.arguments))
                .all(|(&pattern, argument)| argument.is_none_or(|argument| self.deduce(pattern, argument, deduction)))
    }

    /// The arguments with which `ty`, or a base of it, is an instance of `template`.
    fn arguments_as(&self, ty: Ty, template: super::EntityId) -> Option<SmallVec<[Argument; 4]>> {
        let record = &self.types.records[self.types.record(ty)?];
        if self.symbols.entities[record.entity].origin.is_some_and(|origin| origin.0 == template) {
            return Some(record.arguments[..].into());
        }
        record
            .fields
            .iter()
            .take_while(|field| field.decl.is_none())
            .find_map(|base| self.arguments_as(base.ty, template))
    }
}
