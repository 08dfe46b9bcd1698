struct fragment_main_input {
    float4 position : SV_Position;
    float4 world : TEXCOORD0;
    float4 normal : TEXCOORD1;
    float4 _3_unused : TEXCOORD2;
    centroid float4 uv : TEXCOORD3;
    nointerpolation uint4 flags : TEXCOORD4;
    bool is_front : SV_IsFrontFace;
};

struct fragment_main_output {
    float4 output : SV_Target0;
};

struct Surface {
    float4 position;
    float3 world;
    float3 normal;
    float2 uv;
    uint flags;
};

Surface make(float4 _0, float3 _1, float3 _2, float2 _3, uint _4) {
    Surface _0_whole = {_0, _1, _2, _3, _4};
    return _0_whole;
}

struct Light {
    float3 direction;
    float intensity;
    float3 color;
    row_major float4x4 to_shadow;
};

struct Scene {
    row_major float4x4 view_projection;
    row_major float3x3 normal_matrix;
    float2 uv_turn_0;
    float2 uv_turn_1;
    uint light_count;
    Light lights[4];
};

cbuffer scene_buffer : register(b0, space0) { Scene scene; };
Texture2D<float4> albedo : register(t0, space1);
SamplerState smooth_sampler : register(s1, space1);
Texture2DArray<float> shadows : register(t2, space1);
SamplerComparisonState shadow_sampler : register(s3, space1);
static float4 position;

uint extract_bits_u32(uint a, uint b, uint c) {
    uint _0 = 32u - c;
    return c == 0u ? 0u : ((a << ((_0 - b) & 31u)) >> (_0 & 31u));
}

uint extract_bits_clamped_u32(uint a, uint b, uint c) {
    uint _0 = min(b, 32u);
    return extract_bits_u32(a, _0, min(c, 32u - _0));
}

float visibility(uint layer, float3 world) {
    float4 at = mul(float4(world, 1.0f), scene.lights[min(layer, 3u)].to_shadow);
    if (at.w <= 0.0f || abs(at.x) > at.w) {
        return 1.0f;
    }
    return shadows.SampleCmpLevelZero(shadow_sampler, float3(at.xy / at.w, layer), at.z / at.w);
}

fragment_main_output fragment_main(fragment_main_input inputs) {
    fragment_main_output outputs = (fragment_main_output)0;
    position = float4(inputs.position.xyz, 1.0f / inputs.position.w);
    Surface surface = make(position, inputs.world.xyz, inputs.normal.xyz, inputs.uv.xy, inputs.flags.x);
    float4 base = albedo.Sample(smooth_sampler, surface.uv);
    if (base.w < 0.5f) {
        discard;
    }
    float3 normal = normalize(inputs.is_front ? surface.normal : -surface.normal);
    float3 total = float3(0.05f, 0.05f, 0.05f);
    for (uint i = 0u; i < min(scene.light_count, 4u); i++) {
        Light light = scene.lights[min(i, 3u)];
        bool continues = false;
        switch (extract_bits_clamped_u32(surface.flags, i * 2u, 2u)) {
            case 0u: {
                continues = true;
                break;
            }
            case 1u: case 2u: {
                total += light.color * max(dot(normal, light.direction), 0.0f) * visibility(i, surface.world);
                break;
            }
            default: {
                total += light.color * light.intensity;
                break;
            }
        }
        if (continues) {
            continue;
        }
    }
    uint _0 = min(uint(countbits(surface.flags)), 3u);
    float _1 = base[_0] * 0.5f;
    switch (_0) {
        case 0u: {
            base.x = _1;
            break;
        }
        case 1u: {
            base.y = _1;
            break;
        }
        case 2u: {
            base.z = _1;
            break;
        }
        default: {
            base.w = _1;
            break;
        }
    }
    outputs.output = float4(base.xyz * total, base.w);
    return outputs;
}
