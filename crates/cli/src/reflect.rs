//! The command `reflect`.

use std::path::PathBuf;

use clap::Args;
use polyshade::{Source, Target, reflection};

use crate::arguments::{DiagnosticStyle, one_of};
use crate::flags::Flags;
use crate::{batch, files};

#[derive(Args)]
pub struct Reflect {
    /// The shader; `-` is standard input
    #[arg(value_name = "FILE", required_unless_present = "schema")]
    file: Option<PathBuf>,
    /// Write to this file [default: standard output]
    #[arg(short, long, value_name = "FILE", default_value = "-", hide_default_value = true)]
    output: PathBuf,
    /// The target whose slots and names to report
    #[arg(long, value_name = "TARGET", default_value = "spv", value_parser = one_of(TARGETS, Target::name))]
    to: Target,
    /// Print the JSON Schema of the report instead
    #[arg(long, conflicts_with = "file")]
    schema: bool,
    /// How to print errors and warnings
    #[arg(long, value_name = "STYLE", default_value = "full")]
    diagnostics: DiagnosticStyle,
    #[command(flatten)]
    flags: Flags,
}

const TARGETS: &[Target] = &[Target::Spirv, Target::Wgsl, Target::Hlsl, Target::Glsl, Target::Msl];

pub fn reflect(arguments: &Reflect) -> bool {
    batch::run(arguments.diagnostics, || {
        let Some(path) = &arguments.file else {
            return files::write(&arguments.output, reflection::SCHEMA.as_bytes()).map(|()| Default::default());
        };
        let (name, bytes, options) = (files::display_name(path), files::read(path)?, arguments.flags.to_options());
        let (reflection, warnings) = polyshade::reflect(Source::new(&name, &bytes), arguments.to, &options)?;
        files::write(&arguments.output, reflection.to_json().as_bytes())?;
        Ok(warnings)
    })
}
