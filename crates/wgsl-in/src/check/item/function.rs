//! Function declarations.

use std::ops::Range;

use polyshade_base::{Diagnostic, Handle, limits};
use polyshade_ir::{self as ir, EntryPoint, Op, Type};

use super::interface::Inputs;
use crate::Outcome;
use crate::check::names::Meaning;
use crate::check::statement::Behavior;
use crate::check::types::Traits;
use crate::check::{Checker, Operand};
use crate::syntax::ast::{Attribute, AttributeKind, Field, Function, Identifier, List, LocalId};

pub struct Signature {
    /// A range of [`Items::parameter_types`](super::Items::parameter_types).
    pub parameters: Range<usize>,
    pub must_use: bool,
    pub is_entry_point: bool,
}

impl Checker<'_> {
    pub(super) fn function(
        &mut self,
        name: Identifier,
        attributes: List<Attribute>,
        function: &Function,
    ) -> Outcome<Meaning> {
        let errors = self.diagnostics.error_count();
        self.graph.start_function();
        (self.body.first_local, self.body.next_local) = (function.locals.start, function.locals.start);
        self.body.has_errors = false;
        self.ir.draft.code.reserve(4 + function.size / 2);
        let mut entry = self.entry_point(name, attributes);
        let first_parameter = self.items.parameter_types.len();
        let parameters = self.parameters(name, function, entry.as_ref());
        let result = self.result(name, function, entry.as_mut());
        let signature = Signature {
            parameters: first_parameter..self.items.parameter_types.len(),
            must_use: self.must_use(attributes, function),
            is_entry_point: entry.is_some(),
        };
        self.function_body(name, function);

        let returned = result.ok().filter(|_| entry.is_none()).unwrap_or(Type::VOID);
        let (code, static_uses) = (self.ir.finish(returned), self.body.static_uses.drain(..).collect());
        let id = self.ir.module.functions.push(ir::Function {
            name: name.name,
            result: returned,
            code,
            static_uses,
            span: name.span,
        });
        self.items.signatures.push(signature);
        let is_whole = !self.body.has_errors && function.body.is_some() && parameters.and(result).is_ok();
        self.graph.finish_function(is_whole && self.diagnostics.error_count() == errors);
        (self.body.first_local, self.body.next_local, self.body.outputs) = (0, 0, None);
        if let Some(entry) = entry {
            self.check_stage(&entry, name.span);
            self.ir.module.entry_points.push(entry);
        }
        parameters.and(result).map(|_| Meaning::Function(id))
    }

    fn parameters(&mut self, name: Identifier, function: &Function, entry: Option<&EntryPoint>) -> Outcome {
        let fields = &self.ast.fields[function.parameters];
        if fields.len() > limits::PARAMETERS {
            return self.error(name.span, format!("a function is limited to {} parameters", limits::PARAMETERS));
        }
        let (mut outcome, mut inputs) = (Ok(()), Inputs::default());
        for (field, local) in fields.iter().zip(function.locals.clone()) {
            let parameter = self.parameter(field, entry, &mut inputs);
            self.locals[LocalId::new(local)] = parameter.ok();
            outcome = outcome.and(parameter.map(drop));
        }
        self.body.next_local += fields.len();
        outcome.and(self.finish_inputs(&inputs))
    }

    fn parameter(&mut self, field: &Field, entry: Option<&EntryPoint>, inputs: &mut Inputs) -> Outcome<Operand> {
        let ty = self.ty(field.ty)?;
        let value = match entry {
            Some(entry) => self.input(entry, inputs, field.attributes, field.name, ty)?,
            None => {
                self.no_attributes(field.attributes, "a parameter of a function that is not an entry point")?;
                let is_pointer = self.ir.module.types.as_pointer(ty).is_some();
                if !is_pointer && !self.facts(ty).traits.intersects(Traits::CONSTRUCTIBLE | Traits::HANDLE) {
                    let error =
                        Diagnostic::error(self.span(field.ty), format!("`{}` cannot be a parameter", self.spell(ty)));
                    return Err(self.report(error.help("pass a pointer to it")));
                }
                self.check_value_size(ty, field.name.span)?;
                self.ir.span = field.name.span;
                self.ir.emit(Op::Parameter, ty, &[])
            }
        };
        self.items.parameter_types.push(ty);
        Ok(Operand::new(self.ir.name(value, field.name.name), ty, field.ty))
    }

    /// Checks the return type, and tells the body of it.
    fn result(&mut self, name: Identifier, function: &Function, entry: Option<&mut EntryPoint>) -> Outcome<Type> {
        self.body.result = function.result.map(|_| Type::ERROR);
        let (ty, span) = match function.result {
            Some(at) => (self.ty(at)?, self.span(at)),
            None => (Type::VOID, name.span),
        };
        if ty != Type::VOID && !self.is(ty, Traits::CONSTRUCTIBLE) {
            return self
                .error(span, format!("a function cannot return `{}`, which is not constructible", self.spell(ty)));
        }
        self.check_value_size(ty, span)?;
        self.body.result = function.result.map(|_| ty);
        match entry {
            Some(entry) => self.body.outputs = Some(self.outputs(entry, function.result_attributes, ty, span)?),
            None => {
                self.no_attributes(function.result_attributes, "the result of a function that is not an entry point")?
            }
        }
        Ok(ty)
    }

    fn must_use(&mut self, attributes: List<Attribute>, function: &Function) -> bool {
        let given =
            self.ast.attributes[attributes].iter().find(|attribute| matches!(attribute.kind, AttributeKind::MustUse));
        if let Some(attribute) = given.filter(|_| function.result.is_none()) {
            let refused = self.misplaced_attribute::<()>(attribute, "a function with no return type");
            self.tolerate(refused);
        }
        given.is_some() && function.result.is_some()
    }

    fn function_body(&mut self, name: Identifier, function: &Function) {
        let Some(body) = function.body else { return };
        if self.block(body).contains(Behavior::NEXT) && function.result.is_some() {
            let message = format!("`{}` can reach its end without returning a value", self.name(name.name));
            self.report(Diagnostic::error(name.span, message));
        }
    }
}
