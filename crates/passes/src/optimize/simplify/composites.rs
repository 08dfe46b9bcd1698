//! Looks through the instructions that build composites and take them apart.

use polyshade_ir::{Flags, Op, Swizzle, Type, Value};
use smallvec::SmallVec;

use super::Simplifier;
use crate::optimize::memory::is_immutable;
use crate::optimize::stream::Operands;

/// How many instructions a part is traced through.
const STEPS: usize = 32;

/// Where one part of a composite comes from.
#[derive(Clone, Copy, PartialEq, Eq)]
enum Origin {
    /// It is this value.
    Value(Value),
    /// It is the part of this composite at this position.
    Part(Value, u32),
}

type Origins = SmallVec<[Origin; 4]>;

impl Simplifier<'_, '_> {
    /// A simpler value for an operation that only moves parts, if there is one.
    pub(super) fn rearrange(&mut self, op: Op, flags: Flags, ty: Type, operands: &[Value]) -> Option<Value> {
        match (op, operands) {
            (Op::Access | Op::Extract, &[whole]) => Some(whole),
            (Op::Access, &[base, ref indices @ ..]) => {
                // A chain that chooses a resource has flags and decorations of its own.
                let (_, chain) = self.definition(base).filter(|(op, _)| *op == Op::Access)?;
                let is_safe = self.stream.draft.code[base.payload()].flags.contains(Flags::SAFE);
                let flags = if is_safe { flags } else { flags - Flags::SAFE };
                Some(self.compute(Op::Access, flags, ty, &[&chain, indices].concat()))
            }
            (Op::Extract, &[whole, first, ref rest @ ..]) => self.extract(ty, whole, first.payload() as u32, rest),
            (Op::Index, &[whole, index]) => {
                let count = self.stream.module.types.part_count(self.stream.type_of(whole));
                match self.stream.module.integer(index).and_then(|at| u32::try_from(at).ok()) {
                    Some(position) if Some(position) < count => {
                        Some(self.pure(Op::Extract, ty, &[whole, Value::literal(position)]))
                    }
                    _ => self.load_part(flags, ty, whole, index),
                }
            }
            (Op::Swizzle, &[vector, swizzle]) => {
                let picked = (0..ty.rows()).map(|lane| Swizzle::from_operand(swizzle).get(lane));
                if let Some((Op::Swizzle, inner)) = self.definition(vector) {
                    let both = Swizzle::new(picked.map(|lane| Swizzle::from_operand(inner[1]).get(lane)));
                    return Some(self.compute(op, flags, ty, &[inner[0], both.to_operand()]));
                }
                let origins: Origins = picked.map(|lane| self.origin(vector, lane)).collect();
                self.gather(ty, &origins, Some(vector))
            }
            (Op::Insert, &[whole, part, position]) if ty.is_numeric() => {
                let count = self.stream.module.types.part_count(ty)?;
                let mut origins: Origins = (0..count).map(|position| self.origin(whole, position)).collect();
                origins[position.payload()] = Origin::Value(part);
                self.gather(ty, &origins, None).or_else(|| self.insert_past_overwritten(flags, ty, operands))
            }
            (Op::Construct, &[whole]) if ty.is_numeric() => Some(whole),
            (Op::Construct, parts) => self.construct(ty, parts),
            _ => None,
        }
    }

    fn extract(&mut self, ty: Type, whole: Value, first: u32, rest: &[Value]) -> Option<Value> {
        let (source, position) = match self.origin(whole, first) {
            Origin::Value(part) => return Some(self.pure(Op::Extract, ty, &[&[part], rest].concat())),
            Origin::Part(source, position) => (source, position),
        };
        let (index, part) =
            (self.stream.u32(position), self.stream.module.types.part(self.stream.type_of(source), position as usize)?);
        if let Some(part) = self.load_part(Flags::empty(), part, source, index) {
            return Some(self.pure(Op::Extract, ty, &[&[part], rest].concat()));
        }
        let mut operands = match self.definition(source) {
            Some((Op::Extract, outer)) => outer,
            _ if source == whole => return None,
            _ => Operands::from_slice(&[source]),
        };
        operands.push(Value::literal(position));
        operands.extend_from_slice(rest);
        Some(self.pure(Op::Extract, ty, &operands))
    }

    /// Loads only the part at `index` of an aggregate that was loaded from memory that never changes.
    fn load_part(&mut self, flags: Flags, ty: Type, whole: Value, index: Value) -> Option<Value> {
        let (stream, whole_type) = (&self.stream, self.stream.type_of(whole));
        let (_, from) = self.definition(whole).filter(|(op, _)| *op == Op::Load)?;
        let is_large = !whole_type.is_numeric() || whole_type.is_matrix() && index.as_constant().is_none();
        if !is_large || !is_immutable(stream.module, &stream.draft.code, from[0]) {
            return None;
        }
        let (base, position) = (stream.pointer_of(from[0]), stream.module.integer(index).unwrap_or(0) as usize);
        let part = self.stream.module.part_pointer(base, position)?;
        let pointer_type = self.stream.module.types.pointer(part);
        let pointer = self.compute(Op::Access, flags, pointer_type, &[from[0], index]);
        Some(self.load(Flags::empty(), ty, &[pointer]))
    }

