//! Calls: evaluates the arguments, and hands them to whatever is called.

use polyshade_base::{Name, Span};
use polyshade_cfamily::ast::{Expr, ExprId, List};
use polyshade_cfamily::{Outcome, bail};
use polyshade_ir::{Qualifiers, Space, Type, TypeKind, Value};
use smallvec::SmallVec;

use crate::lower::operand::{Form, Marks, Operand};
use crate::lower::{Lowerer, Symbol};
use crate::words::{Keywords, Word};

#[derive(Clone, Copy)]
pub struct Argument {
    /// Its value, or its place where the callee may need that.
    pub operand: Operand,
    /// What the place held when the argument was evaluated, where a later argument may change it.
    pub snapshot: Option<Value>,
    pub span: Span,
}

#[derive(Clone, Copy)]
pub struct Call<'c> {
    pub name: Name,
    pub arguments: &'c [Argument],
    pub span: Span,
}

impl Lowerer<'_> {
    #[inline(never)]
    pub(super) fn call(&mut self, callee: ExprId, list: List<ExprId>, span: Span) -> Outcome<Operand> {
        let exprs = &self.ast[list];
        let name = match self.ast[callee] {
            Expr::Member(base, method) if exprs.is_empty() && self.text(method) == "length" => {
                return self.length_of(base, span);
            }
            Expr::Name(name) => Some(name),
            _ => None,
        };
        match (name.map(|name| self.words.of(name)), exprs) {
            (Some(Word::Qualifier(keyword @ (Keywords::NON_UNIFORM | Keywords::HINT))), &[only]) => {
                return self.qualified(only, keyword);
            }
            (Some(Word::Function(builtin)), _) if builtin.takes_text() => return self.print(exprs, span),
            _ => {}
        }
        let (keeps_places, mut arguments) =
            (name.is_some_and(|name| self.writes.takes_places(name)), SmallVec::<[_; 4]>::new());
        for (position, &expr) in exprs.iter().enumerate() {
            let (mut operand, span) = (self.expression(expr)?, self.span(expr));
            if operand.marks.contains(Marks::WRITE_ONLY) && !keeps_places {
                self.let_be_read(&mut operand);
            }
            arguments.push(match keeps_places {
                true => Argument { operand, snapshot: self.snapshot(operand, &exprs[position + 1..], span)?, span },
                false => Argument { operand: self.read(operand, span)?, snapshot: None, span },
            });
        }
        self.dispatch_call(callee, name, &arguments, span)
    }

    /// Out of line, so that its locals are not on the stack once for each level of nested calls.
    #[inline(never)]
    fn dispatch_call(
        &mut self,
        callee: ExprId,
        name: Option<Name>,
        arguments: &[Argument],
        span: Span,
    ) -> Outcome<Operand> {
        self.builder.span = span;
        let Some(name) = name.filter(|_| !self.is_type(callee)) else {
            if !self.is_type(callee) {
                bail!(span, "only a function or a type can be called");
            }
            let ty = self.ty(callee)?;
            return self.construct(ty, arguments, span);
        };
        let call = Call { name, arguments, span };
        match (self.scopes.find(name).copied(), self.words.of(name)) {
            (Some(Symbol::Function(latest)), Word::Function(builtin)) if !self.has_exact_overload(latest, call) => {
                self.call_builtin(builtin, call).or_else(|_| self.call_function(latest, call))
            }
            (Some(Symbol::Function(latest)), _) => self.call_function(latest, call),
            (None, Word::Function(builtin)) => self.call_builtin(builtin, call),
            _ => Err(self.unknown(name, self.span(callee), "a function")),
        }
    }

    /// glslang lets an argument or a compound assignment read a `writeonly` buffer without a word, and shaders rely on
    /// it. The buffer then loses the qualifier.
    #[cold]
    pub(super) fn let_be_read(&mut self, operand: &mut Operand) {
        let Some(global) = self.root_of(*operand).and_then(Value::as_global) else { return };
        let module = &mut *self.builder.module;
        let pointer = module.pointer_of(global);
        if let (TypeKind::Struct(block), Space::Storage) =
            (module.types.kind(module.types.innermost(pointer.pointee)), pointer.space)
        {
            let members =
                module.types.structs[block].members.iter_mut().filter_map(|member| member.attributes.as_deref_mut());
            members
                .chain([&mut module.globals[global].attributes])
                .for_each(|attributes| attributes.qualifiers -= Qualifiers::WRITE_ONLY);
            operand.marks -= Marks::WRITE_ONLY;
        }
    }

    /// `nonuniformEXT(expr)` and its like.
    fn qualified(&mut self, expr: ExprId, keyword: Keywords) -> Outcome<Operand> {
        let operand = self.expression(expr)?;
        if keyword != Keywords::NON_UNIFORM {
            return Ok(operand);
        }
        self.mark_non_uniform(operand);
        Ok(operand.marked(Marks::NON_UNIFORM))
    }

    fn snapshot(&mut self, operand: Operand, later: &[ExprId], span: Span) -> Outcome<Option<Value>> {
        let Form::Place(place) = operand.form else { return Ok(None) };
        let is_own = matches!(self.builder.pointer_of(place.pointer).space, Space::Function | Space::Private);
        if !is_own || !later.iter().any(|&expr| self.ast.exprs[expr].may_write) {
            return Ok(None);
        }
        Ok(self.read(operand, span)?.get().present())
    }

    /// The value that `argument` had when it was evaluated.
    #[inline]
    pub(in crate::lower) fn argument_value(&mut self, argument: Argument) -> Outcome<Operand> {
        match argument.snapshot {
            Some(value) => Ok(Operand::value(value, argument.operand.ty).marked(argument.operand.marks)),
            None => self.read(argument.operand, argument.span),
        }
    }

    #[inline]
    pub(in crate::lower) fn argument_as(&mut self, argument: Argument, ty: Type) -> Outcome<Operand> {
        let value = self.argument_value(argument)?;
        self.convert(value, ty, argument.span)
    }

    /// Stores `value` in an `out` argument.
    pub(in crate::lower) fn give(&mut self, argument: Argument, value: Value) -> Outcome<()> {
        let value = Operand::value(value, self.builder.type_of(value));
        let value = self.convert(value, argument.operand.ty, argument.span)?;
        self.write(argument.operand, value.get(), argument.span)
    }

    #[cold]
    pub(in crate::lower) fn no_overload(&self, call: Call) -> polyshade_cfamily::Failure {
        let types = self.spell_all(call.arguments.iter().map(|argument| argument.operand.ty));
        polyshade_cfamily::Failure::new(call.span, format!("`{}` cannot be called with {types}", self.text(call.name)))
    }
}
