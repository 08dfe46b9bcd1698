//! The dumps for inspection.

use expect_test::expect;
use polyshade::{Options, Source, Target};

use super::output;

const BLUR: &str = include_str!("../../../../../examples/blur.wgsl");

#[test]
fn the_syntax_tree_has_lines_and_types() {
    let text = "@fragment\nfn main(@location(0) uv: vec2f) {\n    for (var i = 0; i < 2; i++) {\n        _ = uv.x * 2;\n    }\n}";
    expect![[r#"
        1  fn main
        1    @fragment
        2    parameter uv: vec2<f32>
        2      @location
        2        0: abstract-int
        3    block
        3      var i
        3        0: abstract-int
        3      loop while
        3        binary <: bool
        3          i: i32
        3          2: abstract-int
        4        body
        4          assign to _
        4            binary *: f32
        4              member .x: f32
        4                uv: vec2<f32>
        4              2: abstract-int
        3        continuing
        3          step ++
        3            i: i32
    "#]]
    .assert_eq(
        &output(text, Target::Ast, &Options::default())
            .lines()
            .map(|line| format!("{}\n", line.trim_start()))
            .collect::<String>(),
    );
}

#[test]
fn ir_text_compiles_to_the_same_spirv_as_its_source() {
    let options = Options::default();
    let ir = output(BLUR, Target::Ir, &options);
    let from_ir = polyshade::compile(Source::new("a.ir", &ir), Target::SpirvAssembly, &options).unwrap();
    assert_eq!(from_ir.text().unwrap(), output(BLUR, Target::SpirvAssembly, &options));
}
