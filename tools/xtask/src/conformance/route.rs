//! Takes one case along a route through the compiler, and judges what comes out.

use anyhow::{Context, Result, bail};
use clap::Args;
use polyshade::{
    BufferLayout, Dispatch, GlslVersion, Language, Module, Options, Report, Safety, Source, Stage, Target, TexelFormat,
};

use super::case::{Case, Run, Verdict};
use super::compare;
use crate::peers;
use crate::vulkan::{Bytes, Driver, Job};

/// A way from a source to its results.
#[derive(Args, Clone, Copy, Default)]
pub struct Route {
    /// Translate to this language first, and compile that back; `spv` writes, reads and writes again
    #[arg(long, value_name = "TARGET")]
    pub to: Option<Target>,
    /// Translate every case, whatever its `targets` say
    #[arg(long, requires = "to")]
    pub any_target: bool,
    /// Optimize
    #[arg(short = 'O')]
    pub optimize: bool,
    /// Write debug information
    #[arg(short = 'g')]
    pub debug_info: bool,
    /// Run on the interpreter, not on Vulkan
    #[arg(long)]
    pub interpret: bool,
    /// Let an independent compiler make the SPIR-V, of the source or of what `--to` gives
    #[arg(long, conflicts_with = "interpret")]
    pub peer: bool,
}

/// A shader on its way.
pub struct Shader {
    pub bytes: Vec<u8>,
    pub options: Options,
}

impl Shader {
    pub fn source(&self) -> Source<'_> {
        Source::new("shader", &self.bytes)
    }

    fn compile(&self, target: Target) -> Result<Vec<u8>, Report> {
        Ok(polyshade::compile(self.source(), target, &self.options)?.bytes().into())
    }
}

impl Route {
    /// Whether the route applies to `case`.
    pub fn takes(self, case: &Case) -> bool {
        let is_listed = |target: Target| {
            target == Target::Spirv
                || self.any_target
                || case.run.is_some() && case.targets.is_empty()
                || case.targets.iter().any(|name| name == target.name())
        };
        (case.run.is_some() || !self.interpret)
            && self.to.is_none_or(|target| case.expect == Verdict::Accept && is_listed(target))
    }

    /// Why `case` fails, if it does.
    pub fn judge(self, case: &Case, driver: &mut Driver) -> Result<()> {
        let mut shader = Shader { bytes: case.source.clone().into(), options: case.options()? };
        // A validation case is about the whole module unless it asks for the checks of a pipeline.
        if case.expect == Verdict::Reject || case.targets.is_empty() && case.lang == "wgsl" && case.run.is_none() {
            shader.options.entry.take_if(|_| case.lang == "wgsl" && case.overrides.is_none());
            return match (polyshade::check(shader.source(), &shader.options), case.expect) {
                (Ok(_), Verdict::Reject) => bail!("wrongly accepted"),
                (Err(report), Verdict::Accept) => Err(report).context("wrongly rejected"),
                _ => Ok(()),
            };
        }
        let shader = self.translate(self.configure(shader))?;
        if let (true, Some(run)) = (self.interpret, &case.run) {
            let (contents, findings) = interpret(&shader, run)?;
            if case.has_tag("well-defined") && !findings.is_empty() {
                return Err(findings).context("not well defined");
            }
            return compare::check(run, &contents).context("wrong result");
        }
        let module = self.to_spirv(&shader)?;
        if !self.peer && entry_points(&module).next().is_some() {
            peers::validate(&module, shader.options.environment, case.allows_any_layout() || self.to.is_some())
                .context("invalid output")?;
        }
        let Some(run) = &case.run else { return Ok(()) };
        let entry = entry_points(&module).next().context("invalid output: no entry point")?;
        let buffers = run.buffers.iter().map(|buffer| buffer.filled()).collect();
        let job = Job::Dispatch {
            module: Bytes(module),
            entry,
            workgroups: run.dispatch,
            buffers,
            is_guarded: case.lang == "wgsl",
        };
        compare::check(run, &driver.submit(&job).context("not executed")?).context("wrong result")
    }

    /// The shader with the options that the route asks for. Its pipeline is Vulkan's, with no buffer of base indices.
    pub fn configure(self, mut shader: Shader) -> Shader {
        let options = &mut shader.options;
        (options.optimize, options.debug_info) = (self.optimize, self.debug_info);
        (options.text.glsl_version, options.text.base_indices) = (GlslVersion::Vulkan, Some(false));
        shader
    }

