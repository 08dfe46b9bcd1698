struct Camera { transform: mat4x4f, spin: array<vec4f, 3>, weights: array<vec4f, 2> }

@group(0) @binding(0) var<uniform> camera: Camera;
@group(0) @binding(1) var filtering: sampler;
@group(0) @binding(2) var comparing: sampler_comparison;
@group(0) @binding(3) var line_map: texture_1d<f32>;
@group(0) @binding(4) var plane: texture_2d<f32>;
@group(0) @binding(5) var planes: texture_2d_array<f32>;
@group(0) @binding(6) var volume: texture_3d<f32>;
@group(0) @binding(7) var cube: texture_cube<f32>;
@group(0) @binding(8) var cubes: texture_cube_array<f32>;
@group(0) @binding(9) var depth: texture_depth_2d;
@group(0) @binding(10) var depths: texture_depth_2d_array;
@group(0) @binding(11) var depth_cube: texture_depth_cube;

struct Varyings {
  @builtin(position) position: vec4f,
  @location(0) uv: vec2f,
  @location(1) @interpolate(linear) screen_tint: vec3f,
  @location(2) @interpolate(flat) corner: i32,
}

@vertex
fn vertex_main(@location(0) position: vec4f, @location(1) tint: vec4f, @builtin(vertex_index) index: u32) -> Varyings {
  let uv = mat3x2(camera.spin[0].xy, camera.spin[1].xy, camera.spin[2].xy) * vec3(position.xy, 1);
  return Varyings(camera.transform * position, uv, tint.rgb * camera.weights[1].x, i32(index));
}

@fragment
fn fragment_main(input: Varyings, @builtin(front_facing) is_front: bool) -> @location(0) vec4f {
  let uv = input.uv;
  let pixel = vec2i(input.position.xy);
  let direction = vec3(sin(9 * uv), cos(7 * uv.x));
  let tiles = array(
    textureSample(line_map, filtering, uv.x),
    textureSample(plane, filtering, uv * 6),
    textureSampleBias(plane, filtering, uv, 2.5, vec2(-1, 2)),
    textureSampleLevel(plane, filtering, uv, 1.5),
    textureSampleGrad(plane, filtering, uv, vec2(0.3, 0), vec2(0, 0.1)),
    textureLoad(plane, pixel & vec2(3), 1),
    textureGather(2, plane, filtering, uv),
    textureSample(planes, filtering, uv, pixel.x & 1),
    textureSample(volume, filtering, vec3(uv, input.screen_tint.r)),
    textureSample(cube, filtering, direction),
    textureSampleLevel(cubes, filtering, direction, 1, 0),
    vec4(
      textureSampleCompare(depth, comparing, uv, 0.5),
      textureSampleCompare(depths, comparing, uv, 1, 0.4),
      textureSampleCompare(depth_cube, comparing, direction, 0.6),
      textureSampleCompareLevel(depth, comparing, uv.yx, 0.3),
    ),
    textureGatherCompare(depth, comparing, uv, 0.5),
    0.5 + 9 * vec4(dpdx(uv.x), dpdy(uv.y), dpdyFine(uv.x), fwidth(uv.y)),
    vec4f(vec4(textureDimensions(plane, 1), textureNumLayers(planes), textureNumLevels(plane))) / 16,
    vec4(input.screen_tint.gb, f32(input.corner) / 4, select(1 - input.position.z, input.position.z, is_front)),
  );
  if (pixel.x + 2 * pixel.y) % 7 == 0 {
    discard;
  }
  return tiles[pixel.y / 8 % 4 * 4 + pixel.x / 8 % 4];
}
