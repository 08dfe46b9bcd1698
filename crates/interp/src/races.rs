//! Finds data races: two accesses to one scalar by different invocations, one a write and not both atomic, with no
//! barrier between them.
//!
//! A write that leaves the value as it is races with no other write, since every order gives the same result. What an
//! invocation did before a memory barrier counts as published, so a race with that is missed, and none is invented.

use polyshade_base::{HashMap, Span};
use polyshade_ir::MemorySemantics;

use crate::pointers::Area;

/// An invocation, by its numbers in the whole dispatch.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub struct Actor {
    pub workgroup: u64,
    pub subgroup: u32,
    pub index: u32,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Touch {
    /// A read of memory that nothing writes.
    Unwatched,
    Read,
    Write,
    /// A write of the value that is there.
    Rewrite,
    AtomicRead,
    AtomicWrite,
}

#[derive(Clone, Copy)]
struct Record {
    actor: Actor,
    time: u64,
    is_atomic: bool,
    span: Span,
}

/// The last write of a scalar, and the last reads by two different invocations.
#[derive(Default)]
struct History {
    write: Option<Record>,
    reads: [Option<Record>; 2],
}

/// The most scalars that are watched, which bounds the memory that watching takes.
const WATCHED: usize = 1 << 21;

#[derive(Default)]
pub struct Races {
    time: u64,
    /// For workgroup memory, and for the rest: the history of each scalar.
    histories: [HashMap<(Area, usize), History>; 2],
    /// For each of those, when the current workgroup last met at a barrier for it.
    barriers: [u64; 2],
    /// The same for each subgroup, and any memory.
    subgroup_barriers: HashMap<u32, u64>,
    /// When each invocation last published its writes.
    releases: HashMap<(u64, u32), u64>,
}

impl Races {
    pub fn begin_workgroup(&mut self) {
        self.histories[0].clear();
        self.subgroup_barriers.clear();
    }

    fn tick(&mut self) -> u64 {
        self.time += 1;
        self.time
    }

    /// Notes a barrier of the whole workgroup, or of one subgroup.
    pub fn barrier(&mut self, subgroup: Option<u32>, semantics: MemorySemantics) {
        let now = self.tick();
        if let Some(subgroup) = subgroup {
            self.subgroup_barriers.insert(subgroup, now);
            return;
        }
        let covered =
            [MemorySemantics::WORKGROUP_MEMORY, MemorySemantics::UNIFORM_MEMORY | MemorySemantics::IMAGE_MEMORY];
        for (last, _) in self.barriers.iter_mut().zip(covered).filter(|(_, memory)| semantics.intersects(*memory)) {
            *last = now;
        }
    }

    pub fn release(&mut self, actor: Actor) {
        let now = self.tick();
        self.releases.insert((actor.workgroup, actor.index), now);
    }

    /// Notes an access, and returns the place of an earlier one that it races with.
    pub fn touch(&mut self, area: Area, offset: usize, touch: Touch, actor: Actor, span: Span) -> Option<Span> {
        let kind = usize::from(area != Area::Workgroup);
        let histories = &mut self.histories[kind];
        let history = if histories.len() < WATCHED {
            histories.entry((area, offset)).or_default()
        } else {
            histories.get_mut(&(area, offset))?
        };
        let record =
            Record { actor, time: self.time, is_atomic: matches!(touch, Touch::AtomicRead | Touch::AtomicWrite), span };
        let conflicts = |earlier: &&Record| {
            let is_before = |time: Option<&u64>| time.is_some_and(|&time| earlier.time < time);
            let is_near = earlier.actor.workgroup == actor.workgroup;
            let is_ordered = earlier.actor == actor
                || earlier.is_atomic && record.is_atomic
                || is_near && earlier.time < self.barriers[kind]
                || is_near
                    && earlier.actor.subgroup == actor.subgroup
                    && is_before(self.subgroup_barriers.get(&actor.subgroup))
                || is_before(self.releases.get(&(earlier.actor.workgroup, earlier.actor.index)));
            !is_ordered
        };
        let (write, reads) = (history.write.iter(), history.reads.iter().flatten());
        let other = match touch {
            Touch::Rewrite | Touch::Unwatched => None,
            Touch::Read | Touch::AtomicRead => { write }.find(conflicts),
            Touch::Write | Touch::AtomicWrite => write.chain(reads).find(conflicts),
        };
        let other = other.map(|earlier| earlier.span);
        match touch {
            Touch::Read | Touch::AtomicRead if history.reads[0].is_some_and(|last| last.actor == actor) => {
                history.reads[0] = Some(record)
            }
            Touch::Read | Touch::AtomicRead => history.reads = [Some(record), history.reads[0]],
            Touch::Rewrite if history.write.is_some() => {}
            _ => history.write = Some(record),
        }
        other
    }
}
