//! The GLSL front end, for Vulkan. It follows the specification, and glslang where that leaves room.
//!
//! The whole source is parsed, then each declaration is checked and lowered in order. GLSL's types are the IR's own.
//! `docs/glsl.md` describes the language as users see it.

mod extensions;
mod lower;
mod parse;
mod profile;
mod syntax;
mod words;

use polyshade_base::{Diagnostics, FileId, SourceMap};
use polyshade_cfamily::preprocess::{self, Input, Resolver};
use polyshade_ir::{Module, Stage};

use self::profile::Profile;
use self::words::Words;

/// How to read GLSL.
#[derive(Clone, Copy, Debug, Default)]
pub struct Options<'a> {
    /// The stage, which overrules `#pragma shader_stage`.
    pub stage: Option<Stage>,
    /// The stage if there is no such pragma.
    pub default_stage: Option<Stage>,
    /// The name that `main` gets in the output.
    pub entry: Option<&'a str>,
    /// Macros: a name, with parameters if it has any, and a body.
    pub defines: &'a [(String, String)],
    /// A version, and whether it is of OpenGL ES, that overrules `#version`.
    pub version: Option<(u16, bool)>,
    /// Gives a binding to each resource that has none.
    pub auto_bind: bool,
    /// Gives a location to each input and output that has none.
    pub auto_locate: bool,
    /// Accepts sources for OpenGL and WebGL 2, whose loose uniforms are gathered in one block.
    pub accept_opengl: bool,
    /// What to add to the bindings of each [`ResourceClass`], by its discriminant.
    pub binding_bases: [u32; 5],
}

/// The kinds of resource whose bindings can be shifted separately.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum ResourceClass {
    /// Separate samplers.
    Sampler,
    /// Textures, with a sampler or without.
    Texture,
    /// Storage images.
    Image,
    /// Uniform blocks.
    Uniform,
    /// Storage blocks.
    Storage,
}

/// Reads the GLSL in `file`. It gives nothing only after reporting an error.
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
    analyze(sources, file, options, includes, diagnostics, true)?.1
}

fn analyze(
    sources: &mut SourceMap,
    file: FileId,
    options: &Options,
    includes: &dyn Resolver,
    diagnostics: &mut Diagnostics,
    wants_tree: bool,
) -> Option<(Module, Option<String>)> {
    let mut tree = None;
    let (mut module, mut found, mut profile) = (Module::default(), Diagnostics::default(), Profile::new(options));
    let input = Input { file, defines: options.defines, includes };
    let mut output = preprocess::preprocess(input, &mut profile, sources, &mut module.names, &mut found);
    profile.finish(&output, &module.names, options.default_stage, sources.files[file].start, &mut found);
    if !found.has_errors() {
        let (mut tokens, words) = (std::mem::take(&mut output.tokens), Words::new(&module.names, &profile));
        let syntax = parse::parse(&mut tokens, &words, &mut module.names, &mut found);
        drop(tokens);
        tree = lower::lower(&syntax, &words, &profile, options, &mut module, wants_tree.then_some(sources), &mut found);
    }
    found.sort();
    output.explain(&found, &module.names, sources, diagnostics);
    (!found.has_errors()).then_some((module, tree))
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
    let output = preprocess::preprocess(input, &mut Profile::new(options), sources, &mut names, &mut found);
    output.explain(&found, &names, sources, diagnostics);
    (!found.has_errors()).then(|| output.to_text(&names))
}