    fn construct(&mut self, ty: Type, parts: &[Value]) -> Option<Value> {
        let mut origins = Origins::new();
        for &part in parts {
            match self.stream.type_of(part) {
                from if ty.is_vector() && from.is_vector() => {
                    origins.extend((0..from.rows()).map(|lane| self.origin(part, lane)))
                }
                _ => origins.push(self.origin_of_value(part)),
            }
        }
        let is_as_given = origins.iter().copied().eq(parts.iter().map(|&part| Origin::Value(part)));
        if is_as_given { None } else { self.gather(ty, &origins, None) }
    }

    /// The composite that has `origins`, if one instruction or none makes it, other than a swizzle of `excluded`.
    fn gather(&mut self, ty: Type, origins: &[Origin], excluded: Option<Value>) -> Option<Value> {
        let value_of = |origin: &Origin| if let Origin::Value(value) = *origin { Some(value) } else { None };
        if let Some(values) = origins.iter().map(value_of).collect::<Option<Operands>>() {
            return Some(self.pure(Op::Construct, ty, &values));
        }
        let traced = |origin: &Origin| value_of(origin).map_or(*origin, |value| self.origin_of_value(value));
        let origins: Origins = origins.iter().map(traced).collect();
        let source = origins
            .iter()
            .find_map(|origin| if let Origin::Part(source, _) = *origin { Some(source) } else { None })?;
        let position_in_source = |(own, origin): (u32, &Origin)| match *origin {
            Origin::Part(from, position) => (from == source).then_some(position),
            Origin::Value(value) => self.is_undefined(value).then_some(own),
        };
        let positions: SmallVec<[u32; 4]> = (0..).zip(&origins).map(position_in_source).collect::<Option<_>>()?;
        let source_type = self.stream.type_of(source);
        if source_type == ty && positions.iter().copied().eq(0..positions.len() as u32) {
            return Some(source);
        }
        let swizzle = Swizzle::new(positions.iter().map(|&lane| lane.min(source_type.rows() - 1))).to_operand();
        (ty.is_vector() && source_type.is_vector() && Some(source) != excluded)
            .then(|| self.pure(Op::Swizzle, ty, &[source, swizzle]))
    }

    /// Skips an earlier `Insert` of the same part.
    fn insert_past_overwritten(&mut self, flags: Flags, ty: Type, operands: &[Value]) -> Option<Value> {
        let (_, earlier) =
            self.definition(operands[0]).filter(|(op, earlier)| *op == Op::Insert && earlier[2] == operands[2])?;
        Some(self.compute(Op::Insert, flags, ty, &[earlier[0], operands[1], operands[2]]))
    }

    fn origin_of_value(&self, value: Value) -> Origin {
        match self.stream.draft.code.definition(value) {
            Some((instruction, &[whole, position])) if instruction.op == Op::Extract => {
                Origin::Part(whole, position.payload() as u32)
            }
            _ => Origin::Value(value),
        }
    }

    /// Where the part of `whole` at `position` comes from.
    fn origin(&mut self, mut whole: Value, mut position: u32) -> Origin {
        for _ in 0..STEPS {
            if let Some(part) =
                whole.as_constant().and_then(|constant| self.stream.module.constant_part(constant, position as usize))
            {
                return Origin::Value(part.into());
            }
            let Some((instruction, operands)) = self.stream.draft.code.definition(whole) else { break };
            (whole, position) = match (instruction.op, operands) {
                (Op::Splat, &[part]) => return Origin::Value(part),
                (Op::Swizzle, &[vector, swizzle]) => (vector, Swizzle::from_operand(swizzle).get(position)),
                (Op::Insert, &[rest, _, at, ..]) if at.payload() as u32 != position => (rest, position),
                (Op::Insert, &[_, part, _]) => return Origin::Value(part),
                (Op::Construct, parts) if !instruction.ty.is_vector() => {
                    return Origin::Value(parts[position as usize]);
                }
                (Op::Construct, parts) => {
                    let lanes = parts
                        .iter()
                        .flat_map(|&part| (0..self.stream.type_of(part).rows()).map(move |lane| (part, lane)));
                    match { lanes }.nth(position as usize) {
                        Some((part, _)) if self.stream.type_of(part).is_scalar() => return Origin::Value(part),
                        lane => lane.expect("a vector has all its components"),
                    }
                }
                _ => break,
            };
        }
        Origin::Part(whole, position)
    }
}
