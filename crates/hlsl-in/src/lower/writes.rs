//! Finds, by their names alone, the variables that a function may change. The others need no memory: they are the
//! values, or the resources, that they were given.

use std::ops::Range;

use polyshade_base::{Handle, HashMap, HashSet, Name};
use polyshade_cfamily::ast::{DeclId, Expr, ExprId};

use super::Lowerer;
use crate::syntax::{DeclKind, Function, Roles};
use crate::types::Ty;

const NEVER: u8 = u8::MAX;

pub struct Writes {
    /// For each name, the function that last marked it, and the fewest members and indices in a write through it.
    marks: Vec<(u32, u8)>,
    /// The marks that the open functions replaced.
    replaced: Vec<(Name, (u32, u8))>,
    depth: u32,
    /// The names that are assigned as a whole anywhere, once that has been asked.
    anywhere: Option<HashSet<Name>>,
    /// Whether the methods of a struct write to it.
    by_methods: HashMap<Ty, bool>,
    /// Whether a parameter is used atomically.
    atomic: HashMap<DeclId, bool>,
}

impl Writes {
    pub fn new(names: usize) -> Self {
        Self {
            marks: vec![(0, NEVER); names],
            replaced: Vec::new(),
            depth: 0,
            anywhere: None,
            by_methods: HashMap::default(),
            atomic: HashMap::default(),
        }
    }
}

