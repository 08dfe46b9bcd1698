//! glslc's command line. Its flags have one dash, take joined values, and some apply only to the files after them.

use std::path::PathBuf;

use polyshade::shaderc::{self, Config, UniformKind};
use polyshade::{Environment, Language, Options, Stage};

/// The stages as `-fshader-stage` names them.
const STAGES: [(&[&str], Stage); 14] = [
    (&["vertex", "vert"], Stage::Vertex),
    (&["fragment", "frag"], Stage::Fragment),
    (&["tesscontrol", "tesc"], Stage::TessControl),
    (&["tesseval", "tese"], Stage::TessEvaluation),
    (&["geometry", "geom"], Stage::Geometry),
    (&["compute", "comp"], Stage::Compute),
    (&["task"], Stage::Task),
    (&["mesh"], Stage::Mesh),
    (&["raygen", "rgen"], Stage::RayGeneration),
    (&["intersection", "rint"], Stage::Intersection),
    (&["anyhit", "rahit"], Stage::AnyHit),
    (&["closest", "rchit"], Stage::ClosestHit),
    (&["miss", "rmiss"], Stage::Miss),
    (&["callable", "rcall"], Stage::Callable),
];

/// What to make of each input. Where several are asked for, the last here counts.
#[derive(Clone, Copy, Default, PartialEq, Eq, PartialOrd, Ord)]
pub enum Product {
    /// One module, as `a.spv`.
    #[default]
    Linked,
    Binary,
    Assembly,
    Preprocessed,
    Dependencies,
}

/// How the words of a binary are written.
#[derive(Clone, Copy, Default, PartialEq, Eq)]
pub enum Words {
    #[default]
    Binary,
    Numbers,
    Initializer,
}

pub struct Input {
    pub path: PathBuf,
    pub language: Option<Language>,
    pub stage: Option<Stage>,
    pub entry: Option<String>,
}

/// The kinds of resource as `-fubo-binding-base` and its kin name them.
const BASES: [(&str, UniformKind); 7] = [
    ("sampler", UniformKind::Sampler),
    ("texture", UniformKind::Texture),
    ("image", UniformKind::Image),
    ("ubo", UniformKind::Buffer),
    ("cbuffer", UniformKind::Buffer),
    ("ssbo", UniformKind::StorageBuffer),
    ("uav", UniformKind::UnorderedAccess),
];

#[derive(Default)]
pub struct Arguments {
    pub inputs: Vec<Input>,
    pub product: Product,
    pub words: Words,
    pub output: Option<PathBuf>,
    pub folders: Vec<PathBuf>,
    pub writes_depfile: bool,
    pub depfile: Option<PathBuf>,
    pub rule_target: Option<String>,
    pub config: Config,
    /// What to print instead of compiling.
    pub answer: Option<String>,

    language: Option<Language>,
    stage: Option<Stage>,
    entry: Option<String>,
}

type Rest = std::iter::Peekable<std::vec::IntoIter<String>>;

impl Arguments {
    pub fn parse(words: Vec<String>) -> Result<Self, String> {
        let mut arguments = Self::default();

        let mut rest = words.into_iter().peekable();
        while let Some(word) = rest.next() {
            if word == "-" || !word.starts_with('-') {
                let Self { language, stage, .. } = arguments;
                arguments.inputs.push(Input { path: word.into(), language, stage, entry: arguments.entry.clone() });
            } else if !arguments.switch(&word)
                && !arguments.setting(&word)?
                && !arguments.with_value(&word, &mut rest)?
            {
                return Err(format!("unknown argument: '{word}'"));
            }
        }
        if arguments.answer.is_none() {
            arguments.check()?;
        }
        Ok(arguments)
    }

    fn switch(&mut self, word: &str) -> bool {
        match word {
            "-c" => self.product = self.product.max(Product::Binary),
            "-S" => self.product = self.product.max(Product::Assembly),
            "-E" => self.product = self.product.max(Product::Preprocessed),
            "-M" | "-MM" => (self.product, self.config.hides_warnings) = (Product::Dependencies, true),
            "-MD" => self.writes_depfile = true,
            "-O" | "-Os" | "-O0" => self.config.options.optimize = word != "-O0",
            "-g" => self.config.options.debug_info = true,
            "-w" => self.config.hides_warnings = true,
            "-Werror" => self.config.warnings_are_errors = true,
            "-fauto-bind-uniforms" => self.config.options.auto_bind = true,
            "-fauto-map-locations" => self.config.options.auto_locate = true,
            "-fpreserve-bindings" => self.config.options.keep_unused = true,
            "-finvert-y" => self.config.options.invert_y = true,
            "-fhlsl-16bit-types" => self.config.options.enable_16bit_types = true,
            // HLSL is always read so.
            "-fhlsl-iomap" | "-fhlsl-offsets" => {}
            "--version" => {
                self.answer =
                    Some(format!("shaderc-compatible polyshade {}\n\nTarget: SPIR-V 1.0\n", env!("CARGO_PKG_VERSION")))
            }
            "-h" | "--help" => self.answer = Some(include_str!("help.txt").to_owned()),
            _ => return false,
        }
        true
    }

