//! Runs variables, loads, stores and atomic operations, scalar by scalar.

use std::ops::Range;

use polyshade_ir::eval::{self, Numeric};
use polyshade_ir::{Layout, MemorySemantics, Op, Space, Synchronization, Type, Value};

use crate::machine::{Lane, Machine, Step};
use crate::plan::{Plan, Shape};
use crate::pointers::{Address, Area};
use crate::races::Touch;

/// Memory that starts out uninitialized.
pub struct Memory {
    pub bytes: Vec<u8>,
    pub is_defined: Vec<bool>,
}

impl Memory {
    pub fn new(size: usize) -> Self {
        Self { bytes: vec![0; size], is_defined: vec![false; size] }
    }

    pub fn reset(&mut self, range: Range<usize>, is_defined: bool) {
        self.bytes[range.clone()].fill(0);
        self.is_defined[range].fill(is_defined);
    }
}

/// Calls `visit` with the range of bytes of each lane of a value of `ty` at `offset`.
pub fn for_each_lane(plan: &Plan, ty: Type, shape: Shape, offset: usize, visit: &mut impl FnMut(Range<usize>)) {
    let Some(count) = plan.module.types.part_count(ty) else {
        let size = plan.size(ty);
        let width = size.bytes / size.lanes.max(1);
        return (0..size.lanes).for_each(|lane| visit(offset + lane * width..offset + (lane + 1) * width));
    };
    for index in 0..count as usize {
        let (start, part) = plan.place(ty, shape, index);
        for_each_lane(plan, plan.part(ty, index).0, part, offset + start, visit);
    }
}

impl Machine<'_, '_> {
    pub fn variable(&mut self, ty: Type, operands: &[Value]) -> Step {
        let pointee = self.plan.module.types.as_pointer(ty).expect("a variable is a pointer").pointee;
        let offset = self.function().variables[&self.invocation.place.at];
        let address = Address { area: Area::Private, offset, end: offset + self.plan.size(pointee).bytes };
        self.initialize(address, pointee, operands.first().copied().unwrap_or_default());
        self.shared.scratch.extend(address.to_lanes());
        Ok(())
    }

    /// Gives a variable in private memory its first value, which may be `NONE`.
    pub fn initialize(&mut self, address: Address, ty: Type, value: Value) {
        self.charge((address.end - address.offset) / 64);
        self.invocation.private.reset(address.offset..address.end, false);
        if value.is_some() {
            self.push(value);
            self.write(address, ty, Layout::NONE, Touch::Write);
        }
    }

    pub fn load(&mut self, pointer: Value) -> Step {
        let (address, pointer) = self.address(pointer)?;
        match address.area {
            Area::Resource(first) if pointer.space == Space::Handle => {
                let count = self.plan.size(pointer.pointee).lanes;
                let resources = (first..first + count).map(|index| {
                    if index < self.shared.resources.len() { Area::Resource(index) } else { Area::Nowhere }
                });
                self.shared.scratch = resources.map(Area::to_lane).collect();
            }
            _ => self.read(
                address,
                pointer.pointee,
                pointer.layout,
                if pointer.access.can_write() { Touch::Read } else { Touch::Unwatched },
            ),
        }
        Ok(())
    }

    pub fn store(&mut self, pointer: Value, value: Value) -> Step {
        let (address, pointer) = self.address(pointer)?;
        if matches!(address.area, Area::Resource(_)) {
            self.require_defined(value, "the value that this stores");
        }
        self.push(value);
        self.write(address, pointer.pointee, pointer.layout, Touch::Write);
        Ok(())
    }

    /// Appends to the scratch the value at `address`.
    pub fn read(&mut self, address: Address, ty: Type, layout: Layout, touch: Touch) {
        let first = self.shared.scratch.len();
        for_each_lane(self.plan, ty, layout.into(), address.offset, &mut |range| {
            let lane = self.read_lane(address, range, touch);
            self.shared.scratch.push(lane);
        });
        if ty.scalar() == Some(polyshade_ir::Scalar::Bool) {
            self.shared.scratch[first..].iter_mut().for_each(|lane| lane.bits = lane.bits.min(1));
        }
    }

    /// Moves the scratch to `address`.
    pub fn write(&mut self, address: Address, ty: Type, layout: Layout, touch: Touch) {
        self.charge(self.shared.scratch.len());
        let mut lanes = std::mem::take(&mut self.shared.scratch);
        let mut next = lanes.drain(..);
        for_each_lane(self.plan, ty, layout.into(), address.offset, &mut |range| {
            self.write_lane(address, range, next.next().unwrap_or_default(), touch);
        });
        drop(next);
        self.shared.scratch = lanes;
    }

