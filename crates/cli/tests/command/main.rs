//! The command, as a build script uses it.

mod folder;
mod project;

use std::fs;

use expect_test::expect;
use folder::Folder;

const GOOD: &str = "@fragment fn main() {}";
const BAD: &str = "const a = b;";

#[test]
fn the_output_extension_picks_the_target() {
    let folder = Folder::with(&[("a.wgsl", GOOD)]);
    assert_eq!(folder.run("compile a.wgsl -o a.spv").0, 0);
    assert_eq!(folder.run("compile a.wgsl -o a.spvasm").0, 0);
    assert_eq!(folder.read("a.spv")[..4], [3, 2, 0x23, 7]);
    assert!(folder.read("a.spvasm").starts_with(b";"));
}

#[test]
fn a_dash_is_standard_input() {
    let (status, stdout, _) = Folder::with(&[]).pipe("compile - --from wgsl --to spvasm", GOOD);
    assert!(status == 0 && stdout.contains("OpEntryPoint Fragment"));
}

#[test]
fn a_failed_run_leaves_the_earlier_output() {
    let folder = Folder::with(&[("a.wgsl", BAD), ("a.spv", "earlier")]);
    assert_eq!(folder.run("compile a.wgsl -o a.spv").0, 1);
    assert_eq!(folder.read("a.spv"), b"earlier");
    assert_eq!(folder.list("."), ["a.spv", "a.wgsl"]);
}

