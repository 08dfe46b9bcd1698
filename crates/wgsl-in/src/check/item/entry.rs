//! What makes a function an entry point, and the rules on all that it reaches.

use polyshade_base::{Arena, Diagnostic, Handle, Order, Span};
use polyshade_ir::{Binding, EntryPoint, Flags, FunctionId, GlobalId, Op, Space, Stage, Type, Value};

use crate::Outcome;
use crate::check::types::unify;
use crate::check::{Checker, Feature, Operand};
use crate::syntax::ast::{Attribute, AttributeKind, ExpressionId, Extensions, Identifier, List};

impl Checker<'_> {
    /// The entry point that the attributes of the next function make it, if they do.
    pub(super) fn entry_point(&mut self, name: Identifier, attributes: List<Attribute>) -> Option<EntryPoint> {
        let attributes = &self.ast.attributes[attributes];
        let stage = attributes.iter().find_map(|attribute| match attribute.kind {
            AttributeKind::Stage(stage) => Some(stage),
            _ => None,
        });
        let (mut sizes, mut subgroup_size) = (None, None);
        for attribute in attributes {
            let checked = match attribute.kind {
                AttributeKind::Stage(_) | AttributeKind::MustUse => Ok(()),
                AttributeKind::WorkgroupSize(_) | AttributeKind::SubgroupSize(_) if stage != Some(Stage::Compute) => {
                    self.misplaced_attribute(attribute, "a function without `@compute`")
                }
                AttributeKind::WorkgroupSize(list) => sizes.insert(self.workgroup_size(list)).map(drop),
                AttributeKind::SubgroupSize(at) => self.subgroup_size(at).map(|size| subgroup_size = Some(size)),
                _ => self.misplaced_attribute(attribute, "a function"),
            };
            self.tolerate(checked);
        }
        if stage == Some(Stage::Compute) && sizes.is_none() {
            sizes = Some(self.error(name.span, "a compute shader needs `@workgroup_size`"));
        }
        let workgroup_size = sizes.and_then(|sizes| self.tolerate(sizes));
        if let Some((size, [width, ..])) = subgroup_size.zip(workgroup_size) {
            let message = "the workgroup's first size must be a multiple of the subgroup size";
            // This is an error of pipeline creation even between constants.
            let width = self.ir.module.defer(Op::Copy, Flags::empty(), self.ir.type_of(width), &[width], name.span);
            let checked =
                self.require_that(Operand { value: width, ..size }, &[(Op::Rem, size.value)], Op::Equal, message);
            self.tolerate(checked);
        }
        let (function, subgroup_size) =
            (FunctionId::new(self.ir.module.functions.len()), subgroup_size.map(|size| size.value));
        Some(EntryPoint { name: name.name, stage: stage?, function, workgroup_size, subgroup_size, modes: Vec::new() })
    }

    fn workgroup_size(&mut self, list: List<ExpressionId>) -> Outcome<[Value; 3]> {
        let operands = self.ast.arguments[list].iter().map(|&at| self.value(at)).collect::<Outcome<Vec<_>>>()?;
        let common = operands.iter().filter_map(|size| size.ty.scalar()).reduce(|a, b| unify(a, b).unwrap_or(a));
        let ty = if common == Type::U32.scalar() { Type::U32 } else { Type::I32 };
        let mut sizes = [self.ir.integer(ty, 1); 3];
        for (slot, &size) in sizes.iter_mut().zip(&operands) {
            let size = self.convert(size, ty)?;
            *slot = self.positive_size(size)?.value;
        }
        let product = sizes.iter().filter_map(|&size| self.ir.module.integer(size)).product::<i128>();
        if product > u32::MAX.into() {
            return self.error_at(operands[0].at, "a workgroup is limited to 2^32 - 1 invocations");
        }
        Ok(sizes)
    }

    fn subgroup_size(&mut self, at: ExpressionId) -> Outcome<Operand> {
        self.need(Feature::Extension(Extensions::SUBGROUP_SIZE_CONTROL), self.span(at), "`@subgroup_size`");
        let size = self.integer_value(at).and_then(|size| self.positive_size(size))?;
        let one = self.ir.integer(size.ty, 1);
        let below = self.apply(Op::Sub, size.ty, &[size.value, one], at)?;
        self.require_that(size, &[(Op::And, below.value)], Op::Equal, "a subgroup size must be a power of two")
    }

    fn positive_size(&mut self, size: Operand) -> Outcome<Operand> {
        if !size.is_early() {
            return self.error_at(size.at, "a size must be a const-expression or an override-expression");
        }
        self.require_range(size, 1, u32::MAX.into(), "a size must be at least 1")
    }

    /// Reports what `entry` reaches that its stage cannot do.
    pub(super) fn check_stage(&mut self, entry: &EntryPoint, span: Span) {
        let Some(obstacle) = self.graph.nodes[entry.function].obstacle(entry.stage) else { return };
        let (stage, name) = (entry.stage.name(), self.name(entry.name));
        let allowed = if obstacle.native_allows { " in WebGPU; `--native` allows it" } else { "" };
        let mut error =
            Diagnostic::error(obstacle.span, format!("a {stage} shader cannot use {}{allowed}", obstacle.what));
        if let Some(call) = obstacle.call {
            error = error.note(call, "reached through this call");
        }
        self.report(error.note(span, format!("`{name}` is a {stage} shader")));
    }

    /// Reports two resources at one binding, or two immediate variables, that one entry point uses.
    pub(super) fn check_shared_bindings(&mut self) {
        let module = &*self.ir.module;
        // Immediate data has a place of its own, which sorts as `None`.
        let place = |id: GlobalId| {
            let binding = module.globals[id].binding;
            (binding.is_some() || module.pointer_of(id).space == Space::Immediate).then_some((binding, id))
        };
        let first_clash = |mut places: Vec<(Option<Binding>, GlobalId)>| {
            places.order();
            places.dedup();
            places.windows(2).find(|pair| pair[0].0 == pair[1].0).map(|pair| (pair[0].0, pair[0].1, pair[1].1))
        };
        if first_clash(module.globals.handles().filter_map(place).collect()).is_none() {
            return;
        }
        let mut visitor = Arena::filled(None, module.functions.len());
        for entry in &module.entry_points {
            let root = Some(entry.function);
            let reached =
                self.graph.descendants(entry.function, |next| std::mem::replace(&mut visitor[next], root) != root);
            let used = reached.iter().flat_map(|&function| self.graph.globals(function));
            let Some((binding, first, second)) = first_clash(used.filter_map(place).collect()) else { continue };
            let (name, first, second) = (&module.names[entry.name], &module.globals[first], &module.globals[second]);
            let message = match binding {
                Some(Binding { set, binding }) => {
                    format!("`{name}` uses two resources at group {set}, binding {binding}")
                }
                None => format!("`{name}` uses two `immediate` variables"),
            };
            self.diagnostics.push(Diagnostic::error(second.span, message).note(first.span, "the other one"));
        }
    }
}
