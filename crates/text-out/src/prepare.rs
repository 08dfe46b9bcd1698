//! The passes that come before a printer. Each target describes itself in a [`Profile`].

use polyshade_base::Diagnostic;
use polyshade_ir::{
    Access, BuiltIn, GlobalId, Image, ImageClass, ImageOperands, Module, Op, Pointer, Scalar, Space, Stage,
    TexelFormat, TypeKind, Value,
};
use polyshade_passes::exits::{self, Exits};
use polyshade_passes::interface::{self, BuiltIns};
use polyshade_passes::local::{self, Expansions};
use polyshade_passes::memory::{addresses, components, lengths, reshape, words};
use polyshade_passes::pointers::{self, Argument};
use polyshade_passes::{
    Program, Safety, bindings, constants, demote, fallthrough, handles, interlock, overrides, usage, workgroup,
};

use crate::{Language, Options, Prepared, ShaderModel, glsl, hlsl, msl, wgsl};

/// What a target has, and lacks.
pub(crate) struct Profile {
    pub expansions: &'static Expansions,
    pub exits: Exits,
    pub handles: handles::Rules,
    pub buffers: reshape::Rules,
    pub built_ins: BuiltIns,
    /// The built-in inputs that must be computed.
    pub derived: Vec<BuiltIn>,
    /// The built-in values that a fragment shader cannot take from the stage before it.
    pub lacked_inputs: &'static [BuiltIn],
    /// Unless inputs and outputs stay variables: the built-in arrays that stay arrays.
    pub flattens: Option<fn(BuiltIn) -> bool>,
    /// Whether a constant cannot initialize a private variable.
    pub lacks_initializer: fn(&Module, Value) -> bool,
    /// The safety rules that its own compiler leaves to us.
    pub safety: Safety,
    pub has: Features,
}

bitflags::bitflags! {
    /// What only some targets have.
    #[derive(Clone, Copy)]
    pub(crate) struct Features: u16 {
        const OVERRIDES = 1;
        const FALLTHROUGH = 1 << 1;
        const DEMOTE = 1 << 2;
        const POINT_SIZE = 1 << 3;
        const ARRAY_LENGTHS = 1 << 4;
        const IMMEDIATES = 1 << 5;
        /// Passing a part of a variable by reference.
        const PART_ARGUMENTS = 1 << 6;
        const HANDLE_ARGUMENTS = 1 << 7;
        /// Storage buffers are untyped bytes.
        const BYTE_BUFFERS = 1 << 8;
        /// Storage textures state their format or their access.
        const TEXEL_FORMATS = 1 << 9;
        /// Its compiler zeroes workgroup memory, and refuses constant expressions that fault.
        const WEBGPU_RULES = 1 << 10;
    }
}

/// Leaves only what the language of `options` can spell, apart from what its printer reports as missing.
pub fn prepare(module: &mut Module, options: &Options) -> Result<Prepared, Diagnostic> {
    let profile = match options.language {
        Language::Wgsl => wgsl::profile(options),
        Language::Hlsl(_) => hlsl::profile(options),
        Language::Glsl(version) => glsl::profile(options, version),
        Language::Msl(msl) => msl::profile(options, msl),
    };
    refuse_missing_stages(module, options.language)?;
    let has = |features| profile.has.contains(features);
    let frozen =
        overrides::freeze(module, |it| has(Features::OVERRIDES) && (it.id.is_some() || has(Features::WEBGPU_RULES)))?;
    if let Language::Glsl(_) = options.language {
        interlock::hoist(module);
        interlock::enclose(module);
    }
    let program = &mut Program::new(module);
    refuse_unusual_reads(program)?;
    overrides::move_initializers(program, profile.lacks_initializer);
    overrides::compute_in_functions(program);
    lower_arguments_and_handles(program, &profile, options)?;

    if !has(Features::IMMEDIATES) {
        bindings::bind_immediates(program);
    }

    let has_views = program.has(&[Op::View]) && options.safety.clamp_indices;
    let safety = Safety { clamp_indices: profile.safety.clamp_indices || has_views, ..profile.safety };
    local::rewrite(program, profile.expansions, &safety);
    let gaps = lower_memory(program, &profile)?;
    let measured = if has(Features::ARRAY_LENGTHS) { Vec::new() } else { lengths::lower(program)? };
    let optimizes = options.optimize || interface::has_inputs(program.module, profile.lacked_inputs);
    if optimizes {
        polyshade_passes::optimize(program);
        interface::forget_inputs(program.module, profile.lacked_inputs);
    }
    let interfaces = lower_interface(program, &profile, options)?;
    local::rewrite_leftovers(program, profile.expansions, optimizes);
    if options.language == Language::Hlsl(ShaderModel::V5_1) {
        components::lower(program);
    }
    if !has(Features::DEMOTE) {
        demote::lower(program);
    }
    if !has(Features::FALLTHROUGH) {
        fallthrough::lower(program);
    }
    exits::lower(program, profile.exits)?;
    if has(Features::WEBGPU_RULES) {
        constants::defer_faults(program);
    }
    let requests = bindings::requests(program.module, &program.origins);
    let (is_convergent, functions) = (program.is_convergent(), std::mem::take(&mut program.functions));
    Ok(Prepared { requests, frozen, measured, functions, interfaces, gaps, is_convergent })
}

