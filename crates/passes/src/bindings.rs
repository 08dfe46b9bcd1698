//! The binding plan: where each resource goes on a target.
//!
//! A resource keeps its binding if the target has such a slot and nothing else needs it. The others get free slots,
//! in an order that depends on their bindings and kinds alone, so stages that are planned together agree.

use polyshade_base::{Diagnostic, HashMap, Order, Span};
use polyshade_ir::{
    Access, Binding, Global, GlobalId, ImageClass, Layout, Length, Module, Pointer, Reach, Space, Type, TypeKind,
};

use crate::Program;

/// A buffer that has no binding in the source.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub enum Added {
    /// The push constants.
    PushConstants,
    /// The sizes in bytes of the buffers whose lengths the shader needs, as `u32`.
    BufferSizes,
    /// The number of workgroups in the dispatch, as three `u32`.
    WorkgroupCount,
    /// The base vertex and the base instance of the draw, as two `u32`.
    FirstIndex,
}

impl Added {
    /// Every kind.
    pub const ALL: &[Self] = &[Self::PushConstants, Self::BufferSizes, Self::WorkgroupCount, Self::FirstIndex];

    /// The name in binding files, in reflection and in the output.
    pub fn name(self) -> &'static str {
        ["push_constants", "buffer_sizes", "workgroup_count", "first_index"][self as usize]
    }
}

/// What a resource of the output stands for.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub enum Origin {
    /// What the source binds here.
    Bound(Binding),
    /// One element of an array that the source binds here.
    Element(Binding, u32),
    /// A texture and a sampler of the source.
    Pair(Binding, Binding),
    /// Something that the source does not bind.
    Added(Added),
}

impl Origin {
    /// Where the source binds it, or its texture.
    pub fn binding(self) -> Option<Binding> {
        match self {
            Self::Bound(own) | Self::Element(own, _) | Self::Pair(own, _) => Some(own),
            Self::Added(_) => None,
        }
    }
}

/// The kinds of resource that targets number apart. Of two at one binding, the earlier kind keeps it.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub enum Kind {
    /// A uniform buffer.
    UniformBuffer,
    /// A storage buffer that is only read.
    ReadOnlyBuffer,
    /// Any other storage buffer.
    StorageBuffer,
    /// A sampled texture, with its sampler if they are combined.
    Texture,
    /// A storage texture.
    StorageTexture,
    /// A sampler.
    Sampler,
}

impl Kind {
    /// Every kind.
    pub const ALL: &[Self] = {
        use Kind::*;
        &[UniformBuffer, ReadOnlyBuffer, StorageBuffer, Texture, StorageTexture, Sampler]
    };

    /// The name in binding files and in reflection.
    pub fn name(self) -> &'static str {
        ["uniform-buffer", "read-only-buffer", "storage-buffer", "texture", "storage-texture", "sampler"][self as usize]
    }

    /// The kind of `global`, and how many slots it takes unless that is unbounded.
    pub fn of(module: &Module, global: GlobalId) -> Option<(Self, Option<u32>)> {
        let pointer = module.pointer_of(global);
        let kind = match (pointer.space, module.types.kind(module.types.innermost(pointer.pointee))) {
            (Space::Uniform | Space::Immediate, _) => Self::UniformBuffer,
            (Space::Storage, _) if pointer.access == Access::Read => Self::ReadOnlyBuffer,
            (Space::Storage, _) => Self::StorageBuffer,
            (Space::Handle, TypeKind::Sampler(_)) => Self::Sampler,
            (Space::Handle, TypeKind::Image(image)) if matches!(image.class, ImageClass::Storage(..)) => {
                Self::StorageTexture
            }
            (Space::Handle, _) => Self::Texture,
            _ => return None,
        };
        let count = match (module.types.kind(pointer.pointee), pointer.space) {
            (TypeKind::BufferArray(_, length), _) | (TypeKind::Array(_, length), Space::Handle) => {
                if let Length::Fixed(count) = length {
                    Some(count)
                } else {
                    None
                }
            }
            _ => Some(1),
        };
        Some((kind, count))
    }
}

