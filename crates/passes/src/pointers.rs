//! Specializes functions for the pointers and handles that a target cannot pass to them.
//!
//! Such an argument is a *path*: a root variable, and the instructions that lead on from it. The callee is copied for
//! each different path. The copy takes the path's indices, and its root if that is local, and walks the path itself.

use polyshade_base::{Arena, Diagnostic, HashMap, Span};
use polyshade_ir::{Code, Flags, FunctionId, Module, Op, Rewriter, Source, Space, Type, TypeKind, Value};
use smallvec::SmallVec;

use crate::Program;
use crate::program::callee_of;

/// Instructions that all copies together may have. Paths can multiply at each level of calls.
const COPIED_INSTRUCTIONS: usize = 1 << 22;

/// An argument that a target may be unable to pass.
#[derive(Clone, Copy, Debug)]
pub enum Argument {
    /// A pointer.
    Pointer {
        /// Where it points.
        space: Space,
        /// Whether it points to a whole variable.
        is_whole: bool,
    },
    /// A texture or a sampler, or an array of them.
    Handle,
}

#[derive(Clone, Copy, PartialEq, Eq, Hash)]
enum Piece {
    /// An operand that is the same in the copy.
    Fixed(Value),
    /// An operand that the copy takes as a parameter.
    Passed(Type),
    /// The same as the earlier parameter at this position.
    Again(usize),
    /// Starts an instruction on the path so far. Its other operands follow.
    Step(Op, Flags, Type, u32),
    /// Ends the path for one of the original parameters.
    End,
}

struct Specializer<'a> {
    can_pass: &'a dyn Fn(Argument) -> bool,
    /// Whether each original function has parameters worth a look.
    is_candidate: Arena<FunctionId, bool>,
    /// The candidates as they were before any of their calls changed.
    originals: HashMap<FunctionId, Code>,
    copies: HashMap<(FunctionId, Vec<Piece>), FunctionId>,
    /// Copies that are declared and not yet built.
    unbuilt: Vec<(FunctionId, FunctionId, Vec<Piece>)>,
    copied: usize,
    error: Option<Diagnostic>,
}

/// Removes every argument for which `can_pass` is false. Arguments that alias are merged too, since some targets pass
/// pointers by copying in and out.
pub fn specialize(program: &mut Program, can_pass: &dyn Fn(Argument) -> bool) -> Result<(), Diagnostic> {
    let module = &*program.module;
    let is_candidate = |id: FunctionId| {
        module.functions[id].parameters().any(|ty| match classify(module, ty, false) {
            Some(Argument::Handle) => !can_pass(Argument::Handle),
            pointer => pointer.is_some(),
        })
    };
    if !program.functions.iter().any(|&id| is_candidate(id)) {
        return Ok(());
    }
    let is_candidate = module.functions.handles().map(is_candidate).collect::<Vec<_>>().into();
    let (originals, copies) = Default::default();
    let mut specializer =
        Specializer { can_pass, is_candidate, originals, copies, unbuilt: Vec::new(), copied: 0, error: None };
    let (kept, unusable): (Vec<_>, Vec<_>) =
        program.functions.iter().partition(|&&id| specializer.can_keep(program.module, id));
    for &id in &kept {
        specializer.redirect_calls(program, id);
    }
    while let Some((original, copy, pieces)) = specializer.unbuilt.pop() {
        specializer.build_copy(program, original, copy, &pieces);
        specializer.redirect_calls(program, copy);
    }
    specializer.error.map_or(Ok(()), Err)?;
    if !specializer.copies.is_empty() || !unusable.is_empty() {
        unusable.into_iter().for_each(|id| program.retire(id));
        program.find_functions();
    }
    program.checkpoint("specialize pointers");
    Ok(())
}

fn classify(module: &Module, ty: Type, is_whole: bool) -> Option<Argument> {
    if ty.is_numeric() {
        return None;
    }
    match module.types.kind(module.types.innermost(ty)) {
        TypeKind::Pointer(pointer) if pointer.space != Space::Physical => {
            Some(Argument::Pointer { space: pointer.space, is_whole })
        }
        TypeKind::Image(_) | TypeKind::Combined(_) | TypeKind::Sampler(_) => Some(Argument::Handle),
        _ => None,
    }
}

