//! Reads the interface from a module, and the slots from its translation.

use polyshade_base::{Arena, Diagnostic, Diagnostics, Handle};
use polyshade_ir::{self as ir, Access, Binding, GlobalId, ImageClass, Reach, Space, TypeKind};
use polyshade_passes::bindings::{self, Added, Kind, Numbering, Origin, Request};
use polyshade_passes::{Program, pointers, specialize, usage};

use super::{
    AddedBuffer, DataType, EntryPoint, Override, Reflection, Resource, Slot, SourceBinding, Texture, Use, Varying,
};
use crate::{Module, Options, Report, Target, text};

/// The reflection, and the module's warnings.
pub(crate) fn reflect(mut module: Module, target: Target, options: &Options) -> Result<(Reflection, Report), Report> {
    module.select_entry(options)?;
    let source = text::options_for(&module, target, options).map(|text| (module.clone(), text));
    let Module { ir: mut known, report, .. } = module;
    let failure = |error| report.clone().with(error);
    // An override with no value is no error here, unless a target has to be written.
    let values: Vec<_> = options.overrides.iter().map(|(key, value)| (key.clone(), value.0)).collect();
    specialize::substitute_overrides(&mut known, &values, &mut Diagnostics::default());
    let ids: Vec<_> = known.globals.handles().filter(|&id| Kind::of(&known, id).is_some()).collect();
    let mut reflection = Reflection {
        version: 1,
        target: target.name().into(),
        entry_points: known.entry_points.iter().map(|entry| entry_point(&known, entry)).collect(),
        resources: ids.iter().map(|&id| resource(&known, id)).collect(),
        added: Vec::new(),
        overrides: known.overrides.iter().map(|declaration| override_of(&known, declaration, options)).collect(),
    };
    note_uses(&mut known, &ids, &mut reflection.resources).map_err(failure)?;

    let Some((source, text)) = source else {
        let mut placer =
            Placer { reflection: &mut reflection, source: &known.globals.clone(), ids: &ids, first_entry: 0 };
        placer.keep(known, &options.bindings.choices(target)).map_err(failure)?;
        return Ok((reflection, report));
    };
    // A GLSL file holds one entry point.
    let entries = source.ir.entry_points.len();
    let parts: Vec<_> =
        if target == Target::Glsl { (0..entries).map(|it| it..it + 1).collect() } else { vec![0..entries; 1] };
    for part in parts {
        let mut translated = source.clone();
        translated.ir.entry_points = source.ir.entry_points[part.clone()].to_vec();
        let mut placer =
            Placer { reflection: &mut reflection, source: &source.ir.globals, ids: &ids, first_entry: part.start };
        placer.translate(translated.specialize(options)?, target, options, text.clone())?;
    }
    Ok((reflection, report))
}

fn entry_point(module: &ir::Module, entry: &ir::EntryPoint) -> EntryPoint {
    let globals = Reach::of(module, [entry.function]).globals;
    let varyings = |space| {
        let in_space = globals.iter().filter(|&&id| module.pointer_of(id).space == space);
        in_space.flat_map(|&id| varyings(module, id)).collect()
    };
    let extent = |value: ir::Value| {
        let read = value
            .is_deferred()
            .then(|| (module.deferred[value.payload()].op, module.deferred.operands_at(value.payload())));
        let default = read
            .filter(|(op, _)| *op == ir::Op::Override)
            .map(|(_, id)| module.overrides[ir::OverrideId::new(id[0].payload())].default);
        module.integer(default.unwrap_or(value)).map(|number| number as u32)
    };
    EntryPoint {
        name: module.names[entry.name].into(),
        stage: entry.stage.name().into(),
        output_name: module.names[entry.name].into(),
        workgroup_size: entry.workgroup_size.map(|size| size.map(extent)),
        inputs: varyings(Space::Input),
        outputs: varyings(Space::Output),
    }
}

