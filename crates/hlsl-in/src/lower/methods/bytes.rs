//! Byte address buffers, which are arrays of 32-bit words.

use polyshade_cfamily::lower::Fold;
use polyshade_cfamily::{Outcome, bail};
use polyshade_ir::{Layout, LayoutKind, Op, Scalar, Type, Value};

use super::{Arg, Lowerer, Method, Operand};
use crate::lower::intrinsics::atomic_operation;
use crate::lower::layout::Rules;
use crate::types::{Argument, Base, Ty, Usage};

/// The scalars in one load or store.
const SCALARS: u32 = 1 << 14;

/// A place in a buffer.
#[derive(Clone, Copy)]
struct Address {
    buffer: Value,
    byte: Value,
    /// The index of the word that `byte` is in.
    word: Value,
}

impl Lowerer<'_> {
    pub(super) fn bytes_method(&mut self, method: &Method, usage: Usage) -> Outcome<Option<Operand>> {
        let words = |suffix: &str| {
            ["", "2", "3", "4"]
                .iter()
                .position(|&known| known == suffix)
                .map(|at| Ty::with_size(Base::Uint, at as u32 + 1))
        };
        let stated = if let [Argument::Type(ty)] = *method.templates { Some(ty) } else { None };
        if let Some(ty) = method.name.strip_prefix("Load").and_then(words) {
            self.check_count(method, 1..=1)?;
            let ty = stated.unwrap_or(ty);
            let (address, (lowered, layout)) = (self.address(method)?, self.in_bytes(ty)?);
            return Ok(Some(Operand::value(ty, self.load_bytes(address, 0, lowered, layout))));
        }
        if usage == Usage::Read {
            return Ok(None);
        }
        if let Some(ty) = method.name.strip_prefix("Store").and_then(words) {
            self.check_count(method, 2..=2)?;
            let given = self.concrete(method.args[1].input())?;
            let ty = stated.unwrap_or(if method.name == "Store" { given.ty } else { ty });
            let (address, (_, layout)) = (self.address(method)?, self.in_bytes(ty)?);
            let value = self.arg_as(method.args[1], ty)?;
            self.store_bytes(address, 0, value, layout);
            return Ok(Some(Operand::void()));
        }
        self.bytes_atomic(method)
    }

    fn bytes_atomic(&mut self, method: &Method) -> Outcome<Option<Operand>> {
        let Some(name) = method.name.strip_prefix("Interlocked") else { return Ok(None) };
        let stem = name.trim_end_matches("FloatBitwise").trim_end_matches("Float");
        if atomic_operation(stem.trim_end_matches("64")).is_some() && stem.ends_with("64") {
            bail!(
                method.span,
                "a byte address buffer has no 64-bit atomic operations in SPIR-V; an `RWStructuredBuffer<uint64_t>` has"
            );
        }
        let Some((op, count, gives_old)) = atomic_operation(stem) else { return Ok(None) };
        self.check_count(method, 1 + count + usize::from(gives_old)..=2 + count)?;
        let address = self.address(method)?;
        let pointer = self.builder.access(address.buffer, &[address.word]);
        let is_signed = matches!(op, Op::AtomicMin | Op::AtomicMax) && method.args[1].operand.ty.base() == Base::Int;
        if stem == name && !is_signed {
            return self.atomic(op, pointer, Ty::UINT, &method.args[1..], method.span).map(Some);
        }
        let ty = if is_signed { Ty::INT } else { Ty::FLOAT };
        let mut values = Vec::new();
        for &arg in method.args[1..=count].iter().rev() {
            let value = self.arg_as(arg, ty)?;
            values.push(self.builder.bitcast(value, Type::U32));
        }
        let old = if is_signed {
            self.signed_extremum(op, pointer, values[0])
        } else {
            self.emit_atomic(op, pointer, &values)
        };
        if let Some(&original) = method.args.get(count + 1) {
            let lowered = self.numeric(ty);
            let old = self.builder.bitcast(old, lowered);
            self.write_arg(original, Operand::value(ty, old))?;
        }
        Ok(Some(Operand::void()))
    }

    /// The atomic minimum or maximum of a word as a signed number, by comparing and exchanging until that holds.
    fn signed_extremum(&mut self, op: Op, pointer: Value, value: Value) -> Value {
        let builder = &mut self.builder;
        let zero = builder.u32(0);
        let seen = builder.variable(Type::U32, zero);
        let region = builder.statement(Op::Loop, &[]);
        let expected = builder.load(seen);
        let signed = [expected, value].map(|word| builder.bitcast(word, Type::I32));
        let wanted = builder.op(if op == Op::AtomicMin { Op::Min } else { Op::Max }, &signed);
        let wanted = builder.bitcast(wanted, Type::U32);
        let old = self.emit_atomic(Op::AtomicCompareExchange, pointer, &[wanted, expected]);
        let builder = &mut self.builder;
        builder.store(seen, old);
        let is_done = builder.op(Op::Equal, &[old, expected]);
        builder.statement(Op::Continuing, &[]);
        builder.statement(Op::BreakIf, &[region, is_done]);
        builder.statement(Op::End, &[]);
        builder.load(seen)
    }

    fn address(&mut self, method: &Method) -> Outcome<Address> {
        let arg: Arg = method.args[0];
        let (byte, two) = (self.arg_as(arg, Ty::UINT)?, self.builder.u32(2));
        Ok(Address {
            buffer: self.resource_pointer(method.object)?,
            byte,
            word: self.builder.folded(Op::ShiftRight, Type::U32, &[byte, two]),
        })
    }

    fn in_bytes(&mut self, ty: Ty) -> Outcome<(Type, Layout)> {
        let layout = self.shape(ty, Rules::SCALAR, self.options.row_major)?.layout;
        if self.types.leaves(ty) > SCALARS {
            bail!(self.builder.span, "one load or store moves at most {SCALARS} scalars");
        }
        Ok((self.lowered(ty)?, layout))
    }

    /// The offset, the type and the layout of the part at `index`.
    fn part_in_bytes(&mut self, ty: Type, layout: Layout, index: u32) -> (u32, Type, Layout) {
        let part = self.builder.module.types.part(ty, index as usize).expect("the type has that part");
        let scalar = ty.scalar().map_or(0, Scalar::bytes);
        let offset = match *self.builder.module.layouts.kind(layout) {
            LayoutKind::None | LayoutKind::Matrix { row_major: true, .. } => scalar * index,
            LayoutKind::Column { stride } | LayoutKind::Matrix { stride, .. } | LayoutKind::Array { stride, .. } => {
                stride * index
            }
            LayoutKind::Struct { ref members, .. } => members[index as usize].offset,
        };
        (offset, part, self.builder.module.layouts.part(layout, index as usize))
    }

    fn plus(&mut self, value: Value, number: u32) -> Value {
        if number == 0 {
            return value;
        }
        let number = self.builder.u32(number);
        self.builder.folded(Op::Add, Type::U32, &[value, number])
    }

    fn word_at(&mut self, address: Address, offset: u32) -> Value {
        let index = self.plus(address.word, offset / 4);
        self.builder.access(address.buffer, &[index])
    }

    /// The pointer to the word that holds 16 bits, and their distance from its lowest bit.
    fn half_at(&mut self, address: Address, offset: u32) -> (Value, Value) {
        let (byte, two, three) = (self.plus(address.byte, offset), self.builder.u32(2), self.builder.u32(3));
        let (index, within) = (
            self.builder.folded(Op::ShiftRight, Type::U32, &[byte, two]),
            self.builder.folded(Op::And, Type::U32, &[byte, two]),
        );
        (self.builder.access(address.buffer, &[index]), self.builder.folded(Op::ShiftLeft, Type::U32, &[within, three]))
    }

    fn load_bytes(&mut self, address: Address, offset: u32, ty: Type, layout: Layout) -> Value {
        let Some(scalar) = ty.scalar().filter(|_| ty.is_scalar()) else {
            let count = self.builder.module.types.part_count(ty).unwrap_or(0);
            let part = |index| {
                let (at, part, layout) = self.part_in_bytes(ty, layout, index);
                self.load_bytes(address, offset + at, part, layout)
            };
            let parts: smallvec::SmallVec<[Value; 8]> = (0..count).map(part).collect();
            return if parts.is_empty() { self.builder.zero(ty) } else { self.builder.emit(Op::Construct, ty, &parts) };
        };
        let bits = if scalar.bits() == 16 {
            let (pointer, shift) = self.half_at(address, offset);
            let word = self.builder.load(pointer);
            let low = self.builder.op(Op::ShiftRight, &[word, shift]);
            self.builder.convert(low, Scalar::U16)
        } else {
            let word = |index| {
                let pointer = self.word_at(address, offset + 4 * index);
                self.builder.load(pointer)
            };
            let words: smallvec::SmallVec<[Value; 2]> = (0..scalar.bytes() / 4).map(word).collect();
            self.vector_of(&words)
        };
        if scalar == Scalar::Bool { self.builder.convert(bits, scalar) } else { self.builder.bitcast(bits, ty) }
    }

    fn store_bytes(&mut self, address: Address, offset: u32, value: Value, layout: Layout) {
        let ty = self.builder.type_of(value);
        let Some(scalar) = ty.scalar().filter(|_| ty.is_scalar()) else {
            for index in 0..self.builder.module.types.part_count(ty).unwrap_or(0) {
                let ((at, _, layout), part) = (self.part_in_bytes(ty, layout, index), self.builder.part(value, index));
                self.store_bytes(address, offset + at, part, layout);
            }
            return;
        };
        if scalar.bits() == 16 {
            // Another invocation may own the other half of the word.
            let ((pointer, shift), bits) =
                (self.half_at(address, offset), self.builder.bitcast(value, Type::of(Scalar::U16)));
            let (bits, ones) = (self.builder.convert(bits, Scalar::U32), self.builder.u32(0xffff));
            let [bits, mask] = [bits, ones].map(|word| self.builder.folded(Op::ShiftLeft, Type::U32, &[word, shift]));
            let others = self.builder.folded(Op::Not, Type::U32, &[mask]);
            self.emit_atomic(Op::AtomicAnd, pointer, &[others]);
            self.emit_atomic(Op::AtomicOr, pointer, &[bits]);
            return;
        }
        let count = scalar.bytes() / 4;
        let words = if scalar == Scalar::Bool {
            self.convert_scalar(value, Scalar::U32)
        } else {
            self.builder.bitcast(value, Type::vector(Scalar::U32, count))
        };
        for index in 0..count {
            let (pointer, word) = (
                self.word_at(address, offset + 4 * index),
                if count == 1 { words } else { self.builder.part(words, index) },
            );
            self.builder.store(pointer, word);
        }
    }
}