fn refuse_missing_stages(module: &Module, language: Language) -> Result<(), Diagnostic> {
    use Stage::*;
    for entry in &module.entry_points {
        let stage = entry.stage.name();
        let message = match (entry.stage, language) {
            (Vertex | Fragment | Compute, _)
            | (Geometry, Language::Hlsl(_))
            | (Geometry | TessControl | TessEvaluation, Language::Glsl(_)) => continue,
            (_, Language::Wgsl) => format!("WGSL has no {stage} stage"),
            (Geometry, _) => "MSL has no geometry stage".to_owned(),
            (TessControl | TessEvaluation, _) => format!("polyshade writes the {stage} stage only as SPIR-V or GLSL"),
            _ => format!("polyshade writes the {stage} stage only as SPIR-V"),
        };
        return Err(Diagnostic::error(module.functions[entry.function].span, message));
    }
    Ok(())
}

fn refuse_unusual_reads(program: &Program) -> Result<(), Diagnostic> {
    const READS: [Op; 3] = [Op::Sample, Op::Gather, Op::ImageLoad];
    for code in program.functions.iter().filter(|_| program.has(&READS)).map(|&id| &program.module.functions[id].code) {
        for (index, it) in code.instructions().iter().enumerate().filter(|(_, it)| READS.contains(&it.op)) {
            let message = match it.ty.scalar() {
                None => "polyshade can ask whether a texel is resident only in SPIR-V",
                Some(scalar) if scalar.is_float() => continue,
                _ if !ImageOperands::from_operands(code.operands(it)).reference.is_some() => continue,
                _ => "a depth comparison needs a texture of floats",
            };
            return Err(Diagnostic::error(code.span(index), message));
        }
    }
    Ok(())
}

fn lower_arguments_and_handles(program: &mut Program, profile: &Profile, options: &Options) -> Result<(), Diagnostic> {
    let module = &*program.module;
    let may_retype = |ty| match module.types.kind(ty) {
        TypeKind::Image(Image { class: ImageClass::Storage(format, _), .. }) => {
            format == TexelFormat::Unknown || options.narrow_access || !options.formats.is_empty()
        }
        _ => false,
    };
    let may_retype = profile.has.contains(Features::TEXEL_FORMATS) && module.types.declared().any(may_retype);
    let lowers_handles = may_retype || profile.handles.have_work(program);
    // Without an entry point there is no call to specialize for, and WGSL can keep the function as it is.
    let is_library =
        module.entry_points.is_empty() && profile.has.contains(Features::WEBGPU_RULES) && !program.has(&[Op::View]);
    pointers::specialize(program, &|argument| match argument {
        Argument::Pointer { space: Space::Function, is_whole } => {
            is_whole || profile.has.contains(Features::PART_ARGUMENTS)
        }
        Argument::Pointer { space, .. } => is_library && space != Space::Handle,
        Argument::Handle => !lowers_handles && profile.has.contains(Features::HANDLE_ARGUMENTS),
    })?;
    if !lowers_handles {
        return Ok(());
    }
    let retyped = if may_retype { storage_textures(program, options) } else { Vec::new() };
    handles::lower(program, profile.handles, retyped)
}

