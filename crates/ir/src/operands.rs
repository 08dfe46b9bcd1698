//! Typed views of operands that are literals or come in a fixed order.

use crate::{MemorySemantics, Scope, Value};

/// Up to four component indices. The type of the result says how many count.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub struct Swizzle(u8);

impl Swizzle {
    /// The swizzle that picks `components`.
    #[inline]
    pub fn new(components: impl IntoIterator<Item = u32>) -> Self {
        Self(components.into_iter().zip([0, 2, 4, 6]).fold(0, |bits, (index, shift)| bits | (index as u8 & 3) << shift))
    }

    /// The source component for result component `position`.
    #[inline]
    pub fn get(self, position: u32) -> u32 {
        u32::from(self.0) >> (2 * position) & 3
    }

    /// As an operand.
    #[inline]
    pub fn to_operand(self) -> Value {
        Value::literal(self.0.into())
    }

    /// From an operand.
    #[inline]
    pub fn from_operand(operand: Value) -> Self {
        Self(operand.payload() as u8)
    }
}

/// With whom an atomic operation or a barrier is ordered, and what it orders.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Synchronization {
    /// The invocations that see the effect.
    pub scope: Scope,
    /// The ordering, and the kinds of memory that it covers.
    pub semantics: MemorySemantics,
}

impl Synchronization {
    /// Atomicity within `scope`, and no ordering.
    pub fn relaxed(scope: Scope) -> Self {
        Self { scope, semantics: MemorySemantics::empty() }
    }

    /// As an operand.
    pub fn to_operand(self) -> Value {
        Value::literal(self.semantics.bits() << 4 | self.scope as u32)
    }

    /// From an operand.
    pub fn from_operand(operand: Value) -> Self {
        let bits = operand.payload() as u32;
        let scope = Scope::from_u32(bits & 15).unwrap_or(Scope::Device);
        Self { scope, semantics: MemorySemantics::from_bits_truncate(bits >> 4) }
    }
}

/// Which invocations a subgroup operation combines.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Scan {
    /// All that are active.
    Reduce,
    /// Those up to this one.
    Inclusive,
    /// Those before this one.
    Exclusive,
    /// Those in this one's cluster.
    Clustered,
}

impl Scan {
    /// As an operand.
    pub const fn to_operand(self) -> Value {
        Value::literal(self as u32)
    }

    /// From an operand.
    pub fn from_operand(operand: Value) -> Self {
        [Self::Reduce, Self::Inclusive, Self::Exclusive, Self::Clustered][operand.payload() & 3]
    }
}

/// The neighbour in a quad to swap with.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum QuadDirection {
    /// The one in the same row.
    Horizontal,
    /// The one in the same column.
    Vertical,
    /// The opposite one.
    Diagonal,
}

impl QuadDirection {
    /// As an operand.
    pub const fn to_operand(self) -> Value {
        Value::literal(self as u32)
    }

    /// From an operand.
    pub fn from_operand(operand: Value) -> Self {
        [Self::Horizontal, Self::Vertical, Self::Diagonal][operand.payload().min(2)]
    }
}

macro_rules! image_operands {
    ($($(#[doc = $doc:literal])+ $field:ident,)*) => {
        /// The operands of the operations that address a texture. Those that do not apply are `NONE`.
        #[derive(Clone, Copy, Debug, Default)]
        pub struct ImageOperands {
            $($(#[doc = $doc])+ pub $field: Value,)*
        }

        impl ImageOperands {
            /// The names of the operands, in order.
            pub const NAMES: &[&str] = &[$(stringify!($field),)*];

            /// As a list of operands.
            pub fn to_operands(self) -> smallvec::SmallVec<[Value; Self::NAMES.len()]> {
                let mut operands = smallvec::SmallVec::from_buf([$(self.$field,)*]);
                operands.truncate(operands.iter().rposition(|operand| operand.is_some()).map_or(0, |last| last + 1));
                operands
            }

            /// From a list of operands.
            pub fn from_operands(operands: &[Value]) -> Self {
                let mut operands = operands.iter().copied();
                Self { $($field: operands.next().unwrap_or_default(),)* }
            }
        }
    };
}

image_operands! {
    /// The texture, or a combined texture and sampler.
    image,
    /// The sampler, unless the image is combined.
    sampler,
    /// The position, without the layer: floats for sampling, or else integers of either sign.
    coordinate,
    /// The layer: an integer of either sign, or for sampling also a float, which is rounded.
    layer,
    /// The level: a float for sampling, or else an integer of either sign.
    level,
    /// The depth to compare with.
    reference,
    /// The texel to store.
    texel,
    /// The index of a sample, an integer of either sign.
    sample,
    /// The constant integer component to gather, unless it is a comparison.
    component,
    /// A shift in texels, of `i32`; for `Gather`, it may be a constant array of four.
    offset,
    /// The amount added to the level.
    bias,
    /// The gradient along x.
    ddx,
    /// The gradient along y.
    ddy,
    /// The least level to sample.
    min_level,
}
