//! Declarations: the dispatch on their kind, precision, constants and local variables.

mod block;
mod built_in;
mod global;
mod layout;
mod loose;
mod predeclared;
mod reference;
mod varying;

pub use global::Globals;
pub use layout::{Key, LayoutQualifiers};
use polyshade_base::{Name, Span};
use polyshade_cfamily::ast::{DeclId, ExprId, List};
use polyshade_cfamily::{Outcome, bail};
use polyshade_ir::{Flags, Op, Scalar, Space, Stage, Type, TypeKind, Value};
pub use varying::Varying;

use super::operand::{Form, Marks, Operand};
use super::types::Contents;
use super::{Lowerer, Symbol};
use crate::extensions::Gate;
use crate::profile::Profile;
use crate::syntax::{Declaration, Declarator, Qualifiers};
use crate::words::Keywords;

/// What `precision` statements have set; empty where a declaration must say it.
#[derive(Clone, Copy)]
pub struct DefaultPrecision {
    float: Marks,
    integer: Marks,
}

impl DefaultPrecision {
    pub fn new(profile: &Profile, stage: Stage) -> Self {
        match profile.is_es && stage == Stage::Fragment {
            true => Self { float: Marks::empty(), integer: Marks::RELAXED },
            false => Self { float: Marks::HIGH, integer: Marks::HIGH },
        }
    }
}

/// The keywords of a variable that holds a reference. Accesses through it are volatile if it is that or `coherent`;
/// the other memory qualifiers only promise something.
fn reference_keywords(keywords: Keywords) -> Keywords {
    let mut kept = keywords - Keywords::MEMORY;
    kept.set(Keywords::VOLATILE, keywords.intersects(Keywords::COHERENT | Keywords::VOLATILE));
    kept
}

