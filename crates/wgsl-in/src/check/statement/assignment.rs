//! Assignments, increments and decrements.

use polyshade_base::{Diagnostic, Span};
use polyshade_ir::{Op, Space, Type};

use crate::check::call_graph::Accesses;
use crate::check::types::{Traits, space_name};
use crate::check::{Category, Checker, Operand};
use crate::syntax::ast::{BinaryOperator, ExpressionId, ExpressionKind};
use crate::{Outcome, Reported};

impl Checker<'_> {
    #[inline(never)]
    pub(super) fn assign(
        &mut self,
        target: ExpressionId,
        operator: Option<BinaryOperator>,
        value: ExpressionId,
        span: Span,
    ) -> Outcome {
        let place = self.writable(target);
        let old = operator.map(|operator| Ok((operator, self.load(place?.0)?)));
        let (mut value, (place, ty)) = (self.value(value)?, place?);
        if let Some((operator, old)) = old.transpose()? {
            value = Operand { at: value.at, ..self.binary(operator, old, value, target)? };
        }
        let value = self.convert(value, ty)?;
        self.store(place, value, span);
        Ok(())
    }

    #[inline(never)]
    pub(super) fn step(&mut self, target: ExpressionId, operator: BinaryOperator, span: Span) -> Outcome {
        let (place, ty) = self.writable(target)?;
        let old = self.load(place)?;
        if !ty.is_scalar() || !ty.scalar().is_some_and(|scalar| scalar.is_integer()) {
            return self.mismatch(old, "an integer variable");
        }
        let one = Operand::new(self.ir.integer(ty, 1), ty, target);
        let new = self.binary(operator, old, one, target)?;
        self.store(place, new, span);
        Ok(())
    }

    #[inline]
    fn store(&mut self, place: Operand, value: Operand, span: Span) {
        self.note_access(place.value, Accesses::WRITE);
        self.ir.span = span;
        self.ir.store(place.value, value.value);
    }

    /// The reference that `target` is, and its store type.
    #[inline]
    fn writable(&mut self, target: ExpressionId) -> Outcome<(Operand, Type)> {
        let place = self.expression(target)?;
        match self.ir.module.types.as_pointer(place.ty).filter(|_| place.category != Category::Value) {
            Some(pointer) if pointer.access.can_write() && self.is(pointer.pointee, Traits::CONSTRUCTIBLE) => {
                Ok((place, pointer.pointee))
            }
            _ => Err(self.not_writable(place)),
        }
    }

    #[cold]
    fn not_writable(&mut self, place: Operand) -> Reported {
        let error = |message: String| Diagnostic::error(self.span(place.at), message);
        let mut root = place.at;
        while let ExpressionKind::Index(base, _) | ExpressionKind::Member(base, ..) = self.ast.expressions[root].kind {
            root = base;
        }
        let (pointer, kind) = (self.ir.module.types.as_pointer(place.ty), self.ast.expressions[root].kind);
        let is_swizzle = self.ir.draft.code.definition(place.value).is_some_and(|(made, _)| made.op == Op::Swizzle);
        self.report(match (place.category, pointer, kind) {
            (Category::Value, Some(_), _) => {
                error("cannot assign to a pointer".into()).help("write through it with `*`")
            }
            (Category::Value, ..) if is_swizzle => error("cannot assign to a swizzle of several components".into())
                .help("assign each, or the whole vector"),
            (Category::Value, _, ExpressionKind::Local(local)) => {
                let declared = self.ast.locals[local];
                error(format!("cannot assign to `{}`, which is not a variable", self.name(declared.name)))
                    .note(declared.span, "declared here; only a `var` can change")
            }
            (_, Some(pointer), _) if pointer.access.can_write() => {
                error(format!("cannot assign to `{}`, which is not constructible", self.spell(pointer.pointee)))
            }
            (_, Some(pointer), _) if pointer.space == Space::Storage => {
                error("cannot write to a read-only buffer".into()).help("declare it as `var<storage, read_write>`")
            }
            (_, Some(pointer), _) => {
                error(format!("cannot write to the `{}` address space", space_name(pointer.space)))
            }
            _ => error("cannot assign to a value".into()),
        })
    }
}
