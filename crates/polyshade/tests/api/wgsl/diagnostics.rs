//! How errors are worded and shown.

use expect_test::expect;
use polyshade::{Format, Options};

use super::{check, source};

fn render(text: &str, format: Format) -> String {
    polyshade::check(source(text), &Options::default()).unwrap_err().render(format)
}

#[test]
fn independent_errors_are_all_reported_and_none_cascades() {
    check(
        "struct S { a: flaot }
fn f(s: S) -> f32 { let x = missing; let y = x + s.a; return y + 1u * true; }
fn g( { }
fn h() { g(); let z = 1 +; }
fn k() -> u32 { return 1.5; }",
        expect![[r#"
            1:15: error: unknown type `flaot`
            2:29: error: unknown value `missing`
            2:66: error: cannot apply `*` to `u32` and `bool`
            2:66: help: WGSL does not convert implicitly; write the right side as `u32(…)`
            3:7: error: expected a name, found `{`
            4:26: error: expected an expression, found `;`
            5:24: error: expected `u32`, found `abstract-float`
        "#]],
    );
}

#[test]
fn misspelt_names_get_a_suggestion() {
    check(
        "struct Light { color: vec3f }
fn f(light: Light, factor: f32) { _ = light.colour; _ = facter; _ = normalise(light.color); }
@fragment fn g(@builtin(postion) p: vec4f) {}",
        expect![[r#"
            2:45: error: `Light` has no member `colour`
            2:45: help: did you mean `color`?
            1:8: note: declared here
            2:57: error: unknown value `facter`
            2:57: help: did you mean `factor`?
            2:69: error: unknown function `normalise`
            2:69: help: did you mean `normalize`?
            3:25: error: unknown built-in value `postion`
            3:25: help: did you mean `position`?
        "#]],
    );
}

#[test]
fn a_mismatch_lists_the_candidates() {
    check(
        "@group(0) @binding(0) var t: texture_2d<f32>;
fn f(s: sampler) { _ = textureSampleLevel(t, s, vec2f()); _ = mix(1u, 2u, 3u); _ = vec3f(1, 2); }",
        expect![[r#"
            2:24: error: `textureSampleLevel` cannot be called with `(texture_2d<f32>, sampler, vec2<f32>)`
            2:24: help: candidate: `textureSampleLevel(t: texture_2d<f32>, s: sampler, coords: vec2<f32>, level: f32)`
            2:24: help: candidate: `textureSampleLevel(t: texture_2d<f32>, s: sampler, coords: vec2<f32>, level: f32, offset: vec2<i32>)`
            2:63: error: `mix` cannot be called with `(u32, u32, u32)`
            2:63: help: candidate: `mix(T, T, T or its scalar)` where `T` is a scalar or vector of floats
            2:84: error: cannot construct `vec3<f32>` from `(abstract-int, abstract-int)`
            2:84: help: it takes one scalar, any `vec3`, or scalars and vectors of one type with 3 components in all
        "#]],
    );
}

#[test]
fn an_excerpt_shows_the_place_and_the_related_one() {
    expect![[r#"
        error: cannot assign to `total`, which is not a variable
         --> a.wgsl:3:5
          |
        3 |     total += 2;
          |     ^^^^^
          |
        note: declared here; only a `var` can change
         --> a.wgsl:2:9
          |
        2 |     let total = 1;
          |         ^^^^^

    "#]]
    .assert_eq(&render("fn f() {\n    let total = 1;\n    total += 2;\n}\n", Format::Plain));
}

#[test]
fn columns_count_characters() {
    expect![[r#"
        {"severity":"error","message":"unknown value `b`","location":{"file":"a.wgsl","line":1,"column":20,"end_line":1,"end_column":21},"notes":[]}
    "#]].assert_eq(&render("/* 影é */ const a = b;", Format::Json));
}

#[test]
fn an_excerpt_of_a_long_line_is_cut_and_keeps_its_column() {
    let text = render(&format!("{}const a = b;", "/**/".repeat(10_000)), Format::Plain);
    assert!(text.contains("a.wgsl:1:40011") && text.len() < 600, "{text}");
}
