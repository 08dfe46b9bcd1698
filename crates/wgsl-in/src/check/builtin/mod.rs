//! Built-in functions. A row of the [table](table) says how each is checked and lowered.

mod atomic;
mod bitcast;
mod buffer;
mod math;
mod overload;
pub mod ray_query;
mod table;
mod texture;

use polyshade_base::Diagnostic;
use polyshade_ir::{MemorySemantics, Op, Stage};
pub use table::{NAMES, find};

use super::{Checker, Feature, Operand, Scopes};
use crate::syntax::ast::{ExpressionId, Extensions, List};
use crate::{Outcome, Reported};

pub struct Builtin {
    name: &'static str,
    form: Form,
    group: Group,
}

#[derive(Clone, Copy)]
enum Form {
    /// Generic over one numeric type.
    Math(overload::Overload, math::Lowering),
    Texture(texture::Function),
    Atomic(Op),
    Barrier(MemorySemantics),
    UniformLoad,
    ArrayLength,
    Bitcast,
    BufferLength,
    /// With a size argument, or without.
    BufferView(bool),
    RayQuery(ray_query::Function),
}

/// Functions that share rules on stages and uniformity.
#[derive(Clone, Copy, PartialEq, Eq)]
enum Group {
    Plain,
    Derivative,
    Atomic,
    Synchronization,
    Subgroup,
}

/// A call of a built-in function.
#[derive(Clone, Copy)]
struct Call<'a> {
    name: &'static str,
    arguments: &'a [Operand],
    at: ExpressionId,
}

impl Builtin {
    pub fn must_use(&self) -> bool {
        !matches!(
            self.form,
            Form::Atomic(_) | Form::Barrier(_) | Form::RayQuery(_) | Form::Texture(texture::Function::Store)
        )
    }
}

impl Checker<'_> {
    pub(super) fn call_builtin(
        &mut self,
        builtin: &Builtin,
        template: List<ExpressionId>,
        arguments: &[Operand],
        at: ExpressionId,
    ) -> Outcome<Operand> {
        let (call, span) = (Call { name: builtin.name, arguments, at }, self.span(at));
        if builtin.group != Group::Plain {
            self.note_group(builtin.group, at);
        }
        let ast = self.ast;
        let result = match (builtin.form, &ast.arguments[template]) {
            (Form::Math(overload, lowering), []) => self.math(overload, lowering, call),
            (Form::Texture(function), []) => self.texture(function, call),
            (Form::Atomic(op), []) => self.atomic(op, call),
            (Form::Barrier(memory), []) => self.barrier(memory, call),
            (Form::UniformLoad, []) => self.uniform_load(call),
            (Form::ArrayLength, []) => self.array_length(call),
            (Form::BufferLength, []) => self.length_of_buffer(call),
            (Form::RayQuery(function), []) => self.ray_query(function, call),
            (Form::Bitcast, &[ty]) => self.ty(ty).and_then(|ty| self.bitcast(ty, call)),
            (Form::BufferView(is_sized), &[ty]) => self.buffer_view(ty, is_sized, call),
            (Form::Bitcast | Form::BufferView(_), _) => {
                self.error(span, format!("`{0}` needs one type, as in `{0}<u32>(…)`", builtin.name))
            }
            _ => self.error(span, format!("`{}` takes no template arguments", builtin.name)),
        };
        result.map(|result| Operand { at, ..result })
    }

    fn note_group(&mut self, group: Group, at: ExpressionId) {
        use Stage::{Compute, Fragment};
        let (stages, scopes, what): (&[_], _, _) = match group {
            Group::Plain => return,
            Group::Derivative => (&[Fragment], Scopes::WHOLE, "a function that takes derivatives"),
            Group::Atomic if self.is_native => return,
            Group::Atomic => (&[Fragment, Compute], Scopes::empty(), "an atomic operation"),
            Group::Synchronization => (&[Compute], Scopes::WHOLE, "a barrier"),
            Group::Subgroup => {
                self.need(Feature::Extension(Extensions::SUBGROUPS), self.span(at), "this function");
                (&[Fragment, Compute], Scopes::SUBGROUP, "a subgroup operation")
            }
        };
        self.graph.restrict(stages, self.span(at), what);
        self.graph.note_collective(scopes);
    }

    /// Reports that the arguments fit none of `candidates`, which are signatures without the function's name. A
    /// signature may end in ` where ` and a remark.
    #[cold]
    fn no_overload(&mut self, call: Call, candidates: impl IntoIterator<Item = impl AsRef<str>>) -> Reported {
        let message = format!("`{}` cannot be called with {}", call.name, self.spell_arguments(call.arguments));
        let candidate = |error: Diagnostic, signature: &str| {
            let (code, remark) = signature.split_at(signature.find(" where ").unwrap_or(signature.len()));
            error.help(format!("candidate: `{}{code}`{remark}", call.name))
        };
        let error = Diagnostic::error(self.span(call.at), message);
        self.report(candidates.into_iter().fold(error, |error, signature| candidate(error, signature.as_ref())))
    }
}
