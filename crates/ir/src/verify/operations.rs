//! Checks the operands and the result of one instruction.

use polyshade_base::{Handle, limits};

use super::types::TypeChecker;
use super::{Check, require};
use crate::{Class, Module, Op, RawOperand, Scalar, Scan, Signature, Space, Swizzle, Type, TypeKind, Value, ValueKind};

pub(super) const OPERANDS: &str = "its operands have the wrong number or types";
pub(super) const RESULT: &str = "its result has the wrong type";

/// One use of an operation.
#[derive(Clone, Copy)]
pub(super) struct Use<'a> {
    pub module: &'a Module,
    pub facts: &'a TypeChecker<'a>,
    pub op: Op,
    pub ty: Type,
    pub operands: &'a [Value],
    /// The types of the operands.
    pub types: &'a [Type],
}

/// Whether `ty` is one integer.
#[inline]
pub(super) fn is_integer(ty: Type) -> bool {
    ty.is_scalar() && is_in(Class::Integer, ty)
}

#[inline]
pub(super) fn is_in(class: Class, ty: Type) -> bool {
    ty.scalar().is_some_and(|scalar| class.contains(scalar))
}

/// Whether both are numeric, with as many rows and columns.
fn is_shaped_like(ty: Type, other: Type) -> bool {
    ty.is_numeric() && other.is_numeric() && ty.with_scalar(Scalar::Bool) == other.with_scalar(Scalar::Bool)
}

pub(super) fn is_literal(value: Value) -> bool {
    matches!(value.kind(), ValueKind::Literal(_))
}

