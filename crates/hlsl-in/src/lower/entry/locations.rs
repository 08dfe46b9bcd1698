//! Places the inputs and outputs of an entry point.

use polyshade_base::{Order, Span};
use polyshade_cfamily::{Failure, Outcome};
use polyshade_ir::{Pointer, Stage, Type};

use super::Lowerer;
use super::signature::{Entry, Placement};
use super::varying::Parts;

impl Lowerer<'_> {
    /// Places everything that has been declared. No instruction may have used a variable yet.
    pub(super) fn finish_signature(&mut self) -> Outcome<()> {
        let mut entries = std::mem::take(&mut self.interface.signature.entries);
        // The hull shader's two functions and the domain shader may declare things in any order.
        let is_sorted = |entry: &Entry| {
            matches!(
                (self.interface.stage, entry.is_output),
                (Some(Stage::TessControl), true) | (Some(Stage::TessEvaluation), false)
            )
        };
        entries.order_by_key(|entry| is_sorted(entry).then(|| self.text(entry.semantic)));
        let result = [false, true].into_iter().try_for_each(|is_output| self.assign_locations(&entries, is_output));
        self.pack_distances(&entries);
        self.interface.signature.entries = entries;
        result
    }

    fn assign_locations(&mut self, entries: &[Entry], is_output: bool) -> Outcome<()> {
        let located =
            entries.iter().filter(|entry| entry.is_output == is_output).filter_map(|entry| match entry.placement {
                Placement::Locations(count, stated) => Some((entry, count, stated)),
                _ => None,
            });
        let mut taken: Vec<(std::ops::Range<u32>, u32, Span)> = Vec::new();
        let (stated, unstated): (Vec<_>, Vec<_>) = located.partition(|(_, _, stated)| stated.is_some());
        let mut next = 0u32;
        for (entry, count, stated) in stated.into_iter().chain(unstated) {
            let attributes = &mut self.builder.module.globals[entry.variable].attributes;
            let (mut start, source) = (stated.unwrap_or(next), attributes.blend_source.unwrap_or(0));
            while let Some(other) =
                taken.iter().find(|it| it.1 == source && it.0.start < start.saturating_add(count) && start < it.0.end)
            {
                if stated.is_some() {
                    return Err(Failure::new(entry.span, format!("location {} is taken", start.max(other.0.start)))
                        .note(other.2, "this has it"));
                }
                start = other.0.end;
            }
            attributes.location = Some(start);
            match stated {
                Some(_) => taken.push((start..start.saturating_add(count), source, entry.span)),
                None => next = start.saturating_add(count),
            }
        }
        Ok(())
    }

    /// Lays the clip distances, and the cull distances, side by side in order of their indices.
    fn pack_distances(&mut self, entries: &[Entry]) {
        let mut shared: Vec<_> =
            entries.iter().filter(|entry| matches!(entry.placement, Placement::Shared(..))).collect();
        shared.order_by_key(|entry| (entry.variable, entry.index));
        for group in shared.chunk_by(|a, b| a.variable == b.variable) {
            let (mut total, mut vertices) = (0, None);
            for entry in group {
                if let (Placement::Shared(count, arrayed), Parts::Leaf(leaf)) =
                    (entry.placement, &mut self.interface.varyings[entry.leaf].parts)
                {
                    (leaf.first, vertices) = (Some(total), arrayed);
                    total += count;
                }
            }
            let array = self.builder.module.types.array(Type::F32, total);
            let pointer =
                Pointer { pointee: self.arrayed(array, vertices), ..self.builder.module.pointer_of(group[0].variable) };
            self.builder.module.globals[group[0].variable].ty = self.builder.module.types.pointer(pointer);
        }
    }
}