/// What tells a resource from all others of its pipeline.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub struct Key {
    /// What it stands for.
    pub origin: Origin,
    /// Its kind.
    pub kind: Kind,
    /// Zero, unless one entry point has several resources that are otherwise alike.
    pub copy: u32,
}

/// A resource that needs a slot.
#[derive(Clone, Copy, Debug)]
pub struct Request {
    /// Its variable.
    pub global: GlobalId,
    /// What it is.
    pub key: Key,
    /// How many elements it has, unless that is unbounded.
    pub count: Option<u32>,
    /// A bit for each entry point that uses it. Resources with no user in common may share a slot of a set.
    pub users: u64,
}

/// A slot that the user has chosen.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Choice {
    /// For what. A texture's binding also stands for its pairs.
    pub origin: Origin,
    /// For which kind. Without it, for the first kind at that binding.
    pub kind: Option<Kind>,
    /// For which copy.
    pub copy: u32,
    /// The slot. Targets with no sets ignore its set.
    pub slot: Binding,
}

/// How a target numbers resources.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Numbering {
    /// By set and binding. Resources may share a binding, so only what is added gets a new one.
    Vulkan,
    /// By group and binding.
    WebGpu,
    /// By space, register class and register.
    Direct3d,
    /// By index in the tables of buffers, textures and samplers.
    Metal,
    /// By argument buffer, and by index in it.
    MetalArguments,
    /// By binding point or unit, for each of four kinds.
    OpenGl,
}

impl Numbering {
    /// The name of the table in which `kind` is numbered.
    pub fn table(self, kind: Kind) -> &'static str {
        let tables = match self {
            Self::Vulkan | Self::WebGpu => return "binding",
            Self::MetalArguments => return "id",
            Self::Direct3d => ["b", "t", "u", "t", "u", "s"],
            Self::Metal => ["buffer", "buffer", "buffer", "texture", "texture", "sampler"],
            Self::OpenGl => {
                ["uniform-buffer", "storage-buffer", "storage-buffer", "texture-unit", "image-unit", "sampler"]
            }
        };
        tables[kind as usize]
    }

    /// Whether slots lie in sets.
    pub fn has_sets(self) -> bool {
        !matches!(self, Self::Metal | Self::OpenGl)
    }

    /// How many slots the table of `kind` has. OpenGL's are the least that version 4.3 guarantees.
    fn slots(self, kind: Kind) -> u64 {
        match self {
            Self::Metal => [31, 31, 31, 128, 128, 16][kind as usize],
            Self::OpenGl => [36, 8, 8, 48, 8, 48][kind as usize],
            _ => 1 << 32,
        }
    }
}

/// Declares a uniform buffer that the host must fill.
pub(crate) fn add_uniform(program: &mut Program, added: Added, pointee: Type, layout: Layout) -> GlobalId {
    if let Some(&(known, _)) = program.origins.iter().find(|(_, origin)| *origin == Origin::Added(added)) {
        return known;
    }
    let module = &mut *program.module;
    let ty = module.types.pointer(Pointer { pointee, space: Space::Uniform, access: Access::Read, layout });
    let global = module.globals.push(Global::new(module.names.intern(added.name()), ty, Span::NONE));
    program.origins.push((global, Origin::Added(added)));
    global
}

/// Makes the push constants a uniform buffer. Pointers to them must not be passed to functions.
pub fn bind_immediates(program: &mut Program) {
    let module = &*program.module;
    let immediates: Vec<_> =
        module.globals.handles().filter(|&id| module.pointer_of(id).space == Space::Immediate).collect();
    program.origins.extend(immediates.iter().map(|&id| (id, Origin::Added(Added::PushConstants))));
    program.retarget(&immediates, |pointer| Pointer { space: Space::Uniform, access: Access::Read, ..pointer });
}