/// The instructions from `value` back to its root, and that root.
fn trace(module: &Module, code: &Code, mut value: Value) -> (SmallVec<[usize; 4]>, Value) {
    let mut steps = SmallVec::new();
    while let Some((instruction, operands)) = code.definition(value) {
        let continues = match instruction.op {
            Op::Access | Op::View | Op::Copy | Op::ImageOf | Op::Extract | Op::Index => true,
            Op::Load => module.types.as_pointer(instruction.ty).is_none(),
            _ => false,
        };
        if !continues {
            break;
        }
        steps.push(value.payload());
        value = operands[0];
    }
    (steps, value)
}

impl Specializer<'_> {
    /// Whether some call could reach the function unchanged.
    fn can_keep(&self, module: &Module, id: FunctionId) -> bool {
        module.functions[id].parameters().all(|ty| classify(module, ty, true).is_none_or(self.can_pass))
    }

    /// A bit for each argument that cannot be passed as it is.
    fn blocked(&self, module: &Module, code: &Code, call: &[Value]) -> SmallVec<[bool; 8]> {
        let mut blocked = SmallVec::from_elem(false, call.len() - 1);
        let mut roots = SmallVec::<[(usize, Value); 4]>::new();
        for (position, &argument) in call[1..].iter().enumerate() {
            let ty = module.type_of(code, argument);
            if classify(module, ty, true).is_none() {
                continue;
            }
            let (steps, root) = trace(module, code, argument);
            blocked[position] = classify(module, ty, steps.is_empty()).is_some_and(|kind| !(self.can_pass)(kind));
            if module.types.as_pointer(ty).is_some() && root.as_local().is_some() {
                if let Some(&(other, _)) = roots.iter().find(|&&(_, known)| known == root) {
                    (blocked[position], blocked[other]) = (true, true);
                }
                roots.push((position, root));
            }
        }
        blocked
    }

    fn needs_copy(&self, module: &Module, code: &Code, call: &[Value]) -> bool {
        self.is_candidate[callee_of(call)] && self.blocked(module, code, call).contains(&true)
    }

    fn redirect_calls(&mut self, rewriter: &mut Rewriter, function: FunctionId) {
        let module = &*rewriter.module;
        let code = &module.functions[function].code;
        let mut calls = code.instructions().iter().filter(|instruction| instruction.op == Op::Call);
        if !calls.any(|call| self.needs_copy(module, code, code.operands(call))) {
            return;
        }
        self.originals.insert(function, code.clone());
        rewriter.rewrite(function, |rewriter, source| {
            let is_blocked =
                source.op == Op::Call && self.needs_copy(rewriter.module, &rewriter.draft.code, source.operands);
            is_blocked.then(|| self.redirect(rewriter, source))
        });
    }

    fn redirect(&mut self, rewriter: &mut Rewriter, call: Source) -> Value {
        let (module, code) = (&*rewriter.module, &rewriter.draft.code);
        let (mut pieces, mut operands) = (Vec::new(), vec![Value::NONE]);
        let mut pass = |value: Value| {
            let ty = module.type_of(code, value);
            let is_pointer = matches!(classify(module, ty, true), Some(Argument::Pointer { .. }));
            if let Some(position) = operands[1..].iter().position(|&known| is_pointer && known == value) {
                return Piece::Again(position);
            }
            operands.push(value);
            Piece::Passed(ty)
        };
        for (&argument, is_blocked) in call.operands[1..].iter().zip(self.blocked(module, code, call.operands)) {
            let (steps, root) = if is_blocked { trace(module, code, argument) } else { (SmallVec::new(), argument) };
            pieces.push(if is_blocked && root.as_local().is_none() { Piece::Fixed(root) } else { pass(root) });
            for &step in steps.iter().rev() {
                let (instruction, step_operands) = (code[step], code.operands_at(step));
                pieces.push(Piece::Step(instruction.op, instruction.flags, instruction.ty, step_operands.len() as u32));
                let base = module.type_of(code, step_operands[0]);
                let mut indexed = module.types.as_pointer(base).map(|pointer| pointer.pointee);
                for &operand in &step_operands[1..] {
                    let picks_member = instruction.op == Op::Access
                        && indexed.is_some_and(|indexed| module.types.as_struct(indexed).is_some());
                    let is_fixed = picks_member || module.type_of(code, operand) == Type::VOID;
                    pieces.push(if is_fixed { Piece::Fixed(operand) } else { pass(operand) });
                    let position = module.integer(operand).unwrap_or(0) as usize;
                    indexed = indexed.and_then(|indexed| module.types.part(indexed, position));
                }
            }
            pieces.push(Piece::End);
        }
        operands[0] = self.declare_copy(rewriter.module, callee_of(call.operands), pieces, call.code.span(call.index));
        rewriter.copy(Source { operands: &operands, ..call })
    }

    fn declare_copy(&mut self, module: &mut Module, original: FunctionId, pieces: Vec<Piece>, span: Span) -> Value {
        let key = (original, pieces);
        if let Some(&copy) = self.copies.get(&key) {
            return copy.into();
        }
        self.copied += module.functions[original].code.len() + key.1.len();
        if self.copied > COPIED_INSTRUCTIONS {
            let message = "functions are called with too many different pointers, and each needs a copy of its own";
            self.error.get_or_insert_with(|| Diagnostic::error(span, message));
            return original.into();
        }
        let copy = module.functions.push(module.functions[original].clone());
        self.is_candidate.push(false);
        self.unbuilt.push((original, copy, key.1.clone()));
        self.copies.insert(key, copy);
        copy.into()
    }

    fn build_copy(&mut self, rewriter: &mut Rewriter, original: FunctionId, copy: FunctionId, pieces: &[Piece]) {
        let code = self.originals.get(&original).unwrap_or(&rewriter.module.functions[original].code);
        rewriter.module.functions[copy].code = code.clone();
        let mut arguments = Vec::new();
        rewriter.rewrite(copy, |rewriter, source| {
            if source.index == 0 {
                arguments = walk_paths(rewriter, source.code, pieces);
            }
            match *source.operands {
                [] if source.op == Op::Parameter => Some(arguments[source.index]),
                // A view has a layout, which the parameter that it is passed for may lack.
                [base, ref indices @ ..] if source.op == Op::Access => {
                    let pointer = rewriter.access(base, indices);
                    Some(rewriter.flag(pointer, source.flags))
                }
                [value] if source.op == Op::Copy => {
                    let ty = rewriter.type_of(value);
                    Some(rewriter.copy(Source { ty, ..source }))
                }
                _ => None,
            }
        });
    }
}

