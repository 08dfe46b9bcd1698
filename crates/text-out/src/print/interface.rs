//! What the dialects share in printing entry points.

use polyshade_base::Handle;
use polyshade_ir::{Attributes, EntryPoint, ExecutionMode, Module, Op, Qualifiers, RawId, Space, Stage, Type, Value};
use polyshade_passes::interface::Varying;

use super::{Label, Node, Printer};

pub(crate) fn has_mode(entry: &EntryPoint, mode: ExecutionMode) -> bool {
    entry.modes.iter().any(|stated| stated.0 == mode)
}

/// The first operand of `mode`, as a number.
pub(crate) fn mode_operand(module: &Module, entry: &EntryPoint, mode: ExecutionMode) -> Option<u32> {
    let operand = *entry.modes.iter().find(|stated| stated.0 == mode)?.1.first()?;
    Some(module.integer(operand).map_or(operand.payload() as u32, |number| number as u32))
}

/// The ends of the part of a fragment shader that fragments of one pixel run in turn.
#[derive(Clone, Copy, PartialEq, Eq)]
pub(crate) enum Interlock {
    Begin,
    End,
}

impl Interlock {
    /// The end that `it` is, if it is one.
    pub fn of(module: &Module, it: Node) -> Option<Self> {
        use polyshade_ir::spirv::Op::{BeginInvocationInterlockEXT, EndInvocationInterlockEXT};
        let template = (it.op == Op::Raw).then(|| &module.raw[RawId::new(it.operands[0].payload())])?;
        let ends = [(BeginInvocationInterlockEXT, Self::Begin), (EndInvocationInterlockEXT, Self::End)];
        ends.into_iter()
            .find(|end| end.0 as u32 == template.opcode && template.instruction_set.is_none())
            .map(|end| end.1)
    }

    /// Whether some entry point asks for any kind of interlock.
    pub fn is_used(module: &Module) -> bool {
        use ExecutionMode::*;
        let modes = [
            PixelInterlockOrderedEXT,
            PixelInterlockUnorderedEXT,
            SampleInterlockOrderedEXT,
            SampleInterlockUnorderedEXT,
        ];
        module.entry_points.iter().any(|entry| modes.iter().any(|&mode| has_mode(entry, mode)))
    }
}

impl<'a> Printer<'a> {
    /// The attributes and the type of `varying`, which becomes the current place in the source.
    pub fn visit(&mut self, varying: Varying) -> (&'a Attributes, Type) {
        let global = &self.module.globals[varying.global];
        if global.span.end != 0 {
            self.span = global.span;
        }
        (&global.attributes, self.module.pointer_of(varying.global).pointee)
    }

    /// The qualifiers of `varying` that say how it is interpolated: none, where it is not.
    pub fn interpolation(&self, varying: Varying, stage: Stage) -> Qualifiers {
        let (attributes, pointer) =
            (&self.module.globals[varying.global].attributes, self.module.pointer_of(varying.global));
        let is_float = pointer.pointee.scalar().is_some_and(|scalar| scalar.is_float());
        match (stage, pointer.space) {
            (Stage::Vertex, Space::Input) | (Stage::Fragment, Space::Output) => Qualifiers::empty(),
            _ if attributes.built_in.is_some() => Qualifiers::empty(),
            _ if attributes.qualifiers.contains(Qualifiers::FLAT_EITHER) => Qualifiers::FLAT | Qualifiers::FLAT_EITHER,
            _ if !is_float || attributes.qualifiers.contains(Qualifiers::FLAT) => Qualifiers::FLAT,
            _ => attributes.qualifiers & (Qualifiers::LINEAR | Qualifiers::CENTROID | Qualifiers::SAMPLE),
        }
    }

    /// A label for a struct that belongs to the entry point `entry`.
    pub fn struct_for(&mut self, entry: Label, role: &str) -> Label {
        let name = format!("{}_{role}", self.namer.text(entry).trim_end_matches('_'));
        self.namer.fresh(&name)
    }

    /// A label for each of `varyings` as members of one struct.
    pub fn member_labels(&mut self, varyings: &[Varying]) -> Vec<Label> {
        self.namer.start_struct();
        let label =
            |(position, it): (usize, &Varying)| self.namer.member(self.module.globals[it.global].name, position);
        varyings.iter().enumerate().map(label).collect()
    }

    /// The number that a constant or an override is by default, and the override's id.
    pub fn default_of(&self, value: Value) -> (u32, Option<u32>) {
        let read = value.is_deferred().then(|| self.module.deferred.operands_at(value.payload())[0].payload());
        let declaration = read.and_then(|id| self.module.overrides.get(id));
        let number = self.module.integer(declaration.map_or(value, |it| it.default)).unwrap_or(1);
        (number as u32, declaration.and_then(|it| it.id))
    }

    /// Whether only memory barriers lie between the one at `index` and a control barrier.
    pub fn is_beside_control_barrier(&self, index: usize) -> bool {
        let (before, after) = self.code.instructions().split_at(index);
        let is_other = |it: &&polyshade_ir::Instruction| it.op != Op::MemoryBarrier;
        [before.iter().rfind(is_other), after.iter().find(is_other)]
            .into_iter()
            .flatten()
            .any(|it| it.op == Op::ControlBarrier)
    }

    /// Whether `value` is a constant whose bits are all zero.
    pub fn is_zero(&self, value: Value) -> bool {
        value.as_constant().is_some_and(|constant| self.module.constants.is_zero(constant))
    }
}
