//! MSL's entry points, which take every resource as a parameter and own the private and workgroup variables.

use polyshade_base::{HashSet, Order};
use polyshade_ir::{
    Attributes, BuiltIn, EntryPoint, ExecutionMode, GlobalId, Length, Pointer, Qualifiers, Space, Stage, Type,
    TypeKind, Types,
};
use polyshade_passes::bindings::{Kind, Numbering};
use polyshade_passes::interface::Varying;

use super::{Printer, interpolants, require, types};
use crate::MslVersion::*;
use crate::print::{Interlock, Label, emit, has_mode};

pub(super) fn entry_point(p: &mut Printer, index: usize, label: Label) {
    let (entry, interface) = (&p.module.entry_points[index], &p.prepared.interfaces[index]);
    let is_built_in = |input: &Varying| p.module.globals[input.global].attributes.built_in.is_some();
    let (built_ins, located): (Vec<_>, Vec<_>) = interface.inputs.iter().copied().partition(is_built_in);
    let (inputs, outputs) =
        (declare(p, entry, label, &located, Space::Input), declare(p, entry, label, &interface.outputs, Space::Output));
    let globals: Vec<_> =
        p.threaded(entry.function).into_iter().filter(|&id| p.module.pointer_of(id).space != Space::Input).collect();
    globals.iter().for_each(|&id| _ = p.global_label(id));
    keyword(p, entry);
    emit!(p, outputs.as_ref().map(|it| it.0), outputs.is_none().then_some("void"), ' ', label, '(');
    let mut body = String::new();
    if let Some((ty, members)) = inputs {
        let name = p.namer.fresh_local("inputs");
        emit!(p, "\n    ", ty, ' ', name, " [[stage_in]],");
        set_paths(p, name, &located, &members);
    }
    built_in_parameters(p, entry, &built_ins);
    let (resources, variables): (Vec<_>, Vec<_>) =
        globals.into_iter().partition(|&id| Kind::of(p.module, id).is_some());
    if p.msl_options().argument_buffers {
        argument_buffers(p, label, &resources, &mut body);
    } else {
        resources.into_iter().for_each(|id| resource(p, id, &mut body));
    }
    if p.out.ends_with(',') {
        p.out.pop();
    }
    emit!(p, ") {\n", body);
    variables.into_iter().for_each(|id| variable(p, id));
    if let Some((ty, members)) = outputs {
        let name = *p.outputs.insert(p.namer.fresh_local("outputs"));
        emit!(p, "    ", ty, ' ', name, " = {};\n");
        set_paths(p, name, &interface.outputs, &members);
    }
}

fn built_in_parameters(p: &mut Printer, entry: &EntryPoint, inputs: &[Varying]) {
    let (mut sample, mut position) = (None, None);
    for &input in inputs {
        let (attributes, ty) = p.visit(input);
        match attributes.built_in {
            Some(BuiltIn::SamplePosition) => position = Some(input.global),
            // A Metal device is never part of a group.
            Some(BuiltIn::DeviceIndex) => p.set_path(input.global, |p| emit!(p, "0u")),
            built_in => {
                let name = p.namer.local(p.module.globals[input.global].name);
                emit!(p, "\n    ", ty, ' ', name, ' ');
                attribute(p, entry, input, attributes, Space::Input);
                emit!(p, ',');
                p.set_path(input.global, |p| emit!(p, name));
                sample = sample.or((built_in == Some(BuiltIn::SampleId)).then_some(name));
            }
        }
    }
    let Some(position) = position else { return };
    let sample = sample.unwrap_or_else(|| {
        let name = p.namer.fresh_local("sample_index");
        emit!(p, "\n    uint ", name, " [[sample_id]],");
        name
    });
    p.set_path(position, |p| emit!(p, "get_sample_position(", sample, ')'));
}

