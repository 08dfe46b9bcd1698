//! Types as they are written: a name, and for a type generator, its template arguments.

use polyshade_ir::{Dimension, Image, ImageClass, Length, Scalar, Type, TypeKind};

use super::Traits;
use crate::Outcome;
use crate::check::Checker;
use crate::check::names::Meaning;
use crate::syntax::ast::{ExpressionId, ExpressionKind, Extensions, List};

/// A name that makes a type of template arguments.
#[derive(Clone, Copy)]
pub enum Generator {
    /// A vector or a matrix in the shape of this type.
    Numeric(Type),
    Array,
    Atomic,
    Pointer,
    Buffer,
    BindingArray,
    SampledTexture(Image),
    /// The dimension, and whether it has layers.
    StorageTexture(Dimension, bool),
}

impl Generator {
    fn parameters(self) -> &'static str {
        match self {
            Self::Numeric(_) | Self::Atomic | Self::SampledTexture(_) => "a scalar type",
            Self::Array | Self::BindingArray => "an element type, then perhaps a length",
            Self::Pointer => "an address space and a type, then perhaps an access mode",
            Self::Buffer => "a size, or nothing",
            Self::StorageTexture(..) => "a texel format and an access mode",
        }
    }
}

impl Checker<'_> {
    /// The type that `expression` names.
    #[inline]
    pub(in crate::check) fn ty(&mut self, expression: ExpressionId) -> Outcome<Type> {
        let ty = match self.named(expression, "a type")? {
            (Meaning::Type(ty), template) if template.is_empty() => ty,
            (Meaning::Generator(generator), template) => self.generate(generator, template, expression)?,
            _ => return self.misplaced(expression, "a type"),
        };
        self.record_type(expression, ty);
        Ok(ty)
    }

    #[inline]
    pub(in crate::check) fn generate(
        &mut self,
        generator: Generator,
        template: List<ExpressionId>,
        at: ExpressionId,
    ) -> Outcome<Type> {
        let (Generator::Numeric(shape), &[scalar]) = (generator, &self.ast.arguments[template]) else {
            return self.generate_other(generator, template, at);
        };
        let scalar = match shape.is_matrix() {
            true => self.scalar_type(scalar, "a floating-point type", Scalar::is_float)?,
            false => self.scalar_type(scalar, "a scalar type", |_| true)?,
        };
        Ok(shape.with_scalar(scalar))
    }

    #[inline(never)]
    fn generate_other(
        &mut self,
        generator: Generator,
        template: List<ExpressionId>,
        at: ExpressionId,
    ) -> Outcome<Type> {
        let ast = self.ast;
        let kind = match (generator, &ast.arguments[template]) {
            (Generator::Array, &[element, ref length @ ..]) if length.len() < 2 => {
                let (ty, length) = (self.ty(element), self.length(length.first(), 1));
                let ty = self.check_part(ty?, element, "an array's element", Traits::CREATION_FIXED)?;
                return self.array_type(ty, length?, self.span(at));
            }
            (Generator::Pointer, &[space, pointee, ref access @ ..]) if access.len() < 2 => {
                let (mode, ty) = (self.memory_mode(space, access.first().copied()), self.ty(pointee));
                return self.pointer_type(mode?, ty?, self.span(pointee));
            }
            (Generator::BindingArray, &[element, ref length @ ..]) if length.len() < 2 => {
                return self.binding_array_type(element, length.first());
            }
            (Generator::Atomic, &[scalar]) => {
                TypeKind::Atomic(self.scalar_type(scalar, "`i32` or `u32`", Scalar::is_integer)?)
            }
            (Generator::Buffer, size @ ([] | [_])) => {
                let unit = if ast.enabled.contains(Extensions::F16) { 2 } else { 4 };
                TypeKind::Bytes(self.length(size.first(), unit)?)
            }
            (Generator::SampledTexture(image), &[scalar]) => {
                let fits = |scalar| matches!(scalar, Scalar::F32 | Scalar::I32 | Scalar::U32);
                TypeKind::Image(Image { scalar: self.scalar_type(scalar, "`f32`, `i32` or `u32`", fits)?, ..image })
            }
            (Generator::StorageTexture(dimension, arrayed), &[format, access]) => {
                let (format, access) = (self.texel_format(format), self.access_mode(access));
                let (scalar, class) = (format?.scalar(), ImageClass::Storage(format?, access?));
                TypeKind::Image(Image { dimension, arrayed, multisampled: false, scalar, class })
            }
            _ => return self.error_at(at, format!("expected template arguments: {}", generator.parameters())),
        };
        Ok(self.leaf_type(kind))
    }

    #[inline]
    fn scalar_type(&mut self, at: ExpressionId, expected: &str, fits: impl Fn(Scalar) -> bool) -> Outcome<Scalar> {
        if let ExpressionKind::Named(name, template) = self.ast.expressions[at].kind
            && let Meaning::Type(ty) = self.meanings[name]
            && let Some(scalar) = ty.scalar().filter(|&scalar| template.is_empty() && ty.is_scalar() && fits(scalar))
        {
            return Ok(scalar);
        }
        let ty = self.unusual_type(at)?;
        match ty.scalar().filter(|&scalar| ty.is_scalar() && fits(scalar)) {
            Some(scalar) => Ok(scalar),
            None => self.error_at(at, format!("expected {expected}, found `{}`", self.spell(ty))),
        }
    }

    /// [`ty`](Self::ty) out of line, which lets the common path of `vec4<f32>` be inlined.
    #[inline(never)]
    fn unusual_type(&mut self, at: ExpressionId) -> Outcome<Type> {
        self.ty(at)
    }

    /// Checks that `ty` is plain and has `traits`, as a `part` of a composite must.
    pub(in crate::check) fn check_part(
        &mut self,
        ty: Type,
        at: ExpressionId,
        part: &str,
        traits: Traits,
    ) -> Outcome<Type> {
        if self.is(ty, Traits::PLAIN | traits) {
            return Ok(ty);
        }
        let reason = if self.is(ty, Traits::PLAIN) { ", since its size is not a constant" } else { "" };
        self.error_at(at, format!("`{}` cannot be {part}{reason}", self.spell(ty)))
    }

    fn binding_array_type(&mut self, element: ExpressionId, length: Option<&ExpressionId>) -> Outcome<Type> {
        let (ty, length) = (self.ty(element)?, self.length(length, 1)?);
        let kind = if self.is(ty, Traits::HANDLE) {
            TypeKind::Array(ty, length)
        } else if self.is(ty, Traits::PLAIN | Traits::HOST_SHAREABLE) {
            TypeKind::BufferArray(ty, length)
        } else {
            return self.error_at(element, format!("`{}` cannot be in a binding array", self.spell(ty)));
        };
        Ok(self.ir.module.types.intern(kind))
    }

    /// The length that `expression` gives, which must be a multiple of `unit`.
    fn length(&mut self, expression: Option<&ExpressionId>, unit: u32) -> Outcome<Length> {
        let Some(&at) = expression else { return Ok(Length::Runtime) };
        // A type is needed even where the expression that has it is not evaluated.
        let outer = std::mem::replace(&mut self.is_unevaluated, false);
        let length = self.evaluate_length(at, unit);
        self.is_unevaluated = outer;
        length
    }

    fn evaluate_length(&mut self, at: ExpressionId, unit: u32) -> Outcome<Length> {
        let count = self.integer_value(at)?;
        if !count.is_early() {
            return self.error_at(at, "a length must be a const-expression or an override-expression");
        }
        let is_name = matches!(self.ast.expressions[at].kind, ExpressionKind::Named(..));
        if let Some(&known) = self.catalog.lengths.get(&(count.value, unit)).filter(|_| is_name) {
            return Ok(Length::Deferred(known));
        }
        let mut checked = self.require_range(count, 1, u32::MAX.into(), "the length must be greater than zero")?;
        if unit > 1 {
            checked = self.require_multiple(checked, 0, unit, &format!("the size must be a multiple of {unit}"))?;
        }
        if let Some(count) = self.ir.module.integer(checked.value) {
            return Ok(Length::Fixed(count as u32));
        }
        if is_name {
            self.catalog.lengths.insert((count.value, unit), checked.value);
        }
        Ok(Length::Deferred(checked.value))
    }
}
