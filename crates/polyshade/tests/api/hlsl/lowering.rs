//! What the IR and the syntax tree look like.

use expect_test::expect;
use polyshade::{Stage, Target};

use super::{assembly, output, stage};

#[test]
fn a_function_that_returns_a_bindless_resource_returns_its_index() {
    let text = "Texture2D all[]; struct M { uint i; Texture2D get() { return all[NonUniformResourceIndex(i)]; } };\n\
                float4 main(nointerpolation uint i : I) : SV_Target { M m = { i }; return m.get().Load(0); }";
    expect![[r#"
        OpCapability SampledImageArrayNonUniformIndexing
        OpCapability ShaderNonUniform
        OpDecorate %29 NonUniform
        OpDecorate %30 NonUniform
        OpDecorate %43 NonUniform
        %main = OpFunction %void None %3
        %main_9 = OpFunction %f32x4 None %15
        %get = OpFunction %u32 None %36
    "#]]
    .assert_eq(&assembly(text, &stage(Stage::Fragment), &["OpFunction ", "OpDecorate %1", "NonUniform"]));
}

#[test]
fn precise_reaches_back_through_calls_and_no_further() {
    let text = "float twice(float x) { return x + x; }\n\
                float2 main(float a : A) : SV_Target { precise float b = twice(a * a); return float2(b, a - b); }";
    let ir = output(text, Target::Ir, &stage(Stage::Fragment));
    let arithmetic = ir.lines().filter(|line| ["add", "mul", "sub"].iter().any(|op| line.contains(op)));
    expect![[r#"
        %1: f32 = mul %a, %a [precise]
        %3: f32 = sub %a, %b
        %1: f32 = add %x, %x [precise]
    "#]]
    .assert_eq(&arithmetic.map(|line| line.trim().to_owned() + "\n").collect::<String>());
}

#[test]
fn a_static_is_initialized_only_for_the_entry_points_that_use_it() {
    let text = "Buffer<float> a, b; static const float x = a[0], y = b[0] * x;\n\
                float main() : SV_Target { if (false) return y; return x; }";
    assert_eq!(assembly(text, &stage(Stage::Fragment), &["Binding"]), "OpDecorate %a Binding 0\n");
}

#[test]
fn a_status_argument_makes_a_read_sparse() {
    let text = "Texture2D t; bool main() : SV_Target { uint s; t.Load(0, 0, s); return CheckAccessFullyMapped(s); }";
    let lines = assembly(text, &stage(Stage::Fragment), &["Sparse"]);
    assert!(
        ["SparseResidency", "OpImageSparseFetch", "OpImageSparseTexelsResident"]
            .iter()
            .all(|word| lines.contains(word))
    );
}

#[test]
fn ordered_resources_put_the_shader_in_a_critical_section() {
    let text = "RasterizerOrderedTexture2D<float> t; void main() { t[uint2(0, 0)] += 1; }";
    expect![[r#"
        OpCapability FragmentShaderPixelInterlockEXT
        OpExecutionMode %main PixelInterlockOrderedEXT
        OpBeginInvocationInterlockEXT
        OpEndInvocationInterlockEXT
    "#]]
    .assert_eq(&assembly(text, &stage(Stage::Fragment), &["Interlock"]));
}

#[test]
fn the_syntax_tree_shows_lines_and_types() {
    let text = "float weights[2][3];\nfloat3 main(int i : I) : SV_Target {\n  if (i) return weights[1][i] * 2;\n  return 0;\n}";
    expect![[r#"
        a.hlsl:
           1 variable weights: float[2][3]
           2 function main: float3 semantic SV_Target
           2   variable i: int semantic I
           3   if
           3     i: int
           3     return
           3       binary *: float
           3         index: float
           3           index: float[3]
           3             weights: float[2][3]
           3             1: literal int
           3           i: int
           3         2: literal int
           4   return
           4     0: literal int
    "#]]
    .assert_eq(&output(text, Target::Ast, &stage(Stage::Fragment)));
}
