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

cbuffer scene_buffer : register(b0, space0) { uint4 scene[33]; };
static uint instance;
cbuffer first_index_buffer : register(b1, space0) { uint2 first_index; };

vertex_main_output vertex_main(vertex_main_input inputs) {
    vertex_main_output outputs = (vertex_main_output)0;
    instance = inputs.instance + first_index.y;
    uint instance_1 = instance;
    float3 world = inputs.position + float3(float(instance_1 % 8u), 0.0f, float(instance_1 / 8u));
    outputs.position = mul(float4(world, 1.0f), float4x4(asfloat(scene[0]), asfloat(scene[1]), asfloat(scene[2]), asfloat(scene[3])));
    outputs.world.xyz = world;
    outputs.normal.xyz = mul(inputs.normal, float3x3(asfloat(scene[4].xyz), asfloat(scene[5].xyz), asfloat(scene[6].xyz)));
    outputs.uv.xy = mul(inputs.uv, float2x2(asfloat(scene[7].xy), asfloat(scene[7].zw)));
    outputs.flags.x = instance_1;
    return outputs;
}
