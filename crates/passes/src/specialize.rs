//! Makes a pipeline of a module: picks the entry point, gives the overrides their values, and reports the errors
//! that only show then.

use polyshade_base::{Arena, Diagnostic, Diagnostics, Handle, HashMap, Name, Span, closest_match};
use polyshade_ir::eval::{self, Status};
use polyshade_ir::{
    Flags, FunctionId, Global, Instruction, Length, Module, Op, Override, OverrideId, Reach, Scalar, Stage, Type,
    TypeKind, Value,
};
use smallvec::SmallVec;

/// A value for an override, before it is converted to the override's type.
#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Number {
    /// An integer, or a `bool` as zero or one.
    Integer(i128),
    /// A float.
    Float(f64),
}

/// Keeps only the entry points that have this name and stage. It is an error to ask for one that is not there.
pub fn select_entry(module: &mut Module, name: Option<&str>, stage: Option<Stage>) -> Result<(), Diagnostic> {
    let Module { names, entry_points, .. } = module;
    if let Some(name) = name {
        let known = || entry_points.iter().map(|entry| &names[entry.name]);
        if !known().any(|known| known == name) {
            let error = Diagnostic::error(Span::NONE, format!("there is no entry point `{name}`"));
            let listed: Vec<_> = known().take(8).map(|known| format!("`{known}`")).collect();
            return Err(match closest_match(name, known()) {
                Some(close) => error.help(format!("did you mean `{close}`?")),
                None if listed.is_empty() => error,
                None => error.help(format!("the module has {}", listed.join(", "))),
            });
        }
        entry_points.retain(|entry| &names[entry.name] == name);
    }
    if let Some(stage) = stage.filter(|_| !entry_points.is_empty()) {
        entry_points.retain(|entry| entry.stage == stage);
        if entry_points.is_empty() {
            let called = name.map(|name| format!(" `{name}`")).unwrap_or_default();
            return Err(Diagnostic::error(Span::NONE, format!("there is no {} entry point{called}", stage.name())));
        }
    }
    Ok(())
}

/// Replaces by constants the deferred values that the entry points use, except those that depend on a preserved
/// override with no value given. A key of `values` is an override's name or its id.
pub fn substitute_overrides(module: &mut Module, values: &[(String, Number)], diagnostics: &mut Diagnostics) {
    let keeps_all = !module.overrides.is_empty() && module.overrides.iter().all(|declaration| declaration.preserved);
    if values.is_empty() && (keeps_all || module.deferred.is_empty()) {
        return;
    }
    let given = convert_values(module, values, diagnostics);
    if diagnostics.has_errors() {
        return;
    }
    let mut specializer = Specializer { module, results: Vec::new(), faults: Vec::new(), diagnostics };
    for index in 0..specializer.module.deferred.len() {
        let result = specializer.evaluate(index, &given);
        specializer.results.push(result);
    }
    specializer.substitute_all();
}

fn convert_values(
    module: &mut Module,
    values: &[(String, Number)],
    diagnostics: &mut Diagnostics,
) -> Arena<OverrideId, Value> {
    let mut given = Arena::filled(Value::NONE, module.overrides.len());
    for (key, number) in values {
        let (name, id) = (module.names.find(key), key.parse().ok());
        let matches = |known: &Override| Some(known.name) == name || (id.is_some() && known.id == id);
        let Some((first, id)) =
            module.overrides.entries().find(|(_, known)| matches(known)).map(|(first, known)| (first, known.id))
        else {
            let error = Diagnostic::error(Span::NONE, format!("there is no override `{key}`"));
            diagnostics.push(
                match closest_match(key, module.overrides.iter().map(|known| &module.names[known.name])) {
                    Some(close) => error.help(format!("did you mean `{close}`?")),
                    None => error,
                },
            );
            continue;
        };
        // Specialization constants can share an id, as a constant and a workgroup size often do.
        for (handle, known) in
            module.overrides.entries().filter(|&(handle, known)| handle == first || id.is_some() && known.id == id)
        {
            let scalar = known.ty.scalar().expect("an override is a scalar");
            let Some(lane) = convert_number(*number, scalar) else {
                let message = format!("the value given for `{key}` does not fit in `{}`", scalar.name());
                diagnostics.push(Diagnostic::error(known.span, message));
                break;
            };
            given[handle] = module.constants.splat(known.ty, lane).into();
        }
    }
    given
}

