//! Indices, members and swizzles.

use polyshade_base::{Diagnostic, Name, Span};
use polyshade_ir::eval::Status;
use polyshade_ir::{Flags, Length, Op, Pointer, Scalar, Space, Swizzle, Type, TypeKind, Value};
use smallvec::SmallVec;

use crate::check::{Category, Checker, Operand};
use crate::syntax::ast::{ExpressionId, ExpressionKind};
use crate::{Outcome, Reported, unknown_name};

/// A run of steps into memory, which becomes one instruction.
struct Path {
    /// The base pointer, then the indices.
    operands: SmallVec<[Value; 6]>,
    pointer: Pointer,
    category: Category,
    flags: Flags,
    at: ExpressionId,
}

/// What a name after a `.` picks.
#[derive(Clone, Copy)]
enum Selection {
    One(u32),
    Several(Swizzle, Type),
}

impl Checker<'_> {
    /// Evaluates `a.b[c].d…` from the left, in a loop.
    #[inline(never)]
    pub(super) fn access_chain(&mut self, last: ExpressionId) -> Outcome<Operand> {
        let (mark, mut first) = (self.spine.len(), last);
        while let ExpressionKind::Index(base, _) | ExpressionKind::Member(base, ..) = self.ast.expressions[first].kind {
            self.spine.push(first);
            first = base;
        }
        let result = self.expression(first).and_then(|base| self.take_steps(base, mark));
        // What is left follows an error, and its indices may have errors of their own.
        while let Some(step) = self.next_step(mark) {
            if let ExpressionKind::Index(_, index) = self.ast.expressions[step].kind {
                let _ = self.value(index);
            }
        }
        result
    }

    #[inline]
    fn next_step(&mut self, mark: usize) -> Option<ExpressionId> {
        if self.spine.len() > mark { self.spine.pop() } else { None }
    }

    #[inline]
    fn take_steps(&mut self, mut base: Operand, mark: usize) -> Outcome<Operand> {
        if let Some(pointer) = self.ir.module.types.as_pointer(base.ty) {
            base = self.step_into_memory(base, pointer, mark)?;
        }
        while let Some(at) = self.next_step(mark) {
            base = match self.ast.expressions[at].kind {
                ExpressionKind::Member(_, name, start) => {
                    let selection = self.select(base.ty, name, start, at)?;
                    self.pick(base, selection, at)?
                }
                ExpressionKind::Index(_, index) => self.index_value(base, index, at)?,
                _ => unreachable!("the spine has only accesses here"),
            };
            self.record_type(at, base.ty);
        }
        Ok(base)
    }

    /// Takes steps for as long as they give references. A swizzle ends that, and gives a value.
    #[inline]
    fn step_into_memory(&mut self, base: Operand, pointer: Pointer, mark: usize) -> Outcome<Operand> {
        let mut path = Path {
            operands: SmallVec::new(),
            pointer,
            category: Category::Reference,
            flags: Flags::empty(),
            at: base.at,
        };
        path.operands.push(base.value);
        while let Some(at) = self.next_step(mark) {
            let whole = path.pointer.pointee;
            let (index, position) = match self.ast.expressions[at].kind {
                ExpressionKind::Member(_, name, start) => match self.select(whole, name, start, at)? {
                    Selection::One(position) => (self.ir.u32(position), position),
                    several => {
                        let vector = self.finish_path(&mut path, base.ty);
                        let vector = self.load(vector)?;
                        return self.pick(vector, several, at);
                    }
                },
                ExpressionKind::Index(_, index) => {
                    let index = self.index(whole, index, at)?;
                    self.prepare_index(&mut path, index, base.ty);
                    (index.value, 0)
                }
                _ => unreachable!("the spine has only accesses here"),
            };
            path.pointer = self.ir.module.part_pointer(path.pointer, position as usize).expect("the step is checked");
            path.operands.push(index);
            (path.category, path.at) = (if whole.is_vector() { Category::Component } else { Category::Reference }, at);
            self.record_type(at, path.pointer.pointee);
            if path.flags.contains(Flags::CHECKED) {
                self.finish_path(&mut path, base.ty);
            }
        }
        Ok(self.finish_path(&mut path, base.ty))
    }

    /// Sets the flags that stepping to `index` needs.
    fn prepare_index(&mut self, path: &mut Path, index: Operand, base_type: Type) {
        let kind = self.ir.kind(path.pointer.pointee);
        let waits = index.value.is_deferred()
            || (index.is_constant() && matches!(kind, TypeKind::Array(_, Length::Deferred(_))));
        if waits && !self.is_unevaluated {
            // Specialization checks an access with one index.
            self.finish_path(path, base_type);
            path.flags |= Flags::CHECKED;
        }
        let picks_resource = path.pointer.space == Space::Handle || matches!(kind, TypeKind::BufferArray(..));
        if picks_resource && !index.is_early() {
            path.flags |= Flags::NON_UNIFORM;
        }
    }

    /// The reference that `path` has reached, from which it then starts anew.
    #[inline]
    fn finish_path(&mut self, path: &mut Path, base_type: Type) -> Operand {
        let Path { at, category, .. } = *path;
        if let [value] = path.operands[..] {
            let ty = if value.as_local().is_some() { self.ir.type_of(value) } else { base_type };
            return Operand { value, ty, at, category };
        }
        let ty = self.ir.module.types.pointer(path.pointer);
        self.ir.span = self.span(at);
        let value = self.ir.emit(Op::Access, ty, &path.operands);
        if !path.flags.is_empty() {
            self.ir.flag(value, std::mem::take(&mut path.flags));
        }
        path.operands.truncate(1);
        path.operands[0] = value;
        Operand { value, ty, at, category }
    }

    /// Evaluates an index into `whole`.
    fn index(&mut self, whole: Type, index: ExpressionId, at: ExpressionId) -> Outcome<Operand> {
        let index = self.value(index);
        let types = &self.ir.module.types;
        if types.as_struct(whole).is_some() || types.part(whole, 0).is_none() {
            return self.error_at(at, format!("`{}` cannot be indexed", self.spell(whole)));
        }
        let (count, index) = (types.part_count(whole), index?);
        let is_wide = index.ty == Type::of(Scalar::I64) || index.ty == Type::of(Scalar::U64);
        let index = if is_wide { index } else { self.as_integer(index)? };
        match (self.ir.module.integer(index.value), count) {
            _ if self.is_unevaluated => Ok(index),
            (Some(number), Some(count)) if !(0..count.into()).contains(&number) => {
                self.error_at(index.at, format!("the index {number} is out of bounds for `{}`", self.spell(whole)))
            }
            (Some(..0), _) => self.error_at(index.at, Status::IndexOutOfBounds.message()),
            _ => Ok(index),
        }
    }

    fn index_value(&mut self, whole: Operand, index: ExpressionId, at: ExpressionId) -> Outcome<Operand> {
        let index = self.index(whole.ty, index, at)?;
        let last = self.ir.module.types.part_count(whole.ty).unwrap_or(1) - 1;
        if let Some(number) = self.ir.module.integer(index.value) {
            return self.pick(whole, Selection::One(number.clamp(0, last.into()) as u32), at);
        }
        let whole = self.concretize(whole)?;
        let ty = self.ir.module.types.part(whole.ty, 0).expect("the index is checked");
        self.apply(Op::Index, ty, &[whole.value, index.value], at)
    }

    #[inline]
    fn pick(&mut self, whole: Operand, selection: Selection, at: ExpressionId) -> Outcome<Operand> {
        match selection {
            Selection::One(position) => {
                let ty = self.ir.module.types.part(whole.ty, position as usize).expect("the selection is checked");
                self.apply(Op::Extract, ty, &[whole.value, Value::literal(position)], at)
            }
            Selection::Several(swizzle, ty) => self.apply(Op::Swizzle, ty, &[whole.value, swizzle.to_operand()], at),
        }
    }

    /// What `name`, which starts at the offset `start`, picks of `whole`.
    #[inline]
    fn select(&mut self, whole: Type, name: Name, start: u32, at: ExpressionId) -> Outcome<Selection> {
        let selection = match whole.scalar() {
            Some(scalar) if whole.is_vector() => swizzle(self.name(name).as_bytes(), scalar, whole.rows()),
            _ => self.member_position(whole, name).map(Selection::One),
        };
        selection.ok_or_else(|| self.no_member(whole, name, Span { start, ..self.span(at) }))
    }

    #[cold]
    fn no_member(&mut self, whole: Type, name: Name, span: Span) -> Reported {
        let (ty, name) = (self.spell(whole), self.name(name));
        let error = Diagnostic::error(span, format!("`{ty}` has no member `{name}`"));
        let error = match self.ir.module.types.as_struct(whole) {
            Some(declaration) => {
                let known = declaration.members.iter().map(|member| self.name(member.name));
                let error = Diagnostic { notes: unknown_name(span, "member", name, known).notes, ..error };
                if declaration.span == Span::NONE { error } else { error.note(declaration.span, "declared here") }
            }
            None if whole.is_vector() => {
                let size = whole.rows() as usize;
                error.help(format!("a swizzle is one to four of `{}`, or of `{}`", &"xyzw"[..size], &"rgba"[..size]))
            }
            None => error,
        };
        self.report(error)
    }
}

#[inline]
fn swizzle(letters: &[u8], scalar: Scalar, size: u32) -> Option<Selection> {
    let (mut components, mut sets) = ([0; 4], 0);
    for (position, letter) in letters.iter().enumerate() {
        let (component, set) = match letter {
            b'x'..=b'z' => (letter - b'x', 1),
            b'w' => (3, 1),
            b'r' => (0, 2),
            b'g' => (1, 2),
            b'b' => (2, 2),
            b'a' => (3, 2),
            _ => return None,
        };
        sets |= set;
        *components.get_mut(position)? = Some(u32::from(component)).filter(|&at| at < size && sets != 3)?;
    }
    Some(match letters.len() {
        1 => Selection::One(components[0]),
        count => Selection::Several(Swizzle::new(components), Type::vector(scalar, count as u32)),
    })
}
