//! Writes the operations that build composites, take them apart and choose between them.

use polyshade_ir::{Scalar, Swizzle, Type, Value};
use spirv::{Op as Spv, StorageClass};

use super::function::Use;
use super::{Id, Operands, Writer};

impl Writer<'_> {
    pub(super) fn construct(&mut self, ty: Type, parts: &[Value]) -> Id {
        if ty.is_numeric() && parts.len() == 1 {
            return self.id(parts[0]);
        }
        self.check_choice(ty);
        let mut ids = self.ids(parts);
        if self.constants.deferring && ty.is_vector() {
            // A constant vector takes only scalars.
            for (&part, id) in parts.iter().zip(std::mem::take(&mut ids)) {
                match self.type_of(part).rows() {
                    1 => ids.push(id),
                    size => {
                        ids.extend((0..size).map(|lane| self.emit(Spv::CompositeExtract, ty.component(), &[id, lane])))
                    }
                }
            }
        }
        self.emit(Spv::CompositeConstruct, ty, &ids)
    }

    pub(super) fn splat(&mut self, ty: Type, scalar: Id) -> Id {
        self.emit(Spv::CompositeConstruct, ty, &[scalar; 4][..ty.rows() as usize])
    }

    #[inline]
    pub(super) fn extract(&mut self, ty: Type, operands: &[Value]) -> Id {
        let composite = self.id(operands[0]);
        match *operands {
            [_] => composite,
            [_, index] => self.emit(Spv::CompositeExtract, ty, &[composite, index.payload() as u32]),
            _ => self.emit(Spv::CompositeExtract, ty, &with_literals(&[composite], &operands[1..])),
        }
    }

    pub(super) fn insert(&mut self, ty: Type, operands: &[Value]) -> Id {
        let (composite, part) = (self.id(operands[0]), self.id(operands[1]));
        self.emit(Spv::CompositeInsert, ty, &with_literals(&[part, composite], &operands[2..]))
    }

    #[inline]
    pub(super) fn swizzle(&mut self, ty: Type, operands: &[Value]) -> Id {
        let (vector, swizzle) = (self.id(operands[0]), Swizzle::from_operand(operands[1]));
        let operands = [vector, vector, swizzle.get(0), swizzle.get(1), swizzle.get(2), swizzle.get(3)];
        self.emit(Spv::VectorShuffle, ty, &operands[..2 + ty.rows() as usize])
    }

    /// The `count` components of `vector` from `first` on.
    pub(super) fn components(&mut self, scalar: Scalar, vector: Id, first: u32, count: u32) -> Id {
        match count {
            1 => self.emit(Spv::CompositeExtract, Type::of(scalar), &[vector, first]),
            _ => {
                let operands = [vector, vector, first, first + 1, first + 2, first + 3];
                self.emit(Spv::VectorShuffle, Type::vector(scalar, count), &operands[..2 + count as usize])
            }
        }
    }

    /// SPIR-V indexes a matrix or an array at run time only through a pointer.
    pub(super) fn index(&mut self, ty: Type, composite: Value, index: Value) -> Id {
        let (whole, id) = (self.type_of(composite), self.id(composite));
        let count = self.module.types.part_count(whole).unwrap_or(0);
        if let Some(fixed) = self.module.integer(index).filter(|fixed| (0..count.into()).contains(fixed)) {
            return self.emit(Spv::CompositeExtract, ty, &[id, fixed as u32]);
        }
        self.check_choice(ty);
        let (whole_type, part_type, index) = (self.type_id(whole), self.type_id(ty), self.index_id(index));
        if whole.is_vector() {
            return self.emit(Spv::VectorExtractDynamic, ty, &[id, index]);
        }
        let (class, variable) = if composite.as_local().is_none() {
            (StorageClass::Private, self.table(whole_type, id))
        } else {
            let copy = self.temporary(whole_type);
            self.body.put(Spv::Store, &[copy, id]);
            (StorageClass::Function, copy)
        };
        let pointer = self.step(class, part_type, variable, index);
        self.emit(Spv::Load, ty, &[pointer])
    }

    /// The one private variable that holds `constant`.
    fn table(&mut self, ty: Id, constant: Id) -> Id {
        let known = self.constants.tables.get(&constant).copied();
        let id = known.unwrap_or_else(|| self.declare_variable(StorageClass::Private, ty, Some(constant)));
        self.constants.tables.insert(constant, id);
        self.uses.push(Use::Table(id));
        id
    }

    /// Before SPIR-V 1.4, `OpSelect` takes only scalars and vectors, and a condition for each component.
    pub(super) fn select(&mut self, ty: Type, (truth, mut condition): (Type, Id), if_true: Id, if_false: Id) -> Id {
        self.check_choice(ty);
        if self.version < 4 && ty.is_vector() && truth.is_scalar() {
            condition = self.splat(ty.with_scalar(Scalar::Bool), condition);
        }
        if self.version >= 4 || ty.is_scalar() || ty.is_vector() {
            return self.emit(Spv::Select, ty, &[condition, if_true, if_false]);
        }
        let (header, then, merge) = (self.flow.block, self.fresh_id(), self.fresh_id());
        self.body.put(Spv::SelectionMerge, &[merge, 0]);
        self.body.put(Spv::BranchConditional, &[condition, then, merge]);
        self.begin_block(then);
        self.end_arm(merge);
        self.begin_block(merge);
        self.emit(Spv::Phi, ty, &[if_true, then, if_false, header])
    }
}

fn with_literals(ids: &[Id], literals: &[Value]) -> Operands {
    ids.iter().copied().chain(literals.iter().map(|literal| literal.payload() as u32)).collect()
}
