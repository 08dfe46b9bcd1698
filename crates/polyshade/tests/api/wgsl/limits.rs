//! The limits hold on a thread with a 1 MiB stack: input just within one compiles, and input past it is refused.

use polyshade::{Options, Target};
use polyshade_base::limits;

use super::{lines, source};

/// The errors of compiling `declarations` and a compute shader with `body`, to each kind of output.
fn errors(declarations: &str, body: &str) -> String {
    let text = format!(
        "@group(0) @binding(0) var<storage, read_write> buf: array<u32>; {declarations}
         @compute @workgroup_size(1) fn main() {{ var x = buf[0]; {body} buf[0] = x; }}"
    );
    let compile = move || {
        let targets = [Target::Spirv, Target::Ir, Target::Ast];
        let failure =
            targets.into_iter().find_map(|target| polyshade::compile(source(&text), target, &Options::default()).err());
        failure.map(|report| lines(&report)).unwrap_or_default()
    };
    std::thread::Builder::new().stack_size(1 << 20).spawn(compile).unwrap().join().unwrap()
}

fn nest(depth: usize, opening: &str, core: &str, closing: &str) -> String {
    [opening.repeat(depth), core.into(), closing.repeat(depth)].concat()
}

#[test]
fn expressions_nest_up_to_the_limit() {
    for (opening, closing) in [("(", ")"), ("min(x, ", ")"), ("buf[", "]"), ("~", ""), ("u32(", ")")] {
        let nested = |depth| {
            let statement = format!("x = {};", nest(depth, opening, "x", closing));
            errors("", &nest(limits::STATEMENT_DEPTH - 1, "if x > 0 {", &statement, "}"))
        };
        assert_eq!(nested(limits::EXPRESSION_DEPTH - 1), "", "for {opening}");
        assert!(nested(100_000).contains("expressions are limited"), "for {opening}");
    }
}

#[test]
fn statements_nest_up_to_the_limit() {
    for (opening, closing) in [("{", "}"), ("for (; x > 1; x--) {", "}"), ("switch x { default {", "}}")] {
        assert_eq!(errors("", &nest(limits::STATEMENT_DEPTH - 1, opening, "x++;", closing)), "", "for {opening}");
        assert!(
            errors("", &nest(100_000, opening, "x++;", closing)).contains("statements are limited"),
            "for {opening}"
        );
    }
}

#[test]
fn types_nest_up_to_the_limit() {
    let nested = |depth: usize| {
        let structs: String = (0..depth - 1).map(|level| format!("struct S{} {{ a: S{level} }}", level + 1)).collect();
        let declarations =
            format!("struct S0 {{ a: u32 }} {structs} @group(0) @binding(1) var<uniform> deep: S{};", depth - 1);
        errors(&declarations, &format!("var copy = deep; x = copy{};", ".a".repeat(depth)))
    };
    assert_eq!(nested(limits::TYPE_DEPTH - 1), "");
    assert!(nested(10_000).contains("types are limited"));
}

#[test]
fn flat_chains_do_not_nest() {
    let calls: String = (0..5000).map(|level| format!("fn f{level}() {{ f{}(); }}", level + 1)).collect();
    assert_eq!(errors(&format!("{calls} fn f5000() {{ workgroupBarrier(); }}"), "for (; false;) { f0(); }"), "");
    assert_eq!(errors("", &format!("x = x{};", " + x".repeat(20_000))), "");
    assert_eq!(errors("", &format!("{} {{}}", "if x == 1 { x++; } else ".repeat(1000))), "");
    assert!(
        errors("", &format!("{} {{}}", "if x == 1 { x++; } else ".repeat(5000))).contains("control flow is limited")
    );
}

#[test]
fn values_that_double_are_refused() {
    let levels: String = (0..40).map(|level| format!("const c{} = array(c{level}, c{level});", level + 1)).collect();
    assert!(errors(&format!("const c0 = 1; {levels}"), "").contains("a value is limited"));
}

#[test]
fn padding_does_not_count_toward_the_size_of_a_value() {
    assert_eq!(errors("struct S { @size(2000000000) a: u32 }", "var s: S; x = s.a;"), "");
}