fn keyword(p: &mut Printer, entry: &EntryPoint) {
    let extents = entry.workgroup_size.map(|size| size.map(|extent| p.module.integer(extent)));
    if let Some([Some(x), Some(y), Some(z)]) = extents {
        emit!(p, "[[max_total_threads_per_threadgroup(", x.saturating_mul(y).saturating_mul(z) as u64, ")]]\n");
    }
    if entry.subgroup_size.is_some_and(|size| p.module.integer(size) != Some(32)) {
        p.lacks("choice of subgroup size");
    }
    emit!(p, has_mode(entry, ExecutionMode::EarlyFragmentTests).then_some("[[early_fragment_tests]]\n"));
    match entry.stage {
        Stage::Vertex | Stage::Fragment => emit!(p, entry.stage.name(), ' '),
        Stage::Compute => emit!(p, "kernel "),
        _ => unreachable!("other stages have been refused"),
    }
}

fn variable(p: &mut Printer, id: GlobalId) {
    let (pointer, global) = (p.module.pointer_of(id), &p.module.globals[id]);
    let space = types::space(p, pointer);
    if pointer.space == Space::Workgroup && holds_matrix(&p.module.types, pointer.pointee) {
        // Earlier matrices have no constructor for this address space.
        p.span = global.span;
        require(p, V3_0, V3_0, "matrices in workgroup variables");
    }
    emit!(p, "    ", (pointer.space != Space::Private).then_some(space), pointer.pointee, ' ', p.global_label(id));
    p.initializer(global.initializer);
    emit!(p, ";\n");
}

fn holds_matrix(types: &Types, ty: Type) -> bool {
    let (mut pending, mut seen) = (vec![ty], HashSet::default());
    while let Some(ty) = pending.pop().map(|ty| types.innermost(ty)) {
        if ty.is_matrix() {
            return true;
        } else if seen.insert(ty) {
            pending.extend(types.members(ty).iter().map(|member| member.ty));
        }
    }
    false
}

/// The attributes of the resource `id`, whose slot is numbered by `table`.
fn slot(p: &mut Printer, id: GlobalId, table: &str, offset: u32) {
    let global = &p.module.globals[id];
    emit!(p, " [[", table, '(', global.binding.map_or(0, |slot| slot.binding) + offset, ')');
    let is_writable = matches!(Kind::of(p.module, id), Some((Kind::StorageBuffer | Kind::StorageTexture, _)));
    let is_ordered =
        global.attributes.qualifiers.contains(Qualifiers::RASTERIZER_ORDERED) || Interlock::is_used(p.module);
    emit!(p, (is_writable && is_ordered).then_some(", raster_order_group(0)"), "]]");
}

/// The parameters for the resource `id`. An array of buffers takes one for each, which `body` gathers.
fn resource(p: &mut Printer, id: GlobalId, body: &mut String) {
    let (pointer, label) = (p.module.pointer_of(id), p.global_label(id));
    let table = Kind::of(p.module, id).map_or("", |(kind, _)| Numbering::Metal.table(kind));
    p.span = p.module.globals[id].span;
    let TypeKind::BufferArray(buffer, Length::Fixed(count)) = p.module.types.kind(pointer.pointee) else {
        emit!(p, "\n    ");
        types::reference(p, pointer, false);
        emit!(p, ' ', label);
        slot(p, id, table, 0);
        return emit!(p, ',');
    };
    let elements: Vec<_> = (0..count).map(|_| p.namer.local(p.module.globals[id].name)).collect();
    for (offset, &element) in (0..).zip(&elements) {
        emit!(p, "\n    ");
        types::reference(p, Pointer { pointee: buffer, ..pointer }, true);
        emit!(p, ' ', element);
        slot(p, id, table, offset);
        emit!(p, ',');
    }
    *body += &p.capture(|p| {
        emit!(p, "    ");
        types::reference(p, pointer, true);
        emit!(p, ' ', label, " = {");
        p.list(elements, |p, element| emit!(p, element));
        emit!(p, "};\n");
    });
}

