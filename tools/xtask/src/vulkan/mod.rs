//! Runs SPIR-V on Vulkan, in a process of its own so that a driver's crash or hang costs one case.

#![allow(unsafe_code, reason = "Vulkan is a foreign interface")]

mod descriptors;
mod device;
mod pipelines;

use std::io::{BufRead, BufReader, Write};
use std::process::{Child, Command, Stdio};
use std::sync::mpsc;
use std::time::Duration;

use anyhow::{Context, Result, anyhow};
use base64::Engine;
use base64::prelude::BASE64_STANDARD;
use serde::{Deserialize, Serialize};

/// How long a job may take.
const PATIENCE: Duration = Duration::from_secs(30);

/// The side of the picture that is drawn, in pixels.
pub const PICTURE_SIZE: u32 = 64;

/// Bytes, in JSON as base64. They are also read from a list of numbers after their type, as in `u32:3,5,7`.
#[derive(Clone, Default, Deserialize, Serialize)]
#[serde(try_from = "String", into = "String")]
pub struct Bytes(pub Vec<u8>);

impl From<Bytes> for String {
    fn from(bytes: Bytes) -> Self {
        BASE64_STANDARD.encode(bytes.0)
    }
}

impl TryFrom<String> for Bytes {
    type Error = String;

    fn try_from(text: String) -> Result<Self, String> {
        let bytes = if text.contains(':') {
            polyshade::encode_numbers(&text)
        } else {
            BASE64_STANDARD.decode(text).map_err(|error| error.to_string())
        };
        bytes.map(Self)
    }
}

#[derive(Clone, Deserialize, Serialize)]
pub struct Buffer {
    #[serde(default)]
    pub set: u32,
    pub binding: u32,
    pub kind: BufferKind,
    /// The format of a texel buffer, as Vulkan names it but in lower case.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub format: Option<String>,
    #[serde(default)]
    pub size: usize,
    #[serde(default)]
    pub data: Bytes,
}

#[derive(Clone, Copy, Deserialize, Serialize)]
#[serde(rename_all = "kebab-case")]
pub enum BufferKind {
    Storage,
    Uniform,
    UniformTexel,
    StorageTexel,
}

/// A texture, a sampler, or the two combined.
#[derive(Clone, Deserialize, Serialize)]
pub struct Sampled {
    pub set: u32,
    pub binding: u32,
    pub texture: Option<Texture>,
    /// Whether the sampler compares depths, if there is one.
    pub compares: Option<bool>,
}

#[derive(Clone, Deserialize, Serialize)]
pub struct Texture {
    pub shape: Shape,
    pub size: [u32; 3],
    pub levels: u32,
    pub is_depth: bool,
    /// The levels, one after another: four bytes of colour for each texel, or one `f32` of depth.
    pub texels: Bytes,
}

/// What a draw reads.
#[derive(Clone, Default, Deserialize, Serialize)]
pub struct Bindings {
    pub buffers: Vec<Buffer>,
    pub sampled: Vec<Sampled>,
    pub push: Bytes,
}

#[derive(Clone, Copy, PartialEq, Eq, Deserialize, Serialize)]
pub enum Shape {
    Line,
    Plane,
    Planes,
    Volume,
    Cube,
    Cubes,
}

#[derive(Deserialize, Serialize)]
pub enum Job {
    /// Gives the contents of the buffers. With `is_guarded`, a write just outside one is an error.
    Dispatch { module: Bytes, entry: String, workgroups: [u32; 3], buffers: Vec<Buffer>, is_guarded: bool },
    /// Draws triangles whose vertices are two `vec4`s each, and gives the RGBA bytes of the picture.
    Draw { modules: [(Bytes, String); 2], vertices: Bytes, bindings: Bindings },
}

type Reply = Result<Vec<Bytes>, String>;

/// A connection to the process that does the jobs, which starts with the first.
#[derive(Default)]
pub struct Driver(Option<(Child, mpsc::Receiver<String>)>);

impl Driver {
    pub fn submit(&mut self, job: &Job) -> Result<Vec<Vec<u8>>> {
        let (child, replies) = match &mut self.0 {
            Some(running) => running,
            none => none.insert(start()?),
        };
        let sent = child
            .stdin
            .as_mut()
            .expect("the input is a pipe")
            .write_all((serde_json::to_string(job)? + "\n").as_bytes());
        let Some(line) = sent.ok().and_then(|()| replies.recv_timeout(PATIENCE).ok()) else {
            *self = Self::default();
            return Err(anyhow!("the Vulkan driver crashed, hung or could not be loaded"));
        };
        let contents = serde_json::from_str::<Reply>(&line)?.map_err(|reason| anyhow!(reason))?;
        Ok(contents.into_iter().map(|bytes| bytes.0).collect())
    }
}

impl Drop for Driver {
    fn drop(&mut self) {
        if let Some((child, _)) = &mut self.0 {
            _ = child.kill().and_then(|()| child.wait());
        }
    }
}

fn start() -> Result<(Child, mpsc::Receiver<String>)> {
    let mut command = Command::new(std::env::current_exe()?);
    if let Some(prefix) = crate::peers::conda_prefix().filter(|_| std::env::var_os("VK_DRIVER_FILES").is_none()) {
        let manifest = format!("share/vulkan/icd.d/lvp_icd.{}.json", std::env::consts::ARCH);
        command.env("VK_DRIVER_FILES", prefix.join(manifest)).env("LD_LIBRARY_PATH", prefix.join("lib"));
        // The code that lavapipe generates looks for functions such as `exp2f` among the program's own libraries.
        command.env("LD_PRELOAD", "libm.so.6 libgcc_s.so.1").env("LP_NUM_THREADS", "0");
    }
    let mut child = command
        .arg("vulkan")
        .stdin(Stdio::piped())
        .stdout(Stdio::piped())
        .spawn()
        .context("cannot start the driver's process")?;
    let (output, (sender, receiver)) = (child.stdout.take().expect("the output is a pipe"), mpsc::channel());
    std::thread::spawn(move || {
        BufReader::new(output).lines().map_while(Result::ok).try_for_each(|line| sender.send(line))
    });
    Ok((child, receiver))
}

/// Does the job on each line of standard input.
pub fn serve() -> Result<()> {
    let gpu = device::Gpu::open()?;
    for line in std::io::stdin().lines() {
        let outcome = pipelines::run(&gpu, &serde_json::from_str(&line?)?);
        let reply: Reply =
            outcome.map(|contents| contents.into_iter().map(Bytes).collect()).map_err(|error| format!("{error:#}"));
        println!("{}", serde_json::to_string(&reply)?);
    }
    Ok(())
}
