//! Prints values, with parentheses where some language or some reader needs them.

use polyshade_base::Handle;
use polyshade_ir::{Flags, FunctionId, Length, Op, Scalar, Space, Swizzle, Type, TypeKind, Value, ValueKind};

use super::choices::Choice;
use super::schedule::Role;
use super::{Address, Node, Printer, Typed, emit};

/// How tightly an expression must bind to stand somewhere without parentheses.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub(crate) enum Level {
    /// All of a condition, or the right side of an assignment.
    Whole,
    /// An item of a list. Bitwise, logical and conditional operators bind no tighter, since WGSL does not mix them.
    Argument,
    Comparison,
    Sum,
    Product,
    Unary,
    Postfix,
}

const COMPONENTS: [char; 4] = ['x', 'y', 'z', 'w'];

/// The usual infix operator for `op` on `ty`, with spaces, and how tightly it binds.
#[inline]
fn operator(op: Op, ty: Type) -> Option<(&'static str, Level)> {
    use Op::*;
    Some(match op {
        Add => (" + ", Level::Sum),
        Sub => (" - ", Level::Sum),
        Mul | Scale | MatrixProduct => (" * ", Level::Product),
        Div | DivTotal => (" / ", Level::Product),
        Rem | RemTotal => (" % ", Level::Product),
        Equal => (" == ", Level::Comparison),
        NotEqual => (" != ", Level::Comparison),
        Less => (" < ", Level::Comparison),
        LessEqual => (" <= ", Level::Comparison),
        Greater => (" > ", Level::Comparison),
        GreaterEqual => (" >= ", Level::Comparison),
        And if ty == Type::BOOL => (" && ", Level::Argument),
        Or if ty == Type::BOOL => (" || ", Level::Argument),
        And => (" & ", Level::Argument),
        Or => (" | ", Level::Argument),
        Xor => (" ^ ", Level::Argument),
        ShiftLeft | ShiftLeftMasked => (" << ", Level::Argument),
        ShiftRight | ShiftRightMasked => (" >> ", Level::Argument),
        _ => return None,
    })
}

/// Whether `op` with a result of type `ty` has a compound assignment.
pub(super) fn assigns(op: Op, ty: Type) -> bool {
    let is_number = ty.scalar().is_some_and(|scalar| scalar != Scalar::Bool) && !ty.is_matrix();
    is_number && op != Op::MatrixProduct && operator(op, ty).is_some()
}

