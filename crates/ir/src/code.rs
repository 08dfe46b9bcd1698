//! Lists of instructions.

use std::ops::Range;

use polyshade_base::{Handle, Name, Span};

use crate::{FunctionId, GlobalId, Op, Type, Value};

bitflags::bitflags! {
    /// What an instruction promises or asks for, beyond its opcode.
    #[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Hash)]
    pub struct Flags: u8 {
        /// The float operation must not be fused or reassociated.
        const PRECISE = 1;
        /// The result needs only medium precision.
        const RELAXED = 1 << 1;
        /// The value may differ between invocations although it selects or is a resource.
        const NON_UNIFORM = 1 << 2;
        /// It is an error if specialization finds an operand outside the domain, or a deferred result that overflows.
        const CHECKED = 1 << 3;
        /// The user asks that this loop be unrolled, or this branch flattened.
        const FLATTEN = 1 << 4;
        /// The user asks that this loop or branch be kept.
        const KEEP = 1 << 5;
        /// The access to memory must be neither removed nor merged.
        const VOLATILE = 1 << 6;
        /// It needs no guard: its indices are in range, or as a loop, it ends.
        const SAFE = 1 << 7;
    }
}

/// One operation. [`Code::operands`] has its operands.
#[derive(Clone, Copy, Debug)]
pub struct Instruction {
    /// What it does.
    pub op: Op,
    /// How it does it.
    pub flags: Flags,
    /// The type of the result, or [`Type::VOID`].
    pub ty: Type,
    /// How many operands are inline, or [`POOLED`] where `inline` holds a range of the pool.
    arity: u8,
    inline: [Value; 2],
}

const POOLED: u8 = 3;
const _: () = assert!(size_of::<Instruction>() == 16);

/// A list of instructions, with their places in the source.
#[derive(Clone, Debug, Default)]
pub struct Code {
    instructions: Vec<Instruction>,
    spans: Vec<Span>,
    pool: Vec<Value>,
    /// The source's names for results, in order of instruction, one each at most.
    names: Vec<(u32, Name)>,
}

impl Code {
    /// Makes room for `count` more instructions.
    pub fn reserve(&mut self, count: usize) {
        self.instructions.reserve(count);
        self.spans.reserve(count);
        self.pool.reserve(count / 2);
    }

    /// How many instructions there are.
    #[inline]
    pub fn len(&self) -> usize {
        self.instructions.len()
    }

    /// Whether there are no instructions.
    #[inline]
    pub fn is_empty(&self) -> bool {
        self.instructions.is_empty()
    }

    /// The instructions.
    #[inline]
    pub fn instructions(&self) -> &[Instruction] {
        &self.instructions
    }

    /// The operands of one of these instructions.
    #[inline]
    pub fn operands<'a>(&'a self, instruction: &'a Instruction) -> &'a [Value] {
        match instruction.inline.get(..usize::from(instruction.arity)) {
            Some(inline) => inline,
            None => &self.pool[instruction.inline[0].payload()..instruction.inline[1].payload()],
        }
    }

    /// The operands of the instruction at `index`.
    #[inline]
    pub fn operands_at(&self, index: usize) -> &[Value] {
        self.operands(&self.instructions[index])
    }

    /// The operands of the instruction at `index`, to replace in place.
    #[inline]
    pub fn operands_mut(&mut self, index: usize) -> &mut [Value] {
        let instruction = &mut self.instructions[index];
        match instruction.arity {
            POOLED => &mut self.pool[instruction.inline[0].payload()..instruction.inline[1].payload()],
            arity => &mut instruction.inline[..usize::from(arity)],
        }
    }

    /// Each mention of a global, in no order. This is much quicker than going through each instruction's operands.
    #[inline]
    pub fn globals(&self) -> impl Iterator<Item = GlobalId> {
        let inline = self.instructions.iter().flat_map(|instruction| &instruction.inline);
        inline.chain(&self.pool).filter_map(|operand| operand.as_global())
    }

