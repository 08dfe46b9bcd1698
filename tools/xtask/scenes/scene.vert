#version 450
// The scene of the render test. Each language has the same one, and glslang's picture of this one is the reference.

layout(binding = 0) uniform Camera {
    mat4 transform;
    mat3x2 spin;
    float weights[2];
} camera;

layout(location = 0) in vec4 position;
layout(location = 1) in vec4 tint;
layout(location = 0) out vec2 uv;
layout(location = 1) noperspective out vec3 screen_tint;
layout(location = 2) flat out int corner;

void main() {
    gl_Position = camera.transform * position;
    uv = camera.spin * vec3(position.xy, 1.0);
    screen_tint = tint.rgb * camera.weights[1];
    corner = gl_VertexIndex;
}
