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

Light make_1(float3 _0, float _1, float3 _2, float4x4 _3) {
    Light _0_whole = {_0, _1, _2, _3};
    return _0_whole;
}

cbuffer scene_buffer : register(b0, space0) { uint4 scene[33]; };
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
    uint _0 = min(layer, 3u) * 96u;
    float4 at = mul(float4(world, 1.0f), float4x4(asfloat(scene[_0 / 16u + 11u]), asfloat(scene[_0 / 16u + 12u]), asfloat(scene[_0 / 16u + 13u]), asfloat(scene[_0 / 16u + 14u])));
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
    for (uint i = 0u; ; i++) {
        bool continues = false;
        if (i >= min(scene[8].x, 4u)) {
            break;
        }
        uint _0 = min(i, 3u) * 96u;
        Light light = make_1(asfloat(scene[_0 / 16u + 9u].xyz), asfloat(scene[_0 / 16u + 9u].w), asfloat(scene[_0 / 16u + 10u].xyz), float4x4(asfloat(scene[_0 / 16u + 11u]), asfloat(scene[_0 / 16u + 12u]), asfloat(scene[_0 / 16u + 13u]), asfloat(scene[_0 / 16u + 14u])));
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
    uint _1 = min(uint(countbits(surface.flags)), 3u);
    float _2 = base[_1] * 0.5f;
    switch (_1) {
        case 0u: {
            base.x = _2;
            break;
        }
        case 1u: {
            base.y = _2;
            break;
        }
        case 2u: {
            base.z = _2;
            break;
        }
        default: {
            base.w = _2;
            break;
        }
    }
    outputs.output = float4(base.xyz * total, base.w);
    return outputs;
}
