//! How the stage runs, and what is settled once the whole source has been seen.

mod calls;
mod interface;
mod modes;

use polyshade_base::Span;
use polyshade_cfamily::lower::propagate_precise;
use polyshade_cfamily::{Outcome, bail};
use polyshade_ir::{
    Capability, EntryPoint, ExecutionMode, Function, FunctionId, Op, Scalar, Space, Stage, Type, Value,
};

use super::Lowerer;
use super::function::SignatureId;
use super::operand::{Marks, Operand};
use super::types::Sizing;

#[derive(Default)]
pub struct Shader {
    pub modes: Vec<(ExecutionMode, Vec<Value>)>,
    /// The arrays of vertices or primitives that state a size, which must be the stage's.
    pub stated_lengths: Vec<(Sizing, u32, Span)>,
    pub capture_buffer: u32,
    pub stream: u32,
    strides: [Option<u32>; 4],
    input_vertices: Option<u32>,
    output_vertices: Option<u32>,
    primitives: Option<u32>,
    sizes: [Option<u32>; 3],
    size_ids: [Option<u32>; 3],
    /// The workgroup's size, once something has used it.
    size: Option<[Value; 3]>,
}

/// The most vertices in a patch, which is the length of a tessellation shader's input arrays.
const PATCH_VERTICES: u32 = 32;

/// Modes of which a stage has one at most.
const ALTERNATIVES: [&[ExecutionMode]; 7] = {
    use ExecutionMode::*;
    [
        &[InputPoints, InputLines, InputLinesAdjacency, Triangles, InputTrianglesAdjacency, Quads, Isolines],
        &[OutputPoints, OutputLineStrip, OutputTriangleStrip, OutputLinesEXT, OutputTrianglesEXT],
        &[SpacingEqual, SpacingFractionalEven, SpacingFractionalOdd],
        &[VertexOrderCcw, VertexOrderCw],
        &[DepthGreater, DepthLess, DepthUnchanged],
        &[PixelInterlockOrderedEXT, PixelInterlockUnorderedEXT, SampleInterlockOrderedEXT, SampleInterlockUnorderedEXT],
        &[DerivativeGroupQuadsKHR, DerivativeGroupLinearKHR],
    ]
};

impl Shader {
    pub fn length_for(&self, source: Sizing) -> Option<u32> {
        match source {
            Sizing::Use => None,
            Sizing::Single => Some(1),
            Sizing::Redeclared(count) => Some(count),
            Sizing::InputVertices => self.input_vertices,
            Sizing::OutputVertices => self.output_vertices,
            Sizing::Primitives => self.primitives,
        }
        .map(|count| count.max(1))
    }

    pub fn set_stride(&mut self, buffer: u32, stride: Option<u32>, span: Span) -> Outcome<()> {
        settle(&mut self.strides[buffer as usize], stride, span)
    }

    pub fn has_any(&self, modes: &[ExecutionMode]) -> bool {
        self.modes.iter().any(|mode| modes.contains(&mode.0))
    }

    pub fn has_derivative_groups(&self) -> bool {
        self.has_any(ALTERNATIVES[6])
    }

    /// Adds a mode with no operands, which must not contradict another.
    fn add(&mut self, mode: ExecutionMode, span: Span) -> Outcome<()> {
        if !self.has_any(&[mode]) {
            if ALTERNATIVES.iter().any(|group| group.contains(&mode) && self.has_any(group)) {
                bail!(span, "this contradicts an earlier layout qualifier");
            }
            self.modes.push((mode, Vec::new()));
        }
        Ok(())
    }

    /// Adds `mode`, unless the stage has it or an alternative.
    pub fn add_default(&mut self, mode: ExecutionMode) {
        let _ = self.add(mode, Span::NONE);
    }
}

/// Takes a number that may be stated again, but not changed.
fn settle(slot: &mut Option<u32>, stated: Option<u32>, span: Span) -> Outcome<()> {
    if stated.is_some_and(|stated| *slot.get_or_insert(stated) != stated) {
        bail!(span, "this contradicts an earlier layout qualifier");
    }
    Ok(())
}

