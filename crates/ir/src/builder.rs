//! Appends instructions to a function, and computes their types.

use polyshade_base::{Name, Span};

use crate::{Code, Flags, ImageOperands, Module, Op, Pointer, Scalar, Space, Swizzle, Type, TypeKind, Value};

/// A function that is being built.
#[derive(Debug, Default)]
pub struct Draft {
    /// The instructions so far.
    pub code: Code,
    /// For each open region, `dead_from` of the arm around it.
    enclosing: Vec<Option<u32>>,
    /// Where the instructions after the current arm's terminator start.
    dead_from: Option<u32>,
}

/// Appends instructions to a [`Draft`]. It trusts its caller on types; the verifier does not.
///
/// Instructions after a terminator are accepted, so that a front end can check them, and dropped when the arm ends.
#[derive(Debug)]
pub struct Builder<'m> {
    /// The module that the function belongs to.
    pub module: &'m mut Module,
    /// The function. Swap in another draft to build a callee midway.
    pub draft: Draft,
    /// The place in the source that new instructions get.
    pub span: Span,
    /// The flags that new instructions get.
    pub flags: Flags,
}

impl<'m> Builder<'m> {
    /// A builder with an empty draft.
    pub fn new(module: &'m mut Module) -> Self {
        Self { module, draft: Draft::default(), span: Span::NONE, flags: Flags::empty() }
    }

    /// Ends the function with a terminator if it lacks one, and takes its code.
    pub fn finish(&mut self, result: Type) -> Code {
        debug_assert!(self.draft.enclosing.is_empty());
        self.emit(if result == Type::VOID { Op::Return } else { Op::Unreachable }, Type::VOID, &[]);
        self.end_arm();
        std::mem::take(&mut self.draft.code)
    }

    /// Appends any instruction.
    #[inline(always)]
    pub fn emit(&mut self, op: Op, ty: Type, operands: &[Value]) -> Value {
        let controls = op.opens_region() || op.divides_region() || op == Op::End || op.is_terminator();
        if controls {
            self.track_control(op);
        }
        Value::local(self.draft.code.push(op, self.flags, ty, operands, self.span))
    }

    fn track_control(&mut self, op: Op) {
        if op.is_terminator() {
            self.draft.dead_from.get_or_insert(self.draft.code.len() as u32 + 1);
        } else if op.opens_region() {
            self.draft.enclosing.push(self.draft.dead_from.take());
        } else {
            self.end_arm();
            if op == Op::End {
                self.draft.dead_from = self.draft.enclosing.pop().flatten();
            }
        }
    }

    fn end_arm(&mut self) {
        if let Some(dead_from) = self.draft.dead_from.take() {
            self.draft.code.truncate(dead_from as usize);
        }
    }

    /// Whether the current arm has a terminator, so that what follows will be dropped.
    #[inline]
    pub fn is_terminated(&self) -> bool {
        self.draft.dead_from.is_some()
    }

    /// How many regions are open.
    #[inline]
    pub fn depth(&self) -> usize {
        self.draft.enclosing.len()
    }

    /// Appends an instruction that has no result: a marker, an exit, a store. Its value names the region, if it
    /// opens one.
    #[inline(always)]
    pub fn statement(&mut self, op: Op, operands: &[Value]) -> Value {
        self.emit(op, Type::VOID, operands)
    }

    /// Appends an instruction whose [`Signature`](crate::Signature) gives its type.
    pub fn op(&mut self, op: Op, operands: &[Value]) -> Value {
        let first = operands.first().map_or(Type::VOID, |&first| self.type_of(first));
        self.emit(op, op.result_type(first), operands)
    }

    /// Adds `flags` to the instruction that defines `value`, if there is one.
    #[inline]
    pub fn flag(&mut self, value: Value, flags: Flags) -> Value {
        if let Some(index) = value.as_local() {
            self.draft.code[index].flags |= flags;
        }
        value
    }

    /// Names `value`, if it is a recent result that has no name.
    #[inline]
    pub fn name(&mut self, value: Value, name: Name) -> Value {
        if let Some(index) = value.as_local() {
            self.draft.code.set_name(index, name);
        }
        value
    }

    /// The type of `value`.
    #[inline]
    pub fn type_of(&self, value: Value) -> Type {
        self.module.type_of(&self.draft.code, value)
    }

    /// The type of `pointer`.
    #[inline]
    pub fn pointer_of(&self, pointer: Value) -> Pointer {
        self.module.types.as_pointer(self.type_of(pointer)).expect("the operand is a pointer")
    }

    /// The constant of the numeric type `ty` that is `number` throughout.
    pub fn integer(&mut self, ty: Type, number: i128) -> Value {
        self.module.constants.splat(ty, numeric_scalar(ty).lane_from_integer(number)).into()
    }

