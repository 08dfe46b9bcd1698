//! Legalization of resources that sit in variables, structs, phis and results.

use expect_test::{Expect, expect};
use polyshade_ir::text;

const DECLARATIONS: &str = "
layout #1 = array(4, _)
struct !Pair {
  buffer: ptr<storage, array<u32>, #1>
  scale: u32
}
global @a: ptr<storage, array<u32>, #1> binding(0, 0)
global @b: ptr<storage, array<u32>, #1> binding(0, 1)
global @maps: ptr<handle, array<image<2d, f32>, 4>, read> binding(0, 2)
global @filter: ptr<handle, sampler, read> binding(0, 3)
global @flag: ptr<input, bool, read>
global @color: ptr<output, vec4<f32>> location(0)
global @current: ptr<private, ptr<storage, array<u32>, #1>>
";

/// Checks the code of `@main`, or the error. `BUFFER`, `MAP` and `IMAGE` stand for the types of the resources.
fn check(functions: &str, expected: Expect) {
    let source = format!("{DECLARATIONS}{functions}\nentry \"main\" fragment @main\n")
        .replace("BUFFER", "ptr<storage, array<u32>, #1>")
        .replace("MAP", "ptr<handle, IMAGE, read>")
        .replace("IMAGE", "image<2d, f32>");
    let mut module = text::parse(&source, 0).unwrap();
    let outcome = polyshade_passes::legalize(&mut module).map(|()| text::print(&module));
    let main = |text: &str| text[text.find("fn @main").unwrap()..].split("\n\n").next().unwrap().to_owned();
    expected.assert_eq(&outcome.map_or_else(|error| error.message, |text| main(&text)));
}

#[test]
fn a_buffer_passes_through_a_struct_and_a_result() {
    check(
        "fn @pick: !Pair {
          %pair: ptr<function, !Pair> = variable
          %0: ptr<function, BUFFER> = access %pair, 0u
          store %0, @b
          %1: !Pair = load %pair
          return %1
        }
        fn @main {
          %kept: ptr<function, u32> = variable 7u
          %0: !Pair = call @pick
          %1: BUFFER = extract %0, 0
          %2: ptr<storage, u32> = access %1, 0u
          %3: u32 = load %kept
          store %2, %3
          return
        }",
        expect![[r#"
            fn @main {
              %kept: ptr<function, u32> = variable 7u
              %1: ptr<storage, u32> = access @b, 0u
              %2: u32 = load %kept
              store %1, %2
              return
            }"#]],
    );
}

#[test]
fn a_constant_argument_decides_between_resources() {
    check(
        "fn @pick: BUFFER {
          %first: bool = parameter
          if %first
            return @a
          end
          return @b
        }
        fn @main {
          %wanted: ptr<function, bool> = variable false
          %0: bool = load %wanted
          %1: BUFFER = call @pick, %0
          %2: ptr<storage, u32> = access %1, 0u
          store %2, 1u
          return
        }",
        expect![[r#"
            fn @main {
              %0: ptr<storage, u32> = access @b, 0u
              store %0, 1u
              return
            }"#]],
    );
}

#[test]
fn a_static_resource_follows_its_assignments_into_callees() {
    check(
        "fn @write {
          %0: BUFFER = load @current
          %1: ptr<storage, u32> = access %0, 0u
          store %1, 1u
          return
        }
        fn @main {
          store @current, @a
          call @write
          store @current, @b
          call @write
          return
        }",
        expect![[r#"
            fn @main {
              %0: ptr<storage, u32> = access @a, 0u
              store %0, 1u
              %2: ptr<storage, u32> = access @b, 0u
              store %2, 1u
              return
            }"#]],
    );
}

#[test]
fn a_choice_within_one_array_becomes_a_choice_of_index() {
    check(
        "fn @main {
          %map: ptr<function, MAP> = variable
          %0: bool = load @flag
          if %0
            %1: MAP = access @maps, 1u
            store %map, %1
          else
            %2: MAP = access @maps, 3i
            store %map, %2
          end
          %3: MAP = load %map
          %4: IMAGE = load %3
          %5: vec4<f32> = image_load image: %4, coordinate: vec2<i32>(0)
          store @color, %5
          return
        }",
        expect![[r#"
            fn @main {
              %0: bool = load @flag
              %1 = if %0
                break %1, 1u
              else
                break %1, 3u
              end
              %6: u32 = phi
              %map: ptr<handle, image<2d, f32>, read> = access @maps, %6
              %8: image<2d, f32> = load %map
              %9: vec4<f32> = image_load image: %8, coordinate: vec2<i32>(0)
              store @color, %9
              return
            }"#]],
    );
}

#[test]
fn a_loop_is_unrolled_to_make_an_offset_constant() {
    check(
        "fn @main {
          %i: ptr<function, i32> = variable 0i
          %loop = loop
            %0: i32 = load %i
            %1: bool = less %0, 2i
            if %1
            else
              break %loop
            end
            %2: MAP = access @maps, 0u
            %3: IMAGE = load %2
            %4: sampler = load @filter
            %5: vec2<i32> = splat %0
            %6: vec4<f32> = sample image: %3, sampler: %4, coordinate: vec2<f32>(0.5), offset: %5
            store @color, %6
          continuing
            %7: i32 = load %i
            %8: i32 = add %7, 1i
            store %i, %8
          end
          return
        }",
        expect![[r#"
            fn @main {
              %0: ptr<handle, image<2d, f32>, read> = access @maps, 0u
              %1: image<2d, f32> = load %0
              %2: sampler = load @filter
              %3: vec4<f32> = sample image: %1, sampler: %2, coordinate: vec2<f32>(0.5), offset: vec2<i32>(0)
              store @color, %3
              %5: vec4<f32> = sample image: %1, sampler: %2, coordinate: vec2<f32>(0.5), offset: vec2<i32>(1)
              store @color, %5
              return
            }"#]],
    );
}

#[test]
fn a_choice_between_different_resources_at_run_time_is_refused() {
    check(
        "fn @main {
          %0: bool = load @flag
          %1: BUFFER = select %0, @a, @b
          %2: ptr<storage, u32> = access %1, 0u
          store %2, 1u
          return
        }",
        expect!["this chooses between different resources while the shader runs"],
    );
}

#[test]
fn a_resource_that_was_never_assigned_is_refused() {
    check(
        "fn @main {
          %0: BUFFER = load @current
          %1: ptr<storage, u32> = access %0, 0u
          store %1, 1u
          return
        }",
        expect!["this uses a resource variable that was never assigned a resource"],
    );
}

#[test]
fn calls_that_multiply_are_refused_before_they_are_inlined() {
    let level = |level: usize| {
        let call = format!("%0: BUFFER = call @f{0}\n%1: BUFFER = call @f{0}", level - 1);
        format!("fn @f{level}: BUFFER {{\n{call}\nreturn %1\n}}\n")
    };
    let levels: String = (1..=60).map(level).collect();
    check(
        &format!("fn @f0: BUFFER {{\nreturn @a\n}}\n{levels}fn @main {{\n%0: BUFFER = call @f60\nreturn\n}}"),
        expect!["the resources that `f20` handles need inlining, which is not possible here"],
    );
}