/// An input or output, or its members if they say for themselves where they go.
fn varyings(module: &ir::Module, id: GlobalId) -> Vec<Varying> {
    let describe = |name, ty, attributes: &ir::Attributes| Varying {
        name: module.names[name].into(),
        ty: DataType::of(module, ty, ir::Layout::NONE),
        built_in: attributes.built_in.map(|built_in| format!("{built_in:?}")),
        location: attributes.location,
        component: attributes.component,
        blend_source: attributes.blend_source,
        semantic: attributes.semantic.map(|name| module.names[name].into()),
        qualifiers: attributes.qualifiers.iter_names().map(|(name, _)| name.to_lowercase().replace('_', "-")).collect(),
    };
    let (global, ty) = (&module.globals[id], module.pointer_of(id).pointee);
    let members = module.types.members(module.types.innermost(ty));
    if global.attributes.location.is_some() || members.is_empty() {
        return vec![describe(global.name, ty, &global.attributes)];
    }
    members.iter().map(|it| describe(it.name, it.ty, it.attributes.as_deref().unwrap_or(&global.attributes))).collect()
}

fn source_binding(Binding { set, binding }: Binding) -> SourceBinding {
    SourceBinding { set, binding }
}

fn image_of(module: &ir::Module, id: GlobalId) -> Option<ir::Image> {
    match module.types.kind(module.types.innermost(module.pointer_of(id).pointee)) {
        TypeKind::Image(image) | TypeKind::Combined(image) => Some(image),
        _ => None,
    }
}

fn access_of(module: &ir::Module, id: GlobalId) -> String {
    let access = match (module.pointer_of(id), image_of(module, id).map(|image| image.class)) {
        (_, Some(ImageClass::Storage(_, access))) => access,
        (pointer, _) if pointer.space == Space::Storage => pointer.access,
        _ => Access::Read,
    };
    ["read", "write", "read-write"][access as usize].into()
}

fn resource(module: &ir::Module, id: GlobalId) -> Resource {
    let (global, pointer) = (&module.globals[id], module.pointer_of(id));
    let (kind, count) = Kind::of(module, id).unwrap_or((Kind::Texture, None));
    let kind = match module.types.kind(module.types.innermost(pointer.pointee)) {
        _ if pointer.space == Space::Immediate => "push-constants",
        TypeKind::Combined(_) => "combined-texture",
        TypeKind::AccelerationStructure => "acceleration-structure",
        _ => kind.name(),
    };
    Resource {
        name: module.names[global.name].into(),
        kind: kind.into(),
        access: access_of(module, id),
        source: global.binding.map(source_binding),
        count,
        ty: (pointer.space != Space::Handle).then(|| DataType::of(module, pointer.pointee, pointer.layout)),
        texture: image_of(module, id).map(Texture::of),
        counter_of: global.attributes.counter_of.map(|buffer| module.names[module.globals[buffer].name].into()),
        uses: Vec::new(),
        slots: Vec::new(),
    }
}

fn override_of(module: &ir::Module, declaration: &ir::Override, options: &Options) -> Override {
    let (name, scalar) = (&module.names[declaration.name], declaration.ty.scalar().unwrap_or(ir::Scalar::U32));
    let lane = declaration.default.as_constant().and_then(|constant| module.constants.lanes(constant).first());
    let number = |&lane| match scalar.is_float() {
        true => serde_json::Number::from_f64(scalar.float(lane)),
        false => serde_json::Number::from_i128(scalar.integer(lane)),
    };
    let is_given = options
        .overrides
        .iter()
        .any(|(key, _)| key == name || declaration.id.is_some() && key.parse().ok() == declaration.id);
    Override {
        name: name.into(),
        id: declaration.id,
        ty: scalar.name().into(),
        has_default: declaration.default.is_some(),
        default: lane.and_then(number),
        is_kept: declaration.preserved && !is_given,
    }
}

fn note_uses(module: &mut ir::Module, ids: &[GlobalId], resources: &mut [Resource]) -> Result<(), Diagnostic> {
    let is_local = |argument| matches!(argument, pointers::Argument::Pointer { space: Space::Function, .. });
    pointers::specialize(&mut Program::new(module), &is_local)?;
    for entry in &module.entry_points {
        let reach = Reach::of(module, [entry.function]);
        let usages = usage::of(module, &reach.functions);
        for (&id, resource) in ids.iter().zip(&mut *resources).filter(|(id, _)| reach.globals.binary_search(id).is_ok())
        {
            resource.uses.push(Use {
                entry_point: module.names[entry.name].into(),
                stage: entry.stage.name().into(),
                reads: usages[id].is_read,
                writes: usages[id].is_written,
                compares: usages[id].is_compared,
                samplers: usages[id].samplers.iter().map(|&it| module.names[module.globals[it].name].into()).collect(),
            });
        }
    }
    Ok(())
}

