//! The assembly language of SPIRV-Tools.

mod assemble;
mod disassemble;
mod naming;
mod number;

use polyshade_base::HashMap;
use polyshade_ir::Scalar;
use spirv::Op;

pub use assemble::{Assembly, assemble};
pub use disassemble::{Listing, disassemble, disassemble_with_names};

use crate::grammar::{Row, Table};
use crate::words::split_text;

/// What earlier instructions say of how later operands are spelled.
#[derive(Default)]
struct Context {
    /// The scalar types, and the values that have one.
    scalars: HashMap<u32, Scalar>,
    sets: HashMap<u32, Table>,
}

impl Context {
    fn learn(&mut self, row: &Row, operands: &[u32]) {
        let known = match (Op::from_u32(row.value), operands) {
            (Some(Op::TypeInt), &[id, bits, signed]) => integer_type(bits, signed != 0).map(|scalar| (id, scalar)),
            (Some(Op::TypeFloat), &[id, bits]) => float_type(bits).map(|scalar| (id, scalar)),
            (Some(Op::ExtInstImport), &[id, ref name @ ..]) => {
                let set = split_text(name).and_then(|(name, _)| Table::instruction_set(&name));
                return self.sets.extend(set.map(|set| (id, set)));
            }
            (_, &[ty, id, ..]) if row.has_type() => self.scalars.get(&ty).map(|&scalar| (id, scalar)),
            _ => None,
        };
        self.scalars.extend(known);
    }

    /// The type of the numbers in `OpConstant` or `OpSwitch`, which their first operand decides.
    fn number_type(&self, operands: &[u32]) -> Option<Scalar> {
        self.scalars.get(operands.first()?).copied()
    }

    /// The instruction set of an `OpExtInst`.
    fn set(&self, operands: &[u32]) -> Option<Table> {
        self.sets.get(operands.get(2)?).copied()
    }
}

/// The scalar for an `OpTypeInt`.
pub fn integer_type(bits: u32, is_signed: bool) -> Option<Scalar> {
    let unsigned = [Scalar::U8, Scalar::U16, Scalar::U32, Scalar::U64].into_iter().find(|scalar| scalar.bits() == bits);
    if is_signed { unsigned.map(Scalar::signed) } else { unsigned }
}

/// The scalar for an `OpTypeFloat` with no encoding.
pub fn float_type(bits: u32) -> Option<Scalar> {
    [Scalar::F16, Scalar::F32, Scalar::F64].into_iter().find(|scalar| scalar.bits() == bits)
}
