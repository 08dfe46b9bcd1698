//! `cargo xtask render`: draws one scene from each source language and through each target, and compares the
//! pictures with the one that glslang's SPIR-V draws.

use anyhow::{Context, Result, ensure};
use polyshade::{Language, Options, Stage, Target};

use crate::conformance::route::{Route, Shader, entry_points};
use crate::peers;
use crate::vulkan::{Buffer, BufferKind, Bytes, Driver, Job, PICTURE_SIZE, Sampled, Shape};

/// How far a channel may be from the reference, of 255.
const TOLERANCE: u8 = 2;

/// The vertex and the fragment shader of each language.
const SCENES: [(Language, [&str; 2]); 3] = [
    (
        Language::Glsl,
        [include_str!("../../../tests/render/scene.vert"), include_str!("../../../tests/render/scene.frag")],
    ),
    (Language::Wgsl, [include_str!("../../../tests/render/scene.wgsl"); 2]),
    (Language::Hlsl, [include_str!("../../../tests/render/scene.hlsl"); 2]),
];
const STAGES: [Stage; 2] = [Stage::Vertex, Stage::Fragment];

/// A perspective, a turn of the texture coordinates, and two weights.
const CAMERA: &str = "f32:1.5,0.1,0.1,0.3, 0,1.6,0.2,0.1, 0,0,1,0, 0,0,0.5,1.2, 0.5,0.2,9,9, -0.1,0.6,9,9, 0.4,0.5,9,9, 9,9,9,9, 0.9,9,9,9";

/// Two triangles that face opposite ways: a position and a tint for each vertex.
const VERTICES: &str = "f32:-1,-1,0,1, 1,0,0,1,  1,-1,0,1, 0,1,0,1,  -1,1,0,1, 0,0,1,1,  1,-1,0,1, 1,1,0,1,  -1,1,0,1, 0,1,1,1,  1,1,0,1, 1,0,1,1";

/// Whether every picture agrees with the reference.
pub fn run() -> Result<bool> {
    let mut driver = Driver::default();
    let [vertex, fragment] =
        [0, 1].map(|stage| peers::compile(SCENES[0].1[stage], Language::Glsl, STAGES[stage], "main"));
    let modules = [vertex?, fragment?];
    let reference = draw(&mut driver, modules.clone())?;
    let colors: std::collections::HashSet<_> = reference.chunks(4).collect();
    ensure!(colors.len() > 1000, "the reference picture has only {} colours", colors.len());

    let texts = SCENES.map(|(language, texts)| (language, texts.map(|text| text.as_bytes().to_vec())));
    let mut succeeded = true;
    for (language, sources) in texts.into_iter().chain([(Language::Spirv, modules)]) {
        for route in routes() {
            let compile = |stage: usize| compile(route, language, STAGES[stage], &sources[stage]);
            let verdict = compile(0)
                .and_then(|vertex| draw(&mut driver, [vertex, compile(1)?]))
                .and_then(|picture| compare(&picture, &reference));
            let way = [route.to.map(Target::name), route.peer.then_some("peer"), route.optimize.then_some("-O")];
            let way: String = way.into_iter().flatten().map(|step| format!(" {step}")).collect();
            println!(
                "{}{way}: {}",
                language.name(),
                verdict.as_ref().map_or_else(|reason| format!("{reason:#}"), |()| "same".into())
            );
            succeeded &= verdict.is_ok();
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

fn compile(route: Route, language: Language, stage: Stage, source: &[u8]) -> Result<Vec<u8>> {
    let mut options = Options::default();
    (options.language, options.stage) = (Some(language), Some(stage));
    options.entry = matches!(language, Language::Wgsl | Language::Hlsl).then(|| format!("{}_main", stage.name()));
    let module = route.to_spirv(&route.translate(Shader { bytes: source.into(), options })?)?;
    if !route.peer {
        peers::validate(&module, Default::default(), false)?;
    }
    Ok(module)
}

fn draw(driver: &mut Driver, modules: [Vec<u8>; 2]) -> Result<Vec<u8>> {
    let [vertex, fragment] =
        modules.map(|module| entry_points(&module).next().map(|name| (Bytes(module.clone()), name)));
    let numbers = |list| polyshade::encode_numbers(list).map(Bytes).map_err(anyhow::Error::msg);
    let camera =
        Buffer { set: 0, binding: 0, kind: BufferKind::Uniform, format: None, size: 0, data: numbers(CAMERA)? };
    let modules = [vertex.context("no entry point")?, fragment.context("no entry point")?];
    Ok(driver
        .submit(&Job::Draw { modules, vertices: numbers(VERTICES)?, buffers: vec![camera], sampled: textures() })?
        .remove(0))
}

/// The samplers, and textures of noise, in the order of their bindings.
fn textures() -> Vec<Sampled> {
    let shapes = [
        (Shape::Line, [8, 1, 1], 1),
        (Shape::Plane, [16, 8, 1], 4),
        (Shape::Planes, [4, 4, 3], 1),
        (Shape::Volume, [4, 4, 4], 1),
        (Shape::Cube, [4, 4, 6], 1),
        (Shape::Cubes, [4, 4, 12], 1),
        (Shape::Plane, [8, 8, 1], 1),
        (Shape::Planes, [8, 8, 2], 1),
        (Shape::Cube, [4, 4, 6], 1),
    ];
    let mut random = fastrand::Rng::with_seed(1);
    let texture = |(binding, (shape, size, levels)): (u32, (Shape, [u32; 3], u32))| {
        let (is_depth, count) = (binding >= 9, 2 * size.iter().product::<u32>());
        let texels =
            (0..count).flat_map(|_| if is_depth { random.f32().to_bits() } else { random.u32(..) }.to_le_bytes());
        Sampled::Texture { binding, shape, size, levels, is_depth, texels: Bytes(texels.collect()) }
    };
    let samplers = [1, 2].map(|binding| Sampled::Sampler { binding, compares: binding == 2 });
    samplers.into_iter().chain((3..).zip(shapes).map(texture)).collect()
}

fn compare(picture: &[u8], reference: &[u8]) -> Result<()> {
    let wrong =
        (0..).zip(picture.iter().zip(reference)).filter(|(_, (ours, theirs))| ours.abs_diff(**theirs) > TOLERANCE);
    let tile = |channel: u32| channel / 4 / PICTURE_SIZE / 8 % 4 * 4 + channel / 4 % PICTURE_SIZE / 8 % 4;
    let tiles: std::collections::BTreeSet<_> = wrong.map(|(channel, _)| tile(channel)).collect();
    ensure!(tiles.is_empty(), "the picture differs in the tiles {tiles:?}");
    Ok(())
}
