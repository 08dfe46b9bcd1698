//! The text form and the verifier.

use expect_test::{Expect, expect};
use polyshade_ir::{text, verify};

const EVERYTHING: &str = r#"requires capability(Int64) extension("SPV_KHR_x")
layout #1 = row_major(16)
layout #2 = array(4, _)
layout #3 = struct(80) {0: #1, 64: #2}
struct !Data {
  "a b": mat4x3<f32> read_only
  tail: array<u32>
}
const &2 = array<f32, 2>(1.5f, f32(0x7fc00000))
raw 0 = 5056(_, word 1, type u64) capability(ShaderClockKHR)
override gain: f32 id(3) preserved = 1.5f
deferred {
  $0: f32 = override 0
  $1: f32 = mul $0, -1e-10f
}
global @data: ptr<storage, !Data, #3> binding(0, 1) coherent
global @map: ptr<handle, image<2d, f32, arrayed, depth>, read> binding(0, 2)
global @table: ptr<private, array<f32, 2>> = &2
global @color: ptr<output, vec4<f32>> location(0) semantic("SV_Target") decoration Stream(0)

fn @twice: i32 {
  %x: i32 = parameter
  %x.1: i32 = add %x, %x [precise, safe]
  return %x.1
}

fn @main uses(@table) {
  %0 = loop 0i
    %i: i32 = phi
    %2: bool = less %i, 4i
    if %2
    else
      break %0, %i
    end
  continuing
    %8: i32 = call @twice, %i
    repeat %0, %8
  end
  %11: i32 = phi
  %12: image<2d, f32, arrayed, depth> = load @map
  %13: f32 = image_load image: %12, coordinate: vec2<i32>(1, -2), layer: %11, level: 0u
  %14: vec4<f32> = construct %13, $1, vec2<f32>(0.0)
  %15: vec4<f32> = swizzle %14, wzyx
  %16: u64 = raw 0, 3u
  store @color, %15
  return
}

entry "main" fragment @main mode EarlyFragmentTests()
"#;

#[test]
fn printing_gives_back_what_was_parsed() {
    let module = text::parse(EVERYTHING, 1).unwrap();
    verify(&module).unwrap();
    assert_eq!(text::print(&module), EVERYTHING);
}

#[test]
fn damaged_text_never_panics() {
    let tokens: Vec<_> = EVERYTHING.split_inclusive([' ', '\n', '(', '<']).collect();
    let mut refused = 0;
    for (at, other) in (0..tokens.len()).flat_map(|at| [0, 7, 31].map(|step| (at, (at + step) % tokens.len()))) {
        let replacement = if at == other { "" } else { tokens[other] };
        let damaged = tokens[..at].concat() + replacement + &tokens[at + 1..].concat();
        refused += usize::from(text::parse(&damaged, 1).and_then(|module| verify(&module)).is_err());
    }
    assert!(refused > tokens.len());
}

fn refuses(source: &str, expected: Expect) {
    let source = source.replace("; ", "\n");
    let error = text::parse(&source, 0).and_then(|module| verify(&module)).unwrap_err();
    expected.assert_eq(&error.message);
}

#[test]
fn a_value_is_not_visible_after_its_arm() {
    refuses(
        "fn @f: i32 {; if true; %1: i32 = copy 1i; end; return %1; }",
        expect!["this `return` (%3 of `f`) is invalid: an operand is not defined here"],
    );
}

#[test]
fn a_continuing_arm_does_not_see_what_a_continue_skips() {
    refuses(
        "fn @f {; %0 = loop; if true; continue %0; end; %b: bool = copy true; continuing; break_if %0, %b; end; return; }",
        expect!["this `break_if` (%6 of `f`) is invalid: an operand is not defined here"],
    );
}

#[test]
fn every_way_to_a_phi_carries_its_value() {
    refuses(
        "fn @f: i32 {; %0 = if true; break %0, 1i; end; %3: i32 = phi; return %3; }",
        expect!["this `end` (%2 of `f`) is invalid: an arm ends without the values that the phis after it need"],
    );
}

#[test]
fn operands_have_one_type() {
    refuses(
        "fn @f {; %0: i32 = add 1i, 1u; return; }",
        expect!["this `add` (%0 of `f`) is invalid: its operands have the wrong number or types"],
    );
}

#[test]
fn recursion_is_refused() {
    refuses(
        "fn @f {; call @g; return; }; fn @g {; call @f; return; }",
        expect!["the function `f` is invalid: it calls itself, directly or not"],
    );
}

#[test]
fn a_struct_does_not_hold_itself() {
    refuses(
        "struct !S {; next: !S; }; global @s: ptr<private, !S>",
        expect!["the global `s` is invalid: a type holds itself, or is nested too deeply"],
    );
}

#[test]
fn a_buffer_has_a_layout() {
    refuses("global @b: ptr<storage, array<u32>>", expect!["the global `b` is invalid: a type lacks its layout"]);
}

#[test]
fn a_switch_has_a_default() {
    refuses(
        "fn @f {; switch 1i; case 1i; end; return; }",
        expect!["this `end` (%2 of `f`) is invalid: a switch has one default"],
    );
}

#[test]
fn an_input_attachment_is_neither_sampled_nor_measured() {
    for operation in ["vec4<f32> = sample image: %0, sampler: %1, level: 0.0f", "u32 = image_samples %0"] {
        let source = format!(
            "global @a: ptr<handle, image<subpass, f32>, read>\nglobal @s: ptr<handle, sampler, read>\n\
             fn @f {{\n%0: image<subpass, f32> = load @a\n%1: sampler = load @s\n%2: {operation}\nreturn\n}}"
        );
        let error = verify(&text::parse(&source, 0).unwrap()).unwrap_err();
        assert!(error.message.ends_with("an input attachment is only loaded"), "{}", error.message);
    }
}

#[test]
fn a_texture_is_no_input_of_a_stage() {
    refuses(
        "global @t: ptr<input, image<2d, f32>, read>",
        expect!["the global `t` is invalid: a resource cannot pass between stages"],
    );
}
