//! Reads and writes inputs and outputs as the structs and arrays that the source declares them as.

use polyshade_base::handle;
use polyshade_cfamily::lower::{Fold, Place};
use polyshade_cfamily::{Outcome, fail};
use polyshade_ir::{Op, Type, Value};
use smallvec::SmallVec;

use super::Lowerer;
use crate::lower::{Operand, Repr};
use crate::types::{Kind, Ty};

handle! {
    /// A [`Varying`].
    pub struct VaryingId
}

/// A parameter of an entry point, or a part of one.
pub struct Varying {
    pub ty: Ty,
    pub is_output: bool,
    pub parts: Parts,
}

#[derive(Clone)]
pub enum Parts {
    Leaf(Leaf),
    /// The fields of a struct, or the elements of an array of structs.
    Composite(Vec<VaryingId>),
    /// One for each vertex or primitive. The variables inside are arrays.
    Arrayed(VaryingId),
    /// The vertex that a stream emits, and the number of the stream if there are several.
    Stream(VaryingId, Option<u32>),
}

#[derive(Clone, Copy)]
pub struct Leaf {
    pub variable: Value,
    /// The type that the variable has for one vertex.
    pub held: Ty,
    /// Where its scalars start, if the variable is an array of them.
    pub first: Option<u32>,
    /// Whether it is an input of a fragment that has the values of all three vertices.
    pub at_vertices: bool,
    pub is_inverted: bool,
}

