//! GLSL's inputs, outputs and modes. A file holds one entry point, which is `main`.

use polyshade_ir::{
    Attributes, BuiltIn, Decoration, EntryPoint, ExecutionMode, GlobalId, Module, Qualifiers, Reach, Scalar, Space,
    Stage, Type, TypeKind,
};

use super::{Glsl, NEVER, Printer, require, require_vulkan};
use crate::print::{Dialect, Level, Node, emit, has_mode, mode_operand};

pub(super) fn declare_interface(p: &mut Printer) {
    let [entry] = &p.module.entry_points[..] else {
        let advice = if p.module.entry_points.is_empty() { "this module has none" } else { "choose it with `--entry`" };
        return p.fail(format!("a GLSL file holds one entry point; {advice}"));
    };
    p.span = p.module.functions[entry.function].span;
    let text = p.capture(|p| {
        modes(p, entry);
        for id in Reach::of(p.module, [entry.function]).globals {
            let global = &p.module.globals[id];
            if matches!(p.module.pointer_of(id).space, Space::Input | Space::Output) {
                p.span = if global.span.end == 0 { p.span } else { global.span };
                match global.attributes.built_in {
                    Some(built_in) => declare_built_in(p, entry, id, built_in),
                    None => declare_varying(p, entry.stage, id),
                }
            }
        }
    });
    if !text.is_empty() {
        p.declare(|p| emit!(p, text));
    }
}

fn modes(p: &mut Printer, entry: &EntryPoint) {
    use ExecutionMode::*;
    match entry.stage {
        Stage::Vertex | Stage::Fragment => {}
        Stage::Compute => require(p, 430, 310, "compute shaders"),
        Stage::Geometry => require(p, 330, 320, "geometry shaders"),
        Stage::TessControl | Stage::TessEvaluation => require(p, 400, 320, "tessellation"),
        _ => unreachable!("other stages have been refused"),
    }
    if let Some(size) = entry.workgroup_size {
        emit!(p, "layout(");
        p.list(size.into_iter().zip(['x', 'y', 'z']), |p, (extent, axis)| {
            let (number, id) = p.default_of(extent);
            emit!(p, "local_size_", axis, " = ", number);
            id.into_iter().for_each(|id| emit!(p, ", local_size_", axis, "_id = ", id));
        });
        emit!(p, ") in;\n");
    }
    for &(mode, _) in &entry.modes {
        let (qualifier, direction) = match (mode, entry.stage) {
            (OutputVertices, Stage::TessControl) => ("vertices = ", "out"),
            (_, Stage::TessControl) | (OutputVertices, Stage::TessEvaluation) => continue,
            (OutputVertices, _) => ("max_vertices = ", "out"),
            (Invocations, _) if mode_operand(p.module, entry, mode) > Some(1) => ("invocations = ", "in"),
            (OutputPoints, _) => ("points", "out"),
            (OutputLineStrip, _) => ("line_strip", "out"),
            (OutputTriangleStrip, _) => ("triangle_strip", "out"),
            _ => (input_qualifier(p, mode), "in"),
        };
        if !qualifier.is_empty() {
            emit!(p, "layout(", qualifier, mode_operand(p.module, entry, mode), ") ", direction, ";\n");
        }
    }
}

