struct Vertex {
    position: vec4f,
    uv: vec2f,
    joints: vec4u,
    blend: vec4f,
}

struct Pixel {
    position: vec4f,
    uv: vec2f,
    shadow_position: vec3f,
}

struct vertex_main_output {
    @builtin(position) position: vec4f,
    @location(0) uv: vec2f,
    @location(1) shadow_position: vec3f,
}

struct Skeleton_1 {
    bones: array<mat3x4f, 32>,
}

struct Element {
    @size(16) value: f32,
}

struct Frame_1 {
    view_projection: mat4x4f,
    tint: vec3f,
    cutoff: f32,
    weights: array<Element, 3>,
}

@group(0) @binding(1) var<uniform> Skeleton: Skeleton_1;
@group(0) @binding(0) var<uniform> Frame: Frame_1;

fn vertex_main_1(vertex: Vertex) -> Pixel {
    var world = vec3f(0.0f);
    for (var i = 0i; i < 4i; i++) {
        world += transpose(Skeleton.bones[vertex.joints[i]]) * vertex.position * vertex.blend[i];
    }
    var pixel: Pixel;
    let position = transpose(Frame.view_projection) * vec4f(world, 1.0f);
    pixel.position = position;
    pixel.uv = vertex.uv;
    pixel.shadow_position = world * 0.01f + 0.5f;
    return pixel;
}

@vertex
fn vertex_main(
    @location(0) position: vec4f,
    @location(1) uv: vec2f,
    @location(2) joints: vec4u,
    @location(3) blend: vec4f,
) -> vertex_main_output {
    var outputs: vertex_main_output;
    let _0 = vertex_main_1(Vertex(position, uv, joints, blend));
    outputs.position = _0.position;
    outputs.uv = _0.uv;
    outputs.shadow_position = _0.shadow_position;
    return outputs;
}
