//! The interpreter, and what it reports.

use expect_test::{Expect, expect};
use polyshade::{Dispatch, Module, Options, Report, Source, TexelFormat, encode_numbers};

fn list(report: &Report) -> String {
    let line =
        |location: &Option<polyshade::Location>| location.as_ref().map_or(String::new(), |at| format!("{}: ", at.line));
    let describe = |message: polyshade::Message| {
        let notes: String =
            message.notes.iter().map(|note| format!("  {}{}\n", line(&note.location), note.message)).collect();
        format!("{}{}: {}\n{notes}", line(&message.location), message.severity.name(), message.message)
    };
    report.messages().map(describe).collect()
}

fn run(name: &str, text: &str, dispatch: Dispatch) -> String {
    let options = Options::default();
    match Module::parse(Source::new(name, text), &options).unwrap().run(dispatch.step_limit(100_000), &options) {
        Ok(run) => format!("{run}{}", list(run.findings())),
        Err(report) => list(&report),
    }
}

/// Runs four invocations of `body`, which starts on line 2, with their index in `i`.
fn check(body: &str, expected: Expect) {
    let text = format!(
        "enable subgroups; @compute @workgroup_size(4) fn main(@builtin(local_invocation_index) i: u32) {{\n{body}\n}}
        @group(0) @binding(0) var<storage, read_write> data: array<u32>;
        var<workgroup> board: array<u32, 4>;
        var<workgroup> turn: atomic<u32>;"
    );
    let dispatch = Dispatch::new([1, 1, 1]).buffer((0, 0), encode_numbers("u32:1,2,3,4").unwrap());
    expected.assert_eq(&run("test.wgsl", &format!("diagnostic(off, subgroup_uniformity);{text}"), dispatch));
}

