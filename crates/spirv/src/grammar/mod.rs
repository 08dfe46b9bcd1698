//! The grammar of SPIR-V: the name, operands and requirements of each instruction and enumerant.

mod pattern;
#[rustfmt::skip]
mod tables;

pub use pattern::Pattern;
pub use tables::Kind;

/// How many times an operand occurs.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Count {
    One,
    Optional,
    Any,
}

/// An instruction or an enumerant.
#[derive(Debug)]
pub struct Row {
    /// The opcode, or the enumerant's number.
    pub value: u32,
    /// The start and length of the name, the operands, the capabilities and the extension, each in its table.
    parts: [u16; 8],
    /// The `x` of the first SPIR-V 1.`x` that has it without an extension, or 255.
    pub minor_version: u8,
}

const fn row(value: u32, parts: [u16; 8], minor_version: u8) -> Row {
    Row { value, parts, minor_version }
}

impl Row {
    fn part(&self, position: usize) -> std::ops::Range<usize> {
        let start = usize::from(self.parts[2 * position]);
        start..start + usize::from(self.parts[2 * position + 1])
    }

    pub fn name(&self) -> &'static str {
        &tables::TEXT[self.part(0)]
    }

    /// The operands of an instruction, or those that follow an enumerant.
    pub fn operands(&self) -> &'static [(Kind, Count)] {
        &tables::OPERANDS[self.part(1)]
    }

    /// Whether it is an instruction whose first operand is the type of its result.
    pub fn has_type(&self) -> bool {
        self.operands().first().is_some_and(|operand| operand.0 == Kind::IdResultType)
    }

    /// Which operand of an instruction is its result.
    pub fn result_position(&self) -> Option<usize> {
        self.operands().iter().take(2).position(|operand| operand.0 == Kind::IdResult)
    }

    /// The capabilities of which it needs one, the most portable first. For a capability, those that it implies.
    pub fn capabilities(&self) -> &'static [u32] {
        &tables::CAPABILITIES[self.part(2)]
    }

    /// The most portable of the extensions that add it.
    pub fn extension(&self) -> Option<&'static str> {
        Some(&tables::TEXT[self.part(3)]).filter(|name| !name.is_empty())
    }
}

/// Rows in order of their values. An alias follows the row that it stands for.
#[derive(Clone, Copy, Debug)]
pub struct Table(pub &'static [Row]);

impl Table {
    /// The core instructions.
    pub fn instructions() -> Self {
        Self(&tables::ROWS[tables::INSTRUCTIONS])
    }

    /// The instructions of the extended set that `name` imports.
    pub fn instruction_set(name: &str) -> Option<Self> {
        let (_, rows) = tables::INSTRUCTION_SETS.iter().find(|set| set.0 == name)?;
        Some(Self(&tables::ROWS[rows.clone()]))
    }

    pub fn get(self, value: u32) -> Option<&'static Row> {
        self.0.get(self.0.partition_point(|row| row.value < value)).filter(|row| row.value == value)
    }

    pub fn named(self, name: &str) -> Option<&'static Row> {
        self.0.iter().find(|row| row.name() == name)
    }
}

impl Kind {
    /// The enumerants; none for ids and literals.
    pub fn table(self) -> Table {
        Table(&tables::ROWS[tables::KINDS[self as usize].0.clone()])
    }

    /// Whether its enumerants are bits of a mask.
    pub fn is_mask(self) -> bool {
        tables::KINDS[self as usize].1
    }
}
