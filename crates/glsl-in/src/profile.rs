//! `#version`, `#extension` and the pragmas: which language a source is in.

use polyshade_base::{Diagnostic, Diagnostics, Names, Span};
use polyshade_cfamily::preprocess::{Dialect, Preprocessed};
use polyshade_cfamily::{Failure, Outcome, Token, bail};
use polyshade_ir::Stage;

use crate::Options;
use crate::extensions::{self, Features, Gate};

/// An extension counts as enabled throughout the source if it is enabled anywhere.
pub struct Profile {
    pub version: u16,
    pub is_es: bool,
    pub features: Features,
    pub stage: Option<Stage>,
    pub uses_vulkan_memory_model: bool,
    pub is_all_invariant: bool,
    is_forced: bool,
    accepts_opengl: bool,
    declared: Option<Span>,
    warnings: Vec<Diagnostic>,
}

const DESKTOP_VERSIONS: [u16; 13] = [110, 120, 130, 140, 150, 330, 400, 410, 420, 430, 440, 450, 460];

/// The names in `#pragma shader_stage`, in the order of [`Stage::ALL`].
const STAGE_NAMES: &str =
    "vertex tesscontrol tesseval geometry fragment compute task mesh raygen intersect anyhit closest miss callable";

impl Profile {
    pub fn new(options: &Options) -> Self {
        let (version, is_es) = options.version.unwrap_or((110, false));
        Self {
            version,
            is_es,
            features: Features::empty(),
            stage: options.stage,
            uses_vulkan_memory_model: false,
            is_all_invariant: false,
            is_forced: options.version.is_some(),
            accepts_opengl: options.accept_opengl,
            declared: None,
            warnings: Vec::new(),
        }
    }

    #[inline]
    pub fn allows(&self, gate: Gate) -> bool {
        self.version >= if self.is_es { gate.es } else { gate.desktop } || self.features.intersects(gate.features)
    }

    #[inline]
    pub fn has(&self, features: Features) -> bool {
        self.features.intersects(features)
    }

    /// Whether `attribute`, `varying` and `gl_FragColor` are still in the language.
    pub fn is_legacy(&self) -> bool {
        !self.is_es && self.version < 420
    }

    /// Fails unless `gate` lets the source use `what`.
    #[inline]
    pub fn require(&self, gate: Gate, span: Span, what: &str) -> Outcome<()> {
        if self.allows(gate) { Ok(()) } else { Err(self.unavailable(gate, span, what)) }
    }

    #[cold]
    pub fn unavailable(&self, gate: Gate, span: Span, what: &str) -> Failure {
        let (version, suffix) = if self.is_es { (gate.es, " es") } else { (gate.desktop, "") };
        let by_version = (version != Gate::NEVER).then(|| format!("`#version {version}{suffix}`"));
        let by_extension = extensions::provider(gate.features).map(|name| format!("`#extension GL_{name} : require`"));
        let ways: Vec<_> = by_version.into_iter().chain(by_extension).collect();
        match ways[..] {
            [] => Failure::new(span, format!("{what} is not in GLSL{}", if self.is_es { " ES" } else { "" })),
            _ => Failure::new(span, format!("{what} needs {}", ways.join(" or "))),
        }
    }

    /// Takes in the pragmas, and checks that Vulkan has this version. `start` is where the file starts.
    pub fn finish(
        &mut self,
        output: &Preprocessed,
        names: &Names,
        default_stage: Option<Stage>,
        start: u32,
        diagnostics: &mut Diagnostics,
    ) {
        self.warnings.drain(..).for_each(|warning| diagnostics.push(warning));
        if let Err(failure) = self.read_pragmas(output, names) {
            failure.report(diagnostics);
        }
        let span = self.declared.unwrap_or(Span { start, end: start });
        let least = if !self.is_es {
            140
        } else if self.accepts_opengl {
            300
        } else {
            310
        };
        if self.version < least && !diagnostics.has_errors() {
            let error = Diagnostic::error(span, "Vulkan needs `#version 140` or later, or `#version 310 es` or later");
            let is_webgl = self.is_es && self.version == 300;
            diagnostics.push(if is_webgl { error.help("`--auto-map` accepts `300 es`") } else { error });
        }
        self.stage = self.stage.or(default_stage);
        if self.stage.is_none() {
            let error = Diagnostic::error(Span::NONE, "neither the file's name nor its text says its stage");
            diagnostics.push(error.help("name the stage with `--stage`, or with `#pragma shader_stage(…)`"));
        }
    }

