//! Turns values into text: the contents of a buffer by its type, and what a shader prints.

use std::fmt::Write;

use polyshade_base::{Handle, Name};
use polyshade_ir::{GlobalId, Layout, LayoutKind, Length, Module, Scalar, Type, TypeKind, Value};
use polyshade_passes::memory::part_stride;

use crate::machine::Machine;

/// The contents of the buffer `global`, such as `{count: 2, values: [1.5, 0.0]}`. What `bytes` lack is left out.
pub fn describe_buffer(module: &Module, global: GlobalId, bytes: &[u8]) -> String {
    let (pointer, mut text) = (module.pointer_of(global), String::new());
    let ty = if let TypeKind::BufferArray(one, _) = module.types.kind(pointer.pointee) { one } else { pointer.pointee };
    describe(module, ty, pointer.layout, bytes, &mut text);
    text
}

fn describe(module: &Module, ty: Type, layout: Layout, bytes: &[u8], text: &mut String) {
    let from = |offset: usize| bytes.get(offset..).unwrap_or_default();
    let stride = part_stride(module, ty, layout).max(1) as usize;
    match (module.types.kind(ty), module.layouts.kind(layout)) {
        (TypeKind::Scalar(scalar) | TypeKind::Atomic(scalar), _) => describe_scalar(scalar, bytes, text),
        (TypeKind::Pointer(_), _) => describe_scalar(Scalar::U64, bytes, text),
        (TypeKind::Struct(_), LayoutKind::Struct { members: places, .. }) => {
            match (module.types.members(ty), &**places) {
                // A block that only wraps an array is that array.
                ([only], [place]) if !only.ty.is_numeric() => {
                    describe(module, only.ty, place.layout, from(place.offset as usize), text)
                }
                (members, _) => list(text, "{}", members.iter().zip(places), |text, (member, place)| {
                    _ = write!(text, "{}: ", &module.names[member.name]);
                    describe(module, member.ty, place.layout, from(place.offset as usize), text);
                }),
            }
        }
        (TypeKind::Matrix(scalar, columns, rows), kind) => {
            let [column_stride, row_stride] = match *kind {
                LayoutKind::Matrix { stride, row_major: true } => [scalar.bytes(), stride],
                _ => [stride as u32, scalar.bytes()],
            };
            list(text, "[]", 0..columns, |text, column| {
                let at = |row: u32| column as usize * column_stride as usize + row as usize * row_stride as usize;
                list(text, "[]", 0..rows, |text, row| describe_scalar(scalar, from(at(row)), text));
            });
        }
        (TypeKind::Bytes(_), _) => {
            list(text, "[]", bytes.chunks_exact(4), |text, word| describe_scalar(Scalar::U32, word, text))
        }
        (kind, laid_out) => {
            let element = if let LayoutKind::Array { element, .. } = *laid_out { element } else { Layout::NONE };
            let (part, present) = (module.types.part(ty, 0).unwrap_or(Type::U32), bytes.len().div_ceil(stride));
            let count = match kind {
                TypeKind::Array(_, Length::Runtime) => bytes.len() / stride,
                _ => present.min(module.types.part_count(ty).unwrap_or(0) as usize),
            };
            list(text, "[]", 0..count, |text, index| describe(module, part, element, from(index * stride), text));
        }
    }
}

fn list<T>(
    text: &mut String,
    brackets: &str,
    items: impl Iterator<Item = T>,
    mut describe: impl FnMut(&mut String, T),
) {
    *text += &brackets[..1];
    for (index, item) in items.enumerate() {
        *text += if index == 0 { "" } else { ", " };
        describe(text, item);
    }
    *text += &brackets[1..];
}

fn describe_scalar(scalar: Scalar, bytes: &[u8], text: &mut String) {
    let lane = bytes
        .get(..scalar.bytes() as usize)
        .map(|bytes| bytes.iter().rev().fold(0, |lane, &byte| lane << 8 | u64::from(byte)));
    _ = match (lane, scalar) {
        (None, _) => write!(text, "_"),
        (Some(lane), Scalar::Bool) => write!(text, "{}", lane != 0),
        (Some(lane), Scalar::F64) => write!(text, "{:?}", scalar.float(lane)),
        (Some(lane), Scalar::F16 | Scalar::F32) => write!(text, "{:?}", scalar.float(lane) as f32),
        (Some(lane), _) => write!(text, "{}", scalar.integer(lane)),
    };
}

impl Machine<'_, '_> {
    /// Prints a line by a format such as `%d`, `%.2f` or `%v3f`.
    pub fn print(&mut self, operands: &[Value]) {
        let (mut format, mut line) = (&self.plan.module.names[Name::new(operands[0].payload())], String::new());
        let mut arguments = operands[1..].iter().copied().filter(|&argument| self.type_of(argument).is_numeric());
        while let Some((before, rest)) = format.split_once('%') {
            let end =
                rest.find(|letter: char| letter == '%' || letter.is_ascii_alphabetic() && !"vlh".contains(letter));
            let Some((modifiers, after)) = end.map(|end| rest.split_at(end)) else { break };
            (line, format) = (line + before, &after[1..]);
            let Some(value) =
                (!after.starts_with('%')).then(|| arguments.next()).flatten().map(|argument| self.numeric(argument))
            else {
                line.push('%');
                continue;
            };
            let digits =
                modifiers.split_once('.').and_then(|(_, rest)| rest.split(['v', 'l', 'h']).next()?.parse::<u8>().ok());
            let digits = usize::from(digits.unwrap_or(6));
            for index in 0..value.ty.lanes() {
                line += if index == 0 { "" } else { ", " };
                _ = match (after.as_bytes()[0], value.scalar().is_float()) {
                    (b'e' | b'E', true) => write!(line, "{:.digits$e}", value.float(index)),
                    (b'g' | b'G', true) => write!(line, "{}", value.float(index) as f32),
                    (_, true) => write!(line, "{:.digits$}", value.float(index)),
                    (b'x' | b'p', false) => write!(line, "{:x}", value.lane(index)),
                    (b'X', false) => write!(line, "{:X}", value.lane(index)),
                    (b'o', false) => write!(line, "{:o}", value.lane(index)),
                    (b'u', false) => write!(line, "{}", value.lane(index)),
                    (_, false) => write!(line, "{}", value.integer(index)),
                };
            }
        }
        _ = writeln!(self.shared.printed, "{}", (line + format).trim_end_matches('\n'));
    }
}
