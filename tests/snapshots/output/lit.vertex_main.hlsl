struct vertex_main_input {
    float3 position : TEXCOORD0;
    float3 normal : TEXCOORD1;
    float2 uv : TEXCOORD2;
    uint instance : SV_InstanceID;
};

struct vertex_main_output {
    precise float4 position : SV_Position;
    float4 world : TEXCOORD0;
    float4 normal : TEXCOORD1;
    float4 _3_unused : TEXCOORD2;
    centroid float4 uv : TEXCOORD3;
    nointerpolation uint4 flags : TEXCOORD4;
};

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
static uint instance;
cbuffer first_index_buffer : register(b1, space0) { uint2 first_index; };

vertex_main_output vertex_main(vertex_main_input inputs) {
    vertex_main_output outputs = (vertex_main_output)0;
    instance = inputs.instance + first_index.y;
    uint instance_1 = instance;
    float3 world = inputs.position + float3(float(instance_1 % 8u), 0.0f, float(instance_1 / 8u));
    outputs.position = mul(float4(world, 1.0f), scene.view_projection);
    outputs.world.xyz = world;
    outputs.normal.xyz = mul(inputs.normal, scene.normal_matrix);
    outputs.uv.xy = mul(inputs.uv, float2x2(scene.uv_turn_0, scene.uv_turn_1));
    outputs.flags.x = instance_1;
    return outputs;
}
