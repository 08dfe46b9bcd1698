#include <metal_stdlib>
using namespace metal;

struct Pixel {
    float4 position;
    float2 uv;
    float3 shadow_position;
};

template <typename T, size_t N>
struct Array {
    T at[N];
};

struct Element {
    float value;
    char _4_unused[12];
};

struct Frame_1 {
    float4x4 view_projection;
    packed_float3 tint;
    float cutoff;
    Array<Element, 3> weights;
};

struct fragment_main_input {
    float2 uv [[user(locn0)]];
    float3 shadow_position [[user(locn1)]];
};

struct fragment_main_output {
    float4 fragment_main [[color(0)]];
};

float4 fragment_main_1(Pixel pixel, texture2d<float> diffuse, sampler wrap, constant Frame_1& Frame, sampler less_equal, depth2d<float> shadow) {
    float4 color = diffuse.sample(wrap, pixel.uv);
    if (color.w - Frame.cutoff < 0.0f) {
        discard_fragment();
    }
    float lit = 0.0f;
    int tap = 0;
    while (true) {
        lit += Frame.weights.at[tap].value * shadow.sample_compare(less_equal, pixel.shadow_position.xy + float(tap) * 0.001f, pixel.shadow_position.z, level(0.0f));
        tap = int(uint(tap) + 1u);
        if (!(tap < 3)) { break; }
    }
    return float4(lit > 0.5f ? color.xyz * float3(Frame.tint) : color.xyz * 0.2f, color.w);
}

fragment fragment_main_output fragment_main(
    fragment_main_input inputs [[stage_in]],
    float4 position [[position]],
    texture2d<float> diffuse [[texture(0)]],
    sampler wrap [[sampler(0)]],
    constant Frame_1& Frame [[buffer(0)]],
    sampler less_equal [[sampler(1)]],
    depth2d<float> shadow [[texture(1)]]) {
    fragment_main_output outputs = {};
    outputs.fragment_main = fragment_main_1(Pixel{position, inputs.uv, inputs.shadow_position}, diffuse, wrap, Frame, less_equal, shadow);
    return outputs;
}
