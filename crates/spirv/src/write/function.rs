//! Walks functions, and hands each instruction to the file that knows its family.

use std::ops::Range;

use polyshade_ir::{Flags, Function, FunctionId, GlobalId, Instruction, Op, Space, Type, Value};
use spirv::{BuiltIn, Capability, Decoration, Op as Spv};

use super::types::Traits;
use super::{Id, Marks, Operands, Slot, Writer};

/// What is known of a function.
#[derive(Clone, Default)]
pub struct FunctionState {
    pub id: Id,
    /// Its run of [`Writer::uses`].
    pub uses: Range<u32>,
    /// The number of the last function or entry point that listed it.
    pub listed_by: u32,
}

/// Something that a function uses, and that matters to the entry points which reach it.
#[derive(Clone, Copy)]
pub enum Use {
    Function(FunctionId),
    Global(GlobalId),
    /// The private variable that holds a constant.
    Table(Id),
    /// A member of an interface block.
    BuiltIn(BuiltIn),
}

impl<'m> Writer<'m> {
    pub(super) fn write_functions(&mut self) {
        let module = self.module;
        module.entry_points.iter().for_each(|entry| _ = self.function_id(entry.function));
        if module.entry_points.is_empty() {
            module.functions.handles().for_each(|function| _ = self.function_id(function));
        }
        while let Some(&function) = self.queue.get(self.function as usize) {
            self.function += 1;
            let first_use = self.uses.len() as u32;
            self.write_function(self.functions[function].id, &module.functions[function]);
            self.functions[function].uses = first_use..self.uses.len() as u32;
        }
        self.write_reshapers();
    }

    fn function_id(&mut self, function: FunctionId) -> Id {
        if self.functions[function].id == 0 {
            self.functions[function].id = self.fresh_id();
            self.queue.push(function);
        }
        self.functions[function].id
    }

    /// The id of `function`, which the current one calls.
    pub(super) fn use_function(&mut self, function: FunctionId) -> Id {
        if std::mem::replace(&mut self.functions[function].listed_by, self.function) != self.function {
            self.uses.push(Use::Function(function));
        }
        self.function_id(function)
    }

    /// Opens a function whose `signature` is the type of its result, then those of its parameters. Returns the id of
    /// the first parameter; the others follow it.
    pub(super) fn begin_function(&mut self, id: Id, signature: &[Id]) -> Id {
        let ty = self.pooled_type(Spv::TypeFunction as u32, signature);
        self.definitions.put(Spv::Function, &[signature[0], id, 0, ty]);
        let first = self.next_id;
        for &parameter in &signature[1..] {
            let id = self.fresh_id();
            self.definitions.put(Spv::FunctionParameter, &[parameter, id]);
        }
        self.flow.block = self.fresh_id();
        self.definitions.put(Spv::Label, &[self.flow.block]);
        first
    }

    pub(super) fn end_function(&mut self) {
        self.body.put(Spv::FunctionEnd, &[]);
        self.definitions.0.append(&mut self.body.0);
    }

    fn write_function(&mut self, id: Id, function: &'m Function) {
        let code = &function.code;
        (self.code, self.span, self.has_non_uniform) = (code, function.span, false);
        self.name(id, function.name);
        let types = std::iter::once(function.result).chain(function.parameters());
        let signature: Operands = types.map(|ty| self.type_id(ty)).collect();
        self.check_choice(function.result);
        let first = self.begin_function(id, &signature);
        self.locals.clear();
        for (id, ty) in (first..).zip(function.parameters()) {
            self.locals.push(id.into());
            self.decorate_parameter(id, ty);
        }
        if self.debug.is_some() {
            self.debug_function(function, id);
        }
        // A phi, or the body of a conditional exit, is written along with the marker before it.
        while let Some(instruction) = code.instructions().get(self.locals.len()) {
            let index = self.locals.len();
            self.span = code.span(index);
            if self.debug.is_some() && instruction.op != Op::End && !instruction.op.divides_region() {
                self.debug_line();
            }
            self.write_instruction(instruction, code.operands(instruction));
            if self.debug.is_some() {
                self.debug_local(index);
            }
        }
        self.end_function();
        function.static_uses.iter().filter(|used| used.as_global().is_some()).for_each(|&used| _ = self.slot(used));
        if !self.options.strip {
            let mut last_named = 0;
            for &(index, name) in code.names() {
                // A copy shares the id of an earlier value, which may be a constant or have a name of its own.
                let slot = self.locals[index as usize];
                let is_own =
                    code[index as usize].op != Op::Copy && !slot.marks.intersects(Marks::SPLIT | Marks::COMBINE);
                if is_own && slot.id >= first && slot.id > last_named {
                    self.name(slot.id, name);
                    last_named = slot.id;
                }
            }
        }
    }