impl Lowerer<'_> {
    /// Runs `lower` with the writes of `function` known.
    pub(super) fn with_writes<T>(&mut self, function: Function, lower: impl FnOnce(&mut Self) -> T) -> T {
        let floor = self.writes.replaced.len();
        self.writes.depth += 1;
        self.each_write(function.exprs(), |this, name, steps| {
            let Writes { marks, replaced, depth, .. } = &mut this.writes;
            let mark = &mut marks[name.index()];
            if mark.0 != *depth {
                replaced.push((name, std::mem::replace(mark, (*depth, NEVER))));
            }
            mark.1 = mark.1.min(steps);
        });
        let result = lower(self);
        self.writes.depth -= 1;
        for (name, mark) in self.writes.replaced.drain(floor..) {
            self.writes.marks[name.index()] = mark;
        }
        result
    }

    /// Whether the current function may change its variable `name`. Writing into a resource does not change it.
    #[inline]
    pub(super) fn is_written(&self, name: Name, ty: Ty) -> bool {
        let Some(&(_, steps)) = self.writes.marks.get(name.index()).filter(|mark| mark.0 == self.writes.depth) else {
            return false;
        };
        ty.is_numeric()
            || !self.types.is_resource(self.types.innermost(ty).0)
            || u32::from(steps) <= self.types.depth(ty)
    }

    pub(super) fn is_assigned_anywhere(&mut self, name: Name) -> bool {
        if self.writes.anywhere.is_none() {
            let mut names = HashSet::default();
            self.each_write(0..self.ast.exprs.len(), |_, name, steps| names.extend((steps == 0).then_some(name)));
            self.writes.anywhere = Some(names);
        }
        self.writes.anywhere.as_ref().is_some_and(|names| names.contains(&name))
    }

    /// Whether a method of the struct `ty`, or of one in it, may write to a field.
    pub(super) fn changes_itself(&mut self, ty: Ty) -> bool {
        let Some(record) = self.types.record(self.types.innermost(ty).0) else { return false };
        if let Some(&known) = self.writes.by_methods.get(&ty) {
            return known;
        }
        let (entity, scope) = (self.types.records[record].entity, self.types.records[record].scope);
        let DeclKind::Struct { members, .. } = self.syntax[self.symbols.entities[entity].decl].kind else {
            return false;
        };
        let mut changes = self.types.records[record].fields.clone().iter().any(|field| self.changes_itself(field.ty));
        for method in self.syntax[members.unwrap_or_default()].iter().filter_map(|&member| self.syntax.function(member))
        {
            changes |= method.body.is_none();
            self.each_write(method.exprs(), |this, name, _| {
                changes |= this.text(name) == "this"
                    || scope.is_some_and(|scope| this.symbols.find(scope, name, u32::MAX).is_some());
            });
        }
        self.writes.by_methods.insert(ty, changes);
        changes
    }

    /// Whether `function` may use `parameter` in an atomic operation, itself or through a function that is named so.
    pub(super) fn is_used_atomically(&mut self, function: Function, parameter: DeclId) -> bool {
        let is_atomic = self
            .writes
            .atomic
            .get(&parameter)
            .copied()
            .unwrap_or_else(|| self.has_atomic_on(function, self.syntax[parameter].name));
        self.writes.atomic.insert(parameter, is_atomic);
        is_atomic
    }

    fn has_atomic_on(&self, function: Function, name: Name) -> bool {
        (*self.ast.exprs)[function.exprs()].iter().any(|node| {
            let Expr::Call(callee, arguments) = node.expr else { return false };
            let text = self.callee_name(callee).map_or("", |callee| self.text(callee));
            (text.contains("Interlocked") || text.contains("tomic"))
                && self.ast[arguments].first().and_then(|&first| self.root(first)).is_some_and(|root| root.0 == name)
        })
    }

    fn each_write(&mut self, exprs: Range<usize>, mut visit: impl FnMut(&mut Self, Name, u8)) {
        for node in (*self.ast.exprs)[exprs].iter().filter(|node| node.may_write) {
            let (places, mask) = match &node.expr {
                Expr::Assign(_, place, _) | Expr::Step { place, .. } => (std::slice::from_ref(place), 1),
                &Expr::Call(callee, arguments) => {
                    (&self.ast[arguments], self.written_arguments(callee, self.ast[arguments].len()))
                }
                _ => continue,
            };
            for (position, &place) in places.iter().enumerate().take_while(|_| mask != 0) {
                if let Some((name, steps)) = self.root(place).filter(|_| mask >> position.min(63) & 1 != 0) {
                    visit(self, name, steps);
                }
            }
        }
    }

    /// A bit for each argument that a call of `callee` may write to.
    pub(super) fn written_arguments(&mut self, callee: ExprId, count: usize) -> u64 {
        let Some(name) = self.callee_name(callee) else { return 0 };
        let declared = |name| self.syntax.written_arguments.get(&name).copied().unwrap_or(0);
        let mut mask = if self.syntax.roles(name).contains(Roles::WRITES) { declared(name) } else { 0 };
        if matches!(self.words.of(name), crate::words::Word::Numeric(_)) {
            return 0;
        }
        if !self.syntax.written_arguments.is_empty() && !self.syntax.roles(name).contains(Roles::FUNCTION) {
            mask |= self.builder.module.names.find("operator()").map_or(0, declared);
        }
        let is_method = matches!(self.ast[self.without_arguments(callee)], Expr::Member(..));
        mask | match is_method {
            true => super::methods::written_arguments(self.text(name), count),
            false => self.intrinsic_named(name).map_or(0, |intrinsic| intrinsic.written.into()),
        }
    }

    fn without_arguments(&self, callee: ExprId) -> ExprId {
        if let Expr::Instance(template, _) = self.ast[callee] { template } else { callee }
    }

    pub(super) fn callee_name(&self, callee: ExprId) -> Option<Name> {
        match self.ast[self.without_arguments(callee)] {
            Expr::Name(name) | Expr::Scoped(_, name) | Expr::Member(_, name) => Some(name),
            _ => None,
        }
    }

    /// The variable that `place` is part of, and how many members and indices lead from it.
    pub(super) fn root(&self, mut place: ExprId) -> Option<(Name, u8)> {
        let mut steps = 0u8;
        loop {
            (place, steps) = match self.ast[place] {
                Expr::Name(name) | Expr::Scoped(_, name) => return Some((name, steps)),
                Expr::Member(base, _) | Expr::Index(base, _) => (base, (steps + 1).min(NEVER - 1)),
                Expr::Cast(_, inner) | Expr::Step { place: inner, .. } | Expr::Binary(_, _, inner) => (inner, steps),
                _ => return None,
            };
        }
    }
}