impl Lowerer<'_> {
    pub(in crate::lower) fn is_output(&self, varying: VaryingId) -> bool {
        self.interface.varyings[varying].is_output
    }

    /// Whether a varying means the same whenever it is used, and so need not be read at once.
    pub(in crate::lower) fn is_settled(&self, varying: VaryingId) -> bool {
        !self.is_output(varying)
            || matches!(self.interface.varyings[varying].parts, Parts::Arrayed(_) | Parts::Stream(..))
    }

    fn leaf_pointer(&mut self, leaf: Leaf, vertex: Value) -> Value {
        let vertex = if leaf.at_vertices { self.builder.u32(0) } else { vertex };
        vertex.present().map_or(leaf.variable, |vertex| self.builder.access(leaf.variable, &[vertex]))
    }

    /// An output that needs no conversion is a place, so that a part of it can be written alone.
    fn varying_repr(&mut self, varying: VaryingId, vertex: Value) -> Repr {
        match self.interface.varyings[varying] {
            Varying { ty, is_output: true, parts: Parts::Leaf(leaf) }
                if leaf.held == ty && leaf.first.is_none() && !leaf.is_inverted =>
            {
                Repr::Place(Place::whole(self.leaf_pointer(leaf, vertex)))
            }
            _ => Repr::Varying(varying, vertex),
        }
    }

    pub(in crate::lower) fn varying_field(&mut self, varying: VaryingId, vertex: Value, index: u32) -> Option<Repr> {
        let Parts::Composite(parts) = &self.interface.varyings[varying].parts else { return None };
        Some(self.varying_repr(*parts.get(index as usize)?, vertex))
    }

    pub(in crate::lower) fn varying_element(
        &mut self,
        varying: VaryingId,
        vertex: Value,
        index: Value,
        known: Option<u32>,
    ) -> Option<Repr> {
        let Varying { ty, ref parts, .. } = self.interface.varyings[varying];
        match *parts {
            Parts::Arrayed(inner) => Some(self.varying_repr(inner, index)),
            Parts::Leaf(leaf @ Leaf { first: Some(first), .. })
                if self.types.array(ty).is_some_and(|it| it.0 == Ty::FLOAT) =>
            {
                let (pointer, first) =
                    (self.leaf_pointer(leaf, vertex), self.builder.integer(self.builder.type_of(index), first.into()));
                let index = self.builder.folded(Op::Add, self.builder.type_of(index), &[index, first]);
                Some(Repr::Place(Place::whole(self.builder.access(pointer, &[index]))))
            }
            _ => self.varying_field(varying, vertex, known?),
        }
    }

    /// The variable of an input of a fragment, if it holds the input as it is, `at_vertices` or interpolated.
    pub(in crate::lower) fn fragment_input(&self, varying: VaryingId, at_vertices: bool) -> Option<Value> {
        match self.interface.varyings[varying] {
            Varying { ty, is_output: false, parts: Parts::Leaf(leaf) }
                if leaf.held == ty && leaf.at_vertices == at_vertices =>
            {
                Some(leaf.variable)
            }
            _ => None,
        }
    }

    pub(in crate::lower) fn read_varying(&mut self, varying: VaryingId, vertex: Value) -> Outcome<Value> {
        let Varying { ty, ref parts, .. } = self.interface.varyings[varying];
        let values: SmallVec<[Value; 8]> = match parts.clone() {
            Parts::Leaf(leaf) => return self.read_leaf(leaf, ty, vertex),
            Parts::Composite(parts) if self.types.record(ty).is_some() => {
                let mut parts = parts.into_iter();
                return self
                    .assemble(ty, |this, _| this.read_varying(parts.next().expect("each field has a part"), vertex));
            }
            Parts::Composite(parts) => {
                parts.into_iter().map(|part| self.read_varying(part, vertex)).collect::<Outcome<_>>()?
            }
            Parts::Arrayed(inner) => {
                let count = self.types.array(ty).map_or(0, |it| it.1);
                let element = |index| {
                    let index = self.builder.u32(index);
                    self.read_varying(inner, index)
                };
                (0..count).map(element).collect::<Outcome<_>>()?
            }
            Parts::Stream(..) => return fail(self.builder.span, "a stream can only be passed to a function"),
        };
        self.compose(ty, &values)
    }

    fn read_leaf(&mut self, leaf: Leaf, ty: Ty, vertex: Value) -> Outcome<Value> {
        let pointer = self.leaf_pointer(leaf, vertex);
        let held = match (leaf.first, self.types.array(leaf.held)) {
            (Some(first), Some((scalar, _))) => {
                let count = self.types.leaves(ty);
                let element = |index| {
                    let pointer = self.builder.access_at(pointer, first + index);
                    self.builder.load(pointer)
                };
                let scalars: Vec<_> = (0..count).map(element).collect();
                let list = self.types.intern(Kind::Array(scalar, count));
                Operand::value(list, self.compose(list, &scalars)?)
            }
            _ => Operand::value(leaf.held, self.builder.load(pointer)),
        };
        let operand = if held.ty == ty { held } else { self.convert(held, ty, true, self.builder.span)? };
        self.load(operand)
    }

    pub(in crate::lower) fn write_varying(&mut self, varying: VaryingId, vertex: Value, value: Value) -> Outcome<()> {
        let (Varying { ty, parts, .. }, span) = (&self.interface.varyings[varying], self.builder.span);
        let whole = Operand::value(*ty, value);
        match parts.clone() {
            Parts::Leaf(leaf) => self.write_leaf(leaf, whole, vertex),
            Parts::Composite(parts) => (0..).zip(parts).try_for_each(|(index, part)| {
                let field = if self.types.record(whole.ty).is_some() {
                    self.field(whole, whole.ty, index, span)?.as_value()
                } else {
                    None
                };
                let value = field.unwrap_or_else(|| self.builder.part(value, index));
                self.write_varying(part, vertex, value)
            }),
            Parts::Arrayed(inner) => (0..self.types.array(whole.ty).map_or(0, |it| it.1)).try_for_each(|index| {
                let (vertex, value) = (self.builder.u32(index), self.builder.part(value, index));
                self.write_varying(inner, vertex, value)
            }),
            Parts::Stream(..) => fail(span, "a stream can only be passed to a function"),
        }
    }

    fn write_leaf(&mut self, leaf: Leaf, operand: Operand, vertex: Value) -> Outcome<()> {
        let (pointer, count) = (self.leaf_pointer(leaf, vertex), self.types.leaves(operand.ty));
        let scalars = leaf.first.zip(self.types.array(leaf.held));
        let held = scalars.map_or(leaf.held, |(_, (scalar, _))| self.types.intern(Kind::Array(scalar, count)));
        let operand = if operand.ty == held { operand } else { self.convert(operand, held, true, self.builder.span)? };
        let mut value = self.load(operand)?;
        if let Some((first, _)) = scalars {
            for index in 0..count {
                let (pointer, scalar) =
                    (self.builder.access_at(pointer, first + index), self.builder.part(value, index));
                self.builder.store(pointer, scalar);
            }
            return Ok(());
        }
        if leaf.is_inverted {
            let y = self.builder.part(value, 1);
            let y = self.builder.folded(Op::Neg, Type::F32, &[y]);
            value = self.builder.folded(Op::Insert, self.builder.type_of(value), &[value, y, Value::literal(1)]);
        }
        self.builder.store(pointer, value);
        Ok(())
    }

    /// Emits `vertex` to a stream, or without one, ends its strip.
    pub(in crate::lower) fn emit_to_stream(&mut self, stream: VaryingId, vertex: Option<Value>) -> Outcome<()> {
        let Parts::Stream(inner, number) = self.interface.varyings[stream].parts else {
            return fail(self.builder.span, "this is not a stream");
        };
        vertex.map_or(Ok(()), |vertex| self.write_varying(inner, Value::NONE, vertex))?;
        let number = number.map(|number| self.builder.u32(number));
        self.builder.statement(if vertex.is_some() { Op::EmitVertex } else { Op::EndPrimitive }, number.as_slice());
        Ok(())
    }
}
