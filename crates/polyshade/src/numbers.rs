//! The contents of buffers, written as text.

use polyshade_ir::Scalar;

/// The most bytes that `zero:SIZE` fills a buffer to.
const LARGEST_BUFFER: usize = 1 << 30;

/// The bytes of a list such as `u32:3,0xff,f32:1.5,zero:64`. A type holds for the numbers after it, and `zero` takes
/// a count of bytes. Nothing is aligned.
///
/// ```
/// assert_eq!(polyshade::encode_numbers("u16:1,2,f16:1,zero:1").unwrap(), [1, 0, 2, 0, 0, 0x3c, 0]);
/// assert!(polyshade::encode_numbers("u8:256").is_err());
/// ```
pub fn encode_numbers(list: &str) -> Result<Vec<u8>, String> {
    let (mut bytes, mut ty) = (Vec::new(), "");
    for item in list.split(',') {
        let number;
        (ty, number) = item.split_once(':').map_or((ty, item), |(ty, number)| (ty.trim(), number));
        match (ty, number.trim().parse().map(|size: usize| size.saturating_add(bytes.len()))) {
            ("zero", Ok(total)) if total <= LARGEST_BUFFER => bytes.resize(total, 0),
            ("zero", _) => return Err(format!("expected a size of at most {LARGEST_BUFFER} bytes, found `{number}`")),
            _ => bytes.extend(encode_number(ty, number.trim())?),
        }
    }
    Ok(bytes)
}

fn encode_number(ty: &str, number: &str) -> Result<Vec<u8>, String> {
    let scalar =
        Scalar::ALL.into_iter().find(|scalar| scalar.name() == ty && *scalar != Scalar::Bool && !scalar.is_abstract());
    let scalar = scalar.ok_or_else(|| format!("expected a type such as `u32:` or `f32:` before `{number}`"))?;
    let lane = if scalar.is_float() {
        number.parse().ok().map(|float| scalar.lane_from_float(float))
    } else {
        let ((least, greatest), hexadecimal) = (scalar.integer_range(), number.strip_prefix("0x"));
        let integer = hexadecimal.map_or_else(|| number.parse(), |digits| i128::from_str_radix(digits, 16));
        integer
            .ok()
            .filter(|integer| (least..=greatest).contains(integer))
            .map(|integer| scalar.lane_from_integer(integer))
    };
    let lane = lane.ok_or_else(|| format!("`{number}` is not a number that fits `{ty}`"))?;
    Ok(lane.to_le_bytes()[..scalar.bytes() as usize].to_vec())
}
