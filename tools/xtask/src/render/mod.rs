//! `cargo xtask render`: draws scenes from each source language and through each target, and compares the pictures
//! with those that glslang's SPIR-V draws.

mod scenes;

use std::collections::{BTreeSet, HashSet};

use anyhow::{Context, Result, ensure};
use polyshade::{BindingPlan, Language, Module, Options, Stage, Target};

use self::scenes::Scene;
use crate::conformance::route::{Route, Shader, entry_points};
use crate::peers;
use crate::vulkan::{Bindings, Buffer, BufferKind, Bytes, Driver, Job, PICTURE_SIZE, Sampled};

/// How far a channel may be from the reference, of 255.
const TOLERANCE: u8 = 2;

const STAGES: [Stage; 2] = [Stage::Vertex, Stage::Fragment];

/// Whether every picture agrees with its reference.
pub fn run() -> Result<bool> {
    let (mut driver, mut succeeded) = (Driver::default(), true);
    for Scene { name, sources, bindings } in scenes::all() {
        let [vertex, fragment] =
            [0, 1].map(|stage| peers::compile(sources[0].1[stage], Language::Glsl, STAGES[stage], "main"));
        let modules = [vertex?, fragment?];
        let reference = draw(&mut driver, modules.clone(), bindings.clone())?;
        let colors = reference.chunks(4).collect::<HashSet<_>>().len();
        ensure!(colors > 1000, "the reference picture of `{name}` has only {colors} colours");

        let texts = sources.iter().map(|(language, texts)| (*language, texts.map(|text| text.as_bytes().to_vec())));
        for (language, sources) in texts.chain([(Language::Spirv, modules)]) {
            for route in routes() {
                let picture = compile(route, language, &sources, &bindings)
                    .and_then(|(modules, moved)| draw(&mut driver, modules, moved));
                let verdict = picture.and_then(|picture| compare(&picture, &reference));
                let way = [route.to.map(Target::name), route.peer.then_some("peer"), route.optimize.then_some("-O")];
                let way: String = way.into_iter().flatten().map(|step| format!(" {step}")).collect();
                println!(
                    "{name}: {}{way}: {}",
                    language.name(),
                    verdict.as_ref().map_or_else(|reason| format!("{reason:#}"), |()| "same".into())
                );
                succeeded &= verdict.is_ok();
            }
        }
    }
    Ok(succeeded)
}

/// Each target is compiled back by this compiler, and by an independent one.
fn routes() -> impl Iterator<Item = Route> {
    let texts =
        [Target::Wgsl, Target::Hlsl, Target::Glsl].into_iter().flat_map(|to| [(Some(to), false), (Some(to), true)]);
    let ways = [(None, false), (Some(Target::Spirv), false)].into_iter().chain(texts);
    ways.flat_map(|(to, peer)| [false, true].map(|optimize| Route { to, peer, optimize, ..Route::default() }))
}

/// The two stages as SPIR-V, and `bindings` where the reflection says that they now belong.
fn compile(
    route: Route,
    language: Language,
    sources: &[Vec<u8>; 2],
    bindings: &Bindings,
) -> Result<([Vec<u8>; 2], Bindings)> {
    let mut shaders = [0, 1].map(|stage| {
        let mut options = Options::default();
        (options.language, options.stage) = (Some(language), Some(STAGES[stage]));
        options.entry =
            matches!(language, Language::Wgsl | Language::Hlsl).then(|| format!("{}_main", STAGES[stage].name()));
        route.configure(Shader { bytes: sources[stage].clone(), options })
    });
    let moved = match route.to {
        Some(target @ (Target::Wgsl | Target::Hlsl)) => plan(&mut shaders, target, bindings)?,
        _ => bindings.clone(),
    };
    let [vertex, fragment] = shaders.map(|shader| {
        let module = route.to_spirv(&route.translate(shader)?)?;
        if !route.peer {
            peers::validate(&module, Default::default(), route.to.is_some())?;
        }
        anyhow::Ok(module)
    });
    Ok(([vertex?, fragment?], moved))
}

/// Gives the `shaders` one binding plan for `target`, and binds by it as a host would.
fn plan(shaders: &mut [Shader; 2], target: Target, bindings: &Bindings) -> Result<Bindings> {
    let parse = |shader: &Shader| Module::parse(shader.source(), &shader.options)?.specialize(&shader.options);
    let modules = [parse(&shaders[0])?, parse(&shaders[1])?];
    let mut common = shaders[0].options.clone();
    (common.stage, common.entry) = (None, None);
    let plan = BindingPlan::for_pipeline(&modules, target, &common)?;
    let (mut moved, mut taken) = (Bindings::default(), HashSet::new());
    for (shader, module) in shaders.iter_mut().zip(&modules) {
        shader.options.bindings = plan.clone();
        for resource in module.reflect(target, &shader.options)?.resources {
            let source = resource.source.map(|at| at.binding);
            let sampled = bindings.sampled.iter().find(|it| Some(it.binding) == source);
            let data =
                bindings.buffers.iter().find(|it| Some(it.binding) == source).map_or(&bindings.push, |it| &it.data);
            for slot in resource.slots.iter().filter(|slot| taken.insert((slot.set, slot.index))) {
                let (set, binding) = (slot.set.unwrap_or(0), slot.index);
                // Direct3D's `t4` and `s4` are one combined descriptor in Vulkan.
                let has = |sampler: bool| {
                    resource.slots.iter().any(|it| it.index == binding && (it.kind == "sampler") == sampler)
                };
                match sampled.cloned() {
                    Some(Sampled { texture, compares, .. }) => {
                        moved.sampled.push(Sampled {
                            set,
                            binding,
                            texture: texture.filter(|_| has(false)),
                            compares: compares.filter(|_| has(true)),
                        });
                    }
                    None => moved.buffers.push(Buffer {
                        set,
                        binding,
                        kind: BufferKind::Uniform,
                        format: None,
                        size: 0,
                        data: data.clone(),
                    }),
                }
            }
        }
    }
    Ok(moved)
}

fn draw(driver: &mut Driver, modules: [Vec<u8>; 2], bindings: Bindings) -> Result<Vec<u8>> {
    let [vertex, fragment] =
        modules.map(|module| entry_points(&module).next().map(|name| (Bytes(module.clone()), name)));
    let modules = [vertex.context("no entry point")?, fragment.context("no entry point")?];
    Ok(driver.submit(&Job::Draw { modules, vertices: scenes::vertices(), bindings })?.remove(0))
}

fn compare(picture: &[u8], reference: &[u8]) -> Result<()> {
    let wrong =
        (0..).zip(picture.iter().zip(reference)).filter(|(_, (ours, theirs))| ours.abs_diff(**theirs) > TOLERANCE);
    let tile = |channel: u32| channel / 4 / PICTURE_SIZE / 8 % 4 * 4 + channel / 4 % PICTURE_SIZE / 8 % 4;
    let tiles: BTreeSet<_> = wrong.map(|(channel, _)| tile(channel)).collect();
    ensure!(tiles.is_empty(), "the picture differs in the tiles {tiles:?}");
    Ok(())
}
