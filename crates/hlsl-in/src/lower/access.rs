//! Members, swizzles and indices.

use polyshade_base::{Name, Span};
use polyshade_cfamily::ast::{Expr, ExprId};
use polyshade_cfamily::lower::{Components, Fold, Place};
use polyshade_cfamily::{Failure, Outcome, bail};
use polyshade_ir::{Flags, Op, Scalar, Value};

use super::call::Arg;
use super::{Lowerer, Meaning, Operand, Repr};
use crate::syntax::Modifiers;
use crate::types::{Base, Buffer, Instance, Kind, Object, Ty};

impl Lowerer<'_> {
    pub(super) fn member_expr(&mut self, base: ExprId, name: Name, span: Span) -> Outcome<Operand> {
        let base = self.expr(base)?;
        self.builder.span = span;
        if self.types.decayed(base.ty).is_numeric() {
            return self.swizzle(base, name, span);
        }
        let base = self.through_buffer(base)?;
        match self.find_member(base.ty, name, span)? {
            Some(Meaning::Field(owner, index)) => self.field(base, owner, index, span),
            Some(meaning) => self.operand_of(meaning, span),
            None => match self.types.array(base.ty) {
                Some((_, length @ 1..)) if self.text(name) == "Length" => {
                    Ok(Operand::value(Ty::UINT, self.builder.u32(length)))
                }
                _ => Err(self.no_member(base.ty, name, span)),
            },
        }
    }

    /// `operand`, or if it is a constant buffer, the struct in it.
    #[inline]
    pub(super) fn through_buffer(&mut self, operand: Operand) -> Outcome<Operand> {
        match self.types.object(operand.ty) {
            Some(Instance { object: Object::Buffer(Buffer::Constant | Buffer::Texture), .. }) => {
                self.buffer_contents(operand)
            }
            _ => Ok(operand),
        }
    }

    /// What `name` is in the struct `ty` or its bases.
    #[inline]
    pub(super) fn find_member(&mut self, ty: Ty, name: Name, span: Span) -> Outcome<Option<Meaning>> {
        let Some(record) = self.types.record(ty) else { return Ok(None) };
        self.complete(ty, span)?;
        let scope = self.open_record(record, span)?;
        self.symbols.find(scope, name, u32::MAX).map(|entity| self.entity_meaning(entity, scope)).transpose()
    }

    #[cold]
    pub(super) fn no_member(&self, ty: Ty, name: Name, span: Span) -> Failure {
        let failure = Failure::new(span, format!("`{}` has no member `{}`", self.show(ty), self.text(name)));
        let fields = self.types.record(ty).map_or(&[][..], |record| &self.types.records[record].fields);
        match polyshade_base::closest_match(self.text(name), fields.iter().map(|field| self.text(field.name))) {
            Some(similar) => failure.help(format!("did you mean `{similar}`?")),
            None => failure,
        }
    }

    /// The field at `index` of the struct `owner`, which `base` is or derives from.
    pub(super) fn field(&mut self, base: Operand, owner: Ty, index: u32, span: Span) -> Outcome<Operand> {
        let base = if base.ty == owner { base } else { self.convert(base, owner, false, span)? };
        let record = self.types.record(owner).expect("the owner is a struct");
        let field = self.types.records[record].fields[index as usize];
        let repr = match (base.repr, field.bits) {
            (Repr::Place(place), bits) => {
                let pointer = self.builder.access_at(place.pointer, field.member);
                if field.modifiers.contains(Modifiers::PRECISE) {
                    self.mark_precise(pointer);
                }
                bits.map_or(Repr::Place(Place::whole(pointer)), |(offset, width)| Repr::Bits(pointer, offset, width))
            }
            (Repr::Bundle(bundle), None) => {
                return self.operand_of(self.uniforms.bundles[bundle as usize][field.member as usize], span);
            }
            (Repr::Varying(varying, vertex), None) if let Some(part) = self.varying_field(varying, vertex, index) => {
                part
            }
            (_, bits) => {
                let whole = self.load(base)?;
                let member = self.builder.part(whole, field.member);
                Repr::Value(bits.map_or(member, |(offset, width)| self.extract_bits(member, field.ty, offset, width)))
            }
        };
        Ok(base.part(field.ty, repr))
    }

    fn swizzle(&mut self, base: Operand, name: Name, span: Span) -> Outcome<Operand> {
        let ty = self.types.decayed(base.ty);
        let lanes = match ty.is_matrix() {
            true => matrix_lanes(self.text(name), ty),
            false => Components::parse(self.text(name), &[b"xyzw", b"rgba"])
                .filter(|lanes| lanes.iter().all(|&lane| u32::from(lane) < ty.lanes())),
        };
        match lanes {
            Some(lanes) => self.lanes_of(Operand { ty, ..base }, lanes, Ty::with_size(ty.base(), lanes.len() as u32)),
            None => Err(self.no_member(ty, name, span)),
        }
    }

    /// Some lanes of a numeric operand, as `ty`.
    fn lanes_of(&mut self, base: Operand, lanes: Components, ty: Ty) -> Outcome<Operand> {
        let repr = match base.repr {
            Repr::Place(place) if !base.ty.has_rows() => Repr::Place(place.swizzle(lanes)),
            Repr::Lanes(whole, first) => Repr::Lanes(whole, first.then(lanes)),
            Repr::Place(_) | Repr::Texel(_) | Repr::Varying(..) => {
                self.wholes.push(base);
                Repr::Lanes(self.wholes.len() as u32 - 1, lanes)
            }
            Repr::Bits(..) | Repr::Lane(..) if lanes.len() == 1 => base.repr,
            _ => {
                let value = self.load(base)?;
                Repr::Value(self.pick_lanes(base.ty, value, lanes))
            }
        };
        Ok(base.part(ty, repr))
    }

    pub(super) fn index_expr(&mut self, base: ExprId, index: ExprId, span: Span) -> Outcome<Operand> {
        if let Expr::Index(selector, level) = self.ast[base]
            && let Expr::Member(texture, name) = self.ast[selector]
            && let word @ ("mips" | "sample") = self.text(name)
        {
            let is_sample = word == "sample";
            if self.unevaluated(|this| this.expr(texture)).is_ok_and(|operand| self.types.is_resource(operand.ty)) {
                return self.texel_at_level(texture, is_sample, level, index, span);
            }
        }
        let base = self.expr(base)?;
        let marked = self.resources.non_uniform_calls;
        self.resources.open_indices += 1;
        let operand = self.expr(index);
        self.resources.open_indices -= 1;
        let mut operand = operand?;
        self.builder.span = span;
        if self.resources.non_uniform_calls != marked {
            self.resources.non_uniform_escapes |= self.types.record(base.ty).is_some();
            operand = self.non_uniform_index(base, operand)?;
        }
        match self.types.record(base.ty) {
            Some(_) => self.call_operator("[]", base, &[Arg::new(operand, self.ast.span(index))], span),
            None => self.index(base, operand, span),
        }
    }

    /// An index in which `NonUniformResourceIndex` occurs, flagged as a whole if it chooses a resource.
    fn non_uniform_index(&mut self, base: Operand, index: Operand) -> Outcome<Operand> {
        if !matches!(base.repr, Repr::Bound(..)) && !matches!(self.types.kind(base.ty), Kind::Heap { .. }) {
            return Ok(index);
        }
        let value = self.load(index)?;
        Ok(Operand::value(
            index.ty,
            if value.as_local().is_some() { self.builder.flag(value, Flags::NON_UNIFORM) } else { value },
        ))
    }

    /// `base[index]`
    pub(super) fn index(&mut self, base: Operand, index: Operand, span: Span) -> Outcome<Operand> {
        let (element, length) = match (self.types.kind(base.ty), self.types.array(base.ty)) {
            (_, Some(array)) => array,
            (Kind::Numeric, _) if base.ty.is_matrix() => (base.ty.row(), base.ty.rows()),
            (Kind::Numeric, _) if base.ty.is_vector() => (base.ty.component(), base.ty.columns()),
            (Kind::Object(Instance { object: Object::Texture(_), .. }), _) => return self.texel(base, index, span),
            (Kind::Object(Instance { object: Object::Buffer(Buffer::Structured(_)), .. }), _) => {
                let index = self.integer_index(index, span)?;
                let index = if index.as_constant().is_some() { self.convert_scalar(index, Scalar::U32) } else { index };
                return self.buffer_element(base, index);
            }
            (Kind::Heap { is_element: false, has_samplers }, _) => {
                let ty = self.types.intern(Kind::Heap { is_element: true, has_samplers });
                return Ok(Operand::value(ty, self.converted(index, Ty::UINT, span)?));
            }
            _ => bail!(span, "`{}` cannot be indexed", self.show(base.ty)),
        };
        let index = self.integer_index(index, span)?;
        let known = self.builder.module.integer(index);
        let inside =
            known.filter(|&known| known >= 0 && (length == 0 || known < length.into())).map(|known| known as u32);
        if let (Some(known), None) = (known, inside) {
            // DXC lets this pass in code that turns out to be dead, as it often is in a template or behind a macro.
            self.warn(span, format!("the index {known} is outside `{}`", self.show(base.ty)));
            let first = Operand::value(Ty::UINT, self.builder.u32(0));
            return self.index(base, first, span);
        }
        if base.ty.is_numeric() && !base.ty.has_rows() {
            return self.component(base, element, index, inside);
        }
        let repr = match (base.repr, inside) {
            (Repr::Place(place), _) => Repr::Place(place.index(&mut self.builder, index)),
            (Repr::Bound(resource, first), _) => Repr::Bound(resource, self.resource_index(first, index, element)),
            (Repr::Bundle(bundle), Some(known)) => {
                return self.operand_of(self.uniforms.bundles[bundle as usize][known as usize], span);
            }
            (Repr::Varying(varying, vertex), _)
                if let Some(part) = self.varying_element(varying, vertex, index, inside) =>
            {
                part
            }
            _ => Repr::Value(self.part_of_value(base, element, index, inside)?),
        };
        Ok(base.part(element, repr))
    }

    /// A component of a vector, or a row of a matrix that is one in the IR.
    fn component(&mut self, base: Operand, element: Ty, index: Value, known: Option<u32>) -> Outcome<Operand> {
        match (base.repr, known) {
            _ if element.lanes() == base.ty.lanes() => Ok(Operand { ty: element, ..base }),
            (_, Some(known)) => self.lanes_of(base, [known as u8].into_iter().collect(), element),
            (Repr::Place(place), None) => Ok(base.part(element, Repr::Place(place.index(&mut self.builder, index)))),
            (Repr::Texel(_) | Repr::Varying(..) | Repr::Lanes(..), None) => {
                self.wholes.push(base);
                Ok(base.part(element, Repr::Lane(self.wholes.len() as u32 - 1, index)))
            }
            _ => {
                let base = self.concrete(base)?;
                let element = element.with_base(base.ty.base());
                self.part_of_value(base, element, index, None).map(|value| Operand::value(element, value))
            }
        }
    }

    fn part_of_value(&mut self, base: Operand, element: Ty, index: Value, known: Option<u32>) -> Outcome<Value> {
        let (whole, lowered) = (self.load(base)?, self.lowered(element)?);
        Ok(match known {
            Some(known) => self.builder.part(whole, known),
            None => self.builder.emit(Op::Index, lowered, &[whole, index]),
        })
    }

    /// `operand` as a 32-bit integer of either sign.
    fn integer_index(&mut self, operand: Operand, span: Span) -> Outcome<Value> {
        let ty = self.types.decayed(operand.ty);
        let is_signed = ty.is_numeric() && (ty.base().scalar().is_signed() || ty.base().is_float());
        self.converted(operand, Ty::of(if is_signed { Base::Int } else { Base::Uint }), span)
    }
}

/// The lanes that `_m00_m11` or `_11_22` picks from a matrix.
fn matrix_lanes(text: &str, ty: Ty) -> Option<Components> {
    let elements = text.strip_prefix('_')?.split('_');
    let first = if text.starts_with("_m") { b'0' } else { b'1' };
    let lane = |element: &str| match (first, element.as_bytes()) {
        (b'0', &[b'm', row, column]) | (b'1', &[row, column]) => {
            let (row, column) = (u32::from(row.checked_sub(first)?), u32::from(column.checked_sub(first)?));
            (row < ty.rows() && column < ty.columns()).then(|| (row * ty.columns() + column) as u8)
        }
        _ => None,
    };
    let lanes: smallvec::SmallVec<[u8; 4]> = elements.map(lane).collect::<Option<_>>()?;
    (lanes.len() <= 4).then(|| lanes.into_iter().collect())
}