/// The resources of `module`, used or not.
pub fn requests(module: &Module, origins: &[(GlobalId, Origin)]) -> Vec<Request> {
    let origins: HashMap<_, _> = origins.iter().copied().collect();
    let request = |(global, declaration): (GlobalId, &Global)| {
        let (kind, count) = Kind::of(module, global)?;
        let origin = origins.get(&global).copied().or(declaration.binding.map(Origin::Bound));
        Some(Request { global, key: Key { origin: origin?, kind, copy: 0 }, count, users: 0 })
    };
    let mut requests: Vec<_> = module.globals.entries().filter_map(request).collect();
    for (number, entry) in module.entry_points.iter().enumerate().filter(|_| !requests.is_empty()).collect::<Vec<_>>() {
        let used = Reach::of(module, [entry.function]).globals;
        let users = requests.iter_mut().filter(|request| used.binary_search(&request.global).is_ok());
        users.for_each(|request| request.users |= 1 << (number % 64));
    }
    requests.order_by_key(|request| request.key);
    for alike in requests.chunk_by_mut(|a, b| a.key == b.key).filter(|alike| alike.len() > 1) {
        let mut users_of_copies = Vec::new();
        for request in alike {
            let free = users_of_copies.iter().position(|&users: &u64| users & request.users == 0);
            let copy = free.unwrap_or(users_of_copies.len());
            users_of_copies.resize(users_of_copies.len().max(copy + 1), 0);
            users_of_copies[copy] |= request.users;
            request.key.copy = copy as u32;
        }
    }
    requests
}

/// A run of slots that is given out.
struct Taken {
    end: u64,
    users: u64,
}

struct Planner {
    numbering: Numbering,
    /// The runs by their table, set and first slot.
    taken: std::collections::BTreeMap<(&'static str, u32, u32), Taken>,
}

/// The slot of each of `requests`. On failure, the index of the request and what is wrong.
pub fn plan(requests: &[Request], choices: &[Choice], numbering: Numbering) -> Result<Vec<Binding>, (usize, String)> {
    // Unused resources take part, so that each entry point of a module gets the same plan, unless there is no room.
    plan_some(requests, choices, numbering, |_| true)
        .or_else(|_| plan_some(requests, choices, numbering, |request| request.users != 0))
}

fn plan_some(
    requests: &[Request],
    choices: &[Choice],
    numbering: Numbering,
    takes_part: impl Fn(&Request) -> bool,
) -> Result<Vec<Binding>, (usize, String)> {
    let mut order: Vec<_> = (0..requests.len()).filter(|&index| takes_part(&requests[index])).collect();
    order.order_by_key(|&index| requests[index].key);
    let groups: Vec<_> = order.chunk_by(|&a, &b| requests[a].key == requests[b].key).collect();
    let merged = |group: &[usize]| {
        let others = group.iter().map(|&index| requests[index]);
        others.fold(requests[group[0]], |all, one| Request {
            count: all.count.zip(one.count).map(|(a, b)| a.max(b)),
            users: all.users | one.users,
            ..all
        })
    };
    let wanted: Vec<_> = groups.iter().map(|group| merged(group)).collect();
    let mut planner = Planner { numbering, taken: Default::default() };
    let mut slots = vec![None; wanted.len()];
    for (at, request) in wanted.iter().enumerate() {
        let is_first_kind = at == 0 || wanted[at - 1].key.origin != request.key.origin;
        if let Some(slot) = chosen(choices, request.key, is_first_kind) {
            let slot = Binding { set: if numbering.has_sets() { slot.set } else { 0 }, ..slot };
            let clash = || (groups[at][0], format!("the slot {} that is chosen for it is taken", slot.binding));
            slots[at] = Some(planner.take(request, slot).ok_or_else(clash)?);
        }
    }
    for (request, slot) in wanted.iter().zip(&mut slots).filter(|(_, slot)| slot.is_none()) {
        *slot = planner.keep(request);
    }
    let mut planned = vec![Binding { set: 0, binding: 0 }; requests.len()];
    for ((request, slot), group) in wanted.iter().zip(slots).zip(groups) {
        let full = || (group[0], format!("the target has no {} slot left for it", numbering.table(request.key.kind)));
        let slot = slot.or_else(|| planner.relocate(request)).ok_or_else(full)?;
        group.iter().for_each(|&index| planned[index] = slot);
    }
    Ok(planned)
}

fn chosen(choices: &[Choice], key: Key, is_first_kind: bool) -> Option<Binding> {
    let find = |origin| {
        let fits = |choice: &&Choice| choice.origin == origin && choice.copy == key.copy;
        choices.iter().filter(fits).rfind(|choice| choice.kind.map_or(is_first_kind, |kind| kind == key.kind))
    };
    let of_texture = || if let Origin::Pair(texture, _) = key.origin { find(Origin::Bound(texture)) } else { None };
    find(key.origin).or_else(of_texture).map(|choice| choice.slot)
}

impl Planner {
    fn width(&self, request: &Request) -> u64 {
        match self.numbering {
            Numbering::Vulkan | Numbering::WebGpu => 1,
            _ => request.count.map_or(1 << 32, u64::from),
        }
    }

