//! The functions on numbers, whose overloads are generic over one type, `T`.

use polyshade_cfamily::{Outcome, bail};
use polyshade_ir::spirv::Op as Spv;
use polyshade_ir::{Op, Scalar, Signature, Type, Value};
use smallvec::SmallVec;

use super::composed::Composed;
use crate::extensions::Features;
use crate::lower::Lowerer;
use crate::lower::expression::Call;
use crate::lower::operand::{Marks, Operand};

#[derive(Clone, Copy)]
pub struct Overload {
    pub scalars: Scalars,
    pub shape: Shape,
    pub parameters: &'static [Parameter],
    pub lowering: Lowering,
}

/// What `T` can be made of, as bits by the scalars' discriminants.
#[derive(Clone, Copy)]
pub struct Scalars(u16);

impl Scalars {
    pub const NONE: Self = Self(0);
    pub const BOOL: Self = Self::of(&[Scalar::Bool]);
    pub const FLOAT: Self = Self::of(&[Scalar::F16, Scalar::F32, Scalar::F64]);
    /// The floats that SPIR-V has transcendental functions for.
    pub const NARROW: Self = Self::of(&[Scalar::F16, Scalar::F32]);
    pub const INTEGER: Self = Self(Self::NUMBER.0 & !Self::FLOAT.0);
    pub const SIGNED: Self = Self(Self::FLOAT.0 | Self::of(&[Scalar::I8, Scalar::I16, Scalar::I32, Scalar::I64]).0);
    pub const NUMBER: Self = Self(!Self::BOOL.0);
    pub const BITS: Self = Self(!Self::FLOAT.0);
    pub const ALL: Self = Self(u16::MAX);

    pub const fn of(scalars: &[Scalar]) -> Self {
        match scalars {
            [] => Self::NONE,
            [first, rest @ ..] => Self(1 << *first as u16 | Self::of(rest).0),
        }
    }

    fn contains(self, scalar: Scalar) -> bool {
        self.0 >> scalar as u16 & 1 != 0
    }
}

#[derive(Clone, Copy)]
pub enum Shape {
    /// A scalar or a vector.
    Any,
    Vector,
    /// A scalar or a vector of this size.
    Size(u32),
    Matrix,
    Square,
}

#[derive(Clone, Copy)]
pub enum Parameter {
    T,
    /// `T`, or its scalar, which is widened.
    S,
    /// The scalar of `T`.
    Component,
    /// A vector of any size, of the scalar of `T`.
    AnyVector,
    /// This scalar in the shape of `T`.
    Shaped(Scalar),
    Exact(Type),
    /// An `int` or `uint`, passed on as `u32`.
    Index,
    /// An `out` parameter of the type `T`, or in its shape with this scalar.
    Out(Option<Scalar>),
}

#[derive(Clone, Copy)]
pub enum Lowering {
    /// One operation on the arguments.
    Direct(Op),
    /// The same, with a literal after the first.
    WithLiteral(Op, Value),
    /// The same, with its result converted to a signed integer.
    Counting(Op),
    /// The bits of the argument, as this scalar.
    Reinterpret(Scalar),
    /// One SPIR-V instruction, with a result of the type `T`.
    Raw(Spv),
    Composed(Composed),
}

impl Overload {
    pub fn has_outputs(&self) -> bool {
        self.parameters.iter().any(|parameter| matches!(parameter, Parameter::Out(_)))
    }
}

impl Parameter {
    /// The type that an argument of the type `given` must convert to or from.
    #[inline]
    fn target(self, t: Type, given: Type) -> Type {
        match self {
            Self::S if given.is_scalar() => t.component(),
            Self::T | Self::S | Self::Out(None) => t,
            Self::Component => t.component(),
            Self::AnyVector => t.scalar().filter(|_| given.is_vector()).map_or(t, |scalar| given.with_scalar(scalar)),
            Self::Shaped(scalar) | Self::Out(Some(scalar)) => t.with_scalar(scalar),
            Self::Exact(ty) => ty,
            Self::Index if given == Type::I32 => given,
            Self::Index => Type::U32,
        }
    }
}