/// The qualifier that states `mode`; none for a mode that changes no result, or is stated elsewhere.
fn input_qualifier(p: &mut Printer, mode: ExecutionMode) -> &'static str {
    use ExecutionMode::*;
    let (qualifier, extension) = match mode {
        InputPoints => return "points",
        InputLines => return "lines",
        InputLinesAdjacency => return "lines_adjacency",
        Triangles => return "triangles",
        InputTrianglesAdjacency => return "triangles_adjacency",
        Quads => return "quads",
        Isolines => return "isolines",
        SpacingEqual => return "equal_spacing",
        SpacingFractionalEven => return "fractional_even_spacing",
        SpacingFractionalOdd => return "fractional_odd_spacing",
        VertexOrderCw => return "cw",
        VertexOrderCcw => return "ccw",
        PointMode => return "point_mode",
        EarlyFragmentTests => {
            require(p, 420, 310, "early fragment tests");
            return "early_fragment_tests";
        }
        DerivativeGroupQuadsKHR => ("derivative_group_quadsKHR", "GL_KHR_compute_shader_derivatives"),
        DerivativeGroupLinearKHR => ("derivative_group_linearKHR", "GL_KHR_compute_shader_derivatives"),
        PostDepthCoverage => ("post_depth_coverage", "GL_ARB_post_depth_coverage"),
        PixelInterlockOrderedEXT => ("pixel_interlock_ordered", "GL_ARB_fragment_shader_interlock"),
        PixelInterlockUnorderedEXT => ("pixel_interlock_unordered", "GL_ARB_fragment_shader_interlock"),
        SampleInterlockOrderedEXT => ("sample_interlock_ordered", "GL_ARB_fragment_shader_interlock"),
        SampleInterlockUnorderedEXT => ("sample_interlock_unordered", "GL_ARB_fragment_shader_interlock"),
        _ => return "",
    };
    p.direct(extension);
    qualifier
}

/// Whether a variable in `space` has an element for each vertex.
fn has_vertices(stage: Stage, space: Space, qualifiers: Qualifiers) -> bool {
    let is_arrayed = stage == Stage::TessControl
        || space == Space::Input && matches!(stage, Stage::TessEvaluation | Stage::Geometry);
    is_arrayed && !qualifiers.contains(Qualifiers::PATCH)
}

/// `PATCH`, if the members of a block say it. GLSL says it of the block.
fn patch_of(module: &Module, ty: Type) -> Qualifiers {
    let members = module.types.members(module.types.innermost(ty)).iter().filter_map(|it| it.attributes.as_ref());
    members.fold(Qualifiers::empty(), |all, member| all | member.qualifiers) & Qualifiers::PATCH
}

fn declare_varying(p: &mut Printer, stage: Stage, id: GlobalId) {
    let (module, pointer) = (p.module, p.module.pointer_of(id));
    let (mut attributes, mut ty) = (module.globals[id].attributes.clone(), pointer.pointee);
    let is_linked = !matches!((stage, pointer.space), (Stage::Vertex, Space::Input) | (Stage::Fragment, Space::Output));
    let label = match attributes.location.take_if(|_| is_linked && !p.glsl_version().has(410, 310)) {
        // Early versions link by name.
        Some(location) => {
            if !matches!(stage, Stage::Vertex | Stage::Fragment) {
                require(p, 410, 320, "locations between the vertex and the fragment stage");
            }
            let label = p.namer.verbatim(&format!("_{location}_varying"));
            p.set_path(id, |p| emit!(p, label));
            label
        }
        None => p.global_label(id),
    };
    attributes.qualifiers |= patch_of(module, ty);
    let is_arrayed = has_vertices(stage, pointer.space, attributes.qualifiers) && !ty.is_numeric();
    if is_arrayed {
        ty = module.types.part(ty, 0).unwrap_or(ty);
    }
    if !is_linked || stage == Stage::Fragment {
        attributes.qualifiers &= if is_linked { !Qualifiers::INVARIANT } else { Qualifiers::empty() };
    }
    let innermost = module.types.innermost(ty);
    qualifiers(p, &attributes, ty, pointer.space, is_linked);
    emit!(p, if pointer.space == Space::Input { "in " } else { "out " });
    match module.types.kind(innermost) {
        TypeKind::Struct(declaration) if module.types.structs[declaration].is_block => {
            require(p, 330, 320, "blocks of inputs or outputs");
            emit!(p, p.namer.global(module.types.structs[declaration].name), " {\n");
            p.notes.block_space = Some(pointer.space);
            p.fields(declaration, innermost);
            p.notes.block_space = None;
            emit!(p, '}');
        }
        _ => emit!(p, innermost),
    }
    emit!(p, ' ', label, is_arrayed.then_some("[]"));
    p.extents(ty);
    emit!(p, ";\n");
}

