#version 300 es
precision highp float;
precision highp int;

in vec3 _0_varying;
in vec3 _1_varying;
centroid in vec2 _3_varying;
flat in uint _4_varying;
layout(location = 0) out vec4 output_1;

struct Surface {
    vec4 position;
    vec3 world;
    vec3 normal;
    vec2 uv;
    uint flags;
};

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
uniform highp sampler2DArrayShadow shadows_shadow_sampler;
uniform highp sampler2D albedo_smooth_sampler;
bool is_discarded = false;

uint extract_bits_u32(uint a, uint b, uint c) {
    uint _0 = 32u - c;
    return c == 0u ? 0u : ((a << ((_0 - b) & 31u)) >> (_0 & 31u));
}

uint extract_bits_clamped_u32(uint a, uint b, uint c) {
    uint _0 = min(b, 32u);
    return extract_bits_u32(a, _0, min(c, 32u - _0));
}

uint count_ones_u32(uint a) {
    uint _0 = (a & 1431655765u) + ((a >> 1u) & 1431655765u);
    uint _1 = (_0 & 858993459u) + ((_0 >> 2u) & 858993459u);
    uint _2 = (_1 & 252645135u) + ((_1 >> 4u) & 252645135u);
    uint _3 = (_2 & 16711935u) + ((_2 >> 8u) & 16711935u);
    return (_3 & 65535u) + ((_3 >> 16u) & 65535u);
}

float visibility(uint layer, vec3 world) {
    vec4 at = scene.lights[min(layer, 3u)].to_shadow * vec4(world, 1.0);
    if (at.w <= 0.0 || abs(at.x) > at.w) {
        return 1.0;
    }
    return textureGrad(shadows_shadow_sampler, vec4(at.xy / at.w, layer, at.z / at.w), vec2(0.0), vec2(0.0));
}

void main() {
    Surface surface = Surface(gl_FragCoord, _0_varying, _1_varying, _3_varying, _4_varying);
    vec4 base = texture(albedo_smooth_sampler, surface.uv);
    if (base.w < 0.5) {
        is_discarded = true;
    }
    vec3 normal = normalize(gl_FrontFacing ? surface.normal : -surface.normal);
    vec3 total = vec3(0.05);
    for (uint i = 0u; i < min(scene.light_count, 4u); i++) {
        Light light = scene.lights[min(i, 3u)];
        switch (extract_bits_clamped_u32(surface.flags, i * 2u, 2u)) {
            case 0u: {
                continue;
            }
            case 1u: case 2u: {
                total += light.color * max(dot(normal, light.direction), 0.0) * visibility(i, surface.world);
                break;
            }
            default: {
                total += light.color * light.intensity;
                break;
            }
        }
    }
    base[min(count_ones_u32(surface.flags), 3u)] *= 0.5;
    output_1 = vec4(base.xyz * total, base.w);
    if (is_discarded) {
        discard;
    }
}
