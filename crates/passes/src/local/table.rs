//! The table in which a target says which operations it lacks.

use polyshade_ir::{Op, Scalar, Type};

/// For which types of its first operand an operation is expanded.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum When {
    /// The target has it.
    Never,
    /// The target has it, but it may need a guard.
    Unsafe,
    /// For all.
    Always,
    /// For matrices.
    Matrix,
    /// For scalars.
    Scalar,
    /// For vectors.
    Vector,
    /// For integers.
    Integer,
    /// For `bool`.
    Logical,
    /// For signed integers and floats.
    Signed,
    /// For scalars of another width than 32 bits, and their vectors.
    Not32Bits,
    /// For signed integers, whose overflow the target leaves undefined.
    SignedInteger,
    /// For those, and for matrices.
    SignedIntegerOrMatrix,
    /// For results that are neither scalars nor vectors.
    Aggregate,
    /// For results with another number of components.
    Resized,
}

impl When {
    #[inline]
    pub(super) fn holds(self, result: Type, ty: impl FnOnce() -> Type) -> bool {
        match self {
            Self::Never | Self::Unsafe => return false,
            Self::Always => return true,
            Self::Aggregate => return !result.is_scalar() && !result.is_vector(),
            _ => {}
        }
        let ty = ty();
        match self {
            Self::Matrix => ty.is_matrix(),
            Self::Scalar => ty.is_scalar(),
            Self::Vector => ty.is_vector(),
            Self::Integer => ty.scalar().is_some_and(Scalar::is_integer),
            Self::Logical => ty.scalar() == Some(Scalar::Bool),
            Self::Signed => ty.scalar().is_some_and(|scalar| !scalar.is_unsigned()),
            Self::SignedInteger => ty.scalar().is_some_and(Scalar::is_signed),
            Self::SignedIntegerOrMatrix => ty.is_matrix() || ty.scalar().is_some_and(Scalar::is_signed),
            Self::Resized => ty.is_numeric() && result.is_numeric() && ty.rows() != result.rows(),
            _ => ty.scalar().is_some_and(|scalar| scalar.bytes() != 4),
        }
    }
}

/// When a target needs each operation expanded into others.
#[derive(Clone, Debug)]
pub struct Expansions {
    when: [When; Op::ALL.len()],
    /// Whether long expansions go into helper functions, as a reader prefers.
    pub(super) uses_helpers: bool,
    /// Whether the target can ask a texture for its levels and samples.
    pub(super) counts_levels: bool,
}

impl Expansions {
    /// For a target that has every operation.
    pub const NONE: Self = Self { when: [When::Never; Op::ALL.len()], uses_helpers: false, counts_levels: true }
        .with(When::Unsafe, &[Op::Access, Op::Index, Op::View, Op::Store, Op::Loop])
        .with(When::Unsafe, &[Op::ImageLoad, Op::ImageStore, Op::TexelPointer]);

    /// For a target that leaves undefined what WGSL defines.
    pub const GUARDS: Self = Self::NONE
        .with(When::Always, &[Op::DivTotal, Op::RemTotal, Op::ShiftLeftMasked, Op::ShiftRightMasked])
        .with(When::Always, &[Op::ConvertSaturating, Op::ExtractBitsClamped, Op::InsertBitsClamped])
        .with(When::Always, &[Op::ClampTotal, Op::SmoothStepTotal, Op::SampleClampedToEdge]);

    /// The operations on four integers in one word.
    pub const PACKED_BYTES: &[Op] =
        &[Op::PackI4x8, Op::PackU4x8, Op::UnpackI4x8, Op::UnpackU4x8, Op::DotI4x8, Op::DotU4x8];

    /// The operations that GLSL and Vulkan have for 32 bits only.
    pub const BIT_COUNTS: &[Op] = &[Op::CountOnes, Op::HighestBit, Op::LowestBit, Op::ReverseBits];

    /// The operations on fractions in one word.
    pub const PACKED_FRACTIONS: &[Op] = {
        use Op::*;
        &[
            PackSnorm4x8,
            PackUnorm4x8,
            UnpackSnorm4x8,
            UnpackUnorm4x8,
            PackSnorm2x16,
            PackUnorm2x16,
            UnpackSnorm2x16,
            UnpackUnorm2x16,
        ]
    };

    /// The operations on subgroups and ballots that only GLSL and SPIR-V have.
    pub const BALLOTS: &[Op] = {
        use Op::*;
        &[SubgroupInverseBallot, SubgroupBallotBit, SubgroupBallotCount, SubgroupBallotLowest, SubgroupBallotHighest]
    };

    /// The subgroup operations that take a value which may be `bool`.
    pub const SUBGROUP_VALUES: &[Op] = {
        use Op::*;
        &[
            SubgroupBroadcastFirst,
            SubgroupBroadcast,
            SubgroupShuffle,
            SubgroupShuffleXor,
            SubgroupShuffleUp,
            SubgroupShuffleDown,
            SubgroupAnd,
            SubgroupOr,
            SubgroupXor,
            QuadBroadcast,
            QuadSwap,
        ]
    };

    /// The operations that some targets have for vectors only.
    pub const GEOMETRY: &[Op] = &[Op::Length, Op::Distance, Op::Normalize, Op::FaceForward, Op::Reflect, Op::Refract];

    /// The table with other entries for `ops`.
    #[must_use]
    pub const fn with(mut self, when: When, ops: &[Op]) -> Self {
        let mut at = 0;
        while at < ops.len() {
            self.when[ops[at] as usize] = when;
            at += 1;
        }
        self
    }

    /// The table for a target that people read: long expansions become helper functions.
    #[must_use]
    pub const fn in_helpers(self) -> Self {
        Self { uses_helpers: true, ..self }
    }

    /// The table for a target that cannot ask a texture for its levels and samples.
    #[must_use]
    pub const fn without_level_counts(self) -> Self {
        Self { counts_levels: false, ..self }
    }

    #[inline]
    pub(super) fn when(&self, op: Op) -> When {
        self.when[op as usize]
    }
}
