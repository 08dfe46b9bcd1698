//! Checks the operations that take or give pointers.

use super::operations::{OPERANDS, RESULT, Use, is_in, is_integer, is_literal};
use super::types::Facts;
use super::{Check, require};
use crate::{Class, Layout, LayoutKind, Length, Op, Pointer, Scalar, Space, Type, TypeKind, ValueKind};

impl Use<'_> {
    /// Checks an `Access`, a `Load` or a `Store`, which are half of most code.
    #[inline(always)]
    pub(super) fn transfer(self) -> Check<Type> {
        let pointer =
            self.types.first().and_then(|&first| self.module.types.as_pointer(first)).ok_or("it takes a pointer")?;
        let has_alignment_at = |position: usize| match self.operands[position..] {
            [] => true,
            [alignment] if is_literal(alignment) => alignment.payload().is_power_of_two(),
            _ => self.are_absent_from(position),
        };
        match (self.op, &self.types[1..]) {
            (Op::Access, _) => self.access(pointer),
            (Op::Load, _) if has_alignment_at(1) => Ok(pointer.pointee),
            (Op::Store, &[value, ..]) if value == pointer.pointee && has_alignment_at(2) => {
                require(pointer.access.can_write(), "the memory is only read").map(|()| Type::VOID)
            }
            _ => Err(OPERANDS),
        }
    }

    pub(super) fn memory(self) -> Check<Type> {
        let types = &self.module.types;
        let pointer = match (self.op, self.operands) {
            (Op::Call, _) => return self.call(),
            (Op::Variable, _) => return self.variable(),
            (Op::MemoryBarrier, &[order]) if is_literal(order) => return Ok(Type::VOID),
            (Op::ControlBarrier, &[order, scope]) if is_literal(order) && is_literal(scope) => {
                return crate::Scope::from_u32(scope.payload() as u32).map(|_| Type::VOID).ok_or(OPERANDS);
            }
            _ => self.types.first().and_then(|&first| types.as_pointer(first)).ok_or("it takes a pointer")?,
        };
        let pointee = pointer.pointee;
        match (self.op, &self.types[1..]) {
            (Op::ArrayLength, []) => match types.kind(pointee) {
                TypeKind::Array(_, Length::Runtime) | TypeKind::BufferArray(..) | TypeKind::Bytes(_) => Ok(Type::U32),
                _ => Err("the array must be runtime-sized"),
            },
            (Op::View, [Type::U32, size @ ..]) if matches!(types.kind(pointee), TypeKind::Bytes(_)) => {
                let view = types.as_pointer(self.ty).filter(|view| view.space == pointer.space).ok_or(RESULT)?;
                let is_laid_out = view.layout != Layout::NONE || types.part(view.pointee, 0).is_none();
                require(is_laid_out || view.pointee.is_vector(), "a view needs a layout")?;
                require(size == [Type::U32] || self.are_absent_from(2), OPERANDS).map(|()| self.ty)
            }
            (Op::WorkgroupUniformLoad, []) if pointer.space == Space::Workgroup => Ok(self.without_atomic(pointee)),
            (Op::InterpolateAtCentroid, []) => interpolated(pointer),
            (Op::InterpolateAtSample, &[sample]) if is_integer(sample) => interpolated(pointer),
            (Op::InterpolateAtOffset, &[offset]) if offset == Type::vector(Scalar::F32, 2) => interpolated(pointer),
            (op, [_, values @ ..]) if (Op::AtomicLoad..=Op::AtomicXor).contains(&op) => self.atomic(pointee, values),
            _ => Err(OPERANDS),
        }
    }

    fn call(self) -> Check<Type> {
        let Some(ValueKind::Function(id)) = self.operands.first().map(|callee| callee.kind()) else {
            return Err("it takes a function");
        };
        let (callee, types) = (&self.module.functions[id], &self.module.types);
        // A view has a layout where the parameter has none, and the callee is specialized for it.
        let fits = |(parameter, &argument): (Type, &Type)| {
            let without_layout = types.as_pointer(argument).map(|view| Pointer { layout: Layout::NONE, ..view });
            parameter == argument || without_layout.is_some_and(|view| Some(view) == types.as_pointer(parameter))
        };
        let arguments = &self.types[1..];
        require(
            callee.parameters().count() == arguments.len() && callee.parameters().zip(arguments).all(fits),
            OPERANDS,
        )?;
        Ok(callee.result)
    }

    fn variable(self) -> Check<Type> {
        let pointer = self.module.types.as_pointer(self.ty).ok_or(RESULT)?;
        let is_value = !self.facts.facts(pointer.pointee).intersects(Facts::UNSIZED | Facts::MEMORY_ONLY);
        require(is_value && pointer == Pointer::plain(pointer.pointee, Space::Function), RESULT)?;
        require(self.types == [pointer.pointee] || self.are_absent_from(0), OPERANDS).map(|()| self.ty)
    }

    fn access(self, mut pointer: Pointer) -> Check<Type> {
        let (types, layouts) = (&self.module.types, &self.module.layouts);
        let result = types.as_pointer(self.ty).ok_or(RESULT)?;
        for (&index, &ty) in self.operands.iter().zip(self.types).skip(1) {
            require(is_integer(ty), "an index must be an integer")?;
            let kind = types.kind(pointer.pointee);
            let position = match kind {
                TypeKind::Struct(_) => self.module.integer(index).ok_or("a member is chosen by a constant")? as usize,
                _ => 0,
            };
            pointer.pointee = types.part(pointer.pointee, position).ok_or("the composite has no such part")?;
            pointer.layout = match *layouts.kind(pointer.layout) {
                _ if matches!(kind, TypeKind::BufferArray(..)) => pointer.layout,
                LayoutKind::Array { element, .. } => element,
                LayoutKind::Struct { ref members, .. } => members[position].layout,
                LayoutKind::Matrix { stride, row_major: true } if result.pointee.is_vector() => {
                    require(*layouts.kind(result.layout) == LayoutKind::Column { stride }, RESULT)?;
                    result.layout
                }
                _ => Layout::NONE,
            };
        }
        require(result == pointer, RESULT).map(|()| self.ty)
    }

    fn without_atomic(self, ty: Type) -> Type {
        match self.module.types.kind(ty) {
            TypeKind::Atomic(scalar) => Type::of(scalar),
            _ => ty,
        }
    }

    fn atomic(self, pointee: Type, values: &[Type]) -> Check<Type> {
        let scalar = self.without_atomic(pointee);
        let (count, class) = match self.op {
            Op::AtomicLoad => (0, Class::Number),
            Op::AtomicCompareExchange => (2, Class::Number),
            Op::AtomicSub | Op::AtomicAnd | Op::AtomicOr | Op::AtomicXor => (1, Class::Integer),
            _ => (1, Class::Number),
        };
        let fits = values.len() == count && values.iter().all(|&value| value == scalar);
        require(fits && scalar.is_scalar() && is_in(class, scalar) && is_literal(self.operands[1]), OPERANDS)?;
        Ok(scalar)
    }
}

fn interpolated(input: Pointer) -> Check<Type> {
    require(is_in(Class::Float, input.pointee) && !input.pointee.is_matrix(), OPERANDS).map(|()| input.pointee)
}
