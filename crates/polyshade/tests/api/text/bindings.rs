//! The binding plan.

use expect_test::expect;
use polyshade::{BindingPlan, Module, Options, Source, Target};

use super::{translate, with};

const PIXEL: &str =
    "cbuffer C : register(b0) { float2 uv; } Texture2D map : register(t0); SamplerState wrap : register(s0);
    float4 main() : SV_Target { return map.Sample(wrap, uv); }";

const VERTEX: &str = "Texture2D heights : register(t1); float4 main() : SV_Position { return heights.Load(0); }";

fn slots(text: &str) -> String {
    text.split_inclusive('\n').filter(|line| line.contains("@binding") || line.contains("[[")).collect()
}

#[test]
fn clashing_registers_move_after_the_last() {
    expect![[r#"
        @group(0) @binding(0) var<uniform> C: C_1;
        @group(0) @binding(1) var map: texture_2d<f32>;
        @group(0) @binding(2) var wrap: sampler;
    "#]]
    .assert_eq(&slots(&translate("a.frag.hlsl", PIXEL, Target::Wgsl, &Options::default())));
}

#[test]
fn a_rule_chooses_a_slot_and_the_rest_make_way() {
    let options =
        with(|options| options.bindings.rules = vec!["0:0/sampler=0:0".parse().unwrap(), "0:0=2:5".parse().unwrap()]);
    expect![[r#"
        @group(2) @binding(5) var<uniform> C: C_1;
        @group(0) @binding(1) var map: texture_2d<f32>;
        @group(0) @binding(0) var wrap: sampler;
    "#]]
    .assert_eq(&slots(&translate("a.frag.hlsl", PIXEL, Target::Wgsl, &options)));
}

#[test]
fn two_rules_for_one_slot_are_an_error() {
    let options = with(|options| {
        options.bindings.rules = vec!["0:0/sampler=1".parse().unwrap(), "0:0/texture=1".parse().unwrap()]
    });
    expect![[r#"
        a.frag.hlsl:1:84: error: `wrap` cannot be bound: the slot 1 that is chosen for it is taken
    "#]]
    .assert_eq(&translate("a.frag.hlsl", PIXEL, Target::Wgsl, &options));
}

#[test]
fn the_stages_of_a_pipeline_share_one_plan_which_a_file_keeps() {
    let options = Options::default();
    let stages = [("a.vert.hlsl", VERTEX), ("a.frag.hlsl", PIXEL)]
        .map(|(name, text)| Module::parse(Source::new(name, text), &options).unwrap());
    let plan = BindingPlan::for_pipeline(&stages, Target::Wgsl, &options).unwrap();
    expect![[r#"
        version = 1

        [[bind]]
        resource = "0:0/uniform-buffer"
        slot = "0:0"
        target = "wgsl"

        [[bind]]
        resource = "0:0/texture"
        slot = "0:2"
        target = "wgsl"

        [[bind]]
        resource = "0:0/sampler"
        slot = "0:3"
        target = "wgsl"

        [[bind]]
        resource = "0:1/texture"
        slot = "0:1"
        target = "wgsl"
    "#]]
    .assert_eq(&plan.to_toml());
    assert_eq!(BindingPlan::from_toml(&plan.to_toml()).unwrap(), plan);
    let options = with(|options| options.bindings = plan);
    expect![[r#"
        @group(0) @binding(0) var<uniform> C: C_1;
        @group(0) @binding(2) var map: texture_2d<f32>;
        @group(0) @binding(3) var wrap: sampler;
    "#]]
    .assert_eq(&slots(&translate("a.frag.hlsl", PIXEL, Target::Wgsl, &options)));
}

#[test]
fn a_binding_file_says_where_it_is_wrong() {
    expect![[r#"
        TOML parse error at line 3, column 12
          |
        3 | resource = "0:1/image"
          |            ^^^^^^^^^^^
        `image` is not a kind of resource; those are uniform-buffer, read-only-buffer, storage-buffer, texture, storage-texture, sampler
    "#]].assert_eq(&BindingPlan::from_toml("version = 1\n[[bind]]\nresource = \"0:1/image\"\n").unwrap_err());
}

const SETS: &str = "@group(0) @binding(1) var<uniform> a: f32; @group(1) @binding(1) var<uniform> b: f32;
    @group(1) @binding(2) var<storage, read_write> c: f32;
    @compute @workgroup_size(1) fn first() { c = a; } @compute @workgroup_size(1) fn second() { c = b; }";

#[test]
fn each_entry_point_of_a_module_gets_the_same_metal_slots() {
    let of = |entry: &str| slots(&translate("a.wgsl", SETS, Target::Msl, &with(|it| it.entry = Some(entry.into()))));
    expect![[r#"
        [[max_total_threads_per_threadgroup(1)]]
            constant float& a [[buffer(1)]],
            device float& c [[buffer(2)]]) {
        [[max_total_threads_per_threadgroup(1)]]
            constant float& b [[buffer(0)]],
            device float& c [[buffer(2)]]) {
    "#]]
    .assert_eq(&(of("first") + &of("second")));
}

#[test]
fn a_set_can_be_an_argument_buffer() {
    let options = with(|options| (options.entry, options.text.msl.argument_buffers) = (Some("first".into()), true));
    expect![[r#"
        struct first_set0 {
            constant float* a [[id(1)]];
        };

        struct first_set1 {
            device float* c [[id(2)]];
        };

        [[max_total_threads_per_threadgroup(1)]]
        kernel void first(
            constant first_set0& set0 [[buffer(0)]],
            constant first_set1& set1 [[buffer(1)]]) {
            constant float& a = *set0.a;
            device float& c = *set1.c;
            c = a;
        }
    "#]]
    .assert_eq(&translate("a.wgsl", SETS, Target::Msl, &options));
}
