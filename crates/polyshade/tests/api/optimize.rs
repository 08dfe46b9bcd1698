//! `-O`: WGSL in, the IR of the entry point out.

use expect_test::{Expect, expect};
use polyshade::Target;

const DECLARATIONS: &str = "enable subgroups;
@group(0) @binding(0) var<storage, read_write> data: array<i32, 8>;
@group(0) @binding(1) var<uniform> input: vec4f;
@group(0) @binding(2) var<storage, read_write> output: vec4f;
";

fn compile(body: &str, others: &str, target: Target) -> String {
    let text = format!("{DECLARATIONS}{others}\n@compute @workgroup_size(4) fn main() {{ {body} }}");
    crate::output("test.wgsl", &text, target, &crate::with(|options| options.optimize = true))
}

fn check(body: &str, others: &str, expected: Expect) {
    let text = compile(body, others, Target::Ir);
    let lines = text[text.find("fn @main").unwrap()..].lines().skip(1).take_while(|line| *line != "}");
    expected.assert_eq(&lines.map(|line| format!("{}\n", &line[2..])).collect::<String>());
}

#[test]
fn calls_variables_and_constants_fold_away() {
    check(
        "var pair = Pair(2, 3); scale(&pair); data[0] = pair.a + pair.b + total;",
        "struct Pair { a: i32, b: i32 } var<private> total = 1; fn scale(p: ptr<function, Pair>) { p.a *= 10; total++; }",
        expect![[r#"
            %0: ptr<storage, i32> = access @data, 0i
            store %0, 25i
            return
        "#]],
    );
}

#[test]
fn a_variable_of_a_loop_becomes_a_phi() {
    check(
        "var sum = 0; var unused = 1; for (var i = 0; i < data[0]; i++) { sum += i; unused *= 3; } data[1] = sum;",
        "",
        expect![[r#"
        %0 = loop 0i, 0i
          %sum: i32 = phi
          %i: i32 = phi
          %3: ptr<storage, i32> = access @data, 0i
          %4: i32 = load %3
          %5: bool = less %i, %4
          if %5
          else
            break %0, %sum
          end
          %sum.10: i32 = add %sum, %i
        continuing
          %i.12: i32 = add %i, 1i
          repeat %0, %sum.10, %i.12
        end
        %sum.15: i32 = phi
        %16: ptr<storage, i32> = access @data, 1i
        store %16, %sum.15
        return
    "#]],
    );
}

#[test]
fn a_short_branch_becomes_a_selection() {
    check(
        "var x = data[0]; if x < 0 { x = 1 - x; } data[1] = x;",
        "",
        expect![[r#"
        %0: ptr<storage, i32> = access @data, 0i
        %x: i32 = load %0
        %2: bool = less %x, 0i
        %x.3: i32 = sub 1i, %x
        %x.4: i32 = select %2, %x.3, %x
        %5: ptr<storage, i32> = access @data, 1i
        store %5, %x.4
        return
    "#]],
    );
}

#[test]
fn a_branch_whose_arm_comes_to_return_can_still_be_skipped() {
    check(
        "var always = true; if data[0] > 0 { if always { return; } } data[1] = 1;",
        "",
        expect![[r#"
        %0: ptr<storage, i32> = access @data, 0i
        %1: i32 = load %0
        %2: bool = greater %1, 0i
        if %2
          return
        end
        %6: ptr<storage, i32> = access @data, 1i
        store %6, 1i
        return
    "#]],
    );
}

#[test]
fn a_load_is_reused_only_until_memory_may_change() {
    check(
        "data[1] = data[0] + data[0]; data[2] = data[1]; storageBarrier(); data[3] = data[2];",
        "",
        expect![[r#"
        %0: ptr<storage, i32> = access @data, 1i
        %1: ptr<storage, i32> = access @data, 0i
        %2: i32 = load %1
        %3: i32 = add %2, %2
        store %0, %3
        %5: ptr<storage, i32> = access @data, 2i
        store %5, %3
        control_barrier 1154, 2
        %8: ptr<storage, i32> = access @data, 3i
        %9: i32 = load %5
        store %8, %9
        return
    "#]],
    );
}

#[test]
fn only_identities_that_hold_for_every_float_apply() {
    check(
        "let x = input.x; output = vec4(x * 1, x + 0, x * 0, x - x);",
        "",
        expect![[r#"
        %0: ptr<uniform, f32, read> = access @input, 0u
        %x: f32 = load %0
        %2: f32 = add %x, 0.0f
        %3: f32 = mul %x, 0.0f
        %4: f32 = sub %x, %x
        %5: vec4<f32> = construct %x, %2, %3, %4
        store @output, %5
        return
    "#]],
    );
}

#[test]
fn components_are_traced_through_writes_and_swizzles() {
    check(
        "var v = input; v.x = input.w; v.y = input.z; output = v.yxzw.xywz;",
        "",
        expect![[r#"
        %v: vec4<f32> = load @input
        %1: ptr<uniform, f32, read> = access @input, 3u
        %2: f32 = load %1
        %v.3: vec4<f32> = insert %v, %2, 0
        %4: ptr<uniform, f32, read> = access @input, 2u
        %5: f32 = load %4
        %v.6: vec4<f32> = insert %v.3, %5, 1
        %7: vec4<f32> = swizzle %v.6, yxwz
        store @output, %7
        return
    "#]],
    );
}

#[test]
fn a_subgroup_operation_stays_in_its_branch() {
    let text = compile("var x = subgroupAdd(1); if input.x > 0 { x += subgroupAdd(1); } data[0] = x;", "", Target::Ir);
    assert_eq!(text.matches("subgroup_add").count(), 2);
}

#[test]
fn a_counter_that_stays_in_range_needs_no_clamp() {
    let clamps = |limit: u32| {
        compile(&format!("for (var i = 0; i < {limit}; i++) {{ data[i] = i; }}"), "", Target::SpirvAssembly)
            .matches("UMin")
            .count()
    };
    assert_eq!([clamps(8), clamps(9)], [0, 1]);
}

#[test]
fn a_resource_stays_in_the_interface_when_its_last_use_goes() {
    assert!(compile("_ = input.x * 2;", "", Target::SpirvAssembly).contains("OpDecorate %input Binding 1"));
}

#[test]
fn a_loop_goes_if_it_does_nothing_but_stays_if_it_may_be_waiting() {
    let loops =
        |test: &str| compile(&format!("for (var i = 0; {test}; i++) {{}}"), "", Target::Ir).matches("loop").count();
    assert_eq!([loops("i < i32(input.x)"), loops("data[0] == 0")], [0, 1]);
}

#[test]
fn a_call_that_is_too_large_to_inline_is_reused_only_if_it_is_pure() {
    let calls = |statement: &str| {
        let others = format!("fn f(x: i32) -> i32 {{ var y = x; {} return y; }}", statement.repeat(100));
        compile("data[0] = f(data[1]) + f(data[1]); _ = f(2);", &others, Target::Ir).matches("= call").count()
    };
    assert_eq!([calls("y *= y + x;"), calls("y += data[y];")], [1, 3]);
}