impl Use<'_> {
    #[inline(always)]
    pub fn check(self) -> Check {
        let first = self.types.first().copied().unwrap_or(Type::VOID);
        let alike = |count: u8, class| {
            let is_alike = self.types.len() == usize::from(count) && self.types.iter().all(|&ty| ty == first);
            require(is_alike && is_in(class, first) && self.takes_shape(first), OPERANDS)
        };
        let result = match self.op.signature() {
            Signature::Same(count, class) => alike(count, class).map(|()| first)?,
            Signature::Test(count, class) => alike(count, class).map(|()| first.with_scalar(Scalar::Bool))?,
            Signature::Reduce(count, class) => alike(count, class).map(|()| first.component())?,
            Signature::First(class) => {
                require(is_in(class, first) && self.takes_shape(first) && self.others_fit(first), OPERANDS)?;
                first
            }
            Signature::Fixed(types, result) => require(self.types == types, OPERANDS).map(|()| result)?,
            _ if (Op::Access..=Op::Store).contains(&self.op) => self.transfer()?,
            Signature::Statement => self.custom().map(|_| Type::VOID)?,
            Signature::Custom => self.custom()?,
        };
        require(self.ty == result, RESULT)
    }

    #[inline(always)]
    fn takes_shape(self, ty: Type) -> bool {
        use Op::*;
        match self.op {
            Neg | Add | Sub | Mul | Div => true,
            Determinant | Inverse => ty.is_matrix() && ty.rows() == ty.columns(),
            Scale => !ty.is_scalar(),
            Dot | All | Any => ty.is_vector(),
            Cross => ty.is_vector() && ty.rows() == 3,
            QuantizeToF16 => !ty.is_matrix() && ty.scalar() == Some(Scalar::F32),
            _ => !ty.is_matrix(),
        }
    }

    /// Whether the operands after the first fit an operation with [`Signature::First`].
    fn others_fit(self, first: Type) -> bool {
        use Op::*;
        match (self.op, &self.types[1..]) {
            (Scale, &[factor]) => factor == first.component(),
            (ShiftLeft | ShiftRight | ShiftLeftMasked | ShiftRightMasked, &[count]) => {
                is_in(Class::Integer, count) && is_shaped_like(count, first)
            }
            (ExtractBits | ExtractBitsClamped, [Type::U32, Type::U32]) => true,
            (InsertBits | InsertBitsClamped, &[new, Type::U32, Type::U32]) => new == first,
            (Ldexp, &[exponent]) => exponent == first.with_scalar(Scalar::I32),
            (Refract, &[normal, ratio]) => normal == first && ratio == first.component(),
            (QuadSwap, [_]) => is_literal(self.operands[1]),
            (op, [Type::U32]) if op == QuadBroadcast || (SubgroupBroadcast..=SubgroupShuffleDown).contains(&op) => true,
            (op, [_, size @ ..]) if (SubgroupAdd..=SubgroupXor).contains(&op) && is_literal(self.operands[1]) => {
                let is_clustered = Scan::from_operand(self.operands[1]) == Scan::Clustered;
                if is_clustered { size == [Type::U32] } else { self.are_absent_from(2) }
            }
            _ => false,
        }
    }

    /// Whether no operand is present from `position` on.
    pub fn are_absent_from(self, position: usize) -> bool {
        self.operands.iter().skip(position).all(|operand| !operand.is_some())
    }

    /// The result of an operation that documents its own operands.
    fn custom(self) -> Check<Type> {
        use Op::*;
        let fits = |holds: bool| require(holds, OPERANDS).map(|()| self.ty);
        match (self.op, self.types) {
            (op, _) if (Call..=View).contains(&op) || (AtomicLoad..=WorkgroupUniformLoad).contains(&op) => {
                self.memory()
            }
            (op, _) if (InterpolateAtCentroid..=InterpolateAtOffset).contains(&op) => self.memory(),
            (op, _) if (Combine..=ImageSamples).contains(&op) => self.image(),
            (Copy, &[ty]) if ty != Type::VOID => Ok(ty),
            (Construct, _) => fits(self.are_parts()),
            (Splat, &[scalar]) => fits(self.ty.is_vector() && scalar == self.ty.component()),
            (Extract, &[whole, _, ..]) => self.part(whole, &self.operands[1..]),
            (Insert, &[whole, part, _, ..]) => fits(self.part(whole, &self.operands[2..])? == part).map(|_| whole),
            (Index, &[whole, index]) if is_integer(index) && self.module.types.as_struct(whole).is_none() => {
                self.module.types.part(whole, 0).ok_or(OPERANDS)
            }
            (Swizzle, &[vector, _]) => fits(self.is_swizzle_of(vector)),
            (Select, &[condition, a, b]) => {
                let is_lanewise = a.is_vector() && condition == a.with_scalar(Scalar::Bool);
                fits(a == b && a != Type::VOID && (condition == Type::BOOL || is_lanewise)).map(|_| a)
            }
            (Convert, &[from]) => fits(is_shaped_like(from, self.ty)),
            (ConvertSaturating, &[from]) => {
                fits(is_shaped_like(from, self.ty) && is_in(Class::Float, from) && is_in(Class::Integer, self.ty))
            }
            (Bitcast, &[from]) => fits(self.bytes(from).is_some_and(|bytes| Some(bytes) == self.bytes(self.ty))),
            (MatrixProduct, &[left, right]) => product(left, right).ok_or(OPERANDS),
            (OuterProduct, &[column, row]) => {
                fits(self.ty.is_matrix() && column == self.ty.column() && row == transposed(self.ty).column())
            }
            (Transpose, &[matrix]) if matrix.is_matrix() => Ok(transposed(matrix)),
            (FrexpExponent, &[ty]) if is_in(Class::Float, ty) && !ty.is_matrix() => Ok(ty.with_scalar(Scalar::I32)),
            (SubgroupAllEqual, &[ty]) if ty.is_scalar() || ty.is_vector() => Ok(Type::BOOL),
            (SubgroupBallotCount, &[ballot, _]) => {
                fits(ballot == Type::vector(Scalar::U32, 4) && is_literal(self.operands[1])).map(|_| Type::U32)
            }
            (Demote, []) => Ok(Type::VOID),
            (EmitVertex | EndPrimitive, _) => {
                fits(self.are_absent_from(0) || matches!(*self.types, [ty] if is_integer(ty)))
            }
            (DebugPrint, [_, arguments @ ..]) => fits(self.is_name(0) && !arguments.contains(&Type::VOID)),
            (Require, &[ty, Type::BOOL, _]) => fits(self.is_name(2)).map(|_| ty),
            (Raw, _) => self.raw().map(|()| self.ty),
            _ => Err(OPERANDS),
        }
    }

    pub fn raw(self) -> Check {
        let number = self.operands.first().filter(|&&number| is_literal(number));
        let template = number.and_then(|number| self.module.raw.get(number.payload())).ok_or("it has no template")?;
        let wanted = template.operands.iter().filter(|&&operand| operand == RawOperand::Next).count();
        let is_value = |(operand, &ty): (&Value, &Type)| match operand.kind() {
            ValueKind::Function(function) => function.index() < self.module.functions.len(),
            _ => ty != Type::VOID,
        };
        require(self.types.len() == wanted + 1 && self.operands.iter().zip(self.types).skip(1).all(is_value), OPERANDS)
    }

    fn is_name(self, position: usize) -> bool {
        is_literal(self.operands[position]) && self.operands[position].payload() < self.module.names.count()
    }

    fn are_parts(self) -> bool {
        if self.ty.is_vector() {
            let fits = |&part: &Type| part.is_numeric() && !part.is_matrix() && part.component() == self.ty.component();
            return self.types.iter().all(fits) && self.types.iter().map(|ty| ty.rows()).sum::<u32>() == self.ty.rows();
        }
        let types = &self.module.types;
        self.types.len() <= limits::CONSTRUCTOR_OPERANDS
            && types.part_count(self.ty) == Some(self.types.len() as u32)
            && self.types.iter().enumerate().all(|(index, &part)| types.part(self.ty, index) == Some(part))
    }

    fn is_swizzle_of(self, vector: Type) -> bool {
        let swizzle = Swizzle::from_operand(self.operands[1]);
        vector.is_vector()
            && self.ty.is_vector()
            && vector.component() == self.ty.component()
            && is_literal(self.operands[1])
            && (0..self.ty.rows()).all(|position| swizzle.get(position) < vector.rows())
    }

    /// The part of `whole` that literal `indices` lead to.
    fn part(self, whole: Type, indices: &[Value]) -> Check<Type> {
        let types = &self.module.types;
        let step = |ty, index: &Value| {
            let is_within = types.part_count(ty).is_none_or(|count| index.payload() < count as usize);
            types.part(ty, index.payload()).filter(|_| is_within && is_literal(*index))
        };
        indices.iter().try_fold(whole, step).ok_or("the composite has no such part")
    }

    /// The size of something that a bitcast takes.
    fn bytes(self, ty: Type) -> Option<u32> {
        match self.module.types.kind(ty) {
            TypeKind::Scalar(scalar) | TypeKind::Vector(scalar, _) if scalar != Scalar::Bool => {
                Some(scalar.bytes() * ty.rows())
            }
            TypeKind::Pointer(pointer) if pointer.space == Space::Physical => Some(8),
            _ => None,
        }
    }
}

fn transposed(matrix: Type) -> Type {
    matrix.scalar().map_or(matrix, |scalar| Type::matrix(scalar, matrix.rows(), matrix.columns()))
}

fn product(left: Type, right: Type) -> Option<Type> {
    let scalar = left.scalar().filter(|&scalar| right.scalar() == Some(scalar))?;
    if left.is_matrix() {
        (left.columns() == right.rows()).then(|| Type::matrix(scalar, right.columns(), left.rows()))
    } else {
        (right.is_matrix() && left.rows() == right.rows()).then(|| Type::vector(scalar, right.columns()))
    }
}
