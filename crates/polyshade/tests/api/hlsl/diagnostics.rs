//! What is refused, and in which words.

use expect_test::expect;
use polyshade::{HlslVersion, Options, Stage, Target};

use super::{check, messages, source, stage};

#[test]
fn each_statement_reports_its_own_error() {
    check(
        "float f(float radius) {\n  float a = raduis;\n  a += 1;\n  return radius.xy.z;\n}",
        expect![[r#"
        2:13: error: `raduis` is not declared
        2:13: help: did you mean `radius`?
        4:10: error: `float` has no member `xy`
    "#]],
    );
}

#[test]
fn parsing_goes_on_after_an_error() {
    check(
        "void f() { int a = ; }\nstruct S { int b };\nvoid g() {}",
        expect![[r#"
        1:20: error: expected an expression, found `;`
        2:18: error: expected `;`, found `}`
    "#]],
    );
}

#[test]
fn an_error_in_a_macro_names_it() {
    check(
        "#define HALF(x) (x / two)\nfloat f() { return HALF(1); }",
        expect![[r#"
        2:20: error: `two` is not declared
        1:1: note: in the macro `HALF`
    "#]],
    );
}

#[test]
fn an_error_in_a_template_names_the_call() {
    check(
        "template <typename T> T get(T t) { return t.w; }\nfloat f() { return get(1.0f); }",
        expect![[r#"
        1:43: error: `float` has no member `w`
        2:20: note: in the instance of a template that is called here
    "#]],
    );
}

#[test]
fn only_check_looks_at_functions_that_nothing_calls() {
    let (text, options) = ("void unused() { missing(); }\nvoid main() {}", stage(Stage::Fragment));
    assert!(polyshade::compile(source(text), Target::Spirv, &options).is_ok());
    expect![[r#"
        1:17: error: `missing` is not declared
    "#]]
    .assert_eq(&messages(text, &options));
}

#[test]
fn a_function_is_not_visible_before_its_declaration() {
    check(
        "int f() { return g(); }\nint g() { return 1; }",
        expect![[r#"
        1:18: error: `g` is not declared
    "#]],
    );
}

#[test]
fn equally_good_overloads_are_ambiguous() {
    check(
        "void f(int a, float b) {}\nvoid f(float a, int b) {}\nvoid g(int i) { f(i, i); }",
        expect![[r#"
        3:17: error: this call of `f` is ambiguous
        1:6: note: it could mean this function
        2:6: note: or this one
    "#]],
    );
}

#[test]
fn a_vector_is_truncated_with_a_warning_and_never_widened() {
    check(
        "float2 f(float3 v) { return v; }\nfloat4 g(float3 v) { return v; }",
        expect![[r#"
        1:29: warning: `float3` is truncated to `float2`
        2:29: error: `float3` cannot be converted to `float4`
    "#]],
    );
}

#[test]
fn logical_operators_take_vectors_only_before_2021() {
    let text = "bool2 f(bool2 a) { return a && a; }";
    check(
        text,
        expect![[r#"
        1:27: error: `&&` takes scalars, not `bool2`
        1:27: help: `and` and `or` take vectors, as the operators do with `--hlsl-version 2018`
    "#]],
    );
    let mut options = Options::default();
    options.hlsl_version = HlslVersion::V2018;
    assert_eq!(messages(text, &options), "");
}

#[test]
fn constants_and_read_only_resources_cannot_be_changed() {
    check(
        "float u; Texture2D t;\nvoid f(const int c, float2 v) {\n  u = 1;\n  c++;\n  t[v] = 0;\n  v.xx = 1;\n}",
        expect![[r#"
        3:3: error: this is in a constant buffer, so it cannot be changed
        3:3: help: a global variable that is `static` can be
        4:3: error: this is `const`, so it cannot be changed
        5:3: error: this resource can only be read
        6:3: error: a swizzle that repeats a component cannot be changed
    "#]],
    );
}

#[test]
fn sixteen_bit_types_need_their_option() {
    check(
        "float16_t f();",
        expect![[r#"
        1:1: error: `float16_t` needs 16-bit types
        1:1: help: `--enable-16bit-types` allows them
    "#]],
    );
}

#[test]
fn recursion_is_refused() {
    let text = "void a();\nvoid b() { a(); }\nvoid a() { b(); }\nvoid main() { a(); }";
    expect![[r#"
        2:12: error: this call is recursive, which a shader cannot be
    "#]]
    .assert_eq(&messages(text, &stage(Stage::Fragment)));
}

#[test]
fn a_vertex_shader_has_no_derivatives() {
    let text = "Texture2D t; SamplerState s;\nfloat4 main() : SV_Position { return t.Sample(s, 0); }";
    expect![[r#"
        2:38: error: this takes a derivative, which this stage has none of
        2:38: help: sample at a stated level; a compute shader has derivatives if its threads form quads
    "#]]
    .assert_eq(&messages(text, &stage(Stage::Vertex)));
}

#[test]
fn shared_code_may_have_what_the_stage_lacks_where_it_is_dead() {
    let text = "float slope(float x, bool has_pixels) { if (has_pixels) { clip(x); return ddx(x); } return 0; }\n\
                float4 main(float x : X) : SV_Position { return slope(x, false); }";
    assert_eq!(messages(text, &stage(Stage::Vertex)), "");
}

#[test]
fn two_resources_on_one_binding_get_a_warning_unless_they_are_a_texture_and_its_sampler() {
    let text = "Texture2D t : register(t0); SamplerState s : register(s0);\n\
                Texture2D u : register(t1); cbuffer C : register(b1) { float2 uv; }\n\
                float4 main() : SV_Target { return t.Sample(s, uv) + u.Load(0); }";
    expect![[r#"
        2:37: warning: `u` and `C` share binding 1 of set 0
        2:11: note: the other is declared here
        2:37: help: Vulkan ignores a register's letter; `--shift t=100` or `[[vk::binding(N)]]` keeps them apart
    "#]]
    .assert_eq(&messages(text, &stage(Stage::Fragment)));
}

#[test]
fn an_input_needs_a_semantic_of_its_stage() {
    expect![[r#"
        1:17: error: `a` is an input of the stage, so it needs a semantic
    "#]]
    .assert_eq(&messages("void main(float a) {}", &stage(Stage::Vertex)));
    expect![[r#"
        1:17: error: `SV_GroupID` cannot be an input of a vertex shader
    "#]]
    .assert_eq(&messages("void main(uint3 a : SV_GroupID) {}", &stage(Stage::Vertex)));
}

#[test]
fn a_loop_variable_outlives_its_loop_only_in_older_hlsl_as_dxc_reads_it() {
    let (used, again) = ("int f() { for (int i = 0; i < 2; i++) {} return i; }", "void f() { int i; int i; }");
    let mut older = Options::default();
    older.hlsl_version = HlslVersion::V2018;
    assert_eq!(messages(used, &older), "");
    assert!(messages(again, &older).contains("`i` is declared already"));
    for options in [Options::default(), polyshade::shaderc::Config::default().options] {
        assert!(messages(used, &options).contains("`i` is not declared"));
    }
}
