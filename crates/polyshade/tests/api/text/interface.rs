//! Inputs, outputs and conventions.

use expect_test::expect;
use polyshade::Target;

use super::{hlsl, ir, translate, wgsl, with};

#[test]
fn matrices_are_flattened_and_integers_are_flat() {
    let source = "float2 main(float2x2 m : M, uint i : I) : SV_Target { return m[i]; }";
    hlsl(
        source,
        Target::Wgsl,
        expect![[r#"
        struct main_output {
            @location(0) main: vec2f,
        }

        var<private> m: mat2x2f;

        fn main_1(m: mat2x2f, i: u32) -> vec2f {
            return m[i];
        }

        @fragment
        fn main(
            @location(0) m_0: vec2f,
            @location(1) m_1: vec2f,
            @location(2) @interpolate(flat) i: u32,
        ) -> main_output {
            var outputs: main_output;
            m[0] = m_0;
            m[1] = m_1;
            outputs.main = main_1(m, i);
            return outputs;
        }
    "#]],
    );
}

#[test]
fn direct3d_stages_agree_on_registers_and_bases() {
    let source = "struct Out { @location(1) uv: vec2f, @builtin(position) at: vec4f }
        @vertex fn main(@builtin(vertex_index) i: u32) -> Out { return Out(vec2f(), vec4f(f32(i))); }";
    wgsl(
        source,
        Target::Hlsl,
        expect![[r#"
        struct main_input {
            uint i : SV_VertexID;
        };

        struct main_output {
            float4 at : SV_Position;
            float4 _1_unused : TEXCOORD0;
            float4 uv : TEXCOORD1;
        };

        static uint i;
        cbuffer first_index_buffer : register(b0, space0) { uint2 first_index; };

        main_output main(main_input inputs) {
            main_output outputs = (main_output)0;
            i = inputs.i + first_index.x;
            uint i_1 = i;
            outputs.uv.xy = float2(0.0f, 0.0f);
            outputs.at = (float4)float(i_1);
            return outputs;
        }
    "#]],
    );
}

#[test]
fn a_point_size_of_one_is_dropped() {
    let source = "global @size: ptr<output, f32> built_in(PointSize); fn @main {; store @size, 1.0f; return; }; entry main vertex @main";
    ir(
        source,
        Target::Wgsl,
        expect![[r#"
        struct main_output {
            @builtin(position) _0_position: vec4f,
        }

        var<private> size: f32;

        @vertex
        fn main() -> main_output {
            var outputs: main_output;
            size = 1.0f;
            return outputs;
        }
    "#]],
    );
}

#[test]
fn another_point_size_is_an_error() {
    let source = "global @size: ptr<output, f32> built_in(PointSize); fn @main {; store @size, 2.0f; return; }; entry main vertex @main";
    ir(
        source,
        Target::Wgsl,
        expect![[r#"
        test.ir:3:1: error: the target draws every point one pixel wide
        test.ir:3:1: help: accept that with `--allow-loss point-size`
    "#]],
    );
}

#[test]
fn specialization_constants_stay_settable() {
    let source = "override gain: f32 id(7) preserved = 2.0f; deferred {; $0: f32 = override 0; $1: f32 = mul $0, $0; }; global @color: ptr<output, f32> location(0); fn @main {; store @color, $1; return; }; entry main fragment @main";
    ir(
        source,
        Target::Wgsl,
        expect![[r#"
        struct main_output {
            @location(0) color: f32,
        }

        @id(7) override gain: f32 = 2.0f;

        @fragment
        fn main() -> main_output {
            var outputs: main_output;
            let _0 = gain;
            outputs.color = _0 * _0;
            return outputs;
        }
    "#]],
    );
    ir(
        source,
        Target::Msl,
        expect![[r#"
        struct main_1_output {
            float color [[color(0)]];
        };

        constant float gain_given [[function_constant(7)]];
        constant float gain = !is_function_constant_defined(gain_given) ? 2.0f : gain_given;

        fragment main_1_output main_1() {
            main_1_output outputs = {};
            float _0 = gain;
            outputs.color = _0 * _0;
            return outputs;
        }
    "#]],
    );
    ir(
        source,
        Target::Hlsl,
        expect![[r#"
        struct main_output {
            float color : SV_Target0;
        };

        main_output main() {
            main_output outputs = (main_output)0;
            outputs.color = 4.0f;
            return outputs;
        }
    "#]],
    );
}

#[test]
fn opengl_gets_its_depth_range_and_y_can_be_flipped() {
    let source = "@vertex fn main(@location(0) at: vec4f) -> @builtin(position) vec4f { return at; }";
    let options = with(|options| options.text.flip_y = true);
    expect![[r#"
        #version 460

        layout(location = 0) in vec4 at;

        void main() {
            gl_Position = at;
            gl_Position.y = -gl_Position.y;
            gl_Position.z = gl_Position.z * 2.0 - gl_Position.w;
        }
    "#]]
    .assert_eq(&translate("test.wgsl", source, Target::Glsl, &options));
}

#[test]
fn a_file_name_stays_inside_its_line_directive() {
    let options = with(|options| options.debug_info = true);
    let source = "fn f() -> f32 {\n    return 1;\n}";
    expect![[r#"
        float f() {
        #line 2 "a__#error/.wgsl"
            return 1.0f;
        }
    "#]]
    .assert_eq(&translate("a\"\n#error\\.wgsl", source, Target::Hlsl, &options));
}

#[test]
fn components_of_one_location_are_joined() {
    let source = "#version 450
        layout(location = 0, component = 0) in vec2 uv;
        layout(location = 0, component = 2) in float fog;
        layout(location = 0) out vec3 color;
        void main() { color = vec3(uv, fog); }";
    expect![[r#"
        struct main_output {
            @location(0) color: vec3f,
        }

        var<private> uv: vec2f;
        var<private> fog: f32;

        @fragment
        fn main(@location(0) fog_1: vec4f) -> main_output {
            var outputs: main_output;
            uv.x = fog_1.x;
            uv.y = fog_1.y;
            fog = fog_1.z;
            outputs.color = vec3f(uv, fog);
            return outputs;
        }
    "#]]
    .assert_eq(&translate("test.frag", source, Target::Wgsl, &Default::default()));
}

#[test]
fn the_coordinate_in_a_point_is_its_middle_only_if_that_loss_is_accepted() {
    let source = "#version 450
        layout(location = 0) out vec2 color;
        void main() { color = gl_PointCoord; }";
    expect![[r#"
        test.frag:3:31: error: the target draws every point one pixel wide
        test.frag:3:31: help: accept that with `--allow-loss point-size`
    "#]]
    .assert_eq(&translate("test.frag", source, Target::Wgsl, &Default::default()));
    let options = with(|options| options.text.losses.push(polyshade::Loss::PointSize));
    expect![[r#"
        struct main_output {
            @location(0) color: vec2f,
        }

        var<private> gl_PointCoord: vec2f = vec2f(0.5f);

        @fragment
        fn main() -> main_output {
            var outputs: main_output;
            outputs.color = gl_PointCoord;
            return outputs;
        }
    "#]]
    .assert_eq(&translate("test.frag", source, Target::Wgsl, &options));
}

#[test]
fn a_missing_stage_is_named_before_what_it_uses() {
    let text = "#version 450\nlayout(points) in; layout(points, max_vertices = 1) out;\nvoid f() { EmitVertex(); }\nvoid main() { f(); }";
    let errors = super::translate("a.geom", text, Target::Msl, &polyshade::Options::default());
    assert_eq!(errors, "a.geom:4:6: error: MSL has no geometry stage\n");
}

#[test]
fn a_clip_distance_that_a_pixel_shader_takes_is_an_error_only_if_it_is_read() {
    let source = |result: &str| {
        format!(
            "struct V {{ float2 uv : UV; float2 clip : SV_ClipDistance; }};\n\
             float2 main(V v) : SV_Target {{ return v.{result}; }}"
        )
    };
    for target in [Target::Wgsl, Target::Msl] {
        let [unread, read] =
            ["uv", "clip"].map(|it| translate("a.frag.hlsl", &source(it), target, &Default::default()));
        assert!(!unread.contains("error") && !unread.contains("clip"), "{unread}");
        assert!(read.contains("no built-in value like `ClipDistance`"), "{read}");
    }
}