    fn decorate_parameter(&mut self, id: Id, ty: Type) {
        if let Some(pointer) = self.module.types.as_pointer(ty) {
            self.allow_aliasing(id, ty, Decoration::Aliased);
            if pointer.space != Space::Physical {
                self.allow_aliasing(id, self.module.types.innermost(pointer.pointee), Decoration::AliasedPointer);
            }
        }
    }

    /// SPIR-V asks whether the physical pointer in a variable or parameter may alias another.
    #[inline]
    pub(super) fn allow_aliasing(&mut self, id: Id, held: Type, decoration: Decoration) {
        if self.module.types.as_pointer(held).is_some_and(|pointer| pointer.space == Space::Physical) {
            self.decorate(id, decoration, &[]);
        }
    }

    /// Records an error if `ty` holds a resource, for a value that control flow decides.
    #[inline]
    pub(super) fn check_choice(&mut self, ty: Type) {
        if !ty.is_numeric() && self.plain(ty).traits.contains(Traits::RESOURCE) {
            self.fail("SPIR-V cannot choose a resource or a pointer at run time, except by indexing an array of them");
        }
    }

    #[inline(always)]
    fn write_instruction(&mut self, instruction: &Instruction, operands: &'m [Value]) {
        let &Instruction { op, flags, ty, .. } = instruction;
        let first_id = self.next_id;
        let mut slot: Slot = match op {
            Op::Load => self.load(flags, ty, operands),
            Op::Store => self.store(flags, operands).into(),
            Op::Access => self.access(flags, ty, operands),
            Op::Variable => self.variable(ty, operands).into(),
            Op::Copy => self.copy(flags, ty, operands[0]),
            Op::Call => self.call(ty, operands).into(),
            Op::Combine => Slot { id: self.locals.len() as Id, marks: Marks::COMBINE },
            Op::ImageOf => self.image_alone(operands[0]).1,
            Op::TexelPointer => self.texel_pointer(ty, operands),
            _ if (Op::Phi..=Op::Terminate).contains(&op) => return self.control(op, flags, operands),
            _ if (Op::Construct..=Op::FwidthFine).contains(&op) => self.compute(op, ty, operands).into(),
            _ => self.write_other(op, ty, operands).into(),
        };
        if flags.intersects(Flags::PRECISE | Flags::RELAXED | Flags::NON_UNIFORM) && slot.id >= first_id {
            slot = self.apply_flags(instruction, slot);
        }
        self.locals.push(slot);
    }

    #[inline(never)]
    fn write_other(&mut self, op: Op, ty: Type, operands: &[Value]) -> Id {
        match op {
            Op::ArrayLength => self.array_length(operands[0]),
            Op::Demote | Op::IsHelper => {
                self.require(Capability::DemoteToHelperInvocation);
                if op == Op::IsHelper {
                    self.require_extension("SPV_EXT_demote_to_helper_invocation");
                    return self.emit(Spv::IsHelperInvocationEXT, ty, &[]);
                }
                self.body.put(Spv::DemoteToHelperInvocation, &[]);
                0
            }
            Op::InterpolateAtCentroid | Op::InterpolateAtSample | Op::InterpolateAtOffset => {
                self.require(Capability::InterpolationFunction);
                self.spelled(op, ty, operands)
            }
            Op::EmitVertex | Op::EndPrimitive => self.geometry(op, operands),
            Op::DebugPrint => self.debug_print(operands),
            Op::Raw | Op::RawTerminator => self.raw(op, ty, operands),
            _ if (Op::Sample..=Op::ImageSamples).contains(&op) => self.image(op, ty, operands),
            _ if (Op::AtomicLoad..=Op::MemoryBarrier).contains(&op) => self.synchronize(op, ty, operands),
            _ if (Op::SubgroupElect..=Op::QuadSwap).contains(&op) => self.subgroup(op, ty, operands),
            _ => self.unlowered(op),
        }
    }