#[test]
fn a_barrier_orders_workgroup_memory() {
    check(
        "board[i] = data[i];\nworkgroupBarrier();\ndata[i] = board[3 - i];",
        expect![[r#"
        0:0 data = [4, 3, 2, 1]
    "#]],
    );
}

#[test]
fn a_missing_barrier_is_a_race() {
    check(
        "board[i] = data[i];\ndata[i] = board[3 - i];",
        expect![[r#"
        0:0 data = [0, 0, 2, 1]
        2: error: this races with another invocation's access to the same memory
          3: no barrier orders it with this access
        3: error: this races with another invocation's access to the same memory
          2: no barrier orders it with this access
    "#]],
    );
}

#[test]
fn a_workgroup_barrier_does_not_order_buffers() {
    check(
        "data[i] = 9;\nworkgroupBarrier();\nboard[i] = data[3 - i];",
        expect![[r#"
        0:0 data = [9, 9, 9, 9]
        4: error: this races with another invocation's access to the same memory
          2: no barrier orders it with this access
    "#]],
    );
}

#[test]
fn an_index_out_of_bounds_is_clamped_and_reported_once() {
    check(
        "if i == 0 {\nfor (var k = 4u; k < 9; k++) { data[k] = k; }\n}",
        expect![[r#"
        0:0 data = [1, 2, 3, 8]
        3: warning: the index 4 is out of bounds for a length of 4
    "#]],
    );
}

#[test]
fn invocations_can_wait_for_each_other() {
    check(
        "while atomicLoad(&turn) != 3 - i {}\ndata[i] = atomicAdd(&turn, 1);",
        expect![[r#"
        0:0 data = [3, 2, 1, 0]
    "#]],
    );
}

#[test]
fn a_loop_that_never_ends_meets_the_step_limit() {
    check(
        "while data[0] > 0 {}",
        expect![[r#"
        2: error: the run is still going after 100000 steps
          a loop may never end; if it does, raise `--step-limit`
    "#]],
    );
}

#[test]
fn a_subgroup_diverges_and_reconverges() {
    check(
        "var x = 0u;\nfor (var k = 0u; k < i; k++) { x = 10 * x + subgroupAdd(1u); }\ndata[i] = 10 * x + subgroupExclusiveAdd(1u);",
        expect![[r#"
        0:0 data = [0, 31, 322, 3213]
    "#]],
    );
}

#[test]
fn buffers_are_shown_by_their_types() {
    let text = "struct S { count: i32, scale: vec2f, turn: mat2x2f }
        @group(1) @binding(2) var<storage, read_write> s: S;
        @compute @workgroup_size(1) fn main() { s = S(-1, vec2(0.5), mat2x2(1, 2, 3, 4)); }";
    expect![[r#"
        1:2 s = {count: -1, scale: [0.5, 0.5], turn: [[1.0, 2.0], [3.0, 4.0]]}
    "#]]
    .assert_eq(&run("test.wgsl", text, Dispatch::new([1, 1, 1]).buffer((1, 2), [0; 32])));
    expect![[r#"
        3: error: `s` is used, but nothing is bound to it at `1:2`
    "#]]
    .assert_eq(&run("test.wgsl", text, Dispatch::new([1, 1, 1])));
}

#[test]
fn texels_are_converted_by_their_format() {
    let text = "@group(0) @binding(0) var source: texture_2d<f32>;
        @group(0) @binding(1) var copy: texture_storage_2d<bgra8unorm, write>;
        @compute @workgroup_size(1) fn main() { textureStore(copy, vec2(0, 1), textureLoad(source, vec2(1, 0), 0)); }";
    let halves = encode_numbers("f16:0,0,0.2,2").unwrap();
    let dispatch = Dispatch::new([1, 1, 1]).texture((0, 0), TexelFormat::Rg16Float, Some([2, 1, 1]), halves);
    let dispatch = dispatch.texture((0, 1), TexelFormat::Bgra8Unorm, Some([1, 2, 1]), [0; 8]);
    let run =
        Module::parse(Source::new("test.wgsl", text), &Options::default()).unwrap().run(dispatch, &Options::default());
    assert_eq!(run.unwrap().bytes((0, 1)).unwrap(), [0, 0, 0, 0, 0, 255, 51, 255]);
}

/// Runs four invocations of the HLSL `body`, which starts on line 2, with their index in `i`.
fn check_hlsl(body: &str, expected: Expect) {
    let text = format!(
        "RWStructuredBuffer<uint> data; groupshared uint board[4]; [numthreads(4, 1, 1)] void main(uint i : SV_GroupIndex) {{\n{body}\n}}"
    );
    let dispatch = Dispatch::new([1, 1, 1]).buffer((0, 0), encode_numbers("u32:1,2,3,4").unwrap());
    expected.assert_eq(&run("test.comp.hlsl", &text, dispatch));
}

#[test]
fn uninitialized_memory_is_reported_where_it_matters() {
    check_hlsl(
        "uint2 half_set; half_set.x = i;\nuint2 copy = half_set * 2;\ndata[i] = copy.x;",
        expect![[r#"
        0:0 data = [0, 2, 4, 6]
    "#]],
    );
    check_hlsl(
        "uint sum = board[i] + 1;\nif (sum > 5) data[i] = 0;",
        expect![[r#"
        0:0 data = [1, 2, 3, 4]
        3: error: this condition comes from uninitialized memory
          2: that is read here
    "#]],
    );
}

#[test]
fn a_write_out_of_bounds_is_dropped_where_the_language_does_not_clamp() {
    check_hlsl(
        "data[i + 2] = 9;",
        expect![[r#"
        0:0 data = [1, 2, 9, 9]
        2: error: the index 4 is out of bounds for a length of 4
    "#]],
    );
}

#[test]
fn a_barrier_that_some_invocations_skip_is_reported() {
    check_hlsl(
        "if (i > 0) {\nGroupMemoryBarrierWithGroupSync();\n}",
        expect![[r#"
        3: error: only 3 of the 4 invocations of a workgroup reach this barrier together
    "#]],
    );
}

#[test]
fn an_undefined_quotient_is_a_warning() {
    check_hlsl(
        "data[i] = 6 / i;",
        expect![[r#"
        0:0 data = [6, 6, 3, 2]
        2: warning: the result is undefined, since the divisor is zero
    "#]],
    );
}

#[test]
fn printing_follows_its_format() {
    check_hlsl(
        "if (i == 3) printf(\"%u: %x is %.1f%% of %v2d\", i, 255, 2.26, int2(-1, i));",
        expect![[r#"
        3: ff is 2.3% of -1, 3
    "#]],
    );
}

#[test]
fn copying_a_large_value_counts_as_many_steps() {
    check(
        "var a: array<u32, 100000>;\nvar b = a;\na = b;\nb = a;",
        expect![[r#"
        3: error: the run is still going after 100000 steps
          a loop may never end; if it does, raise `--step-limit`
    "#]],
    );
}
