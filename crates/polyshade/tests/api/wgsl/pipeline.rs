//! Overrides, and the errors of pipeline creation.

use expect_test::expect;
use polyshade::{Module, Options, OverrideValue, Target};

use super::{accepts, messages, source};

fn pipeline(values: &[(&str, f64)]) -> Options {
    let mut options = Options::default();
    options.entry = Some("main".into());
    options.overrides = values.iter().map(|&(key, value)| (key.into(), OverrideValue::from(value))).collect();
    options
}

const SIZED: &str = "@id(7) override size: i32; override unused: f32; var<workgroup> a: array<u32, size>;
@compute @workgroup_size(size) fn main() { a[2] = u32(12 / (size - 4)); }";

#[test]
fn a_module_needs_no_values_until_it_is_a_pipeline() {
    accepts(SIZED);
    expect![[r#"
        1:17: error: the override `size` has no value and no default
        1:17: help: give it one with `--override size=VALUE`
    "#]]
    .assert_eq(&messages(SIZED, &pipeline(&[])));
    assert_eq!(messages(SIZED, &pipeline(&[("7", 3.0)])), "");
}

#[test]
fn values_are_checked_where_they_are_used() {
    let found = [0.0, 2.0, 4.0, 1e10].map(|size| messages(SIZED, &pipeline(&[("size", size)]))).concat();
    expect![[r#"
        1:79: error: the length must be greater than zero
        2:26: error: a size must be at least 1
        2:44: error: with the overrides' values, the index is out of bounds
        2:55: error: with the overrides' values, the divisor is zero
        1:17: error: the value given for `size` does not fit in `i32`
    "#]]
    .assert_eq(&found);
}

#[test]
fn a_skipped_operand_or_default_is_not_evaluated() {
    let text = "override on = false; override n = 0; override m = 1 / n;
                @fragment fn main() { _ = on && 1 / n > 0; _ = m; }";
    assert_eq!(messages(text, &pipeline(&[("m", 1.0)])), "");
    expect![[r#"
        2:49: error: with the overrides' values, the divisor is zero
    "#]]
    .assert_eq(&messages(text, &pipeline(&[("m", 1.0), ("on", 1.0)])));
}

#[test]
fn unknown_entry_points_and_overrides_are_errors() {
    expect![[r#"
         error: there is no entry point `main`
         help: did you mean `mian`?
    "#]]
    .assert_eq(&messages("@fragment fn mian() {}", &pipeline(&[])));
    expect![[r#"
         error: there is no override `sise`
         help: did you mean `size`?
    "#]]
    .assert_eq(&messages(SIZED, &pipeline(&[("size", 3.0), ("sise", 1.0)])));
}

#[test]
fn one_parse_serves_several_pipelines() {
    let module = Module::parse(source(SIZED), &Options::default()).unwrap();
    for size in [3, 64] {
        let options = pipeline(&[("size", size.into())]);
        let output = module.clone().specialize(&options).unwrap().write(Target::SpirvAssembly, &options).unwrap();
        assert!(output.text().unwrap().contains(&format!("LocalSize {size} 1 1")));
    }
}
