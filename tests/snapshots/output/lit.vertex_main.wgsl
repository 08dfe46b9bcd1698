struct vertex_main_output {
    @builtin(position) @invariant position: vec4f,
    @location(0) world: vec3f,
    @location(1) normal: vec3f,
    @location(3) @interpolate(perspective, centroid) uv: vec2f,
    @location(4) @interpolate(flat) flags: u32,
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

@vertex
fn vertex_main(
    @location(0) position: vec3f,
    @location(1) normal: vec3f,
    @location(2) uv: vec2f,
    @builtin(instance_index) instance: u32,
) -> vertex_main_output {
    var outputs: vertex_main_output;
    let world = position + vec3f(f32(instance % 8u), 0.0f, f32(instance / 8u));
    outputs.position = scene.view_projection * vec4f(world, 1.0f);
    outputs.world = world;
    outputs.normal = scene.normal_matrix * normal;
    outputs.uv = scene.uv_turn * uv;
    outputs.flags = instance;
    return outputs;
}