    fn read_pragmas(&mut self, output: &Preprocessed, names: &Names) -> Outcome<()> {
        let mut stated = None;
        for pragma in output.directives.iter().filter(|directive| directive.is_pragma) {
            match pragma.tokens.iter().map(|token| token.text(names)).collect::<Vec<_>>()[..] {
                ["use_vulkan_memory_model"] => self.uses_vulkan_memory_model = true,
                ["STDGL", "invariant", "(", "all", ")"] => self.is_all_invariant = true,
                ["shader_stage", "(", name, ")"] => {
                    let span = pragma.tokens[2].span;
                    let Some(position) = STAGE_NAMES.split(' ').position(|known| known == name) else {
                        bail!(span, "`{name}` is not a stage");
                    };
                    if stated.replace(position).is_some_and(|earlier| earlier != position) {
                        bail!(span, "an earlier `#pragma shader_stage` gives another stage");
                    }
                    self.stage = self.stage.or(Some(Stage::ALL[position]));
                }
                _ => {}
            }
        }
        Ok(())
    }

    fn read_version(&mut self, words: &[&str], span: Span, position: usize) -> Outcome<()> {
        if self.declared.replace(span).is_some() || position > 0 {
            bail!(span, "`#version` must come first, and once");
        }
        let version = words.first().and_then(|number| number.parse().ok()).unwrap_or(0);
        let is_es = match (version, words.get(1..).unwrap_or_default()) {
            (100, []) | (300 | 310 | 320, ["es"]) => true,
            (_, []) | (150.., ["core" | "compatibility"]) if DESKTOP_VERSIONS.contains(&version) => false,

            _ => bail!(span, "`{}` is not a version of GLSL", words.join(" ")),
        };
        if !self.is_forced {
            (self.version, self.is_es) = (version, is_es);
        }
        Ok(())
    }

    fn read_extension(&mut self, words: &[&str], span: Span) -> Outcome<()> {
        let &[name, ":", behavior @ ("require" | "enable" | "warn" | "disable")] = words else {
            bail!(span, "expected `#extension NAME : require`, `enable`, `warn` or `disable`");
        };
        match (name.strip_prefix("GL_").and_then(extensions::find), behavior) {
            (None, "require" | "enable") if name == "all" => bail!(span, "`all` takes only `warn` or `disable`"),
            (None, _) if name == "all" => {}
            // Build scripts probe for these very words.
            (None, "require") => bail!(span, "'#extension' : extension not supported: {name}"),
            (None, _) => {
                self.warnings
                    .push(Diagnostic::warning(span, format!("'#extension' : extension not supported: {name}")));
            }
            (Some(_), "disable") => {}
            (Some(features), _) => self.features |= features,
        }
        Ok(())
    }
}

impl Dialect for Profile {
    fn predefined(&self, name: &str) -> Option<i64> {
        match name.strip_prefix("GL_") {
            Some("ES" | "es_profile" | "FRAGMENT_PRECISION_HIGH") if self.is_es => Some(1),
            Some("core_profile" | "FRAGMENT_PRECISION_HIGH") => (!self.is_es).then_some(1),
            Some(extension) => extensions::find(extension).map(|_| 1),
            None if name == "__VERSION__" => Some(self.version.into()),
            None => (name == "VULKAN").then_some(100),
        }
    }

    fn directive(&mut self, tokens: &[Token], position: usize, names: &Names) -> Outcome<bool> {
        let words: smallvec::SmallVec<[_; 4]> = tokens.iter().map(|token| token.text(names)).collect();
        let span = tokens[0].span.to(tokens[tokens.len() - 1].span);
        match words[0] {
            "version" => self.read_version(&words[1..], span, position)?,
            "extension" => self.read_extension(&words[1..], span)?,
            _ => return Ok(false),
        }
        Ok(true)
    }

    fn numbers_files(&self) -> bool {
        true
    }
}