/// Converts as WebGPU does: a float is truncated to an integer, and nothing wraps or overflows.
fn convert_number(number: Number, to: Scalar) -> Option<u64> {
    let float = match number {
        Number::Integer(integer) if to.is_integer() => {
            let (least, greatest) = to.integer_range();
            return (least..=greatest).contains(&integer).then(|| to.lane_from_integer(integer));
        }
        Number::Integer(integer) => integer as f64,
        Number::Float(float) => float,
    };
    let (lane, status) = eval::convert_lane(float.to_bits(), Scalar::F64, to);
    let rounds_into_range = to.is_float() && to.float(lane).is_finite();
    (status == Status::Ok || rounds_into_range).then_some(lane)
}

/// Why a deferred value has none. It is an error only once an entry point uses it.
#[derive(Clone, Copy)]
enum Fault {
    Missing(OverrideId),
    Undefined(Span, Status),
    Unmet(Span, Name),
}

/// A constant, a value that stays deferred, or an index of [`Specializer::faults`].
type Evaluated = Result<Value, usize>;

struct Specializer<'a> {
    module: &'a mut Module,
    results: Vec<Evaluated>,
    /// Each fault, and whether it has been reported.
    faults: Vec<(Fault, bool)>,
    diagnostics: &'a mut Diagnostics,
}

