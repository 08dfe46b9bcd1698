//! Source files and places in them.
//!
//! All files of one compilation share one range of byte offsets, so a [`Span`] needs no file number.

use std::ops::Range;
use std::sync::{Arc, OnceLock};

use crate::{Arena, Handle, handle};

/// A range of bytes in a [`SourceMap`].
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Hash, PartialOrd, Ord)]
pub struct Span {
    /// The offset of the first byte.
    pub start: u32,
    /// The offset after the last byte.
    pub end: u32,
}

impl Span {
    /// The span of something that has no place in the source. No file includes offset zero.
    pub const NONE: Self = Self { start: 0, end: 0 };

    /// The span from the start of this one to the end of `last`.
    #[inline]
    pub fn to(self, last: Self) -> Self {
        Self { start: self.start, end: last.end }
    }
}

handle! {
    /// A file in a [`SourceMap`].
    pub struct FileId
}

/// A line and a column, both counted from one. Columns count characters.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Position {
    /// The line.
    pub line: u32,
    /// The column.
    pub column: u32,
}

/// The text of one file, and where it lies among the offsets.
#[derive(Clone, Debug)]
pub struct SourceFile {
    /// The name that diagnostics show.
    pub name: String,
    /// The whole text.
    pub text: Arc<str>,
    /// The offset of the first byte.
    pub start: u32,
    /// The directive that included this file, or [`Span::NONE`].
    pub included_from: Span,
    /// The number of the first line, which a `#line` directive can move from one.
    pub first_line: u32,
    line_starts: OnceLock<Vec<u32>>,
}

impl SourceFile {
    /// The part of `span` that lies in this file, as a range of [`text`](Self::text).
    pub fn range(&self, span: Span) -> Range<usize> {
        let local = |offset: u32| self.text.floor_char_boundary(offset.saturating_sub(self.start) as usize);
        local(span.start)..local(span.end.max(span.start))
    }

    /// The number of the line that holds `offset`.
    pub fn line(&self, offset: u32) -> u32 {
        self.first_line.saturating_add(self.line_index(offset) as u32)
    }

    /// The line and column of `offset`.
    pub fn position(&self, offset: u32) -> Position {
        let at = self.range(Span { start: offset, end: offset }).start;
        let column = self.text[self.line_range(offset).start..at].chars().count() as u32 + 1;
        Position { line: self.line(offset), column }
    }

    /// The range of [`text`](Self::text) of the line that holds `offset`, with its line break.
    pub fn line_range(&self, offset: u32) -> Range<usize> {
        let (starts, index) = (self.line_starts(), self.line_index(offset));
        starts[index] as usize..starts.get(index + 1).map_or(self.text.len(), |&next| next as usize)
    }

    fn line_index(&self, offset: u32) -> usize {
        self.line_starts().partition_point(|&start| start <= offset.saturating_sub(self.start)) - 1
    }

    fn line_starts(&self) -> &[u32] {
        self.line_starts.get_or_init(|| {
            let after_breaks = self.text.match_indices('\n').map(|(at, _)| at as u32 + 1);
            std::iter::once(0).chain(after_breaks).collect()
        })
    }
}

/// The files of one compilation.
#[derive(Clone, Debug, Default)]
pub struct SourceMap {
    /// The files, in order of their offsets.
    pub files: Arena<FileId, SourceFile>,
}

impl SourceMap {
    /// Adds a file, unless the total would pass [`limits::SOURCE_BYTES`](crate::limits::SOURCE_BYTES).
    pub fn add(&mut self, name: String, text: Arc<str>, included_from: Span) -> Option<FileId> {
        // The gap of one lets a span at the end of a file still belong to that file.
        let start = self.files.last().map_or(0, |last| last.start + last.text.len() as u32) + 1;
        if start as usize + text.len() > crate::limits::SOURCE_BYTES {
            return None;
        }
        Some(self.files.push(SourceFile {
            name,
            text,
            start,
            included_from,
            first_line: 1,
            line_starts: OnceLock::new(),
        }))
    }

    /// The file in which `span` starts.
    pub fn file_of(&self, span: Span) -> Option<FileId> {
        self.files.partition_point(|file| file.start <= span.start).checked_sub(1).map(FileId::new)
    }

    /// The text under `span`.
    pub fn text(&self, span: Span) -> &str {
        self.file_of(span).map_or("", |id| &self.files[id].text[self.files[id].range(span)])
    }
}
