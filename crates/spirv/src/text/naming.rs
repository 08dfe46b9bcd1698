//! Invents readable names for ids.

use polyshade_base::{HashMap, HashSet};
use spirv::{Op, StorageClass};

use super::{Context, number};
use crate::grammar::Table;
use crate::words::{split_instruction, split_text};

/// A distinct name for each id that has an `OpName`, and for the simple types and constants.
pub fn name_ids(mut words: &[u32]) -> HashMap<u32, String> {
    let (mut names, mut taken, mut context) = (HashMap::default(), HashSet::default(), Context::default());
    while let Some((opcode, operands, rest)) = split_instruction(words) {
        words = rest;
        let Some(row) = Table::instructions().get(opcode) else { continue };
        context.learn(row, operands);
        let Some((id, name)) = suggest(opcode, operands, &names, &context).filter(|(id, _)| !names.contains_key(id))
        else {
            continue;
        };
        let mut name = name.replace(|letter: char| !letter.is_ascii_alphanumeric(), "_");
        if !name.starts_with(|letter: char| !letter.is_ascii_digit()) {
            name.insert(0, '_');
        }
        while !taken.insert(name.clone()) {
            name = format!("{name}_{id}");
        }
        names.insert(id, name);
    }
    names
}

fn suggest(opcode: u32, operands: &[u32], names: &HashMap<u32, String>, context: &Context) -> Option<(u32, String)> {
    Some(match (Op::from_u32(opcode)?, operands) {
        (Op::Name, &[id, ref text @ ..]) => (id, split_text(text)?.0),
        (Op::TypeVoid, &[id]) => (id, "void".into()),
        (Op::TypeBool, &[id]) => (id, "bool".into()),
        (Op::TypeInt | Op::TypeFloat, &[id, ..]) => (id, context.scalars.get(&id)?.name().into()),
        (Op::TypeVector | Op::TypeMatrix, &[id, part, count]) => (id, format!("{}x{count}", names.get(&part)?)),
        (Op::TypePointer, &[id, class, pointee]) => (
            id,
            format!("{:?}_{}", StorageClass::from_u32(class)?, names.get(&pointee).filter(|name| name.len() < 64)?),
        ),
        (Op::ConstantTrue, &[_, id]) => (id, "true".into()),
        (Op::ConstantFalse, &[_, id]) => (id, "false".into()),
        (Op::Constant, &[_, id, word]) => {
            let scalar = context.number_type(operands)?;
            let digits = number::spell(scalar, word.into()).replace('-', "n");
            (id, format!("{}_{}", scalar.name(), digits.trim_end_matches(".0")))
        }
        _ => return None,
    })
}
