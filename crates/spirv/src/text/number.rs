//! Spells and parses numbers. Hexadecimal floats with the exponent after the greatest stand for infinity and NaN.

use polyshade_ir::Scalar;

/// The bits of a float type's fraction, and the bias of its exponent.
fn format_of(scalar: Scalar) -> (u32, i32) {
    match scalar {
        Scalar::F16 => (10, 15),
        Scalar::F32 => (23, 127),
        _ => (52, 1023),
    }
}

/// Text that `spirv-as` reads as exactly these bits.
pub fn spell(scalar: Scalar, lane: u64) -> String {
    let lane = lane & (u64::MAX >> (64 - scalar.bits()));
    if !scalar.is_float() {
        return scalar.integer(lane).to_string();
    }
    let ((fraction_bits, bias), number) = (format_of(scalar), scalar.float(lane));
    let (biased, mut fraction) = ((lane >> fraction_bits) as i32 & (2 * bias + 1), lane & ((1 << fraction_bits) - 1));
    if number == 0.0 || (1..=2 * bias).contains(&biased) {
        return if scalar == Scalar::F32 { format!("{:?}", number as f32) } else { format!("{number:?}") };
    }
    let mut exponent = biased - bias;
    if biased == 0 {
        let shift = fraction_bits - fraction.ilog2();
        (exponent, fraction) = (exponent + 1 - shift as i32, (fraction << shift) & ((1 << fraction_bits) - 1));
    }
    let digits = format!(".{:016x}", fraction << (64 - fraction_bits));
    let sign = if lane >> (scalar.bits() - 1) == 1 { "-" } else { "" };
    format!("{sign}0x1{}p{exponent:+}", digits.trim_end_matches('0').trim_end_matches('.'))
}

/// The bits of the number that `text` spells, if `scalar` can hold it.
pub fn parse(scalar: Scalar, text: &str) -> Option<u64> {
    let (is_negative, magnitude) =
        text.strip_prefix('-').map_or((false, text.trim_start_matches('+')), |rest| (true, rest));
    let hexadecimal = magnitude.strip_prefix("0x").or(magnitude.strip_prefix("0X"));
    if scalar.is_float() {
        let lane = match hexadecimal {
            Some(digits) => parse_hexadecimal_float(scalar, digits)?,
            None if scalar == Scalar::F32 => magnitude.parse::<f32>().ok().filter(|x| x.is_finite())?.to_bits().into(),
            None => scalar.lane_from_float(magnitude.parse::<f64>().ok().filter(|x| x.is_finite())?),
        };
        return Some(lane | u64::from(is_negative) << (scalar.bits() - 1));
    }
    let magnitude = i128::from(hexadecimal.map_or(magnitude.parse(), |digits| u64::from_str_radix(digits, 16)).ok()?);
    let number = if is_negative { -magnitude } else { magnitude };
    let (least, greatest) =
        if hexadecimal.is_some() && !is_negative { scalar.unsigned() } else { scalar }.integer_range();
    (least..=greatest).contains(&number).then(|| scalar.lane_from_integer(number))
}

/// Like `spirv-as`, this drops the bits that do not fit.
fn parse_hexadecimal_float(scalar: Scalar, text: &str) -> Option<u64> {
    let (fraction_bits, bias) = format_of(scalar);
    let (digits, exponent) = text.split_once(['p', 'P'])?;
    let (whole, fraction) = digits.split_once('.').unwrap_or((digits, ""));
    let significand = u128::from_str_radix(&format!("{whole}{fraction}"), 16).ok()?;
    let Some(top) = significand.checked_ilog2() else { return Some(0) };
    let exponent = i64::from(exponent.parse::<i32>().ok()?) - 4 * fraction.len() as i64 + i64::from(top);
    let (biased, normalized) =
        (exponent + i64::from(bias), (significand << (127 - top) >> (127 - fraction_bits)) as u64);
    let infinite = 2 * i64::from(bias) + 1;
    Some(match biased {
        ..=0 => normalized >> (1 - biased).min(63),
        _ if biased > infinite => (infinite as u64) << fraction_bits,
        _ => (((biased - 1) as u64) << fraction_bits) + normalized,
    })
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn every_half_survives_a_round_trip() {
        for lane in 0..=0xffff {
            assert_eq!(parse(Scalar::F16, &spell(Scalar::F16, lane)), Some(lane));
        }
    }

    #[test]
    fn floats_without_a_safe_decimal_form_are_hexadecimal() {
        let spellings = [0x7f80_0000, 0xffc0_0000, 1, 0x8000_0000, 0x3dcc_cccd].map(|lane| spell(Scalar::F32, lane));
        assert_eq!(spellings, ["0x1p+128", "-0x1.8p+128", "0x1p-149", "-0.0", "0.1"]);
    }

    #[test]
    fn integers_must_fit() {
        assert_eq!(parse(Scalar::I16, "0xffff"), Some(0xffff));
        assert_eq!(parse(Scalar::I16, "-32768"), Some(0x8000));
        assert_eq!(parse(Scalar::I16, "32768"), None);
        assert_eq!(parse(Scalar::U32, "-1"), None);
    }
}
