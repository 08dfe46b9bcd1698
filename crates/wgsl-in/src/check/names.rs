//! What names at module scope mean.

use polyshade_base::{Diagnostic, Handle, Name};
use polyshade_ir::{Access, FunctionId, GlobalId, Space, TexelFormat, Type, Value};

use super::builtin::Builtin;
use super::types::Generator;
use super::{Checker, predeclared};
use crate::syntax::ast::{ExpressionId, ExpressionKind, List};
use crate::{Outcome, Reported, unknown_name};

#[derive(Clone, Copy)]
pub enum Meaning {
    /// Not declared by the shader, and not yet looked up among the predeclared names.
    Unknown,
    /// Declared with an error, or not checked yet.
    Failed,
    /// A `const` or an `override`.
    Value(Value, Type),
    Variable(GlobalId),
    Type(Type),
    Generator(Generator),
    Function(FunctionId),
    Builtin(&'static Builtin),
    Space(Space),
    Access(Access),
    Format(TexelFormat),
}

impl Meaning {
    fn describe(self) -> &'static str {
        match self {
            Self::Unknown | Self::Failed | Self::Value(..) => "a value",
            Self::Variable(_) => "a variable",
            Self::Type(_) | Self::Generator(_) => "a type",
            Self::Function(_) | Self::Builtin(_) => "a function",
            Self::Space(_) => "an address space",
            Self::Access(_) => "an access mode",
            Self::Format(_) => "a texel format",
        }
    }
}

impl Checker<'_> {
    /// The meaning of `name`, which stands at `at` where `role` is expected.
    #[inline]
    pub(super) fn meaning(&mut self, name: Name, at: ExpressionId, role: &str) -> Outcome<Meaning> {
        match self.meanings[name] {
            Meaning::Unknown => self.look_up(name, at, role),
            Meaning::Failed => Err(Reported),
            meaning => Ok(meaning),
        }
    }

    #[inline(never)]
    fn look_up(&mut self, name: Name, at: ExpressionId, role: &str) -> Outcome<Meaning> {
        let Some(meaning) = self.predeclared(name, self.span(at)) else {
            return Err(self.report_unknown(name, at, role));
        };
        self.meanings[name] = meaning;
        Ok(meaning)
    }

    #[cold]
    fn report_unknown(&mut self, name: Name, at: ExpressionId, role: &str) -> Reported {
        // Suggestions cost a comparison with each name, so a huge module gets only its first ones.
        const MOST_COMPARED: usize = 2000;
        if self.ast.has_lost_item {
            return Reported;
        }
        self.meanings[name] = Meaning::Failed;
        let locals = (*self.ast.locals)[self.body.first_local..self.body.next_local].iter().rev();
        let items = self.ast.items.iter().filter_map(|item| item.name.as_ref());
        let declared = locals.take(MOST_COMPARED).chain(items.take(MOST_COMPARED));
        let known = declared.map(|known| self.name(known.name)).chain(predeclared::names().map(|name| name as &str));
        let role = role.split_once(' ').map_or(role, |(_article, noun)| noun);
        self.report(unknown_name(self.span(at), role, self.name(name), known))
    }

    /// The meaning and the template arguments of `expression`, which must be a name that is not local.
    #[inline]
    pub(super) fn named(&mut self, expression: ExpressionId, role: &str) -> Outcome<(Meaning, List<ExpressionId>)> {
        match self.ast.expressions[expression].kind {
            ExpressionKind::Named(name, template) => Ok((self.meaning(name, expression, role)?, template)),
            _ => self.misplaced(expression, role),
        }
    }

    /// Reports that `expression` is not the `role` that was expected.
    #[cold]
    pub(super) fn misplaced<T>(&mut self, expression: ExpressionId, role: &str) -> Outcome<T> {
        let (name, what, declared) = match self.ast.expressions[expression].kind {
            ExpressionKind::Local(local) => (self.ast.locals[local].name, "a value", Some(self.ast.locals[local].span)),
            ExpressionKind::Named(name, _) => {
                let declared = self.items.declarations.get(name.index()).copied().flatten();
                (
                    name,
                    self.meanings[name].describe(),
                    declared.and_then(|item| self.ast.items[item].name).map(|n| n.span),
                )
            }
            _ => return self.error_at(expression, format!("expected {role}, found a value")),
        };
        let name = self.name(name);
        if what == role || (what, role) == ("a variable", "a value") {
            return self.error_at(expression, format!("`{name}` takes no template arguments"));
        }
        let error = Diagnostic::error(self.span(expression), format!("expected {role}, but `{name}` is {what}"));
        Err(self.report(match declared {
            Some(span) => error.note(span, "declared here"),
            None => error,
        }))
    }

    /// The enumerant that `expression` names, if `pick` takes it.
    fn enumerant<T>(&mut self, expression: ExpressionId, role: &str, pick: fn(Meaning) -> Option<T>) -> Outcome<T> {
        let (meaning, template) = self.named(expression, role)?;
        pick(meaning).filter(|_| template.is_empty()).map_or_else(|| self.misplaced(expression, role), Ok)
    }

    pub(super) fn address_space(&mut self, expression: ExpressionId) -> Outcome<Space> {
        self.enumerant(expression, "an address space", |meaning| match meaning {
            Meaning::Space(space) => Some(space),
            _ => None,
        })
    }

    pub(super) fn access_mode(&mut self, expression: ExpressionId) -> Outcome<Access> {
        self.enumerant(expression, "an access mode", |meaning| match meaning {
            Meaning::Access(access) => Some(access),
            _ => None,
        })
    }

    pub(super) fn texel_format(&mut self, expression: ExpressionId) -> Outcome<TexelFormat> {
        self.enumerant(expression, "a texel format", |meaning| match meaning {
            Meaning::Format(format) => Some(format),
            _ => None,
        })
    }
}
