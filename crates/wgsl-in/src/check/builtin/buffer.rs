//! The lengths of runtime-sized memory, and views of untyped buffers.

use polyshade_ir::{Layout, LayoutKind, Length, Op, Pointer, Scalar, Type, TypeKind, Value};

use super::Call;
use crate::Outcome;
use crate::check::types::Traits;
use crate::check::{Checker, Operand};
use crate::syntax::ast::ExpressionId;

impl Checker<'_> {
    pub(super) fn array_length(&mut self, call: Call) -> Outcome<Operand> {
        match (call.arguments, self.first_pointer(call).map(|pointer| self.ir.kind(pointer.pointee))) {
            ([array], Some(TypeKind::Array(_, Length::Runtime))) => {
                self.apply(Op::ArrayLength, Type::U32, &[array.value], call.at)
            }
            _ => Err(self.no_overload(call, ["(ptr<storage, array<E>, AM>)"])),
        }
    }

    pub(super) fn length_of_buffer(&mut self, call: Call) -> Outcome<Operand> {
        match (call.arguments, self.first_buffer(call)) {
            (&[buffer], Some((_, length))) => self.buffer_length(buffer, length).map(|size| self.at_run_time(size)),
            _ => Err(self.no_overload(call, ["(ptr<AS, buffer, AM>)"])),
        }
    }

    /// The size in bytes of the buffer that `pointer` points to, whose type says `length`.
    pub(in crate::check) fn buffer_length(&mut self, pointer: Operand, length: Length) -> Outcome<Operand> {
        match length {
            Length::Fixed(size) => Ok(Operand::new(self.ir.u32(size), Type::U32, pointer.at)),
            Length::Deferred(size) => {
                self.cast(Operand::new(size, self.ir.type_of(size), pointer.at), Scalar::U32, pointer.at)
            }
            Length::Runtime => self.apply(Op::ArrayLength, Type::U32, &[pointer.value], pointer.at),
        }
    }

    fn first_buffer(&self, call: Call) -> Option<(Pointer, Length)> {
        let pointer = self.first_pointer(call)?;
        let TypeKind::Bytes(length) = self.ir.kind(pointer.pointee) else { return None };
        Some((pointer, length))
    }

    pub(super) fn buffer_view(&mut self, template: ExpressionId, is_sized: bool, call: Call) -> Outcome<Operand> {
        let ty = self.ty(template)?;
        let Some((buffer, length)) =
            self.first_buffer(call).filter(|_| call.arguments.len() == 2 + usize::from(is_sized))
        else {
            let size = if is_sized { ", size: i32 or u32" } else { "" };
            return Err(self.no_overload(call, [format!("<T>(ptr<AS, buffer, AM>, offset: i32 or u32{size})")]));
        };
        let (facts, layout) = (self.facts(ty), self.layout(ty));
        let is_runtime_sized = !facts.traits.contains(Traits::FIXED);
        if !self.is(ty, Traits::PLAIN | Traits::HOST_SHAREABLE | Traits::WITHOUT_ATOMICS)
            || !(is_runtime_sized || (facts.traits.contains(Traits::CREATION_FIXED) && !is_sized))
        {
            let needed = if is_sized { "runtime-sized, host-shareable" } else { "host-shareable" };
            return self.error_at(template, format!("a view needs a {needed} type without atomics"));
        }
        let (array_offset, stride) = if is_runtime_sized { self.trailing_array(layout) } else { (facts.size, 0) };
        let least = Operand::new(self.ir.u32(array_offset + stride), Type::U32, template);
        let size = match call.arguments.get(2) {
            Some(&size) => self.view_size(size, array_offset, stride)?,
            None => least,
        };
        let (whole, offset) =
            (self.buffer_length(call.arguments[0], length)?, self.view_offset(call.arguments[1], facts.align)?);
        // What is known only at run time counts as the least that it can be.
        let known_size = if size.is_early() { size } else { least };
        let known_offset = if offset.is_early() { offset.value } else { self.ir.u32(0) };
        let steps = [(Op::Sub, known_offset), (Op::Sub, known_size.value)];
        self.require_that(whole, &steps, Op::GreaterEqual, "the view reaches past the end of this buffer")?;
        let constants = [known_offset, known_size.value].map(|part| self.ir.module.integer(part).unwrap_or(0));
        self.note_view(call.arguments[0], (constants[0] + constants[1]) as u64)?;
        let size = match (is_sized, is_runtime_sized) {
            (true, _) => size.value,
            (false, true) => self.apply(Op::Sub, Type::U32, &[whole.value, offset.value], call.at)?.value,
            (false, false) => Value::NONE,
        };
        let view = self.ir.module.types.pointer(Pointer { pointee: ty, layout, ..buffer });
        self.apply(Op::View, view, &[call.arguments[0].value, offset.value, size], call.at)
    }

    /// The offset and the stride of the runtime-sized array that `layout` is or ends in.
    fn trailing_array(&self, layout: Layout) -> (u32, u32) {
        match self.ir.module.layouts.kind(layout) {
            LayoutKind::Struct { members, .. } if let Some(last) = members.last() => {
                (last.offset, self.trailing_array(last.layout).1)
            }
            &LayoutKind::Array { stride, .. } => (0, stride),
            _ => unreachable!("the type is runtime-sized"),
        }
    }

    fn view_offset(&mut self, offset: Operand, align: u32) -> Outcome<Operand> {
        let offset = self.byte_count(offset, 0, "the offset is negative")?;
        if offset.is_early() {
            return self.require_multiple(offset, 0, align, &format!("the offset must be a multiple of {align}"));
        }
        let mask = self.ir.u32(!(align - 1));
        self.apply(Op::And, Type::U32, &[offset.value, mask], offset.at)
    }

    fn view_size(&mut self, size: Operand, array_offset: u32, stride: u32) -> Outcome<Operand> {
        let size = self.byte_count(size, array_offset + stride, "the size leaves no room for one element")?;
        self.require_multiple(size, array_offset, stride, "the size must end with a whole element")
    }

    fn byte_count(&mut self, count: Operand, least: u32, message: &str) -> Outcome<Operand> {
        let count = self.as_integer(count)?;
        let count = self.require_range(count, least.into(), u32::MAX.into(), message)?;
        self.cast(count, Scalar::U32, count.at)
    }
}
