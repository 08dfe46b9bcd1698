//! HLSL's entry points.
//!
//! Direct3D links stages by register, not by name. So where the source has no semantics, the position comes first
//! and every location up to the last takes a whole register, used or not, and any two stages agree.

use polyshade_base::Order;
use polyshade_ir::{Attributes, BuiltIn, EntryPoint, ExecutionMode, Op, Qualifiers, Scalar, Space, Stage, Type};
use polyshade_passes::interface::Varying;

use super::{Printer, require};
use crate::ShaderModel;
use crate::print::{Label, Node, emit, has_mode, mode_operand};

/// The registers between two stages.
const LOCATIONS: u32 = 32;

/// A member of the struct of inputs or outputs.
struct Member {
    semantic: String,
    label: Label,
    ty: Type,
    qualifiers: Qualifiers,
    /// Its place in the order that other stages expect.
    rank: u32,
}

/// The members for some varyings, and for each of those its member and first component.
#[derive(Default)]
struct Signature {
    members: Vec<Member>,
    places: Vec<(Varying, usize, u32)>,
}

pub(super) fn entry_point(p: &mut Printer, index: usize, label: Label) {
    let (entry, interface) = (&p.module.entry_points[index], &p.prepared.interfaces[index]);
    let is_loose = |input: &Varying| input.vertex.is_none() && matches!(entry.stage, Stage::Compute | Stage::Geometry);
    let stored: Vec<_> = interface.inputs.iter().copied().filter(|&input| !is_queried(p, input)).collect();
    let (loose, gathered): (Vec<_>, Vec<_>) = stored.into_iter().partition(is_loose);
    let inputs = signature(p, entry, &gathered, Space::Input);
    let input_type = declare(p, label, "input", &inputs);
    let outputs = if entry.stage == Stage::Geometry {
        Signature::default()
    } else {
        signature(p, entry, &interface.outputs, Space::Output)
    };
    let output_type = declare(p, label, "output", &outputs);
    attributes(p, entry);
    emit!(p, output_type, output_type.is_none().then_some("void"), ' ', label, '(');
    if let Some(ty) = input_type {
        let (name, primitive) = (p.namer.fresh_local("inputs"), input_primitive(entry));
        emit!(p, primitive.map(|it| it.0), ty, ' ', name);
        primitive.into_iter().for_each(|(_, vertices)| emit!(p, '[', vertices, ']'));
        set_paths(p, name, &inputs);
    }
    for input in loose {
        let ((attributes, ty), name) = (p.visit(input), p.namer.local(p.module.globals[input.global].name));
        p.separate();
        emit!(p, ty, ' ', name, " : ", semantic(p, entry, input, attributes, Space::Input));
        p.set_path(input.global, |p| emit!(p, name));
    }
    if let Some((stream, _)) = p.context.clone() {
        p.separate();
        emit!(p, stream);
    }
    emit!(p, ") {\n");
    if let Some(ty) = output_type {
        let name = *p.outputs.insert(p.namer.fresh_local("outputs"));
        emit!(p, "    ", ty, ' ', name, " = (", ty, ")0;\n");
        set_paths(p, name, &outputs);
    }
}

/// Whether `input` is the result of a function. If so, that becomes its spelling.
fn is_queried(p: &mut Printer, input: Varying) -> bool {
    let call = match p.visit(input).0.built_in {
        Some(BuiltIn::SubgroupSize) => "WaveGetLaneCount()",
        Some(BuiltIn::SubgroupLocalInvocationId) => "WaveGetLaneIndex()",
        _ => return false,
    };
    require(p, ShaderModel::V6_0, "wave operations");
    p.set_path(input.global, |p| emit!(p, call));
    true
}

fn attributes(p: &mut Printer, entry: &EntryPoint) {
    match entry.stage {
        Stage::Fragment if has_mode(entry, ExecutionMode::EarlyFragmentTests) => emit!(p, "[earlydepthstencil]\n"),
        Stage::Vertex | Stage::Fragment => {}
        Stage::Compute => {
            emit!(p, "[numthreads(");
            p.list(entry.workgroup_size.into_iter().flatten(), |p, extent| {
                emit!(p, p.module.integer(extent).map(|it| it as u32))
            });
            emit!(p, ")]\n");
        }
        Stage::Geometry => {
            emit!(
                p,
                "[maxvertexcount(",
                mode_operand(p.module, entry, ExecutionMode::OutputVertices).unwrap_or(1),
                ")]\n"
            );
            if let Some(count @ 2..) = mode_operand(p.module, entry, ExecutionMode::Invocations) {
                emit!(p, "[instance(", count, ")]\n");
            }
        }
        _ => unreachable!("other stages have been refused"),
    }
    if let Some(size) = entry.subgroup_size.and_then(|size| p.module.integer(size)) {
        require(p, ShaderModel::V6_6, "choice of wave size");
        emit!(p, "[WaveSize(", size as u32, ")]\n");
    }
}

