//! Reads the instructions that build composites and take them apart.

use polyshade_ir::{Op, Scalar, Swizzle, Type, TypeKind, Value};
use smallvec::SmallVec;
use spirv::Op as Spv;

use super::{Operands, Reader, Result, fault, literal, malformed, mistyped};

/// The most elements of an array that are copied one by one, and not in a loop.
const UNROLLED: u32 = 8;

impl Reader<'_, '_> {
    #[inline]
    pub(super) fn composite(&mut self, op: Spv, ty: Type, words: &[u32]) -> Result<Value> {
        let (op, mut operands, path) = match (op, words) {
            (Spv::CompositeExtract, &[whole, index]) => {
                let operands = [self.value(whole)?, literal(index)?];
                return Ok(self.builder.emit(Op::Extract, ty, &operands));
            }
            (Spv::CompositeExtract, &[whole, ref path @ ..]) => (Op::Extract, self.values(&[whole])?, path),
            (Spv::CompositeInsert, &[part, whole, ref path @ ..]) => (Op::Insert, self.values(&[whole, part])?, path),
            (Spv::CompositeConstruct, []) => return Ok(self.builder.zero(ty)),
            (Spv::CompositeConstruct, &[first, ref rest @ ..])
                if ty.is_vector() && words.len() == ty.lanes() && rest.iter().all(|&part| part == first) =>
            {
                (Op::Splat, self.values(&[first])?, &[][..])
            }
            (Spv::CompositeConstruct, parts) => (Op::Construct, self.values(parts)?, &[][..]),
            (Spv::VectorExtractDynamic, ids) => (Op::Index, self.values(ids)?, &[][..]),
            (Spv::VectorInsertDynamic, &[vector, part, index]) => {
                let (vector, part, index) = (self.value(vector)?, self.value(part)?, self.value(index)?);
                return self.insert_dynamically(ty, vector, part, index);
            }
            (Spv::VectorShuffle, &[first, second, ref picks @ ..]) => {
                let sources = [self.value(first)?, self.value(second)?];
                return self.shuffle(ty, sources, picks);
            }
            _ => return Err(malformed()),
        };
        for &index in path {
            operands.push(literal(index)?);
        }
        Ok(self.builder.emit(op, ty, &operands))
    }

    fn insert_dynamically(&mut self, ty: Type, vector: Value, part: Value, index: Value) -> Result<Value> {
        if !ty.is_vector() {
            return Err(mistyped());
        }
        let positions = self.builder.module.constants.numeric(ty.with_scalar(Scalar::U32), &[0, 1, 2, 3][..ty.lanes()]);
        let index = self.cast(index, Type::U32);
        let [index, part] = [index, part].map(|scalar| self.builder.splat(scalar, ty.rows()));
        let is_here = self.builder.op(Op::Equal, &[index, positions.into()]);
        Ok(self.builder.select(is_here, part, vector))
    }

    /// A swizzle of each run of components that come from one vector.
    fn shuffle(&mut self, ty: Type, sources: [Value; 2], picks: &[u32]) -> Result<Value> {
        let [first, second] = sources.map(|source| self.builder.type_of(source));
        if !first.is_vector() || !second.is_vector() || !ty.is_vector() || picks.len() != ty.lanes() {
            return Err(mistyped());
        }
        if picks.iter().all(|&pick| pick < first.rows()) && (first != ty || picks != &[0, 1, 2, 3][..picks.len()]) {
            return Ok(self.builder.emit(
                Op::Swizzle,
                ty,
                &[sources[0], Swizzle::new(picks.iter().copied()).to_operand()],
            ));
        }
        let mut lanes = SmallVec::<[(Value, u32); 4]>::new();
        for &pick in picks {
            lanes.push(match pick.checked_sub(first.rows()) {
                // An undefined component may be any.
                _ if pick == u32::MAX => lanes.last().copied().unwrap_or((sources[0], 0)),
                None => (sources[0], pick),
                Some(lane) if lane < second.rows() => (sources[1], lane),
                Some(_) => return Err(fault(format!("picks the component {pick}, which its vectors lack"))),
            });
        }
        let mut parts = Operands::new();
        for run in lanes.chunk_by(|a, b| a.0 == b.0) {
            let (source, components) = (run[0].0, run.iter().map(|lane| lane.1).collect::<SmallVec<[u32; 4]>>());
            let is_whole = components.iter().copied().eq(0..self.builder.type_of(source).rows());
            parts.push(if is_whole { source } else { self.builder.swizzle(source, &components) });
        }
        if let [only] = *parts { self.conclude(only, ty) } else { Ok(self.builder.emit(Op::Construct, ty, &parts)) }
    }

    /// `value` as a type that has the same parts, but other declarations of its structs.
    pub(super) fn copy_logically(&mut self, value: Value, to: Type) -> Result<Value> {
        let (from, types) = (self.builder.type_of(value), &self.builder.module.types);
        if from == to {
            return Ok(value);
        }
        let count = types
            .part_count(to)
            .filter(|&count| !to.is_numeric() && types.part_count(from) == Some(count))
            .ok_or_else(mistyped)?;
        self.spend(2 * count.min(1 << 14) as usize)?;
        match (self.builder.kind(from), self.builder.kind(to)) {
            (TypeKind::Array(..), TypeKind::Array(element, _)) if count > UNROLLED => {
                self.copy_in_loop(value, to, element, count)
            }
            _ if count == 0 => Ok(self.builder.zero(to)),
            _ if count as usize > polyshade_base::limits::STRUCT_MEMBERS => Err(mistyped()),
            _ => {
                let mut parts = Operands::new();
                for index in 0..count {
                    let (part, ty) =
                        (self.builder.extract(value, index), self.builder.module.types.part(to, index as usize));
                    parts.push(self.nested(|reader| reader.copy_logically(part, ty.ok_or_else(mistyped)?))?);
                }
                Ok(self.builder.emit(Op::Construct, to, &parts))
            }
        }
    }

    fn copy_in_loop(&mut self, value: Value, to: Type, element: Type, count: u32) -> Result<Value> {
        let builder = &mut self.builder;
        let (source, result) = (builder.variable(builder.type_of(value), value), builder.variable(to, Value::NONE));
        let [zero, one, count] = [0, 1, count].map(|number| builder.u32(number));
        let region = builder.statement(Op::Loop, &[zero]);
        let index = builder.emit(Op::Phi, Type::U32, &[]);
        let (from, into) = (builder.access(source, &[index]), builder.access(result, &[index]));
        let part = builder.load(from);
        let part = self.nested(|reader| reader.copy_logically(part, element))?;
        let builder = &mut self.builder;
        builder.store(into, part);
        builder.statement(Op::Continuing, &[]);
        let next = builder.op(Op::Add, &[index, one]);
        let is_done = builder.op(Op::Equal, &[next, count]);
        builder.statement(Op::BreakIf, &[region, is_done, next]);
        builder.statement(Op::End, &[]);
        Ok(builder.load(result))
    }
}
