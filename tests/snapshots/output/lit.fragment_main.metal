#include <metal_stdlib>
using namespace metal;

template <typename T, size_t N>
struct Array {
    T at[N];
};

struct Light {
    packed_float3 direction;
    float intensity;
    float3 color;
    float4x4 to_shadow;
};

struct Scene {
    float4x4 view_projection;
    float3x3 normal_matrix;
    float2x2 uv_turn;
    uint light_count;
    Array<Light, 4> lights;
};

struct fragment_main_input {
    float3 world [[user(locn0)]];
    float3 normal [[user(locn1)]];
    float2 uv [[user(locn3), centroid_perspective]];
    uint flags [[user(locn4), flat]];
};

struct fragment_main_output {
    float4 output [[color(0)]];
};

struct Surface {
    float4 position;
    float3 world;
    float3 normal;
    float2 uv;
    uint flags;
};

struct Light_1 {
    float3 direction;
    float intensity;
    float3 color;
    float4x4 to_shadow;
};

uint extract_bits_clamped_u32(uint a, uint b, uint c) {
    uint _0 = min(b, 32u);
    return extract_bits(a, _0, min(c, 32u - _0));
}

float visibility(uint layer, float3 world, constant Scene& scene, depth2d_array<float> shadows, sampler shadow_sampler) {
    float4 at = scene.lights.at[min(layer, 3u)].to_shadow * float4(world, 1.0f);
    if (at.w <= 0.0f || abs(at.x) > at.w) {
        return 1.0f;
    }
    return shadows.sample_compare(shadow_sampler, at.xy / at.w, layer, at.z / at.w, level(0.0f));
}

fragment fragment_main_output fragment_main(
    fragment_main_input inputs [[stage_in]],
    float4 position [[position]],
    bool is_front [[front_facing]],
    constant Scene& scene [[buffer(0)]],
    texture2d<float> albedo [[texture(0)]],
    sampler smooth_sampler [[sampler(0)]],
    depth2d_array<float> shadows [[texture(1)]],
    sampler shadow_sampler [[sampler(1)]]) {
    fragment_main_output outputs = {};
    Surface surface = Surface{position, inputs.world, inputs.normal, inputs.uv, inputs.flags};
    float4 base = albedo.sample(smooth_sampler, surface.uv);
    if (base.w < 0.5f) {
        discard_fragment();
    }
    float3 normal = normalize(is_front ? surface.normal : -surface.normal);
    float3 total = float3(0.05f);
    for (uint i = 0u; i < min(scene.light_count, 4u); i++) {
        uint _0 = min(i, 3u);
        Light_1 light = Light_1{float3(scene.lights.at[_0].direction), scene.lights.at[_0].intensity, scene.lights.at[_0].color, scene.lights.at[_0].to_shadow};
        switch (extract_bits_clamped_u32(surface.flags, i * 2u, 2u)) {
            case 0u: {
                continue;
            }
            case 1u: case 2u: {
                total += light.color * max(dot(normal, light.direction), 0.0f) * visibility(i, surface.world, scene, shadows, shadow_sampler);
                break;
            }
            default: {
                total += light.color * light.intensity;
                break;
            }
        }
    }
    base[min(popcount(surface.flags), 3u)] *= 0.5f;
    outputs.output = float4(base.xyz * total, base.w);
    return outputs;
}
