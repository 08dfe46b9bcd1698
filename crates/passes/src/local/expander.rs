//! A builder that expands what the target lacks, so that one expansion can be written in terms of another.

use std::ops::{Deref, DerefMut};

use polyshade_base::HashMap;
use polyshade_ir::{Builder, Flags, Function, FunctionId, Op, Scalar, Signature, Type, Value};
use smallvec::SmallVec;

use super::{Expansions, arithmetic, bits, casts, floats, images, matrices, packing, subgroups};
use crate::workgroup;

/// An operation, with the types of its result and operands.
type HelperKey = (Op, Flags, Type, SmallVec<[Type; 4]>);

/// What the expansions of one module share.
#[derive(Default)]
pub(super) struct Helpers {
    known: HashMap<HelperKey, FunctionId>,
    pub finished: Vec<FunctionId>,
    /// The loop and the counter that are waiting for the loop's last phi.
    pub lap_counter: (Value, Value),
}

pub(super) struct Expander<'a, 'm> {
    pub builder: &'a mut Builder<'m>,
    pub expansions: &'a Expansions,
    pub helpers: &'a mut Helpers,
}

/// An operand of a formula: a value, or a number that takes the type of the first operand.
pub(super) trait Operand: Copy {
    fn value(self, builder: &mut Builder, ty: Type) -> Value;
}

impl Operand for Value {
    fn value(self, _: &mut Builder, _: Type) -> Value {
        self
    }
}

impl Operand for i128 {
    fn value(self, builder: &mut Builder, ty: Type) -> Value {
        builder.integer(ty, self)
    }
}

impl Operand for f64 {
    fn value(self, builder: &mut Builder, ty: Type) -> Value {
        builder.float(ty, self)
    }
}

macro_rules! formulas {
    ($($name:ident $op:ident,)*) => {
        $(pub fn $name(&mut self, left: Value, right: impl Operand) -> Value {
            self.binary(Op::$op, left, right)
        })*
    };
}

impl Expander<'_, '_> {
    formulas! {
        add Add, sub Sub, mul Mul, div Div, and And, or Or, xor Xor, min Min, max Max,
        equal Equal, not_equal NotEqual, less Less,
    }

    pub fn binary(&mut self, op: Op, left: Value, right: impl Operand) -> Value {
        let ty = self.type_of(left);
        let right = right.value(self, ty);
        self.op(op, &[left, right])
    }

    pub fn unary(&mut self, op: Op, value: Value) -> Value {
        self.op(op, &[value])
    }

    /// A shift by a count, which is `u32` if it is given as a number.
    pub fn shift(&mut self, op: Op, value: Value, count: impl Operand) -> Value {
        let ty = self.type_of(value).with_scalar(Scalar::U32);
        let count = count.value(self, ty);
        if self.holds_throughout(count, |count| count == 0) { value } else { self.op(op, &[value, count]) }
    }

    pub fn clamp(&mut self, value: Value, low: impl Operand, high: impl Operand) -> Value {
        let ty = self.type_of(value);
        let (low, high) = (low.value(self, ty), high.value(self, ty));
        self.op(Op::Clamp, &[value, low, high])
    }

    /// `if_true` where `condition` holds, or else `if_false`.
    pub fn choose(&mut self, condition: Value, if_true: impl Operand, if_false: Value) -> Value {
        let ty = self.type_of(if_false);
        let if_true = if_true.value(self, ty);
        self.select(condition, if_true, if_false)
    }

    /// The integer `value` converted to `scalar`: at once if it is a constant, or was converted from that type.
    pub fn cast(&mut self, value: Value, scalar: Scalar) -> Value {
        let (from, ty) = (self.scalar_of(value), self.type_of(value).with_scalar(scalar));
        let lanes = value.as_constant().map_or(&[][..], |constant| self.module.constants.lanes(constant));
        if !lanes.is_empty() {
            let lanes: SmallVec<[u64; 4]> =
                lanes.iter().map(|&lane| scalar.lane_from_integer(from.integer(lane))).collect();
            return self.module.constants.numeric(ty, &lanes).into();
        }
        match self.draft.code.definition(value) {
            Some((conversion, &[before]))
                if conversion.op == Op::Convert
                    && from.bytes() == scalar.bytes()
                    && self.type_of(before) == ty
                    && self.draft.code.name(value.payload()).is_none() =>
            {
                before
            }
            _ => self.convert(value, scalar),
        }
    }

    /// The vector constant with these integers.
    pub fn vector(&mut self, scalar: Scalar, numbers: &[i128]) -> Value {
        let lanes: SmallVec<[u64; 4]> = numbers.iter().map(|&number| scalar.lane_from_integer(number)).collect();
        self.module.constants.numeric(Type::vector(scalar, lanes.len() as u32), &lanes).into()
    }

    /// The vector or matrix of type `ty` whose parts `part` gives.
    pub fn by_parts(&mut self, ty: Type, mut part: impl FnMut(&mut Self, u32) -> Value) -> Value {
        let count = self.module.types.part_count(ty).unwrap_or(1);
        let parts: SmallVec<[Value; 4]> = (0..count).map(|index| part(self, index)).collect();
        if ty.is_scalar() { parts[0] } else { self.emit(Op::Construct, ty, &parts) }
    }

