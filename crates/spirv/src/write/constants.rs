//! Declares constants, and deferred code as specialization constants.

use polyshade_base::{Arena, Handle, HashMap};
use polyshade_ir::{Constant, ConstantKind, Module, Op, OverrideId, Scalar, Type, Value, ValueKind};
use spirv::{Decoration, Op as Spv};

use super::{Id, Operands, Slot, Writer};
use crate::words::{push_number, split_instruction};

/// The constants that have been declared.
pub struct ConstantIds {
    of_module: Arena<Constant, Id>,
    /// The scalars, which also occur as parts of vectors and in what the writer adds.
    scalars: HashMap<(Type, u64), Id>,
    /// The other numeric constants that the writer adds, by their one lane.
    splats: HashMap<(Type, u64), Id>,
    deferred: Vec<Id>,
    /// The variable that holds each constant which is indexed at run time.
    pub tables: HashMap<Id, Id>,
    /// Whether instructions are being written to become specialization constants.
    pub deferring: bool,
}

impl ConstantIds {
    pub fn new(module: &Module) -> Self {
        Self {
            of_module: Arena::filled(0, module.constants.count()),
            scalars: HashMap::with_capacity(module.constants.count() + 4),
            splats: HashMap::default(),
            deferred: vec![0; module.deferred.len()],
            tables: HashMap::default(),
            deferring: false,
        }
    }
}

