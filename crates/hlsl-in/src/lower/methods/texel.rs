//! Reading and writing single texels.

use polyshade_base::Span;
use polyshade_cfamily::ast::ExprId;
use polyshade_cfamily::lower::{Components, Fold};
use polyshade_cfamily::{Outcome, bail};
use polyshade_ir::{Dimension, ImageOperands, Member, Op, Pointer, Space, Struct, Type, Value};

use super::{Arg, Lowerer, Method, Operand};
use crate::lower::Repr;
use crate::types::{Base, Instance, Object, Texture, Ty, Usage};

/// One texel of a texture.
#[derive(Clone, Copy)]
pub struct Texel {
    /// Its image is the pointer to the texture.
    address: ImageOperands,
    usage: Usage,
    element: Ty,
}

impl Texel {
    pub fn is_writable(&self) -> bool {
        self.usage != Usage::Read
    }
}

/// The components of a coordinate, with the layer.
pub fn coordinates(texture: Texture) -> u32 {
    texture.dimension.coordinates() + u32::from(texture.is_arrayed)
}

impl Lowerer<'_> {
    /// The position and the layer at the start of `vector`.
    pub(super) fn position(&mut self, texture: Texture, vector: Value) -> ImageOperands {
        let size = texture.dimension.coordinates();
        let coordinate = (0..size as u8).collect::<Components>().pick(&mut self.builder, vector);
        let layer = if texture.is_arrayed { self.builder.part(vector, size) } else { Value::NONE };
        ImageOperands { coordinate, layer, ..ImageOperands::default() }
    }

    /// `operand` as so many 32-bit integers, of its own sign.
    fn integers(&mut self, operand: Operand, count: u32, span: Span) -> Outcome<Value> {
        let is_unsigned = operand.ty.is_numeric() && operand.ty.base().scalar().is_unsigned();
        self.converted(operand, Ty::with_size(if is_unsigned { Base::Uint } else { Base::Int }, count), span)
    }

    fn addressable(&self, ty: Ty, span: Span) -> Outcome<(Texture, Ty)> {
        match self.types.object(ty) {
            Some(Instance { object: Object::Texture(texture), element, .. })
                if !matches!(texture.dimension, Dimension::Cube | Dimension::Subpass) =>
            {
                Ok((texture, element))
            }
            _ => bail!(span, "`{}` has no texels to address", self.show(ty)),
        }
    }

    /// `texture[index]`
    pub(in crate::lower) fn texel(&mut self, base: Operand, index: Operand, span: Span) -> Outcome<Operand> {
        let zero = self.builder.u32(0);
        self.texel_in(base, index, zero, span)
    }

    /// `texture.mips[level][index]`, or `texture.sample[level][index]`.
    pub(in crate::lower) fn texel_at_level(
        &mut self,
        texture: ExprId,
        is_sample: bool,
        level: ExprId,
        index: ExprId,
        span: Span,
    ) -> Outcome<Operand> {
        let (base, level, index) = (self.expr(texture)?, self.value_as(level, Ty::UINT)?, self.expr(index)?);
        let (texture, _) = self.addressable(base.ty, span)?;
        if if is_sample { !texture.is_multisampled } else { !has_levels(texture) } {
            bail!(span, "`{}` has no {}", self.show(base.ty), if is_sample { "samples" } else { "mip levels" });
        }
        self.texel_in(base, index, level, span)
    }

    fn texel_in(&mut self, base: Operand, index: Operand, level: Value, span: Span) -> Outcome<Operand> {
        let (texture, element) = self.addressable(base.ty, span)?;
        let vector = self.integers(index, coordinates(texture), span)?;
        let mut address = ImageOperands { image: self.resource_pointer(base)?, ..self.position(texture, vector) };
        match () {
            () if texture.is_multisampled => address.sample = level,
            () if has_levels(texture) => address.level = level,
            () => {}
        }
        self.texels.push(Texel { address, usage: texture.usage, element });
        Ok(Operand::new(element, Repr::Texel(self.texels.len() as u32 - 1)))
    }

    pub(in crate::lower) fn load_texel(&mut self, texel: Texel) -> Outcome<Value> {
        let operands = ImageOperands { image: self.builder.load(texel.address.image), ..texel.address };
        let four =
            self.read_image(Op::ImageLoad, Ty::vector(self.channels(texel.element).base(), 4), operands, None)?;
        self.element_of(four, texel.element).and_then(|operand| self.load(operand))
    }

    pub(in crate::lower) fn store_texel(&mut self, texel: Texel, value: Value) -> Outcome<()> {
        let channels = self.channels(texel.element);
        let value = self.convert_numeric(value, texel.element, channels);
        let four = (0..4)
            .map(|lane| lane.min(channels.lanes() as u8 - 1))
            .collect::<Components>()
            .pick(&mut self.builder, value);
        let operands = ImageOperands { image: self.builder.load(texel.address.image), texel: four, ..texel.address };
        self.builder.image(Op::ImageStore, Type::VOID, operands);
        Ok(())
    }

    pub(in crate::lower) fn texel_pointer(&mut self, texel: Texel) -> Outcome<Value> {
        let pointer = Pointer::plain(self.lowered(texel.element)?, Space::Texel);
        let pointer = self.builder.module.types.pointer(pointer);
        Ok(self.builder.image(Op::TexelPointer, pointer, texel.address))
    }

    /// Applies an operation that gives `ty`, and writes whether the texels were resident to `status`.
    pub(super) fn read_image(
        &mut self,
        op: Op,
        ty: Ty,
        operands: ImageOperands,
        status: Option<Arg>,
    ) -> Outcome<Operand> {
        let lowered = self.numeric(ty);
        let Some(status) = status else { return Ok(Operand::value(ty, self.builder.image(op, lowered, operands))) };
        let members =
            [("status", Type::U32), ("texel", lowered)].map(|(name, ty)| Member::new(self.intern(name), ty)).into();
        let name = self.intern("SparseTexel");
        let both =
            self.builder.module.types.add_struct(Struct { name, members, is_block: false, span: self.builder.span });
        let both = self.builder.image(op, both, operands);
        let code = Operand::value(Ty::UINT, self.builder.extract(both, 0));
        self.write_arg(status, code)?;
        Ok(Operand::value(ty, self.builder.extract(both, 1)))
    }

    /// The first channels of a texel, as the type that the texture was declared with.
    pub(super) fn element_of(&mut self, four: Operand, element: Ty) -> Outcome<Operand> {
        self.convert(four, element, true, self.builder.span)
    }

    pub(super) fn load_method(&mut self, method: &Method, texture: Texture) -> Outcome<Option<Operand>> {
        let is_subpass = texture.dimension == Dimension::Subpass;
        if is_subpass != (method.name == "SubpassLoad") || texture.dimension == Dimension::Cube {
            return Ok(None);
        }
        let required = usize::from(!is_subpass) + usize::from(texture.is_multisampled);
        let has_offset =
            texture.usage == Usage::Read && !matches!(texture.dimension, Dimension::Buffer | Dimension::Subpass);
        self.check_count(method, required..=required + usize::from(has_offset) + usize::from(!is_subpass))?;
        let (mut args, mut operands) = (method.args.iter().copied(), ImageOperands::default());
        if is_subpass {
            self.need_fragment_stage(method.span);
        } else if let Some(arg) = args.next() {
            let vector = self.integers(arg.input(), coordinates(texture) + u32::from(has_levels(texture)), arg.span)?;
            operands = self.position(texture, vector);
            if has_levels(texture) {
                operands.level = self.builder.part(vector, coordinates(texture));
            }
        }
        if let Some(arg) = texture.is_multisampled.then(|| args.next()).flatten() {
            operands.sample = self.arg_as(arg, Ty::INT)?;
        }
        if let Some(arg) = has_offset.then(|| args.next()).flatten() {
            operands.offset = self.offset(texture, arg)?;
        }
        operands.image = self.handle(method.object)?;
        let four = self.read_image(
            Op::ImageLoad,
            Ty::vector(self.channels(method.instance.element).base(), 4),
            operands,
            args.next(),
        )?;
        self.element_of(four, method.instance.element).map(Some)
    }

    /// An offset in texels, or `NONE` for zero.
    pub(super) fn offset(&mut self, texture: Texture, arg: Arg) -> Outcome<Value> {
        let offset = self.arg_as(arg, Ty::with_size(Base::Int, texture.dimension.coordinates()))?;
        Ok(if offset.as_constant().is_some_and(|constant| self.builder.module.constants.is_zero(constant)) {
            Value::NONE
        } else {
            offset
        })
    }
}

pub fn has_levels(texture: Texture) -> bool {
    texture.usage == Usage::Read
        && !texture.is_multisampled
        && !matches!(texture.dimension, Dimension::Buffer | Dimension::Subpass)
}
