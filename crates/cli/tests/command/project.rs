//! Manifests, watching, and the manual.

use std::io::{BufRead, BufReader};
use std::process::Stdio;
use std::sync::mpsc;
use std::thread;
use std::time::Duration;

use expect_test::expect;

use crate::folder::Folder;

const MANIFEST: &str = r#"version = 1
out-dir = "out"
to = ["spv", "wgsl"]
options = { include = "common" }

[[shader]]
source = "light.frag"
permutations = { FOG = [false, true], TINT = [0.5, "1.0 / 4"] }

[[shader]]
source = "flat.hlsl"
name = "plain"
to = "msl"
options = { stage = "fragment", define = ["A=1", "B"] }
"#;

fn project(manifest: &str) -> Folder {
    Folder::with(&[
        ("polyshade.toml", manifest),
        ("common/color.glsl", "layout(location = 0) out float color;"),
        (
            "light.frag",
            "#version 450\n#include <color.glsl>\nvoid main() {\n#ifdef FOG\ncolor = -(TINT);\n#else\ncolor = TINT;\n#endif\n}",
        ),
        ("flat.hlsl", "float main() : SV_Target { return A + B; }"),
    ])
}

#[test]
fn a_manifest_builds_each_permutation_for_each_target() {
    let folder = project(MANIFEST);
    assert_eq!(folder.run("build --depfile all.d"), (0, String::new(), String::new()));
    let rules = String::from_utf8(folder.read("all.d")).unwrap().replace('\\', "/");
    expect![[r#"
        out/light.frag.TINT-0.5.spv out/light.frag.TINT-0.5.wgsl: light.frag polyshade.toml common/color.glsl
        out/light.frag.TINT-1.0___4.spv out/light.frag.TINT-1.0___4.wgsl: light.frag polyshade.toml common/color.glsl
        out/light.frag.FOG.TINT-0.5.spv out/light.frag.FOG.TINT-0.5.wgsl: light.frag polyshade.toml common/color.glsl
        out/light.frag.FOG.TINT-1.0___4.spv out/light.frag.FOG.TINT-1.0___4.wgsl: light.frag polyshade.toml common/color.glsl
        out/plain.msl: flat.hlsl polyshade.toml
    "#]].assert_eq(&rules);
    assert_eq!(folder.list("out").len(), 9);
    assert!(String::from_utf8(folder.read("out/light.frag.FOG.TINT-1.0___4.wgsl")).unwrap().contains("-0.25"));
}

#[test]
fn a_listed_output_can_be_built_alone_with_the_same_bytes() {
    let (whole, part) = (project(MANIFEST), project(MANIFEST));
    whole.run("build");
    let listed = part.run("build --list").1;
    let output = listed.lines().nth(2).unwrap().split('\t').next().unwrap();
    assert_eq!(part.run(&format!("build --only {output}")).0, 0);
    assert_eq!((part.list("out").len(), part.read(output)), (2, whole.read(output)));
    assert_eq!(part.run("build --only out/nothing").0, 1);
}

#[test]
fn a_fault_in_a_manifest_is_located() {
    let error = |old: &str, new: &str| project(&MANIFEST.replace(old, new)).run("build --diagnostics short").2;
    let many = format!("FOG = [{0}], MORE = [{0}], MOST = [{0}]", "1,".repeat(100));
    let faults = [
        ("version = 1", "version = 2"),
        ("stage =", "stag ="),
        ("\"msl\"", "\"dxil\""),
        ("name =", "title ="),
        ("[false, true]", "[]"),
        ("[false, true]", "[true, true]"),
        ("FOG = [false, true]", &many),
    ];
    expect![[r#"
        error: polyshade.toml:1: this release reads manifests of version 1
        error: polyshade.toml:14: there is no option `stag`; did you mean `stage`?
        error: polyshade.toml:13: `dxil` is not a target
        error: polyshade.toml:12: unknown field `title`, expected one of `source`, `name`, `to`, `options`, `permutations`
        error: polyshade.toml:8: expected a string, a number, `true` or `false`, or a list of some
        error: `light.frag` and `light.frag` would both be written to `out/light.frag.FOG.TINT-0.5.spv`
        error: polyshade.toml:7: a manifest is limited to 262144 permutations
    "#]].assert_eq(&faults.map(|(old, new)| error(old, new)).concat().replace('\\', "/"));
}

#[test]
fn a_manifest_as_windows_saves_it_is_read() {
    assert_eq!(project(&format!("\u{feff}{}", MANIFEST.replace('\n', "\r\n"))).run("build").0, 0);
}

#[test]
fn watching_redoes_what_a_change_affects() {
    let folder = project(MANIFEST);
    let mut child = folder.command("build --watch --diagnostics short").stderr(Stdio::piped()).spawn().unwrap();
    let (lines, (sender, receiver)) = (BufReader::new(child.stderr.take().unwrap()).lines(), mpsc::channel());
    thread::spawn(move || {
        lines.map_while(Result::ok).filter(|line| line.contains("watching")).try_for_each(|line| sender.send(line))
    });
    let round = || receiver.recv_timeout(Duration::from_secs(20)).unwrap_or_default();
    let mut rounds = vec![round()];
    for (name, text) in [
        ("common/color.glsl", "layout(location = 1) out float color;"),
        ("flat.hlsl", "#include \"missing.h\""),
        ("missing.h", "float main() : SV_Target { return 3; }"),
    ] {
        folder.write(name, text);
        rounds.push(round());
    }
    child.kill().unwrap();
    child.wait().unwrap();
    expect![[r#"
        5 done, 0 failed; watching for changes
        4 done, 0 failed; watching for changes
        0 done, 1 failed; watching for changes
        1 done, 0 failed; watching for changes"#]]
    .assert_eq(&rounds.join("\n"));
    assert!(String::from_utf8(folder.read("out/plain.msl")).unwrap().contains("3.0"));
}

#[test]
fn completions_and_man_pages_know_the_flags() {
    let folder = Folder::with(&[]);
    assert!(folder.run("completions bash").1.contains("--shader-model"));
    assert_eq!(folder.run("man pages").0, 0);
    assert!(String::from_utf8(folder.read("pages/polyshade-compile.1")).unwrap().contains("shader\\-model"));
}