    /// The constant of the numeric type `ty` that is `number` throughout.
    pub fn float(&mut self, ty: Type, number: f64) -> Value {
        self.module.constants.splat(ty, numeric_scalar(ty).lane_from_float(number)).into()
    }

    /// A `u32` constant.
    #[inline]
    pub fn u32(&mut self, number: u32) -> Value {
        self.module.constants.numeric(Type::U32, &[number.into()]).into()
    }

    /// A `bool` constant.
    pub fn bool(&mut self, truth: bool) -> Value {
        self.module.constants.numeric(Type::BOOL, &[truth.into()]).into()
    }

    /// The zero value of `ty`.
    pub fn zero(&mut self, ty: Type) -> Value {
        self.module.constants.zero(ty).into()
    }

    /// Declares a local variable. The initializer may be `NONE`.
    pub fn variable(&mut self, ty: Type, initializer: Value) -> Value {
        let pointer = self.module.types.pointer(Pointer::plain(ty, Space::Function));
        self.emit(Op::Variable, pointer, initializer.present().as_slice())
    }

    /// The pointer to the part that `indices` lead to.
    pub fn access(&mut self, base: Value, indices: &[Value]) -> Value {
        let mut pointer = self.pointer_of(base);
        let mut operands = smallvec::SmallVec::<[Value; 8]>::from_slice(&[base]);
        for &index in indices {
            let position = self.module.integer(index).unwrap_or(0) as usize;
            pointer = self.module.part_pointer(pointer, position).expect("the pointee has that part");
            operands.push(index);
        }
        let ty = self.module.types.pointer(pointer);
        self.emit(Op::Access, ty, &operands)
    }

    /// The pointer to the part at a fixed `index`.
    pub fn access_at(&mut self, base: Value, index: u32) -> Value {
        let index = self.u32(index);
        self.access(base, &[index])
    }

    /// Loads from `pointer`.
    pub fn load(&mut self, pointer: Value) -> Value {
        self.emit(Op::Load, self.pointer_of(pointer).pointee, &[pointer])
    }

    /// Stores `value` through `pointer`.
    pub fn store(&mut self, pointer: Value, value: Value) {
        self.statement(Op::Store, &[pointer, value]);
    }

    /// The part of `composite` at a fixed `index`.
    pub fn extract(&mut self, composite: Value, index: u32) -> Value {
        if let Some(part) = composite.as_constant().and_then(|whole| self.module.constant_part(whole, index as usize)) {
            return part.into();
        }
        let ty = self.module.types.part(self.type_of(composite), index as usize).expect("the composite has that part");
        self.emit(Op::Extract, ty, &[composite, Value::literal(index)])
    }

    /// One to four `components` of `vector`.
    pub fn swizzle(&mut self, vector: Value, components: &[u32]) -> Value {
        if let [only] = *components {
            return self.extract(vector, only);
        }
        let ty = Type::vector(numeric_scalar(self.type_of(vector)), components.len() as u32);
        self.emit(Op::Swizzle, ty, &[vector, Swizzle::new(components.iter().copied()).to_operand()])
    }

    /// A scalar widened to `size` components. A vector, or a size of one, leaves it as it is.
    pub fn splat(&mut self, value: Value, size: u32) -> Value {
        let from = self.type_of(value);
        if size == 1 || !from.is_scalar() {
            return value;
        }
        let ty = Type::vector(numeric_scalar(from), size);
        match value.as_constant().map(|constant| self.module.constants.lanes(constant)) {
            Some(&[lane]) => self.module.constants.splat(ty, lane).into(),
            _ => self.emit(Op::Splat, ty, &[value]),
        }
    }

    /// `value` with its components converted to `scalar`.
    pub fn convert(&mut self, value: Value, scalar: Scalar) -> Value {
        let from = self.type_of(value);
        if from.scalar() == Some(scalar) { value } else { self.emit(Op::Convert, from.with_scalar(scalar), &[value]) }
    }

    /// The bits of `value` as `ty`.
    pub fn bitcast(&mut self, value: Value, ty: Type) -> Value {
        if self.type_of(value) == ty { value } else { self.emit(Op::Bitcast, ty, &[value]) }
    }

    /// One of two values.
    pub fn select(&mut self, condition: Value, if_true: Value, if_false: Value) -> Value {
        self.emit(Op::Select, self.type_of(if_true), &[condition, if_true, if_false])
    }

    /// Appends an operation that addresses a texture.
    pub fn image(&mut self, op: Op, ty: Type, operands: ImageOperands) -> Value {
        self.emit(op, ty, &operands.to_operands())
    }

    /// What `ty` is.
    #[inline]
    pub fn kind(&self, ty: Type) -> TypeKind {
        self.module.types.kind(ty)
    }
}

#[inline]
fn numeric_scalar(ty: Type) -> Scalar {
    ty.scalar().expect("the type is numeric")
}
