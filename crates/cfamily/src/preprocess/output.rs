//! The result of preprocessing: its tokens, its text, and what it knows of a diagnostic's place.

use polyshade_base::{Diagnostic, Diagnostics, FileId, HashMap, Name, Names, SourceMap, Span};

use crate::lexer::Cursor;
use crate::{Token, TokenKind, literal};

/// How many macros a diagnostic names.
const MACRO_NOTES: usize = 4;

/// A preprocessed file.
#[derive(Debug)]
pub struct Preprocessed {
    /// The tokens. The last is [`TokenKind::End`].
    pub tokens: Vec<Token>,
    /// The pragmas that the preprocessor does not act on, and the dialect's directives, in order.
    pub directives: Vec<Pragma>,
    pub(super) expansions: Vec<Expansion>,
    pub(super) line_marks: HashMap<FileId, Vec<LineMark>>,
}

/// A directive that is left for the language.
#[derive(Debug)]
pub struct Pragma {
    /// The index of the first token after it.
    pub position: usize,
    /// Whether it is a `#pragma`. Otherwise its tokens start with its name.
    pub is_pragma: bool,
    /// Its tokens, not expanded.
    pub tokens: Vec<Token>,
}

#[derive(Debug)]
pub(super) struct Expansion {
    pub span: Span,
    pub name: Name,
    pub definition: Span,
}

/// A `#line` directive.
#[derive(Clone, Copy, Debug)]
pub(super) struct LineMark {
    pub after: u32,
    /// What to add to a true line number, wrapping.
    pub shift: u32,
    /// The token that names the file.
    pub name: Option<Name>,
}

impl Preprocessed {
    pub(super) fn with_capacity(tokens: usize) -> Self {
        let tokens = Vec::with_capacity(tokens);
        Self { tokens, directives: Vec::new(), expansions: Vec::new(), line_marks: HashMap::default() }
    }

    pub(super) fn line_mark_at(&self, file: FileId, offset: u32) -> Option<LineMark> {
        let marks = self.line_marks.get(&file)?;
        marks[..marks.partition_point(|mark| mark.after <= offset)].last().copied()
    }

    /// The text that `-E` shows. It compiles as the original does.
    pub fn to_text(&self, names: &Names) -> String {
        let mut text = String::new();
        let mut directives = self.directives.iter().peekable();
        let mut scratch = Names::default();
        let mut previous = "";
        for (position, token) in self.tokens.iter().enumerate() {
            let is_last = token.kind == TokenKind::End;
            let has_directive = directives.peek().is_some_and(|directive| directive.position == position);
            if (token.starts_line || is_last || has_directive) && !previous.is_empty() {
                text.push('\n');
                previous = "";
            }
            while let Some(directive) = directives.next_if(|directive| directive.position == position) {
                let words: Vec<_> = directive.tokens.iter().map(|token| token.text(names)).collect();
                text.extend([if directive.is_pragma { "#pragma " } else { "#" }, &words.join(" "), "\n"]);
            }
            let spelling = token.text(names);
            if !previous.is_empty() && (token.follows_space || would_join(previous, spelling, &mut scratch)) {
                text.push(' ');
            }
            text += spelling;
            previous = spelling;
        }
        text
    }

    /// Passes on `found`, with notes on the macros that each place came from, and moved as `#line` asks.
    pub fn explain(&self, found: &Diagnostics, names: &Names, sources: &mut SourceMap, diagnostics: &mut Diagnostics) {
        for diagnostic in found.as_slice() {
            let mut diagnostic: Diagnostic = diagnostic.clone();
            let place = diagnostic.span;
            let covers = |used: &&Expansion| used.span.start <= place.start && place.end <= used.span.end;
            for used in self.expansions.iter().filter(covers).take(MACRO_NOTES) {
                diagnostic = diagnostic.note(used.definition, format!("in the macro `{}`", &names[used.name]));
            }
            diagnostic.span = self.presumed(place, names, sources).unwrap_or(place);
            diagnostics.push(diagnostic);
        }
    }

    /// The same place in a new one-line file that has the name and line that a `#line` directive gives it.
    fn presumed(&self, span: Span, names: &Names, sources: &mut SourceMap) -> Option<Span> {
        let id = sources.file_of(span)?;
        let mark = self.line_mark_at(id, span.start)?;
        let file = &sources.files[id];
        let name = match mark.name.map(|name| &names[name]) {
            Some(quoted) if quoted.starts_with('"') => literal::unquote(quoted),
            _ => file.name.clone(),
        };
        let (line, number) = (file.line_range(span.start), file.line(span.start).wrapping_add(mark.shift));
        let column = span.start - file.start - line.start as u32;
        let copy = sources.add(name, file.text[line].into(), file.included_from)?;
        let copy = &mut sources.files[copy];
        copy.first_line = number;
        let end = (column + span.end.saturating_sub(span.start)).min(copy.text.len() as u32);
        Some(Span { start: copy.start + column, end: copy.start + end })
    }
}

fn would_join(left: &str, right: &str, scratch: &mut Names) -> bool {
    let mut cursor = Cursor::new(0);
    cursor.next(&[left, right].concat(), scratch);
    cursor.at != left.len()
}
