//! The type handle. Scalars, vectors and matrices are spelled out in its bits.

use polyshade_ir::{Scalar, Type};

macro_rules! bases {
    ($($base:ident $name:literal $scalar:ident,)*) => {
        /// A scalar type, in order of rank.
        #[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
        pub enum Base {
            $($base,)*
        }

        impl Base {
            const ALL: &[Self] = &[$(Self::$base,)*];

            pub fn name(self) -> &'static str {
                [$($name,)*][self as usize]
            }

            /// What holds it in the IR.
            #[inline]
            pub fn scalar(self) -> Scalar {
                [$(Scalar::$scalar,)*][self as usize]
            }
        }
    };
}

bases! {
    Bool "bool" Bool,
    LiteralInt "literal int" AbstractInt,
    Min12Int "min12int" I32,
    Min16Int "min16int" I32,
    Min16Uint "min16uint" U32,
    Int16 "int16_t" I16,
    Uint16 "uint16_t" U16,
    Int "int" I32,
    Uint "uint" U32,
    Int64 "int64_t" I64,
    Uint64 "uint64_t" U64,
    LiteralFloat "literal float" AbstractFloat,
    Min10Float "min10float" F32,
    Min16Float "min16float" F32,
    Float16 "float16_t" F16,
    Half "half" F32,
    Float "float" F32,
    Double "double" F64,
}

impl Base {
    #[inline]
    pub fn is_float(self) -> bool {
        self >= Self::LiteralFloat
    }

    pub fn is_integer(self) -> bool {
        self != Self::Bool && !self.is_float()
    }

    /// Whether this is the type of a number without a suffix, which takes the type of what it meets.
    #[inline]
    pub fn is_literal(self) -> bool {
        matches!(self, Self::LiteralInt | Self::LiteralFloat)
    }

    /// Whether it promises only a minimum precision.
    #[inline]
    pub fn is_relaxed(self) -> bool {
        matches!(self, Self::Min12Int | Self::Min16Int | Self::Min16Uint | Self::Min10Float | Self::Min16Float)
    }

    /// The type that a literal takes when nothing asks for another.
    #[inline]
    pub fn concrete(self) -> Self {
        match self {
            Self::LiteralInt => Self::Int,
            Self::LiteralFloat => Self::Float,
            _ => self,
        }
    }

    /// The type in which two meet. Unlike in C, integers are unsigned if either is, even the narrower.
    #[inline]
    pub fn combined(self, other: Self) -> Self {
        let (lower, higher) = (self.min(other), self.max(other));
        match higher {
            _ if lower == higher || lower == Self::LiteralInt => higher,
            Self::LiteralFloat => Self::Float,
            Self::Half if lower != Self::Bool && lower != Self::LiteralFloat => Self::Float,
            Self::Int16 | Self::Int | Self::Int64 if lower.scalar().is_unsigned() => higher.unsigned(),
            _ => higher,
        }
    }

    /// The type that is meant by this spelling, given whether 16-bit types are enabled.
    pub fn as_enabled(self, has_16_bits: bool) -> Option<Self> {
        Some(match (self, has_16_bits) {
            (Self::Half | Self::Min10Float | Self::Min16Float, true) => Self::Float16,
            (Self::Min12Int | Self::Min16Int, true) => Self::Int16,
            (Self::Min16Uint, true) => Self::Uint16,
            (Self::Float16 | Self::Int16 | Self::Uint16, false) => return None,
            _ => self,
        })
    }

    /// The unsigned type of the same width.
    pub fn unsigned(self) -> Self {
        match self {
            Self::Min12Int | Self::Min16Int | Self::Min16Uint => Self::Min16Uint,
            Self::Int16 | Self::Uint16 | Self::Float16 => Self::Uint16,
            Self::Int64 | Self::Uint64 | Self::Double => Self::Uint64,
            _ => Self::Uint,
        }
    }
}

/// A type. [`Types::kind`](super::Types::kind) says what one is that is not numeric.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub struct Ty(u32);

// A numeric type is `base << 6 | form << 4 | (rows - 1) << 2 | (columns - 1)`. A vector is one row.
const VECTOR: u32 = 1 << 4;
const MATRIX: u32 = 2 << 4;
const NUMERIC_END: u32 = (Base::ALL.len() as u32) << 6;

impl Ty {
    pub const VOID: Self = Self::declared(0);
    pub const BOOL: Self = Self::of(Base::Bool);
    pub const INT: Self = Self::of(Base::Int);
    pub const UINT: Self = Self::of(Base::Uint);
    pub const FLOAT: Self = Self::of(Base::Float);

    #[inline]
    pub const fn of(base: Base) -> Self {
        Self((base as u32) << 6)
    }

