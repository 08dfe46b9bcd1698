//! The text targets, the binding plan and reflection: text in, text out.

mod bindings;
mod control;
mod expressions;
mod interface;
mod layouts;
mod reflection;
mod snapshots;
mod textures;

use expect_test::Expect;
use polyshade::{Format, Options, Source, Target};

use crate::with;

/// The output for the file `name`, or its errors.
fn translate(name: &str, source: &str, target: Target, options: &Options) -> String {
    match polyshade::compile(Source::new(name, source), target, options) {
        Ok(output) => output.text().unwrap().replace("#include <metal_stdlib>\nusing namespace metal;\n\n", ""),
        Err(report) => report.render(Format::Short),
    }
}

fn wgsl(source: &str, target: Target, expected: Expect) {
    expected.assert_eq(&translate("test.wgsl", source, target, &Options::default()));
}

/// A fragment shader, or with `numthreads`, a compute shader.
fn hlsl(source: &str, target: Target, expected: Expect) {
    let name = if source.contains("numthreads") { "test.comp.hlsl" } else { "test.frag.hlsl" };
    expected.assert_eq(&translate(name, source, target, &Options::default()));
}

/// IR, in which `; ` stands for a line break.
fn ir(source: &str, target: Target, expected: Expect) {
    let options = with(|options| options.safety = Some(polyshade::Safety::ARITHMETIC));
    expected.assert_eq(&translate("test.ir", &source.replace("; ", "\n"), target, &options));
}
