//! Buffers keep their bytes.

use expect_test::expect;
use polyshade::Target;

use super::{hlsl, translate, wgsl, with};

#[test]
fn gaps_are_filled_by_each_languages_means() {
    let source = "struct S { a: f32, @align(32) b: vec3f, c: f32 }
        @group(0) @binding(0) var<uniform> s: S;
        @fragment fn main() -> @location(0) vec3f { return s.b; }";
    wgsl(
        source,
        Target::Wgsl,
        expect![[r#"
        struct main_output {
            @location(0) output: vec3f,
        }

        struct S {
            @size(32) a: f32,
            b: vec3f,
            c: f32,
        }

        @group(0) @binding(0) var<uniform> s: S;

        @fragment
        fn main() -> main_output {
            var outputs: main_output;
            outputs.output = s.b;
            return outputs;
        }
    "#]],
    );
    wgsl(
        source,
        Target::Hlsl,
        expect![[r#"
        struct main_output {
            float3 output : SV_Target0;
        };

        struct S {
            float a;
            uint _4_unused;
            uint _8_unused;
            uint _12_unused;
            uint4 _16_unused;
            float3 b;
            float c;
        };

        cbuffer s_buffer : register(b0, space0) { S s; };

        main_output main() {
            main_output outputs = (main_output)0;
            outputs.output = s.b;
            return outputs;
        }
    "#]],
    );
    wgsl(
        source,
        Target::Glsl,
        expect![[r#"
        #version 460

        layout(location = 0) out vec3 output_1;

        layout(std140, binding = 0) uniform s_block {
            float a;
            uint _4_unused;
            uint _8_unused;
            uint _12_unused;
            uvec4 _16_unused;
            vec3 b;
            float c;
        } s;

        void main() {
            output_1 = s.b;
        }
    "#]],
    );
    wgsl(
        source,
        Target::Msl,
        expect![[r#"
        struct main_1_output {
            float3 output [[color(0)]];
        };

        struct S {
            float a;
            char _4_unused[28];
            packed_float3 b;
            float c;
        };

        fragment main_1_output main_1(
            constant S& s [[buffer(0)]]) {
            main_1_output outputs = {};
            outputs.output = float3(s.b);
            return outputs;
        }
    "#]],
    );
}

#[test]
fn strides_are_stretched_and_row_major_matrices_transposed() {
    let source = "cbuffer C { float taps[2]; float2x3 m; }
        float3 main(uint i : I) : SV_Target { return taps[i] * m[i] + mul(float2(1, 2), m); }";
    hlsl(
        source,
        Target::Wgsl,
        expect![[r#"
        struct main_output {
            @location(0) main: vec3f,
        }

        struct Element {
            @size(16) value: f32,
        }

        struct Element_1 {
            @size(16) value: vec2f,
        }

        struct C_1 {
            taps: array<Element, 2>,
            m: array<Element_1, 3>,
        }

        @group(0) @binding(0) var<uniform> C: C_1;

        fn main_1(i: u32) -> vec3f {
            return vec3f(C.m[0].value[i], C.m[1].value[i], C.m[2].value[i]) * C.taps[i].value + transpose(mat3x2f(C.m[0].value, C.m[1].value, C.m[2].value)) * vec2f(1.0f, 2.0f);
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
fn a_misaligned_vector_is_spread_or_packed() {
    let source = "cbuffer C { float gain; float3 tint; }
        float3 main() : SV_Target { return gain * tint; }";
    hlsl(
        source,
        Target::Wgsl,
        expect![[r#"
            struct main_output {
                @location(0) main: vec3f,
            }

            struct C_1 {
                gain: f32,
                tint_x: f32,
                tint_y: f32,
                tint_z: f32,
            }

            @group(0) @binding(0) var<uniform> C: C_1;

            fn main_1() -> vec3f {
                return vec3f(C.tint_x, C.tint_y, C.tint_z) * C.gain;
            }

            @fragment
            fn main() -> main_output {
                var outputs: main_output;
                outputs.main = main_1();
                return outputs;
            }
        "#]],
    );
    hlsl(
        source,
        Target::Msl,
        expect![[r#"
        struct C_1 {
            float gain;
            packed_float3 tint;
        };

        struct main_1_output {
            float3 main [[color(0)]];
        };

        float3 main_2(constant C_1& C) {
            return float3(C.tint) * C.gain;
        }

        fragment main_1_output main_1(
            constant C_1& C [[buffer(0)]]) {
            main_1_output outputs = {};
            outputs.main = main_2(C);
            return outputs;
        }
    "#]],
    );
}

#[test]
fn atomic_types_are_inferred_from_use() {
    let source = "struct Bin { uint count; float weight; };
        RWStructuredBuffer<Bin> bins;
        [numthreads(1, 1, 1)] void main() { InterlockedAdd(bins[0].count, 1); bins[1].count = bins[2].count; }";
    hlsl(
        source,
        Target::Wgsl,
        expect![[r#"
        struct Bin {
            count: atomic<u32>,
            weight: f32,
        }

        @group(0) @binding(0) var<storage, read_write> bins: array<Bin>;

        fn main_1() {
            atomicAdd(&bins[0].count, 1u);
            atomicStore(&bins[1].count, atomicLoad(&bins[2].count));
        }

        @compute @workgroup_size(1, 1, 1)
        fn main() {
            main_1();
        }
    "#]],
    );
}

#[test]
fn a_bool_is_a_word_in_a_buffer() {
    let source = "RWStructuredBuffer<bool2> flags;
        [numthreads(1, 1, 1)] void main() { flags[0] = !flags[1]; }";
    hlsl(
        source,
        Target::Wgsl,
        expect![[r#"
        @group(0) @binding(0) var<storage, read_write> flags: array<vec2u>;

        fn main_1() {
            flags[0] = vec2u(!vec2<bool>(flags[1]));
        }

        @compute @workgroup_size(1, 1, 1)
        fn main() {
            main_1();
        }
    "#]],
    );
}

#[test]
fn hlsl_reads_storage_by_byte_address() {
    let source = "@group(0) @binding(0) var<storage, read_write> m: array<mat2x3f>;
        @compute @workgroup_size(1) fn main() { m[1] = m[0]; }";
    wgsl(
        source,
        Target::Hlsl,
        expect![[r#"
        uint bytes_in(RWByteAddressBuffer buffer) {
            uint bytes;
            buffer.GetDimensions(bytes);
            return bytes;
        }

        globallycoherent RWByteAddressBuffer m : register(u0, space0);

        [numthreads(1, 1, 1)]
        void main() {
            uint _0 = min(1u, bytes_in(m) / 32u - 1u) * 32u;
            float2x3 _1 = float2x3(asfloat(m.Load3(0u)), asfloat(m.Load3(16u)));
            m.Store3(_0, asuint(_1[0]));
            m.Store3(_0 + 16u, asuint(_1[1]));
        }
    "#]],
    );
}

#[test]
fn a_layout_that_cannot_be_declared_becomes_words() {
    let source = "#version 450
        #extension GL_EXT_scalar_block_layout : require
        layout(scalar, binding = 0) uniform Weights { float weights[8]; };
        layout(location = 0) flat in uint index;
        layout(location = 0) out float weight;
        void main() { weight = weights[index]; }";
    expect![[r#"
        struct main_output {
            @location(0) weight: f32,
        }

        @group(0) @binding(0) var<uniform> Weights: array<vec4u, 2>;

        @fragment
        fn main(@location(0) @interpolate(flat) index: u32) -> main_output {
            var outputs: main_output;
            let _0 = index * 4u;
            outputs.weight = bitcast<f32>(Weights[_0 / 16u][(_0 / 4u) & 3u]);
            return outputs;
        }
    "#]]
    .assert_eq(&translate("test.frag", source, Target::Wgsl, &Default::default()));
}

#[test]
fn matrices_in_workgroup_memory_need_metal_3() {
    let source = "struct Tile { basis: array<mat2x2f, 2> } var<workgroup> tile: Tile;
        @compute @workgroup_size(1) fn main() { tile.basis[0] = tile.basis[1]; }";
    let options = with(|options| options.text.msl.version = polyshade::MslVersion::V2_4);
    expect![[r#"
        test.wgsl:1:57: error: this version of MSL has no matrices in workgroup variables
        test.wgsl:1:57: help: `--msl-version 3.0` allows it
    "#]]
    .assert_eq(&translate("test.wgsl", source, Target::Msl, &options));
}
