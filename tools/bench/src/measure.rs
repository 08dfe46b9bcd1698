//! Time and memory.

use std::hint::black_box;
use std::process::Command;
use std::time::{Duration, Instant};

use anyhow::{Context, Result};
use polyshade::Target;

use crate::Compile;
use crate::input::Input;

/// The seconds that each side takes: the median of its runs. The sides take turns, so that both meet the same load.
pub fn times(sides: [&Compile; 2], budget: Duration) -> [f64; 2] {
    const LEAST_TURNS: usize = 5;
    const TURN: Duration = Duration::from_millis(10);
    let (start, mut runs, mut turns) = (Instant::now(), [Vec::new(), Vec::new()], 0);
    while turns < LEAST_TURNS || start.elapsed() < budget {
        for (compile, runs) in sides.iter().zip(&mut runs) {
            let turn = Instant::now();
            while turn.elapsed() < TURN {
                let run = Instant::now();
                drop(black_box(compile()));
                runs.push(run.elapsed());
            }
        }
        turns += 1;
    }
    runs.map(|mut runs| {
        runs.sort_unstable();
        runs[runs.len() / 2].as_secs_f64()
    })
}

/// The KiB by which one compilation raises the peak resident memory of a fresh process, code pages included.
pub fn memory(side: &str, input: &Input, target: Target, optimize: bool) -> Result<String> {
    let mut command = Command::new(std::env::current_exe()?);
    command.arg(&input.path).args(["--only", side, "--to", target.name()]).args(optimize.then_some("-O"));
    Ok(String::from_utf8(command.output()?.stdout)?.trim().to_owned())
}

/// The other half of [`memory`]. It prints nothing where there is no `/proc`.
pub fn print_memory(work: impl FnOnce() -> Result<()>) -> Result<()> {
    let before = kibibytes("VmRSS:");
    work()?;
    if let (Ok(before), Ok(peak)) = (before, kibibytes("VmHWM:")) {
        println!("{}", peak.saturating_sub(before));
    }
    Ok(())
}

fn kibibytes(field: &str) -> Result<u64> {
    let status = std::fs::read_to_string("/proc/self/status")?;
    let value = status.lines().find_map(|line| line.strip_prefix(field)).context("no such field")?;
    Ok(value.trim().trim_end_matches(" kB").parse()?)
}
