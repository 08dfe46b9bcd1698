//! Numeric literals.

use polyshade_ir::Scalar;

/// The most bytes in a literal. The exact decimal form of any `f64` fits.
const LONGEST: usize = 4096;

/// The type and lane of a literal, or what is wrong with it.
type Scanned = Result<(Scalar, u64), String>;

/// Reads the literal that `text` starts with, and returns its length too.
pub fn scan(text: &str) -> (usize, Scanned) {
    let bytes = text.as_bytes();
    let is_hex = matches!(bytes, [b'0', b'x' | b'X', ..]);
    let skip = |from: usize, hex: bool| {
        from + bytes[from..].iter().take_while(|byte| byte.is_ascii_digit() || hex && byte.is_ascii_hexdigit()).count()
    };
    let start = if is_hex { 2 } else { 0 };
    let whole_end = skip(start, is_hex);
    let digits_end = if bytes.get(whole_end) == Some(&b'.') { skip(whole_end + 1, is_hex) } else { whole_end };
    let exponent_end = match bytes[digits_end..] {
        [marker, ..] if marker.to_ascii_lowercase() != if is_hex { b'p' } else { b'e' } => digits_end,
        [_, b'0'..=b'9', ..] | [_, b'+' | b'-', b'0'..=b'9', ..] => skip(digits_end + 2, false),
        _ => digits_end,
    };
    let is_float = exponent_end > whole_end;
    let takes_float_suffix = !is_hex || exponent_end > digits_end;
    let (scalar, suffix_length) = match bytes[exponent_end..] {
        [b'i', ..] if !is_float => (Scalar::I32, 1),
        [b'u', ..] if !is_float => (Scalar::U32, 1),
        [b'l', b'i', ..] if !is_float => (Scalar::I64, 2),
        [b'l', b'u', ..] if !is_float => (Scalar::U64, 2),
        [b'f', ..] if takes_float_suffix => (Scalar::F32, 1),
        [b'h', ..] if takes_float_suffix => (Scalar::F16, 1),
        [b'l', b'f', ..] if takes_float_suffix => (Scalar::F64, 2),
        _ => (if is_float { Scalar::AbstractFloat } else { Scalar::AbstractInt }, 0),
    };
    let digits = &text[start..digits_end];
    let lane = if exponent_end > LONGEST {
        Err(format!("a number is limited to {LONGEST} characters"))
    } else if matches!(digits, "" | ".") {
        Err("this number has no digits".into())
    } else if !is_hex && !is_float && matches!(digits.as_bytes(), [b'0', _, ..]) {
        Err("a whole number cannot have leading zeroes".into())
    } else if !scalar.is_float() {
        integer(digits, if is_hex { 16 } else { 10 }, scalar)
    } else if is_hex {
        hexadecimal_float(digits, text.get(digits_end + 1..exponent_end).unwrap_or("0"), scalar)
    } else {
        float(text[..exponent_end].parse().unwrap_or(f64::INFINITY), scalar)
    };
    (exponent_end + suffix_length, lane.map(|lane| (scalar, lane)))
}

fn integer(digits: &str, radix: u32, scalar: Scalar) -> Result<u64, String> {
    let number = u64::from_str_radix(digits, radix).ok();
    number.filter(|&number| i128::from(number) <= scalar.integer_range().1).ok_or_else(|| too_large(scalar))
}

fn float(number: f64, scalar: Scalar) -> Result<u64, String> {
    if number <= scalar.float_max() { Ok(scalar.lane_from_float(number)) } else { Err(too_large(scalar)) }
}

fn hexadecimal_float(digits: &str, exponent: &str, scalar: Scalar) -> Result<u64, String> {
    const FAR: i64 = 1 << 20;
    let mut exponent = exponent.parse().unwrap_or(if exponent.starts_with('-') { -FAR } else { FAR }).clamp(-FAR, FAR);
    exponent -= 4 * digits.split_once('.').map_or(0, |(_, fraction)| fraction.len() as i64);
    let mut significand = 0u64;
    for digit in digits.chars().filter_map(|digit| digit.to_digit(16)) {
        if significand >> 60 == 0 {
            significand = significand << 4 | u64::from(digit);
        } else {
            // The lowest bit is past any type's precision, so it can stand for all that follow.
            significand |= u64::from(digit != 0);
            exponent += 4;
        }
    }
    let lane = float(libm::ldexp(significand as f64, exponent as i32), scalar)?;
    let is_exact = libm::ldexp(scalar.float(lane), -exponent as i32) as u128 == u128::from(significand);
    if is_exact || scalar.is_abstract() {
        Ok(lane)
    } else {
        Err(format!("this hexadecimal number has no exact value in `{}`", scalar.name()))
    }
}

#[cold]
fn too_large(scalar: Scalar) -> String {
    match scalar {
        Scalar::AbstractInt | Scalar::AbstractFloat => "this number is too large".into(),
        _ => format!("this number is too large for `{}`", scalar.name()),
    }
}
