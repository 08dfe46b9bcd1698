//! Calls: the dispatch on the callee, and the shader's own functions.

use polyshade_base::Diagnostic;
use polyshade_ir::{FunctionId, Length, Op, Pointer, Type, TypeKind, Value};
use smallvec::SmallVec;

use crate::check::names::Meaning;
use crate::check::types::Generator;
use crate::check::{Checker, Operand};
use crate::syntax::ast::{ExpressionId, ExpressionKind, List};
use crate::{Outcome, Reported};

pub type Arguments = SmallVec<[Operand; 4]>;

impl Checker<'_> {
    #[inline(never)]
    pub(super) fn call_for_value(
        &mut self,
        callee: ExpressionId,
        arguments: List<ExpressionId>,
        at: ExpressionId,
    ) -> Outcome<Operand> {
        match self.call(callee, arguments, at)? {
            (result, _) if result.ty != Type::VOID => Ok(result),
            _ => self.error_at(at, "this function returns no value"),
        }
    }

    /// A call that is a statement.
    pub(in crate::check) fn call_for_effect(&mut self, at: ExpressionId) -> Outcome {
        let ExpressionKind::Call(callee, arguments) = self.ast.expressions[at].kind else {
            unreachable!("the parser takes only calls");
        };
        if let (_, false) = self.call(callee, arguments, at)? {
            return Ok(());
        }
        let error = Diagnostic::error(self.span(at), "the result of this call must be used");
        Err(self.report(error.help("to discard it, write `_ =` before the call")))
    }

    /// The result, and whether it must be used.
    #[inline]
    fn call(
        &mut self,
        callee: ExpressionId,
        arguments: List<ExpressionId>,
        at: ExpressionId,
    ) -> Outcome<(Operand, bool)> {
        let named = self.named(callee, "a function");
        let mut values = Arguments::new();
        let mut outcome = Ok(());
        for &argument in &self.ast.arguments[arguments] {
            match self.value(argument) {
                Ok(value) => values.push(value),
                Err(reported) => outcome = Err(reported),
            }
        }
        let (meaning, template) = named?;
        outcome?;
        self.dispatch_call(meaning, template, &mut values, callee, at)
    }

    /// Out of line, so that its locals are not on the stack once for each level of nested calls.
    #[inline(never)]
    fn dispatch_call(
        &mut self,
        meaning: Meaning,
        template: List<ExpressionId>,
        arguments: &mut [Operand],
        callee: ExpressionId,
        at: ExpressionId,
    ) -> Outcome<(Operand, bool)> {
        let constructed = match (meaning, template.is_empty()) {
            (Meaning::Builtin(builtin), _) => {
                return Ok((self.call_builtin(builtin, template, arguments, at)?, builtin.must_use()));
            }
            (Meaning::Function(function), true) => {
                return Ok((self.call_function(function, arguments, at)?, self.items.signatures[function].must_use));
            }
            (Meaning::Type(ty), true) => self.construct(ty, arguments, at),
            (Meaning::Generator(Generator::Numeric(shape)), true) => self.construct_inferred(shape, arguments, at),
            (Meaning::Generator(Generator::Array), true) => self.construct_inferred_array(arguments, at),
            (Meaning::Generator(generator), _) => {
                let ty = self.generate(generator, template, callee)?;
                self.construct(ty, arguments, at)
            }
            (Meaning::Type(_), false) => self.misplaced(callee, "a type"),
            _ => self.misplaced(callee, "a function"),
        };
        Ok((constructed?, true))
    }

    fn call_function(&mut self, id: FunctionId, arguments: &mut [Operand], at: ExpressionId) -> Outcome<Operand> {
        let (signature, function) = (&self.items.signatures[id], &self.ir.module.functions[id]);
        let (parameters, result) = (signature.parameters.clone(), function.result);
        if signature.is_entry_point || parameters.len() != arguments.len() {
            return Err(self.bad_call(id, arguments.len(), at));
        }
        let mut operands = SmallVec::<[Value; 8]>::new();
        operands.push(id.into());
        let mut outcome = Ok(());
        for (argument, parameter) in arguments.iter_mut().zip(parameters) {
            match self.pass_argument(*argument, self.items.parameter_types[parameter]) {
                Ok(passed) => operands.push(passed),
                Err(reported) => outcome = Err(reported),
            }
        }
        outcome?;
        self.note_call(id, arguments, at)?;
        self.ir.span = self.span(at);
        Ok(Operand::new(self.ir.emit(Op::Call, result, &operands), result, at))
    }

    #[inline]
    fn pass_argument(&mut self, argument: Operand, parameter: Type) -> Outcome<Value> {
        if argument.ty != parameter
            && let Some(view) = self.narrow_buffer(argument, parameter)
        {
            return Ok(view);
        }
        Ok(self.convert(argument, parameter)?.value)
    }

    /// A pointer to a buffer of fixed size may stand for one to a smaller buffer, or to a runtime-sized one.
    fn narrow_buffer(&mut self, argument: Operand, parameter: Type) -> Option<Value> {
        let types = &self.ir.module.types;
        let (from, to) = (types.as_pointer(argument.ty)?, types.as_pointer(parameter)?);
        let (TypeKind::Bytes(have), TypeKind::Bytes(want)) = (types.kind(from.pointee), types.kind(to.pointee)) else {
            return None;
        };
        let size = match (have, want) {
            _ if to != (Pointer { pointee: to.pointee, ..from }) => return None,
            (Length::Fixed(have), Length::Fixed(want)) if want <= have => self.ir.u32(want),
            (_, Length::Runtime) => self.buffer_length(argument, have).ok()?.value,
            _ => return None,
        };
        let start = self.ir.u32(0);
        Some(self.ir.emit(Op::View, parameter, &[argument.value, start, size]))
    }

    #[cold]
    fn bad_call(&mut self, id: FunctionId, given: usize, at: ExpressionId) -> Reported {
        let (signature, function) = (&self.items.signatures[id], &self.ir.module.functions[id]);
        let name = self.name(function.name);
        let message = match signature.is_entry_point {
            true => format!("`{name}` is an entry point, and cannot be called"),
            false => super::construct::wrong_count(name, signature.parameters.len(), given),
        };
        self.report(Diagnostic::error(self.span(at), message).note(function.span, "declared here"))
    }
}
