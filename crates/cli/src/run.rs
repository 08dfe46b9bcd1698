//! The command `run`.

use std::path::{Path, PathBuf};

use clap::Args;
use polyshade::{BindPoint, Dispatch, Module, Source, Stage, TexelFormat};

use crate::arguments::DiagnosticStyle;
use crate::batch::{self, Failure};
use crate::files;
use crate::flags::Flags;

#[derive(Args)]
pub struct Run {
    /// The compute shader; `-` is standard input
    #[arg(value_name = "FILE")]
    file: PathBuf,
    /// Bind a buffer, as `0:0=u32:3,5,7`, `0:1=@FILE` or `0:2=zero:SIZE`; `push=` sets the push constants
    #[arg(long = "buffer", value_name = "SET:BINDING=DATA", value_parser = parse_buffer)]
    buffers: Vec<(BindPoint, Data)>,
    /// Bind a texture, as `0:0=rgba8unorm:16x16:zero:1024`; the data is as for a buffer
    #[arg(long = "texture", value_name = "SET:BINDING=FORMAT:SIZE:DATA", value_parser = parse_texture)]
    textures: Vec<Texture>,
    /// Write what a buffer or a texture holds afterwards to a file
    #[arg(long = "save", value_name = "SET:BINDING=FILE", value_parser = parse_save)]
    saves: Vec<(BindPoint, PathBuf)>,
    /// How many workgroups to run
    #[arg(long, value_name = "X[,Y[,Z]]", default_value = "1", value_parser = parse_extents)]
    dispatch: [u32; 3],
    /// The size of a subgroup, unless the shader asks for one
    #[arg(long, value_name = "N", default_value_t = Dispatch::SUBGROUP_SIZE)]
    subgroup_size: u32,
    /// Stop after so many instructions, counted over all invocations
    #[arg(long, value_name = "N", default_value_t = Dispatch::STEP_LIMIT)]
    step_limit: u64,
    /// How to print errors and warnings
    #[arg(long, value_name = "STYLE", default_value = "full")]
    diagnostics: DiagnosticStyle,
    #[command(flatten)]
    flags: Flags,
}

#[derive(Clone)]
enum Data {
    Bytes(Vec<u8>),
    File(PathBuf),
}

#[derive(Clone)]
struct Texture {
    at: BindPoint,
    format: TexelFormat,
    size: [u32; 3],
    data: Data,
}

pub fn run(arguments: &Run) -> bool {
    let mut options = arguments.flags.to_options();
    options.stage.get_or_insert(Stage::Compute);
    batch::run(arguments.diagnostics, || {
        let path = &arguments.file;
        let module = Module::parse(Source::new(&files::display_name(path), &files::read(path)?), &options)?;
        let run = module.run(arguments.to_dispatch()?, &options)?;
        files::write(Path::new("-"), run.to_string().as_bytes())?;
        for (at, path) in &arguments.saves {
            let unbound = || Failure::Io(format!("nothing is bound where `--save` for `{}` says", path.display()));
            files::write(path, run.bytes(*at).ok_or_else(unbound)?)?;
        }
        let findings = run.findings().clone();
        if findings.has_errors() { Err(findings.into()) } else { Ok(findings) }
    })
}

impl Run {
    fn to_dispatch(&self) -> Result<Dispatch, Failure> {
        let mut dispatch = Dispatch::new(self.dispatch).subgroup_size(self.subgroup_size).step_limit(self.step_limit);
        for (at, data) in &self.buffers {
            dispatch = dispatch.buffer(*at, data.read()?);
        }
        for Texture { at, format, size, data } in &self.textures {
            dispatch = dispatch.texture(*at, *format, Some(*size), data.read()?);
        }
        Ok(dispatch)
    }
}

impl Data {
    fn read(&self) -> Result<Vec<u8>, Failure> {
        match self {
            Self::Bytes(bytes) => Ok(bytes.clone()),
            Self::File(path) => files::read(path),
        }
    }
}

/// The place before the `=` of `text`, and what follows it.
fn parse_place(text: &str) -> Result<(BindPoint, &str), String> {
    let (place, rest) = text.split_once('=').ok_or("expected `SET:BINDING=` first")?;
    let at = match place.split(':').map(|number| number.trim().parse()).collect::<Result<Vec<u32>, _>>().as_deref() {
        _ if place == "push" => BindPoint::PUSH_CONSTANTS,
        Ok(&[set, binding]) => (set, binding).into(),
        Ok(&[set, binding, index]) => (set, binding, index).into(),
        _ => return Err(format!("expected `SET:BINDING`, `SET:BINDING:INDEX` or `push`, found `{place}`")),
    };
    Ok((at, rest))
}

fn parse_buffer(text: &str) -> Result<(BindPoint, Data), String> {
    let (at, data) = parse_place(text)?;
    Ok((at, parse_data(data)?))
}

fn parse_save(text: &str) -> Result<(BindPoint, PathBuf), String> {
    parse_place(text).map(|(at, path)| (at, path.into()))
}

fn parse_texture(text: &str) -> Result<Texture, String> {
    let (at, rest) = parse_place(text)?;
    let [format, size, data] =
        rest.splitn(3, ':').collect::<Vec<_>>().try_into().map_err(|_| "expected `FORMAT:SIZE:DATA`")?;
    let format = TexelFormat::from_name(format)
        .ok_or_else(|| format!("`{format}` is not a format such as `rgba8unorm` or `r32float`"))?;
    Ok(Texture { at, format, size: parse_extents(size)?, data: parse_data(data)? })
}

fn parse_extents(text: &str) -> Result<[u32; 3], String> {
    match text.split([',', 'x']).map(|number| number.trim().parse()).collect::<Result<Vec<u32>, _>>() {
        Ok(given) if given.len() <= 3 => Ok([0, 1, 2].map(|axis| given.get(axis).copied().unwrap_or(1))),
        _ => Err(format!("expected one to three whole numbers, found `{text}`")),
    }
}

fn parse_data(text: &str) -> Result<Data, String> {
    match text.strip_prefix('@') {
        Some(path) => Ok(Data::File(path.into())),
        None => polyshade::encode_numbers(text).map(Data::Bytes),
    }
}
