diagnostic(off, derivative_uniformity);

struct Pixel {
    position: vec4f,
    uv: vec2f,
    shadow_position: vec3f,
}

struct fragment_main_output {
    @location(0) fragment_main: vec4f,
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

@group(0) @binding(2) var diffuse: texture_2d<f32>;
@group(0) @binding(3) var wrap: sampler;
@group(0) @binding(0) var<uniform> Frame: Frame_1;
@group(0) @binding(4) var less_equal: sampler_comparison;
@group(0) @binding(1) var shadow: texture_depth_2d;

fn fragment_main_1(pixel: Pixel) -> vec4f {
    let color = textureSample(diffuse, wrap, pixel.uv);
    if color.w - Frame.cutoff < 0.0f {
        discard;
    }
    var lit = 0.0f;
    var tap = 0i;
    loop {
        lit += Frame.weights[tap].value * textureSampleCompareLevel(shadow, less_equal, pixel.shadow_position.xy + f32(tap) * 0.001f, pixel.shadow_position.z);
        continuing {
            tap++;
            break if !(tap < 3i);
        }
    }
    return vec4f(select(color.xyz * 0.2f, color.xyz * Frame.tint, lit > 0.5f), color.w);
}

@fragment
fn fragment_main(
    @builtin(position) position: vec4f,
    @location(0) uv: vec2f,
    @location(1) shadow_position: vec3f,
) -> fragment_main_output {
    var outputs: fragment_main_output;
    outputs.fragment_main = fragment_main_1(Pixel(position, uv, shadow_position));
    return outputs;
}
