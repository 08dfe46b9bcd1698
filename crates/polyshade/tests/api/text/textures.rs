//! Textures and samplers get the types that each target needs.

use expect_test::expect;
use polyshade::Target;

use super::{hlsl, ir, translate, wgsl, with};

#[test]
fn depth_is_inferred_from_comparison() {
    let source = "Texture2D map : register(t0);
        SamplerComparisonState less : register(s0);
        float4 main(float2 uv : UV) : SV_Target { return map.SampleCmp(less, uv, 0.5) * map.Load(int3(uv, 0)); }";
    hlsl(
        source,
        Target::Wgsl,
        expect![[r#"
        diagnostic(off, derivative_uniformity);

        struct main_output {
            @location(0) main: vec4f,
        }

        @group(0) @binding(1) var less: sampler_comparison;
        @group(0) @binding(0) var map: texture_depth_2d;

        fn main_1(uv: vec2f) -> vec4f {
            let _0 = vec3i(vec2i(uv), 0i);
            return vec4f(textureLoad(map, _0.xy, _0.z), 0.0f, 0.0f, 1.0f) * textureSampleCompare(map, less, uv, 0.5f);
        }

        @fragment
        fn main(@location(0) uv: vec2f) -> main_output {
            var outputs: main_output;
            outputs.main = main_1(uv);
            return outputs;
        }
    "#]],
    );
}

#[test]
fn a_combined_sampler_is_split() {
    let source = "global @map: ptr<handle, combined<2d, f32>, read> binding(0, 0); global @color: ptr<output, vec4<f32>> location(0); fn @main {; %0: combined<2d, f32> = load @map; %1: vec4<f32> = sample image: %0, coordinate: vec2<f32>(0.5); store @color, %1; return; }; entry main fragment @main";
    ir(
        source,
        Target::Wgsl,
        expect![[r#"
        diagnostic(off, derivative_uniformity);

        struct main_output {
            @location(0) color: vec4f,
        }

        @group(0) @binding(0) var map: texture_2d<f32>;
        @group(0) @binding(1) var map_sampler: sampler;

        @fragment
        fn main() -> main_output {
            var outputs: main_output;
            outputs.color = textureSample(map, map_sampler, vec2f(0.5f));
            return outputs;
        }
    "#]],
    );
}

#[test]
fn opengl_gets_a_combined_sampler_for_each_pair() {
    let source = "@group(0) @binding(0) var map: texture_2d<f32>;
        @group(0) @binding(1) var near: sampler;
        @group(0) @binding(2) var far: sampler;
        @fragment fn main() -> @location(0) vec4f {
            return textureSample(map, near, vec2f()) + textureSample(map, far, vec2f(textureDimensions(map)));
        }";
    wgsl(
        source,
        Target::Glsl,
        expect![[r#"
        #version 460

        layout(location = 0) out vec4 output_1;

        layout(binding = 0) uniform sampler2D map_near;
        layout(binding = 1) uniform sampler2D map_far;

        void main() {
            output_1 = texture(map_near, vec2(0.0)) + texture(map_far, vec2(uvec2(textureSize(map_near, 0))));
        }
    "#]],
    );
}

#[test]
fn what_wgsl_lacks_is_an_error_at_its_line() {
    let source = "Texture2D map; SamplerState s;
        float main(float2 uv : UV) : SV_Target { return map.CalculateLevelOfDetail(s, uv); }";
    hlsl(
        source,
        Target::Wgsl,
        expect![[r#"
        test.frag.hlsl:2:57: error: WGSL has no way to ask which level would be sampled
    "#]],
    );
}

#[test]
fn the_format_of_a_storage_texture_can_be_chosen() {
    let source =
        "RWTexture2D<float4> image : register(u3); [numthreads(1, 1, 1)] void main() { image[uint2(0, 0)] = 1; }";
    let options = with(|options| options.bindings.rules.push("0:3=rgba8unorm".parse().unwrap()));
    expect![[r#"
        @group(0) @binding(3) var image: texture_storage_2d<rgba8unorm, write>;

        fn main_1() {
            textureStore(image, vec2u(0u), vec4f(1.0f));
        }

        @compute @workgroup_size(1, 1, 1)
        fn main() {
            main_1();
        }
    "#]]
    .assert_eq(&translate("test.comp.hlsl", source, Target::Wgsl, &options));
}

#[test]
fn an_old_version_names_the_one_that_would_do() {
    let source = "@group(0) @binding(0) var t: texture_2d<f32>; @group(0) @binding(1) var s: sampler;
        @fragment fn main() -> @location(0) vec4f { return textureGather(0, t, s, vec2f()); }";
    let options = with(|options| options.text.glsl_version = polyshade::GlslVersion::Es300);
    let report = polyshade::compile(polyshade::Source::new("test.wgsl", source), Target::Glsl, &options).unwrap_err();
    expect![[r#"
        error: this version of GLSL has no gathering
         --> test.wgsl:2:60
          |
        2 |         @fragment fn main() -> @location(0) vec4f { return textureGather(0, t, s, vec2f()); }
          |                                                            ^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^
          |
          = help: `--glsl-version 310es` allows it"#]]
    .assert_eq(&report.to_string());
}

#[test]
fn an_array_of_textures_becomes_a_binding_for_each_in_wgsl() {
    let source = "Texture2D maps[2];
        float4 main(uint i : INDEX) : SV_Target { return maps[i][uint2(0, 0)] + maps[1][uint2(1, 1)]; }";
    hlsl(
        source,
        Target::Wgsl,
        expect![[r#"
        struct main_output {
            @location(0) main: vec4f,
        }

        @group(0) @binding(0) var maps_0: texture_2d<f32>;
        @group(0) @binding(1) var maps_1: texture_2d<f32>;

        fn main_1(i: u32) -> vec4f {
            var _0: vec4f;
            switch (i) {
                case 0u: {
                    _0 = textureLoad(maps_0, vec2u(0u), 0u);
                }
                default: {
                    _0 = textureLoad(maps_1, vec2u(0u), 0u);
                }
            }
            return _0 + textureLoad(maps_1, vec2u(1u), 0u);
        }

        @fragment
        fn main(@location(0) @interpolate(flat) i: u32) -> main_output {
            var outputs: main_output;
            outputs.main = main_1(i);
            return outputs;
        }
    "#]],
    );
}

#[test]
fn an_offset_that_wgsl_lacks_shifts_the_coordinate() {
    let source = "Texture2D map; SamplerState s;
        float4 main(float2 uv : UV, int2 by : BY) : SV_Target {
            return map.Load(int3(uv, 0), int2(1, 2)) + map.GatherRed(s, uv, by);
        }";
    hlsl(
        source,
        Target::Wgsl,
        expect![[r#"
        struct main_output {
            @location(0) main: vec4f,
        }

        @group(0) @binding(0) var map: texture_2d<f32>;
        @group(0) @binding(1) var s: sampler;

        fn main_1(uv: vec2f, by: vec2i) -> vec4f {
            var by_1 = by;
            let _0 = vec3i(vec2i(uv), 0i);
            return textureLoad(map, _0.xy + vec2i(1i, 2i), _0.z) + textureGather(0i, map, s, uv + vec2f(by_1) / vec2f(textureDimensions(map)));
        }

        @fragment
        fn main(
            @location(0) uv: vec2f,
            @location(1) @interpolate(flat) by: vec2i,
        ) -> main_output {
            var outputs: main_output;
            outputs.main = main_1(uv, by);
            return outputs;
        }
    "#]],
    );
}
