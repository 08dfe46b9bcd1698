//! The first look at a module: where everything is.

use std::ops::Range;

use spirv::{Capability, Op as Spv};

use super::{Definition, Id, Instruction, InstructionSet, Reader, Result, fault, malformed};
use crate::grammar::Table;
use crate::words::HEADER_WORDS;

/// What is read after the scan, in order.
#[derive(Default)]
pub struct Outline {
    pub declarations: Vec<Id>,
    /// The places of these instructions.
    pub entry_points: Vec<u32>,
    pub modes: Vec<u32>,
}

/// The instructions of a function.
#[derive(Clone)]
pub struct Body {
    /// The place of its `OpFunction`.
    pub start: u32,
    pub words: u32,
    pub blocks: Range<usize>,
    pub phis: Range<usize>,
}

/// The instructions of a block.
#[derive(Clone, Copy)]
pub struct Block {
    /// The place after its label.
    pub start: u32,
    /// The place of its merge instruction, or else of its terminator.
    pub end: u32,
    pub terminator: u32,
}

/// Whether `op` ends a block.
#[inline]
fn is_terminator(op: Spv) -> bool {
    use Spv::*;
    matches!(op, Branch | BranchConditional | Switch | Kill | Return | ReturnValue | Unreachable | TerminateInvocation)
        || matches!(op, IgnoreIntersectionKHR | TerminateRayKHR | EmitMeshTasksEXT)
}

pub fn is_core_type(op: Spv) -> bool {
    (Spv::TypeVoid as u32..=Spv::TypePointer as u32).contains(&(op as u32))
}

pub fn is_common_value(op: Spv) -> bool {
    matches!(op, Spv::Constant | Spv::ConstantComposite | Spv::Variable)
}

