cbuffer Camera : register(b0) {
    float4x4 transform;
    row_major float3x2 spin;
    float weights[2];
};

SamplerState filtering : register(s1);
SamplerComparisonState comparing : register(s2);
Texture1D line_map : register(t3);
Texture2D plane : register(t4);
Texture2DArray planes : register(t5);
Texture3D volume : register(t6);
TextureCube cube : register(t7);
TextureCubeArray cubes : register(t8);
Texture2D<float> depth : register(t9);
Texture2DArray<float> depths : register(t10);
TextureCube<float> depth_cube : register(t11);

struct Varyings {
    float4 position : SV_Position;
    float2 uv : UV;
    noperspective float3 screen_tint : TINT;
    nointerpolation int corner : CORNER;
};

Varyings vertex_main(float4 position : POSITION, float4 tint : COLOR, uint index : SV_VertexID) {
    Varyings output = {mul(transform, position), mul(float3(position.xy, 1), spin), tint.rgb * weights[1], index};
    return output;
}

// A texture in a struct, so that legalization is drawn too.
struct Material {
    Texture2D map;
    SamplerState state;
    float4 at_level(float2 uv, float level) { return map.SampleLevel(state, uv, level); }
};

float4 fragment_main(Varyings input, bool is_front : SV_IsFrontFace) : SV_Target {
    float2 uv = input.uv;
    int2 pixel = input.position.xy;
    float3 direction = float3(sin(9 * uv), cos(7 * uv.x));
    Material material = {plane, filtering};
    uint width, height, layers, levels, unused;
    plane.GetDimensions(1, width, height, levels);
    planes.GetDimensions(unused, unused, layers);
    float4 tiles[16] = {
        line_map.Sample(filtering, uv.x),
        plane.Sample(filtering, uv * 6),
        plane.SampleBias(filtering, uv, 2.5, int2(-1, 2)),
        material.at_level(uv, 1.5),
        plane.SampleGrad(filtering, uv, float2(0.3, 0), float2(0, 0.1)),
        plane.Load(int3(pixel & 3, 1)),
        plane.GatherBlue(filtering, uv),
        planes.Sample(filtering, float3(uv, pixel.x & 1)),
        volume.Sample(filtering, float3(uv, input.screen_tint.r)),
        cube.Sample(filtering, direction),
        cubes.SampleLevel(filtering, float4(direction, 1), 0),
        depth.SampleCmp(comparing, uv, 0.5),
        depths.SampleCmp(comparing, float3(uv, 1), 0.4),
        depth_cube.SampleCmp(comparing, direction, 0.6),
        depth.SampleCmpLevelZero(comparing, uv.yx, 0.3),
        depth.GatherCmp(comparing, uv, 0.5),
        0.5 + 9 * float4(ddx(uv.x), ddy(uv.y), ddy_fine(uv.x), fwidth(uv.y)),
        float4(width, height, layers, levels) / 16,
        float4(input.screen_tint.gb, input.corner / 4.0, is_front ? input.position.z : 1 - input.position.z),
    };
    if ((pixel.x + 2 * pixel.y) % 7 == 0) {
        discard;
    }
    return tiles[pixel.y / 8 % 4 * 4 + pixel.x / 8 % 4];
}