/// What a geometry shader takes: its keyword and its vertices.
fn input_primitive(entry: &EntryPoint) -> Option<(&'static str, u32)> {
    use ExecutionMode::*;
    let kinds = [
        (InputPoints, "point ", 1),
        (InputLines, "line ", 2),
        (Triangles, "triangle ", 3),
        (InputLinesAdjacency, "lineadj ", 4),
        (InputTrianglesAdjacency, "triangleadj ", 6),
    ];
    kinds.into_iter().find(|kind| has_mode(entry, kind.0)).map(|kind| (kind.1, kind.2))
}

/// A geometry shader's outputs are a variable, and each function gets the stream, since any may emit a vertex.
pub(super) fn begin_geometry(p: &mut Printer) {
    let entry = match &p.module.entry_points[..] {
        [only] if only.stage == Stage::Geometry => only,
        all if all.iter().any(|entry| entry.stage == Stage::Geometry) => {
            return p.fail("a geometry shader needs a file of its own in HLSL; choose it with `--entry`");
        }
        _ => return,
    };
    let (outputs, stem) =
        (signature(p, entry, &p.prepared.interfaces[0].outputs, Space::Output), p.namer.verbatim("vertex"));
    let (ty, vertex, stream) =
        (declare(p, stem, "output", &outputs), p.namer.fresh("outputs"), p.namer.fresh("stream"));
    p.declare(|p| emit!(p, "static ", ty, ' ', vertex, ";\n"));
    set_paths(p, vertex, &outputs);
    let kinds = [(ExecutionMode::OutputPoints, "Point"), (ExecutionMode::OutputLineStrip, "Line")];
    let kind = kinds.into_iter().find(|kind| has_mode(entry, kind.0)).map_or("Triangle", |kind| kind.1);
    p.context = Some((p.capture(|p| emit!(p, "inout ", kind, "Stream<", ty, "> ", stream)), stream));
    p.notes.vertex = Some(vertex);
}

pub(super) fn emit_vertex(p: &mut Printer, it: Node) {
    if it.operands.first().is_some_and(|&stream| stream.is_some() && !p.is_zero(stream)) {
        p.fail("polyshade cannot write a geometry shader with several streams as HLSL");
    }
    p.line();
    emit!(p, p.context.as_ref().map(|context| context.1));
    if it.op == Op::EmitVertex { emit!(p, ".Append(", p.notes.vertex, ");\n") } else { emit!(p, ".RestartStrip();\n") }
}

fn signature(p: &mut Printer, entry: &EntryPoint, varyings: &[Varying], space: Space) -> Signature {
    let is_linked = !matches!((entry.stage, space), (Stage::Vertex, Space::Input) | (Stage::Fragment, Space::Output));
    let is_named = varyings.iter().any(|it| p.module.globals[it.global].attributes.semantic.is_some());
    let (is_padded, mut signature) = (is_linked && !is_named && entry.stage != Stage::Compute, Signature::default());
    for (&varying, label) in varyings.iter().zip(p.member_labels(varyings)) {
        let (attributes, mut ty) = p.visit(varying);
        let (semantic, mut first) = (semantic(p, entry, varying, attributes, space), attributes.component.unwrap_or(0));
        let rank = match attributes.built_in {
            _ if is_named => 0,
            Some(BuiltIn::Position | BuiltIn::FragCoord) => 0,
            Some(_) => u32::MAX,
            None => attributes.location.unwrap_or(0).saturating_add(1),
        };
        if matches!(attributes.built_in, Some(BuiltIn::ClipDistance | BuiltIn::CullDistance)) {
            first = varying.element % 4;
        }
        let rows = if is_padded && attributes.built_in.is_none() { 4 } else { (first + ty.rows()).min(4) };
        ty = Type::vector(ty.scalar().unwrap_or(Scalar::F32), rows);
        let mut qualifiers = p.interpolation(varying, entry.stage) | attributes.qualifiers & Qualifiers::INVARIANT;
        if attributes.built_in == Some(BuiltIn::BaryCoordNoPerspKHR) {
            qualifiers |= Qualifiers::LINEAR;
        }
        if attributes.qualifiers.contains(Qualifiers::PER_VERTEX) {
            p.fail("polyshade cannot write inputs for each vertex of a primitive as HLSL");
        }
        let known = signature.members.iter().position(|member| member.semantic == semantic);
        signature.places.push((varying, known.unwrap_or(signature.members.len()), first));
        match known.map(|known| &mut signature.members[known]) {
            Some(member) if member.ty.rows() < rows => member.ty = ty,
            Some(_) => {}
            None => signature.members.push(Member { semantic, label, ty, qualifiers, rank }),
        }
    }
    let last = signature.members.iter().map(|member| member.rank).filter(|&rank| rank != u32::MAX).max();
    let needs_position = entry.stage != Stage::Fragment || last.is_some();
    for rank in (0..=last.unwrap_or(0).min(LOCATIONS)).filter(|_| is_padded && needs_position) {
        if signature.members.iter().all(|member| member.rank != rank) {
            let semantic = rank.checked_sub(1).map_or("SV_Position".into(), |location| format!("TEXCOORD{location}"));
            let (label, ty) = (p.namer.verbatim(&format!("_{rank}_unused")), Type::vector(Scalar::F32, 4));
            signature.members.push(Member { semantic, label, ty, qualifiers: Qualifiers::empty(), rank });
        }
    }
    signature
}

