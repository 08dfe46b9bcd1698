//! Input, and its language.

use std::borrow::Cow;
use std::path::Path;

use crate::Stage;

/// A shader as it is stored: a SPIR-V binary, or text in UTF-8, or in UTF-16 with a byte-order mark.
#[derive(Clone, Copy, Debug)]
pub struct Source<'a> {
    pub(crate) name: &'a str,
    pub(crate) bytes: &'a [u8],
}

impl<'a> Source<'a> {
    /// `name` is shown in diagnostics. Its extensions give the language and the stage, unless the options do.
    pub fn new(name: &'a str, contents: &'a (impl AsRef<[u8]> + ?Sized)) -> Self {
        Self { name, bytes: contents.as_ref() }
    }

    /// The language that the name's extension stands for.
    pub fn language(&self) -> Option<Language> {
        let extension = self.extensions().next()?;
        match extension.as_str() {
            "hlsli" | "fx" | "fxh" => Some(Language::Hlsl),
            _ => Language::from_name(&extension).or_else(|| stage_of_extension(&extension).map(|_| Language::Glsl)),
        }
    }

    /// The stage that the name says, as in `blur.frag` or `blur.frag.hlsl`.
    pub fn stage(&self) -> Option<Stage> {
        self.extensions().take(2).find_map(|extension| stage_of_extension(&extension))
    }

    /// The extensions of the name in lower case, the last first.
    fn extensions(&self) -> impl Iterator<Item = String> {
        let file = Path::new(self.name).file_name().and_then(|file| file.to_str()).unwrap_or_default();
        file.split_once('.').into_iter().flat_map(|(_, rest)| rest.rsplit('.')).map(str::to_ascii_lowercase)
    }
}

/// The text of a file, without its byte-order mark.
#[cfg(feature = "utf16")]
pub(crate) fn decode(bytes: &[u8]) -> Cow<'_, str> {
    encoding_rs::UTF_8.decode(bytes).0
}

/// `encoding_rs` brings tables that are an eighth of the WebAssembly module, whose callers have strings.
#[cfg(not(feature = "utf16"))]
pub(crate) fn decode(bytes: &[u8]) -> Cow<'_, str> {
    String::from_utf8_lossy(bytes.strip_prefix("\u{feff}".as_bytes()).unwrap_or(bytes))
}

fn stage_of_extension(extension: &str) -> Option<Stage> {
    Some(match extension {
        "vert" => Stage::Vertex,
        "tesc" => Stage::TessControl,
        "tese" => Stage::TessEvaluation,
        "geom" => Stage::Geometry,
        "frag" => Stage::Fragment,
        "comp" => Stage::Compute,
        "task" => Stage::Task,
        "mesh" => Stage::Mesh,
        "rgen" => Stage::RayGeneration,
        "rint" => Stage::Intersection,
        "rahit" => Stage::AnyHit,
        "rchit" => Stage::ClosestHit,
        "rmiss" => Stage::Miss,
        "rcall" => Stage::Callable,
        _ => return None,
    })
}

/// A language that can be read.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
#[non_exhaustive]
pub enum Language {
    /// The WebGPU Shading Language.
    Wgsl,
    /// HLSL, as DXC reads it.
    Hlsl,
    /// GLSL for Vulkan.
    Glsl,
    /// A SPIR-V binary.
    Spirv,
    /// The assembly language of SPIRV-Tools.
    SpirvAssembly,
    /// What [`Target::Ir`](crate::Target::Ir) writes. It changes between releases.
    Ir,
}

impl Language {
    /// Every language.
    pub const ALL: &[Self] = &[Self::Wgsl, Self::Hlsl, Self::Glsl, Self::Spirv, Self::SpirvAssembly, Self::Ir];

    /// The name on the command line, which is also the usual extension.
    pub fn name(self) -> &'static str {
        ["wgsl", "hlsl", "glsl", "spv", "spvasm", "ir"][self as usize]
    }

    /// The language that has this [`name`](Self::name).
    pub fn from_name(name: &str) -> Option<Self> {
        Self::ALL.iter().copied().find(|language| language.name() == name)
    }
}
