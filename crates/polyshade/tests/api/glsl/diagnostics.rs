//! What is refused, and in which words.

use expect_test::expect;

use super::messages;

#[test]
fn each_statement_reports_its_own_error() {
    let text = "#version 450\nvoid main() {\n  float radius = 1.0, a = raduis;\n  a += 1;\n  int b = radius;\n  b = ;\n  sin(true);\n}";
    expect![[r#"
        5:11: error: expected `int`, found `float`
        6:7: error: expected an expression, found `;`
        7:3: error: `sin` cannot be called with `(bool)`
    "#]]
    .assert_eq(&messages("a.frag", text));
}

#[test]
fn what_is_not_enabled_names_its_extension() {
    let text = "#version 310 es\nvoid main() {\n  subgroupElect();\n  int a = 1;\n  uint b = a;\n  1.0hf;\n}";
    expect![[r#"
        3:3: error: `subgroupElect` needs `#extension GL_KHR_shader_subgroup_basic : require`
        5:12: error: expected `uint`, found `int`
        6:3: error: a number of this type needs `#extension GL_EXT_shader_explicit_arithmetic_types_float16 : require`
    "#]]
    .assert_eq(&messages("a.comp", text));
}

#[test]
fn unknown_extensions_are_named_as_glslc_names_them() {
    let source = |behavior| {
        format!("#version 450\n#extension GL_XY_z : {behavior}\n#ifdef GL_XY_z\n#error\n#endif\nvoid main() {{}}")
    };
    expect![[r#"
        2:2: error: '#extension' : extension not supported: GL_XY_z
        2:2: warning: '#extension' : extension not supported: GL_XY_z
    "#]]
    .assert_eq(&["require", "enable"].map(|behavior| messages("a.vert", &source(behavior))).concat());
}

#[test]
fn opengl_habits_point_to_auto_map() {
    let text = "#version 330\nuniform float scale;\nvoid main() {}";
    let unplaced = "#version 330\nuniform sampler2D image;\nin vec2 uv;\nvoid main() {}";
    expect![[r#"
        2:15: error: in Vulkan, a uniform that is not opaque must be in a block
        2:15: help: `--auto-map` gathers such uniforms in one block
        2:19: error: in Vulkan, a resource needs `layout(binding = …)`
        2:19: help: `--auto-map` assigns one
        3:9: error: in Vulkan, an input or output needs `layout(location = …)`
        3:9: help: `--auto-map` assigns one
    "#]]
    .assert_eq(&(messages("a.frag", text) + &messages("a.frag", unplaced)));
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
    expect![[r#"
        2:12: error: this call is recursive, which GLSL does not allow
        2:25: error: this function is never defined
        2:29: error: a fragment shader's input of this type must be `flat`
        2:47: error: cannot assign to this: it is read-only
        2:63: error: the location 0 is already in use
        2:84: error: the location 0 is already in use
        2:58: error: the offset of `float` must be a multiple of 4
        2:65: error: cannot assign to this: it is read-only
        2:74: error: this is `writeonly`, so it cannot be read
        2:65: error: this array needs a size before an index that is not constant can be used
        2:23: error: cannot assign to this: the swizzle repeats a component
        2:25: error: the index 2 is out of bounds for `int[2]`
        2:36: error: this `switch` has that label already
        2:19: error: expected `bool`, found `int`
        2:15: error: `break` is not in a loop or a `switch`
        2:25: error: only a uniform or a parameter can be `sampler2D`
        2:15: error: a fragment shader has no `gl_Position`
        2:15: error: `gl_FragColor` is not declared
        2:34: error: this function is already defined
    "#]]
    .assert_eq(&sources.map(first_message).concat());
}

#[test]
fn a_function_that_uses_a_wrong_one_adds_no_error() {
    let text = "#version 450\nhool b() { return true; }\nvoid main() { bool a; a = a && b(); }";
    assert_eq!(messages("a.frag", text), "2:1: error: `hool` is not declared\n");
}

#[test]
fn an_overridden_workgroup_size_must_be_positive() {
    let mut options = polyshade::Options::default();
    options.overrides.push(("0".to_owned(), 0.into()));
    let text = "#version 450\nlayout(local_size_x_id = 0) in;\nvoid main() {}";
    let report = polyshade::check(polyshade::Source::new("a.comp", text), &options).unwrap_err();
    assert!(report.to_string().contains("this size is not positive"), "{report}");
}
