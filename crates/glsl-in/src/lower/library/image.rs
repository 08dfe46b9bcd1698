//! Storage images and subpass inputs.

use polyshade_cfamily::{Outcome, bail};
use polyshade_ir::{
    Dimension, ImageClass, ImageOperands, Op, Pointer, Scalar, Space, TexelFormat, Type, TypeKind, Value,
};

use super::texture::Rest;
use crate::lower::Lowerer;
use crate::lower::expression::Call;
use crate::lower::operand::{Marks, Operand};

#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Function {
    Load,
    SparseLoad,
    Store,
    Atomic(Op),
    Size,
    Samples,
    SubpassLoad,
}

impl Lowerer<'_> {
    pub(super) fn image(&mut self, function: Function, call: Call) -> Outcome<Operand> {
        let mut rest = Rest { call, arguments: call.arguments };
        let first = self.next_argument(&mut rest)?;
        let (image, format) = match self.builder.kind(first.operand.ty) {
            TypeKind::Image(image) if function == Function::SubpassLoad && image.dimension == Dimension::Subpass => {
                (image, TexelFormat::Unknown)
            }
            TypeKind::Image(image)
                if function != Function::SubpassLoad
                    && let ImageClass::Storage(format, _) = image.class =>
            {
                (image, format)
            }
            _ => return Err(self.no_overload(call)),
        };
        let forbidding = match function {
            Function::Load | Function::SparseLoad | Function::Atomic(Op::AtomicLoad) => Marks::WRITE_ONLY,
            Function::Store | Function::Atomic(Op::AtomicStore) => Marks::READ_ONLY,
            Function::Atomic(_) => Marks::READ_ONLY | Marks::WRITE_ONLY,
            _ => Marks::empty(),
        };
        if first.operand.marks.intersects(forbidding) {
            bail!(first.span, "this image's `readonly` or `writeonly` forbids `{}`", self.text(call.name));
        }
        let handle = if let Function::Atomic(_) = function {
            self.address(first.operand, first.span)?
        } else {
            self.handle(first.operand)
        };
        let (mut operands, size) =
            (ImageOperands { image: handle, ..ImageOperands::default() }, image.dimension.coordinates());
        match function {
            Function::Size => {
                return self
                    .end_arguments(rest)
                    .map(|()| self.image_size(image, handle, Value::NONE).marked(Marks::HIGH));
            }
            Function::Samples if image.multisampled => {
                return self.end_arguments(rest).map(|()| self.image_count(Op::ImageSamples, handle));
            }
            Function::Samples => return Err(self.no_overload(call)),
            Function::SubpassLoad => {}
            // The third component counts through the faces of all the cubes.
            _ if image.dimension == Dimension::Cube => {
                operands.coordinate = self.take(&mut rest, Type::vector(Scalar::I32, 3))?;
                operands.layer = if image.arrayed { self.builder.zero(Type::I32) } else { Value::NONE };
            }
            _ => {
                let position = self.take(&mut rest, Type::vector(Scalar::I32, size + u32::from(image.arrayed)))?;
                self.split_position(position, size, image.arrayed, &mut operands);
            }
        }
        operands.sample = if image.multisampled { self.take(&mut rest, Type::I32)? } else { Value::NONE };
        let texel = Type::vector(image.scalar, 4);
        match function {
            Function::Atomic(op) => {
                if format != TexelFormat::Unknown
                    && (format.channels() != 1 || !format.name().starts_with("r32") && image.scalar.bits() == 32)
                {
                    bail!(first.span, "an atomic operation needs a format of one channel, such as `r32ui`");
                }
                let ty = self.builder.module.types.pointer(Pointer::plain(texel.component(), Space::Texel));
                let pointer = self.builder.image(Op::TexelPointer, ty, operands);
                self.atomic_on(op, pointer, image.scalar, rest)
            }
            Function::Store => {
                operands.texel = self.take(&mut rest, texel)?;
                self.end_arguments(rest)?;
                self.builder.image(Op::ImageStore, Type::VOID, operands);
                Ok(Operand::VOID)
            }
            _ => {
                let out = (function == Function::SparseLoad).then(|| self.next_argument(&mut rest)).transpose()?;
                self.end_arguments(rest).and_then(|()| self.read_texel(Op::ImageLoad, texel, operands, out))
            }
        }
    }
}
