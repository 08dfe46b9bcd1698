//! What is refused, and in which words.

use expect_test::expect;

use crate::messages;

#[test]
fn each_statement_reports_its_own_error() {
    let text = "#version 450\nvoid main() {\n  float radius = 1.0, a = raduis;\n  a += 1;\n  int b = radius;\n  b = ;\n  sin(true);\n}";
    expect![[""]].assert_eq(&messages("a.frag", text));
}

#[test]
fn what_is_not_enabled_names_its_extension() {
    let text = "#version 310 es\nvoid main() {\n  subgroupElect();\n  int a = 1;\n  uint b = a;\n  1.0hf;\n}";
    expect![[""]].assert_eq(&messages("a.comp", text));
}

#[test]
fn unknown_extensions_are_named_as_glslc_names_them() {
    let source = |behavior| {
        format!("#version 450\n#extension GL_XY_z : {behavior}\n#ifdef GL_XY_z\n#error\n#endif\nvoid main() {{}}")
    };
    expect![[""]].assert_eq(&["require", "enable"].map(|behavior| messages("a.vert", &source(behavior))).concat());
}

#[test]
fn opengl_habits_point_to_auto_map() {
    let text = "#version 330\nuniform float scale;\nvoid main() {}";
    let unplaced = "#version 330\nuniform sampler2D image;\nin vec2 uv;\nvoid main() {}";
    expect![[""]].assert_eq(&(messages("a.frag", text) + &messages("a.frag", unplaced)));
}

#[test]
fn what_the_specification_forbids_is_refused() {
    let sources = [
        "void f() { f(); } void main() {}",
        "void f(); void main() { f(); }",
        "layout(location = 0) in int a; void main() {}",
        "layout(location = 0) in vec4 a; void main() { a.x = 1.0; }",
        "layout(location = 0) in vec4 a; layout(location = 0) in float b; void main() {}",
        "layout(location = 0) in float a; layout(location = 0, component = 1) flat in float b; void main() {}",
        "layout(binding = 0) uniform B { layout(offset = 2) float a; }; void main() {}",
        "layout(binding = 0) readonly buffer B { int a; }; void main() { a++; }",
        "layout(binding = 0) writeonly buffer B { int a; }; void main() { int b = a; }",
        "layout(binding = 0) buffer B { int a[]; int b; }; void main() { a[b] = 1; }",
        "void main() { vec2 v; v.xx = vec2(1); }",
        "void main() { int a[2]; a[2] = 1; }",
        "void main() { switch (1) { case 1: case 1: break; } }",
        "void main() { if (1) {} }",
        "void main() { break; }",
        "void main() { sampler2D s; }",
        "void main() { gl_Position = vec4(0); }",
        "void main() { gl_FragColor = vec4(0); }",
        "int f(int a) { return a; } float f(int a) { return 1.0; } void main() {}",
    ];
    let first_message = |text| {
        let all = messages("a.frag", &format!("#version 450\n{text}"));
        format!("{}\n", all.lines().next().unwrap_or("accepted"))
    };
    expect![[""]].assert_eq(&sources.map(first_message).concat());
}
