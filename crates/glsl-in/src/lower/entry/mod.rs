//! How the stage runs, and what is settled once the whole source has been seen.

mod interface;

use polyshade_base::{Arena, Span};
use polyshade_cfamily::lower::propagate_precise;
use polyshade_cfamily::{Failure, Outcome, bail};
use polyshade_ir::{
    BuiltIn, Capability, EntryPoint, ExecutionMode, Function, FunctionId, Op, Scalar, Space, Stage, Type, Value,
};

use super::Lowerer;
use super::declaration::{Key, LayoutQualifiers};
use super::function::SignatureId;
use super::operand::{Marks, Operand};
use super::types::Sizing;
use crate::extensions::Features;
use crate::syntax::Qualifiers;
use crate::words::Keywords;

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
    /// Qualifiers that stand alone.
    pub(super) fn defaults(&mut self, qualifiers: Qualifiers) -> Outcome<()> {
        let (layout, span) = (self.layout_qualifiers(qualifiers.layout)?, qualifiers.span);
        match qualifiers.keywords {
            Keywords::UNIFORM => self.set_block_defaults(false, &layout),
            Keywords::BUFFER => self.set_block_defaults(true, &layout),
            Keywords::IN => self.input_defaults(&layout, span),
            Keywords::OUT => self.output_defaults(&layout, span),
            none if none.is_empty() && (layout.has(Key::PrimitiveCulling) || !qualifiers.intrinsics.is_empty()) => {
                let capability =
                    layout.has(Key::PrimitiveCulling).then_some(Capability::RayTraversalPrimitiveCullingKHR);
                self.builder.module.requirements.capabilities.extend(capability);
                self.intrinsic_modes(qualifiers)
            }
            _ => bail!(span, "expected a declaration, or `in`, `out`, `uniform` or `buffer` alone"),
        }
    }

    fn input_defaults(&mut self, layout: &LayoutQualifiers, span: Span) -> Outcome<()> {
        use {ExecutionMode::*, Key::*};
        const SIZES: &[Key] = &[SizeX, SizeY, SizeZ, SizeIdX, SizeIdY, SizeIdZ, Mode];
        let allowed = match self.stage {
            Stage::Compute | Stage::Task | Stage::Mesh => SIZES,
            Stage::Geometry => &[Mode, Key::Invocations],
            _ => &[Mode, NumViews],
        };
        layout.allow(allowed, &format!("a {} shader's input", self.stage.name()))?;
        for &(mode, span) in &layout.modes {
            let vertices = [InputPoints, InputLines, Triangles, InputLinesAdjacency, Quads, InputTrianglesAdjacency]
                .iter()
                .position(|&known| known == mode);
            let fits = match self.stage {
                Stage::Geometry => vertices.is_some() && mode != Quads,
                Stage::TessEvaluation => {
                    matches!(mode, Triangles | Quads | Isolines | PointMode)
                        || ALTERNATIVES[2..4].concat().contains(&mode)
                }
                Stage::Fragment => {
                    matches!(mode, EarlyFragmentTests | PostDepthCoverage | RequireFullQuadsKHR | QuadDerivativesKHR)
                        || ALTERNATIVES[5].contains(&mode)
                }
                _ => allowed == SIZES && ALTERNATIVES[6].contains(&mode),
            };
            if !fits {
                bail!(span, "this layout qualifier does not apply to a {} shader's input", self.stage.name());
            }
            self.shader.add(mode, span)?;
            if self.stage == Stage::Geometry {
                self.shader.input_vertices = vertices.map(|position| position as u32 + 1);
            }
        }
        let shader = &mut self.shader;
        for (slot, key) in shader.sizes.iter_mut().chain(&mut shader.size_ids).zip(SIZES) {
            settle(slot, layout.get(*key), span)?;
        }
        self.counted_mode(ExecutionMode::Invocations, layout.get(Key::Invocations), span)
    }

    fn output_defaults(&mut self, layout: &LayoutQualifiers, span: Span) -> Outcome<()> {
        use {ExecutionMode::*, Key::*};
        let allowed: &[_] = match self.stage {
            Stage::TessControl => &[Vertices, XfbBuffer, XfbStride],
            Stage::Geometry => &[Mode, MaxVertices, Stream, XfbBuffer, XfbStride],
            Stage::Mesh => &[Mode, MaxVertices, MaxPrimitives],
            Stage::Vertex | Stage::TessEvaluation => &[XfbBuffer, XfbStride],
            _ => &[],
        };
        layout.allow(allowed, &format!("a {} shader's output", self.stage.name()))?;
        for &(mode, span) in &layout.modes {
            let mode = match (mode, self.stage) {
                (InputPoints, _) => OutputPoints,
                (OutputLineStrip | OutputTriangleStrip, Stage::Geometry) => mode,
                (InputLines, Stage::Mesh) => OutputLinesEXT,
                (Triangles, Stage::Mesh) => OutputTrianglesEXT,
                _ => bail!(span, "this layout qualifier does not apply to a {} shader's output", self.stage.name()),
            };
            self.shader.add(mode, span)?;
        }
        let (shader, vertices) = (&mut self.shader, layout.get(Vertices).or(layout.get(MaxVertices)));
        (shader.stream, shader.capture_buffer) =
            (layout.get(Stream).unwrap_or(shader.stream), layout.get(XfbBuffer).unwrap_or(shader.capture_buffer));
        shader.set_stride(shader.capture_buffer, layout.get(XfbStride), span)?;
        (shader.output_vertices, shader.primitives) =
            (vertices.or(shader.output_vertices), layout.get(MaxPrimitives).or(shader.primitives));
        self.counted_mode(OutputVertices, vertices, span)?;
        self.counted_mode(OutputPrimitivesEXT, layout.get(MaxPrimitives), span)
    }

    fn counted_mode(&mut self, mode: ExecutionMode, count: Option<u32>, span: Span) -> Outcome<()> {
        let Some(operands) = count.map(|count| vec![Value::literal(count)]) else { return Ok(()) };
        match self.shader.modes.iter().find(|known| known.0 == mode) {
            Some(known) if known.1 != operands => bail!(span, "this contradicts an earlier layout qualifier"),
            Some(_) => {}
            None => self.shader.modes.push((mode, operands)),
        }
        Ok(())
    }

    /// Takes the modes that a redeclared built-in variable states.
    pub(super) fn add_variable_modes(&mut self, built_in: BuiltIn, layout: &LayoutQualifiers) -> Outcome<()> {
        layout.modes.iter().try_for_each(|&(mode, span)| match (built_in, mode) {
            (BuiltIn::FragCoord, ExecutionMode::OriginUpperLeft)
            | (BuiltIn::FragDepth, ExecutionMode::DepthReplacing) => Ok(()),
            (BuiltIn::FragDepth, _) if ALTERNATIVES[4].contains(&mode) => self.shader.add(mode, span),
            _ => bail!(span, "this layout qualifier does not apply to this variable"),
        })
    }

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

    /// Refuses recursion anywhere, and a call of an undefined function from what `main` reaches.
    fn check_calls(&mut self, main: SignatureId) -> Outcome<()> {
        let (signatures, calls) = (&self.functions.signatures, &mut self.functions.calls);
        calls.sort_by_key(|call| call.0.unwrap_or(main));
        let calls_of = |id| {
            &calls[calls.partition_point(|call| call.0.unwrap_or(main) < id)
                ..calls.partition_point(|call| call.0.unwrap_or(main) <= id)]
        };
        // `Some(true)` while a function is on the path.
        let mut states = Arena::<SignatureId, _>::filled(None, signatures.len());
        for root in [main].into_iter().chain(signatures.handles()) {
            let mut path = Vec::from_iter(states[root].is_none().then(|| (root, calls_of(root))));
            while let Some((caller, rest)) = path.last_mut() {
                states[*caller] = Some(!rest.is_empty());
                let Some(&(_, callee, span)) = rest.split_off_first() else {
                    path.pop();
                    continue;
                };
                match states[callee] {
                    _ if callee == main => bail!(span, "`main` cannot be called"),
                    Some(true) => bail!(span, "this call is recursive, which GLSL does not allow"),
                    None if root == main && signatures[callee].syntax.body.is_none() => {
                        return Err(Failure::new(span, "this function is never defined")
                            .note(signatures[callee].syntax.span, "declared here"));
                    }
                    None => path.push((callee, calls_of(callee))),
                    Some(false) => {}
                }
            }
        }
        self.stub_undefined_functions();
        Ok(())
    }

    /// Gives each function that has no body the parameters that unreachable code calls it with.
    fn stub_undefined_functions(&mut self) {
        for id in self.functions.signatures.handles() {
            let signature = &self.functions.signatures[id];
            if signature.syntax.body.is_some() {
                continue;
            }
            let (parameters, result, function) = (signature.parameters.clone(), signature.result, signature.id);
            let outer = std::mem::take(&mut self.builder.draft);
            for parameter in parameters
                .into_iter()
                .filter(|_| self.functions.calls.iter().any(|call| call.1 == id))
                .collect::<Vec<_>>()
            {
                let ty = self.passed_type(parameter, parameter.ty);
                self.builder.emit(Op::Parameter, ty, &[]);
            }
            self.builder.module.functions[function].code = self.builder.finish(result);
            self.builder.draft = outer;
        }
    }

    fn check_attributes(&mut self) -> Outcome<()> {
        for &(name, span) in &self.syntax.attributes {
            let (features, mode) = match self.text(name) {
                "subgroup_uniform_control_flow" => {
                    (Features::UNIFORM_CONTROL_FLOW, Some(ExecutionMode::SubgroupUniformControlFlowKHR))
                }
                "maximally_reconverges" => (Features::RECONVERGENCE, Some(ExecutionMode::MaximallyReconvergesKHR)),
                _ => (Features::ATTRIBUTES | Features::UNIFORM_CONTROL_FLOW | Features::RECONVERGENCE, None),
            };
            self.need(features, span, "this attribute")?;
            mode.into_iter().for_each(|mode| self.shader.add_default(mode));
        }
        Ok(())
    }

    fn finish_modes(&mut self, main: Span) -> Outcome<()> {
        use ExecutionMode::*;
        let needed: &[(&[ExecutionMode], &str)] = match self.stage {
            Stage::TessControl => &[(&[OutputVertices], "layout(vertices = …) out;")],
            Stage::TessEvaluation => &[(ALTERNATIVES[0], "layout(triangles) in;")],
            Stage::Geometry => &[
                (ALTERNATIVES[0], "layout(triangles) in;"),
                (ALTERNATIVES[1], "layout(triangle_strip) out;"),
                (&[OutputVertices], "layout(max_vertices = …) out;"),
            ],
            Stage::Mesh => &[
                (ALTERNATIVES[1], "layout(triangles) out;"),
                (&[OutputVertices], "layout(max_vertices = …) out;"),
                (&[OutputPrimitivesEXT], "layout(max_primitives = …) out;"),
            ],
            _ => &[],
        };
        if let Some((_, example)) = needed.iter().find(|(modes, _)| !self.shader.has_any(modes)) {
            bail!(main, "a {} shader needs a declaration such as `{example}`", self.stage.name());
        }
        match self.stage {
            Stage::TessEvaluation => {
                [SpacingEqual, VertexOrderCcw].into_iter().for_each(|mode| self.shader.add_default(mode))
            }
            Stage::Geometry if !self.shader.has_any(&[Invocations]) => self.counted_mode(Invocations, Some(1), main)?,
            Stage::Fragment
                if self.shader.has_any(&[PostDepthCoverage]) && !self.shader.has_any(&[EarlyFragmentTests]) =>
            {
                self.need(Features::EARLY_COVERAGE, main, "`post_depth_coverage` without `early_fragment_tests`")?;
                self.shader.add_default(EarlyFragmentTests);
            }
            _ => {}
        }
        if self.profile.has(Features::COMPUTE_DERIVATIVES)
            && self.stage == Stage::Compute
            && !self.shader.has_derivative_groups()
        {
            bail!(
                main,
                "derivatives need `layout(derivative_group_quadsKHR) in;` or `layout(derivative_group_linearKHR) in;`"
            );
        }
        let [x, y, z] = self.shader.sizes.map(|size| u64::from(size.unwrap_or(1)));
        let fits = if self.shader.has_any(&[DerivativeGroupQuadsKHR]) {
            x % 2 == 0 && y % 2 == 0
        } else {
            (x * y * z) % 4 == 0
        };
        if self.shader.has_derivative_groups() && !fits && self.shader.size_ids.iter().all(Option::is_none) {
            bail!(main, "the workgroup cannot be divided into groups of four for derivatives");
        }
        Ok(())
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
