//! `#include`.

use std::sync::Arc;

use polyshade_base::{Span, limits};

use super::{Meaning, OpenFile, Preprocessor};
use crate::{Failure, Outcome, TokenKind, bail, fail};

const INCLUDE_DEPTH: usize = 200;
const INCLUDES: usize = 1 << 16;

/// Finds and reads included files.
pub trait Resolver {
    /// The path of the file that the file `includer` calls `name`, in angle brackets if `angled`. Slashes in `name`
    /// lean forward. One file should always get one path, or `#pragma once` cannot tell that it is the same.
    fn find(&self, name: &str, includer: &str, angled: bool) -> Option<String>;

    /// The text at a path that [`find`](Self::find) gave, or why it cannot be read.
    fn read(&self, path: &str) -> Result<Arc<str>, String>;
}

/// A [`Resolver`] that finds nothing.
#[derive(Clone, Copy, Debug, Default)]
pub struct NoIncludes;

impl Resolver for NoIncludes {
    fn find(&self, _: &str, _: &str, _: bool) -> Option<String> {
        None
    }

    fn read(&self, _: &str) -> Result<Arc<str>, String> {
        Err("no files can be included".to_owned())
    }
}

impl Preprocessor<'_> {
    pub(super) fn include(&mut self, directive: Span) -> Outcome<()> {
        let start = self.file.cursor;
        let mut written = self.file.cursor.rest_of_line(&self.file.text).to_owned();
        let span = Span { start: directive.start, end: start.base + (start.at + written.len()) as u32 + 1 };
        if !written.starts_with(['"', '<']) {
            self.file.cursor = start;
            let line = self.line();
            written = self.expanded(&line)?.iter().map(|token| token.text(self.names)).collect();
        }
        let Some(path) = self.find_file(&written, span)? else {
            return Err(Failure::new(span, format!("cannot find the file {written}")).help("`-I DIR` adds a folder"));
        };
        match self.skip_when.get(&path) {
            Some(None) => return Ok(()),
            Some(Some(guard)) if self.meaning(*guard) != Meaning::None => return Ok(()),
            _ => {}
        }
        self.include_count += 1;
        if self.includers.len() >= INCLUDE_DEPTH || self.include_count > INCLUDES {
            bail!(span, "includes pass the limit of {INCLUDE_DEPTH} levels or {INCLUDES} in all");
        }
        let text = self.includes.read(&path).or_else(|reason| fail(span, format!("cannot read `{path}`: {reason}")))?;
        self.enter_file(path, text, span)
    }

    /// Looks for the file that is written as `"name"` or `<name>`.
    pub(super) fn find_file(&self, written: &str, span: Span) -> Outcome<Option<String>> {
        let angled = written.starts_with('<');
        let name = written.strip_prefix(['"', '<']).and_then(|rest| rest.split_once(if angled { '>' } else { '"' }));
        let Some((name, _)) = name else { return fail(span, "expected a file name in quotes or angle brackets") };
        Ok(self.includes.find(&name.replace('\\', "/"), &self.sources.files[self.file.id].name, angled))
    }

    pub(super) fn enter_file(&mut self, path: String, text: Arc<str>, included_from: Span) -> Outcome<()> {
        let Some(id) = self.sources.add(path, text, included_from) else {
            bail!(included_from, "the source passes the limit of {} MiB", limits::SOURCE_BYTES >> 20);
        };
        let file = OpenFile { outer_groups: self.groups.len(), ..OpenFile::new(self.sources, id) };
        self.includers.push(std::mem::replace(&mut self.file, file));
        Ok(())
    }

    /// Goes back to the includer at the end of a file, and says whether there is one.
    pub(super) fn leave_file(&mut self) -> Outcome<bool> {
        if let Some(start) = self.file.cursor.open_comment {
            return fail(Span { start, end: start + 2 }, "this comment is never closed");
        }
        if let Some(group) = self.groups.get(self.file.outer_groups) {
            return fail(group.span, "this conditional has no `#endif`");
        }
        Ok(self.includers.pop().map(|includer| self.file = includer).is_some())
    }

    /// Whether `hash` is the first token of the current file.
    pub(super) fn starts_file(&self, hash: Span) -> bool {
        let mut cursor = crate::lexer::Cursor::new(self.file.cursor.base);
        if self.groups.len() == self.file.outer_groups && !self.includers.is_empty() {
            cursor.skip_space(self.file.text.as_bytes());
        }
        cursor.base + cursor.at as u32 == hash.start
    }

    /// Whether only white space is left in the current file.
    pub(super) fn ends_file(&mut self) -> bool {
        let mut cursor = self.file.cursor;
        cursor.next(&self.file.text, self.names).kind == TokenKind::End
    }
}
