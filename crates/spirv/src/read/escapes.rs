//! Repairs the uses of values outside their arms.
//!
//! In SPIR-V a value is visible wherever its definition dominates, such as after the loop that defines it. Such a
//! value is kept in a variable. A pointer or a texture cannot be, so it is made again where it is used.

use polyshade_ir::{Code, FunctionId, Module, Op, Rewriter, Source, Space, TypeKind, Value};

use super::Operands;

/// How many instructions deep a pointer or a texture is made again.
const STEPS: u32 = 64;

struct Repair {
    /// For each instruction, the index from which its value is no longer visible.
    horizons: Vec<u32>,
    /// For each value that must be kept, a placeholder and then its variable.
    variables: Vec<Value>,
}

/// Makes every use in `function` a visible one.
pub fn repair(module: &mut Module, function: FunctionId) {
    let code = &module.functions[function].code;
    let mut repair = Repair { horizons: vec![u32::MAX; code.len()], variables: Vec::new() };
    repair.find_escapes(module, code);
    if !repair.variables.is_empty() {
        Rewriter::new(module).rewrite(function, |rewriter, source| repair.visit(rewriter, source));
    }
}

fn is_made_again(module: &Module, code: &Code, index: usize) -> bool {
    let is_resource = match module.types.kind(code[index].ty) {
        TypeKind::Pointer(pointer) => pointer.space != Space::Physical,
        kind => matches!(
            kind,
            TypeKind::Image(_) | TypeKind::Combined(_) | TypeKind::Sampler(_) | TypeKind::AccelerationStructure
        ),
    };
    // What only SPIR-V has makes a resource of an address, and does nothing else.
    is_resource
        && matches!(
            code[index].op,
            Op::Access | Op::Load | Op::Copy | Op::Combine | Op::ImageOf | Op::TexelPointer | Op::Raw
        )
}

impl Repair {
    fn find_escapes(&mut self, module: &Module, code: &Code) {
        // Each open region, its first instruction at the top level that is or holds a `Continue`, and its last marker.
        let mut open = Vec::<(usize, Option<usize>, usize)>::new();
        for (index, instruction) in code.instructions().iter().enumerate() {
            let operands = code.operands(instruction);
            for &operand in operands {
                if self.hidden(operand, index).is_some() {
                    self.note(module, code, operand, index, STEPS);
                }
            }
            match instruction.op {
                op if op > Op::Continue => {}
                Op::If | Op::Loop | Op::Switch | Op::Block => open.push((index, None, index)),
                Op::Continue => {
                    let depth = open.partition_point(|region| region.0 < operands[0].payload());
                    let at_top_level = open.get(depth + 1).map_or(index, |inner| inner.0);
                    open[depth].1.get_or_insert(at_top_level);
                }
                op @ (Op::Else | Op::Case | Op::Continuing | Op::End) => {
                    let (region, first_continue, marker) = open.pop().expect("a region is open");
                    let first = match op {
                        Op::Continuing => first_continue.unwrap_or(index),
                        Op::End => region + 1,
                        _ => marker + 1,
                    };
                    self.hide(first, index);
                    open.extend((op != Op::End).then_some((region, first_continue, index)));
                }
                _ => {}
            }
        }
    }

    /// Hides the values from `first` up to `marker`, stepping over those that are hidden already.
    fn hide(&mut self, first: usize, marker: usize) {
        let mut index = first;
        while index < marker {
            let horizon = &mut self.horizons[index];
            index = if *horizon == u32::MAX { index + 1 } else { *horizon as usize };
            *horizon = (*horizon).min(marker as u32);
        }
    }

    /// The definition of `value`, if it is not visible at `place`.
    #[inline]
    fn hidden(&self, value: Value, place: usize) -> Option<usize> {
        value.as_local().filter(|&index| self.horizons[index] as usize <= place)
    }

    fn note(&mut self, module: &Module, code: &Code, value: Value, place: usize, steps: u32) {
        let Some(index) = self.hidden(value, place) else { return };
        self.variables.resize(code.len(), Value::NONE);
        if steps > 0 && is_made_again(module, code, index) {
            let steps = (steps - 1) / code.operands_at(index).len().div_ceil(8).max(1) as u32;
            code.operands_at(index).iter().for_each(|&operand| self.note(module, code, operand, place, steps));
        } else {
            self.variables[index] = value;
        }
    }

    fn visit(&mut self, rewriter: &mut Rewriter, source: Source) -> Option<Value> {
        let code = source.code;
        if source.op != Op::Parameter && (source.index == 0 || code[source.index - 1].op == Op::Parameter) {
            for (index, variable) in self.variables.iter_mut().enumerate().filter(|(_, variable)| variable.is_some()) {
                *variable = rewriter.variable(code[index].ty, Value::NONE);
            }
        }
        let value =
            if code.operands_at(source.index).iter().any(|&operand| self.hidden(operand, source.index).is_some()) {
                let operands = self.visible_operands(rewriter, code, source.index, source.index);
                rewriter.copy(Source { operands: &operands, ..source })
            } else {
                rewriter.copy(source)
            };
        if let Some(variable) = self.variables[source.index].present() {
            rewriter.store(variable, value);
        }
        Some(value)
    }

    /// The operands of the old instruction at `index`, as values that are visible at `place`.
    fn visible_operands(&self, rewriter: &mut Rewriter, code: &Code, index: usize, place: usize) -> Operands {
        let visible = |&operand: &Value| match self.hidden(operand, place) {
            None => rewriter.remapped(operand),
            Some(kept) if self.variables[kept].is_some() => rewriter.load(self.variables[kept]),
            Some(made) => {
                let operands = self.visible_operands(rewriter, code, made, place);
                let value = rewriter.emit(code[made].op, code[made].ty, &operands);
                rewriter.flag(value, code[made].flags)
            }
        };
        code.operands_at(index).iter().map(visible).collect()
    }
}