impl Specializer<'_> {
    fn result(&self, value: Value) -> Evaluated {
        if value.is_deferred() { self.results[value.payload()] } else { Ok(value) }
    }

    fn fail(&mut self, fault: Fault) -> Evaluated {
        self.faults.push((fault, false));
        Err(self.faults.len() - 1)
    }

    /// `value`, in place of an operand that is not evaluated. That one still needs all its overrides.
    fn skipping(&self, skipped: Value, value: Value) -> Evaluated {
        match self.result(skipped) {
            Err(fault) if matches!(self.faults[fault].0, Fault::Missing(_)) => Err(fault),
            _ => Ok(value),
        }
    }

    fn evaluate(&mut self, index: usize, given: &Arena<OverrideId, Value>) -> Evaluated {
        let (instruction, span) = (self.module.deferred[index], self.module.deferred.span(index));
        let mut operands = SmallVec::<[Value; 4]>::from_slice(self.module.deferred.operands_at(index));
        if instruction.op == Op::Override {
            return self.evaluate_override(OverrideId::new(operands[0].payload()), Value::deferred(index), given);
        }
        if matches!(instruction.op, Op::And | Op::Or) && instruction.ty == Type::BOOL {
            let left = self.result(operands[0])?;
            if self.module.integer(left) == Some((instruction.op == Op::Or).into()) {
                return self.skipping(operands[1], left);
            }
        }
        for operand in &mut operands {
            *operand = self.result(*operand)?;
        }
        if instruction.op == Op::Require {
            return match self.module.integer(operands[1]) {
                Some(0) => self.fail(Fault::Unmet(span, Name::new(operands[2].payload()))),
                _ => Ok(operands[0]),
            };
        }
        match eval::fold(self.module, instruction.op, instruction.ty, &operands) {
            Some((_, status)) if status != Status::Ok && instruction.flags.contains(Flags::CHECKED) => {
                self.fail(Fault::Undefined(span, status))
            }
            Some((constant, _)) => Ok(constant.into()),
            None => {
                self.module.deferred.operands_mut(index).copy_from_slice(&operands);
                Ok(Value::deferred(index))
            }
        }
    }

    fn evaluate_override(&mut self, id: OverrideId, itself: Value, given: &Arena<OverrideId, Value>) -> Evaluated {
        let Override { default, preserved, .. } = self.module.overrides[id];
        match given[id].present() {
            Some(value) => self.skipping(default, value),
            None if preserved => Ok(itself),
            None if default.is_some() => self.result(default),
            None => self.fail(Fault::Missing(id)),
        }
    }

    fn substitute_all(&mut self) {
        let Module { types, constants, .. } = &mut *self.module;
        types.fix_lengths(|length| {
            let count = constants.as_integer(self.results[length.payload()].ok()?.as_constant()?)?;
            u32::try_from(count).ok().filter(|&count| count > 0)
        });
        let unfixed = self.unfixed_lengths();
        let reach = if self.module.entry_points.is_empty() {
            Reach::of(self.module, self.module.functions.handles())
        } else {
            Reach::of_entry_points(self.module)
        };
        for global in reach.globals {
            self.module.globals[global].initializer = self.substitute(self.module.globals[global].initializer);
            let Global { ty, span, .. } = self.module.globals[global];
            self.check_length(&unfixed, ty, span);
        }
        for function in reach.functions {
            let code = &self.module.functions[function].code;
            let is_unfixed = |it: &Instruction| unfixed.contains_key(&it.ty);
            if !unfixed.is_empty()
                && !self.diagnostics.has_errors()
                && let Some(index) = code.instructions().iter().position(is_unfixed)
            {
                self.check_length(&unfixed, code[index].ty, code.span(index));
            }
            self.substitute_in(function);
        }
        let mut entry_points = std::mem::take(&mut self.module.entry_points);
        for entry in &mut entry_points {
            for size in entry.workgroup_size.iter_mut().flatten().chain(&mut entry.subgroup_size) {
                let given = *size;
                *size = self.substitute(given);
                if given.is_deferred() && self.module.integer(*size).is_some_and(|size| size <= 0) {
                    let error = Diagnostic::error(
                        self.module.deferred.span(given.payload()),
                        "with the overrides' values, this size is not positive",
                    );
                    self.diagnostics.push(error.help("`--override` gives them others"));
                }
            }
        }
        self.module.entry_points = entry_points;
    }

    /// The types that hold an array whose length is wrong or missing, each with that length.
    fn unfixed_lengths(&self) -> HashMap<Type, Value> {
        let (types, mut unfixed) = (&self.module.types, HashMap::default());
        for ty in types.declared() {
            let of = |part: Type| unfixed.get(&part).copied();
            let length = match types.kind(ty) {
                TypeKind::Array(_, Length::Deferred(length)) | TypeKind::BufferArray(_, Length::Deferred(length))
                    if !self.result(length).is_ok_and(Value::is_deferred) =>
                {
                    Some(length)
                }
                TypeKind::Array(part, _) | TypeKind::BufferArray(part, _) => of(part),
                TypeKind::Pointer(pointer) => of(pointer.pointee),
                _ => types.members(ty).iter().find_map(|member| of(member.ty)),
            };
            unfixed.extend(length.map(|length| (ty, length)));
        }
        unfixed
    }

    fn check_length(&mut self, unfixed: &HashMap<Type, Value>, ty: Type, span: Span) {
        if unfixed.get(&ty).is_some_and(|&length| self.substitute(length).as_constant().is_some()) {
            self.diagnostics.push(Diagnostic::error(span, "the length of this array is not positive"));
        }
    }

    fn substitute_in(&mut self, id: FunctionId) {
        let mut uses = std::mem::take(&mut self.module.functions[id].static_uses);
        uses.retain_mut(|used| {
            *used = self.substitute(*used);
            used.as_constant().is_none()
        });
        let mut code = std::mem::take(&mut self.module.functions[id].code);
        for index in 0..code.len() {
            for operand in code.operands_mut(index).iter_mut().filter(|operand| operand.is_deferred()) {
                *operand = self.substitute(*operand);
            }
            if code[index].flags.contains(Flags::CHECKED) {
                code[index].flags.remove(Flags::CHECKED);
                let operands = code.operands_at(index);
                let first = self.module.type_of(&code, operands[0]);
                let first = self.module.types.as_pointer(first).map_or(first, |pointer| pointer.pointee);
                let status = eval::check_constant_operands(self.module, code[index].op, first, operands);
                if status != Status::Ok {
                    self.report(Fault::Undefined(code.span(index), status));
                }
            }
        }
        let function = &mut self.module.functions[id];
        (function.code, function.static_uses) = (code, uses);
    }

    fn substitute(&mut self, value: Value) -> Value {
        self.result(value).unwrap_or_else(|fault| {
            if !std::mem::replace(&mut self.faults[fault].1, true) {
                self.report(self.faults[fault].0);
            }
            value
        })
    }

    fn report(&mut self, fault: Fault) {
        self.diagnostics.push(match fault {
            Fault::Missing(id) => {
                let Override { name, span, .. } = self.module.overrides[id];
                let name = &self.module.names[name];
                Diagnostic::error(span, format!("the override `{name}` has no value and no default"))
                    .help(format!("give it one with `--override {name}=VALUE`"))
            }
            Fault::Undefined(span, status) => {
                Diagnostic::error(span, format!("with the overrides' values, {}", status.message()))
            }
            Fault::Unmet(span, message) => Diagnostic::error(span, &self.module.names[message]),
        });
    }
}
