//! Pointers, and the operations that make them.

use polyshade_base::Handle;
use polyshade_ir::{GlobalId, Length, Op, Space, Type, TypeKind, Value};

use crate::Slot;
use crate::machine::{Lane, Machine, Step};

/// The memory that a pointer points into.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Area {
    /// None: the pointer is out of bounds, which has been reported.
    Nowhere,
    Private,
    Workgroup,
    /// The resource at this index of [`Shared::resources`](crate::machine::Shared::resources).
    Resource(usize),
    /// The host has given this global no resource.
    Unbound(GlobalId),
}

#[derive(Clone, Copy, Debug)]
pub struct Address {
    pub area: Area,
    pub offset: usize,
    /// The end of the variable, buffer or view that it points into.
    pub end: usize,
}

impl Area {
    pub fn to_lane(self) -> Lane {
        Lane::of(match self {
            Self::Nowhere => 0,
            Self::Private => 1,
            Self::Workgroup => 2,
            Self::Resource(index) => 4 + 2 * index as u64,
            Self::Unbound(global) => 3 + 2 * global.index() as u64,
        })
    }

    pub fn from_lane(lane: Lane) -> Self {
        match lane.bits as usize {
            0 => Self::Nowhere,
            1 => Self::Private,
            2 => Self::Workgroup,
            number if number % 2 == 0 => Self::Resource((number - 4) / 2),
            number => Self::Unbound(GlobalId::new((number - 3) / 2)),
        }
    }
}

impl Address {
    pub const LANES: usize = 3;
    pub const NOWHERE: Self = Self { area: Area::Nowhere, offset: 0, end: 0 };

    pub fn to_lanes(self) -> [Lane; Self::LANES] {
        [self.area.to_lane(), Lane::of(self.offset as u64), Lane::of(self.end as u64)]
    }

    pub fn from_lanes(lanes: &[Lane]) -> Self {
        Self { area: Area::from_lane(lanes[0]), offset: lanes[1].bits as usize, end: lanes[2].bits as usize }
    }
}

impl Machine<'_, '_> {
    /// Where `pointer` points, and its type.
    #[inline]
    pub fn address(&self, pointer: Value) -> Step<(Address, polyshade_ir::Pointer)> {
        let ty = self.plan.module.types.as_pointer(self.type_of(pointer)).expect("the operand is a pointer");
        if ty.space == Space::Physical {
            return self.stop("the interpreter cannot follow a device address");
        }
        let address = Address::from_lanes(self.lanes(pointer));
        let Area::Unbound(global) = address.area else { return Ok((address, ty)) };
        let global = &self.plan.module.globals[global];
        let place = global.binding.map_or("push".into(), |at| format!("{}:{}", at.set, at.binding));
        self.stop(format!(
            "`{}` is used, but nothing is bound to it at `{place}`",
            &self.plan.module.names[global.name]
        ))
    }

    /// The position that `index` picks among `length` parts, or none if the access is dropped.
    pub fn checked_index(&mut self, index: Value, length: usize) -> Option<usize> {
        let number = self.decisive(index, "this index");
        if (0..length as i128).contains(&number) {
            return Some(number as usize);
        }
        self.out_of_bounds(|| format!("the index {number} is out of bounds for a length of {length}"));
        length.checked_sub(1).filter(|_| self.plan.settings.clamps_indices)
    }

    /// Reports an access out of bounds, which is an error unless the language defines it.
    #[cold]
    pub fn out_of_bounds(&mut self, message: impl FnOnce() -> String) {
        match self.plan.settings.clamps_indices {
            true => self.shared.findings.warning(self.span(), message),
            false => self.shared.findings.error(self.span(), message, None),
        }
    }

    pub fn point(&mut self, op: Op, ty: Type, operands: &[Value]) -> Step {
        let (base, pointer) = self.address(operands[0])?;
        let address = match op {
            Op::ArrayLength => {
                let length = self.length(base, pointer.pointee, pointer.layout.into());
                self.shared.scratch.push(Lane::of(length as u64));
                return Ok(());
            }
            Op::View => self.view(base, ty, operands),
            _ => self.access(base, pointer, &operands[1..]).unwrap_or(Address::NOWHERE),
        };
        self.shared.scratch.extend(address.to_lanes());
        Ok(())
    }

    /// How many parts the composite at `address` has.
    fn length(&self, address: Address, ty: Type, shape: crate::plan::Shape) -> usize {
        let room = address.end.saturating_sub(address.offset);
        match self.plan.module.types.kind(ty) {
            TypeKind::Bytes(_) => room,
            TypeKind::Array(_, Length::Runtime) => room / self.plan.place(ty, shape, 1).0.max(1),
            _ => self.plan.module.types.part_count(ty).unwrap_or(0) as usize,
        }
    }

    fn access(&mut self, mut address: Address, pointer: polyshade_ir::Pointer, indices: &[Value]) -> Option<Address> {
        let (mut ty, mut shape, types) = (pointer.pointee, pointer.layout.into(), &self.plan.module.types);
        for &index in indices {
            let mut position = 0;
            match address.area {
                Area::Nowhere => return None,
                Area::Resource(first)
                    if pointer.space == Space::Handle || matches!(types.kind(ty), TypeKind::BufferArray(..)) =>
                {
                    address = self.choose_resource(first, index)?;
                }
                _ => {
                    position = self.checked_index(index, self.length(address, ty, shape))?;
                    let (offset, part) = self.plan.place(ty, shape, position);
                    (address.offset, shape) = (address.offset + offset, part);
                }
            }
            ty = types.part(ty, position)?;
        }
        Some(address)
    }

    /// The resource at `index` of the array that starts with the resource `first`.
    fn choose_resource(&mut self, first: usize, index: Value) -> Option<Address> {
        let (resources, Slot::Bound(binding, _)) = (&self.shared.resources, self.shared.resources[first].0) else {
            return None;
        };
        let count =
            resources[first..].iter().zip(0..).take_while(|(bound, at)| bound.0 == Slot::Bound(binding, *at)).count();
        let chosen = first + self.checked_index(index, count)?;
        Some(Address { area: Area::Resource(chosen), offset: 0, end: self.shared.resources[chosen].1.bytes.len() })
    }

    fn view(&mut self, bytes: Address, ty: Type, operands: &[Value]) -> Address {
        let view = self.plan.module.types.as_pointer(ty).expect("a view is a pointer");
        let least = polyshade_passes::memory::size_of(self.plan.module, view.pointee, view.layout) as usize;
        let offset = self.decisive(operands[1], "this offset") as usize;
        let size = operands
            .get(2)
            .and_then(|size| size.present())
            .map_or(least, |size| self.decisive(size, "this size") as usize);
        let (room, start) = (bytes.end.saturating_sub(bytes.offset), bytes.offset.saturating_add(offset));
        if size >= least && offset.saturating_add(size) <= room {
            return Address { offset: start, end: start + size, ..bytes };
        }
        self.out_of_bounds(|| format!("{size} bytes at the offset {offset} do not fit in {room} bytes"));
        match self.plan.settings.clamps_indices {
            true => Address { end: bytes.end.min(bytes.offset + least), ..bytes },
            false => Address { offset: start, ..bytes },
        }
    }
}
