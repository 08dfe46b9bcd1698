//! The layout qualifiers and attributes that say how the stage runs.

use super::{ALTERNATIVES, settle};
use crate::extensions::Features;
use crate::lower::Lowerer;
use crate::lower::declaration::{Key, LayoutQualifiers};
use crate::syntax::Qualifiers;
use crate::words::Keywords;
use polyshade_base::Span;
use polyshade_cfamily::{Outcome, bail};
use polyshade_ir::{BuiltIn, Capability, ExecutionMode, Stage, Value};

impl Lowerer<'_> {
    /// Qualifiers that stand alone.
    pub(in crate::lower) fn defaults(&mut self, qualifiers: Qualifiers) -> Outcome<()> {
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
                        || (NonCoherentColorAttachmentReadEXT..=NonCoherentStencilAttachmentReadEXT).contains(&mode)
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
    pub(in crate::lower) fn add_variable_modes(&mut self, built_in: BuiltIn, layout: &LayoutQualifiers) -> Outcome<()> {
        layout.modes.iter().try_for_each(|&(mode, span)| match (built_in, mode) {
            (BuiltIn::FragCoord, ExecutionMode::OriginUpperLeft)
            | (BuiltIn::FragDepth, ExecutionMode::DepthReplacing) => Ok(()),
            (BuiltIn::FragDepth, _) if ALTERNATIVES[4].contains(&mode) => self.shader.add(mode, span),
            _ => bail!(span, "this layout qualifier does not apply to this variable"),
        })
    }

    pub(super) fn check_attributes(&mut self) -> Outcome<()> {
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

    pub(super) fn finish_modes(&mut self, main: Span) -> Outcome<()> {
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
}
