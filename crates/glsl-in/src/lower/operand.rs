//! What an expression gives, and reading and writing it.

use polyshade_base::Span;
use polyshade_cfamily::lower::Place;
use polyshade_cfamily::{Failure, Outcome, bail};
use polyshade_ir::{Flags, Instruction, Op, Type, Value};

use super::Lowerer;
use super::types::Contents;
use crate::words::Keywords;

#[derive(Clone, Copy)]
pub struct Operand {
    pub ty: Type,
    pub form: Form,
    pub marks: Marks,
    /// For a place behind a buffer reference, the alignment of its address; otherwise zero.
    pub alignment: u16,
}

#[derive(Clone, Copy)]
pub enum Form {
    Value(Value),
    Place(Place),
    /// A texture and a sampler that a constructor has combined.
    Pair(Value, Value),
}

bitflags::bitflags! {
    #[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Hash)]
    pub struct Marks: u8 {
        /// With neither this nor `HIGH`, as for a literal, it takes the precision of the other operands.
        const RELAXED = 1;
        const HIGH = 1 << 1;
        const NON_UNIFORM = 1 << 2;
        const READ_ONLY = 1 << 3;
        const WRITE_ONLY = 1 << 4;
        const VOLATILE = 1 << 5;
        const PRECISE = 1 << 6;

        const PRECISION = 0b11;
        /// What a value keeps of the place that it is read from.
        const OF_VALUES = 0b111;
    }
}

impl Marks {
    pub fn of(keywords: Keywords) -> Self {
        let pairs = [
            (Keywords::RELAXED, Self::RELAXED),
            (Keywords::HIGH, Self::HIGH),
            (Keywords::NON_UNIFORM, Self::NON_UNIFORM),
            (Keywords::READ_ONLY | Keywords::CONST, Self::READ_ONLY),
            (Keywords::WRITE_ONLY, Self::WRITE_ONLY),
            (Keywords::VOLATILE, Self::VOLATILE),
            (Keywords::PRECISE, Self::PRECISE),
        ];
        pairs.into_iter().filter(|pair| keywords.intersects(pair.0)).map(|pair| pair.1).collect()
    }

    #[inline]
    pub fn is_relaxed(self) -> bool {
        self & Self::PRECISION == Self::RELAXED
    }
}

impl Operand {
    pub const VOID: Self = Self::value(Value::NONE, Type::VOID);

    #[inline]
    pub const fn value(value: Value, ty: Type) -> Self {
        Self { ty, form: Form::Value(value), marks: Marks::empty(), alignment: 0 }
    }

    #[inline]
    pub fn place(pointer: Value, ty: Type, marks: Marks) -> Self {
        Self { ty, form: Form::Place(Place::whole(pointer)), marks, alignment: 0 }
    }

    /// The value of an operand that has been read; `NONE` for one that has not.
    #[inline]
    pub fn get(self) -> Value {
        if let Form::Value(value) = self.form { value } else { Value::NONE }
    }

    /// Whether it is a constant expression.
    #[inline]
    pub fn is_early(self) -> bool {
        self.get().as_constant().is_some() || self.get().is_deferred()
    }

    #[inline]
    pub fn marked(self, marks: Marks) -> Self {
        Self { marks: self.marks | marks & Marks::OF_VALUES, ..self }
    }
}

