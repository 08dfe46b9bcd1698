//! Splits text into preprocessing tokens.

use polyshade_base::{Handle, Name, Names, Span};

use crate::{Token, TokenKind};

/// A position in one text.
#[derive(Clone, Copy, Debug)]
pub(crate) struct Cursor {
    pub at: usize,
    /// The offset of the text in the source map.
    pub base: u32,
    pub starts_line: bool,
    /// Where a comment starts that the text never closes.
    pub open_comment: Option<u32>,
}

static IS_WORD_BYTE: [bool; 256] = {
    let mut table = [false; 256];
    let mut byte = 0;
    while byte < 128 {
        table[byte] = (byte as u8).is_ascii_alphanumeric() || byte == b'_' as usize;
        byte += 1;
    }
    table
};

impl Cursor {
    pub fn new(base: u32) -> Self {
        Self { at: 0, base, starts_line: true, open_comment: None }
    }

    /// The next token. Every word is an identifier until the preprocessor is done with it.
    #[inline(always)]
    pub fn next(&mut self, text: &str, names: &mut Names) -> Token {
        let bytes = text.as_bytes();
        let before = self.at;
        self.skip_space(bytes);
        let start = self.at;
        let mut name = Name::new(0);
        let kind = match bytes.get(start) {
            None => TokenKind::End,
            Some(b'a'..=b'z' | b'A'..=b'Z' | b'_') => {
                self.at = word_end(bytes, start + 1);
                name = match bytes.get(self.at) {
                    Some(b'\\') => self.spliced_word(text, start, names),
                    _ => names.intern(&text[start..self.at]),
                };
                TokenKind::Identifier
            }
            Some(&first) => match punctuation(first, &bytes[start + 1..]) {
                Some((kind, length)) => {
                    self.at += length;
                    kind
                }
                None => {
                    let kind = self.literal(text);
                    name = names.intern(&text[start..self.at]);
                    kind
                }
            },
        };
        let span = Span { start: self.base + start as u32, end: self.base + self.at as u32 };
        let starts_line = std::mem::take(&mut self.starts_line);
        Token { kind, starts_line, follows_space: start != before, inert: false, name, span }
    }

    /// The next token, unless the line ends first.
    pub fn next_on_line(&mut self, text: &str, names: &mut Names) -> Option<Token> {
        let before = self.at;
        self.skip_space(text.as_bytes());
        let follows_space = self.at != before;
        (!self.starts_line && self.at < text.len()).then(|| Token { follows_space, ..self.next(text, names) })
    }

