//! Scalar types, and how their values are held in 64 bits.
//!
//! A *lane* is the bit pattern of one scalar at its own width, extended with zeroes.

/// The type of one number or truth value. Abstract types occur in constants only.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
#[expect(missing_docs, reason = "the names say it all")]
pub enum Scalar {
    Bool,
    I8,
    I16,
    I32,
    I64,
    AbstractInt,
    U8,
    U16,
    U32,
    U64,
    F16,
    F32,
    F64,
    AbstractFloat,
}

impl Scalar {
    /// Every scalar type, in the order of their discriminants.
    pub const ALL: [Self; 14] = {
        use Scalar::*;
        [Bool, I8, I16, I32, I64, AbstractInt, U8, U16, U32, U64, F16, F32, F64, AbstractFloat]
    };

    /// The name in the IR's text form.
    pub fn name(self) -> &'static str {
        const NAMES: [&str; 14] = [
            "bool",
            "i8",
            "i16",
            "i32",
            "i64",
            "abstract_int",
            "u8",
            "u16",
            "u32",
            "u64",
            "f16",
            "f32",
            "f64",
            "abstract_float",
        ];
        NAMES[self as usize]
    }

    /// The size in memory. A `bool` takes four bytes.
    #[inline]
    pub const fn bytes(self) -> u32 {
        [4, 1, 2, 4, 8, 8, 1, 2, 4, 8, 2, 4, 8, 8][self as usize]
    }

    /// The width in bits.
    #[inline]
    pub const fn bits(self) -> u32 {
        self.bytes() * 8
    }

    /// Whether this is a floating-point type.
    #[inline]
    pub const fn is_float(self) -> bool {
        self as u8 >= Self::F16 as u8
    }

    /// Whether this is an integer type.
    #[inline]
    pub const fn is_integer(self) -> bool {
        self.is_signed() || self.is_unsigned()
    }

    /// Whether this is a signed integer type.
    #[inline]
    pub const fn is_signed(self) -> bool {
        matches!(self, Self::I8 | Self::I16 | Self::I32 | Self::I64 | Self::AbstractInt)
    }

    /// Whether this is an unsigned integer type.
    #[inline]
    pub const fn is_unsigned(self) -> bool {
        matches!(self, Self::U8 | Self::U16 | Self::U32 | Self::U64)
    }

    /// Whether this is an abstract type.
    #[inline]
    pub const fn is_abstract(self) -> bool {
        matches!(self, Self::AbstractInt | Self::AbstractFloat)
    }

    /// The signed integer type of the same width.
    pub const fn signed(self) -> Self {
        [Self::I8, Self::I16, Self::I32, Self::I64][self.bytes().ilog2() as usize]
    }

    /// The unsigned integer type of the same width.
    pub const fn unsigned(self) -> Self {
        [Self::U8, Self::U16, Self::U32, Self::U64][self.bytes().ilog2() as usize]
    }

    /// The least and greatest value of an integer type.
    pub const fn integer_range(self) -> (i128, i128) {
        let count = 1i128 << self.bits();
        if self.is_signed() { (-count / 2, count / 2 - 1) } else { (0, count - 1) }
    }

    /// The greatest finite value of a floating-point type.
    pub const fn float_max(self) -> f64 {
        match self {
            Self::F16 => 65504.0,
            Self::F32 => f32::MAX as f64,
            _ => f64::MAX,
        }
    }

    /// The number in a lane of an integer type or `bool`.
    #[inline]
    pub const fn integer(self, lane: u64) -> i128 {
        let unused = 64 - self.bits();
        if self.is_signed() { ((lane << unused) as i64 >> unused) as i128 } else { lane as i128 }
    }

    /// The number in a lane of a floating-point type.
    #[inline]
    pub fn float(self, lane: u64) -> f64 {
        match self {
            Self::F16 => half_to_f64(lane as u16),
            Self::F32 => f64::from(f32::from_bits(lane as u32)),
            _ => f64::from_bits(lane),
        }
    }

    /// The lane for `number`: wrapped for an integer type, rounded for a floating-point one.
    #[inline]
    pub fn lane_from_integer(self, number: i128) -> u64 {
        match self {
            Self::Bool => u64::from(number != 0),
            // Going through `f64` would round twice.
            Self::F32 => u64::from((number as f32).to_bits()),
            _ if self.is_float() => self.lane_from_float(number as f64),
            _ => number as u64 & (u64::MAX >> (64 - self.bits())),
        }
    }

    /// The lane for `number`: rounded to nearest for a floating-point type, truncated and clamped for an integer one.
    #[inline]
    pub fn lane_from_float(self, number: f64) -> u64 {
        match self {
            Self::Bool => u64::from(number != 0.0),
            Self::F16 => u64::from(half_from_f64(number)),
            Self::F32 => u64::from((number as f32).to_bits()),
            Self::F64 | Self::AbstractFloat => number.to_bits(),
            _ => {
                let (least, greatest) = self.integer_range();
                (number as i128).clamp(least, greatest) as u64 & (u64::MAX >> (64 - self.bits()))
            }
        }
    }
}

fn half_to_f64(bits: u16) -> f64 {
    let (exponent, fraction) = (i32::from(bits >> 10 & 0x1f), f64::from(bits & 0x3ff));
    let magnitude = match exponent {
        0 => libm::ldexp(fraction, -24),
        31 if fraction == 0.0 => f64::INFINITY,
        31 => f64::NAN,
        _ => libm::ldexp(1024.0 + fraction, exponent - 25),
    };
    if bits & 0x8000 == 0 { magnitude } else { -magnitude }
}

/// Rounds once, to nearest even. The `half` crate drops the low bits of an `f64` first, and misrounds.
fn half_from_f64(number: f64) -> u16 {
    const INFINITY: u32 = 0x7c00;
    if number.is_nan() {
        return 0x7e00;
    }
    let magnitude = number.abs().min(65536.0);
    let exponent = libm::ilogb(magnitude).max(-14);
    let steps = libm::ldexp(magnitude, 10 - exponent).round_ties_even() as u32;
    // A significand that rounds up to 2048 carries into the exponent, as it should.
    let bits = ((((exponent + 14) as u32) << 10) + steps).min(INFINITY);
    bits as u16 | if number.is_sign_negative() { 0x8000 } else { 0 }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn every_half_survives_a_round_trip() {
        for bits in (0..=u16::MAX).filter(|&bits| !half_to_f64(bits).is_nan()) {
            assert_eq!(half_from_f64(half_to_f64(bits)), bits);
        }
    }

    #[test]
    fn halves_are_rounded_once() {
        let tie = 1.0 + 2f64.powi(-11);
        assert_eq!(half_from_f64(tie), 0x3c00);
        assert_eq!(half_from_f64(tie + 2f64.powi(-30)), 0x3c01);
        assert_eq!(half_from_f64(65519.9), 0x7bff);
        assert_eq!(half_from_f64(65520.0), 0x7c00);
    }
}
