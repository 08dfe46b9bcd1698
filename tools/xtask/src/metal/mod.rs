//! Checks MSL without Apple's compiler: clang takes it as C++, against a stand-in for Metal's library.
//!
//! That checks types, names, overloads and layouts, and runs the kernels that need only buffers. It does not
//! check address spaces or attributes.

mod clang;
mod kernel;

use std::io::{BufRead, BufReader};
use std::num::NonZeroUsize;
use std::path::Path;
use std::sync::Mutex;

use anyhow::{Context, Result, anyhow};
use polyshade::{Module, Source, Target};

use self::clang::Clang;
use self::kernel::Kernel;
use crate::conformance::case::Case;
use crate::conformance::route::Route;

/// Shaders to one run of clang, which spends much of its time on the library's templates.
const BATCH: usize = 100;

/// What `work` gives for each batch of `items`, in order. It gets a name for its files.
fn in_batches<'a, T: Sync, R: Send>(
    items: &'a [T],
    jobs: NonZeroUsize,
    work: impl Fn(&str, &'a [T]) -> Result<Vec<R>> + Sync,
) -> Result<Vec<R>> {
    let (batches, done) = (Mutex::new(items.chunks(BATCH).enumerate()), Mutex::new(Vec::new()));
    let next = || batches.lock().expect("no worker panics").next();
    std::thread::scope(|scope| {
        for _ in 0..jobs.get() {
            scope.spawn(|| {
                while let Some((number, batch)) = next() {
                    let results = work(&format!("batch{number}"), batch);
                    done.lock().expect("no worker panics").push((number, results));
                }
            });
        }
    });
    let mut done = done.into_inner().expect("no worker panics");
    done.sort_by_key(|&(number, _)| number);
    done.into_iter().try_fold(Vec::new(), |all, (_, results)| Ok(all.into_iter().chain(results?).collect()))
}

/// The cases that fail, in order, and why.
pub fn judge_all(cases: &[Case], route: Route, jobs: NonZeroUsize) -> Result<Vec<(&Case, anyhow::Error)>> {
    let clang = Clang::new()?;
    let verdicts = in_batches(cases, jobs, |name, batch| judge_batch(&clang, name, batch, route))?;
    let ran = verdicts.iter().filter(|verdict| matches!(verdict, Ok(true))).count();
    println!("{ran} of the passes ran on the CPU, and the others were type-checked");
    Ok(cases.iter().zip(verdicts).filter_map(|(case, verdict)| Some((case, verdict.err()?))).collect())
}

fn translate(case: &Case, route: Route) -> Result<(String, Option<Kernel>)> {
    let mut options = case.options()?;
    (options.optimize, options.debug_info) = (route.optimize, false);
    let module = Module::parse(Source::new("shader", &case.source), &options).context("wrongly rejected")?;
    let output = module.clone().write(Target::Msl, &options).context("wrongly rejected")?;
    let text = output.text().unwrap_or_default().to_owned();
    let Some(run) = &case.run else { return Ok((text, None)) };
    let kernel = Kernel::new(&text, &module.reflect(Target::Msl, &options)?, run);
    Ok((text, kernel))
}

/// For each case, whether it ran, or why it fails.
fn judge_batch(clang: &Clang, name: &str, cases: &[Case], route: Route) -> Result<Vec<Result<bool>>> {
    let translated: Vec<_> = cases.iter().map(|case| translate(case, route)).collect();
    let kernel = |index: usize| translated[index].as_ref().ok()?.1.as_ref();
    let texts = |runs: bool| -> Vec<_> {
        let chosen = translated.iter().map(|it| it.as_ref().ok().filter(|(_, kernel)| kernel.is_some() == runs));
        chosen
            .map(|it| it.map_or("", |(text, kernel)| kernel.as_ref().map_or(text, |it| &it.program)).to_owned())
            .collect()
    };
    let main = |left: &[usize]| {
        let running = left.iter().filter(|&&index| kernel(index).is_some());
        let calls: String = running.map(|index| format!("case {index}: return shader{index}::_run();\n")).collect();
        format!("int main(int, char** arguments) {{ switch (atoi(arguments[1])) {{ {calls} }} }}")
    };
    let checked = clang.compile(name, &texts(false), None)?;
    let built = if (0..cases.len()).any(|index| kernel(index).is_some()) {
        clang.compile(name, &texts(true), Some(&main))?
    } else {
        checked.clone()
    };
    let judge = |index: usize| {
        translated[index].as_ref().map_err(|error| anyhow!("{error:#}"))?;
        if let Some(error) = checked[index].as_ref().or(built[index].as_ref()) {
            return Err(anyhow!("invalid output: {error}"));
        }
        let (Some(kernel), Some(run)) = (kernel(index), &cases[index].run) else { return Ok(false) };
        let contents = kernel.run(&clang.path(name), index).context("wrong result")?;
        crate::conformance::compare::check(run, &contents[..run.buffers.len()]).context("wrong result").map(|()| true)
    };
    let verdicts = (0..cases.len()).map(judge).collect();
    _ = std::fs::remove_file(clang.path(name));
    Ok(verdicts)
}

/// Whether the stand-in accepts all the MSL in `path`, whose lines are `{"id", "msl"}` that Metal has accepted.
pub fn calibrate(path: &Path) -> Result<bool> {
    #[derive(serde::Deserialize)]
    struct Sample {
        id: String,
        msl: String,
    }
    let mut shaders = Vec::new();
    for line in BufReader::new(flate2::read::GzDecoder::new(std::fs::File::open(path)?)).lines() {
        let Sample { id, msl } = serde_json::from_str(&line?)?;
        // Overloads that differ only in their address space are one without it.
        let is_repeated = |line: &&str| line.contains("operator[]") && !line.contains("device");
        let msl: String = msl.split_inclusive('\n').filter(|line| !is_repeated(line)).collect();
        let files = msl.split("#include <metal_stdlib>").skip(1);
        shaders.extend(files.map(|file| (id.clone(), file.replace("volatile constexpr", "volatile"))));
    }
    let clang = Clang::new()?;
    let errors = in_batches(&shaders, std::thread::available_parallelism()?, |name, batch| {
        clang.compile(name, &batch.iter().map(|(_, text)| text.clone()).collect::<Vec<_>>(), None)
    })?;
    let refused: Vec<_> = shaders.iter().zip(errors).filter_map(|((id, _), error)| Some((id, error?))).collect();
    refused.iter().for_each(|(id, error)| println!("{id}: {error}"));
    println!("{}/{} accepted", shaders.len() - refused.len(), shaders.len());
    Ok(refused.is_empty())
}