    /// The shader as the language that `--to` names, with the options to read that.
    pub fn translate(self, mut shader: Shader) -> Result<Shader> {
        let Some(target) = self.to else { return Ok(shader) };
        let mut options = Options::default();
        if matches!(target, Target::Hlsl | Target::Glsl) {
            // These are read one entry point at a time.
            let module = Module::parse(shader.source(), &shader.options).context("wrongly rejected")?;
            if let Some(first) =
                module.reflect(target, &shader.options).context("wrongly rejected")?.entry_points.first()
            {
                options.stage = Stage::ALL.iter().copied().find(|stage| stage.name() == first.stage);
                options.entry = Some(first.output_name.clone());
                shader.options.entry.get_or_insert(first.name.clone());
            }
        }
        let bytes = shader.compile(target).context("wrongly rejected")?;
        options.language = Some(
            Language::from_name(target.name()).with_context(|| format!("`{}` cannot be read back", target.name()))?,
        );
        (options.environment, options.native) = (shader.options.environment, shader.options.native);
        (options.layout, options.enable_16bit_types) = (BufferLayout::Direct3D, true);
        if target != Target::Wgsl {
            options.safety = Some(Safety::ARITHMETIC);
        }
        Ok(Shader { bytes, options })
    }

    pub fn to_spirv(self, shader: &Shader) -> Result<Vec<u8>> {
        let Options { language, stage, entry, .. } = &shader.options;
        match (self.peer, language) {
            (true, Some(language @ (Language::Wgsl | Language::Hlsl | Language::Glsl))) => {
                let (source, entry) = (String::from_utf8_lossy(&shader.bytes), entry.as_deref().unwrap_or("main"));
                peers::compile(&source, *language, stage.unwrap_or(Stage::Compute), entry)
                    .context("refused by the peer")
            }
            _ => shader.compile(Target::Spirv).context(if self.to.is_some() {
                "not read back"
            } else {
                "wrongly rejected"
            }),
        }
    }
}

/// The contents of the run's buffers after the interpreter has run `shader`, and its findings.
pub fn interpret(shader: &Shader, run: &Run) -> Result<(Vec<Vec<u8>>, Report)> {
    let mut dispatch = Dispatch::new(run.dispatch);
    for buffer in run.buffers.iter().map(|buffer| buffer.filled()) {
        let at = (buffer.set, buffer.binding);
        dispatch = match &buffer.format {
            Some(name) => {
                dispatch.texture(at, texel_format(name).context("the format is unknown")?, None, buffer.data.0)
            }
            None => dispatch.buffer(at, buffer.data.0),
        };
    }
    let module = Module::parse(shader.source(), &shader.options).context("wrongly rejected")?;
    let finished = module.run(dispatch, &shader.options).context("not executed")?;
    let contents =
        run.buffers.iter().map(|buffer| finished.bytes((buffer.set, buffer.binding)).unwrap_or_default().to_vec());
    Ok((contents.collect(), finished.findings().clone()))
}

/// The format that Vulkan calls `name`, such as `r32g32_sfloat`.
fn texel_format(name: &str) -> Option<TexelFormat> {
    let (channels, kind) = name.split_once('_')?;
    let width = channels.rsplit(char::is_alphabetic).next()?;
    TexelFormat::from_name(&format!("{}{width}{}", channels.replace(width, ""), kind.replace("sfloat", "float")))
}

/// The names of the entry points in a SPIR-V binary.
pub fn entry_points(module: &[u8]) -> impl Iterator<Item = String> {
    const ENTRY_POINT: u16 = 15;
    let mut rest = module.get(20..).unwrap_or_default();
    let instructions = std::iter::from_fn(move || {
        let &[low, high, length @ ..] = rest.first_chunk::<4>()?;
        Some((u16::from_le_bytes([low, high]), rest.split_off(..4 * usize::from(u16::from_le_bytes(length)).max(1))?))
    });
    let name =
        |bytes: &[u8]| Some(std::ffi::CStr::from_bytes_until_nul(bytes.get(12..)?).ok()?.to_string_lossy().into());
    instructions.filter(|instruction| instruction.0 == ENTRY_POINT).filter_map(move |instruction| name(instruction.1))
}