impl<'w> Reader<'w, '_> {
    pub(super) fn scan(&mut self) -> Result<Outline> {
        let (mut outline, mut at, mut has_model) = (Outline::default(), HEADER_WORDS as u32, false);
        while (at as usize) < self.words.len() {
            let instruction = self.visit(at)?;
            has_model |= instruction.op == Spv::MemoryModel;
            at = match instruction.op {
                Spv::Function => self.scan_function(instruction)?,
                _ => self.scan_global(instruction, &mut outline).map(|()| instruction.end)?,
            };
        }
        self.at = 0;
        if has_model { Ok(outline) } else { Err(fault("is cut short: it has no `OpMemoryModel`")) }
    }

    fn scan_global(&mut self, Instruction { op, operands, .. }: Instruction<'w>, outline: &mut Outline) -> Result {
        match (op, operands) {
            (Spv::Capability, &[number]) => self.note_capability(number)?,
            (Spv::Extension, name) => {
                let name = self.text(name)?;
                let module = &mut *self.builder.module;
                // What these add is not written back, and a device that lacks them would refuse the module.
                if !matches!(&module.names[name], "SPV_KHR_non_semantic_info" | "SPV_KHR_relaxed_extended_instruction")
                    && !module.names[name].starts_with("SPV_GOOGLE")
                {
                    module.requirements.extensions.push(name);
                }
            }
            (Spv::ExtInstImport, &[id, ref name @ ..]) => {
                let name = self.text(name)?;
                let set = match &self.builder.module.names[name] {
                    "GLSL.std.450" => InstructionSet::Glsl,
                    "NonSemantic.DebugPrintf" => InstructionSet::DebugPrintf,
                    text if text.starts_with("NonSemantic.") || text.contains("DebugInfo") => InstructionSet::Ignored,
                    _ => InstructionSet::Other(name),
                };
                self.define(id, Definition::Set(set))?;
            }
            (Spv::EntryPoint, _) => outline.entry_points.push(self.at),
            (Spv::ExecutionMode | Spv::ExecutionModeId, _) => outline.modes.push(self.at),
            (Spv::String, &[id, ..]) => self.define(id, Definition::Text(self.at))?,
            (
                Spv::MemoryModel | Spv::Source | Spv::SourceContinued | Spv::SourceExtension | Spv::ModuleProcessed,
                _,
            )
            | (
                Spv::Nop | Spv::Line | Spv::NoLine | Spv::TypeForwardPointer | Spv::TypeFunction | Spv::DecorationGroup,
                _,
            )
            | (Spv::ExtInst | Spv::ExtInstWithForwardRefsKHR, _) => {}
            (Spv::Name | Spv::MemberName | Spv::Decorate | Spv::DecorateId | Spv::DecorateString, _)
            | (Spv::MemberDecorate | Spv::MemberDecorateString | Spv::GroupDecorate | Spv::GroupMemberDecorate, _) => {
                self.annotate(op, operands)?;
            }
            _ => {
                let position = match op {
                    _ if is_core_type(op) => Some(0),
                    _ if is_common_value(op) => Some(1),
                    _ => Table::instructions().get(op as u32).and_then(|row| row.result_position()),
                };
                let position = position.ok_or_else(|| fault("cannot stand outside a function"))?;
                let &id = operands.get(position).ok_or_else(malformed)?;
                self.define_once(id, Definition::Pending)?;
                self.declared_at[id as usize] = self.at;
                // Most pointer types are those of access chains, whose types are worked out and not read.
                if op != Spv::TypePointer {
                    outline.declarations.push(id);
                }
            }
        }
        Ok(())
    }

    fn note_capability(&mut self, number: u32) -> Result {
        match Capability::from_u32(number).ok_or_else(|| fault(format!("names the unknown capability {number}")))? {
            Capability::Kernel | Capability::Addresses => {
                return Err(fault("is for OpenCL, and only shaders are read"));
            }
            Capability::Shader | Capability::Matrix | Capability::Linkage => {}
            capability => self.builder.module.requirements.capabilities.push(capability),
        }
        Ok(())
    }

    #[inline(always)]
    pub(super) fn define_once(&mut self, id: Id, definition: Definition) -> Result {
        match self.definition(id) {
            Definition::None => self.define(id, definition),
            _ => Err(fault(format!("defines %{id} a second time"))),
        }
    }

    /// Finds the blocks and phis of a function, and returns the place after it.
    fn scan_function(&mut self, header: Instruction) -> Result<u32> {
        let (start, first_block, first_phi) = (self.at, self.blocks.len(), self.phis.len());
        let &id = header.operands.get(1).ok_or_else(malformed)?;
        self.define_once(id, Definition::Function(self.bodies.len() as u32))?;
        let (mut at, mut open) = (header.end, None);
        loop {
            let Ok(instruction) = self.peek(at) else {
                let is_at_end = at as usize == self.words.len();
                return self
                    .visit(if is_at_end { start } else { at })
                    .and(Err(fault("is cut short: it has no `OpFunctionEnd`")));
            };
            match (instruction.op, &mut open) {
                (Spv::Phi, Some(_)) => self.phis.push(at),
                (Spv::SelectionMerge | Spv::LoopMerge, Some((_, merge))) => *merge = at,
                (Spv::FunctionEnd, None) => break,
                (Spv::Label, None) => {
                    let &label = self.visit(at)?.operands.first().ok_or_else(malformed)?;
                    self.define_once(label, Definition::Block(self.blocks.len() as u32))?;
                    open = Some((instruction.end, u32::MAX));
                }
                (op, &mut Some((start, merge))) if is_terminator(op) => {
                    self.blocks.push(Block { start, end: merge.min(at), terminator: at });
                    open = None;
                }
                (Spv::Label | Spv::Function | Spv::FunctionEnd, Some(_)) => {
                    return self.visit(at).and(Err(fault("follows a block that has no terminator")));
                }
                (Spv::FunctionParameter | Spv::Line | Spv::NoLine | Spv::ExtInst | Spv::Nop, None) | (_, Some(_)) => {}
                (_, None) => return self.visit(at).and(Err(fault("is outside any block"))),
            }
            at = instruction.end;
        }
        let (blocks, phis) = (first_block..self.blocks.len(), first_phi..self.phis.len());
        self.bodies.push(Body { start, words: at - start, blocks, phis });
        Ok(self.peek(at)?.end)
    }
}
