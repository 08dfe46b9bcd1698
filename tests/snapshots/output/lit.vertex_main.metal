#include <metal_stdlib>
using namespace metal;

struct vertex_main_input {
    float3 position [[attribute(0)]];
    float3 normal [[attribute(1)]];
    float2 uv [[attribute(2)]];
};

struct vertex_main_output {
    float4 position [[position, invariant]];
    float3 world [[user(locn0)]];
    float3 normal [[user(locn1)]];
    float2 uv [[user(locn3)]];
    uint flags [[user(locn4)]];
};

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

vertex vertex_main_output vertex_main(
    vertex_main_input inputs [[stage_in]],
    uint instance [[instance_id]],
    constant Scene& scene [[buffer(0)]]) {
    vertex_main_output outputs = {};
    float3 world = inputs.position + float3(float(instance % 8u), 0.0f, float(instance / 8u));
    outputs.position = scene.view_projection * float4(world, 1.0f);
    outputs.world = world;
    outputs.normal = scene.normal_matrix * inputs.normal;
    outputs.uv = scene.uv_turn * inputs.uv;
    outputs.flags = instance;
    return outputs;
}
