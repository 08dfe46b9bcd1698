//! Constructors, initializer lists and casts between aggregates. All three deal out one list of scalars.

use polyshade_base::{Span, limits};
use polyshade_cfamily::ast::{Expr, ExprId, List};
use polyshade_cfamily::lower::Fold;
use polyshade_cfamily::{Outcome, bail};
use polyshade_ir::{Op, Scalar, Value};
use smallvec::SmallVec;

use super::{Lowerer, Operand};
use crate::types::{Base, Instance, Kind, Object, Traits, Ty};

/// Scalars in a value that is built piece by piece.
const LEAVES: u32 = 1 << 20;

/// The values that are still to be dealt out, the next last. Each is split only as far as is needed.
type Supply = SmallVec<[Operand; 8]>;

impl Lowerer<'_> {
    /// `ty(arguments)`
    pub(super) fn construct(&mut self, ty: Ty, arguments: List<ExprId>, span: Span) -> Outcome<Operand> {
        let mut supply = Supply::new();
        self.gather(&self.ast[arguments], &mut supply)?;
        self.builder.span = span;
        match *supply {
            // One argument makes a cast, except that it must fill a vector or a matrix.
            [only]
                if !ty.is_numeric()
                    || ty.lanes() == 1
                    || only.ty.is_numeric() && only.ty.lanes() == ty.lanes() && !only.ty.has_rows() =>
            {
                self.convert(only, ty, true, span)
            }
            _ if !ty.is_numeric() => {
                bail!(span, "`{}` has no constructor; a list in braces can initialize it", self.show(ty))
            }
            _ => self.deal(ty, supply, span),
        }
    }

    /// The value of a variable of `ty`, whose length an initializer list may give.
    #[inline]
    pub(super) fn initializer(&mut self, ty: Ty, expr: ExprId) -> Outcome<Operand> {
        let span = self.ast.span(expr);
        let Expr::Initializers(items) = self.ast[expr] else {
            let operand = self.expr(expr)?;
            return if operand.ty == ty { Ok(operand) } else { self.convert(operand, ty, false, span) };
        };
        let mut supply = Supply::new();
        self.gather(&self.ast[items], &mut supply)?;
        self.builder.span = span;
        let ty = match self.types.array(ty) {
            Some((element, 0)) => {
                let length = self.supplied(&supply).div_ceil(self.types.leaves(element).max(1)).max(1);
                self.types.intern(Kind::Array(element, length))
            }
            _ => ty,
        };
        self.deal(ty, supply, span)
    }

    fn gather(&mut self, items: &[ExprId], supply: &mut Supply) -> Outcome<()> {
        for &item in items {
            if let Expr::Initializers(inner) = self.ast[item] {
                self.gather(&self.ast[inner], supply)?;
            } else {
                let operand = self.expr(item)?;
                supply.push(self.settled(operand)?);
            }
        }
        Ok(())
    }

    fn supplied(&self, supply: &[Operand]) -> u32 {
        supply.iter().fold(0u32, |sum, operand| sum.saturating_add(self.types.leaves(operand.ty)))
    }

    fn deal(&mut self, ty: Ty, mut supply: Supply, span: Span) -> Outcome<Operand> {
        let (has, needs) = (self.supplied(&supply), self.types.leaves(ty));
        if has != needs || self.types.traits(ty).contains(Traits::RAY_QUERY) {
            bail!(span, "`{}` needs {needs} components, and this has {has}", self.show(ty));
        }
        supply.reverse();
        self.take(ty, &mut supply, span).map(|value| Operand::value(ty, value))
    }

    /// `(to)operand`, where one of the types is not numeric.
    pub(super) fn flat_cast(&mut self, operand: Operand, to: Ty, span: Span) -> Outcome<Value> {
        let mut operand = self.settled(operand)?;
        if let Some(Instance { object: Object::Pointer, .. }) = self.types.object(operand.ty) {
            operand.ty = Ty::of(Base::Uint64);
        }
        let from = self.types.decayed(operand.ty);
        if from.is_numeric() && from.lanes() == 1 {
            let value = self.load(operand)?;
            return self.fill(to, Operand::value(from, value), span);
        }
        self.take(to, &mut Supply::from_slice(&[operand]), span)
    }

    /// The value of `ty` that has one scalar throughout.
    fn fill(&mut self, ty: Ty, scalar: Operand, span: Span) -> Outcome<Value> {
        let (lowered, value) = (self.variable_type(ty, span)?, self.load(scalar)?);
        let is_zero = value.as_constant().is_some_and(|constant| self.builder.module.constants.is_zero(constant));
        if is_zero && !self.types.traits(ty).contains(Traits::RESOURCE) {
            return Ok(self.builder.zero(lowered));
        }
        match (self.types.kind(ty), self.types.array(ty)) {
            (_, Some((element, length))) => {
                let element = self.fill(element, scalar, span)?;
                self.compose(ty, &vec![element; length as usize])
            }
            (Kind::Struct(_), _) => self.assemble(ty, |this, field| this.fill(field, scalar, span)),
            (Kind::Numeric | Kind::Enum(..), _) => Ok(self.convert_numeric(value, scalar.ty, self.types.decayed(ty))),
            (Kind::Object(Instance { object: Object::Pointer, .. }), _) => Ok(self.convert_scalar(value, Scalar::U64)),
            _ => Ok(self.builder.module.constants.undefined(lowered).into()),
        }
    }

    /// The struct whose fields `next` gives, in order.
    pub(super) fn assemble(&mut self, ty: Ty, mut next: impl FnMut(&mut Self, Ty) -> Outcome<Value>) -> Outcome<Value> {
        let record = self.types.record(ty).expect("the type is a struct");
        let mut members = SmallVec::<[Value; 8]>::new();
        for index in 0..self.types.records[record].fields.len() {
            let field = self.types.records[record].fields[index];
            let mut value = next(self, field.ty)?;
            if let Some((offset, width)) = field.bits {
                let word =
                    if offset == 0 { Some(self.builder.zero(self.builder.type_of(value))) } else { members.pop() };
                value = self.insert_bits(word.expect("an earlier field started the word"), value, offset, width);
            }
            members.push(value);
        }
        self.compose(ty, &members)
    }

    /// Builds a `ty` of the next scalars in `supply`, which has enough.
    fn take(&mut self, ty: Ty, supply: &mut Supply, span: Span) -> Outcome<Value> {
        if let Some(&whole) = supply.last().filter(|next| next.ty == ty) {
            supply.pop();
            return self.load(whole);
        }
        if ty.is_numeric() && !ty.has_rows() {
            return self.take_vector(ty, supply, span);
        }
        if self.types.leaves(ty) > LEAVES
            || self.types.array(ty).is_some_and(|it| it.1 as usize > limits::CONSTRUCTOR_OPERANDS)
        {
            bail!(span, "`{}` is too large to build piece by piece", self.show(ty));
        }
        let repeated = if ty.is_numeric() { Some((ty.row(), ty.rows())) } else { self.types.array(ty) };
        match (repeated, self.types.kind(ty)) {
            (Some((element, length)), _) => {
                let parts: SmallVec<[Value; 8]> =
                    (0..length).map(|_| self.take(element, supply, span)).collect::<Outcome<_>>()?;
                self.compose(ty, &parts)
            }
            (None, Kind::Struct(_)) => self.assemble(ty, |this, field| this.take(field, supply, span)),
            (None, _) => {
                let leaf = self.take_leaf(1, supply, span)?;
                let leaf = self.convert(leaf, ty, true, span)?;
                self.load(leaf)
            }
        }
    }

    fn take_vector(&mut self, ty: Ty, supply: &mut Supply, span: Span) -> Outcome<Value> {
        let (mut parts, mut missing) = (SmallVec::<[Value; 4]>::new(), ty.lanes());
        while missing > 0 {
            let leaf = self.take_leaf(missing, supply, span)?;
            let from = self.types.decayed(leaf.ty);
            if !from.is_numeric() {
                return Err(self.mismatch(from, ty.component(), span));
            }
            let value = self.load(leaf)?;
            parts.push(self.convert_scalar(value, ty.base().scalar()));
            missing -= from.lanes();
        }
        let lowered = self.numeric(ty);
        Ok(if let [only] = *parts { only } else { self.builder.folded(Op::Construct, lowered, &parts) })
    }

    /// The next scalar or resource, or vector of at most `room` components.
    fn take_leaf(&mut self, room: u32, supply: &mut Supply, span: Span) -> Outcome<Operand> {
        loop {
            let Some(next) = supply.pop() else { bail!(span, "this has too few components") };
            let start = supply.len();
            if next.ty.is_numeric() {
                if !next.ty.has_rows() && next.ty.lanes() <= room {
                    return Ok(next);
                }
                let value = self.load(next)?;
                let (part, count) = if next.ty.has_rows() {
                    (next.ty.row(), next.ty.rows())
                } else {
                    (next.ty.component(), next.ty.lanes())
                };
                supply.extend((0..count).map(|index| Operand::value(part, self.builder.part(value, index))));
            } else if let Some((_, length)) = self.types.array(next.ty) {
                if length > LEAVES {
                    bail!(span, "`{}` is too large to take apart", self.show(next.ty));
                }
                for index in 0..length {
                    let index = Operand::value(Ty::UINT, self.builder.u32(index));
                    supply.push(self.index(next, index, span)?);
                }
            } else if let Some(record) = self.types.record(next.ty) {
                for index in 0..self.types.records[record].fields.len() as u32 {
                    supply.push(self.field(next, next.ty, index, span)?);
                }
            } else {
                return Ok(next);
            }
            supply[start..].reverse();
        }
    }
}
