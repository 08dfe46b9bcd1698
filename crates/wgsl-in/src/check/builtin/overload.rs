//! Overload resolution for the functions that are generic over one numeric type, `T`.

use polyshade_ir::{Scalar, Type};

use super::Call;
use crate::Outcome;
use crate::check::expression::Arguments;
use crate::check::types::{converts, unify};
use crate::check::{Checker, Operand};

#[derive(Clone, Copy)]
pub struct Overload {
    /// What `T` can be made of.
    pub scalars: Scalars,
    pub shape: Shape,
    /// The first is `T`, if any is.
    pub parameters: &'static [Parameter],
}

/// A set of scalars, and how to say it.
#[derive(Clone, Copy)]
pub struct Scalars(u16, &'static str);

impl Scalars {
    pub const NONE: Self = Self(0, "");
    pub const ALL: Self = Self(u16::MAX, "any type");
    pub const BOOL: Self = Self::of(&[Scalar::Bool], "`bool`");
    pub const F32: Self = Self::of(&[Scalar::F32], "`f32`");
    pub const FLOAT: Self = Self::of(&[Scalar::AbstractFloat, Scalar::F16, Scalar::F32, Scalar::F64], "floats");
    pub const NUMBER: Self = Self(!Self::BOOL.0, "numbers");
    pub const SIGNED: Self =
        Self(Self::FLOAT.0 | Self::of(&[Scalar::AbstractInt, Scalar::I32, Scalar::I64], "").0, "signed numbers");
    pub const CONCRETE_INTEGER: Self = Self::of(&[Scalar::I32, Scalar::U32, Scalar::I64, Scalar::U64], "integers");
    pub const CONCRETE_NUMBER: Self =
        Self(Self::NUMBER.0 & !Self::of(&[Scalar::AbstractInt, Scalar::AbstractFloat], "").0, "numbers");

    const fn of(scalars: &[Scalar], description: &'static str) -> Self {
        match scalars {
            [] => Self(0, description),
            [first, rest @ ..] => Self(1 << *first as u16 | Self::of(rest, description).0, description),
        }
    }

    #[inline]
    fn contains(self, scalar: Scalar) -> bool {
        self.0 >> scalar as u16 & 1 != 0
    }

    /// The member that `scalar` converts to with the lowest rank.
    #[inline]
    fn best_for(self, scalar: Scalar, may_be_abstract: bool) -> Option<Scalar> {
        let fits = |&to: &Scalar| converts(scalar, to) && self.contains(to) && (may_be_abstract || !to.is_abstract());
        [scalar, Scalar::I32, Scalar::U32, Scalar::AbstractFloat, Scalar::F32].into_iter().find(fits)
    }
}

#[derive(Clone, Copy)]
pub enum Shape {
    /// A scalar or a vector.
    Any,
    Vector,
    Vector3,
    Matrix,
    Square,
}

impl Shape {
    #[inline]
    fn fits(self, ty: Type) -> bool {
        match self {
            Self::Any => ty.is_numeric() && !ty.is_matrix(),
            Self::Vector => ty.is_vector(),
            Self::Vector3 => ty.is_vector() && ty.rows() == 3,
            Self::Matrix => ty.is_matrix(),
            Self::Square => ty.is_matrix() && ty.rows() == ty.columns(),
        }
    }

    fn describe(self) -> &'static str {
        ["a scalar or vector", "a vector", "a `vec3`", "a matrix", "a square matrix"][self as usize]
    }
}

#[derive(Clone, Copy)]
pub enum Parameter {
    T,
    /// The scalar of `T`.
    Component,
    /// `T`, or its scalar, which is widened.
    Factor,
    /// One `bool`, or as many as `T` has components.
    Condition,
    /// Signed integers in the shape of `T`, which stay abstract only with an abstract `T`.
    Exponent,
    Exact(Type),
    /// The id of an invocation in the subgroup, of either sign.
    Invocation,
    /// The same as a const-expression below this bound.
    ConstantInvocation(u8),
    /// How far away an invocation is, as a `u32`.
    Distance,
}

/// The largest subgroup that WGSL allows.
const SUBGROUP_SIZE: u8 = 128;