    /// The components of `vector`, combined by `op`.
    pub fn reduce(&mut self, op: Op, vector: Value) -> Value {
        let first = self.extract(vector, 0);
        (1..self.type_of(vector).rows()).fold(first, |total, index| {
            let component = self.extract(vector, index);
            self.op(op, &[total, component])
        })
    }

    pub fn scalar_of(&self, value: Value) -> Scalar {
        self.type_of(value).scalar().expect("the operand is numeric")
    }

    /// The lanes of `value`; none unless it is a constant, or a copy of one.
    pub fn lanes(&self, value: Value) -> &[u64] {
        let constant = super::uncopied(&self.draft.code, value).as_constant();
        constant.map_or(&[], |constant| self.module.constants.lanes(constant))
    }

    /// Whether `value` is an integer constant whose every component passes `test`.
    pub fn holds_throughout(&self, value: Value, test: impl Fn(i128) -> bool) -> bool {
        let lanes = self.lanes(value);
        !lanes.is_empty() && lanes.iter().all(|&lane| test(self.scalar_of(value).integer(lane)))
    }

    /// [`Builder::op`], expanded if the target lacks it.
    pub fn op(&mut self, op: Op, operands: &[Value]) -> Value {
        let first = self.type_of(operands[0]);
        let ty = match op.signature() {
            Signature::Test(..) => first.with_scalar(Scalar::Bool),
            Signature::Reduce(..) => first.component(),
            Signature::Fixed(_, result) => result,
            _ => first,
        };
        self.typed(op, ty, operands)
    }

    /// [`Builder::emit`], expanded if the target lacks it.
    pub fn typed(&mut self, op: Op, ty: Type, operands: &[Value]) -> Value {
        if !self.expansions.when(op).holds(ty, || self.type_of(operands[0])) {
            return self.emit(op, ty, operands);
        }
        if let Some(value) = arithmetic::skip_guard(self, op, operands) {
            return value;
        }
        if self.expansions.uses_helpers && is_long(op) {
            return self.call_helper(op, ty, operands);
        }
        self.expand(op, ty, operands)
    }

    fn expand(&mut self, op: Op, ty: Type, operands: &[Value]) -> Value {
        if op == Op::WorkgroupUniformLoad {
            return workgroup::uniform_load(self, ty, operands[0]);
        }
        let families = [matrices::expand, arithmetic::expand, bits::expand, floats::expand, packing::expand];
        let mut families = families.into_iter().chain([images::expand, subgroups::expand, casts::expand]);
        families.find_map(|expand| expand(self, op, ty, operands)).unwrap_or_else(|| self.emit(op, ty, operands))
    }

    fn call_helper(&mut self, op: Op, ty: Type, operands: &[Value]) -> Value {
        let key = (op, self.flags, ty, operands.iter().map(|&operand| self.type_of(operand)).collect());
        let helper = self.helpers.known.get(&key).copied().unwrap_or_else(|| {
            let helper = self.build_helper(op, ty, &key.3);
            self.helpers.known.insert(key, helper);
            helper
        });
        let call: SmallVec<[Value; 5]> = [helper.into()].into_iter().chain(operands.iter().copied()).collect();
        self.emit(Op::Call, ty, &call)
    }

    fn build_helper(&mut self, op: Op, ty: Type, parameters: &[Type]) -> FunctionId {
        let caller = std::mem::take(&mut self.draft);
        let declare = |(&ty, name)| {
            let (parameter, name) = (self.emit(Op::Parameter, ty, &[]), self.module.names.intern(name));
            self.name(parameter, name)
        };
        let parameters: SmallVec<[Value; 4]> = parameters.iter().zip(["a", "b", "c", "d"]).map(declare).collect();
        let result = self.expand(op, ty, &parameters);
        self.statement(Op::Return, &[result]);
        let code = self.finish(ty);
        self.draft = caller;
        let scalar = ty.scalar().map_or("", Scalar::name);
        let name = match (ty.columns(), ty.rows()) {
            (1, 1) => format!("{}_{scalar}", op.name()),
            (1, rows) => format!("{}_{scalar}x{rows}", op.name()),
            (columns, rows) => format!("{}_{scalar}x{columns}x{rows}", op.name()),
        };
        let function = Function { code, ..Function::new(self.module.names.intern(&name), ty, self.span) };
        let helper = self.module.functions.push(function);
        self.helpers.finished.push(helper);
        helper
    }
}

/// Whether the expansion of `op` would bury the user's own expression.
fn is_long(op: Op) -> bool {
    use Op::*;
    matches!(op, DivTotal | RemTotal | Rem | Modulo | MulHigh | Inverse | SmoothStepTotal | Refract | Ldexp)
        || matches!(op, FrexpFraction | FrexpExponent | Asinh | Acosh | Atanh | Dot | OuterProduct)
        || matches!(op, MinNumber | MaxNumber | ClampNumber | Bitcast | QuantizeToF16)
        || (CountOnes..=InsertBitsClamped).contains(&op)
        || (PackSnorm4x8..=DotU4x8).contains(&op)
}

impl<'m> Deref for Expander<'_, 'm> {
    type Target = Builder<'m>;

    fn deref(&self) -> &Builder<'m> {
        self.builder
    }
}

impl DerefMut for Expander<'_, '_> {
    fn deref_mut(&mut self) -> &mut Self::Target {
        self.builder
    }
}
