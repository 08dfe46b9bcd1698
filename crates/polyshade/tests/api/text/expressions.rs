//! Temporaries, parentheses, literals and names.

use expect_test::expect;
use polyshade::Target;

use super::{hlsl, ir, translate, wgsl};

#[test]
fn parentheses_appear_only_where_needed_or_where_wgsl_wants_them() {
    let source = "fn f(a: u32, b: u32, c: u32) -> bool { return (a + b) * c - (a - b) > ((a << 2) & b) && (a < b || !(b == c)); }";
    wgsl(
        source,
        Target::Wgsl,
        expect![[r#"
        fn f(a: u32, b: u32, c: u32) -> bool {
            return (a + b) * c - (a - b) > ((a << 2u) & b) && (a < b || !(b == c));
        }
    "#]],
    );
}

#[test]
fn a_comparison_in_a_list_is_no_template() {
    let source = "fn f(a: i32, b: i32) -> vec2<bool> { return vec2((a < b), a > b); }";
    wgsl(
        source,
        Target::Wgsl,
        expect![[r#"
        fn f(a: i32, b: i32) -> vec2<bool> {
            return vec2<bool>((a < b), a > b);
        }
    "#]],
    );
}

#[test]
fn a_load_is_not_moved_past_a_call_that_writes() {
    let source = "var<private> n: f32;
        fn bump() -> f32 { n += 1; return n; }
        fn f() -> f32 { return n + bump() + n; }";
    wgsl(
        source,
        Target::Hlsl,
        expect![[r#"
        static float n;

        float bump() {
            n += 1.0f;
            return n;
        }

        float f() {
            float _0 = n;
            float _1 = bump();
            return _0 + _1 + n;
        }
    "#]],
    );
}

#[test]
fn a_derivative_is_not_moved_under_a_condition() {
    let source = "fn f(c: bool, x: f32) -> f32 { return select(0.0, dpdx(x), c); }";
    wgsl(
        source,
        Target::Hlsl,
        expect![[r#"
        float f(bool c, float x) {
            float _0 = ddx(x);
            return c ? _0 : 0.0f;
        }
    "#]],
    );
}

#[test]
fn signed_arithmetic_wraps_in_cpp_but_a_counted_step_need_not() {
    let source =
        "fn f(a: i32, b: i32) -> i32 { var sum = 0; for (var i = 0; i < a; i++) { sum += a * b - 1; } return sum; }";
    wgsl(
        source,
        Target::Msl,
        expect![[r#"
        int f(int a, int b) {
            int sum = 0;
            for (int i = 0; i < a; i++) {
                sum = int(uint(sum) + (uint(a) * uint(b) - 1u));
            }
            return sum;
        }
    "#]],
    );
}

#[test]
fn a_guard_is_a_helper_that_appears_once() {
    let source = "fn f(a: i32, b: i32) -> i32 { return (a / b) / a / 3; }";
    wgsl(
        source,
        Target::Hlsl,
        expect![[r#"
        int div_total_i32(int a, int b) {
            return a / ((b == 0 || (a == (-2147483647 - 1) && b == -1)) ? int(1) : b);
        }

        int f(int a, int b) {
            return div_total_i32(div_total_i32(a, b), a) / 3;
        }
    "#]],
    );
}

#[test]
fn extreme_literals_keep_their_values() {
    let source = "fn f() -> vec3f { let least = -2147483648; return vec3f(0x1.fffffep127, 1e-45, f32(least)); }";
    wgsl(
        source,
        Target::Wgsl,
        expect![[r#"
        fn f() -> vec3f {
            let least = (-2147483647i - 1i);
            return vec3f(0x1.fffffep127f, 1e-45f, f32(least));
        }
    "#]],
    );
    wgsl(
        source,
        Target::Hlsl,
        expect![[r#"
        float3 f() {
            int least = (-2147483647 - 1);
            return float3(3.4028234663852886e+38f, 1e-45f, float(least));
        }
    "#]],
    );
}

#[test]
fn wgsl_gets_faults_and_infinities_at_run_time() {
    let source = "fn @f: f32 {; %x: i32 = parameter; %1: i32 = div %x, 0i; %2: f32 = convert %1; %3: f32 = add 1.0f, 2.0f; %4: f32 = fma %2, %3, f32(0x7f800000); return %4; }";
    ir(
        source,
        Target::Wgsl,
        expect![[r#"
        fn f(x: i32) -> f32 {
            let _0 = 0i;
            let _1 = 2139095040u;
            return fma(f32(x / _0), 3.0f, bitcast<f32>(_1));
        }
    "#]],
    );
}

#[test]
fn names_avoid_keywords_and_each_other() {
    let source = "struct float3 { half: f32, length: f32 }
        fn min_(kernel: f32, a__b: f32, a_b: f32, _1: f32, kernel_1: f32) -> float3 {
            return float3(kernel + a__b + a_b, _1 + kernel_1);
        }";
    wgsl(
        source,
        Target::Msl,
        expect![[r#"
        struct float3_1 {
            float half_1;
            float length;
        };

        float3_1 min_(float kernel_2, float a_b, float a_b_1, float v1, float kernel_1) {
            return float3_1{kernel_2 + a_b + a_b_1, v1 + kernel_1};
        }
    "#]],
    );
}

#[test]
fn a_member_does_not_hide_a_type() {
    let source = "struct Light { on: u32 }
        struct Pair { Light: Light, other: Light }
        fn f(pair: Pair) -> u32 { return pair.Light.on; }";
    wgsl(
        source,
        Target::Msl,
        expect![[r#"
        struct Light {
            uint on;
        };

        struct Pair {
            Light Light_1;
            Light other;
        };

        uint f(Pair pair) {
            return pair.Light_1.on;
        }
    "#]],
    );
}

#[test]
fn precise_survives() {
    let source = "float4 main(float4 a : A) : SV_Target { precise float4 r = a * a + a; return r; }";
    hlsl(
        source,
        Target::Glsl,
        expect![[r#"
        #version 460

        layout(location = 0) out vec4 main_1;
        layout(location = 0) in vec4 a;

        vec4 main_2(vec4 a_1) {
            precise vec4 r = a_1 * a_1 + a_1;
            return r;
        }

        void main() {
            main_1 = main_2(a);
        }
    "#]],
    );
}

#[test]
fn a_double_is_not_given_to_a_function_of_floats() {
    let source = "#version 450
        layout(binding = 0) buffer Data { double x; };
        void main() { x = floor(abs(x)); }";
    expect![[r#"
        test.comp:3:27: error: HLSL has no `floor` operation on doubles
    "#]]
    .assert_eq(&translate("test.comp", source, Target::Hlsl, &Default::default()));
}

#[test]
fn a_small_negative_literal_keeps_its_type() {
    let source = "fn @f: i16 {; %x: i16 = parameter; %y: i16 = max %x, i16(-32768); return %y; }";
    ir(
        source,
        Target::Msl,
        expect![[r#"
            short f(short x) {
                short y = max(x, short(-32768));
                return y;
            }
        "#]],
    );
}

#[test]
fn constants_that_share_an_id_are_set_together_and_keep_their_own_defaults() {
    let text = "#version 450\nlayout(local_size_x_id = 0) in; layout(constant_id = 0) const int N = 64;
        layout(binding = 0) buffer B { int a; };\nvoid main() { a = N; }";
    let given = crate::with(|options| options.overrides.push(("N".to_owned(), 8.into())));
    for (options, size, value) in [(given, "size(8,", "= 8i;"), (Default::default(), "size(1,", "= 64i;")] {
        let wgsl = super::translate("a.comp", text, Target::Wgsl, &options);
        assert!(wgsl.contains(size) && wgsl.contains(value), "{wgsl}");
    }
}

#[test]
fn a_specialized_length_must_be_positive_wherever_it_is() {
    let text = "#version 450\nlayout(constant_id = 0) const int N = 4;\nvoid main() {\nint a[2][N / 4]; a[1][0] = 1; }";
    let given = crate::with(|options| options.overrides.push(("N".to_owned(), 3.into())));
    for target in [Target::SpirvAssembly, Target::Glsl] {
        let errors = super::translate("a.comp", text, target, &given);
        assert_eq!(errors, "a.comp:4:5: error: the length of this array is not positive\n");
    }
}
