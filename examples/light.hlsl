// A textured surface under a few point lights.

struct Light {
    float3 position;
    float range;
    float3 color;

    float3 shine(float3 at, float3 normal) {
        float3 toward = position - at;
        float fade = saturate(1 - length(toward) / range);
        return color * fade * saturate(dot(normal, normalize(toward)));
    }
};

cbuffer Scene : register(b0) {
    Light lights[4];
    float3 ambient;
};
Texture2D albedo : register(t1);
SamplerState smooth : register(s2);

float4 PSMain(float3 at : POSITION, float3 normal : NORMAL, float2 uv : TEXCOORD) : SV_Target {
    float3 total = ambient;
    for (int i = 0; i < 4; i++)
        total += lights[i].shine(at, normalize(normal));
    return albedo.Sample(smooth, uv) * float4(total, 1);
}
