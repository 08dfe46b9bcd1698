//! Repairs the uses of values outside their arms.
//!
//! In SPIR-V a value is visible wherever its definition dominates, such as after the loop that defines it. Such a
//! value is kept in a variable. A pointer or a texture cannot be, so it is made again where it is used.

use polyshade_ir::{Code, FunctionId, Module, Op, Rewriter, Source, Space, TypeKind, Value};

use super::Operands;

/// How many instructions deep a pointer or a texture is made again.
const STEPS: u32 = 64;

/// For each instruction, the index from which its value is no longer visible.
fn horizons(code: &Code) -> Vec<u32> {
    let mut horizons = vec![u32::MAX; code.len()];
    // The visible values; for each open region, how many there were before it, and before its first `Continue`.
    let (mut visible, mut open) = (Vec::with_capacity(code.len()), Vec::<(usize, usize, Option<usize>)>::new());
    for (index, instruction) in code.instructions().iter().enumerate() {
        let op = instruction.op;
        if op.divides_region() || op == Op::End {
            let &(_, before, before_continue) = open.last().expect("a region is open");
            let kept = if op == Op::Continuing { before_continue.unwrap_or(visible.len()) } else { before };
            visible.drain(kept..).for_each(|hidden: usize| horizons[hidden] = index as u32);
            open.pop_if(|_| op == Op::End);
        } else if op.opens_region() {
            open.push((index, visible.len(), None));
        } else if op == Op::Continue {
            let depth = open.partition_point(|region| region.0 < code.operands(instruction)[0].payload());
            let at_top_level = open.get(depth + 1).map_or(visible.len(), |inner| inner.1);
            open[depth].2.get_or_insert(at_top_level);
        } else {
            visible.push(index);
        }
    }
    horizons
}

struct Repair {
    horizons: Vec<u32>,
    /// For each value that must be kept, a placeholder and then its variable.
    variables: Vec<Value>,
}

/// Makes every use in `function` a visible one.
pub fn repair(module: &mut Module, function: FunctionId) {
    let code = &module.functions[function].code;
    let mut repair = Repair { horizons: horizons(code), variables: Vec::new() };
    for (index, instruction) in code.instructions().iter().enumerate() {
        for &operand in code.operands(instruction) {
            repair.note(module, code, operand, index, STEPS);
        }
    }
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
    /// The definition of `value`, if it is not visible at `place`.
    #[inline]
    fn hidden(&self, value: Value, place: usize) -> Option<usize> {
        value.as_local().filter(|&index| self.horizons[index] as usize <= place)
    }

    #[inline]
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
        let operands = self.visible_operands(rewriter, code, source.index, source.index);
        let value = rewriter.copy(Source { operands: &operands, ..source });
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
