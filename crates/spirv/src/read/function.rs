//! Reads functions, and hands each instruction to the file that knows its family.
//!
//! A phi becomes a variable, which each of its parents stores to just before it branches.

use polyshade_base::{HashMap, Order, limits};
use polyshade_ir::{Flags, Function, FunctionId, Op, Type, TypeKind, Value};
use smallvec::SmallVec;
use spirv::Op as Spv;

use super::scan::Body;
use super::structure::Flow;
use super::{
    Definition, Id, Instruction, InstructionSet, Operands, Reader, Result, escapes, fault, malformed, mistyped,
};
use crate::spelling::{Spelling, meaning_of};

type Types = SmallVec<[Type; 6]>;

/// The functions that are known, and the state of the one that is being read.
#[derive(Default)]
pub struct State {
    /// A function is read once for each list of argument types, since a pointer's type here also says its layout
    /// and its access, which in SPIR-V belong to the variable.
    known: HashMap<(u32, Types), FunctionId>,
    /// For each function, its body and the types of its arguments, unless those are the declared ones.
    queue: Vec<(u32, Option<Types>)>,
    /// The ids that the current function has defined.
    locals: Vec<Id>,
    /// The variable of each phi.
    phis: HashMap<Id, Value>,
    /// Each block with a variable that it must store to, and the value, in order of blocks.
    stores: Vec<(u32, Value, Id)>,
    pub flow: Flow,
}

