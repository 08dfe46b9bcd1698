#version 450

layout(constant_id = 3) const float GAIN = 0.75;

layout(push_constant) uniform Push {
    layout(offset = 16) vec4 fog;
} push;

layout(binding = 4) uniform sampler2D plane;
layout(binding = 7) uniform samplerCube cube;
layout(binding = 9) uniform sampler2DShadow depth;

struct Tint {
    vec2 warm;
    float cold[2];
};

layout(location = 0) in mat2 frame;
layout(location = 2) in Tint tint;
layout(location = 5) in Block {
    vec2 uv;
    flat uint corner;
} block;
layout(location = 0) out vec4 color;

vec4 projected(sampler2D map, vec2 uv) {
    return textureProj(map, vec3(uv, 2.0 + uv.x));
}

void main() {
    ivec2 pixel = ivec2(gl_FragCoord.xy);
    color = vec4(0.1);
    // Each tile is whole quads, so the derivatives in these cases are defined.
    switch (pixel.y / 8 % 4 * 4 + pixel.x / 8 % 4) {
    case 0:
        color += 0.3 * push.fog;
    case 1:
        color += GAIN * texture(plane, block.uv);
        break;
    case 2:
    case 3:
        color = projected(plane, block.uv);
        break;
    case 4:
        color = texture(cube, vec3(block.uv, -0.3));
        break;
    case 5:
        color.g = textureProj(depth, vec4(block.uv, 0.8, 2.0));
    default:
        color.rb += tint.warm * tint.cold[pixel.x & 1];
        break;
    case 6:
        color = vec4(frame[0], frame[1]) * 0.5 + 0.5;
        break;
    case 7:
        color = vec4(mod(block.uv, 0.3), block.corner / 4.0, gl_FragCoord.z);
        break;
    }
}