impl Parameter {
    /// The type that an argument of the type `given` must convert to.
    #[inline]
    fn target(self, t: Type, given: Type) -> Type {
        match self {
            Self::T => t,
            Self::Component => t.component(),
            Self::Factor if given.is_scalar() => t.component(),
            Self::Factor => t,
            Self::Condition if given.is_scalar() => Type::BOOL,
            Self::Condition => t.with_scalar(Scalar::Bool),
            Self::Exponent if [t, given].iter().all(|ty| ty.scalar().is_some_and(Scalar::is_abstract)) => {
                t.with_scalar(Scalar::AbstractInt)
            }
            Self::Exponent => t.with_scalar(Scalar::I32),
            Self::Exact(ty) => ty,
            Self::Invocation | Self::ConstantInvocation(_) if given != Type::U32 => Type::I32,
            Self::Invocation | Self::ConstantInvocation(_) | Self::Distance => Type::U32,
        }
    }
}

impl Overload {
    /// The type `T` for `arguments`, as far as those of that type decide it.
    #[inline]
    fn infer(self, arguments: &[Operand]) -> Option<Type> {
        if arguments.len() != self.parameters.len() {
            return None;
        }
        let Some((Parameter::T, first)) = self.parameters.first().zip(arguments.first()) else {
            return Some(Type::VOID);
        };
        let (mut scalar, mut may_be_abstract) = (first.ty.scalar().filter(|_| self.shape.fits(first.ty))?, true);
        for (parameter, argument) in self.parameters.iter().zip(arguments) {
            may_be_abstract &= argument.is_constant();
            match parameter {
                Parameter::T | Parameter::Component | Parameter::Factor => {
                    scalar = unify(scalar, argument.ty.scalar()?)?
                }

                _ => {}
            }
        }
        Some(first.ty.with_scalar(self.scalars.best_for(scalar, may_be_abstract)?))
    }
}

impl Checker<'_> {
    /// The arguments of `call`, converted to the parameters of `overload`.
    #[inline]
    pub(super) fn resolve(&mut self, overload: Overload, call: Call) -> Outcome<Arguments> {
        let pairs = || overload.parameters.iter().zip(call.arguments);
        let mut fits = |&t: &Type| {
            pairs().all(|(parameter, given)| {
                let target = parameter.target(t, given.ty);
                target == given.ty || self.is_convertible(given.ty, target)
            })
        };
        let Some(t) = overload.infer(call.arguments).filter(&mut fits) else {
            return Err(self.no_overload(call, [self.describe(overload)]));
        };
        let mut converted = Arguments::new();
        for (&parameter, &given) in pairs() {
            let argument = self.convert(given, parameter.target(t, given.ty))?;
            converted.push(match parameter {
                Parameter::Factor => self.splat(argument, t.rows())?,
                Parameter::Invocation | Parameter::Distance => self.invocation(argument, SUBGROUP_SIZE)?,
                Parameter::ConstantInvocation(bound) => {
                    self.constant(argument, "the invocation's id")?;
                    self.invocation(argument, bound)?
                }
                _ => argument,
            });
        }
        Ok(converted)
    }

    #[inline(never)]
    fn invocation(&mut self, id: Operand, bound: u8) -> Outcome<Operand> {
        let id = self.require_range(id, 0, (bound - 1).into(), &format!("this must be from 0 to {}", bound - 1))?;
        self.cast(id, Scalar::U32, id.at)
    }

    #[cold]
    fn describe(&self, overload: Overload) -> String {
        let describe = |parameter: &Parameter| match *parameter {
            Parameter::T => "T".into(),
            Parameter::Component => "scalar of T".into(),
            Parameter::Factor => "T or its scalar".into(),
            Parameter::Condition => "bool, or bools shaped as T".into(),
            Parameter::Exponent => "i32 shaped as T".into(),
            Parameter::Exact(ty) => self.spell(ty),
            Parameter::Invocation | Parameter::ConstantInvocation(_) => "i32 or u32".into(),
            Parameter::Distance => "u32".into(),
        };
        let parameters = overload.parameters.iter().map(describe).collect::<Vec<String>>().join(", ");
        match overload.scalars {
            Scalars(0, _) => format!("({parameters})"),
            Scalars(_, scalars) => format!("({parameters}) where `T` is {} of {scalars}", overload.shape.describe()),
        }
    }
}
