//! The passes that every target shares: IR in, IR out.

use expect_test::{Expect, expect};
use polyshade_ir::{text, verify, verify_reached};
use polyshade_passes::{Safety, prepare_for_spirv};

/// Checks the functions after the passes for SPIR-V. In `source`, `; ` stands for a line break.
fn check(source: &str, expected: Expect) {
    let mut module = text::parse(&source.replace("; ", "\n"), 1).unwrap();
    verify(&module).unwrap();
    prepare_for_spirv(&mut module, &Safety::ALL, false).unwrap();
    verify_reached(&module).unwrap();
    let printed = text::print(&module);
    expected.assert_eq(&printed[printed.find("fn @").unwrap()..]);
}

#[test]
fn an_index_is_clamped_unless_it_is_provably_in_range() {
    check(
        "global @a: ptr<private, array<f32, 4>>; fn @f {; %i: i32 = parameter; %1: ptr<private, f32> = access @a, %i
        %2: i32 = and %i, 3i; %3: ptr<private, f32> = access @a, %2; return; }",
        expect![[r#"
            fn @f {
              %i: i32 = parameter
              %1: u32 = convert %i
              %2: u32 = min %1, 3u
              %3: ptr<private, f32> = access @a, %2 [safe]
              %4: i32 = and %i, 3i
              %5: ptr<private, f32> = access @a, %4
              return
            }
        "#]],
    );
}

#[test]
fn division_is_guarded_unless_the_divisor_is_a_safe_constant() {
    check(
        "fn @f: u32 {; %a: u32 = parameter; %1: u32 = div_total %a, 3u; %2: u32 = rem_total %1, %a; return %2; }",
        expect![[r#"
            fn @f: u32 {
              %a: u32 = parameter
              %1: u32 = div %a, 3u
              %2: u32 = max %a, 1u
              %3: u32 = rem %1, %2
              return %3
            }
        "#]],
    );
}

#[test]
fn a_loop_that_may_not_end_counts_its_laps() {
    check(
        "fn @f {; %c: bool = parameter; %1 = loop; if %c; break %1; end; end; return; }",
        expect![[r#"
        fn @f {
          %c: bool = parameter
          %laps_left: ptr<function, vec2<u32>> = variable vec2<u32>(4294967295)
          %2 = loop
            %3: vec2<u32> = load %laps_left
            %4: vec2<bool> = equal %3, vec2<u32>(0)
            %5: bool = all %4
            if %5
              break %2
            end
            %9: bool = extract %4, 0
            %10: u32 = convert %9
            %11: vec2<u32> = construct 1u, %10
            %12: vec2<u32> = sub %3, %11
            store %laps_left, %12
            if %c
              break %2
            end
          end
          return
        }
    "#]],
    );
}

#[test]
fn a_store_leaves_padding_untouched() {
    check(
        "layout #1 = column_major(16); global @m: ptr<storage, mat2x3<f32>, #1> binding(0, 0)
        fn @f {; %v: mat2x3<f32> = parameter; store @m, %v; return; }",
        expect![[r#"
            fn @f {
              %v: mat2x3<f32> = parameter
              %1: vec3<f32> = extract %v, 0
              %2: ptr<storage, vec3<f32>> = access @m, 0u [safe]
              store %2, %1
              %4: vec3<f32> = extract %v, 1
              %5: ptr<storage, vec3<f32>> = access @m, 1u [safe]
              store %5, %4
              return
            }
        "#]],
    );
}

#[test]
fn an_exit_from_two_loops_goes_by_a_flag() {
    check(
        "fn @f {; %0 = loop [safe]; loop [safe]; break %0; end; end; return; }",
        expect![[r#"
            fn @f {
              %0 = loop [safe]
                %breaking: ptr<function, bool> = variable false
                %2 = loop [safe]
                  store %breaking, true
                  break %2
                end
                %6: bool = load %breaking
                if %6
                  break %0
                end
              end
              return
            }
        "#]],
    );
}

#[test]
fn a_function_is_copied_for_a_pointer_into_a_buffer() {
    check(
        "layout #1 = array(4, _); global @b: ptr<storage, array<u32, 2>, #1> binding(0, 0)
        fn @clear {; %p: ptr<storage, u32> = parameter; store %p, 0u; return; }
        fn @main {; %0: ptr<storage, u32> = access @b, 1u; call @clear, %0; return; }
        entry main compute @main workgroup_size(1u, 1u, 1u)",
        expect![[r#"
            fn @clear {
              return
            }

            fn @main {
              %0: ptr<storage, u32> = access @b, 1u
              call @clear.3, 1u
              return
            }

            fn @clear.3 {
              %index: u32 = parameter
              %1: u32 = min %index, 1u
              %p: ptr<storage, u32> = access @b, %1 [safe]
              store %p, 0u
              return
            }

            entry "main" compute @main workgroup_size(1u, 1u, 1u)
        "#]],
    );
}

#[test]
fn the_invocations_share_the_zeroing_of_workgroup_memory() {
    check(
        "global @w: ptr<workgroup, array<f32, 8>>; fn @main uses(@w) {; return; }
        entry main compute @main workgroup_size(8u, 1u, 1u)",
        expect![[r#"
            fn @main uses(@w) {
              %0: u32 = load @local_index
              %1: bool = less %0, 8u
              if %1
                %3: ptr<workgroup, f32> = access @w, %0 [safe]
                store %3, 0.0f
              end
              control_barrier 4226, 2
              return
            }

            entry "main" compute @main workgroup_size(8u, 1u, 1u)
        "#]],
    );
}

#[test]
fn a_view_becomes_words() {
    check(
        "global @b: ptr<storage, bytes<u8, 16>> binding(0, 0)
        fn @f: f32 {; %0: ptr<storage, f32> = view @b, 8u; %1: f32 = load %0; return %1; }",
        expect![[r#"
            fn @f: f32 {
              %0: ptr<storage, u32> = access @b, 2u [safe]
              %1: u32 = load %0
              %2: f32 = bitcast %1
              return %2
            }
        "#]],
    );
}
