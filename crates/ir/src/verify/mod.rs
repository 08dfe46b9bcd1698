//! The verifier: checks everything that passes and writers assume, so that they can trust a module from anywhere.

mod built_ins;
mod flow;
mod images;
mod memory;
mod operations;
mod types;

use polyshade_base::{Arena, Diagnostic, Handle, Span};

use crate::{
    Access, Code, Effect, EntryPoint, FunctionId, Global, Module, Op, OverrideId, Raw, RawOperand, Space, Stage, Type,
    Value, ValueKind,
};
pub use built_ins::built_in_fits;
use types::{Facts, TypeChecker};

/// Success, or the rule that is broken.
type Check<T = ()> = Result<T, &'static str>;

#[inline]
fn require(holds: bool, rule: &'static str) -> Check {
    if holds { Ok(()) } else { Err(rule) }
}

/// Checks all of `module`, and reports the first broken rule at its place in the source.
pub fn verify(module: &Module) -> Result<(), Diagnostic> {
    Verifier::new(module).module(module.functions.handles())
}

/// [`verify`] for a module that passes have worked on: they neglect the functions that no entry point reaches.
pub fn verify_reached(module: &Module) -> Result<(), Diagnostic> {
    if module.entry_points.is_empty() {
        return verify(module);
    }
    Verifier::new(module).module(module.entry_points.iter().map(|entry| entry.function))
}

struct Verifier<'m> {
    module: &'m Module,
    types: TypeChecker<'m>,
    flow: flow::Flow,
    /// The types of the current instruction's operands.
    operand_types: Vec<Type>,
    /// The functions that the checked functions name, each list in one run.
    callees: Vec<FunctionId>,
}

#[derive(Clone, Copy, PartialEq, Eq)]
enum Visit {
    Waiting,
    Open,
    Done,
}

fn attributes(attributes: &crate::Attributes) -> Check {
    require(attributes.component.is_none_or(|component| component < 4), "a location has four components")
}

#[cold]
fn invalid(span: Span, place: std::fmt::Arguments, rule: &str) -> Diagnostic {
    Diagnostic::error(span, format!("{place} is invalid: {rule}"))
}

impl<'m> Verifier<'m> {
    fn new(module: &'m Module) -> Self {
        let (flow, operand_types, callees) = Default::default();
        Self { module, types: TypeChecker::new(module), flow, operand_types, callees }
    }

    fn module(mut self, roots: impl Iterator<Item = FunctionId>) -> Result<(), Diagnostic> {
        let module = self.module;
        for index in 0..module.deferred.len() {
            self.deferred(index).map_err(|rule| {
                let op = module.deferred[index].op.name();
                invalid(module.deferred.span(index), format_args!("the deferred `{op}` (${index})"), rule)
            })?;
        }
        for global in module.globals.iter() {
            let name = &module.names[global.name];
            self.global(global).map_err(|rule| invalid(global.span, format_args!("the global `{name}`"), rule))?;
        }
        for raw in module.raw.iter() {
            self.raw(raw).map_err(|rule| invalid(Span::NONE, format_args!("a raw instruction"), rule))?;
        }
        let mut is_entry = Arena::filled(false, module.functions.len());
        for entry in &module.entry_points {
            let span = module.functions.get(entry.function.index()).map_or(Span::NONE, |function| function.span);
            let name = &module.names[entry.name];
            self.entry_point(entry).map_err(|rule| invalid(span, format_args!("the entry point `{name}`"), rule))?;
            is_entry[entry.function] = true;
        }
        self.functions(roots, &is_entry)
    }

    /// Checks `roots` and what they call, depth first, which also finds recursion.
    fn functions(
        &mut self,
        roots: impl Iterator<Item = FunctionId>,
        is_entry: &Arena<FunctionId, bool>,
    ) -> Result<(), Diagnostic> {
        let mut visits = Arena::filled(Visit::Waiting, self.module.functions.len());
        let mut stack = Vec::new();
        for root in roots {
            let mut next = Some(root);
            loop {
                if let Some(id) = next.filter(|&id| visits[id] != Visit::Done) {
                    if visits[id] == Visit::Open {
                        return Err(self.invalid_function(id, "it calls itself, directly or not"));
                    }
                    visits[id] = Visit::Open;
                    stack.push((id, self.callees.len()));
                    self.function(id)?;
                }
                let Some(&(caller, first_callee)) = stack.last() else { break };
                next = if self.callees.len() > first_callee { self.callees.pop() } else { None };
                match next {
                    Some(id) if is_entry[id] => return Err(self.invalid_function(caller, "it calls an entry point")),
                    Some(_) => {}
                    None => {
                        visits[caller] = Visit::Done;
                        stack.pop();
                    }
                }
            }
        }
        Ok(())
    }