impl Writer<'_> {
    /// What a value that is not local became.
    #[inline(never)]
    pub(super) fn module_slot(&mut self, value: Value) -> Slot {
        match value.kind() {
            ValueKind::Constant(constant) => self.constant_id(constant).into(),
            ValueKind::Global(global) => self.use_global(global),
            ValueKind::Deferred(index) => self.deferred_id(index).into(),
            ValueKind::Function(function) => self.use_function(function).into(),
            _ => self.fail("an operand is missing").into(),
        }
    }

    #[inline]
    pub(super) fn constant_id(&mut self, constant: Constant) -> Id {
        match self.constants.of_module[constant] {
            0 => self.declare_constant(constant),
            id => id,
        }
    }

    #[inline(never)]
    fn declare_constant(&mut self, constant: Constant) -> Id {
        let ty = self.module.constants.ty(constant);
        let type_id = self.type_id(ty);
        let id = match self.module.constants.kind(constant) {
            ConstantKind::Numeric(lanes) => self.numeric_id(ty, lanes),
            ConstantKind::Aggregate(parts) => {
                let parts: Operands = parts.iter().map(|&part| self.constant_id(part)).collect();
                self.declare(Spv::ConstantComposite, type_id, &parts)
            }
            ConstantKind::Zero => self.declare(Spv::ConstantNull, type_id, &[]),
            ConstantKind::Undefined => self.declare(Spv::Undef, type_id, &[]),
        };
        self.constants.of_module[constant] = id;
        id
    }

    pub(super) fn numeric_id(&mut self, ty: Type, lanes: &[u64]) -> Id {
        if lanes.iter().all(|&lane| lane == lanes[0]) {
            return self.splat_id(ty, lanes[0]);
        }
        let part = if ty.is_matrix() { ty.column() } else { ty.component() };
        let mut parts = [0; 4];
        for (id, lanes) in parts.iter_mut().zip(lanes.chunks(part.lanes())) {
            *id = self.numeric_id(part, lanes);
        }
        let type_id = self.type_id(ty);
        self.declare(Spv::ConstantComposite, type_id, &parts[..ty.lanes() / part.lanes()])
    }

    /// The numeric constant that has `lane` throughout.
    pub(super) fn splat_id(&mut self, ty: Type, lane: u64) -> Id {
        if ty.is_scalar() {
            return self.scalar_id(ty, lane);
        }
        if let Some(&known) = self.constants.splats.get(&(ty, lane)) {
            return known;
        }
        let (part, count) = if ty.is_matrix() { (ty.column(), ty.columns()) } else { (ty.component(), ty.rows()) };
        let (type_id, part) = (self.type_id(ty), self.splat_id(part, lane));
        let id = self.declare(Spv::ConstantComposite, type_id, &[part; 4][..count as usize]);
        self.constants.splats.insert((ty, lane), id);
        id
    }

    fn scalar_id(&mut self, ty: Type, lane: u64) -> Id {
        let type_id = self.type_id(ty);
        let id = *self.constants.scalars.entry((ty, lane)).or_insert(self.next_id);
        if id == self.next_id {
            self.declare_scalar_constant([Spv::ConstantFalse, Spv::ConstantTrue, Spv::Constant], ty, type_id, lane);
        }
        id
    }

    pub(super) fn u32_id(&mut self, number: u32) -> Id {
        self.scalar_id(Type::U32, number.into())
    }

    #[inline]
    fn declare_scalar_constant(&mut self, [no, yes, number]: [Spv; 3], ty: Type, type_id: Id, lane: u64) -> Id {
        match ty.scalar().unwrap_or(Scalar::U32) {
            Scalar::Bool => self.declare(if lane == 0 { no } else { yes }, type_id, &[]),
            scalar if scalar.bits() == 32 => self.declare(number, type_id, &[lane as u32]),
            scalar => {
                let mut words = Operands::new();
                push_number(&mut words, scalar, lane);
                self.declare(number, type_id, &words)
            }
        }
    }

    /// Declares the deferred value at `index`, after those that it depends on.
    fn deferred_id(&mut self, index: usize) -> Id {
        let mut pending = Vec::new();
        let mut next = Some(index);
        while let Some(current) = next {
            if self.constants.deferred[current] == 0 {
                let undeclared = |value: &&Value| value.is_deferred() && self.constants.deferred[value.payload()] == 0;
                let waiting = pending.len();
                pending.push(current);
                pending.extend(self.dependencies(current).iter().filter(undeclared).map(|value| value.payload()));
                if pending.len() == waiting + 1 {
                    pending.pop();
                    // After an error, any id will do.
                    self.constants.deferred[current] = self.declare_deferred(current).max(1);
                }
            }
            next = pending.pop();
        }
        self.constants.deferred[index]
    }

    fn dependencies(&self, index: usize) -> &[Value] {
        let operands = self.module.deferred.operands_at(index);
        match self.module.deferred[index].op {
            Op::Override => {
                std::slice::from_ref(&self.module.overrides[OverrideId::new(operands[0].payload())].default)
            }
            _ => operands,
        }
    }

    fn declare_deferred(&mut self, index: usize) -> Id {
        let code = &self.module.deferred;
        let (instruction, operands) = (code[index], code.operands_at(index));
        let span = std::mem::replace(&mut self.span, code.span(index));
        let id = if instruction.op == Op::Override {
            self.declare_override(OverrideId::new(operands[0].payload()))
        } else {
            let start = self.body.0.len();
            let was_deferring = std::mem::replace(&mut self.constants.deferring, true);
            let (op, ty) = (instruction.op, instruction.ty);
            let id = if op == Op::Raw { self.raw(op, ty, operands) } else { self.compute(op, ty, operands) };
            self.constants.deferring = was_deferring;
            let written = self.body.0.split_off(start);
            self.specialize(&written, instruction.op);
            id
        };
        self.span = span;
        id
    }

    fn declare_override(&mut self, id: OverrideId) -> Id {
        let declaration = &self.module.overrides[id];
        if declaration.default.is_deferred() {
            return match declaration.id {
                Some(_) => self.fail("the default of a specialization constant cannot depend on another"),
                None => self.id(declaration.default),
            };
        }
        let lanes = declaration.default.as_constant().map_or(&[][..], |default| self.module.constants.lanes(default));
        let ops = [Spv::SpecConstantFalse, Spv::SpecConstantTrue, Spv::SpecConstant];
        let type_id = self.type_id(declaration.ty);
        let id = self.declare_scalar_constant(ops, declaration.ty, type_id, lanes.first().copied().unwrap_or(0));
        self.name(id, declaration.name);
        if let Some(number) = declaration.id {
            self.decorate(id, Decoration::SpecId, &[number]);
        }
        id
    }

    /// Declares instructions that were written for a function as specialization constants.
    fn specialize(&mut self, mut written: &[u32], source: Op) {
        while let Some((opcode, operands, rest)) = split_instruction(written) {
            match (Spv::from_u32(opcode), operands) {
                (Some(Spv::CompositeConstruct), operands) => {
                    self.declarations.put(Spv::SpecConstantComposite, operands)
                }
                (Some(Spv::CompositeConstructReplicateEXT), operands) => {
                    self.declarations.put(Spv::SpecConstantCompositeReplicateEXT, operands)
                }
                (Some(op), &[ty, id, ref operands @ ..]) if can_specialize(op) => {
                    self.declarations.put_parts(Spv::SpecConstantOp as u32, [ty, id, op as u32], operands);
                }
                _ => {
                    self.fail(format!("SPIR-V cannot apply this `{}` to specialization constants", source.name()));
                    return;
                }
            }
            written = rest;
        }
    }
}

/// Whether a shader can use `op` in `OpSpecConstantOp`.
fn can_specialize(op: Spv) -> bool {
    let within = |first: Spv, last: Spv| (first as u32..=last as u32).contains(&(op as u32));
    within(Spv::UConvert, Spv::QuantizeToF16)
        || within(Spv::LogicalEqual, Spv::SLessThanEqual)
        || within(Spv::ShiftRightLogical, Spv::Not)
        || matches!(op, Spv::SNegate | Spv::IAdd | Spv::ISub | Spv::IMul | Spv::UDiv | Spv::SDiv | Spv::UMod)
        || matches!(op, Spv::CooperativeMatrixLengthKHR | Spv::CooperativeMatrixLengthNV)
        || matches!(op, Spv::VectorShuffle | Spv::CompositeExtract | Spv::CompositeInsert)
}
