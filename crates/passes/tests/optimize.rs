//! What the optimizer must leave alone, of the things that WGSL cannot say.

use polyshade_ir::text;
use polyshade_passes::{Program, optimize};

/// How many times `op` is left of two loads with a store between them, and a product of constants.
fn count(op: &str, attributes: &str, modes: &str) -> usize {
    let source = format!(
        "global @source: ptr<storage, f32, read> binding(0, 0) {attributes}
        global @result: ptr<storage, f32> binding(0, 1)
        fn @main {{
          %0: f32 = load @source
          store @result, %0
          %1: f32 = load @source
          %2: f32 = mul 0.1f, 0.3f
          %3: f32 = add %1, %2
          store @result, %3
          return
        }}
        entry \"main\" fragment @main {modes}"
    );
    let mut module = text::parse(&source, 0).unwrap();
    optimize(&mut Program::new(&mut module));
    text::print(&module).matches(&format!("= {op} ")).count()
}

#[test]
fn a_read_only_buffer_is_read_again_if_it_may_alias_or_change() {
    assert_eq!(["", "decoration Aliased()", "volatile"].map(|attributes| count("load", attributes, "")), [1, 2, 2]);
}

#[test]
fn constants_are_not_folded_under_another_rounding_mode() {
    assert_eq!(["", "mode RoundingModeRTZ(32)"].map(|modes| count("mul", "", modes)), [0, 1]);
}
