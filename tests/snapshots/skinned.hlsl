// A skinned mesh, with Direct3D's habits: clashing registers, a tight constant buffer and column-major matrices.

cbuffer Frame : register(b0) {
    float4x4 view_projection;
    float3 tint;
    float cutoff;
    float weights[3];
};

cbuffer Skeleton : register(b1) {
    float4x3 bones[32];
};

Texture2D diffuse : register(t0);
Texture2D<float> shadow : register(t1);
SamplerState wrap : register(s0);
SamplerComparisonState less_equal : register(s1);

struct Vertex {
    float4 position : POSITION;
    float2 uv : TEXCOORD0;
    uint4 joints : BLENDINDICES;
    float4 blend : BLENDWEIGHT;
};

struct Pixel {
    float4 position : SV_Position;
    float2 uv : TEXCOORD0;
    float3 shadow_position : TEXCOORD1;
};

Pixel vertex_main(Vertex vertex) {
    float3 world = 0;
    for (int i = 0; i < 4; i++) {
        world += mul(vertex.position, bones[vertex.joints[i]]) * vertex.blend[i];
    }
    Pixel pixel;
    precise float4 position = mul(float4(world, 1), view_projection);
    pixel.position = position;
    pixel.uv = vertex.uv;
    pixel.shadow_position = world * 0.01 + 0.5;
    return pixel;
}

float4 fragment_main(Pixel pixel) : SV_Target {
    float4 color = diffuse.Sample(wrap, pixel.uv);
    clip(color.a - cutoff);
    float lit = 0;
    int tap = 0;
    do {
        lit += weights[tap] * shadow.SampleCmpLevelZero(less_equal, pixel.shadow_position.xy + tap * 0.001, pixel.shadow_position.z);
    } while (++tap < 3);
    return float4(lit > 0.5 ? color.rgb * tint : color.rgb * 0.2, color.a);
}