/// A parameter for each set, at the buffer index of its number. `body` gives the resources their own names.
fn argument_buffers(p: &mut Printer, entry: Label, resources: &[GlobalId], body: &mut String) {
    let (module, mut resources) = (p.module, resources.to_vec());
    let set_of = |&id: &GlobalId| module.globals[id].binding.map_or(0, |slot| slot.set);
    resources.order_by_key(|&id| module.globals[id].binding);
    for members in resources.chunk_by(|a, b| set_of(a) == set_of(b)) {
        let set = set_of(&members[0]);
        let (ty, name) = (p.struct_for(entry, &format!("set{set}")), p.namer.fresh_local(&format!("set{set}")));
        p.declare(|p| {
            emit!(p, "struct ", ty, " {\n");
            for &id in members {
                emit!(p, "    ");
                types::reference(p, module.pointer_of(id), true);
                emit!(p, ' ', p.global_label(id));
                slot(p, id, "id", 0);
                emit!(p, ";\n");
            }
            emit!(p, "};\n");
        });
        emit!(p, "\n    constant ", ty, "& ", name, " [[buffer(", set, ")]],");
        *body += &p.capture(|p| {
            for &id in members {
                let (pointer, label) = (module.pointer_of(id), p.global_label(id));
                emit!(p, "    ");
                types::reference(p, pointer, false);
                let dereference = p.out.ends_with('&').then_some('*');
                emit!(p, ' ', label, " = ", dereference, name, '.', label, ";\n");
            }
        });
    }
}

fn is_clipping(attributes: &Attributes) -> bool {
    attributes.built_in == Some(BuiltIn::ClipDistance)
}

/// Declares the struct of `varyings`, unless there are none. Returns its label and those of its members.
fn declare(
    p: &mut Printer,
    entry: &EntryPoint,
    stem: Label,
    varyings: &[Varying],
    space: Space,
) -> Option<(Label, Vec<Label>)> {
    let name = varyings.first().map(|_| p.struct_for(stem, if space == Space::Input { "input" } else { "output" }))?;
    let (module, members) = (p.module, p.member_labels(varyings));
    let count =
        |built_in| varyings.iter().filter(|it| module.globals[it.global].attributes.built_in == Some(built_in)).count();
    p.declare(|p| {
        emit!(p, "struct ", name, " {\n");
        if entry.stage == Stage::Vertex && space == Space::Output && count(BuiltIn::Position) == 0 {
            emit!(p, "    float4 _0_position [[position]];\n");
        }
        for (&varying, &member) in varyings.iter().zip(&members) {
            let (attributes, ty) = p.visit(varying);
            if !is_clipping(attributes) {
                emit!(p, "    ");
                interpolants::ty(p, varying.global, ty);
                emit!(p, ' ', member, ' ');
                attribute(p, entry, varying, attributes, space);
                emit!(p, ";\n");
            } else if varying.element == 0 {
                emit!(p, "    float _0_clip [[clip_distance]] [", count(BuiltIn::ClipDistance) as u32, "];\n");
            }
        }
        emit!(p, "};\n");
    });
    Some((name, members))
}

fn set_paths(p: &mut Printer, variable: Label, varyings: &[Varying], members: &[Label]) {
    for (varying, &member) in varyings.iter().zip(members) {
        p.set_path(varying.global, |p| match is_clipping(&p.module.globals[varying.global].attributes) {
            true => emit!(p, variable, "._0_clip[", varying.element, ']'),
            false => {
                emit!(p, variable, '.', member);
                interpolants::read(p, varying.global);
            }
        });
    }
}

