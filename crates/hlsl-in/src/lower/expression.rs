//! Dispatches on the kind of an expression, and reads literals and constants.

use polyshade_base::{Handle, Name, Span};
use polyshade_cfamily::ast::{Expr, ExprId};
use polyshade_cfamily::literal::{self, Number};
use polyshade_cfamily::{Outcome, bail, fail};
use polyshade_ir::{Type, Value};

use super::names::Cached;
use super::{Lowerer, Meaning, Operand};
use crate::syntax::{Attribute, AttributeKind};
use crate::types::{Base, Kind, Object, Ty};

impl Lowerer<'_> {
    #[inline]
    pub(super) fn expr(&mut self, expr: ExprId) -> Outcome<Operand> {
        let node = &self.ast.exprs[expr];
        let operand = match node.expr {
            Expr::Name(name) if let Some(&Meaning::Value(local)) = self.locals.find(name) => local,
            Expr::Number(text) => self.number(text, node.span)?,
            _ => self.nested(node.span, |this| this.compound(expr))?,
        };
        if let Some(types) = &mut self.expr_types {
            types.insert(expr, operand.ty);
        }
        Ok(operand)
    }

    fn compound(&mut self, expr: ExprId) -> Outcome<Operand> {
        let span = self.ast.span(expr);
        match self.ast[expr] {
            Expr::Name(_) | Expr::Scoped(..) | Expr::Instance(..) => self.named_value(expr, span),
            Expr::Number(text) => self.number(text, span),
            Expr::Bool(truth) => Ok(Operand::value(Ty::BOOL, self.builder.bool(truth))),
            Expr::Character(character) => Ok(Operand::value(Ty::UINT, self.builder.u32(character.into()))),
            Expr::String(text) => Ok(self.string(text)),
            Expr::Unary(op, operand) => self.unary(op, operand, span),
            Expr::Step { op, is_postfix, place } => self.step(op, is_postfix, place, span),
            Expr::Binary(..) => self.binary_chain(expr),
            Expr::Assign(op, place, value) => self.assignment(op, place, value, span),
            Expr::Conditional(condition, first, second) => self.conditional(expr, condition, [first, second]),
            Expr::Call(callee, arguments) => self.call(callee, arguments, span),
            Expr::Index(base, index) => self.index_expr(base, index, span),
            Expr::Member(base, name) => self.member_expr(base, name, span),
            Expr::Cast(ty, operand) => self.cast(ty, operand, span),
            Expr::Initializers(_) => fail(span, "a list in braces can only initialize a variable"),
            Expr::Unsized(_) | Expr::Type(_) => fail(span, "expected a value, found a type"),
        }
    }

    fn named_value(&mut self, expr: ExprId, span: Span) -> Outcome<Operand> {
        let meaning = self.meaning(expr)?;
        self.operand_of(meaning, span)
    }

    /// A string, which only `printf` can use.
    pub(super) fn string(&mut self, text: Name) -> Operand {
        Operand::value(self.types.intern(Kind::Object(Object::String.into())), Value::literal(text.index() as u32))
    }

    fn cast(&mut self, ty: ExprId, operand: ExprId, span: Span) -> Outcome<Operand> {
        let (ty, operand) = (self.resolve_type(ty)?, self.expr(operand)?);
        self.builder.span = span;
        if ty == Ty::VOID { Ok(Operand::void()) } else { self.convert(operand, ty, true, span) }
    }

    /// The value of `expr` as `ty`.
    #[inline]
    pub(super) fn value_as(&mut self, expr: ExprId, ty: Ty) -> Outcome<Value> {
        let operand = self.expr(expr)?;
        self.converted(operand, ty, self.ast.span(expr))
    }

    #[inline]
    fn number(&mut self, text: Name, span: Span) -> Outcome<Operand> {
        match self.cache[text.index()] {
            Cached::Number(ty, value) => Ok(Operand::value(ty, value)),
            _ => self.read_number(text, span),
        }
    }

    fn read_number(&mut self, text: Name, span: Span) -> Outcome<Operand> {
        let (number, suffix) = literal::number(self.text(text)).or_else(|reason| fail(span, reason))?;
        let has = |letter: u8| suffix.bytes().any(|byte| byte | 0x20 == letter);
        let base = match (number, suffix) {
            (Number::Integer(0..=0x7fff_ffff_ffff_ffff), "") => Base::LiteralInt,
            (Number::Integer(0..=0xffff_ffff), "u" | "U") => Base::Uint,
            (Number::Integer(_), _)
                if suffix.len() <= 3 && suffix.bytes().all(|byte| matches!(byte | 0x20, b'u' | b'l')) =>
            {
                if has(b'l') && !has(b'u') { Base::Int64 } else { Base::Uint64 }
            }
            (Number::Float(..), "") => Base::LiteralFloat,
            (Number::Float(..), "h" | "H") if self.options.enable_16bit_types => Base::Float16,
            (Number::Float(..), "f" | "F" | "h" | "H") => Base::Float,
            (Number::Float(..), "l" | "L") => Base::Double,
            _ => bail!(span, "`{suffix}` is not a suffix for this number"),
        };
        let lowered = Type::of(base.scalar());
        let value = match number {
            Number::Integer(integer) => self.builder.integer(lowered, integer.into()),
            Number::Float(_, narrow) if lowered == Type::F32 => self.builder.float(lowered, narrow.into()),
            Number::Float(wide, _) => self.builder.float(lowered, wide),
        };
        self.cache[text.index()] = Cached::Number(Ty::of(base), value);
        Ok(Operand::value(Ty::of(base), value))
    }

    /// Runs `lower`, and drops the instructions that it adds.
    pub(super) fn unevaluated<T>(&mut self, lower: impl FnOnce(&mut Self) -> T) -> T {
        let start = self.builder.draft.code.len();
        let result = lower(self);
        self.builder.draft.code.truncate(start);
        result
    }

    /// The value of an expression that must be a constant integer.
    pub(super) fn constant_integer(&mut self, expr: ExprId) -> Outcome<i128> {
        let value = self.unevaluated(|this| this.expr(expr).and_then(|operand| this.load(operand)))?;
        match self.builder.module.integer(value) {
            Some(number) => Ok(number),
            None => fail(self.ast.span(expr), "this must be a constant integer"),
        }
    }

    fn attribute_argument(&self, attribute: &Attribute, position: usize) -> Outcome<ExprId> {
        match (self.ast[attribute.arguments].get(position), attribute.kind) {
            (Some(&argument), _) => Ok(argument),
            (None, AttributeKind::Named(attr)) => bail!(attribute.span, "`{}` needs more arguments", attr.name()),
            (None, _) => fail(attribute.span, "this needs more arguments"),
        }
    }

    /// The argument of `attribute` at `position`, which must be a constant that is not negative.
    pub(super) fn attribute_number(&mut self, attribute: &Attribute, position: usize) -> Outcome<u32> {
        let argument = self.attribute_argument(attribute, position)?;
        u32::try_from(self.constant_integer(argument)?)
            .or_else(|_| fail(self.ast.span(argument), "this must be from 0 to 4294967295"))
    }

    /// The argument of `attribute` at `position`, which must be a string.
    pub(super) fn attribute_text(&self, attribute: &Attribute, position: usize) -> Outcome<Name> {
        let argument = self.attribute_argument(attribute, position)?;
        if let Expr::String(text) = self.ast[argument] {
            Ok(text)
        } else {
            fail(self.ast.span(argument), "expected a string")
        }
    }
}
