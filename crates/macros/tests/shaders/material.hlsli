cbuffer Material {
    float4 tint;
};
