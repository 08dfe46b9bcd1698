//! The uniformity analysis.

use expect_test::expect;
use polyshade::Options;

use super::{accepts, check, messages};

/// Whether a compute shader with `body` is uniform. `lane` differs between invocations, and `group` does not.
fn is_uniform(body: &str) -> bool {
    let text = format!(
        "enable subgroups;
         fn put(p: ptr<function, u32>, v: u32) {{ *p = v; }}
         fn wait_if(c: bool) {{ if c {{ workgroupBarrier(); }} }}
         @compute @workgroup_size(8)
         fn main(@builtin(local_invocation_index) lane: u32, @builtin(workgroup_id) group: vec3u,
                 @builtin(workgroup_index) index: u32) {{ {body} }}"
    );
    let found = messages(&text, &Options::default());
    assert!(found.is_empty() || found.lines().next().is_some_and(|first| first.contains("uniform")), "{found}");
    found.is_empty()
}

#[test]
fn uniform_shaders_are_accepted() {
    for body in [
        "if group.x > 0 { workgroupBarrier(); }",
        "if lane > 0 { } workgroupBarrier();",
        "var x = lane; x = 1; wait_if(x > 0);",
        "var x = lane; put(&x, group.x); wait_if(x > 0);",
        "loop { if lane > 0 { break; } } workgroupBarrier();",
        "var x = 0u; if group.x > 0 { x = lane; return; } wait_if(x > 0);",
        "return; wait_if(lane > 0);",
        "if subgroupAny(group.x > 0) { _ = subgroupAdd(lane); }",
    ] {
        assert!(is_uniform(body), "{body}");
    }
}

#[test]
fn divergent_shaders_are_rejected() {
    for body in [
        "if lane > 0 { return; } workgroupBarrier();",
        "wait_if(false && lane > 0);",
        "var v = vec2(lane); v.x = 1; wait_if(v.x > 0);",
        "var x = 0u; put(&x, lane); wait_if(x > 0);",
        "var x = 0u; if lane > 0 { x = 1; } wait_if(x > 0);",
        "for (var i = 0u; i < 4; i += lane) { workgroupBarrier(); }",
        "loop { workgroupBarrier(); continuing { break if lane > 0; } }",
        "loop { var x = lane; if group.x > 0 { continue; } x = 0; continuing { wait_if(x > 0); break if true; } }",
        "var x = 0u; switch group.x { case 1 { x = lane; break; } default { } } wait_if(x > 0);",
        "wait_if(subgroupAny(group.x > 0));",
        "wait_if(index > 0);",
        "_ = subgroupShuffleUp(1, lane);",
    ] {
        assert!(!is_uniform(body), "{body}");
    }
}

#[test]
fn a_failure_shows_the_chain_back_to_the_value() {
    check(
        "fn slope(x: f32) -> f32 { return dpdx(x); }
@fragment fn main(@location(0) depth: f32) {
    var is_near = false;
    is_near = depth < 0.5;
    if is_near { _ = slope(depth); }
}",
        expect![[r#"
            5:22: error: `slope` must be called in uniform control flow
            1:34: note: it leads to this call of `dpdx`
            5:8: note: control flow depends on this
            4:5: note: which depends on this assignment
            2:32: note: this may differ between invocations
            5:22: help: to accept undefined results, add `diagnostic(off, derivative_uniformity);`
        "#]],
    );
}

#[test]
fn the_nearest_filter_sets_the_severity() {
    let shader = |inner: &str| {
        format!(
            "diagnostic(off, derivative_uniformity);\n@fragment fn f(@location(0) x: f32) {{ {inner} if x > 0 {{ _ = dpdx(x); }} }}"
        )
    };
    accepts(&shader(""));
    check(
        &shader("@diagnostic(warning, derivative_uniformity)"),
        expect![[r#"
        2:98: warning: `dpdx` must be called in uniform control flow
        2:86: note: control flow depends on this
        2:29: note: this may differ between invocations
        2:98: help: to accept undefined results, add `diagnostic(off, derivative_uniformity);`
    "#]],
    );
}

#[test]
fn outputs_that_share_a_value_each_depend_on_it() {
    let shader = |tested| {
        format!(
            "fn spread(v: u32, a: ptr<function, u32>, b: ptr<function, u32>, c: ptr<function, u32>) {{
                let sum = v + 1; *a = sum; *b = sum * 2; *c = 3;
            }}
            @compute @workgroup_size(2) fn main(@builtin(local_invocation_index) i: u32) {{
                var a = 0u; var b = 0u; var c = 0u; spread(i, &a, &b, &c);
                if {tested} == 0 {{ workgroupBarrier(); }}
            }}"
        )
    };
    let is_uniform = |tested| super::messages(&shader(tested), &polyshade::Options::default()).is_empty();
    assert_eq!(["a", "b", "c"].map(is_uniform), [false, false, true]);
}
