//! Runs the workgroups of a dispatch, and decides which invocations go on together.
//!
//! Invocations that wait are released furthest behind first, so they reconverge wherever the source lets them.

use polyshade_base::Diagnostic;
use polyshade_ir::{BuiltIn, MemorySemantics, Op, Scope, Space, Synchronization};

use crate::machine::{Invocation, Lane, Machine, Place, Shared, State, Step};
use crate::memory::Memory;
use crate::plan::Plan;
use crate::pointers::Address;
use crate::races::{Actor, Touch};
use crate::subgroups;

/// How many steps an invocation runs before the next has its turn, so that one can wait for another's atomic write.
const TURN: u64 = 1 << 12;

pub fn dispatch(plan: &Plan, shared: &mut Shared) -> Result<(), Diagnostic> {
    let new = |_| Invocation {
        actor: Actor::default(),
        state: State::Finished,
        place: Place { function: plan.entry, at: 0 },
        callers: Vec::new(),
        registers: vec![Lane::of(0); plan.register_count],
        private: Memory::new(plan.private_bytes),
    };
    let mut invocations: Vec<_> = (0..plan.workgroup_size.iter().product::<u32>()).map(new).collect();
    let count = plan.settings.workgroups.iter().fold(1, |count: u64, &extent| count.saturating_mul(extent.into()));
    (0..count)
        .try_for_each(|workgroup| run_workgroup(plan, shared, &mut invocations, workgroup))
        .map_err(|error| *error)
}

fn run_workgroup(plan: &Plan, shared: &mut Shared, invocations: &mut [Invocation], workgroup: u64) -> Step {
    shared.races.begin_workgroup();
    for (index, invocation) in (0..).zip(invocations.iter_mut()) {
        invocation.actor = Actor { workgroup, subgroup: index / plan.settings.subgroup_size, index };
        let mut machine = Machine { plan, shared, invocation };
        // Starting takes steps too, and running one checks the limit.
        machine.start().and_then(|()| machine.run(1))?;
    }
    while invocations.iter().any(|invocation| invocation.state != State::Finished) {
        let mut is_stuck = true;
        for subgroup in invocations.chunks_mut(plan.settings.subgroup_size as usize) {
            subgroup.iter_mut().try_for_each(|invocation| Machine { plan, shared, invocation }.run(TURN))?;
            if subgroup.iter().all(|invocation| invocation.state != State::Running) {
                release_subgroup(plan, shared, subgroup)?;
            }
            is_stuck &= subgroup.iter().all(|invocation| invocation.state != State::Running);
        }
        if is_stuck {
            release_workgroup(plan, shared, invocations)?;
        }
    }
    Ok(())
}

/// The positions of the waiting invocations that are furthest behind.
fn furthest_behind(plan: &Plan, shared: &mut Shared, invocations: &mut [Invocation]) -> Vec<usize> {
    let waiting = invocations.iter_mut().enumerate().filter(|(_, invocation)| invocation.state == State::Waiting);
    let waiting: Vec<_> =
        waiting.map(|(index, invocation)| (index, Machine { plan, shared, invocation }.progress())).collect();
    let least = waiting.iter().map(|(_, progress)| progress).min();
    waiting.iter().filter(|(_, progress)| Some(progress) == least).map(|&(index, _)| index).collect()
}

fn release_subgroup(plan: &Plan, shared: &mut Shared, subgroup: &mut [Invocation]) -> Step {
    let active = furthest_behind(plan, shared, subgroup);
    let Some(&first) = active.first() else { return Ok(()) };
    match (Machine { plan, shared, invocation: &mut subgroup[first] }).current() {
        (Op::ControlBarrier, _, &[_, waiting]) if waiting.payload() == Scope::Subgroup as usize => {
            shared.races.barrier(Some(subgroup[first].actor.subgroup), MemorySemantics::empty());
            active
                .iter()
                .try_for_each(|&index| Machine { plan, shared, invocation: &mut subgroup[index] }.pass_barrier())
        }
        (Op::ControlBarrier | Op::WorkgroupUniformLoad, ..) => Ok(()),
        _ => subgroups::run(plan, shared, subgroup, &active),
    }
}