impl Lowerer<'_> {
    /// Whether `ty` is a buffer reference, or an array of them.
    fn is_reference(&self, ty: Type) -> bool {
        let types = &self.builder.module.types;
        types.as_pointer(types.innermost(ty)).is_some()
    }

    pub(super) fn declaration(&mut self, id: DeclId) -> Outcome<()> {
        match self.syntax.declarations[id] {
            Declaration::Variables(qualifiers, ty, declarators) => self.variables(qualifiers, ty, declarators),
            Declaration::Function(ref function) => self.function(function),
            Declaration::Precision(qualifiers, ty) => self.default_precision(qualifiers, ty),
            Declaration::Requalify(qualifiers, names) => names
                .of(&self.syntax.declarators)
                .iter()
                .try_for_each(|declarator| self.requalify(qualifiers, declarator)),
            Declaration::Block(block) if self.result.is_none() => {
                self.block(&block).inspect_err(|_| self.abandon_block(&block))
            }
            Declaration::Defaults(qualifiers) if self.result.is_none() => self.defaults(qualifiers),
            Declaration::Block(crate::syntax::Block { qualifiers, .. }) | Declaration::Defaults(qualifiers) => {
                bail!(qualifiers.span, "this declaration must be outside any function");
            }
        }
    }

    fn variables(&mut self, qualifiers: Qualifiers, ty: ExprId, declarators: List<Declarator>) -> Outcome<()> {
        let element = self.ty(ty);
        let element = self.report(element);
        for declarator in declarators.of(&self.syntax.declarators) {
            let name = declarator.name.expect("variables have names");
            let declared = element.ok_or(polyshade_cfamily::Failure::REPORTED).and_then(|element| {
                match self.with_sizes(element, declarator.sizes)? {
                    Type::VOID => bail!(declarator.span, "a variable cannot be `void`"),
                    ty if self.result.is_some() => self.local(qualifiers, ty, name, declarator),
                    ty => self.global(qualifiers, ty, name, declarator),
                }
            });
            if self.report(declared).is_none() && self.scopes.find_innermost(name).is_none() {
                self.scopes.declare(name, Symbol::Failed);
            }
        }
        Ok(())
    }

    fn default_precision(&mut self, qualifiers: Qualifiers, ty: ExprId) -> Outcome<()> {
        if !Keywords::PRECISION.contains(qualifiers.keywords) || qualifiers.keywords.is_empty() {
            bail!(qualifiers.span, "expected `lowp`, `mediump` or `highp`");
        }
        match self.ty(ty)? {
            Type::F32 => self.precision.float = Marks::of(qualifiers.keywords),
            Type::I32 => self.precision.integer = Marks::of(qualifiers.keywords),
            other
                if matches!(
                    self.builder.kind(other),
                    TypeKind::Image(_) | TypeKind::Combined(_) | TypeKind::Sampler(_)
                ) => {}
            _ => bail!(self.span(ty), "only `float`, `int` and opaque types have a default precision"),
        }
        Ok(())
    }

    /// What `keywords` say of a variable of the type `ty`, with the default precision if they give none.
    #[inline]
    pub(super) fn marks_for(&mut self, keywords: Keywords, ty: Type) -> Marks {
        let marks = if keywords.is_empty() { Marks::empty() } else { Marks::of(keywords) };
        if keywords.contains(Keywords::PRECISE) {
            self.precise.get_or_insert_default();
        }
        match self.builder.module.types.innermost(ty).scalar() {
            Some(Scalar::F32 | Scalar::I32 | Scalar::U32) if marks.intersects(Marks::PRECISION) => marks,
            Some(Scalar::F32) => marks | self.precision.float,
            Some(Scalar::I32 | Scalar::U32) => marks | self.precision.integer,
            _ => marks - Marks::PRECISION,
        }
    }

    /// Checks the precision of a variable.
    #[inline]
    fn check_precision(&self, keywords: Keywords, ty: Type, span: Span) -> Outcome<()> {
        let (element, is_stated) = (self.builder.module.types.innermost(ty), keywords.intersects(Keywords::PRECISION));
        match element.scalar() {
            Some(Scalar::F32) if !is_stated && self.precision.float.is_empty() => {
                bail!(span, "this needs a precision, or a `precision mediump float;` before it");
            }
            Some(Scalar::Bool) if is_stated => bail!(span, "`{}` has no precision", self.spell(ty)),
            _ => Ok(()),
        }
    }

    fn local(&mut self, qualifiers: Qualifiers, ty: Type, name: Name, declarator: &Declarator) -> Outcome<()> {
        let (mut keywords, span) = (qualifiers.keywords, declarator.span);
        if keywords.intersects(Keywords::MEMORY) && self.is_reference(ty) {
            keywords = reference_keywords(keywords);
        }
        let allowed =
            Keywords::CONST | Keywords::PRECISION | Keywords::PRECISE | Keywords::NON_UNIFORM | Keywords::HINT;
        if !(allowed.contains(keywords) || allowed.contains(keywords - Keywords::VOLATILE) && self.is_reference(ty))
            || !qualifiers.layout.is_empty()
        {
            bail!(qualifiers.span, "a local variable cannot have these qualifiers");
        }
        self.check_precision(keywords, ty, span)?;
        let (ty, value) = self.initial_value(keywords, ty, declarator)?;
        self.builder.span = span;
        let operand = match (value, self.take_hoisted(declarator)) {
            (Some(value), _) if keywords.contains(Keywords::CONST) && value.is_early() => value,
            (_, Some(variable)) => {
                let variable = Operand::place(variable, ty, self.marks_for(keywords - Keywords::CONST, ty));
                value.map_or(Ok(()), |value| self.write(variable, value.get(), span))?;
                Operand { marks: self.marks_for(keywords, ty), ..variable }
            }
            // A ray query cannot be copied, so functions share it as a global.
            _ if self.builder.kind(self.builder.module.types.innermost(ty)) == TypeKind::RayQuery => {
                Operand::place(self.add_global(name, ty, Space::Private, span).into(), ty, Marks::empty())
            }
            _ => {
                if keywords.contains(Keywords::CONST) {
                    self.profile.require(
                        Gate::since(420, Gate::NEVER),
                        span,
                        "a `const` with a value that is not constant",
                    )?;
                }
                self.local_storage(name, value.map(Operand::get), ty, keywords)
            }
        };
        self.bind(name, span, Symbol::Operand(operand))
    }

    /// The final type of a variable that only the shader sees, and its first value.
    fn initial_value(
        &mut self,
        keywords: Keywords,
        ty: Type,
        declarator: &Declarator,
    ) -> Outcome<(Type, Option<Operand>)> {
        let (span, mut contents) =
            (declarator.span, if ty.is_numeric() { Contents::empty() } else { self.contents(ty) });
        if self.builder.kind(self.builder.module.types.innermost(ty)) == TypeKind::RayQuery
            && declarator.initializer.is_none()
        {
            contents -= Contents::OPAQUE;
        }
        if contents.contains(Contents::OPAQUE) {
            bail!(span, "only a uniform or a parameter can be `{}`", self.spell(ty));
        }
        if keywords.contains(Keywords::CONST) && !ty.is_numeric() && self.is_reference(ty) {
            bail!(span, "a reference cannot be `const`");
        }
        if let Some(initializer) = declarator.initializer {
            let value = self.initializer(initializer, ty)?;
            return Ok((value.ty, Some(Operand { marks: self.marks_for(keywords, ty) & Marks::OF_VALUES, ..value })));
        }
        if keywords.contains(Keywords::CONST) {
            bail!(span, "a `const` needs a value");
        }
        let ty = if contents.contains(Contents::UNSIZED) { self.sized_by_use(ty, span)? } else { ty };
        self.check_value_size(ty, span).map(|()| (ty, None))
    }

    /// The array `ty`, with the length that its constant indices will give it.
    fn sized_by_use(&mut self, ty: Type, span: Span) -> Outcome<Type> {
        let element = self
            .builder
            .module
            .types
            .part(ty, 0)
            .filter(|&element| !self.contents(element).contains(Contents::UNSIZED));
        if element.is_none() || self.profile.is_es {
            bail!(span, "this array needs a size");
        }
        let length = self.implicit_length(super::types::Sizing::Use);
        Ok(self.resized(ty, length))
    }

    /// A local or a parameter that starts as `value`. One that is never assigned stays a value.
    pub(super) fn local_storage(&mut self, name: Name, value: Option<Value>, ty: Type, keywords: Keywords) -> Operand {
        let marks = self.marks_for(keywords, ty);
        let mut flags = if marks.contains(Marks::PRECISE) { Flags::PRECISE } else { Flags::empty() };
        let is_array = !ty.is_numeric() && matches!(self.builder.kind(ty), TypeKind::Array(..));
        let operand =
            match value.filter(|_| !is_array && !self.writes.is_assigned(name) && !marks.contains(Marks::VOLATILE)) {
                // Without the copy it would count as a constant expression.
                Some(value) if value.as_local().is_none() => {
                    Operand::value(self.builder.emit(Op::Copy, ty, &[value]), ty).marked(marks)
                }
                Some(value) => Operand::value(value, ty).marked(marks),
                None => {
                    flags.set(Flags::RELAXED, marks.is_relaxed());
                    Operand::place(self.builder.variable(ty, value.unwrap_or_default()), ty, marks)
                }
            };
        let made = if let Form::Place(place) = operand.form { place.pointer } else { operand.get() };
        self.builder.flag(made, flags);
        self.builder.name(made, name);
        operand
    }

    /// Creates the variables of a declaration in a `switch` ahead of it.
    pub(super) fn hoist_variables(&mut self, id: DeclId) {
        let Declaration::Variables(_, ty, declarators) = self.syntax.declarations[id] else { return };
        if matches!(self.ast[ty], polyshade_cfamily::ast::Expr::Type(_)) {
            return;
        }
        for declarator in declarators.of(&self.syntax.declarators) {
            // An error is reported when the declaration itself is lowered.
            let Ok(ty) = self.ty(ty).and_then(|element| self.with_sizes(element, declarator.sizes)) else { continue };
            if ty != Type::VOID && !self.contents(ty).intersects(Contents::UNSIZED | Contents::OPAQUE) {
                let variable = self.builder.variable(ty, Value::NONE);
                declarator.name.map(|name| self.builder.name(variable, name));
                self.globals.hoisted.insert(std::ptr::from_ref(declarator).addr(), variable);
            }
        }
    }

    #[inline]
    fn take_hoisted(&mut self, declarator: &Declarator) -> Option<Value> {
        if self.globals.hoisted.is_empty() {
            None
        } else {
            self.globals.hoisted.remove(&std::ptr::from_ref(declarator).addr())
        }
    }

    /// `invariant name;` or `precise name;`
    fn requalify(&mut self, qualifiers: Qualifiers, declarator: &Declarator) -> Outcome<()> {
        let (name, span) = (declarator.name.expect("it is a name"), declarator.span);
        if let Some(id) = self.layout_qualifiers(qualifiers.layout)?.get(Key::ConstantId) {
            return self.specialize_limit(name, id, span);
        }
        if !(Keywords::INVARIANT | Keywords::PRECISE).contains(qualifiers.keywords) || !qualifiers.layout.is_empty() {
            bail!(qualifiers.span, "only `invariant` and `precise` can be added to a variable that is declared");
        }
        let mut operand = self.variable(name, span)?;
        if qualifiers.keywords.contains(Keywords::INVARIANT) {
            let global = self.root_of(operand).and_then(Value::as_global);
            match global
                .filter(|&global| matches!(self.builder.module.pointer_of(global).space, Space::Input | Space::Output))
            {
                Some(global) => {
                    self.builder.module.globals[global].attributes.qualifiers |= polyshade_ir::Qualifiers::INVARIANT
                }
                None => bail!(span, "only an input or output can be `invariant`"),
            }
        }
        if qualifiers.keywords.contains(Keywords::PRECISE)
            && !matches!(self.scopes.find(name), Some(Symbol::Member(..) | Symbol::Loose(_)))
        {
            operand.marks |= self.marks_for(Keywords::PRECISE, Type::VOID);
            self.builder.flag(operand.get(), Flags::PRECISE);
            self.scopes.declare(name, Symbol::Operand(operand));
        }
        Ok(())
    }
}
