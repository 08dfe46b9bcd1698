//! Constructors and initializer lists.

use polyshade_base::{Span, limits};
use polyshade_cfamily::ast::{Expr, ExprId};
use polyshade_cfamily::lower::Components;
use polyshade_cfamily::{Failure, Outcome, bail};
use polyshade_ir::spirv::Op as Spv;
use polyshade_ir::{Image, ImageClass, Length, Op, Scalar, Type, TypeKind, Value};
use smallvec::SmallVec;

use super::Argument;
use crate::extensions::{Features, Gate};
use crate::lower::Lowerer;
use crate::lower::operand::{Form, Marks, Operand};
use crate::lower::types::Contents;

type Parts = SmallVec<[Value; 16]>;

const ADDRESS: Type = Type::of(Scalar::U64);
const ADDRESS_HALVES: Type = Type::vector(Scalar::U32, 2);

impl Lowerer<'_> {
    pub(super) fn construct(&mut self, ty: Type, arguments: &[Argument], span: Span) -> Outcome<Operand> {
        match ty.scalar() {
            Some(scalar)
                if !arguments.is_empty() && arguments.iter().all(|argument| argument.operand.ty.is_numeric()) =>
            {
                self.construct_numeric(ty, scalar, arguments, span)
            }
            _ => self.construct_other(ty, arguments, span),
        }
    }

    fn construct_other(&mut self, ty: Type, arguments: &[Argument], span: Span) -> Outcome<Operand> {
        let is_address = |this: &Self, ty| {
            ty == ADDRESS || ty == ADDRESS_HALVES || matches!(this.builder.kind(ty), TypeKind::Pointer(_))
        };
        let value = match (self.builder.kind(ty), arguments) {
            (TypeKind::Array(..) | TypeKind::Struct(_), [_, ..]) => {
                return self.aggregate(ty, arguments.len(), span, |this, position, part| {
                    let Argument { operand, span, .. } = arguments[position];
                    this.convert(operand, this.sized_like(part, operand.ty), span)
                });
            }
            (TypeKind::Combined(image), [texture, sampler])
                if self.can_combine(image, texture.operand.ty, sampler.operand.ty) =>
            {
                let form = Form::Pair(self.handle(texture.operand), self.handle(sampler.operand));
                return Ok(Operand { form, ..Operand::value(Value::NONE, ty).marked(texture.operand.marks) });
            }
            (_, [only]) if is_address(self, ty) && is_address(self, only.operand.ty) => {
                self.builder.bitcast(only.operand.get(), ty)
            }
            (TypeKind::AccelerationStructure, [only])
                if only.operand.ty == ADDRESS || only.operand.ty == ADDRESS_HALVES =>
            {
                self.raw(Spv::ConvertUToAccelerationStructureKHR, ty, &[only.operand.get()])
            }
            (TypeKind::Raw(_), [only]) if let Some(value) = self.construct_cooperative(ty, only.operand) => value,
            _ => return Err(self.no_constructor(ty, arguments, span)),
        };
        Ok(Operand::value(value, ty))
    }

    fn can_combine(&self, combined: Image, texture: Type, sampler: Type) -> bool {
        let is_sampler = matches!(self.builder.kind(sampler), TypeKind::Sampler(_));
        is_sampler && self.builder.kind(texture) == TypeKind::Image(Image { class: ImageClass::Sampled, ..combined })
    }

    fn construct_numeric(&mut self, ty: Type, scalar: Scalar, arguments: &[Argument], span: Span) -> Outcome<Operand> {
        let first = arguments[0].operand;
        match arguments {
            [_] if first.ty.with_scalar(scalar) == ty => return Ok(self.cast(first, scalar)),
            [_] if first.ty.is_scalar() && ty.is_vector() => {
                let component = self.cast(first, scalar);
                return Ok(self.widen(component, ty));
            }
            [_] if ty.is_matrix() && !first.ty.is_vector() => return Ok(self.reshape_matrix(ty, scalar, first)),
            _ => {}
        }
        let (mut parts, mut lanes, mut marks) = (Parts::new(), 0, Marks::empty());
        for &Argument { operand, span, .. } in arguments {
            if lanes >= ty.lanes() || ty.is_matrix() && operand.ty.is_matrix() {
                bail!(span, "this argument is one too many for `{}`", self.spell(ty));
            }
            // A whole vector can stay whole where it fits within one column.
            let room = ty.rows() as usize - lanes % ty.rows() as usize;
            if operand.ty.is_scalar() || operand.ty.is_vector() && operand.ty.lanes() <= room && !operand.is_early() {
                parts.push(self.cast(operand, scalar).get());
            } else {
                for lane in 0..operand.ty.lanes().min(ty.lanes() - lanes) as u32 {
                    let component = self.lane(operand, lane);
                    parts.push(self.cast(component, scalar).get());
                }
            }
            (lanes, marks) = (lanes + operand.ty.lanes(), marks | operand.marks);
        }
        if lanes < ty.lanes() {
            return Err(self.no_constructor(ty, arguments, span));
        }
        if ty.is_matrix() {
            parts = self.columns(ty.column(), &parts);
        }
        Ok(if ty.is_scalar() {
            Operand::value(parts[0], ty).marked(marks)
        } else {
            self.compute(Op::Construct, ty, &parts, marks)
        })
    }

    fn lane(&mut self, operand: Operand, lane: u32) -> Operand {
        let (ty, whole) = (operand.ty, operand.get());
        let column = if ty.is_matrix() { self.part(whole, lane / ty.rows()) } else { whole };
        Operand::value(self.part(column, lane % ty.rows()), ty.component()).marked(operand.marks)
    }

    /// Gathers scalars and vectors, none of which crosses the end of a column, into columns.
    fn columns(&mut self, column: Type, parts: &[Value]) -> Parts {
        let (mut columns, mut start, mut lanes) = (Parts::new(), 0, 0);
        for (position, &part) in parts.iter().enumerate() {
            lanes += self.builder.type_of(part).lanes();
            if lanes == column.lanes() {
                columns.push(if position == start {
                    part
                } else {
                    self.apply(Op::Construct, column, &parts[start..=position])
                });
                (start, lanes) = (position + 1, 0);
            }
        }
        columns
    }

    /// A matrix with a scalar on its diagonal, or another matrix in its corner and the identity elsewhere.
    fn reshape_matrix(&mut self, ty: Type, scalar: Scalar, source: Operand) -> Operand {
        let source = self.cast(source, scalar);
        let [zero, one] = [0, 1].map(|number| self.builder.integer(ty.component(), number));
        let mut columns = Parts::new();
        for column in 0..ty.columns() {
            let is_inside = source.ty.is_matrix() && column < source.ty.columns();
            if is_inside && source.ty.rows() >= ty.rows() && !source.is_early() {
                let whole = self.part(source.get(), column);
                columns.push((0..ty.rows() as u8).collect::<Components>().pick(&mut self.builder, whole));
                continue;
            }
            let component = |row| match (is_inside && row < source.ty.rows(), row == column) {
                (true, _) => self.lane(source, column * source.ty.rows() + row).get(),
                (_, true) if source.ty.is_scalar() => source.get(),
                (_, is_diagonal) => {
                    if is_diagonal {
                        one
                    } else {
                        zero
                    }
                }
            };
            let components: Parts = (0..ty.rows()).map(component).collect();
            columns.push(self.apply(Op::Construct, ty.column(), &components));
        }
        self.compute(Op::Construct, ty, &columns, source.marks)
    }

    /// `declared`, with the sizes that it lacks taken from `given`.
    fn sized_like(&self, declared: Type, given: Type) -> Type {
        match (self.builder.kind(declared), self.builder.kind(given)) {
            (TypeKind::Array(wanted, length), TypeKind::Array(element, has))
                if (length == Length::Runtime || length == has) && self.sized_like(wanted, element) == element =>
            {
                given
            }
            _ => declared,
        }
    }

    /// A composite of `count` parts, each of which `part` gives for its position and type. An array with no size gets one.
    fn aggregate(
        &mut self,
        mut ty: Type,
        count: usize,
        span: Span,
        mut part: impl FnMut(&mut Self, usize, Type) -> Outcome<Operand>,
    ) -> Outcome<Operand> {
        if count > limits::CONSTRUCTOR_OPERANDS {
            bail!(span, "a constructor is limited to {} arguments", limits::CONSTRUCTOR_OPERANDS);
        }
        let length = if let TypeKind::Array(_, length) = self.builder.kind(ty) { Some(length) } else { None };
        match self.builder.module.types.part_count(ty) {
            Some(expected) if expected as usize != count => {
                bail!(span, "`{}` has {expected} parts, not {count}", self.spell(ty))
            }
            None if length != Some(Length::Runtime) => bail!(span, "`{}` cannot be built from a list", self.spell(ty)),
            _ if self.contents(ty).contains(Contents::OPAQUE) => {
                bail!(span, "`{}` holds opaque objects", self.spell(ty))
            }
            _ => {}
        }
        let (mut parts, mut marks) = (Parts::with_capacity(count), Marks::empty());
        for position in 0..count {
            let next =
                part(self, position, self.builder.module.types.part(ty, position).expect("the count is checked"))?;
            if position == 0 && length.is_some() {
                ty = self.array_type(next.ty, Length::Fixed(count as u32), span)?;
            }
            parts.push(next.get());
            marks |= next.marks;
        }
        self.check_value_size(ty, span)?;
        self.builder.span = span;
        Ok(Operand::value(self.apply(Op::Construct, ty, &parts), ty).marked(marks))
    }

    /// The value of the initializer `expr` for a variable of the type `ty`, which may lack sizes.
    pub(in crate::lower) fn initializer(&mut self, expr: ExprId, ty: Type) -> Outcome<Operand> {
        let span = self.span(expr);
        let Expr::Initializers(list) = self.ast[expr] else {
            let value = self.value(expr)?;
            return self.convert(value, if ty.is_numeric() { ty } else { self.sized_like(ty, value.ty) }, span);
        };
        let items = &self.ast[list];
        if items.is_empty() {
            self.need(Features::NULL_INITIALIZER, span, "an empty initializer")?;
            if self.contents(ty).intersects(Contents::UNSIZED | Contents::OPAQUE) {
                bail!(span, "`{}` has no zero value", self.spell(ty));
            }
            return self.check_value_size(ty, span).map(|()| Operand::value(self.builder.zero(ty), ty));
        }
        self.profile.require(Gate::since(420, Gate::NEVER), span, "an initializer list")?;
        self.aggregate(ty, items.len(), span, |this, position, part| match this.ast[items[position]] {
            Expr::Initializers(inner) if inner.is_empty() => bail!(span, "`{{}}` can only initialize a whole variable"),
            _ => this.initializer(items[position], part),
        })
    }

    #[cold]
    fn no_constructor(&self, ty: Type, arguments: &[Argument], span: Span) -> Failure {
        let types = self.spell_all(arguments.iter().map(|argument| argument.operand.ty));
        Failure::new(span, format!("cannot construct `{}` from {types}", self.spell(ty)))
    }
}