impl Lowerer<'_> {
    /// The type `T` with which `overload` takes the arguments, if there is one.
    #[inline]
    fn infer(&self, overload: &Overload, call: Call) -> Option<Type> {
        if overload.parameters.len() != call.arguments.len() {
            return None;
        }
        let pairs = || overload.parameters.iter().zip(call.arguments.iter().map(|argument| argument.operand.ty));
        let (mut shape, mut common) = (None, None);
        for (parameter, given) in pairs() {
            if let Parameter::T | Parameter::S | Parameter::Component | Parameter::AnyVector = parameter {
                common = Some(common.map_or(given.scalar(), |common| self.common_scalar(common, given.scalar()?))?);
                shape = shape.or(matches!(parameter, Parameter::T).then_some(given));
            }
        }
        let t = match shape.zip(common) {
            Some((shape, common)) => {
                let fits = |&to: &Scalar| overload.scalars.contains(to) && self.scalar_rank(common, to).is_some();
                let scalar = [common, Scalar::I32, Scalar::U32, Scalar::F32, Scalar::F64].into_iter().find(fits)?;
                let has_shape = match overload.shape {
                    Shape::Any => !shape.is_matrix(),
                    Shape::Vector => shape.is_vector(),
                    Shape::Size(size) => !shape.is_matrix() && shape.rows() == size,
                    Shape::Matrix => shape.is_matrix(),
                    Shape::Square => shape.is_matrix() && shape.rows() == shape.columns(),
                };
                has_shape.then_some(shape.with_scalar(scalar))?
            }
            None => Type::VOID,
        };
        let converts = |(parameter, given): (&Parameter, Type)| match parameter {
            Parameter::Out(_) => self.rank(parameter.target(t, given), given).is_some(),
            _ => self.rank(given, parameter.target(t, given)).is_some(),
        };
        pairs().all(converts).then_some(t)
    }

    pub(super) fn generic(&mut self, overloads: &[Overload], call: Call) -> Outcome<Operand> {
        let mut viable = overloads.iter().filter_map(|overload| Some((overload, self.infer(overload, call)?)));
        let is_exact = |&(_, t): &(_, Type)| call.arguments.first().is_some_and(|first| first.operand.ty == t);
        let best =
            if overloads.len() == 1 { viable.next() } else { viable.clone().find(is_exact).or_else(|| viable.next()) };
        let Some((overload, t)) = best else {
            return Err(self.no_overload(call));
        };
        let (mut values, mut marks) = (SmallVec::<[Value; 4]>::new(), Marks::empty());
        for (&parameter, &argument) in overload.parameters.iter().zip(call.arguments) {
            if let Parameter::Out(_) = parameter {
                continue;
            }
            let value = self.argument_as(argument, parameter.target(t, argument.operand.ty))?;
            marks |= value.marks;
            values.push(match parameter {
                Parameter::S => self.widen(value, t).get(),
                Parameter::Index => self.cast(value, Scalar::U32).get(),
                _ => value.get(),
            });
        }
        self.builder.span = call.span;
        self.lower_generic(overload.lowering, t, &mut values, marks, call)
    }

    fn lower_generic(
        &mut self,
        lowering: Lowering,
        t: Type,
        values: &mut SmallVec<[Value; 4]>,
        marks: Marks,
        call: Call,
    ) -> Outcome<Operand> {
        let precise_enough = (marks - Marks::PRECISION) | Marks::HIGH;
        let op = match lowering {
            Lowering::Direct(op) | Lowering::Counting(op) => op,
            Lowering::WithLiteral(op, literal) => {
                values.insert(1, literal);
                op
            }
            Lowering::Reinterpret(scalar) => {
                let from = self.builder.type_of(values[0]);
                let ty = Type::vector(
                    scalar,
                    from.scalar().map_or(1, |from_scalar| from_scalar.bits() * from.rows() / scalar.bits()),
                );
                return Ok(self.compute(Op::Bitcast, ty, values, precise_enough));
            }
            Lowering::Raw(opcode) => return Ok(Operand::value(self.raw(opcode, t, values), t)),
            Lowering::Composed(composed) => return self.composed(composed, t, values, marks, call),
        };
        if op >= Op::Ddx {
            self.check_collective(op, t, values, call)?;
        } else if t.is_numeric() {
            self.check_arithmetic(t, call.span)?;
        }
        let (ty, marks) = match (op, op.signature()) {
            (Op::SubgroupAllEqual, _) => (Type::BOOL, marks),
            (Op::SubgroupBallotCount, _) => (Type::U32, precise_enough),
            (_, Signature::Fixed(_, ty)) => (ty, precise_enough),
            _ => (op.result_type(t), if t.scalar().is_some_and(Scalar::is_float) { marks } else { precise_enough }),
        };
        if values.is_empty() || op >= Op::Ddx {
            let value = self.builder.emit(op, ty, values);
            return Ok(if ty == Type::VOID { Operand::VOID } else { Operand::value(value, ty).marked(marks) });
        }
        let result = self.compute(op, ty, values, marks);
        Ok(match (lowering, t.scalar().map(Scalar::bits)) {
            (Lowering::Counting(_), Some(8)) => self.cast(result, Scalar::I8),
            (Lowering::Counting(_), Some(16)) => self.cast(result, Scalar::I16),
            (Lowering::Counting(_), _) => self.cast(result, Scalar::I32),
            _ => result,
        })
    }

    pub(super) fn check_collective(&self, op: Op, t: Type, values: &[Value], call: Call) -> Outcome<()> {
        if op <= Op::FwidthFine {
            return self.need_derivatives(call);
        }
        let features = match t.scalar() {
            Some(Scalar::I8 | Scalar::U8) => Features::SUBGROUP_I8,
            Some(Scalar::I16 | Scalar::U16) => Features::SUBGROUP_I16,
            Some(Scalar::I64 | Scalar::U64) => Features::SUBGROUP_I64,
            Some(Scalar::F16) => Features::SUBGROUP_F16,
            _ => Features::empty(),
        };
        if !features.is_empty() {
            self.need(features, call.span, "a subgroup operation on this type")?;
        }
        let size = values.get(2).filter(|_| (Op::SubgroupAdd..=Op::SubgroupXor).contains(&op));
        if size.is_some_and(|&size| {
            !size.is_deferred()
                && !self.builder.module.integer(size).is_some_and(|size| (size as u32).is_power_of_two())
        }) {
            bail!(call.span, "a cluster's size must be a constant power of two");
        }
        if matches!(op, Op::EmitVertex | Op::EndPrimitive) && values.iter().any(|stream| stream.as_constant().is_none())
        {
            bail!(call.span, "a stream must be a constant");
        }
        Ok(())
    }
}
