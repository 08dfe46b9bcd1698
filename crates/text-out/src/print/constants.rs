//! Prints constants. An array or a struct is declared once, at module scope.

use polyshade_ir::{Constant, ConstantKind, Scalar, Type};

use super::{Label, Level, Printer, emit};

impl Printer<'_> {
    pub(super) fn constant(&mut self, constant: Constant, level: Level) {
        let ty = self.module.constants.ty(constant);
        match (self.module.constants.kind(constant), ty.scalar()) {
            (ConstantKind::Numeric(&[lane]), Some(scalar)) => self.number(scalar, lane, level),
            (ConstantKind::Numeric(lanes), _) => self.numbers(ty, lanes),
            (ConstantKind::Aggregate(_), _) if self.is_constant => self.aggregate(constant, true),
            (ConstantKind::Aggregate(_), _) => emit!(self, self.constant_label(constant)),
            // DXC cannot take a part of a cast.
            (ConstantKind::Zero, _) if self.syntax.refuses_undefined && level == Level::Postfix => {
                emit!(self, self.constant_label(constant))
            }
            _ => self.zero(ty, level),
        }
    }

    /// The zero value of any type.
    pub fn zero(&mut self, ty: Type, level: Level) {
        match (self.plain(ty), self.plain(ty).scalar()) {
            (ty, Some(scalar)) if ty.is_scalar() => self.number(scalar, 0, level),
            (ty, Some(_)) => self.numbers(ty, &[0; 16][..ty.lanes()]),
            _ => self.dialect.zero(self, ty),
        }
    }

    #[inline]
    pub fn number(&mut self, scalar: Scalar, lane: u64, level: Level) {
        let sign = 1 << (scalar.bits() - 1);
        if scalar.is_unsigned() || lane & sign == 0 {
            return self
                .wrapped(level == Level::Postfix && scalar != Scalar::Bool, |p| p.dialect.literal(p, scalar, lane));
        }
        if scalar.is_signed() && scalar.bytes() < 4 {
            // In C++, negating it would make an `int` of it.
            return emit!(self, Type::of(scalar), "(-", -scalar.integer(lane) as u32, ')');
        }
        if scalar.is_signed() && lane == sign {
            // The least integer has no positive counterpart to negate.
            return self.wrapped(true, |p| {
                p.number(scalar, lane + 1, Level::Sum);
                emit!(p, " - ");
                p.dialect.literal(p, scalar, 1);
            });
        }
        let magnitude = if scalar.is_float() { lane ^ sign } else { scalar.lane_from_integer(-scalar.integer(lane)) };
        self.wrapped(level > Level::Unary, |p| {
            emit!(p, '-');
            p.dialect.literal(p, scalar, magnitude);
        });
    }

    fn numbers(&mut self, ty: Type, lanes: &[u64]) {
        let Some(scalar) = ty.scalar() else { return };
        emit!(self, ty, '(');
        if ty.is_matrix() {
            self.list(lanes.chunks(ty.rows() as usize), |p, column| p.numbers(ty.column(), column));
        } else {
            // HLSL's constructors take every component.
            let is_splat = !self.syntax.has_untyped_integers && lanes.iter().all(|&lane| lane == lanes[0]);
            self.list(&lanes[..if is_splat { 1 } else { lanes.len() }], |p, &lane| {
                p.number(scalar, lane, Level::Argument)
            });
        }
        emit!(self, ')');
    }

    /// The shortest digits that give back a finite float, with a point or an exponent.
    #[inline]
    pub fn float(&mut self, scalar: Scalar, lane: u64) {
        let (number, mut buffer) = (scalar.float(lane), zmij::Buffer::new());
        // The shortest form of the greatest `f32` lies above it, where compilers see an overflow.
        // That of one other comes out wrong where it is read as an `f64` first.
        let is_narrow = scalar != Scalar::F64 && ![f32::MAX.to_bits(), 0x15ae_43fd].contains(&(lane as u32));
        self.out.push_str(if is_narrow { buffer.format_finite(number as f32) } else { buffer.format_finite(number) });
    }

    fn aggregate(&mut self, constant: Constant, is_outermost: bool) {
        let ConstantKind::Aggregate(parts) = self.module.constants.kind(constant) else {
            return self.constant(constant, Level::Argument);
        };
        let close = self.dialect.open_aggregate(self, self.module.constants.ty(constant), is_outermost);
        let mut line_start = self.out.len();
        for (position, &part) in parts.iter().enumerate() {
            if self.out.len() - line_start > 80 {
                emit!(self, ",\n    ");
                line_start = self.out.len();
            } else if position > 0 {
                emit!(self, ", ");
            }
            self.aggregate(part, false);
        }
        emit!(self, close);
    }

    fn constant_label(&mut self, constant: Constant) -> Label {
        if let Some(&label) = self.constants.get(&constant) {
            return label;
        }
        let (label, ty) = (self.namer.fresh("table"), self.module.constants.ty(constant));
        self.constants.insert(constant, label);
        self.declare(|p| {
            emit!(p, p.syntax.constant);
            if self.syntax.is_wgsl {
                emit!(p, label)
            } else {
                p.dialect.declarator(p, ty, label)
            }
            p.initializer(constant.into());
            emit!(p, ";\n");
        });
        label
    }

    /// ` = ` and a constant expression, if `value` is present.
    pub fn initializer(&mut self, value: polyshade_ir::Value) {
        if value.as_constant().is_some_and(|constant| self.module.constants.kind(constant) != ConstantKind::Undefined) {
            let outer = std::mem::replace(&mut self.is_constant, true);
            emit!(self, " = ", (value, Level::Whole));
            self.is_constant = outer;
        }
    }
}