/// Declares the parameters of a copy, and returns what stands for each parameter of the `original`.
fn walk_paths(rewriter: &mut Rewriter, original: &Code, pieces: &[Piece]) -> Vec<Value> {
    for (position, path) in pieces.split(|&piece| piece == Piece::End).enumerate() {
        for (at, &piece) in path.iter().enumerate() {
            if let Piece::Passed(ty) = piece {
                let parameter = rewriter.emit(Op::Parameter, ty, &[]);
                let name = if at == 0 { original.name(position) } else { Some(rewriter.module.names.intern("index")) };
                name.map(|name| rewriter.name(parameter, name));
            }
        }
    }
    let mut parameters = (0..).map(Value::local);
    let mut operand = |piece| match piece {
        Piece::Fixed(value) => value,
        Piece::Again(position) => Value::local(position),
        _ => parameters.next().unwrap_or_default(),
    };
    let (mut arguments, mut value) = (Vec::new(), Value::NONE);
    let mut pieces = pieces.iter().copied();
    while let Some(piece) = pieces.next() {
        match piece {
            Piece::End => arguments.push(value),
            Piece::Step(op, flags, ty, count) => {
                let others = pieces.by_ref().take(count as usize - 1).map(&mut operand);
                let operands: Vec<_> = std::iter::once(value).chain(others).collect();
                value = rewriter.emit(op, ty, &operands);
                rewriter.flag(value, flags);
            }
            root => value = operand(root),
        }
    }
    arguments
}