/// The qualifiers of an input, an output, or a member of a block of them.
pub(super) fn qualifiers(p: &mut Printer, attributes: &Attributes, ty: Type, space: Space, is_linked: bool) {
    let others =
        attributes.decorations.iter().filter(|_| space == Space::Output).filter_map(|(decoration, operands)| {
            let names = [
                (Decoration::Stream, "stream"),
                (Decoration::XfbBuffer, "xfb_buffer"),
                (Decoration::XfbStride, "xfb_stride"),
                (Decoration::Offset, "xfb_offset"),
            ];
            Some((names.into_iter().find(|name| name.0 == *decoration)?.1, operands.first().copied()))
        });
    let own =
        [("location", attributes.location), ("component", attributes.component), ("index", attributes.blend_source)];
    let numbers: Vec<_> = own.into_iter().chain(others).filter_map(|(name, number)| Some((name, number?))).collect();
    if attributes.component.is_some() {
        require(p, 440, NEVER, "inputs or outputs that share a location");
    }
    if attributes.blend_source.is_some() && p.glsl_version().is_es() {
        p.direct("GL_EXT_blend_func_extended");
    }
    if !numbers.is_empty() {
        emit!(p, "layout(");
        p.list(numbers, |p, (name, number)| emit!(p, name, " = ", number));
        emit!(p, ") ");
    }
    let has = |qualifier| attributes.qualifiers.intersects(qualifier);
    let is_flat =
        has(Qualifiers::FLAT | Qualifiers::FLAT_EITHER) || is_linked && !has(Qualifiers::PATCH) && is_discrete(p, ty);
    emit!(
        p,
        has(Qualifiers::INVARIANT).then_some("invariant "),
        (has(Qualifiers::PATCH) && p.notes.block_space.is_none()).then_some("patch ")
    );
    if has(Qualifiers::PER_VERTEX) {
        require_vulkan(p, "GL_EXT_fragment_shader_barycentric", "inputs for each vertex");
        return emit!(p, "pervertexEXT ");
    }
    if is_flat {
        return emit!(p, "flat ");
    }
    if has(Qualifiers::LINEAR) {
        require(p, 330, NEVER, "interpolation without perspective");
        emit!(p, "noperspective ");
    }
    if has(Qualifiers::SAMPLE) {
        require(p, 400, 320, "interpolation for each sample");
    }
    emit!(p, has(Qualifiers::SAMPLE).then_some("sample ").or(has(Qualifiers::CENTROID).then_some("centroid ")));
}

/// Whether `ty` holds something that cannot be interpolated. A block's members say that for themselves.
fn is_discrete(p: &Printer, ty: Type) -> bool {
    let ty = p.module.types.innermost(ty);
    let members =
        p.module.types.as_struct(ty).filter(|declaration| !declaration.is_block).map_or(&[][..], |it| &it.members);
    ty.scalar().is_some_and(|scalar| !matches!(scalar, Scalar::F16 | Scalar::F32))
        || members.iter().any(|it| is_discrete(p, it.ty))
}

fn is_in_vertex(built_in: BuiltIn) -> bool {
    matches!(built_in, BuiltIn::Position | BuiltIn::PointSize | BuiltIn::ClipDistance | BuiltIn::CullDistance)
}

