//! WGSL's entry points: inputs are parameters, and outputs are the members of the result.

use polyshade_ir::{
    BuiltIn, Effect, EntryPoint, ExecutionMode, Image, ImageClass, ImageOperands, Op, Qualifiers, Reach, Space, Stage,
    TypeKind,
};
use polyshade_passes::bindings::Kind;
use polyshade_passes::interface::Varying;

use super::Printer;
use crate::print::{Label, emit, has_mode};

pub(super) fn entry_point(p: &mut Printer, index: usize, label: Label) {
    let (entry, interface) = (&p.module.entry_points[index], &p.prepared.interfaces[index]);
    check_modes(p, entry);
    check_stage(p, entry);
    let result = (!interface.outputs.is_empty() || entry.stage == Stage::Vertex).then(|| {
        let (name, members) = (p.struct_for(label, "output"), p.member_labels(&interface.outputs));
        p.declare(|p| declare_outputs(p, entry, name, &interface.outputs, &members));
        (name, members)
    });
    match entry.stage {
        Stage::Vertex | Stage::Fragment | Stage::Compute => emit!(p, '@', entry.stage.name()),
        _ => unreachable!("other stages have been refused"),
    }
    if let Some(size) = entry.workgroup_size {
        emit!(p, " @workgroup_size(");
        p.list(size, |p, extent| match p.module.integer(extent) {
            Some(number) => emit!(p, number as u32),
            None => p.converted(extent, polyshade_ir::Scalar::U32),
        });
        emit!(p, ')');
    }
    if let Some(size) = entry.subgroup_size {
        p.direct("enable subgroups");
        p.direct("enable subgroup_size_control");
        emit!(p, " @subgroup_size(", size, ')');
    }
    emit!(p, "\nfn ", label, '(');
    if interface.inputs.len() > polyshade_base::limits::PARAMETERS {
        p.lacks("room for so many inputs");
    }
    let breaks_lines = interface.inputs.len() > 1;
    for &input in &interface.inputs {
        emit!(p, breaks_lines.then_some("\n    "));
        let name = p.namer.local(p.module.globals[input.global].name);
        declare(p, entry, input, name, false);
        p.set_path(input.global, |p| emit!(p, name));
        emit!(p, breaks_lines.then_some(','));
    }
    emit!(p, breaks_lines.then_some('\n'), ')');
    let Some((name, members)) = result else { return emit!(p, " {\n") };
    let outputs = *p.outputs.insert(p.namer.fresh_local("outputs"));
    emit!(p, " -> ", name, " {\n    var ", outputs, ": ", name, ";\n");
    for (output, member) in interface.outputs.iter().zip(members) {
        p.set_path(output.global, |p| emit!(p, outputs, '.', member));
    }
}

fn check_modes(p: &mut Printer, entry: &EntryPoint) {
    if crate::print::Interlock::is_used(p.module) {
        p.lacks("resources that fragments access in order");
    }
    if !has_mode(entry, ExecutionMode::EarlyFragmentTests) || p.options.lose_early_tests {
        return;
    }
    let is_writable =
        |global| matches!(Kind::of(p.module, global), Some((Kind::StorageBuffer | Kind::StorageTexture, _)));
    if Reach::of(p.module, [entry.function]).globals.into_iter().any(is_writable) {
        p.lacks("way to test depth before a fragment writes to memory; `--allow-loss early-tests` accepts that");
    }
}

/// Reports what other languages allow in more stages than WGSL does.
fn check_stage(p: &mut Printer, entry: &EntryPoint) {
    let (module, is_vertex) = (p.module, entry.stage == Stage::Vertex);
    let is_writable = |id| match module.types.kind(module.pointer_of(id).pointee) {
        TypeKind::Image(Image { class: ImageClass::Storage(_, access), .. }) => access.can_write(),
        _ => matches!(Kind::of(module, id), Some((Kind::StorageBuffer, _))),
    };
    let may_write = is_vertex && module.globals.handles().any(is_writable);
    if entry.stage == Stage::Fragment || !may_write && !p.prepared.is_convergent {
        return;
    }
    let (reach, span) = (Reach::of(module, [entry.function]), p.span);
    if let Some(&id) = reach.globals.iter().find(|&&id| may_write && is_writable(id)) {
        p.span = module.globals[id].span;
        p.lacks("writable buffers or textures in a vertex shader");
    }
    for code in reach.functions.iter().map(|&function| &module.functions[function].code) {
        for (index, it) in code.instructions().iter().enumerate().filter(|(_, it)| it.op.effect() == Effect::Convergent)
        {
            let at = ImageOperands::from_operands(code.operands(it));
            p.span = code.span(index);
            match it.op {
                Op::Gather => {}
                Op::Sample if at.level.is_some() || at.ddx.is_some() => {}
                op if op < Op::SubgroupElect => p.lacks("derivatives outside a fragment shader"),
                _ if is_vertex => p.lacks("subgroup operations in a vertex shader"),
                _ => {}
            }
        }
    }
    p.span = span;
}

