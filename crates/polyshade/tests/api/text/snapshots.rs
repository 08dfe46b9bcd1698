//! Whole shaders, whose outputs `tests/snapshots/check` gives to FXC, glslang and Apple's compiler.

use std::path::Path;

use expect_test::expect_file;
use polyshade::{GlslVersion, ShaderModel, Source, Stage, Target};

use super::with;

fn snapshot(name: &str, stages: &[Stage], versions: &[GlslVersion]) {
    let folder = Path::new(env!("CARGO_MANIFEST_DIR")).join("../../tests/snapshots");
    let source = std::fs::read_to_string(folder.join(name)).unwrap();
    let others = [(Target::Wgsl, "wgsl"), (Target::Hlsl, "hlsl"), (Target::Msl, "metal")];
    let others = others.map(|(target, extension)| (target, GlslVersion::default(), extension.to_owned()));
    let targets =
        versions.iter().map(|&version| (Target::Glsl, version, format!("{}.glsl", version.name()))).chain(others);
    for ((target, version, extension), stage) in
        targets.flat_map(|it| stages.iter().map(move |&stage| (it.clone(), stage)))
    {
        let entry = format!("{}_main", stage.name());
        let options = with(|options| {
            (options.entry, options.stage) = (Some(entry.clone()), Some(stage));
            (options.text.glsl_version, options.text.shader_model) = (version, ShaderModel::V5_1);
        });
        let output = polyshade::compile(Source::new(name, &source), target, &options).unwrap();
        let stem = name.split('.').next().unwrap();
        expect_file![folder.join(format!("output/{stem}.{entry}.{extension}"))].assert_eq(output.text().unwrap());
    }
}

#[test]
fn a_lit_mesh_reaches_the_earliest_versions() {
    snapshot("lit.wgsl", &[Stage::Vertex, Stage::Fragment], &[GlslVersion::Es300, GlslVersion::V330]);
}

#[test]
fn a_skinned_mesh_loses_its_direct3d_habits() {
    snapshot("skinned.hlsl", &[Stage::Vertex, Stage::Fragment], &[GlslVersion::Es300, GlslVersion::V330]);
}

#[test]
fn a_kernel_keeps_its_address_spaces() {
    snapshot("particles.wgsl", &[Stage::Compute], &[GlslVersion::Es310]);
}
