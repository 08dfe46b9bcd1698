//! Value constructors and conversions.

use polyshade_base::{Diagnostic, limits};
use polyshade_ir::{Length, Op, Scalar, Type, Value};
use smallvec::SmallVec;

use crate::check::types::{Traits, converts, unify};
use crate::check::{Checker, Operand};
use crate::syntax::ast::ExpressionId;
use crate::{Outcome, Reported};

type Parts = SmallVec<[Value; 16]>;

#[cold]
pub fn wrong_count(callee: &str, expected: usize, given: usize) -> String {
    format!("`{callee}` takes {expected} argument{}, not {given}", if expected == 1 { "" } else { "s" })
}

impl Checker<'_> {
    pub(super) fn construct(&mut self, ty: Type, arguments: &[Operand], at: ExpressionId) -> Outcome<Operand> {
        let Some(scalar) = ty.scalar() else { return self.construct_aggregate(ty, arguments, at) };
        match *arguments {
            [] => Ok(Operand::new(self.ir.zero(ty), ty, at)),
            [only] if only.ty.is_numeric() && only.ty.with_scalar(scalar) == ty => self.cast(only, scalar, at),
            _ => self.construct_numeric(ty, scalar, arguments, at),
        }
    }

    /// `vecN(…)` or `matCxR(…)`, whose scalar is the one that all arguments convert to.
    pub(super) fn construct_inferred(
        &mut self,
        shape: Type,
        arguments: &[Operand],
        at: ExpressionId,
    ) -> Outcome<Operand> {
        let weakest = if shape.is_matrix() { Scalar::AbstractFloat } else { Scalar::AbstractInt };
        let mut scalars = arguments.iter().map(|argument| argument.ty.scalar());
        let first = match scalars.next() {
            Some(Some(Scalar::Bool)) if shape.is_vector() => Some(Scalar::Bool),
            Some(first) => first.and_then(|first| unify(first, weakest)),
            None => shape.is_vector().then_some(weakest),
        };
        match first.and_then(|first| scalars.try_fold(first, |common, next| unify(common, next?))) {
            Some(scalar) => self.construct(shape.with_scalar(scalar), arguments, at),
            None => {
                let spelled = self.spell(shape);
                Err(self.no_constructor(spelled.trim_end_matches("<f32>"), shape, arguments, at))
            }
        }
    }

    /// `array(…)`, whose element type is the one that all arguments convert to.
    pub(super) fn construct_inferred_array(&mut self, arguments: &[Operand], at: ExpressionId) -> Outcome<Operand> {
        let Some(first) = arguments.first() else {
            return self.error_at(at, "`array()` needs elements, or a type and a length as in `array<f32, 4>()`");
        };
        let mut element = first.ty;
        for argument in arguments {
            if argument.ty != element && self.is_convertible(element, argument.ty) {
                element = argument.ty;
            }
        }
        let element = self.check_part(element, first.at, "an array's element", Traits::CONSTRUCTIBLE)?;
        let ty = self.array_type(element, Length::Fixed(arguments.len() as u32), self.span(at))?;
        self.construct_aggregate(ty, arguments, at)
    }

    /// `operand` in the same shape, made of `scalar`.
    pub(in crate::check) fn cast(&mut self, operand: Operand, scalar: Scalar, at: ExpressionId) -> Outcome<Operand> {
        let from = operand.ty.scalar().expect("the operand is numeric");
        if converts(from, scalar) {
            return Ok(Operand { at, ..self.convert_scalars(operand, scalar)? });
        }
        let op = if from.is_float() && scalar.is_integer() { Op::ConvertSaturating } else { Op::Convert };
        self.apply(op, operand.ty.with_scalar(scalar), &[operand.value], at)
    }

    fn construct_numeric(
        &mut self,
        ty: Type,
        scalar: Scalar,
        arguments: &[Operand],
        at: ExpressionId,
    ) -> Outcome<Operand> {
        let (mut lanes, mut scalars, mut columns) = (0, 0, 0);
        for argument in arguments {
            if argument.ty.is_matrix() || !argument.ty.scalar().is_some_and(|from| converts(from, scalar)) {
                return Err(self.no_constructor(&self.spell(ty), ty, arguments, at));
            }
            lanes += argument.ty.lanes();
            scalars += usize::from(argument.ty.is_scalar());
            columns += usize::from(argument.ty.rows() == ty.rows());
        }
        if lanes == 1 && ty.is_vector() {
            let component = self.convert_scalars(arguments[0], scalar)?;
            return self.splat(Operand { at, ..component }, ty.rows());
        }
        if lanes != ty.lanes() || (ty.is_matrix() && scalars != lanes && columns != arguments.len()) {
            return Err(self.no_constructor(&self.spell(ty), ty, arguments, at));
        }
        if let Some(constant) = self.gather_constant(ty, scalar, arguments) {
            return Ok(Operand::new(constant, ty, at));
        }
        let mut parts = Parts::new();
        for &argument in arguments {
            parts.push(self.convert_scalars(argument, scalar)?.value);
        }
        if ty.is_matrix() && scalars == lanes {
            let column = |column| Ok(self.apply(Op::Construct, ty.column(), column, at)?.value);
            parts = parts.chunks(ty.rows() as usize).map(column).collect::<Outcome<_>>()?;
        }
        self.apply(Op::Construct, ty, &parts, at)
    }

    /// The constant of the arguments' lanes, if all are constants that fit. This spares making one of each part.
    fn gather_constant(&mut self, ty: Type, scalar: Scalar, arguments: &[Operand]) -> Option<Value> {
        let (mut lanes, mut count) = ([0; 16], 0);
        for argument in arguments {
            for &lane in self.ir.module.constants.lanes(argument.value.as_constant()?) {
                let (lane, status) = polyshade_ir::eval::convert_lane(lane, argument.ty.scalar()?, scalar);
                lanes[count] = (status == Default::default()).then_some(lane)?;
                count += 1;
            }
        }
        Some(self.ir.module.constants.numeric(ty, &lanes[..count]).into())
    }

    fn construct_aggregate(&mut self, ty: Type, arguments: &[Operand], at: ExpressionId) -> Outcome<Operand> {
        if !self.is(ty, Traits::CONSTRUCTIBLE) {
            return self.error_at(at, format!("`{}` is not constructible", self.spell(ty)));
        }
        self.check_value_size(ty, self.span(at))?;
        if arguments.is_empty() {
            return Ok(Operand::new(self.ir.zero(ty), ty, at));
        }
        let count = self.ir.module.types.part_count(ty).unwrap_or(0) as usize;
        if count != arguments.len() {
            return self.error_at(at, wrong_count(&self.spell(ty), count, arguments.len()));
        }
        if count > limits::CONSTRUCTOR_OPERANDS {
            return self
                .error_at(at, format!("a constructor is limited to {} arguments", limits::CONSTRUCTOR_OPERANDS));
        }
        let (mut parts, mut outcome) = (Parts::with_capacity(count), Ok(()));
        for (position, &argument) in arguments.iter().enumerate() {
            let part = self.ir.module.types.part(ty, position).expect("the count is checked");
            outcome = self.convert(argument, part).map(|part| parts.push(part.value)).and(outcome);
        }
        outcome.and_then(|()| self.apply(Op::Construct, ty, &parts, at))
    }

    #[cold]
    fn no_constructor(&mut self, name: &str, ty: Type, arguments: &[Operand], at: ExpressionId) -> Reported {
        let (columns, rows, lanes) = (ty.columns(), ty.rows(), ty.lanes());
        let forms = match ty {
            _ if ty.is_scalar() => "one scalar".to_owned(),
            _ if ty.is_vector() => {
                format!("one scalar, any `vec{rows}`, or scalars and vectors of one type with {rows} components in all")
            }
            _ => format!(
                "any `mat{columns}x{rows}`, or {columns} `vec{rows}` columns or {lanes} scalars of one floating-point type"
            ),
        };
        let message = format!("cannot construct `{name}` from {}", self.spell_arguments(arguments));
        self.report(Diagnostic::error(self.span(at), message).help(format!("it takes {forms}")))
    }

    /// The types of `arguments`, in parentheses and backticks.
    #[cold]
    pub(in crate::check) fn spell_arguments(&self, arguments: &[Operand]) -> String {
        const SHOWN: usize = 16;
        let types: Vec<_> = arguments.iter().take(SHOWN).map(|argument| self.spell(argument.ty)).collect();
        format!("`({}{})`", types.join(", "), if arguments.len() > SHOWN { ", …" } else { "" })
    }
}
