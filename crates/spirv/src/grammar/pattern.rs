//! Follows the grammar through the operands of one instruction.

use smallvec::SmallVec;

use super::{Count, Kind, Row, Table};

/// The operands that an instruction can still have.
#[derive(Debug)]
pub struct Pattern {
    /// Last first.
    expected: SmallVec<[(Kind, Count); 16]>,
}

impl Pattern {
    pub fn of(instruction: &Row) -> Self {
        Self { expected: instruction.operands().iter().rev().copied().collect() }
    }

    /// Whether the instruction can end here.
    pub fn is_satisfied(&self) -> bool {
        self.expected.last().is_none_or(|next| next.1 != Count::One)
    }

    /// The kind of the next operand, given that there is one. A pair counts as two.
    pub fn next_kind(&mut self) -> Option<Kind> {
        let (kind, count) = self.expected.pop()?;
        if count == Count::Any {
            self.expected.push((kind, count));
        }
        let (first, second) = match kind {
            Kind::PairLiteralIntegerIdRef => (Kind::LiteralContextDependentNumber, Kind::IdRef),
            Kind::PairIdRefLiteralInteger => (Kind::IdRef, Kind::LiteralInteger),
            Kind::PairIdRefIdRef => (Kind::IdRef, Kind::IdRef),
            _ => return Some(kind),
        };
        self.expected.push((second, Count::One));
        Some(first)
    }

    /// Expects the operands that follow from one of `kind` being `value`. Returns whether the grammar has the value.
    pub fn follow(&mut self, kind: Kind, value: u32) -> bool {
        let is_opcode = kind == Kind::LiteralSpecConstantOpInteger;
        let table = if is_opcode { Table::instructions() } else { kind.table() };
        if table.0.is_empty() {
            return true;
        }
        kind.enumerants(value).rev().all(|enumerant| {
            let operands = table.get(enumerant).map(|row| row.operands().iter().skip(if is_opcode { 2 } else { 0 }));
            operands.map(|operands| self.expected.extend(operands.rev().copied())).is_some()
        })
    }
}

impl Kind {
    /// Whether it is an id.
    pub fn is_id(self) -> bool {
        matches!(self, Self::IdResultType | Self::IdResult | Self::IdRef | Self::IdScope | Self::IdMemorySemantics)
    }

    /// The enumerants that make up `value`: itself, or the bits of a mask from the lowest.
    pub fn enumerants(self, value: u32) -> impl DoubleEndedIterator<Item = u32> {
        let is_whole = !self.is_mask() || value == 0;
        let bits = (0..if is_whole { 0 } else { 32 - value.leading_zeros() }).map(|bit| 1 << bit);
        is_whole.then_some(value).into_iter().chain(bits.filter(move |bit| value & bit != 0))
    }
}
