//! What the fuzz targets check: no input makes a panic, and what is accepted goes through every pass and writer.
//!
//! `cargo fuzz` builds with debug assertions, so the verifier runs after the front end and after each pass.

use polyshade::{Dispatch, Environment, Language, Module, Options, Source, Stage, Target};

/// Reads `bytes`, and writes and runs what comes of them. Their length picks among the options.
pub fn translate(bytes: &[u8], language: Language) {
    let (mut options, choice) = (Options::default(), bytes.len() / 4);
    options.language = Some(language);
    options.environment = Environment::ALL[choice % Environment::ALL.len()];
    (options.optimize, options.debug_info, options.native) = (choice % 2 == 0, choice % 7 == 0, true);
    if matches!(language, Language::Hlsl | Language::Glsl) {
        let mentions = |word: &[u8]| bytes.windows(word.len()).any(|window| window == word);
        let is_compute = mentions(b"numthreads") || mentions(b"local_size");
        options.stage = Some(if is_compute {
            Stage::Compute
        } else {
            [Stage::Fragment, Stage::Vertex][usize::from(mentions(b"Position"))]
        });
    }
    let module = match Module::parse(Source::new("input", bytes), &options) {
        Ok(module) => module,
        Err(report) => return drop(report.to_string()),
    };
    for &target in Target::ALL.iter().filter(|&&target| !matches!(target, Target::Ron | Target::SpirvAssembly)) {
        if let Err(report) = module.clone().write(target, &options) {
            drop(report.to_string());
        }
    }
    let dispatch = (0..4).fold(Dispatch::new([1, 1, 1]), |dispatch, binding| dispatch.buffer((0, binding), [1; 256]));
    drop(module.run(dispatch.step_limit(2000), &options).map(|run| run.to_string()));
}

/// Preprocesses `bytes` as HLSL and as GLSL. They can include themselves as `a`.
pub fn preprocess(bytes: &[u8]) {
    let mut options = Options::default();
    let files = std::collections::BTreeMap::from([("a".to_owned(), String::from_utf8_lossy(bytes).into_owned())]);
    options.includes = Some(std::sync::Arc::new(files));
    for name in ["input.hlsl", "input.frag"] {
        drop(polyshade::preprocess(Source::new(name, bytes), &options).map_err(|report| report.to_string()));
    }
}
