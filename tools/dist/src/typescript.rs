//! The TypeScript types of the options and the reflection, made from the library's own descriptions of them.

use anyhow::Result;
use polyshade::Setting;
use serde_json::Value;

pub fn settings() -> String {
    let property = |setting: &Setting| {
        let choices: Vec<_> = setting.choices().iter().map(|choice| format!("{choice:?}")).collect();
        let ty = match (choices.join(" | ").as_str(), setting.value.unwrap_or_default()) {
            (r#""true" | "false""#, _) => "boolean".to_owned(),
            ("", value) if value.contains('=') => "string[] | Record<string, string | number | boolean>".to_owned(),
            ("", _) => if setting.is_list { "string[]" } else { "string" }.to_owned(),
            (choices, _) => choices.to_owned(),
        };
        let (first, rest) = setting.name.split_once('-').unwrap_or((setting.name, ""));
        format!("  /** {} */\n  {first}{}?: {ty};\n", setting.help, capitalized(rest))
    };
    format!("export interface Settings {{\n{}}}\n", Setting::all().map(property).collect::<String>())
}

pub fn reflection() -> Result<String> {
    let schema: Value = serde_json::from_str(polyshade::reflection::SCHEMA)?;
    let named = schema["$defs"].as_object().into_iter().flatten().map(|(name, schema)| (capitalized(name), schema));
    let declare = |(name, schema)| format!("{}export type {name} = {};\n", comment(schema, ""), type_of(schema));
    Ok([("Reflection".to_owned(), &schema)].into_iter().chain(named).map(declare).collect::<Vec<_>>().join("\n"))
}

fn type_of(schema: &Value) -> String {
    let union = |items: &[Value], each: fn(&Value) -> String| items.iter().map(each).collect::<Vec<_>>().join(" | ");
    match (&schema["type"], schema["$ref"].as_str()) {
        (_, Some(path)) => capitalized(path.trim_start_matches("#/$defs/")),
        _ if let Some(value) = schema.get("const") => value.to_string(),
        _ if let Some(values) = schema["enum"].as_array() => union(values, Value::to_string),
        _ if let Some(schemas) = schema["oneOf"].as_array() => union(schemas, type_of),
        (Value::Array(names), _) => union(names, primitive),
        (name, _) if name == "array" => format!("({})[]", type_of(&schema["items"])),
        (name, _) if name == "object" => object(schema),
        (name, _) => primitive(name),
    }
}

fn primitive(name: &Value) -> String {
    name.as_str().unwrap_or("unknown").replace("integer", "number")
}

fn object(schema: &Value) -> String {
    let property = |(name, property): (&String, &Value)| {
        let is_required = schema["required"].as_array().is_some_and(|names| names.iter().any(|known| known == name));
        format!("{}  {name}{}: {};\n", comment(property, "  "), if is_required { "" } else { "?" }, type_of(property))
    };
    format!("{{\n{}}}", schema["properties"].as_object().into_iter().flatten().map(property).collect::<String>())
}

fn comment(schema: &Value, indent: &str) -> String {
    schema["description"].as_str().map_or(String::new(), |text| format!("{indent}/** {text} */\n"))
}

/// `entry_point` and `entry-point` give `EntryPoint`.
fn capitalized(name: &str) -> String {
    let words = name.split(['-', '_']).filter_map(|word| word.split_at_checked(1));
    words.map(|(first, rest)| first.to_uppercase() + rest).collect()
}
