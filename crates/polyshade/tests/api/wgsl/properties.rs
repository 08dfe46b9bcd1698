//! Seeded property tests of the lexer, the parser, layouts and the evaluator.

use polyshade::{Options, Target};
use proptest::prelude::*;
use proptest::sample::select;
use proptest::test_runner::RngSeed;

use super::{accepts, messages, output, source};

const TOKENS: &str = "fn f ( ) { } var let const x y : = ; , . < > >> >= [ ] @ compute vec2 array ptr function u32 f32 \
                      1 2u 0.5 0x1p2 - + * & && if else loop break continuing return switch case default struct _ /* */ é";

const SHADER: &str = "struct S { a : array < vec2 < u32 > , 2 > } var < private > s : S ; \
                      @ fragment fn f ( ) -> @ location ( 0 ) u32 { if s . a [ 1 ] . x < 3u { s . a [ 0 ] >>= vec2 ( 1u ) ; } \
                      return s . a [ 0 ] . y ; }";

/// An expression of `i32` with the fewest parentheses, its value, and how loosely its operator binds.
fn arithmetic() -> impl Strategy<Value = (String, i32, u8)> {
    let leaf = (0..i32::MAX).prop_map(|number| (format!("{number}i"), number, 0));
    leaf.prop_recursive(5, 32, 2, |inner| {
        (inner.clone(), select(&["*", "+", "-", "/", "%"][..]), inner).prop_map(|(left, operator, right)| {
            let operator = if right.1 <= 0 && "/%".contains(operator) { "*" } else { operator };
            let (value, level) = match operator {
                "*" => (left.1.wrapping_mul(right.1), 1),
                "/" => (left.1 / right.1, 1),
                "%" => (left.1 % right.1, 1),
                "+" => (left.1.wrapping_add(right.1), 2),
                _ => (left.1.wrapping_sub(right.1), 2),
            };
            let wrap = |text: String, needed: bool| if needed { format!("({text})") } else { text };
            (format!("{}{operator}{}", wrap(left.0, left.2 > level), wrap(right.0, right.2 >= level)), value, level)
        })
    })
}

/// A type with its alignment and size, from the specification's table.
fn laid_out() -> impl Strategy<Value = (String, u32, u32)> {
    const LEAVES: &[(&str, u32, u32)] = &[
        ("f16", 2, 2),
        ("u32", 4, 4),
        ("vec2f", 8, 8),
        ("vec3h", 8, 6),
        ("vec3f", 16, 12),
        ("mat3x2h", 4, 12),
        ("mat3x2f", 8, 24),
        ("mat2x3f", 16, 32),
    ];
    select(LEAVES).prop_map(|(name, align, size)| (name.to_owned(), align, size)).prop_recursive(2, 4, 1, |inner| {
        (inner, 1..4u32).prop_map(|((name, align, size), count)| {
            (format!("array<{name}, {count}>"), align, count * size.next_multiple_of(align))
        })
    })
}

proptest! {
    #![proptest_config(ProptestConfig { rng_seed: RngSeed::Fixed(1), failure_persistence: None, ..Default::default() })]

    #[test]
    fn blanks_and_comments_between_tokens_change_nothing(
        gaps in prop::collection::vec(select(&[" ", "\r\n", "\t", "\u{2028}", "\u{200e}", "/* /* < */ */", "// >\u{85}"][..]), 80),
    ) {
        let spaced: String = SHADER.split_whitespace().zip(gaps.iter().cycle()).flat_map(|(token, gap)| [token, gap]).collect();
        let options = Options::default();
        prop_assert_eq!(output(&spaced, Target::SpirvAssembly, &options), output(SHADER, Target::SpirvAssembly, &options));
    }

    #[test]
    fn a_float_literal_has_exactly_its_value(number in prop::num::f32::POSITIVE | prop::num::f32::NORMAL) {
        let (bits, fraction, exponent) = (number.to_bits(), (number.to_bits() & 0x7f_ffff) << 1, (number.to_bits() >> 23) as i32 - 127);
        accepts(&format!("const_assert bitcast<u32>({number:e}f) == {bits} && 0x1.{fraction:06x}p{exponent}f == {number:e}f;"));
    }

    #[test]
    fn any_tokens_compile_or_get_a_located_error(
        edits in prop::collection::vec((any::<prop::sample::Index>(), select(TOKENS.split_whitespace().collect::<Vec<_>>())), 1..6),
    ) {
        let mut tokens: Vec<_> = SHADER.split_whitespace().collect();
        for (place, token) in edits {
            *place.get_mut(&mut tokens) = token;
        }
        if let Err(report) = polyshade::compile(source(&tokens.join(" ")), Target::Spirv, &Options::default()) {
            prop_assert!(report.has_errors() && report.messages().all(|message| message.location.is_some()), "{report}");
            prop_assert_ne!(messages(&tokens.join(" "), &Options::default()), "", "only compiling fails: {}", report);
        }
    }

    #[test]
    fn integer_expressions_are_parsed_and_evaluated_as_in_rust((text, value, _) in arithmetic()) {
        accepts(&format!("const_assert {text} == {value};"));
    }

    #[test]
    fn float_arithmetic_is_rounded_as_in_rust(a in prop::num::f32::NORMAL, b in prop::num::f32::NORMAL) {
        for (operator, value) in [("+", a + b), ("*", a * b), ("/", a / b)] {
            let text = format!("const_assert bitcast<u32>(({a:e}f) {operator} ({b:e}f)) == {};", value.to_bits());
            let found = messages(&text, &Options::default());
            prop_assert!(if value.is_finite() { found.is_empty() } else { found.contains("too large") }, "{text}: {found}");
        }
    }

    #[test]
    fn members_lie_where_the_specification_puts_them(members in prop::collection::vec((laid_out(), 0..3u32, 0..3u32), 1..6)) {
        let (mut fields, mut offsets, mut end) = (String::new(), Vec::new(), 0u32);
        for (index, ((name, align, size), doublings, extra)) in members.into_iter().enumerate() {
            let (align, size) = (align << doublings, size + 2 * extra);
            fields += &format!("@align({align}) @size({size}) m{index}: {name},");
            offsets.push(end.next_multiple_of(align));
            end = offsets[index] + size;
        }
        let text = format!("enable f16; struct S {{ {fields} }} @group(0) @binding(0) var<storage> s: S; @fragment fn f() {{ _ = &s; }}");
        let assembly = output(&text, Target::SpirvAssembly, &Options::default());
        let found: Vec<u32> = assembly.lines().filter_map(|line| line.split_once(" Offset ")?.1.parse().ok()).collect();
        prop_assert_eq!(&found[..offsets.len()], &offsets[..], "{}", assembly);
    }
}
