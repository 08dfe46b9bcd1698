//! The types that expressions name.

use polyshade_base::{Span, limits};
use polyshade_cfamily::ast::{DeclId, Expr, ExprId};
use polyshade_cfamily::{Failure, Outcome, bail, fail};
use polyshade_ir::Dimension;

use super::{Lowerer, Meaning};
use crate::syntax::Modifiers;
use crate::types::{Argument, Base, Buffer, Instance, Kind, Object, Traits, Ty, Usage};

impl Lowerer<'_> {
    #[inline]
    pub(super) fn resolve_type(&mut self, expr: ExprId) -> Outcome<Ty> {
        self.qualified_type(expr).map(|(ty, _)| ty)
    }

    /// The complete type of a variable, a parameter or a field, and all the modifiers that apply to it.
    pub(super) fn declared_type(&mut self, id: DeclId) -> Outcome<(Ty, Modifiers)> {
        let decl = &self.syntax[id];
        let (ty, modifiers) = self.qualified_type(self.syntax.variable(id).0)?;
        if !ty.is_numeric() {
            if self.types.innermost(ty).0 == Ty::VOID {
                return fail(decl.span, "a variable cannot be `void`");
            }
            self.complete(ty, decl.span)?;
        }
        if !decl.attributes.is_empty() {
            self.require_all(id)?;
        }
        Ok((ty, modifiers | decl.modifiers))
    }

    /// The type that `expr` names, and the modifiers that come with it.
    pub(super) fn qualified_type(&mut self, expr: ExprId) -> Outcome<(Ty, Modifiers)> {
        let span = self.ast.span(expr);
        let (ty, modifiers) = match self.ast[expr] {
            Expr::Name(_) | Expr::Scoped(..) | Expr::Instance(..) => {
                let meaning = self.meaning(expr)?;
                self.type_of_meaning(meaning, span)?
            }
            Expr::Index(..) | Expr::Unsized(_) => self.array_type(expr)?,
            Expr::Type(index) => {
                let (modifiers, inner) = self.syntax.modified_types[index as usize];
                let (ty, more) = self.qualified_type(inner)?;
                let is_unsigned = modifiers.contains(Modifiers::UNSIGNED);
                if is_unsigned && !(ty.is_numeric() && ty.base().is_integer()) {
                    bail!(span, "`{}` cannot be `unsigned`", self.show(ty));
                }
                (if is_unsigned { ty.with_base(ty.base().unsigned()) } else { ty }, modifiers | more)
            }
            _ => return fail(span, "expected a type"),
        };
        if let Some(types) = &mut self.expr_types {
            types.insert(expr, ty);
        }
        Ok((ty, modifiers))
    }

    #[inline]
    pub(super) fn type_of_meaning(&mut self, meaning: Meaning, span: Span) -> Outcome<(Ty, Modifiers)> {
        match meaning {
            Meaning::Type(ty, modifiers) => Ok((ty, modifiers)),
            Meaning::Object(object) => {
                Ok((self.object_type(object, &[], Modifiers::empty(), span)?, Modifiers::empty()))
            }
            Meaning::Template(_) => fail(span, "this template needs arguments"),
            Meaning::Error => Err(Failure::REPORTED),
            _ => fail(span, "expected a type"),
        }
    }

    /// In `T[2][3]`, the last length is the innermost array's.
    fn array_type(&mut self, expr: ExprId) -> Outcome<(Ty, Modifiers)> {
        let (mut lengths, mut element) = (smallvec::SmallVec::<[u32; 4]>::new(), expr);
        loop {
            let (inner, length) = match self.ast[element] {
                Expr::Index(inner, length) => match u32::try_from(self.constant_integer(length)?) {
                    Ok(length @ 1..0x8000_0000) => (inner, length),
                    _ => return fail(self.ast.span(length), "the length of an array must be from 1 to 2147483647"),
                },
                Expr::Unsized(inner) => (inner, 0),
                _ => break,
            };
            lengths.push(length);
            element = inner;
        }
        let (mut ty, modifiers) = self.qualified_type(element)?;
        for length in lengths {
            if self.types.array(ty).is_some_and(|(_, inner)| inner == 0) {
                return fail(self.ast.span(expr), "only the first length of an array can be left out");
            }
            if self.types.depth(ty) as usize >= limits::TYPE_DEPTH {
                bail!(self.ast.span(expr), "this type nests deeper than the limit of {}", limits::TYPE_DEPTH);
            }
            ty = self.types.intern(Kind::Array(ty, length));
        }
        Ok((ty, modifiers))
    }

    /// A built-in type with its arguments. `modifiers` are those of the first argument.
    pub(super) fn object_type(
        &mut self,
        object: Object,
        arguments: &[Argument],
        modifiers: Modifiers,
        span: Span,
    ) -> Outcome<Ty> {
        use Argument::{Integer, Type};
        let mut instance = Instance::from(object);
        match (object, arguments) {
            (Object::Void, []) => return Ok(Ty::VOID),
            (Object::Vector | Object::Matrix, _) => return self.shaped_type(object == Object::Matrix, arguments, span),
            (Object::Spirv { has_size }, _) => return self.spirv_type(has_size, arguments, span),
            (Object::ResultId, &[Type(ty)]) => return Ok(ty),
            (_, []) if !object.is_template() => {}
            (Object::Texture(_), []) => instance.element = Ty::vector(Base::Float, 4),
            (Object::Texture(texture), &[Type(element)] | &[Type(element), Integer(_)]) => {
                let may_be_struct = texture.dimension == Dimension::Buffer && texture.usage == Usage::Read;
                self.complete(element, span)?;
                let is_flat = self.types.record(element).is_some() && self.types.depth(element) == 1;
                if self.types.leaves(element) > 4
                    || !(element.is_numeric() || may_be_struct && is_flat)
                    || self.types.traits(element).contains(Traits::RESOURCE)
                {
                    bail!(span, "a texel is one to four numbers, and cannot be `{}`", self.show(element));
                }
                instance.element = element;
            }
            (Object::Buffer(Buffer::Constant | Buffer::Texture), &[Type(element)])
                if self.types.record(element).is_none() =>
            {
                bail!(span, "`{}` holds a struct, not `{}`", object.name(), self.show(element));
            }
            (Object::Buffer(_) | Object::Stream(_) | Object::Literal, &[Type(element)]) if object.is_template() => {
                instance.element = element;
                instance.is_row_major = modifiers.is_row_major() && self.types.innermost(element).0.is_matrix();
            }
            (Object::Pointer, &[Type(element)]) => instance.element = element,
            (Object::Patch { .. }, &[Type(element), Integer(number @ 1..=32)])
            | (Object::Pointer | Object::Constant, &[Type(element), Integer(number)]) => {
                (instance.element, instance.number) = (element, number as u32);
            }
            _ => bail!(span, "these are not the arguments that `{}` takes", object.name()),
        }
        Ok(self.types.intern(Kind::Object(instance)))
    }

    /// `vector<T, N>` or `matrix<T, R, C>`.
    fn shaped_type(&mut self, is_matrix: bool, arguments: &[Argument], span: Span) -> Outcome<Ty> {
        let base = match arguments.first() {
            None => Base::Float,
            Some(&Argument::Type(ty)) if ty.is_scalar() => ty.base(),
            Some(_) => return fail(span, "the components of a vector or a matrix must be scalars"),
        };
        let size = |position: usize| match arguments.get(position) {
            None => Ok(4),
            Some(&Argument::Integer(size @ 1..=4)) if arguments.len() <= 2 + usize::from(is_matrix) => Ok(size as u32),
            Some(_) => fail(span, "a vector has one size and a matrix two, each from 1 to 4"),
        };
        Ok(if is_matrix { Ty::matrix(base, size(1)?, size(2)?) } else { Ty::vector(base, size(1)?) })
    }
}