    #[inline]
    pub const fn vector(base: Base, size: u32) -> Self {
        Self(Self::of(base).0 | VECTOR | (size - 1))
    }

    /// A vector, or for a size of one, a scalar.
    #[inline]
    pub const fn with_size(base: Base, size: u32) -> Self {
        if size == 1 { Self::of(base) } else { Self::vector(base, size) }
    }

    #[inline]
    pub const fn matrix(base: Base, rows: u32, columns: u32) -> Self {
        Self(Self::of(base).0 | MATRIX | (rows - 1) << 2 | (columns - 1))
    }

    pub(super) const fn declared(index: usize) -> Self {
        Self(NUMERIC_END + index as u32)
    }

    #[inline]
    pub(super) fn table_index(self) -> usize {
        (self.0 as usize).wrapping_sub(NUMERIC_END as usize)
    }

    #[inline]
    pub fn is_numeric(self) -> bool {
        self.0 < NUMERIC_END
    }

    #[inline]
    pub fn is_scalar(self) -> bool {
        self.is_numeric() && self.0 & 63 == 0
    }

    #[inline]
    pub fn is_vector(self) -> bool {
        self.is_numeric() && self.0 & VECTOR != 0
    }

    #[inline]
    pub fn is_matrix(self) -> bool {
        self.is_numeric() && self.0 & MATRIX != 0
    }

    /// Whether this is a matrix of several rows and several columns. Other matrices are vectors or scalars in the IR.
    #[inline]
    pub fn has_rows(self) -> bool {
        self.is_numeric() && self.0 & 12 != 0 && self.0 & 3 != 0
    }

    /// The scalar of a numeric type.
    #[inline]
    pub fn base(self) -> Base {
        Base::ALL.get(self.0 as usize >> 6).copied().unwrap_or(Base::Bool)
    }

    #[inline]
    pub fn rows(self) -> u32 {
        (self.0 >> 2 & 3) + 1
    }

    #[inline]
    pub fn columns(self) -> u32 {
        (self.0 & 3) + 1
    }

    /// How many scalars a numeric type holds.
    #[inline]
    pub fn lanes(self) -> u32 {
        self.rows() * self.columns()
    }

    #[inline]
    pub fn with_base(self, base: Base) -> Self {
        Self(Self::of(base).0 | self.0 & 63)
    }

    #[inline]
    pub fn component(self) -> Self {
        Self(self.0 & !63)
    }

    /// One row of a matrix.
    pub fn row(self) -> Self {
        Self::vector(self.base(), self.columns())
    }

    /// The same type, with a literal's scalar made concrete.
    #[inline]
    pub fn concrete(self) -> Self {
        if self.is_numeric() { self.with_base(self.base().concrete()) } else { self }
    }

    /// The IR's type for a numeric type, but for a matrix of anything other than floats, which is an array of rows.
    #[inline]
    pub fn direct(self) -> Option<Type> {
        let scalar = self.base().scalar();
        match (self.is_numeric(), self.has_rows()) {
            (true, false) => Some(Type::vector(scalar, self.lanes())),
            (true, true) if scalar.is_float() => Some(Type::matrix(scalar, self.rows(), self.columns())),
            _ => None,
        }
    }

    /// The numeric type that `word` spells, such as `float3x4`.
    pub fn from_word(word: &str) -> Option<Self> {
        let size = |digit: u8| u32::from(digit - b'0');
        let (stem, shape) = match *word.as_bytes() {
            [.., rows @ b'1'..=b'4', b'x', columns @ b'1'..=b'4'] => {
                (&word[..word.len() - 3], Self::matrix(Base::Bool, size(rows), size(columns)))
            }
            [.., count @ b'1'..=b'4'] => (&word[..word.len() - 1], Self::vector(Base::Bool, size(count))),
            _ => (word, Self::BOOL),
        };
        Some(shape.with_base(match stem {
            "float" | "float32_t" => Base::Float,
            "uint" | "dword" | "uint32_t" | "int8_t4_packed" | "uint8_t4_packed" => Base::Uint,
            "int" | "int32_t" => Base::Int,
            "bool" => Base::Bool,
            "half" => Base::Half,
            "double" | "float64_t" => Base::Double,
            "float16_t" => Base::Float16,
            "int16_t" => Base::Int16,
            "uint16_t" => Base::Uint16,
            "int64_t" => Base::Int64,
            "uint64_t" => Base::Uint64,
            "min10float" => Base::Min10Float,
            "min16float" => Base::Min16Float,
            "min12int" => Base::Min12Int,
            "min16int" => Base::Min16Int,
            "min16uint" => Base::Min16Uint,
            _ => return None,
        }))
    }
}