/// Prints `it`, an access to `global`, if that is a built-in value of each vertex, or a control shader's target.
pub(super) fn per_vertex(p: &mut Printer, global: GlobalId, it: Node) -> bool {
    let (pointer, attributes) = (p.module.pointer_of(global), &p.module.globals[global].attributes);
    let is_arrayed = |entry: &EntryPoint| {
        has_vertices(entry.stage, pointer.space, attributes.qualifiers | patch_of(p.module, pointer.pointee))
    };
    if !matches!(pointer.space, Space::Input | Space::Output)
        || !attributes.built_in.is_none_or(is_in_vertex)
        || !p.module.entry_points.iter().any(is_arrayed)
    {
        return false;
    }
    match (attributes.built_in, pointer.space) {
        (None, _) => p.global(global),
        (_, space) => emit!(p, if space == Space::Input { "gl_in" } else { "gl_out" }),
    }
    // A control shader may write only its own vertex, and must say so in these very words.
    if std::mem::take(&mut p.notes.is_storing) && pointer.space == Space::Output {
        emit!(p, "[gl_InvocationID]");
    } else {
        emit!(p, '[', (it.operands[1], Level::Whole), ']');
    }
    if attributes.built_in.is_some() {
        emit!(p, '.');
        p.global(global);
    }
    p.parts(p.module.types.part(pointer.pointee, 0).unwrap_or(pointer.pointee), &it.operands[2..], it);
    true
}

fn declare_built_in(p: &mut Printer, entry: &EntryPoint, id: GlobalId, built_in: BuiltIn) {
    let (pointer, qualifiers) = (p.module.pointer_of(id), p.module.globals[id].attributes.qualifiers);
    let name = spelling(p, built_in, entry.stage, pointer.space);
    p.set_path(id, |p| emit!(p, name));
    let is_arrayed = has_vertices(entry.stage, pointer.space, Qualifiers::empty());
    match built_in {
        BuiltIn::Position if qualifiers.contains(Qualifiers::INVARIANT) && !is_arrayed => {
            emit!(p, "invariant gl_Position;\n")
        }
        BuiltIn::ClipDistance | BuiltIn::CullDistance if !is_arrayed => {
            emit!(p, if pointer.space == Space::Input { "in " } else { "out " });
            let label = p.namer.verbatim(name);
            Glsl.declarator(p, pointer.pointee, label);
            emit!(p, ";\n");
        }
        BuiltIn::FragDepth if p.glsl_version().has(420, NEVER) => {
            let bounds = [(ExecutionMode::DepthLess, "less"), (ExecutionMode::DepthGreater, "greater")];
            if let Some((_, bound)) = bounds.into_iter().find(|bound| has_mode(entry, bound.0)) {
                emit!(p, "layout(depth_", bound, ") out float gl_FragDepth;\n");
            }
        }
        _ => {}
    }
}

pub(super) fn is_of_subgroups(built_in: BuiltIn) -> bool {
    use BuiltIn::*;
    matches!(built_in, SubgroupSize | SubgroupLocalInvocationId | SubgroupId | NumSubgroups)
        || (SubgroupEqMask..=SubgroupLtMask).contains(&built_in)
}

fn spelling(p: &mut Printer, built_in: BuiltIn, stage: Stage, space: Space) -> &'static str {
    use BuiltIn::*;
    let (is_vulkan, is_es) = (p.is_vulkan(), p.glsl_version().is_es());
    let is_early_stage = matches!(stage, Stage::Vertex | Stage::TessEvaluation);
    let (desktop, es) = match built_in {
        SampleId | SamplePosition | SampleMask => (400, 320),
        PrimitiveId | Layer => (if stage == Stage::Fragment && built_in == Layer { 430 } else { 330 }, 320),
        ViewportIndex => (430, NEVER),
        CullDistance => (450, 300),
        HelperInvocation => (450, 310),
        BaseVertex | BaseInstance | DrawIndex => (460, NEVER),
        _ => (0, 0),
    };
    require(p, desktop, es, "such built-in value");
    let extension = match built_in {
        ClipDistance | CullDistance if is_es => Some("GL_EXT_clip_cull_distance"),
        Layer | ViewportIndex if is_early_stage => Some("GL_ARB_shader_viewport_layer_array"),
        SubgroupSize | SubgroupLocalInvocationId | SubgroupId | NumSubgroups => Some("GL_KHR_shader_subgroup_basic"),
        _ if is_of_subgroups(built_in) => Some("GL_KHR_shader_subgroup_ballot"),
        ViewIndex => Some("GL_EXT_multiview"),
        DeviceIndex => Some("GL_EXT_device_group"),
        FragStencilRefEXT => Some("GL_ARB_shader_stencil_export"),
        BaryCoordKHR | BaryCoordNoPerspKHR => Some("GL_EXT_fragment_shader_barycentric"),
        ShadingRateKHR | PrimitiveShadingRateKHR => Some("GL_EXT_fragment_shading_rate"),
        _ => None,
    };
    extension.into_iter().for_each(|extension| p.direct(extension));
    match built_in {
        VertexIndex if !is_vulkan => "gl_VertexID",
        InstanceIndex if !is_vulkan && p.options.add_base_indices && p.glsl_version().has(460, NEVER) => {
            "(gl_InstanceID + gl_BaseInstance)"
        }
        InstanceIndex if !is_vulkan => "gl_InstanceID",
        PrimitiveId if stage == Stage::Geometry && space == Space::Input => "gl_PrimitiveIDIn",
        SampleMask if space == Space::Input => "gl_SampleMaskIn",
        _ => NAMES.iter().find(|row| row.0 == built_in).map_or_else(
            || {
                p.lacks(format_args!("built-in value like `{built_in:?}`"));
                ""
            },
            |row| row.1,
        ),
    }
}

