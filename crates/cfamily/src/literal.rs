//! Reads numbers and strings. What a suffix means is left to each language.

/// The value of a number.
#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Number {
    /// An integer, in any base.
    Integer(u64),
    /// A float, rounded once to each width, since rounding the wider one again could differ.
    Float(f64, f32),
}

/// Splits the text of a number token into its value and its suffix, or says what is wrong with it.
pub fn number(text: &str) -> Result<(Number, &str), &'static str> {
    let (radix, digits) = match text.as_bytes() {
        [b'0', b'x' | b'X', ..] => (16, &text[2..]),
        [b'0', b'b' | b'B', ..] => (2, &text[2..]),
        _ => (10, text),
    };
    let (whole, rest) = split_digits(digits, radix.max(10));
    match (radix, rest.as_bytes()) {
        (10, [b'.' | b'e' | b'E', ..]) => return decimal_float(text, rest),
        (16, [b'.' | b'p' | b'P', ..]) => return hexadecimal_float(whole, rest).ok_or("this number is malformed"),
        _ => {}
    }
    let radix = if radix == 10 && whole.starts_with('0') { 8 } else { radix };
    match u64::from_str_radix(whole, radix) {
        Ok(value) => Ok((Number::Integer(value), rest)),
        Err(error) if *error.kind() == std::num::IntErrorKind::PosOverflow => Err("this number needs over 64 bits"),
        Err(_) => Err("this number has a digit that its base lacks"),
    }
}

fn split_digits(text: &str, radix: u32) -> (&str, &str) {
    text.split_at(text.bytes().position(|byte| !char::from(byte).is_digit(radix)).unwrap_or(text.len()))
}

fn split_exponent(text: &str, letters: [char; 2]) -> (&str, &str) {
    let Some(signed) = text.strip_prefix(letters) else { return ("", text) };
    let rest = split_digits(signed.strip_prefix(['+', '-']).unwrap_or(signed), 10).1;
    (&signed[..signed.len() - rest.len()], rest)
}

fn decimal_float<'t>(text: &'t str, rest: &'t str) -> Result<(Number, &'t str), &'static str> {
    if let Some(suffix) = rest.strip_prefix(".#INF") {
        return Ok((Number::Float(f64::INFINITY, f32::INFINITY), suffix));
    }
    let rest = rest.strip_prefix('.').map_or(rest, |fraction| split_digits(fraction, 10).1);
    let suffix = split_exponent(rest, ['e', 'E']).1;
    let digits = &text[..text.len() - suffix.len()];
    match (digits.parse(), digits.parse()) {
        (Ok(wide), Ok(narrow)) => Ok((Number::Float(wide, narrow), suffix)),
        _ => Err("this number is malformed"),
    }
}

fn hexadecimal_float<'t>(whole: &str, rest: &'t str) -> Option<(Number, &'t str)> {
    let (fraction, rest) = rest.strip_prefix('.').map_or(("", rest), |fraction| split_digits(fraction, 16));
    let (exponent, suffix) = split_exponent(rest, ['p', 'P']);
    let significand = u128::from_str_radix(&format!("{whole}{fraction}"), 16).ok()?;
    let exponent = i32::from(exponent.parse::<i16>().ok()?) - 4 * i32::try_from(fraction.len()).ok()?;
    // Two steps, since the power alone can be out of range where the product is not.
    let value = significand as f64 * 2f64.powi(exponent / 2) * 2f64.powi(exponent - exponent / 2);
    Some((Number::Float(value, value as f32), suffix))
}

/// The contents of a string or character token, with its escapes replaced.
pub fn unquote(text: &str) -> String {
    let mut contents = String::new();
    let mut characters = text[1..text.len() - 1].chars().peekable();
    while let Some(character) = characters.next() {
        if character != '\\' {
            contents.push(character);
            continue;
        }
        match characters.next() {
            Some('n') => contents.push('\n'),
            Some('t') => contents.push('\t'),
            Some('r') => contents.push('\r'),
            Some(first @ ('x' | '0'..='7')) => {
                let (radix, most) = if first == 'x' { (16, usize::MAX) } else { (8, 2) };
                let digits = std::iter::from_fn(|| characters.next_if(|next| next.is_digit(radix))?.to_digit(radix));
                let code =
                    digits.take(most).fold(first.to_digit(8).unwrap_or(0), |code, digit| (code * radix + digit) & 0xff);
                contents.push(char::from(code as u8));
            }
            Some('\r') => drop(characters.next()),
            Some('\n') | None => {}
            Some(other) => contents.push(other),
        }
    }
    contents
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn numbers_split_from_their_suffixes() {
        assert_eq!(number("0x1Fu"), Ok((Number::Integer(31), "u")));
        assert_eq!(number("017"), Ok((Number::Integer(15), "")));
        assert_eq!(number("2.5e-1lf"), Ok((Number::Float(0.25, 0.25), "lf")));
        assert_eq!(number("0x1.8p1f"), Ok((Number::Float(3.0, 3.0), "f")));
        assert!(number("09").is_err() && number("1e").is_err() && number("0x").is_err());
    }
}
