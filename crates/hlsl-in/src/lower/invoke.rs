//! Passes arguments to the source's own functions, and copies results back.

use polyshade_base::Span;
use polyshade_cfamily::{Outcome, fail};
use polyshade_ir::{Op, Space, Value};
use smallvec::SmallVec;

use super::call::{Arg, Args};
use super::function::Passing;
use super::overload::{Parameter, Signature};
use super::{Lowerer, Operand, Repr};
use crate::syntax::{Attr, Modifiers};
use crate::types::{Traits, Ty};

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

    fn is_atomic_parameter(&mut self, signature: Signature, parameter: Parameter) -> bool {
        let function = self.syntax.function(self.symbols.entities[signature.entity].decl);
        function.is_some_and(|function| self.is_used_atomically(function, parameter.decl))
    }
}
