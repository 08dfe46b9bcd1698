//! A buffer of encoded instructions.

use polyshade_ir::Scalar;
use spirv::Op;

/// The most words that one instruction can have.
pub const INSTRUCTION_WORDS: usize = 0xffff;

/// Every consumer accepts the ids below this.
pub const ID_BOUND: u32 = 0x3f_ffff;

/// The words before the first instruction.
pub const HEADER_WORDS: usize = 5;

/// Instructions, one after another.
#[derive(Debug, Default)]
pub struct Words(pub Vec<u32>);

impl Words {
    pub fn with_capacity(words: usize) -> Self {
        Self(Vec::with_capacity(words))
    }

    /// Appends an instruction that is known to be short enough.
    #[inline(always)]
    pub fn put(&mut self, op: Op, operands: &[u32]) {
        self.put_parts(op as u32, [], operands);
    }

    /// Appends an instruction whose operands are `first`, then `rest`.
    #[inline(always)]
    pub fn put_parts<const N: usize>(&mut self, opcode: u32, first: [u32; N], rest: &[u32]) {
        self.0.reserve(1 + N + rest.len());
        self.0.push(((1 + N + rest.len()) as u32) << 16 | opcode);
        self.0.extend_from_slice(&first);
        self.0.extend(rest.iter().copied());
    }

    /// Appends an instruction whose operands are `first`, then a string.
    #[inline]
    pub fn put_text<const N: usize>(&mut self, op: Op, first: [u32; N], text: &str) {
        self.0.push(((2 + N + text.len() / 4) as u32) << 16 | op as u32);
        self.0.extend_from_slice(&first);
        push_text(&mut self.0, text);
    }
}

/// Appends the words of a literal string, with its terminator.
#[inline]
pub fn push_text(words: &mut impl Extend<u32>, text: &str) {
    let (whole, rest) = text.as_bytes().as_chunks::<4>();
    words.extend(whole.iter().map(|&bytes| u32::from_le_bytes(bytes)));
    words.extend([rest.iter().rev().fold(0, |word, &byte| word << 8 | u32::from(byte))]);
}

/// Appends the words of a literal number. A narrow signed one is sign-extended.
#[inline]
pub fn push_number(words: &mut impl Extend<u32>, scalar: Scalar, lane: u64) {
    words.extend([if scalar.is_signed() { scalar.integer(lane) as u32 } else { lane as u32 }]);
    words.extend((scalar.bits() == 64).then_some((lane >> 32) as u32));
}

/// The literal string that `words` start with, and the words after it. It is `None` without a terminator.
pub fn split_text(words: &[u32]) -> Option<(String, &[u32])> {
    let (text, rest) = words.split_at(words.iter().position(|word| word.to_le_bytes().contains(&0))? + 1);
    let bytes: Vec<u8> = text.iter().flat_map(|word| word.to_le_bytes()).take_while(|&byte| byte != 0).collect();
    Some((String::from_utf8(bytes).unwrap_or_else(|error| String::from_utf8_lossy(error.as_bytes()).into()), rest))
}

/// The opcode and operands of the instruction that `words` start with, and the words after it. It is `None` at the
/// end, and for an instruction whose length is impossible.
#[inline]
pub fn split_instruction(words: &[u32]) -> Option<(u32, &[u32], &[u32])> {
    let (instruction, rest) = words.split_at_checked(*words.first()? as usize >> 16)?;
    let (head, operands) = instruction.split_first()?;
    Some((head & 0xffff, operands, rest))
}
