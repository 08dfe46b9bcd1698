//! Members, swizzles, indices and `.length()`.

use polyshade_base::{Name, Span, closest_match};
use polyshade_cfamily::ast::ExprId;
use polyshade_cfamily::lower::{Components, Place};
use polyshade_cfamily::{Failure, Outcome, bail};
use polyshade_ir::{Flags, LayoutKind, Length, Op, Pointer, Qualifiers, Scalar, Space, Swizzle, Type, TypeKind, Value};

use crate::lower::Lowerer;
use crate::lower::operand::{Form, Marks, Operand};
use crate::lower::types::Sizing;

impl Lowerer<'_> {
    #[inline(never)]
    pub(super) fn member(&mut self, base: ExprId, name: Name, span: Span) -> Outcome<Operand> {
        let mut whole = self.expression(base)?;
        if whole.ty.is_numeric() && !whole.ty.is_matrix() {
            return self.swizzle(whole, name, span);
        }
        if let Some(pointer) = self.builder.module.types.as_pointer(whole.ty) {
            let (address, referent) = (self.read(whole, span)?.get(), self.globals.references[&pointer.pointee]);
            whole = Operand {
                alignment: referent.alignment.min(1 << 12) as u16,
                ..Operand::place(address, pointer.pointee, referent.marks | whole.marks & Marks::VOLATILE)
            };
        }
        match self.member_position(whole.ty, name) {
            Some(position) => Ok(self.struct_member(whole, position, span)),
            None => Err(self.no_member(whole.ty, name, span)),
        }
    }

    pub(in crate::lower) fn struct_member(&mut self, whole: Operand, position: u32, span: Span) -> Operand {
        let member = &self.builder.module.types.members(whole.ty)[position as usize];
        let (ty, qualifiers) =
            (member.ty, member.attributes.as_ref().map_or(Qualifiers::empty(), |given| given.qualifiers));
        let mut marks = (whole.marks - Marks::PRECISION)
            | if qualifiers.contains(Qualifiers::RELAXED) { Marks::RELAXED } else { Marks::HIGH };
        for (qualifier, mark) in [
            (Qualifiers::READ_ONLY, Marks::READ_ONLY),
            (Qualifiers::WRITE_ONLY, Marks::WRITE_ONLY),
            (Qualifiers::VOLATILE, Marks::VOLATILE),
        ] {
            marks.set(mark, marks.contains(mark) || qualifiers.contains(qualifier));
        }
        if self.precise.as_ref().is_some_and(|names| names.contains(&member.name)) {
            marks |= Marks::PRECISE;
        }
        self.builder.span = span;
        match whole.form {
            Form::Place(place) => {
                let index = self.builder.u32(position);
                Operand { marks, ..self.step_into(whole, place.pointer, index, position) }
            }
            _ => Operand::value(self.part(whole.get(), position), ty).marked(marks),
        }
    }

    /// The part of the place `whole` at `index`, which is the constant `position` for a struct.
    #[inline]
    pub(in crate::lower) fn step_into(&mut self, whole: Operand, base: Value, index: Value, position: u32) -> Operand {
        let outer = self.builder.pointer_of(base);
        let inner = self.builder.module.part_pointer(outer, position as usize).expect("the step is checked");
        let ty = self.builder.module.types.pointer(inner);
        let alignment = if whole.alignment == 0 { 0 } else { self.alignment_in(whole.alignment, outer, position) };
        Operand {
            alignment,
            ..Operand::place(self.builder.emit(Op::Access, ty, &[base, index]), inner.pointee, whole.marks)
        }
    }

    /// The alignment of a part of what has the alignment `whole`.
    fn alignment_in(&self, whole: u16, outer: Pointer, position: u32) -> u16 {
        let distance = match *self.builder.module.layouts.kind(outer.layout) {
            LayoutKind::Struct { ref members, .. } => members[position as usize].offset,
            LayoutKind::Array { stride, .. } | LayoutKind::Matrix { stride, row_major: false } => stride,
            _ => 1,
        };
        1 << (u32::from(whole) | distance).trailing_zeros()
    }

    #[inline]
    fn swizzle(&mut self, whole: Operand, name: Name, span: Span) -> Outcome<Operand> {
        let fits = |picked: &Components| picked.iter().all(|&component| u32::from(component) < whole.ty.rows());
        let components = Components::parse(self.text(name), &[b"xyzw", b"rgba", b"stpq"]).filter(fits);
        let Some((components, scalar)) =
            components.zip(whole.ty.scalar()).filter(|_| whole.ty.is_vector() || !self.profile.is_es)
        else {
            return Err(self.no_member(whole.ty, name, span));
        };
        let ty = Type::vector(scalar, components.len() as u32);
        self.builder.span = span;
        let form = match (whole.form, &*components) {
            (Form::Place(place), _) => Form::Place(place.swizzle(components)),
            _ if !whole.get().is_deferred() => Form::Value(components.pick(&mut self.builder, whole.get())),
            _ if whole.ty.is_scalar() => return Ok(self.widen(whole, ty)),
            (_, &[only]) => Form::Value(self.part(whole.get(), only.into())),
            _ => {
                let swizzle = Swizzle::new(components.iter().map(|&component| component.into()));
                Form::Value(self.apply(Op::Swizzle, ty, &[whole.get(), swizzle.to_operand()]))
            }
        };
        Ok(Operand { ty, form, ..whole })
    }

    #[cold]
    fn no_member(&self, ty: Type, name: Name, span: Span) -> Failure {
        let failure = Failure::new(span, format!("`{}` has no member `{}`", self.spell(ty), self.text(name)));
        let known = self.builder.module.types.members(ty).iter().map(|member| self.text(member.name));
        match closest_match(self.text(name), known) {
            Some(close) => failure.help(format!("did you mean `{close}`?")),
            None => failure,
        }
    }

    #[inline(never)]
    pub(super) fn index(&mut self, base: ExprId, index: ExprId, span: Span) -> Outcome<Operand> {
        let (whole, at) = (self.expression(base)?, self.value(index)?);
        self.index_operand(whole, at, span)
    }

    fn index_operand(&mut self, whole: Operand, at: Operand, span: Span) -> Outcome<Operand> {
        if !at.ty.is_scalar() || !at.ty.scalar().is_some_and(Scalar::is_integer) {
            return Err(self.mismatch(at, span, "an integer index"));
        }
        self.builder.span = span;
        let length = match self.builder.kind(whole.ty) {
            TypeKind::Array(_, length) | TypeKind::BufferArray(_, length) => length,
            TypeKind::Vector(_, count) | TypeKind::Matrix(_, count, _) => Length::Fixed(count),
            TypeKind::Pointer(_) => {
                return self.read(whole, span).and_then(|reference| self.offset_reference(reference, at, false, span));
            }
            _ if self.cooperative(whole.ty).is_some() => return Ok(self.cooperative_component(whole, at)),
            _ => bail!(span, "`{}` cannot be indexed", self.spell(whole.ty)),
        };
        let known = self.builder.module.integer(at.get());
        self.check_index(length, known, whole.ty, span)?;
        let ty = self.builder.module.types.part(whole.ty, 0).expect("the type has parts");
        let value = match (whole.form, known) {
            (Form::Place(place @ Place { components: Some(_), .. }), _) => {
                return Ok(Operand {
                    ty,
                    form: Form::Place(place.index(&mut self.builder, at.get())),
                    alignment: 0,
                    ..whole
                });
            }
            (Form::Place(place), _) => {
                let part = self.step_into(whole, place.pointer, at.get(), 0);
                if at.marks.contains(Marks::NON_UNIFORM) && self.picks_resource(place.pointer) {
                    self.mark_non_uniform(part);
                }
                return Ok(part);
            }
            (_, Some(position)) if matches!(length, Length::Fixed(_)) => self.part(whole.get(), position as u32),
            _ => self.builder.emit(Op::Index, ty, &[whole.get(), at.get()]),
        };
        Ok(Operand::value(value, ty).marked(whole.marks))
    }

    fn picks_resource(&self, array: Value) -> bool {
        let pointer = self.builder.pointer_of(array);
        pointer.space == Space::Handle || matches!(self.builder.kind(pointer.pointee), TypeKind::BufferArray(..))
    }

    /// Flags the access that picked the resource which `operand` is or lies in.
    pub(super) fn mark_non_uniform(&mut self, operand: Operand) {
        let roots = match operand.form {
            Form::Place(place) => [place.pointer, Value::NONE],
            Form::Pair(texture, sampler) => [texture, sampler],
            Form::Value(_) => return,
        };
        for mut value in roots {
            while let Some((instruction, &[base, ..])) = self.builder.draft.code.definition(value)
                && matches!(instruction.op, Op::Access | Op::Load)
            {
                if instruction.op == Op::Access && self.picks_resource(base) {
                    self.builder.flag(value, Flags::NON_UNIFORM);
                }
                value = base;
            }
        }
    }

    fn check_index(&mut self, length: Length, known: Option<i128>, ty: Type, span: Span) -> Outcome<()> {
        let implicit = Self::as_implicit(length);
        let count = self.default_length(length).filter(|_| implicit.is_some() || matches!(length, Length::Fixed(_)));
        match (known, implicit.map(|index| &mut self.types.implicit[index])) {
            (Some(number), _) if !(0..count.unwrap_or(0x7fff_ffff).into()).contains(&number) => {
                bail!(span, "the index {number} is out of bounds for `{}`", self.spell(ty));
            }
            (Some(number), Some(implicit)) => implicit.used = implicit.used.max(number as u32 + 1),
            (None, Some(implicit)) if matches!(implicit.source, Sizing::Use | Sizing::Single) => {
                bail!(span, "this array needs a size before an index that is not constant can be used");
            }
            _ => {}
        }
        Ok(())
    }

    /// `base.length()`
    pub(super) fn length_of(&mut self, base: ExprId, span: Span) -> Outcome<Operand> {
        let start = self.builder.draft.code.len();
        let whole = self.expression(base)?;
        let value = match self.builder.kind(whole.ty) {
            TypeKind::Array(_, Length::Runtime)
                if let Form::Place(place) = whole.form
                    && !self.picks_resource(place.pointer) =>
            {
                let length = self.builder.emit(Op::ArrayLength, Type::U32, &[place.pointer]);
                return Ok(self.cast(Operand::value(length, Type::U32), Scalar::I32).marked(Marks::HIGH));
            }
            TypeKind::Array(_, Length::Deferred(value)) | TypeKind::BufferArray(_, Length::Deferred(value))
                if value.is_deferred() =>
            {
                value
            }
            TypeKind::Array(_, length) | TypeKind::BufferArray(_, length) => match self.default_length(length) {
                Some(count) => self.builder.u32(count),
                None => bail!(span, "this array has no size yet"),
            },
            TypeKind::Vector(_, count) | TypeKind::Matrix(_, count, _) => self.builder.u32(count),
            _ if self.cooperative(whole.ty).is_some() => return Ok(self.cooperative_length(whole.ty)),
            _ => bail!(span, "`{}` has no length", self.spell(whole.ty)),
        };
        if !self.ast.exprs[base].may_write {
            self.builder.draft.code.truncate(start);
        }
        Ok(self.cast(Operand::value(value, self.builder.type_of(value)), Scalar::I32))
    }
}