    /// A flag of the form `-name=value`.
    fn setting(&mut self, word: &str) -> Result<bool, String> {
        let Some((name, value)) = word.split_once('=') else { return Ok(false) };
        let invalid = || format!("invalid value '{value}' in '{word}'");
        match name {
            "-fshader-stage" => {
                self.stage = Some(stage_named(value).ok_or_else(|| format!("stage not recognized: '{value}'"))?)
            }
            "-fentry-point" => self.entry = Some(value.to_owned()),
            "-std" => {
                let (version, profile) = shaderc::split_version(value).ok_or_else(invalid)?;
                self.config.options.glsl_source_version = Some((version, profile == "es"));
            }
            "-mfmt" => {
                let formats = [("bin", Words::Binary), ("num", Words::Numbers), ("c", Words::Initializer)];
                self.words = formats.iter().find(|format| format.0 == value).ok_or_else(invalid)?.1;
            }
            "--target-env" if value.starts_with("opengl") => {
                return Err("polyshade writes SPIR-V for Vulkan only".to_owned());
            }
            "--target-env" if value == "vulkan" => self.config.options.environment = Environment::Vulkan1_0,
            "--target-env" => self.config.options.environment = Environment::from_name(value).ok_or_else(invalid)?,
            "--target-spv" => {
                let minor = value.strip_prefix("spv1.").and_then(|minor| minor.parse().ok());
                self.config.spirv_minor_version = Some(minor.filter(|&minor| minor <= 6).ok_or_else(invalid)?);
            }
            _ => return Ok(false),
        }
        Ok(true)
    }

    /// A flag whose value is joined to it, or is the next word.
    fn with_value(&mut self, word: &str, rest: &mut Rest) -> Result<bool, String> {
        let kind = word.strip_prefix("-f").and_then(|kind| kind.strip_suffix("-binding-base"));
        if let Some(&(_, kind)) = BASES.iter().find(|base| Some(base.0) == kind) {
            let stage = rest.next_if(|next| stage_named(next).is_some()).and_then(|name| stage_named(&name));
            let amount = rest.next().and_then(|amount| amount.parse().ok());
            self.config.bases.push((kind, stage, amount.ok_or_else(|| format!("invalid offset value for {word}"))?));
            return Ok(true);
        }
        let Some(flag) = ["-MF", "-MT", "-o", "-I", "-D", "-x"].into_iter().find(|flag| word.starts_with(flag)) else {
            return Ok(false);
        };
        let joined = Some(&word[flag.len()..]).filter(|joined| !joined.is_empty()).map(str::to_owned);
        let value = joined
            .or_else(|| rest.next())
            .ok_or_else(|| format!("argument to '{flag}' is missing (expected 1 value)"))?;
        match (flag, value.as_str()) {
            ("-MF", _) => self.depfile = Some(value.into()),
            ("-MT", _) => self.rule_target = Some(value),
            ("-o", _) => self.output = Some(value.into()),
            ("-I", _) => self.folders.push(value.into()),
            // Unlike a C compiler, glslc defines a macro without a value as nothing.
            ("-D", _) => self.config.options.set("define", &if value.contains('=') { value } else { value + "=" })?,
            (_, "glsl" | "hlsl") => self.language = Language::from_name(&value),
            _ => return Err(format!("language not recognized: '{value}'")),
        }
        Ok(true)
    }

    fn check(&self) -> Result<(), &'static str> {
        let has_several = self.inputs.len() > 1;
        let names_rule = self.depfile.is_some() || self.rule_target.is_some();
        Err(match self.product {
            _ if self.inputs.is_empty() => "no input files",
            Product::Linked if has_several => {
                "linking multiple files is not supported yet. Use -c to compile files individually."
            }
            _ if has_several && self.output.is_some() => "cannot specify -o when generating multiple output files",
            Product::Dependencies if self.writes_depfile => {
                "both -M (or -MM) and -MD are specified. Only one should be used at one time."
            }
            product if names_rule && product != Product::Dependencies && !self.writes_depfile => {
                "to generate dependencies you must specify either -M (-MM) or -MD"
            }
            _ if names_rule && has_several => {
                "to specify dependency info file name or dependency info target, only one input file is allowed."
            }
            product if product > Product::Binary && self.words != Words::Binary => "-mfmt needs binary output",
            _ => return Ok(()),
        })
    }

    /// The library's options for an input whose name says `stage`.
    pub fn options(&self, input: &Input, stage: Option<Stage>) -> Options {
        let mut options = self.config.options_for(input.stage, stage);
        let is_hlsl = input.path.extension().is_some_and(|extension| extension == "hlsl");
        options.language = input.language.or(Some(if is_hlsl { Language::Hlsl } else { Language::Glsl }));
        options.entry = input.entry.clone();
        options
    }
}

fn stage_named(name: &str) -> Option<Stage> {
    STAGES.iter().find(|row| row.0.contains(&name)).map(|row| row.1)
}
