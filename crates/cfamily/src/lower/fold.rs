//! Building instructions that give a constant where their operands are constants.

use polyshade_ir::eval::{self, Status};
use polyshade_ir::{Builder, Op, Type, Value};

/// Folding forms of the [`Builder`]'s methods.
pub trait Fold {
    /// The result of a pure operation.
    fn folded(&mut self, op: Op, ty: Type, operands: &[Value]) -> Value;

    /// The part of `composite` at a fixed `index`.
    fn part(&mut self, composite: Value, index: u32) -> Value;
}

impl Fold for Builder<'_> {
    #[inline]
    fn folded(&mut self, op: Op, ty: Type, operands: &[Value]) -> Value {
        if operands.iter().all(|operand| operand.as_local().is_none())
            && let Some(constant) = evaluate(self, op, ty, operands)
        {
            return constant;
        }
        self.emit(op, ty, operands)
    }

    fn part(&mut self, composite: Value, index: u32) -> Value {
        if let Some((instruction, parts)) = self.draft.code.definition(composite)
            && instruction.op == Op::Construct
            && self.module.types.part_count(instruction.ty) == Some(parts.len() as u32)
        {
            return parts[index as usize];
        }
        self.extract(composite, index)
    }
}

/// What the languages leave undefined is left to the driver, unless the value could not exist at run time.
fn evaluate(builder: &mut Builder, op: Op, ty: Type, operands: &[Value]) -> Option<Value> {
    let (constant, status) = eval::fold(builder.module, op, ty, operands)?;
    let is_abstract = |value| builder.type_of(value).scalar().is_some_and(|scalar| scalar.is_abstract());
    let is_defined = matches!(status, Status::Ok | Status::Overflow)
        || matches!(op, Op::Bitcast | Op::ShiftLeftMasked | Op::ShiftRightMasked)
        || op == Op::Div && ty.scalar().is_some_and(|scalar| scalar.is_float());
    (is_defined || is_abstract(operands[0])).then(|| constant.into())
}
