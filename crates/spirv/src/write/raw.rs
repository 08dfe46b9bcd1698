//! Writes the instructions and types that only SPIR-V has.

use polyshade_base::{Handle, Name};
use polyshade_ir::{Op, RawId, RawOperand, Type, Value};
use spirv::{NonsemanticDebugprintfOp, Op as Spv};

use super::{Id, Operands, Writer};
use crate::grammar::{Row, Table};
use crate::words::push_text;

impl Writer<'_> {
    /// Requires what the grammar says that an instruction needs.
    pub(super) fn require_opcode(&mut self, opcode: u32) {
        if let Some(row) = Table::instructions().get(opcode) {
            self.require_row(row);
        }
    }

    /// The operands of `template`, with `values` in the places that it leaves for them.
    fn fill(&mut self, template: RawId, values: &[Value]) -> Operands {
        let raw = &self.module.raw[template];
        self.require_all(&raw.requirements);
        if raw.instruction_set.is_none() {
            self.require_opcode(raw.opcode);
        }
        let (mut words, mut values) = (Operands::new(), values.iter());
        for &operand in &raw.operands {
            match operand {
                RawOperand::Next => words.push(self.whole_id(values.next().copied().unwrap_or_default())),
                RawOperand::Value(value) => words.push(self.id(value)),
                RawOperand::Type(ty) => words.push(self.type_id(ty)),
                RawOperand::Word(word) => words.push(word),
                RawOperand::Text(text) if raw.instruction_set.is_some() => {
                    words.push(self.string(&self.module.names[text]))
                }
                RawOperand::Text(text) => push_text(&mut words, &self.module.names[text]),
            }
        }
        self.check_length(4 + words.len());
        words
    }

    pub(super) fn raw_type(&mut self, template: RawId) -> Id {
        let operands = self.fill(template, &[]);
        self.pooled_type(self.module.raw[template].opcode, &operands)
    }

    pub(super) fn raw(&mut self, op: Op, ty: Type, operands: &[Value]) -> Id {
        let template = RawId::new(operands[0].payload());
        let (raw, words) = (&self.module.raw[template], self.fill(template, &operands[1..]));
        if let Some(set) = raw.instruction_set {
            let set = self.import(&self.module.names[set]);
            return self.emit(Spv::ExtInst, ty, &[&[set, raw.opcode], &*words].concat());
        }
        if ty != Type::VOID || Table::instructions().get(raw.opcode).is_some_and(Row::has_type) {
            let ty = self.type_id(ty);
            return self.emit_as(raw.opcode, ty, &words);
        }
        self.body.put_parts(raw.opcode, [], &words);
        if op == Op::RawTerminator {
            self.flow.block = 0;
        }
        0
    }

    pub(super) fn string(&mut self, text: &str) -> Id {
        let id = self.fresh_id();
        self.check_length(2 + text.len() / 4);
        self.strings.put_text(Spv::String, [id], text);
        id
    }

    pub(super) fn debug_print(&mut self, operands: &[Value]) -> Id {
        let (set, format) =
            (self.import("NonSemantic.DebugPrintf"), self.string(&self.module.names[Name::new(operands[0].payload())]));
        let mut words = Operands::from_slice(&[set, NonsemanticDebugprintfOp::DebugPrintf as u32, format]);
        words.extend(self.ids(&operands[1..]));
        self.emit(Spv::ExtInst, Type::VOID, &words)
    }
}