    fn invalid_function(&self, id: FunctionId, rule: &str) -> Diagnostic {
        let function = &self.module.functions[id];
        invalid(function.span, format_args!("the function `{}`", &self.module.names[function.name]), rule)
    }

    fn function(&mut self, id: FunctionId) -> Result<(), Diagnostic> {
        let function = &self.module.functions[id];
        let (code, name) = (&function.code, &self.module.names[function.name]);
        let at = |index: usize, rule| {
            let span = if code.span(index) == Span::NONE { function.span } else { code.span(index) };
            invalid(span, format_args!("this `{}` (%{index} of `{name}`)", code[index].op.name()), rule)
        };
        self.declaration(id).map_err(|rule| self.invalid_function(id, rule))?;
        self.flow.start(code).map_err(|(index, rule)| at(index, rule))?;
        (0..code.len()).try_for_each(|index| self.step(code, index, function.result).map_err(|rule| at(index, rule)))
    }

    fn declaration(&mut self, id: FunctionId) -> Check {
        let function = &self.module.functions[id];
        require(!function.code.is_empty(), "it has no code")?;
        require(function.parameters().count() <= polyshade_base::limits::PARAMETERS, "it has too many parameters")?;
        self.types.value(function.result)?;
        function.static_uses.iter().try_for_each(|&value| self.module_operand(value).map(drop))
    }

    #[inline(always)]
    fn step(&mut self, code: &Code, index: usize, result: Type) -> Check {
        let (instruction, operands) = (&code[index], code.operands_at(index));
        self.types.value(instruction.ty)?;
        self.operand_types.clear();
        for &operand in operands {
            let ty = match operand.as_local() {
                Some(earlier) if self.flow.is_visible(earlier) => code[earlier].ty,
                Some(_) => return Err("an operand is not defined here"),
                None if matches!(operand.kind(), ValueKind::Function(_)) && instruction.op != Op::Call => {
                    return Err("only a call can name a function");
                }
                None => self.module_operand(operand)?,
            };
            self.operand_types.push(ty);
        }
        let (op, ty, types) = (instruction.op, instruction.ty, &self.operand_types[..]);
        let use_ = operations::Use { module: self.module, facts: &self.types, op, ty, operands, types };
        if matches!(op.effect(), Effect::Structure | Effect::Terminates) {
            return self.flow.control(code, use_, result);
        }
        self.flow.advance();
        require(!matches!(op, Op::Override | Op::Require), "it belongs in deferred code")?;
        use_.check()
    }

    /// The type of an operand that is not local.
    #[inline(always)]
    fn module_operand(&mut self, value: Value) -> Check<Type> {
        let module = self.module;
        match value.kind() {
            ValueKind::Local(_) => Err("a local value is used outside its function"),
            ValueKind::Constant(constant) => self.types.constant(constant),
            ValueKind::Global(id) => {
                module.globals.get(id.index()).map(|global| global.ty).ok_or("a global is unknown")
            }
            ValueKind::Deferred(index) if index < module.deferred.len() => Ok(module.deferred[index].ty),
            ValueKind::Deferred(_) => Err("a deferred value is unknown"),
            ValueKind::Function(id) => {
                require(id.index() < module.functions.len(), "a function is unknown")?;
                self.callees.push(id);
                Ok(Type::VOID)
            }
            ValueKind::Literal(_) | ValueKind::None => Ok(Type::VOID),
        }
    }

    /// The type of a constant, of a deferred value before the one at `end`, or of a literal.
    fn fixed_operand(&mut self, value: Value, end: usize) -> Check<Type> {
        match value.kind() {
            ValueKind::Deferred(index) if index >= end => Err("a deferred value is not defined yet"),
            ValueKind::Global(_) | ValueKind::Function(_) => Err("only a constant or a deferred value can stand here"),
            _ => self.module_operand(value),
        }
    }

