//! Operands.

use polyshade_base::Handle;

use crate::{Constant, FunctionId, GlobalId};

/// An operand: a [`ValueKind`] packed in 32 bits.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub struct Value(u32);

/// What a [`Value`] stands for.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum ValueKind {
    /// The result of the instruction at this index in the same function, or the region that it opens.
    Local(usize),
    /// A constant.
    Constant(Constant),
    /// The pointer to a global variable.
    Global(GlobalId),
    /// The result of the instruction at this index in [`Module::deferred`](crate::Module::deferred): a constant
    /// that is known only when the pipeline is created.
    Deferred(usize),
    /// An immediate number below 2^29, which has no type.
    Literal(u32),
    /// A function, as the target of a call.
    Function(FunctionId),
    /// An optional operand that is absent.
    None,
}

const TAG_SHIFT: u32 = 29;
const CONSTANT: u32 = 1;
const GLOBAL: u32 = 2;
const DEFERRED: u32 = 3;
const LITERAL: u32 = 4;
const FUNCTION: u32 = 5;

impl Value {
    /// An absent operand.
    pub const NONE: Self = Self(u32::MAX);

    /// The result of the instruction at `index`.
    #[inline]
    pub const fn local(index: usize) -> Self {
        Self::tagged(0, index)
    }

    /// The result of the deferred instruction at `index`.
    #[inline]
    pub const fn deferred(index: usize) -> Self {
        Self::tagged(DEFERRED, index)
    }

    /// An immediate number, which must be below 2^29.
    #[inline]
    pub const fn literal(number: u32) -> Self {
        Self::tagged(LITERAL, number as usize)
    }

    #[inline]
    const fn tagged(tag: u32, payload: usize) -> Self {
        debug_assert!(payload < 1 << TAG_SHIFT);
        Self(tag << TAG_SHIFT | payload as u32)
    }

    /// The index, or the number of a literal, where the kind is known.
    #[inline]
    pub const fn payload(self) -> usize {
        (self.0 & ((1 << TAG_SHIFT) - 1)) as usize
    }

    /// Unpacks the value.
    #[inline]
    pub fn kind(self) -> ValueKind {
        let payload = self.payload();
        match self.0 >> TAG_SHIFT {
            0 => ValueKind::Local(payload),
            CONSTANT => ValueKind::Constant(Constant::new(payload)),
            GLOBAL => ValueKind::Global(GlobalId::new(payload)),
            DEFERRED => ValueKind::Deferred(payload),
            LITERAL => ValueKind::Literal(payload as u32),
            FUNCTION => ValueKind::Function(FunctionId::new(payload)),
            _ => ValueKind::None,
        }
    }

    /// The index of the instruction, if this is the result of one in a function.
    #[inline]
    pub fn as_local(self) -> Option<usize> {
        (self.0 >> TAG_SHIFT == 0).then_some(self.0 as usize)
    }

    /// The constant, if this is one.
    #[inline]
    pub fn as_constant(self) -> Option<Constant> {
        (self.0 >> TAG_SHIFT == CONSTANT).then(|| Constant::new(self.payload()))
    }

    /// The global variable, if this points to a whole one.
    #[inline]
    pub fn as_global(self) -> Option<GlobalId> {
        (self.0 >> TAG_SHIFT == GLOBAL).then(|| GlobalId::new(self.payload()))
    }

    /// Whether this is known when the pipeline is created, and not before.
    #[inline]
    pub fn is_deferred(self) -> bool {
        self.0 >> TAG_SHIFT == DEFERRED
    }

    /// Whether the operand is present.
    #[inline]
    pub fn is_some(self) -> bool {
        self != Self::NONE
    }

    /// The operand, if it is present.
    #[inline]
    pub fn present(self) -> Option<Self> {
        self.is_some().then_some(self)
    }
}

impl Default for Value {
    fn default() -> Self {
        Self::NONE
    }
}

impl From<Constant> for Value {
    #[inline]
    fn from(constant: Constant) -> Self {
        Self::tagged(CONSTANT, constant.index())
    }
}

impl From<GlobalId> for Value {
    #[inline]
    fn from(global: GlobalId) -> Self {
        Self::tagged(GLOBAL, global.index())
    }
}

impl From<FunctionId> for Value {
    #[inline]
    fn from(function: FunctionId) -> Self {
        Self::tagged(FUNCTION, function.index())
    }
}

impl std::fmt::Debug for Value {
    fn fmt(&self, formatter: &mut std::fmt::Formatter) -> std::fmt::Result {
        self.kind().fmt(formatter)
    }
}
