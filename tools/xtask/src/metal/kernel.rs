//! Calls a kernel on the CPU, with the buffers that reflection says it takes.

use std::io::Write;
use std::path::Path;
use std::process::{Command, Stdio};

use anyhow::{Result, bail};
use polyshade::reflection::{Reflection, SourceBinding};

use crate::conformance::case::Run;

pub struct Kernel {
    /// The shader, and the function `_run` that dispatches it.
    pub program: String,
    counts: [u32; 6],
    /// The buffers of the run, then those that the translation added.
    buffers: Vec<Vec<u8>>,
}

impl Kernel {
    /// The first kernel in `msl`, unless it needs a SIMD group or a texture.
    pub fn new(msl: &str, reflection: &Reflection, run: &Run) -> Option<Self> {
        let entry = reflection.entry_points.iter().find(|entry| entry.stage == "compute")?;
        let [x, y, z] = entry.workgroup_size?.map(|extent| extent.unwrap_or(1));
        if ["simd_", "simdgroup_barrier", "quad_", "simdgroup]]", "[[texture("].iter().any(|word| msl.contains(word)) {
            return None;
        }
        let mut buffers: Vec<_> = run.buffers.iter().map(|buffer| buffer.filled().data.0).collect();
        let position = |source: SourceBinding| {
            run.buffers.iter().position(|it| (it.set, it.binding) == (source.set, source.binding))
        };
        let mut slots = Vec::new();
        for resource in &reflection.resources {
            slots.extend(resource.slots.iter().filter_map(|slot| Some((slot.index, position(resource.source?)?))));
        }
        for added in &reflection.added {
            let size = |name: &String| {
                let resource = reflection.resources.iter().find(|it| it.name == *name && !it.slots.is_empty())?;
                Some((buffers[position(resource.source?)?].len() as u32).to_le_bytes())
            };
            let sizes = added.buffers.iter().map(size).collect::<Option<Vec<_>>>()?.concat();
            slots.push((added.slot.index, buffers.len()));
            buffers.push(sizes);
        }
        let parameters = msl.split_once(&format!("kernel void {}(", entry.output_name))?.1.split_once(") {\n")?.0;
        let argument = |line: &str| {
            let (declaration, attribute) = line.trim_end_matches([']', ',']).split_once(" [[")?;
            let Some(index) = attribute.strip_prefix("buffer(") else { return Some(format!("_0.{attribute}")) };
            let (_, buffer) = slots.iter().find(|(slot, _)| Ok(*slot) == index.trim_end_matches(')').parse())?;
            Some(format!("harness::Argument<{}>::from(_0.buffers[{buffer}])", declaration.rsplit_once(' ')?.0))
        };
        let arguments = parameters.lines().skip(1).map(argument).collect::<Option<Vec<_>>>()?.join(", ");
        let (name, meets) = (&entry.output_name, msl.contains("threadgroup_barrier("));
        let invoke = format!("[](::harness::Invocation& _0) {{ {name}({arguments}); }}");
        let shader: String = msl.lines().map(|line| shared(line).unwrap_or(line.into()) + "\n").collect();
        let program = format!("{shader}int _run() {{ return ::harness::run({invoke}, {meets}); }}");
        Some(Self { program, counts: [run.dispatch[0], run.dispatch[1], run.dispatch[2], x, y, z], buffers })
    }

    /// The buffers after `program` has run it as its kernel `number`.
    pub fn run(&self, program: &Path, number: usize) -> Result<Vec<Vec<u8>>> {
        let mut command = Command::new("timeout");
        command.arg("30").arg(program).arg(number.to_string());
        let mut child = command.stdin(Stdio::piped()).stdout(Stdio::piped()).spawn()?;
        let mut input: Vec<_> =
            self.counts.iter().chain([&(self.buffers.len() as u32)]).flat_map(|it| it.to_le_bytes()).collect();
        for buffer in &self.buffers {
            input.extend((buffer.len() as u32).to_le_bytes().iter().chain(buffer));
        }
        child.stdin.take().expect("the input is a pipe").write_all(&input)?;
        let output = child.wait_with_output()?;
        if !output.status.success() {
            bail!("the kernel did something undefined, wrote outside a buffer or did not end ({})", output.status);
        }
        let mut rest = &output.stdout[..];
        Ok(self.buffers.iter().map(|buffer| rest.split_off(..buffer.len()).unwrap_or_default().to_vec()).collect())
    }
}

/// If `line` declares a workgroup variable, one that all threads see.
fn shared(line: &str) -> Option<String> {
    let declaration = line.strip_prefix("    threadgroup ")?.strip_suffix(';').filter(|it| !it.contains('='))?;
    Some(format!("static {declaration}; ::harness::soil({});", declaration.rsplit_once(' ')?.1))
}