impl Lowerer<'_> {
    /// Sets what the stage implies before anything is declared.
    pub(super) fn start(&mut self) {
        if matches!(self.stage, Stage::TessControl | Stage::TessEvaluation) {
            self.shader.input_vertices = Some(PATCH_VERTICES);
        }
        if self.profile.uses_vulkan_memory_model {
            self.use_vulkan_memory_model();
        }
    }

    pub(super) fn use_vulkan_memory_model(&mut self) {
        let capabilities = &mut self.builder.module.requirements.capabilities;
        if !capabilities.contains(&Capability::VulkanMemoryModel) {
            capabilities.push(Capability::VulkanMemoryModel);
        }
    }

    /// `gl_WorkGroupSize`
    pub(super) fn workgroup_size_constant(&mut self, span: Span) -> Outcome<Operand> {
        self.need_stage(&[Stage::Compute, Stage::Task, Stage::Mesh], span, "gl_WorkGroupSize")?;
        if self.shader.sizes.iter().chain(&self.shader.size_ids).all(Option::is_none)
            && self
                .syntax
                .arguments
                .iter()
                .any(|argument| argument.name.is_some_and(|name| self.text(name).starts_with("local_size")))
        {
            bail!(span, "`gl_WorkGroupSize` is used before the size is declared");
        }
        let (ty, size) = (Type::vector(Scalar::U32, 3), self.workgroup_size(span));
        Ok(Operand::value(self.apply(Op::Construct, ty, &size), ty).marked(Marks::HIGH))
    }

    fn workgroup_size(&mut self, span: Span) -> [Value; 3] {
        let size = [0, 1, 2].map(|axis| {
            let fixed = Operand::value(self.builder.u32(self.shader.sizes[axis].unwrap_or(1)), Type::U32);
            match (
                self.shader.size.map(|size| size[axis]).filter(|known| known.is_deferred()),
                self.shader.size_ids[axis],
            ) {
                (Some(known), _) => known,
                (None, Some(id)) => {
                    let name = self.builder.module.names.intern(["local_size_x", "local_size_y", "local_size_z"][axis]);
                    self.specialization_constant(name, id, fixed, span)
                }
                (None, None) => fixed.get(),
            }
        });
        *self.shader.size.insert(size)
    }

    pub(super) fn finish(&mut self) -> Outcome<()> {
        self.lower_variants();
        self.check_attributes()?;
        if self.diagnostics.has_errors() {
            return Ok(());
        }
        let main = self.main()?;
        let (span, main_id) = (self.functions.signatures[main].syntax.span, self.functions.signatures[main].id);
        self.check_calls(main)?;
        self.finish_modes(span)?;
        self.fix_lengths()?;
        self.finish_loose_uniforms()?;
        self.finish_interface()?;
        let function = if self.globals.has_initializers { self.wrap(main_id, span) } else { main_id };
        let workgroup_size =
            matches!(self.stage, Stage::Compute | Stage::Task | Stage::Mesh).then(|| self.workgroup_size(span));
        let module = &mut *self.builder.module;
        // The next stage may read an input's location even if this one never touches it.
        let passed_on = module.globals.handles().filter(|&global| matches!(module.pointer_of(global).space, Space::Raw(class) if class != polyshade_ir::spirv::StorageClass::ShaderRecordBufferKHR));
        let kept =
            self.globals.varyings.iter().map(|varying| varying.global).chain(passed_on).map(Value::from).collect();
        module.functions[function].static_uses = kept;
        let (name, modes) =
            (module.names.intern(self.options.entry.unwrap_or("main")), std::mem::take(&mut self.shader.modes));
        module.entry_points.push(EntryPoint {
            name,
            stage: self.stage,
            function,
            workgroup_size,
            subgroup_size: None,
            modes,
        });
        if self.precise.is_some() {
            propagate_precise(module);
        }
        Ok(())
    }

    fn main(&self) -> Outcome<SignatureId> {
        let found = self.builder.module.names.find("main").and_then(|name| self.find_plain_function(name));
        match found.map(|id| (id, &self.functions.signatures[id])) {
            Some((id, main)) if main.result == Type::VOID && main.syntax.body.is_some() => Ok(id),
            Some((_, main)) => bail!(main.syntax.span, "`main` must be defined, as `void main()`"),
            None => bail!(Span::NONE, "there is no `void main()`"),
        }
    }

    /// The entry point that initializes the globals and then calls `main`.
    fn wrap(&mut self, main: FunctionId, span: Span) -> FunctionId {
        self.builder.emit(Op::Call, Type::VOID, &[main.into()]);
        let (code, module) = (self.builder.finish(Type::VOID), &mut *self.builder.module);
        let name = std::mem::replace(&mut module.functions[main].name, module.names.intern("main_body"));
        module.functions.push(Function { code, ..Function::new(name, Type::VOID, span) })
    }

    fn fix_lengths(&mut self) -> Outcome<()> {
        let Self { shader, types, .. } = self;
        let is_patch_input = |source| source == Sizing::InputVertices && shader.input_vertices == Some(PATCH_VERTICES);
        for &(source, count, span) in &shader.stated_lengths {
            if let Some(expected) = shader
                .length_for(source)
                .filter(|&expected| expected != count && !(matches!(source, Sizing::Redeclared(_)) && count < 3))
            {
                bail!(
                    span,
                    "this array must have {expected} elements{}, or no size",
                    if is_patch_input(source) { ", as `gl_MaxPatchVertices` says" } else { "" }
                );
            }
        }
        if types
            .implicit
            .iter()
            .any(|implicit| shader.length_for(implicit.source).is_some_and(|count| implicit.used > count))
        {
            bail!(Span::NONE, "an array of vertices is indexed beyond the size that a later layout gives it");
        }
        self.builder.module.types.fix_lengths(|value| {
            let implicit = types.implicit.get(value.payload()).filter(|_| !value.is_deferred())?;
            Some(shader.length_for(implicit.source).unwrap_or(implicit.used.max(1)))
        });
        Ok(())
    }
}
