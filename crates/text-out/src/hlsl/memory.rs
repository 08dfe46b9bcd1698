//! HLSL's byte-address buffers and atomic operations.

use polyshade_ir::{Op, Scalar, Type, Value};

use super::operations::reinterpreter;
use super::{Printer, require, types};
use crate::ShaderModel;
use crate::print::{Level, Node, Typed, emit};

/// The buffer and the offset of `pointer`, if it is a view.
fn view(p: &Printer, pointer: Value) -> Option<(Value, Value)> {
    p.code.definition(pointer).filter(|(it, _)| it.op == Op::View).map(|(_, operands)| (operands[0], operands[1]))
}

/// The method that moves a value of type `ty`: as words, or by its type.
fn method(p: &mut Printer, buffer: Value, verb: &str, ty: Type) {
    emit!(p, (buffer, Level::Postfix), '.', verb);
    if is_words(ty) {
        emit!(p, ty.is_vector().then_some(ty.rows()), '(');
    } else {
        require(p, ShaderModel::V6_2, "buffers of other types than 32-bit ones");
        emit!(p, '<', ty, ">(");
    }
}

fn is_words(ty: Type) -> bool {
    ty.scalar().is_some_and(|scalar| scalar.bytes() == 4)
}

pub(super) fn load(p: &mut Printer, it: Node) -> bool {
    let Some((buffer, offset)) = view(p, it.operands[0]) else { return false };
    let cast = it.ty.scalar().filter(|&scalar| is_words(it.ty) && scalar != Scalar::U32);
    emit!(p, cast.map(reinterpreter), cast.map(|_| '('));
    method(p, buffer, "Load", it.ty);
    emit!(p, offset, ')', cast.map(|_| ')'));
    true
}

pub(super) fn store(p: &mut Printer, it: Node) -> bool {
    let Some((buffer, offset)) = view(p, it.operands[0]) else { return false };
    let (value, ty) = (Typed(it.operands[1], Level::Argument), p.type_of(it.operands[1]));
    p.line();
    method(p, buffer, "Store", ty);
    if is_words(ty) && ty.component() != Type::U32 {
        emit!(p, offset, ", asuint(", value, "));\n");
    } else {
        emit!(p, offset, ", ", value, ");\n");
    }
    true
}

pub(super) fn length(p: &mut Printer, it: Node) {
    let buffer = it.operands[0];
    let is_ordered = polyshade_passes::root_of(p.code, buffer).as_global().is_some_and(|id| types::is_ordered(p, id));
    let name = types::byte_buffer(p.pointer_of(buffer).access, is_ordered);
    let function =
        p.helper("bytes_in", [p.type_of(buffer), if is_ordered { Type::BOOL } else { Type::VOID }], |p, label| {
            emit!(p, "uint ", label, '(', name, " buffer) {\n    uint bytes;\n");
            emit!(p, "    buffer.GetDimensions(bytes);\n    return bytes;\n}\n");
        });
    emit!(p, function, '(', buffer, ')');
}

pub(super) fn atomic(p: &mut Printer, it: Node) {
    const NAMES: [&str; 11] =
        ["Or", "Exchange", "Exchange", "CompareExchange", "Add", "Add", "Min", "Max", "And", "Or", "Xor"];
    let (pointer, value) = (it.operands[0], it.operands.get(2).copied());
    let ty = value.map_or(it.ty, |value| p.type_of(value));
    let (is_wide, is_float) = (!is_words(ty), ty.scalar().is_some_and(Scalar::is_float));
    if is_float && !matches!(it.op, Op::AtomicStore | Op::AtomicExchange | Op::AtomicCompareExchange) {
        return p.lacks("atomic arithmetic on floats");
    }
    if is_wide || is_float {
        require(p, ShaderModel::V6_6, "atomic operations on this type");
    }
    let old = if it.op == Op::AtomicStore {
        let unused = p.namer.temporary();
        p.line();
        emit!(p, ty, ' ', unused, ";\n");
        unused
    } else {
        p.variable_for(it.index)
    };
    let name = NAMES[it.op as usize - Op::AtomicLoad as usize];
    let bitwise = (is_float && it.op == Op::AtomicCompareExchange).then_some("FloatBitwise");
    p.line();
    if let Some((buffer, offset)) = view(p, pointer) {
        let suffix = bitwise.or(is_wide.then_some("64")).or(is_float.then_some("Float"));
        emit!(p, (buffer, Level::Postfix), ".Interlocked", name, suffix, '(', offset);
    } else {
        emit!(p, "Interlocked", name, bitwise, '(', pointer);
    }
    it.operands.get(3).into_iter().for_each(|&expected| emit!(p, ", ", Typed(expected, Level::Argument)));
    match value {
        Some(value) if it.op == Op::AtomicSub => emit!(p, ", -", Typed(value, Level::Postfix)),
        Some(value) => emit!(p, ", ", Typed(value, Level::Argument)),
        None => emit!(p, ", ", ty, "(0)"),
    }
    emit!(p, ", ", old, ");\n");
}
