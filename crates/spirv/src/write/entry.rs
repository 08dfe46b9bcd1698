//! Writes entry points: their interfaces, their modes, and what their stages imply.

use polyshade_base::Order;
use polyshade_ir::{Attributes, EntryPoint, GlobalId, Qualifiers, Scalar, Space, Stage, Type, Value};
use spirv::{BuiltIn, Capability, Decoration, ExecutionMode, Op as Spv};

use super::function::Use;
use super::globals::Target;
use super::{Id, Operands, Writer};
use crate::grammar::Kind;
use crate::spelling::MODELS;
use crate::words::push_text;

impl<'m> Writer<'m> {
    pub(super) fn write_entry_points(&mut self) {
        self.require_all(&self.module.requirements);
        for entry in &self.module.entry_points {
            self.span = self.module.functions[entry.function].span;
            self.write_entry_point(entry);
            if self.debug.is_some() {
                self.debug_entry_point(entry);
            }
        }
    }

    fn write_entry_point(&mut self, entry: &'m EntryPoint) {
        let (model, id) = (MODELS[entry.stage as usize] as u32, self.functions[entry.function].id);
        if !matches!(entry.stage, Stage::Vertex | Stage::Fragment | Stage::Compute) {
            self.require_enumerant(Kind::ExecutionModel, model);
        }
        let mut operands = Operands::new();
        push_text(&mut operands, &self.module.names[entry.name]);
        let replaces = self.list_interface(entry, &mut operands);
        self.span = self.module.functions[entry.function].span;
        self.check_length(2 + operands.len());
        self.entry_points.put_parts(Spv::EntryPoint as u32, [model, id], &operands);

        let origin = (entry.stage == Stage::Fragment).then_some(ExecutionMode::OriginUpperLeft);
        for mode in origin.into_iter().chain(replaces.into_iter().flatten()) {
            if entry.modes.iter().all(|stated| stated.0 != mode) {
                self.modes.put(Spv::ExecutionMode, &[id, mode as u32]);
            }
        }
        if let Some(size) = entry.workgroup_size {
            self.write_workgroup_size(id, size);
        }
        for (mode, operands) in &entry.modes {
            self.write_mode(id, *mode, operands);
        }
    }

    /// Appends the variables of the interface, and returns the modes that its outputs imply.
    fn list_interface(&mut self, entry: &EntryPoint, interface: &mut Operands) -> [Option<ExecutionMode>; 2] {
        self.function += 1;
        let (mut replaces, mut tables) = ([None; 2], Vec::new());
        let mut pending = smallvec::SmallVec::<[_; 16]>::from_slice(&[entry.function]);
        while let Some(function) = pending.pop() {
            for position in self.functions[function].uses.clone() {
                match self.uses[position as usize] {
                    Use::Function(callee) if self.functions[callee].listed_by != self.function => {
                        self.functions[callee].listed_by = self.function;
                        pending.push(callee);
                    }
                    Use::Global(global) if self.globals[global].listed_by != self.function => {
                        self.globals[global].listed_by = self.function;
                        let space = self.module.pointer_of(global).space;
                        let is_varying = matches!(space, Space::Input | Space::Output);
                        if is_varying || self.version >= 4 {
                            interface.push(self.globals[global].slot.id);
                        }
                        match is_varying.then(|| self.place_in_stage(global, entry.stage)).flatten() {
                            Some(BuiltIn::FragDepth) => replaces[0] = Some(ExecutionMode::DepthReplacing),
                            Some(BuiltIn::FragStencilRefEXT) => {
                                replaces[1] = Some(ExecutionMode::StencilRefReplacingEXT)
                            }
                            _ => {}
                        }
                    }
                    Use::Table(id) if self.version >= 4 => tables.push(id),
                    Use::BuiltIn(built_in) => self.require_built_in(built_in, entry.stage),
                    _ => {}
                }
            }
        }
        tables.order();
        tables.dedup();
        interface.extend(tables);
        replaces
    }

    /// Does for an input or output what depends on its stage, and returns the built-in value that it is.
    fn place_in_stage(&mut self, global: GlobalId, stage: Stage) -> Option<BuiltIn> {
        let (declaration, pointer) = (&self.module.globals[global], self.module.pointer_of(global));
        let (attributes, innermost) = (&declaration.attributes, self.module.types.innermost(pointer.pointee));
        self.span = declaration.span;
        if let Some(built_in) = attributes.built_in {
            self.require_built_in(built_in, stage);
        }
        let members = self.module.types.members(innermost).iter();
        for built_in in members.filter_map(|member| member.attributes.as_ref()?.built_in) {
            if !is_declared_freely(built_in) {
                self.require_built_in(built_in, stage);
            }
        }
        if !std::mem::replace(&mut self.globals[global].has_stage, true) {
            self.decorate_for_stage(self.globals[global].slot.id, attributes, innermost, (stage, pointer.space));
        }
        attributes.built_in
    }

