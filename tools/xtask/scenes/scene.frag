#version 450

layout(binding = 1) uniform sampler filtering;
layout(binding = 2) uniform samplerShadow comparing;
layout(binding = 3) uniform texture1D line_map;
layout(binding = 4) uniform texture2D plane;
layout(binding = 5) uniform texture2DArray planes;
layout(binding = 6) uniform texture3D volume;
layout(binding = 7) uniform textureCube cube;
layout(binding = 8) uniform textureCubeArray cubes;
layout(binding = 9) uniform texture2D depth;
layout(binding = 10) uniform texture2DArray depths;
layout(binding = 11) uniform textureCube depth_cube;

layout(location = 0) in vec2 uv;
layout(location = 1) noperspective in vec3 screen_tint;
layout(location = 2) flat in int corner;
layout(location = 0) out vec4 color;

#define PLANE sampler2D(plane, filtering)

void main() {
    ivec2 pixel = ivec2(gl_FragCoord.xy);
    vec3 direction = vec3(sin(9.0 * uv), cos(7.0 * uv.x));
    vec4 tiles[16];
    tiles[0] = texture(sampler1D(line_map, filtering), uv.x);
    tiles[1] = texture(PLANE, uv * 6.0);
    tiles[2] = textureOffset(PLANE, uv, ivec2(-1, 2), 2.5);
    tiles[3] = textureLod(PLANE, uv, 1.5);
    tiles[4] = textureGrad(PLANE, uv, vec2(0.3, 0.0), vec2(0.0, 0.1));
    tiles[5] = texelFetch(PLANE, pixel & 3, 1);
    tiles[6] = textureGather(PLANE, uv, 2);
    tiles[7] = texture(sampler2DArray(planes, filtering), vec3(uv, pixel.x & 1));
    tiles[8] = texture(sampler3D(volume, filtering), vec3(uv, screen_tint.r));
    tiles[9] = texture(samplerCube(cube, filtering), direction);
    tiles[10] = textureLod(samplerCubeArray(cubes, filtering), vec4(direction, 1.0), 0.0);
    tiles[11].r = texture(sampler2DShadow(depth, comparing), vec3(uv, 0.5));
    tiles[11].g = texture(sampler2DArrayShadow(depths, comparing), vec4(uv, 1.0, 0.4));
    tiles[11].b = texture(samplerCubeShadow(depth_cube, comparing), vec4(direction, 0.6));
    tiles[11].a = textureLod(sampler2DShadow(depth, comparing), vec3(uv.yx, 0.3), 0.0);
    tiles[12] = textureGather(sampler2DShadow(depth, comparing), uv, 0.5);
    tiles[13] = 0.5 + 9.0 * vec4(dFdx(uv.x), dFdy(uv.y), dFdyFine(uv.x), fwidth(uv.y));
    tiles[14] = vec4(textureSize(PLANE, 1), textureSize(sampler2DArray(planes, filtering), 0).z, textureQueryLevels(PLANE)) / 16.0;
    tiles[15] = vec4(screen_tint.gb, corner / 4.0, gl_FrontFacing ? gl_FragCoord.z : 1.0 - gl_FragCoord.z);
    if ((pixel.x + 2 * pixel.y) % 7 == 0) {
        discard;
    }
    color = tiles[pixel.y / 8 % 4 * 4 + pixel.x / 8 % 4];
}
