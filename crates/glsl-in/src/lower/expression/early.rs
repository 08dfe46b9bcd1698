//! Applies operations, which give constants or specialization constants where their operands are such.

use polyshade_base::HashMap;
use polyshade_cfamily::ast::ExprId;
use polyshade_cfamily::lower::Fold;
use polyshade_cfamily::{Outcome, bail};
use polyshade_ir::{Flags, Op, Scalar, Type, Value, eval};
use smallvec::SmallVec;

use crate::lower::Lowerer;
use crate::lower::operand::{Marks, Operand};

#[derive(Default)]
pub struct Early {
    /// Each deferred operation so far. Equal expressions get one value, so arrays of such a size get one type.
    known: HashMap<(Op, Type, SmallVec<[Value; 4]>), Value>,
    /// What each deferred value is while the specialization constants have their defaults.
    defaults: Vec<Value>,
    /// The types of the conditionals whose first arm needs a conversion.
    pub(super) conditionals: HashMap<ExprId, Type>,
}

impl Early {
    /// Records the default of the deferred value that was made last.
    pub fn add_default(&mut self, default: Value) {
        self.defaults.push(default);
    }
}

impl Lowerer<'_> {
    /// The result of a pure operation.
    #[inline]
    pub(in crate::lower) fn apply(&mut self, op: Op, ty: Type, operands: &[Value]) -> Value {
        if operands.iter().any(|operand| operand.as_local().is_some()) {
            return self.builder.emit(op, ty, operands);
        }
        self.apply_early(op, ty, operands)
    }

    fn apply_early(&mut self, op: Op, ty: Type, operands: &[Value]) -> Value {
        if !operands.iter().any(|operand| operand.is_deferred()) || !self.can_specialize(op, ty, operands) {
            return self.builder.folded(op, ty, operands);
        }
        if let Some(&known) = self.early.known.get(&(op, ty, operands.into())) {
            return known;
        }
        let default_of =
            |&operand: &Value| if operand.is_deferred() { self.early.defaults[operand.payload()] } else { operand };
        let defaults: SmallVec<[Value; 4]> = operands.iter().map(default_of).collect();
        let default = eval::fold(self.builder.module, op, ty, &defaults);
        self.early.add_default(default.map_or(Value::NONE, |(constant, _)| constant.into()));
        let value = self.builder.module.defer(op, Flags::empty(), ty, operands, self.builder.span);
        self.early.known.insert((op, ty, operands.into()), value);
        value
    }

    /// Whether SPIR-V can apply `op` to specialization constants, which it mostly cannot for floats.
    fn can_specialize(&self, op: Op, ty: Type, operands: &[Value]) -> bool {
        use Op::*;
        let is_float = |ty: Type| ty.scalar().is_none_or(Scalar::is_float);
        let first = self.builder.type_of(operands[0]);
        match op {
            Construct => !ty.is_vector() || operands.len() == ty.lanes(),
            Splat | Extract | Swizzle => true,
            Select => ty.is_scalar() || self.builder.type_of(operands[0]).is_vector(),
            Convert => !ty.is_matrix() && is_float(first) == is_float(ty),
            Neg | Add | Sub | Mul | Div | Rem | Modulo | Not | And | Or | Xor | ShiftLeft | ShiftRight => {
                !is_float(first)
            }
            Equal | NotEqual | Less | LessEqual | Greater | GreaterEqual => !is_float(first),
            _ => false,
        }
    }

    /// [`apply`](Self::apply) as an operand, whose precision follows from the `marks` of its sources.
    #[inline]
    pub(in crate::lower) fn compute(&mut self, op: Op, ty: Type, operands: &[Value], marks: Marks) -> Operand {
        let value = self.apply(op, ty, operands);
        if ty.scalar() == Some(Scalar::Bool) {
            return Operand::value(value, ty).marked(marks - Marks::PRECISION);
        }
        if marks.is_relaxed() && ty.scalar().is_some_and(|scalar| scalar.bits() == 32) {
            self.builder.flag(value, Flags::RELAXED);
        }
        Operand::value(value, ty).marked(marks)
    }

    /// The number that an integer `value` is while the specialization constants have their defaults.
    pub(in crate::lower) fn default_of(&self, value: Value) -> Option<i128> {
        self.builder.module.integer(if value.is_deferred() { self.early.defaults[value.payload()] } else { value })
    }

    /// The value of `expr`, which is `what` and so must be an integer constant or specialization constant.
    pub(in crate::lower) fn early_integer(&mut self, expr: ExprId, what: &str) -> Outcome<Value> {
        let operand = self.value(expr)?;
        if !operand.is_early() || !operand.ty.is_scalar() || !operand.ty.scalar().is_some_and(Scalar::is_integer) {
            bail!(self.span(expr), "{what} must be a constant integer");
        }
        Ok(operand.get())
    }

    /// The value of `expr`, which is `what` and so must be a fixed number that is not negative.
    pub(in crate::lower) fn natural(&mut self, expr: ExprId, what: &str) -> Outcome<u32> {
        let value = self.early_integer(expr, what)?;
        match self.builder.module.integer(value).map(u32::try_from) {
            Some(Ok(number)) => Ok(number),
            Some(Err(_)) => bail!(self.span(expr), "{what} must not be negative"),
            None => bail!(self.span(expr), "{what} cannot be a specialization constant"),
        }
    }

    /// The part of `whole` at a fixed `index`.
    pub(in crate::lower) fn part(&mut self, whole: Value, index: u32) -> Value {
        if !whole.is_deferred() {
            return self.builder.part(whole, index);
        }
        let deferred = &self.builder.module.deferred;
        let instruction = deferred[whole.payload()];
        if instruction.op == Op::Construct {
            return deferred.operands_at(whole.payload())[index as usize];
        }
        let ty = self.builder.module.types.part(instruction.ty, index as usize).expect("the value has that part");
        self.apply(Op::Extract, ty, &[whole, Value::literal(index)])
    }

    /// A scalar `operand` widened to the shape of `shape`; anything else as it is.
    #[inline]
    pub(in crate::lower) fn widen(&mut self, operand: Operand, shape: Type) -> Operand {
        let Some(scalar) = operand.ty.scalar().filter(|_| operand.ty.is_scalar() && !shape.is_scalar()) else {
            return operand;
        };
        let (ty, column) = (shape.with_scalar(scalar), shape.with_scalar(scalar).column());
        let mut value = match operand.get().as_constant() {
            Some(_) => self.builder.splat(operand.get(), ty.rows()),
            None => self.apply(Op::Splat, column, &[operand.get()]),
        };
        if ty.is_matrix() {
            value = self.apply(Op::Construct, ty, &[value; 4][..ty.columns() as usize]);
        }
        Operand::value(value, ty).marked(operand.marks)
    }
}