impl<'w> Reader<'w, '_> {
    /// Declares the function `id`, to be read later.
    pub(super) fn add_function(&mut self, id: Id, arguments: Option<Types>) -> Result<FunctionId> {
        let Definition::Function(body) = self.definition(id) else {
            return Err(fault(format!("uses %{id}, which is not a function")));
        };
        let key = arguments.clone().map(|types| (body, types));
        if let Some(&known) = key.as_ref().and_then(|key| self.function.known.get(key)) {
            return Ok(known);
        }
        let Body { start, words, .. } = self.bodies[body as usize];
        self.spend(words as usize)?;
        let (result, name) = (self.ty(self.peek(start)?.operands[0])?, self.name(id));
        let function = self.builder.module.functions.push(Function::new(name, result, self.builder.span));
        self.function.known.extend(key.map(|key| (key, function)));
        self.function.queue.push((body, arguments));
        Ok(function)
    }

    pub(super) fn read_functions(&mut self) -> Result {
        if self.builder.module.entry_points.is_empty() {
            for body in self.bodies.clone().into_iter().filter(|body| !body.blocks.is_empty()) {
                let id = self.visit(body.start)?.operands[1];
                self.add_function(id, None)?;
            }
        }
        let mut next = 0;
        while let Some((body, arguments)) = self.function.queue.get_mut(next).map(std::mem::take) {
            let (function, body) = (polyshade_base::Handle::new(next), self.bodies[body as usize].clone());
            self.function.flow.begin_function();
            // A first reading can find that arms meet before their merge block, which a second then knows.
            while !self.read_function(function, &body, arguments.as_deref())? {
                self.spend(body.words as usize)?;
            }
            next += 1;
        }
        Ok(())
    }

    fn read_function(&mut self, function: FunctionId, body: &Body, arguments: Option<&[Type]>) -> Result<bool> {
        let header = self.visit(body.start)?;
        if body.blocks.is_empty() {
            return Err(fault("has no body, and modules are not linked"));
        }
        self.builder.module.functions[function].span = self.builder.span;
        self.builder.draft.code.reserve(body.words as usize / 4);
        self.function.locals.reserve(body.words as usize / 4);
        self.read_parameters(header.end, arguments)?;
        self.declare_phis(body)?;
        let is_complete = self.read_blocks(body.blocks.clone())?;
        let code = self.builder.finish(self.builder.module.functions[function].result);
        self.builder.module.functions[function].code = code;
        if is_complete && body.blocks.len() > 1 {
            escapes::repair(self.builder.module, function);
        }
        self.function.locals.drain(..).for_each(|id| self.definitions[id as usize] = Definition::None);
        Ok(is_complete)
    }

    fn read_parameters(&mut self, mut at: u32, arguments: Option<&[Type]>) -> Result {
        loop {
            let instruction = self.visit(at)?;
            match (instruction.op, instruction.operands) {
                (Spv::Label, _) => return Ok(()),
                (Spv::FunctionParameter, &[declared, id]) => {
                    let declared = self.ty(declared)?;
                    let given = arguments.and_then(|types| types.get(self.builder.draft.code.len()).copied());
                    let is_resource = !declared.is_numeric() && self.builder.module.types.as_struct(declared).is_none();
                    let parameter =
                        self.builder.emit(Op::Parameter, given.filter(|_| is_resource).unwrap_or(declared), &[]);
                    self.builder.flag(parameter, self.annotations.flags(id) & Flags::RELAXED);
                    self.define_value(id, parameter)?;
                }
                _ => {}
            }
            at = instruction.end;
        }
    }

    fn declare_phis(&mut self, body: &Body) -> Result {
        self.function.phis.clear();
        self.function.stores.clear();
        for index in body.phis.clone() {
            let &[ty, id, ref parents @ ..] = self.visit(self.phis[index])?.operands else { return Err(malformed()) };
            let variable = self.ty(ty).map(|ty| self.builder.variable(ty, Value::NONE))?;
            if self.annotations.is_named(id) {
                let name = self.name(id);
                self.builder.name(variable, name);
            }
            self.function.phis.insert(id, variable);
            for &[value, parent] in parents.as_chunks().0 {
                let Definition::Block(block) = self.definition(parent) else {
                    return Err(fault(format!("uses %{parent}, which is not a block")));
                };
                self.function.stores.push((block, variable, value));
            }
        }
        self.function.stores.order_by_key(|store| store.0);
        Ok(())
    }

    #[inline(always)]
    fn define_value(&mut self, id: Id, value: Value) -> Result {
        self.define_once(id, Definition::Value(value))?;
        self.function.locals.push(id);
        if self.annotations.is_named(id) {
            let name = self.name(id);
            self.builder.name(value, name);
        }
        Ok(())
    }

    /// Reads a block up to its merge instruction or its terminator.
    #[inline(never)]
    pub(super) fn read_instructions(&mut self, block: u32) -> Result {
        let super::scan::Block { start: mut at, end, terminator } = self.blocks[block as usize];
        while at < end {
            let instruction = self.visit(at)?;
            self.instruction(instruction)?;
            at = instruction.end;
        }
        self.visit(terminator)?;
        let first = self.function.stores.partition_point(|store| store.0 < block);
        for index in first..self.function.stores.partition_point(|store| store.0 <= block) {
            let (_, variable, id) = self.function.stores[index];
            let value = self.value(id)?;
            let kind = value.as_constant().map(|constant| self.builder.module.constants.kind(constant));
            if kind != Some(polyshade_ir::ConstantKind::Undefined) {
                self.builder.store(variable, value);
            }
        }
        Ok(())
    }

    #[inline(always)]
    fn instruction(&mut self, Instruction { op, operands, .. }: Instruction<'w>) -> Result {
        let (ty, id, rest) = match (op, operands) {
            (Spv::Store, _) => return self.store(operands),
            (Spv::Load | Spv::AccessChain, &[ty, id, ref rest @ ..]) => (ty, id, rest),
            (_, &[ty, id, ref rest @ ..]) if op != Spv::Line && self.is_type(ty) => (ty, id, rest),
            _ => return self.statement(op, operands),
        };
        self.builder.flags = self.annotations.flags(id);
        let value = match (op, rest) {
            (Spv::AccessChain | Spv::InBoundsAccessChain, _) if let Some(pointer) = self.access_chain(rest)? => pointer,
            (Spv::Load, _) => self.load(rest)?,
            (Spv::Phi, _) => self.builder.load(*self.function.phis.get(&id).ok_or_else(malformed)?),
            (Spv::SampledImage, _) => {
                self.builder.flags = Flags::empty();
                self.function.locals.push(id);
                return self.define_once(id, Definition::Pair(self.at));
            }
            (Spv::ExtInst | Spv::ExtInstWithForwardRefsKHR, &[set, ..])
                if matches!(self.definition(set), Definition::Set(InstructionSet::Ignored)) =>
            {
                self.builder.flags = Flags::empty();
                return Ok(());
            }
            _ => {
                let ty = self.ty(ty)?;
                self.expression(op, ty, rest)?.map_or_else(|| self.raw(op, Some(ty), rest), Ok)?
            }
        };
        self.builder.flags = Flags::empty();
        self.define_value(id, value)
    }

    #[inline(never)]
    fn statement(&mut self, op: Spv, operands: &[u32]) -> Result {
        match op {
            Spv::Line | Spv::NoLine | Spv::Nop => {}
            Spv::CopyMemory => self.copy_memory(operands)?,
            Spv::ImageWrite => self.write_texel(operands)?,
            Spv::AtomicStore | Spv::ControlBarrier | Spv::MemoryBarrier => self.synchronize(op, operands)?,
            Spv::DemoteToHelperInvocation => _ = self.builder.statement(Op::Demote, &[]),
            Spv::EmitVertex | Spv::EmitStreamVertex | Spv::EndPrimitive | Spv::EndStreamPrimitive => {
                let (stream, emits) = (self.values(operands)?, matches!(op, Spv::EmitVertex | Spv::EmitStreamVertex));
                self.builder.statement(if emits { Op::EmitVertex } else { Op::EndPrimitive }, &stream);
            }
            _ => _ = self.raw(op, None, operands)?,
        }
        Ok(())
    }

    /// The result of an instruction, unless only SPIR-V has it.
    #[inline]
    pub(super) fn expression(&mut self, op: Spv, ty: Type, operands: &[u32]) -> Result<Option<Value>> {
        let within = |first: Spv, last: Spv| (first as u32..=last as u32).contains(&(op as u32));
        Ok(Some(match op {
            Spv::Variable => self.variable(ty, operands)?,
            Spv::FunctionCall => self.call(operands)?,
            Spv::Undef => self.builder.module.constants.undefined(ty).into(),
            Spv::CopyObject => {
                let value = self.value(*operands.first().ok_or_else(malformed)?)?;
                if self.builder.flags.is_empty() {
                    value
                } else {
                    self.builder.emit(Op::Copy, self.builder.type_of(value), &[value])
                }
            }
            Spv::ExtInst => self.extended(ty, operands)?,
            _ if self.has_raw_type(ty, operands) => return Ok(None),
            Spv::PtrAccessChain | Spv::InBoundsPtrAccessChain => self.offset_pointer(operands)?,
            Spv::ArrayLength => self.array_length(ty, operands)?,
            Spv::IsHelperInvocationEXT => self.builder.op(Op::IsHelper, &[]),
            Spv::CopyLogical => {
                let value = self.value(*operands.first().ok_or_else(malformed)?)?;
                self.copy_logically(value, ty)?
            }
            _ if within(Spv::VectorExtractDynamic, Spv::CompositeInsert) => self.composite(op, ty, operands)?,
            _ if within(Spv::ImageSampleImplicitLod, Spv::ImageQuerySamples) || op == Spv::ImageTexelPointer => {
                return self.image(op, ty, operands);
            }
            _ if within(Spv::AtomicLoad, Spv::AtomicXor) => self.atomic(op, operands)?,
            Spv::AtomicFAddEXT | Spv::AtomicFMinEXT | Spv::AtomicFMaxEXT => self.atomic(op, operands)?,
            _ if within(Spv::GroupNonUniformElect, Spv::GroupNonUniformQuadSwap) => {
                return self.subgroup(op, ty, operands);
            }
            _ => match meaning_of(Spelling::Core(op as u16)) {
                Some(meaning) => self.spelled(meaning, ty, operands)?,
                None => return self.arithmetic(op, ty, operands),
            },
        }))
    }

    /// Whether the result or the first operand is of a type that only SPIR-V has, such as a cooperative matrix.
    #[inline]
    pub(super) fn has_raw_type(&self, ty: Type, operands: &[u32]) -> bool {
        let is_raw = |ty: Type| !ty.is_numeric() && matches!(self.builder.kind(ty), TypeKind::Raw(_));
        !self.builder.module.raw.is_empty()
            && (is_raw(ty)
                || operands.first().is_some_and(|&id| match self.definition(id) {
                    Definition::Value(value) => is_raw(self.builder.type_of(value)),
                    _ => false,
                }))
    }

    fn call(&mut self, operands: &[u32]) -> Result<Value> {
        let (&callee, arguments) = operands.split_first().ok_or_else(malformed)?;
        if arguments.len() > limits::PARAMETERS {
            return Err(malformed());
        }
        let mut operands: Operands = self.values(arguments)?;
        let types = operands.iter().map(|&argument| self.builder.type_of(argument)).collect();
        let function = self.add_function(callee, Some(types))?;
        operands.insert(0, function.into());
        Ok(self.builder.emit(Op::Call, self.builder.module.functions[function].result, &operands))
    }

    fn variable(&mut self, ty: Type, operands: &[u32]) -> Result<Value> {
        self.builder.module.types.as_pointer(ty).ok_or_else(mistyped)?;
        let initializer = self.values(operands.get(1..).ok_or_else(malformed)?)?;
        Ok(self.builder.emit(Op::Variable, ty, &initializer))
    }
}
