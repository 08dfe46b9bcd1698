//! Prints instructions and their operands.

use std::fmt::{self, Write};

use polyshade_base::{Handle, HashSet, Name};

use super::print::{Printer, label, list};
use super::spelling::{self, word_for};
use crate::{Code, Constant, ConstantKind, ImageOperands, Op, Scalar, Swizzle, Type, Value, ValueKind};

impl Printer<'_> {
    /// Prints the instructions, and the brace after them. The labels of their results start with `sigil`.
    pub(super) fn code(&self, out: &mut String, code: &Code, sigil: char) -> fmt::Result {
        let mut labels: Vec<_> = (0..code.len()).map(|index| format!("{sigil}{index}")).collect();
        let mut taken = HashSet::default();
        for &(index, name) in code.names().iter().filter(|_| sigil == '%') {
            labels[index as usize] = format!("%{}", label(self.module, &mut taken, name, index as usize));
        }
        let mut is_used = vec![false; code.len()];
        for operand in code.instructions().iter().flat_map(|instruction| code.operands(instruction)) {
            operand.as_local().and_then(|index| is_used.get_mut(index)).into_iter().for_each(|used| *used = true);
        }
        let mut depth = 1_usize;
        for (index, instruction) in code.instructions().iter().enumerate() {
            let (op, ty) = (instruction.op, instruction.ty);
            let indent = depth.saturating_sub(usize::from(op.divides_region() || op == Op::End));
            depth = indent + usize::from(op.opens_region() || op.divides_region());
            write!(out, "{:1$}", "", 2 * indent)?;
            if ty != Type::VOID {
                write!(out, "{}: {} = ", labels[index], self.ty(ty))?;
            } else if is_used[index] {
                write!(out, "{} = ", labels[index])?;
            }
            out.push_str(op.name());
            let operands = self.operands(op, ty, code.operands(instruction), &labels);
            write!(out, "{}{}", if operands.is_empty() { "" } else { " " }, list(&operands))?;
            if !instruction.flags.is_empty() {
                let flags: Vec<_> = instruction.flags.iter_names().map(|(name, _)| name.to_lowercase()).collect();
                write!(out, " [{}]", list(&flags))?;
            }
            out.push('\n');
        }
        writeln!(out, "}}")
    }

    fn operands(&self, op: Op, ty: Type, operands: &[Value], labels: &[String]) -> Vec<String> {
        let plain = |value: Value| value.as_local().and_then(|at| labels.get(at).cloned()).unwrap_or(self.value(value));
        if spelling::has_named_operands(op) {
            let present = ImageOperands::NAMES.iter().zip(operands).filter(|(_, value)| value.is_some());
            return present.map(|(name, &value)| format!("{name}: {}", plain(value))).collect();
        }
        let spell = |(position, &value): (usize, &Value)| match (op, position, value.kind()) {
            (Op::Swizzle, 1, ValueKind::Literal(_)) => {
                (0..ty.rows()).map(|at| ['x', 'y', 'z', 'w'][Swizzle::from_operand(value).get(at) as usize]).collect()
            }
            (Op::DebugPrint, 0, ValueKind::Literal(name)) | (Op::Require, 2, ValueKind::Literal(name))
                if (name as usize) < self.module.names.count() =>
            {
                self.text(Name::new(name as usize)).to_string()
            }
            _ => plain(value),
        };
        operands.iter().enumerate().map(spell).collect()
    }

    pub(crate) fn value(&self, value: Value) -> String {
        let declared = |label: Option<&String>| format!("@{}", label.map_or("?", String::as_str));
        match value.kind() {
            ValueKind::Local(index) => format!("%{index}"),
            ValueKind::Constant(constant) => self.constant(constant),
            ValueKind::Global(global) => declared(self.globals.get(global.index())),
            ValueKind::Function(function) => declared(self.functions.get(function.index())),
            ValueKind::Deferred(index) => format!("${index}"),
            ValueKind::Literal(number) => number.to_string(),
            ValueKind::None => "_".into(),
        }
    }

    pub(super) fn constant(&self, constant: Constant) -> String {
        let ty = self.module.constants.ty(constant);
        let scalar = ty.scalar().unwrap_or(Scalar::Bool);
        match (self.module.constants.kind(constant), word_for(spelling::SUFFIXES, scalar)) {
            (ConstantKind::Numeric(&[bits]), None) if scalar == Scalar::Bool => lane(scalar, bits),
            (ConstantKind::Numeric(&[bits]), Some(suffix)) if is_finite(scalar, bits) => lane(scalar, bits) + suffix,
            (ConstantKind::Numeric(lanes), _) => {
                let shown = if lanes.iter().all(|&bits| bits == lanes[0]) { &lanes[..1] } else { lanes };
                format!("{}({})", self.ty(ty), list(shown.iter().map(|&bits| lane(scalar, bits))))
            }
            (ConstantKind::Aggregate(_), _) => format!("&{}", constant.index()),
            (ConstantKind::Zero, _) => format!("{}()", self.ty(ty)),
            (ConstantKind::Undefined, _) => format!("{}(_)", self.ty(ty)),
        }
    }
}

fn is_finite(scalar: Scalar, bits: u64) -> bool {
    !scalar.is_float() || scalar.float(bits).is_finite()
}

/// A number, or where it has none, the bits.
fn lane(scalar: Scalar, bits: u64) -> String {
    match scalar {
        Scalar::Bool => (bits != 0).to_string(),
        _ if !is_finite(scalar, bits) => format!("{bits:#x}"),
        Scalar::F16 | Scalar::F32 => format!("{:?}", scalar.float(bits) as f32),
        _ if scalar.is_float() => format!("{:?}", scalar.float(bits)),
        _ => scalar.integer(bits).to_string(),
    }
}
