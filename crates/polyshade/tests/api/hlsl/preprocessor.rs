//! The preprocessor, which GLSL shares.

use std::collections::BTreeMap;
use std::sync::Arc;

use expect_test::{Expect, expect};
use polyshade::{Format, Options};

use super::source;

#[track_caller]
fn expands_with(files: &[(&str, &str)], text: &str, expected: Expect) {
    let mut options = Options::default();
    let files: BTreeMap<_, _> = files.iter().map(|&(path, text)| (path.to_owned(), text.to_owned())).collect();
    options.includes = Some(Arc::new(files));
    options.defines.push(("TWICE(x)".to_owned(), "x x".to_owned()));
    match polyshade::preprocess(source(text), &options) {
        Ok(output) => expected.assert_eq(output.text().unwrap()),
        Err(report) => expected.assert_eq(&report.render(Format::Short)),
    }
}

#[track_caller]
fn expands(text: &str, expected: Expect) {
    expands_with(&[], text, expected);
}

#[test]
fn a_macro_is_not_expanded_inside_itself() {
    expands(
        "#define a a b\n#define b a\n#define f(x) x f\nTWICE(a) f(f)(1)",
        expect![[r#"
        a a a a f f(1)
    "#]],
    );
}

#[test]
fn arguments_are_expanded_unless_pasted_or_quoted() {
    expands(
        "#define N 4\n#define J(a, b) a##b #a b\n#define K(a, b) J(a, b)\nJ(N, N) K(float, N) J(, x)",
        expect![[r#"
        NN "N" 4 float4 "float" 4 x "" x
    "#]],
    );
}

#[test]
fn a_variadic_macro_drops_the_comma_before_no_arguments() {
    expands(
        "#define F(a, ...) f(a, ## __VA_ARGS__)\nF(1) F(1, 2, (3, 4))",
        expect![[r#"
        f(1) f(1, 2, (3, 4))
    "#]],
    );
}

#[test]
fn a_directive_ends_with_its_own_line() {
    expands(
        "#ifdef A\nno\n#else\nfirst\n#endif\nsecond\n#undef A\nthird \\\n// \\\nno\n__LINE__",
        expect![[r#"
        first
        second
        third
        11
    "#]],
    );
}

#[test]
fn any_kind_of_line_break_ends_a_comment_or_follows_a_backslash() {
    for line_break in ["\n", "\r\n", "\r"] {
        let text = "// a \\\nb\n#define A 1 \\\n+ 2 // c\nA".replace('\n', line_break);
        assert_eq!(polyshade::preprocess(source(&text), &Options::default()).unwrap().text(), Some("1 + 2\n"));
    }
}

#[test]
fn conditions_follow_c() {
    expands(
        "#if -1 < 0u || 0 && 1 / 0\nno\n#elif defined TWICE && UNKNOWN == 0 && __HLSL_VERSION >= 2021\nyes\n#endif",
        expect![[r#"
        yes
    "#]],
    );
}

#[test]
fn a_file_is_included_once_if_it_says_so() {
    let files = [
        ("lib/once.h", "#pragma once\nonce\n#include \"../guard.h\""),
        ("guard.h", "#ifndef G\n#define G\nguarded\n#endif"),
    ];
    let text = "#include \"lib\\once.h\"\n#include <lib/once.h>\n#include \"guard.h\"\n#if !__has_include(\"no.h\")\nend\n#endif";
    expands_with(
        &files,
        text,
        expect![[r#"
        once
        guarded
        end
    "#]],
    );
}

#[test]
fn pragmas_are_kept() {
    expands(
        "a _Pragma(\"pack_matrix(row_major)\") b",
        expect![[r#"
        a
        #pragma pack_matrix ( row_major )
        b
    "#]],
    );
}

#[test]
fn an_error_names_the_line_that_a_directive_gives() {
    expands(
        "#line 40 \"other.hlsl\"\n\n#error stop here",
        expect![[r#"
        other.hlsl:41:1: error: #error stop here
    "#]],
    );
}

#[test]
fn an_error_in_an_included_file_shows_the_includer() {
    expands_with(
        &[("b.h", "\n#if 1")],
        "#include \"b.h\"",
        expect![[r#"
        b.h:2:1: error: this conditional has no `#endif`
        a.hlsl:1:1: note: included from here
    "#]],
    );
}
