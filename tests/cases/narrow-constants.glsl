//! {"stage": "compute", "env": "vulkan1.2", "targets": ["spv", "glsl"], "run": {"dispatch": [1, 1, 1],
//!  "buffers": [{"binding": 0, "kind": "storage", "data": "u32:0,0,0,0"}],
//!  "expect": [{"binding": 0, "type": "u32", "values": [3221239808, 4227890175, 4294967294, 25100539]}]}}
#version 460
#extension GL_EXT_shader_16bit_storage : require
#extension GL_EXT_shader_8bit_storage : require

// Without the arithmetic, each of these constants is a conversion in SPIR-V.
layout(binding = 0) buffer Narrow {
    f16vec2 halves;
    float16_t largest, infinite;
    int16_t negative;
    uint16_t high;
    int8_t small[2];
    u8vec2 bytes;
};

void main() {
    halves = f16vec2(vec2(0.5, -2.0));
    largest = float16_t(65504.0);
    infinite = float16_t(uintBitsToFloat(0xff800000u));
    negative = int16_t(-2);
    high = uint16_t(65535u);
    small[0] = int8_t(-5);
    small[1] = int8_t(0);
    bytes = u8vec2(uvec2(127u, 1u));
}