    #[cold]
    pub(super) fn unlowered(&mut self, op: Op) -> Id {
        self.fail(format!("this `{}` must be lowered before SPIR-V is written", op.name()))
    }

    #[inline(never)]
    fn apply_flags(&mut self, instruction: &Instruction, slot: Slot) -> Slot {
        let &Instruction { op, flags, ty, .. } = instruction;
        if slot.marks.intersects(Marks::SPLIT | Marks::COMBINE) {
            return slot;
        }
        let is_arithmetic = (Op::Neg..=Op::Inverse).contains(&op) || matches!(op, Op::Dot | Op::Fma);
        if flags.contains(Flags::PRECISE) && is_arithmetic && ty.scalar().is_some_and(|scalar| scalar.is_float()) {
            self.decorate(slot.id, Decoration::NoContraction, &[]);
        }
        if flags.contains(Flags::RELAXED) {
            self.decorate(slot.id, Decoration::RelaxedPrecision, &[]);
        }
        if flags.contains(Flags::NON_UNIFORM) { self.non_uniform(slot) } else { slot }
    }

    pub(super) fn non_uniform(&mut self, slot: Slot) -> Slot {
        if !slot.marks.contains(Marks::NON_UNIFORM) {
            self.has_non_uniform = true;
            self.require(Capability::ShaderNonUniform);
            self.decorate(slot.id, Decoration::NonUniform, &[]);
        }
        Slot { marks: slot.marks | Marks::NON_UNIFORM, ..slot }
    }

    fn copy(&mut self, flags: Flags, ty: Type, value: Value) -> Slot {
        let slot = self.slot(value);
        let is_irregular = slot.marks.intersects(Marks::BLOCK | Marks::SPLIT | Marks::COMBINE);
        if !flags.intersects(Flags::NON_UNIFORM | Flags::RELAXED) {
            slot
        } else if !is_irregular {
            Slot { id: self.emit(Spv::CopyObject, ty, &[slot.id]), marks: slot.marks - Marks::NON_UNIFORM }
        } else if flags.contains(Flags::NON_UNIFORM) {
            // What is derived from it gets the decoration.
            Slot { marks: slot.marks | Marks::NON_UNIFORM, ..slot }
        } else {
            slot
        }
    }

    fn call(&mut self, ty: Type, operands: &[Value]) -> Id {
        let ids: Operands = operands.iter().map(|&operand| self.whole_id(operand)).collect();
        self.emit(Spv::FunctionCall, ty, &ids)
    }

    /// The id of any value, for an instruction that takes it as it is.
    #[inline]
    pub(super) fn whole_id(&mut self, value: Value) -> Id {
        let slot = self.slot(value);
        if slot.marks.contains(Marks::COMBINE) {
            self.sampled_image(value, Value::NONE).1
        } else if slot.marks.intersects(Marks::WRAPPED | Marks::SPLIT) {
            self.unwrapped_id(value)
        } else {
            slot.id
        }
    }

    fn geometry(&mut self, op: Op, operands: &[Value]) -> Id {
        match operands.first().and_then(|stream| stream.present()) {
            Some(stream) => {
                self.require(Capability::GeometryStreams);
                let stream = self.id(stream);
                self.body
                    .put(if op == Op::EmitVertex { Spv::EmitStreamVertex } else { Spv::EndStreamPrimitive }, &[stream]);
            }
            None => self.body.put(if op == Op::EmitVertex { Spv::EmitVertex } else { Spv::EndPrimitive }, &[]),
        }
        0
    }
}
