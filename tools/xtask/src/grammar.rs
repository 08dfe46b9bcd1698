//! Generates `crates/spirv/src/grammar/tables.rs` from the JSON grammar of SPIRV-Headers.

use std::fmt::Write;
use std::ops::Range;
use std::path::Path;

use anyhow::{Context, Result};
use serde::Deserialize;
use serde_json::Value;

/// The name that imports each extended instruction set, and its grammar. All their operands are ids.
const INSTRUCTION_SETS: &[(&str, &str)] = &[
    ("GLSL.std.450", "glsl.std.450"),
    ("NonSemantic.DebugBreak", "nonsemantic.debugbreak"),
    ("NonSemantic.DebugPrintf", "nonsemantic.debugprintf"),
    ("NonSemantic.Shader.DebugInfo.100", "nonsemantic.shader.debuginfo.100"),
    ("SPV_AMD_gcn_shader", "spv-amd-gcn-shader"),
    ("SPV_AMD_shader_ballot", "spv-amd-shader-ballot"),
    ("SPV_AMD_shader_explicit_vertex_parameter", "spv-amd-shader-explicit-vertex-parameter"),
    ("SPV_AMD_shader_trinary_minmax", "spv-amd-shader-trinary-minmax"),
];

#[derive(Deserialize)]
struct Grammar {
    instructions: Vec<Entry>,
    #[serde(default)]
    operand_kinds: Vec<Kind>,
}

#[derive(Deserialize)]
struct Kind {
    kind: String,
    category: String,
    #[serde(default)]
    enumerants: Vec<Entry>,
}

/// An instruction or an enumerant.
#[derive(Default, Deserialize)]
#[serde(default)]
struct Entry {
    #[serde(alias = "opname", alias = "enumerant")]
    name: String,
    aliases: Vec<String>,
    #[serde(alias = "opcode")]
    value: Value,
    #[serde(alias = "parameters")]
    operands: Vec<Operand>,
    capabilities: Vec<String>,
    extensions: Vec<String>,
    version: Option<String>,
}

#[derive(Deserialize)]
struct Operand {
    kind: String,
    quantifier: Option<String>,
}

impl Entry {
    fn number(&self) -> u64 {
        let hexadecimal = || u64::from_str_radix(self.value.as_str()?.strip_prefix("0x")?, 16).ok();
        self.value.as_u64().or_else(hexadecimal).expect("a value is a number or a hexadecimal string")
    }
}

/// Rows refer to their parts by position, so that the tables need no relocation when a program starts.
#[derive(Default)]
struct Tables {
    text: Vec<u8>,
    operands: Vec<String>,
    capabilities: Vec<u64>,
    rows: Vec<String>,
}

impl Tables {
    fn add(&mut self, entries: &[Entry], capabilities: &[Entry]) -> Range<usize> {
        let start = self.rows.len();
        let mut sorted: Vec<_> = entries.iter().collect();
        sorted.sort_by_key(|entry| entry.number());
        for entry in sorted {
            let operands: Vec<_> = entry.operands.iter().map(spell_operand).collect();
            let operands = place(&mut self.operands, &operands);
            let mut needs: Vec<_> = entry.capabilities.iter().collect();
            needs.sort_by_key(|name| name.ends_with("NV"));
            let named = |name: &String| capabilities.iter().find(|row| row.name == *name || row.aliases.contains(name));
            let needs: Vec<_> = needs.into_iter().filter_map(named).map(Entry::number).collect();
            let needs = place(&mut self.capabilities, &needs);
            let extension = entry.extensions.iter().min_by_key(|name| (!name.contains("KHR"), !name.contains("EXT")));
            let extension = place(&mut self.text, extension.map_or("", String::as_str).as_bytes());
            let minor_version = match entry.version.as_deref() {
                None => "0",
                Some(version) => version.strip_prefix("1.").unwrap_or("255"),
            };
            for name in std::iter::once(&entry.name).chain(&entry.aliases) {
                let name = place(&mut self.text, name.as_bytes());
                self.rows
                    .push(format!("r({},[{name},{operands},{needs},{extension}],{minor_version})", entry.number()));
            }
        }
        start..self.rows.len()
    }
}

