#version 330

layout(location = 0) out vec4 fragment_main;
in vec2 _0_varying;
in vec3 _1_varying;

struct Pixel {
    vec4 position;
    vec2 uv;
    vec3 shadow_position;
};

layout(std140) uniform Frame_block {
    mat4 view_projection;
    vec3 tint;
    float cutoff;
    float weights[3];
} Frame;
uniform sampler2D diffuse_wrap;
uniform sampler2DShadow shadow_less_equal;
bool is_discarded = false;

vec4 fragment_main_1(Pixel pixel) {
    vec4 color = texture(diffuse_wrap, pixel.uv);
    if (color.w - Frame.cutoff < 0.0) {
        is_discarded = true;
    }
    float lit = 0.0;
    int tap = 0;
    while (true) {
        lit += Frame.weights[tap] * textureLod(shadow_less_equal, vec3(pixel.shadow_position.xy + float(tap) * 0.001, pixel.shadow_position.z), 0.0);
        tap++;
        if (!(tap < 3)) { break; }
    }
    return vec4(lit > 0.5 ? color.xyz * Frame.tint : color.xyz * 0.2, color.w);
}

void main() {
    fragment_main = fragment_main_1(Pixel(gl_FragCoord, _0_varying, _1_varying));
    if (is_discarded) {
        discard;
    }
}
