// A lit and shadowed mesh. It stays within what WebGL 2 and shader model 5.1 have.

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
    @align(16) lights: array<Light, 4>,
}

@group(0) @binding(0) var<uniform> scene: Scene;
@group(1) @binding(0) var albedo: texture_2d<f32>;
@group(1) @binding(1) var smooth_sampler: sampler;
@group(1) @binding(2) var shadows: texture_depth_2d_array;
@group(1) @binding(3) var shadow_sampler: sampler_comparison;

struct Surface {
    @builtin(position) @invariant position: vec4f,
    @location(0) world: vec3f,
    @location(1) normal: vec3f,
    @location(3) @interpolate(perspective, centroid) uv: vec2f,
    @location(4) @interpolate(flat) flags: u32,
}

@vertex
fn vertex_main(
    @location(0) position: vec3f,
    @location(1) normal: vec3f,
    @location(2) uv: vec2f,
    @builtin(instance_index) instance: u32,
) -> Surface {
    let world = position + vec3f(f32(instance % 8), 0, f32(instance / 8));
    return Surface(scene.view_projection * vec4f(world, 1), world, scene.normal_matrix * normal, scene.uv_turn * uv, instance);
}

fn visibility(layer: u32, world: vec3f) -> f32 {
    let at = scene.lights[layer].to_shadow * vec4f(world, 1);
    if at.w <= 0 || abs(at.x) > at.w {
        return 1;
    }
    return textureSampleCompareLevel(shadows, shadow_sampler, at.xy / at.w, layer, at.z / at.w);
}

@fragment
fn fragment_main(surface: Surface, @builtin(front_facing) is_front: bool) -> @location(0) vec4f {
    var base = textureSample(albedo, smooth_sampler, surface.uv);
    if base.a < 0.5 {
        discard;
    }
    let normal = normalize(select(-surface.normal, surface.normal, is_front));
    var total = vec3f(0.05);
    for (var i = 0u; i < min(scene.light_count, 4); i++) {
        let light = scene.lights[i];
        switch extractBits(surface.flags, i * 2, 2) {
            case 0: { continue; }
            case 1, 2: { total += light.color * max(dot(normal, light.direction), 0) * visibility(i, surface.world); }
            default: { total += light.color * light.intensity; }
        }
    }
    base[countOneBits(surface.flags)] *= 0.5;
    return vec4f(base.rgb * total, base.a);
}
