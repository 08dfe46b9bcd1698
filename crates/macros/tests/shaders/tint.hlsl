#include "material.hlsli"

float4 main() : SV_Target {
    return tint * GAIN;
}
