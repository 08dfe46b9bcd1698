//! The words of the text form, which serve both directions.

use crate::{Access, Dimension, ImageClass, Op, Scalar, Space};

pub(super) type Words<T> = &'static [(&'static str, T)];

pub(super) const SPACES: Words<Space> = &[
    ("function", Space::Function),
    ("private", Space::Private),
    ("workgroup", Space::Workgroup),
    ("uniform", Space::Uniform),
    ("storage", Space::Storage),
    ("immediate", Space::Immediate),
    ("handle", Space::Handle),
    ("input", Space::Input),
    ("output", Space::Output),
    ("physical", Space::Physical),
    ("texel", Space::Texel),
];

pub(super) const ACCESSES: Words<Access> =
    &[("read", Access::Read), ("write", Access::Write), ("read_write", Access::ReadWrite)];

pub(super) const DIMENSIONS: Words<Dimension> = &[
    ("1d", Dimension::D1),
    ("2d", Dimension::D2),
    ("3d", Dimension::D3),
    ("cube", Dimension::Cube),
    ("rectangle", Dimension::Rectangle),
    ("buffer", Dimension::Buffer),
    ("subpass", Dimension::Subpass),
];

pub(super) const CLASSES: Words<ImageClass> = &[("depth", ImageClass::Depth), ("external", ImageClass::External)];

/// The scalars whose constants are a number and a letter.
pub(super) const SUFFIXES: Words<Scalar> = &[("i", Scalar::I32), ("u", Scalar::U32), ("f", Scalar::F32)];

pub(super) fn word_for<T: PartialEq>(words: Words<T>, meaning: T) -> Option<&'static str> {
    words.iter().find(|row| row.1 == meaning).map(|row| row.0)
}

pub(super) fn meaning_of<T: Copy>(words: Words<T>, word: &str) -> Option<T> {
    words.iter().find(|row| row.0 == word).map(|row| row.1)
}

/// Whether `op` takes [`ImageOperands`](crate::ImageOperands), which are written with their names.
pub(super) fn has_named_operands(op: Op) -> bool {
    (Op::Sample..=Op::QueryLevel).contains(&op)
}

pub(super) fn is_word_character(character: char) -> bool {
    character.is_ascii_alphanumeric() || character == '_'
}
