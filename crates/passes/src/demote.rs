//! Lowers `Demote` for targets whose `discard` stops the invocation, which spoils its neighbours' derivatives.
//!
//! The fragment notes that it is discarded, skips its writes to buffers and textures, and stops at its end.

use polyshade_base::Span;
use polyshade_ir::{Builder, Global, Op, Pointer, Source, Space, Stage, Type, Value};

use crate::Program;

/// Leaves no `Demote`.
pub fn lower(program: &mut Program) {
    if !program.has(&[Op::Demote]) {
        return;
    }
    let flag = (program.is_convergent() || program.has(&[Op::IsHelper])).then(|| {
        let module = &mut *program.module;
        let ty = module.types.pointer(Pointer::plain(Type::BOOL, Space::Private));
        let initializer = module.constants.zero(Type::BOOL).into();
        let flag = Global { initializer, ..Global::new(module.names.intern("is_discarded"), ty, Span::NONE) };
        Value::from(module.globals.push(flag))
    });
    for function in program.functions.clone() {
        program.rewrite(function, |rewriter, source| match (source.op, flag) {
            (Op::Demote, None) => {
                let always = rewriter.bool(true);
                Some(terminate_if(rewriter, always))
            }
            (Op::Demote, Some(flag)) => {
                let raised = rewriter.bool(true);
                Some(rewriter.statement(Op::Store, &[flag, raised]))
            }
            (Op::IsHelper, Some(flag)) => {
                let (is_helper, is_discarded) = (rewriter.emit(source.op, source.ty, &[]), rewriter.load(flag));
                Some(rewriter.op(Op::Or, &[is_helper, is_discarded]))
            }
            (_, Some(flag)) if is_seen_outside(rewriter, source) => Some(unless(rewriter, flag, source)),
            _ => None,
        });
    }
    for index in 0..program.module.entry_points.len() {
        if let (Some(flag), Stage::Fragment) = (flag, program.module.entry_points[index].stage) {
            program.before_output(index, |builder| {
                let is_discarded = builder.load(flag);
                terminate_if(builder, is_discarded);
            });
        }
    }
    program.checkpoint("lower demotion");
}

fn terminate_if(builder: &mut Builder, condition: Value) -> Value {
    builder.statement(Op::If, &[condition]);
    builder.statement(Op::Terminate, &[]);
    builder.statement(Op::End, &[])
}

fn is_seen_outside(builder: &Builder, source: Source) -> bool {
    match source.op {
        Op::Store => builder.pointer_of(source.operands[0]).space.is_host_visible(),
        op => op == Op::ImageStore || (Op::AtomicStore..=Op::AtomicXor).contains(&op),
    }
}

/// Does `source` unless `flag` is set. Its result is zero otherwise.
fn unless(builder: &mut Builder, flag: Value, source: Source) -> Value {
    let is_discarded = builder.load(flag);
    let region = builder.statement(Op::If, &[is_discarded]);
    let has_result = source.ty != Type::VOID;
    if has_result {
        let zero = builder.zero(source.ty);
        builder.statement(Op::Break, &[region, zero]);
    }
    builder.statement(Op::Else, &[]);
    let result = builder.emit(source.op, source.ty, source.operands);
    if has_result {
        builder.statement(Op::Break, &[region, result]);
    }
    builder.statement(Op::End, &[]);
    if has_result { builder.emit(Op::Phi, source.ty, &[]) } else { result }
}
