#include <metal_stdlib>
using namespace metal;

struct Pixel {
    float4 position;
    float2 uv;
    float3 shadow_position;
};

struct Vertex {
    float4 position;
    float2 uv;
    uint4 joints;
    float4 blend;
};

template <typename T, size_t N>
struct Array {
    T at[N];
};

struct Skeleton_1 {
    Array<float3x4, 32> bones;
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

template <typename T, typename U>
[[clang::optnone]] T precise_mul(T a, U b) {
    return a * b;
}

struct vertex_main_input {
    float4 position [[attribute(0)]];
    float2 uv [[attribute(1)]];
    uint4 joints [[attribute(2)]];
    float4 blend [[attribute(3)]];
};

struct vertex_main_output {
    float4 position [[position]];
    float2 uv [[user(locn0)]];
    float3 shadow_position [[user(locn1)]];
};

Pixel vertex_main_1(Vertex vertex_1, constant Skeleton_1& Skeleton, constant Frame_1& Frame) {
    float3 world = float3(0.0f);
    for (int i = 0; i < 4; i++) {
        world += precise_mul(transpose(Skeleton.bones.at[vertex_1.joints[i]]) * vertex_1.position, vertex_1.blend[i]);
    }
    Pixel pixel;
    float4 position = transpose(Frame.view_projection) * float4(world, 1.0f);
    pixel.position = position;
    pixel.uv = vertex_1.uv;
    pixel.shadow_position = world * 0.01f + 0.5f;
    return pixel;
}

vertex vertex_main_output vertex_main(
    vertex_main_input inputs [[stage_in]],
    constant Skeleton_1& Skeleton [[buffer(1)]],
    constant Frame_1& Frame [[buffer(0)]]) {
    vertex_main_output outputs = {};
    Pixel _0 = vertex_main_1(Vertex{inputs.position, inputs.uv, inputs.joints, inputs.blend}, Skeleton, Frame);
    outputs.position = _0.position;
    outputs.uv = _0.uv;
    outputs.shadow_position = _0.shadow_position;
    return outputs;
}
