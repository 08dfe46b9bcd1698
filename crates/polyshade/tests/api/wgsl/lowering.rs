//! The IR that WGSL becomes, where the order or the form matters.

use expect_test::{Expect, expect};
use polyshade::{Options, Target};

use super::output;

#[track_caller]
fn lowers(text: &str, expected: Expect) {
    expected.assert_eq(&output(text, Target::Ir, &Options::default()));
}

#[test]
fn a_compound_assignment_evaluates_its_target_once_and_first() {
    lowers(
        "fn g() -> i32 { return 1; } fn f() { var a: array<vec2i, 2>; a[g()][g()] += g(); }",
        expect![[r#"
        layout #1 = array(8, _)

        fn @g: i32 {
          return 1i
        }

        fn @f {
          %a: ptr<function, array<vec2<i32>, 2>> = variable array<vec2<i32>, 2>()
          %1: i32 = call @g
          %2: i32 = call @g
          %3: ptr<function, i32> = access %a, %1, %2
          %4: i32 = load %3
          %5: i32 = call @g
          %6: i32 = add %4, %5
          store %3, %6
          return
        }
    "#]],
    );
}

#[test]
fn a_logical_operator_branches_only_around_work() {
    lowers(
        "fn f(a: bool, b: bool, x: i32) -> bool { return (a && b) || x > 0; }",
        expect![[r#"
        fn @f: bool {
          %a: bool = parameter
          %b: bool = parameter
          %x: i32 = parameter
          %3: bool = and %a, %b
          %4 = if %3
            break %4, true
          else
            %7: bool = greater %x, 0i
            break %4, %7
          end
          %10: bool = phi
          return %10
        }
    "#]],
    );
}

#[test]
fn code_after_an_exit_is_dropped() {
    lowers(
        "fn f(a: bool) -> i32 { if a { return 1; } else { return 2; } let b = !a; return i32(b); }",
        expect![[r#"
        fn @f: i32 {
          %a: bool = parameter
          if %a
            return 1i
          else
            return 2i
          end
          unreachable
        }
    "#]],
    );
}

#[test]
fn an_entry_point_uses_variables_for_its_interface() {
    lowers(
        "struct Out { @location(0) color: vec4f, @builtin(sample_mask) mask: u32 }
         @fragment fn main(@location(1) @interpolate(flat) id: u32) -> Out { return Out(vec4(1), id); }",
        expect![[r#"
            layout #1 = struct(32) {0: _, 16: _}
            struct !Out {
              color: vec4<f32>
              mask: u32
            }
            global @id: ptr<input, u32, read> location(1) flat
            global @color: ptr<output, vec4<f32>> location(0)
            global @mask: ptr<output, array<u32, 1>> built_in(SampleMask)

            fn @main uses(@id, @color, @mask) {
              %id: u32 = load @id
              %1: !Out = construct vec4<f32>(1.0), %id
              store @color, vec4<f32>(1.0)
              %3: ptr<output, u32> = access @mask, 0u
              store %3, %id
              return
            }

            entry "main" fragment @main
        "#]],
    );
}
