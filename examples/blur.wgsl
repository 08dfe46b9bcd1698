// A horizontal box blur. Each workgroup first copies its part of a row to shared memory.

override radius: u32 = 4;
const WIDTH = 64u;

@group(0) @binding(0) var source: texture_2d<f32>;
@group(0) @binding(1) var blurred: texture_storage_2d<rgba8unorm, write>;

var<workgroup> row: array<vec4f, WIDTH + 2 * radius>;

@compute @workgroup_size(WIDTH)
fn main(@builtin(workgroup_id) group: vec3u, @builtin(local_invocation_index) lane: u32) {
    let last = i32(textureDimensions(source).x) - 1;
    let first = i32(group.x * WIDTH) - i32(radius);
    for (var i = lane; i < WIDTH + 2 * radius; i += WIDTH) {
        row[i] = textureLoad(source, vec2(clamp(first + i32(i), 0, last), i32(group.y)), 0);
    }
    workgroupBarrier();

    var sum = vec4f();
    for (var i = 0u; i <= 2 * radius; i++) {
        sum += row[lane + i];
    }
    textureStore(blurred, vec2(group.x * WIDTH + lane, group.y), sum / f32(2 * radius + 1));
}
