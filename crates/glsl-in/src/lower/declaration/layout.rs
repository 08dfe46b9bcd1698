//! `layout(…)`: what each identifier is, and where it may stand.

use polyshade_base::Span;
use polyshade_cfamily::ast::List;
use polyshade_cfamily::{Outcome, bail};
use polyshade_ir::{ExecutionMode, TexelFormat};

use crate::extensions::Features;
use crate::lower::Lowerer;
use crate::lower::memory_layout::Packing;
use crate::syntax::Argument;

/// The identifiers that are kept by themselves. Those up to `NumViews` take a number.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd)]
pub enum Key {
    Location,
    Component,
    Index,
    Binding,
    Set,
    Offset,
    Align,
    Attachment,
    ConstantId,
    ReferenceAlign,
    XfbBuffer,
    XfbOffset,
    XfbStride,
    Stream,
    SizeX,
    SizeY,
    SizeZ,
    SizeIdX,
    SizeIdY,
    SizeIdZ,
    Invocations,
    Vertices,
    MaxVertices,
    MaxPrimitives,
    NumViews,
    PushConstant,
    ShaderRecord,
    Reference,
    PrimitiveCulling,
    Packing,
    Majorness,
    Format,
    /// Something that only says how a stage runs.
    Mode,
}

#[derive(Clone, Default)]
pub struct LayoutQualifiers {
    /// Each key, with its number and where it is. Of several, the last counts.
    given: smallvec::SmallVec<[(Key, u32, Span); 4]>,
    pub packing: Option<Packing>,
    pub is_row_major: Option<bool>,
    pub format: Option<TexelFormat>,
    /// A primitive is named by the mode that it is for a geometry shader's input or output.
    pub modes: Vec<(ExecutionMode, Span)>,
}

impl LayoutQualifiers {
    pub fn get(&self, key: Key) -> Option<u32> {
        self.given.iter().rfind(|given| given.0 == key).map(|given| given.1)
    }

    pub fn extend(&mut self, later: Self) {
        self.given.extend(later.given);
        self.modes.extend(later.modes);
    }

    pub fn has(&self, key: Key) -> bool {
        self.get(key).is_some()
    }

    /// Fails at the first identifier that is not among the `allowed` ones for `what`.
    pub fn allow(&self, allowed: &[Key], what: &str) -> Outcome<()> {
        match self.given.iter().find(|given| !allowed.contains(&given.0)) {
            Some(&(.., span)) => bail!(span, "this layout qualifier does not apply to {what}"),
            None => Ok(()),
        }
    }
}

impl Lowerer<'_> {
    pub(in crate::lower) fn layout_qualifiers(&mut self, list: List<Argument>) -> Outcome<LayoutQualifiers> {
        let mut layout = LayoutQualifiers::default();
        for &Argument { name, value, span } in list.of(&self.syntax.arguments) {
            let text = name.map_or("", |name| self.text(name));
            let lowered = text.bytes().any(|byte| byte.is_ascii_uppercase()).then(|| text.to_ascii_lowercase());
            let Some((key, features)) = identify(lowered.as_deref().unwrap_or(text), span, &mut layout) else {
                bail!(span, "`{text}` is not a layout qualifier of Vulkan's GLSL");
            };
            if !features.is_empty() {
                self.need(features, span, &format!("`{text}`"))?;
            }
            let number = match (value, key <= Key::NumViews) {
                (Some(value), true) => self.natural(value, "a layout's value")?,
                (None, false) => 0,
                (None, true) => bail!(span, "`{text}` needs a value"),
                (Some(_), false) => bail!(span, "`{text}` takes no value"),
            };
            check_range(key, number, span)?;
            layout.given.push((key, number, span));
        }
        Ok(layout)
    }
}

fn check_range(key: Key, number: u32, span: Span) -> Outcome<()> {
    let (least, greatest) = match key {
        Key::Align | Key::ReferenceAlign if !number.is_power_of_two() => {
            bail!(span, "an alignment must be a power of two")
        }
        Key::Location => (0, 4094),
        Key::Component | Key::XfbBuffer | Key::Stream => (0, 3),
        Key::Index => (0, 1),
        Key::SizeX | Key::SizeY | Key::SizeZ | Key::Invocations | Key::Vertices | Key::NumViews => (1, 1 << 16),
        Key::MaxVertices | Key::MaxPrimitives => (0, 1 << 16),
        _ => (0, i32::MAX as u32),
    };
    if !(least..=greatest).contains(&number) {
        bail!(span, "this must be from {least} to {greatest}");
    }
    Ok(())
}

