//! The shapes of structs.

use polyshade_base::{Order, Span};
use polyshade_ir::{Layout, LayoutKind, Member, MemberLayout, Module, Struct, Type};

use super::shapes::{Form, Gap, Packing, Placed, Request, Shape, ShapeId, Shapes, round_up};
use super::{part_stride, size_of};

/// The room for one member.
#[derive(Clone, Copy)]
struct Slot {
    packing: Packing,
    offset: u32,
    /// The offset and the type of the next member.
    next: Option<(u32, Type)>,
    /// The size that the struct must have, or zero.
    stride: u32,
    is_struct: bool,
}

/// A member of the stand-in.
struct Field {
    member: Member,
    offset: u32,
    shape: ShapeId,
}

impl Shapes {
    /// A struct of at least `size` bytes around `inner`.
    pub fn wrap(&mut self, module: &mut Module, inner: ShapeId, size: u32, packing: Packing) -> Option<Shape> {
        let shape = self.all[inner].clone();
        let gaps = Vec::from_iter((shape.size < size).then_some(Gap { before: 1, start: shape.size, end: size }));
        if shape.is_ragged && !gaps.is_empty() {
            return None;
        }
        let (name, member) = (module.names.intern("Element"), Member::new(module.names.intern("value"), shape.ty));
        let (size, members) = (size.max(shape.size), [MemberLayout { offset: 0, layout: shape.layout }].into());
        let layout = module.layouts.intern(LayoutKind::Struct { size, members });
        let ty = *self.wrappers.entry((shape.ty, layout, shape.size)).or_insert_with(|| {
            module.types.add_struct(Struct { name, members: vec![member], is_block: false, span: Span::NONE })
        });
        self.gaps.insert(ty, (layout, gaps));
        let form = Form::Members([Placed { position: 0, shape: inner, spread: 0 }].into());
        Some(Shape { ty, layout, form, is_plain: false, size, align: packing.of_aggregate(shape.align), ..shape })
    }

    pub(super) fn members(&mut self, module: &mut Module, request: Request) -> Option<Shape> {
        let Request { ty, packing, stride, .. } = request;
        let (fields, placed) = self.fields(module, request)?;
        let (mut end, mut align, mut is_ragged) = if fields.is_empty() { (4, 4, false) } else { (0, 1, false) };
        let mut gaps = Vec::new();
        for (position, field) in fields.iter().enumerate() {
            let shape = &self.all[field.shape];
            if packing != Packing::Unseen && packing.place(end, shape) != field.offset {
                gaps.push(Gap { before: position, start: end, end: field.offset });
            }
            (end, align, is_ragged) =
                (field.offset.saturating_add(shape.size), align.max(shape.align), shape.is_ragged);
        }
        let align = packing.of_aggregate(align);
        let size = round_up(end, align).max(stride);
        let fills_register = packing == Packing::ConstantBuffer && request.is_tight && end < size;
        if size > round_up(end, align) || fills_register {
            gaps.push(Gap { before: fields.len(), start: end, end: size });
            end = Some(size).filter(|_| !is_ragged)?;
        }
        let is_ragged = packing == Packing::ConstantBuffer && (is_ragged || end % 16 != 0);
        let plain = Shape { ty, layout: request.layout, form: Form::Whole, is_plain: true, size, align, is_ragged };
        let is_in_place = |(index, it): (usize, &Placed)| {
            it.position as usize == index && it.spread == 0 && self.all[it.shape].is_plain
        };
        if gaps.is_empty() && !request.is_block && placed.iter().enumerate().all(is_in_place) {
            return Some(plain);
        }
        let places = fields.iter().map(|it| MemberLayout { offset: it.offset, layout: self.all[it.shape].layout });
        let layout = LayoutKind::Struct { size, members: places.collect() };
        let layout = if packing == Packing::Unseen { Layout::NONE } else { module.layouts.intern(layout) };
        let members = fields.into_iter().map(|field| Member { ty: self.all[field.shape].ty, ..field.member }).collect();
        let &Struct { name, is_block, span, .. } = module.types.as_struct(ty)?;
        let ty = module.types.add_struct(Struct { name, members, is_block, span });
        self.gaps.insert(ty, (layout, gaps));
        Some(Shape { ty, layout, form: Form::Members(placed.into()), is_plain: false, ..plain })
    }

