#version 450
// What Vulkan has and other targets lack: push constants, exact layouts, composite varyings, combined samplers.

layout(push_constant) uniform Push {
    vec2 shift;
    float scale;
} push;

layout(binding = 0, row_major) uniform Camera {
    layout(column_major) mat4 transform;
    mat2 spin;
    layout(offset = 112) float weights[2];
} camera;

struct Tint {
    vec2 warm;
    float cold[2];
};

layout(location = 0) in vec4 position;
layout(location = 1) in vec4 color;
layout(location = 0) out mat2 frame;
layout(location = 2) out Tint tint;
layout(location = 5) out Block {
    vec2 uv;
    flat uint corner;
} block;

void main() {
    gl_Position = camera.transform * position;
    gl_PointSize = 1.0;
    frame = inverse(camera.spin) * (0.2 + 0.1 * position.x);
    tint = Tint(color.rg, float[](color.b, color.b * camera.weights[1]));
    block.uv = position.xy * push.scale + push.shift;
    block.corner = gl_VertexIndex;
}
