//! Reflection.

use expect_test::{expect, expect_file};
use polyshade::reflection::{Reflection, SCHEMA};
use polyshade::{Module, Options, Source, Target};
use serde_json::Value;

fn reflect(name: &str, target: Target) -> Reflection {
    let source = std::fs::read(format!("{}/../../tests/snapshots/{name}", env!("CARGO_MANIFEST_DIR"))).unwrap();
    Module::parse(Source::new(name, &source), &Options::default())
        .unwrap()
        .reflect(target, &Options::default())
        .unwrap()
}

#[test]
fn a_kernel_reports_its_layouts_its_uses_and_what_metal_needs_added() {
    expect_file!["../../../../../tests/snapshots/output/particles.metal.json"]
        .assert_eq(&reflect("particles.wgsl", Target::Msl).to_json());
}

#[test]
fn opengl_reports_a_unit_for_each_pair() {
    let resources = reflect("lit.wgsl", Target::Glsl).resources;
    let slots = resources.iter().flat_map(|resource| &resource.slots);
    let lines =
        slots.map(|it| format!("{} {} {} {:?} {:?}\n", it.name, it.table, it.index, it.sampler, it.entry_points));
    expect![[r#"
        scene_block uniform-buffer 0 None ["vertex_main", "fragment_main"]
        albedo_smooth_sampler texture-unit 0 Some(SourceBinding { set: 1, binding: 1 }) ["fragment_main"]
        shadows_shadow_sampler texture-unit 1 Some(SourceBinding { set: 1, binding: 3 }) ["fragment_main"]
    "#]]
    .assert_eq(&lines.collect::<String>());
}

#[test]
fn an_override_needs_no_value() {
    let source = "override width: u32; @id(4) override gain = 0.5; @compute @workgroup_size(width, 2) fn main() {}";
    let module = Module::parse(Source::new("a.wgsl", source), &Options::default()).unwrap();
    let reflection = module.reflect(Target::Spirv, &Options::default()).unwrap();
    assert_eq!(reflection.entry_points[0].workgroup_size, Some([None, Some(2), Some(1)]));
    expect![[r#"[{"name":"width","type":"u32","has_default":false,"is_kept":false},{"name":"gain","id":4,"type":"f32","has_default":true,"default":0.5,"is_kept":false}]"#]].assert_eq(&serde_json::to_string(&reflection.overrides).unwrap());
}

/// Whether `value` has every property that `rule` requires, and none that it does not describe.
fn conforms(schema: &Value, rule: &Value, value: &Value) -> bool {
    if let Some(path) = rule["$ref"].as_str() {
        return conforms(schema, schema.pointer(&path[1..]).unwrap(), value);
    }
    if let Some(choices) = rule["oneOf"].as_array() {
        return choices.iter().filter(|choice| conforms(schema, choice, value)).count() == 1;
    }
    match (value, rule["type"].as_str()) {
        (Value::Object(properties), Some("object")) => {
            rule["required"].as_array().unwrap().iter().all(|name| properties.contains_key(name.as_str().unwrap()))
                && properties
                    .iter()
                    .all(|(name, it)| rule["properties"].get(name).is_some_and(|rule| conforms(schema, rule, it)))
        }
        (Value::Array(items), Some("array")) => items.iter().all(|item| conforms(schema, &rule["items"], item)),
        (Value::String(_), Some("string"))
        | (Value::Bool(_), Some("boolean"))
        | (Value::Number(_), Some("integer" | "number")) => true,
        (_, Some(_)) => false,
        (_, None) => {
            rule.get("const").is_none_or(|it| it == value)
                && rule["enum"].as_array().is_none_or(|all| all.contains(value))
        }
    }
}

#[test]
fn the_schema_describes_the_json_and_the_json_reads_back() {
    let schema = serde_json::from_str(SCHEMA).unwrap();
    for name in ["lit.wgsl", "particles.wgsl"] {
        for target in [Target::Spirv, Target::Wgsl, Target::Hlsl, Target::Glsl, Target::Msl] {
            let reflection = reflect(name, target);
            assert!(conforms(&schema, &schema, &serde_json::to_value(&reflection).unwrap()), "{name} for {target:?}");
            assert_eq!(serde_json::from_str::<Reflection>(&reflection.to_json()).unwrap(), reflection);
        }
    }
}
