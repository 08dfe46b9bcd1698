//! What the outside sees of a shader: bindings, locations, modes and qualifiers.

use expect_test::expect;
use polyshade::Options;

use super::assembly;

#[test]
fn auto_map_takes_a_webgl_shader() {
    let text = "#version 300 es
        precision highp float;
        uniform vec3 tint; uniform sampler2D image; uniform mat2 turn;
        in vec2 uv; layout(location = 1) in float fade; in mat2 more; out vec4 color;
        void main() { color = texture(image, turn * more * uv) * vec4(tint, fade); }";
    let mut options = Options::default();
    options.auto_map = true;
    expect![[r#"
        OpMemberDecorate %Uniforms 0 Offset 0
        OpMemberDecorate %Uniforms 1 Offset 16
        OpDecorate %uniforms Binding 0
        OpDecorate %more Location 2
        OpDecorate %uv Location 0
        OpDecorate %image Binding 1
        OpDecorate %fade Location 1
        OpDecorate %color Location 0
    "#]]
    .assert_eq(&assembly("a.frag", text, options, &["Binding", "Location", "Offset"]));
}

#[test]
fn older_versions_have_varyings_and_a_built_in_color() {
    let text = "#version 140\nlayout(location = 2) varying vec4 shade; void main() { gl_FragColor = shade; }";
    expect![[r#"
        OpDecorate %shade Location 2
        OpDecorate %gl_FragColor Location 0
        %shade = OpVariable %Input_f32x4 Input
        %gl_FragColor = OpVariable %Output_f32x4 Output
    "#]]
    .assert_eq(&assembly("a.frag", text, Options::default(), &["Location", "OpVariable"]));
}

#[test]
fn specialization_reaches_sizes_and_expressions() {
    let text = "#version 450
        layout(local_size_x_id = 3) in;
        layout(constant_id = 7) const int N = 4;
        shared float tile[N * gl_WorkGroupSize.x];
        void main() { tile[gl_LocalInvocationIndex] = 1.0; }";
    expect![[r#"
        OpExecutionModeId %main LocalSizeId %local_size_x %u32_1 %u32_1
        OpDecorate %local_size_x SpecId 3
        OpDecorate %N SpecId 7
        %local_size_x = OpSpecConstant %u32 1
        %N = OpSpecConstant %i32 4
        %14 = OpSpecConstantOp %u32 IAdd %N %u32_0
        %15 = OpSpecConstantOp %u32 IMul %14 %local_size_x
        %16 = OpTypeArray %f32 %15
    "#]]
    .assert_eq(&assembly("a.comp", text, Options::default(), &["Spec", "OpTypeArray", "LocalSize"]));
}

#[test]
fn precise_reaches_back_to_what_feeds_it() {
    let text = "#version 450
        layout(location = 0) in vec4 a; layout(location = 0) out vec4 loose;
        void main() { vec4 product = a * a; precise vec4 sum = product + a; gl_Position = sum; loose = a - a; }";
    expect![[r#"
        OpDecorate %product NoContraction
        OpDecorate %sum NoContraction
        %product = OpFMul %f32x4 %9 %10
        %sum = OpFAdd %f32x4 %product %12
        %18 = OpFSub %f32x4 %16 %17
    "#]]
    .assert_eq(&assembly("a.vert", text, Options::default(), &["NoContraction", "OpFMul", "OpFAdd", "OpFSub"]));
}

#[test]
fn invert_y_negates_the_position_once() {
    let text = "#version 450\nlayout(location = 0) in vec4 a; void main() { gl_Position = a; gl_Position.x += 1.0; }";
    let mut options = Options::default();
    options.invert_y = true;
    assert_eq!(assembly("a.vert", text, options, &["OpFNegate"]).lines().count(), 1);
}

#[test]
fn references_keep_their_alignment_and_volatility() {
    let text = "#version 450
        #extension GL_EXT_buffer_reference : require
        layout(buffer_reference, buffer_reference_align = 8) buffer Node { Node next; int a; int b; };
        layout(push_constant) uniform Start { Node first; };
        void main() { volatile Node node = first.next; first.a = node.b; }";
    expect![[r#"
        %18 = OpLoad %PhysicalStorageBuffer_Node %17 Aligned 8
        %29 = OpLoad %i32 %28 Volatile|Aligned 4
        OpStore %25 %29 Aligned 8
    "#]]
    .assert_eq(&assembly("a.comp", text, Options::default(), &["Aligned"]));
}

#[test]
fn a_buffer_that_an_argument_reads_is_not_write_only() {
    let source = |value| {
        format!("#version 450\nlayout(binding = 0) writeonly buffer B {{ float a; }}; void main() {{ a = {value}; }}")
    };
    let count = |value| assembly("a.comp", &source(value), Options::default(), &["NonReadable"]).lines().count();
    assert_eq!((count("1.0"), count("abs(a)")), (1, 0));
}

#[test]
fn a_non_uniform_index_marks_the_texture_that_is_sampled() {
    let text = "#version 450
        #extension GL_EXT_nonuniform_qualifier : require
        layout(binding = 0) uniform texture2D images[]; layout(binding = 1) uniform sampler linear;
        layout(location = 0) flat in int at; layout(location = 0) out vec4 color;
        void main() { color = texture(sampler2D(images[nonuniformEXT(at)], linear), vec2(0)); }";
    expect![[r#"
        OpCapability SampledImageArrayNonUniformIndexing
        OpCapability ShaderNonUniform
        OpDecorate %15 NonUniform
        OpDecorate %16 NonUniform
        OpDecorate %22 NonUniform
        %22 = OpSampledImage %21 %16 %20
    "#]]
    .assert_eq(&assembly("a.frag", text, Options::default(), &["NonUniform", "OpSampledImage"]));
}

#[test]
fn narrow_numbers_that_are_only_stored_need_no_arithmetic() {
    let capabilities = |body: &str| {
        let text = format!(
            "#version 450\n#extension GL_EXT_shader_explicit_arithmetic_types : require\n\
             layout(binding = 0) buffer B {{ float16_t h; uint8_t b; float f; }};\nvoid main() {{ {body} }}"
        );
        assembly("a.comp", &text, Options::default(), &["Capability Float16", "Capability Int8"]) + ";"
    };
    let bodies = [
        "h = float16_t(float(h) * f); b = uint8_t(uint(b) + 1);",
        "h += h;",
        "h = float16_t(0.5); b = uint8_t(7);",
        "h = float16_t(1e-6);",
        "uint8_t c = b; b = c;",
    ];
    assert_eq!(
        bodies.map(capabilities).concat(),
        ";OpCapability Float16\n;;OpCapability Float16\n;OpCapability Int8\n;"
    );
}

#[test]
fn a_compound_assignment_makes_a_writeonly_buffer_readable() {
    let text = "#version 450\nlayout(binding = 0) writeonly buffer B { float a; };\nvoid main() { a *= 2.0; }";
    assert_eq!(assembly("a.comp", text, Options::default(), &["NonReadable"]), "");
}

#[test]
fn an_intrinsic_can_name_a_capability_that_is_not_known() {
    let text = "#version 450\n#extension GL_EXT_spirv_intrinsics : require\n\
                spirv_instruction(capabilities = [60000], id = 60001) void f();\nvoid main() { f(); }";
    let source = polyshade::Source::new("a.comp", text);
    let output = polyshade::compile(source, polyshade::Target::Spirv, &Options::default()).unwrap();
    assert!(output.words().unwrap().windows(2).any(|words| words == [2 << 16 | 17, 60000]));
}

#[test]
fn the_older_name_of_half_arithmetic_is_known() {
    let text = "#version 450\n#extension GL_AMD_gpu_shader_half_float : require\n\
                layout(binding = 0) buffer B { float f; };\nvoid main() { f = float16_t(f) * 2.0hf; }";
    assert_eq!(assembly("a.comp", text, Options::default(), &["Capability Float16"]), "OpCapability Float16\n");
}
