//! The type handle. Scalars, vectors and matrices are spelled out in its bits, so they need no table.

use crate::Scalar;

/// A type. [`Types::kind`](crate::Types::kind) says what it is.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub struct Type(u32);

// A numeric type is `scalar << 4 | (columns - 1) << 2 | (rows - 1)`.
const NUMERIC_END: u32 = (Scalar::ALL.len() as u32) << 4;

impl Type {
    /// The type of an instruction or function that has no result.
    pub const VOID: Self = Self(NUMERIC_END);
    /// The type of something whose error has been reported. It never leaves a front end.
    pub const ERROR: Self = Self(NUMERIC_END + 1);
    /// `bool`.
    pub const BOOL: Self = Self::of(Scalar::Bool);
    /// `i32`.
    pub const I32: Self = Self::of(Scalar::I32);
    /// `u32`.
    pub const U32: Self = Self::of(Scalar::U32);
    /// `f32`.
    pub const F32: Self = Self::of(Scalar::F32);

    /// The index of the first type that lies in the table.
    pub(super) const TABLE_START: usize = NUMERIC_END as usize + 2;

    /// The type of one scalar.
    #[inline]
    pub const fn of(scalar: Scalar) -> Self {
        Self::matrix(scalar, 1, 1)
    }

    /// The vector of `size` scalars, or for a size of one, the scalar.
    #[inline]
    pub const fn vector(scalar: Scalar, size: u32) -> Self {
        Self::matrix(scalar, 1, size)
    }

    /// The matrix of `columns` vectors, or for one column, the vector. A matrix holds floats, in two rows or more.
    #[inline]
    pub const fn matrix(scalar: Scalar, columns: u32, rows: u32) -> Self {
        debug_assert!(columns >= 1 && columns <= 4 && rows >= 1 && rows <= 4);
        Self((scalar as u32) << 4 | (columns - 1) << 2 | (rows - 1))
    }

    /// Whether this is a scalar, a vector or a matrix, of `bool` too.
    #[inline]
    pub const fn is_numeric(self) -> bool {
        self.0 < NUMERIC_END
    }

    /// Whether this is a scalar.
    #[inline]
    pub const fn is_scalar(self) -> bool {
        self.is_numeric() && self.0 & 15 == 0
    }

    /// Whether this is a vector.
    #[inline]
    pub const fn is_vector(self) -> bool {
        self.is_numeric() && self.0 & 12 == 0 && self.0 & 3 != 0
    }

    /// Whether this is a matrix.
    #[inline]
    pub const fn is_matrix(self) -> bool {
        self.is_numeric() && self.0 & 12 != 0
    }

    /// The scalar that a numeric type is made of.
    #[inline]
    pub fn scalar(self) -> Option<Scalar> {
        Scalar::ALL.get(self.0 as usize >> 4).copied()
    }

    /// The rows of a numeric type: a vector's size, and one for a scalar.
    #[inline]
    pub const fn rows(self) -> u32 {
        (self.0 & 3) + 1
    }

    /// The columns of a numeric type: one, unless it is a matrix.
    #[inline]
    pub const fn columns(self) -> u32 {
        (self.0 >> 2 & 3) + 1
    }

    /// How many scalars a numeric type holds.
    #[inline]
    pub const fn lanes(self) -> usize {
        (self.rows() * self.columns()) as usize
    }

    /// The numeric type of the same shape that is made of `scalar`.
    #[inline]
    pub const fn with_scalar(self, scalar: Scalar) -> Self {
        Self((scalar as u32) << 4 | self.0 & 15)
    }

    /// The type of one scalar of a numeric type.
    #[inline]
    pub const fn component(self) -> Self {
        Self(self.0 & !15)
    }

    /// The type of one column of a matrix.
    #[inline]
    pub const fn column(self) -> Self {
        Self(self.0 & !12)
    }
}

impl polyshade_base::Handle for Type {
    #[inline]
    fn new(index: usize) -> Self {
        Self(index as u32)
    }

    #[inline]
    fn index(self) -> usize {
        self.0 as usize
    }
}
