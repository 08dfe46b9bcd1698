//! Branches, loops and exits.

use expect_test::expect;
use polyshade::Target;

use super::{hlsl, ir, translate, wgsl, with};

#[test]
fn else_if_chains_and_while_loops_come_back() {
    let source = "fn f(n: u32) -> u32 {
            var x = n;
            while x > 1 && x != 7 { if x == 2 { x = 0; } else if x == 3 { break; } else { x /= 2; } }
            return x;
        }";
    wgsl(
        source,
        Target::Wgsl,
        expect![[r#"
        fn f(n: u32) -> u32 {
            var x = n;
            while x > 1u && x != 7u {
                if x == 2u {
                    x = 0u;
                } else if x == 3u {
                    break;
                } else {
                    x /= 2u;
                }
            }
            return x;
        }
    "#]],
    );
}

#[test]
fn a_continuing_arm_comes_first_where_a_continue_must_reach_it() {
    let source = "fn f(n: f32) -> f32 {
            var x = n;
            loop { let half = x / 2; if half > 9 { continue; } x -= 1; continuing { x = half; break if x < 1; } }
            return x;
        }";
    wgsl(
        source,
        Target::Wgsl,
        expect![[r#"
        fn f(n: f32) -> f32 {
            var x = n;
            loop {
                let half = x / 2.0f;
                if half > 9.0f {
                    continue;
                }
                x -= 1.0f;
                continuing {
                    x = half;
                    break if x < 1.0f;
                }
            }
            return x;
        }
    "#]],
    );
    wgsl(
        source,
        Target::Msl,
        expect![[r#"
        float f(float n) {
            float x = n;
            uint2 laps_left = uint2(4294967295u);
            float half_1;
            bool has_begun = false;
            while (true) {
                if (has_begun) {
                    x = half_1;
                    if (x < 1.0f) { break; }
                }
                has_begun = true;
                bool2 _0 = laps_left == uint2(0u);
                if (all(_0)) {
                    break;
                }
                laps_left = laps_left - uint2(1u, uint(_0.x));
                half_1 = x / 2.0f;
                if (half_1 > 9.0f) {
                    continue;
                }
                x -= 1.0f;
            }
            return x;
        }
    "#]],
    );
}

#[test]
fn phis_change_all_at_once() {
    let source = "fn @f: u32 {; %n: u32 = parameter; %1 = loop 0u, 1u; %a: u32 = phi; %b: u32 = phi; continuing; %5: u32 = add %a, %b; %6: bool = greater %a, %n; break_if %1, %6, %5, %a, %b; end; %r: u32 = phi; return %r; }";
    ir(
        source,
        Target::Wgsl,
        expect![[r#"
        fn f(n: u32) -> u32 {
            var r: u32;
            var a = 0u;
            var b = 1u;
            loop {
                continuing {
                    r = b;
                    let _0 = a;
                    let _1 = a > n;
                    a = a + b;
                    b = _0;
                    break if _1;
                }
            }
            return r;
        }
    "#]],
    );
}

#[test]
fn fallthrough_copies_no_code() {
    let source = "fn @f: u32 {; %n: u32 = parameter; %r: ptr<function, u32> = variable 0u; switch %n; case 1u; store %r, 1u; fallthrough; case _; store %r, 2u; fallthrough; case 3u; store %r, 3u; end; %9: u32 = load %r; return %9; }";
    ir(
        source,
        Target::Wgsl,
        expect![[r#"
        fn f(n: u32) -> u32 {
            var r = 0u;
            switch (n) {
                case 1u, default, 3u: {
                    if n == 1u {
                        r = 1u;
                    }
                    if !(n == 3u) {
                        r = 2u;
                    }
                    r = 3u;
                }
            }
            return r;
        }
    "#]],
    );
    ir(
        source,
        Target::Msl,
        expect![[r#"
        uint f(uint n) {
            uint r = 0u;
            switch (n) {
                case 1u: {
                    r = 1u;
                }
                default: {
                    r = 2u;
                }
                case 3u: {
                    r = 3u;
                    break;
                }
            }
            return r;
        }
    "#]],
    );
}

#[test]
fn hlsl_never_continues_from_a_switch() {
    let source = "fn f(n: u32) { for (var i = 0u; i < n; i++) { switch i { case 1: { continue; } default: { } } } }";
    wgsl(
        source,
        Target::Hlsl,
        expect![[r#"
            void f(uint n) {
                for (uint i = 0u; i < n; i++) {
                    bool continues = false;
                    switch (i) {
                        case 1u: {
                            continues = true;
                            break;
                        }
                        default: {
                            break;
                        }
                    }
                    if (continues) {
                        continue;
                    }
                }
            }
        "#]],
    );
}

#[test]
fn opengl_discards_last_where_derivatives_follow() {
    let source = "@group(0) @binding(0) var<storage, read_write> hits: u32;
        @fragment fn main(@location(0) x: f32) -> @location(0) f32 { if x < 0 { discard; } hits = 1; return dpdx(x); }";
    wgsl(
        source,
        Target::Glsl,
        expect![[r#"
        #version 460

        layout(location = 0) in float x;
        layout(location = 0) out float output_1;

        layout(std430, binding = 0) coherent buffer hits_block { uint hits; };
        bool is_discarded = false;

        void main() {
            if (x < 0.0) {
                is_discarded = true;
            }
            if (!is_discarded) {
                hits = 1u;
            }
            output_1 = dFdx(x);
            if (is_discarded) {
                discard;
            }
        }
    "#]],
    );
}

#[test]
fn nesting_beyond_dawns_limit_is_an_error() {
    let source = format!("float main(float x : X) : SV_Target {{ {}return 1; return 0; }}", "if (x > 0) ".repeat(70));
    hlsl(
        &source,
        Target::Wgsl,
        expect![[r#"
            test.frag.hlsl:1:732: error: control flow is nested more deeply than compilers of WGSL allow
        "#]],
    );
}

#[test]
fn an_unused_selector_declares_nothing_by_accident() {
    let source = "fn f(n: u32) -> u32 { switch i32(n) { default: { } } return n; }";
    wgsl(
        source,
        Target::Hlsl,
        expect![[r#"
        uint f(uint n) {
            int _0 = int(n);
            do {
            } while (false);
            return n;
        }
    "#]],
    );
}

#[test]
fn a_barrier_that_wgsl_would_refuse_is_an_error_in_the_source() {
    let source = "groupshared uint total;
        [numthreads(8, 1, 1)] void main(uint index : SV_GroupIndex) {
            if (index > 4) return;
            total = index;
            GroupMemoryBarrierWithGroupSync();
        }";
    hlsl(
        source,
        Target::Wgsl,
        expect![[r#"
        test.comp.hlsl:5:13: error: WGSL allows a barrier only in uniform control flow
        test.comp.hlsl:2:46: note: this may differ between invocations
        test.comp.hlsl:5:13: help: a condition around a barrier may depend on the workgroup's id, on constants, and on buffers that are declared read-only, but on no other global variable
    "#]],
    );
}

#[test]
fn a_varying_value_may_go_round_a_loop_with_a_barrier() {
    let source = "RWStructuredBuffer<uint> sums;
        [numthreads(8, 1, 1)] void main(uint index : SV_GroupIndex, uint3 group : SV_GroupID) {
            uint sum = index;
            for (uint i = 0; i < group.x; i++) { sum += sums[sum]; AllMemoryBarrierWithGroupSync(); }
            sums[index] = sum;
        }";
    for optimize in [false, true] {
        let text = translate("test.comp.hlsl", source, Target::Wgsl, &with(|options| options.optimize = optimize));
        assert!(text.contains("storageBarrier();"), "{text}");
    }
}

#[test]
fn a_uniform_condition_is_brought_out_of_a_struct_for_a_barrier() {
    let source = "struct Ids { uint3 group : SV_GroupID; uint index : SV_GroupIndex; };
        groupshared uint total;
        [numthreads(8, 1, 1)] void main(Ids ids) {
            total = ids.index;
            if (ids.group.x > 4) GroupMemoryBarrierWithGroupSync();
        }";
    hlsl(
        source,
        Target::Wgsl,
        expect![[r#"
        var<workgroup> total: u32;

        @compute @workgroup_size(8, 1, 1)
        fn main(
            @builtin(workgroup_id) group: vec3u,
            @builtin(local_invocation_index) index: u32,
        ) {
            total = index;
            if group.x > 4u {
                workgroupBarrier();
            }
        }
    "#]],
    );
}