/// Records where the translation of some entry points has put things.
struct Placer<'a> {
    reflection: &'a mut Reflection,
    /// The source's globals.
    source: &'a Arena<GlobalId, ir::Global>,
    /// The source's resources, in the order of the reflection's.
    ids: &'a [GlobalId],
    first_entry: usize,
}

impl Placer<'_> {
    fn keep(&mut self, mut module: ir::Module, choices: &[bindings::Choice]) -> Result<(), Diagnostic> {
        let requests = bindings::requests(&module, &[]);
        bindings::apply(&mut module, &requests, choices, Numbering::Vulkan)?;
        for request in &requests {
            self.place(&module, request, &module.names[module.globals[request.global].name], Numbering::Vulkan, &[]);
        }
        Ok(())
    }

    fn translate(
        &mut self,
        mut module: Module,
        target: Target,
        options: &Options,
        text: polyshade_text_out::Options,
    ) -> Result<(), Report> {
        let text = polyshade_text_out::Options { lists_resources: true, ..text };
        let (prepared, printed) =
            text::write(&mut module, target, options, &text).map_err(|error| module.failure(error))?;
        for (entry, name) in self.reflection.entry_points[self.first_entry..].iter_mut().zip(printed.entry_points) {
            entry.output_name = name;
        }
        for (reflected, declaration) in self.reflection.overrides.iter_mut().zip(module.ir.overrides.iter()) {
            reflected.is_kept &= declaration.preserved;
        }
        for (id, name) in &printed.resources {
            if let Some(request) = prepared.requests.iter().find(|request| request.global == *id) {
                self.place(&module.ir, request, name, text.language.numbering(), &prepared.measured);
            }
        }
        Ok(())
    }

    fn place(
        &mut self,
        module: &ir::Module,
        request: &Request,
        name: &str,
        numbering: Numbering,
        measured: &[GlobalId],
    ) {
        let (global, key) = (&module.globals[request.global], request.key);
        let Some(binding) = global.binding else { return };
        let users =
            module.entry_points.iter().enumerate().filter(|(number, _)| request.users & 1 << (number % 64) != 0);
        let slot = Slot {
            name: name.into(),
            kind: key.kind.name().into(),
            table: numbering.table(key.kind).into(),
            set: numbering.has_sets().then_some(binding.set),
            index: binding.binding,
            sampler: if let Origin::Pair(_, sampler) = key.origin { Some(source_binding(sampler)) } else { None },
            element: if let Origin::Element(_, element) = key.origin { Some(element) } else { None },
            entry_points: users.map(|(_, entry)| module.names[entry.name].into()).collect(),
        };
        // A variant of a texture or a sampler is declared where its original is.
        let is_original = |&id: &GlobalId| match key.origin.binding() {
            Some(bound) if request.global.index() >= self.source.len() => {
                self.source[id].span == global.span && self.source[id].binding == Some(bound)
            }
            _ => id == request.global,
        };
        match (self.ids.iter().position(is_original), key.origin) {
            (Some(position), _) => {
                let resource = &mut self.reflection.resources[position];
                if let Some(image) = image_of(module, request.global).filter(|_| numbering != Numbering::OpenGl) {
                    (resource.texture, resource.access) = (Some(Texture::of(image)), access_of(module, request.global));
                }
                let is_same =
                    |known: &&mut Slot| **known == Slot { entry_points: known.entry_points.clone(), ..slot.clone() };
                match resource.slots.iter_mut().find(is_same) {
                    Some(known) => known.entry_points.extend(slot.entry_points),
                    None => resource.slots.push(slot),
                }
            }
            (None, Origin::Added(added)) => {
                let measured = measured.iter().filter(|_| added == Added::BufferSizes);
                let buffers = measured.map(|&id| module.names[module.globals[id].name].into()).collect();
                self.reflection.added.push(AddedBuffer { purpose: added.name().into(), buffers, slot });
            }
            _ => {}
        }
    }
}