    fn decorate_for_stage(&mut self, id: Id, attributes: &Attributes, ty: Type, place: (Stage, Space)) {
        use BuiltIn::*;
        let qualifiers = match (place, ty.scalar()) {
            ((Stage::Vertex, Space::Input) | (Stage::Fragment, Space::Output), _) => Qualifiers::empty(),
            ((Stage::Fragment, Space::Input), Some(scalar)) if scalar.is_integer() || scalar == Scalar::F64 => {
                (attributes.qualifiers - Qualifiers::LINEAR) | Qualifiers::FLAT
            }
            _ => attributes.qualifiers,
        };
        self.decorate_interpolation(Target::Whole(id), qualifiers);
        let is_volatile = match attributes.built_in {
            Some(TessLevelOuter | TessLevelInner) if !qualifiers.contains(Qualifiers::PATCH) => {
                return self.decorate(id, Decoration::Patch, &[]);
            }
            Some(HelperInvocation) => self.version >= 6,
            Some(RayTmaxKHR) => place.0 == Stage::Intersection,
            Some(SubgroupSize | SubgroupLocalInvocationId | SMIDNV | WarpIDNV)
            | Some(SubgroupEqMask | SubgroupGeMask | SubgroupGtMask | SubgroupLeMask | SubgroupLtMask) => {
                place.0 >= Stage::RayGeneration && place.0 != Stage::AnyHit
            }
            _ => false,
        };
        if is_volatile && !self.memory_model.is_vulkan() {
            self.decorate(id, Decoration::Volatile, &[]);
        }
    }

    fn require_built_in(&mut self, built_in: BuiltIn, stage: Stage) {
        use {BuiltIn::*, Stage::*};
        let capability = match (built_in, stage) {
            (PointSize, TessControl | TessEvaluation) => Capability::TessellationPointSize,
            (PointSize, Geometry) => Capability::GeometryPointSize,
            (Position | FragCoord | VertexIndex | InstanceIndex | GlobalInvocationId | LocalInvocationIndex, _)
            | (Layer | ViewportIndex, Mesh) => return,
            (Layer, Vertex | TessEvaluation) if self.version >= 5 => Capability::ShaderLayer,
            (ViewportIndex, Vertex | TessEvaluation) if self.version >= 5 => Capability::ShaderViewportIndex,
            (Layer | ViewportIndex, Vertex | TessEvaluation) => Capability::ShaderViewportIndexLayerEXT,
            (SubgroupSize | NumSubgroups | SubgroupId | SubgroupLocalInvocationId, _) => Capability::GroupNonUniform,
            (SubgroupEqMask | SubgroupGeMask | SubgroupGtMask | SubgroupLeMask | SubgroupLtMask, _) => {
                if self.version >= 3 { Capability::GroupNonUniformBallot } else { Capability::SubgroupBallotKHR }
            }
            (DrawIndex, _) => Capability::DrawParameters,
            _ => return self.require_enumerant(Kind::BuiltIn, built_in as u32),
        };
        self.require(capability);
    }

    fn write_workgroup_size(&mut self, entry: Id, size: [Value; 3]) {
        if let [Some(x), Some(y), Some(z)] = size.map(|extent| self.module.integer(extent)) {
            let mode = ExecutionMode::LocalSize as u32;
            return self.modes.put(Spv::ExecutionMode, &[entry, mode, x as u32, y as u32, z as u32]);
        }
        let [x, y, z] = size.map(|extent| self.unsigned_constant(extent));
        if self.version >= 6 {
            return self.modes.put(Spv::ExecutionModeId, &[entry, ExecutionMode::LocalSizeId as u32, x, y, z]);
        }
        // This built-in constant sets the size of every entry point in the module.
        let first = self.module.entry_points.iter().find(|entry| entry.workgroup_size.is_some());
        if first.is_some_and(|first| self.functions[first.function].id == entry) {
            let ty = self.type_id(Type::vector(Scalar::U32, 3));
            let id = self.declare(Spv::SpecConstantComposite, ty, &[x, y, z]);
            self.decorate(id, Decoration::BuiltIn, &[BuiltIn::WorkgroupSize as u32]);
        }
        if self.module.entry_points.iter().any(|other| other.workgroup_size.is_some_and(|other| other != size)) {
            self.fail("a specialized workgroup size needs `--entry`, or `--target-env vulkan1.3`, beside another size");
        }
        self.modes.put(Spv::ExecutionMode, &[entry, ExecutionMode::LocalSize as u32, 1, 1, 1]);
    }

    /// A constant or deferred integer as a `u32`.
    fn unsigned_constant(&mut self, value: Value) -> Id {
        match self.module.integer(value) {
            Some(number) => self.u32_id(number as u32),
            None if self.type_of(value) == Type::U32 => self.id(value),
            None => {
                let operands = [Spv::IAdd as u32, self.id(value), self.u32_id(0)];
                let ty = self.type_id(Type::U32);
                self.declare(Spv::SpecConstantOp, ty, &operands)
            }
        }
    }

    fn write_mode(&mut self, entry: Id, mode: ExecutionMode, operands: &[Value]) {
        let Some(row) = Kind::ExecutionMode.table().get(mode as u32) else { return };
        self.require_row(row);
        if mode == ExecutionMode::PostDepthCoverage {
            self.require_extension("SPV_KHR_post_depth_coverage");
        }
        let takes_ids = row.operands().iter().any(|operand| operand.0 == Kind::IdRef);
        let words: Operands = operands
            .iter()
            .map(|&operand| match self.module.integer(operand) {
                // The first operand of this mode is a type, for which any value of it stands.
                _ if mode == ExecutionMode::FPFastMathDefault && self.type_of(operand) != Type::U32 => {
                    self.type_id(self.type_of(operand))
                }
                _ if takes_ids => self.id(operand),
                Some(number) => number as u32,
                None if operand.is_deferred() => self.fail(format!("`{}` needs a fixed number", row.name())),
                None => operand.payload() as u32,
            })
            .collect();
        let op = if takes_ids { Spv::ExecutionModeId } else { Spv::ExecutionMode };
        self.modes.put_parts(op as u32, [entry, mode as u32], &words);
    }
}

/// Whether a block may have `built_in` as a member without the capability that its use needs.
pub fn is_declared_freely(built_in: BuiltIn) -> bool {
    matches!(built_in, BuiltIn::PointSize | BuiltIn::ClipDistance | BuiltIn::CullDistance)
}