#[rustfmt::skip]
const NAMES: &[(BuiltIn, &str)] = {
    use BuiltIn::*;
    &[
        (Position, "gl_Position"), (PointSize, "gl_PointSize"), (ClipDistance, "gl_ClipDistance"),
        (CullDistance, "gl_CullDistance"), (VertexIndex, "gl_VertexIndex"), (InstanceIndex, "gl_InstanceIndex"),
        (PrimitiveId, "gl_PrimitiveID"), (InvocationId, "gl_InvocationID"), (Layer, "gl_Layer"),
        (ViewportIndex, "gl_ViewportIndex"), (TessLevelOuter, "gl_TessLevelOuter"), (TessLevelInner, "gl_TessLevelInner"),
        (TessCoord, "gl_TessCoord"), (PatchVertices, "gl_PatchVerticesIn"), (FragCoord, "gl_FragCoord"),
        (PointCoord, "gl_PointCoord"), (FrontFacing, "gl_FrontFacing"), (SampleId, "gl_SampleID"),
        (SamplePosition, "gl_SamplePosition"), (SampleMask, "gl_SampleMask"), (FragDepth, "gl_FragDepth"),
        (HelperInvocation, "gl_HelperInvocation"), (NumWorkgroups, "gl_NumWorkGroups"), (WorkgroupSize, "gl_WorkGroupSize"),
        (WorkgroupId, "gl_WorkGroupID"), (LocalInvocationId, "gl_LocalInvocationID"),
        (GlobalInvocationId, "gl_GlobalInvocationID"), (LocalInvocationIndex, "gl_LocalInvocationIndex"),
        (SubgroupSize, "gl_SubgroupSize"), (NumSubgroups, "gl_NumSubgroups"), (SubgroupId, "gl_SubgroupID"),
        (SubgroupLocalInvocationId, "gl_SubgroupInvocationID"), (SubgroupEqMask, "gl_SubgroupEqMask"),
        (SubgroupGeMask, "gl_SubgroupGeMask"), (SubgroupGtMask, "gl_SubgroupGtMask"), (SubgroupLeMask, "gl_SubgroupLeMask"),
        (SubgroupLtMask, "gl_SubgroupLtMask"), (BaseVertex, "gl_BaseVertex"), (BaseInstance, "gl_BaseInstance"),
        (DrawIndex, "gl_DrawID"), (DeviceIndex, "gl_DeviceIndex"), (ViewIndex, "gl_ViewIndex"),
        (FragStencilRefEXT, "gl_FragStencilRefARB"), (BaryCoordKHR, "gl_BaryCoordEXT"),
        (BaryCoordNoPerspKHR, "gl_BaryCoordNoPerspEXT"), (ShadingRateKHR, "gl_ShadingRateEXT"),
        (PrimitiveShadingRateKHR, "gl_PrimitiveShadingRateEXT"),
    ]
};
