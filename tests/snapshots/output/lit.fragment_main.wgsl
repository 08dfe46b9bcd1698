diagnostic(off, derivative_uniformity);

struct fragment_main_output {
    @location(0) output: vec4f,
}

struct Surface {
    position: vec4f,
    world: vec3f,
    normal: vec3f,
    uv: vec2f,
    flags: u32,
}

struct Light {
    direction: vec3f,
    intensity: f32,
    color: vec3f,
    to_shadow: mat4x4f,
}

struct Scene {
    view_projection: mat4x4f,
    normal_matrix: mat3x3f,
    uv_turn: mat2x2f,
    light_count: u32,
    lights: array<Light, 4>,
}

@group(0) @binding(0) var<uniform> scene: Scene;
@group(1) @binding(0) var albedo: texture_2d<f32>;
@group(1) @binding(1) var smooth_sampler: sampler;
@group(1) @binding(2) var shadows: texture_depth_2d_array;
@group(1) @binding(3) var shadow_sampler: sampler_comparison;

fn visibility(layer: u32, world: vec3f) -> f32 {
    let at = scene.lights[layer].to_shadow * vec4f(world, 1.0f);
    if at.w <= 0.0f || abs(at.x) > at.w {
        return 1.0f;
    }
    return textureSampleCompareLevel(shadows, shadow_sampler, at.xy / at.w, layer, at.z / at.w);
}

@fragment
fn fragment_main(
    @builtin(position) position: vec4f,
    @location(0) world: vec3f,
    @location(1) normal: vec3f,
    @location(3) @interpolate(perspective, centroid) uv: vec2f,
    @location(4) @interpolate(flat) flags: u32,
    @builtin(front_facing) is_front: bool,
) -> fragment_main_output {
    var outputs: fragment_main_output;
    let surface = Surface(position, world, normal, uv, flags);
    var base = textureSample(albedo, smooth_sampler, surface.uv);
    if base.w < 0.5f {
        discard;
    }
    let normal_1 = normalize(select(-surface.normal, surface.normal, is_front));
    var total = vec3f(0.05f);
    for (var i = 0u; i < min(scene.light_count, 4u); i++) {
        let light = scene.lights[i];
        switch (extractBits(surface.flags, i * 2u, 2u)) {
            case 0u: {
                continue;
            }
            case 1u, 2u: {
                total += light.color * max(dot(normal_1, light.direction), 0.0f) * visibility(i, surface.world);
            }
            default: {
                total += light.color * light.intensity;
            }
        }
    }
    base[countOneBits(surface.flags)] *= 0.5f;
    outputs.output = vec4f(base.xyz * total, base.w);
    return outputs;
}