    fn runs(&self, request: &Request, set: u32) -> impl DoubleEndedIterator<Item = (u64, &Taken)> {
        let table = self.numbering.table(request.key.kind);
        self.taken.range((table, set, 0)..=(table, set, u32::MAX)).map(|(at, taken)| (at.2.into(), taken))
    }

    /// Gives `request` the slots from `slot` on, if they are free for it.
    fn take(&mut self, request: &Request, slot: Binding) -> Option<Binding> {
        let (table, end) = (self.numbering.table(request.key.kind), u64::from(slot.binding) + self.width(request));
        let last = u32::try_from(end - 1).unwrap_or(u32::MAX);
        let before_end = self.taken.range((table, slot.set, 0)..=(table, slot.set, last)).rev();
        let mut overlapping = before_end.map(|(_, taken)| taken).take_while(|taken| taken.end > slot.binding.into());
        let clashes = overlapping.any(|taken| match self.numbering {
            Numbering::Vulkan => false,
            Numbering::WebGpu | Numbering::Direct3d | Numbering::MetalArguments => taken.users & request.users != 0,
            Numbering::Metal | Numbering::OpenGl => true,
        });
        if clashes {
            return None;
        }
        let taken = self.taken.entry((table, slot.set, slot.binding)).or_insert(Taken { end, users: 0 });
        (taken.end, taken.users) = (taken.end.max(end), taken.users | request.users);
        Some(slot)
    }

    fn keep(&mut self, request: &Request) -> Option<Binding> {
        let own = request.key.origin.binding()?;
        let fits = u64::from(own.binding) + self.width(request) <= self.numbering.slots(request.key.kind);
        if self.numbering.has_sets() || own.set == 0 && fits { self.take(request, own) } else { None }
    }

    fn relocate(&mut self, request: &Request) -> Option<Binding> {
        let (width, mut start) = (self.width(request), 0);
        if !self.numbering.has_sets() {
            for (first, taken) in self.runs(request, 0) {
                if first >= start + width {
                    break;
                }
                start = taken.end;
            }
            let is_within =
                self.numbering == Numbering::OpenGl || start + width <= self.numbering.slots(request.key.kind);
            return self.take(request, Binding { set: 0, binding: u32::try_from(start).ok().filter(|_| is_within)? });
        }
        let set = request.key.origin.binding().map_or(0, |own| own.set);
        // After everything in its set, of any kind, so that the same numbers also serve as Vulkan's bindings.
        let in_set = self.taken.iter().filter(|(at, _)| at.1 == set);
        let slot = match u32::try_from(in_set.map(|(_, taken)| taken.end).max().unwrap_or(0)) {
            Ok(binding) if request.count.is_some() || width == 1 => Binding { set, binding },
            _ => Binding { set: self.taken.keys().map(|at| at.1).max()?.checked_add(1)?, binding: 0 },
        };
        self.take(request, slot)
    }
}

/// Plans `requests`, which are those of `module`, and makes each slot its variable's binding.
pub fn apply(
    module: &mut Module,
    requests: &[Request],
    choices: &[Choice],
    numbering: Numbering,
) -> Result<(), Diagnostic> {
    let slots = plan(requests, choices, numbering).map_err(|(index, problem)| {
        let global = &module.globals[requests[index].global];
        Diagnostic::error(global.span, format!("`{}` cannot be bound: {problem}", &module.names[global.name]))
    })?;
    requests.iter().zip(slots).for_each(|(request, slot)| module.globals[request.global].binding = Some(slot));
    Ok(())
}
