struct Varyings {
    float4 position : SV_Position;
    float3 color : COLOR;
};

Varyings Vertex(uint index : SV_VertexID) {
    static const float2 CORNERS[] = {float2(0, 0.8), float2(-0.8, -0.8), float2(0.8, -0.8)};
    Varyings result;
    result.position = float4(CORNERS[index], 0, 1);
    result.color = index == uint3(0, 1, 2);
    return result;
}

float4 Pixel(Varyings input) : SV_Target {
    return float4(input.color, 1);
}
