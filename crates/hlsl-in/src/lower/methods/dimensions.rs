//! The methods that ask for sizes.

use polyshade_cfamily::{Outcome, bail};
use polyshade_ir::{Dimension, Op, Scalar, Type, Value};

use super::texel::has_levels;
use super::{Arg, Lowerer, Method, Operand};
use crate::lower::ScopeId;
use crate::lower::layout::Rules;
use crate::types::{Buffer, Texture, Ty};

impl Lowerer<'_> {
    pub(super) fn texture_dimensions(&mut self, method: &Method, texture: Texture) -> Outcome<Option<Operand>> {
        let extents = texture.dimension.extents();
        let plain = (extents + u32::from(texture.is_arrayed) + u32::from(texture.is_multisampled)) as usize;
        let (level, outputs) = match method.args {
            _ if texture.dimension == Dimension::Subpass => return Ok(None),
            all if all.len() == plain => (Value::NONE, all),
            [level, rest @ ..] if rest.len() == plain + 1 && has_levels(texture) => {
                (self.arg_as(*level, Ty::UINT)?, rest)
            }
            _ => return Err(self.wrong_count(method)),
        };
        let image = self.handle(method.object)?;
        let size = self.builder.emit(
            Op::ImageSize,
            Type::vector(Scalar::U32, extents),
            &[image, level][..1 + usize::from(level.is_some())],
        );
        let mut numbers: Vec<_> =
            (0..extents).map(|index| if extents == 1 { size } else { self.builder.extract(size, index) }).collect();
        let counts = [
            (texture.is_arrayed, Op::ImageLayers),
            (texture.is_multisampled, Op::ImageSamples),
            (level.is_some(), Op::ImageLevels),
        ];
        numbers.extend(
            counts.into_iter().filter(|count| count.0).map(|(_, op)| self.builder.emit(op, Type::U32, &[image])),
        );
        self.write_numbers(outputs, &numbers)
    }

    pub(super) fn buffer_dimensions(&mut self, method: &Method, buffer: Buffer) -> Outcome<Option<Operand>> {
        let is_bytes = matches!(buffer, Buffer::Bytes(_));
        let count = if is_bytes { 1 } else { 2 };
        self.check_count(method, count..=count)?;
        let pointer = self.resource_pointer(method.object)?;
        let length = self.builder.emit(Op::ArrayLength, Type::U32, &[pointer]);
        if is_bytes {
            let four = self.builder.u32(4);
            let bytes = self.builder.op(Op::Mul, &[length, four]);
            return self.write_numbers(method.args, &[bytes]);
        }
        let rules = Rules::storage(self.options.layout);
        let element = self.shape(method.instance.element, rules, method.instance.is_row_major)?;
        let stride = self.array_shape(element, 1, rules)?.size;
        let stride = self.builder.u32(stride);
        self.write_numbers(method.args, &[length, stride])
    }

    fn write_numbers(&mut self, outputs: &[Arg], numbers: &[Value]) -> Outcome<Option<Operand>> {
        for (&output, &number) in outputs.iter().zip(numbers) {
            if !output.operand.ty.is_numeric() || output.operand.ty.lanes() > 1 {
                bail!(output.span, "a size is written to a scalar, not to `{}`", self.show(output.operand.ty));
            }
            self.write_arg(output, Operand::value(Ty::UINT, number))?;
        }
        Ok(Some(Operand::void()))
    }

    /// Vulkan cannot ask where a sample is, so the library gives the standard position.
    pub(super) fn sample_position(&mut self, method: &Method) -> Outcome<Option<Operand>> {
        self.check_count(method, 1..=1)?;
        let image = self.handle(method.object)?;
        let count = Operand::value(Ty::UINT, self.builder.emit(Op::ImageSamples, Type::U32, &[image]));
        let name = self.intern("__sample_position");
        let function = self.symbols.last(ScopeId::global(), name).expect("the method's name brings in the library");
        let signature = self.signature(function)?;
        self.invoke(signature, None, &[Arg::new(count, method.span), method.args[0]], method.span).map(Some)
    }
}
