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

struct vertex_main_input {
    float4 position : POSITION0;
    float2 uv : TEXCOORD0;
    uint4 joints : BLENDINDICES0;
    float4 blend : BLENDWEIGHT0;
};

struct vertex_main_output {
    float4 position : SV_Position;
    float2 uv : TEXCOORD0;
    float3 shadow_position : TEXCOORD1;
};

Vertex make(float4 _0, float2 _1, uint4 _2, float4 _3) {
    Vertex _0_whole = {_0, _1, _2, _3};
    return _0_whole;
}

struct Skeleton_1 {
    row_major float3x4 bones[32];
};

struct Frame_1 {
    row_major float4x4 view_projection;
    float3 tint;
    float cutoff;
    float weights[3];
};

cbuffer Skeleton_buffer : register(b1, space0) { Skeleton_1 Skeleton; };
cbuffer Frame_buffer : register(b0, space0) { Frame_1 Frame; };

Pixel vertex_main_1(Vertex vertex) {
    float3 world = float3(0.0f, 0.0f, 0.0f);
    for (int i = 0; i < 4; i++) {
        precise float3 _0 = world + mul(vertex.position, transpose(Skeleton.bones[vertex.joints[i]])) * vertex.blend[i];
        world = _0;
    }
    Pixel pixel = ((Pixel)0);
    precise float4 position = mul(float4(world, 1.0f), transpose(Frame.view_projection));
    pixel.position = position;
    pixel.uv = vertex.uv;
    pixel.shadow_position = world * 0.01f + 0.5f;
    return pixel;
}

vertex_main_output vertex_main(vertex_main_input inputs) {
    vertex_main_output outputs = (vertex_main_output)0;
    Pixel _0 = vertex_main_1(make(inputs.position, inputs.uv, inputs.joints, inputs.blend));
    outputs.position = _0.position;
    outputs.uv = _0.uv;
    outputs.shadow_position = _0.shadow_position;
    return outputs;
}
