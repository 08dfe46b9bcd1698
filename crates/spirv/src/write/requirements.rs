//! Infers the capabilities and extensions that a module declares.

use polyshade_base::{Diagnostic, Span};
use polyshade_ir::Requirements;
use smallvec::SmallVec;
use spirv::{AddressingModel, Capability, MemoryModel, Op as Spv};

use super::{Id, Writer};
use crate::Environment;
use crate::grammar::{Kind, Row};
use crate::words::Words;

/// What the module needs so far, and where each need first arose.
#[derive(Default)]
pub struct Needs<'m> {
    pub capabilities: Capabilities,
    /// Sets of capabilities, of which any one will do.
    choices: Vec<(&'static [u32], Span)>,
    extensions: Vec<&'m str>,
    imports: SmallVec<[(&'m str, Id); 2]>,
    /// Whether there is a type of 8 or 16 bits.
    pub has_narrow_types: bool,
}

/// Capabilities by number, since some are newer than [`Capability`].
#[derive(Clone, Default)]
pub struct Capabilities(SmallVec<[(u32, Span); 8]>);

impl Capabilities {
    pub fn has(&self, number: u32) -> bool {
        self.0.iter().any(|had| had.0 == number)
    }
}

impl<'m> Writer<'m> {
    pub(super) fn require(&mut self, capability: Capability) {
        self.require_number(capability as u32);
    }

    fn require_number(&mut self, capability: u32) {
        if capability > Capability::Shader as u32 && !self.needs.capabilities.has(capability) {
            self.needs.capabilities.0.push((capability, self.span));
        }
    }

    pub(super) fn require_extension(&mut self, extension: &'m str) {
        if !self.needs.extensions.contains(&extension) {
            self.needs.extensions.push(extension);
        }
    }

    pub(super) fn require_all(&mut self, requirements: &'m Requirements) {
        requirements.capabilities.iter().for_each(|&capability| self.require(capability));
        requirements.newer_capabilities.iter().for_each(|&number| self.require_number(number));
        requirements.extensions.iter().for_each(|&name| self.require_extension(&self.module.names[name]));
    }

    /// Requires what the grammar says that an enumerant needs.
    pub(super) fn require_enumerant(&mut self, kind: Kind, value: u32) {
        if let Some(row) = kind.table().get(value) {
            self.require_row(row);
        }
    }

    /// Requires what the grammar says that an instruction or enumerant needs.
    pub(super) fn require_row(&mut self, row: &'static Row) {
        let capabilities = row.capabilities();
        if capabilities.is_empty() || capabilities.contains(&(Capability::Shader as u32)) {
            if let Some(extension) = row.extension().filter(|_| row.minor_version > self.version) {
                self.require_extension(extension);
            }
        } else if let [only] = *capabilities {
            self.require_number(only);
        } else if !self.needs.choices.iter().any(|choice| choice.0 == capabilities) {
            self.needs.choices.push((capabilities, self.span));
        }
    }

    /// The id of an extended instruction set.
    pub(super) fn import(&mut self, set: &'m str) -> Id {
        if let Some(&(_, id)) = self.needs.imports.iter().find(|import| import.0 == set) {
            return id;
        }
        if set.starts_with("NonSemantic.") && self.version < 6 {
            self.require_extension("SPV_KHR_non_semantic_info");
        } else if set.starts_with("SPV_") {
            self.require_extension(set);
        }
        let id = self.fresh_id();
        self.needs.imports.push((set, id));
        id
    }

    /// Writes the instructions that open a module, up to its memory model.
    pub(super) fn write_requirements(&self, output: &mut Words) -> Result<(), Diagnostic> {
        let mut capabilities = self.needs.capabilities.clone();
        for &(choice, span) in &self.needs.choices {
            if !choice.iter().any(|&number| capabilities.has(number)) {
                capabilities.0.push((choice[0], span));
            }
        }
        let mut extensions = self.needs.extensions.clone();
        output.put(Spv::Capability, &[Capability::Shader as u32]);
        for &(capability, span) in &capabilities.0 {
            output.put(Spv::Capability, &[capability]);
            let extension = self.extension_for(capability, span)?;
            extensions.extend(extension.filter(|extension| !extensions.contains(extension)));
        }
        extensions.iter().for_each(|extension| output.put_text(Spv::Extension, [], extension));
        self.needs.imports.iter().for_each(|&(set, id)| output.put_text(Spv::ExtInstImport, [id], set));
        let addressing = match capabilities.has(Capability::PhysicalStorageBufferAddresses as u32) {
            true => AddressingModel::PhysicalStorageBuffer64,
            false => AddressingModel::Logical,
        };
        let model = if self.memory_model.is_vulkan() { MemoryModel::Vulkan } else { MemoryModel::GLSL450 };
        output.put(Spv::MemoryModel, &[addressing as u32, model as u32]);
        Ok(())
    }

    /// The extension that adds `capability` to this version of SPIR-V, if it needs one.
    fn extension_for(&self, capability: u32, span: Span) -> Result<Option<&'static str>, Diagnostic> {
        let Some(row) = Kind::Capability.table().get(capability).filter(|row| row.minor_version > self.version) else {
            return Ok(None);
        };
        let version = row.extension().map_or(row.minor_version, version_for_extension);
        match Environment::ALL.iter().find(|environment| environment.spirv_minor_version() >= version) {
            Some(&needed) if needed > self.options.environment => {
                let (name, current) = (row.name(), self.options.environment.name());
                let message = format!("this needs the SPIR-V capability `{name}`, which {current} lacks");
                Err(Diagnostic::error(span, message).help(format!("`--target-env {}` allows it", needed.name())))
            }
            _ => Ok(row.extension()),
        }
    }
}

/// The `x` of the first SPIR-V 1.`x` that an extension can extend.
fn version_for_extension(extension: &str) -> u8 {
    match extension {
        "SPV_KHR_ray_tracing"
        | "SPV_EXT_mesh_shader"
        | "SPV_KHR_workgroup_memory_explicit_layout"
        | "SPV_EXT_shader_invocation_reorder"
        | "SPV_NV_shader_invocation_reorder" => 4,
        "SPV_KHR_vulkan_memory_model" | "SPV_KHR_subgroup_rotate" | "SPV_KHR_quad_control" => 3,
        _ => 0,
    }
}
