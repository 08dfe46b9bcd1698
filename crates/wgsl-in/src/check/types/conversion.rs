//! Automatic conversions, which give abstract constants the type that their use needs.

use polyshade_base::Span;
use polyshade_ir::eval::{Status, convert_lane};
use polyshade_ir::{Constant, ConstantKind, Layout, Length, Pointer, Scalar, Type, TypeKind};
use smallvec::SmallVec;

use crate::Outcome;
use crate::check::{Checker, Operand};

/// Whether `from` is `to`, or converts to it automatically.
#[inline]
pub fn converts(from: Scalar, to: Scalar) -> bool {
    from == to
        || (from == Scalar::AbstractInt && to != Scalar::Bool)
        || (from == Scalar::AbstractFloat && to.is_float())
}

/// The one of two scalars that the other converts to.
#[inline]
pub fn unify(a: Scalar, b: Scalar) -> Option<Scalar> {
    if converts(b, a) { Some(a) } else { converts(a, b).then_some(b) }
}

/// What `scalar` becomes where nothing asks for another type.
#[inline]
pub fn concrete(scalar: Scalar) -> Scalar {
    match scalar {
        Scalar::AbstractInt => Scalar::I32,
        Scalar::AbstractFloat => Scalar::F32,
        _ => scalar,
    }
}

impl Checker<'_> {
    /// `operand` as a value of the type `to`.
    #[inline]
    pub(in crate::check) fn convert(&mut self, operand: Operand, to: Type) -> Outcome<Operand> {
        if operand.ty == to { Ok(operand) } else { self.convert_other(operand, to) }
    }

    fn convert_other(&mut self, operand: Operand, to: Type) -> Outcome<Operand> {
        if self.is_convertible(operand.ty, to) {
            return self.materialize(operand, to);
        }
        // A view of workgroup memory has a layout, which is no part of its type in WGSL.
        let bare = |ty| self.ir.module.types.as_pointer(ty).map(|pointer| Pointer { layout: Layout::NONE, ..pointer });
        if bare(to).is_some() && bare(operand.ty) == bare(to) {
            return Ok(operand);
        }
        self.mismatch(operand, &format!("`{}`", self.spell(to)))
    }

    #[inline]
    pub(in crate::check) fn is_convertible(&mut self, from: Type, to: Type) -> bool {
        match (self.facts(from).leaf, self.facts(to).leaf) {
            (Some(source), Some(target)) if source != target => {
                converts(source, target) && self.with_leaf(from, target) == to
            }
            _ => from == to,
        }
    }

    /// A numeric `operand` made of `scalar`, to which the caller knows that it converts.
    #[inline]
    pub(in crate::check) fn convert_scalars(&mut self, operand: Operand, scalar: Scalar) -> Outcome<Operand> {
        let to = operand.ty.with_scalar(scalar);
        if operand.ty == to { Ok(operand) } else { self.materialize(operand, to) }
    }

    /// `operand`, with the default type if it is abstract.
    #[inline]
    pub(in crate::check) fn concretize(&mut self, operand: Operand) -> Outcome<Operand> {
        match operand.is_constant().then(|| self.facts(operand.ty).leaf).flatten() {
            Some(leaf) if leaf.is_abstract() => {
                let to = self.with_leaf(operand.ty, concrete(leaf));
                self.materialize(operand, to)
            }
            _ => Ok(operand),
        }
    }

    /// The abstract type `ty` with another scalar in it.
    fn with_leaf(&mut self, ty: Type, leaf: Scalar) -> Type {
        if ty.is_numeric() {
            return ty.with_scalar(leaf);
        }
        if let TypeKind::Array(element, length @ Length::Fixed(_)) = self.ir.kind(ty) {
            let element = self.with_leaf(element, leaf);
            return self.array_type(element, length, Span::NONE).expect("no scalar is larger than an abstract one");
        }
        match self.catalog.result_structs.iter().find(|made| made.2 == ty) {
            Some(&(kind, about, _)) => self.result_struct(kind, about.with_scalar(leaf)),
            None => ty,
        }
    }

    fn materialize(&mut self, operand: Operand, to: Type) -> Outcome<Operand> {
        let constant = operand.value.as_constant().expect("only constants are abstract");
        let mut fault = None;
        let converted = self.convert_constant(constant, to, &mut fault);
        match fault.filter(|_| !self.is_unevaluated) {
            None => Ok(Operand::new(converted.into(), to, operand.at)),
            Some((from, lane, to)) => {
                let number =
                    if from.is_float() { format!("{:?}", from.float(lane)) } else { from.integer(lane).to_string() };
                self.error_at(operand.at, format!("the value {number} does not fit in `{}`", to.name()))
            }
        }
    }

    /// Sets `fault` to the type and lane of a number that does not fit, and the type that it does not fit in.
    fn convert_constant(
        &mut self,
        constant: Constant,
        to: Type,
        fault: &mut Option<(Scalar, u64, Scalar)>,
    ) -> Constant {
        let constants = &mut self.ir.module.constants;
        match (constants.kind(constant), constants.ty(constant).scalar().zip(to.scalar())) {
            (ConstantKind::Numeric(lanes), Some((from, target))) => {
                let mut converted = [0; 16];
                for (slot, &lane) in converted.iter_mut().zip(lanes) {
                    let status;
                    (*slot, status) = convert_lane(lane, from, target);
                    if status != Status::Ok {
                        *fault = Some((from, lane, target));
                    }
                }
                constants.numeric(to, &converted[..to.lanes()])
            }
            (ConstantKind::Aggregate(parts), _) => {
                if fault.is_some() {
                    return constants.zero(to);
                }
                if let Some(&known) = self.catalog.converted.get(&(constant, to)) {
                    return known;
                }
                let mut parts = SmallVec::<[Constant; 8]>::from_slice(parts);
                for (position, part) in parts.iter_mut().enumerate() {
                    let ty = self.ir.module.types.part(to, position).expect("the types have one shape");
                    *part = self.convert_constant(*part, ty, fault);
                }
                let converted = self.ir.module.constants.aggregate(to, &parts);
                if fault.is_none() {
                    self.catalog.converted.insert((constant, to), converted);
                }
                converted
            }
            _ => constants.zero(to),
        }
    }
}