    /// Skips the rest of the line, and gives it as it is written.
    pub fn rest_of_line<'t>(&mut self, text: &'t str) -> &'t str {
        let (bytes, start) = (text.as_bytes(), self.at);
        let mut end = start;
        self.skip_space(bytes);
        while !self.starts_line && self.at < bytes.len() {
            match bytes[self.at] {
                b'"' => self.at = quoted_end(bytes, self.at).unwrap_or(self.at + 1),
                _ => self.at += 1,
            }
            let plain = bytes[self.at..].iter().position(|byte| matches!(byte, b'\n' | b'\r' | b'/' | b'\\' | b'"'));
            self.at = plain.map_or(bytes.len(), |length| self.at + length);
            end = self.at;
            self.skip_space(bytes);
        }
        text[start..end].trim()
    }

    /// Skips whole lines until one that starts with `#`, and says whether there was one.
    pub fn skip_to_directive(&mut self, text: &str) -> bool {
        loop {
            self.skip_space(text.as_bytes());
            match text.as_bytes().get(self.at) {
                None => return false,
                Some(b'#') if self.starts_line => return true,
                Some(_) => {
                    self.starts_line = false;
                    self.rest_of_line(text);
                }
            }
        }
    }

    #[inline(always)]
    pub fn skip_space(&mut self, bytes: &[u8]) {
        let mut at = self.at;
        while let Some(&byte) = bytes.get(at) {
            match byte {
                b' ' | b'\t' | 0x0b | 0x0c => at += 1,
                b'\n' | b'\r' => {
                    self.starts_line = true;
                    at += 1;
                }
                b'/' | b'\\' | 0xc2 | 0xef => match self.unusual_space_end(bytes, at) {
                    Some(end) => at = end,
                    None => break,
                },
                _ => break,
            }
        }
        self.at = at;
    }

    /// The end of the comment, line splice, no-break space or byte-order mark at `at`.
    fn unusual_space_end(&mut self, bytes: &[u8], at: usize) -> Option<usize> {
        match bytes[at..] {
            [b'/', b'/', ..] => Some(line_comment_end(bytes, at)),
            [b'/', b'*', ..] => Some(block_comment_end(bytes, at).unwrap_or_else(|| {
                self.open_comment = Some(self.base + at as u32);
                bytes.len()
            })),
            [0xc2, 0xa0, ..] => Some(at + 2),
            [0xef, 0xbb, 0xbf, ..] => Some(at + 3),
            _ => splice_end(bytes, at),
        }
    }

    /// Finishes a word that a backslash may continue on the next line.
    #[cold]
    fn spliced_word(&mut self, text: &str, start: usize, names: &mut Names) -> Name {
        let mut word = text[start..self.at].to_owned();
        while let Some(next) = splice_end(text.as_bytes(), self.at)
            && word_end(text.as_bytes(), next) > next
        {
            self.at = word_end(text.as_bytes(), next);
            word.push_str(&text[next..self.at]);
        }
        names.intern(&word)
    }

    /// Steps over a number, a string, a character or one stray character.
    fn literal(&mut self, text: &str) -> TokenKind {
        let (bytes, start) = (text.as_bytes(), self.at);
        let (kind, end) = match bytes[start] {
            b'0'..=b'9' | b'.' => (TokenKind::Number, Some(number_end(bytes, start))),
            b'"' => (TokenKind::String, quoted_end(bytes, start)),
            b'\'' => (TokenKind::Character, quoted_end(bytes, start)),
            _ => (TokenKind::Stray, None),
        };
        self.at = end.unwrap_or_else(|| text.ceil_char_boundary(start + 1));
        if end.is_some() { kind } else { TokenKind::Stray }
    }
}

#[inline(always)]
fn word_end(bytes: &[u8], mut at: usize) -> usize {
    while bytes.get(at).is_some_and(|&byte| IS_WORD_BYTE[usize::from(byte)]) {
        at += 1;
    }
    at
}

fn number_end(bytes: &[u8], start: usize) -> usize {
    let is_hexadecimal = matches!(bytes[start..], [b'0', b'x' | b'X', ..]);
    let exponent = if is_hexadecimal { b'p' } else { b'e' };
    let mut at = start;
    loop {
        at = word_end(bytes, at);
        match bytes[at..] {
            // In `1.xxx` and `0.5.rr`, the dot starts a swizzle.
            [b'.', b'x' | b'r', ..] => return at,
            [b'.', ..] => at += 1,
            [b'#', b'I', b'N', b'F', ..] if bytes[at - 1] == b'.' => at += 4,
            [b'+' | b'-', ..] if bytes[at - 1] | 0x20 == exponent => at += 1,
            _ => return at,
        }
    }
}

/// The end of the string or character that starts at `start`, if it closes on its line.
fn quoted_end(bytes: &[u8], start: usize) -> Option<usize> {
    let mut at = start + 1;
    loop {
        match *bytes.get(at)? {
            b'\n' | b'\r' => return None,
            b'\\' => at = splice_end(bytes, at).unwrap_or(at + 2),
            byte if byte == bytes[start] => return Some(at + 1),
            _ => at += 1,
        }
    }
}

/// The start of the next line, if a backslash at `at` ends this one.
fn splice_end(bytes: &[u8], at: usize) -> Option<usize> {
    let rest = bytes.get(at..)?.strip_prefix(b"\\")?;
    let blanks = rest.iter().position(|byte| !matches!(byte, b' ' | b'\t'))?;
    match rest[blanks..] {
        [b'\r', b'\n', ..] => Some(at + blanks + 3),
        [b'\r' | b'\n', ..] => Some(at + blanks + 2),
        _ => None,
    }
}