impl Lowerer<'_> {
    /// `operand` as a value. Textures and other opaque objects stay places, since some uses need their address.
    #[inline]
    pub(super) fn read(&mut self, operand: Operand, span: Span) -> Outcome<Operand> {
        match operand.form {
            Form::Place(place) if operand.ty.is_numeric() || self.is_readable(operand.ty, span)? => {
                self.load(place, operand, span)
            }
            _ => Ok(operand),
        }
    }

    fn is_readable(&mut self, ty: Type, span: Span) -> Outcome<bool> {
        let contents = self.contents(ty);
        if !contents.contains(Contents::OPAQUE) {
            if contents.contains(Contents::UNSIZED) {
                bail!(span, "`{}` has no size, so it cannot be used whole", self.spell(ty));
            }
            self.check_value_size(ty, span)?;
        }
        Ok(!contents.contains(Contents::OPAQUE))
    }

    #[inline]
    fn load(&mut self, place: Place, operand: Operand, span: Span) -> Outcome<Operand> {
        self.builder.span = span;
        if operand.alignment == 0
            && operand.marks.difference(Marks::PRECISION | Marks::READ_ONLY | Marks::PRECISE).is_empty()
        {
            return Ok(Operand::value(place.load(&mut self.builder), operand.ty).marked(operand.marks));
        }
        if operand.marks.contains(Marks::WRITE_ONLY) {
            bail!(span, "this is `writeonly`, so it cannot be read");
        }
        let value = self.with_access_flags(operand, |this| match place.components {
            None if operand.alignment != 0 => {
                this.builder.emit(Op::Load, operand.ty, &[place.pointer, Value::literal(operand.alignment.into())])
            }
            _ => place.load(&mut this.builder),
        });
        Ok(Operand::value(value, operand.ty).marked(operand.marks))
    }

    fn with_access_flags<T>(&mut self, operand: Operand, access: impl FnOnce(&mut Self) -> T) -> T {
        let first = self.builder.draft.code.len();
        let result = access(self);
        let code = &mut self.builder.draft.code;
        for index in (first..code.len()).filter(|_| operand.marks.intersects(Marks::VOLATILE | Marks::PRECISE)) {
            let Instruction { op, flags, .. } = &mut code[index];
            flags.set(Flags::VOLATILE, matches!(op, Op::Load | Op::Store) && operand.marks.contains(Marks::VOLATILE));
            flags.set(Flags::PRECISE, *op == Op::Store && operand.marks.contains(Marks::PRECISE));
        }
        result
    }

    /// The place of `operand`, which must be one that can be assigned.
    #[inline]
    pub(super) fn writable(&self, operand: Operand, span: Span) -> Outcome<Place> {
        match operand.form {
            Form::Place(place)
                if !operand.marks.contains(Marks::READ_ONLY)
                    && !place.components.is_some_and(|components| components.has_repeats())
                    && (operand.ty.is_numeric()
                        || !self.contents(operand.ty).intersects(Contents::OPAQUE | Contents::UNSIZED)) =>
            {
                Ok(place)
            }
            _ => Err(self.not_writable(operand, span)),
        }
    }

    #[cold]
    fn not_writable(&self, operand: Operand, span: Span) -> Failure {
        let reason = match operand.form {
            Form::Place(_) if operand.marks.contains(Marks::READ_ONLY) => "it is read-only".into(),
            Form::Place(Place { components: Some(_), .. }) => "the swizzle repeats a component".into(),
            Form::Place(_) => format!("its type is `{}`", self.spell(operand.ty)),
            _ => "it is a constant or a value, not a variable".into(),
        };
        Failure::new(span, format!("cannot assign to this: {reason}"))
    }

    /// Stores `value` in `target`, which has the same type.
    #[inline]
    pub(super) fn write(&mut self, target: Operand, value: Value, span: Span) -> Outcome<()> {
        let place = self.writable(target, span)?;
        self.builder.span = span;
        self.with_access_flags(target, |this| match place.components {
            None if target.alignment != 0 => {
                this.builder.statement(Op::Store, &[place.pointer, value, Value::literal(target.alignment.into())]);
            }
            _ => place.store(&mut this.builder, value),
        });
        Ok(())
    }

    /// The pointer to `operand`, which must be a variable or a part of one.
    pub(super) fn address(&mut self, operand: Operand, span: Span) -> Outcome<Value> {
        let pointer = if let Form::Place(place) = operand.form { place.to_pointer(&mut self.builder) } else { None };
        pointer.ok_or_else(|| Failure::new(span, "expected a variable, or a part of one"))
    }

    /// The value of an opaque object such as a texture.
    pub(super) fn handle(&mut self, operand: Operand) -> Value {
        match operand.form {
            Form::Place(place) => place.load(&mut self.builder),
            Form::Value(value) | Form::Pair(value, _) => value,
        }
    }
}