fn declare(p: &mut Printer, entry: Label, role: &str, signature: &Signature) -> Option<Label> {
    const KEYWORDS: [(Qualifiers, &str); 5] = [
        (Qualifiers::INVARIANT, "precise "),
        (Qualifiers::FLAT, "nointerpolation "),
        (Qualifiers::LINEAR, "noperspective "),
        (Qualifiers::CENTROID, "centroid "),
        (Qualifiers::SAMPLE, "sample "),
    ];
    let mut members: Vec<_> = signature.members.iter().collect();
    members.order_by_key(|member| member.rank);
    let name = members.first().map(|_| p.struct_for(entry, role))?;
    p.declare(|p| {
        emit!(p, "struct ", name, " {\n");
        for member in members {
            emit!(p, "    ");
            KEYWORDS.iter().filter(|row| member.qualifiers.contains(row.0)).for_each(|row| emit!(p, row.1));
            emit!(p, member.ty, ' ', member.label, " : ", member.semantic.as_str(), ";\n");
        }
        emit!(p, "};\n");
    });
    Some(name)
}

fn set_paths(p: &mut Printer, variable: Label, signature: &Signature) {
    for &(varying, member, first) in &signature.places {
        let (member, rows) = (&signature.members[member], p.module.pointer_of(varying.global).pointee.rows());
        p.set_path(varying.global, |p| {
            emit!(p, variable);
            varying.vertex.into_iter().for_each(|vertex| emit!(p, '[', vertex, ']'));
            emit!(p, '.', member.label);
            if rows < member.ty.rows() {
                emit!(p, '.', "xyzw".get(first as usize..(first + rows) as usize));
            }
        });
    }
}

fn semantic(p: &mut Printer, entry: &EntryPoint, varying: Varying, attributes: &Attributes, space: Space) -> String {
    let location = attributes.location.unwrap_or(0);
    match (attributes.built_in, attributes.semantic) {
        (Some(BuiltIn::ClipDistance), _) => format!("SV_ClipDistance{}", varying.element / 4),
        (Some(BuiltIn::CullDistance), _) => format!("SV_CullDistance{}", varying.element / 4),
        (Some(built_in), _) => system_value(p, entry, built_in).to_owned(),
        _ if entry.stage == Stage::Fragment && space == Space::Output => {
            format!("SV_Target{}", location.saturating_add(attributes.blend_source.unwrap_or(0)))
        }
        (None, Some(name)) => {
            let name = &p.namer.names[name];
            let stem = name.trim_end_matches(|it: char| it.is_ascii_digit());
            let number = name[stem.len()..].parse::<u32>().unwrap_or(0).saturating_add(varying.element);
            let is_word = stem.chars().all(|it| it.is_ascii_alphanumeric() || it == '_')
                && stem.starts_with(|it: char| !it.is_ascii_digit());
            if is_word { format!("{stem}{number}") } else { format!("TEXCOORD{location}") }
        }
        (None, None) => format!("TEXCOORD{location}"),
    }
}

fn system_value(p: &mut Printer, entry: &EntryPoint, built_in: BuiltIn) -> &'static str {
    use BuiltIn::*;
    let (name, model) = match built_in {
        Position | FragCoord => return "SV_Position",
        VertexIndex => return "SV_VertexID",
        InstanceIndex => return "SV_InstanceID",
        FrontFacing => return "SV_IsFrontFace",
        FragDepth if has_mode(entry, ExecutionMode::DepthLess) => return "SV_DepthLessEqual",
        FragDepth if has_mode(entry, ExecutionMode::DepthGreater) => return "SV_DepthGreaterEqual",
        FragDepth => return "SV_Depth",
        FragStencilRefEXT => return "SV_StencilRef",
        SampleId => return "SV_SampleIndex",
        SampleMask => return "SV_Coverage",
        PrimitiveId => return "SV_PrimitiveID",
        InvocationId => return "SV_GSInstanceID",
        Layer => return "SV_RenderTargetArrayIndex",
        ViewportIndex => return "SV_ViewportArrayIndex",
        LocalInvocationId => return "SV_GroupThreadID",
        LocalInvocationIndex => return "SV_GroupIndex",
        GlobalInvocationId => return "SV_DispatchThreadID",
        WorkgroupId => return "SV_GroupID",
        ViewIndex => ("SV_ViewID", ShaderModel::V6_1),
        BaryCoordKHR => ("SV_Barycentrics0", ShaderModel::V6_1),
        BaryCoordNoPerspKHR => ("SV_Barycentrics1", ShaderModel::V6_1),
        ShadingRateKHR | PrimitiveShadingRateKHR => ("SV_ShadingRate", ShaderModel::V6_4),
        _ => {
            p.lacks(format_args!("system value like `{built_in:?}`"));
            return "";
        }
    };
    require(p, model, name);
    name
}
