//! `cargo xtask generate`: random compute shaders whose results are fully defined, as cases for `conformance`.
//!
//! What each must give is what the interpreter gives. A route that disagrees shows a fault in one of the two.

mod expression;
mod program;
mod statement;
mod types;

use std::io::Write;

use anyhow::{Context, Result, ensure};
use clap::Args;
use polyshade::Language;
use serde_json::json;

use self::program::Generator;
use crate::conformance::case::{Case, Expectation, Run};
use crate::conformance::route::{Shader, interpret};

#[derive(Args)]
pub struct Arguments {
    /// wgsl, hlsl or glsl
    #[arg(value_parser = |name: &str| [Language::Wgsl, Language::Hlsl, Language::Glsl].into_iter().find(|it| it.name() == name).ok_or("not a language"))]
    language: Language,
    /// The seed of the first program; each of the others has the next
    #[arg(long, default_value_t = 0)]
    seed: u64,
    /// How many programs to write
    #[arg(long, default_value_t = 100)]
    count: u64,
}

/// Writes a case a line to standard output.
pub fn run(arguments: &Arguments) -> Result<()> {
    let mut output = std::io::stdout().lock();
    for seed in arguments.seed..arguments.seed + arguments.count {
        writeln!(output, "{}", serde_json::to_string(&case(arguments.language, seed)?)?)?;
    }
    Ok(())
}

fn case(language: Language, seed: u64) -> Result<Case> {
    let (source, buffers) = Generator::new(language, seed).program();
    let mut case = Case {
        id: format!("generated/{}/{seed}", language.name()),
        lang: language.name().into(),
        source,
        stage: Some("compute".into()),
        entry: Some("main".into()),
        tags: vec!["well-defined".into()],
        targets: ["spv", "wgsl", "hlsl", "glsl", "msl"].map(String::from).into(),
        ..Case::default()
    };
    let mut run = Run { dispatch: [1; 3], buffers, expect: Vec::new() };
    let shader = Shader { bytes: case.source.clone().into(), options: case.options()? };
    let (contents, findings) = interpret(&shader, &run).with_context(|| format!("{}:\n{}", case.id, case.source))?;
    ensure!(!findings.has_errors(), "{} is not well defined: {findings}", case.id);
    // A float that is zero may have either sign.
    let value = |&word: &[u8; 4]| match u32::from_le_bytes(word) {
        0 | 0x8000_0000 => json!([[0, 0], [0x8000_0000u32, 0x8000_0000u32]]),
        number => json!(number),
    };
    run.expect.push(Expectation {
        set: 0,
        binding: 0,
        ty: "u32".into(),
        values: contents[0].as_chunks().0.iter().map(value).collect(),
    });
    case.run = Some(run);
    Ok(case)
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::conformance::tests::assert_interpreted;

    #[test]
    fn generated_programs_keep_their_results_on_every_route() {
        for language in [Language::Wgsl, Language::Hlsl, Language::Glsl] {
            assert_interpreted(&(0..8).map(|seed| case(language, seed).unwrap()).collect::<Vec<_>>());
        }
    }
}
