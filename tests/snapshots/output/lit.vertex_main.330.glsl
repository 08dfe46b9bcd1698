#version 330

layout(location = 0) in vec3 position;
layout(location = 1) in vec3 normal;
layout(location = 2) in vec2 uv;
invariant gl_Position;
out vec3 _0_varying;
out vec3 _1_varying;
centroid out vec2 _3_varying;
flat out uint _4_varying;

layout(std140) uniform scene_block { uvec4 scene[33]; };

void main() {
    uint instance = uint(gl_InstanceID);
    vec3 world = position + vec3(float(instance % 8u), 0.0, float(instance / 8u));
    gl_Position = mat4(uintBitsToFloat(scene[0]), uintBitsToFloat(scene[1]), uintBitsToFloat(scene[2]), uintBitsToFloat(scene[3])) * vec4(world, 1.0);
    _0_varying = world;
    _1_varying = mat3(uintBitsToFloat(scene[4].xyz), uintBitsToFloat(scene[5].xyz), uintBitsToFloat(scene[6].xyz)) * normal;
    _3_varying = mat2(uintBitsToFloat(scene[7].xy), uintBitsToFloat(scene[7].zw)) * uv;
    _4_varying = instance;
    gl_Position.z = gl_Position.z * 2.0 - gl_Position.w;
}