fn attribute(p: &mut Printer, entry: &EntryPoint, varying: Varying, attributes: &Attributes, space: Space) {
    let (location, component) = (attributes.location.unwrap_or(0), attributes.component.filter(|&it| it > 0));
    if attributes.qualifiers.contains(Qualifiers::PER_VERTEX) {
        p.lacks("inputs for each vertex of a primitive");
    }
    emit!(p, "[[");
    match (attributes.built_in, entry.stage, space) {
        (Some(built_in), ..) => match spelling(p, entry, built_in).filter(|_| varying.element == 0) {
            Some(spelling) => emit!(p, spelling),
            None => p.lacks(format_args!("built-in value like `{built_in:?}` in this place")),
        },
        (_, Stage::Vertex, Space::Input) => emit!(p, "attribute(", location, ')'),
        (_, Stage::Fragment, Space::Output) => {
            emit!(p, "color(", location, ')');
            attributes.blend_source.into_iter().for_each(|source| emit!(p, ", index(", source, ')'));
        }
        _ => emit!(p, "user(locn", location, component.map(|_| '_'), component, ')'),
    }
    let is_pulled = p.notes.interpolants.contains_key(&varying.global);
    let qualifiers =
        if space == Space::Input && !is_pulled { p.interpolation(varying, entry.stage) } else { Qualifiers::empty() };
    if qualifiers.contains(Qualifiers::FLAT) {
        emit!(p, ", flat");
    } else if !qualifiers.is_empty() {
        let places = [(Qualifiers::SAMPLE, ", sample_"), (Qualifiers::CENTROID, ", centroid_")];
        let place = places.into_iter().find(|it| qualifiers.contains(it.0)).map_or(", center_", |it| it.1);
        emit!(p, place, qualifiers.contains(Qualifiers::LINEAR).then_some("no_"), "perspective");
    }
    let is_invariant =
        attributes.built_in == Some(BuiltIn::Position) && attributes.qualifiers.contains(Qualifiers::INVARIANT);
    emit!(p, is_invariant.then_some(", invariant"), "]]");
}

fn spelling(p: &mut Printer, entry: &EntryPoint, built_in: BuiltIn) -> Option<&'static str> {
    use BuiltIn::*;
    match built_in {
        PrimitiveId | BaryCoordKHR | BaryCoordNoPerspKHR => require(p, V2_2, V2_3, "such built-in value"),
        SubgroupSize | SubgroupLocalInvocationId | SubgroupId | NumSubgroups => {
            require(p, V2_2, V2_2, "such built-in value")
        }
        _ => {}
    }
    Some(match built_in {
        Position | FragCoord => "position",
        PointSize => "point_size",
        PointCoord => "point_coord",
        VertexIndex => "vertex_id",
        InstanceIndex => "instance_id",
        BaseVertex => "base_vertex",
        BaseInstance => "base_instance",
        FrontFacing => "front_facing",
        PrimitiveId => "primitive_id",
        BaryCoordKHR => "barycentric_coord, center_perspective",
        BaryCoordNoPerspKHR => "barycentric_coord, center_no_perspective",
        Layer => "render_target_array_index",
        ViewportIndex => "viewport_array_index",
        FragDepth if has_mode(entry, ExecutionMode::DepthLess) => "depth(less)",
        FragDepth if has_mode(entry, ExecutionMode::DepthGreater) => "depth(greater)",
        FragDepth => "depth(any)",
        FragStencilRefEXT => "stencil",
        SampleId => "sample_id",
        SampleMask if has_mode(entry, ExecutionMode::PostDepthCoverage) => "sample_mask, post_depth_coverage",
        SampleMask => "sample_mask",
        LocalInvocationId => "thread_position_in_threadgroup",
        LocalInvocationIndex => "thread_index_in_threadgroup",
        GlobalInvocationId => "thread_position_in_grid",
        WorkgroupId => "threadgroup_position_in_grid",
        WorkgroupSize => "threads_per_threadgroup",
        NumWorkgroups => "threadgroups_per_grid",
        SubgroupSize => "threads_per_simdgroup",
        SubgroupLocalInvocationId => "thread_index_in_simdgroup",
        SubgroupId => "simdgroup_index_in_threadgroup",
        NumSubgroups => "simdgroups_per_threadgroup",
        _ => return None,
    })
}
