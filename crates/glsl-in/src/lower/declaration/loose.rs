//! The block that gathers uniforms from outside blocks, for sources that were written for OpenGL.

use super::{Key, LayoutQualifiers};
use crate::ResourceClass;
use crate::lower::memory_layout::{Packing, Placement};
use crate::lower::operand::{Marks, Operand};
use crate::lower::types::Contents;
use crate::lower::{Lowerer, Symbol};
use crate::words::Keywords;
use polyshade_base::{Name, Span};
use polyshade_cfamily::{Failure, Outcome, bail};
use polyshade_ir::{Access, GlobalId, Layout, Member, Op, Pointer, Space, Struct, Type, TypeKind};

/// The uniforms outside blocks. The block has its layout only once all are known.
#[derive(Default)]
pub struct Loose {
    block: Option<(GlobalId, Type)>,
    members: Vec<(Placement, Layout, Marks)>,
}

impl Lowerer<'_> {
    pub(super) fn declare_loose_uniform(
        &mut self,
        keywords: Keywords,
        layout: &LayoutQualifiers,
        ty: Type,
        name: Name,
        span: Span,
    ) -> Outcome<()> {
        if !self.options.accept_opengl {
            let failure = Failure::new(span, "in Vulkan, a uniform that is not opaque must be in a block");
            return Err(failure.help("`--auto-map` gathers such uniforms in one block"));
        }
        layout.allow(&[Key::Location], "a uniform outside a block")?;
        let ty =
            if self.contents(ty).contains(Contents::UNSIZED) { bail!(span, "this array needs a size") } else { ty };
        let (shape, marks) =
            (self.shape(ty, Packing::Std140, false, span)?, self.marks_for(keywords, ty) | Marks::READ_ONLY);
        let (_, block) = *match self.globals.loose.block {
            Some(ref block) => block,
            None => {
                let [ty_name, name] = ["Uniforms", "uniforms"].map(|text| self.builder.module.names.intern(text));
                let block = self.builder.module.types.add_struct(Struct {
                    name: ty_name,
                    members: Vec::new(),
                    is_block: false,
                    span,
                });
                let global = self.add_global(name, block, Space::Uniform, span);
                self.globals.resources.push((global, ResourceClass::Uniform, None, None));
                self.globals.loose.block.insert((global, block))
            }
        };
        if let TypeKind::Struct(id) = self.builder.kind(block) {
            self.builder.module.types.structs[id].members.push(Member::new(name, ty));
        }
        self.globals.loose.members.push((
            Placement { ty, is_row_major: false, offset: None, align: None, span },
            shape.layout,
            marks,
        ));
        self.bind(name, span, Symbol::Loose(self.globals.loose.members.len() as u32 - 1))
    }

    pub(in crate::lower) fn loose_uniform(&mut self, position: u32, span: Span) -> Operand {
        let ((block, _), (Placement { ty, .. }, layout, marks)) =
            (self.globals.loose.block.expect("it has a member"), self.globals.loose.members[position as usize]);
        let pointer = self.builder.module.types.pointer(Pointer {
            pointee: ty,
            space: Space::Uniform,
            access: Access::Read,
            layout,
        });
        let index = self.builder.u32(position);
        self.builder.span = span;
        Operand::place(self.builder.emit(Op::Access, pointer, &[block.into(), index]), ty, marks)
    }

    pub(in crate::lower) fn finish_loose_uniforms(&mut self) -> Outcome<()> {
        let Some((global, pointee)) = self.globals.loose.block else { return Ok(()) };
        let placements: Vec<_> = self.globals.loose.members.iter().map(|member| member.0).collect();
        let layout = self.struct_shape(&placements, Packing::Std140)?.layout;
        let module = &mut *self.builder.module;
        module.globals[global].ty =
            module.types.pointer(Pointer { pointee, space: Space::Uniform, access: Access::Read, layout });
        self.complete_struct(pointee)
    }
}
