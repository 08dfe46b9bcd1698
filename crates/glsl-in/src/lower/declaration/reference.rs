//! Buffer references.

use super::global::qualifiers_of;
use super::{Key, LayoutQualifiers};
use crate::lower::memory_layout::Packing;
use crate::lower::operand::Marks;
use crate::lower::{Lowerer, Symbol};
use crate::syntax::Block;
use crate::words::Keywords;
use polyshade_cfamily::{Outcome, bail};
use polyshade_ir::{Pointer, Space, Struct, TypeKind};

/// What a reference points to.
#[derive(Clone, Copy)]
pub struct Referent {
    pub alignment: u32,
    /// The end of the last member.
    pub end: u32,
    pub marks: Marks,
}

impl Lowerer<'_> {
    pub(super) fn reference(&mut self, block: &Block, layout: &LayoutQualifiers) -> Outcome<()> {
        layout.allow(
            &[Key::Reference, Key::ReferenceAlign, Key::Packing, Key::Majorness, Key::Align, Key::Set, Key::Binding],
            "a buffer reference",
        )?;
        if !block.qualifiers.keywords.contains(Keywords::BUFFER) {
            bail!(block.span, "a reference must be a `buffer` block");
        }
        let declared = match self.scopes.find_innermost(block.name) {
            Some(&Symbol::Type(ty)) => self
                .builder
                .module
                .types
                .as_pointer(ty)
                .filter(|pointer| self.builder.module.types.members(pointer.pointee).is_empty()),
            _ => None,
        };
        // A reference's own members may name it, so its struct and its layout are filled in afterwards.
        let pointer = match declared {
            Some(pointer) => pointer,
            None => {
                let pointee = self.builder.module.types.add_struct(Struct {
                    name: block.name,
                    members: Vec::new(),
                    is_block: false,
                    span: block.span,
                });
                let pointer = Pointer {
                    layout: self.builder.module.layouts.reserve(),
                    ..Pointer::plain(pointee, Space::Physical)
                };
                let ty = self.builder.module.types.pointer(pointer);
                self.globals.references.insert(pointee, Referent { alignment: 16, end: 0, marks: Marks::empty() });
                self.bind(block.name, block.span, Symbol::Type(ty)).map(|()| pointer)?
            }
        };
        let Some(fields) = block.members else { return Ok(()) };
        let (mut members, shape) = self.laid_out(block, fields, layout, Packing::Std430)?;
        let shared = qualifiers_of(block.qualifiers.keywords);
        for member in members.iter_mut().filter(|_| !shared.is_empty()) {
            member.attributes.get_or_insert_default().qualifiers |= shared;
        }
        let module = &mut *self.builder.module;
        let (TypeKind::Struct(id), kind) =
            (module.types.kind(pointer.pointee), module.layouts.kind(shape.layout).clone())
        else {
            unreachable!("a reference points to a struct");
        };
        module.types.structs[id].members = members;
        module.layouts.define(pointer.layout, kind);
        let alignment = layout.get(Key::ReferenceAlign).unwrap_or(16);
        self.globals.references.insert(
            pointer.pointee,
            Referent { alignment, end: shape.end, marks: Marks::of(block.qualifiers.keywords) },
        );
        self.complete_struct(pointer.pointee)
    }
}
