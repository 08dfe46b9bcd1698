#version 330

layout(location = 0) in vec3 position;
layout(location = 1) in vec3 normal;
layout(location = 2) in vec2 uv;
invariant gl_Position;
out vec3 _0_varying;
out vec3 _1_varying;
centroid out vec2 _3_varying;
flat out uint _4_varying;

struct Light {
    vec3 direction;
    float intensity;
    vec3 color;
    mat4 to_shadow;
};

layout(std140) uniform scene_block {
    mat4 view_projection;
    mat3 normal_matrix;
    vec2 uv_turn_0;
    vec2 uv_turn_1;
    uint light_count;
    Light lights[4];
} scene;

void main() {
    uint instance = uint(gl_InstanceID);
    vec3 world = position + vec3(float(instance % 8u), 0.0, float(instance / 8u));
    gl_Position = scene.view_projection * vec4(world, 1.0);
    _0_varying = world;
    _1_varying = scene.normal_matrix * normal;
    _3_varying = mat2(scene.uv_turn_0, scene.uv_turn_1) * uv;
    _4_varying = instance;
    gl_Position.z = gl_Position.z * 2.0 - gl_Position.w;
}
