//! `GL_EXT_shader_tile_image`, which reads the attachments that a fragment is drawn to.

use polyshade_cfamily::Outcome;
use polyshade_ir::spirv::{Dim, Op as Spv};
use polyshade_ir::{Capability, Raw, RawOperand, Requirements, Scalar, Type, TypeKind};

use super::texture::Rest;
use crate::lower::Lowerer;
use crate::lower::expression::Call;
use crate::lower::operand::Operand;

impl Lowerer<'_> {
    /// `attachmentEXT`, or its kin for integers.
    pub(in crate::lower) fn attachment_type(&mut self, scalar: Scalar) -> Type {
        // Not depth, arrayed or multisampled; used without a sampler; of no stated format.
        let properties = [Dim::DimTileImageDataEXT as u32, 0, 0, 0, 2, 0].map(RawOperand::Word);
        self.raw_type(Raw {
            opcode: Spv::TypeImage as u32,
            instruction_set: None,
            operands: [RawOperand::Type(Type::of(scalar))].into_iter().chain(properties).collect(),
            requirements: Requirements::of(Capability::TileImageColorReadAccessEXT),
        })
    }

    pub(super) fn read_attachment(&mut self, opcode: Spv, call: Call) -> Outcome<Operand> {
        let (mut rest, mut operands) = (Rest { call, arguments: call.arguments }, Vec::new());
        let ty = match opcode {
            Spv::DepthAttachmentReadEXT => Type::F32,
            Spv::StencilAttachmentReadEXT => Type::U32,
            _ => {
                let attachment = self.next_argument(&mut rest)?.operand;
                operands.push(self.handle(attachment));
                Type::vector(self.attachment_scalar(attachment.ty).ok_or_else(|| self.no_overload(call))?, 4)
            }
        };
        if !rest.arguments.is_empty() {
            operands.push(self.take(&mut rest, Type::I32)?);
        }
        self.end_arguments(rest)?;
        Ok(Operand::value(self.raw(opcode, ty, &operands), ty))
    }

    pub(in crate::lower) fn attachment_scalar(&self, ty: Type) -> Option<Scalar> {
        let TypeKind::Raw(id) = self.builder.kind(ty) else { return None };
        match &self.builder.module.raw[id] {
            Raw { opcode, operands, .. } if *opcode == Spv::TypeImage as u32 => match operands.first() {
                Some(RawOperand::Type(texel)) => texel.scalar(),
                _ => None,
            },
            _ => None,
        }
    }
}