fn declare_outputs(p: &mut Printer, entry: &EntryPoint, name: Label, outputs: &[Varying], members: &[Label]) {
    let attributes = |output: &Varying| &p.module.globals[output.global].attributes;
    let has_position = outputs.iter().any(|output| attributes(output).built_in == Some(BuiltIn::Position));
    let blends = outputs.iter().any(|output| attributes(output).blend_source.is_some_and(|source| source > 0));
    emit!(p, "struct ", name, " {\n");
    if entry.stage == Stage::Vertex && !has_position {
        emit!(p, "    @builtin(position) _0_position: vec4f,\n");
    }
    for (&output, &member) in outputs.iter().zip(members) {
        emit!(p, "    ");
        declare(p, entry, output, member, blends);
        emit!(p, ",\n");
    }
    emit!(p, "}\n");
}

fn declare(p: &mut Printer, entry: &EntryPoint, varying: Varying, name: Label, blends: bool) {
    let (attributes, ty) = p.visit(varying);
    if let Some(built_in) = attributes.built_in {
        let space = p.module.pointer_of(varying.global).space;
        match spelling(p, built_in, space, entry).filter(|_| varying.element == 0) {
            Some(spelling) => emit!(p, "@builtin(", spelling, ") "),
            None => p.lacks(format_args!("built-in value like `{built_in:?}` in this place")),
        }
        if p.module.types.part_count(ty).is_some_and(|count| count > 8) {
            p.lacks("more than 8 clip distances");
        }
        let is_invariant = attributes.qualifiers.contains(Qualifiers::INVARIANT);
        emit!(p, (is_invariant && matches!(built_in, BuiltIn::Position | BuiltIn::FragCoord)).then_some("@invariant "));
    } else {
        if attributes.qualifiers.contains(Qualifiers::PER_VERTEX) {
            p.lacks("inputs for each vertex of a primitive");
        }
        emit!(p, "@location(", attributes.location.unwrap_or(0), ") ");
        if blends {
            p.direct("enable dual_source_blending");
            emit!(p, "@blend_src(", attributes.blend_source.unwrap_or(0), ") ");
        }
        interpolation(p, p.interpolation(varying, entry.stage));
    }
    emit!(p, name, ": ", ty);
}

fn interpolation(p: &mut Printer, qualifiers: Qualifiers) {
    let first = |words: &[(Qualifiers, &'static str)]| words.iter().find(|it| qualifiers.contains(it.0)).map(|it| it.1);
    let kind = first(&[(Qualifiers::FLAT, "flat"), (Qualifiers::LINEAR, "linear")]).unwrap_or("perspective");
    let sampling = first(&[
        (Qualifiers::FLAT_EITHER, ", either"),
        (Qualifiers::SAMPLE, ", sample"),
        (Qualifiers::CENTROID, ", centroid"),
    ]);
    if !qualifiers.is_empty() {
        emit!(p, "@interpolate(", kind, sampling, ") ");
    }
}

fn spelling(p: &mut Printer, built_in: BuiltIn, space: Space, entry: &EntryPoint) -> Option<&'static str> {
    use BuiltIn::*;
    let bounds = |mode| p.options.wgsl_extensions && has_mode(entry, mode);
    let (spelling, directive) = match built_in {
        Position | FragCoord => ("position", None),
        VertexIndex => ("vertex_index", None),
        InstanceIndex => ("instance_index", None),
        FrontFacing => ("front_facing", None),
        FragDepth if bounds(ExecutionMode::DepthLess) => ("frag_depth, less", None),
        FragDepth if bounds(ExecutionMode::DepthGreater) => ("frag_depth, greater", None),
        FragDepth => ("frag_depth", None),
        SampleId => ("sample_index", None),
        SampleMask => ("sample_mask", None),
        LocalInvocationId => ("local_invocation_id", None),
        LocalInvocationIndex => ("local_invocation_index", None),
        GlobalInvocationId => ("global_invocation_id", None),
        WorkgroupId => ("workgroup_id", None),
        NumWorkgroups => ("num_workgroups", None),
        ClipDistance if space == Space::Output => ("clip_distances", Some("enable clip_distances")),
        PrimitiveId if entry.stage == Stage::Fragment => ("primitive_index", Some("enable primitive_index")),
        SubgroupSize => ("subgroup_size", Some("enable subgroups")),
        SubgroupLocalInvocationId => ("subgroup_invocation_id", Some("enable subgroups")),
        SubgroupId => ("subgroup_id", Some("enable subgroups")),
        NumSubgroups => ("num_subgroups", Some("enable subgroups")),
        _ => return None,
    };
    directive.into_iter().for_each(|directive| p.direct(directive));
    Some(spelling)
}