    /// The functions that it calls, in order of the calls.
    #[inline]
    pub fn callees(&self) -> impl Iterator<Item = FunctionId> {
        let calls = self.instructions.iter().filter(|instruction| instruction.op == Op::Call);
        calls.map(|call| FunctionId::new(self.operands(call)[0].payload()))
    }

    /// The instruction that defines `value` and its operands, if `value` is local.
    #[inline]
    pub fn definition(&self, value: Value) -> Option<(&Instruction, &[Value])> {
        let instruction = self.instructions.get(value.as_local()?)?;
        Some((instruction, self.operands(instruction)))
    }

    /// The place in the source of the instruction at `index`.
    #[inline]
    pub fn span(&self, index: usize) -> Span {
        self.spans[index]
    }

    /// Appends an instruction and returns its index.
    #[inline(always)]
    pub fn push(&mut self, op: Op, flags: Flags, ty: Type, operands: &[Value], span: Span) -> usize {
        let (arity, inline) = match *operands {
            [] => (0, [Value::NONE; 2]),
            [only] => (1, [only, Value::NONE]),
            [first, second] => (2, [first, second]),
            _ => {
                let start = self.pool.len();
                self.pool.extend_from_slice(operands);
                (POOLED, [Value::local(start), Value::local(self.pool.len())])
            }
        };
        let index = self.instructions.len();
        self.instructions.push(Instruction { op, flags, ty, arity, inline });
        self.spans.push(span);
        index
    }

    /// Appends the instructions of `other` in `range`, without their names, and with `map` of each local operand.
    #[inline]
    pub fn extend_mapped(&mut self, other: &Self, range: Range<usize>, map: impl Fn(usize) -> Value) {
        let map = |operand: Value| operand.as_local().map_or(operand, &map);
        self.spans.extend_from_slice(&other.spans[range.clone()]);
        self.instructions.extend(other.instructions[range].iter().map(|instruction| {
            let inline = if instruction.arity == POOLED {
                let start = self.pool.len();
                self.pool.extend(other.operands(instruction).iter().copied().map(map));
                [Value::local(start), Value::local(self.pool.len())]
            } else {
                [map(instruction.inline[0]), map(instruction.inline[1])]
            };
            Instruction { inline, ..*instruction }
        }));
    }

    /// Appends all of `other`.
    pub fn append(&mut self, other: &Self) {
        let shift = self.len();
        self.extend_mapped(other, 0..other.len(), |index| Value::local(index + shift));
        self.names.extend(other.names.iter().map(|&(index, name)| (index + shift as u32, name)));
    }

    /// Drops the instructions from `len` on.
    pub fn truncate(&mut self, len: usize) {
        if let Some(pooled) = self.instructions.iter().skip(len).find(|instruction| instruction.arity == POOLED) {
            self.pool.truncate(pooled.inline[0].payload());
        }
        self.instructions.truncate(len);
        self.spans.truncate(len);
        self.names.truncate(self.names.partition_point(|&(index, _)| (index as usize) < len));
    }

    /// Drops everything and keeps the memory.
    pub fn clear(&mut self) {
        self.truncate(0);
    }

    /// The index and name of each named result, in order.
    pub fn names(&self) -> &[(u32, Name)] {
        &self.names
    }

    /// The name of the result at `index`.
    pub fn name(&self, index: usize) -> Option<Name> {
        let at = self.names.binary_search_by_key(&(index as u32), |&(index, _)| index).ok()?;
        Some(self.names[at].1)
    }

    /// Names the result at `index`, unless it or a later one has a name already.
    #[inline]
    pub fn set_name(&mut self, index: usize, name: Name) {
        if self.names.last().is_none_or(|&(last, _)| (last as usize) < index) {
            self.names.push((index as u32, name));
        }
    }
}

impl std::ops::Index<usize> for Code {
    type Output = Instruction;

    #[inline]
    fn index(&self, index: usize) -> &Instruction {
        &self.instructions[index]
    }
}

impl std::ops::IndexMut<usize> for Code {
    #[inline]
    fn index_mut(&mut self, index: usize) -> &mut Instruction {
        &mut self.instructions[index]
    }
}
