//! Carries through the instructions and types that only SPIR-V has, guided by the grammar.

use polyshade_base::{Handle, Name};
use polyshade_ir::{Op, Raw, RawId, RawOperand, Requirements, Type, Value};
use spirv::Op as Spv;

use super::{Definition, Id, Operands, Reader, Result, fault, malformed, mistyped};
use crate::grammar::{Kind, Pattern, Table};
use crate::words::split_text;

impl Reader<'_, '_> {
    /// An instruction with the result type `ty`, whose `words` follow the result.
    #[inline(never)]
    pub(super) fn raw(&mut self, op: Spv, ty: Option<Type>, words: &[u32]) -> Result<Value> {
        let row = Table::instructions().get(op as u32).ok_or_else(|| fault("is not supported"))?;
        let is_declaration =
            (op as u32) < Spv::FunctionCall as u32 || matches!(op, Spv::Decorate | Spv::MemberDecorate | Spv::Phi);
        match (row.has_type(), row.result_position().is_some(), ty) {
            _ if is_declaration => return Err(fault("cannot stand here")),
            (true, _, Some(_)) | (false, false, None) => {}
            _ => return Err(mistyped()),
        }
        let operands = self.raw_operands(op, words)?;
        Ok(self.builder.emit(Op::Raw, ty.unwrap_or(Type::VOID), &operands))
    }

    pub(super) fn raw_operands(&mut self, op: Spv, words: &[u32]) -> Result<Operands> {
        let mut values = Operands::from_slice(&[Value::NONE]);
        let operands = self.template_operands(op, words, Some(&mut values))?;
        values[0] = Value::literal(self.add_template(op as u32, None, operands).index() as u32);
        Ok(values)
    }

    pub(super) fn raw_type(&mut self, op: Spv, words: &[u32]) -> Result<RawId> {
        let operands = self.template_operands(op, words, None)?;
        Ok(self.add_template(op as u32, None, operands))
    }

    pub(super) fn raw_extended(&mut self, set: Name, number: u32, ty: Type, ids: &[Id]) -> Result<Value> {
        let mut operands = self.values(ids)?;
        let template = self.add_template(number, Some(set), vec![RawOperand::Next; ids.len()]);
        operands.insert(0, Value::literal(template.index() as u32));
        Ok(self.builder.emit(Op::Raw, ty, &operands))
    }

    fn add_template(&mut self, opcode: u32, instruction_set: Option<Name>, operands: Vec<RawOperand>) -> RawId {
        self.builder.module.raw.push(Raw { opcode, instruction_set, operands, requirements: Requirements::default() })
    }

    /// The template for `words`. The values that it leaves places for go to `values`, if there are to be any.
    fn template_operands(
        &mut self,
        op: Spv,
        mut words: &[u32],
        mut values: Option<&mut Operands>,
    ) -> Result<Vec<RawOperand>> {
        let mut pattern = Pattern::of(Table::instructions().get(op as u32).ok_or_else(|| fault("is not supported"))?);
        let mut operands = Vec::new();
        while let Some(&word) = words.first() {
            let kind = pattern.next_kind().ok_or_else(malformed)?;
            let mut rest = &words[1..];
            operands.push(match (kind, self.definition(word), &mut values) {
                (Kind::IdResultType | Kind::IdResult, ..) => continue,
                (Kind::LiteralString, ..) => {
                    rest = split_text(words).ok_or_else(malformed)?.1;
                    RawOperand::Text(self.text(words)?)
                }
                _ if !kind.is_id() => RawOperand::Word(word),
                _ if self.is_type(word) => RawOperand::Type(self.ty(word)?),
                (_, _, None) => RawOperand::Value(self.value(word)?),
                // Passes follow only calls.
                (_, Definition::Function(_), _) => {
                    return Err(fault("names a function, which only a call may do here"));
                }
                (_, _, Some(values)) => {
                    values.push(self.value(word)?);
                    RawOperand::Next
                }
            });
            if !pattern.follow(kind, word) {
                return Err(fault(format!("has the unknown `{kind:?}` {word}")));
            }
            words = rest;
        }
        Ok(operands)
    }

    /// The text of the `OpString` `id`.
    pub(super) fn string(&mut self, id: Id) -> Result<Name> {
        let Definition::Text(at) = self.definition(id) else {
            return Err(fault(format!("uses %{id}, which is not a string")));
        };
        self.text(&self.peek(at)?.operands[1..])
    }
}