fn line_comment_end(bytes: &[u8], mut at: usize) -> usize {
    loop {
        let Some(length) = memchr::memchr2(b'\n', b'\r', &bytes[at..]) else { return bytes.len() };
        match splice_end(bytes, at + length - 1) {
            Some(next_line) => at = next_line,
            None => return at + length,
        }
    }
}

fn block_comment_end(bytes: &[u8], start: usize) -> Option<usize> {
    let first = start + 3;
    memchr::memchr_iter(b'/', bytes.get(first..)?).find(|at| bytes[first + at - 1] == b'*').map(|at| first + at + 1)
}

/// The punctuation that starts with `first` and may go on in `rest`, and its length.
#[inline(always)]
fn punctuation(first: u8, rest: &[u8]) -> Option<(TokenKind, usize)> {
    use TokenKind::*;
    Some(match (first, rest) {
        (b'(', _) => (OpenParen, 1),
        (b')', _) => (CloseParen, 1),
        (b'[', _) => (OpenBracket, 1),
        (b']', _) => (CloseBracket, 1),
        (b'{', _) => (OpenBrace, 1),
        (b'}', _) => (CloseBrace, 1),
        (b',', _) => (Comma, 1),
        (b';', _) => (Semicolon, 1),
        (b'?', _) => (Question, 1),
        (b'~', _) => (Tilde, 1),
        (b'.', [b'0'..=b'9', ..]) => return None,
        (b'.', [b'.', b'.', ..]) => (Ellipsis, 3),
        (b'.', _) => (Dot, 1),
        (b':', [b':', ..]) => (ColonColon, 2),
        (b':', _) => (Colon, 1),
        (b'#', [b'#', ..]) => (HashHash, 2),
        (b'#', _) => (Hash, 1),
        (b'+', [b'+', ..]) => (PlusPlus, 2),
        (b'+', [b'=', ..]) => (PlusEqual, 2),
        (b'+', _) => (Plus, 1),
        (b'-', [b'-', ..]) => (MinusMinus, 2),
        (b'-', [b'=', ..]) => (MinusEqual, 2),
        (b'-', _) => (Minus, 1),
        (b'*', [b'=', ..]) => (StarEqual, 2),
        (b'*', _) => (Star, 1),
        (b'/', [b'=', ..]) => (SlashEqual, 2),
        (b'/', _) => (Slash, 1),
        (b'%', [b'=', ..]) => (PercentEqual, 2),
        (b'%', _) => (Percent, 1),
        (b'!', [b'=', ..]) => (BangEqual, 2),
        (b'!', _) => (Bang, 1),
        (b'=', [b'=', ..]) => (EqualEqual, 2),
        (b'=', _) => (Equal, 1),
        (b'&', [b'&', ..]) => (AndAnd, 2),
        (b'&', [b'=', ..]) => (AndEqual, 2),
        (b'&', _) => (And, 1),
        (b'|', [b'|', ..]) => (OrOr, 2),
        (b'|', [b'=', ..]) => (OrEqual, 2),
        (b'|', _) => (Or, 1),
        (b'^', [b'^', ..]) => (CaretCaret, 2),
        (b'^', [b'=', ..]) => (CaretEqual, 2),
        (b'^', _) => (Caret, 1),
        (b'<', [b'<', b'=', ..]) => (LessLessEqual, 3),
        (b'<', [b'<', ..]) => (LessLess, 2),
        (b'<', [b'=', ..]) => (LessEqual, 2),
        (b'<', _) => (Less, 1),
        (b'>', [b'>', b'=', ..]) => (GreaterGreaterEqual, 3),
        (b'>', [b'>', ..]) => (GreaterGreater, 2),
        (b'>', [b'=', ..]) => (GreaterEqual, 2),
        (b'>', _) => (Greater, 1),
        _ => return None,
    })
}
