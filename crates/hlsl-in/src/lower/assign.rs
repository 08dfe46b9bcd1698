//! Assignments, and writing to operands.

use polyshade_base::Span;
use polyshade_cfamily::ast::{BinaryOp, ExprId};
use polyshade_cfamily::lower::{Components, Fold};
use polyshade_cfamily::{Failure, Outcome, bail, fail};
use polyshade_ir::{Op, Space, Type, Value};

use super::call::Arg;
use super::{Lowerer, Operand, Repr};
use crate::types::{Base, Ty};

impl Lowerer<'_> {
    /// The right side is evaluated first, as in DXC.
    pub(super) fn assignment(
        &mut self,
        op: Option<BinaryOp>,
        place: ExprId,
        value: ExprId,
        span: Span,
    ) -> Outcome<Operand> {
        let source = self.expr(value)?;
        let source = self.settled(source)?;
        let (target, place_span) = (self.expr(place)?, self.ast.span(place));
        self.builder.span = span;
        let source = match op {
            None => source,
            Some(op) if self.types.record(target.ty).is_some() => {
                let name = format!("{}=", op.spelling());
                return self.call_operator(&name, target, &[Arg::new(source, self.ast.span(value))], span);
            }
            Some(op) => {
                let old = self.loaded(target)?;
                self.binary(op, old, source, span)?
            }
        };
        let value = self.converted(source, target.ty, self.ast.span(value))?;
        self.store(target, value, place_span)?;
        Ok(match target.repr {
            Repr::Bits(..) => target,
            _ => Operand::value(target.ty, value),
        })
    }

    pub(super) fn step(&mut self, op: BinaryOp, is_postfix: bool, place: ExprId, span: Span) -> Outcome<Operand> {
        let target = self.expr(place)?;
        self.builder.span = span;
        if !self.types.decayed(target.ty).is_numeric() || target.ty.is_numeric() && target.ty.base() == Base::Bool {
            bail!(span, "`{}` cannot be incremented or decremented", self.show(target.ty));
        }
        let old = self.loaded(target)?;
        let base = self.types.decayed(target.ty).base();
        let one = Operand::value(Ty::of(base), self.builder.integer(Type::of(base.scalar()), 1));
        let new = self.binary(op, old, one, span)?;
        let value = self.load(new)?;
        self.store(target, value, self.ast.span(place))?;
        Ok(if is_postfix { old } else { target })
    }

    /// Fails unless `target` can be written.
    pub(super) fn check_writable(&self, target: Operand, span: Span) -> Outcome<()> {
        let pointer = match target.repr {
            _ if target.is_const => return fail(span, "this is `const`, so it cannot be changed"),
            Repr::Place(place) if !place.components.is_some_and(Components::has_repeats) => place.pointer,
            Repr::Bits(pointer, ..) => pointer,
            Repr::Lanes(whole, lanes) if !lanes.has_repeats() => {
                return self.check_writable(self.wholes[whole as usize], span);
            }
            Repr::Lane(whole, _) => return self.check_writable(self.wholes[whole as usize], span),
            Repr::Place(_) | Repr::Lanes(..) => {
                return fail(span, "a swizzle that repeats a component cannot be changed");
            }
            Repr::Texel(texel) if self.texels[texel as usize].is_writable() => return Ok(()),
            Repr::Texel(_) => return fail(span, "this resource can only be read"),
            Repr::Varying(varying, _) if self.is_output(varying) => return Ok(()),
            Repr::Bound(..) | Repr::Bundle(_) => return fail(span, "a global resource cannot be changed"),
            Repr::Value(_) | Repr::Varying(..) => {
                return fail(span, "this is a value and not a variable, so it cannot be changed");
            }
        };
        let pointer = self.builder.pointer_of(pointer);
        match pointer.space {
            Space::Uniform | Space::Immediate => {
                Err(Failure::new(span, "this is in a constant buffer, so it cannot be changed")
                    .help("a global variable that is `static` can be"))
            }
            _ if !pointer.access.can_write() || pointer.space == Space::Input => {
                fail(span, "this resource can only be read")
            }
            _ => Ok(()),
        }
    }

    /// Writes a value of the target's type.
    #[inline]
    pub(super) fn store(&mut self, target: Operand, value: Value, span: Span) -> Outcome<()> {
        self.check_writable(target, span)?;
        match target.repr {
            Repr::Place(place) => {
                if !target.ty.is_numeric() {
                    self.check_held(Some(self.builder.pointer_of(place.pointer).pointee), value)?;
                }
                place.store(&mut self.builder, value);
            }
            Repr::Bits(pointer, offset, width) => {
                let word = self.builder.load(pointer);
                let word = self.insert_bits(word, value, offset, width);
                self.builder.store(pointer, word);
            }
            Repr::Lanes(whole, lanes) => self.store_lanes(self.wholes[whole as usize], lanes, value, span)?,
            Repr::Lane(whole, index) => self.store_lane(self.wholes[whole as usize], index, value, span)?,
            Repr::Texel(texel) => self.store_texel(self.texels[texel as usize], value)?,
            Repr::Varying(varying, index) => self.write_varying(varying, index, value)?,
            Repr::Value(_) | Repr::Bound(..) | Repr::Bundle(_) => unreachable!("the target is writable"),
        }
        Ok(())
    }

    fn store_lane(&mut self, whole: Operand, index: Value, value: Value, span: Span) -> Outcome<()> {
        let (old, size) = (self.load(whole)?, whole.ty.lanes());
        let positions = Type::vector(self.builder.type_of(index).scalar().expect("an index is an integer"), size);
        let positions = self.builder.module.constants.numeric(positions, &[0, 1, 2, 3][..size as usize]).into();
        let (indices, values) = (self.builder.splat(index, size), self.builder.splat(value, size));
        let is_chosen = self.builder.op(Op::Equal, &[positions, indices]);
        let changed = self.builder.select(is_chosen, values, old);
        self.store(whole, changed, span)
    }

    fn store_lanes(&mut self, whole: Operand, lanes: Components, value: Value, span: Span) -> Outcome<()> {
        let ty = Ty::with_size(whole.ty.base(), lanes.len() as u32);
        let pointer = whole.as_pointer();
        let mut changed = if pointer.is_some() { Value::NONE } else { self.load(whole)? };
        for (position, &lane) in (0..).zip(lanes.iter()) {
            let (part, lane) = (self.lane(ty, value, position), u32::from(lane));
            let path = [lane / whole.ty.columns(), lane % whole.ty.columns()];
            if let Some(pointer) = pointer {
                let indices = path.map(|index| self.builder.u32(index));
                let element = self.builder.access(pointer, &indices);
                self.builder.store(element, part);
            } else if whole.ty.lanes() == 1 {
                changed = part;
            } else {
                let mut operands = vec![changed, part];
                operands.extend(
                    if whole.ty.has_rows() { &path[..] } else { std::slice::from_ref(&lane) }
                        .iter()
                        .map(|&index| Value::literal(index)),
                );
                changed = self.builder.folded(Op::Insert, self.builder.type_of(changed), &operands);
            }
        }
        if pointer.is_some() { Ok(()) } else { self.store(whole, changed, span) }
    }

    /// Fails if a resource cannot be kept where its type is `expected`, which `vk::image_format` can cause.
    pub(super) fn check_held(&self, expected: Option<Type>, value: Value) -> Outcome<()> {
        if expected == Some(self.builder.type_of(value)) {
            return Ok(());
        }
        let failure =
            Failure::new(self.builder.span, "this resource has attributes of its own, so it cannot be kept here");
        Err(failure.help("it can be passed to a function, or given to a variable that never changes"))
    }
}
