#version 300 es
precision highp float;
precision highp int;

out vec2 _0_varying;
out vec3 _1_varying;
layout(location = 0) in vec4 position;
layout(location = 1) in vec2 uv;
layout(location = 2) in uvec4 joints;
layout(location = 3) in vec4 blend;

struct Pixel {
    vec4 position;
    vec2 uv;
    vec3 shadow_position;
};

struct Vertex {
    vec4 position;
    vec2 uv;
    uvec4 joints;
    vec4 blend;
};

layout(std140) uniform Skeleton_block {
    mat3x4 bones[32];
} Skeleton;
layout(std140) uniform Frame_block {
    mat4 view_projection;
    vec3 tint;
    float cutoff;
    float weights[3];
} Frame;

Pixel vertex_main(Vertex vertex) {
    vec3 world = vec3(0.0);
    for (int i = 0; i < 4; i++) {
        vec3 _0 = world + transpose(Skeleton.bones[vertex.joints[i]]) * vertex.position * vertex.blend[i];
        world = _0;
    }
    Pixel pixel;
    vec4 position_1 = transpose(Frame.view_projection) * vec4(world, 1.0);
    pixel.position = position_1;
    pixel.uv = vertex.uv;
    pixel.shadow_position = world * 0.01 + 0.5;
    return pixel;
}

void main() {
    Pixel _0 = vertex_main(Vertex(position, uv, joints, blend));
    gl_Position = _0.position;
    _0_varying = _0.uv;
    _1_varying = _0.shadow_position;
    gl_Position.z = gl_Position.z * 2.0 - gl_Position.w;
}
