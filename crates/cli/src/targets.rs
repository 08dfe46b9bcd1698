//! The flags for text targets and for bindings.

use std::path::Path;

use clap::{Args, ValueEnum};
use polyshade::{BindingPlan, BindingRule, GlslVersion, Loss, MslOptions, MslVersion, Options, ShaderModel};

use crate::arguments::one_of;

#[derive(Args)]
#[command(next_help_heading = "Text output and bindings")]
pub struct TargetFlags {
    /// The shader model that HLSL may use; 5.1 is for FXC
    #[arg(long, value_name = "MODEL", default_value = "6.6", value_parser = one_of(ShaderModel::ALL, ShaderModel::name))]
    shader_model: ShaderModel,
    /// The version of GLSL
    #[arg(long, value_name = "VERSION", default_value = "460", value_parser = one_of(GlslVersion::ALL, GlslVersion::name))]
    glsl_version: GlslVersion,
    /// The newest version of MSL whose features may be used
    #[arg(long, value_name = "VERSION", default_value = "3.2", value_parser = one_of(MslVersion::ALL, MslVersion::name))]
    msl_version: MslVersion,
    /// Write MSL for iOS
    #[arg(long)]
    ios: bool,
    /// Put each set of resources in one Metal argument buffer
    #[arg(long)]
    argument_buffers: bool,
    /// Use WGSL's immediates and depth bounds, which not every browser has [default: for WGSL source]
    #[arg(long, value_name = "BOOL")]
    wgsl_extensions: Option<bool>,
    /// Negate the y of positions
    #[arg(long)]
    flip_y: bool,
    /// The depth range of the API's clip space [default: -1..1 for OpenGL unless the source is GLSL, else 0..1]
    #[arg(long, value_name = "RANGE", allow_hyphen_values = true)]
    depth_range: Option<DepthRange>,
    /// Add the base vertex and instance to their indices where the target does not [default: unless the source is HLSL]
    #[arg(long, value_name = "BOOL")]
    base_indices: Option<bool>,
    /// Drop what the target lacks, although that can change the picture
    #[arg(long, value_name = "WHAT", value_delimiter = ',', value_parser = one_of(Loss::ALL, Loss::name))]
    allow_loss: Vec<Loss>,
    /// Read slots and texel formats from a TOML file
    #[arg(long, value_name = "FILE", value_parser = |path: &str| read_plan(path.as_ref()))]
    bindings: Option<BindingPlan>,
    /// Choose a slot or a texel format, as in `0:1=5`, `0:2/sampler=1:0`, `push_constants=3:0` or `0:4=rgba8unorm`
    #[arg(long, value_name = "RESOURCE=CHOICE")]
    bind: Vec<BindingRule>,
}

#[derive(Clone, Copy, PartialEq, ValueEnum)]
enum DepthRange {
    /// As in every source language, so nothing changes
    #[value(name = "0..1")]
    FromZero,
    /// OpenGL's, to which depth is mapped
    #[value(name = "-1..1")]
    FromMinusOne,
}

impl TargetFlags {
    pub fn apply(&self, options: &mut Options) {
        let text = &mut options.text;
        text.shader_model = self.shader_model;
        text.glsl_version = self.glsl_version;
        text.msl = MslOptions { version: self.msl_version, is_ios: self.ios, argument_buffers: self.argument_buffers };
        text.wgsl_extensions = self.wgsl_extensions;
        text.flip_y = self.flip_y;
        text.widen_depth = self.depth_range.map(|range| range == DepthRange::FromMinusOne);
        text.base_indices = self.base_indices;
        text.losses = self.allow_loss.clone();
        options.bindings = self.bindings.clone().unwrap_or_default();
        options.bindings.rules.extend(self.bind.iter().cloned());
    }
}

fn read_plan(path: &Path) -> Result<BindingPlan, String> {
    let bytes = std::fs::read(path).map_err(|error| error.to_string())?;
    BindingPlan::from_toml(&encoding_rs::UTF_8.decode(&bytes).0)
}