/// The key of an identifier in lower case, and the extensions that have it. What else it says goes to `layout`.
fn identify(text: &str, span: Span, layout: &mut LayoutQualifiers) -> Option<(Key, Features)> {
    let core = |key| Some((key, Features::empty()));
    match text {
        "location" => core(Key::Location),
        "binding" => core(Key::Binding),
        "set" => core(Key::Set),
        "component" => core(Key::Component),
        "index" => core(Key::Index),
        "offset" => core(Key::Offset),
        "align" => core(Key::Align),
        "input_attachment_index" => core(Key::Attachment),
        "constant_id" => core(Key::ConstantId),
        "xfb_buffer" => core(Key::XfbBuffer),
        "xfb_offset" => core(Key::XfbOffset),
        "xfb_stride" => core(Key::XfbStride),
        "stream" => core(Key::Stream),
        "local_size_x" => core(Key::SizeX),
        "local_size_y" => core(Key::SizeY),
        "local_size_z" => core(Key::SizeZ),
        "local_size_x_id" => core(Key::SizeIdX),
        "local_size_y_id" => core(Key::SizeIdY),
        "local_size_z_id" => core(Key::SizeIdZ),
        "invocations" => core(Key::Invocations),
        "vertices" => core(Key::Vertices),
        "max_vertices" => core(Key::MaxVertices),
        "max_primitives" => core(Key::MaxPrimitives),
        "push_constant" => core(Key::PushConstant),
        "num_views" => Some((Key::NumViews, Features::MULTIVIEW)),
        "shaderrecordext" => Some((Key::ShaderRecord, Features::RAY_TRACING)),
        "buffer_reference" => Some((Key::Reference, Features::REFERENCES)),
        "buffer_reference_align" => Some((Key::ReferenceAlign, Features::REFERENCES)),
        "primitive_culling" => core(Key::PrimitiveCulling),
        "std140" | "std430" => {
            layout.packing = Some(if text == "std140" { Packing::Std140 } else { Packing::Std430 });
            core(Key::Packing)
        }
        "scalar" => {
            layout.packing = Some(Packing::Scalar);
            Some((Key::Packing, Features::SCALAR_LAYOUT))
        }
        "row_major" | "column_major" => {
            layout.is_row_major = Some(text == "row_major");
            core(Key::Majorness)
        }
        _ if let Some((mode, features)) = mode(text) => {
            layout.modes.push((mode, span));
            Some((Key::Mode, features))
        }
        _ => {
            layout.format = Some(format(text)?);
            core(Key::Format)
        }
    }
}

fn mode(text: &str) -> Option<(ExecutionMode, Features)> {
    use ExecutionMode::*;
    let core = |mode| (mode, Features::empty());
    Some(match text {
        "points" => core(InputPoints),
        "lines" => core(InputLines),
        "lines_adjacency" => core(InputLinesAdjacency),
        "triangles" => core(Triangles),
        "triangles_adjacency" => core(InputTrianglesAdjacency),
        "line_strip" => core(OutputLineStrip),
        "triangle_strip" => core(OutputTriangleStrip),
        "quads" => core(Quads),
        "isolines" => core(Isolines),
        "equal_spacing" => core(SpacingEqual),
        "fractional_even_spacing" => core(SpacingFractionalEven),
        "fractional_odd_spacing" => core(SpacingFractionalOdd),
        "cw" => core(VertexOrderCw),
        "ccw" => core(VertexOrderCcw),
        "point_mode" => core(PointMode),
        "early_fragment_tests" => core(EarlyFragmentTests),
        "origin_upper_left" => core(OriginUpperLeft),
        "depth_any" => core(DepthReplacing),
        "depth_greater" => core(DepthGreater),
        "depth_less" => core(DepthLess),
        "depth_unchanged" => core(DepthUnchanged),
        "post_depth_coverage" => (PostDepthCoverage, Features::POST_DEPTH_COVERAGE),
        "non_coherent_color_attachment_readext" => (NonCoherentColorAttachmentReadEXT, Features::TILE_IMAGE),
        "non_coherent_depth_attachment_readext" => (NonCoherentDepthAttachmentReadEXT, Features::TILE_IMAGE),
        "non_coherent_stencil_attachment_readext" => (NonCoherentStencilAttachmentReadEXT, Features::TILE_IMAGE),
        "pixel_interlock_ordered" => (PixelInterlockOrderedEXT, Features::INTERLOCK),
        "pixel_interlock_unordered" => (PixelInterlockUnorderedEXT, Features::INTERLOCK),
        "sample_interlock_ordered" => (SampleInterlockOrderedEXT, Features::INTERLOCK),
        "sample_interlock_unordered" => (SampleInterlockUnorderedEXT, Features::INTERLOCK),
        "full_quads" => (RequireFullQuadsKHR, Features::QUAD_CONTROL),
        "quad_derivatives" => (QuadDerivativesKHR, Features::QUAD_CONTROL),
        "derivative_group_quadskhr" => (DerivativeGroupQuadsKHR, Features::COMPUTE_DERIVATIVES),
        "derivative_group_linearkhr" => (DerivativeGroupLinearKHR, Features::COMPUTE_DERIVATIVES),
        _ => return None,
    })
}

/// GLSL's names of formats differ from the IR's only in their endings.
fn format(text: &str) -> Option<TexelFormat> {
    const ENDINGS: [(&str, &str); 5] =
        [("_snorm", "snorm"), ("ui", "uint"), ("i", "sint"), ("f", "float"), ("", "unorm")];
    if text == "r11f_g11f_b10f" {
        return Some(TexelFormat::Rg11b10Ufloat);
    }
    let name = ENDINGS.iter().find_map(|(ending, ours)| Some(text.strip_suffix(ending)?.replace('_', "") + ours))?;
    TexelFormat::from_name(&name).filter(|&format| format != TexelFormat::Bgra8Unorm)
}
