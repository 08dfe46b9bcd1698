//! What an expression gives, and reading it.

use polyshade_cfamily::Outcome;
use polyshade_cfamily::lower::{Components, Fold, Place};
use polyshade_ir::{Op, Value};
use smallvec::SmallVec;

use super::Lowerer;
use super::entry::VaryingId;
use super::resources::ResourceId;
use crate::types::Ty;

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub struct Operand {
    pub ty: Ty,
    pub repr: Repr,
    /// Whether it was declared `const`, or is part of something that was.
    pub is_const: bool,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Repr {
    /// A value. One whose type is a literal's is abstract if it is a constant, and otherwise 32 bits wide.
    Value(Value),
    Place(Place),
    /// A bit field of the integer that the pointer points to: its offset and width.
    Bits(Value, u8, u8),
    /// Some lanes of a matrix, a texel or a varying, which is in `Lowerer::wholes`.
    Lanes(u32, Components),
    /// The component, at an index that is not constant, of a texel or a varying that is in `Lowerer::wholes`.
    Lane(u32, Value),
    /// A texel, which is in `Lowerer::texels`.
    Texel(u32),
    /// A declared resource or array of them, and the `u32` index of its first element there, or `NONE`.
    Bound(ResourceId, Value),
    /// A global struct that holds resources, or an array of such, whose parts are in `Uniforms::bundles`.
    Bundle(u32),
    /// Inputs or outputs of the stage, and the index of the vertex or primitive, or `NONE`.
    Varying(VaryingId, Value),
}

impl Operand {
    #[inline]
    pub fn new(ty: Ty, repr: Repr) -> Self {
        Self { ty, repr, is_const: false }
    }

    #[inline]
    pub fn value(ty: Ty, value: Value) -> Self {
        Self::new(ty, Repr::Value(value))
    }

    #[inline]
    pub fn place(ty: Ty, pointer: Value) -> Self {
        Self::new(ty, Repr::Place(Place::whole(pointer)))
    }

    pub fn void() -> Self {
        Self::value(Ty::VOID, Value::NONE)
    }

    /// A part of this, which is `const` if this is.
    #[inline]
    pub fn part(self, ty: Ty, repr: Repr) -> Self {
        Self { ty, repr, ..self }
    }

    #[inline]
    pub fn as_value(self) -> Option<Value> {
        if let Repr::Value(value) = self.repr { Some(value) } else { None }
    }

    /// The pointer, if this is all that one points to.
    #[inline]
    pub fn as_pointer(self) -> Option<Value> {
        if let Repr::Place(Place { pointer, components: None }) = self.repr { Some(pointer) } else { None }
    }
}

impl Lowerer<'_> {
    /// The value of `operand` now.
    #[inline]
    pub(super) fn load(&mut self, operand: Operand) -> Outcome<Value> {
        match operand.repr {
            Repr::Value(value) if value.is_some() => Ok(value),
            Repr::Place(place) if operand.ty.is_numeric() => Ok(place.load(&mut self.builder)),
            _ => self.load_unusual(operand),
        }
    }

    fn load_unusual(&mut self, operand: Operand) -> Outcome<Value> {
        match operand.repr {
            Repr::Value(_) => {
                polyshade_cfamily::bail!(self.builder.span, "`{}` cannot be a value here", self.show(operand.ty))
            }
            Repr::Place(place) => {
                self.variable_type(operand.ty, self.builder.span).map(|_| place.load(&mut self.builder))
            }
            Repr::Bits(pointer, offset, width) => {
                let word = self.builder.load(pointer);
                Ok(self.extract_bits(word, operand.ty, offset, width))
            }
            Repr::Lanes(whole, lanes) => {
                let whole = self.wholes[whole as usize];
                let value = self.load(whole)?;
                Ok(self.pick_lanes(whole.ty, value, lanes))
            }
            Repr::Lane(whole, index) => {
                let (whole, lowered) = (self.load(self.wholes[whole as usize])?, self.numeric(operand.ty));
                Ok(self.builder.emit(Op::Index, lowered, &[whole, index]))
            }
            Repr::Texel(texel) => self.load_texel(self.texels[texel as usize]),
            Repr::Bound(resource, index) => self.resource_value(operand.ty, resource, index),
            Repr::Bundle(bundle) => {
                let mut parts = SmallVec::<[Value; 8]>::new();
                for position in 0..self.uniforms.bundles[bundle as usize].len() {
                    let part = self.operand_of(self.uniforms.bundles[bundle as usize][position], self.builder.span)?;
                    parts.push(self.load(part)?);
                }
                self.compose(operand.ty, &parts)
            }
            Repr::Varying(varying, index) => self.read_varying(varying, index),
        }
    }

    /// `operand` as a value.
    #[inline]
    pub(super) fn loaded(&mut self, operand: Operand) -> Outcome<Operand> {
        Ok(Operand::value(operand.ty, self.load(operand)?))
    }

    /// `operand` as something that later writes cannot change: a value, or a resource or an input as it is.
    #[inline]
    pub(super) fn settled(&mut self, operand: Operand) -> Outcome<Operand> {
        match operand.repr {
            Repr::Value(_) | Repr::Bound(..) | Repr::Bundle(_) => Ok(operand),
            Repr::Varying(varying, _) if self.is_settled(varying) => Ok(operand),
            _ => self.loaded(operand),
        }
    }

    /// The struct or array of `parts`.
    pub(super) fn compose(&mut self, ty: Ty, parts: &[Value]) -> Outcome<Value> {
        let lowered = self.lowered(ty)?;
        if parts.len() > polyshade_base::limits::CONSTRUCTOR_OPERANDS {
            polyshade_cfamily::bail!(
                self.builder.span,
                "this has more than the limit of {} parts",
                polyshade_base::limits::CONSTRUCTOR_OPERANDS
            );
        }
        if !lowered.is_numeric() {
            for (position, &part) in parts.iter().enumerate() {
                self.check_held(self.builder.module.types.part(lowered, position), part)?;
            }
        }
        Ok(match *parts {
            [] => self.builder.zero(lowered),
            [only] if lowered.is_scalar() => only,
            _ => self.builder.folded(Op::Construct, lowered, parts),
        })
    }

    /// The scalar at `lane` of a numeric value, counting row by row.
    pub(super) fn lane(&mut self, ty: Ty, value: Value, lane: u32) -> Value {
        if ty.has_rows() {
            let row = self.builder.part(value, lane / ty.columns());
            self.builder.part(row, lane % ty.columns())
        } else if ty.lanes() == 1 {
            value
        } else {
            self.builder.part(value, lane)
        }
    }

    pub(super) fn pick_lanes(&mut self, ty: Ty, value: Value, lanes: Components) -> Value {
        if !ty.has_rows() {
            return lanes.pick(&mut self.builder, value);
        }
        let parts: SmallVec<[Value; 4]> = lanes.iter().map(|&lane| self.lane(ty, value, lane.into())).collect();
        self.vector_of(&parts)
    }

    /// The vector of some scalars, or the only one.
    pub(super) fn vector_of(&mut self, scalars: &[Value]) -> Value {
        let scalar = self.builder.type_of(scalars[0]).scalar().expect("the parts are scalars");
        match *scalars {
            [only] => only,
            _ => self.builder.folded(Op::Construct, polyshade_ir::Type::vector(scalar, scalars.len() as u32), scalars),
        }
    }

    /// The bit field of `ty` that lies in `word`.
    pub(super) fn extract_bits(&mut self, word: Value, ty: Ty, offset: u8, width: u8) -> Value {
        let scalar = self.types.decayed(ty).base().scalar();
        let word = self.convert_scalar(word, scalar);
        let lowered = polyshade_ir::Type::of(scalar);
        if scalar.bits() == 32 {
            let operands = [word, self.builder.u32(offset.into()), self.builder.u32(width.into())];
            return self.builder.folded(Op::ExtractBits, lowered, &operands);
        }
        let (up, down) = (
            self.builder.u32(scalar.bits() - u32::from(offset + width)),
            self.builder.u32(scalar.bits() - u32::from(width)),
        );
        let top = self.builder.folded(Op::ShiftLeft, lowered, &[word, up]);
        self.builder.folded(Op::ShiftRight, lowered, &[top, down])
    }

    /// `word` with a bit field replaced.
    pub(super) fn insert_bits(&mut self, word: Value, value: Value, offset: u8, width: u8) -> Value {
        let lowered = self.builder.type_of(word);
        let scalar = lowered.scalar().expect("a bit field is in an integer");
        let (value, shift) = (self.convert_scalar(value, scalar), self.builder.u32(offset.into()));
        if scalar.bits() == 32 {
            let count = self.builder.u32(width.into());
            return self.builder.folded(Op::InsertBits, lowered, &[word, value, shift, count]);
        }
        let mask = ((1i128 << width) - 1) << offset;
        let (inside, outside) = (self.builder.integer(lowered, mask), self.builder.integer(lowered, !mask));
        let shifted = self.builder.folded(Op::ShiftLeft, lowered, &[value, shift]);
        let parts = [
            self.builder.folded(Op::And, lowered, &[word, outside]),
            self.builder.folded(Op::And, lowered, &[shifted, inside]),
        ];
        self.builder.folded(Op::Or, lowered, &parts)
    }
}
