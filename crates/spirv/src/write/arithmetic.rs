//! Writes the operations that compute on numbers.

use polyshade_ir::{Op, Scalar, Type, Value};
use spirv::{Capability, GlslStd450Op as Glsl, Op as Spv};

use super::{Id, Writer};
use crate::spelling::{Spelling, spelling_of};

impl Writer<'_> {
    /// Writes an operation on values alone, which deferred code can hold too.
    #[inline]
    pub(super) fn compute(&mut self, op: Op, ty: Type, operands: &[Value]) -> Id {
        match op {
            Op::Copy => self.id(operands[0]),
            Op::Construct => self.construct(ty, operands),
            Op::Splat => {
                let scalar = self.id(operands[0]);
                self.splat(ty, scalar)
            }
            Op::Extract => self.extract(ty, operands),
            Op::Index => self.index(ty, operands[0], operands[1]),
            Op::Insert => self.insert(ty, operands),
            Op::Swizzle => self.swizzle(ty, operands),
            Op::Select => {
                let [condition, if_true, if_false] = [0, 1, 2].map(|position| self.id(operands[position]));
                self.select(ty, (self.type_of(operands[0]), condition), if_true, if_false)
            }
            Op::Convert | Op::Bitcast => {
                let (from, value) = (self.type_of(operands[0]), self.id(operands[0]));
                if op == Op::Convert { self.convert(from, ty, value) } else { self.bitcast(from, ty, value) }
            }
            Op::Scale | Op::MatrixProduct => self.product(ty, operands[0], operands[1]),
            Op::CountOnes | Op::HighestBit | Op::LowestBit | Op::ReverseBits | Op::ExtractBits | Op::InsertBits
                if ty.scalar().is_some_and(|scalar| scalar.bits() != 32) =>
            {
                self.unlowered(op)
            }
            Op::DdxCoarse | Op::DdyCoarse | Op::FwidthCoarse | Op::DdxFine | Op::DdyFine | Op::FwidthFine => {
                self.require(Capability::DerivativeControl);
                self.derivative(op, ty, operands[0])
            }
            Op::Ddx | Op::Ddy | Op::Fwidth => self.derivative(op, ty, operands[0]),
            _ => self.spelled(op, ty, operands),
        }
    }

    /// Writes an operation by its row in the table of spellings.
    #[inline]
    pub(super) fn spelled(&mut self, op: Op, ty: Type, operands: &[Value]) -> Id {
        let scalar = self.type_of(operands[0]).scalar().unwrap_or(Scalar::F32);
        match (spelling_of(op, scalar), operands) {
            (Spelling::Core(opcode), &[left, right]) => {
                let (operands, ty) = ([self.id(left), self.id(right)], self.type_id(ty));
                self.emit_as(opcode.into(), ty, &operands)
            }
            (Spelling::None, _) => self.expand(op, ty, operands),
            (spelling, _) => {
                let operands = self.ids(operands);
                self.emit_spelling(spelling, ty, &operands)
            }
        }
    }

    fn emit_spelling(&mut self, spelling: Spelling, ty: Type, operands: &[Id]) -> Id {
        let ty = self.type_id(ty);
        match spelling {
            Spelling::Core(opcode) => self.emit_as(opcode.into(), ty, operands),
            Spelling::Extended(number) => self.emit_extended(number.into(), ty, operands),
            Spelling::None => unreachable!("the operation has a spelling"),
        }
    }

    fn emit_extended(&mut self, number: u32, ty: Id, operands: &[Id]) -> Id {
        let (set, id) = (self.import("GLSL.std.450"), self.fresh_id());
        self.body.put_parts(Spv::ExtInst as u32, [ty, id, set, number], operands);
        id
    }

    /// Writes an operation that takes several instructions.
    #[inline(never)]
    fn expand(&mut self, op: Op, ty: Type, operands: &[Value]) -> Id {
        let (first_type, ids) = (self.type_of(operands[0]), self.ids(operands));
        let is_signed = first_type.scalar().is_some_and(Scalar::is_signed);
        match (op, &*ids) {
            (Op::Rem, &[left, right]) => self.signed_remainder(ty, left, right),
            (Op::Modulo, &[left, right]) => self.signed_modulo(ty, left, right),
            (Op::Abs, &[unsigned]) => unsigned,
            (Op::MulHigh, _) => {
                let pair = self.pair_type(ty, ty);
                let op = if is_signed { Spv::SMulExtended } else { Spv::UMulExtended };
                let both = self.emit_as(op as u32, pair, &ids);
                self.emit(Spv::CompositeExtract, ty, &[both, 1])
            }
            (Op::ModfFraction | Op::FrexpFraction | Op::FrexpExponent, _) => {
                let (number, second) = match op {
                    Op::ModfFraction => (Glsl::ModfStruct, ty),
                    _ => (Glsl::FrexpStruct, ty.with_scalar(Scalar::I32)),
                };
                let pair = self.pair_type(first_type, second);
                let both = self.emit_extended(number as u32, pair, &ids);
                self.emit(Spv::CompositeExtract, ty, &[both, u32::from(op == Op::FrexpExponent)])
            }
            _ => self.unlowered(op),
        }
    }

    fn pair_type(&mut self, first: Type, second: Type) -> Id {
        let members = [self.type_id(first), self.type_id(second)];
        self.pooled_type(Spv::TypeStruct as u32, &members)
    }

    /// Vulkan leaves `OpSRem` and `OpSMod` undefined for negative operands.
    fn signed_remainder(&mut self, ty: Type, dividend: Id, divisor: Id) -> Id {
        let quotient = self.emit(Spv::SDiv, ty, &[dividend, divisor]);
        let whole = self.emit(Spv::IMul, ty, &[quotient, divisor]);
        self.emit(Spv::ISub, ty, &[dividend, whole])
    }

    fn signed_modulo(&mut self, ty: Type, dividend: Id, divisor: Id) -> Id {
        let (truth, zero) = (ty.with_scalar(Scalar::Bool), self.splat_id(ty, 0));
        let remainder = self.signed_remainder(ty, dividend, divisor);
        let signs = self.emit(Spv::BitwiseXor, ty, &[remainder, divisor]);
        let signs_differ = self.emit(Spv::SLessThan, truth, &[signs, zero]);
        let is_inexact = self.emit(Spv::INotEqual, truth, &[remainder, zero]);
        let wraps = self.emit(Spv::LogicalAnd, truth, &[signs_differ, is_inexact]);
        let wrapped = self.emit(Spv::IAdd, ty, &[remainder, divisor]);
        self.emit(Spv::Select, ty, &[wraps, wrapped, remainder])
    }

    fn product(&mut self, ty: Type, left: Value, right: Value) -> Id {
        let (left_type, right_type) = (self.type_of(left), self.type_of(right));
        let op = match (left_type.is_matrix(), right_type.is_matrix(), right_type.is_scalar()) {
            (true, true, _) => Spv::MatrixTimesMatrix,
            (true, _, true) => Spv::MatrixTimesScalar,
            (true, _, false) => Spv::MatrixTimesVector,
            (false, true, _) => Spv::VectorTimesMatrix,
            (false, false, _) if left_type.is_scalar() => Spv::FMul,
            (false, false, _) => Spv::VectorTimesScalar,
        };
        let operands = [self.id(left), self.id(right)];
        self.emit(op, ty, &operands)
    }

    /// SPIR-V takes derivatives of 32-bit floats only.
    fn derivative(&mut self, op: Op, ty: Type, value: Value) -> Id {
        let (single, value) = (ty.with_scalar(Scalar::F32), self.id(value));
        let value = self.convert(ty, single, value);
        let derivative = self.emit_spelling(spelling_of(op, Scalar::F32), single, &[value]);
        self.convert(single, ty, derivative)
    }

    /// `value`, of the numeric type `from`, as the nearest value of `to`, which has the same shape.
    pub(super) fn convert(&mut self, from: Type, to: Type, value: Id) -> Id {
        let (Some(source), Some(target)) = (from.scalar(), to.scalar()) else { return self.unlowered(Op::Convert) };
        if from == to {
            return value;
        }
        if from.is_matrix() {
            let mut columns = [0; 4];
            for index in 0..from.columns() {
                let column = self.emit(Spv::CompositeExtract, from.column(), &[value, index]);
                columns[index as usize] = self.convert(from.column(), to.column(), column);
            }
            return self.emit(Spv::CompositeConstruct, to, &columns[..from.columns() as usize]);
        }
        let op = match (source, target) {
            (Scalar::Bool, _) => {
                let (one, zero) = (self.splat_id(to, target.lane_from_integer(1)), self.splat_id(to, 0));
                return self.emit(Spv::Select, to, &[value, one, zero]);
            }
            (_, Scalar::Bool) => {
                let zero = self.splat_id(from, 0);
                return self.emit_spelling(spelling_of(Op::NotEqual, source), to, &[value, zero]);
            }
            _ if source.is_float() && target.is_float() => Spv::FConvert,
            _ if source.is_float() && target.is_signed() => Spv::ConvertFToS,
            _ if source.is_float() => Spv::ConvertFToU,
            _ if target.is_float() && source.is_signed() => Spv::ConvertSToF,
            _ if target.is_float() => Spv::ConvertUToF,
            _ if source.bits() == target.bits() => return self.bitcast(from, to, value),
            _ if source.is_signed() || source.bits() > target.bits() => Spv::SConvert,
            _ => return self.zero_extend(source, to, value),
        };
        self.emit(op, to, &[value])
    }

    fn zero_extend(&mut self, source: Scalar, to: Type, value: Id) -> Id {
        if self.constants.deferring && self.version < 4 {
            // `OpUConvert` cannot be specialized before SPIR-V 1.4.
            let (extended, mask) =
                (self.emit(Spv::SConvert, to, &[value]), self.splat_id(to, (1 << source.bits()) - 1));
            return self.emit(Spv::BitwiseAnd, to, &[extended, mask]);
        }
        let unsigned = to.with_scalar(to.scalar().map_or(source, Scalar::unsigned));
        let extended = self.emit(Spv::UConvert, unsigned, &[value]);
        self.bitcast(unsigned, to, extended)
    }

    fn bitcast(&mut self, from: Type, to: Type, value: Id) -> Id {
        let is_integer = |ty: Type| ty.scalar().is_some_and(Scalar::is_integer);
        if from == to {
            return value;
        }
        if self.constants.deferring && is_integer(from) && is_integer(to) && from.rows() == to.rows() {
            // `OpBitcast` cannot be specialized, but a sum may change sign.
            let zero = self.splat_id(to, 0);
            return self.emit(Spv::IAdd, to, &[value, zero]);
        }
        let op = match (from.is_numeric(), to.is_numeric()) {
            (false, true) if to.is_scalar() => Spv::ConvertPtrToU,
            (true, false) if from.is_scalar() => Spv::ConvertUToPtr,
            _ => Spv::Bitcast,
        };
        self.emit(op, to, &[value])
    }
}
