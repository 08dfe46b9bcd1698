//! The intrinsic functions. Those that are plain HLSL are in the library instead.

mod atomic;
mod linear;
mod math;
mod stage;
mod table;
mod vulkan;
mod wave;

use polyshade_base::Span;
use polyshade_cfamily::ast::{ExprId, List};
use polyshade_cfamily::{Failure, Outcome, bail};
use polyshade_ir::{Op, Value};
use smallvec::SmallVec;

pub use self::atomic::operation as atomic_operation;
use super::call::Arg;
use super::operators::common_shape;
use super::{Lowerer, Operand};
use crate::syntax::Modifiers;
use crate::types::{Argument, Base, Ty};

pub struct Row {
    name: &'static str,
    lower: fn(&mut Lowerer, &Call) -> Outcome<Operand>,
    /// The IR's operation, for the functions that serve several rows.
    op: Op,
    arguments: std::ops::RangeInclusive<usize>,
    /// A bit for each argument that it writes to.
    pub written: u8,
}

#[derive(Clone, Copy)]
pub struct Intrinsic(&'static Row);

impl std::ops::Deref for Intrinsic {
    type Target = Row;

    fn deref(&self) -> &Row {
        self.0
    }
}

impl Row {
    pub fn takes(&self, count: usize) -> bool {
        self.arguments.contains(&count)
    }
}

struct Call<'c> {
    name: &'static str,
    op: Op,
    templates: &'c [Argument],
    args: &'c [Arg],
    span: Span,
}

/// The scalars that an intrinsic works on. Others are converted to the nearest.
#[derive(Clone, Copy, PartialEq, Eq)]
enum Domain {
    /// Floats of up to 32 bits.
    Single,
    Float,
    Number,
    Integer,
    Bool,
    Any,
}

type Values = SmallVec<[Value; 4]>;

impl Lowerer<'_> {
    pub(super) fn call_intrinsic(
        &mut self,
        intrinsic: Intrinsic,
        written: Option<List<ExprId>>,
        args: &[Arg],
        span: Span,
    ) -> Outcome<Operand> {
        if !intrinsic.takes(args.len()) {
            let (least, most) = (*intrinsic.arguments.start(), *intrinsic.arguments.end());
            let range = if least == most { least.to_string() } else { format!("{least} to {most}") };
            bail!(span, "`{}` takes {range} arguments, not {}", intrinsic.name, args.len());
        }
        let templates = written.map(|written| self.template_arguments(written, &mut Modifiers::empty())).transpose()?;
        self.builder.span = span;
        (intrinsic.lower)(
            self,
            &Call {
                name: intrinsic.name,
                op: intrinsic.op,
                templates: templates.as_deref().unwrap_or_default(),
                args,
                span,
            },
        )
    }

    /// The one type in which `args` meet.
    fn unified_type(&self, call: &Call, args: &[Arg], domain: Domain) -> Outcome<Ty> {
        let mut types = args.iter().map(|arg| self.types.decayed(arg.operand.ty));
        // To an intrinsic, a vector of one is the shortest vector, and not a scalar.
        let shape_of = |a: Ty, b: Ty| match [a, b].into_iter().find(|ty| ty.is_vector() && ty.lanes() == 1) {
            Some(shortest) if a.is_vector() && b.is_vector() => Some(shortest),
            _ => common_shape(a, b),
        };
        let first = types.next().filter(|ty| ty.is_numeric());
        let meet = |a: Ty, b: Ty| {
            shape_of(a, b).filter(|_| b.is_numeric()).map(|shape| shape.with_base(a.base().combined(b.base())))
        };
        let ty = first.and_then(|first| types.try_fold(first, meet)).ok_or_else(|| self.unfit(call))?;
        Ok(ty.with_base(match (domain, ty.base()) {
            (Domain::Bool, _) => Base::Bool,
            (Domain::Single, Base::Double) => Base::Float,
            (Domain::Single | Domain::Float, base) if !base.is_float() => Base::Float,
            (Domain::Integer, base) if base.is_float() => Base::Uint,
            (Domain::Number | Domain::Integer, Base::Bool) => Base::Int,
            (_, Base::LiteralInt) => {
                let values: Values = args.iter().filter_map(|arg| arg.operand.as_value()).collect();
                self.fitting(Base::LiteralInt, &values)
            }
            (_, base) => base.concrete(),
        }))
    }

    /// `args` as values of the one type in which they meet.
    fn unify(&mut self, call: &Call, args: &[Arg], domain: Domain) -> Outcome<(Ty, Values)> {
        let (ty, mut values) = (self.unified_type(call, args, domain)?, Values::new());
        for &arg in args {
            values.push(self.arg_as(arg, ty)?);
        }
        Ok((ty, values))
    }

    #[inline]
    pub(super) fn arg_as(&mut self, arg: Arg, ty: Ty) -> Outcome<Value> {
        self.converted(arg.input(), ty, arg.span)
    }

    /// Writes `result` to an `out` argument.
    pub(super) fn write_arg(&mut self, arg: Arg, result: Operand) -> Outcome<()> {
        self.check_writable(arg.operand, arg.span)?;
        let value = self.converted(result, arg.operand.ty, arg.span)?;
        self.store(arg.operand, value, arg.span)
    }

    #[cold]
    fn unfit(&self, call: &Call) -> Failure {
        let types: Vec<_> = call.args.iter().map(|arg| self.show(arg.operand.ty)).collect();
        Failure::new(call.span, format!("`{}` does not take `({})`", call.name, types.join(", ")))
    }

    /// Applies `op` to values of `ty`, or to scalars as it documents.
    fn apply(&mut self, op: Op, ty: Ty, operands: &[Value]) -> Value {
        self.componentwise(op, ty, operands).as_value().unwrap_or_default()
    }

    /// The constant of `ty` that is `number` throughout.
    fn constant(&mut self, ty: Ty, number: f64) -> Value {
        let scalar = self.builder.float(polyshade_ir::Type::of(ty.base().scalar()), number);
        self.convert_numeric(scalar, ty.component(), ty)
    }
}
