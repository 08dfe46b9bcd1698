//! What each operation requires to be uniform, and which results are not.

use polyshade_base::{Severity, Span};
use polyshade_ir::{
    Access, BuiltIn, Code, Effect, ImageClass, ImageOperands, Module, Op, Scan, Space, Stage, TypeKind, Value,
};

use crate::check::Scopes;
use crate::syntax::ast::{Filter, Rule};

pub struct Rules<'a> {
    pub module: &'a Module,
    pub filters: &'a [Filter],
    pub scope: Scopes,
}

/// A call of a built-in function that needs uniformity.
#[derive(Clone, Copy)]
pub struct Requirement {
    pub severity: Severity,
    /// The rule by which a filter can change the severity.
    pub rule: Option<Rule>,
    pub span: Span,
}

/// The position of the operand that must be uniform where the control flow must.
#[inline]
pub fn uniform_operand(op: Op) -> Option<usize> {
    match op {
        Op::WorkgroupUniformLoad => Some(0),
        Op::SubgroupShuffleUp | Op::SubgroupShuffleDown | Op::SubgroupShuffleXor => Some(1),
        _ => None,
    }
}

fn is_subgroup_operation(op: Op) -> bool {
    (Op::SubgroupElect..=Op::QuadSwap).contains(&op)
}

#[inline]
fn takes_derivatives(code: &Code, index: usize) -> bool {
    match code[index].op {
        Op::Sample => {
            let operands = ImageOperands::from_operands(code.operands_at(index));
            !operands.level.is_some() && !operands.ddx.is_some()
        }
        op => (Op::Ddx..=Op::FwidthFine).contains(&op),
    }
}

impl Rules<'_> {
    /// What the instruction at `index` requires in this scope.
    #[inline]
    pub fn requirement(&self, code: &Code, index: usize) -> Option<Requirement> {
        let op = code[index].op;
        let rule = match op {
            _ if op < Op::Ddx => return None,
            _ if self.scope == Scopes::SUBGROUP => {
                is_subgroup_operation(op).then_some(Some(Rule::SubgroupUniformity))?
            }
            Op::ControlBarrier | Op::WorkgroupUniformLoad => None,
            _ => takes_derivatives(code, index).then_some(Some(Rule::DerivativeUniformity))?,
        };
        let span = code.span(index);
        let applies = |filter: &&Filter| Some(filter.rule) == rule && filter.range.start <= span.start;
        let around = &self.filters[self.filters.partition_point(|filter| filter.range.end < span.end)..];
        let severity = around.iter().find(applies).map_or(Some(Severity::Error), |filter| filter.severity)?;
        Some(Requirement { severity, rule, span })
    }

    /// Whether the result of the instruction at `index` may differ between invocations that have the same operands.
    pub fn varies(&self, code: &Code, index: usize) -> bool {
        let (op, operands) = (code[index].op, code.operands_at(index));
        match op {
            Op::ImageLoad => matches!(self.module.types.kind(self.module.type_of(code, operands[0])),
                TypeKind::Image(image) if matches!(image.class, ImageClass::Storage(_, Access::ReadWrite))),
            _ if is_subgroup_operation(op) => self.scope != Scopes::SUBGROUP || !is_same_in_subgroup(op, operands),
            Op::WorkgroupUniformLoad => false,
            _ => op.effect() == Effect::Writes || takes_derivatives(code, index),
        }
    }

    /// Whether invocations may read different values through one `pointer` into `root`, outside function memory.
    pub fn memory_varies(&self, code: &Code, root: Value, stage: Option<Stage>) -> bool {
        let pointer = self.module.types.as_pointer(self.module.type_of(code, root)).expect("a root is a pointer");
        if pointer.space != Space::Input {
            return pointer.access.can_write();
        }
        match root.as_global().and_then(|input| self.module.globals[input].attributes.built_in) {
            Some(BuiltIn::WorkgroupId | BuiltIn::NumWorkgroups | BuiltIn::NumSubgroups) => false,
            Some(BuiltIn::SubgroupSize) => stage != Some(Stage::Compute),
            Some(BuiltIn::SubgroupId) => self.scope != Scopes::SUBGROUP,
            _ => true,
        }
    }
}

fn is_same_in_subgroup(op: Op, operands: &[Value]) -> bool {
    use Op::*;
    match op {
        SubgroupAll | SubgroupAny | SubgroupBallot | SubgroupBroadcast | SubgroupBroadcastFirst => true,
        _ => (SubgroupAdd..=SubgroupXor).contains(&op) && Scan::from_operand(operands[1]) == Scan::Reduce,
    }
}
