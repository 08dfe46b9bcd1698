//! Reads entry points and their modes.

use polyshade_base::HashMap;
use polyshade_ir::{EntryPoint, Stage, Value};
use spirv::{ExecutionMode, Op as Spv};

use super::scan::Outline;
use super::{Definition, Id, Reader, Result, fault, literal, malformed};
use crate::spelling::MODELS;
use crate::words::split_text;

impl Reader<'_, '_> {
    pub(super) fn read_entry_points(&mut self, outline: &Outline) -> Result {
        let mut modes = HashMap::<Id, Vec<u32>>::default();
        for &at in &outline.modes {
            modes.entry(*self.visit(at)?.operands.first().ok_or_else(malformed)?).or_default().push(at);
        }
        for &at in &outline.entry_points {
            let &[model, id, ref rest @ ..] = self.visit(at)?.operands else { return Err(malformed()) };
            let stage = MODELS.iter().position(|&known| known as u32 == model).map(|stage| Stage::ALL[stage]);
            let stage = stage.ok_or_else(|| fault("is for a stage that is not supported"))?;
            let (name, function) = (self.text(rest)?, self.add_function(id, None)?);
            let interface = self.values(split_text(rest).ok_or_else(malformed)?.1)?;
            self.builder.module.functions[function].static_uses.extend(interface);
            let mut entry =
                EntryPoint { name, stage, function, workgroup_size: None, subgroup_size: None, modes: Vec::new() };
            for &mode in modes.get(&id).into_iter().flatten() {
                self.spend(1)?;
                self.read_mode(mode, &mut entry)?;
            }
            self.visit(at)?;
            entry.workgroup_size = match (stage, self.annotations.workgroup_size) {
                (Stage::Compute | Stage::Task | Stage::Mesh, Some(size)) => Some(self.built_in_size(size)?),
                (Stage::Compute | Stage::Task | Stage::Mesh, None) => {
                    Some(entry.workgroup_size.ok_or_else(|| fault("has no workgroup size"))?)
                }
                _ => None,
            };
            self.builder.module.entry_points.push(entry);
        }
        Ok(())
    }

    fn built_in_size(&mut self, id: Id) -> Result<[Value; 3]> {
        match *self.declaration(id)?.operands {
            [_, _, x, y, z] => Ok([self.value(x)?, self.value(y)?, self.value(z)?]),
            _ => Err(fault("needs `WorkgroupSize` to be a constant vector of three")),
        }
    }

    fn read_mode(&mut self, at: u32, entry: &mut EntryPoint) -> Result {
        let instruction = self.visit(at)?;
        let &[_, mode, ref words @ ..] = instruction.operands else { return Err(malformed()) };
        let mode = ExecutionMode::from_u32(mode).ok_or_else(|| fault(format!("names the unknown mode {mode}")))?;
        let operand = |&word: &u32| match (instruction.op, self.definition(word)) {
            (Spv::ExecutionModeId, Definition::Type(ty)) => Ok(self.builder.zero(ty)),
            (Spv::ExecutionModeId, _) => self.value(word),
            _ if mode == ExecutionMode::LocalSize => Ok(self.builder.u32(word)),
            _ => literal(word),
        };
        let operands = words.iter().map(operand).collect::<Result<Vec<_>>>()?;
        match mode {
            ExecutionMode::LocalSize | ExecutionMode::LocalSizeId => {
                entry.workgroup_size = Some(operands.try_into().map_err(|_| malformed())?);
            }
            ExecutionMode::OriginUpperLeft | ExecutionMode::DepthReplacing => {}
            ExecutionMode::OriginLowerLeft | ExecutionMode::PixelCenterInteger => {
                return Err(fault("is for OpenGL, and only shaders for Vulkan are read"));
            }
            _ => entry.modes.push((mode, operands)),
        }
        Ok(())
    }
}