fn release_workgroup(plan: &Plan, shared: &mut Shared, invocations: &mut [Invocation]) -> Step {
    let (arrived, total) = (furthest_behind(plan, shared, invocations), invocations.len());
    let Some(&first) = arrived.first() else { return Ok(()) };
    let Place { function, at } = invocations[first].place;
    let code = plan.function(function).outline.code;
    let (span, op, operands) = (code.span(at), code[at].op, code.operands_at(at));
    if arrived.len() < total {
        let message =
            || format!("only {} of the {total} invocations of a workgroup reach this barrier together", arrived.len());
        shared.findings.error(span, message, None);
    }
    let is_plain = op == Op::ControlBarrier;
    let semantics =
        if is_plain { Synchronization::from_operand(operands[0]).semantics } else { MemorySemantics::WORKGROUP_MEMORY };
    shared.races.barrier(None, semantics);
    arrived
        .iter()
        .try_for_each(|&index| Machine { plan, shared, invocation: &mut invocations[index] }.pass_barrier())?;
    if !is_plain {
        shared.races.barrier(None, semantics);
    }
    Ok(())
}

/// The position along each axis of the item at `index` of a grid.
fn coordinates(index: u64, [width, height, _]: [u32; 3]) -> [u32; 3] {
    let (width, height) = (u64::from(width), u64::from(height));
    [index % width, index / width % height, index / width / height].map(|position| position as u32)
}

impl Machine<'_, '_> {
    fn pass_barrier(&mut self) -> Step {
        if let (Op::WorkgroupUniformLoad, _, &[pointer]) = self.current() {
            self.load(pointer)?;
        }
        self.invocation.state = State::Running;
        self.finish_instruction();
        Ok(())
    }

    /// Gives the globals their first values, and the inputs theirs.
    fn start(&mut self) -> Step {
        let plan = self.plan;
        (self.invocation.place, self.invocation.state) = (Place { function: plan.entry, at: 0 }, State::Running);
        for &id in &plan.used_globals {
            let (global, pointer) = (&plan.module.globals[id], plan.module.pointer_of(id));
            let address = Address::from_lanes(self.lanes(id.into()));
            match (pointer.space, global.attributes.built_in) {
                (Space::Workgroup, _) if self.invocation.actor.index == 0 => {
                    self.charge((address.end - address.offset) / 64);
                    let is_zeroed = plan.settings.zeroes_workgroup_memory || global.initializer.is_some();
                    self.shared.workgroup.reset(address.offset..address.end, is_zeroed);
                }
                (Space::Input, Some(built_in)) => {
                    let words = self.built_in(built_in).ok_or_else(|| {
                        Diagnostic::error(global.span, format!("a compute shader has no `{built_in:?}`"))
                    })?;
                    self.shared.scratch.extend(words.map(|word| Lane::of(word.into())));
                    self.write(address, pointer.pointee, pointer.layout, Touch::Write);
                }
                (Space::Private, _) => self.initialize(address, pointer.pointee, global.initializer),
                _ => {}
            }
        }
        Ok(())
    }

    fn built_in(&self, built_in: BuiltIn) -> Option<[u32; 4]> {
        let (Actor { workgroup, subgroup, index }, settings, size) =
            (self.invocation.actor, &self.plan.settings, self.plan.workgroup_size);
        let (local, group) = (coordinates(index.into(), size), coordinates(workgroup, settings.workgroups));
        let (lane, all) = (index % settings.subgroup_size, u128::MAX >> (128 - settings.subgroup_size));
        let (own, below) = (1u128 << lane, (1u128 << lane) - 1);
        let vector = |[x, y, z]: [u32; 3]| [x, y, z, 0];
        Some(match built_in {
            BuiltIn::LocalInvocationId => vector(local),
            BuiltIn::WorkgroupId => vector(group),
            BuiltIn::GlobalInvocationId => {
                vector([0, 1, 2].map(|axis| group[axis].wrapping_mul(size[axis]).wrapping_add(local[axis])))
            }
            BuiltIn::NumWorkgroups => vector(settings.workgroups),
            BuiltIn::WorkgroupSize => vector(size),
            BuiltIn::LocalInvocationIndex => [index; 4],
            BuiltIn::SubgroupSize => [settings.subgroup_size; 4],
            BuiltIn::SubgroupLocalInvocationId => [lane; 4],
            BuiltIn::SubgroupId => [subgroup; 4],
            BuiltIn::NumSubgroups => [size.iter().product::<u32>().div_ceil(settings.subgroup_size); 4],
            BuiltIn::SubgroupEqMask => subgroups::words(own),
            BuiltIn::SubgroupLtMask => subgroups::words(below),
            BuiltIn::SubgroupLeMask => subgroups::words(below | own),
            BuiltIn::SubgroupGtMask => subgroups::words(all & !(below | own)),
            BuiltIn::SubgroupGeMask => subgroups::words(all & !below),
            BuiltIn::DeviceIndex => [0; 4],
            _ => return None,
        })
    }
}
