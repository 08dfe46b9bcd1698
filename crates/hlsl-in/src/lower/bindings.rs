//! Assigns bindings as DXC does: first those of `vk::binding` and `register`, then the next free ones in order.

use polyshade_base::{HashMap, HashSet, Order};
use polyshade_cfamily::Outcome;
use polyshade_cfamily::ast::DeclId;
use polyshade_ir::{Binding, GlobalId};

use super::resources::{Origin, Resource, ResourceId};
use super::{Lowerer, ScopeId};
use crate::RegisterClass;
use crate::syntax::{Attr, AttributeKind, DeclKind};
use crate::types::{Buffer, Object, Ty};

/// What the source says of a resource's binding.
#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Request {
    Exactly(Binding),
    /// The next that is free in this set.
    InSet(u32),
    /// The one after the previous resource's, which is part of the same struct.
    Following,
    Heap {
        has_samplers: bool,
    },
}

/// The bindings that are taken.
#[derive(Default)]
struct Taken {
    bindings: HashSet<Binding>,
    /// For each set, a number below which all are taken.
    floors: HashMap<u32, u32>,
}

impl Taken {
    fn next(&mut self, set: u32) -> Binding {
        let floor = self.floors.entry(set).or_default();
        while !self.bindings.insert(Binding { set, binding: *floor }) {
            *floor += 1;
        }
        Binding { set, binding: *floor }
    }
}

impl Lowerer<'_> {
    pub(super) fn add_block_binding(&mut self, decl: Option<DeclId>) -> Outcome<ResourceId> {
        let request = decl.map_or(Ok(None), |decl| self.stated_binding(decl))?.unwrap_or(Request::InSet(0));
        let (name, span) = decl
            .map(|decl| (self.syntax[decl].name, self.syntax[decl].span))
            .unwrap_or_else(|| (self.intern("$Globals"), self.builder.span));
        let position = match decl.map(|decl| self.syntax[decl].kind) {
            Some(DeclKind::Block { members, .. }) => {
                self.syntax[members].last().map_or(0, |&last| self.syntax[last].position + 1)
            }
            _ => self.context.position,
        };
        Ok(self.resources.all.push(Resource {
            name,
            span,
            position,
            ty: Ty::VOID,
            decl,
            request,
            variable: None,
            counter: None,
        }))
    }

    pub(super) fn binding_request(&mut self, origin: Origin) -> Outcome<Request> {
        let follows = origin.is_part && self.resources.all.last().is_some_and(|last| last.decl == Some(origin.decl));
        // The only member of a `cbuffer` takes the register that the buffer has no use for.
        let alone = origin.block.filter(|&block| matches!(self.syntax[block].kind, DeclKind::Block { members, .. } if self.syntax[members].len() == 1));
        let inherited = alone.map_or(Ok(None), |block| self.stated_binding(block))?;
        Ok(match self.stated_binding(origin.decl)?.or(inherited) {
            Some(Request::Exactly(_)) if follows => Request::Following,
            stated => stated.unwrap_or(Request::InSet(0)),
        })
    }

    fn stated_binding(&mut self, decl: DeclId) -> Outcome<Option<Request>> {
        if let Some(attribute) = self.syntax.attribute(decl, Attr::Binding) {
            let set = if self.ast[attribute.arguments].len() > 1 { self.attribute_number(attribute, 1)? } else { 0 };
            return Ok(Some(Request::Exactly(Binding { set, binding: self.attribute_number(attribute, 0)? })));
        }
        Ok(self.syntax.attributes_of(decl).iter().find_map(|attribute| match attribute.kind {
            AttributeKind::Register(Some((letter, number)), set) => {
                let class = RegisterClass::from_letter(letter)?;
                let shift = self
                    .options
                    .shifts
                    .iter()
                    .rfind(|shift| shift.class == class && shift.space.is_none_or(|space| space == set));
                Some(Request::Exactly(Binding {
                    set,
                    binding: number.saturating_add(shift.map_or(0, |shift| shift.amount)),
                }))
            }
            AttributeKind::Register(None, set) => Some(Request::InSet(set)),
            _ => None,
        }))
    }

    pub(super) fn assign_bindings(&mut self) {
        let (mut taken, mut previous) = (Taken::default(), Binding { set: 0, binding: 0 });
        let mut counters = HashMap::default();
        for id in self.resources.all.handles() {
            let Resource { request, decl, .. } = self.resources.all[id];
            if request == Request::Following {
                self.resources.all[id].request =
                    Request::Exactly(Binding { binding: previous.binding.saturating_add(1), ..previous });
            }
            if let Request::Exactly(binding) = self.resources.all[id].request {
                previous = binding;
                taken.bindings.insert(binding);
                self.set_binding(self.resources.all[id].variable, binding);
            }
            if let Some(attribute) = decl.and_then(|decl| self.syntax.attribute(decl, Attr::CounterBinding)) {
                let number = self.within(ScopeId::global(), u32::MAX, |this| this.attribute_number(attribute, 0));
                let binding = Binding { set: self.set_of(id), binding: self.report(number).unwrap_or(0) };
                taken.bindings.insert(binding);
                counters.insert(id, binding);
            }
        }
        // A `cbuffer` comes after the resources that are declared in it.
        let mut in_order: Vec<_> = self.resources.all.handles().collect();
        in_order.order_by_key(|&id| self.resources.all[id].position);
        let mut late_counters = Vec::new();
        for id in in_order {
            let Resource { request, variable, counter, ty, .. } = self.resources.all[id];
            match request {
                Request::Heap { .. } => continue,
                Request::InSet(set) => self.set_binding(variable, taken.next(set)),
                _ => {}
            }
            match (counters.get(&id), self.types.object(self.types.innermost(ty).0).map(|it| it.object)) {
                (Some(&stated), _) => self.set_binding(counter, stated),
                (None, Some(Object::Buffer(Buffer::Append | Buffer::Consume))) => {
                    self.set_binding(counter, taken.next(self.set_of(id)))
                }
                _ => late_counters.extend(counter.map(|counter| (counter, self.set_of(id)))),
            }
        }
        // Other buffers have a counter only once it is used.
        late_counters.order();
        for (counter, set) in late_counters {
            self.set_binding(Some(counter), taken.next(set));
        }
        self.assign_heaps(&mut taken);
    }

    fn set_of(&self, id: ResourceId) -> u32 {
        match self.resources.all[id].request {
            Request::Exactly(Binding { set, .. }) | Request::InSet(set) => set,
            _ => 0,
        }
    }

    fn set_binding(&mut self, variable: Option<GlobalId>, binding: Binding) {
        if let Some(variable) = variable {
            self.builder.module.globals[variable].binding = Some(binding);
        }
    }

    /// The heaps, and the counters of their buffers, take the first free bindings of set zero.
    fn assign_heaps(&mut self, taken: &mut Taken) {
        for (has_samplers, is_counter) in [(false, false), (true, false), (false, true)] {
            let views = self.resources.all.iter().filter(|it| it.request == Request::Heap { has_samplers });
            let variables: Vec<_> = views.filter_map(|it| if is_counter { it.counter } else { it.variable }).collect();
            if !variables.is_empty() {
                let binding = taken.next(0);
                variables.into_iter().for_each(|variable| self.set_binding(Some(variable), binding));
            }
        }
    }
}
