//! `GL_KHR_cooperative_matrix`. The IR has no such type, so all of it is raw SPIR-V.

use polyshade_base::Span;
use polyshade_cfamily::ast::{BinaryOp, ExprId, List};
use polyshade_cfamily::{Outcome, bail};
use polyshade_ir::spirv::Op as Spv;
use polyshade_ir::{Op, Pointer, Raw, RawOperand, Requirements, Scalar, Scope, Space, Type, TypeKind, Value};

use super::Lowerer;
use super::expression::{Argument, Call};
use super::operand::{Form, Marks, Operand};

#[derive(Clone, Copy)]
pub struct Cooperative {
    pub component: Type,
    scalar: Scalar,
    /// The scope, the rows, the columns and the use, as `u32`.
    parameters: [Value; 4],
}

impl Lowerer<'_> {
    pub(super) fn cooperative(&self, ty: Type) -> Option<Cooperative> {
        self.intrinsics.cooperative.iter().find(|known| known.0 == ty).map(|known| known.1)
    }

    pub(super) fn cooperative_type(&mut self, list: List<ExprId>, span: Span) -> Outcome<Type> {
        let &[component, scope, rows, columns, usage] = &self.ast[list] else {
            bail!(span, "expected `coopmat<type, scope, rows, columns, use>`");
        };
        let (component, mut parameters) = (self.ty(component)?, [Value::NONE; 4]);
        let Some(scalar) = component.scalar().filter(|&scalar| component.is_scalar() && scalar != Scalar::Bool) else {
            bail!(span, "a cooperative matrix holds numbers");
        };
        for (slot, expr) in parameters.iter_mut().zip([scope, rows, columns, usage]) {
            let value = self.early_integer(expr, "a cooperative matrix's parameter")?;
            *slot = self.cast(Operand::value(value, self.builder.type_of(value)), Scalar::U32).get();
        }
        let [scope, rows, columns, usage] = parameters.map(|value| self.builder.module.integer(value));
        let is_scope = scope.is_none_or(|scope| scope == Scope::Subgroup as i128 || scope == Scope::Workgroup as i128);
        if !is_scope || rows == Some(0) || columns == Some(0) || usage > Some(2) {
            bail!(span, "this is no valid scope, size or use for a cooperative matrix");
        }
        Ok(self.cooperative_of(scalar, parameters))
    }

    fn cooperative_of(&mut self, scalar: Scalar, parameters: [Value; 4]) -> Type {
        self.use_vulkan_memory_model();
        let component = Type::of(scalar);
        let operands = [RawOperand::Type(component)].into_iter().chain(parameters.map(RawOperand::Value)).collect();
        let requirements = Requirements::of(polyshade_ir::Capability::CooperativeMatrixKHR);
        let ty = self.raw_type(Raw {
            opcode: Spv::TypeCooperativeMatrixKHR as u32,
            instruction_set: None,
            operands,
            requirements,
        });
        if self.cooperative(ty).is_none() {
            self.intrinsics.cooperative.push((ty, Cooperative { component, scalar, parameters }));
        }
        ty
    }

    /// The matrix of the type `ty` that is `source` throughout, or that is `source` with other components.
    pub(super) fn construct_cooperative(&mut self, ty: Type, source: Operand) -> Option<Value> {
        let to = self.cooperative(ty)?;
        if source.ty.is_scalar() {
            let component = self.cast(source, to.scalar).get();
            return Some(self.raw(Spv::CompositeConstruct, ty, &[component]));
        }
        let from = self.cooperative(source.ty).filter(|from| from.parameters == to.parameters)?.scalar;
        let opcode = match (from.is_float(), to.scalar.is_float()) {
            _ if from == to.scalar => return Some(source.get()),
            (true, true) => Spv::FConvert,
            (true, false) if to.scalar.is_signed() => Spv::ConvertFToS,
            (true, false) => Spv::ConvertFToU,
            (false, true) if from.is_signed() => Spv::ConvertSToF,
            (false, true) => Spv::ConvertUToF,
            _ if from.bits() == to.scalar.bits() => Spv::Bitcast,
            _ if from.is_signed() => Spv::SConvert,
            _ if to.scalar.is_unsigned() => Spv::UConvert,
            // `UConvert` gives only unsigned results.
            _ => {
                let unsigned = [Scalar::U8, Scalar::U16, Scalar::U32, Scalar::U64]
                    .into_iter()
                    .find(|it| it.bits() == to.scalar.bits())?;
                let between = self.cooperative_of(unsigned, to.parameters);
                let resized = self.raw(Spv::UConvert, between, &[source.get()]);
                return Some(self.raw(Spv::Bitcast, ty, &[resized]));
            }
        };
        Some(self.raw(opcode, ty, &[source.get()]))
    }

    pub(super) fn negate_cooperative(&mut self, operand: Operand) -> Option<Operand> {
        let opcode = if self.cooperative(operand.ty)?.scalar.is_float() { Spv::FNegate } else { Spv::SNegate };
        Some(Operand::value(self.raw(opcode, operand.ty, &[operand.get()]), operand.ty))
    }

    pub(super) fn cooperative_binary(&mut self, operator: BinaryOp, left: Operand, right: Operand) -> Option<Operand> {
        let (matrix, mut other) =
            if operator == BinaryOp::Multiply && left.ty.is_scalar() { (right, left) } else { (left, right) };
        let Cooperative { scalar, component, .. } = self.cooperative(matrix.ty)?;
        let pick = |float, integer| if scalar.is_float() { float } else { integer };
        let opcode = match operator {
            BinaryOp::Multiply if self.rank(other.ty, component).is_some() => {
                other = self.cast(other, scalar);
                Spv::MatrixTimesScalar
            }
            _ if matrix.ty != other.ty => return None,
            BinaryOp::Add => pick(Spv::FAdd, Spv::IAdd),
            BinaryOp::Subtract => pick(Spv::FSub, Spv::ISub),
            BinaryOp::Multiply => pick(Spv::FMul, Spv::IMul),
            BinaryOp::Divide => pick(Spv::FDiv, if scalar.is_signed() { Spv::SDiv } else { Spv::UDiv }),
            _ => return None,
        };
        Some(Operand::value(self.raw(opcode, matrix.ty, &[matrix.get(), other.get()]), matrix.ty))
    }

    pub(super) fn cooperative_component(&mut self, matrix: Operand, index: Operand) -> Operand {
        let component = self.cooperative(matrix.ty).expect("the caller has checked").component;
        let (pointer, marks) = match matrix.form {
            Form::Place(place) => (place.pointer, matrix.marks),
            _ => (self.builder.variable(matrix.ty, matrix.get()), Marks::READ_ONLY),
        };
        let ty = Pointer { pointee: component, ..self.builder.pointer_of(pointer) };
        let ty = self.builder.module.types.pointer(ty);
        Operand::place(self.raw(Spv::AccessChain, ty, &[pointer, index.get()]), component, marks)
    }

    pub(super) fn cooperative_length(&mut self, ty: Type) -> Operand {
        let template = self.add_template(Spv::CooperativeMatrixLengthKHR, vec![RawOperand::Type(ty)]);
        let length = self.builder.emit(Op::Raw, Type::U32, &[Self::literal(template)]);
        self.cast(Operand::value(length, Type::U32), Scalar::I32)
    }

    /// `coopMatLoad` or `coopMatStore`.
    pub(super) fn cooperative_transfer(&mut self, is_load: bool, call: Call) -> Outcome<Operand> {
        let is_array = |argument: Argument| matches!(self.builder.kind(argument.operand.ty), TypeKind::Array(element, _) if element.is_numeric());
        let &[matrix, array, element, stride, layout] = call.arguments else { return Err(self.no_overload(call)) };
        if self.cooperative(matrix.operand.ty).is_none() || !is_array(array) {
            return Err(self.no_overload(call));
        }
        let (element, stride, layout) = (
            self.argument_as(element, Type::U32)?,
            self.argument_as(stride, Type::U32)?,
            self.argument_as(layout, Type::I32)?,
        );
        let whole = self.address(array.operand, array.span)?;
        let first = self.step_into(array.operand, whole, element.get(), 0);
        let pointer = self.address(first, array.span)?;
        let space = self.builder.pointer_of(pointer).space;
        if !matches!(space, Space::Storage | Space::Workgroup | Space::Physical) || !layout.is_early() {
            bail!(call.span, "the array must be in a buffer or shared, and the layout must be a constant");
        }
        let mut values = vec![Value::NONE, pointer, layout.get(), stride.get()];
        if !is_load {
            self.writable(first, array.span)?;
            values.insert(2, self.argument_value(matrix)?.get());
        }
        let mut operands = vec![RawOperand::Next; values.len() - 1];
        operands.extend(self.memory_operands(is_load, space, first));
        let (opcode, ty) = if is_load {
            (Spv::CooperativeMatrixLoadKHR, matrix.operand.ty)
        } else {
            (Spv::CooperativeMatrixStoreKHR, Type::VOID)
        };
        values[0] = Self::literal(self.add_template(opcode, operands));
        let loaded = self.builder.emit(Op::Raw, ty, &values);
        if is_load { self.give(matrix, loaded).map(|()| Operand::VOID) } else { Ok(Operand::VOID) }
    }

    /// What the Vulkan memory model and physical addresses ask of an access to `place`.
    fn memory_operands(&mut self, is_load: bool, space: Space, place: Operand) -> Vec<RawOperand> {
        use polyshade_ir::spirv::MemoryAccess as Mask;
        let transfer =
            Mask::NON_PRIVATE_POINTER | if is_load { Mask::MAKE_POINTER_VISIBLE } else { Mask::MAKE_POINTER_AVAILABLE };
        let root = self.root_of(place).and_then(Value::as_global);
        let is_coherent = root.is_some_and(|root| {
            self.builder.module.globals[root].attributes.qualifiers.contains(polyshade_ir::Qualifiers::COHERENT)
        });
        let scope = if space == Space::Workgroup { Scope::Workgroup } else { Scope::QueueFamily };
        match space {
            Space::Physical => vec![RawOperand::Word(Mask::ALIGNED.bits()), RawOperand::Word(place.alignment.into())],
            _ if is_coherent || space == Space::Workgroup => {
                vec![RawOperand::Word(transfer.bits()), RawOperand::Value(self.builder.u32(scope as u32))]
            }
            _ => Vec::new(),
        }
    }

    /// `coopMatMulAdd`.
    pub(super) fn cooperative_product(&mut self, call: Call) -> Outcome<Operand> {
        let (matrices, rest) = call.arguments.split_at_checked(3).ok_or_else(|| self.no_overload(call))?;
        let kinds = matrices.iter().map(|matrix| self.cooperative(matrix.operand.ty)).collect::<Option<Vec<_>>>();
        let (Some(&[a, b, c]), 0 | 1) = (kinds.as_deref(), rest.len()) else { return Err(self.no_overload(call)) };
        let differ = |x: Value, y: Value| {
            self.builder.module.integer(x).zip(self.builder.module.integer(y)).is_some_and(|(x, y)| x != y)
        };
        let ([_, m, k, _], [_, inner, n, _], [_, rows, columns, _]) = (a.parameters, b.parameters, c.parameters);
        let is_misused = [a, b, c].iter().zip(0..).any(|(matrix, usage)| {
            self.builder.module.integer(matrix.parameters[3]).is_some_and(|given| given != usage)
        });
        if is_misused
            || differ(k, inner)
            || differ(m, rows)
            || differ(n, columns)
            || differ(a.parameters[0], b.parameters[0])
            || differ(a.parameters[0], c.parameters[0])
        {
            bail!(call.span, "the matrices' scopes, sizes or uses do not suit `A * B + C`");
        }
        let stated = rest.first().map_or(Ok(0), |&flags| self.fixed_argument(flags))?;
        let flags = [a, b, c, c]
            .iter()
            .zip(0..)
            .fold(stated, |flags, (matrix, bit)| flags | u32::from(matrix.scalar.is_signed()) << bit);
        let operands =
            [RawOperand::Next; 3].into_iter().chain((flags != 0).then_some(RawOperand::Word(flags))).collect();
        let (template, ty) =
            (Self::literal(self.add_template(Spv::CooperativeMatrixMulAddKHR, operands)), matrices[2].operand.ty);
        let values = [template, matrices[0].operand.get(), matrices[1].operand.get(), matrices[2].operand.get()];
        Ok(Operand::value(self.builder.emit(Op::Raw, ty, &values), ty))
    }
}
