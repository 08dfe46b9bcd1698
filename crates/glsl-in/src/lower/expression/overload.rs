//! Calls of the shader's own functions: which overload, and how each argument is passed.

use polyshade_cfamily::lower::Place;
use polyshade_cfamily::{Failure, Outcome, bail};
use polyshade_ir::{self as ir, Access, FunctionId, Image, ImageClass, Op, TexelFormat, Type, TypeKind, Value};
use smallvec::SmallVec;

use super::{Argument, Call, Rank};
use crate::lower::Lowerer;
use crate::lower::function::{Parameter, Signature, SignatureId};
use crate::lower::operand::{Form, Marks, Operand};
use crate::lower::types::Contents;
use crate::words::Keywords;

impl Lowerer<'_> {
    fn ranks(&mut self, id: SignatureId, arguments: &[Argument]) -> Option<SmallVec<[Rank; 8]>> {
        if self.functions.signatures[id].parameters.len() != arguments.len() {
            return None;
        }
        let rank = |(position, argument): (usize, &Argument)| {
            let Parameter { ty, keywords, .. } = self.functions.signatures[id].parameters[position];
            let given = if argument.operand.ty.is_numeric() {
                argument.operand.ty
            } else {
                self.with_format(argument.operand.ty, TexelFormat::Unknown, Access::ReadWrite)
            };
            let inward = if keywords.contains(Keywords::IN) { self.rank(given, ty)? } else { Rank::Exact };
            Some(inward.max(if keywords.contains(Keywords::OUT) { self.rank(ty, given)? } else { Rank::Exact }))
        };
        arguments.iter().enumerate().map(rank).collect()
    }

    pub(super) fn has_exact_overload(&mut self, latest: SignatureId, call: Call) -> bool {
        let ids: SmallVec<[_; 8]> = self.overloads(Some(latest)).collect();
        ids.into_iter()
            .any(|id| self.ranks(id, call.arguments).is_some_and(|ranks| ranks.iter().all(|&rank| rank == Rank::Exact)))
    }

    /// The overload that matches no argument worse than another overload does.
    fn resolve(&mut self, latest: SignatureId, call: Call) -> Outcome<SignatureId> {
        let ids: SmallVec<[_; 8]> = self.overloads(Some(latest)).collect();
        let viable: SmallVec<[_; 2]> =
            ids.iter().filter_map(|&id| Some((id, self.ranks(id, call.arguments)?))).collect();
        let beats = |a: &[Rank], b: &[Rank]| a != b && a.iter().zip(b).all(|(a, b)| a <= b);
        if let Some(best) =
            viable.iter().find(|best| viable.iter().all(|other| other.0 == best.0 || beats(&best.1, &other.1)))
        {
            return Ok(best.0);
        }
        let failure = if viable.is_empty() {
            self.no_overload(call)
        } else {
            Failure::new(call.span, "several overloads match this call equally well")
        };
        Err(ids.iter().rev().take(8).map(|&id| &self.functions.signatures[id]).fold(failure, |failure, candidate| {
            let types = self.spell_all(candidate.parameters.iter().map(|parameter| parameter.ty));
            failure.note(candidate.syntax.span, format!("this one takes {types}"))
        }))
    }

    pub(super) fn call_function(&mut self, latest: SignatureId, call: Call) -> Outcome<Operand> {
        let id = self.resolve(latest, call)?;
        if !self.functions.signatures[id].syntax.qualifiers.intrinsics.is_empty() {
            return self.call_instruction(id, call);
        }
        self.functions.calls.push((self.functions.current, id, call.span));
        let (mut operands, mut copies) =
            (SmallVec::<[Value; 8]>::from_slice(&[self.variant(id, call.arguments).into()]), SmallVec::<[_; 2]>::new());
        for (position, &argument) in call.arguments.iter().enumerate() {
            let parameter = self.functions.signatures[id].parameters[position];
            let passed = match (parameter.keywords.contains(Keywords::OUT), argument.operand.form) {
                (true, _) => {
                    let root = self.root_of(argument.operand);
                    let is_alone =
                        call.arguments.iter().filter(|other| self.root_of(other.operand) == root).count() == 1;
                    let (pointer, is_copy) = self.pass_out(parameter, argument, is_alone)?;
                    copies.extend(is_copy.then_some((argument, pointer)));
                    pointer
                }
                _ if !parameter.ty.is_numeric() && self.contents(parameter.ty).contains(Contents::OPAQUE) => {
                    self.pass_opaque(parameter, argument)?
                }
                _ => self.argument_as(argument, parameter.ty)?.get(),
            };
            operands.push(passed);
        }
        let Signature { result, result_marks, .. } = self.functions.signatures[id];
        self.builder.span = call.span;
        let value = self.builder.emit(Op::Call, result, &operands);
        for (argument, copy) in copies {
            let value = self.builder.load(copy);
            self.give(argument, value)?;
        }
        Ok(if result == Type::VOID { Operand::VOID } else { Operand::value(value, result).marked(result_marks) })
    }

    /// The pointer for an `out` parameter, and whether it points to a copy. A local needs none, as nothing else sees it.
    fn pass_out(&mut self, parameter: Parameter, argument: Argument, is_alone: bool) -> Outcome<(Value, bool)> {
        let Place { pointer, components } = self.writable(argument.operand, argument.span)?;
        let is_local = self
            .builder
            .draft
            .code
            .definition(pointer)
            .is_some_and(|(made, _)| matches!(made.op, Op::Variable | Op::Parameter));
        let is_alike = argument.operand.ty == parameter.ty
            && components.is_none()
            && argument.snapshot.is_none()
            && !argument.operand.marks.contains(Marks::PRECISE);
        if is_local && is_alike && is_alone {
            return Ok((pointer, false));
        }
        let first = if parameter.keywords.contains(Keywords::IN) {
            self.argument_as(argument, parameter.ty)?.get()
        } else {
            Value::NONE
        };
        Ok((self.builder.variable(parameter.ty, first), true))
    }

    /// The variable that `operand` lies in, if it is a place.
    pub(in crate::lower) fn root_of(&self, operand: Operand) -> Option<Value> {
        let Form::Place(Place { mut pointer, .. }) = operand.form else { return None };
        while let Some((_, &[base, ..])) =
            self.builder.draft.code.definition(pointer).filter(|(made, _)| made.op == Op::Access)
        {
            pointer = base;
        }
        Some(pointer)
    }

    fn pass_opaque(&mut self, parameter: Parameter, argument: Argument) -> Outcome<Value> {
        let Form::Place(place) = argument.operand.form else {
            bail!(argument.span, "a constructed sampler can only be used where it is made");
        };
        let dropped = (argument.operand.marks - parameter.marks) & (Marks::READ_ONLY | Marks::WRITE_ONLY);
        let is_image =
            matches!(self.builder.kind(parameter.ty), TypeKind::Image(Image { class: ImageClass::Storage(..), .. }));
        if is_image && !dropped.is_empty() {
            bail!(argument.span, "the parameter lacks this image's `readonly` or `writeonly`");
        }
        Ok(place.pointer)
    }

    /// The function of the signature `id` whose opaque parameters have the types of `arguments`.
    fn variant(&mut self, id: SignatureId, arguments: &[Argument]) -> FunctionId {
        let signature = &self.functions.signatures[id];
        let differs = |(parameter, argument): (&Parameter, &Argument)| {
            !parameter.ty.is_numeric() && parameter.ty != argument.operand.ty
        };
        if !signature.parameters.iter().zip(arguments).any(differs) {
            return signature.id;
        }
        let types: Vec<_> = signature
            .parameters
            .iter()
            .zip(arguments)
            .map(|pair| if differs(pair) { pair.1.operand.ty } else { pair.0.ty })
            .collect();
        if let Some(known) = signature.variants.iter().find(|known| known.0 == types) {
            return known.1;
        }
        let function = self.builder.module.functions.push(ir::Function::new(
            signature.syntax.name,
            signature.result,
            signature.syntax.span,
        ));
        self.functions.signatures[id].variants.push((types.clone(), function));
        self.functions.waiting.push((id, function, types));
        function
    }
}