fn spell_operand(operand: &Operand) -> String {
    let count = match operand.quantifier.as_deref() {
        Some("?") => "Optional",
        Some(_) => "Any",
        None => "One",
    };
    format!("({},{count})", operand.kind)
}

/// The start and length of `items` in `pool`, to which they are added if need be.
fn place<T: Clone + PartialEq>(pool: &mut Vec<T>, items: &[T]) -> String {
    let known = if items.is_empty() { Some(0) } else { pool.windows(items.len()).position(|window| window == items) };
    let start = known.unwrap_or_else(|| {
        pool.extend_from_slice(items);
        pool.len() - items.len()
    });
    format!("{start},{}", items.len())
}

/// A list, with as many items to a line as fit.
fn wrapped(items: impl IntoIterator<Item = impl ToString>) -> String {
    let (mut text, mut line_start) = (String::from("\n"), 0);
    for item in items.into_iter().map(|item| item.to_string()) {
        if text.len() - line_start + item.len() > 118 {
            line_start = text.len();
            text.push('\n');
        }
        text += &(item + ",");
    }
    text + "\n"
}

fn read(prefix: &Path, name: &str) -> Result<Grammar> {
    let path = prefix.join(format!("include/spirv/unified1/{name}.grammar.json"));
    let text = std::fs::read_to_string(&path).with_context(|| format!("cannot read {}", path.display()))?;
    Ok(serde_json::from_str(&text)?)
}

/// Writes the tables for the SPIRV-Headers under `prefix`.
pub fn generate(prefix: &Path) -> Result<()> {
    let core = read(prefix, "spirv.core")?;
    let kinds = &core.operand_kinds;
    let capabilities = &kinds.iter().find(|kind| kind.kind == "Capability").context("no capabilities")?.enumerants;
    let mut tables = Tables::default();
    let instructions = tables.add(&core.instructions, capabilities);
    let kind_rows = wrapped(
        kinds
            .iter()
            .map(|kind| format!("({:?},{})", tables.add(&kind.enumerants, capabilities), kind.category == "BitEnum")),
    );
    let mut sets = Vec::new();
    for (name, file) in INSTRUCTION_SETS {
        let mut entries = read(prefix, &format!("extinst.{file}"))?.instructions;
        entries.iter_mut().for_each(|entry| entry.operands.clear());
        sets.push(format!("({name:?},{:?})", tables.add(&entries, capabilities)));
    }
    let text = tables.text.chunks(116).map(String::from_utf8_lossy).collect::<Vec<_>>().join("\\\n");

    let mut out = String::from(
        "// Generated by `cargo xtask grammar` from the grammar in SPIRV-Headers (MIT licence, The Khronos Group Inc.).\n\n\
         use std::ops::Range;\n\nuse super::{Count::{self, *}, Row, row as r};\nuse Kind::*;\n\n\
         /// What an operand is.\n#[derive(Clone, Copy, Debug, PartialEq, Eq)]\n\
         #[allow(dead_code, clippy::enum_variant_names, clippy::upper_case_acronyms)]\n",
    );
    writeln!(out, "pub enum Kind {{{}}}\n", wrapped(kinds.iter().map(|kind| &kind.kind)))?;
    writeln!(out, "pub const INSTRUCTIONS: Range<usize> = {instructions:?};\n")?;
    writeln!(out, "pub static KINDS: &[(Range<usize>, bool)] = &[{kind_rows}];\n")?;
    writeln!(out, "pub static INSTRUCTION_SETS: &[(&str, Range<usize>)] = &[{}];\n", wrapped(sets))?;
    writeln!(out, "pub static OPERANDS: &[(Kind, Count)] = &[{}];\n", wrapped(tables.operands))?;
    writeln!(out, "pub static CAPABILITIES: &[u32] = &[{}];\n", wrapped(tables.capabilities))?;
    writeln!(out, "pub static ROWS: &[Row] = &[{}];\n", wrapped(tables.rows))?;
    writeln!(out, "pub static TEXT: &str = \"\\\n{text}\";")?;
    let path = Path::new(env!("CARGO_MANIFEST_DIR")).join("../../crates/spirv/src/grammar/tables.rs");
    Ok(std::fs::write(path, out)?)
}
