//! naga, with validation on, and for WGSL, the bounds checks that polyshade adds too.

use anyhow::{Context, Result, bail};
use naga::proc::{BoundsCheckPolicies, BoundsCheckPolicy};
use naga::valid::{Capabilities, ValidationFlags, Validator};
use naga::{back, front};
use polyshade::{Language, Target};

use crate::input::Input;
use crate::spirv_opt::SpirvOpt;

pub fn compile(input: &Input, target: Target, optimizer: Option<&SpirvOpt>) -> Result<usize> {
    let (module, policy) = match input.language {
        Language::Wgsl => (front::wgsl::parse_str(str::from_utf8(&input.bytes)?)?, BoundsCheckPolicy::Restrict),
        _ => (front::spv::parse_u8_slice(&input.bytes, &Default::default())?, BoundsCheckPolicy::Unchecked),
    };
    let info = Validator::new(ValidationFlags::all(), Capabilities::all()).validate(&module)?;
    let (module, info) = back::pipeline_constants::process_overrides(&module, &info, None, &Default::default())?;
    let bounds_check_policies =
        BoundsCheckPolicies { index: policy, buffer: policy, image_load: policy, ..Default::default() };
    let entry = module.entry_points.iter().find(|entry| input.entry.as_ref().is_none_or(|name| *name == entry.name));
    let mut text = String::new();
    match target {
        Target::Spirv => {
            let options = back::spv::Options { lang_version: (1, 3), bounds_check_policies, ..Default::default() };
            let pipeline = entry.filter(|_| input.entry.is_some());
            let pipeline = pipeline
                .map(|entry| back::spv::PipelineOptions { shader_stage: entry.stage, entry_point: entry.name.clone() });
            let words = back::spv::write_vec(&module, &info, &options, pipeline.as_ref())?;
            return optimizer.map_or(Ok(4 * words.len()), |optimizer| optimizer.run(&words));
        }
        Target::Wgsl => text = back::wgsl::write_string(&module, &info, back::wgsl::WriterFlags::empty())?,
        Target::Hlsl => {
            let options = back::hlsl::Options {
                shader_model: back::hlsl::ShaderModel::V6_6,
                immediates_target: Some(Default::default()),
                ..Default::default()
            };
            back::hlsl::Writer::new(&mut text, &options, &Default::default()).write(&module, &info, None)?;
        }
        Target::Msl => {
            let options = back::msl::Options { lang_version: (3, 0), bounds_check_policies, ..Default::default() };
            text = back::msl::write_string(&module, &info, &options, &Default::default())?.0;
        }
        Target::Glsl => {
            let entry = entry.context("there is no entry point")?;
            let options = back::glsl::Options { version: back::glsl::Version::Desktop(460), ..Default::default() };
            let pipeline = back::glsl::PipelineOptions {
                shader_stage: entry.stage,
                entry_point: entry.name.clone(),
                multiview: None,
            };
            back::glsl::Writer::new(&mut text, &module, &info, &options, &pipeline, bounds_check_policies)?.write()?;
        }
        _ => bail!("naga does not write `{}`", target.name()),
    }
    Ok(text.len())
}
