//! Calls, and passing arguments to the source's own functions.

use polyshade_base::{Name, Span};
use polyshade_cfamily::ast::{Expr, ExprId, List};
use polyshade_cfamily::{Outcome, bail, fail};
use polyshade_ir::{Op, Space, Value};
use smallvec::SmallVec;

use super::function::Passing;
use super::layout::Rules;
use super::overload::{Candidates, Parameter, Signature};
use super::{Lowerer, Meaning, Operand, Repr, ScopeId};
use crate::syntax::{Attr, Modifiers};
use crate::types::{Traits, Ty};
use crate::words::{Keyword, Word};

/// An argument of a call.
#[derive(Clone, Copy)]
pub struct Arg {
    pub operand: Operand,
    /// Its value from before later arguments were evaluated, if they may have changed it, or `NONE`.
    pub early: Value,
    pub span: Span,
}

impl Arg {
    pub fn new(operand: Operand, span: Span) -> Self {
        Self { operand, early: Value::NONE, span }
    }

    /// What is passed in.
    #[inline]
    pub fn input(self) -> Operand {
        self.early.present().map_or(self.operand, |early| Operand::value(self.operand.ty, early))
    }
}

pub type Args = SmallVec<[Arg; 6]>;

/// A call that is being put together.
#[derive(Default)]
struct Outgoing {
    passings: SmallVec<[Passing; 6]>,
    operands: SmallVec<[Value; 8]>,
    /// The variables that earlier arguments are written back to.
    lent: SmallVec<[Value; 4]>,
    /// What to copy where after the call.
    copies: SmallVec<[(Operand, Arg); 2]>,
}

