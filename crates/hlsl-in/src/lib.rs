//! The HLSL front end. It follows DXC, and DXC's mapping to SPIR-V for bindings, locations and layouts.
//!
//! The whole source is parsed, but only what the entry points reach is checked and lowered, so a large shared header
//! costs little more than lexing it. `docs/hlsl.md` describes the language as users see it.

mod dump;
mod library;
mod lower;
mod options;
mod parse;
mod syntax;
mod types;
mod words;

use polyshade_base::{Diagnostics, FileId, Names, SourceMap};
use polyshade_cfamily::preprocess::{self, Dialect, Input, Preprocessed, Resolver};
use polyshade_ir::{Module, Stage};

use self::lower::Lowerer;
pub use self::options::{BufferLayout, Options, RegisterClass, RegisterShift, Version};
use self::words::Words;

/// Reads the HLSL in `file`. It gives nothing only after reporting an error.
pub fn lower(
    sources: &mut SourceMap,
    file: FileId,
    options: &Options,
    includes: &dyn Resolver,
    diagnostics: &mut Diagnostics,
) -> Option<Module> {
    analyze(sources, file, options, includes, diagnostics, false).map(|(module, _)| module)
}

/// The syntax tree of `file`, with lines and types. Its form changes between releases.
pub fn syntax_tree(
    sources: &mut SourceMap,
    file: FileId,
    options: &Options,
    includes: &dyn Resolver,
    diagnostics: &mut Diagnostics,
) -> Option<String> {
    let options = Options { check_unreached: true, ..*options };
    analyze(sources, file, &options, includes, diagnostics, true).map(|(_, tree)| tree)
}

/// The text of `file` after preprocessing.
pub fn preprocessed_text(
    sources: &mut SourceMap,
    file: FileId,
    options: &Options,
    includes: &dyn Resolver,
    diagnostics: &mut Diagnostics,
) -> Option<String> {
    let (mut names, mut found) = Default::default();
    let input = Input { file, defines: options.defines, includes };
    let output = preprocess::preprocess(input, &mut Macros(options), sources, &mut names, &mut found);
    output.explain(&found, &names, sources, diagnostics);
    (!found.has_errors()).then(|| output.to_text(&names))
}

fn analyze(
    sources: &mut SourceMap,
    file: FileId,
    options: &Options,
    includes: &dyn Resolver,
    diagnostics: &mut Diagnostics,
    wants_tree: bool,
) -> Option<(Module, String)> {
    let (mut module, mut found, mut tree) = (Module::default(), Diagnostics::default(), String::new());
    let input = Input { file, defines: options.defines, includes };
    let mut output = preprocess::preprocess(input, &mut Macros(options), sources, &mut module.names, &mut found);
    if !found.has_errors() {
        let (packing, library_start) = (matrix_packing(&output, &module.names, options), output.tokens.len());
        let mut tokens = std::mem::take(&mut output.tokens);
        library::append(&mut tokens, sources, &mut module.names, &mut found);
        let words = Words::new(&module.names);
        let input = parse::Input { tokens: &mut tokens, library_start, packing: &packing, words: &words };
        let syntax = parse::parse(input, &mut module.names, &mut found);
        drop(tokens);
        if !found.has_errors() {
            let mut lowerer = Lowerer::new(&syntax, &words, options, &mut module, &mut found, wants_tree);
            lowerer.run();
            if wants_tree {
                tree = dump::tree(&syntax, &lowerer, sources);
            }
        }
    }
    output.explain(&found, &module.names, sources, diagnostics);
    (!found.has_errors()).then_some((module, tree))
}

/// From which token on `#pragma pack_matrix` makes matrices row-major or not.
fn matrix_packing(output: &Preprocessed, names: &Names, options: &Options) -> Vec<(usize, bool)> {
    let pragmas = output.directives.iter().filter_map(|pragma| match pragma.tokens[..] {
        [name, _, order, _] if name.text(names) == "pack_matrix" => {
            Some((pragma.position, order.text(names) == "row_major"))
        }
        _ => None,
    });
    options.row_major.then_some((0, true)).into_iter().chain(pragmas).collect()
}

/// The macros that DXC defines when it writes SPIR-V.
struct Macros<'a>(&'a Options<'a>);

impl Dialect for Macros<'_> {
    fn predefined(&self, name: &str) -> Option<i64> {
        const STAGES: [(&str, i64, Option<Stage>); 9] = [
            ("PIXEL", 0, Some(Stage::Fragment)),
            ("VERTEX", 1, Some(Stage::Vertex)),
            ("GEOMETRY", 2, Some(Stage::Geometry)),
            ("HULL", 3, Some(Stage::TessControl)),
            ("DOMAIN", 4, Some(Stage::TessEvaluation)),
            ("COMPUTE", 5, Some(Stage::Compute)),
            ("LIBRARY", 6, None),
            ("MESH", 13, Some(Stage::Mesh)),
            ("AMPLIFICATION", 14, Some(Stage::Task)),
        ];
        let Self(options) = self;
        Some(match name.strip_prefix("__")? {
            "hlsl_dx_compiler" | "spirv__" | "polyshade__" | "SPIRV_MAJOR_VERSION__" | "DXC_VERSION_MAJOR" => 1,
            "SPIRV_MINOR_VERSION__" => options.spirv_minor_version.into(),
            "DXC_VERSION_MINOR" | "SHADER_TARGET_MINOR" => 8,
            "DXC_VERSION_RELEASE" => 2505,
            "DXC_VERSION_COMMITS" => 0,
            "HLSL_VERSION" => options.version as i64,
            "HLSL_ENABLE_16_BIT" if options.enable_16bit_types => 1,
            "SHADER_TARGET_MAJOR" => 6,
            "SHADER_TARGET_STAGE" => STAGES.iter().find(|row| row.2 == options.stage).map_or(6, |row| row.1),
            other => {
                let stage = other.strip_prefix("SHADER_STAGE_")?;
                STAGES.iter().find(|row| row.0 == stage)?.1
            }
        })
    }
}