    /// The bytes in `range`, and whether each is defined, unless they are out of bounds.
    fn bytes(&mut self, address: Address, range: Range<usize>) -> Option<(&mut [u8], Option<&mut [bool]>)> {
        if range.end > address.end && address.area != Area::Nowhere {
            self.out_of_bounds(|| format!("this reaches byte {} of a buffer of {} bytes", range.end - 1, address.end));
            return None;
        }
        let memory = match address.area {
            Area::Private => &mut self.invocation.private,
            Area::Workgroup => &mut self.shared.workgroup,
            Area::Resource(index) => {
                return Some((self.shared.resources.get_mut(index)?.1.bytes.get_mut(range)?, None));
            }
            Area::Nowhere | Area::Unbound(_) => return None,
        };
        Some((memory.bytes.get_mut(range.clone())?, memory.is_defined.get_mut(range)))
    }

    pub fn read_lane(&mut self, address: Address, range: Range<usize>, touch: Touch) -> Lane {
        let Some((bytes, is_defined)) = self.bytes(address, range.clone()) else { return Lane::of(0) };
        let bits = bytes.iter().rev().fold(0, |bits, &byte| bits << 8 | u64::from(byte));
        let is_defined = is_defined.is_none_or(|flags| !flags.contains(&false));
        self.watch(address.area, range.start, touch);
        Lane { bits, origin: if is_defined { 0 } else { self.shared.findings.origin(self.span()) } }
    }

    pub fn write_lane(&mut self, address: Address, range: Range<usize>, lane: Lane, touch: Touch) {
        let Some((bytes, is_defined)) = self.bytes(address, range.clone()) else { return };
        let new = &lane.bits.to_le_bytes()[..bytes.len()];
        let touch = if touch == Touch::Write && bytes == new { Touch::Rewrite } else { touch };
        bytes.copy_from_slice(new);
        is_defined.into_iter().for_each(|flags| flags.fill(lane.origin == 0));
        self.watch(address.area, range.start, touch);
    }

    fn watch(&mut self, area: Area, offset: usize, touch: Touch) {
        if area == Area::Private || touch == Touch::Unwatched {
            return;
        }
        if let Some(other) = self.shared.races.touch(area, offset, touch, self.invocation.actor, self.span()) {
            let message = || "this races with another invocation's access to the same memory".to_owned();
            self.shared.findings.error(self.span(), message, Some((other, "no barrier orders it with this access")));
        }
    }

    pub fn atomic(&mut self, op: Op, operands: &[Value]) -> Step {
        let (address, pointer) = self.address(operands[0])?;
        let ty = match self.plan.module.types.kind(pointer.pointee) {
            polyshade_ir::TypeKind::Atomic(scalar) => Type::of(scalar),
            _ => pointer.pointee,
        };
        if Synchronization::from_operand(operands[1])
            .semantics
            .intersects(MemorySemantics::RELEASE | MemorySemantics::ACQUIRE_RELEASE)
        {
            self.shared.races.release(self.invocation.actor);
        }
        let range = address.offset..address.offset + self.plan.size(ty).bytes;
        let old = self.read_lane(address, range.clone(), Touch::AtomicRead);
        operands[2..].iter().for_each(|&value| self.require_defined(value, "the operand of this atomic operation"));
        let operand = |position: usize| self.lanes(operands[position])[0];
        let combine = |op| {
            let (result, _) = eval::apply(op, ty, &[Numeric::new(ty, &[old.bits]), self.numeric(operands[2])])?;
            Some(Lane { bits: result.lane(0), ..old })
        };
        let new = match op {
            Op::AtomicLoad => None,
            Op::AtomicStore | Op::AtomicExchange => Some(operand(2)),
            Op::AtomicCompareExchange => (old.bits == operand(3).bits).then(|| operand(2)),
            _ => combine(
                [Op::Add, Op::Sub, Op::Min, Op::Max, Op::And, Op::Or, Op::Xor][op as usize - Op::AtomicAdd as usize],
            ),
        };
        new.into_iter().for_each(|new| self.write_lane(address, range.clone(), new, Touch::AtomicWrite));
        self.shared.scratch.extend((op != Op::AtomicStore).then_some(old));
        Ok(())
    }
}
