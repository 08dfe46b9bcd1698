//! The values and facts that hold at the current place, each until its arm ends.

use polyshade_base::HashMap;
use polyshade_ir::{Flags, Op, Type, Value};

/// An operation on certain values.
#[derive(Clone, Copy, PartialEq, Eq, Hash)]
pub struct Key {
    op: Op,
    flags: Flags,
    ty: Type,
    operands: [Value; 4],
}

impl Key {
    /// The key of a pure instruction, unless it has too many operands to be worth one.
    pub fn of(op: Op, flags: Flags, ty: Type, given: &[Value]) -> Option<Self> {
        let mut operands = [Value::NONE; 4];
        operands.get_mut(..given.len())?.copy_from_slice(given);
        if super::algebra::commutes(op) && operands[0] > operands[1] {
            operands.swap(0, 1);
        }
        Some(Self { op, flags: flags - Flags::SAFE, ty, operands })
    }

    /// A key that no instruction has.
    pub fn fact(op: Op, [first, second, third]: [Value; 3]) -> Self {
        Self { op, flags: Flags::empty(), ty: Type::VOID, operands: [first, second, third, Value::NONE] }
    }
}

/// A table that can go back to how it was.
pub struct Known {
    values: HashMap<Key, Value>,
    history: Vec<(Key, Option<Value>)>,
}

impl Known {
    pub fn with_capacity(count: usize) -> Self {
        Self { values: HashMap::with_capacity(count / 2), history: Vec::with_capacity(count / 2) }
    }

    pub fn get(&self, key: &Key) -> Option<Value> {
        self.values.get(key).copied()
    }

    pub fn insert(&mut self, key: Key, value: Value) {
        self.history.push((key, self.values.insert(key, value)));
    }

    /// The present, for [`forget_since`](Self::forget_since).
    pub fn mark(&self) -> usize {
        self.history.len()
    }

    pub fn forget_since(&mut self, mark: usize) {
        for (key, earlier) in self.history.drain(mark..).rev() {
            match earlier {
                Some(value) => self.values.insert(key, value),
                None => self.values.remove(&key),
            };
        }
    }
}
