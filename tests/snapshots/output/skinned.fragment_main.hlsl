struct Pixel {
    float4 position;
    float2 uv;
    float3 shadow_position;
};

struct fragment_main_input {
    float4 position : SV_Position;
    float2 uv : TEXCOORD0;
    float3 shadow_position : TEXCOORD1;
};

struct fragment_main_output {
    float4 fragment_main : SV_Target0;
};

Pixel make(float4 _0, float2 _1, float3 _2) {
    Pixel _0_whole = {_0, _1, _2};
    return _0_whole;
}

struct Frame_1 {
    row_major float4x4 view_projection;
    float3 tint;
    float cutoff;
    float weights[3];
};

Texture2D<float4> diffuse : register(t0, space0);
SamplerState wrap : register(s0, space0);
cbuffer Frame_buffer : register(b0, space0) { Frame_1 Frame; };
Texture2D<float4> shadow : register(t1, space0);
SamplerComparisonState less_equal : register(s1, space0);

float4 fragment_main_1(Pixel pixel) {
    float4 color = diffuse.Sample(wrap, pixel.uv);
    if (color.w - Frame.cutoff < 0.0f) {
        discard;
    }
    float lit_1 = 0.0f;
    int tap = 0;
    while (true) {
        lit_1 += Frame.weights[tap] * shadow.SampleCmpLevelZero(less_equal, pixel.shadow_position.xy + float(tap) * 0.001f, pixel.shadow_position.z);
        tap = int(uint(tap) + 1u);
        if (!(tap < 3)) { break; }
    }
    return float4(lit_1 > 0.5f ? color.xyz * Frame.tint : color.xyz * 0.2f, color.w);
}

fragment_main_output fragment_main(fragment_main_input inputs) {
    fragment_main_output outputs = (fragment_main_output)0;
    outputs.fragment_main = fragment_main_1(make(inputs.position, inputs.uv, inputs.shadow_position));
    return outputs;
}