impl Lowerer<'_> {
    pub(super) fn call(&mut self, callee: ExprId, arguments: List<ExprId>, span: Span) -> Outcome<Operand> {
        let (target, written) = match self.ast[callee] {
            Expr::Instance(template, written) => (template, Some(written)),
            _ => (callee, None),
        };
        let meaning = match self.ast[target] {
            Expr::Member(base, name) => return self.method_call(base, name, written, arguments, span),
            Expr::Name(name) if self.words.of(name) == Word::Keyword(Keyword::Sizeof) => {
                return self.size_of(self.ast[arguments][0]);
            }
            Expr::Name(name) => match self.unqualified(name, self.ast.span(target))? {
                Some(meaning) => meaning,
                // The namespaces of the arguments may still have it.
                None => Meaning::Functions(ScopeId::global(), name),
            },
            Expr::Scoped(..) | Expr::Type(_) => self.meaning(target)?,
            _ => Meaning::Value(self.expr(callee)?),
        };
        match meaning {
            Meaning::Intrinsic(intrinsic) => {
                let args = self.arguments(arguments)?;
                self.call_intrinsic(intrinsic, written, &args, span)
            }
            Meaning::Functions(scope, name) => self.function_call(target, (scope, name), written, arguments, span),
            _ => match if written.is_some() { self.meaning(callee)? } else { meaning } {
                meaning @ (Meaning::Type(..) | Meaning::Object(_)) => {
                    let (ty, _) = self.type_of_meaning(meaning, span)?;
                    self.construct(ty, arguments, span)
                }
                meaning => self.object_call(meaning, arguments, span),
            },
        }
    }

    fn object_call(&mut self, meaning: Meaning, arguments: List<ExprId>, span: Span) -> Outcome<Operand> {
        let object = self.operand_of(meaning, span)?;
        let args = self.arguments(arguments)?;
        self.call_operator("()", object, &args, span)
    }

    fn size_of(&mut self, operand: ExprId) -> Outcome<Operand> {
        let ty = match self.as_type(operand)? {
            Some((ty, _)) => ty,
            None => self.unevaluated(|this| this.expr(operand))?.ty,
        };
        self.builder.span = self.ast.span(operand);
        let size = self.shape(ty.concrete(), Rules::SCALAR, false)?.size;
        Ok(Operand::value(Ty::UINT, self.builder.u32(size)))
    }

    /// Evaluates arguments from left to right.
    pub(super) fn arguments(&mut self, arguments: List<ExprId>) -> Outcome<Args> {
        let exprs = &self.ast[arguments];
        let last_write = exprs.iter().rposition(|&expr| self.ast.exprs[expr].may_write).unwrap_or(0);
        let mut args = Args::new();
        for (position, &expr) in exprs.iter().enumerate() {
            let mut arg = Arg::new(self.expr(expr)?, self.ast.span(expr));
            if position < last_write && self.may_change(arg.operand) {
                arg.early = self.load(arg.operand)?;
            }
            args.push(arg);
        }
        Ok(args)
    }

    /// Whether `operand` is memory that an assignment can change, and is small enough to read just in case.
    fn may_change(&self, operand: Operand) -> bool {
        match operand.repr {
            Repr::Place(place) => {
                let pointer = self.builder.pointer_of(place.pointer);
                let is_variable = matches!(pointer.space, Space::Function | Space::Private);
                let is_shared =
                    matches!(pointer.space, Space::Workgroup | Space::Storage) && pointer.access.can_write();
                (is_variable || is_shared && operand.ty.is_numeric())
                    && !self.types.traits(operand.ty).intersects(Traits::ARRAY | Traits::RAY_QUERY)
            }
            Repr::Bits(..) => true,
            Repr::Lanes(whole, _) | Repr::Lane(whole, _) => self.may_change(self.wholes[whole as usize]),
            _ => false,
        }
    }

    fn function_call(
        &mut self,
        callee: ExprId,
        (scope, name): (ScopeId, Name),
        written: Option<List<ExprId>>,
        arguments: List<ExprId>,
        span: Span,
    ) -> Outcome<Operand> {
        let args = self.arguments(arguments)?;
        let (mut candidates, is_member) = (Candidates::new(), self.symbols.scopes[scope].owner.is_some());
        let (is_plain, is_in_template) =
            (matches!(self.ast[callee], Expr::Name(_)), self.symbols.scopes[self.context.scope].is_in_template);
        self.add_candidates(
            scope,
            name,
            if is_in_template && !is_plain { u32::MAX } else { self.context.position },
            &mut candidates,
        );
        if is_plain && !is_member {
            self.add_associated(name, &args, &mut candidates);
        }
        let chosen = self.choose(&candidates, written, &args, span)?;
        // An intrinsic competes with the source's functions of its name, and is exact for all numbers.
        if let Some(intrinsic) =
            self.intrinsic_named(name).filter(|_| is_plain && !is_member || scope == ScopeId::global())
            && chosen.is_none_or(|(_, fit)| {
                fit.cost > 0 && intrinsic.takes(args.len()) && args.iter().all(|arg| arg.operand.ty.is_numeric())
            })
        {
            match self.call_intrinsic(intrinsic, written, &args, span) {
                Err(_) if chosen.is_some() => {}
                result => return result,
            }
        }
        match chosen {
            Some((signature, _)) => self.invoke(signature, self.context.this, &args, span),
            None if candidates.is_empty() => Err(self.undeclared(name, self.ast.span(callee))),
            None => Err(self.no_overload(name, &candidates, &args, span)),
        }
    }

    fn method_call(
        &mut self,
        base: ExprId,
        name: Name,
        written: Option<List<ExprId>>,
        arguments: List<ExprId>,
        span: Span,
    ) -> Outcome<Operand> {
        let object = self.expr(base)?;
        let object = self.through_buffer(object)?;
        let args = self.arguments(arguments)?;
        self.builder.span = span;
        match self.find_member(object.ty, name, span)? {
            Some(Meaning::Functions(scope, _)) => self.call_member(object, (scope, name), written, &args, span),
            Some(Meaning::Field(owner, index)) => {
                let field = self.field(object, owner, index, span)?;
                self.call_operator("()", field, &args, span)
            }
            Some(_) => bail!(span, "`{}` is not a method", self.text(name)),
            None => self.built_in_method(object, name, written, &args, span),
        }
    }

    fn call_member(
        &mut self,
        object: Operand,
        (scope, name): (ScopeId, Name),
        written: Option<List<ExprId>>,
        args: &[Arg],
        span: Span,
    ) -> Outcome<Operand> {
        let mut candidates = Candidates::new();
        self.add_candidates(scope, name, u32::MAX, &mut candidates);
        // Of a method with and without `const`, the first that fits is taken.
        candidates.sort_by_key(|&it| {
            self.syntax[self.symbols.entities[it].decl].modifiers.contains(Modifiers::CONST) != object.is_const
        });
        match self.choose(&candidates, written, args, span)? {
            Some((signature, _)) => self.invoke(signature, Some(object), args, span),
            None => Err(self.no_overload(name, &candidates, args, span)),
        }
    }

    /// Calls the method `operator` and then `spelling`.
    pub(super) fn call_operator(
        &mut self,
        spelling: &str,
        object: Operand,
        args: &[Arg],
        span: Span,
    ) -> Outcome<Operand> {
        let name = self.intern(&["operator", spelling].concat());
        match self.find_member(object.ty, name, span)? {
            Some(Meaning::Functions(scope, _)) => self.call_member(object, (scope, name), None, args, span),
            _ => bail!(span, "`{spelling}` cannot be applied to `{}`", self.show(object.ty)),
        }
    }

    /// Calls a function of the source. `object` is `this`, if the function turns out to need it.
    pub(super) fn invoke(
        &mut self,
        signature: Signature,
        object: Option<Operand>,
        args: &[Arg],
        span: Span,
    ) -> Outcome<Operand> {
        let entity = self.symbols.entities[signature.entity];
        let mut all = Args::from_slice(args);
        for position in args.len()..signature.parameters.range().len() {
            let Parameter { ty, decl, .. } = self.parameters(signature)[position];
            let default = self.syntax.variable(decl).1.expect("the call fits");
            all.push(Arg::new(
                self.within(entity.scope, self.syntax[decl].position, |this| this.initializer(ty, default))?,
                span,
            ));
        }
        self.builder.span = span;
        if self.syntax.attribute(entity.decl, Attr::Instruction).is_some() {
            return self.raw_instruction(signature, &all, span);
        }
        let mut call = Outgoing::default();
        call.operands.push(Value::NONE);
        if let Some(owner) = self.symbols.scopes[entity.home]
            .owner
            .filter(|_| !self.syntax[entity.first].modifiers.contains(Modifiers::STATIC))
        {
            let Some(object) = object else {
                return fail(span, "this method needs an object, and there is no `this` here");
            };
            let object = self.convert(object, owner, false, span)?;
            self.pass_this(object, &mut call)?;
        }
        for (position, &arg) in all.iter().enumerate() {
            self.pass(signature, position, arg, &mut call)?;
        }
        let callee = self.instance(signature, call.passings, span)?;
        call.operands[0] = callee.into();
        self.builder.span = span;
        let value = self.builder.emit(Op::Call, self.builder.module.functions[callee].result, &call.operands);
        for (copy, arg) in call.copies {
            let value = self.converted(copy, arg.operand.ty, arg.span)?;
            self.store(arg.operand, value, arg.span)?;
        }
        Ok(self.result_of(callee, signature.result, value))
    }

    fn pass_this(&mut self, object: Operand, call: &mut Outgoing) -> Outcome<()> {
        if let Repr::Bundle(_) = object.repr {
            call.passings.push(Passing::Fixed(object));
            return Ok(());
        }
        // A method may change its object even where that can only be read, and then changes a copy.
        let pointer = match object.as_pointer() {
            Some(pointer) if self.builder.pointer_of(pointer).access.can_write() || !self.changes_itself(object.ty) => {
                pointer
            }
            _ => self.temporary(object.ty, Some(object))?,
        };
        self.lend(object.ty, pointer, call);
        Ok(())
    }

    fn lend(&mut self, ty: Ty, pointer: Value, call: &mut Outgoing) {
        call.passings.push(Passing::Reference(ty, self.builder.type_of(pointer)));
        call.operands.push(pointer);
        self.note_lent(pointer, call);
    }

    fn note_lent(&self, mut root: Value, call: &mut Outgoing) {
        while let Some((_, &[base, ..])) =
            self.builder.draft.code.definition(root).filter(|(instruction, _)| instruction.op == Op::Access)
        {
            root = base;
        }
        call.lent.push(root);
    }

    /// A new local variable of `ty`.
    pub(super) fn temporary(&mut self, ty: Ty, value: Option<Operand>) -> Outcome<Value> {
        let (span, lowered) = (self.builder.span, self.variable_type(ty, self.builder.span)?);
        let Some(value) = value else { return Ok(self.builder.variable(lowered, Value::NONE)) };
        let value = self.converted(value, ty, span)?;
        if !ty.is_numeric() {
            self.check_held(Some(lowered), value)?;
        }
        Ok(self.builder.variable(lowered, value))
    }

    fn pass(&mut self, signature: Signature, position: usize, arg: Arg, call: &mut Outgoing) -> Outcome<()> {
        let parameter = self.parameters(signature)[position];
        let is_shared = match arg.operand.repr {
            Repr::Bound(..) | Repr::Bundle(_) => true,
            Repr::Varying(varying, vertex) => !vertex.is_some() && self.is_output(varying),
            _ => false,
        };
        if parameter.is_out() && !is_shared {
            return self.pass_out(signature, parameter, arg, call);
        }
        let operand = if arg.operand.ty == parameter.ty {
            arg.input()
        } else {
            self.convert(arg.input(), parameter.ty, false, arg.span)?
        };
        match operand.repr {
            Repr::Bound(resource, index) if index.is_some() => {
                call.passings.push(Passing::Bound(operand.ty, resource));
                call.operands.push(index);
            }
            Repr::Bound(..) | Repr::Bundle(_) | Repr::Varying(_, Value::NONE) => {
                call.passings.push(Passing::Fixed(operand))
            }
            Repr::Place(place) if !operand.ty.is_numeric() && self.is_lent_as_input(operand.ty, place.pointer) => {
                self.lend(operand.ty, place.pointer, call)
            }
            _ => {
                let value = self.load(operand)?;
                call.passings.push(Passing::Value(operand.ty, self.builder.type_of(value)));
                call.operands.push(value);
            }
        }
        Ok(())
    }

    /// Whether an `in` argument is passed by its pointer: a ray query, which cannot be copied, or arrays that cannot
    /// change, which need not be.
    fn is_lent_as_input(&self, ty: Ty, pointer: Value) -> bool {
        let traits = self.types.traits(ty);
        traits.contains(Traits::RAY_QUERY)
            || traits.contains(Traits::ARRAY) && !self.builder.pointer_of(pointer).access.can_write()
    }

    /// An `out` argument is a copy that is written back after the call, unless that could not be told from a pointer,
    /// or other invocations share what is passed.
    fn pass_out(
        &mut self,
        signature: Signature,
        parameter: Parameter,
        mut arg: Arg,
        call: &mut Outgoing,
    ) -> Outcome<()> {
        if !arg.operand.ty.is_numeric() && arg.operand.ty != parameter.ty {
            let is_part = self.path_to_base(arg.operand.ty, parameter.ty).is_some()
                || self.types.array(parameter.ty).is_some_and(|it| it.1 == 0);
            if is_part {
                arg = Arg::new(self.convert(arg.operand, parameter.ty, false, arg.span)?, arg.span);
            }
        }
        self.check_writable(arg.operand, arg.span)?;
        let ty = if self.types.array(parameter.ty).is_some_and(|it| it.1 == 0) { arg.operand.ty } else { parameter.ty };
        let mut keeps_old = parameter.is_in();
        if let (Repr::Place(place), true) = (arg.operand.repr, arg.operand.ty == ty) {
            let space = self.builder.pointer_of(place.pointer).space;
            let definition = self.builder.draft.code.definition(place.pointer).map(|(instruction, _)| instruction.op);
            let is_lent = match space {
                _ if self.types.traits(ty).contains(Traits::RAY_QUERY) => true,
                Space::Function => {
                    definition != Some(Op::Access) && !call.lent.contains(&place.pointer) && !arg.early.is_some()
                }
                Space::Workgroup | Space::Storage | Space::Physical => {
                    self.types.traits(ty).contains(Traits::ARRAY) || self.is_atomic_parameter(signature, parameter)
                }
                Space::Raw(_) => true,
                _ => false,
            };
            if let Some(pointer) = place
                .to_pointer(&mut self.builder)
                .filter(|_| is_lent && (space != Space::Function || place.components.is_none()))
            {
                self.lend(ty, pointer, call);
                return Ok(());
            }
            self.note_lent(place.pointer, call);
            // What the callee leaves unwritten is undefined, and real code expects it to stay as it was.
            keeps_old |=
                matches!(space, Space::Function | Space::Private) && !self.types.traits(ty).contains(Traits::RESOURCE);
        }
        let copy = self.temporary(ty, keeps_old.then(|| arg.input()))?;
        self.lend(ty, copy, call);
        call.copies.push((Operand::place(ty, copy), arg));
        Ok(())
    }

    fn is_atomic_parameter(&self, signature: Signature, parameter: Parameter) -> bool {
        let function = self.syntax.function(self.symbols.entities[signature.entity].decl);
        function.is_some_and(|function| self.is_used_atomically(function, self.syntax[parameter.decl].name))
    }
}