impl Printer<'_> {
    #[inline]
    pub fn value(&mut self, value: Value, level: Level) {
        match value.kind() {
            ValueKind::Local(index) if self.schedule.slots[index].role == Role::Inline => self.expression(index, level),
            ValueKind::Local(index) if self.syntax.is_wgsl && self.is_pointer_parameter(index) => {
                self.wrapped(level > Level::Unary, |p| emit!(p, '*', p.labels[index]));
            }
            ValueKind::Local(index) => emit!(self, self.labels[index]),
            ValueKind::Constant(constant) => self.constant(constant, level),
            ValueKind::Global(global) => self.global(global),
            ValueKind::Deferred(index) => emit!(self, self.override_label(index)),
            ValueKind::Literal(number) => emit!(self, number),
            ValueKind::Function(_) | ValueKind::None => {}
        }
    }

    #[inline]
    fn is_pointer_parameter(&self, index: usize) -> bool {
        self.code[index].op == Op::Parameter && self.module.types.as_pointer(self.code[index].ty).is_some()
    }

    #[inline]
    pub fn wrapped(&mut self, is_wrapped: bool, print: impl FnOnce(&mut Self)) {
        if is_wrapped {
            self.out.push('(');
        }
        print(self);
        if is_wrapped {
            self.out.push(')');
        }
    }

    /// The instruction that defines `value`, if it is written where it is used.
    #[inline]
    pub fn inline(&self, value: Value) -> Option<(Op, Value)> {
        let index = value.as_local().filter(|&index| self.schedule.slots[index].role == Role::Inline)?;
        Some((self.code[index].op, self.code.operands_at(index).first().copied().unwrap_or_default()))
    }

    pub(super) fn expression(&mut self, mut index: usize, level: Level) {
        // A chain of copies of a pointer can be of any length.
        while let (Op::Copy | Op::Access, &[only]) = (self.code[index].op, self.code.operands_at(index)) {
            if self.inline(only).is_none() {
                return self.value(only, level);
            }
            index = only.payload();
        }
        let (it, outer) = (self.node(index), self.span);
        if self.code.span(index).end != 0 {
            self.span = self.code.span(index);
        }
        if !self.dialect.expression(self, it, level) {
            self.usual(it, level);
        }
        self.span = outer;
    }

    /// Prints `it` as most languages do.
    #[inline]
    pub fn usual(&mut self, it: Node, level: Level) {
        match (it.op, it.operands) {
            (Op::Load, &[pointer, ..]) => self.value(pointer, level),
            (Op::Access | Op::Extract | Op::Index, &[base, ref indices @ ..]) => {
                self.value(base, Level::Postfix);
                let ty = self.type_of(base);
                self.parts(self.module.types.as_pointer(ty).map_or(ty, |it| it.pointee), indices, it);
            }
            (Op::Swizzle, &[vector, swizzle]) => {
                emit!(self, (vector, Level::Postfix), '.');
                let swizzle = Swizzle::from_operand(swizzle);
                (0..it.ty.rows()).for_each(|position| emit!(self, COMPONENTS[swizzle.get(position) as usize]));
            }
            (Op::Call, _) => self.call(it),
            (Op::Phi, _) => self.choice(self.schedule.choice(self.module, self.code, it.index), level),
            (Op::Select, &[condition, a, b]) if !self.syntax.is_wgsl && self.type_of(condition) == Type::BOOL => {
                self.choice(Choice::Ternary(condition, a, b), level);
            }
            (Op::Bitcast, &[value]) if self.plain(it.ty) == self.plain(self.type_of(value)) => self.value(value, level),
            (Op::Neg | Op::Not, &[value]) if self.dialect.has_operator(it.op, it.ty) => {
                let is_logical = it.ty.scalar() == Some(Scalar::Bool);
                let sign = if it.op == Op::Neg {
                    '-'
                } else if is_logical {
                    '!'
                } else {
                    '~'
                };
                self.wrapped(level > Level::Unary, |p| emit!(p, sign, Typed(value, Level::Postfix)));
            }
            (op, &[left, right])
                if operator(op, it.ty).is_some() && self.dialect.has_operator(op, self.type_of(left)) =>
            {
                self.infix(it, left, right, level);
            }
            _ => self.spell(it, level),
        }
    }

    /// The members, components and elements that `indices` pick from a value of type `ty`.
    pub fn parts(&mut self, mut ty: Type, indices: &[Value], it: Node) {
        for &index in indices {
            let number = match index.kind() {
                ValueKind::Literal(number) => Some(number.into()),
                _ => self.module.integer(index),
            };
            // Any element will do for an index out of range, and compilers refuse a constant one.
            let last = self.module.types.part_count(ty).map_or(i32::MAX as u32, |count| count.saturating_sub(1));
            let position = number.map(|number| number.clamp(0, last.into()) as u32);
            match (self.module.types.kind(ty), position) {
                (TypeKind::Struct(id), Some(position)) => emit!(self, '.', self.member_label(id, position as usize)),
                (TypeKind::Vector(..), Some(position)) => emit!(self, '.', COMPONENTS[position as usize]),
                (kind, _) => {
                    let is_resource = matches!(kind, TypeKind::BufferArray(..)) || self.is_handle(ty);
                    if matches!(kind, TypeKind::Array(_, Length::Fixed(_))) && !is_resource {
                        emit!(self, self.syntax.elements);
                    }
                    emit!(self, '[');
                    match position {
                        Some(position) => emit!(self, position),
                        None => self.index(index, is_resource, it.flags),
                    }
                    emit!(self, ']');
                }
            }
            ty = self.module.types.part(ty, position.unwrap_or(0) as usize).unwrap_or(ty);
        }
    }

    pub fn is_handle(&self, ty: Type) -> bool {
        polyshade_passes::handles::is_handle(self.module, ty)
    }

    fn index(&mut self, index: Value, is_resource: bool, flags: Flags) {
        let flags = flags | self.code.definition(index).map_or(flags, |(it, _)| it.flags);
        match self.syntax.non_uniform.filter(|_| is_resource && flags.contains(Flags::NON_UNIFORM)) {
            Some(marker) => emit!(self, marker, '(', index, ')'),
            None if matches!(self.type_of(index), Type::I32 | Type::U32) => self.value(index, Level::Whole),
            None => self.converted(index, Scalar::U32),
        }
    }

    fn infix(&mut self, it: Node, left: Value, right: Value, level: Level) {
        let Some((symbol, own)) = operator(it.op, it.ty) else { return };
        let (mut left_level, right_level) = match own {
            Level::Sum => (Level::Sum, Level::Product),
            Level::Product => (Level::Product, Level::Unary),
            Level::Comparison => (Level::Sum, Level::Sum),
            _ if it.ty == Type::BOOL => (Level::Comparison, Level::Comparison),
            _ => (Level::Unary, Level::Unary),
        };
        if matches!(it.op, Op::And | Op::Or | Op::Xor) && self.logical_op(left) == Some(it.op) {
            left_level = Level::Whole;
        }
        // In a list, WGSL would take `a < b, c > d` for a template.
        let is_ambiguous = self.syntax.is_wgsl
            && level == Level::Argument
            && (it.op == Op::Less || own == level && it.ty == Type::BOOL);
        self.wrapped(level > own || is_ambiguous, |p| {
            let narrow_right = p.narrowed(it.op, right);
            match narrow_right.map_or_else(|| p.narrowed(it.op, left), |_| None) {
                Some(scalar) => p.scalar_of(scalar, left_level),
                None if own == Level::Argument => emit!(p, Typed(left, left_level)),
                None => p.value(left, left_level),
            }
            emit!(p, symbol);
            match narrow_right {
                Some(scalar) => p.scalar_of(scalar, right_level),
                None => p.right_operand(it.op, right, right_level),
            }
        });
    }

    fn right_operand(&mut self, op: Op, value: Value, level: Level) {
        let is_shift = (Op::ShiftLeft..=Op::ShiftRightMasked).contains(&op);
        if self.syntax.is_wgsl && is_shift {
            self.converted_at(value, Scalar::U32, level)
        } else {
            self.value(value, level)
        }
    }

    fn converted_at(&mut self, value: Value, scalar: Scalar, level: Level) {
        if self.type_of(value).scalar() == Some(scalar) {
            self.value(value, level)
        } else {
            self.converted(value, scalar)
        }
    }

    /// The scalar that `vector` repeats, or a constant that repeats one, where `op` takes that instead.
    #[inline]
    fn narrowed(&self, op: Op, vector: Value) -> Option<Value> {
        if !matches!(op, Op::Add | Op::Sub | Op::Mul | Op::Div) {
            return None;
        }
        let Some(constant) = vector.as_constant() else {
            return self.inline(vector).filter(|&(op, _)| op == Op::Splat).map(|(_, scalar)| scalar);
        };
        let lanes = self.module.constants.lanes(constant);
        (self.module.constants.ty(constant).is_vector() && lanes.len() > 1 && lanes.iter().all(|&it| it == lanes[0]))
            .then_some(vector)
    }

    /// A scalar, or one component of a constant.
    fn scalar_of(&mut self, value: Value, level: Level) {
        let lane = value.as_constant().and_then(|constant| self.module.constants.lanes(constant).first());
        match (lane, self.type_of(value).scalar()) {
            (Some(&lane), Some(scalar)) => self.number(scalar, lane, level),
            _ => self.value(value, level),
        }
    }

    /// The ` += b` of a compound assignment whose value is `sum`.
    pub(super) fn compound(&mut self, sum: Value) {
        let it = self.node(sum.payload());
        let (right, symbol) = (it.operands[1], operator(it.op, it.ty).map_or("", |(symbol, _)| symbol.trim_end()));
        if matches!(it.op, Op::Add | Op::Sub) && self.module.integer(right) == Some(1) {
            return emit!(self, if it.op == Op::Add { "++" } else { "--" });
        }
        emit!(self, symbol, "= ");
        match self.narrowed(it.op, right) {
            Some(scalar) => self.scalar_of(scalar, Level::Whole),
            None => self.right_operand(it.op, right, Level::Whole),
        }
    }

    /// The operation at the top of `value`, counting a choice as the operator that it is written with.
    fn logical_op(&self, value: Value) -> Option<Op> {
        match self.inline(value)? {
            (Op::Phi, _) => match self.schedule.choice(self.module, self.code, value.payload()) {
                Choice::Logical(op, ..) => Some(op),
                Choice::Ternary(..) => None,
            },
            (op, _) => Some(op),
        }
    }

    fn choice(&mut self, choice: Choice, level: Level) {
        self.wrapped(level > Level::Argument || self.syntax.is_wgsl && level == Level::Argument, |p| match choice {
            Choice::Logical(op, is_negated, condition, other) => {
                let level =
                    |p: &Self, value| if p.logical_op(value) == Some(op) { Level::Whole } else { Level::Comparison };
                p.condition(condition, is_negated, level(p, condition));
                emit!(p, if op == Op::And { " && " } else { " || " }, (other, level(p, other)));
            }
            Choice::Ternary(condition, if_true, if_false) => {
                let [if_true, if_false] = [if_true, if_false].map(|value| Typed(value, Level::Comparison));
                emit!(p, (condition, Level::Comparison), " ? ", if_true, " : ", if_false);
            }
        });
    }

    /// `value`, or its negation.
    pub(super) fn condition(&mut self, value: Value, is_negated: bool, level: Level) {
        let Some((op, first)) = self.inline(value).filter(|_| is_negated) else {
            return if is_negated { emit!(self, '!', (value, Level::Postfix)) } else { self.value(value, level) };
        };
        let is_ordered = self.type_of(first).scalar().is_some_and(Scalar::is_integer);
        let opposite = match op {
            Op::Not => return self.value(first, if level == Level::Whole { level } else { Level::Comparison }),
            Op::Equal => Op::NotEqual,
            Op::NotEqual => Op::Equal,
            Op::Less if is_ordered => Op::GreaterEqual,
            Op::LessEqual if is_ordered => Op::Greater,
            Op::Greater if is_ordered => Op::LessEqual,
            Op::GreaterEqual if is_ordered => Op::Less,
            _ => return emit!(self, '!', (value, Level::Postfix)),
        };
        self.usual(Node { op: opposite, ..self.node(value.payload()) }, level);
    }

    fn call(&mut self, it: Node) {
        let callee = FunctionId::new(it.operands[0].payload());
        let Some((label, threaded)) = self.functions[callee].as_ref().map(|it| (it.label, it.threaded.clone())) else {
            return;
        };
        emit!(self, label, '(');
        self.list(&it.operands[1..], |p, &argument| {
            let pointer = p.module.types.as_pointer(p.type_of(argument)).filter(|it| it.space != Space::Physical);
            if self.syntax.is_wgsl && pointer.is_some() { emit!(p, Address(argument)) } else { emit!(p, argument) }
        });
        for global in threaded {
            self.separate();
            self.global(global);
        }
        if let Some((_, label)) = self.context {
            self.separate();
            emit!(self, label);
        }
        emit!(self, ')');
    }
}
