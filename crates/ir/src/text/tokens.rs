//! Cuts the text form into tokens, and walks over them.

use polyshade_base::{Diagnostic, Span};

use super::spelling::is_word_character;

pub(super) type Parsed<T = ()> = Result<T, Diagnostic>;

/// A cursor over tokens: words and numbers, labels with their sigil, strings, line breaks and single signs.
pub(super) struct Tokens<'s> {
    text: &'s str,
    /// The offset of the text in its source map.
    start: u32,
    ranges: Vec<(u32, u32)>,
    pub at: usize,
}

impl<'s> Tokens<'s> {
    pub fn new(text: &'s str, start: u32) -> Self {
        let (mut ranges, mut at) = (Vec::new(), 0);
        while let Some(first) = text[at..].chars().next() {
            let rest = &text[at..];
            let is_comment = rest.starts_with("//");
            let length = match first {
                _ if is_comment => rest.find('\n').unwrap_or(rest.len()),
                '%' | '@' | '$' | '&' | '#' | '!' | '-' => 1 + word_length(&rest[1..]),
                _ => word_length(rest).max(first.len_utf8()),
            };
            if !is_comment && (first == '\n' || !first.is_whitespace()) {
                ranges.push((at as u32, (at + length) as u32));
            }
            at += length;
        }
        Self { text, start, ranges, at: 0 }
    }

    /// The token so far ahead, which is empty at the end.
    pub fn ahead(&self, distance: usize) -> &'s str {
        self.ranges.get(self.at + distance).map_or("", |&(start, end)| &self.text[start as usize..end as usize])
    }

    pub fn peek(&self) -> &'s str {
        self.ahead(0)
    }

    pub fn span(&self) -> Span {
        let end = self.text.len() as u32;
        let (start, end) = self.ranges.get(self.at).copied().unwrap_or((end, end));
        Span { start: self.start + start, end: self.start + end }
    }

    pub fn eat(&mut self, token: &str) -> bool {
        if self.peek() != token {
            return false;
        }
        self.at += 1;
        true
    }

    pub fn expect(&mut self, token: &str) -> Parsed {
        if self.eat(token) { Ok(()) } else { Err(self.expected(&format!("`{token}`"))) }
    }

    pub fn is_at_line_end(&self) -> bool {
        matches!(self.peek(), "\n" | "")
    }

    pub fn end_line(&mut self) -> Parsed {
        if !self.is_at_line_end() {
            return Err(self.expected("the end of the line"));
        }
        while self.eat("\n") {}
        Ok(())
    }

    /// Takes the next token, if `meaning` has one for it.
    pub fn take_if<T>(&mut self, meaning: impl FnOnce(&'s str) -> Option<T>) -> Option<T> {
        let found = meaning(self.peek())?;
        self.at += 1;
        Some(found)
    }

    pub fn take<T>(&mut self, what: &str, meaning: impl FnOnce(&'s str) -> Option<T>) -> Parsed<T> {
        self.take_if(meaning).ok_or_else(|| self.expected(what))
    }

    /// Takes a number, or a name from SPIR-V.
    pub fn parse<T: std::str::FromStr>(&mut self, what: &str) -> Parsed<T> {
        self.take(what, |token| token.parse().ok())
    }

    pub fn expected(&self, what: &str) -> Diagnostic {
        Diagnostic::error(self.span(), format!("expected {what}"))
    }
}

/// The length of a word, a number or a string, with any `.number` after it.
fn word_length(text: &str) -> usize {
    let quoted = text.strip_prefix('"').map_or(0, |inside| inside.find('"').map_or(text.len(), |end| end + 2));
    let is_number = text.starts_with(|first: char| first.is_ascii_digit());
    let mut previous = ' ';
    let continues = |character: char| {
        let is_exponent = is_number && std::mem::replace(&mut previous, character) == 'e' && character == '-';
        is_word_character(character) || character == '.' || is_exponent
    };
    text.len() - text[quoted..].trim_start_matches(continues).len()
}

/// The name in a word, a string or a label without its sigil.
pub(super) fn name_in(token: &str) -> Option<String> {
    let Some(inside) = token.strip_prefix('"') else {
        let name = token.split('.').next()?;
        return name.starts_with(|first: char| first.is_ascii_alphabetic() || first == '_').then(|| name.to_owned());
    };
    let mut pieces = inside.split_once('"')?.0.split('\\');
    let mut name = pieces.next()?.to_owned();
    for piece in pieces {
        name.push(char::from(u8::from_str_radix(piece.get(..2)?, 16).ok()?));
        name.push_str(&piece[2..]);
    }
    Some(name)
}