    /// The members of the stand-in by their offsets, and where each of the source's is among them.
    fn fields(&mut self, module: &mut Module, request: Request) -> Option<(Vec<Field>, Vec<Placed>)> {
        let Request { ty, packing, stride, .. } = request;
        let count = module.types.members(ty).len();
        let places = match module.layouts.kind(request.layout) {
            LayoutKind::Struct { members, .. } => members.to_vec(),
            _ => vec![MemberLayout { offset: 0, layout: Layout::NONE }; count],
        };
        let mut order: Vec<_> = (0..count).collect();
        order.order_by_key(|&index| places[index].offset);
        let (mut fields, mut placed) = (Vec::with_capacity(count), vec![None; count]);
        for (rank, &index) in order.iter().enumerate() {
            let (member, MemberLayout { offset, layout }) = (module.types.members(ty)[index].clone(), places[index]);
            let next = order.get(rank + 1).map(|&next| (places[next].offset, module.types.members(ty)[next].ty));
            let slot = Slot { packing, offset, next, stride, is_struct: module.types.as_struct(member.ty).is_some() };
            let ends_buffer = packing == Packing::WgslUniform && next.is_none() && stride == 0 && !slot.is_struct;
            let room = if ends_buffer { size_of(module, ty, request.layout).saturating_sub(offset) } else { 0 };
            let is_atomic = request.is_atomic && self.atomic_members.contains(&(ty, index));
            let part = Request { ty: member.ty, layout, is_atomic, is_block: false, stride: 0, room, ..request };
            let position = fields.len() as u32;
            placed[index] = Some(match self.first_fit(module, part, |shape| slot.fits(shape)) {
                Some(shape) => {
                    fields.push(Field { member, offset, shape });
                    Placed { position, shape, spread: 0 }
                }
                None => {
                    let shape = self.spread(module, part, slot, &member, &mut fields)?;
                    Placed { position, shape, spread: fields.len() as u32 - position }
                }
            });
        }
        Some((fields, placed.into_iter().flatten().collect()))
    }

    /// Gives each component or column of a vector or a matrix that does not fit a member of its own, in a uniform
    /// buffer, where no array could be so dense. Returns their shape.
    fn spread(
        &mut self,
        module: &mut Module,
        whole: Request,
        slot: Slot,
        member: &Member,
        fields: &mut Vec<Field>,
    ) -> Option<ShapeId> {
        let is_uniform = matches!(whole.packing, Packing::Std140 | Packing::WgslUniform | Packing::ConstantBuffer);
        let is_row_major = matches!(module.layouts.kind(whole.layout), LayoutKind::Matrix { row_major: true, .. });
        let count =
            module.types.part_count(whole.ty).filter(|_| is_uniform && whole.ty.is_numeric() && !is_row_major)?;
        let (ty, stride) = (module.types.part(whole.ty, 0)?, part_stride(module, whole.ty, whole.layout));
        let shape = self.of(module, Request { ty, layout: Layout::NONE, room: 0, ..whole })?;
        for index in 0..count {
            let offset = slot.offset.checked_add(index.checked_mul(stride)?)?;
            let next = if index + 1 == count { slot.next } else { Some((offset.checked_add(stride)?, ty)) };
            Slot { offset, next, ..slot }.fits(&self.all[shape]).then_some(())?;
            let suffix = if whole.ty.is_vector() { ["x", "y", "z", "w"] } else { ["0", "1", "2", "3"] }[index as usize];
            let name = module.names.intern(&format!("{}_{suffix}", &module.names[member.name]));
            fields.push(Field { member: Member::new(name, ty), offset, shape });
        }
        Some(shape)
    }
}

impl Slot {
    fn fits(&self, shape: &Shape) -> bool {
        let Self { packing, offset, next, stride, .. } = *self;
        let limit = next.map_or(if stride == 0 { u32::MAX } else { stride }, |(offset, _)| offset);
        let end = offset.saturating_add(shape.size);
        let is_allowed = match (packing, next) {
            (Packing::Unseen, _) => return true,
            (Packing::WgslUniform, _) if !shape.ty.is_numeric() => {
                offset % 16 == 0 && (!self.is_struct || next.is_none() || round_up(end, 16) <= limit)
            }
            (Packing::ConstantBuffer, Some((_, next))) if shape.is_ragged => {
                let is_small = next.scalar().is_some_and(|it| !next.is_matrix() && it.bytes() * next.rows() < 16);
                end == limit && !is_small
            }
            _ => true,
        };
        is_allowed && packing.place(offset, shape) == offset && end <= limit && stride % shape.align == 0
    }
}
