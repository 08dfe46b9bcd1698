//! Converts between the form that a value has in a buffer and its plain form.
//!
//! SPIR-V 1.4 has an instruction for forms that differ only in decorations. Otherwise each aggregate gets one
//! function for each direction, with a loop for an array, so that the output stays linear in the text of the type.

use polyshade_base::{HashMap, Span};
use polyshade_ir::{Layout, Scalar, Type, TypeKind};
use spirv::{Op as Spv, StorageClass};

use super::types::Style;
use super::{Id, Operands, Writer};

/// Which way a value goes.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Direction {
    /// From its stored form to its plain form.
    Load,
    /// From its plain form to its stored form.
    Store,
}

/// A stored form.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub struct Shape {
    pub ty: Type,
    pub layout: Layout,
    pub style: Style,
}

/// The functions that convert.
#[derive(Default)]
pub struct Reshapers {
    ids: HashMap<(Direction, Shape), Id>,
    pending: Vec<(Id, Direction, Shape, Span)>,
}

impl Writer<'_> {
    /// The types that a conversion goes from and to.
    fn ends(&mut self, direction: Direction, shape: Shape) -> (Id, Id) {
        let (stored, plain) = (self.form(shape.ty, shape.layout, shape.style).id, self.type_id(shape.ty));
        if direction == Direction::Load { (stored, plain) } else { (plain, stored) }
    }

    pub(super) fn reshape(&mut self, direction: Direction, shape: Shape, value: Id) -> Id {
        let (from, to) = self.ends(direction, shape);
        if from == to {
            return value;
        }
        if shape.ty.scalar() == Some(Scalar::Bool) {
            let wide = shape.ty.with_scalar(Scalar::U32);
            return match direction {
                Direction::Load => self.convert(wide, shape.ty, value),
                Direction::Store => self.convert(shape.ty, wide, value),
            };
        }
        if self.version >= 4 && shape.style.contains(Style::EXPLICIT) {
            // From 1.5, a local variable cannot have a layout, so the function works on a form without one.
            let bare = Shape { style: shape.style & (Style::BUFFER | Style::UNIFORM), ..shape };
            if direction == Direction::Store {
                let value = self.reshape(direction, bare, value);
                return self.emit_as(Spv::CopyLogical as u32, to, &[value]);
            }
            let bare_type = self.ends(direction, bare).0;
            let value = self.emit_as(Spv::CopyLogical as u32, bare_type, &[value]);
            return self.reshape(direction, bare, value);
        }
        let function = *self.reshapers.ids.entry((direction, shape)).or_insert(self.next_id);
        if function == self.next_id {
            self.next_id += 1;
            self.reshapers.pending.push((function, direction, shape, self.span));
        }
        self.emit_as(Spv::FunctionCall as u32, to, &[function, value])
    }

    pub(super) fn write_reshapers(&mut self) {
        while let Some((id, direction, shape, span)) = self.reshapers.pending.pop() {
            self.span = span;
            let (from, to) = self.ends(direction, shape);
            let value = self.begin_function(id, &[to, from]);
            let result = match self.module.types.kind(shape.ty) {
                TypeKind::Array(element, length) => {
                    let element = Shape { ty: element, layout: self.element_layout(shape.layout).1, ..shape };
                    let length = self.length_id(length).unwrap_or_else(|| self.fail("this array has no fixed length"));
                    self.reshape_elements(direction, element, length, (from, to), value)
                }
                _ => self.reshape_fields(direction, shape, to, value),
            };
            self.terminate(Spv::ReturnValue, &[result]);
            self.end_function();
        }
    }

    fn reshape_fields(&mut self, direction: Direction, shape: Shape, to: Id, value: Id) -> Id {
        let style = shape.style - Style::BLOCK - Style::BUFFER_BLOCK;
        let (mut parts, mut member) = (Operands::new(), 0);
        let mut next_member = |writer: &mut Self, ty: Id| {
            member += 1;
            writer.emit_as(Spv::CompositeExtract as u32, ty, &[value, member - 1])
        };
        for field in self.fields(shape.ty, shape.layout) {
            let part = if self.splits(field.ty, field.place.layout, style) {
                let column = self.type_id(field.ty.column());
                let columns: Operands = (0..field.ty.columns()).map(|_| next_member(self, column)).collect();
                self.emit(Spv::CompositeConstruct, field.ty, &columns)
            } else {
                let shape = Shape { ty: field.ty, layout: field.place.layout, style };
                let from = self.ends(direction, shape).0;
                let part = next_member(self, from);
                self.reshape(direction, shape, part)
            };
            parts.push(part);
        }
        if shape.ty.is_matrix() { parts[0] } else { self.emit_as(Spv::CompositeConstruct as u32, to, &parts) }
    }

    fn reshape_elements(&mut self, way: Direction, element: Shape, length: Id, arrays: (Id, Id), value: Id) -> Id {
        let (source, result) = (self.temporary(arrays.0), self.temporary(arrays.1));
        self.body.put(Spv::Store, &[source, value]);
        let [header, body, merge, next] = [(); 4].map(|()| self.fresh_id());
        let (zero, one, entry) = (self.u32_id(0), self.u32_id(1), self.flow.block);
        self.terminate(Spv::Branch, &[header]);
        self.begin_block(header);
        let index = self.emit(Spv::Phi, Type::U32, &[zero, entry, next, body]);
        let is_within = self.emit(Spv::ULessThan, Type::BOOL, &[index, length]);
        self.body.put(Spv::LoopMerge, &[merge, body, 0]);
        self.terminate(Spv::BranchConditional, &[is_within, body, merge]);

        self.begin_block(body);
        let (from, to) = self.ends(way, element);
        let pointer = self.step(StorageClass::Function, from, source, index);
        let part = self.emit_as(Spv::Load as u32, from, &[pointer]);
        let (part, pointer) = (self.reshape(way, element, part), self.step(StorageClass::Function, to, result, index));
        self.body.put(Spv::Store, &[pointer, part]);
        let u32_type = self.type_id(Type::U32);
        self.body.put(Spv::IAdd, &[u32_type, next, index, one]);
        self.terminate(Spv::Branch, &[header]);

        self.begin_block(merge);
        self.emit_as(Spv::Load as u32, arrays.1, &[result])
    }
}
