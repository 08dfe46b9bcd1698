//! Bindings, layouts and locations, whose numbers agree with DXC's.

use expect_test::expect;
use polyshade::{BufferLayout, RegisterClass, RegisterShift, Stage};

use super::{assembly, stage};

/// The last number of each line with `word` in the SPIR-V of a pixel shader.
fn numbers(text: &str, layout: BufferLayout, word: &str) -> String {
    let mut options = stage(Stage::Fragment);
    options.layout = layout;
    let lines = assembly(text, &options, &[word]);
    lines.lines().filter_map(|line| line.rsplit(' ').next()).collect::<Vec<_>>().join(" ")
}

#[test]
fn each_layout_places_members_by_its_rules() {
    let members = "struct T { float a; float3 b; float2x3 c; row_major float2x3 d; int e[3]; float2 f; };";
    let offsets = |declaration: &str, object: &str| {
        let text = format!("{members} {declaration} float main() : SV_Target {{ return {object}.a; }}");
        let line = |&layout: &BufferLayout| format!("{}: {}\n", layout.name(), numbers(&text, layout, "Offset"));
        BufferLayout::ALL.iter().map(line).collect::<String>()
    };
    expect![[r#"
        relaxed: 0 4 16 64 96 144
        dx: 0 4 16 64 96 132
        scalar: 0 4 16 40 52 64 76
        std430: 0 16 32 80 112 160
    "#]]
    .assert_eq(&offsets("ConstantBuffer<T> t;", "t"));
    expect![[r#"
        relaxed: 0 4 16 48 80 96 0
        dx: 0 4 16 40 64 76 0
        scalar: 0 4 16 40 64 76 0
        std430: 0 16 32 64 96 112 0
    "#]]
    .assert_eq(&offsets("StructuredBuffer<T> t;", "t[0]"));
}

#[test]
fn a_struct_moves_if_a_vector_in_it_would_straddle() {
    let text = "struct In { int a; int2 b; }; struct Out { int2 c; In d; }; StructuredBuffer<Out> s;\n\
                int main() : SV_Target { return s[0].c.x; }";
    assert_eq!(numbers(text, BufferLayout::Relaxed, "Offset"), "0 0 4 16 0");
}

#[test]
fn majorness_flips_and_follows_the_pragma() {
    let text = "float2x3 a;\n#pragma pack_matrix(row_major)\nfloat2x3 b; column_major float2x3 c;\n\
                float3 main() : SV_Target { return a[0]; }";
    assert_eq!(numbers(text, BufferLayout::Relaxed, "Major"), "RowMajor ColMajor RowMajor");
}

#[test]
fn stated_bindings_come_first_and_unused_resources_keep_theirs() {
    let text = "Texture2D unused; float scale; AppendStructuredBuffer<float> list;\n\
                Texture2D shifted : register(t1); [[vk::binding(2)]] Texture2D stated : register(t7);\n\
                Texture2D spaced : register(space3);\n\
                void main() { Texture2D heap = ResourceDescriptorHeap[1];\n\
                  list.Append(scale + shifted.Load(0).x + stated.Load(0).x + spaced.Load(0).x + heap.Load(0).x); }";
    let mut options = stage(Stage::Fragment);
    options.register_shifts.push(RegisterShift { class: RegisterClass::Read, space: None, amount: 10 });
    expect![[r#"
        OpDecorate %_Globals_11 Binding 1
        OpDecorate %shifted Binding 11
        OpDecorate %stated Binding 2
        OpDecorate %spaced DescriptorSet 3
        OpDecorate %spaced Binding 0
        OpDecorate %ResourceDescriptorHeap Binding 5
        OpDecorate %list_counter Binding 4
        OpDecorate %list Binding 3
    "#]]
    .assert_eq(&assembly(text, &options, &["Binding", "DescriptorSet 3"]));
}

#[test]
fn loose_globals_share_one_block_even_if_an_initializer_between_them_reads_it() {
    let text = "float a; float twice(float x) { return 2 * x; } static float s = twice(a); float b;\n\
                float main() : SV_Target { return s + b; }";
    assert_eq!(numbers(text, BufferLayout::Relaxed, "Offset"), "0 4");
}

#[test]
fn structs_are_flattened_and_locations_follow_their_order() {
    let text = "struct In { float3x3 basis : BASIS; nointerpolation bool flag : FLAG; float4 at : SV_Position; };\n\
                float4 main(In input, double4 wide : WIDE, centroid float2 uv : UV) : SV_Target2 { return 0; }";
    expect![[r#"
        OpDecorate %basis Location 0
        OpDecorate %flag Location 3
        OpDecorate %at BuiltIn FragCoord
        OpDecorate %wide Location 4
        OpDecorate %uv Location 6
        OpDecorate %main_36 Location 2
        OpDecorate %flag Flat
        OpDecorate %wide Flat
        OpDecorate %uv Centroid
    "#]]
    .assert_eq(&assembly(text, &stage(Stage::Fragment), &["OpDecorate"]));
}

#[test]
fn clip_distances_share_one_array_in_order_of_index() {
    let text = "void main(out float b : SV_ClipDistance1, out float2 a : SV_ClipDistance0) { a = 0; b = 1; }";
    expect![[r#"
        OpCapability ClipDistance
        OpDecorate %b BuiltIn ClipDistance
        %16 = OpTypeArray %f32 %u32_1
        %19 = OpTypeArray %f32 %u32_3
        %28 = OpTypeArray %f32 %u32_2
        %24 = OpAccessChain %Output_f32 %b %u32_2
        %31 = OpAccessChain %Output_f32 %b %u32_0
        %32 = OpAccessChain %Output_f32 %b %u32_1
    "#]]
    .assert_eq(&assembly(text, &stage(Stage::Vertex), &["ClipDistance", "OpTypeArray", "OpAccessChain"]));
}

#[test]
fn a_hull_shader_runs_its_patch_function_once_after_a_barrier() {
    let text = "struct P { float3 at : AT; }; struct F { float edges[3] : SV_TessFactor; float inside : SV_InsideTessFactor; };\n\
                F factors(OutputPatch<P, 3> patch) { return (F)patch[0].at.x; }\n\
                [domain(\"tri\")] [partitioning(\"integer\")] [outputtopology(\"triangle_cw\")] [outputcontrolpoints(3)]\n\
                [patchconstantfunc(\"factors\")] P main(InputPatch<P, 3> patch, uint i : SV_OutputControlPointID) { return patch[i]; }";
    expect![[r#"
        OpExecutionMode %main Triangles
        OpExecutionMode %main SpacingEqual
        OpExecutionMode %main VertexOrderCw
        OpExecutionMode %main OutputVertices 3
        OpDecorate %i BuiltIn InvocationId
        OpDecorate %edges BuiltIn TessLevelOuter
        OpDecorate %inside BuiltIn TessLevelInner
        %14 = OpFunctionCall %P %main_10 %9
        OpControlBarrier %u32_2 %u32_4 %u32_0
        %32 = OpFunctionCall %F %factors
    "#]]
    .assert_eq(&assembly(
        text,
        &stage(Stage::TessControl),
        &["OpExecutionMode", "Barrier", "OpFunctionCall", "BuiltIn"],
    ));
}

#[test]
fn a_library_has_an_entry_point_for_each_shader_attribute() {
    let text = "[shader(\"vertex\")] void first() {} void helper() {} [shader(\"compute\")] [numthreads(2, 3, 4)] void second() {}";
    expect![[r#"
        OpEntryPoint Vertex %first "first"
        OpEntryPoint GLCompute %second "second"
        OpExecutionMode %second LocalSize 2 3 4
    "#]]
    .assert_eq(&assembly(text, &Default::default(), &["OpEntryPoint", "OpExecutionMode"]));
}

#[test]
fn a_spelled_out_built_in_must_have_its_type() {
    let text = "[[vk::ext_builtin_input(15)]] static const float2 at;\nfloat2 main() : SV_Target { return at; }";
    let errors = super::messages(text, &super::stage(polyshade::Stage::Fragment));
    assert!(errors.contains("error: that built-in value has another type"), "{errors}");
}
