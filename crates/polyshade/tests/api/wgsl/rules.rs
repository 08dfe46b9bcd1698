//! One rule of the language each.

use expect_test::expect;
use polyshade::Options;

use super::{accepts, check, messages};

#[test]
fn constant_division_by_zero_is_rejected() {
    check(
        "const n = 1 / 0;",
        expect![[r#"
        1:11: error: the divisor is zero
    "#]],
    );
}

#[test]
fn a_constant_divisor_of_zero_is_rejected_at_run_time_too() {
    check(
        "fn f(a: u32) -> u32 { return a % 0; }",
        expect![[r#"
        1:30: error: the divisor is zero
    "#]],
    );
}

#[test]
fn an_abstract_number_must_fit_the_type_that_it_becomes() {
    check(
        "const a: u32 = -1; const b: f32 = 1e39; const c = vec2(1i, 2147483648);",
        expect![[r#"
        1:16: error: the value -1 does not fit in `u32`
        1:35: error: the value 1e39 does not fit in `f32`
        1:60: error: the value 2147483648 does not fit in `i32`
    "#]],
    );
}

#[test]
fn functions_are_refused_outside_their_domain() {
    check(
        "const a = acosh(-2207528.25f); const b = sqrt(-1); const c = log(0);",
        expect![[r#"
        1:11: error: the operation is not defined for these values
        1:42: error: the operation is not defined for these values
        1:62: error: the result is too large for its type
    "#]],
    );
}

#[test]
fn a_skipped_operand_is_typed_and_not_evaluated() {
    accepts("const a = false && 1 / 0 == 0; const_assert !a;");
    check(
        "const a = false && array<i32, 1 - 1>()[0] == 0;",
        expect![[r#"
        1:31: error: the length must be greater than zero
    "#]],
    );
}

#[test]
fn abstract_values_follow_their_use() {
    accepts(
        "const table = array(vec2(1, 2), vec2(0.5, 3));
         const parts = frexp(12.0);
         const_assert parts.fract == 0.75 && parts.exp == 4 && ldexp(1, 511i) > 1e153;
         fn f(i: i32) -> f32 { let copy: array<vec2f, 2> = table; return table[i].x + copy[0].y; }",
    );
}

#[test]
fn declarations_may_follow_their_uses() {
    accepts(
        "fn f() -> S { return S(g(N)); } fn g(a: i32) -> T { return a; } struct S { t: T } alias T = i32; const N = 1;",
    );
}

#[test]
fn a_cycle_is_reported_with_its_path() {
    check(
        "fn f() { g(); }\nfn g() { f(); }",
        expect![[r#"
        2:10: error: `f` is recursive, which WGSL does not allow
        1:4: note: the cycle goes through `f`
        2:4: note: the cycle goes through `g`
    "#]],
    );
}

#[test]
fn a_declaration_hides_a_predeclared_name() {
    accepts("fn min(a: f32) -> f32 { return a; } alias vec3f = u32; fn f(i32: vec3f) -> f32 { return min(f32(i32)); }");
}

#[test]
fn comparisons_are_told_from_template_lists() {
    accepts("fn f(a: i32, b: i32) -> bool { return a < b || b > a || array<bool, (1 >> 0)>(a < b)[0]; }");
    check(
        "fn f(a: i32, b: i32) { _ = vec2(a < b, b > a); }",
        expect![[r#"
        1:33: error: a local name takes no template arguments
        1:6: note: declared here
        1:33: help: `a < b` followed by `>` starts a template list; put a comparison in parentheses
    "#]],
    );
}

#[test]
fn every_path_must_return_and_every_loop_end() {
    check(
        "fn f(a: bool) -> i32 { if a { return 1; } }\nfn g() { loop { continue; } }",
        expect![[r#"
        1:4: error: `f` can reach its end without returning a value
        2:10: error: this loop never ends
    "#]],
    );
    accepts("fn f(a: bool) -> i32 { loop { if a { return 1; } } }");
}

#[test]
fn continue_may_not_skip_what_continuing_uses() {
    check(
        "fn f(a: bool) { loop { if a { continue; } let b = a; continuing { break if b; } } }",
        expect![[r#"
        1:31: error: this `continue` skips the declaration of `b`
        1:47: note: declared here
        1:76: note: used here, in the `continuing` block
    "#]],
    );
}

#[test]
fn written_pointers_may_not_alias() {
    let swap = "var<private> g: i32; fn copy(a: ptr<private, i32>, b: ptr<private, i32>) { *a = *b; }
                fn read() -> i32 { return g; } fn bump(a: ptr<private, i32>) { *a = read(); }\n";
    check(
        &format!("{swap}fn f() {{ copy(&g, &g); bump(&g); }}"),
        expect![[r#"
        3:19: error: two arguments point into one variable, and the function writes through one of them
        3:15: note: the other argument
        3:29: error: this points into `g`, which `bump` also uses directly, and one of the two writes
        2:51: note: declared here
    "#]],
    );
}

#[test]
fn each_address_space_takes_only_some_types() {
    check(
        "var<private> a: atomic<u32>;
         @group(0) @binding(0) var<uniform> b: array<f32>;
         @group(0) @binding(1) var<storage> c: bool;
         var<immediate> d: array<u32, 2>;",
        expect![[r#"
            1:17: error: `atomic<u32>` cannot be in the `private` address space: atomics need `workgroup` or `storage, read_write`
            2:48: error: `array<f32>` cannot be in the `uniform` address space: only a storage buffer can be runtime-sized
            3:48: error: `bool` cannot be in the `storage` address space: it is not host-shareable
            4:28: error: `array<u32, 2>` cannot be in the `immediate` address space: immediate data has no arrays
        "#]],
    );
}

#[test]
fn layout_attributes_only_add_room() {
    check(
        "struct S { @align(4) a: vec2f, @size(8) b: vec3f, @align(3) c: f32 }",
        expect![[r#"
        1:19: error: `vec2<f32>` needs an alignment of at least 8
        1:38: error: `vec3<f32>` needs a size of at least 12
        1:58: error: an alignment must be a power of two
    "#]],
    );
}

#[test]
fn a_stage_is_checked_through_calls() {
    check(
        "fn inner() { discard; }\nfn outer() { inner(); }\n@compute @workgroup_size(1) fn main() { outer(); }",
        expect![[r#"
            1:14: error: a compute shader cannot use `discard`
            3:41: note: reached through this call
            3:32: note: `main` is a compute shader
        "#]],
    );
}

#[test]
fn resources_may_share_a_binding_across_entry_points_only() {
    let shared = "@group(0) @binding(0) var<uniform> a: f32; @group(0) @binding(0) var<uniform> b: u32;\n";
    accepts(&format!("{shared}@fragment fn f() {{ _ = a; }} @fragment fn g() {{ _ = b; }}"));
    check(
        &format!("{shared}@fragment fn f() {{ _ = a; return; _ = b; }}"),
        expect![[r#"
        1:79: error: `f` uses two resources at group 0, binding 0
        1:36: note: the other one
    "#]],
    );
}

#[test]
fn an_interface_is_checked_for_its_stage() {
    check(
        "@vertex fn a() -> @location(0) f32 { return 1; }
         @fragment fn b(@location(0) i: u32) {}
         @fragment fn c(@builtin(vertex_index) i: u32) {}
         @fragment fn d(@location(1) x: f32, @location(1) y: f32) {}",
        expect![[r#"
            1:32: error: a vertex shader must return `@builtin(position)`
            2:38: error: `i` is an integer, so it needs `@interpolate(flat)`
            3:48: error: `vertex_index` is not an input of a fragment shader
            4:47: error: the location 1 is used twice
            4:26: note: first used here
        "#]],
    );
}

#[test]
fn what_only_native_wgpu_has_names_the_flag() {
    let mut native = Options::default();
    native.native = true;
    for text in [
        "var<private> a: f64;",
        "const a = 1lu;",
        "@group(0) @binding(0) var a: binding_array<sampler, 2>;",
        "fn f() { var query: ray_query; }",
        "@group(0) @binding(0) var<storage, read_write> a: vec4f; @vertex fn f() -> @builtin(position) vec4f { return a; }",
    ] {
        assert!(messages(text, &Options::default()).contains("`--native` allows it"), "in {text}");
        assert_eq!(messages(text, &native), "", "in {text}");
    }
}

#[test]
fn a_view_must_fit_its_buffer() {
    check(
        "var<workgroup> bytes: buffer<16>; fn f() { _ = bufferView<vec2u>(&bytes, 16); _ = bufferView<u32>(&bytes, 2); }",
        expect![[r#"
            1:66: error: the view reaches past the end of this buffer
            1:107: error: the offset must be a multiple of 4
        "#]],
    );
}

#[test]
fn a_view_is_checked_against_the_buffers_of_callers() {
    check(
        "var<workgroup> bytes: buffer<16>; fn g(p: ptr<workgroup, buffer>) { _ = bufferView<vec4u>(p, 16); } fn f() { g(&bytes); }",
        expect![[r#"
            1:112: error: this buffer has 16 bytes, and a view of it needs 32
        "#]],
    );
}

#[test]
fn an_abstract_integer_has_the_bits_of_either_sign() {
    accepts("const_assert all(bitcast<vec2u>(vec2(-1, 4294967295)) == vec2(0xffffffff));");
}

#[test]
fn a_byte_order_mark_is_refused_as_in_browsers() {
    check(
        "\u{feff}const a = 1;",
        expect![[r#"
        1:1: error: WGSL does not allow a byte-order mark; save the file without one
    "#]],
    );
}