/// The storage textures that get another format or access, and their new types.
fn storage_textures(program: &Program, options: &Options) -> Vec<(GlobalId, Image)> {
    let (module, usages) = (&*program.module, usage::of(program.module, &program.functions));
    let retype = |id: GlobalId| {
        let TypeKind::Image(image) = module.types.kind(module.types.innermost(module.pointer_of(id).pointee)) else {
            return None;
        };
        let ImageClass::Storage(mut format, mut access) = image.class else { return None };
        let chosen = options.formats.iter().find(|(binding, _)| module.globals[id].binding == Some(*binding));
        let is_wgsl = options.language == Language::Wgsl;
        if let Some(&(_, chosen)) = chosen {
            format = chosen;
        } else if format == TexelFormat::Unknown && is_wgsl {
            format = match image.scalar {
                Scalar::I32 => TexelFormat::Rgba32Sint,
                Scalar::U32 => TexelFormat::Rgba32Uint,
                _ => TexelFormat::Rgba32Float,
            };
        }
        if (options.narrow_access && !matches!(options.language, Language::Glsl(_)) || format == TexelFormat::Unknown)
            && usages[id].is_read != usages[id].is_written
        {
            access = if usages[id].is_read { Access::Read } else { Access::Write };
        }
        let class = ImageClass::Storage(format, access);
        (class != image.class).then_some((id, Image { class, ..image }))
    };
    module.globals.handles().filter_map(retype).collect()
}

fn lower_memory(program: &mut Program, profile: &Profile) -> Result<polyshade_passes::memory::Gaps, Diagnostic> {
    addresses::lower(program);
    words::lower(program, |module, global| match module.pointer_of(global).space {
        Space::Storage if profile.has.contains(Features::BYTE_BUFFERS) => Some(words::Form::Bytes),
        _ => words::holds_bytes(module, global).then_some(words::Form::Words),
    })?;
    if profile.has.contains(Features::WEBGPU_RULES) {
        keep_vertex_buffers_read_only(program);
    } else {
        workgroup::zero(program, profile.safety.zero_workgroup_memory);
    }
    reshape::lower(program, profile.buffers)
}

/// WebGPU has no writable buffer in a vertex shader, which other languages declare without ever writing to it.
fn keep_vertex_buffers_read_only(program: &mut Program) {
    let module = &*program.module;
    let is_writable = |pointer: Pointer| pointer.space == Space::Storage && pointer.access != Access::Read;
    let vertex_shaders =
        || module.entry_points.iter().filter(|entry| entry.stage == Stage::Vertex).map(|it| it.function);
    if vertex_shaders().next().is_none() || !module.globals.handles().any(|id| is_writable(module.pointer_of(id))) {
        return;
    }
    let (usages, mut buffers) =
        (usage::of(module, &program.functions), polyshade_ir::Reach::of(module, vertex_shaders()).globals);
    buffers.retain(|&id| is_writable(module.pointer_of(id)) && !usages[id].is_written);
    program.retarget(&buffers, |pointer| Pointer { access: Access::Read, ..pointer });
}

fn lower_interface(
    program: &mut Program,
    profile: &Profile,
    options: &Options,
) -> Result<Vec<interface::Interface>, Diagnostic> {
    interface::split_built_ins(program, profile.built_ins)?;
    interface::adjust_position(program, options.flip_y, options.widen_depth);
    if !profile.has.contains(Features::POINT_SIZE) {
        interface::drop_point_size(program, options.lose_point_size)?;
    }
    interface::derive_built_ins(program, &profile.derived);
    let mut interfaces = profile.flattens.map_or(Ok(Vec::new()), |keeps| interface::flatten(program, keeps))?;
    if matches!(options.language, Language::Wgsl | Language::Msl(_)) {
        interface::join_components(program, &mut interfaces, options.language == Language::Wgsl);
    }
    Ok(interfaces)
}
