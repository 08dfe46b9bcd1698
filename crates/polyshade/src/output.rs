//! The result of a compilation.

use std::borrow::Cow;

use crate::Report;

/// A compiled shader.
#[derive(Clone, Debug)]
pub struct Output {
    pub(crate) code: Code,
    pub(crate) warnings: Report,
}

#[derive(Clone, Debug)]
pub(crate) enum Code {
    Words(Vec<u32>),
    Text(String),
}

impl Output {
    /// The words, if the target is [`Spirv`](crate::Target::Spirv).
    pub fn words(&self) -> Option<&[u32]> {
        match &self.code {
            Code::Words(words) => Some(words),
            Code::Text(_) => None,
        }
    }

    /// The text, for every other target.
    pub fn text(&self) -> Option<&str> {
        match &self.code {
            Code::Words(_) => None,
            Code::Text(text) => Some(text),
        }
    }

    /// What a file of it holds: UTF-8, or little-endian words.
    pub fn bytes(&self) -> Cow<'_, [u8]> {
        match &self.code {
            Code::Words(words) => words.iter().flat_map(|word| word.to_le_bytes()).collect(),
            Code::Text(text) => text.as_bytes().into(),
        }
    }

    /// The warnings.
    pub fn warnings(&self) -> &Report {
        &self.warnings
    }
}
