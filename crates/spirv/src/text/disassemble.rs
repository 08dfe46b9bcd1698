//! Words to text.

use std::fmt::Write;
use std::ops::Range;

use polyshade_base::{HashMap, Span};
use polyshade_ir::Scalar;

use super::{Context, naming, number};
use crate::grammar::{Kind, Pattern, Row, Table};
use crate::words::{HEADER_WORDS, split_instruction, split_text};

/// The text of a module: a line of comment, then a line for each instruction.
///
/// `spirv-as --preserve-numeric-ids` turns it into the same words. What breaks the grammar is shown as `!word`.
pub fn disassemble(words: &[u32]) -> String {
    Listing::of(words).text
}

/// As [`disassemble`], with names in place of the ids that have one, so that assembling it renumbers them.
pub fn disassemble_with_names(words: &[u32]) -> String {
    let names = naming::name_ids(words.get(HEADER_WORDS..).unwrap_or_default());
    Disassembler { names, ..Disassembler::default() }.module(words).text
}

/// What [`disassemble`] gives, with the place of each instruction, to show errors in a binary.
#[derive(Clone, Debug)]
pub struct Listing {
    /// The text.
    pub text: String,
    /// For each instruction, the index of its first word and its range of the text.
    lines: Vec<(usize, Range<usize>)>,
}

impl Listing {
    /// The listing of a module, which may be damaged.
    pub fn of(words: &[u32]) -> Self {
        Disassembler::default().module(words)
    }

    /// The place in the text, whose first byte is at the offset `start`, of a place that [`read`](crate::read) gave.
    pub fn locate(&self, span: Span, start: u32) -> Span {
        let before = self.lines.partition_point(|line| line.0 < span.start as usize);
        let line = before.checked_sub(1).map(|line| &self.lines[line].1);
        line.map_or(Span::NONE, |line| Span { start: start + line.start as u32, end: start + line.end as u32 })
    }
}

#[derive(Default)]
struct Disassembler {
    names: HashMap<u32, String>,
    context: Context,
    text: String,
}

impl Disassembler {
    fn module(mut self, words: &[u32]) -> Listing {
        let [_, minor, major, _] = words.get(1).map_or([0; 4], |version| version.to_le_bytes());
        self.text = format!("; SPIR-V {major}.{minor}\n");
        let (total, mut lines) = (words.len(), Vec::new());
        let mut words = words.get(HEADER_WORDS..).unwrap_or_default();
        while !words.is_empty() {
            let (start, split) = (self.text.len(), split_instruction(words));
            let (whole, rest) =
                words.split_at(split.map_or(words.len().min(16), |(_, operands, _)| 1 + operands.len()));
            if split.and_then(|(opcode, operands, _)| self.instruction(opcode, operands)).is_none() {
                self.text.truncate(start);
                whole.iter().for_each(|word| _ = write!(self.text, "!{word:#x} "));
                self.text.pop();
            }
            lines.push((total - words.len(), start..self.text.len()));
            self.text.push('\n');
            words = if split.is_some() { rest } else { &[] };
        }
        Listing { text: self.text, lines }
    }

    fn instruction(&mut self, opcode: u32, operands: &[u32]) -> Option<()> {
        let row = Table::instructions().get(opcode)?;
        if let Some(position) = row.result_position() {
            self.id(*operands.get(position)?);
            self.text += " = ";
        }
        self.text += row.name();
        let (mut pattern, mut rest) = (Pattern::of(row), operands);
        while let Some(&word) = rest.first() {
            let kind = pattern.next_kind()?;
            if kind != Kind::IdResult {
                self.text.push(' ');
            }
            rest = self.operand(kind, rest, operands)?;
            pattern.follow(kind, word).then_some(())?;
        }
        self.context.learn(row, operands);
        pattern.is_satisfied().then_some(())
    }

    /// Prints the operand that `words` start with, and returns those after it.
    fn operand<'w>(&mut self, kind: Kind, words: &'w [u32], all: &[u32]) -> Option<&'w [u32]> {
        let word = words[0];
        match kind {
            Kind::IdResult => {}
            _ if kind.is_id() => self.id(word),
            Kind::LiteralString => {
                let (text, rest) = split_text(words)?;
                write!(self.text, "\"{}\"", text.replace('\\', "\\\\").replace('"', "\\\"")).ok()?;
                return Some(rest);
            }
            Kind::LiteralContextDependentNumber => {
                let scalar = self.context.number_type(all)?;
                let (lane, rest) = words.split_at_checked(scalar.bits().div_ceil(32) as usize)?;
                self.text +=
                    &number::spell(scalar, lane.iter().rev().fold(0, |lane, &word| lane << 32 | u64::from(word)));
                return Some(rest);
            }
            Kind::LiteralFloat => self.text += &number::spell(Scalar::F32, word.into()),
            Kind::LiteralSpecConstantOpInteger => self.text += &Table::instructions().get(word)?.name()[2..],
            Kind::LiteralInteger | Kind::LiteralExtInstInteger => {
                let set = self.context.set(all).filter(|_| kind == Kind::LiteralExtInstInteger);
                match set.and_then(|set| set.get(word)) {
                    Some(row) => self.text += row.name(),
                    None => write!(self.text, "{word}").ok()?,
                }
            }
            _ => {
                let names = kind.enumerants(word).map(|enumerant| kind.table().get(enumerant).map(Row::name));
                self.text += &names.collect::<Option<Vec<_>>>()?.join("|");
            }
        }
        Some(&words[1..])
    }

    fn id(&mut self, id: u32) {
        _ = match self.names.get(&id) {
            Some(name) => write!(self.text, "%{name}"),
            None => write!(self.text, "%{id}"),
        };
    }
}
