//! Compares the buffers after a dispatch with what a case expects.

use anyhow::{Context, Result, bail, ensure};
use polyshade_ir::Scalar;
use serde_json::Value;

use super::case::Run;

/// How many wrong values are described.
const SHOWN: usize = 4;

/// Checks `contents`, which are in the order of the run's buffers.
pub fn check(run: &Run, contents: &[Vec<u8>]) -> Result<()> {
    let mut wrong = Vec::new();
    for expected in &run.expect {
        let (set, binding, ty) = (expected.set, expected.binding, &expected.ty);
        let buffer = run.buffers.iter().position(|buffer| (buffer.set, buffer.binding) == (set, binding));
        let bytes = &contents[buffer.context("an expectation names no buffer")?];
        let scalar =
            Scalar::ALL.into_iter().find(|scalar| scalar.name() == ty).context("an expectation has no type")?;
        ensure!(
            expected.values.len() * scalar.bytes() as usize <= bytes.len(),
            "an expectation is longer than its buffer"
        );
        for (index, (bytes, wanted)) in bytes.chunks_exact(scalar.bytes() as usize).zip(&expected.values).enumerate() {
            let lane = bytes.iter().rev().fold(0, |lane, &byte| lane << 8 | u64::from(byte));
            if !allows(wanted, scalar, lane) {
                let found =
                    if scalar.is_float() { scalar.float(lane).to_string() } else { scalar.integer(lane).to_string() };
                wrong.push(format!("{set}:{binding} {ty}[{index}] is {found}, not {wanted}"));
            }
        }
    }
    match wrong.len() {
        0 => Ok(()),
        count => bail!("{count} wrong: {}", wrong[..count.min(SHOWN)].join("; ")),
    }
}

fn allows(wanted: &Value, scalar: Scalar, lane: u64) -> bool {
    match wanted {
        Value::Null => true,
        Value::Array(intervals) => {
            intervals.iter().any(|interval| is_within(scalar, lane, [&interval[0], &interval[1]]))
        }
        // A narrow float may be spelled with only the digits that identify it.
        _ if scalar.is_float() && scalar.float(scalar.lane_from_float(float(wanted))) == scalar.float(lane) => true,
        _ => is_within(scalar, lane, [wanted, wanted]),
    }
}

fn is_within(scalar: Scalar, lane: u64, bounds: [&Value; 2]) -> bool {
    if scalar.is_float() {
        let ([low, high], found) = (bounds.map(float), scalar.float(lane));
        return if low.is_nan() { found.is_nan() } else { (low..=high).contains(&found) };
    }
    let [low, high] =
        bounds.map(|bound| bound.as_number().and_then(|number| number.as_i128()).unwrap_or(float(bound) as i128));
    (low..=high).contains(&scalar.integer(lane))
}

fn float(value: &Value) -> f64 {
    value.as_f64().or_else(|| value.as_str()?.parse().ok()).unwrap_or(f64::NAN)
}
