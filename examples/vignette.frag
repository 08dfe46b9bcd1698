#version 450
// Darkens a picture toward its corners.

layout(binding = 0) uniform sampler2D picture;
layout(push_constant) uniform Look { float inner, outer; } look;

layout(location = 0) in vec2 uv;
layout(location = 0) out vec4 color;

void main() {
    float shade = 1.0 - smoothstep(look.inner, look.outer, distance(uv, vec2(0.5)));
    color = texture(picture, uv);
    color.rgb *= shade;
}
