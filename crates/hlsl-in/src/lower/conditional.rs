//! `?:`, whose type is known only when both branches have been lowered.

use polyshade_base::{Span, limits};
use polyshade_cfamily::ast::ExprId;
use polyshade_cfamily::{Failure, Outcome, bail};
use polyshade_ir::{Op, Scalar, Value};

use super::operators::common_shape;
use super::{Lowerer, Operand, Repr};
use crate::Version;
use crate::types::{Base, Kind, Ty};

impl Lowerer<'_> {
    pub(super) fn conditional(&mut self, expr: ExprId, condition: ExprId, branches: [ExprId; 2]) -> Outcome<Operand> {
        let (span, test) = (self.ast.span(expr), self.expr(condition)?);
        let test = self.loaded(test)?;
        let is_vector = test.ty.is_numeric() && test.ty.lanes() > 1;
        if is_vector && self.options.version >= Version::V2021 {
            let failure = Failure::new(
                self.ast.span(condition),
                format!("`?:` takes a scalar condition, not `{}`", self.show(test.ty)),
            );
            return Err(failure.help("`select` takes a vector, as `?:` does with `--hlsl-version 2018`"));
        }
        let is_harmless = |branch: &ExprId| !self.ast.exprs[*branch].may_write && !self.ast.exprs[*branch].may_fault;
        if self.options.version < Version::V2021 || branches.iter().all(is_harmless) {
            let first = self.settled_expr(branches[0])?;
            let second = self.settled_expr(branches[1])?;
            self.builder.span = span;
            return self.select(test, [first, second], span);
        }
        let test = self.converted(test, Ty::BOOL, self.ast.span(condition))?;
        let Some(truth) = self.builder.module.integer(test) else { return self.branch(expr, test, branches) };
        let taken = usize::from(truth == 0);
        let other = self.unevaluated(|this| this.expr(branches[1 - taken]))?;
        let operand = self.settled_expr(branches[taken])?;
        let ty = self.common_type(operand.ty, other.ty, span)?;
        let is_held =
            ty.is_numeric() && ty.base().is_literal() && operand.as_value().and_then(Value::as_constant).is_none();
        self.convert(operand, if is_held { ty.concrete() } else { ty }, false, span)
    }

    fn settled_expr(&mut self, expr: ExprId) -> Outcome<Operand> {
        let operand = self.expr(expr)?;
        self.settled(operand)
    }

    fn common_type(&mut self, first: Ty, second: Ty, span: Span) -> Outcome<Ty> {
        let (a, b) = (self.types.decayed(first), self.types.decayed(second));
        let common = match () {
            () if first == second => Some(first),
            () if a.is_numeric() && b.is_numeric() => {
                common_shape(a, b).map(|shape| match shape.with_base(a.base().combined(b.base())) {
                    ty if ty.has_rows() => ty.concrete(),
                    ty => ty,
                })
            }
            () => [(second, first), (first, second)]
                .into_iter()
                .find(|&(from, to)| self.conversion(from, to, false).is_some())
                .map(|it| it.1),
        };
        common.ok_or_else(|| {
            Failure::new(span, format!("`{}` and `{}` have no common type", self.show(first), self.show(second)))
        })
    }

    /// One of two operands that have both been evaluated; with a vector for `test`, component by component.
    pub(super) fn select(&mut self, test: Operand, choices: [Operand; 2], span: Span) -> Outcome<Operand> {
        let common = self.common_type(choices[0].ty, choices[1].ty, span)?;
        let test_ty = self.types.decayed(test.ty);
        let holder = self.types.decayed(common);
        if !holder.is_numeric() || !test_ty.is_numeric() {
            let test = self.converted(test, Ty::BOOL, span)?;
            return self.select_whole(test, choices, common, span);
        }
        let Some(shape) = common_shape(holder, test_ty) else {
            bail!(span, "a condition of `{}` cannot choose between two of `{}`", self.show(test_ty), self.show(common));
        };
        let values = [self.load(test)?, self.load(choices[0])?, self.load(choices[1])?];
        let ty = shape.with_base(self.held_as(holder.base(), shape, &values));
        let test_shape = if test_ty.lanes() == 1 { Ty::BOOL } else { shape.with_base(Base::Bool) };
        let operands = [
            self.convert_numeric(values[0], test_ty, test_shape),
            self.convert_numeric(values[1], self.types.decayed(choices[0].ty), ty),
            self.convert_numeric(values[2], self.types.decayed(choices[1].ty), ty),
        ];
        let result = match self.builder.module.integer(operands[0]) {
            Some(truth) => Operand::value(ty, operands[if truth != 0 { 1 } else { 2 }]),
            None => self.componentwise(Op::Select, ty, &operands),
        };
        let keeps_type = shape == holder
            && (common != holder || holder.base() == Base::LiteralFloat && values[0].as_constant().is_none());
        if keeps_type && common == Ty::of(Base::LiteralFloat) {
            self.literal_choices.insert((self.context.function, result.as_value().unwrap_or_default()), values);
        }
        Ok(if keeps_type { Operand { ty: common, ..result } } else { result })
    }

    /// A float that `?:` chose among literals, with all the digits that a `double` holds.
    pub(super) fn literal_as_double(&mut self, value: Value) -> Value {
        let is_choice =
            self.builder.draft.code.definition(value).is_some_and(|(instruction, _)| instruction.op == Op::Select);
        let Some(&[test, first, second]) =
            self.literal_choices.get(&(self.context.function, value)).filter(|_| is_choice)
        else {
            return self.convert_scalar(value, Scalar::F64);
        };
        let (test, choices) =
            (self.convert_scalar(test, Scalar::Bool), [first, second].map(|choice| self.literal_as_double(choice)));
        self.builder.select(test, choices[0], choices[1])
    }

    fn select_whole(&mut self, test: Value, choices: [Operand; 2], ty: Ty, span: Span) -> Outcome<Operand> {
        let choices = [self.convert(choices[0], ty, false, span)?, self.convert(choices[1], ty, false, span)?];
        if let Some(truth) = self.builder.module.integer(test) {
            return Ok(choices[usize::from(truth == 0)]);
        }
        match choices.map(|choice| choice.repr) {
            _ if ty == Ty::VOID => return Ok(choices[0]),
            [Repr::Bound(a, first), Repr::Bound(b, second)] if a == b && first.is_some() && second.is_some() => {
                return Ok(Operand::new(ty, Repr::Bound(a, self.builder.select(test, first, second))));
            }
            [Repr::Value(first), Repr::Value(second)] if matches!(self.types.kind(ty), Kind::Heap { .. }) => {
                return Ok(Operand::value(ty, self.builder.select(test, first, second)));
            }
            _ => {}
        }
        let values = [self.load(choices[0])?, self.load(choices[1])?];
        let lowered = self.builder.type_of(values[0]);
        self.check_held(Some(lowered), values[1])?;
        let region = self.builder.statement(Op::If, &[test]);
        self.builder.statement(Op::Break, &[region, values[0]]);
        self.builder.statement(Op::Else, &[]);
        self.builder.statement(Op::Break, &[region, values[1]]);
        self.builder.statement(Op::End, &[]);
        Ok(Operand::value(ty, self.builder.emit(Op::Phi, lowered, &[])))
    }

    /// Evaluates only the branch that `test` chooses. If the first turns out to need a conversion, which would have to
    /// be in its own arm, everything is lowered again with the type known.
    fn branch(&mut self, expr: ExprId, test: Value, branches: [ExprId; 2]) -> Outcome<Operand> {
        let span = self.ast.span(expr);
        if self.builder.depth() >= limits::REGION_DEPTH {
            bail!(span, "control flow nests deeper than the limit of {}", limits::REGION_DEPTH);
        }
        let region = self.builder.statement(Op::If, &[test]);
        let first = self.expr(branches[0])?;
        let expected =
            self.conditional_types.get(&expr).copied().filter(|&ty| self.conversion(first.ty, ty, false).is_some());
        let early = match expected {
            Some(ty) => self.convert(first, ty, false, span)?,
            None => first,
        };
        let early = if early.ty == Ty::VOID { early } else { self.loaded(early)? };
        let (early_value, carried) = (early.as_value().unwrap_or_default(), usize::from(early.ty != Ty::VOID));
        let exit = self.builder.statement(Op::Break, &[region, early_value][..=carried]);
        self.builder.statement(Op::Else, &[]);
        let second = self.expr(branches[1])?;
        let common = self.common_type(first.ty, second.ty, span)?;
        if common == Ty::VOID {
            self.builder.statement(Op::End, &[]);
            return Ok(second);
        }
        let second = self.settled(second)?;
        let literals = [test, early_value, second.as_value().unwrap_or_default()];
        let ty =
            if common.is_numeric() { common.with_base(self.held_as(common.base(), common, &literals)) } else { common };
        let value = self.converted(second, ty, span)?;
        self.builder.statement(Op::Break, &[region, value]);
        self.builder.statement(Op::End, &[]);
        if early.ty != ty
            && !(early.ty.is_numeric() && early.ty.concrete() == ty && early_value.as_constant().is_none())
        {
            if expected.is_some() || early_value.as_constant().is_none() || !ty.is_numeric() || ty.has_rows() {
                self.conditional_types.insert(expr, ty);
                self.builder.draft.code.truncate(region.payload());
                return if expected == Some(ty) {
                    Err(self.mismatch(first.ty, ty, span))
                } else {
                    self.branch(expr, test, branches)
                };
            }
            self.builder.draft.code.operands_mut(exit.payload())[1] = self.converted(early, ty, span)?;
        }
        let lowered = self.builder.type_of(self.builder.draft.code.operands_at(exit.payload())[1]);
        self.check_held(Some(lowered), value)?;
        let is_literal = common.is_numeric() && common.base() == Base::LiteralFloat;
        Ok(Operand::value(if is_literal { common } else { ty }, self.builder.emit(Op::Phi, lowered, &[])))
    }
}