    fn deferred(&mut self, index: usize) -> Check {
        let module = self.module;
        let (instruction, operands) = (module.deferred[index], module.deferred.operands_at(index));
        let (op, ty) = (instruction.op, instruction.ty);
        self.types.value(ty)?;
        if op == Op::Override {
            let [number] = *operands else { return Err("it takes one operand") };
            let is_known = matches!(number.kind(), ValueKind::Literal(id) if (id as usize) < module.overrides.len());
            require(is_known, "the override is unknown")?;
            let declaration = &module.overrides[OverrideId::new(number.payload())];
            require(ty == declaration.ty && ty.is_scalar(), "an override is one scalar")?;
            let default = declaration.default.present().map_or(Ok(ty), |value| self.fixed_operand(value, index))?;
            return require(default == ty, "the default has another type");
        }
        require(op.effect() == Effect::Pure || op == Op::Raw, "deferred code must be pure")?;
        let types = operands.iter().map(|&value| self.fixed_operand(value, index)).collect::<Check<Vec<_>>>()?;
        operations::Use { module, facts: &self.types, op, ty, operands, types: &types }.check()
    }

    fn global(&mut self, global: &Global) -> Check {
        self.types.value(global.ty)?;
        let pointer = self.module.types.as_pointer(global.ty).ok_or("its type must be a pointer")?;
        let facts = self.types.facts(pointer.pointee);
        match pointer.space {
            Space::Function | Space::Physical | Space::Texel => return Err("no global lies in that space"),
            Space::Handle => require(facts.contains(Facts::HANDLE), "only resources lie in handle space")?,
            Space::Private | Space::Workgroup | Space::Immediate => {
                require(!facts.contains(Facts::UNSIZED), "its size must be known")?
            }
            Space::Uniform => require(pointer.access == Access::Read, "a uniform buffer is only read")?,
            _ => {}
        }
        if matches!(pointer.space, Space::Input | Space::Output) {
            let types = &self.module.types;
            let is_raw = matches!(types.kind(types.innermost(pointer.pointee)), crate::TypeKind::Raw(_));
            require(is_raw || !facts.contains(Facts::HANDLE), "a resource cannot pass between stages")?;
            built_ins::check(types, &global.attributes, pointer.pointee)?;
        }
        attributes(&global.attributes)?;
        let is_known = |id: crate::GlobalId| id.index() < self.module.globals.len();
        require(global.attributes.counter_of.is_none_or(is_known), "the buffer that it counts is unknown")?;
        let Some(initializer) = global.initializer.present() else { return Ok(()) };
        require(self.fixed_operand(initializer, usize::MAX)? == pointer.pointee, "its initializer has another type")
    }

    fn raw(&mut self, raw: &Raw) -> Check {
        raw.operands.iter().try_for_each(|&operand| match operand {
            RawOperand::Value(value) => {
                require(self.fixed_operand(value, usize::MAX)? != Type::VOID, "an operand has no value")
            }
            RawOperand::Type(ty) => self.types.any(ty),
            _ => Ok(()),
        })
    }

    fn entry_point(&mut self, entry: &EntryPoint) -> Check {
        let function = self.module.functions.get(entry.function.index()).ok_or("its function is unknown")?;
        require(function.result == Type::VOID, "its function has a result")?;
        require(function.parameters().next().is_none(), "its function has parameters")?;
        let has_workgroups = matches!(entry.stage, Stage::Compute | Stage::Task | Stage::Mesh);
        require(entry.workgroup_size.is_some() == has_workgroups, "only stages with workgroups have a size, always")?;
        for &size in entry.workgroup_size.iter().flatten().chain(&entry.subgroup_size) {
            require(operations::is_integer(self.fixed_operand(size, usize::MAX)?), "a size must be an integer")?;
            require(self.module.integer(size).is_none_or(|size| size > 0), "a size must be positive")?;
        }
        let mut operands = entry.modes.iter().flat_map(|(_, operands)| operands);
        operands.try_for_each(|&operand| self.fixed_operand(operand, usize::MAX).map(drop))
    }
}