#[test]
fn a_batch_goes_on_after_a_failure_and_reports_in_order() {
    let folder = Folder::with(&[("a.wgsl", BAD), ("sub/b.wgsl", GOOD), ("c.wgsl", BAD)]);
    let (status, _, stderr) =
        folder.run("compile c.wgsl sub/b.wgsl a.wgsl --out-dir out --to spv --to ir --diagnostics short");
    assert_eq!(status, 1);
    expect![[r#"
        c.wgsl:1:11: error: unknown value `b`
        a.wgsl:1:11: error: unknown value `b`
    "#]]
    .assert_eq(&stderr);
    assert_eq!(folder.list("out"), ["b.wgsl.ir", "b.wgsl.spv"]);
}

#[test]
fn outputs_may_not_collide_or_replace_an_input() {
    let folder = Folder::with(&[("a.wgsl", GOOD), ("sub/a.wgsl", GOOD)]);
    for arguments in
        ["compile a.wgsl sub/a.wgsl --out-dir out", "compile a.wgsl -o ./a.wgsl", "compile a.wgsl sub/a.wgsl"]
    {
        assert_eq!(folder.run(arguments).0, 2, "{arguments}");
    }
    assert_eq!(folder.list("."), ["a.wgsl", "sub"]);
}

#[test]
fn flags_count_in_every_spelling_and_help_and_errors_know_them_all() {
    let folder = Folder::with(&[("a.comp", "#version 450\nlayout(local_size_x = SIZE) in;\nvoid main() {}")]);
    for flags in ["-DSIZE=7", "-OD SIZE=7", "--define=SIZE=7", "--define SIZE=7"] {
        assert!(folder.run(&format!("compile a.comp --to wgsl {flags}")).1.contains("@workgroup_size(7"), "{flags}");
    }
    assert!(folder.run("compile --help").1.contains("--shader-model"));
    assert!(folder.run("compile a.comp --optimise").2.contains("--optimize"));
}

#[test]
fn a_missing_file_is_named() {
    let (status, _, stderr) = Folder::with(&[]).run("check gone.wgsl");
    assert!(status == 1 && stderr.starts_with("error: cannot read `gone.wgsl`"), "{stderr}");
}

#[test]
fn run_prints_and_saves_buffers_and_fails_on_a_finding() {
    let shader = "RWStructuredBuffer<int> data; [numthreads(1, 1, 1)] void main(uint3 id : SV_DispatchThreadID) { data[id.x] *= -2; }";
    let folder = Folder::with(&[("a.hlsl", shader)]);
    let (status, stdout, _) = folder.run("run a.hlsl --buffer 0:0=i32:3,5,zero:4 --dispatch 2 --save 0:0=data.bin");
    assert_eq!((status, &*stdout), (0, "0:0 data = [-6, -10, 0]\n"));
    let (status, stdout, stderr) = folder.run("run a.hlsl --buffer 0:0=@data.bin --dispatch 4 --diagnostics short");
    assert_eq!((status, &*stdout), (1, "0:0 data = [12, 20, 0]\n"));
    assert!(stderr.starts_with("a.hlsl:1:") && stderr.contains("the index 3 is out of bounds"), "{stderr}");
    assert_eq!(folder.run("run a.hlsl --buffer 0:0=u32:-1").0, 2);
}

#[test]
fn an_error_in_a_binary_is_shown_in_its_disassembly() {
    let folder = Folder::with(&[("a.wgsl", GOOD)]);
    folder.run("compile a.wgsl -o a.spv");
    let path = folder.0.path().join("a.spv");
    let bytes = fs::read(&path).unwrap();
    fs::write(&path, &bytes[..bytes.len() - 4]).unwrap();
    let (status, _, stderr) = folder.run("check a.spv");
    assert!(
        status == 1 && stderr.contains("has no `OpFunctionEnd`") && stderr.contains("| %1 = OpFunction "),
        "{stderr}"
    );
}

const TINTED: &str = "#include \"tint.h\"\nfloat4 main() : SV_Target { return TINT * SCALE; }";

#[test]
fn a_depfile_names_each_included_file_once() {
    let files = [
        ("a.frag.hlsl", TINTED),
        ("inc/tint.h", "#include \"my $#.h\"\n#include \"../inc/my $#.h\""),
        ("inc/my $#.h", "#define TINT 1"),
    ];
    let folder = Folder::with(&files);
    assert_eq!(folder.run("compile a.frag.hlsl -I inc -D SCALE -o a.spv --depfile a.d").0, 0);
    assert_eq!(folder.read("a.d"), b"a.spv: a.frag.hlsl inc/tint.h inc/my\\ $$\\#.h\n");
    assert_eq!(
        folder.run("compile -E a.frag.hlsl -I inc -D SCALE=2").1,
        "float4 main() : SV_Target { return 1 * 2; }\n"
    );
}

#[test]
fn glslc_names_its_outputs_as_glslc_does() {
    let folder = Folder::with(&[("src/a.hlsl", TINTED), ("src/b.frag", TINTED), ("src/tint.h", "#define TINT 1")]);
    assert_eq!(folder.run("glslc -DSCALE=2 -c -MD -x hlsl src/b.frag -fshader-stage=frag src/a.hlsl").0, 0);
    assert_eq!(folder.run("glslc -DSCALE=2 -S -x hlsl src/b.frag").0, 0);
    assert_eq!(folder.list(""), ["a.spv", "a.spv.d", "b.frag.spv", "b.frag.spv.d", "b.frag.spvasm", "src"]);
    assert_eq!(folder.read("a.spv.d"), b"a.spv: src/a.hlsl src/tint.h\n");
    assert_eq!(folder.run("glslc -M -MT goal src/a.hlsl").1, "goal: src/a.hlsl src/tint.h\n");
    let words = folder.run("glslc -DSCALE=2 -mfmt=c --target-spv=spv1.4 -o - -x hlsl src/b.frag").1;
    assert!(words.starts_with("{0x07230203,0x00010400,") && words.ends_with("}\n"));
}

#[test]
fn glslc_words_its_messages_as_glslc_does() {
    let folder = Folder::with(&[("a.hlsl", "float main() : SV_Target {\n  return float2(1, 2) * SCALE;\n}")]);
    let run = |flags: &str| {
        let (status, _, stderr) = folder.run(&format!("glslc {flags} a.hlsl"));
        format!("{status} {stderr}")
    };
    let flags =
        ["-fshader-stage=frag", "-fshader-stage=frag -DSCALE=1", "-fshader-stage=frag -DSCALE=1 -Werror", "-c", "-foo"];
    expect![[r#"
        1 a.hlsl:2: error: `SCALE` is not declared
        1 error generated.
        0 a.hlsl:2: warning: `float2` is truncated to `float`
        1 warning generated.
        1 a.hlsl:2: error: `float2` is truncated to `float`
        1 error generated.
        1 glslc: error: 'a.hlsl': .hlsl file encountered but no -fshader-stage specified ahead
        1 glslc: error: unknown argument: '-foo'
    "#]]
    .assert_eq(&flags.map(run).concat());
}
